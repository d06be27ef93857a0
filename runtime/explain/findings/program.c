#include "explain/findings/program.h"

#include "explain/files.h"
#include "explain/intervals.h"

#include "base/text.h"
#include <math.h>

// A program that times twenty kernels in the same wrong way needs telling only a few times.
enum { MOST_OF_A_KIND = 3 };

static const char *const mistake_ids[MISTAKE_KIND_COUNT] = {
    [MISTAKE_LAUNCH_FAILED] = "launch-failed",
    [MISTAKE_WRONG_DIRECTION] = "wrong-direction",
    [MISTAKE_WRONG_SIZE] = "wrong-size",
    [MISTAKE_HOST_POINTER] = "host-pointer",
    [MISTAKE_USE_AFTER_FREE] = "use-after-free",
    [MISTAKE_CALL_FAILED] = "call-failed",
    [MISTAKE_CRASHED] = "did-not-finish",
    [MISTAKE_MISSING_WAIT] = "missing-wait",
    [MISTAKE_LOST_PRINTF] = "lost-printf",
    [MISTAKE_OLD_CALL] = "old-call",
    [MISTAKE_NO_INPUT] = "no-input",
    [MISTAKE_NOT_SIMULATED] = "not-simulated",
    [MISTAKE_CONTAINED] = "contained",
    [MISTAKE_HOST_OVERRUN] = "wrong-size",
    [MISTAKE_MEMSET_BYTES] = "memset-bytes",
    [MISTAKE_FAULT_HEARD] = "call-failed",
    [MISTAKE_FAULT_SIMULATED] = "call-failed",
    [MISTAKE_HOST_POINTER_READ] = "host-pointer",
};

static guint stopwatch_count(const Run *run) {
    return run->capture.present ? run->capture.stopwatches->len : 0;
}

// The finding stands at the call that `place` picks from the stopwatch, and points to `other`.
static void add_for_each(const Run *run, Findings *findings, char *(*explain)(const Stopwatch *),
                         size_t place, size_t other) {
    for (guint i = 0, added = 0; i < stopwatch_count(run); i++) {
        const Stopwatch *watch = &g_array_index(run->capture.stopwatches, Stopwatch, i);
        const CallPlace *at = G_STRUCT_MEMBER_P(watch, place),
                        *to = G_STRUCT_MEMBER_P(watch, other);
        char *text = explain(watch);
        if (!text) continue;
        // An estimate adds its figures, and never decides whether a stopwatch misleads.
        Stopwatch shown = run_shown_stopwatch(run, i);
        g_autofree char *figured = shown.range.estimated ? explain(&shown) : NULL;
        if (figured) text_replace(&text, figured);
        findings_add(findings, (Finding){.text = text,
                                         .file = g_strdup(at->file),
                                         .line = at->line,
                                         .other_line = to->line,
                                         .minor = added++ >= MOST_OF_A_KIND});
    }
}

void find_program_not_waited(const Run *run, Findings *findings) {
    add_for_each(run, findings, interval_unwaited, offsetof(Stopwatch, stop),
                 offsetof(Stopwatch, unwaited));
    add_for_each(run, findings, interval_inherited, offsetof(Stopwatch, start),
                 offsetof(Stopwatch, inherited));
}

void find_program_first_use(const Run *run, Findings *findings) {
    add_for_each(run, findings, interval_first_use, offsetof(Stopwatch, first_user),
                 offsetof(Stopwatch, stop));
}

void find_program_events_on_host(const Run *run, Findings *findings) {
    add_for_each(run, findings, interval_events_on_host, offsetof(Stopwatch, stop),
                 offsetof(Stopwatch, start));
}

// Of the accounts of one fault, only the one that says most is given. The stand-in's stand only if
// the program itself met a fault, since some machines let a kernel use the host's memory.
static bool is_best_account(const Capture *capture, MistakeKind kind) {
    bool heard = capture_mistake(capture, MISTAKE_FAULT_HEARD);
    bool has_cause = capture_mistake(capture, MISTAKE_HOST_POINTER_READ);
    switch (kind) {
    case MISTAKE_HOST_POINTER_READ: return heard || capture->on_standin;
    case MISTAKE_FAULT_SIMULATED: return heard && !has_cause;
    case MISTAKE_FAULT_HEARD:
        return !has_cause && !capture_mistake(capture, MISTAKE_FAULT_SIMULATED);
    default: return true;
    }
}

void find_mistakes(const Run *run, Findings *findings) {
    for (guint i = 0; run->capture.present && i < run->capture.mistakes->len; i++) {
        const Mistake *mistake = &g_array_index(run->capture.mistakes, Mistake, i);
        if (!g_str_equal(mistake_ids[mistake->kind], findings->kind->id)) continue;
        if (!is_best_account(&run->capture, mistake->kind)) continue;
        // The verdict says a crash in the same words, unless a failed call came first.
        const char *cause = run->check.fault.text;
        bool repeats =
            mistake->kind == MISTAKE_CRASHED && cause && g_str_has_prefix(cause, "the program");
        findings_add(findings, (Finding){.text = g_strdup(mistake->text),
                                         .file = mistake->line ? g_strdup(mistake->file) : NULL,
                                         .line = mistake->line,
                                         .other_line = mistake->other_line,
                                         .minor = repeats});
    }
}

void find_not_a_gpu(const Run *run, Findings *findings) {
    if (!run->capture.on_standin || !stopwatch_count(run)) return;
    findings_add(findings,
                 (Finding){.text = g_strdup("The times that this program prints are not a "
                                            "GPU's: its kernels ran on a simulator.")});
}

void find_untrusted_output(const Run *run, Findings *findings) {
    if (run->capture.untrusted)
        findings_add(findings, (Finding){.text = g_strdup(run->capture.untrusted)});
}

void find_files_not_kept(const Run *run, Findings *findings) {
    char *text = files_not_kept(run);
    if (text) findings_add(findings, (Finding){.text = text});
}

void find_stopwatches_cut(const Run *run, Findings *findings) {
    gint64 more = run->capture.stopwatches_cut;
    if (more <= 0) return;
    char *text = g_strdup_printf("Only its first %u stopwatches are explained, which is the limit. "
                                 "It has %" G_GINT64_FORMAT " more.",
                                 stopwatch_count(run), more);
    findings_add(findings, (Finding){.text = text});
}

void find_as_written(const Run *run, Findings *findings) {
    const Capture *capture = &run->capture;
    if (!capture->present || (capture->on_standin && !run_is_estimated(run))) return;
    g_autoptr(Settings) usual = settings_new(NULL, 0);
    bool toggled = false;
    for (ToggleId id = 0; id < TOGGLE_COUNT; id++)
        toggled |= id != TOGGLE_WARMUP && settings_on(run->settings, id) != settings_on(usual, id);
    if (capture->unfaithful) {
        bool failed = run->check.fault.kind != FAULT_NONE;
        findings_add(findings, (Finding){.text = g_strdup(capture->unfaithful),
                                         .minor = (failed || capture->on_standin) && !toggled});
    } else if (capture->as_written && toggled && !settings_on(run->settings, TOGGLE_WARMUP)) {
        findings_add(findings,
                     (Finding){.text = g_strdup("With warm-up off the bars are the program as "
                                                "written, so the other toggles do not apply."),
                               .advice = {ACTION_FLIP, TOGGLE_WARMUP, "replay it under them"}});
    }
}
