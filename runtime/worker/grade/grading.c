#include "worker/grade/grading.h"

#include "base/bounds.h"
#include "worker/compile/kernels.h"
#include "worker/grade/cell.h"
#include "worker/grade/marker.h"

#include <fcntl.h>
#include <unistd.h>

// The limit in instructions ends a test long before this, which only catches a simulator that
// hangs: it allows each instruction of the limit some hundred times what it takes.
enum { LEAST_MARK_SECONDS = 60, INSTRUCTIONS_A_SECOND = 50 * 1000 };

// Takes the failure.
static json_t *stop_or_fail(GError *failure, const char *cause, GError **error) {
    if (!g_error_matches(failure, WW_ERROR, ERROR_INPUT)) {
        g_propagate_error(error, failure);
        return NULL;
    }
    g_autofree char *why = g_strdup(failure->message);
    g_error_free(failure);
    return marker_stop(cause, why);
}

static json_t *compile(G_GNUC_UNUSED Runner *runner, const json_t *task, GError **error) {
    g_autoptr(Build) build = build_from_json(json_object_get(task, "build"));
    return kernels_confined(build, json_flag(task, "debug"), error);
}

json_t *task_confined(Runner *runner, const json_t *task, GError **error) {
    g_autoptr(Build) build = build_from_json(json_object_get(task, "build"));
    g_autofree char *what = g_strconcat(build->script, ": the compiler", NULL);
    GError *failure = NULL;
    json_t *reply =
        cell_run(compile, runner, task, what, LIMIT_SUBMISSION_COMPILE_SECONDS, &failure);
    return reply ? reply : stop_or_fail(failure, "compile", error);
}

static json_t *mark(Runner *runner, const json_t *task, G_GNUC_UNUSED GError **error) {
    return marker_run(runner->simulator, json_text(task, "debug"), json_whole(task, "limit"));
}

json_t *task_mark(Runner *runner, const json_t *task, GError **error) {
    // A cell cannot reach the worker's descriptors, so it inherits one.
    int debug = open(json_text_or(task, "debug", ""), O_RDONLY | O_CLOEXEC);
    gint64 limit = json_whole(task, "limit");
    g_autoptr(json_t) inside = json_pack(
        "{s:o, s:I}", "debug", json_sprintf("/proc/self/fd/%d", debug), "limit", (json_int_t)limit);
    int seconds = LEAST_MARK_SECONDS + (int)(limit / INSTRUCTIONS_A_SECOND);
    GError *failure = NULL;
    json_t *reply = cell_run(mark, runner, inside, "The simulation", seconds, &failure);
    close(debug);
    return reply ? reply : stop_or_fail(failure, "crash", error);
}
