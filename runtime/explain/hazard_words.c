#include "explain/hazard_words.h"

#include "base/units.h"
#include "explain/hazard_cures.h"
#include "explain/words.h"

#include <string.h>

static bool in_one_block(const Hazard *hazard) {
    return !hazard->has_second ||
           memcmp(&hazard->first.block, &hazard->second.block, sizeof(Index3)) == 0;
}

// The block is named only where it tells something: when it is not the first, or there are two.
static char *who(const InspectedKernel *kernel, const Hazard *hazard, const Party *party) {
    g_autofree char *thread = words_thread(party->thread, hazard->extents);
    g_autofree char *block = words_block(party->block, kernel->grid);
    bool is_first_block = index3_rank(party->block, kernel->grid) == 0;
    if (in_one_block(hazard) && (is_first_block || party == &hazard->second))
        return g_steal_pointer(&thread);
    return g_strdup_printf("%s of %s", thread, block);
}

// The words that every kind of hazard draws on.
typedef struct {
    const Hazard *hazard;
    char *first, *second; // Who.
    char *first_line, *second_line;
    char *array, *element;
    bool one_line;
} Cast;

static Cast cast_of(const InspectedKernel *kernel, const Hazard *hazard) {
    return (Cast){
        .hazard = hazard,
        .first = who(kernel, hazard, &hazard->first),
        .second = who(kernel, hazard, &hazard->second),
        .first_line = words_line(hazard->first.place, hazard->first.place),
        .second_line = words_line(hazard->second.place, hazard->first.place),
        .array = words_array(&hazard->array),
        .element = words_element(&hazard->array, hazard->offset),
        .one_line = !hazard->has_second || place_equal(hazard->first.place, hazard->second.place),
    };
}

static void cast_clear(Cast *cast) {
    char *const texts[] = {cast->first,       cast->second, cast->first_line,
                           cast->second_line, cast->array,  cast->element};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) g_free(texts[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cast, cast_clear)

static bool is_wild(const Hazard *hazard) {
    return !*hazard->array.name && hazard->array.bytes == 0;
}

static char *tell_out_of_bounds(const Cast *cast) {
    const Hazard *hazard = cast->hazard;
    const Array *array = &hazard->array;
    const char *verb = words_verb(hazard->first.kind);
    if (hazard->freed) {
        return g_strdup_printf("on %s, %s %s %s after %s was freed", cast->first_line, cast->first,
                               verb, cast->element, cast->array);
    }
    if (is_wild(hazard)) {
        return g_strdup_printf("on %s, %s %s out of bounds, far from any array", cast->first_line,
                               cast->first, verb);
    }
    gint64 elements = array->bytes / array->element_bytes;
    gint64 farthest = hazard->farthest / array->element_bytes;
    bool before = hazard->offset < 0;
    g_autofree char *reach =
        words_amount(MAX(before ? -farthest : farthest - elements + 1, 1), "element");
    g_autofree char *length = words_amount(elements, "element");
    return g_strdup_printf("on %s, %s %s %s, out of bounds. The line goes up to %s %s %s, which "
                           "has %s",
                           cast->first_line, cast->first, verb, cast->element, reach,
                           before ? "before the start of" : "past the end of", cast->array, length);
}

static char *tell_divergent_barrier(const Cast *cast) {
    const Hazard *hazard = cast->hazard;
    const char *outcome = hazard->hangs ? ", so it waits for ever" : "";
    g_autofree char *mask = hazard->mask
                                ? g_strdup_printf(" for the lanes of mask 0x%08x", hazard->mask)
                                : g_strdup("");
    if (!hazard->has_second) {
        return g_strdup_printf("%s waits on %s%s, and not all of them come%s", cast->first,
                               cast->first_line, mask, outcome);
    }
    if (cast->one_line || hazard->second.place.line == 0) {
        return g_strdup_printf("%s waits on %s%s, where %s does not meet it%s", cast->first,
                               cast->first_line, mask, cast->second, outcome);
    }
    return g_strdup_printf("%s waits on %s%s, while %s is on %s%s", cast->first, cast->first_line,
                           mask, cast->second, cast->second_line, outcome);
}

static char *tell_both_accesses(const Cast *cast, const char *ending) {
    const Hazard *hazard = cast->hazard;
    const char *first_verb = words_verb(hazard->first.kind);
    const char *second_verb = words_verb(hazard->second.kind);
    if (cast->one_line) {
        return g_strdup_printf("on %s, %s %s %s and %s %s it%s, %s", cast->first_line, cast->first,
                               first_verb, cast->element, cast->second, second_verb,
                               first_verb == second_verb ? " too" : "", ending);
    }
    return g_strdup_printf("%s %s %s on %s, and %s %s it on %s, %s", cast->first, first_verb,
                           cast->element, cast->first_line, cast->second, second_verb,
                           cast->second_line, ending);
}

static char *tell_race(const Cast *cast) {
    return tell_both_accesses(cast, "with nothing to order them: a race");
}

static char *tell_warp_in_step(const Cast *cast) {
    return tell_both_accesses(cast, "which works only while their warp runs in step");
}

static char *tell_uninitialised(const Cast *cast) {
    const Hazard *hazard = cast->hazard;
    bool used_elsewhere = !cast->one_line && hazard->second.place.line > 0;
    return g_strdup_printf("on %s, %s %s %s, which nothing has written%s%s", cast->first_line,
                           cast->first, words_verb(hazard->first.kind), cast->element,
                           used_elsewhere ? "; the value is used on " : "",
                           used_elsewhere ? cast->second_line : "");
}

static const struct {
    char *(*tell)(const Cast *cast);
    HazardCure *cure;
} kinds[HAZARD_KIND_COUNT] = {
    [HAZARD_OUT_OF_BOUNDS] = {tell_out_of_bounds, cure_out_of_bounds},
    [HAZARD_DIVERGENT_BARRIER] = {tell_divergent_barrier, cure_divergent_barrier},
    [HAZARD_RACE] = {tell_race, cure_race},
    [HAZARD_UNINITIALISED] = {tell_uninitialised, cure_uninitialised},
    [HAZARD_WARP_IN_STEP] = {tell_warp_in_step, cure_warp_in_step},
};

char *hazard_explain(const Inspection *inspection, const Hazard *hazard) {
    const InspectedKernel *kernel = &inspection->kernels[hazard->kernel];
    g_auto(Cast) cast = cast_of(kernel, hazard);
    g_autofree char *story = words_capital(kinds[hazard->kind].tell(&cast));
    if (hazard->allowed) return g_strdup_printf("%s. The script allows it.", story);
    g_autofree char *cure = kinds[hazard->kind].cure(kernel, hazard);
    return g_strdup_printf("%s. %s", story, cure);
}

char *hazard_summarise(const Inspection *inspection, const Hazard *hazard) {
    g_auto(Cast) cast = cast_of(&inspection->kernels[hazard->kernel], hazard);
    const char *verb = words_verb(hazard->first.kind);
    switch (hazard->kind) {
    case HAZARD_OUT_OF_BOUNDS:
        if (is_wild(hazard))
            return words_capital(g_strdup_printf("%s %s out of bounds.", cast.first_line, verb));
        return words_capital(
            g_strdup_printf("%s %s %s %s.", cast.first_line, verb, cast.array,
                            hazard->freed ? "after it was freed" : "out of bounds"));
    case HAZARD_DIVERGENT_BARRIER:
        return g_strdup_printf("Not all threads reach the barrier on %s.", cast.first_line);
    case HAZARD_UNINITIALISED:
        return words_capital(g_strdup_printf("%s %s %s before anything has written it.",
                                             cast.first_line, verb, cast.element));
    case HAZARD_RACE:
    case HAZARD_WARP_IN_STEP:
    case HAZARD_KIND_COUNT: break;
    }
    return g_strdup_printf("Threads race for %s on %s%s%s.", cast.array, cast.first_line,
                           cast.one_line ? "" : " and ", cast.one_line ? "" : cast.second_line);
}
