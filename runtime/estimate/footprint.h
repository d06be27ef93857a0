// How much of each array a block touches, and so how much the whole grid does. It follows from the
// trace alone, whatever the card.
#pragma once

#include "estimate/trace.h"

// A load brings two sectors from the card's memory, though L1 takes only those that it asked for.
enum { FETCH_BYTES = 64 };

typedef enum { BY_READS, BY_WRITES, DIRECTION_COUNT } Direction;

// One array, in one direction. The first five are for a block, on average.
typedef struct {
    double bytes;      // Distinct: whole fetches if it is read, and whole sectors if it is written.
    double line_bytes; // The same in whole lines, which is the room that it takes in a cache.
    double lane_bytes; // What the lanes asked for, with repeats.
    double span_bytes; // From its lowest address to its highest.
    double extent_bytes; // The same for the whole grid.
    bool is_random;      // Its addresses follow from data.
} ArrayUse;

// A request, in an order in which a block's warps might make them.
typedef struct {
    uint32_t index; // In its warp.
    uint32_t round; // Warps take turns, and meet at barriers.
    uint8_t warp;
    bool ends_site; // The trace kept no more of its site's, though there were more.
    float weight;   // How many it stands for, with those that were not kept.
} OrderedRequest;

typedef struct {
    GArray *order;     // Of OrderedRequest: those to global memory.
    uint32_t *numbers; // For each of the block's touches, its line's among the block's.
    uint32_t line_count;
} BlockLines;

typedef struct {
    BlockLines *blocks; // For each sampled block.
    guint block_count;
    ArrayUse (*uses)[DIRECTION_COUNT]; // For each array.
} GridFootprint;

GridFootprint *grid_footprint_new(const KernelTrace *trace);
void grid_footprint_free(GridFootprint *footprint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GridFootprint, grid_footprint_free)

Direction direction_of(const KernelTrace *trace, const TracedRequest *request);

// The sectors that come with these.
static inline uint8_t fetched_sectors(uint8_t sectors) {
    return (uint8_t)(sectors | (sectors & 0x5) << 1 | (sectors & 0xa) >> 1);
}

static inline const TracedRequest *request_at(const WarpTrace *warp, uint32_t index) {
    return &g_array_index(warp->requests, TracedRequest, index);
}
