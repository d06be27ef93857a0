#include "preload/standin/core/report.h"

#include "preload/standin/core/memory.h"
#include "preload/standin/core/notes.h"
#include "preload/standin/core/options.h"
#include "preload/standin/core/queue.h"
#include "preload/standin/core/results.h"
#include "preload/standin/core/unwritten.h"

#include <stdio.h>
#include <unistd.h>

// Writing reports takes at most one part in this many of the time.
enum { REPORT_FORMAT = 1, WRITING_SHARE = 20, LEAST_PAUSE_NS = 100 * 1000 * 1000 };

static struct {
    int64_t launches, sampled_launches, next_ns;
    pid_t process;
    bool ended;
} state;

static void write_report(void) {
    const char *path = options_get()->report;
    // A child that the program forks or starts has nothing to add.
    if (!path || getpid() != state.process) return;
    int64_t start_ns = context_now_ns();
    json_t *report = json_pack("{s:i, s:b, s:I, s:I, s:o}", "format", REPORT_FORMAT, "ended",
                               state.ended, "launches", (json_int_t)state.launches,
                               "sampled_launches", (json_int_t)state.sampled_launches, "inspection",
                               survey_to_json(memory_survey()));
    notes_describe(report);
    if (state.ended) results_describe(report);
    g_autofree char *draft = g_strconcat(path, ".part", NULL);
    if (json_dump_file(report, draft, JSON_COMPACT) != 0 || rename(draft, path) != 0)
        fprintf(stderr, "warpwatch: the stand-in runtime cannot write %s\n", path);
    json_decref(report);
    int64_t now_ns = context_now_ns();
    state.next_ns = now_ns + MAX(WRITING_SHARE * (now_ns - start_ns), LEAST_PAUSE_NS);
}

void report_launch(bool sampled, bool urgent) {
    state.launches++;
    state.sampled_launches += sampled;
    if (urgent || context_now_ns() >= state.next_ns) write_report();
}

__attribute__((constructor)) static void begin(void) {
    state.process = getpid();
    notes_listen(write_report);
}

// This runs after the program's own destructors, which may still call CUDA.
__attribute__((destructor)) static void end(void) {
    // A shell that the program starts inherits the library, and must not replace the report.
    if (getpid() != state.process || !context_is_used()) return;
    call_lock();
    queue_finish();
    unwritten_finish();
    if (!notes_distrusts() && !context_error()) survey_finish(memory_survey());
    state.ended = true;
    write_report();
    call_unlock();
}
