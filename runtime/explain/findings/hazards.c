#include "explain/findings/hazards.h"

#include "explain/hazard_words.h"
#include "explain/words.h"

// One slip often shows on several lines, and the first few are enough to find it.
enum { MOST_OF_A_KIND = 3 };

static HostCode host_of(const Run *run) {
    if (run->plan->captured) return HOST_IS_PROGRAM;
    return run->origin->is_exercise ? HOST_IS_GIVEN : HOST_IS_SCRIPT;
}

static bool share_an_array(const Hazard *a, const Hazard *b) {
    return a->kernel == b->kernel && *a->array.name && g_str_equal(a->array.name, b->array.name);
}

static bool writes_into_next_row(const Hazard *hazard) {
    const IndexFacts *facts = &hazard->facts;
    if (hazard->first.kind != ACCESS_STORE) return false;
    if (facts->cause == INDEX_OF_MATRIX) return facts->highest_column >= facts->row_length;
    return facts->cause == INDEX_LEFT_ROW;
}

static bool follows_from(const Hazard *hazard, const Hazard *cause) {
    if (!share_an_array(hazard, cause)) return false;
    // A partial result that is read too early is not there to be added.
    if (hazard->kind == HAZARD_UNUSED_RESULT) return hazard_spoils(cause);
    bool is_race = hazard->kind == HAZARD_RACE || hazard->kind == HAZARD_BENIGN_RACE;
    bool shares_a_line = place_equal(cause->first.place, hazard->first.place) ||
                         place_equal(cause->first.place, hazard->second.place);
    return is_race && shares_a_line && writes_into_next_row(cause);
}

// A read that comes too early is one slip, and the race is the better account of it.
static bool is_told_by_another(const Inspection *inspection, const Hazard *hazard) {
    // Threads that are once out of step stay so, at every later line.
    bool spreads = hazard->kind == HAZARD_WARP_IN_STEP || hazard->kind == HAZARD_DIVERGENT_BARRIER;
    for (int i = 0; i < inspection->hazard_count; i++) {
        const Hazard *other = &inspection->hazards[i];
        bool races_there = other->kind == HAZARD_RACE && !other->allowed &&
                           (place_equal(other->first.place, hazard->first.place) ||
                            place_equal(other->second.place, hazard->first.place));
        bool lost_update =
            other->kind == HAZARD_RACE && place_equal(other->first.place, other->second.place);
        if (hazard->kind == HAZARD_UNINITIALISED && races_there && !lost_update &&
            share_an_array(hazard, other))
            return true;
        if (!other->allowed && follows_from(hazard, other)) return true;
        if (spreads && other < hazard && other->kind == hazard->kind &&
            other->kernel == hazard->kernel)
            return true;
    }
    return false;
}

void find_hazards(const Run *run, Findings *findings) {
    const Inspection *inspection = run->inspection;
    int added = 0;
    for (int i = 0; inspection && i < inspection->hazard_count && added < MOST_OF_A_KIND; i++) {
        const Hazard *hazard = &inspection->hazards[i];
        if (!g_str_equal(hazard_id(hazard->kind), findings->kind->id) ||
            is_told_by_another(inspection, hazard))
            continue;
        Place place = hazard->first.place, other = hazard->second.place;
        findings_add(findings, (Finding){
                                   .text = hazard_explain(inspection, hazard, host_of(run)),
                                   .advice = {ACTION_SHOW_WARP, .purpose = "see the threads"},
                                   .file = place.line ? g_strdup(place.file) : NULL,
                                   .line = place.line,
                                   .other_line = hazard->has_second ? other.line : 0,
                                   .excused = !hazard_spoils(hazard),
                               });
        added++;
    }
}

// The order of a sum is news only where its last digits have failed a check.
static bool fails_by_a_little(const Run *run) {
    for (int i = 0; i < run->plan->buffer_count; i++) {
        const BufferCheck *check = check_buffer(&run->check, i);
        if (!check->example_count) continue;
        double expected = g_ascii_strtod(check->examples[0].expected.text, NULL);
        double got = g_ascii_strtod(check->examples[0].got.text, NULL);
        return got != expected && ABS(got - expected) < 1e-3 * ABS(expected);
    }
    return false;
}

void find_mild_hazards(const Run *run, Findings *findings) {
    const Inspection *inspection = run->inspection;
    int added = 0;
    find_hazards(run, findings);
    for (int i = 0; inspection && i < inspection->harmless_count && added < MOST_OF_A_KIND; i++) {
        const Hazard *hazard = &inspection->harmless[i];
        if (!g_str_equal(hazard_id(hazard->kind), findings->kind->id)) continue;
        Place place = hazard->first.place;
        findings_add(findings,
                     (Finding){
                         .text = hazard_explain(inspection, hazard, host_of(run)),
                         .file = place.line ? g_strdup(place.file) : NULL,
                         .line = place.line,
                         .other_line = hazard->second.place.line,
                         .minor = hazard->kind != HAZARD_ROUNDING || !fails_by_a_little(run),
                     });
        added++;
    }
}

void find_uninspected(const Run *run, Findings *findings) {
    const GError *problem = run->problems[PRODUCT_INSPECTION];
    const Trouble *trouble = run->inspection ? &run->inspection->trouble : NULL;
    if (problem && run->source != SOURCE_RECORDING) {
        char *text = g_strdup_printf("There are no counts, and no hazards were sought: %s.",
                                     problem->message);
        findings_add(findings, (Finding){.text = text});
    }
    // On the CPU the check has met the same trouble, and its reason says so.
    bool told = run->source == SOURCE_CPU && (run->check.skipped || run->check.fault.text);
    // A program hears only that its kernel timed out.
    if (trouble && trouble->kind == TROUBLE_ENDLESS && run->plan->captured) told = false;
    if (!trouble || trouble->kind == TROUBLE_NONE || told) return;
    g_autofree char *line = words_line(trouble->place, trouble->place);
    bool has_line = trouble->place.line > 0;
    findings_add(findings, (Finding){
                               .text = g_strdup_printf("The simulator stopped%s%s, in %s",
                                                       has_line ? " on " : "", has_line ? line : "",
                                                       trouble->text),
                               .file = has_line ? g_strdup(trouble->place.file) : NULL,
                               .line = trouble->place.line,
                           });
}
