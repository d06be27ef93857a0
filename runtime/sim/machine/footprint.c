#include "sim/machine/footprint.h"

// Lanes that are side by side, or that repeat the first lanes, need only one span between them.
static void find_spans(Shape *shape) {
    LaneSpan *spans = shape->spans, *last = NULL;
    FOR_EACH_ACTIVE (lane, shape->lanes) {
        int64_t start = (int64_t)shape->relative[lane], end = start + shape->bytes;
        if (last && start >= spans->start && end <= spans->end) continue;
        if (last && start >= last->start && start <= last->end) {
            last->end = MAX(last->end, end);
            continue;
        }
        last = &spans[shape->span_count++];
        *last = (LaneSpan){start, end};
    }
}

void footprint_note(Machine *machine, MemoryView *view, SimAccess access, Shape *shape,
                    uint64_t offset) {
    Touched *touched = &view->touched[access];
    if (!touched->bytes)
        *touched = (Touched){sim_bytes_new(), machine->block->ordinal, machine_place(machine),
                             shape->bytes};
    if (!shape->span_count) find_spans(shape);
    for (const LaneSpan *span = shape->spans; span < shape->spans + shape->span_count; span++)
        sim_bytes_add_range(touched->bytes, offset + (uint64_t)span->start,
                            (uint64_t)(span->end - span->start));
}
