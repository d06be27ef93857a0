#include "explain/findings/whole_run.h"

#include "explain/findings/hazards.h"
#include "explain/flaw_words.h"
#include "explain/flaws.h"

enum { MOST_OF_A_KIND = 3 };

// The line to change.
static Place place_of(const Run *run, const Flaw *flaw) {
    bool in_kernel = flaw->kind == FLAW_UNUSED || flaw->cause == GAP_NO_BLOCK_INDEX ||
                     flaw->cause == GAP_NO_THREAD_INDEX;
    bool at_launch = flaw->cause == GAP_ROUNDS_DOWN || flaw->cause == GAP_AXES_SWAPPED;
    Place call = flaw_call_place(run, at_launch ? &flaw->first : &flaw->second);
    return in_kernel || !call.line ? flaw->first.at : call;
}

void find_flaws(const Run *run, Findings *findings) {
    int shown = 0;
    for (int i = 0; run->inspection && i < run->inspection->flaw_count; i++) {
        const Flaw *flaw = &run->inspection->flaws[i];
        FlawWeight weight = flaw_weight(run, flaw);
        if (weight == WEIGHT_NONE || !g_str_equal(flaw_id(flaw->kind), findings->kind->id))
            continue;
        Place place = place_of(run, flaw), launch = flaw_call_place(run, &flaw->first);
        bool has_other = launch.line != place.line && g_str_equal(launch.file, place.file);
        findings_add(findings, (Finding){
                                   .text = flaw_explain(run, flaw),
                                   .file = place.line ? g_strdup(place.file) : NULL,
                                   .line = place.line,
                                   .other_line = has_other ? launch.line : 0,
                                   .minor = weight == WEIGHT_MINOR || shown++ >= MOST_OF_A_KIND,
                                   .excused = weight != WEIGHT_WRONG,
                               });
    }
}

void find_unused_results(const Run *run, Findings *findings) {
    find_hazards(run, findings);
    find_flaws(run, findings);
}
