#include "worker/compile/toolchain.h"

#include <stdlib.h>
#include <string.h>

enum { OLDEST_GCC = 7 };

static const char *const flag_variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"};

static bool holds_cuda_headers(const char *folder) {
    g_autofree char *header = g_build_filename(folder, "cuda_runtime.h", NULL);
    return g_file_test(header, G_FILE_TEST_EXISTS);
}

// An nvcc from the PATH may belong to another toolkit than NVRTC does.
static char *headers_of(const char *nvcc) {
    g_autofree char *real = realpath(nvcc, NULL);
    g_autofree char *beside = g_canonicalize_filename("../../include", real ? real : "/");
    return holds_cuda_headers(beside) ? g_steal_pointer(&beside) : tools_cuda_include();
}

static void add_as_system_headers(GStrvBuilder *command, const char *folder) {
    g_autofree char *real = realpath(folder, NULL);
    // Moving the system's own folder forward would hide it from libstdc++'s #include_next.
    if (real && holds_cuda_headers(real) && !g_str_equal(real, "/usr/include"))
        g_strv_builder_add_many(command, "-isystem", real, NULL);
}

// glibc 2.41 declares cospi and sinpi, and 2.42 rsqrt, as noexcept. Older CUDA headers have by then
// declared them without it, which compilers forgive only in a system header. Such headers are
// searched last, so any other toolkit's that the user names must be moved back too.
static void add_headers(GStrvBuilder *command, const char *headers, char *const *flags) {
    add_as_system_headers(command, headers);
    for (; flags && *flags; flags++) {
        if (g_str_has_prefix(*flags, "-I")) add_as_system_headers(command, *flags + 2);
    }
    const char *searched = g_getenv("CPATH");
    g_auto(GStrv) folders = g_strsplit(searched ? searched : "", ":", -1);
    for (char **folder = folders; *folder; folder++) add_as_system_headers(command, *folder);
}

// The host compiler that the user has chosen, or NULL. As with nvcc, the last option counts.
static char *named_host_compiler(char *const *flags) {
    const char *before = g_getenv(flag_variables[0]), *after = g_getenv(flag_variables[1]);
    g_autofree char *own = flags ? g_strjoinv(" ", (char **)flags) : g_strdup("");
    g_autofree char *all = g_strjoin(" ", before ? before : "", own, after ? after : "", NULL);
    g_autoptr(GRegex) option =
        g_regex_new(".*-(?:ccbin|compiler-bindir)[= ]+(\\S+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(option, all, 0, &match)) return g_match_info_fetch(match, 1);
    return g_strdup(g_getenv("NVCC_CCBIN"));
}

// In a folder, as by default, nvcc takes GCC.
static bool is_gcc(const char *host) {
    if (!host || g_file_test(host, G_FILE_TEST_IS_DIR)) return true;
    g_autofree char *path = g_find_program_in_path(host);
    g_autofree char *real = path ? realpath(path, NULL) : NULL;
    const char *pattern = "(^|[/-])(gcc|g\\+\\+)[^/]*$";
    return g_regex_match_simple(pattern, host, G_REGEX_RAW, 0) ||
           (real && g_regex_match_simple(pattern, real, G_REGEX_RAW, 0));
}

// The major version of the newest g++ that these headers accept, or 0 if they do not say.
static int newest_accepted_gcc(const char *headers) {
    static const char limit[] = "#if __GNUC__ > ";
    g_autofree char *path = g_build_filename(headers, "crt", "host_config.h", NULL);
    g_autofree char *text = NULL;
    const char *at = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, limit) : NULL;
    return at ? (int)strtol(at + strlen(limit), NULL, 10) : 0;
}

// The g++ that nvcc takes by itself, or NULL. It puts its own folder first on the PATH.
static char *usual_host_compiler(const char *nvcc) {
    g_autofree char *beside = g_canonicalize_filename("../g++", nvcc);
    char *path = g_find_program_in_path(beside);
    return path ? path : g_find_program_in_path("g++");
}

static int major_version(const char *compiler, const Scratch *scratch) {
    g_autofree char *said = NULL;
    if (!scratch_run(scratch, (const char *const[]){compiler, "-dumpversion", NULL}, &said))
        return 0;
    return (int)strtol(said, NULL, 10);
}

// What nvcc should use in place of its own choice, or NULL. It cannot read a newer libstdc++ than
// it knows, and systems keep their older compilers as g++-14 and so on.
static char *other_host_compiler(const char *nvcc, const char *headers, const Scratch *scratch) {
    g_autofree char *usual = usual_host_compiler(nvcc);
    if (!usual) return tools_host_compiler();
    int newest = newest_accepted_gcc(headers);
    if (major_version(usual, scratch) <= newest) return NULL;
    for (int version = newest; version >= OLDEST_GCC; version--) {
        g_autofree char *name = g_strdup_printf("g++-%d", version);
        char *path = g_find_program_in_path(name);
        if (path) return path;
    }
    return NULL;
}

GStrv toolchain_nvcc(char *const *flags, const Scratch *scratch) {
    g_autofree char *nvcc = tools_cuda_program("nvcc");
    if (!nvcc) return NULL;
    g_autofree char *headers = headers_of(nvcc);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add(command, nvcc);
    add_headers(command, headers, flags);
    g_autofree char *named = named_host_compiler(flags);
    g_autofree char *other = named ? NULL : other_host_compiler(nvcc, headers, scratch);
    if (other) g_strv_builder_add_many(command, "-ccbin", other, NULL);
    // GCC would mark each __global__ and __shared__ of the user's as a system header's text, and
    // nvcc would then pass over the errors that it finds there.
    if (is_gcc(named ? named : other))
        g_strv_builder_add(command, "-Xcompiler=-ftrack-macro-expansion=0");
    return g_strv_builder_end(command);
}

char *toolchain_identity(void) {
    g_autofree char *nvcc = tools_cuda_program("nvcc");
    g_autofree char *host = nvcc ? usual_host_compiler(nvcc) : NULL;
    g_autofree char *first = tools_identity(nvcc), *second = tools_identity(host);
    GString *identity = g_string_new(g_getenv("NVCC_CCBIN"));
    g_string_append_printf(identity, "\n%s\n%s", first, second);
    for (size_t i = 0; i < G_N_ELEMENTS(flag_variables); i++) {
        const char *words = g_getenv(flag_variables[i]);
        g_string_append_printf(identity, "\n%s", words ? words : "");
    }
    return g_string_free(identity, false);
}
