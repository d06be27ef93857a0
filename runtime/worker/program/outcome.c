#include "worker/program/outcome.h"

#include "worker/program/mistakes.h"

#include <signal.h>
#include <string.h>

static const char *signal_meaning(int number) {
    switch (number) {
    case SIGSEGV:
    case SIGBUS: return "a bad pointer, such as a device's address used on the host";
    case SIGFPE: return "a division by zero";
    case SIGABRT: return "a failed assert, an exception that nothing caught, or a damaged heap";
    case SIGKILL: return "by the system, perhaps for want of memory";
    default: return "an unexpected signal";
    }
}

// Where it was stopped: as the shim saw it, or else in a call that never returned.
static Place last_place(const History *history) {
    const Call *last = history->call_count ? &history->calls[history->call_count - 1] : NULL;
    bool inside = !history->stopped_at.line && last && !last->log.whole;
    return inside ? last->site->place : history->stopped_at;
}

// A clause, or NULL for a program that ended by itself.
static char *describe_end(const Process *process, Place place) {
    g_autofree char *where = place.line ? g_strdup_printf(" on line %d", place.line) : g_strdup("");
    if (process->state == PROCESS_SIGNALLED)
        return g_strdup_printf("the program crashed%s (%s: %s)", where, strsignal(process->code),
                               signal_meaning(process->code));
    if (process->state != PROCESS_TIMED_OUT) return NULL;
    return g_strdup_printf("the program was still %s%s at the time limit of %g s; look for an "
                           "endless loop, or raise --timeout",
                           process->log->calls_running > 0 ? "waiting for the GPU" : "running",
                           where, process->options.timeout_s);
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
