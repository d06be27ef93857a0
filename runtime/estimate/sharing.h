// What a block finds in the caches because other blocks, or earlier launches, put it there.
//
// Only a few blocks are traced, so this works from sizes: where the grid's blocks together touch
// more than the array holds, they must share.
#pragma once

#include "estimate/footprint.h"
#include "estimate/profile.h"

// How a launch sits on a card.
typedef struct {
    const CardProfile *card;
    int resident;           // Blocks on a multiprocessor at once.
    double sm_blocks;       // That the busiest one runs in all.
    double sharers;         // How many as busy as that share L2 and the memory.
    double shared_bytes;    // That the resident blocks take from L1.
    double bytes_since_use; // As in EstimateSetting.
} Placement;

// For a block's first touch of some bytes of an array, in one direction.
typedef struct {
    double l1_hit;   // The chance that another block has brought them into L1,
    double l1_wait;  // and that it must wait for L2 all the same, or for that other block's load.
    double l2_miss;  // The chance that it is the one to move them from or to the card's memory,
    double l2_wait;  // and that it must wait for that.
    double l2_again; // For random addresses, the chance of a miss at any later touch.
    // What all blocks bring into the cache, for each byte that this one does.
    double l1_crowd, l2_crowd;
    double sector_ns;    // That a sector holds the card's memory.
    double sector_bytes; // That it moves there. A sector that is partly written is read too.
    double useful;       // The share of the bytes moved that the lanes want.
} ArraySharing;

typedef struct {
    ArraySharing (*arrays)[DIRECTION_COUNT];
    double footprint_bytes; // Of the whole launch.
    double doubt;           // From 0 to 1: how much of the traffic rests on a guess.
} GridSharing;

// Free its `arrays` with g_free.
GridSharing grid_sharing(const KernelTrace *trace, const GridFootprint *footprint,
                         const Placement *placement);
// L1 with what shared memory leaves of it.
CacheReach placement_l1(const Placement *placement);
