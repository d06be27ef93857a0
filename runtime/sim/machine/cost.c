#include "sim/machine/cost.h"

enum { BANKS = 32, WAVEFRONT_BYTES = 4 * BANKS };

// Moves the distinct keys to the front, and says how many there are.
static unsigned keep_distinct(uint64_t *keys, unsigned count) {
    // A bit for each hash of a key settles most of them with no search.
    uint64_t seen[16] = {0};
    unsigned kept = 0;
    for (unsigned i = 0; i < count; i++) {
        uint64_t key = keys[i], hash = key * 0x9e3779b97f4a7c15u >> 54, bit = 1ull << hash % 64;
        unsigned earlier = seen[hash / 64] & bit ? kept : 0;
        while (earlier && keys[earlier - 1] != key) earlier--;
        if (earlier) continue;
        seen[hash / 64] |= bit;
        keys[kept++] = key;
    }
    return kept;
}

static unsigned distinct_of(const uint64_t offsets[SIM_LANES], uint32_t lanes, unsigned shift,
                            uint64_t keys[SIM_LANES]) {
    unsigned count = 0;
    FOR_EACH_ACTIVE (lane, lanes) keys[count++] = offsets[lane] >> shift;
    return keep_distinct(keys, count);
}

static unsigned whole(unsigned bytes, unsigned unit) {
    return (bytes + unit - 1) / unit;
}

static AccessCost global_cost(const SimArray *array, const uint64_t offsets[SIM_LANES],
                              uint32_t lanes, unsigned bytes) {
    uint64_t keys[SIM_LANES];
    unsigned addresses = distinct_of(offsets, lanes, 0, keys);
    for (unsigned i = 0; i < addresses; i++) keys[i] = (array->address + keys[i]) / SECTOR_BYTES;
    return (AccessCost){keep_distinct(keys, addresses), whole(addresses * bytes, SECTOR_BYTES)};
}

// A thread's stack is interleaved with its neighbours', so eight lanes' same word is one sector.
static AccessCost local_cost(const uint64_t offsets[SIM_LANES], uint32_t lanes, unsigned bytes) {
    uint64_t keys[SIM_LANES];
    unsigned count = 0, words = whole(bytes, 4);
    FOR_EACH_ACTIVE (lane, lanes) keys[count++] = offsets[lane] / 4 * 4 + lane / 8;
    return (AccessCost){keep_distinct(keys, count) * words, whole(count, 8) * words};
}

// Whether every active lane wants the same address as its partner, lane ^ `distance`.
static bool in_pairs(const uint64_t offsets[SIM_LANES], uint32_t lanes, unsigned distance) {
    FOR_EACH_ACTIVE (lane, lanes)
        if (lanes >> (lane ^ distance) & 1 && offsets[lane] != offsets[lane ^ distance])
            return false;
    return true;
}

// Accesses of 8 bytes are served half a warp at a time, and those of 16 a quarter, or twice as many
// lanes if they load in pairs. Each such phase takes as many wavefronts as its busiest bank has
// words.
static AccessCost shared_cost(SimAccess access, const uint64_t offsets[SIM_LANES], uint32_t lanes,
                              unsigned bytes) {
    unsigned width = MAX(bytes, 4), phase_lanes = WAVEFRONT_BYTES / width, groups = phase_lanes;
    bool may_pair = width > 4 && access == SIM_LOAD;
    if (may_pair && (in_pairs(offsets, lanes, 1) || in_pairs(offsets, lanes, 2))) phase_lanes *= 2;
    AccessCost cost = {0};
    for (unsigned start = 0; start < SIM_LANES; start += phase_lanes) {
        uint32_t phase = lanes & (SIM_ALL_LANES >> (SIM_LANES - phase_lanes)) << start;
        uint64_t keys[SIM_LANES];
        uint8_t heights[BANKS] = {0}, highest = 0;
        unsigned count = distinct_of(offsets, phase, (unsigned)__builtin_ctz(width), keys);
        for (unsigned i = 0; i < count; i++) {
            uint8_t height = ++heights[keys[i] & (groups - 1)];
            highest = MAX(highest, height);
        }
        cost.units += highest;
        cost.least += whole(count, groups);
    }
    return cost;
}

AccessCost cost_of(const SimArray *array, SimAccess access, const uint64_t offsets[SIM_LANES],
                   uint32_t lanes, unsigned bytes) {
    if (array->space == SIM_SPACE_SHARED) return shared_cost(access, offsets, lanes, bytes);
    if (array->space == SIM_SPACE_LOCAL) return local_cost(offsets, lanes, bytes);
    return global_cost(array, offsets, lanes, bytes);
}
