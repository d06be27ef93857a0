#include "explain/value_words.h"

#include "base/units.h"
#include "explain/words.h"

#include <math.h>

static bool is_wild(const Hazard *hazard) {
    return !*hazard->array.name && hazard->array.bytes == 0;
}

static char *tell_reach(const HazardNames *names) {
    const Hazard *hazard = names->hazard;
    const InspectedArray *array = &hazard->array;
    gint64 elements = array->bytes / array->element_bytes;
    gint64 farthest = hazard->farthest / array->element_bytes;
    bool before = hazard->offset < 0;
    g_autofree char *reach =
        words_amount(MAX(before ? -farthest : farthest - elements + 1, 1), "element");
    g_autofree char *length = words_amount(elements, "element");
    return g_strdup_printf(", out of bounds. The line goes up to %s %s %s, which has %s", reach,
                           before ? "before the start of" : "past the end of", names->array,
                           length);
}

// What follows the element.
static char *tell_miss(const HazardNames *names) {
    const Hazard *hazard = names->hazard;
    const IndexFacts *facts = &hazard->facts;
    if (hazard->freed) return g_strdup_printf(" after %s was freed", names->array);
    Figure meant = units_count(facts->offset / hazard->array.element_bytes);
    if (facts->cause == INDEX_OVERFLOWED) {
        return g_strdup_printf(", out of bounds. The index should be %s, and overflowed 32 bits",
                               meant.text);
    }
    if (facts->cause == INDEX_WRAPPED) {
        return g_strdup_printf(", out of bounds. The index came to %s, and wrapped round",
                               meant.text);
    }
    if (facts->cause != INDEX_LEFT_ROW) return tell_reach(names);
    g_autofree char *length =
        words_amount(facts->row_length / hazard->array.element_bytes, "element");
    return g_strdup_printf(
        ", out of bounds: %s its row, which has %s",
        hazard->offset < facts->offset ? "before the start of" : "past the end of", length);
}

char *tell_out_of_bounds(const HazardNames *names) {
    const Hazard *hazard = names->hazard;
    const char *verb = words_verb(hazard->first.kind);
    if (!hazard->freed && is_wild(hazard)) {
        return g_strdup_printf("on %s, %s %s out of bounds, far from any array", names->first_line,
                               names->first, verb);
    }
    g_autofree char *miss = tell_miss(names);
    return g_strdup_printf("on %s, %s %s %s%s", names->first_line, names->first, verb,
                           names->element, miss);
}

static char *tell_fate(const HazardNames *names) {
    const Hazard *hazard = names->hazard;
    if (hazard->fate == FATE_UNUSED) return g_strdup(". Nothing that comes of it reaches a result");
    if (hazard->fate == FATE_USED_LATER) {
        g_autofree char *line = words_line(hazard->used_at, hazard->first.place);
        return g_strdup_printf("; a later launch uses what comes of it, on %s", line);
    }
    const char *ending = hazard->fate == FATE_COPIED_OUT ? "reaches the host" : NULL;
    if (names->one_line || hazard->second.place.line == 0)
        return g_strconcat(ending ? "; what comes of it " : "", ending, NULL);
    return g_strconcat("; the value is used on ", names->second_line, ending ? ", and " : "",
                       ending, NULL);
}

char *tell_uninitialised(const HazardNames *names) {
    g_autofree char *fate = tell_fate(names);
    return g_strdup_printf("on %s, %s %s %s, which nothing has written%s", names->first_line,
                           names->first, words_verb(names->hazard->first.kind), names->element,
                           fate);
}

char *tell_unused_result(const HazardNames *names) {
    const SumFacts *sum = &names->hazard->sum;
    return g_strdup_printf("of the %s partial results that %s puts in %s, %s never %s the "
                           "block's result. The first is %s, from %s",
                           units_count(sum->terms).text, names->first_line, names->array,
                           units_count(sum->lost).text, sum->lost == 1 ? "reaches" : "reach",
                           names->element, names->first);
}

static Figure real_figure(double value) {
    Figure figure;
    if (fabs(value) >= 1000 && fabs(value) < 1e15) return units_count(llround(value));
    g_snprintf(figure.text, sizeof figure.text, "%.5g", value);
    return figure;
}

char *tell_rounding(const HazardNames *names) {
    const SumFacts *sum = &names->hazard->sum;
    if (sum->cause == SUM_UNORDERED) {
        return g_strdup_printf("on %s, atomics add to %s in no fixed order, and each addition is "
                               "rounded. So its last digits depend on that order, and may differ "
                               "from run to run",
                               names->first_line, names->element);
    }
    if (sum->cause == SUM_STALLED) {
        return g_strdup_printf("on %s, the sum in %s stopped growing at %s, where it should be %s. "
                               "Beside it, %s terms were too small to count",
                               names->first_line, names->element, real_figure(sum->value).text,
                               real_figure(sum->exact).text, units_count(sum->lost).text);
    }
    return g_strdup_printf("on %s, the sum in %s comes to %s, where it should be %s. Each of its "
                           "%s additions was rounded",
                           names->first_line, names->element, real_figure(sum->value).text,
                           real_figure(sum->exact).text, units_count(sum->terms).text);
}

static char *summary_of(const HazardNames *names) {
    const Hazard *hazard = names->hazard;
    const char *verb = words_verb(hazard->first.kind);
    if (hazard->kind == HAZARD_UNINITIALISED) {
        return g_strdup_printf("%s %s %s before anything has written it.", names->first_line, verb,
                               names->element);
    }
    if (is_wild(hazard)) return g_strdup_printf("%s %s out of bounds.", names->first_line, verb);
    return g_strdup_printf("%s %s %s %s.", names->first_line, verb, names->array,
                           hazard->freed ? "after it was freed" : "out of bounds");
}

char *summarise_value(const HazardNames *names) {
    return words_capital(summary_of(names));
}
