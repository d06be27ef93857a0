#include "explain/hazard_words.h"

#include "explain/barrier_cures.h"
#include "explain/bounds_cures.h"
#include "explain/race_cures.h"
#include "explain/race_words.h"
#include "explain/value_words.h"
#include "explain/words.h"

static const struct {
    char *(*tell)(const HazardNames *names);
    HazardCure *cure;
} kinds[HAZARD_KIND_COUNT] = {
    [HAZARD_OUT_OF_BOUNDS] = {tell_out_of_bounds, cure_out_of_bounds},
    [HAZARD_DIVERGENT_BARRIER] = {tell_divergent_barrier, cure_divergent_barrier},
    [HAZARD_RACE] = {tell_race, cure_race},
    [HAZARD_UNINITIALISED] = {tell_uninitialised, cure_uninitialised},
    [HAZARD_WARP_IN_STEP] = {tell_warp_in_step, cure_warp_in_step},
    [HAZARD_BENIGN_RACE] = {tell_benign_race, cure_benign_race},
    [HAZARD_UNUSED_RESULT] = {tell_unused_result, cure_unused_result},
    [HAZARD_ROUNDING] = {tell_rounding, cure_rounding},
};

char *hazard_explain(const Inspection *inspection, const Hazard *hazard, HostCode host) {
    const InspectedKernel *kernel = &inspection->kernels[hazard->kernel];
    g_auto(HazardNames) names = hazard_names_of(kernel, hazard);
    g_autofree char *story = words_capital(kinds[hazard->kind].tell(&names));
    if (hazard->commented) return g_strdup_printf("%s. A comment allows it.", story);
    if (hazard->allowed) return g_strdup_printf("%s. The script allows it.", story);
    if (hazard->fate == FATE_UNUSED) return g_strconcat(story, ".", NULL);
    g_autofree char *cure = kinds[hazard->kind].cure(kernel, hazard);
    if (!cure && hazard->kind == HAZARD_UNINITIALISED) cure = cure_unset_buffer(hazard, host);
    return g_strconcat(story, cure ? ". " : ".", cure, NULL);
}

char *hazard_summarise(const Inspection *inspection, const Hazard *hazard) {
    g_auto(HazardNames) names = hazard_names_of(&inspection->kernels[hazard->kernel], hazard);
    bool is_of_a_value =
        hazard->kind == HAZARD_OUT_OF_BOUNDS || hazard->kind == HAZARD_UNINITIALISED;
    return is_of_a_value ? summarise_value(&names) : summarise_race(&names);
}
