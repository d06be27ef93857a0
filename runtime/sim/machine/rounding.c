#include "sim/machine/rounding.h"

#include "sim/bits.h"
#include "sim/machine/hazard.h"
#include "sim/values/formats.h"

#include <math.h>

// Sums are kept by a hash of their place. One that many threads add to is seldom pushed out.
enum { SUMS_IN_A_SPACE = 512, FEWEST_TERMS = 3 };

// Of the largest that the sum has been. A float's own precision is 10,000 times finer.
static const double LARGEST_ERROR = 1e-3;
// A half is so coarse that a few terms make that error, which is then no news.
static const double LARGEST_HALF_ERROR = 0.05;

struct AtomicSum {
    Addition first;
    double value, error, peak, first_term;
    int64_t terms, stalls;
    bool varied, rounded, stalled;
};

static double value_of(SimType type, uint64_t bits) {
    if (type == SIM_F64) return double_of(bits);
    if (type == SIM_F32) return format_value(FORMAT_F32, bits & UINT32_MAX);
    if (type == SIM_F16) return format_value(FORMAT_F16, bits & UINT16_MAX);
    return format_value(FORMAT_BF16, bits & UINT16_MAX);
}

static SumCause cause_of(const AtomicSum *sum) {
    bool is_half = sim_type_bytes(sum->first.type) == 2;
    if (sum->terms < FEWEST_TERMS || !isfinite(sum->error)) return SUM_CAUSE_UNKNOWN;
    if (fabs(sum->error) > (is_half ? LARGEST_HALF_ERROR : LARGEST_ERROR) * sum->peak)
        return sum->stalled ? SUM_STALLED : SUM_DRIFTED;
    return sum->varied && sum->rounded ? SUM_UNORDERED : SUM_CAUSE_UNKNOWN;
}

static void close_sum(Machine *machine, const AtomicSum *sum) {
    SumCause cause = cause_of(sum);
    if (!cause) return;
    const Addition *first = &sum->first;
    SimParty party = {job_thread(machine->job, first->ordinal, first->thread),
                      job_place(machine->job, first->place), SIM_ATOMIC};
    Found found = {{SIM_ROUNDING, party, .times = 1}, first->array, first->place};
    found.hazard.sum =
        (SumFacts){cause, sum->terms, sum->stalls, sum->value, sum->value + sum->error};
    hazard_add(machine, found, (int64_t)first->offset, sim_type_bytes(first->type));
}

static AtomicSum *find_sum(Machine *machine, const Addition *addition) {
    const SimArray *is = &addition->array->is;
    bool shared = is->space == SIM_SPACE_SHARED;
    if (!machine->sums) machine->sums = g_new0(AtomicSum, 2 * SUMS_IN_A_SPACE);
    uint64_t slot =
        bits_hash(is->address + is->bytes) + addition->offset / 4 + addition->offset % 4;
    AtomicSum *sum = &machine->sums[shared * SUMS_IN_A_SPACE + slot % SUMS_IN_A_SPACE];
    bool same = sum->first.array == addition->array && sum->first.offset == addition->offset &&
                (!shared || sum->first.ordinal == addition->ordinal);
    if (same) return sum;
    close_sum(machine, sum);
    *sum = (AtomicSum){*addition};
    return sum;
}

void rounding_note(Machine *machine, const Addition *addition, uint64_t old_bits,
                   uint64_t term_bits, uint64_t result_bits) {
    double old = value_of(addition->type, old_bits), term = value_of(addition->type, term_bits);
    if (term == 0) return;
    AtomicSum *sum = find_sum(machine, addition);
    // Something else has stored to it since, so another sum begins.
    if (sum->terms && old != sum->value) {
        close_sum(machine, sum);
        *sum = (AtomicSum){*addition};
    }
    if (!sum->terms++) sum->first_term = term;
    sum->value = value_of(addition->type, result_bits);
    // The exact sum is `nearest` and what that leaves of each part.
    double nearest = old + term, part = nearest - old;
    double error = (nearest - sum->value) + ((old - (nearest - part)) + (term - part));
    sum->error += error;
    sum->peak = MAX(sum->peak, fabs(sum->value));
    sum->varied |= term != sum->first_term;
    sum->rounded |= error != 0;
    sum->stalled = sum->value == old;
    sum->stalls += sum->stalled;
}

void rounding_finish(Machine *machine) {
    for (unsigned i = 0; machine->sums && i < 2 * SUMS_IN_A_SPACE; i++)
        close_sum(machine, &machine->sums[i]);
    g_clear_pointer(&machine->sums, g_free);
}
