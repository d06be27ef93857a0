#include "survey/estimator.h"

#include "estimate/estimate.h"
#include "model/inspection/stored.h"
#include "model/plan/device.h"
#include "survey/records.h"

#include <math.h>

enum {
    MOST_RECORDS = 256,
    MOST_ORDER_RUNS = 1 << 14,
    ALWAYS_ESTIMATED = 4, // Of one shape's launches. After these, the 8th, the 16th and so on.
};

// Launches that have one estimate.
typedef struct {
    const SimKernel *kernel;
    SimDim grid, block;
    uint32_t shared_bytes;
    gint64 launches;
    gint64 sightings; // Of its kernel and shape with new arguments, up to the last.
    double footprint_bytes;
    GArray *arrays; // Of TraceArray; NULL unless it was traced.
    json_t *json;
} EstimateRecord;

struct Estimator {
    SimMemory *memory;
    Ledger *ledger;
    CardProfile *card;
    Device device;
    gint64 block_instructions;
    int estimates_left;
    bool has_skimped;

    GArray *records;
    GHashTable *by_identity; // To a record's index, plus one.
    json_t *order;           // Pairs of a record's index and how many launches in a row had it.
    // How many bytes have gone through L2, and how many had when each allocation was last used.
    double l2_bytes;
    GHashTable *last_uses;
};

static void record_clear(void *data) {
    EstimateRecord *record = data;
    g_clear_pointer(&record->arrays, g_array_unref);
    json_decref(record->json);
}

Estimator *estimator_new(SimMemory *memory, Ledger *ledger, CardProfile *card,
                         const Policy *policy) {
    if (!card || !policy->tracing) return NULL;
    Estimator *estimator = g_new(Estimator, 1);
    *estimator = (Estimator){.memory = memory,
                             .ledger = ledger,
                             .card = card_profile_ref(card),
                             .device = device_from_json(card->device),
                             .block_instructions = policy->tracing,
                             .estimates_left = policy->estimates,
                             .records = g_array_new(false, false, sizeof(EstimateRecord)),
                             .by_identity = g_hash_table_new(NULL, NULL),
                             .order = json_array(),
                             .last_uses = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_array_set_clear_func(estimator->records, record_clear);
    return estimator;
}

void estimator_free(Estimator *estimator) {
    if (!estimator) return;
    card_profile_unref(estimator->card);
    g_array_unref(estimator->records);
    g_hash_table_unref(estimator->by_identity);
    json_decref(estimator->order);
    g_hash_table_unref(estimator->last_uses);
    g_free(estimator);
}

static EstimateRecord *record_at(const Estimator *estimator, int index) {
    return &g_array_index(estimator->records, EstimateRecord, index);
}

// ---- What L2 holds ----

static void note_use(Estimator *estimator, uint64_t address) {
    g_hash_table_insert(estimator->last_uses, address_key(address),
                        g_memdup2(&estimator->l2_bytes, sizeof(double)));
}

// The launch's own arrays are no other data, though they went through in the meantime.
static double bytes_since_use(const Estimator *estimator, const GArray *arrays) {
    double since = 0, own_bytes = 0;
    for (guint i = 0; i < arrays->len; i++) {
        const TraceArray *array = &g_array_index(arrays, TraceArray, i);
        const double *last = g_hash_table_lookup(estimator->last_uses, address_key(array->address));
        if (last) since = MAX(since, estimator->l2_bytes - *last);
        own_bytes += (double)array->bytes;
    }
    return MAX(since - own_bytes, 0);
}

void estimator_add_copy(Estimator *estimator, const SurveyCopy *copy) {
    const uint64_t ends[] = {copy->from, copy->to};
    for (size_t i = 0; estimator && i < G_N_ELEMENTS(ends); i++) {
        SimAllocation found;
        if (!sim_memory_find(estimator->memory, ends[i], &found)) continue;
        estimator->l2_bytes += (double)copy->bytes;
        note_use(estimator, found.address);
    }
}

// ---- One estimate ----

static json_t *place_json(const Estimator *estimator, SimPlace place) {
    return records_place_json(estimator->ledger, ledger_place(estimator->ledger, place));
}

static json_t *estimate_json(const Estimator *estimator, const Estimate *estimate) {
    if (estimate->declined)
        return json_pack("{s:o}", "declined", json_from_bytes(estimate->declined, -1));
    json_t *lines = json_array(), *savings = json_array();
    for (guint i = 0; i < estimate->lines->len; i++) {
        const LineShare *line = &g_array_index(estimate->lines, LineShare, i);
        json_array_append_new(lines,
                              json_pack("[of]", place_json(estimator, line->place), line->share));
    }
    for (guint i = 0; i < estimate->savings->len; i++) {
        const CureSaving *saving = &g_array_index(estimate->savings, CureSaving, i);
        json_array_append_new(savings, json_pack("[sof]", cure_name(saving->cure),
                                                 place_json(estimator, saving->place),
                                                 saving->saves_ms / estimate->busy_ms));
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:s, s:o, s:o, s:i, s:o, s:o, s:o}", //
                     "busy_ms", json_measured(estimate->busy_ms),               //
                     "low_ms", json_measured(estimate->low_ms),                 //
                     "high_ms", json_measured(estimate->high_ms),               //
                     "cold_ms", json_measured(estimate->cold_ms),               //
                     "limit", limit_name(estimate->limit),                      //
                     "dram_bytes", json_measured(estimate->dram_bytes),         //
                     "instructions", json_measured(estimate->instructions),     //
                     "resident_blocks", estimate->resident_blocks,              //
                     "waves", json_measured(estimate->waves),                   //
                     "lines", lines, "savings", savings);
}

static EstimateSetting setting_for(const Estimator *estimator, const KernelLaunch *launch,
                                   const SimKernel *kernel, const MachineCode *code) {
    SimDim block = launch->sim.block;
    LaunchNeeds bare = {.block = {block.x, block.y, block.z}}, needs = bare;
    needs.registers = code->registers;
    needs.static_shared = sim_kernel_shared_bytes(launch->optimised, kernel);
    needs.dynamic_shared = launch->sim.shared_bytes;
    return (EstimateSetting){.resident_blocks = device_occupancy(&estimator->device, needs).blocks,
                             .most_blocks = device_occupancy(&estimator->device, bare).blocks,
                             .shared_bytes = (double)(needs.static_shared + needs.dynamic_shared),
                             .prices_cures = !launch->is_toolkits};
}

static Estimate *trace_and_estimate(Estimator *estimator, const KernelLaunch *launch,
                                    EstimateRecord *record, const Doubts *doubts) {
    g_autoptr(GError) error = NULL;
    g_autoptr(MachineCode) code = machine_code_read(launch->cubin, record->kernel->name, &error);
    if (!code) return estimate_declined(error->message);
    g_autoptr(KernelTrace) trace =
        kernel_trace_new(estimator->memory, launch->optimised, record->kernel, &launch->sim, code,
                         (uint64_t)estimator->block_instructions);
    EstimateSetting setting = setting_for(estimator, launch, record->kernel, code);
    setting.bytes_since_use = bytes_since_use(estimator, trace->arrays);
    for (guint i = 0; i < trace->arrays->len; i++)
        setting.is_doubtful |=
            doubts_hold(doubts, g_array_index(trace->arrays, TraceArray, i).address);
    estimator->has_skimped |= trace->declined != NULL;
    record->arrays = g_array_ref(trace->arrays);
    return estimate_launch(trace, estimator->card, setting);
}

// ---- Launches that are like others ----

static double blocks_of(SimDim grid) {
    return (double)grid.x * grid.y * grid.z;
}

static bool has_shape(const EstimateRecord *record, const SimLaunch *launch) {
    return memcmp(&record->grid, &launch->grid, sizeof record->grid) == 0 &&
           memcmp(&record->block, &launch->block, sizeof record->block) == 0 &&
           record->shared_bytes == launch->shared_bytes;
}

// The kernel's latest record of this shape, or else the nearest in size; or NO_INDEX.
static int find_likest(const Estimator *estimator, const SimKernel *kernel,
                       const SimLaunch *launch) {
    int likest = NO_INDEX;
    double least = INFINITY;
    for (int i = (int)estimator->records->len; i-- > 0;) {
        const EstimateRecord *record = record_at(estimator, i);
        if (record->kernel != kernel) continue;
        if (has_shape(record, launch)) return i;
        double ratio = blocks_of(record->grid) / blocks_of(launch->grid);
        if (!record->arrays || MAX(ratio, 1 / ratio) >= least) continue;
        least = MAX(ratio, 1 / ratio);
        likest = i;
    }
    return likest;
}

// Beyond one wave, time goes with the number of blocks. The range is wider for the guess.
static json_t *scaled_json(const Estimator *estimator, const EstimateRecord *like, SimDim grid) {
    const double wider = 1.5;
    json_t *json = json_copy(like->json);
    if (json_object_get(json, "declined")) return json;
    double more = blocks_of(grid) / blocks_of(like->grid), waves = json_number(json, "waves");
    double longer = MAX(waves * more, 1) / MAX(waves, 1),
           launch_ms = estimator->card->launch_us / 1e3;
    double busy_ms = json_number(json, "busy_ms");
    double factor = (launch_ms + (busy_ms - launch_ms) * longer) / busy_ms;
    const struct {
        const char *key;
        double factor;
    } figures[] = {{"busy_ms", factor},
                   {"cold_ms", factor},
                   {"low_ms", factor / wider},
                   {"high_ms", factor * wider},
                   {"dram_bytes", more},
                   {"instructions", more},
                   {"waves", more}};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        json_object_set_new(json, figures[i].key,
                            json_measured(json_number(json, figures[i].key) * figures[i].factor));
    }
    return json;
}

static int add_record(Estimator *estimator, const KernelLaunch *launch, EstimateRecord record) {
    json_object_update_new(record.json,
                           json_pack("{s:o, s:o, s:o}", "kernel", json_from_bytes(launch->name, -1),
                                     "grid", stored_index(index3_from(record.grid)), "block",
                                     stored_index(index3_from(record.block))));
    g_array_append_val(estimator->records, record);
    return (int)estimator->records->len - 1;
}

// A kernel's first launch is always estimated.
static int record_new_launch(Estimator *estimator, const KernelLaunch *launch,
                             const SimKernel *kernel, const Doubts *doubts) {
    const SimLaunch *sim = &launch->sim;
    EstimateRecord record = {kernel, sim->grid, sim->block, sim->shared_bytes, .sightings = 1};
    int likest = find_likest(estimator, kernel, sim);
    EstimateRecord *like = likest == NO_INDEX ? NULL : record_at(estimator, likest);
    bool same_shape = like && has_shape(like, sim);
    if (same_shape) record.sightings = ++like->sightings;
    if (record.sightings > ALWAYS_ESTIMATED && record.sightings & (record.sightings - 1))
        return likest;
    if (like && estimator->estimates_left <= 0) {
        estimator->has_skimped = true;
        if (same_shape || estimator->records->len >= MOST_RECORDS) return likest;
        record.json = scaled_json(estimator, like, sim->grid);
        return add_record(estimator, launch, record);
    }
    estimator->estimates_left--;
    g_autoptr(Estimate) estimate = trace_and_estimate(estimator, launch, &record, doubts);
    record.footprint_bytes = estimate->footprint_bytes;
    record.json = estimate_json(estimator, estimate);
    return add_record(estimator, launch, record);
}

static void add_to_order(json_t *order, int index) {
    json_t *last = json_array_get(order, json_array_size(order) - 1);
    if (last && stored_number(last, 0) == index) {
        json_integer_set(json_array_get(last, 1), stored_number(last, 1) + 1);
    } else {
        json_array_append_new(order, json_pack("[ii]", index, 1));
    }
}

void estimator_add_launch(Estimator *estimator, const KernelLaunch *launch, const SimKernel *kernel,
                          uint64_t identity, const Doubts *doubts) {
    if (!estimator) return;
    int index =
        GPOINTER_TO_INT(g_hash_table_lookup(estimator->by_identity, address_key(identity))) - 1;
    if (index == NO_INDEX) index = record_new_launch(estimator, launch, kernel, doubts);
    g_hash_table_insert(estimator->by_identity, address_key(identity), GINT_TO_POINTER(index + 1));
    EstimateRecord *record = record_at(estimator, index);
    record->launches++;
    if (json_array_size(estimator->order) < MOST_ORDER_RUNS) add_to_order(estimator->order, index);
    estimator->l2_bytes += record->footprint_bytes;
    for (guint i = 0; record->arrays && i < record->arrays->len; i++)
        note_use(estimator, g_array_index(record->arrays, TraceArray, i).address);
}

bool estimator_is_whole(const Estimator *estimator) {
    return !estimator || !estimator->has_skimped;
}

json_t *estimator_to_json(const Estimator *estimator) {
    if (!estimator) return NULL;
    json_t *launches = json_array();
    for (int i = 0; i < (int)estimator->records->len; i++) {
        json_t *json = json_copy(record_at(estimator, i)->json);
        json_object_set_new(json, "launches", json_integer(record_at(estimator, i)->launches));
        json_array_append_new(launches, json);
    }
    return json_pack("{s:s, s:o, s:o}", "card", estimator->card->name, "launches", launches,
                     "order", json_deep_copy(estimator->order));
}
