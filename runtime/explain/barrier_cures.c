#include "explain/barrier_cures.h"

#include <string.h>

#define BLOCK_BARRIER "__syncthreads|\\bsync\\("

static const char *noun_of(const Statement *statement) {
    return statement->kind == STATEMENT_LOOP ? "loop" : "branch";
}

// ---- A barrier that some threads miss ----

static char *cure_lanes(const Hazard *hazard) {
    if (hazard->race_cause == RACE_OUTSIDE_MASK)
        return g_strdup("The mask must name every lane that makes the call.");
    Index3 extents = hazard->extents;
    gint64 threads = (gint64)extents.x * extents.y * extents.z;
    gint64 first_of_warp = index3_rank(hazard->first.thread, extents) / WARP_LANES * WARP_LANES;
    if (hazard->race_cause == RACE_ABSENT_LANE && first_of_warp + WARP_LANES > threads) {
        return g_strdup("The block's last warp is not full: launch a multiple of 32 threads, or "
                        "use the value only where that lane exists.");
    }
    return g_strdup("Let all 32 lanes make the call, outside any branch and with the mask "
                    "0xffffffff. Give those with no data a value that changes nothing.");
}

char *cure_divergent_barrier(const InspectedKernel *kernel, const Hazard *hazard) {
    if (hazard->mask || hazard->race_cause) return cure_lanes(hazard);
    g_auto(RaceSite) site = race_site_of(kernel, hazard);
    const Statement *barrier = race_site_find(&site, hazard->first.place.line, BLOCK_BARRIER);
    const Statement *parting = race_site_divergence(&site, barrier);
    // The barrier may be in a function, or the threads may have parted by `continue`.
    if (!parting && site.upper) parting = race_site_divergence(&site, site.upper);
    if (!parting && site.lower) parting = race_site_divergence(&site, site.lower);
    if (!parting) {
        return g_strdup("Move __syncthreads() out of the branch or loop, to where every thread of "
                        "the block reaches it.");
    }
    if (parting->kind == STATEMENT_LOOP) {
        return g_strdup_printf("Let every thread go round the loop on line %d equally often, and "
                               "guard the work inside it, but not the barrier.",
                               parting->first_line);
    }
    return g_strdup_printf("Move __syncthreads() out of the branch on line %d: end the branch "
                           "before it, and test again after it.",
                           parting->first_line);
}

// ---- A barrier that is missing ----

// Whether a statement of these tokens is a barrier. With a `parent`, only one of its own counts.
static bool has_barrier(const RaceSite *site, const Statement *parent, int first, int last) {
    for (guint i = 0; i < site->statements->all->len; i++) {
        const Statement *each = site->statements->all->pdata[i];
        if (each->kind != STATEMENT_PLAIN || each->first < first || each->last > last) continue;
        g_autofree char *text = statement_text(site->statements, each);
        if ((!parent || each->parent == parent) && code_matches(text, BLOCK_BARRIER)) return true;
    }
    return false;
}

static const Statement *part_of(const Statement *whole, const Statement *inner) {
    while (inner != whole && inner->parent != whole) inner = inner->parent;
    return inner;
}

static const Statement *loop_round(const Statement *statement) {
    do statement = statement->parent;
    while (statement && statement->kind != STATEMENT_LOOP);
    return statement;
}

// The nearest statement of `parent` that ends before a token.
static const Statement *last_before(const RaceSite *site, const Statement *parent, int token) {
    const Statement *last = NULL;
    for (guint i = 0; i < site->statements->all->len; i++) {
        const Statement *each = site->statements->all->pdata[i];
        if (each->parent == parent && each->last < token) last = each;
    }
    return last;
}

static char *end_of_round(const RaceSite *site, const Statement *loop) {
    const Statement *body = last_before(site, loop, loop->last + 1);
    const Statement *last = body ? last_before(site, body, body->last) : NULL;
    if (body && body->kind == STATEMENT_BLOCK && last && last->last_line < body->last_line)
        return g_strdup_printf("after line %d", last->last_line);
    return g_strdup_printf("last in the body of the loop on line %d", loop->first_line);
}

static bool makes_access(const RaceSite *site, const Statement *statement, const Party *party) {
    for (int line = statement->first_line; line <= statement->last_line; line++) {
        const KernelLine *found = inspection_line(site->kernel, (Place){party->place.file, line});
        if (line_does(found, &site->hazard->array, party->kind)) return true;
    }
    return false;
}

// The barrier must also come before any earlier statement that does as the lower one does.
static const Statement *first_of_its_kind(const RaceSite *site, const Statement *upper,
                                          const Statement *lower) {
    for (guint i = 0; i < site->statements->all->len; i++) {
        const Statement *each = site->statements->all->pdata[i];
        bool between = each->first_line > upper->last_line && each->last < lower->first;
        if (between && each->parent == lower->parent && makes_access(site, each, site->lower_party))
            return each;
    }
    return lower;
}

static char *place_between(const RaceSite *site, const Statement *upper, const Statement *lower) {
    const Statement *next = first_of_its_kind(site, upper, lower);
    const Statement *previous = last_before(site, next->parent, next->first);
    if (previous->last_line == next->first_line)
        return g_strdup_printf("between the two, on line %d", next->first_line);
    return g_strdup_printf("between lines %d and %d", previous->last_line, next->first_line);
}

static char *cure_between(const RaceSite *site, const Statement *upper, const Statement *lower) {
    const Statement *block = upper->parent, *loop = loop_round(upper);
    g_autofree char *end = loop ? end_of_round(site, loop) : NULL;
    if (has_barrier(site, block, upper->last, lower->first)) {
        if (loop) {
            return g_strdup_printf("The barrier between them does not hold back the loop's next "
                                   "round; put another __syncthreads() %s.",
                                   end);
        }
        if (statement_is_in_kernel(site->statements, upper)) return NULL;
        return g_strdup_printf("The barrier between them does not hold back the function's next "
                               "call; put another __syncthreads() before line %d.",
                               upper->first_line);
    }
    g_autofree char *place = place_between(site, upper, lower);
    if (loop && !has_barrier(site, NULL, loop->first, loop->last)) {
        return g_strdup_printf("Put __syncthreads() %s, and another %s, for the loop's next round.",
                               place, end);
    }
    return g_strdup_printf("Put __syncthreads() %s.", place);
}

// In a scan each thread reads below its own element, which its neighbour writes in the same round.
static bool reads_behind(const RaceSite *site) {
    g_autofree char *text = statement_head(site->statements, site->upper);
    return site->upper == site->lower && code_matches(text, "=.*\\[[^]]*-");
}

// No barrier can go between the two as they stand. `whole` is the least statement that all threads
// reach, and that holds both.
static char *cure_within(const RaceSite *site, const Statement *whole, const Statement *lower) {
    const char *in_two_steps = "read into a variable, call __syncthreads(), and only then write";
    const Statement *loop = loop_round(whole);
    if (loop && !has_barrier(site, NULL, loop->first, loop->last)) {
        g_autofree char *end = end_of_round(site, loop);
        bool scans = reads_behind(site);
        return g_strdup_printf("The loop needs a barrier between its rounds: put __syncthreads() "
                               "%s%s%s.",
                               end, scans ? ". Within a round, " : "", scans ? in_two_steps : "");
    }
    if (site->upper != site->lower) {
        return g_strdup_printf("Split the %s on line %d in two, before line %d, and put "
                               "__syncthreads() between the parts.",
                               noun_of(whole), whole->first_line, lower->first_line);
    }
    if (site->upper_party->kind == site->lower_party->kind) return NULL;
    if (site->hazard->array.space == MEMORY_GLOBAL)
        return g_strdup("Write the results to a second buffer.");
    if (whole == site->upper) return g_strdup_printf("Have every thread %s.", in_two_steps);
    return g_strdup_printf("Have the threads %s. Keep the barrier outside the %s on line %d.",
                           in_two_steps, noun_of(whole), whole->first_line);
}

char *cure_missing_barrier(const RaceSite *site) {
    const Statement *common = site->upper;
    while (common && !statement_holds(common, site->lower)) common = common->parent;
    if (!common) {
        if (place_equal(site->hazard->first.place, site->hazard->second.place)) return NULL;
        return g_strdup("Put __syncthreads() between the two, where every thread reaches it.");
    }
    const Statement *upper = part_of(common, site->upper), *lower = part_of(common, site->lower);
    const Statement *parting = race_site_divergence(site, common);
    if (!parting && common->kind == STATEMENT_BLOCK) return cure_between(site, upper, lower);
    return cure_within(site, parting ? parting : common, lower);
}
