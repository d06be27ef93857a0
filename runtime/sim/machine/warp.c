#include "sim/machine/warp.h"

#include "sim/machine/barrier.h"
#include "sim/machine/choice.h"
#include "sim/machine/collective.h"
#include "sim/machine/count.h"
#include "sim/machine/frame.h"
#include "sim/machine/limits.h"
#include "sim/machine/observe.h"
#include "sim/machine/outside.h"
#include "sim/machine/taint.h"
#include "sim/machine/trace.h"

enum { SPINS_BEFORE_YIELD = 3 };

static const uint32_t NO_HORIZON = UINT32_MAX;

// Compares where two strands are, in the innermost call that they share. A strand that is inside a
// call made from a segment is further on than one at that segment's start. Where `a` is in that
// shared call itself, `horizon` is the segment at which it would have caught up.
static bool is_behind(const Strand *a, const Strand *b, uint32_t *horizon) {
    const Frame *mine = a->frame, *theirs = b->frame;
    uint64_t my_place = 2ull * a->at, their_place = 2ull * b->at;
    while (mine != theirs) {
        if (mine->depth >= theirs->depth) {
            my_place = 2ull * mine->call + 1;
            mine = mine->parent;
        } else {
            their_place = 2ull * theirs->call + 1;
            theirs = theirs->parent;
        }
    }
    *horizon = mine == a->frame ? (uint32_t)((their_place + 1) / 2) : NO_HORIZON;
    return my_place < their_place;
}

static void remove_strand(Warp *warp, Strand *strand) {
    *strand = warp->strands[--warp->strand_count];
}

static Strand *choose_among_several(Machine *machine, Warp *warp) {
    Strand *best = NULL;
    uint32_t horizon;
    for (Strand *strand = warp->strands; strand < warp->strands + warp->strand_count; strand++)
        if (strand->state == READY && (!best || is_behind(strand, best, &horizon))) best = strand;
    for (unsigned i = warp->strand_count; best && i-- > 0;) {
        Strand *other = &warp->strands[i];
        if (other == best || other->state > YIELDED) continue;
        if (other->frame == best->frame && other->at == best->at) {
            best->mask |= other->mask;
            if (best == &warp->strands[warp->strand_count - 1]) best = other;
            remove_strand(warp, other);
        } else if (other->state == READY) {
            is_behind(best, other, &horizon);
            machine->horizon = MIN(machine->horizon, horizon);
        }
    }
    return best;
}

SIM_INLINE Strand *choose(Machine *machine, Warp *warp) {
    machine->horizon = NO_HORIZON;
    if (warp->strand_count != 1) return choose_among_several(machine, warp);
    return warp->strands[0].state == READY ? warp->strands : NULL;
}

// Moves some of the current strand's lanes to a new strand.
static void split(Machine *machine, uint32_t lanes, uint32_t at) {
    Warp *warp = machine->warp;
    Strand *strand = machine->strand;
    strand->mask &= ~lanes;
    warp->strands[warp->strand_count++] = (Strand){strand->frame, at, lanes};
    if (machine->counts) count_parting(machine, strand->mask, lanes);
}

// Whether a strand that is going round a loop should give way.
static bool should_yield(Machine *machine, uint32_t target) {
    if (machine->instructions >= machine->checkpoint && limits_check(machine, true, target))
        return true;
    if (!machine->polled) return false;
    machine->polled = false;
    machine->spins = machine->progress == machine->progress_seen ? machine->spins + 1 : 0;
    machine->progress_seen = machine->progress;
    if (machine->spins < SPINS_BEFORE_YIELD) return false;
    machine->spins = 0;
    machine->block->waiting = machine_spot(machine, first_lane(machine->strand->mask));
    return true;
}

static void move_strand(Machine *machine, Strand *strand, uint32_t from, uint32_t to) {
    strand->at = to;
    if (to <= from && should_yield(machine, to)) strand->state = YIELDED;
}

// Leaves the strand with only those lanes whose operand is the same as the first's, and gives that.
// The others stay at `at`, a segment that does nothing but leave the same way again.
static uint64_t keep_agreeing(Machine *machine, SimSlot slot) {
    Strand *strand = machine->strand;
    taint_use(machine, slot, SIM_USE_BRANCH);
    uint64_t value = slot_lane(&machine->lanes, slot, first_lane(strand->mask));
    LANES_WHERE(same, i, slot_lane(&machine->lanes, slot, i) == value);
    if (strand->mask & ~same) {
        if (machine->counts) machine->lines[machine_place(machine)].divergent_branches++;
        split(machine, strand->mask & ~same, strand->at);
        machine_set_mask(machine, strand->mask);
    }
    if (machine->counts) machine->lines[machine_place(machine)].branches++;
    return value;
}

static void take_table(Machine *machine) {
    Strand *strand = machine->strand;
    uint64_t index = keep_agreeing(machine, machine->op->slots[0]);
    if (index >= machine->segment->target_count)
        machine_fault(machine, SIM_FAULT_ADDRESS, first_lane(strand->mask),
                      "a branch's index is outside its table");
    move_strand(machine, strand, strand->at, machine->segment->targets[index]);
}

static void take_call(Machine *machine) {
    const Program *program = machine->job->program;
    const SimOp *op = machine->op;
    const FunctionCall *call = op->data;
    uint64_t function = (uint64_t)call->function;
    if (machine->instructions >= machine->checkpoint) limits_check(machine, false, 0);
    if (call->function < 0) {
        uint64_t address = keep_agreeing(machine, op->slots[op->outs + op->ins - 1]);
        function = (address - window_start(WINDOW_FUNCTION)) / FUNCTION_SPACING;
        if (function >= program->function_count || !program->addressed[function])
            machine_fault(machine, SIM_FAULT_ADDRESS, first_lane(machine->strand->mask),
                          "a thread calls through a pointer that is no device function's");
    }
    if (program->codes[function]) {
        frame_call(machine, program->codes[function]);
        return;
    }
    outside_call(machine, program->names[function]);
    machine->strand->at = machine->segment->next;
}

static void take_exit(Machine *machine) {
    Warp *warp = machine->warp;
    uint32_t lanes = machine->strand->mask;
    if (machine->instructions >= machine->checkpoint) limits_check(machine, false, 0);
    for (Frame *frame = machine->frame, *parent; frame; frame = parent) {
        parent = frame->parent;
        frame_leave(frame, lanes);
    }
    remove_strand(warp, machine->strand);
    warp->live &= ~lanes;
    if (!warp->live) machine->block->live_warps &= ~(1u << warp->index);
    machine->progress++;
    barrier_after_exit(machine);
}

static void run_ops_closely(Machine *machine, const Segment *segment) {
    bool traced = machine->warp->traced >= 0;
    for (const SimOp *op = segment->ops;; op++) {
        machine->op = op;
        if (traced && (op != segment->end || segment->exit != EXIT_JUMP)) trace_line(machine);
        if (op == segment->end) return;
        if (machine->frame->tainted) taint_flow(machine);
        op->run(op, &machine->lanes);
    }
}

SIM_INLINE void run_ops(Machine *machine, const Frame *frame, const Segment *segment) {
    const SimOp *op = segment->ops, *end = segment->end;
    for (; op != end; op++) {
        machine->op = op;
        if (G_UNLIKELY(frame->tainted)) taint_flow(machine);
        op->run(op, &machine->lanes);
    }
    machine->op = end;
}

// The lanes that take a branch.
SIM_INLINE uint32_t decide(Machine *machine, const Segment *segment, uint32_t mask) {
    const uint32_t *condition = sim_slot(&machine->lanes, segment->end->slots[0]);
    uint32_t taken = 0;
    FOR_EACH_LANE (i) taken |= lane_bits[i] & condition[i];
    taken = (taken ^ segment->end->mode) & mask;
    const Taint *taint = taint_of(machine->frame, segment->end->slots[0], mask);
    if (taint && !choice_begin(machine, taint))
        taint_use(machine, segment->end->slots[0], SIM_USE_BRANCH);
    if (segment->guard) return taken;
    if (machine->hazards && (segment->bypasses[0] || segment->bypasses[1])) {
        barrier_note_bypass(machine, mask & ~taken, segment->bypasses[0]);
        barrier_note_bypass(machine, taken, segment->bypasses[1]);
    }
    if (machine->counts) {
        SimCounts *line = &machine->lines[machine_place(machine)];
        line->branches++;
        line->divergent_branches += taken && taken != mask;
    }
    if (machine->warp->traced >= 0) trace_branch(machine, taken);
    return taken;
}

// Runs the current strand through jumps and branches, as long as it stays whole and earliest. The
// segment whose way out is left to take, or NULL.
SIM_INLINE const Segment *run_strand(Machine *machine, Strand *strand, uint32_t *parted) {
    const Frame *frame = strand->frame;
    const Segment *segments = frame->code->segments;
    SegmentCount *counts = machine->counts ? frame->routine->counts : NULL;
    uint32_t at = strand->at, mask = strand->mask, active = lane_count(mask);
    bool traced = machine->warp->traced >= 0, observed = machine->job->launch->observer;
    for (;;) {
        const Segment *segment = machine->segment = &segments[at];
        if (G_UNLIKELY(frame->choosing & mask)) choice_arrive(machine, at);
        if (G_UNLIKELY(observed)) observe_visit(machine, at, mask);
        if (traced)
            run_ops_closely(machine, segment);
        else
            run_ops(machine, frame, segment);
        machine->instructions += segment->instructions;
        if (counts) {
            counts[at].runs++;
            counts[at].lanes += active;
            if (segment->called.instructions)
                count_share(&machine->lines[frame->place], &segment->called,
                            (SegmentCount){1, active});
        }
        uint32_t next = segment->next;
        if (segment->exit == EXIT_BRANCH) {
            uint32_t taken = decide(machine, segment, mask);
            if (taken == mask) next = segment->taken;
            if (taken != mask) *parted = taken;
        }
        if (segment->exit > EXIT_BRANCH || *parted) {
            strand->at = at;
            return segment;
        }
        if (next <= at && (machine->polled || machine->instructions >= machine->checkpoint) &&
            should_yield(machine, next))
            strand->state = YIELDED;
        at = next;
        if (at >= machine->horizon || strand->state != READY) {
            strand->at = at;
            return NULL;
        }
    }
}

static void take_both_ways(Machine *machine, const Segment *segment, uint32_t taken) {
    Strand *strand = machine->strand;
    uint32_t at = strand->at;
    split(machine, taken, segment->taken);
    move_strand(machine, strand, at, segment->next);
    move_strand(machine, &machine->warp->strands[machine->warp->strand_count - 1], at,
                segment->taken);
}

// A loop's only way back may be from a barrier or a shuffle, and it must meet the limits too.
static void check_way_back(Machine *machine, const Segment *segment) {
    if (segment->next <= machine->strand->at && machine->instructions >= machine->checkpoint)
        limits_check(machine, true, segment->next);
}

SIM_WIDE(run_strands, (Machine * machine, Warp *warp), (machine, warp)) {
    for (Strand *strand; (strand = choose(machine, warp));) {
        uint64_t before = machine->instructions;
        uint32_t parted = 0;
        machine_enter(machine, strand);
        const Segment *segment = run_strand(machine, strand, &parted);
        if (machine->counts && strand->mask != warp->all)
            count_idle(machine, strand->mask, machine->instructions - before);
        if (segment && segment->exit >= EXIT_BARRIER) check_way_back(machine, segment);
        switch (segment ? (Exit)segment->exit : EXIT_JUMP) {
        case EXIT_JUMP: break;
        case EXIT_BRANCH: take_both_ways(machine, segment, parted); break;
        case EXIT_TABLE: take_table(machine); break;
        case EXIT_CALL: take_call(machine); break;
        case EXIT_RETURN: (strand->frame->parent ? frame_return : take_exit)(machine); break;
        case EXIT_THREAD: take_exit(machine); break;
        case EXIT_BARRIER: barrier_arrive(machine); break;
        case EXIT_COLLECTIVE:
            if (!collective_arrive(machine)) collective_resolve(machine);
            break;
        }
    }
}

bool warp_run(Machine *machine, Warp *warp) {
    machine_enter_warp(machine, warp);
    if (!warp->started) {
        machine->frame = NULL;
        warp->strands[0] =
            (Strand){frame_open(machine, machine->job->kernel, NULL, warp->all), 0, warp->all};
        warp->strand_count = 1;
        warp->started = true;
    }
    machine->turn_start = machine->strand_start = machine->instructions;
    machine->polled = false;
    machine->spins = 0;
    do run_strands[machine->width](machine, warp);
    while (warp->strand_count && collective_resolve(machine));
    machine->block->instructions += machine->instructions - machine->turn_start;
    warp->cycles += machine->instructions - machine->turn_start;

    bool yielded = false;
    for (unsigned i = 0; i < warp->strand_count; i++) {
        if (warp->strands[i].state != YIELDED) continue;
        warp->strands[i].state = READY;
        yielded = true;
    }
    return yielded;
}
