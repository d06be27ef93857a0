#include "explain/race_words.h"

#include "explain/words.h"

char *tell_divergent_barrier(const HazardNames *names) {
    const Hazard *hazard = names->hazard;
    const char *outcome = hazard->hangs ? ", so it waits for ever" : "";
    g_autofree char *mask = hazard->mask
                                ? g_strdup_printf(" for the lanes of mask 0x%08x", hazard->mask)
                                : g_strdup("");
    if (!hazard->has_second) {
        return g_strdup_printf("%s waits on %s%s, and not all of them come%s", names->first,
                               names->first_line, mask, outcome);
    }
    if (names->one_line || hazard->second.place.line == 0) {
        return g_strdup_printf("%s waits on %s%s, where %s does not meet it%s", names->first,
                               names->first_line, mask, names->second, outcome);
    }
    return g_strdup_printf("%s waits on %s%s, while %s is on %s%s", names->first, names->first_line,
                           mask, names->second, names->second_line, outcome);
}

static char *tell_both_accesses(const HazardNames *names, const char *ending) {
    const Hazard *hazard = names->hazard;
    const char *first_verb = words_verb(hazard->first.kind);
    const char *second_verb = words_verb(hazard->second.kind);
    if (names->one_line) {
        return g_strdup_printf("on %s, %s %s %s and %s %s it%s, %s", names->first_line,
                               names->first, first_verb, names->element, names->second, second_verb,
                               first_verb == second_verb ? " too" : "", ending);
    }
    return g_strdup_printf("%s %s %s on %s, and %s %s it on %s, %s", names->first, first_verb,
                           names->element, names->first_line, names->second, second_verb,
                           names->second_line, ending);
}

char *tell_race(const HazardNames *names) {
    return tell_both_accesses(names, "with nothing to order them: a race");
}

char *tell_warp_in_step(const HazardNames *names) {
    return tell_both_accesses(names, "which works only while their warp runs in step");
}

char *summarise_race(const HazardNames *names) {
    if (names->hazard->kind == HAZARD_DIVERGENT_BARRIER)
        return g_strdup_printf("Not all threads reach the barrier on %s.", names->first_line);
    return g_strdup_printf("Threads race for %s on %s%s%s.", names->array, names->first_line,
                           names->one_line ? "" : " and ",
                           names->one_line ? "" : names->second_line);
}
