#include "worker/program/outcome.h"

#include "worker/program/mistakes.h"

#include <signal.h>
#include <string.h>

static const char *signal_meaning(int number) {
    if (number != SIGSEGV && number != SIGBUS) return subprocess_signal_meaning(number);
    return "a bad pointer, such as a device's address used on the host";
}

// Where it was stopped: as the shim saw it, or else in a call that never returned.
static Place last_place(const History *history) {
    const Call *last = history->call_count ? &history->calls[history->call_count - 1] : NULL;
    bool inside = !history->stopped_at.line && last && !last->log.whole;
    return inside ? last->site->place : history->stopped_at;
}

// What the loader, a sanitizer or a constructor said is all that is known.
static char *describe_false_start(const Process *process) {
    g_autofree char *said = g_strstrip(g_utf8_make_valid(process->output->str, -1));
    const char *last = strrchr(said, '\n') ? strrchr(said, '\n') + 1 : said;
    const char *library = strstr(last, "error while loading shared libraries: ");
    if (library)
        return g_strdup_printf("the program could not load a library (%s); give its folder with "
                               "-L, or in LD_LIBRARY_PATH",
                               strchr(library, ':') + 2);
    return g_strdup_printf("the program exited with status %d before main() began%s%.300s",
                           process->code, *last ? ": " : "", last);
}

static char *describe_timeout(const Process *process, const char *where) {
    if (process->standin_timed_out)
        return g_strdup_printf("the program's kernels were still being simulated%s after %g s, the "
                               "limit with no GPU; give it less work, or a --timeout above that",
                               where, process->options.standin_s);
    bool waits = process->log->calls_running > 0 && !process->options.standin;
    return g_strdup_printf("the program was still %s%s at the time limit of %g s; look for an "
                           "endless loop, or raise --timeout",
                           waits ? "waiting for the GPU" : "running", where,
                           process->options.timeout_s);
}

// A clause, or NULL for a program that ran and ended by itself.
static char *describe_end(const Process *process, Place place) {
    g_autofree char *where = place.line ? g_strdup_printf(" on line %d", place.line) : g_strdup("");
    if (process->state == PROCESS_SIGNALLED)
        return g_strdup_printf("the program crashed%s (%s: %s)", where, strsignal(process->code),
                               signal_meaning(process->code));
    if (process->state == PROCESS_TIMED_OUT) return describe_timeout(process, where);
    bool never_began = !process->log->main_start_ns && process->code != 0;
    return never_began ? describe_false_start(process) : NULL;
}

char *outcome_why_uninspected(const Process *process, const History *history) {
    char *end = describe_end(process, last_place(history));
    if (end) return end;
    if (process->log->launches)
        return g_strdup("the program ended without running its exit handlers");
    return g_strdup("the program launched no kernel");
}

static char *describe_failure(const Call *call) {
    g_autofree char *error = mistakes_error_name(call->site, call->log.error);
    int line = call->site->place.line;
    if (mistakes_is_kernel_fault(call->site, call->log.error))
        return g_strdup_printf("a kernel faulted, and line %d got %s", line, error);
    if (call->kind == CALL_LAUNCH)
        return g_strdup_printf("the launch of %s on line %d was refused", call->site->name, line);
    return g_strdup_printf("the call of %s on line %d failed with %s", call->site->name, line,
                           error);
}

void outcome_judge(Check *check, Capture *capture, const Process *process, const History *history) {
    check->output = g_utf8_make_valid(process->output->str, (gssize)process->output->len);
    capture->exited = process->state == PROCESS_EXITED;
    capture->exit_status = capture->exited ? process->code : 0;
    // What the stand-in could not do, or did only in part, is no failure of the program's.
    const Call *failure =
        capture_mistake(capture, MISTAKE_NOT_SIMULATED) ? NULL : mistakes_first_failure(history);
    Place place = last_place(history);
    g_autofree char *end = capture->untrusted ? NULL : describe_end(process, place);
    g_autofree char *cause = failure ? describe_failure(failure) : g_strdup(end);
    if (!cause && capture->exit_status && !capture->untrusted)
        cause = g_strdup_printf("the program exited with status %d", capture->exit_status);
    if (end)
        capture_add_mistake(capture, MISTAKE_CRASHED, place.file, place.line, 0,
                            g_strdup_printf("T%s.", end + 1));
    bool timed_out = !failure && process->state == PROCESS_TIMED_OUT;
    if (cause) check_set_fault(check, timed_out ? FAULT_TIMEOUT : FAULT_CRASH, NOWHERE, cause);
}
