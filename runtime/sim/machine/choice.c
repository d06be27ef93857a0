#include "sim/machine/choice.h"

#include "sim/machine/taint.h"

enum { MOST_SEGMENTS = 24 };

static bool only_computes(const Code *code, const Segment *segment) {
    for (const SimOp *op = segment->ops; op != segment->end; op++) {
        const Note *note = &code->notes[op - code->ops];
        if (!op->outs || (note->flow == FLOW_OWN && !note->loads)) return false;
    }
    return segment->exit == EXIT_JUMP || segment->exit == EXIT_BRANCH;
}

// Where all the ways of a branch meet, if they go only forward and change only registers; else 0.
static uint32_t find_join(const Code *code, uint32_t branch) {
    uint32_t join = branch + 1;
    for (uint32_t at = branch; at < join; at++) {
        const Segment *segment = &code->segments[at];
        if (at > branch + MOST_SEGMENTS || (at > branch && !only_computes(code, segment))) return 0;
        for (uint32_t way = 0; way < segment_way_count(segment); way++) {
            if (*segment_way(segment, way) <= at) return 0;
            join = MAX(join, *segment_way(segment, way));
        }
    }
    return join;
}

bool choice_begin(Machine *machine, const Taint *condition) {
    Frame *frame = machine->frame;
    if (!machine->job->launch->follows_values) return false;
    uint32_t branch = (uint32_t)(machine->segment - frame->code->segments);
    uint32_t join = find_join(frame->code, branch);
    if (!join) return false;
    if (!frame->choices) frame->choices = g_new(Choices, 1);
    uint32_t lanes = condition->lanes & machine->lanes.mask & ~frame->choosing;
    FOR_EACH_ACTIVE (lane, lanes) {
        UnwrittenOrigin *origin = &frame->choices->origins[lane];
        *origin = condition->origins[lane];
        origin->computed = true;
        if (!origin->place) origin->place = machine_place(machine);
        frame->choices->branches[lane] = branch;
        frame->choices->joins[lane] = join;
    }
    frame->choosing |= lanes;
    return true;
}

// Either way might have been taken, so it spoils what either writes.
static void spoil_chosen(Frame *frame, uint32_t branch, uint32_t join, const Taint *taint) {
    const Segment *segments = frame->code->segments;
    for (const Segment *segment = segments + branch + 1; segment < segments + join; segment++)
        for (const SimOp *op = segment->ops; op != segment->end; op++)
            for (unsigned i = 0; i < op->outs; i++)
                if (op->slots[i] < frame->code->lasting_bytes)
                    taint_put(frame, op->slots[i], taint->lanes, taint);
}

void choice_arrive(Machine *machine, uint32_t segment) {
    Frame *frame = machine->frame;
    const Choices *choices = frame->choices;
    LANES_WHERE(arrived, i, (frame->choosing >> i & 1) && choices->joins[i] == segment);
    Taint taint;
    for (arrived &= machine->lanes.mask; arrived; arrived &= ~taint.lanes) {
        uint32_t branch = choices->branches[first_lane(arrived)];
        taint.lanes = 0;
        FOR_EACH_ACTIVE (lane, arrived) {
            if (choices->branches[lane] != branch) continue;
            taint.lanes |= 1u << lane;
            taint.bits[lane] = UINT64_MAX;
            taint.origins[lane] = choices->origins[lane];
        }
        spoil_chosen(frame, branch, segment, &taint);
        frame->choosing &= ~taint.lanes;
    }
}
