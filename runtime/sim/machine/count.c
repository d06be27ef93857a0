#include "sim/machine/count.h"

#include "sim/machine/cost.h"
#include "sim/machine/trace.h"

static unsigned hash_tally(const void *pointer) {
    const Tally *tally = pointer;
    return g_direct_hash(tally->array) ^ (tally->place * 4 + tally->access) * 2654435761u;
}

static gboolean same_tally(const void *first, const void *second) {
    const Tally *a = first, *b = second;
    return a->array == b->array && a->place == b->place && a->access == b->access;
}

static void tally_free(void *tally) {
    g_free(((Tally *)tally)->hits);
    g_free(tally);
}

GHashTable *count_table_new(void) {
    return g_hash_table_new_full(hash_tally, same_tally, tally_free, NULL);
}

static Tally *find_tally(Machine *machine, const Array *array, uint32_t place) {
    Tally key = {array,
                 place,
                 machine->request.access,
                 .element_bytes = machine->request.bytes,
                 .worst = -1,
                 .hits_start = UINT64_MAX};
    Tally *tally = g_hash_table_lookup(machine->tallies, &key);
    if (tally) return tally;
    tally = g_memdup2(&key, sizeof key);
    g_hash_table_add(machine->tallies, tally);
    return tally;
}

// The commonest distance between neighbouring active lanes.
static void describe(SimPattern *pattern, const uint64_t offsets[SIM_LANES], uint32_t lanes) {
    int64_t strides[SIM_LANES];
    unsigned count = 0, most = 0, previous = first_lane(lanes);
    FOR_EACH_ACTIVE (lane, lanes & (lanes - 1)) {
        strides[count++] = (int64_t)(offsets[lane] - offsets[previous]);
        previous = lane;
    }
    pattern->stride_bytes = 0;
    for (unsigned i = 0; i < count; i++) {
        unsigned same = 0;
        for (unsigned j = 0; j < count; j++) same += strides[j] == strides[i];
        if (same > most) pattern->stride_bytes = strides[i];
        most = MAX(most, same);
    }
    pattern->regular = 4 * most >= 3 * count;
}

static void measure(Machine *machine, Tally *tally, uint32_t lanes, unsigned alignment) {
    const MemoryRequest *request = &machine->request;
    uint64_t offsets[SIM_LANES];
    FOR_EACH_LANE (i) offsets[i] = request->offsets[i] + (uint64_t)(int64_t)request->counted_offset;
    AccessCost cost =
        cost_of(&tally->array->is, request->access, offsets, lanes, request->counted_bytes);
    request->shape->costed |= 1u << alignment;
    request->shape->units[alignment] = (uint8_t)cost.units;
    request->shape->least[alignment] = (uint8_t)cost.least;
    int64_t excess = (int64_t)cost.units - cost.least;
    if (excess <= tally->worst) return;
    tally->worst = excess;
    tally->worst_ordinal = machine->block->ordinal;
    tally->pattern.access_bytes = request->counted_bytes;
    describe(&tally->pattern, offsets, lanes);
}

static bool repeats_earlier_lane(const MemoryRequest *request, uint32_t lanes, unsigned lane) {
    FOR_EACH_ACTIVE (earlier, lanes & ((1u << lane) - 1))
        if (request->offsets[earlier] == request->offsets[lane]) return true;
    return false;
}

static void count_hits(Machine *machine, Tally *tally, uint32_t lanes) {
    const MemoryRequest *request = &machine->request;
    SimPattern *pattern = &tally->pattern;
    bool shared = tally->array->is.space != SIM_SPACE_GLOBAL;
    uint32_t block = (uint32_t)machine->block->ordinal;
    if (!tally->hits)
        tally->hits = machine_reserve(machine, (tally->array->is.bytes / 4 + 1) * sizeof(Hits));
    if (shared && tally->hits_ordinal != machine->block->ordinal) tally->block_addresses = 0;
    tally->hits_ordinal = machine->block->ordinal;
    FOR_EACH_ACTIVE (lane, lanes) {
        uint64_t word = request->offsets[lane] / 4;
        Hits *hits = &tally->hits[word];
        if (request->combined && repeats_earlier_lane(request, lanes, lane)) continue;
        if (hits->count && hits->block != block) {
            // Each block has shared memory of its own.
            if (shared) hits->count = 0;
            tally->across_blocks |= !shared;
        }
        hits->block = block;
        tally->block_addresses += !hits->count;
        hits->count += hits->count < UINT32_MAX;
        pattern->most_on_one_address = MAX(pattern->most_on_one_address, hits->count);
        tally->hits_start = MIN(tally->hits_start, word);
        tally->hits_end = MAX(tally->hits_end, word + 1);
    }
    pattern->addresses = MAX(pattern->addresses, tally->block_addresses);
    pattern->combined = request->combined;
    pattern->floating = request->floating;
    pattern->lanes += lane_count(lanes);
}

void count_slowly(Machine *machine, OpSite *site, const Array *array, uint32_t lanes) {
    MemoryRequest *request = &machine->request;
    Shape *shape = request->shape;
    uint32_t place = machine_place(machine);
    Tally *tally = site->tally;
    if (!tally || tally->array != array || tally->place != place ||
        tally->access != request->access) {
        tally = site->tally = find_tally(machine, array, place);
        shape->costed = 0;
    }
    unsigned alignment = count_alignment(request, lanes);
    if (!(shape->costed >> alignment & 1)) measure(machine, tally, lanes, alignment);
    count_traffic(tally, shape, alignment, !request->tallied);
    bool local = array->is.space == SIM_SPACE_LOCAL;
    if (local) {
        // One instruction that reaches two offsets has an index that the compiler did not know.
        uint64_t seen = request->offsets[first_lane(lanes)] + 1;
        tally->pattern.indexed_at_run_time |=
            (site->last_address && site->last_address != seen) || !shape->uniform;
        site->last_address = seen;
    }
    if (request->access == SIM_ATOMIC) count_hits(machine, tally, lanes);
    if (machine->warp->traced >= 0)
        trace_access(machine, array, lanes, shape->units[alignment], shape->least[alignment]);
    site->counts_quickly = machine_note(machine)->place && request->access != SIM_ATOMIC &&
                           (!local || tally->pattern.indexed_at_run_time);
}

void count_parting(Machine *machine, uint32_t one, uint32_t other) {
    Warp *warp = machine->warp;
    unsigned kept = 0;
    // Lanes that part now had met again, so what parted them before is over.
    for (unsigned i = 0; i < warp->parting_count; i++) {
        const Parting *old = &warp->partings[i];
        if ((old->one | old->other) & ~(one | other)) warp->partings[kept++] = *old;
    }
    kept = MIN(kept, SIM_LANES - 1);
    warp->partings[kept] = (Parting){one, other, machine_place(machine)};
    warp->parting_count = kept + 1;
}

void count_idle(Machine *machine, uint32_t running, uint64_t instructions) {
    const Warp *warp = machine->warp;
    uint32_t idle = warp->all & ~running;
    for (unsigned i = warp->parting_count; idle && i-- > 0;) {
        const Parting *parting = &warp->partings[i];
        uint32_t away = (running & parting->one ? parting->other : 0) |
                        (running & parting->other ? parting->one : 0);
        machine->lines[parting->place].idle_lanes += lane_count(away & idle) * instructions;
        idle &= ~away;
    }
}

void count_segments(Machine *machine) {
    for (unsigned r = 0; r < machine->routine_list->len; r++) {
        Routine *routine = machine->routine_list->pdata[r];
        const Code *code = routine->code;
        for (uint32_t i = 0; i < code->segment_count; i++) {
            const Segment *segment = &code->segments[i];
            for (uint32_t s = 0; routine->counts[i].runs && s < segment->share_count; s++)
                count_share(&machine->lines[segment->shares[s].place], &segment->shares[s],
                            routine->counts[i]);
            routine->counts[i] = (SegmentCount){0};
        }
    }
}
