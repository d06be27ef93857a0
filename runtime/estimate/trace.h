// What some blocks of a launch did in the simulator: the way that each warp took through the PTX,
// and the memory that it asked for. Long loops keep only their first rounds, and count the rest.
#pragma once

#include "estimate/cubin.h"
#include "sim/sim.h"

enum { LINE_BYTES = 128, LINE_SECTORS = 4, NO_INDEX = -1 };

// A run of PTX with one way in, numbered over all the functions that ran.
typedef struct {
    int last_line;
    int32_t loop;     // The first segment of the innermost loop that holds it, or NO_INDEX.
    int32_t loop_end; // For that first segment: the loop's last,
    int32_t outer;    // and the loop around it.
    bool branches;    // It ends with a conditional branch.
    bool meets;       // It ends at a barrier.
    uint32_t caller;  // The place that led into its function.
    uint64_t visits;  // By all traced warps.
} TraceSegment;

// The PTX lines after the one before, up to this.
typedef struct {
    int ptx_line;
    int32_t segment; // NO_INDEX between functions.
    uint32_t place;
} TraceLine;

// The requests that one PTX line makes in one way, where the machine code has them too.
typedef struct {
    Sass sass;             // One of its instructions.
    uint64_t steps, jumps; // How often its addresses moved as they had before, and otherwise.
} AccessSite;

// The part of a request that lies in one line of the caches.
typedef struct {
    uint64_t line;   // Its address over LINE_BYTES.
    uint8_t sectors; // A bit for each.
    uint8_t bytes;
    uint8_t turns; // Of an atomic: over its sectors, the sum of the most lanes at one address.
} LineTouch;

typedef struct {
    uint32_t first_touch; // In its block's `touches`. Only global memory has any.
    uint32_t barriers;    // That its warp had passed.
    uint16_t site, array;
    uint8_t space; // A SimSpace.
    uint8_t lines;
    uint8_t sectors;
    // Its passes through the banks, and the fewest for its bytes. For constant memory, addresses.
    uint8_t wavefronts, least_wavefronts;
    uint8_t most_on_one_address; // Lanes of an atomic.
    bool floating;
} TracedRequest;

typedef struct {
    int32_t segment;
    uint32_t repeats;
} SegmentRun;

// One warp's visits to a segment.
typedef struct {
    uint32_t visits, kept_visits, kept_runs;
    uint32_t entries;   // Into the loop that it starts.
    uint64_t lanes;     // Summed over the visits.
    uint32_t parted_at; // The place of the branch that left some lanes out, or 0.
} SegmentTally;

typedef struct {
    uint32_t all, kept;
} SiteTally;

typedef struct {
    GArray *runs;     // Of SegmentRun, in order.
    GArray *segments; // Of SegmentTally, as far as the last that it visited.
    GArray *requests; // Of TracedRequest, in order.
    SiteTally *sites;
    uint32_t first_request; // In a numbering of all the trace's requests.
    unsigned lanes;
} WarpTrace;

typedef struct {
    uint64_t index, instructions;
    WarpTrace *warps;
    GArray *touches; // Of LineTouch.
} BlockTrace;

typedef struct {
    uint64_t address, bytes;
} TraceArray;

typedef struct {
    const MachineCode *code;
    double blocks;           // Of the launch.
    unsigned warps, threads; // Of a block.
    char *declined;          // A clause that says why the rest is of no use; or NULL.
    uint64_t instructions;   // That the simulator ran for it.

    GArray *sampled;  // Of BlockTrace, in the grid's order.
    GArray *segments; // Of TraceSegment.
    GArray *lines;    // Of TraceLine, in order.
    GArray *sites;    // Of AccessSite.
    int32_t *site_of; // For each machine instruction, or NO_INDEX.
    GArray *arrays;   // Of TraceArray: the allocations that were reached.
    GArray *places;   // Of SimPlace, whose files are the module's. The first is "unknown".
    uint32_t request_count;
} KernelTrace;

// Runs a few blocks, and leaves memory as it was. `code` and the module must outlive the trace. A
// block that takes more than `most_instructions` has it declined. Never NULL.
KernelTrace *kernel_trace_new(SimMemory *memory, SimModule *module, const SimKernel *kernel,
                              const SimLaunch *launch, const MachineCode *code,
                              uint64_t most_instructions);
void kernel_trace_free(KernelTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KernelTrace, kernel_trace_free)

// How far the mean length of the sampled blocks may be from that of all, as a share of it.
double trace_sampling_error(const KernelTrace *trace);
// NULL for a line of a function that never ran.
const TraceLine *trace_line_of(const KernelTrace *trace, int ptx_line);
// All zeros for a segment that the warp never reached.
SegmentTally warp_tally(const WarpTrace *warp, int32_t segment);

static inline const TraceSegment *trace_segment(const KernelTrace *trace, int32_t segment) {
    return &g_array_index(trace->segments, TraceSegment, segment);
}

static inline const BlockTrace *trace_block(const KernelTrace *trace, unsigned index) {
    return &g_array_index(trace->sampled, BlockTrace, index);
}

static inline const AccessSite *trace_site(const KernelTrace *trace, unsigned index) {
    return &g_array_index(trace->sites, AccessSite, index);
}
