// The state of a running launch. A LaunchJob is shared by its Machines, one for each host thread.
#pragma once

#include "sim/code.h"
#include "sim/machine/lanes.h"
#include "sim/machine/request.h"
#include "sim/machine/vector_clock.h"

#include <setjmp.h>

enum { MOST_WARPS = 32, BARRIER_COUNT = 16, MOST_BYPASSES = 8 };
enum { MOST_PLACES = 1 << 13 }; // That a race can name.

typedef struct LaneSignals LaneSignals;
typedef struct WarpInputs WarpInputs;
typedef struct Trial Trial;
typedef struct Choices Choices;
typedef struct Partials Partials;
typedef struct AtomicSum AtomicSum;

// ---- Functions ----

typedef struct Tally Tally;

// What a machine remembers of one op.
typedef struct {
    MemoryView *view;
    Shape *shape;
    Tally *tally;
    uint64_t last_address;
    unsigned shared;     // Which of the block's arrays it reached last, if `view` is NULL.
    bool repeats;        // It is a load that repeat.h may serve.
    bool counts_quickly; // Its line is its own, and there is nothing to count but traffic.
} OpSite;

typedef struct {
    uint64_t runs, lanes;
} SegmentCount;

// What a machine keeps for one function.
typedef struct {
    const Code *code;
    OpSite *sites;
    SegmentCount *counts;
    uint32_t *rounds; // For each traced warp and op.
    struct Frame *spare;
} Routine;

// The unwritten bits of one register.
typedef struct {
    uint32_t lanes;
    uint64_t bits[SIM_LANES];
    UnwrittenOrigin origins[SIM_LANES];
} Taint;

// One call, by some lanes of a warp.
typedef struct Frame {
    struct Frame *parent;
    Routine *routine;
    const Code *code;
    char *registers;
    Taint **taints;    // By vector; NULL until one is needed.
    unsigned tainted;  // How many registers have unwritten bits now.
    uint32_t choosing; // The lanes that are between a branch of choice.h and its join.
    Choices *choices;
    uint32_t lanes; // Those that have not left it.
    uint32_t call;  // The parent's segment.
    uint32_t place; // The user's line that led here.
    uint32_t depth, stack_start;
    uint64_t path; // A hash of the calls that led here.
    bool result_used;
} Frame;

// ---- Warps and blocks ----

typedef enum { READY, YIELDED, AT_BARRIER, AT_COLLECTIVE } StrandState;

// Lanes that are at the same place in the same call.
typedef struct {
    Frame *frame;
    uint32_t at, mask;
    StrandState state;
    uint32_t barrier; // Its number; or the lanes that a collective wants.
} Strand;

typedef struct {
    uint32_t one, other, place;
} Parting;

// Where a thread is, or was.
typedef struct {
    const Code *code;
    uint32_t segment, place;
    uint64_t path;
    unsigned thread;
} Spot;

// Lanes that have gone round some waits since their last barrier.
typedef struct {
    Spot branch;
    uint64_t waits;
    uint32_t lanes;
} Bypass;

typedef struct {
    _Alignas(64) uint32_t special[WARP_VECTORS][SIM_LANES];
    unsigned index;
    uint32_t all, live; // Its lanes, and those that have not exited.
    bool started;
    Strand strands[SIM_LANES];
    unsigned strand_count;
    uint32_t arrived[BARRIER_COUNT];
    uint64_t cycles, waited; // What the clock reads, and how much of that was skipped.
    int traced;              // Its index among the traced warps, or -1.
    uint32_t traced_place, traced_mask, steps;

    // Stacks are interleaved a word at a time, as on a GPU.
    uint32_t *stack;
    uint8_t *stack_unwritten; // Four bits for each word.
    uint32_t stack_bytes;
    GArray *copies; // cp.async that has not been waited for.

    Parting partings[SIM_LANES];
    unsigned parting_count;
    Bypass bypasses[MOST_BYPASSES];
    unsigned bypass_count;

    // An access is stamped with its warp's clock. One stamped below these bounds came before.
    uint32_t clock, synced;
    uint32_t knows_warp[MOST_WARPS];
    uint32_t (*knows_lane)[SIM_LANES]; // NULL until part of the warp synchronises.
    LaneSignals *signals;              // NULL until it has a part in a fence, a flag or a lock.
    WarpInputs *inputs;
    bool stamped, fenced;
} Warp;

typedef struct {
    uint32_t warps; // Those whose lanes have all arrived.
    uint32_t expected_warps;
    unsigned threads, votes;
    Spot first;
    const Frame *first_frame;
    Spot late;        // Where one of its threads went round it before coming to it.
    bool some_prompt; // One has not.
    uint32_t knows_warp[MOST_WARPS];
} Barrier;

typedef struct {
    uint32_t (*special)[SIM_LANES]; // And then the arguments.
    uint64_t ordinal;               // Its place in the order of running.
    uint64_t instructions;
    Warp *warps;
    uint32_t live_warps, ready_warps;
    MemoryView *shared;
    Barrier barriers[BARRIER_COUNT];
    uint32_t open_barriers, barrier_clock;
    bool out_of_clocks, bypasses_lost;
    unsigned strays;          // How many lanes have been out of bounds.
    unsigned polls;           // Of global memory, in vain.
    Spot waiting;             // Where it last polled.
    uint32_t bypassing_warps; // Those with lanes that have bypassed a wait and exited.
    GHashTable *mailboxes;    // What its threads have released to each other, by address.
    bool signalling;          // Some warp has `signals`,
    bool has_news;            // which have changed since the last barrier.
    bool listened;            // A thread has read a flag, or an atomic's result.
    Partials *partials;       // NULL unless they are being followed.
} Block;

// ---- The launch ----

typedef struct {
    const Program *program;
    const Code *kernel;
    const SimLaunch *launch;
    unsigned warp_count, threads;
    const uint64_t *sample; // Linear block indices, by ordinal; NULL when all run in order.
    char *arguments;
    Array argument_array;
    Array *shared;          // The shared arrays that the kernel can reach,
    uint64_t *shared_bases; // their addresses,
    uint8_t *shared_shifts; // their granules,
    unsigned shared_count;
    uint16_t *shared_numbers;              // and the index + 1 among those of each of the module's.
    uint64_t grid_workspace, grid_barrier; // The addresses that cooperative groups use.
    uint64_t planned;                      // How many blocks are to run.

    GMutex lock;
    GPtrArray *watches;
    GPtrArray *heap_made, *heap_freed; // Of Allocation.
    uint64_t heap_bytes;
    unsigned heap_shift;
    bool undoable;   // Writes are logged, so that the launch can start again.
    bool may_spread; // Blocks may yet be spread over threads.
    bool spread;     // They are now.
    bool watch_all;  // Too much was lost on guessing how buffers are used.
    _Atomic bool follows_inputs, keeps_readers; // What an earlier attempt turned out to need.
    const Trial *trial;                         // NULL but for a run in another order.
    _Atomic bool follows_addresses;             // See taint_address.
    uint8_t unwritten_byte; // What a load finds in unwritten memory; 0 for what is there.
    _Atomic bool stop;
    _Atomic uint64_t instructions; // As far as machines have reported them.
} LaunchJob;

// What is known of a line's reads.
enum {
    LINE_READ_EARLY = 1,     // One raced with a write that came after it,
    LINE_READ_LATE = 2,      // or before it.
    LINE_PEEKS = 4,          // One led to an atomic on the same word,
    LINE_RETRIES = 8,        // which was a compare-and-swap.
    LINE_SAW_OTHER = 16,     // A trial gave one another value,
    LINE_SAW_UNWRITTEN = 32, // or one that nothing had written.
};

typedef enum { RUNNING, FAULTED, AGAIN, AGAIN_IN_ORDER, STOPPED } AttemptOutcome;

typedef struct {
    SimLanes lanes; // First, so that a meaning can find its machine.
    MemoryRequest request;
    LaunchJob *job;
    Block *block;
    Warp *warp;
    Strand *strand;
    Frame *frame;
    const Segment *segment;
    const SimOp *op;
    bool hazards, counts, leads;
    SimWidth width;

    uint64_t instructions, checkpoint, turn_start, strand_start, reported;
    uint32_t horizon; // The running strand gives way when it reaches this segment.
    uint64_t progress, progress_seen;
    unsigned spins;
    bool polled;
    uint64_t overtime; // When to stop looking for the outermost loop of an endless block.
    Spot outermost;
    uint64_t outermost_rank;

    Routine **routines;
    GPtrArray *routine_list, *frames, *blocks, *spare_blocks, *waiting;
    uint64_t held_bytes;
    GHashTable *views; // By Allocation.
    MemoryView arguments;

    GHashTable *mailboxes; // What has been released to the whole device, by address.
    VectorClock *before_grid_barrier;
    bool passed_lock; // A thread has taken a lock that another had held.
    bool follows_inputs, keeps_readers;
    GHashTable *more_readers; // Arrays of records, by the address of their granule's first.
    unsigned kept_readers;
    GHashTable *late_writes; // These two are reorder.h's.
    GArray *other_values;
    uint8_t line_marks[MOST_PLACES];
    GHashTable *origins; // Of unwritten values that were stored, by host address.
    GArray *spills;
    AtomicSum *sums;
    GArray *found;
    bool steered, used_unwritten, followed_address;
    bool unchecked; // A block outran its clocks.
    bool stalled;   // Its fault is that blocks wait for each other in vain.

    SimCounts *lines; // By place.
    GHashTable *tallies;
    GArray *steps;
    GString *output;
    GArray *output_marks, *deferred;
    uint64_t blocks_run, blocks_started, global_atomics;

    jmp_buf escape;
    AttemptOutcome outcome;
    SimFault fault; // It owns the message.
} Machine;

SIM_INLINE Machine *machine_of(SimLanes *lanes) {
    return (Machine *)lanes;
}

SIM_INLINE const Note *machine_note(const Machine *machine) {
    const Code *code = machine->frame->code;
    return &code->notes[machine->op - code->ops];
}

SIM_INLINE OpSite *machine_site(const Machine *machine) {
    return &machine->frame->routine->sites[machine->op - machine->frame->code->ops];
}

SIM_INLINE uint32_t machine_place(const Machine *machine) {
    uint32_t place = machine_note(machine)->place;
    return place ? place : machine->frame->place;
}

SIM_INLINE unsigned machine_thread(const Machine *machine, unsigned lane) {
    return machine->warp->index * SIM_LANES + lane;
}

// An address that no other block's shared memory has.
SIM_INLINE uint64_t machine_word(const Machine *machine, uint64_t address) {
    if (window_of(address) != WINDOW_SHARED) return address;
    return address | (machine->block->ordinal & 0xffffff) << 32;
}

SIM_INLINE void *address_key(uint64_t address) {
    return GSIZE_TO_POINTER(address); // NOLINT(performance-no-int-to-ptr)
}

SIM_INLINE bool machine_result_used(const Machine *machine) {
    ResultUse use = machine_note(machine)->result;
    return use == RESULT_USED || (use == RESULT_RETURNED && machine->frame->result_used);
}

SIM_INLINE void machine_set_mask(Machine *machine, uint32_t mask) {
    SimLanes *lanes = &machine->lanes;
    if (mask == lanes->mask) return;
    lanes->mask = mask;
    if (mask == SIM_ALL_LANES) return;
    FOR_EACH_LANE (i) lanes->keep32[i] = mask & lane_bits[i] ? UINT32_MAX : 0;
    FOR_EACH_LANE (i) lanes->keep64[i] = mask & wide_lane_bits[i] ? UINT64_MAX : 0;
}

// Makes a strand of the current warp the one whose registers and place the machine sees.
SIM_INLINE void machine_enter(Machine *machine, Strand *strand) {
    machine->strand = strand;
    machine->frame = strand->frame;
    machine->segment = &strand->frame->code->segments[strand->at];
    machine->op = machine->segment->end;
    machine->lanes.banks[SIM_BANK_FRAME] = strand->frame->registers;
    machine->lanes.banks[SIM_BANK_CONSTANT] = strand->frame->code->constants;
    machine_set_mask(machine, strand->mask);
}

SIM_INLINE void machine_enter_warp(Machine *machine, Warp *warp) {
    machine->warp = warp;
    machine->lanes.banks[SIM_BANK_WARP] = (char *)warp->special;
}

uint64_t job_block_index(const LaunchJob *job, uint64_t ordinal);
SimThread job_thread(const LaunchJob *job, uint64_t ordinal, unsigned thread);
SimPlace job_place(const LaunchJob *job, uint32_t place);
SimDim dim_of(SimDim shape, uint64_t linear);
Spot machine_spot(const Machine *machine, unsigned lane);

// These leave the running block by `escape`.
G_GNUC_NORETURN void machine_leave(Machine *machine, AttemptOutcome outcome);
G_GNUC_NORETURN void machine_fault(Machine *machine, SimFaultKind kind, unsigned lane,
                                   const char *format, ...) G_GNUC_PRINTF(4, 5);
G_GNUC_NORETURN void machine_fault_at(Machine *machine, SimFaultKind kind, const Spot *spot,
                                      const char *message);
// Starts the launch again on one thread, unless it can only ever be on one.
void machine_need_order(Machine *machine);
// Zeroed memory that costs nothing until it is touched. A fault if there is none.
void *machine_reserve(Machine *machine, uint64_t bytes);
// Accounts for registers and stacks. Past a limit it is a fault.
void machine_hold(Machine *machine, uint64_t bytes);
G_GNUC_NORETURN void machine_misaligned(Machine *machine, unsigned lane);
