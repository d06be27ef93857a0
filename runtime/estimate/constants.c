#include "estimate/constants.h"

#include <math.h>

enum { SCHEDULERS = 4, LANES = 32, SECTOR = 32, LINE = 128 };
// The benchmarks of latency beyond L1 have this many dependent instructions between two loads.
enum { FOLLOW_INSTRUCTIONS = 4 };
// Keeps a damaged figure from dividing by zero.
static const double LEAST_FIGURE = 1e-9;

typedef struct {
    CardProfile *card;
    const char *missing;
} FigureReader;

static double at(FigureReader *reader, const char *name, double x) {
    double value = card_figure(reader->card, name, x);
    if (isnan(value) && !reader->missing) reader->missing = name;
    return isnan(value) ? 1 : MAX(value, LEAST_FIGURE);
}

static double figure(FigureReader *reader, const char *name) {
    return at(reader, name, 0);
}

static double positive(double value) {
    return MAX(value, LEAST_FIGURE);
}

static const json_t *ladder_of(const FigureReader *reader, const char *name) {
    return json_object_get(json_object_get(reader->card->json, "kernels"), name);
}

static double rung_x(const json_t *ladder, size_t rung) {
    return positive(json_number_value(json_array_get(json_array_get(ladder, rung), 0)));
}

// Counted from the top, where 1 is the last.
static double top_x(const FigureReader *reader, const char *name, size_t from_top) {
    const json_t *ladder = ladder_of(reader, name);
    return rung_x(ladder, json_array_size(ladder) - from_top);
}

#define PIPE(name)                                                                                 \
    (PipeTiming) {                                                                                 \
        SCHEDULERS *figure(reader, name "_issue_cycles"), figure(reader, name "_latency_cycles")   \
    }

static void derive_pipes(FigureReader *reader) {
    CardProfile *card = reader->card;
    PipeTiming *ops = card->ops;
    ops[SASS_FLOAT] = PIPE("float");
    ops[SASS_INTEGER] = PIPE("integer");
    ops[SASS_MULTIPLY] = PIPE("multiply");
    ops[SASS_WIDE_MULTIPLY] = PIPE("wide_multiply");
    ops[SASS_HALF] = PIPE("half");
    ops[SASS_DOUBLE] = PIPE("double");
    ops[SASS_SPECIAL] = PIPE("special");
    ops[SASS_CONVERT_DOUBLE] = PIPE("convert_double");
    // The benchmark's own loop takes a few slots, and these pipes take whole cycles.
    for (SassKind kind = SASS_INTEGER; kind <= SASS_SPECIAL; kind++)
        ops[kind].issue_cycles = round(ops[kind].issue_cycles);
    double with_floats = SCHEDULERS * figure(reader, "high_multiply_and_3_floats_issue_cycles");
    card->wide_multiply_slots = round(with_floats - 3 * ops[SASS_FLOAT].issue_cycles);
    ops[SASS_UNKNOWN] = ops[SASS_INTEGER];
    ops[SASS_LIGHT_ADD] = ops[SASS_FLOAT];
    // A card that lacks one of these runs no code that has it.
    if (ladder_of(reader, "tensor_half_issue_cycles")) ops[SASS_TENSOR_HALF] = PIPE("tensor_half");
    if (ladder_of(reader, "tensor_long_half_issue_cycles")) {
        ops[SASS_TENSOR_LONG_HALF] = PIPE("tensor_long_half");
        ops[SASS_TENSOR_TF32] = PIPE("tensor_tf32");
        ops[SASS_TENSOR_BYTE] = PIPE("tensor_byte");
        ops[SASS_TENSOR_DOUBLE] = PIPE("tensor_double");
    }
    // These two are the multiprocessor's, and not a scheduler's.
    ops[SASS_SHUFFLE] = (PipeTiming){figure(reader, "shuffle_issue_cycles"),
                                     figure(reader, "shuffle_latency_cycles")};
    ops[SASS_LOAD_CONSTANT] = (PipeTiming){
        figure(reader, "constant_load_cycles"),
        positive(figure(reader, "constant_latency_cycles") - ops[SASS_INTEGER].latency_cycles)};
    ops[SASS_SYSTEM_READ].latency_cycles = ops[SASS_SHUFFLE].latency_cycles;

    // The last of the eight floats is still in its pipe while the branch is taken.
    card->branch_cycles =
        positive(figure(reader, "loop_of_8_floats_cycles") - 7 * ops[SASS_FLOAT].latency_cycles);
    double few = at(reader, "barrier_cycles_by_threads", LANES);
    double many = at(reader, "barrier_cycles_by_threads", LANES * LANES);
    card->barrier_warp_cycles = positive(many - few) / (LANES - 1);
    card->barrier_cycles = positive(few - card->barrier_warp_cycles);
}

static void derive_launches(FigureReader *reader) {
    CardProfile *card = reader->card;
    double sm_cycles_per_ns = card->sms * card->cycles_per_ns;
    double few = at(reader, "lone_block_start_ns_by_threads", LANES) * sm_cycles_per_ns;
    double many = at(reader, "lone_block_start_ns_by_threads", LANES * LANES) * sm_cycles_per_ns;
    card->launch_us = figure(reader, "empty_launch_us");
    card->block_start_ns = at(reader, "block_start_ns_by_threads", LANES);
    card->warp_start_cycles = positive(many - few) / (LANES - 1);
    card->block_turnaround_cycles = few;
}

// Where a cost leaves its first value for its last. Each end is found from a point on the slope.
static CacheReach find_reach(const json_t *ladder, const double *costs, size_t count) {
    const double low = 0.1, high = 0.9;
    double ends[2] = {0}, range = positive(costs[count - 1] - costs[0]);
    for (int end = 0; end < 2; end++) {
        double level = costs[0] + (end ? high : low) * range;
        size_t next = count - 1;
        while (next > 1 && costs[next - 1] > level) next--;
        double along = (level - costs[next - 1]) / positive(costs[next] - costs[next - 1]);
        ends[end] = rung_x(ladder, next - 1) +
                    CLAMP(along, 0, 1) * (rung_x(ladder, next) - rung_x(ladder, next - 1));
    }
    double margin = positive(ends[1] - ends[0]) * low / (high - low);
    return (CacheReach){positive(ends[0] - margin), positive(ends[1] + margin)};
}

// For a ladder of whole launches, the cost is the time of a byte.
static CacheReach reach_of(FigureReader *reader, const char *name, bool by_launches) {
    const json_t *ladder = ladder_of(reader, name);
    size_t count = json_array_size(ladder);
    if (count < 2) return (CacheReach){figure(reader, name), 2};
    g_autofree double *costs = g_new(double, count);
    for (size_t i = 0; i < count; i++) costs[i] = at(reader, name, rung_x(ladder, i));
    for (size_t i = 0; by_launches && i < count; i++)
        costs[i] = (costs[i] - reader->card->launch_us) / rung_x(ladder, i);
    // The shortest launches are mostly start and end.
    for (size_t i = count / 2; i > 0; i--) costs[i - 1] = MIN(costs[i - 1], costs[i]);
    return find_reach(ladder, costs, count);
}

static void derive_l1(FigureReader *reader) {
    enum { STRIDE_OF_NO_CONFLICT = 4100 };
    CardProfile *card = reader->card;
    card->l1 = reach_of(reader, "l1_latency_cycles_by_set", false);
    card->l1_latency_cycles = figure(reader, "l1_latency_cycles");
    card->l1_line_cycles = at(reader, "l1_cycles_by_stride", STRIDE_OF_NO_CONFLICT) / LANES;
    card->shared_latency_cycles = figure(reader, "shared_latency_cycles");
    card->shared_swap_cycles = positive(figure(reader, "shared_float_atomic_cycles") -
                                        figure(reader, "shared_load_cycles"));
    card->port_load_cycles = at(reader, "sm_load_cycles_by_stride", STRIDE_OF_NO_CONFLICT) / LANES;
    card->port_flit_cycles = at(reader, "sm_store_cycles_by_stride", 4) * SECTOR / LINE;
}

// ns for a byte, from the slope between two sizes.
static double byte_ns(FigureReader *reader, const char *name, double small, double large) {
    return positive(1e3 * (at(reader, name, large) - at(reader, name, small)) /
                    positive(large - small));
}

static double far_byte_ns(FigureReader *reader, const char *name) {
    return byte_ns(reader, name, top_x(reader, name, 2), top_x(reader, name, 1));
}

// Over a set of S bytes, a random access takes miss_ns * (1 - held / S). Two sizes give both.
static double random_miss_ns(FigureReader *reader, const char *name, double *held_bytes) {
    double large = top_x(reader, name, 1), small = MIN(2 * reader->card->l2.loses_bytes, large / 2);
    double large_ns = SECTOR / at(reader, name, large), small_ns = SECTOR / at(reader, name, small);
    double miss_ns = positive((large_ns * large - small_ns * small) / (large - small));
    if (held_bytes) *held_bytes = positive(small * (1 - small_ns / miss_ns));
    return miss_ns;
}

static void derive_l2(FigureReader *reader) {
    enum { FEW_WARPS = 4 };
    CardProfile *card = reader->card;
    card->l2 = reach_of(reader, "read_us_by_set", true);
    card->l2_latency_cycles =
        positive(at(reader, "l2_wait_cycles_by_warps", FEW_WARPS) -
                 FOLLOW_INSTRUCTIONS * card->ops[SASS_INTEGER].latency_cycles);
    card->l2_line_ns = at(reader, "l2_load_ns_by_stride", LINE) / LANES;
    card->l2_sector_ns = at(reader, "l2_load_ns_by_stride", 16) / 16;
    card->card_flit_ns = at(reader, "l2_store_ns_by_stride", 4) * SECTOR / LINE;
    // A copy shows what stores take from the loads.
    double keeps = card->l2.keeps_bytes;
    double copy_ns = SECTOR * byte_ns(reader, "copy_us_by_set", keeps / 8, keeps / 3);
    card->l2_flit_ns = CLAMP(copy_ns - card->l2_sector_ns, 0, card->card_flit_ns);
    card->l2_atomic_ns = at(reader, "float_atomic_ns_by_stride", LINE) / LANES;
    card->atomic_latency_cycles = figure(reader, "atomic_latency_cycles");
    card->atomic_turn_ns = figure(reader, "atomic_one_lane_ns");
    card->atomic_line_ns = figure(reader, "atomic_line_ns");
    card->float_atomic_turn_ns = figure(reader, "float_atomic_one_lane_ns");
    card->ops[SASS_FENCE].latency_cycles = card->atomic_latency_cycles;
}

// From the wait of the most warps, each with `bytes` in flight, against that of a few.
static double queue_cycles(FigureReader *reader, const char *name, double bytes, double each_ns) {
    enum { FEW_WARPS = 4 };
    const CardProfile *card = reader->card;
    double warps = top_x(reader, name, 2), wait = at(reader, name, warps);
    double load = MIN(warps * card->sms * bytes * each_ns * card->cycles_per_ns / wait, 0.9);
    return positive(wait - at(reader, "dram_wait_cycles_by_warps", FEW_WARPS)) * (1 - load) / load;
}

static void derive_dram(FigureReader *reader) {
    enum { FEW_WARPS = 4, PAGE_STRIDE = 4096 };
    CardProfile *card = reader->card;
    double wait = at(reader, "dram_wait_cycles_by_warps", FEW_WARPS);
    card->dram_latency_cycles =
        positive(wait - FOLLOW_INSTRUCTIONS * card->ops[SASS_INTEGER].latency_cycles);
    // The slowest of 32 lines in different pages, less what that many lines take from L2.
    double from_l2 = at(reader, "l2_latency_cycles_by_stride", PAGE_STRIDE) -
                     at(reader, "l2_latency_cycles_by_stride", 4);
    card->dram_spread_cycles = CLAMP(
        at(reader, "dram_latency_cycles_by_stride", PAGE_STRIDE) - from_l2 - wait, 0, wait / 2);
    card->dram_byte_ns = far_byte_ns(reader, "read_us_by_set");
    card->dram_copy_byte_ns = far_byte_ns(reader, "copy_us_by_set") / 2;
    card->dram_queue_cycles =
        queue_cycles(reader, "dram_wait_cycles_by_warps", LINE, card->dram_byte_ns);
    card->dram_copy_queue_cycles =
        queue_cycles(reader, "dram_copy_wait_cycles_by_warps", 2 * LINE, card->dram_copy_byte_ns);
    card->dram_random_read_ns =
        random_miss_ns(reader, "gather_gb_per_s_by_set", &card->l2_random_read_bytes);
    card->dram_random_write_ns =
        random_miss_ns(reader, "scatter_gb_per_s_by_set", &card->l2_random_write_bytes);
}

const char *constants_derive(CardProfile *profile) {
    FigureReader reader = {profile};
    profile->cycles_per_ns = figure(&reader, "clock_mhz") / 1e3;
    derive_pipes(&reader);
    derive_launches(&reader);
    derive_l1(&reader);
    derive_l2(&reader);
    derive_dram(&reader);
    // These are read as they are needed.
    figure(&reader, "dram_load_ns_by_stride");
    figure(&reader, "dram_store_ns_by_stride");
    return reader.missing;
}
