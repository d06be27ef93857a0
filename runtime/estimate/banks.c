#include "estimate/banks.h"

#include "sim/machine/cost.h"

enum { BANKS = 32, WORD_BYTES = 4 };

// How many lanes up to this one have its address.
static unsigned rank_at_address(const SimRequest *request, unsigned lane) {
    unsigned rank = 1;
    FOR_EACH_ACTIVE (earlier, request->mask & ((1u << lane) - 1))
        rank += request->addresses[earlier] == request->addresses[lane];
    return rank;
}

// The lanes of an atomic take turns at a bank even where they share an address.
static void count_atomic_turns(const SimRequest *request, TracedRequest *traced) {
    uint8_t heights[BANKS] = {0};
    FOR_EACH_ACTIVE (lane, request->mask) {
        uint8_t height = ++heights[request->addresses[lane] / WORD_BYTES % BANKS];
        unsigned rank = rank_at_address(request, lane);
        traced->wavefronts = MAX(traced->wavefronts, height);
        traced->most_on_one_address = (uint8_t)MAX(traced->most_on_one_address, rank);
    }
    traced->least_wavefronts = 1;
}

void banks_shared(const SimRequest *request, const Sass *sass, TracedRequest *traced) {
    if (request->access == SIM_ATOMIC && !request->combined) {
        count_atomic_turns(request, traced);
        return;
    }
    bool may_widen = sass->kind == SASS_LOAD || sass->kind == SASS_STORE;
    unsigned bytes = may_widen ? sass->bytes : request->bytes;
    uint64_t offsets[SIM_LANES];
    FOR_EACH_LANE (i) offsets[i] = (uint32_t)request->addresses[i] & ~(bytes - 1);
    AccessCost cost = cost_of(&(SimArray){.space = SIM_SPACE_SHARED}, request->access, offsets,
                              request->mask, bytes);
    traced->wavefronts = (uint8_t)cost.units;
    traced->least_wavefronts = (uint8_t)cost.least;
}

void banks_constant(const SimRequest *request, TracedRequest *traced) {
    uint64_t first = request->addresses[__builtin_ctz(request->mask)];
    traced->wavefronts = traced->least_wavefronts = 1;
    FOR_EACH_ACTIVE (lane, request->mask) {
        if (request->addresses[lane] != first && rank_at_address(request, lane) == 1)
            traced->wavefronts++;
    }
}

// The warp's stacks are interleaved, so one word of them all is a line, with a bank for each lane.
void banks_local(const SimRequest *request, TracedRequest *traced) {
    unsigned words = (request->bytes + WORD_BYTES - 1) / WORD_BYTES, places = 0;
    FOR_EACH_ACTIVE (lane, request->mask) places += rank_at_address(request, lane) == 1;
    AccessCost cost = cost_of(&(SimArray){.space = SIM_SPACE_LOCAL}, request->access,
                              request->addresses, request->mask, request->bytes);
    traced->lines = (uint8_t)(places * words);
    traced->sectors = (uint8_t)cost.units;
    traced->wavefronts = traced->least_wavefronts = (uint8_t)words;
}

// What the lanes take of one line.
typedef struct {
    uint32_t words;
    unsigned lane_bytes;
    uint8_t turns[LINE_SECTORS];
} LineUse;

static LineTouch finish_touch(uint64_t line, const LineUse *use) {
    enum { SECTOR_WORDS = BANKS / LINE_SECTORS };
    unsigned word_bytes = WORD_BYTES * (unsigned)__builtin_popcount(use->words);
    LineTouch touch = {line, .bytes = (uint8_t)MIN(word_bytes, use->lane_bytes)};
    for (unsigned sector = 0; sector < LINE_SECTORS; sector++) {
        if ((uint8_t)(use->words >> sector * SECTOR_WORDS))
            touch.sectors |= (uint8_t)(1u << sector);
        touch.turns += use->turns[sector];
    }
    return touch;
}

void banks_global(const SimRequest *request, TracedRequest *traced, LineTouch touches[SIM_LANES]) {
    uint64_t lines[SIM_LANES];
    LineUse uses[SIM_LANES];
    uint8_t heights[BANKS] = {0};
    unsigned count = 0, words = (request->bytes + WORD_BYTES - 1) / WORD_BYTES, highest = words;
    bool takes_turns = request->access == SIM_ATOMIC && !request->combined;
    FOR_EACH_ACTIVE (lane, request->mask) {
        uint64_t address = request->addresses[lane], line = address / LINE_BYTES;
        unsigned found = count;
        while (found && lines[found - 1] != line) found--;
        if (!found) {
            lines[count] = line;
            uses[count] = (LineUse){0};
            found = ++count;
        }
        LineUse *use = &uses[found - 1];
        unsigned bank = (unsigned)(address / WORD_BYTES % BANKS) / words * words;
        // A wide access takes neighbouring banks alike, so its first stands for them all.
        if (!(use->words >> bank & 1)) heights[bank]++;
        highest = MAX(highest, heights[bank]);
        use->words |= ((1u << words) - 1) << bank;
        use->lane_bytes += request->bytes;
        uint8_t rank = takes_turns ? (uint8_t)rank_at_address(request, lane) : 1;
        uint8_t *turns = &use->turns[address / SECTOR_BYTES % LINE_SECTORS];
        *turns = MAX(*turns, rank);
        traced->most_on_one_address = MAX(traced->most_on_one_address, rank);
    }
    for (unsigned i = 0; i < count; i++) {
        touches[i] = finish_touch(lines[i], &uses[i]);
        traced->sectors += (uint8_t)__builtin_popcount(touches[i].sectors);
    }
    traced->lines = (uint8_t)count;
    traced->wavefronts = (uint8_t)highest;
    traced->least_wavefronts = (uint8_t)words;
}
