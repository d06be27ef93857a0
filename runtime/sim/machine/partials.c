#include "sim/machine/partials.h"

#include "sim/machine/hazard.h"

#include <float.h>
#include <math.h>

// A reduction makes about three accesses for each thread, and a few may follow each other.
enum { ACCESSES_OF_A_THREAD = 48, SMALLEST_GROUP = 4, NO_THREAD = UINT16_MAX };

typedef uint32_t ThreadSet[MOST_WARPS];

// A thread's last store to shared memory before it had heard from any other there.
typedef struct {
    const Array *array; // NULL if it made none.
    uint64_t offset, value;
    uint32_t place;
    uint8_t bytes;
    bool is_neutral; // Leaving it out would change nothing.
} Partial;

struct Partials {
    unsigned threads;
    int64_t accesses_left;
    ThreadSet *heard;
    Partial *partials;
    GPtrArray *writers;  // For each shared array, and each byte: the last thread to store it, + 1.
    ThreadSet listeners; // They have heard from others through shared memory,
    ThreadSet reporters; // and have then written to global memory.
    bool is_tree;        // One has heard from a listener.
    bool has_tests;      // What was heard decided a branch.
};

static bool set_has(const uint32_t *set, unsigned thread) {
    return set[thread / SIM_LANES] >> thread % SIM_LANES & 1;
}

static void set_add(uint32_t *set, unsigned thread) {
    set[thread / SIM_LANES] |= 1u << thread % SIM_LANES;
}

static void set_join(uint32_t *restrict set, const uint32_t *restrict more) {
    for (unsigned i = 0; i < MOST_WARPS; i++) set[i] |= more[i];
}

static unsigned set_count(const uint32_t *set) {
    unsigned count = 0;
    for (unsigned i = 0; i < MOST_WARPS; i++) count += lane_count(set[i]);
    return count;
}

void partials_start(const Machine *machine, Block *block) {
    const LaunchJob *job = machine->job;
    SimDim grid = job->launch->grid, shape = job->launch->block;
    uint64_t index = job_block_index(job, block->ordinal);
    bool at_an_end = index == 0 || index + 1 == (uint64_t)grid.x * grid.y * grid.z;
    if (!job->launch->follows_values || !job->shared_count || job->trial || !at_an_end) return;
    unsigned threads = shape.x * shape.y * shape.z;
    block->partials = g_new(Partials, 1);
    *block->partials =
        (Partials){threads, (int64_t)threads * ACCESSES_OF_A_THREAD, g_new0(ThreadSet, threads),
                   g_new0(Partial, threads), g_ptr_array_new_with_free_func(g_free)};
    for (unsigned i = 0; i < job->shared_count; i++)
        g_ptr_array_add(block->partials->writers, g_new0(uint16_t, job->shared[i].is.bytes + 1));
}

void partials_free(Partials *partials) {
    if (!partials) return;
    g_free(partials->heard);
    g_free(partials->partials);
    g_ptr_array_unref(partials->writers);
    g_free(partials);
}

// ---- Following the block ----

// Zero, or what a minimum or a maximum starts from.
static bool is_neutral(uint64_t value, unsigned bytes) {
    g_assert(bytes > 0);
    uint64_t sign = UINT64_C(1) << (8 * bytes - 1), magnitude = value & (sign - 1);
    if (magnitude == 0 || magnitude == sign - 1) return true;
    float narrow;
    double wide;
    memcpy(&narrow, &value, sizeof narrow);
    memcpy(&wide, &value, sizeof wide);
    return bytes == sizeof narrow ? fabsf(narrow) >= FLT_MAX : fabs(wide) >= FLT_MAX;
}

static void note_store(Machine *machine, const MemoryView *view, uint16_t *writers, unsigned lane) {
    const MemoryRequest *request = &machine->request;
    Partials *partials = machine->block->partials;
    unsigned thread = machine_thread(machine, lane), bytes = MIN(request->bytes, sizeof(uint64_t));
    for (unsigned i = 0; i < request->bytes; i++) writers[i] = (uint16_t)(thread + 1);
    if (set_has(partials->listeners, thread)) return;
    Partial *partial = &partials->partials[thread];
    // A value and its index, or its count, go to two arrays. The value comes first.
    if (partial->array && partial->array != view->array && partial->value) return;
    *partial = (Partial){view->array, request->offsets[lane], 0, machine_place(machine),
                         (uint8_t)request->bytes};
    memcpy(&partial->value, request->values + lane * request->bytes, bytes);
    partial->is_neutral = is_neutral(partial->value, bytes) || request->unwritten_lanes >> lane & 1;
}

static void note_load(Machine *machine, const uint16_t *writers, unsigned lane) {
    Partials *partials = machine->block->partials;
    unsigned thread = machine_thread(machine, lane);
    for (unsigned i = 0; i < machine->request.bytes; i++) {
        if (!writers[i] || writers[i] == thread + 1 || (i && writers[i] == writers[i - 1]))
            continue;
        unsigned writer = writers[i] - 1u;
        set_join(partials->heard[thread], partials->heard[writer]);
        set_add(partials->heard[thread], writer);
        set_add(partials->listeners, thread);
        partials->is_tree |= set_has(partials->listeners, writer);
        partials->has_tests |= machine_note(machine)->purposes & PURPOSE_TEST;
    }
}

void partials_note_access(Machine *machine, const MemoryView *view, uint32_t lanes) {
    const MemoryRequest *request = &machine->request;
    Partials *partials = machine->block->partials;
    unsigned warp = machine->warp->index;
    if (view->array->is.space != SIM_SPACE_SHARED) {
        if (request->access != SIM_LOAD)
            partials->reporters[warp] |= partials->listeners[warp] & lanes;
        return;
    }
    partials->accesses_left -= lane_count(lanes);
    // A word that atomics update has many writers, and a library knows what it may leave out.
    bool is_plain = request->access != SIM_ATOMIC && machine_note(machine)->place;
    if (!is_plain || partials->accesses_left < 0) {
        g_clear_pointer(&machine->block->partials, partials_free);
        return;
    }
    uint16_t *writers = partials->writers->pdata[view - machine->block->shared];
    FOR_EACH_ACTIVE (lane, lanes) {
        if (request->access == SIM_STORE)
            note_store(machine, view, writers + request->offsets[lane], lane);
        else
            note_load(machine, writers + request->offsets[lane], lane);
    }
}

// Each lane is taken to have heard from all the others.
void partials_note_meeting(Machine *machine, uint32_t lanes) {
    Partials *partials = machine->block->partials;
    unsigned warp = machine->warp->index;
    ThreadSet all = {0};
    all[warp] = lanes;
    FOR_EACH_ACTIVE (lane, lanes) set_join(all, partials->heard[machine_thread(machine, lane)]);
    FOR_EACH_ACTIVE (lane, lanes) set_join(partials->heard[machine_thread(machine, lane)], all);
    if (partials->listeners[warp] & lanes) {
        partials->listeners[warp] |= lanes;
        partials->is_tree = true;
    }
    partials->accesses_left -= lane_count(lanes);
    if (partials->accesses_left < 0) g_clear_pointer(&machine->block->partials, partials_free);
}

// ---- Judging it ----

static bool heard_the_same(const Partials *partials, unsigned a, unsigned b) {
    ThreadSet either = {0};
    set_add(either, a);
    set_add(either, b);
    for (unsigned i = 0; i < MOST_WARPS; i++)
        if ((partials->heard[a][i] ^ partials->heard[b][i]) & ~either[i]) return false;
    return true;
}

static unsigned first_heard(const Partials *partials, unsigned thread) {
    unsigned word = 0;
    while (!partials->heard[thread][word]) word++;
    return word * SIM_LANES + first_lane(partials->heard[thread][word]);
}

// Gives each thread the first reporter that heard from it. Says how many separate groups that
// makes, or 0 if the block is no reduction.
static unsigned find_groups(const Partials *partials, uint16_t *reporter_of) {
    unsigned groups = 0;
    for (unsigned t = 0; t < partials->threads; t++) reporter_of[t] = NO_THREAD;
    for (unsigned t = 0; t < partials->threads; t++) {
        if (!set_has(partials->reporters, t)) continue;
        unsigned known = reporter_of[first_heard(partials, t)];
        if (known != NO_THREAD && !heard_the_same(partials, t, known)) return 0;
        if (known != NO_THREAD) continue;
        if (set_count(partials->heard[t]) + 1 < SMALLEST_GROUP) return 0;
        for (unsigned other = 0; other < partials->threads; other++) {
            if (other != t && !set_has(partials->heard[t], other)) continue;
            if (reporter_of[other] != NO_THREAD) return 0;
            reporter_of[other] = (uint16_t)t;
        }
        groups++;
    }
    return groups;
}

// Whether `for (step = count / 2; step > 0; step /= 2) if (t < step) s[t] += s[t + step]` drops
// this element.
static bool halving_drops(unsigned index, unsigned count) {
    for (unsigned step = count / 2; step > 0; step /= 2) {
        if (index >= 2 * step) return true;
        if (index >= step) index -= step;
    }
    return false;
}

// The threads that stored a partial result, in order.
typedef struct {
    unsigned count, lost;
    bool is_lost[MOST_WARPS * SIM_LANES];
    uint16_t threads[MOST_WARPS * SIM_LANES];
} Roll;

// Each reduction is of `count` partial results, which are `stride` apart.
static bool halving_explains(const Roll *roll, unsigned count, unsigned stride) {
    for (unsigned i = 0; i < roll->count; i++)
        if (roll->is_lost[i] != halving_drops(i / stride % count, count)) return false;
    return true;
}

// Padding is neutral; or it is at the end, and repeats one value where the data does not.
static bool is_padding(const Partials *partials, const Roll *roll) {
    const Partial *last = &partials->partials[roll->threads[roll->count - 1]];
    bool all_neutral = true, is_even_tail = roll->lost > 1, data_varies = false;
    for (unsigned i = 0; i < roll->count; i++) {
        const Partial *partial = &partials->partials[roll->threads[i]];
        if (!roll->is_lost[i]) {
            data_varies |= partial->value != last->value;
            continue;
        }
        all_neutral &= partial->is_neutral;
        is_even_tail &= i >= roll->count - roll->lost && partial->value == last->value;
    }
    return all_neutral || (is_even_tail && data_varies);
}

// A scan's last value is wanted by no thread, and a search stops where it likes.
static bool is_plain_reduction(const Partials *partials, const Roll *roll) {
    bool has_one_reporter = set_count(partials->reporters) == 1;
    if (partials->is_tree) return has_one_reporter || roll->lost > 1;
    return has_one_reporter && roll->lost > 1 && !partials->has_tests;
}

static SumFacts judge(const Partials *partials, const Roll *roll, unsigned groups, SimDim block) {
    if (!roll->lost || is_padding(partials, roll)) return (SumFacts){0};
    if (groups == 1) {
        if (!is_plain_reduction(partials, roll)) return (SumFacts){0};
        bool halved = halving_explains(roll, roll->count, 1);
        return (SumFacts){halved ? SUM_HALVED_ODD : SUM_CAUSE_UNKNOWN, roll->count, roll->lost};
    }
    // A block that reduces many rows may have rows to spare, so only a known cause is believed.
    const unsigned counts[] = {block.x, block.y}, strides[] = {1, block.x};
    for (unsigned axis = 0; axis < 2 && roll->count == partials->threads; axis++)
        if (halving_explains(roll, counts[axis], strides[axis]))
            return (SumFacts){SUM_HALVED_ODD, counts[axis],
                              roll->lost * counts[axis] / roll->count};
    return (SumFacts){0};
}

static void report(Machine *machine, const Partials *partials, const Roll *roll, SumFacts facts) {
    unsigned first = 0;
    while (!roll->is_lost[first]) first++;
    const Partial *partial = &partials->partials[roll->threads[first]];
    SimParty party = {job_thread(machine->job, machine->block->ordinal, roll->threads[first]),
                      job_place(machine->job, partial->place), SIM_STORE};
    Found found = {
        {SIM_UNUSED_RESULT, party, .times = 1, .sum = facts}, partial->array, partial->place};
    hazard_add(machine, found, (int64_t)partial->offset, partial->bytes);
}

void partials_finish(Machine *machine) {
    Partials *partials = g_steal_pointer(&machine->block->partials);
    uint16_t reporter_of[MOST_WARPS * SIM_LANES];
    unsigned groups = find_groups(partials, reporter_of);
    Roll roll = {0};
    for (unsigned t = 0; groups && t < partials->threads; t++) {
        if (!partials->partials[t].array) continue;
        roll.is_lost[roll.count] = reporter_of[t] == NO_THREAD;
        roll.lost += roll.is_lost[roll.count];
        roll.threads[roll.count++] = (uint16_t)t;
    }
    SumFacts facts = judge(partials, &roll, groups, machine->job->launch->block);
    if (facts.lost) report(machine, partials, &roll, facts);
    partials_free(partials);
}
