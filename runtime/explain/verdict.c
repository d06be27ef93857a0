#include "explain/verdict.h"

#include "base/text.h"
#include "explain/flaw_words.h"
#include "explain/flaws.h"
#include "explain/hazard_words.h"
#include "explain/refusals.h"
#include "explain/words.h"
#include "model/plan/waits.h"

#include <string.h>

const char *result_name(Result result) {
    static const char *const names[] = {"ok", "unchecked", "wrong", "failed", "pending"};
    return names[result];
}

const Op *verdict_refused(const Run *run) {
    const Fault *fault = &run->check.fault;
    OpList program = run->plan->program;
    if (fault->kind != FAULT_REFUSED || fault->op < 0 || fault->op >= program.count) return NULL;
    return program.ops[fault->op].kind == OP_LAUNCH ? &program.ops[fault->op] : NULL;
}

char *verdict_refusal(const Run *run) {
    const Op *launch = verdict_refused(run);
    char *limit =
        refusal_words(&run->device, launch_needs(report_kernel(run->report, launch->name), launch));
    return limit ? limit : g_strdup_printf("the driver said %s.", run->check.fault.text);
}

static gint64 mismatches_in(const Run *run, int buffer) {
    return MIN(check_buffer(&run->check, buffer)->mismatches, run->plan->buffers[buffer].count);
}

gint64 verdict_mismatches(const Run *run) {
    gint64 total = 0;
    for (int i = 0; i < run->plan->buffer_count; i++) total += mismatches_in(run, i);
    return total;
}

// The first buffer with a wrong element or a damaged guard band, or -1.
static int first_damaged(const Run *run) {
    for (int i = 0; i < run->plan->buffer_count; i++) {
        if (check_is_damaged(check_buffer(&run->check, i))) return i;
    }
    return -1;
}

static bool any_compared(const Run *run) {
    if (run->output_match == OUTPUT_MATCHES) return true;
    for (int i = 0; i < run->plan->buffer_count; i++) {
        if (check_buffer(&run->check, i)->compared) return true;
    }
    return false;
}

const Hazard *verdict_hazard(const Run *run) {
    for (int i = 0; run->inspection && i < run->inspection->hazard_count; i++) {
        if (hazard_spoils(&run->inspection->hazards[i])) return &run->inspection->hazards[i];
    }
    return NULL;
}

// A check that finds a wrong answer often ends the program with an error, though nothing failed.
static bool failed_its_own_check(const Run *run) {
    return run->output_match == OUTPUT_DIFFERS && capture_ran_cleanly(&run->capture);
}

Result verdict_of(const Run *run) {
    const Check *check = &run->check;
    // A fault comes first, since whatever the buffers hold after one says nothing of the kernel.
    if (check->fault.kind != FAULT_NONE && !failed_its_own_check(run)) return RESULT_FAILED;
    // Numbers that match in spite of a hazard do so by luck.
    if (verdict_hazard(run) || flaws_find(run, WEIGHT_WRONG)) return RESULT_WRONG;
    if (capture_mistake(&run->capture, MISTAKE_MISSING_WAIT)) return RESULT_WRONG;
    if (capture_mistake(&run->capture, MISTAKE_HOST_OVERRUN)) return RESULT_WRONG;
    if (run->plan->captured && !run->capture.present) return RESULT_PENDING;
    if (run->output_match == OUTPUT_MATCHES) return RESULT_OK;
    if (run->output_match == OUTPUT_DIFFERS) return RESULT_WRONG;
    // No check will ever come for these, so they must not read as pending.
    if (run->plan->launches_off || check->skipped || run->plan->captured) return RESULT_UNCHECKED;
    if (!check->buffers) return RESULT_PENDING;
    // Guard bands and poison can show a result wrong even with no right answer to compare with.
    if (first_damaged(run) >= 0) return RESULT_WRONG;
    return any_compared(run) ? RESULT_OK : RESULT_UNCHECKED;
}

static char *sentence(const char *clause) {
    char *text = g_strconcat(clause, ".", NULL);
    *text = g_ascii_toupper(*text);
    return text;
}

static char *why_failed(const Run *run) {
    if (!verdict_refused(run) || run->plan->captured) return sentence(run->check.fault.text);
    g_autofree char *refusal = verdict_refusal(run);
    return g_strdup_printf("The launch of %s %s refused: %s", verdict_refused(run)->name,
                           run->source == SOURCE_CPU ? "would be" : "was", refusal);
}

static char *why_damaged(const Run *run) {
    int index = first_damaged(run);
    const BufferCheck *check = check_buffer(&run->check, index);
    const Buffer *buffer = &run->plan->buffers[index];
    gint64 mismatches = mismatches_in(run, index);
    if (!mismatches)
        return g_strdup_printf("A kernel wrote out of bounds, %s %s.",
                               check->after ? "past the end of" : "before", buffer->name);
    bool unwritten = mismatches == check->unwritten;
    const char *singular = unwritten ? "was never written" : "is wrong";
    const char *plural = unwritten ? "were never written" : "are wrong";
    if (buffer->count == 1) return g_strdup_printf("%s %s.", buffer->name, singular);
    return g_strdup_printf("%s of the %s results in %s %s.", units_count(mismatches).text,
                           units_count(buffer->count).text, buffer->name,
                           mismatches == 1 ? singular : plural);
}

// For one line of a verdict. Free with g_free.
static char *excerpt(const char *text) {
    enum { MOST_CHARACTERS = 60 };
    glong length = g_utf8_strlen(text, -1);
    g_autofree char *start = g_utf8_substring(text, 0, MIN(length, MOST_CHARACTERS));
    g_autofree char *shown = text_printable(start, false);
    return g_strdup_printf("\"%s%s\"", shown, length > MOST_CHARACTERS ? "…" : "");
}

static char *why_output_differs(const Run *run) {
    g_autofree char *pattern = excerpt(g_regex_get_pattern(run->origin->expected_output));
    g_autofree char *output = g_strchomp(g_strdup(run->check.output ? run->check.output : ""));
    if (!*output) return g_strdup_printf("The program printed nothing, and so not %s.", pattern);
    const char *line_feed = strrchr(output, '\n');
    g_autofree char *last = excerpt(line_feed ? line_feed + 1 : output);
    return g_strdup_printf("The output does not match %s. Its last line is %s.", pattern, last);
}

static char *why_wrong(const Run *run) {
    if (run->output_match == OUTPUT_DIFFERS) return why_output_differs(run);
    const Mistake *overrun = capture_mistake(&run->capture, MISTAKE_HOST_OVERRUN);
    if (overrun)
        return g_strdup_printf("The copy on line %d runs past the end of the host's memory.",
                               overrun->line);
    // Wrong numbers are the news, and the hazard's finding gives their cause.
    if (first_damaged(run) >= 0) return why_damaged(run);
    const Flaw *flaw = flaws_find(run, WEIGHT_WRONG);
    if (!verdict_hazard(run) && !flaw)
        return g_strdup("The host uses memory that queued work has yet to finish with.");
    g_autofree char *hazard = verdict_hazard(run)
                                  ? hazard_summarise(run->inspection, verdict_hazard(run))
                                  : flaw_summarise(flaw);
    return g_strconcat(hazard, any_compared(run) ? " The numbers match only by luck." : "", NULL);
}

static char *why_unchecked(const Run *run) {
    const Plan *plan = run->plan;
    bool has_output = false;
    if (plan->launches_off) return g_strdup("Not checked: the launch is left out.");
    if (run->check.skipped) return g_strdup_printf("Not checked: %s.", run->check.skipped);
    for (int i = 0; i < plan->buffer_count; i++) {
        if (plan->buffers[i].unchecked)
            return g_strdup_printf("Not checked: %s.", plan->buffers[i].unchecked);
        if (plan_expects(plan, i) && run->times.no_host)
            return g_strdup_printf("Not checked: %s.", run->times.no_host);
        if (buffer_goes_out(&plan->buffers[i]) && run->source == SOURCE_CPU &&
            ops_use(plan->program, OP_LIBRARY, i))
            return g_strdup("Not checked: a library's calls run only on a GPU.");
        has_output |= buffer_goes_out(&plan->buffers[i]);
    }
    return g_strdup(has_output
                        ? "Not checked: the script has no host, reference or want to compare with."
                        : "Not checked: the program has no output.");
}

// A tick says how far hazards were sought.
static void add_search(const Run *run, GString *text) {
    const Inspection *inspection = run->inspection;
    g_autofree char *extent = inspection ? words_search(inspection) : NULL;
    if (run_awaits(run, PRODUCT_INSPECTION) && (!inspection || inspection->preliminary)) {
        g_string_append(text, " Seeking hazards…");
    } else if (!inspection || (extent && !*extent)) {
        g_string_append(text, " Hazards were not sought.");
    } else if (inspection->hazard_count > 0) {
        g_string_append(text, " Mind its hazard.");
    } else if (flaws_find(run, WEIGHT_SHOWN)) {
        g_string_append(text, " Mind the warning.");
    } else if (capture_mistake(&run->capture, MISTAKE_MEMSET_BYTES)) {
        g_string_append(text, " Mind its memset.");
    } else if (inspection->kernel_count > 0) {
        g_string_append_printf(text, " No hazards%s%s.", extent ? " " : "", extent ? extent : "");
    }
}

static const char *why_output_unjudged(const Run *run) {
    if (run->capture.untrusted) return "the program did not run in full.";
    if (run->output_match == OUTPUT_TOO_LONG)
        return "the output is too long to keep, and the part that was kept does not match.";
    if (run->output_match == OUTPUT_SEARCH_FAILED)
        return "the search for the pattern took too many steps; write a simpler one.";
    return "the right answer is unknown. No call failed.";
}

static char *why_program_ok(const Run *run) {
    g_autofree char *pattern = excerpt(g_regex_get_pattern(run->origin->expected_output));
    GString *text = g_string_new(NULL);
    g_string_printf(text, "The output matches %s.", pattern);
    add_search(run, text);
    return g_string_free(text, false);
}

static char *why_program_unchecked(const Run *run) {
    GString *text = g_string_append(g_string_new("Not checked: "), why_output_unjudged(run));
    add_search(run, text);
    return g_string_free(text, false);
}

static char *why_ok(const Run *run) {
    const Plan *plan = run->plan;
    const char *judge = "what the script wants", *left_out = NULL;
    gint64 count = 0;
    for (int i = 0; i < plan->buffer_count; i++) {
        bool compared = check_buffer(&run->check, i)->compared;
        if (compared) count += plan->buffers[i].count;
        if (compared && !plan->buffers[i].want)
            judge = plan_judge(plan) == OP_HOST ? "the host's" : "the reference";
        if (!compared && buffer_goes_out(&plan->buffers[i])) left_out = plan->buffers[i].name;
    }
    GString *text = g_string_new(NULL);
    if (count == 1) {
        g_string_printf(text, "The result matches %s", judge);
    } else {
        g_string_printf(text, "All %s results match %s", units_count(count).text, judge);
    }
    if (left_out) g_string_append_printf(text, "; %s is not checked", left_out);
    add_search(run, g_string_append_c(text, '.'));
    return g_string_free(text, false);
}

char *verdict_reason(const Run *run) {
    switch (verdict_of(run)) {
    case RESULT_OK: return run->plan->captured ? why_program_ok(run) : why_ok(run);
    case RESULT_UNCHECKED:
        return run->plan->captured ? why_program_unchecked(run) : why_unchecked(run);
    case RESULT_WRONG: return why_wrong(run);
    case RESULT_FAILED: return why_failed(run);
    case RESULT_PENDING: break;
    }
    return g_strdup("The result has not been checked yet.");
}

// Why a stopwatch's reading is not the time of its own work, or NULL.
static const char *stopwatch_flaw(const Run *run, int watch) {
    const Plan *plan = run->plan;
    if (!run_shown_stats(run, COLUMN_STOPWATCH, watch).count) return "";
    if (watch == WATCH_HOST) {
        // Only on a GPU do events time the host's code.
        bool by_events = plan->events && !plan->captured && !run->times.host_by_kernel &&
                         run->source != SOURCE_CPU;
        return by_events ? "by events" : NULL;
    }
    if (plan->launches_off) return "no launch";
    if (plan_unwaited(plan, watch)) return "not waited";
    return plan_backlog(plan, watch) ? "behind other work" : NULL;
}

bool verdict_trusts(const Run *run, int watch) {
    return verdict_of(run) <= RESULT_UNCHECKED && !stopwatch_flaw(run, watch);
}

const char *verdict_bars_claim(const Run *run, int watch) {
    Result result = verdict_of(run);
    if (result > RESULT_UNCHECKED) return result_name(result);
    if (stopwatch_flaw(run, watch)) return stopwatch_flaw(run, watch);
    // It runs the grid's loops and index sums as well, so it can be many times slower than the loop
    // that a programmer would write.
    if (watch == WATCH_HOST && run->times.host_by_kernel) return "no host code";
    if (result != RESULT_OK) return "not checked";
    // A program's host bar is all that main() does between its calls.
    return watch == WATCH_HOST && run->plan->captured ? "no baseline" : NULL;
}
