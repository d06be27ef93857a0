#include "explain/findings/cost_words.h"

#include "base/text.h"
#include "base/units.h"
#include "explain/words.h"

#include <math.h>
#include <string.h>

static Figure each_request(const Access *access, gint64 total) {
    return units_count(llround((double)total / (double)MAX(access->traffic.requests, 1)));
}

static char *tell_gap(const Access *access) {
    gint64 stride = ABS(access->stride_bytes);
    if (access->pattern != PATTERN_STRIDE) return g_strdup("Neighbouring threads are scattered");
    bool whole = stride % access->array.element_bytes == 0 && stride > access->array.element_bytes;
    g_autofree char *gap = whole ? words_amount(stride / access->array.element_bytes, "element")
                                 : words_amount(stride, "byte");
    return g_strdup_printf("Neighbouring threads are %s apart", gap);
}

// An access that is side by side now, and would not be if x and y changed places.
static const Access *hurt_by_swap(const InspectedKernel *kernel, const Access *wasteful) {
    for (int i = 0; i < kernel->line_count; i++) {
        for (int a = 0; a < kernel->lines[i].access_count; a++) {
            const Access *access = &kernel->lines[i].accesses[a];
            bool as_busy = access->traffic.requests >= wasteful->traffic.requests / 2;
            if (access->array.space == MEMORY_GLOBAL && as_busy && !access->y_is_adjacent)
                return access;
        }
    }
    return NULL;
}

// Whether each thread's next access is right beside its last.
static bool walks_its_own_run(const KernelLine *line, const Access *access) {
    for (int i = 0; i + 1 < line->step_count; i++) {
        const WarpStep *step = &line->steps[i], *next = step + 1;
        bool own = step->kind == STEP_ACCESS && &line->accesses[step->access] == access;
        if (!own || next->kind != STEP_ACCESS || next->access != step->access ||
            next->warp != step->warp || !(step->lanes & next->lanes & 1))
            continue;
        return ABS(next->offsets[0] - step->offsets[0]) == access->bytes;
    }
    return false;
}

static char *cure_uncoalesced(const InspectedKernel *kernel, const KernelLine *line,
                              const Access *access) {
    if (access->pattern != PATTERN_STRIDE)
        return g_strdup("sort the indices, or store the data in the order of its use");
    if (ABS(access->stride_bytes) == access->array.element_bytes) {
        return g_strdup_printf("each takes %d bytes of a %d-byte struct, so keep each field in an "
                               "array of its own",
                               access->bytes, access->array.element_bytes);
    }
    const Access *hurt = access->y_is_adjacent ? hurt_by_swap(kernel, access) : NULL;
    if (hurt) {
        g_autofree char *other = words_array(&hurt->array);
        return g_strdup_printf("swapping x and y would only move the gap to %s, so turn a tile in "
                               "shared memory",
                               other);
    }
    if (access->y_is_adjacent)
        return g_strdup("swap x and y, so that threadIdx.x runs along a row");
    if (walks_its_own_run(line, access)) {
        return g_strdup("each walks a run of its own, so let neighbours take neighbouring elements "
                        "in every round");
    }
    return g_strdup("lay the data out so that neighbours take neighbouring elements");
}

char *tell_uncoalesced(const InspectedKernel *kernel, const KernelLine *line,
                       const Access *access) {
    g_autofree char *array = words_array(&access->array);
    g_autofree char *gap = tell_gap(access);
    g_autofree char *cure = cure_uncoalesced(kernel, line, access);
    return g_strdup_printf("Line %d %s %s sectors of %s for each warp, where %s would do. %s; %s.",
                           line->place.line, words_verb(access->kind),
                           each_request(access, access->traffic.cost).text, array,
                           each_request(access, access->traffic.least).text, gap, cure);
}

static char *cure_bank_conflicts(const Access *access, const char *name) {
    const InspectedArray *array = &access->array;
    gint64 row_bytes = (gint64)array->columns * array->element_bytes;
    if (access->pattern != PATTERN_STRIDE)
        return g_strdup("spread them over the banks, as a spare element after every 32 does");
    if (row_bytes > 0 && ABS(access->stride_bytes) == row_bytes) {
        int spare = MAX(BANK_BYTES / array->element_bytes, 1);
        if (array->bytes / row_bytes > G_MAXUINT16) return g_strdup("give each row a spare column");
        return g_strdup_printf("they go down a column, so declare %s[%d][%d]", name,
                               (int)(array->bytes / row_bytes), array->columns + spare);
    }
    if (ABS(access->stride_bytes) == array->element_bytes)
        return g_strdup("keep each field of the struct in an array of its own");
    return g_strdup("let neighbours take neighbouring elements, or pad to an odd stride");
}

char *tell_bank_conflicts(G_GNUC_UNUSED const InspectedKernel *kernel, const KernelLine *line,
                          const Access *access) {
    g_autofree char *array = words_array(&access->array);
    g_autofree char *gap = tell_gap(access);
    g_autofree char *cure = cure_bank_conflicts(access, array);
    return g_strdup_printf("Line %d %s %s in %s passes for each warp, where %s would do, since "
                           "lanes queue at one bank. %s; %s.",
                           line->place.line, words_verb(access->kind), array,
                           each_request(access, access->traffic.cost).text,
                           each_request(access, access->traffic.least).text, gap, cure);
}

static bool has_shared_atomics(const InspectedKernel *kernel) {
    for (int i = 0; i < kernel->line_count; i++) {
        const KernelLine *line = &kernel->lines[i];
        for (int k = 0; k < line->access_count; k++) {
            const Access *access = &line->accesses[k];
            if (access->kind == ACCESS_ATOMIC && access->array.space == MEMORY_SHARED) return true;
        }
    }
    return false;
}

char *tell_atomic_contention(const InspectedKernel *kernel, const KernelLine *line,
                             const Access *access) {
    g_autofree char *array = words_array(&access->array);
    if (access->array.space == MEMORY_SHARED) {
        return g_strdup_printf("On line %d a warp's lanes all add to one element of %s, and take "
                               "turns. Sum within the warp first, with __shfl_down_sync().",
                               line->place.line, array);
    }
    if (access->addresses <= 1) {
        return g_strdup_printf("On line %d, %s atomics queue at one element of %s. Combine each "
                               "block's values first, and let one thread make the atomic.",
                               line->place.line, units_count(access->most_on_one_address).text,
                               array);
    }
    const char *cure =
        "Give each block its own copy in shared memory, and add the copies at the end.";
    if (has_shared_atomics(kernel))
        cure = "Every block adds its counts there, so launch fewer blocks that each do more.";
    return g_strdup_printf("On line %d atomics queue at %s elements of %s, up to %s at one. %s",
                           line->place.line, units_count(access->addresses).text, array,
                           units_count(access->most_on_one_address).text, cure);
}

char *tell_local_memory(G_GNUC_UNUSED const InspectedKernel *kernel, const KernelLine *line,
                        const Access *access) {
    const char *name = *access->array.name ? access->array.name : "a thread's own array";
    return g_strdup_printf("Line %d picks its place in %s at run time, so the array lives in local "
                           "memory, as far away as global memory. Use constant indices, as in a "
                           "loop that unrolls, or move it to shared memory.",
                           line->place.line, name);
}

static const WarpStep *widest_branch(const KernelLine *line) {
    const WarpStep *widest = NULL;
    for (int i = 0; i < line->step_count; i++) {
        if (line->steps[i].path_count > (widest ? widest->path_count : 1)) widest = &line->steps[i];
    }
    return widest;
}

static bool starts_a_loop(const KernelLine *line) {
    const char *start = line->text + strspn(line->text, " \t}");
    return text_has_word(line->text, "break") || g_str_has_prefix(start, "for") ||
           g_str_has_prefix(start, "while");
}

// `if (threadIdx.x == 0)` picks one thread on purpose, so no arrangement would make a warp agree.
static bool picks_one_lane(const KernelLine *line) {
    bool seen = false;
    for (int i = 0; i < line->step_count; i++) {
        const WarpStep *step = &line->steps[i];
        if (step->path_count < 2) continue;
        bool alone = step->paths[0].lanes == 1 || step->paths[1].lanes == 1u << (WARP_LANES - 1);
        if (step->path_count > 2 || !alone) return false;
        seen = true;
    }
    return seen;
}

char *tell_divergence(const InspectedKernel *kernel, const KernelLine *line) {
    const WarpStep *branch = widest_branch(line);
    double active = counts_active_lanes(&kernel->counts);
    bool is_switch = text_has_word(line->text, "switch") || text_has_word(line->text, "case");
    if (picks_one_lane(line)) {
        return g_strdup_printf("From line %d one thread works alone, while the rest of its warp "
                               "waits: on average %.0f of 32 lanes are at work. Share that work "
                               "among the threads, as a tree does for a sum.",
                               line->place.line, active);
    }
    if (starts_a_loop(line) && !is_switch) {
        return g_strdup_printf("Lanes leave the loop on line %d after different numbers of rounds, "
                               "and wait for the longest: on average %.0f of 32 are at work. Give "
                               "each warp work of a like size, as by sorting it.",
                               line->place.line, active);
    }
    g_autofree char *parting =
        branch ? g_strdup_printf("lanes %d and %d go different ways, and their warp runs %d paths",
                                 g_bit_nth_lsf(branch->paths[0].lanes, -1),
                                 g_bit_nth_lsf(branch->paths[1].lanes, -1), branch->path_count)
               : g_strdup("a warp's lanes go different ways, and it runs the paths");
    return g_strdup_printf(
        "On line %d %s in turn: on average %.0f of 32 lanes are at work. Arrange "
        "the work so that each 32 neighbouring threads agree.",
        line->place.line, parting, active);
}
