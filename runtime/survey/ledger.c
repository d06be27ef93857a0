#include "model/inspection/facts.h"
#include "model/inspection/stored.h"
#include "survey/records.h"

G_STATIC_ASSERT((int)ACCESS_LOAD == SIM_LOAD && (int)ACCESS_STORE == SIM_STORE &&
                (int)ACCESS_ATOMIC == SIM_ATOMIC);

enum { MOST_HAZARDS = 64 };

bool ledger_knows(const Ledger *ledger, const char *name) {
    return g_hash_table_contains(ledger->by_name, name);
}

bool ledger_is_whole(const Ledger *ledger) {
    for (guint i = 0; i < ledger->kernels->len; i++) {
        const KernelRecord *record = g_ptr_array_index(ledger->kernels, i);
        const InspectedKernel *kernel = &record->kernel;
        if (kernel->cut_short || MIN(kernel->blocks_run, kernel->blocks_searched) < kernel->blocks)
            return false;
    }
    return true;
}

static Traffic traffic_of(SimTraffic traffic) {
    return (Traffic){(gint64)traffic.requests, (gint64)traffic.units, (gint64)traffic.least};
}

static Counts counts_of(const SimCounts *counts) {
    return (Counts){
        .instructions = (gint64)counts->instructions,
        .lane_instructions = (gint64)counts->lane_instructions,
        .global_load = traffic_of(counts->global_load),
        .global_store = traffic_of(counts->global_store),
        .shared_load = traffic_of(counts->shared_load),
        .shared_store = traffic_of(counts->shared_store),
        .local_load = traffic_of(counts->local_load),
        .local_store = traffic_of(counts->local_store),
        .atomics = (gint64)counts->atomic_requests,
        .most_on_one_address = (gint64)counts->most_on_one_address,
        .branches = (gint64)counts->branches,
        .divergent_branches = (gint64)counts->divergent_branches,
        .idle_lanes = (gint64)counts->idle_lanes,
        .barriers = (gint64)counts->barriers,
        .flops = (gint64)counts->flops,
    };
}

static Pattern pattern_of(const SimPattern *pattern) {
    if (!pattern->regular) return PATTERN_SCATTERED;
    return pattern->stride_bytes == 0 ? PATTERN_SAME : PATTERN_STRIDE;
}

static void add_pattern(Access *access, const SimPattern *pattern) {
    Traffic more = traffic_of(pattern->traffic);
    // The launch that wasted the most gives the pattern.
    if (access->pattern == PATTERN_UNKNOWN ||
        more.cost - more.least > access->traffic.cost - access->traffic.least) {
        access->pattern = pattern_of(pattern);
        access->stride_bytes = pattern->stride_bytes;
    }
    access->traffic.requests += more.requests;
    access->traffic.cost += more.cost;
    access->traffic.least += more.least;
    access->indexed |= pattern->indexed_at_run_time;
    // Atomics queue only within one launch, so these three are of the launch with the longest
    // queue.
    if ((gint64)pattern->most_on_one_address <= access->most_on_one_address) return;
    access->operations = (gint64)pattern->lanes;
    access->addresses = (gint64)pattern->addresses;
    access->most_on_one_address = (gint64)pattern->most_on_one_address;
    access->floating = pattern->floating;
    access->combined = pattern->combined;
}

static void add_lines(Ledger *ledger, const Entry *entry, const SimReport *report) {
    KernelRecord *kernel = records_kernel(ledger, entry->name);
    for (unsigned i = 0; i < report->line_count; i++) {
        const SimLine *counted = &report->lines[i];
        LineRecord *line = records_line(kernel, ledger_place(ledger, counted->place));
        Counts counts = counts_of(&counted->counts);
        counts_add(&line->counts, &counts);
        for (unsigned k = 0; k < counted->pattern_count; k++) {
            const SimPattern *pattern = &counted->patterns[k];
            int array = records_array(ledger, entry, &pattern->array, false);
            add_pattern(
                &records_access(line, array, pattern->access, pattern->access_bytes)->access,
                pattern);
        }
    }
}

void ledger_add_launch(Ledger *ledger, const Entry *entry, const SimReport *counted,
                       bool doubtful) {
    KernelRecord *record = records_kernel(ledger, entry->name);
    InspectedKernel *kernel = &record->kernel;
    SimDim grid = entry->launch->grid;
    gint64 blocks = (gint64)grid.x * grid.y * grid.z;
    if (kernel->launches++ == 0 || (counted && counted->step_count > 0)) {
        kernel->grid = index3_from(grid);
        kernel->block = index3_from(entry->launch->block);
    }
    kernel->blocks = MIN(kernel->blocks + MIN(blocks, STORED_LARGEST), STORED_LARGEST);
    // Counts that rest on unfinished data are kept only for want of any others.
    if (!counted || (doubtful && !kernel->doubtful && record->blocks_counted > 0)) return;
    record->blocks_counted += MIN(blocks, STORED_LARGEST - record->blocks_counted);
    kernel->blocks_run += (gint64)counted->blocks_run;
    kernel->doubtful |= doubtful;
    if (counted->fault.kind != SIM_FAULT_NONE) {
        kernel->cut_short = true;
        kernel->stopped_at = ledger_place(ledger, counted->fault.place);
    }
    add_lines(ledger, entry, counted);
    if (counted->step_count > 0) records_take_trace(ledger, entry, counted);
}

void ledger_add_search(Ledger *ledger, const Entry *entry, uint64_t blocks_searched) {
    records_kernel(ledger, entry->name)->kernel.blocks_searched += (gint64)blocks_searched;
}

static HazardKind kind_of(SimHazardKind kind) {
    switch (kind) {
    case SIM_RACE: return HAZARD_RACE;
    case SIM_UNINITIALISED: return HAZARD_UNINITIALISED;
    case SIM_OUT_OF_BOUNDS: return HAZARD_OUT_OF_BOUNDS;
    case SIM_DIVERGENT_BARRIER: return HAZARD_DIVERGENT_BARRIER;
    case SIM_BENIGN_RACE: return HAZARD_BENIGN_RACE;
    case SIM_UNUSED_RESULT: return HAZARD_UNUSED_RESULT;
    case SIM_ROUNDING: return HAZARD_ROUNDING;
    case SIM_WARP_IN_STEP: break;
    }
    return HAZARD_WARP_IN_STEP;
}

static json_t *party_json(Ledger *ledger, const SimParty *party) {
    return json_pack("{s:o, s:o, s:o, s:s}", "at",
                     records_place_json(ledger, ledger_place(ledger, party->place)), "block",
                     stored_index(index3_from(party->thread.block)), "thread",
                     stored_index(index3_from(party->thread.thread)), "kind",
                     access_names[party->access]);
}

static void add_address(Ledger *ledger, const Entry *entry, const SimHazard *hazard, json_t *json) {
    bool has_array =
        hazard->kind != SIM_DIVERGENT_BARRIER && hazard->array.space != SIM_SPACE_GENERIC;
    if (!has_array) return;
    json_int_t element = MAX(hazard->array.element_bytes, 1);
    json_int_t farthest = hazard->index < 0 ? hazard->lowest_index : hazard->highest_index;
    json_object_update_new(json, json_pack("{s:i, s:I}", "array",
                                           records_array(ledger, entry, &hazard->array, true),
                                           "offset", hazard->index * element));
    if (hazard->kind == SIM_OUT_OF_BOUNDS)
        json_object_set_new(json, "farthest", json_integer(farthest * element));
}

static char *key_of(Ledger *ledger, const Entry *entry, const SimHazard *hazard, bool allowed) {
    int own = hazard->at.place.line, other = hazard->has_other ? hazard->other.place.line : 0;
    bool is_global = hazard->array.space == SIM_SPACE_GLOBAL;
    int array = is_global ? records_array(ledger, entry, &hazard->array, false) : -1;
    // A race that was harmless in one launch may rest on the data in the next.
    bool harmless = hazard->race_cause >= RACE_FIRST_HARMLESS || hazard->sum.cause == SUM_UNORDERED;
    return g_strdup_printf("%d %d %d %d %d %d %s %s", hazard->kind, allowed, harmless,
                           MIN(own, other), MAX(own, other), array,
                           is_global ? "" : hazard->array.name, entry->name);
}

void ledger_set_fate(Ledger *ledger, int hazard, ValueFate fate, SimPlace used_at) {
    json_t *json = json_array_get(ledger->hazards, (size_t)hazard);
    if (stored_choice(fate_names, json_text(json, "fate")) < FATE_LEFT) return;
    json_object_set_new(json, "fate", json_string(fate_names[fate]));
    if (used_at.line)
        json_object_set_new(json, "used_at",
                            records_place_json(ledger, ledger_place(ledger, used_at)));
}

static void add_facts(const SimHazard *hazard, json_t *json) {
    json_object_update_new(json, json_pack("{s:s*, s:o*, s:o*}", "fate",
                                           hazard->fate ? fate_names[hazard->fate] : NULL, "index",
                                           facts_store_index(&hazard->facts), "sum",
                                           facts_store_sum(&hazard->sum)));
}

int ledger_add_hazard(Ledger *ledger, const Entry *entry, const SimHazard *hazard, bool allowed) {
    g_autofree char *key = key_of(ledger, entry, hazard, allowed);
    int known = GPOINTER_TO_INT(g_hash_table_lookup(ledger->hazards_seen, key)) - 1;
    if (known >= 0) {
        if (hazard->fate == FATE_USED) ledger_set_fate(ledger, known, FATE_USED, (SimPlace){0});
        return known;
    }
    // Those that leave the verdict alone must not crowd out one that does not.
    bool harmless = allowed || kind_of(hazard->kind) >= HAZARD_WARP_IN_STEP;
    int number = (int)json_array_size(ledger->hazards);
    if (number >= (harmless ? MOST_HAZARDS / 2 : MOST_HAZARDS)) return -1;
    g_hash_table_insert(ledger->hazards_seen, g_steal_pointer(&key), GINT_TO_POINTER(number + 1));
    bool other_came_first = hazard->kind == SIM_RACE || hazard->kind == SIM_WARP_IN_STEP ||
                            hazard->kind == SIM_BENIGN_RACE;
    json_t *own = party_json(ledger, &hazard->at);
    json_t *other = hazard->has_other ? party_json(ledger, &hazard->other) : NULL;
    bool swaps = other && other_came_first;
    json_t *json = json_pack("{s:s, s:i, s:o, s:o, s:o*}", "kind", hazard_id(kind_of(hazard->kind)),
                             "kernel", records_kernel(ledger, entry->name)->rank, "extents",
                             stored_index(index3_from(entry->launch->block)), "first",
                             swaps ? other : own, "second", swaps ? own : other);
    add_address(ledger, entry, hazard, json);
    add_facts(hazard, json);
    if (hazard->warp_level) json_object_set_new(json, "mask", json_integer(hazard->mask));
    if (hazard->race_cause)
        json_object_set_new(json, "race_cause", json_string(race_cause_names[hazard->race_cause]));
    stored_flag(json, "also_across_blocks", hazard->also_across_blocks);
    stored_flag(json, "freed", hazard->freed);
    stored_flag(json, "hangs", hazard->hangs);
    stored_flag(json, "allowed", allowed);
    json_array_append_new(ledger->hazards, json);
    return number;
}

void ledger_add_trouble(Ledger *ledger, TroubleKind kind, SimPlace place, const char *text) {
    if (ledger->trouble) return;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    ledger->trouble =
        json_pack("{s:s, s:o, s:s}", "kind", trouble_names[kind], "at",
                  records_place_json(ledger, ledger_place(ledger, place)), "text", valid);
}
