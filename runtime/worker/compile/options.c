#include "worker/compile/options.h"

#include "base/bounds.h"
#include "base/text.h"
#include "model/code/outline.h"
#include "worker/compile/tools.h"

#include <cuda_runtime_api.h>
#include <nvrtc.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

int options_nvrtc_version(void) {
    int major = 0, minor = 0;
    return nvrtcVersion(&major, &minor) == NVRTC_SUCCESS ? major * 100 + minor : 0;
}

// With any header to precompile, NVRTC keeps its own declarations too, and those are a third of a
// small compile. It fails if it cannot write them, and crashes if the disk fills as it does.
bool options_precompile(const Build *build) {
    // A stranger's compile may write no file, and must leave nothing for the next.
    if (build->confined) return false;
    struct statvfs disk;
    const char *folder = g_get_tmp_dir();
    return options_nvrtc_version() >= 1208 && access(folder, W_OK | X_OK) == 0 &&
           statvfs(folder, &disk) == 0 &&
           (double)disk.f_bavail * (double)disk.f_frsize > 64.0 * MIB;
}

static void G_GNUC_PRINTF(2, 3) add(GStrvBuilder *options, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *option = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strv_builder_add(options, option);
}

void options_add_flags(GStrvBuilder *options, const Build *build) {
    // Either compiler refuses to be told the standard twice.
    if (!build_has_flag(build, "-std=")) g_strv_builder_add(options, "-std=c++17");
    g_strv_builder_addv(options, (const char **)build->flags);
}

// Whether it can do without the declarations of textures and of the device runtime, which are a
// fifth of a small compile.
static bool is_plain(const char *device) {
    return !strcasestr(device, "tex") && !strcasestr(device, "surf") && !strstr(device, "cuda") &&
           !strstr(device, "#include");
}

GStrvBuilder *options_for_nvrtc(const Build *build, int arch, bool ptx_only, const char *device) {
    static char *include; // Finding it would be a part of every edit's wait.
    if (g_once_init_enter(&include)) g_once_init_leave(&include, tools_cuda_include());
    int version = options_nvrtc_version();
    GStrvBuilder *options = g_strv_builder_new();
    add(options, "-arch=%s_%d", ptx_only ? "compute" : "sm", arch);
    add(options, "-I%s", include);
    add(options, "-I%s/cccl", include);
    g_strv_builder_add_many(options, "-w", "-default-device", "-Xptxas=-v", NULL);
    options_add_flags(options, build);
    // A hit in NVRTC's own cache would skip ptxas, and with it the count of registers.
    if (version >= 1209) add(options, "--no-cache");
    if (options_precompile(build)) {
        g_strv_builder_add_many(options, "--pch", "--pch-messages=false", NULL);
        add(options, "--pch-dir=%s", g_get_tmp_dir());
    }
    if (version >= 1204 && is_plain(device)) add(options, "--minimal");
    return options;
}

static bool includes_cuda_h(const char *source) {
    return g_regex_match_simple("#\\s*include\\s*[<\"](cuda\\.h|cub/|thrust/)", source, G_REGEX_RAW,
                                0);
}

// NVRTC defines the compiler's version, but not the toolkit's or the host's marks, so an #if would
// take another branch than under nvcc.
static void add_macros(GString *prelude, const Build *build, const char *device) {
    // The toolkit's own headers would take these to mean that the host's headers are at hand.
    static const char *const host_marks[] = {"__NVCC__", "__linux__", "__unix__"};
    bool has_headers = strstr(device, "#include");
    for (size_t i = 0; i < G_N_ELEMENTS(host_marks) && !has_headers; i++) {
        if (strstr(device, host_marks[i]))
            g_string_append_printf(prelude, "#define %s 1\n", host_marks[i]);
    }
    if (!strstr(device, "_VERSION")) return;
    // nvcc includes the runtime's header by itself, and the driver's only when it is asked to.
    g_string_append_printf(prelude, "#define CUDART_VERSION %d\n", CUDART_VERSION);
    if (includes_cuda_h(build->source))
        g_string_append_printf(prelude, "#define CUDA_VERSION %d\n", CUDART_VERSION);
}

char *options_prelude(const Build *build, const char *device) {
    g_autoptr(Outline) own = outline_new(device);
    g_autoptr(Outline) offered = outline_new(text_asset("source/text/prelude.cuh"));
    GString *prelude = g_string_new("namespace std {}\n");
    for (guint i = 0; i < offered->items->len; i++) {
        const Item *item = outline_item(offered, i);
        const char *name = g_ptr_array_index(item->names, 0);
        const char *line = outline_token(offered, item->first)->at;
        if (!outline_declares(own, name))
            g_string_append_len(prelude, line, (gssize)strcspn(line, "\n") + 1);
    }
    add_macros(prelude, build, device);
    return g_string_free(prelude, false);
}
