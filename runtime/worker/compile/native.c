#include "worker/compile/native.h"

#include "base/cache.h"
#include "source/diagnose.h"
#include "worker/compile/tools.h"

#include <cuda_runtime_api.h>

json_t *native_compile(const char *source, const char *script, GError **error) {
    g_autofree char *compiler = tools_host_compiler(), *include = tools_cuda_include();
    if (!compiler) {
        error_set(error, ERROR_UNAVAILABLE,
                  "no C++ compiler was found to build host code with; install g++, or set CXX");
        return NULL;
    }
    // The types and constants that host code shares with the kernels may stand under an #if.
    const char *runtime_version = "-DCUDART_VERSION=" G_STRINGIFY(CUDART_VERSION);
    const char *driver_version = "-DCUDA_VERSION=" G_STRINGIFY(CUDART_VERSION);
    // Kernels pun types freely.
    const char *const argv[] = {compiler,
                                "-O3",
                                "-std=gnu++17",
                                "-shared",
                                "-fPIC",
                                "-pipe",
                                "-s",
                                "-w",
                                "-fpermissive",
                                "-Wno-narrowing",
                                "-fvisibility=hidden",
                                "-fno-strict-aliasing",
                                "-Wl,--no-undefined",
                                "-Wl,--as-needed",
                                runtime_version,
                                driver_version,
                                "-I",
                                include,
                                "module.cpp",
                                "-o",
                                "module.so",
                                NULL};
    g_autofree char *identity = tools_identity(compiler), *command = g_strjoinv(" ", (char **)argv),
                    *log = NULL;
    g_autoptr(json_t) ingredients =
        json_pack("[soo]", source, json_from_bytes(identity, -1), json_from_bytes(command, -1));
    json_t *result = cache_find_json(ingredients);
    if (result) return result;
    g_autoptr(Scratch) scratch = scratch_new(error);
    g_autofree char *marked = g_strconcat("#line 1 \"<warpwatch>\"\n", source, NULL);
    if (!scratch || !scratch_write(scratch, "module.cpp", marked, -1, error)) return NULL;
    g_autofree char *module =
        scratch_run(scratch, argv, &log) ? scratch_read_base64(scratch, "module.so") : NULL;
    if (!module) {
        diagnose_log(log, marked, script, error);
        return NULL;
    }
    g_autofree char *name = g_filename_display_basename(compiler);
    result = json_pack("{s:s, s:o}", "module", module, "flags", json_sprintf("%s -O3", name));
    cache_store_json(ingredients, result);
    return result;
}
