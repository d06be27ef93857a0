#include "worker/compile/tools.h"

#include "base/bounds.h"
#include "config.h"

#include <dlfcn.h>
#include <errno.h>
#include <glib/gstdio.h>
#include <nvrtc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *tools_cuda_libraries(void) {
    Dl_info library = {0};
    dladdr(dlsym(RTLD_DEFAULT, "nvrtcVersion"), &library);
    g_autofree char *real = library.dli_fname ? realpath(library.dli_fname, NULL) : NULL;
    return g_path_get_dirname(real ? real : "/");
}

// The first of `places`, relative to NVRTC's own folder and then to the toolkit's of the build,
// that holds `file`.
static char *find_in_toolkit(const char *const *places, const char *file) {
    g_autofree char *loaded = tools_cuda_libraries();
    const char *const roots[] = {loaded, WW_CUDA_LIBDIR};
    for (size_t i = 0; i < G_N_ELEMENTS(roots); i++) {
        for (const char *const *place = places; *place; place++) {
            g_autofree char *path = g_build_filename(roots[i], *place, file, NULL);
            if (g_file_test(path, G_FILE_TEST_EXISTS)) return g_steal_pointer(&path);
        }
    }
    return NULL;
}

char *tools_cuda_include(void) {
    g_autofree char *header = find_in_toolkit(
        (const char *const[]){"../include", "../../include", NULL}, "vector_types.h");
    return header ? g_path_get_dirname(header) : g_strdup("/usr/include");
}

char *tools_cuda_program(const char *name) {
    g_autofree char *path =
        find_in_toolkit((const char *const[]){"../bin", "../../../bin", NULL}, name);
    // nvcc looks for its parts beside the name that it was started by, and conda's toolkit holds a
    // link to it.
    return path ? realpath(path, NULL) : g_find_program_in_path(name);
}

char *tools_host_compiler(void) {
    const char *const names[] = {g_getenv("CXX"), "g++", "clang++", "c++"};
    char *path = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(names) && !path; i++)
        path = names[i] ? g_find_program_in_path(names[i]) : NULL;
    return path;
}

char *tools_identity(const char *program) {
    GStatBuf status = {0};
    if (program) g_stat(program, &status);
    return g_strdup_printf("%s %lld %lld", program ? program : "", (long long)status.st_size,
                           (long long)status.st_mtime);
}

Scratch *scratch_new(GError **error) {
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "warpwatch-XXXXXX", NULL);
    if (g_mkdtemp(path)) return g_memdup2(&(Scratch){g_steal_pointer(&path)}, sizeof(Scratch));
    error_set(error, ERROR_LOST,
              "the compiler cannot write its files in %s (%s); set TMPDIR to a folder that you can "
              "write to",
              g_get_tmp_dir(), g_strerror(errno));
    return NULL;
}

void scratch_free(Scratch *scratch) {
    if (!scratch) return;
    g_autoptr(GDir) folder = g_dir_open(scratch->path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(scratch->path, name, NULL);
        g_unlink(path);
    }
    g_rmdir(scratch->path);
    g_free(scratch->path);
    g_free(scratch);
}

void scratch_link_libraries(const Scratch *scratch) {
    g_autofree char *toolkit = tools_cuda_libraries();
    g_autoptr(GDir) folder = g_dir_open(toolkit, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        const char *version = strstr(name, ".so.");
        if (!version || !(g_str_has_prefix(name, "libcu") || g_str_has_prefix(name, "libnv")))
            continue;
        g_autofree char *plain = g_strdup_printf("%.*s.so", (int)(version - name), name);
        g_autofree char *own = g_build_filename(toolkit, plain, NULL);
        g_autofree char *target = g_build_filename(toolkit, name, NULL);
        g_autofree char *link = g_build_filename(scratch->path, plain, NULL);
        // If it fails, the linker says which library it lacks.
        if (!g_file_test(own, G_FILE_TEST_EXISTS) && symlink(target, link) != 0) continue;
    }
}

bool scratch_write(const Scratch *scratch, const char *name, const void *data, gssize length,
                   GError **error) {
    g_autofree char *path = g_build_filename(scratch->path, name, NULL);
    g_autoptr(GError) failure = NULL;
    if (g_file_set_contents_full(path, data, length, G_FILE_SET_CONTENTS_NONE, 0600, &failure))
        return true;
    return error_set(error, ERROR_LOST, "%s; set TMPDIR to a folder with room", failure->message);
}

GBytes *scratch_read(const Scratch *scratch, const char *name) {
    g_autofree char *path = g_build_filename(scratch->path, name, NULL);
    char *data = NULL;
    gsize length = 0;
    return g_file_get_contents(path, &data, &length, NULL) ? g_bytes_new_take(data, length) : NULL;
}

char *scratch_read_base64(const Scratch *scratch, const char *name) {
    g_autoptr(GBytes) bytes = scratch_read(scratch, name);
    return bytes ? g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
}

bool tools_start(Subprocess *tool, const char *folder, const char *const *argv, GError **error) {
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", true);
    const SubprocessOptions options = {.argv = argv,
                                       .environment = (const char *const *)environment,
                                       .folder = folder,
                                       .head_bytes = LIMIT_MESSAGE_BYTES};
    return subprocess_start(tool, &options, error);
}

bool scratch_run(const Scratch *scratch, const char *const *argv, char **log) {
    g_auto(Subprocess) tool = {0};
    g_autoptr(GError) error = NULL;
    bool succeeded = tools_start(&tool, scratch->path, argv, &error) && subprocess_wait(&tool);
    *log = g_strdup(error ? error->message : tool.output->str);
    return succeeded;
}
