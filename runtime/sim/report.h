// What a simulated launch found: its fault, hazards, counts and trace.
#pragma once

#include "ptx/terms.h"
#include "sim/bytes.h"
#include "sim/race_cause.h"
#include "sim/value_facts.h"

typedef struct {
    uint32_t x, y, z;
} SimDim;

typedef struct {
    SimDim block, thread;
    unsigned warp, lane;
} SimThread;

typedef enum { SIM_LOAD, SIM_STORE, SIM_ATOMIC } SimAccess;

typedef struct {
    const char *name; // As in the source, or as the allocation was named; "" if unknown.
    SimSpace space;
    uint64_t address; // Of a global allocation, to tell which buffer it is.
    uint64_t bytes;
    unsigned element_bytes;
    // Of an array of arrays, where debug PTX gives them: all but the first, from the last back.
    uint32_t extents[SIM_INNER_EXTENTS];
} SimArray;

// ---- Counts ----

// A request is one warp's instruction. `units` are sectors of global and local memory, and
// wavefronts of shared memory. `least` is what the same distinct bytes would need side by side.
typedef struct {
    uint64_t requests, units, least;
} SimTraffic;

typedef struct {
    uint64_t instructions;      // Of warps.
    uint64_t lane_instructions; // Divide by `instructions` for the active lanes.
    SimTraffic global_load, global_store, shared_load, shared_store, local_load, local_store;
    uint64_t atomic_requests, atomic_lanes;
    uint64_t branches, divergent_branches; // Conditional ones, and those that parted the lanes.
    // Lanes that sat idle, summed over instructions, because a branch of this line parted them.
    uint64_t idle_lanes;
    uint64_t barriers, flops;
    uint64_t most_on_one_address; // Atomic operations by lanes. A maximum; keep it last.
} SimCounts;

// How one line uses one array in one way.
typedef struct {
    SimArray array;
    SimAccess access;
    SimTraffic traffic;
    unsigned access_bytes; // For each lane, after ptxas's merging.
    // From the request that was furthest above its least: the commonest distance between
    // neighbouring active lanes, and whether at least three quarters of them keep it.
    int64_t stride_bytes;
    bool regular;
    bool indexed_at_run_time; // Local memory only: the offset is no constant.
    // Atomics only. `combined` says that ptxas makes one operation of the lanes at one
    // address, and `most_on_one_address` then counts them once.
    uint64_t lanes, addresses, most_on_one_address;
    bool floating, combined;
} SimPattern;

typedef struct {
    SimPlace place;
    SimCounts counts;
    SimPattern *patterns;
    unsigned pattern_count;
} SimLine;

// ---- Hazards ----

typedef enum {
    SIM_RACE,
    SIM_UNINITIALISED,
    SIM_OUT_OF_BOUNDS,
    SIM_DIVERGENT_BARRIER,
    SIM_WARP_IN_STEP,
    SIM_BENIGN_RACE,
    SIM_UNUSED_RESULT,
    SIM_ROUNDING,
} SimHazardKind;

typedef struct {
    SimThread thread;
    SimPlace place;
    SimAccess access;
} SimParty;

typedef enum { SIM_BETWEEN_LANES, SIM_BETWEEN_WARPS, SIM_BETWEEN_BLOCKS } SimBetween;

typedef enum {
    SIM_USE_STORED,
    SIM_USE_BRANCH,
    SIM_USE_ADDRESS,
    SIM_USE_ATOMIC,
    SIM_USE_PRINTED
} SimUse;

// One for each kind, array and pair of lines: the first that a run in block order meets.
//
//   kind               at                              other
//   race, in step      the later access                the earlier one
//   uninitialised      the read of unwritten memory    where the value was used
//   out of bounds      the access                      none
//   divergent barrier  a thread that waits             one that waits elsewhere, or never came
//   unused result      the store of a partial result   none
//   rounding           the first atomic of the sum     none
typedef struct {
    SimHazardKind kind;
    SimParty at, other;
    bool has_other;
    SimArray array;
    int64_t index;                       // In elements; negative before the start.
    int64_t lowest_index, highest_index; // Out of bounds: over all the threads.
    uint64_t address;
    uint64_t times;     // How many warp instructions met it; 0 for a race.
    SimBetween between; // Races and barriers, as is the next.
    RaceCause race_cause;
    bool also_across_blocks; // A later case of a race within a block was between two blocks.
    ValueFate fate;          // Uninitialised. Here it is FATE_USED or FATE_UNUSED.
    IndexFacts facts;        // Out of bounds.
    SumFacts sum;            // Unused results, and rounding.
    SimUse use;              // Uninitialised.
    bool freed;              // Out of bounds: the allocation had been freed.
    bool hangs;      // Barriers: a GPU would wait for ever. The fault is then SIM_FAULT_DEADLOCK.
    bool warp_level; // Barriers: a __syncwarp, shuffle or vote, with this `mask`.
    uint32_t mask;
} SimHazard;

// Bytes of an allocation that a launch leaves holding what it made of unwritten values.
typedef struct {
    uint64_t address; // Of the allocation.
    SimBytes *bytes;
    // The `at.place` and the `array.address` of the hazard that read those values.
    SimPlace read;
    uint64_t read_address;
} SimSpill;

// ---- The trace of one warp ----

typedef enum { SIM_STEP_LINE, SIM_STEP_ACCESS, SIM_STEP_BRANCH, SIM_STEP_BARRIER } SimStepKind;

// Each warp's steps are together, in the order run. A SIM_STEP_LINE says that these lanes entered a
// line.
typedef struct {
    SimStepKind kind;
    unsigned traced; // Which of the launch's traced warps.
    SimPlace place;
    unsigned instruction; // Tells a line's several accesses and branches apart.
    unsigned round;       // How often the warp had run this instruction before.
    uint32_t mask;        // The active lanes.
    uint32_t taken;       // Branches: the lanes that went to `taken_place`.
    SimPlace taken_place, other_place;
    SimArray array; // Accesses: that of the first active lane.
    SimAccess access;
    unsigned access_bytes, units, least;
    // Bytes from the array's start, which is the start of a sector and of bank 0.
    int64_t offsets[SIM_LANES];
} SimStep;

// ---- Footprints ----

// The bytes of an allocation that a launch touched in one way.
typedef struct {
    SimBytes *bytes; // NULL if it touched none. The caller may steal them.
    // Of the first such access in block order: its line, and how many bytes each lane took.
    SimPlace place;
    unsigned access_bytes;
} SimTouch;

// An access that is out of bounds touches nothing.
typedef struct {
    SimArray array;                  // In global or constant memory.
    SimTouch read, written, updated; // By loads, by stores and by atomics.
} SimFootprint;

enum { SIM_AXIS_X = 1, SIM_AXIS_Y = 2, SIM_AXIS_Z = 4 };

// The axes of blockIdx and threadIdx that a kernel, or a function that it may call, names anywhere.
typedef struct {
    unsigned block, thread;
} SimAxes;

// ---- The report ----

typedef enum {
    SIM_FAULT_NONE,
    SIM_FAULT_LAUNCH,      // No GPU would take this shape.
    SIM_FAULT_UNSUPPORTED, // An instruction or an outside function that the simulator lacks.
    SIM_FAULT_ADDRESS,     // Far from any allocation. One just outside is only a hazard.
    SIM_FAULT_MISALIGNED,
    SIM_FAULT_ASSERT,
    SIM_FAULT_TRAP,
    SIM_FAULT_STACK,
    SIM_FAULT_DEADLOCK,
    SIM_FAULT_ENDLESS, // One block passed its limit, or waits for what cannot come.
    SIM_FAULT_LIMIT,   // The launch passed `max_instructions`.
    SIM_FAULT_MEMORY,  // The host has no room.
    SIM_FAULT_CANCELLED,
} SimFaultKind;

typedef struct {
    SimFaultKind kind;
    const char *message; // A sentence without the place.
    SimPlace place;
    int ptx_line;
    SimThread thread;
    uint64_t address;
} SimFault;

typedef struct {
    SimFault fault;
    uint64_t blocks, blocks_run;
    uint64_t instructions_run; // Never scaled, and kept even without counts.
    // With `counts`. Where blocks_run < blocks, all are already scaled up to the whole grid.
    SimCounts counts;
    SimLine *lines; // By file, then line.
    unsigned line_count;
    SimHazard *hazards;
    unsigned hazard_count;
    SimSpill *spills; // With `follows_values`.
    unsigned spill_count;
    bool races_unchecked; // Some block synchronised too often to be followed to its end.
    bool steered;         // With `hazards`: an unwritten value decided a branch or an address.
    // With `footprints`: of the blocks that ran, by address. What a kernel's malloc gave has none.
    SimFootprint *footprints;
    unsigned footprint_count;
    SimAxes axes;
    bool fences_system; // Its code has a fence that orders its stores for the host too.
    SimStep *steps;
    unsigned step_count;
    char *output; // What printf and assert wrote, in block order. Never NULL.
    bool output_cut;
    GStringChunk *strings;
} SimReport;

void sim_report_free(SimReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SimReport, sim_report_free)

void sim_counts_add(SimCounts *sum, const SimCounts *more);
// "race", "out-of-bounds" and the like.
const char *sim_hazard_id(SimHazardKind kind);
