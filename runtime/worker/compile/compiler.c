#include "worker/compile/compiler.h"

#include "base/bounds.h"
#include "base/text.h"
#include "worker/compile/tools.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <pthread.h>
#include <unistd.h>

// The gate is a FIFO. NVRTC opens it to see whether it exists, and that waits for a writer.
#define GATE "warpwatch-gate"
#define SOURCE "warpwatch-source.cu"
#define HELD_SOURCE "#if __has_include(<" GATE ">)\n#endif\n#include <" SOURCE ">\n"

// On the main thread NVRTC lifts the stack's limit for itself.
enum { STACK_BYTES = 512 * MIB };

static struct {
    char *key; // Of its options and kernels; NULL when none is waiting.
    Scratch *folder;
    int gate; // By this it can be opened even if the folder is cleared away meanwhile.
    GStrv options;
    json_t *kernels;
    pthread_t thread;
    nvrtcProgram program;
    nvrtcResult result;
} held;

static nvrtcResult run(nvrtcProgram *program, const char *source, char **options,
                       const json_t *kernels) {
    const char *header = text_asset("worker/compile/text/probe.cuh"), *header_name = "<probe>";
    nvrtcResult result = nvrtcCreateProgram(program, source, "<kernels>", 1, &header, &header_name);
    for (size_t i = 0; i < json_array_size(kernels) && result == NVRTC_SUCCESS; i++)
        result = nvrtcAddNameExpression(*program, json_string_value(json_array_get(kernels, i)));
    if (result != NVRTC_SUCCESS) return result;
    return nvrtcCompileProgram(*program, (int)g_strv_length(options), (const char *const *)options);
}

static void *run_held(G_GNUC_UNUSED void *unused) {
    held.result = run(&held.program, HELD_SOURCE, held.options, held.kernels);
    return NULL;
}

static char *key_of(char **options, const json_t *kernels) {
    g_autoptr(json_t) both = json_pack("[oO?]", json_from_strv(options), kernels);
    return json_digest(both);
}

// With no source written, the compile fails at once.
static nvrtcProgram release(void) {
    if (!held.key) return NULL;
    g_autofree char *gate = g_strdup_printf("/proc/self/fd/%d", held.gate);
    // It stays open until the end, since the compile may not have come to it yet.
    int fd = open(gate, O_RDWR | O_CLOEXEC);
    pthread_join(held.thread, NULL);
    close(fd);
    close(held.gate);
    g_clear_pointer(&held.key, g_free);
    if (held.result != NVRTC_SUCCESS && held.program) nvrtcDestroyProgram(&held.program);
    return g_steal_pointer(&held.program);
}

nvrtcResult compiler_run(nvrtcProgram *program, const char *source, char **options,
                         const json_t *kernels) {
    release(); // NVRTC runs one compile at a time.
    return run(program, source, options, kernels);
}

static bool lay_out_folder(void) {
    scratch_free(held.folder);
    held.folder = scratch_new(NULL);
    g_autofree char *gate = held.folder ? g_build_filename(held.folder->path, GATE, NULL) : NULL;
    held.gate = gate && mkfifo(gate, 0600) == 0 ? open(gate, O_PATH | O_CLOEXEC) : -1;
    return held.gate >= 0;
}

// A precompiled header would only make the rest slower, by the pages that it maps.
static GStrv held_options(char **options) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *search = g_strconcat("-I", held.folder->path, NULL);
    g_strv_builder_add(builder, search);
    for (char **option = options; *option; option++) {
        if (!g_str_has_prefix(*option, "--pch")) g_strv_builder_add(builder, *option);
    }
    return g_strv_builder_end(builder);
}

void compiler_get_ready(char **options, const json_t *kernels) {
    g_autofree char *key = key_of(options, kernels);
    if (g_strcmp0(key, held.key) == 0) return;
    release();
    if (!lay_out_folder()) return;
    g_strfreev(held.options);
    held.options = held_options(options);
    json_replace(&held.kernels, json_deep_copy(kernels));
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&held.thread, &attributes, run_held, NULL) == 0) {
        held.key = g_steal_pointer(&key);
    } else {
        close(held.gate);
    }
    pthread_attr_destroy(&attributes);
}

nvrtcProgram compiler_resume(const char *source, char **options, const json_t *kernels) {
    g_autofree char *key = held.key ? key_of(options, kernels) : NULL;
    if (!key || !g_str_equal(key, held.key)) return NULL;
    // Part of a source might compile, so one that cannot be written whole is taken away.
    g_autofree char *path = g_build_filename(held.folder->path, SOURCE, NULL);
    if (!scratch_write(held.folder, SOURCE, source, -1, NULL)) g_remove(path);
    return release();
}
