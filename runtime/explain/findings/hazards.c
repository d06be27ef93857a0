#include "explain/findings/hazards.h"

#include "explain/hazard_words.h"
#include "explain/words.h"

// One slip often shows on several lines, and the first few are enough to find it.
enum { MOST_OF_A_KIND = 3 };

static bool share_an_array(const Hazard *a, const Hazard *b) {
    return a->kernel == b->kernel && *a->array.name && g_str_equal(a->array.name, b->array.name);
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
                                   .text = hazard_explain(inspection, hazard),
                                   .advice = {ACTION_SHOW_WARP, .purpose = "see the threads"},
                                   .file = place.line ? g_strdup(place.file) : NULL,
                                   .line = place.line,
                                   .other_line = hazard->has_second ? other.line : 0,
                                   .excused = !hazard_spoils(hazard),
                               });
        added++;
    }
}

void find_benign_races(const Run *run, Findings *findings) {
    const Inspection *inspection = run->inspection;
    find_hazards(run, findings);
    for (int i = 0; inspection && i < MIN(inspection->harmless_count, MOST_OF_A_KIND); i++) {
        const Hazard *race = &inspection->harmless[i];
        Place place = race->first.place;
        findings_add(findings, (Finding){
                                   .text = hazard_explain(inspection, race),
                                   .file = place.line ? g_strdup(place.file) : NULL,
                                   .line = place.line,
                                   .other_line = race->second.place.line,
                                   .minor = true,
                               });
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
