#include "sim/machine/access.h"

#include "sim/bits.h"
#include "sim/machine/bounds.h"
#include "sim/machine/count.h"
#include "sim/machine/footprint.h"
#include "sim/machine/inputs.h"
#include "sim/machine/observe.h"
#include "sim/machine/partials.h"
#include "sim/machine/race.h"
#include "sim/machine/reorder.h"
#include "sim/machine/shape.h"
#include "sim/machine/spill.h"
#include "sim/machine/stack.h"
#include "sim/machine/taint.h"
#include "sim/machine/update.h"
#include "sim/machine/watch.h"

// Takes `start` and `end` through a part's bytes, in as few spans as it can.
#define FOR_EACH_SPAN(request, part, start, end)                                                   \
    for (uint64_t left = (part)->linear ? 1 : (part)->lanes, start, end;                           \
         left &&                                                                                   \
         (start = (part)->linear ? (part)->start : (request)->offsets[__builtin_ctzll(left)],      \
         end = (part)->linear ? (part)->end : start + (request)->bytes, true);                     \
         left &= left - 1)

// NULL for freed memory, which it reports.
static MemoryView *find_global(Machine *machine, unsigned lane) {
    uint64_t address = machine->request.at[lane];
    Allocation *allocation = memory_near(machine->job->program->memory, address);
    if (!allocation) bounds_wild(machine, lane);
    if (!allocation->freed) return machine_site(machine)->view = watch_view(machine, allocation);
    const Array *array = &allocation->array;
    bounds_refuse(machine, lane, array, (int64_t)(address - array->is.address), true);
    return NULL;
}

SIM_INLINE MemoryView *find_view(Machine *machine, OpSite *site, unsigned lane) {
    uint64_t address = machine->request.at[lane];
    const LaunchJob *job = machine->job;
    if (window_of(address) == WINDOW_SHARED) {
        uint32_t array = ((uint32_t)address >> SHARED_SHIFT) - 1;
        unsigned number = array < job->program->shared->len ? job->shared_numbers[array] : 0;
        if (!number) bounds_wild(machine, lane);
        site->shared = number - 1;
        site->view = NULL;
        return &machine->block->shared[number - 1];
    }
    if (window_of(address) == WINDOW_PARAMETER) return &machine->arguments;
    MemoryView *view = site->view;
    return view && address - view->base < view->bytes ? view : find_global(machine, lane);
}

// Finds which of `lanes` lie wholly in the view, and their offsets.
SIM_INLINE Part find_part(Machine *machine, OpSite *site, MemoryView *view, uint32_t lanes) {
    const MemoryRequest *request = &machine->request;
    unsigned bytes = request->bytes;
    uint64_t address = request->at[first_lane(lanes)], own = address - view->base;
    uint64_t limit = view->bytes >= bytes ? view->bytes - bytes + 1 : 0;
    if (own >= limit || address & (bytes - 1)) return (Part){0};
    for (;;) {
        const Shape *shape = shape_find(machine, site, lanes, view->base);
        if (G_LIKELY(shape_fits(shape, address, own, limit)))
            return (Part){view, lanes, shape->linear, own, own + lane_count(lanes) * bytes};
        FOR_EACH_ACTIVE (i, lanes)
            if (request->offsets[i] >= limit || request->at[i] & (bytes - 1)) lanes &= ~(1u << i);
    }
}

// Threads may share a word of the bitmap, though not a bit.
SIM_INLINE void mark_written(uint64_t *written, uint64_t start, uint64_t end, bool spread) {
    FOR_EACH_WORD (at, start, end) {
        uint64_t span = bits_span(at, end), *word = &written[at / 64];
        if (!spread)
            *word |= span;
        else if (span == UINT64_MAX)
            __atomic_store_n(word, span, __ATOMIC_RELAXED);
        else if (~__atomic_load_n(word, __ATOMIC_RELAXED) & span)
            __atomic_fetch_or(word, span, __ATOMIC_RELAXED);
    }
}

// What watch.h asks of an access to global memory.
SIM_INLINE void keep_watch(Machine *machine, const Part *part) {
    const MemoryRequest *request = &machine->request;
    MemoryView *view = part->view;
    if (!(view->allowed >> request->access & 1)) watch_allow(machine, view, request->access);
    if (request->strength != PLAIN && (request->access != SIM_ATOMIC || request->result_used))
        machine_need_order(machine);
    // Atomics alone can race, if they are of too narrow a scope.
    if (request->role == ROLE_BLOCK_ATOMIC) {
        machine_need_order(machine);
        if (!view->records.write) watch_need_records(machine, view);
    }
    if (machine->job->launch->footprints)
        footprint_note(machine, view, request->access, request->shape, part->start);
    if (request->access == SIM_LOAD) {
        if (view->read)
            FOR_EACH_SPAN (request, part, start, end) bits_set(view->read, start, end);
        return;
    }
    if (!view->dirty) return;
    bool again = false, marks = request->access == SIM_STORE && view->wrote;
    FOR_EACH_SPAN (request, part, start, end) {
        if (!view->dirty[start >> PAGE_SHIFT]) watch_dirty(machine, view, start >> PAGE_SHIFT);
        if (!view->dirty[(end - 1) >> PAGE_SHIFT])
            watch_dirty(machine, view, (end - 1) >> PAGE_SHIFT);
        if (marks) again |= bits_set(view->wrote, start, end);
    }
    if (again && machine->hazards && !view->records.write) watch_need_records(machine, view);
}

static void find_unwritten(Machine *machine, const Part *part) {
    const MemoryRequest *request = &machine->request;
    const MemoryView *view = part->view;
    FOR_EACH_ACTIVE (lane, part->lanes) {
        uint64_t at = request->offsets[lane];
        unsigned missing =
            (unsigned)(~view->written[at / 64] >> at % 64 & bits_low(request->bytes));
        if (!missing) continue;
        uint64_t first = at + (unsigned)__builtin_ctz(missing);
        const UnwrittenOrigin *origin = spill_origin(machine, view, first);
        if (!origin) origin = taint_stored_at(machine, view->data + first / 4 * 4);
        taint_loaded(machine, lane, missing, origin, view->array, at);
    }
}

SIM_INLINE void check_written(Machine *machine, const Part *part) {
    const MemoryRequest *request = &machine->request;
    const uint64_t *written = part->view->written;
    if (!machine->hazards || !written) return;
    uint64_t missing = 0;
    uint64_t start = part->start - request->shape->below,
             end = part->start + request->shape->above + request->bytes;
    if (end - start <= 2 * SIM_LANES * WIDEST_ACCESS && bits_all(written, start, end)) return;
    if (part->linear)
        missing = true;
    else
        FOR_EACH_LANE (i)
            missing |= ~written[request->offsets[i] / 64] >> request->offsets[i] % 64 &
                       bits_low(request->bytes);
    if (missing) find_unwritten(machine, part);
}

static void store_unwritten(Machine *machine, const Part *part) {
    uint32_t lanes = part->lanes & machine->request.unwritten_lanes;
    if (part->view->watch)
        spill_store(machine, part->view, lanes);
    else
        FOR_EACH_ACTIVE (lane, lanes) taint_store_in_view(machine, part->view, lane);
}

// Typed copies are vectorised at full width, where memcpy would go in halves.
SIM_INLINE void copy_element(char *to, size_t to_index, const char *from, size_t from_index,
                             unsigned bytes) {
    typedef uint32_t AccessWord __attribute__((aligned(1)));
    typedef uint64_t Long __attribute__((aligned(1)));
    if (bytes == 4)
        ((AccessWord *)to)[to_index] = ((const AccessWord *)from)[from_index];
    else if (bytes == 8)
        ((Long *)to)[to_index] = ((const Long *)from)[from_index];
    else
        memcpy(to + to_index * bytes, from + from_index * bytes, bytes);
}

SIM_INLINE void move_lanes(MemoryRequest *request, const Part *part, unsigned bytes) {
    char *restrict data = part->view->data, *restrict values = request->values;
    const uint64_t *offsets = request->offsets;
    if (part->linear && part->lanes == SIM_ALL_LANES) {
        if (request->access == SIM_LOAD)
            FOR_EACH_LANE_APART (i) copy_element(values, i, data + part->start, i, bytes);
        else
            FOR_EACH_LANE_APART (i) copy_element(data + part->start, i, values, i, bytes);
    } else if (request->access == SIM_STORE) {
        FOR_EACH_ACTIVE (i, part->lanes) memcpy(data + offsets[i], values + i * bytes, bytes);
    } else if (part->lanes == request->mask && request->shape->uniform) {
        char one[WIDEST_ACCESS];
        copy_element(one, 0, data + part->start, 0, bytes);
        FOR_EACH_LANE (i) copy_element(values, i, one, 0, bytes);
    } else if (part->lanes == request->mask) {
        FOR_EACH_LANE_APART (i) copy_element(values, i, data + offsets[i], 0, bytes);
    } else {
        FOR_EACH_ACTIVE (i, part->lanes) memcpy(values + i * bytes, data + offsets[i], bytes);
    }
}

// With the size a constant, each copy is one instruction.
SIM_INLINE void move_data(MemoryRequest *request, const Part *part) {
    switch (request->bytes) {
    case 1: move_lanes(request, part, 1); break;
    case 2: move_lanes(request, part, 2); break;
    case 4: move_lanes(request, part, 4); break;
    case 8: move_lanes(request, part, 8); break;
    default: move_lanes(request, part, WIDEST_ACCESS); break;
    }
}

// Whether the same load at another address would need nothing but its bounds, its count and its
// data.
SIM_INLINE bool is_routine(const Machine *machine, const OpSite *site, const Part *part) {
    const MemoryRequest *request = &machine->request;
    const MemoryView *view = part->view;
    bool watched = view->read || view->records.write || (machine->hazards && view->written);
    bool counted = !machine->counts || !request->counted_bytes ||
                   (site->counts_quickly && site->tally->array == view->array);
    bool remembered = view == site->view || view->array->is.space == SIM_SPACE_SHARED;
    return !watched && counted && remembered && part->lanes == SIM_ALL_LANES &&
           request->strength == PLAIN && !machine->follows_inputs &&
           !machine->job->launch->observer &&
           (request->shape->below | request->shape->above) < INT32_MAX;
}

SIM_INLINE void serve_part(Machine *machine, OpSite *site, const Part *part) {
    MemoryRequest *request = &machine->request;
    MemoryView *view = part->view;
    SimSpace space = view->array->is.space;
    bool read_only = space == SIM_SPACE_CONSTANT || space == SIM_SPACE_PARAMETER;
    if (read_only && request->access != SIM_LOAD)
        machine_fault(machine, SIM_FAULT_ADDRESS, first_lane(part->lanes),
                      "a thread writes to constant memory");
    if (view->watch) keep_watch(machine, part);
    if (request->counted_bytes && !read_only)
        count_request(machine, site, view->array, part->lanes);
    if (view->records.write) race_check(machine, view, part->lanes);
    if (request->access != SIM_STORE) check_written(machine, part);
    if (G_UNLIKELY(machine->block->partials)) partials_note_access(machine, view, part->lanes);
    if (request->access == SIM_ATOMIC)
        update_lanes(machine, part);
    else
        move_data(request, part);
    if (request->strength != PLAIN) update_signal(machine, part);
    if (G_UNLIKELY(machine->job->trial)) reorder_finish(machine);
    if (G_UNLIKELY(machine->follows_inputs) && request->access != SIM_STORE)
        inputs_note_load(machine, part->lanes);
    if (request->access == SIM_LOAD) {
        site->repeats = is_routine(machine, site, part);
        return;
    }

    if (view->written)
        FOR_EACH_SPAN (request, part, start, end)
            mark_written(view->written, start, end, view->watch && machine->job->spread);
    if (request->access == SIM_STORE) machine->progress++;
    bool keeps_old = request->access == SIM_ATOMIC && request->reads_old;
    if (request->unwritten_lanes && (request->access == SIM_STORE || keeps_old))
        store_unwritten(machine, part);
}

static void refuse(Machine *machine, const MemoryView *view, unsigned lane) {
    const MemoryRequest *request = &machine->request;
    uint64_t offset = request->at[lane] - view->base;
    if (request->at[lane] & (request->bytes - 1)) machine_misaligned(machine, lane);
    bounds_refuse(machine, lane, view->array, (int64_t)offset, false);
}

SIM_WIDE(serve, (Machine * machine), (machine)) {
    MemoryRequest *request = &machine->request;
    OpSite *site = machine_site(machine);
    for (uint32_t lanes = request->mask; lanes;) {
        unsigned first = first_lane(lanes);
        site->repeats = false;
        if (window_of(request->at[first]) == WINDOW_LOCAL) {
            lanes &= ~stack_serve(machine, lanes);
            continue;
        }
        MemoryView *view = find_view(machine, site, first);
        Part part = view ? find_part(machine, site, view, lanes) : (Part){0};
        if (part.lanes)
            serve_part(machine, site, &part);
        else if (view)
            refuse(machine, view, first);
        lanes &= ~(part.lanes | 1u << first);
    }
}

void access_serve(Machine *machine) {
    if (G_UNLIKELY(machine->job->launch->observer)) observe_request(machine);
    serve[machine->width](machine);
}
