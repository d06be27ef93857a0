#include "course/exercise/mark.h"

#include "base/text.h"
#include "explain/findings/findings.h"
#include "explain/hazard_words.h"
#include "explain/result.h"
#include "explain/verdict.h"

#include <string.h>

enum { MOST_OUTPUT_BYTES = 2000, MOST_MESSAGE_BYTES = 2000 };

static const struct {
    const char *name, *sentence;
} causes[CAUSE_COUNT] = {
    [CAUSE_NONE] = {NULL, ""},
    [CAUSE_UNREADABLE] = {"unreadable", "There is no source that could be read."},
    [CAUSE_COMPILE] = {"compile", "The submission does not compile for this test."},
    [CAUSE_SIGNATURE] = {"signature", "The kernel's parameters are not the starter's."},
    [CAUSE_REFUSED] = {"launch-failed", "A GPU would refuse to launch the kernel."},
    [CAUSE_LIMIT] = {"limit", "The kernel did not end within its limit. Look for an endless loop."},
    [CAUSE_CRASH] = {"crash", "The kernel crashed."},
    [CAUSE_FLOOD] = {"output", "The kernel printed more than the limit."},
    [CAUSE_UNSUPPORTED] = {"unsupported", "The kernel uses something that the simulator lacks."},
    [CAUSE_OUT_OF_BOUNDS] = {"out-of-bounds", "The kernel reads or writes out of bounds."},
    [CAUSE_DIVERGENT_BARRIER] = {"divergent-barrier", "Not all threads reach a barrier."},
    [CAUSE_RACE] = {"race", "Threads race for one address, with nothing to order them."},
    [CAUSE_UNINITIALISED] = {"uninitialised", "The kernel uses memory that nothing has written."},
    [CAUSE_UNWRITTEN] = {"unwritten-output", "Some results were never written."},
    [CAUSE_MISMATCH] = {"mismatch", "Some results are wrong."},
    [CAUSE_EXPECT] = {"expect", "The results are right, but the test asks for more."},
};

const char *cause_name(Cause cause) {
    return causes[cause].name;
}

Cause cause_named(const char *name) {
    for (Cause cause = CAUSE_NONE + 1; name && cause < CAUSE_COUNT; cause++) {
        if (g_str_equal(causes[cause].name, name)) return cause;
    }
    return CAUSE_NONE;
}

const char *mark_message(const Mark *mark, bool reveal) {
    if (mark->message && (reveal || !mark->test->hidden)) return mark->message;
    bool has_own = mark->cause == CAUSE_EXPECT && mark->test->message;
    return has_own ? mark->test->message : causes[mark->cause].sentence;
}

static char *shortened(const char *text, size_t most_bytes) {
    if (strlen(text) <= most_bytes) return g_utf8_make_valid(text, -1);
    g_autofree char *start = g_utf8_make_valid(text, (gssize)most_bytes);
    return g_strconcat(start, "…", NULL);
}

// Adds a sentence. The first cause stands.
static void fail(Mark *mark, Cause cause, const char *text) {
    g_autofree char *earlier = mark->message;
    g_autofree char *brief = shortened(text, MOST_MESSAGE_BYTES);
    mark->message = earlier ? g_strjoin(" ", earlier, brief, NULL) : g_steal_pointer(&brief);
    if (!mark->cause) mark->cause = cause;
}

static void blame(Mark *mark, const char *file, int line) {
    if (mark->line || !line) return;
    mark->file = g_strdup(file);
    mark->line = line;
}

static void fail_by_finding(Mark *mark, Cause cause, const Finding *finding) {
    fail(mark, cause, finding->text);
    blame(mark, finding->file, finding->line);
}

// A hazard explains a crash or a wrong result better than they explain themselves.
static void judge_hazards(Mark *mark, const GArray *findings) {
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        Cause cause = cause_named(finding->kind->id);
        if (cause < CAUSE_OUT_OF_BOUNDS || cause > CAUSE_UNINITIALISED || finding->excused)
            continue;
        fail_by_finding(mark, cause, finding);
        return;
    }
}

// Only the exercise can allow a hazard. A comment in the submission does not.
static void judge_commented_hazards(Mark *mark, const Inspection *inspection) {
    for (int i = 0; inspection && !mark->cause && i < inspection->hazard_count; i++) {
        Hazard hazard = inspection->hazards[i];
        if (!hazard.commented) continue;
        hazard.allowed = hazard.commented = false;
        if (!hazard_spoils(&hazard)) continue;
        g_autofree char *text = hazard_explain(inspection, &hazard, HOST_IS_GIVEN);
        fail(mark, cause_named(hazard_id(hazard.kind)), text);
        blame(mark, hazard.first.place.file, hazard.first.place.line);
    }
}

// The last line that stores to the buffer. Arrays go by the names of the kernel's parameters, which
// are the student's to choose, so failing that it is the last that stores to any.
static Place storing_line(const Inspection *inspection, const char *buffer) {
    Place named = {0}, any = {0};
    for (int k = 0; inspection && k < inspection->kernel_count; k++) {
        for (int i = 0; i < inspection->kernels[k].line_count; i++) {
            const KernelLine *line = &inspection->kernels[k].lines[i];
            for (const Access *access = line->accesses;
                 access < line->accesses + line->access_count; access++) {
                if (access->kind == ACCESS_LOAD || access->array.space != MEMORY_GLOBAL) continue;
                any = line->place;
                if (g_str_equal(access->array.name, buffer)) named = line->place;
            }
        }
    }
    return named.line ? named : any;
}

static void judge_buffer(Mark *mark, const Run *run, int index) {
    const BufferCheck *check = check_buffer(&run->check, index);
    const char *name = run->plan->buffers[index].name;
    g_autofree char *reason = verdict_reason(run);
    g_autoptr(GString) text = g_string_new(reason);
    for (int i = 0; i < MIN(check->example_count, 2); i++) {
        const Example *example = &check->examples[i];
        g_string_append_printf(text, " %s[%s] should be %s, and is %s.", name,
                               units_count(example->index).text, example->expected.text,
                               example->got.text);
    }
    if (check->unwritten) {
        g_string_append_printf(text, " The first that no thread wrote is %s[%s].", name,
                               units_count(check->first).text);
    }
    Place store = storing_line(run->inspection, name);
    if (store.line) g_string_append_printf(text, " Line %d stores the results.", store.line);
    fail(mark, check->unwritten == check->mismatches ? CAUSE_UNWRITTEN : CAUSE_MISMATCH, text->str);
    blame(mark, store.file, store.line);
}

// Right results count only if every block was also searched for hazards.
static void judge_search(Mark *mark, const Inspection *inspection) {
    if (inspection && inspection->trouble.kind != TROUBLE_NONE) {
        g_autofree char *text =
            g_strdup_printf("The search for hazards stopped in %s", inspection->trouble.text);
        fail(mark, CAUSE_UNSUPPORTED, text);
        blame(mark, inspection->trouble.place.file, inspection->trouble.place.line);
    } else if (!inspection || inspection_search_sampled(inspection) ||
               inspection_counts_sampled(inspection)) {
        fail(mark, CAUSE_LIMIT,
             "Built with -G, to search it for hazards, the kernel crashed or did not end within "
             "ten times the limit on warp instructions.");
    }
}

static void judge_results(Mark *mark, const Run *run) {
    for (int i = 0; i < run->plan->buffer_count && !mark->cause; i++) {
        if (check_buffer(&run->check, i)->mismatches) judge_buffer(mark, run, i);
    }
    if (mark->cause) return;
    if (verdict_of(run) == RESULT_OK) {
        judge_search(mark, run->inspection);
        return;
    }
    g_autofree char *reason = verdict_reason(run);
    fail(mark, verdict_refused(run) ? CAUSE_REFUSED : CAUSE_UNSUPPORTED, reason);
}

// The finding that `expect` asked about, or else the first that puts a cost on a line.
static const Finding *finding_behind(const GArray *findings, const json_t *met) {
    const char *asked = json_string_value(json_array_get(met, 0));
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        bool costs = finding->kind->tier == TIER_SPEED && finding->line > 0;
        if (asked ? g_str_equal(finding->kind->id, asked) : costs) return finding;
    }
    return NULL;
}

static void judge_expect(Mark *mark, const Exercise *exercise, const GArray *findings) {
    const Test *test = mark->test;
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) request = json_pack("{s:i, s:o}", "test", (int)(test - exercise->tests) + 1,
                                          "m", result_for_script(mark->run));
    g_autoptr(json_t) reply = experiment_ask(exercise->experiment, "judge_test", request, &error);
    if (json_flag(reply, "holds")) return;
    // An odd submission can trip a sound `expect`, and must not stop the others from being graded.
    const char *own = error ? error->message : json_text_or(reply, "message", test->message);
    const Finding *finding = error ? NULL : finding_behind(findings, json_object_get(reply, "met"));
    if (own || !finding) fail(mark, CAUSE_EXPECT, own ? own : causes[CAUSE_EXPECT].sentence);
    if (finding) fail_by_finding(mark, CAUSE_EXPECT, finding);
}

Mark mark_of_run(const Exercise *exercise, const Test *test, Run *run, Cause stop,
                 const char *why) {
    Mark mark = {.test = test, .run = run_ref(run)};
    g_autoptr(GArray) findings = findings_of(run);
    if (run->check.output) mark.output = shortened(run->check.output, MOST_OUTPUT_BYTES);
    judge_hazards(&mark, findings);
    judge_commented_hazards(&mark, run->inspection);
    if (stop) fail(&mark, stop, why);
    if (stop && run->inspection)
        blame(&mark, run->inspection->trouble.place.file, run->inspection->trouble.place.line);
    if (!mark.cause) judge_results(&mark, run);
    if (!mark.cause && test->has_expect) judge_expect(&mark, exercise, findings);
    return mark;
}

Mark mark_of_failure(const Test *test, Cause cause, const char *why) {
    Mark mark = {.test = test};
    fail(&mark, cause, why);
    g_autoptr(GRegex) place = g_regex_new("\\A([^\\n]+?):(\\d{1,9}): ", 0, 0, NULL);
    g_auto(GStrv) parts = g_regex_split_full(place, mark.message, -1, 0, 0, 2, NULL);
    if (g_strv_length(parts) > 2) blame(&mark, parts[1], (int)g_ascii_strtoll(parts[2], NULL, 10));
    return mark;
}

void mark_clear(Mark *mark) {
    g_free(mark->message);
    g_free(mark->file);
    g_free(mark->output);
    run_unref(mark->run);
    *mark = (Mark){0};
}
