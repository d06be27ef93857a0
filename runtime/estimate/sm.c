#include "estimate/sm.h"

enum { SCHEDULERS = 4, COPY_GROUPS = 8 };

// How far ahead of each unit work may queue before it holds up what comes before it. These only
// bound the queues, and the time hardly depends on them.
enum { PIPE_QUEUE_CYCLES = 16, L1_QUEUE_CYCLES = 64, FAR_QUEUE_CYCLES = 1500 };
enum { DRAM_LOAD_WINDOW_CYCLES = 2000 };
static const double MOST_DRAM_LOAD = 0.9;

static const uint8_t pipes[SASS_KIND_COUNT] = {
    [SASS_UNKNOWN] = UNIT_INTEGER,
    [SASS_INTEGER] = UNIT_INTEGER,
    [SASS_MULTIPLY] = UNIT_MULTIPLY,
    [SASS_WIDE_MULTIPLY] = UNIT_MULTIPLY,
    [SASS_FLOAT] = UNIT_FLOAT,
    [SASS_HALF] = UNIT_FLOAT,
    [SASS_DOUBLE] = UNIT_DOUBLE,
    [SASS_SPECIAL] = UNIT_SPECIAL,
    [SASS_CONVERT_DOUBLE] = UNIT_SPECIAL,
    [SASS_TENSOR_HALF] = UNIT_TENSOR,
    [SASS_TENSOR_LONG_HALF] = UNIT_TENSOR,
    [SASS_TENSOR_TF32] = UNIT_TENSOR,
    [SASS_TENSOR_BYTE] = UNIT_TENSOR,
    [SASS_TENSOR_DOUBLE] = UNIT_TENSOR,
};

typedef struct {
    const ReplayStep *step, *last_step;
    const MachineOp *op;
    const RequestCost *request;
    double weight; // Of its step; 0 before it starts, at a barrier and after it ends.
    double boards[SASS_SCOREBOARDS];
    uint32_t board_places[SASS_SCOREBOARDS];
    double last_load; // Global loads come back in order.
    double copies, copy_groups[COPY_GROUPS];
    unsigned copy_group_count, slot, scheduler;
} SmWarp;

// The room for one block.
typedef struct {
    unsigned live, waiting_count;
    uint32_t waiting;
    guint number; // Of the block that is in it.
} SmSlot;

typedef struct {
    double time;
    SmWarp *warp;
} ReadyWarp;

typedef struct {
    const SmWork *work;
    const CardProfile *card;
    unsigned warps_a_block;
    SmWarp *warps;
    SmSlot *slots;
    ReadyWarp *ready; // A heap.
    unsigned ready_count;
    guint started;
    double next_start;

    double free_at[UNIT_COUNT][SCHEDULERS], busy[UNIT_COUNT][SCHEDULERS];
    double dram_work, dram_work_at; // Lately, and when that was last brought up to date.

    // A cycle here stands for as many as the running warps' rounds do, on average.
    double now, weights, last_weight;
    unsigned running;
    SmOutcome outcome;
} Multiprocessor;

// ---- Ready warps, and time ----

static bool is_earlier(ReadyWarp a, ReadyWarp b) {
    return a.time < b.time;
}

static void make_ready(Multiprocessor *sm, SmWarp *warp, double time) {
    ReadyWarp added = {time, warp};
    unsigned at = sm->ready_count++;
    for (; at && is_earlier(added, sm->ready[(at - 1) / 2]); at = (at - 1) / 2)
        sm->ready[at] = sm->ready[(at - 1) / 2];
    sm->ready[at] = added;
}

static void replace_first(Multiprocessor *sm, ReadyWarp moved) {
    unsigned at = 0;
    for (unsigned child; (child = 2 * at + 1) < sm->ready_count; at = child) {
        child += child + 1 < sm->ready_count && is_earlier(sm->ready[child + 1], sm->ready[child]);
        if (is_earlier(moved, sm->ready[child])) break;
        sm->ready[at] = sm->ready[child];
    }
    sm->ready[at] = moved;
}

static void remove_first(Multiprocessor *sm) {
    sm->ready_count--;
    replace_first(sm, sm->ready[sm->ready_count]);
}

static void set_weight(Multiprocessor *sm, SmWarp *warp, double weight) {
    if (weight == warp->weight) return;
    sm->running += (unsigned)(weight > 0) - (unsigned)(warp->weight > 0);
    sm->weights += weight - warp->weight;
    sm->last_weight = sm->running ? sm->weights / sm->running : 1;
    warp->weight = weight;
}

static void pass_time(Multiprocessor *sm, double until) {
    if (until <= sm->now) return;
    sm->outcome.cycles += (until - sm->now) * sm->last_weight;
    sm->now = until;
}

// ---- Blocks and barriers ----

static void start_block(Multiprocessor *sm, unsigned slot, double earliest) {
    const CardProfile *card = sm->card;
    const SmWork *work = sm->work;
    double start = MAX(earliest, sm->next_start);
    // Where the rounds that are kept stand for many, so does the gap.
    double gap = card->block_start_ns * card->cycles_per_ns * work->traffic->placement.sharers;
    sm->next_start = start + gap / sm->last_weight;
    sm->outcome.starts[sm->started] = sm->outcome.cycles + (start - sm->now) * sm->last_weight;
    sm->slots[slot] = (SmSlot){.number = sm->started};
    // Blocks that fill the schedulers evenly do not all have their first warp on the same one.
    unsigned turn = sm->warps_a_block % SCHEDULERS ? 0 : slot;
    const WarpReplay *replays = &work->replays[work->blocks[sm->started++] * sm->warps_a_block];
    for (unsigned i = 0; i < sm->warps_a_block; i++) {
        const ReplayStep *steps = (const ReplayStep *)replays[i].steps->data;
        unsigned number = slot * sm->warps_a_block + i;
        g_assert(replays[i].steps->len); // Every warp runs the kernel's first basic block.
        sm->warps[number] = (SmWarp){.step = steps,
                                     .last_step = steps + replays[i].steps->len - 1,
                                     .op = steps->block->ops,
                                     .request = (const RequestCost *)replays[i].requests->data,
                                     .slot = slot,
                                     .scheduler = (number + turn) % SCHEDULERS};
        sm->slots[slot].live++;
        make_ready(sm, &sm->warps[number], start + i * card->warp_start_cycles);
    }
}

// When the warp's next instruction has its operands. The wait is the fault of what it waits for.
static double await_operands(Multiprocessor *sm, const SmWarp *warp, double time) {
    for (unsigned waits = warp->op->sass.waits; waits; waits &= waits - 1) {
        int board = __builtin_ctz(waits);
        if (warp->boards[board] <= time) continue;
        sm->outcome.delays[warp->board_places[board]] +=
            (warp->boards[board] - time) * warp->weight;
        time = warp->boards[board];
    }
    return time;
}

static void release_if_all_came(Multiprocessor *sm, unsigned number, double time) {
    SmSlot *slot = &sm->slots[number];
    if (!slot->waiting_count || slot->waiting_count < slot->live) return;
    for (; slot->waiting; slot->waiting &= slot->waiting - 1) {
        SmWarp *warp =
            &sm->warps[number * sm->warps_a_block + (unsigned)__builtin_ctz(slot->waiting)];
        set_weight(sm, warp, warp->step->weight);
        make_ready(sm, warp, await_operands(sm, warp, time));
    }
    slot->waiting_count = 0;
}

static void wait_at_barrier(Multiprocessor *sm, SmWarp *warp, double time) {
    SmSlot *slot = &sm->slots[warp->slot];
    slot->waiting |= 1u << (unsigned)(warp - sm->warps) % sm->warps_a_block;
    slot->waiting_count++;
    set_weight(sm, warp, 0);
    release_if_all_came(sm, warp->slot, time);
}

static void end_warp(Multiprocessor *sm, SmWarp *warp, double time) {
    unsigned number = warp->slot;
    set_weight(sm, warp, 0);
    sm->slots[number].live--;
    release_if_all_came(sm, number, time);
    if (!sm->slots[number].live && sm->started < sm->work->block_count)
        start_block(sm, number, time + sm->card->block_turnaround_cycles / sm->last_weight);
}

// ---- Instructions ----

// Queues for a unit, and gives the time at which it is served.
static double occupy(Multiprocessor *sm, const SmWarp *warp, SmUnit unit, double time,
                     double cycles) {
    unsigned own = unit < UNIT_BARRIER ? warp->scheduler : 0;
    double start = MAX(time, sm->free_at[unit][own]);
    sm->free_at[unit][own] = start + cycles;
    sm->busy[unit][own] += cycles * warp->weight;
    sm->outcome.demands[warp->op->place][unit] += cycles * warp->weight;
    return start;
}

// From 0 to 1, and the same for the same key.
static double scramble(uint64_t key) {
    key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9u;
    key = (key ^ key >> 27) * 0x94d049bb133111ebu;
    return (double)(key >> 40) / (1 << 24);
}

// The queues of the card's memory grow long well before it is fully busy.
static double dram_queue_cycles(Multiprocessor *sm, double time, double cycles) {
    double passed = MAX(time - sm->dram_work_at, 0);
    sm->dram_work = sm->dram_work / (1 + passed / DRAM_LOAD_WINDOW_CYCLES) + cycles;
    sm->dram_work_at += passed;
    double load = MIN(sm->dram_work / DRAM_LOAD_WINDOW_CYCLES, MOST_DRAM_LOAD);
    return sm->work->traffic->dram_queue_cycles * load / (1 - load);
}

// Some pages are further than others, and a request waits for the furthest of its lines.
static double dram_latency(const Multiprocessor *sm, const SmWarp *warp,
                           const RequestCost *request) {
    uint64_t block = sm->slots[warp->slot].number;
    double distance = scramble(block << 16 | request->page);
    distance = 1 - (1 - distance) * 2 / (1 + request->lines);
    return sm->card->dram_latency_cycles + (2 * distance - 1) * sm->card->dram_spread_cycles;
}

static void note_cause(Multiprocessor *sm, const SmWarp *warp, const RequestCost *request) {
    SassKind kind = warp->op->sass.kind;
    bool is_atomic = kind == SASS_ATOMIC || kind == SASS_SWAP_SHARED || warp->step->block->retries;
    if (!is_atomic && request->space != SIM_SPACE_SHARED) return;
    double *parts = is_atomic ? sm->outcome.of_atomics : sm->outcome.of_shared;
    for (MemoryStage stage = 0; stage < STAGE_DRAM; stage++)
        parts[UNIT_L1 + stage] += request->cycles[stage] * warp->weight;
}

// Sends a request on from L1, and gives the time at which its data is back.
static double go_beyond_l1(Multiprocessor *sm, const SmWarp *warp, const RequestCost *request,
                           double left_l1) {
    const CardProfile *card = sm->card;
    double served[STAGE_COUNT] = {left_l1};
    for (MemoryStage stage = STAGE_PORT; stage < STAGE_COUNT; stage++) {
        served[stage] = served[stage - 1];
        if (request->cycles[stage] > 0)
            served[stage] =
                occupy(sm, warp, UNIT_L1 + stage, served[stage], request->cycles[stage]);
    }
    double *l1_free = &sm->free_at[UNIT_L1][0];
    *l1_free = MAX(*l1_free, served[STAGE_PORT] - L1_QUEUE_CYCLES);
    *l1_free = MAX(*l1_free, served[STAGE_DRAM] - FAR_QUEUE_CYCLES);
    double queueing = 0;
    if (request->cycles[STAGE_DRAM] > 0 || request->past_l2 > 0)
        queueing = dram_queue_cycles(sm, left_l1, request->cycles[STAGE_DRAM]);
    // Warps of one block that want the same page fare alike.
    double draw = scramble(~((uint64_t)sm->slots[warp->slot].number << 16 | request->page));
    if (draw < request->past_l2)
        return MAX(served[STAGE_DRAM], left_l1 + queueing) + dram_latency(sm, warp, request);
    if (warp->op->sass.kind == SASS_ATOMIC) return served[STAGE_HOT] + card->atomic_latency_cycles;
    if (draw < request->past_l1) return served[STAGE_L2] + card->l2_latency_cycles;
    return left_l1 + card->l1_latency_cycles;
}

// When an instruction has read its operands, has its result, and lets the warp go on.
typedef struct {
    double read, done, goes_on;
} OpTimes;

static OpTimes access_memory(Multiprocessor *sm, SmWarp *warp, double issued) {
    const CardProfile *card = sm->card;
    const RequestCost *request = warp->request++;
    if (request->space == SIM_SPACE_GENERIC) return (OpTimes){issued, issued, issued};
    double cycles = request->cycles[STAGE_L1];
    SmUnit unit = request->space == SIM_SPACE_CONSTANT ? UNIT_CONSTANT : UNIT_L1;
    double start = occupy(sm, warp, unit, issued, cycles), last_pass = start + cycles - 1;
    OpTimes times = {start + card->shared_latency_cycles / 2, .goes_on = start - L1_QUEUE_CYCLES};
    note_cause(sm, warp, request);
    if (request->space == SIM_SPACE_CONSTANT) {
        times.done = last_pass + card->ops[SASS_LOAD_CONSTANT].latency_cycles;
    } else if (request->space == SIM_SPACE_SHARED) {
        times.done = last_pass + card->shared_latency_cycles;
    } else {
        times.done = go_beyond_l1(sm, warp, request, last_pass);
        SassKind kind = warp->op->sass.kind;
        if (kind == SASS_COPY) warp->copies = MAX(warp->copies, times.done);
        if (warp->op->sass.result_board < SASS_SCOREBOARDS)
            times.done = warp->last_load = MAX(warp->last_load, times.done);
    }
    return times;
}

static OpTimes compute(Multiprocessor *sm, const SmWarp *warp, SassKind kind, double issued) {
    const PipeTiming *timing = &sm->card->ops[kind];
    double start =
        pipes[kind] ? occupy(sm, warp, pipes[kind], issued, timing->issue_cycles) : issued;
    bool is_queued = warp->op->sass.result_board < SASS_SCOREBOARDS;
    return (OpTimes){start + timing->issue_cycles, start + timing->latency_cycles,
                     is_queued ? start - PIPE_QUEUE_CYCLES : start};
}

static OpTimes execute(Multiprocessor *sm, SmWarp *warp, double issued) {
    const CardProfile *card = sm->card;
    const Sass *sass = &warp->op->sass;
    const LineCure *cure = &sm->work->cure;
    OpTimes times = {issued, issued, issued};
    if (sass_is_memory(sass)) return access_memory(sm, warp, issued);
    bool in_floats = cure->kind == CURE_DOUBLES && cure->place == warp->op->place;
    switch (sass->kind) {
    case SASS_DOUBLE: return compute(sm, warp, in_floats ? SASS_FLOAT : SASS_DOUBLE, issued);
    case SASS_CONVERT_DOUBLE: return in_floats ? times : compute(sm, warp, sass->kind, issued);
    case SASS_SHUFFLE:
        times.read = occupy(sm, warp, UNIT_L1, issued, card->ops[SASS_SHUFFLE].issue_cycles);
        times.done = times.read + card->ops[SASS_SHUFFLE].latency_cycles;
        times.goes_on = times.read - L1_QUEUE_CYCLES;
        sm->outcome.of_shared[UNIT_L1] += card->ops[SASS_SHUFFLE].issue_cycles * warp->weight;
        return times;
    case SASS_BARRIER:
        times.goes_on = occupy(sm, warp, UNIT_BARRIER, issued, card->barrier_warp_cycles) +
                        card->barrier_warp_cycles + card->barrier_cycles - sass->stall_cycles;
        return times;
    case SASS_FENCE: times.goes_on += card->ops[SASS_FENCE].latency_cycles; return times;
    case SASS_COMMIT_COPIES:
        times.done = warp->copy_groups[warp->copy_group_count++ % COPY_GROUPS] = warp->copies;
        return times;
    case SASS_AWAIT_COPIES:
        if (sass->groups < MIN(warp->copy_group_count, COPY_GROUPS))
            times.goes_on =
                warp->copy_groups[(warp->copy_group_count - 1 - sass->groups) % COPY_GROUPS];
        return times;
    default: return compute(sm, warp, sass->kind, issued);
    }
}

static void hold_board(SmWarp *warp, unsigned board, double until) {
    if (board >= SASS_SCOREBOARDS || until <= warp->boards[board]) return;
    warp->boards[board] = until;
    warp->board_places[board] = warp->op->place;
}

// Issues the first ready warp's instruction.
static void issue_next(Multiprocessor *sm) {
    SmWarp *warp = sm->ready[0].warp;
    double ready = sm->ready[0].time;
    const MachineOp *op = warp->op;
    const BasicBlock *block = warp->step->block;
    pass_time(sm, ready);
    set_weight(sm, warp, warp->step->weight);
    double slots = op->sass.issue_cycles;
    if (op->sass.kind == SASS_WIDE_MULTIPLY) slots = MAX(slots, sm->card->wide_multiply_slots);
    double issued = occupy(sm, warp, UNIT_ISSUE, ready, slots);
    OpTimes times = execute(sm, warp, issued);
    hold_board(warp, op->sass.operand_board, times.read);
    hold_board(warp, op->sass.result_board, times.done);
    double next = MAX(issued, times.goes_on) + op->sass.stall_cycles;
    bool ends_block = ++warp->op == block->ops + block->op_count;
    bool ends = ends_block && warp->step == warp->last_step;
    if (ends_block && !ends) {
        warp->op = (++warp->step)->block->ops;
        if (warp->step->block->start != block->end)
            next = MAX(next, issued + sm->card->branch_cycles);
    }
    sm->outcome.delays[op->place] += (next - ready) * warp->weight;
    if (!ends && op->sass.kind != SASS_BARRIER) {
        replace_first(sm, (ReadyWarp){await_operands(sm, warp, next), warp});
        return;
    }
    remove_first(sm);
    if (ends) {
        end_warp(sm, warp, next);
    } else {
        wait_at_barrier(sm, warp, next);
    }
}

SmOutcome sm_run(const SmWork *work) {
    const KernelTrace *trace = work->traffic->trace;
    const Placement *placement = &work->traffic->placement;
    unsigned slots = (unsigned)placement->resident, warps = slots * trace->warps;
    g_autofree SmWarp *all_warps = g_new0(SmWarp, warps);
    g_autofree SmSlot *all_slots = g_new0(SmSlot, slots);
    g_autofree ReadyWarp *ready = g_new0(ReadyWarp, warps + 1);
    Multiprocessor sm = {work,      placement->card, trace->warps,    all_warps,
                         all_slots, ready,           .last_weight = 1};
    sm.outcome.starts = g_new0(double, work->block_count);
    sm.outcome.demands = g_malloc0_n(trace->places->len, sizeof *sm.outcome.demands);
    sm.outcome.delays = g_new0(double, trace->places->len);
    for (unsigned slot = 0; slot < MIN(slots, work->block_count); slot++) start_block(&sm, slot, 0);
    while (sm.ready_count) issue_next(&sm);
    for (SmUnit unit = 0; unit < UNIT_COUNT; unit++) {
        for (unsigned i = 0; i < SCHEDULERS; i++) {
            pass_time(&sm, sm.free_at[unit][i]);
            sm.outcome.busy[unit] = MAX(sm.outcome.busy[unit], sm.busy[unit][i]);
        }
    }
    return sm.outcome;
}

void sm_outcome_clear(SmOutcome *outcome) {
    g_free(outcome->starts);
    g_free(outcome->demands);
    g_free(outcome->delays);
    *outcome = (SmOutcome){0};
}
