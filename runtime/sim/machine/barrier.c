#include "sim/machine/barrier.h"

#include "sim/machine/hazard.h"
#include "sim/machine/order.h"
#include "sim/machine/taint.h"
#include "sim/machine/trace.h"

void barrier_note_bypass(Machine *machine, uint32_t lanes, uint64_t waits) {
    Warp *warp = machine->warp;
    if (!lanes || !waits || !machine_note(machine)->place) return;
    Spot branch = machine_spot(machine, 0);
    for (unsigned i = 0; i < warp->bypass_count; i++) {
        Bypass *known = &warp->bypasses[i];
        if (known->waits != waits || known->branch.path != branch.path) continue;
        known->lanes |= lanes;
        return;
    }
    if (warp->bypass_count < MOST_BYPASSES)
        warp->bypasses[warp->bypass_count++] = (Bypass){branch, waits, lanes};
    else
        machine->block->bypasses_lost = true;
}

static void forget_bypasses(Warp *warp, uint32_t lanes) {
    unsigned kept = 0;
    for (unsigned i = 0; i < warp->bypass_count; i++)
        if (warp->bypasses[i].lanes &= ~lanes) warp->bypasses[kept++] = warp->bypasses[i];
    warp->bypass_count = kept;
}

// Those of `lanes` that have gone round where `frame` is now waiting, and the branch where one did.
static uint32_t find_bypassed(const Warp *warp, uint32_t lanes, const Frame *frame, uint32_t at,
                              Spot *branch) {
    uint32_t found = 0;
    for (; frame && warp->bypass_count; at = frame->call, frame = frame->parent) {
        for (unsigned i = 0; i < warp->bypass_count; i++) {
            const Bypass *bypass = &warp->bypasses[i];
            if (bypass->branch.path != frame->path || bypass->branch.code != frame->code) continue;
            if (!(bypass->lanes & lanes) || !(bypass->waits & frame->code->segments[at].wait_bit))
                continue;
            found |= bypass->lanes & lanes;
            *branch = bypass->branch;
            branch->thread += first_lane(bypass->lanes & lanes);
        }
    }
    return found;
}

void barrier_check_bypassed(Machine *machine, const Warp *warp, uint32_t mask, const Frame *frame,
                            const Spot *waiting, bool warp_level) {
    Spot branch;
    if (find_bypassed(warp, mask & ~warp->live, frame, waiting->segment, &branch))
        hazard_barrier(machine, waiting, &branch, false, warp_level ? mask : 0);
}

// A thread that has gone round this barrier is in a later round of its loop than one that has not.
static void check_same_wait(Machine *machine, Barrier *barrier) {
    const Strand *strand = machine->strand;
    if (strand->at != barrier->first.segment || strand->frame->path != barrier->first.path) {
        Spot here = machine_spot(machine, first_lane(strand->mask));
        hazard_barrier(machine, &barrier->first, &here, false, 0);
        return;
    }
    bool was_mixed = barrier->late.code && barrier->some_prompt;
    barrier->some_prompt |= find_bypassed(machine->warp, strand->mask, strand->frame, strand->at,
                                          &barrier->late) != strand->mask;
    if (!was_mixed && barrier->late.code && barrier->some_prompt && !machine->block->bypasses_lost)
        hazard_barrier(machine, &barrier->first, &barrier->late, false, 0);
}

static void check_exited(Machine *machine, const Barrier *barrier) {
    Block *block = machine->block;
    FOR_EACH_ACTIVE (index, block->bypassing_warps) {
        Warp *warp = &block->warps[index];
        if (barrier->first_frame)
            barrier_check_bypassed(machine, warp, warp->all, barrier->first_frame, &barrier->first,
                                   false);
        forget_bypasses(warp, ~warp->live);
    }
    block->bypassing_warps = 0;
}

static void give_votes(Machine *machine, Strand *strand, const Barrier *barrier) {
    machine_enter(machine, strand);
    const SimOp *op = machine->op;
    BarrierKind kind = op->mode % BARRIER_ALIGNED;
    bool holds = kind == BARRIER_ALL ? barrier->votes == barrier->threads : barrier->votes > 0;
    uint32_t result[SIM_LANES];
    FOR_EACH_LANE (i) result[i] = kind == BARRIER_COUNT_VOTES ? barrier->votes : -(uint32_t)holds;
    sim_out(op, &machine->lanes, 0, result, 4);
    taint_put(strand->frame, op->slots[0], strand->mask, NULL);
}

// False if the warp only signalled its arrival.
static bool release_warp(Machine *machine, Warp *warp, unsigned number) {
    const Barrier *barrier = &machine->block->barriers[number];
    bool waited = false;
    for (unsigned i = 0; i < warp->strand_count; i++) {
        Strand *strand = &warp->strands[i];
        if (strand->state != AT_BARRIER || strand->barrier != number) continue;
        const Segment *segment = &strand->frame->code->segments[strand->at];
        if (segment->end->outs) give_votes(machine, strand, barrier);
        waited = true;
        strand->state = READY;
        strand->at = segment->next;
        machine->block->ready_warps |= 1u << warp->index;
    }
    warp->arrived[number] = 0;
    return waited;
}

static void try_release(Machine *machine, unsigned number) {
    Block *block = machine->block;
    Barrier *barrier = &block->barriers[number];
    bool everyone = !(block->live_warps & ~barrier->warps);
    if (barrier->expected_warps ? lane_count(barrier->warps) < barrier->expected_warps : !everyone)
        return;
    if (machine->hazards && !barrier->expected_warps) {
        check_exited(machine, barrier);
        order_whole_block(machine);
    }
    uint32_t waiting = 0;
    FOR_EACH_ACTIVE (warp, barrier->warps)
        waiting |= (uint32_t)release_warp(machine, &block->warps[warp], number) << warp;
    if (machine->hazards && barrier->expected_warps) order_pass(machine, barrier, waiting);
    *barrier = (Barrier){0};
    block->open_barriers &= ~(1u << number);
}

static void note_arrival(Machine *machine, unsigned number) {
    Warp *warp = machine->warp;
    Barrier *barrier = &machine->block->barriers[number];
    if (warp->arrived[number] && !(warp->live & ~warp->arrived[number])) {
        barrier->warps |= 1u << warp->index;
        if (machine->hazards && barrier->expected_warps) order_arrive(machine, warp, barrier);
    }
    try_release(machine, number);
}

void barrier_arrive(Machine *machine) {
    const SimOp *op = machine->op;
    Strand *strand = machine->strand;
    unsigned lane = first_lane(strand->mask);
    uint32_t number = ((const uint32_t *)sim_in(op, &machine->lanes, 0))[lane] % BARRIER_COUNT;
    uint32_t warps = ((const uint32_t *)sim_in(op, &machine->lanes, 1))[lane] / SIM_LANES;
    Barrier *barrier = &machine->block->barriers[number];
    bool only_arrives = op->mode % BARRIER_ALIGNED == BARRIER_ARRIVE;
    if (!barrier->threads) {
        barrier->first = machine_spot(machine, lane);
        barrier->first_frame = only_arrives ? NULL : machine->frame;
        barrier->expected_warps = warps;
        machine->block->open_barriers |= 1u << number;
    }
    if (machine->hazards && op->mode & BARRIER_ALIGNED && !warps) check_same_wait(machine, barrier);
    barrier->threads += lane_count(strand->mask);
    if (op->outs) {
        const uint32_t *votes = sim_in(op, &machine->lanes, 2);
        taint_use(machine, op->slots[op->outs + 2], SIM_USE_BRANCH);
        FOR_EACH_ACTIVE (i, strand->mask) barrier->votes += votes[i] != 0;
    }
    if (machine->counts) machine->lines[machine_place(machine)].barriers++;
    if (machine->warp->traced >= 0) trace_barrier(machine);
    machine->warp->arrived[number] |= strand->mask;
    forget_bypasses(machine->warp, strand->mask);
    if (only_arrives) {
        strand->at = machine->segment->next;
    } else {
        strand->state = AT_BARRIER;
        strand->barrier = number;
    }
    note_arrival(machine, number);
}

void barrier_after_exit(Machine *machine) {
    if (machine->warp->bypass_count) machine->block->bypassing_warps |= 1u << machine->warp->index;
    FOR_EACH_ACTIVE (number, machine->block->open_barriers) note_arrival(machine, number);
}

void barrier_deadlock(Machine *machine) {
    Block *block = machine->block;
    Spot spots[2] = {0};
    uint32_t warp_mask = 0;
    FOR_EACH_ACTIVE (index, block->live_warps) {
        Warp *warp = &block->warps[index];
        machine_enter_warp(machine, warp);
        for (unsigned i = 0; i < warp->strand_count && !spots[1].code; i++) {
            Strand *strand = &warp->strands[i];
            machine_enter(machine, strand);
            Spot spot = machine_spot(machine, first_lane(strand->mask));
            if (spots[0].code && spot.segment == spots[0].segment && spot.path == spots[0].path)
                continue;
            bool collective = strand->state == AT_COLLECTIVE && !warp_mask;
            if (collective) warp_mask = strand->barrier;
            spots[spots[0].code != NULL] = spot;
            if (collective && spots[1].code) {
                spots[1] = spots[0];
                spots[0] = spot;
            }
        }
    }
    hazard_barrier(machine, &spots[0], spots[1].code ? &spots[1] : NULL, true, warp_mask);
    machine_fault_at(machine, SIM_FAULT_DEADLOCK, &spots[0],
                     "threads wait here for others that will never come");
}
