// What memory requests cost: sectors, wavefronts and queues of atomics.
#pragma once

#include "sim/machine/shape.h"

// The hits on one word by atomics.
typedef struct {
    uint32_t count, block;
} Hits;

// One line's requests of one kind to one array.
struct Tally {
    const Array *array;
    uint32_t place;
    SimAccess access;
    SimPattern pattern, at_edges; // The second is as it stood before the seeded blocks ran.
    unsigned element_bytes;       // Of an access as written, for an array whose type is unknown.
    int64_t worst; // The most that one request was above its least, and the block where it was.
    uint64_t worst_ordinal;
    Hits *hits;                    // For each word of the array.
    uint64_t hits_start, hits_end; // The words that have any.
    bool across_blocks;            // Some word was hit by more than one block.
    uint64_t block_addresses, hits_ordinal;
};

SIM_INLINE void count_share(SimCounts *line, const Share *share, SegmentCount count) {
    line->instructions += share->instructions * count.runs;
    line->lane_instructions += share->instructions * count.lanes;
    line->flops += share->flops * count.lanes;
}

GHashTable *count_table_new(void);
void count_slowly(Machine *machine, OpSite *site, const Array *array, uint32_t lanes);

SIM_INLINE unsigned count_alignment(const MemoryRequest *request, uint32_t lanes) {
    return (request->offsets[first_lane(lanes)] + (uint64_t)request->counted_offset) % SECTOR_BYTES;
}

// A request that reaches several arrays is still one, which `is_new` to the first of them.
SIM_INLINE void count_traffic(Tally *tally, const Shape *shape, unsigned alignment, bool is_new) {
    tally->pattern.traffic.requests += is_new;
    tally->pattern.traffic.units += shape->units[alignment];
    tally->pattern.traffic.least += shape->least[alignment];
}

// Counts and traces the `lanes` of the current request, whose shape and offsets in `array` are set.
SIM_INLINE void count_request(Machine *machine, OpSite *site, const Array *array, uint32_t lanes) {
    MemoryRequest *request = &machine->request;
    Tally *tally = site->tally;
    unsigned alignment = count_alignment(request, lanes);
    if (site->counts_quickly && tally->array == array && tally->access == request->access &&
        request->shape->costed >> alignment & 1 && machine->warp->traced < 0)
        count_traffic(tally, request->shape, alignment, !request->tallied);
    else
        count_slowly(machine, site, array, lanes);
    request->tallied = true;
}

// These lanes have parted at a branch.
void count_parting(Machine *machine, uint32_t one, uint32_t other);
// The running lanes have run some instructions, and the rest of their warp has not.
void count_idle(Machine *machine, uint32_t running, uint64_t instructions);
// Moves what segments have counted to the machine's lines.
void count_segments(Machine *machine);
