#include "estimate/estimate.h"

#include "estimate/grid.h"
#include "estimate/suspects.h"

#include <math.h>

// A unit that is busy for less of the time than this is not what the warps wait for.
static const double SATURATED = 0.6;
static const double WORTH_SAYING = 0.02;

typedef struct {
    const KernelTrace *trace;
    const CardProfile *card;
    EstimateSetting setting;
    const KernelPaths *paths;
    const GridFootprint *footprint;
    const LaunchTraffic *traffic;
    const GridTime *time;
} LaunchModel;

static Placement place_blocks(const LaunchModel *model, int resident, double bytes_since_use) {
    double sm_blocks = ceil(model->trace->blocks / model->card->sms);
    return (Placement){.card = model->card,
                       .resident = (int)MIN(resident, sm_blocks),
                       .sm_blocks = sm_blocks,
                       .sharers = model->trace->blocks / sm_blocks,
                       .shared_bytes = model->setting.shared_bytes * model->setting.resident_blocks,
                       .bytes_since_use = bytes_since_use};
}

static double cycles_ms(const CardProfile *card, double cycles) {
    return cycles / card->cycles_per_ns / 1e6;
}

static double busy_ms(const CardProfile *card, const GridTime *time) {
    return card->launch_us / 1e3 + cycles_ms(card, time->cycles);
}

static double placed_ms(const LaunchModel *model, Placement placement) {
    g_autoptr(LaunchTraffic) traffic =
        launch_traffic_new(model->trace, model->footprint, placement);
    g_auto(GridTime) time = grid_time(model->paths, traffic, (LineCure){0});
    return busy_ms(model->card, &time);
}

// ---- The limit, and the lines ----

static SmUnit busiest_unit(const SmOutcome *outcome) {
    // A pipe that is nearly as busy as the scheduler says more than that does.
    const double issue_discount = 0.85;
    SmUnit busiest = UNIT_INTEGER;
    for (SmUnit unit = UNIT_INTEGER; unit < UNIT_COUNT; unit++) {
        if (outcome->busy[unit] > outcome->busy[busiest]) busiest = unit;
    }
    return issue_discount * outcome->busy[UNIT_ISSUE] > outcome->busy[busiest] ? UNIT_ISSUE
                                                                               : busiest;
}

static double load_of(const GridTime *time, SmUnit unit) {
    return MIN(time->followed.busy[unit] * time->scale / time->cycles, 1);
}

static TimeLimit limit_of_unit(const SmOutcome *outcome, SmUnit unit) {
    const double mostly = 2.0 / 3;
    static const TimeLimit limits[UNIT_COUNT] = {
        [UNIT_ISSUE] = LIMIT_ISSUE,   [UNIT_INTEGER] = LIMIT_ISSUE, [UNIT_MULTIPLY] = LIMIT_ISSUE,
        [UNIT_FLOAT] = LIMIT_FLOAT,   [UNIT_DOUBLE] = LIMIT_DOUBLE, [UNIT_SPECIAL] = LIMIT_SPECIAL,
        [UNIT_TENSOR] = LIMIT_TENSOR, [UNIT_BARRIER] = LIMIT_ISSUE, [UNIT_CONSTANT] = LIMIT_L1,
        [UNIT_L1] = LIMIT_L1,         [UNIT_PORT] = LIMIT_L2,       [UNIT_L2] = LIMIT_L2,
        [UNIT_HOT] = LIMIT_ATOMICS,   [UNIT_DRAM] = LIMIT_DRAM};
    if (2 * outcome->of_atomics[unit] > outcome->busy[unit]) return LIMIT_ATOMICS;
    if (2 * outcome->of_shared[unit] > outcome->busy[unit]) return LIMIT_SHARED;
    if (unit == UNIT_ISSUE && outcome->busy[UNIT_FLOAT] > mostly * outcome->busy[UNIT_ISSUE])
        return LIMIT_FLOAT;
    return limits[unit];
}

static TimeLimit find_limit(const LaunchModel *model) {
    const GridTime *time = model->time;
    const CardProfile *card = model->card;
    SmUnit unit = busiest_unit(&time->followed);
    double all_ms = busy_ms(card, time);
    double unit_ms = cycles_ms(card, time->cycles * load_of(time, unit));
    double launch_ms = card->launch_us / 1e3 + cycles_ms(card, time->start_cycles);
    if (launch_ms > MAX(unit_ms, SATURATED * all_ms) || card->launch_us / 1e3 > all_ms / 2)
        return LIMIT_LAUNCH;
    return load_of(time, unit) < SATURATED ? LIMIT_LATENCY : limit_of_unit(&time->followed, unit);
}

static SimPlace place_at(const KernelTrace *trace, uint32_t place) {
    return g_array_index(trace->places, SimPlace, place);
}

// While the busiest unit works, time goes to the lines that use it. For the rest, it goes to those
// that hold the warps up.
static void share_out(const LaunchModel *model, GArray *lines) {
    const SmOutcome *outcome = &model->time->followed;
    SmUnit unit = busiest_unit(outcome);
    double load = load_of(model->time, unit), demand = 0, delay = 0;
    for (guint place = 0; place < model->trace->places->len; place++) {
        demand += outcome->demands[place][unit];
        delay += outcome->delays[place];
    }
    for (guint place = 1; place < model->trace->places->len; place++) {
        LineShare line = {place_at(model->trace, place),
                          load * outcome->demands[place][unit] / MAX(demand, 1) +
                              (1 - load) * outcome->delays[place] / MAX(delay, 1)};
        if (line.share > 0) g_array_append_val(lines, line);
    }
}

// ---- The range ----

// What no microbenchmark measures: textures, calls out of the kernel, and instructions that are
// new.
static double code_doubt(const LaunchModel *model) {
    const double unmeasured = 0.5, unknown = 2;
    const KernelPaths *paths = model->paths;
    double doubt = 0, unknown_ops = 0;
    for (guint i = 0; i < paths->map->blocks->len; i++) {
        const BasicBlock *block = block_at(paths->map, i);
        if (block->home == NO_INDEX || !trace_segment(model->trace, block->home)->visits) continue;
        for (const MachineOp *op = block->ops; op < block->ops + block->op_count; op++) {
            const Sass *sass = &op->sass;
            if (sass->kind == SASS_TEXTURE || block->retries) doubt = MAX(doubt, unmeasured);
            if (sass->kind == SASS_CALL && sass->target < 0) doubt = MAX(doubt, unknown);
            unknown_ops += sass->kind == SASS_UNKNOWN;
        }
    }
    return doubt + MIN(unknown * unknown_ops / model->trace->code->count, unknown);
}

static double relative_error(const LaunchModel *model) {
    const double cache_doubt = 0.2, data_doubt = 0.5;
    const GridTime *time = model->time;
    double waits_for_memory = MAX(load_of(time, UNIT_DRAM), load_of(time, UNIT_L2));
    return model->card->error + cache_doubt * model->traffic->sharing.doubt * waits_for_memory +
           trace_sampling_error(model->trace) + code_doubt(model) +
           data_doubt * model->setting.is_doubtful;
}

// ---- Cures ----

static void add_saving(const LaunchModel *model, Estimate *estimate, LineCure cure,
                       double cured_ms) {
    CureSaving saving = {cure.kind, place_at(model->trace, cure.place),
                         estimate->busy_ms - cured_ms};
    if (saving.saves_ms > WORTH_SAYING * estimate->busy_ms)
        g_array_append_val(estimate->savings, saving);
}

// With the last wave full, the same time would do this much more work.
static void price_last_wave(const LaunchModel *model, Estimate *estimate) {
    enum { MANY_WAVES = 10 };
    double full = floor(estimate->waves);
    if (full < 1 || full == estimate->waves || full > MANY_WAVES) return;
    Placement placement = model->traffic->placement;
    placement.sm_blocks = full * placement.resident;
    placement.sharers = model->card->sms;
    double launch_ms = model->card->launch_us / 1e3;
    double cured_ms =
        launch_ms + (placed_ms(model, placement) - launch_ms) * estimate->waves / full;
    add_saving(model, estimate, (LineCure){CURE_PARTIAL_WAVE}, cured_ms);
}

static int by_saving(const void *first, const void *second) {
    const CureSaving *a = first, *b = second;
    return (a->saves_ms < b->saves_ms) - (a->saves_ms > b->saves_ms);
}

static void price_cures(const LaunchModel *model, Estimate *estimate) {
    g_autoptr(GArray) suspects = suspects_find(model->paths, model->traffic);
    for (guint i = 0; i < suspects->len; i++) {
        LineCure cure = g_array_index(suspects, LineCure, i);
        g_auto(GridTime) time = grid_time(model->paths, model->traffic, cure);
        add_saving(model, estimate, cure, busy_ms(model->card, &time));
    }
    Placement fuller =
        place_blocks(model, model->setting.most_blocks, model->setting.bytes_since_use);
    if (fuller.resident > model->traffic->placement.resident)
        add_saving(model, estimate, (LineCure){CURE_OCCUPANCY}, placed_ms(model, fuller));
    price_last_wave(model, estimate);
    g_array_sort(estimate->savings, by_saving);
}

// ---- The estimate ----

static Estimate *empty_estimate(void) {
    Estimate *estimate = g_new0(Estimate, 1);
    estimate->lines = g_array_new(false, false, sizeof(LineShare));
    estimate->savings = g_array_new(false, false, sizeof(CureSaving));
    return estimate;
}

Estimate *estimate_declined(const char *why) {
    Estimate *estimate = empty_estimate();
    estimate->declined = g_strdup(why);
    return estimate;
}

static double cold_ms(const LaunchModel *model, double warm_ms) {
    const Placement *placement = &model->traffic->placement;
    double through_l2 = model->traffic->sharing.footprint_bytes + placement->bytes_since_use;
    if (!model->trace->arrays->len || cache_miss_share(model->card->l2, through_l2) == 1)
        return warm_ms;
    return MAX(placed_ms(model, place_blocks(model, placement->resident, INFINITY)), warm_ms);
}

Estimate *estimate_launch(const KernelTrace *trace, const CardProfile *card,
                          EstimateSetting setting) {
    if (trace->declined) return estimate_declined(trace->declined);
    if (setting.resident_blocks < 1) return estimate_declined("the card has no room for its block");
    g_autoptr(KernelPaths) paths = kernel_paths_new(trace);
    g_autoptr(GridFootprint) footprint = grid_footprint_new(trace);
    LaunchModel model = {trace, card, setting, paths, footprint};
    g_autoptr(LaunchTraffic) traffic = launch_traffic_new(
        trace, footprint, place_blocks(&model, setting.resident_blocks, setting.bytes_since_use));
    g_auto(GridTime) time = grid_time(paths, traffic, (LineCure){0});
    model.traffic = traffic;
    model.time = &time;

    Estimate *estimate = empty_estimate();
    double error = relative_error(&model);
    estimate->busy_ms = busy_ms(card, &time);
    estimate->low_ms = estimate->busy_ms / (1 + error);
    estimate->high_ms = estimate->busy_ms * (1 + error);
    estimate->cold_ms = cold_ms(&model, estimate->busy_ms);
    estimate->limit = find_limit(&model);
    estimate->dram_bytes = round(traffic->dram_bytes);
    estimate->footprint_bytes = round(traffic->sharing.footprint_bytes);
    for (guint i = 0; i < trace->sampled->len; i++)
        estimate->instructions += paths->instructions[i] * trace->blocks / trace->sampled->len;
    estimate->resident_blocks = setting.resident_blocks;
    estimate->waves = trace->blocks / card->sms / setting.resident_blocks;
    share_out(&model, estimate->lines);
    if (setting.prices_cures) price_cures(&model, estimate);
    return estimate;
}

void estimate_free(Estimate *estimate) {
    if (!estimate) return;
    g_free(estimate->declined);
    g_array_unref(estimate->lines);
    g_array_unref(estimate->savings);
    g_free(estimate);
}
