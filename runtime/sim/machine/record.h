// The record of one access to one granule. It is one word, and 0 means none.
//
//    63       45 44      28 27     18 17      5   4    3    1   0
//   +-----------+----------+---------+---------+------+------+------+
//   |   block   |  clock   | thread  |  place  | bare | role | more |
//   +-----------+----------+---------+---------+------+------+------+
//
// `block` is the low bits of its ordinal, and `clock` is its warp's. A bare read is only a test,
// and a bare write stores what no data decides. `more` says that the granule has a second record
// of the same sort.
#pragma once

#include "sim/machine/machine.h"

enum { RECORD_MORE = 1, ROLE_SHIFT = 1, RECORD_BARE = 1 << 4, PLACE_SHIFT = 5 };
enum { THREAD_SHIFT = 18, THREAD_MASK = 1023, CLOCK_SHIFT = 28, CLOCK_BITS = 17 };
enum { BLOCK_SHIFT = CLOCK_SHIFT + CLOCK_BITS, BLOCK_BITS = 64 - BLOCK_SHIFT };
enum { LAST_CLOCK = (1 << CLOCK_BITS) - 1, ROLE_MASK = 7 };

G_STATIC_ASSERT(MOST_PLACES == 1 << (THREAD_SHIFT - PLACE_SHIFT));

SIM_INLINE uint32_t block_tag(const Block *block) {
    return (uint32_t)(block->ordinal & ((1u << BLOCK_BITS) - 1));
}

SIM_INLINE uint32_t record_block(uint64_t record) {
    return (uint32_t)(record >> BLOCK_SHIFT);
}

SIM_INLINE uint32_t record_clock(uint64_t record) {
    return record >> CLOCK_SHIFT & LAST_CLOCK;
}

SIM_INLINE unsigned record_thread(uint64_t record) {
    return record >> THREAD_SHIFT & THREAD_MASK;
}

SIM_INLINE unsigned record_lane(uint64_t record) {
    return record_thread(record) % SIM_LANES;
}

SIM_INLINE uint32_t record_place(uint64_t record) {
    return record >> PLACE_SHIFT & (MOST_PLACES - 1);
}

SIM_INLINE AccessRole record_role(uint64_t record) {
    return record >> ROLE_SHIFT & ROLE_MASK;
}

SIM_INLINE uint64_t record_with_role(uint64_t record, AccessRole role) {
    return (record & ~(uint64_t)(ROLE_MASK << ROLE_SHIFT)) | (uint64_t)role << ROLE_SHIFT;
}

SIM_INLINE bool records_share_block(uint64_t a, uint64_t b) {
    return record_block(a) == record_block(b);
}

SIM_INLINE bool records_share_warp(uint64_t a, uint64_t b) {
    return records_share_block(a, b) &&
           record_thread(a) / SIM_LANES == record_thread(b) / SIM_LANES;
}
