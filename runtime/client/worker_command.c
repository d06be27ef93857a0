#include "client/worker_command.h"

#include <string.h>

static char *local_worker(GError **error) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL),
                    *folder = g_path_get_dirname(self ? self : ".");
    g_autofree char *beside = g_build_filename(folder, "warpwatch-worker", NULL);
    if (g_file_test(beside, G_FILE_TEST_IS_EXECUTABLE)) return g_steal_pointer(&beside);
    error_set(error, ERROR_UNAVAILABLE,
              "this warpwatch was built without CUDA; reach a GPU with --via, or build it with the "
              "toolkit");
    return NULL;
}

GStrv worker_command(const char *via, const char *worker, GError **error) {
    g_auto(GStrv) prefix = NULL;
    if (via && !g_shell_parse_argv(via, NULL, &prefix, error)) {
        g_prefix_error(error, "--via: ");
        return NULL;
    }
    g_autofree char *program = worker ? g_strdup(worker)
                               : via  ? g_strdup("warpwatch-worker")
                                      : local_worker(error);
    if (!program) return NULL;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (prefix) g_strv_builder_addv(builder, (const char **)prefix);
    // ssh hands its arguments to a shell, where most other commands run them as they are.
    bool through_shell =
        prefix && g_str_has_suffix(prefix[0], "ssh") && strpbrk(program, " \t\n'\"\\$&;|<>()`*?");
    g_autofree char *quoted = through_shell ? g_shell_quote(program) : g_strdup(program);
    g_strv_builder_add(builder, quoted);
    return g_strv_builder_end(builder);
}
