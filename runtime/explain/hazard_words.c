#include "explain/hazard_words.h"

#include "base/units.h"
#include "explain/barrier_cures.h"
#include "explain/hazard_cures.h"
#include "explain/race_cures.h"
#include "explain/race_words.h"
#include "explain/words.h"

static bool is_wild(const Hazard *hazard) {
    return !*hazard->array.name && hazard->array.bytes == 0;
}

static char *tell_out_of_bounds(const HazardNames *names) {
    const Hazard *hazard = names->hazard;
    const Array *array = &hazard->array;
    const char *verb = words_verb(hazard->first.kind);
    if (hazard->freed) {
        return g_strdup_printf("on %s, %s %s %s after %s was freed", names->first_line,
                               names->first, verb, names->element, names->array);
    }
    if (is_wild(hazard)) {
        return g_strdup_printf("on %s, %s %s out of bounds, far from any array", names->first_line,
                               names->first, verb);
    }
    gint64 elements = array->bytes / array->element_bytes;
    gint64 farthest = hazard->farthest / array->element_bytes;
    bool before = hazard->offset < 0;
    g_autofree char *reach =
        words_amount(MAX(before ? -farthest : farthest - elements + 1, 1), "element");
    g_autofree char *length = words_amount(elements, "element");
    return g_strdup_printf("on %s, %s %s %s, out of bounds. The line goes up to %s %s %s, which "
                           "has %s",
                           names->first_line, names->first, verb, names->element, reach,
                           before ? "before the start of" : "past the end of", names->array,
                           length);
}

static char *tell_uninitialised(const HazardNames *names) {
    const Hazard *hazard = names->hazard;
    bool used_elsewhere = !names->one_line && hazard->second.place.line > 0;
    return g_strdup_printf("on %s, %s %s %s, which nothing has written%s%s", names->first_line,
                           names->first, words_verb(hazard->first.kind), names->element,
                           used_elsewhere ? "; the value is used on " : "",
                           used_elsewhere ? names->second_line : "");
}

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
};

char *hazard_explain(const Inspection *inspection, const Hazard *hazard) {
    const InspectedKernel *kernel = &inspection->kernels[hazard->kernel];
    g_auto(HazardNames) names = hazard_names_of(kernel, hazard);
    g_autofree char *story = words_capital(kinds[hazard->kind].tell(&names));
    if (hazard->commented) return g_strdup_printf("%s. A comment allows it.", story);
    if (hazard->allowed) return g_strdup_printf("%s. The script allows it.", story);
    g_autofree char *cure = kinds[hazard->kind].cure(kernel, hazard);
    return g_strconcat(story, cure ? ". " : ".", cure, NULL);
}

char *hazard_summarise(const Inspection *inspection, const Hazard *hazard) {
    g_auto(HazardNames) names = hazard_names_of(&inspection->kernels[hazard->kernel], hazard);
    const char *verb = words_verb(hazard->first.kind);
    switch (hazard->kind) {
    case HAZARD_OUT_OF_BOUNDS:
        if (is_wild(hazard))
            return words_capital(g_strdup_printf("%s %s out of bounds.", names.first_line, verb));
        return words_capital(
            g_strdup_printf("%s %s %s %s.", names.first_line, verb, names.array,
                            hazard->freed ? "after it was freed" : "out of bounds"));
    case HAZARD_UNINITIALISED:
        return words_capital(g_strdup_printf("%s %s %s before anything has written it.",
                                             names.first_line, verb, names.element));
    default: return summarise_race(&names);
    }
}
