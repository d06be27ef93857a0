// What each traced request asks of L1, L2 and the card's memory, and how far it must wait.
#pragma once

#include "estimate/sharing.h"

// The stages of the way to memory, in order. STAGE_HOT is the one slice of L2 that the most atomics
// go to.
typedef enum { STAGE_L1, STAGE_PORT, STAGE_L2, STAGE_HOT, STAGE_DRAM, STAGE_COUNT } MemoryStage;

typedef struct {
    // How long it holds each. For what the card shares, that is as if all multiprocessors asked.
    float cycles[STAGE_COUNT];
    float past_l1, past_l2; // The chances that its data is not there in time.
    uint16_t page;          // Requests to one page are equally far from the memory.
    uint8_t space;          // A SimSpace; generic if no lane takes part.
    uint8_t lines, turns;   // The second is the most lanes of an atomic at one bank.
} RequestCost;

typedef struct {
    const KernelTrace *trace;
    Placement placement;
    GridSharing sharing;
    RequestCost *costs; // By the trace's numbering.
    double dram_bytes;  // Of the whole launch.
    double dram_queue_cycles;
    double local_l1_miss, local_l2_miss;
} LaunchTraffic;

LaunchTraffic *launch_traffic_new(const KernelTrace *trace, const GridFootprint *footprint,
                                  Placement placement);
void launch_traffic_free(LaunchTraffic *traffic);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LaunchTraffic, launch_traffic_free)

// For an access that the PTX lacks, such as a spill or a kernel's argument.
RequestCost traffic_of_untraced(const LaunchTraffic *traffic, const Sass *sass);
// The same request with its lanes side by side; and, for an atomic, each at an address of its own.
RequestCost traffic_side_by_side(const LaunchTraffic *traffic, const TracedRequest *request,
                                 RequestCost cost);
