// "doctor": replies with what the worker's machine has and lacks.
#include "worker/compile/kernels.h"
#include "worker/compile/toolchain.h"
#include "worker/measure/tracer.h"
#include "worker/serve/request.h"

#include <cuda_runtime_api.h>

static json_t *version_text(int version) {
    return version ? json_sprintf("%d.%d", version / 1000, version % 1000 / 10) : NULL;
}

static json_t *path_text(char *path) {
    g_autofree char *owned = path;
    return owned ? json_from_bytes(owned, -1) : NULL;
}

// The command by which the user can call nvcc as warpwatch does.
static json_t *nvcc_command(void) {
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    g_auto(GStrv) words = scratch ? toolchain_nvcc(NULL, scratch) : NULL;
    if (!words) return path_text(tools_cuda_program("nvcc"));
    for (char **word = words; *word; word++) {
        if (g_regex_match_simple("^[\\w/.+=-]+$", *word, G_REGEX_RAW, 0)) continue;
        g_autofree char *plain = *word;
        *word = g_shell_quote(plain);
    }
    return path_text(g_strjoinv(" ", words));
}

// Each GPU is opened by a runner of its own, since the worker must hold no context.
static json_t *list_devices(Worker *worker, GError **error) {
    g_autoptr(json_t) devices = json_array();
    for (int index = 0, count = 1; index < count; index++) {
        g_autoptr(GError) failure = NULL;
        json_t *reply = child_ask(&worker->children, CHILD_COLD, open_task(index), 60, &failure);
        child_stop(&worker->children, CHILD_COLD);
        if (link_interrupted_by(failure)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
        count = MAX(count, json_int(reply, "count"));
        json_array_append_new(devices, reply ? reply : wire_error(failure));
    }
    return g_steal_pointer(&devices);
}

json_t *request_doctor(Worker *worker, G_GNUC_UNUSED const Request *request, GError **error) {
    json_t *devices = list_devices(worker, error);
    if (!devices) return NULL;
    int driver = 0, oldest = 0, newest = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess) driver = 0;
    kernels_arch_range(&oldest, &newest);
    return json_pack("{s:o, s:o*, s:o*, s:i, s:i, s:b, s:o*, s:o*, s:o*}", "devices", devices,
                     "driver", version_text(driver), "toolkit", version_text(CUDART_VERSION),
                     "oldest", oldest, "newest", newest, "cupti", tracer_is_installed(), "compiler",
                     path_text(tools_host_compiler()), "nvcc", nvcc_command(), "nvdisasm",
                     path_text(tools_cuda_program("nvdisasm")));
}
