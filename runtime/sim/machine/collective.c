#include "sim/machine/collective.h"

#include "sim/machine/barrier.h"
#include "sim/machine/hazard.h"
#include "sim/machine/inputs.h"
#include "sim/machine/order.h"
#include "sim/machine/partials.h"
#include "sim/machine/signal.h"
#include "sim/machine/taint.h"

SIM_INLINE void gather(const SimLanes *lanes, uint32_t *restrict to, const uint32_t *from) {
    FOR_EACH_LANE (i) to[i] = lanes->mask & lane_bits[i] ? from[i] : to[i];
}

SIM_INLINE void bring(Machine *machine, Meeting *meeting, Taint *taint) {
    const SimOp *op = machine->op;
    const SimLanes *lanes = &machine->lanes;
    gather(lanes, meeting->members, sim_in(op, lanes, 0));
    if (op->ins < 2) return;
    SimSlot value = op->slots[op->outs + 1];
    FOR_EACH_LANE (i)
        meeting->a[i] = lanes->mask & lane_bits[i] ? slot_lane(lanes, value, i) : meeting->a[i];
    if (op->ins > 2) gather(lanes, meeting->b, sim_in(op, lanes, 2));
    if (op->ins > 3) gather(lanes, meeting->c, sim_in(op, lanes, 3));
    if (op->ins > 2) taint_use(machine, op->slots[op->outs + 2], SIM_USE_ADDRESS);
    const Taint *own = taint_of(machine->frame, value, lanes->mask);
    FOR_EACH_ACTIVE (lane, own ? own->lanes & lanes->mask : 0) {
        taint->lanes |= 1u << lane;
        taint->bits[lane] = own->bits[lane];
        taint->origins[lane] = own->origins[lane];
    }
}

// A shuffle moves unwritten bits with the value. Anything else mixes those of all its members.
static void pass_taint(Machine *machine, const Meeting *meeting, const Taint *brought) {
    const Collective *collective = machine->op->data;
    Taint taint;
    taint.lanes = 0;
    FOR_EACH_ACTIVE (lane, machine->lanes.mask) {
        uint32_t sources =
            collective->shuffles ? 1u << meeting->source[lane] : meeting->members[lane];
        if (collective->shuffles && !(sources & meeting->lanes)) {
            int64_t lane_and_mask = (int64_t)meeting->members[lane] << 8 | meeting->source[lane];
            taint.origins[lane] = (UnwrittenOrigin){NULL, lane_and_mask, machine_place(machine)};
            taint.bits[lane] = UINT32_MAX;
        } else if (sources & brought->lanes) {
            unsigned source = first_lane(sources & brought->lanes);
            taint.origins[lane] = brought->origins[source];
            taint.origins[lane].computed |= !collective->shuffles;
            taint.bits[lane] = collective->shuffles ? brought->bits[source] : UINT32_MAX;
        } else {
            continue;
        }
        taint.lanes |= 1u << lane;
    }
    taint_put(machine->frame, machine->op->slots[0], machine->lanes.mask, &taint);
}

SIM_INLINE void take_away(Machine *machine, const Meeting *meeting, const Taint *taint) {
    const SimOp *op = machine->op;
    if (op->outs > 0) slot_put(&machine->lanes, op->slots[0], meeting->result);
    if (op->outs > 1) sim_out(op, &machine->lanes, 1, meeting->flag, 4);
    if (!machine->hazards || !op->outs) return;
    if (taint->lanes || machine->frame->tainted || meeting->lanes != SIM_ALL_LANES)
        pass_taint(machine, meeting, taint);
    if (op->outs > 1) taint_put(machine->frame, op->slots[1], machine->lanes.mask, NULL);
}

// Of the collectives, only __syncwarp() orders memory.
static void check_and_order(Machine *machine, const Meeting *meeting) {
    const Collective *collective = machine->op->data;
    Warp *warp = machine->warp;
    for (uint32_t left = meeting->lanes; left;) {
        unsigned lane = first_lane(left);
        uint32_t members = meeting->members[lane];
        if (!(members >> lane & 1) || (members & ~warp->live && warp->bypass_count)) {
            Spot spot = machine_spot(machine, lane);
            if (members >> lane & 1)
                barrier_check_bypassed(machine, warp, members, machine->frame, &spot, true);
            else
                hazard_lanes(machine, &spot, NULL, members, RACE_OUTSIDE_MASK);
        }
        (collective->meet ? signal_pass_seen : order_lanes)(machine, members & meeting->lanes);
        left &= ~(members | 1u << lane);
    }
    if (machine->block->partials && collective->meet)
        partials_note_meeting(machine, meeting->lanes);
    if (machine->follows_inputs && collective->meet)
        inputs_note_meeting(machine, meeting, collective->shuffles);
}

SIM_WIDE(meet, (Machine * machine, Strand *const *strands, unsigned count),
         (machine, strands, count)) {
    Meeting *meeting = &(Meeting){0};
    Taint taint;
    taint.lanes = 0;
    for (unsigned i = 0; i < count; i++) {
        machine_enter(machine, strands[i]);
        meeting->lanes |= strands[i]->mask;
        bring(machine, meeting, &taint);
    }
    const Collective *collective = machine->op->data;
    if (collective->meet) collective->meet(meeting, machine->op->mode);
    if (machine->hazards) check_and_order(machine, meeting);
    for (unsigned i = 0; i < count; i++) {
        machine_enter(machine, strands[i]);
        take_away(machine, meeting, &taint);
        strands[i]->state = READY;
        strands[i]->at = machine->segment->next;
    }
}

bool collective_arrive(Machine *machine) {
    Strand *strand = machine->strand;
    const uint32_t *members = sim_in(machine->op, &machine->lanes, 0);
    uint32_t wanted = 0;
    FOR_EACH_LANE (i) wanted |= strand->mask & lane_bits[i] ? members[i] : 0;
    if (wanted & machine->warp->live & ~strand->mask) {
        strand->state = AT_COLLECTIVE;
        strand->barrier = wanted;
        return false;
    }
    meet[machine->width](machine, &strand, 1);
    return true;
}

static bool same_instruction(const Strand *a, const Strand *b) {
    const SimOp *first = a->frame->code->segments[a->at].end;
    const SimOp *second = b->frame->code->segments[b->at].end;
    return first->data == second->data && first->mode == second->mode;
}

// Gathers the strands that `first` waits for, and those that they wait for. 0 if some are missing.
static unsigned find_group(Warp *warp, Strand *first, Strand **group) {
    uint32_t have = first->mask, wanted = first->barrier & warp->live;
    unsigned count = 0;
    group[count++] = first;
    while (wanted & ~have) {
        Strand *other = warp->strands;
        while (!(other->mask & wanted & ~have)) other++;
        if (other->state != AT_COLLECTIVE || !same_instruction(first, other)) return 0;
        group[count++] = other;
        have |= other->mask;
        wanted |= other->barrier & warp->live;
    }
    return count;
}

bool collective_resolve(Machine *machine) {
    Warp *warp = machine->warp;
    bool any = false;
    for (unsigned i = 0; i < warp->strand_count; i++) {
        Strand *group[SIM_LANES];
        if (warp->strands[i].state != AT_COLLECTIVE) continue;
        unsigned count = find_group(warp, &warp->strands[i], group);
        if (count) meet[machine->width](machine, group, count);
        any |= count > 0;
    }
    return any;
}
