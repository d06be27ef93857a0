#include "explain/findings/results.h"

#include "explain/findings/hazards.h"
#include "explain/findings/program.h"
#include "explain/findings/whole_run.h"
#include "explain/flaw_words.h"
#include "explain/verdict.h"

void find_launch_failed(const Run *run, Findings *findings) {
    const Op *launch = verdict_refused(run);
    find_mistakes(run, findings);
    if (!launch || run->plan->captured) return;
    g_autofree char *refusal = verdict_refusal(run);
    char *text = g_strdup_printf("%s never ran: %s", launch->name, refusal);
    findings_add_at(findings, run, launch, (Finding){.text = text});
}

void find_stale_result(const Run *run, Findings *findings) {
    if (!run->check.stale_passes || !verdict_mismatches(run)) return;
    char *text = g_strdup_printf("Your own check would pass: the buffer still held an earlier "
                                 "run's answer. On a clean buffer, %s results are wrong.",
                                 units_count(verdict_mismatches(run)).text);
    findings_add(findings, (Finding){.text = text});
}

void find_out_of_bounds(const Run *run, Findings *findings) {
    // The simulator names the line and the thread. Guard bands speak only when it has nothing.
    guint before = findings->list->len;
    find_hazards(run, findings);
    if (findings->list->len > before) return;
    for (int i = 0; i < run->plan->buffer_count; i++) {
        const BufferCheck *check = check_buffer(&run->check, i);
        gint64 reach = check->after ? check->after : check->before;
        if (!reach) continue;
        char *text = g_strdup_printf("A kernel wrote out of bounds, up to %s element%s %s %s.",
                                     units_count(reach).text, reach == 1 ? "" : "s",
                                     check->after ? "past the end of" : "before the start of",
                                     run->plan->buffers[i].name);
        findings_add(findings, (Finding){.text = text});
        return;
    }
}

// A launch that is short of threads by just the elements that were left unwritten.
static const Op *launch_that_rounded_down(const Run *run, int buffer) {
    const BufferCheck *check = check_buffer(&run->check, buffer);
    double count = (double)run->plan->buffers[buffer].count;
    FOR_EACH_OP (op, run->plan->program) {
        if (!ops_use((OpList){(Op *)op, 1}, OP_LAUNCH, buffer)) continue;
        double threads = op_threads(op);
        bool tail = threads == (double)check->first && count - threads < (double)op->block[0];
        bool edges = op->block[1] > 1 && threads + (double)check->unwritten == count;
        if (threads < count && (tail || edges)) return op;
    }
    return NULL;
}

// The plain cause that the simulator found for a buffer's unwritten elements, or NULL.
static const Flaw *cause_in(const Run *run, const Buffer *buffer) {
    for (int i = 0; run->inspection && i < run->inspection->flaw_count; i++) {
        const Flaw *flaw = &run->inspection->flaws[i];
        bool is_plain = flaw->kind == FLAW_UNWRITTEN && flaw->cause != GAP_UNEXPLAINED;
        if (is_plain && g_str_equal(flaw->array, buffer->name)) return flaw;
    }
    return NULL;
}

static void add_unwritten(const Run *run, int index, Findings *findings) {
    const BufferCheck *check = check_buffer(&run->check, index);
    const Buffer *buffer = &run->plan->buffers[index];
    Figure first = units_count(check->first), last = units_count(check->last);
    GString *text = g_string_new(NULL);
    if (check->unwritten == 1) {
        g_string_printf(text, "%s[%s] was never written.", buffer->name, first.text);
    } else {
        g_string_printf(text, "%s elements, from %s[%s] to [%s], were never written.",
                        units_count(check->unwritten).text, buffer->name, first.text, last.text);
    }
    const Op *launch = launch_that_rounded_down(run, index);
    const Flaw *flaw = cause_in(run, buffer);
    if (launch) {
        g_string_append_printf(text, " The grid rounded down to %s threads; round it up.",
                               units_count((gint64)op_threads(launch)).text);
    } else if (flaw) {
        g_autofree char *cause = flaw_cause(flaw);
        g_string_append(text, cause);
        launch = plan_work_op(run->plan, flaw->first.call);
    } else if (check->unwritten == buffer->count) {
        g_string_append(text, " If the kernel adds to it, give it fill = 0.");
    }
    findings_add_at(findings, run, launch, (Finding){.text = g_string_free(text, false)});
}

void find_unwritten_output(const Run *run, Findings *findings) {
    // A refused launch explains its own unwritten output.
    for (int i = 0; i < run->plan->buffer_count && !verdict_refused(run); i++) {
        if (!check_buffer(&run->check, i)->unwritten) continue;
        add_unwritten(run, i, findings);
        return;
    }
    find_flaws(run, findings);
}

void find_mismatch(const Run *run, Findings *findings) {
    for (int i = 0; i < run->plan->buffer_count && !verdict_refused(run); i++) {
        const BufferCheck *check = check_buffer(&run->check, i);
        if (!check->example_count) continue;
        GString *text = g_string_new(run->plan->buffers[i].name);
        for (int n = 0; n < check->example_count; n++) {
            const Example *example = &check->examples[n];
            g_string_append_printf(text, "%s[%s]: expected %s, got %s", n ? "; " : "",
                                   units_count(example->index).text, example->expected.text,
                                   example->got.text);
        }
        findings_add(findings,
                     (Finding){.text = g_string_free(g_string_append_c(text, '.'), false)});
        return;
    }
}
