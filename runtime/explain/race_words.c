#include "explain/race_words.h"

#include "explain/words.h"

char *tell_divergent_barrier(const HazardNames *names) {
    const Hazard *hazard = names->hazard;
    if (hazard->race_cause == RACE_ABSENT_LANE) {
        int lane = (int)(index3_rank(hazard->second.thread, hazard->extents) % WARP_LANES);
        return g_strdup_printf(
            "the shuffle on %s reads from lane %d, which takes no part in it, and %s "
            "goes on to use that undefined value",
            names->first_line, lane, names->first);
    }
    if (hazard->race_cause == RACE_OUTSIDE_MASK) {
        return g_strdup_printf("%s makes the call on %s with the mask 0x%08x, which leaves out its "
                               "own lane",
                               names->first, names->first_line, hazard->mask);
    }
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
    switch (names->hazard->race_cause) {
    case RACE_BLOCK_ATOMIC:
        return tell_both_accesses(names, "by an atomic that holds only within a block: a race");
    case RACE_READ_ONLY_LOAD:
        return tell_both_accesses(
            names, "through the read-only cache, which may keep the old value: a race");
    default: return tell_both_accesses(names, "with nothing to order them: a race");
    }
}

static const char *why_benign(RaceCause cause) {
    switch (cause) {
    case RACE_EQUAL_VALUES:
        return "The values come from different inputs, and are equal with this data";
    case RACE_UNCHANGED: return "With this data the write leaves the value as it was";
    case RACE_GUARDS_STORE:
        return "The read is only a test, and the result is the same in either order";
    case RACE_GUARDS_ATOMIC: return "The read only leads to an atomic, which decides the result";
    case RACE_SAME_VALUE: return "They write the same value, so the order does not matter";
    default: return "With this data the result is the same in either order";
    }
}

char *tell_benign_race(const HazardNames *names) {
    if (names->hazard->race_cause == RACE_LOADED_FIRST) {
        return g_strdup_printf("%s reads %s through the read-only cache, which is only for what a "
                               "kernel never writes, and %s writes it. Here the read comes first",
                               names->first_line, names->element, names->second_line);
    }
    g_autofree char *both = tell_both_accesses(names, "with nothing to order them");
    return g_strdup_printf("%s. %s", both, why_benign(names->hazard->race_cause));
}

char *tell_warp_in_step(const HazardNames *names) {
    return tell_both_accesses(names, "which works only while their warp runs in step");
}

char *summarise_race(const HazardNames *names) {
    if (names->hazard->race_cause == RACE_ABSENT_LANE)
        return g_strdup_printf("The shuffle on %s reads a lane that is not there.",
                               names->first_line);
    if (names->hazard->race_cause == RACE_READ_ONLY_LOAD)
        return g_strdup_printf("The read-only load on %s may miss a write to %s.",
                               names->second_line, names->array);
    if (names->hazard->kind == HAZARD_DIVERGENT_BARRIER)
        return g_strdup_printf("Not all threads reach the barrier on %s.", names->first_line);
    return g_strdup_printf("Threads race for %s on %s%s%s.", names->array, names->first_line,
                           names->one_line ? "" : " and ",
                           names->one_line ? "" : names->second_line);
}
