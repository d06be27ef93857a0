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

struct HeadStart {
    char *key; // Of its options and kernels.
    Scratch *folder;
    int gate; // By this it can be opened even if the folder is cleared away meanwhile.
    GStrv options;
    GStrv kernels;
    pthread_t thread;
    nvrtcProgram program;
    nvrtcResult result;
};

nvrtcResult compiler_run(nvrtcProgram *program, const char *source, char *const *options,
                         char *const *kernels) {
    const char *header = text_asset("source/text/probe.cuh"), *header_name = "<probe>";
    nvrtcResult result = nvrtcCreateProgram(program, source, "<kernels>", 1, &header, &header_name);
    for (size_t i = 0; kernels[i] && result == NVRTC_SUCCESS; i++)
        result = nvrtcAddNameExpression(*program, kernels[i]);
    if (result != NVRTC_SUCCESS) return result;
    return nvrtcCompileProgram(*program, (int)g_strv_length((char **)options),
                               (const char *const *)options);
}

static void *run_held(void *data) {
    HeadStart *held = data;
    held->result = compiler_run(&held->program, HELD_SOURCE, held->options, held->kernels);
    return NULL;
}

static char *key_of(char *const *options, char *const *kernels) {
    g_autoptr(json_t) both = json_pack("[oo]", json_from_strv(options), json_from_strv(kernels));
    return json_digest(both);
}

static void head_start_free(HeadStart *held) {
    if (held->gate >= 0) close(held->gate);
    scratch_free(held->folder);
    g_free(held->key);
    g_strfreev(held->options);
    g_strfreev(held->kernels);
    g_free(held);
}

// Lets the compile run to its end, and frees `held`. With no source written, it fails at once.
static nvrtcProgram release(HeadStart *held) {
    g_autofree char *gate = g_strdup_printf("/proc/self/fd/%d", held->gate);
    // It stays open until the end, since the compile may not have come to it yet.
    int fd = open(gate, O_RDWR | O_CLOEXEC);
    pthread_join(held->thread, NULL);
    close(fd);
    nvrtcProgram program = held->program;
    if (held->result != NVRTC_SUCCESS && program) nvrtcDestroyProgram(&program);
    head_start_free(held);
    return program;
}

void compiler_cancel(HeadStart **waiting) {
    if (*waiting) release(g_steal_pointer(waiting));
}

static bool make_gate(HeadStart *held) {
    held->folder = scratch_new(NULL);
    if (!held->folder) return false;
    g_autofree char *gate = g_build_filename(held->folder->path, GATE, NULL);
    if (mkfifo(gate, 0600) == 0) held->gate = open(gate, O_PATH | O_CLOEXEC);
    return held->gate >= 0;
}

// A precompiled header would only make the rest slower, by the pages that it maps.
static GStrv held_options(const HeadStart *held, char *const *options) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *search = g_strconcat("-I", held->folder->path, NULL);
    g_strv_builder_add(builder, search);
    for (char *const *option = options; *option; option++) {
        if (!g_str_has_prefix(*option, "--pch")) g_strv_builder_add(builder, *option);
    }
    return g_strv_builder_end(builder);
}

static bool begin(HeadStart *held, char *const *options) {
    if (!make_gate(held)) return false;
    held->options = held_options(held, options);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    bool begun = pthread_create(&held->thread, &attributes, run_held, held) == 0;
    pthread_attr_destroy(&attributes);
    return begun;
}

static bool waits_for(const HeadStart *held, char *const *options, char *const *kernels) {
    if (!held) return false;
    g_autofree char *key = key_of(options, kernels);
    return g_str_equal(key, held->key);
}

void compiler_get_ready(HeadStart **waiting, char *const *options, char *const *kernels) {
    if (waits_for(*waiting, options, kernels)) return;
    compiler_cancel(waiting);
    HeadStart *held = g_new(HeadStart, 1);
    *held = (HeadStart){
        .key = key_of(options, kernels), .gate = -1, .kernels = g_strdupv((char **)kernels)};
    if (begin(held, options)) {
        *waiting = held;
    } else {
        head_start_free(held);
    }
}

nvrtcProgram compiler_resume(HeadStart **waiting, const char *source, char *const *options,
                             char *const *kernels) {
    if (!waits_for(*waiting, options, kernels)) {
        compiler_cancel(waiting);
        return NULL;
    }
    HeadStart *held = g_steal_pointer(waiting);
    // Part of a source might compile, so one that cannot be written whole is taken away.
    g_autofree char *path = g_build_filename(held->folder->path, SOURCE, NULL);
    if (!scratch_write(held->folder, SOURCE, source, -1, NULL)) g_remove(path);
    return release(held);
}
