// The microbenchmarks of what goes on inside a kernel. Nearly all are timed at two lengths, so that
// the launch's fixed cost drops out of the difference.
#include "base/bounds.h"
#include "worker/calibrate/micro.h"

#include <math.h>

enum { WARP_THREADS = 32, CARD_BLOCK_THREADS = 256, LEAST_US = 120, SLOPE_SAMPLES = 5 };
enum { MOST_ROUNDS = 1 << 24, SHARED_BYTES = 40 << 10, SPIN_CYCLES = 2000000, WAKE_LAUNCHES = 100 };
enum { THREAD_BYTES = 64 };                // Of a pass, or of a round of read_stream.
enum { LARGEST_SET = -1, SMALL_SET = -2 }; // For `bytes`: far beyond L2, and well inside it.

// Each gives its figure's unit.
typedef enum {
    ONE_WARP,  // Cycles from one of its requests to the next.
    ONE_SM,    // Cycles between the requests of one block's 32 warps.
    CARD_RATE, // GB/s, with every multiprocessor full.
    CARD_GAP,  // ns between the requests of all warps.
    CARD_WAIT, // Cycles from one of a warp's requests to the next, with others doing the same.
    BLOCKS,    // ns between blocks.
    WHOLE,     // The µs of one launch.
    PASS,      // The same, with as many blocks as cover the working set.
} MicroKind;

// What changes from one rung to the next.
typedef enum {
    NO_LADDER,
    BY_SET,
    BY_L1_SET,
    BY_BINS,
    BY_STRIDE,
    BY_THREADS,
    BY_WARPS,
    BY_ROUNDS
} MicroLadder;

typedef struct {
    const char *name, *kernel;
    MicroKind kind;
    int requests; // By a warp in a round.
    MicroLadder ladder;
    int bytes;
    unsigned stride, group, offset;
    int request_bytes; // For a rate.
    unsigned threads;  // If not the kind's own.
    bool fills_card, hogs_shared;
} MicroRow;

// clang-format off
#define PIPE(name) {name "_latency_cycles", name "_chain", ONE_WARP, 64}, \
                   {name "_issue_cycles", name "_chain", ONE_SM, 64}
#define MIXED(name) {name "_issue_cycles", name, ONE_SM, 32}
#define PATTERN(name, kernel, ...) {name "_cycles", kernel, ONE_SM, 16, __VA_ARGS__}

static const MicroRow chip_rows[] = {
    PIPE("float"), PIPE("integer"), PIPE("multiply"), PIPE("wide_multiply"), PIPE("half"),
    PIPE("double"), PIPE("special"), PIPE("convert"), PIPE("convert_double"), PIPE("count_bits"),
    PIPE("shuffle"), PIPE("tensor_half"), PIPE("tensor_long_half"), PIPE("tensor_tf32"),
    PIPE("tensor_byte"), PIPE("tensor_double"), PIPE("high_multiply"),
    MIXED("integer_and_float"), MIXED("multiply_and_float"), MIXED("double_and_float"),
    MIXED("high_multiply_and_3_floats"), MIXED("special_and_7_floats"), MIXED("uniform_and_float"),
    MIXED("root_and_4_floats"),
    {"root_and_4_floats_latency_cycles", "root_and_4_floats", ONE_WARP, 32},
    {"barrier_cycles_by_threads", "barrier_chain", CARD_WAIT, 64, BY_THREADS},
    {"loop_of_8_floats_cycles", "loop_chain", ONE_WARP, 1},
    {"loop_of_8_floats_issue_cycles", "loop_chain", ONE_SM, 1},
    {"parting_for_64_floats_cycles", "parting_chain", ONE_WARP, 1},
    {"parting_for_64_floats_issue_cycles", "parting_chain", ONE_SM, 1},
    {"code_of_2048_us_by_rounds", "straight_code", WHOLE, 1, BY_ROUNDS},

    {"l1_latency_cycles", "l1_chain", ONE_WARP, 16},
    {"shared_latency_cycles", "shared_chain", ONE_WARP, 16},
    {"atomic_latency_cycles", "atomic_chain", ONE_WARP, 16},
    {"constant_latency_cycles", "constant_chain", ONE_WARP, 16, .bytes = 1024},
    {"constant_miss_cycles", "constant_chain", ONE_WARP, 16, .bytes = 32768, .stride = 256},
    {"l1_latency_cycles_by_set", "l1_sweep", ONE_WARP, 16, BY_L1_SET, .stride = 128, .group = 32},
    {"l1_miss_latency_cycles_by_stride", "l1_sweep", ONE_WARP, 16, BY_STRIDE, 2 * MIB},
    {"l1_latency_beside_misses_cycles", "hits_beside_misses", CARD_WAIT, 16, .threads = 128},
    {"l1_cycles_by_stride", "l1_loads", ONE_SM, 16, BY_STRIDE},
    PATTERN("l1_misaligned", "l1_loads", .stride = 4, .offset = 4),
    PATTERN("l1_two_rows", "l1_loads", .stride = 16384, .group = 16),
    PATTERN("l1_two_skewed_rows", "l1_loads", .stride = 16384 + 64, .group = 16),
    PATTERN("l1_four_skewed_rows", "l1_loads", .stride = 16384 + 32, .group = 8),
    PATTERN("l1_8_bytes", "l1_loads_8", .stride = 8),
    PATTERN("l1_8_bytes_shared_by_all", "l1_loads_8"),
    PATTERN("l1_16_bytes", "l1_loads_16", .stride = 16),
    PATTERN("l1_16_bytes_shared_by_all", "l1_loads_16"),
    {"sm_load_cycles_by_stride", "l2_loads", ONE_SM, 16, BY_STRIDE, .bytes = 1 << 18},
    {"sm_store_cycles_by_stride", "l2_stores", ONE_SM, 16, BY_STRIDE, .bytes = 1 << 18},
    PATTERN("sm_store_16_bytes", "l2_stores_16", .bytes = 1 << 18, .stride = 16),
    {"sm_atomic_cycles_by_stride", "l2_atomics", ONE_SM, 16, BY_STRIDE, .bytes = 1 << 18},
    PATTERN("local_update", "local_updates", .stride = 1),
    PATTERN("shared_load", "shared_loads", .stride = 4),
    PATTERN("shared_load_shared_by_all", "shared_loads"),
    PATTERN("shared_load_one_bank", "shared_loads", .stride = 128),
    PATTERN("shared_load_8_bytes", "shared_loads_8", .stride = 8),
    PATTERN("shared_load_8_bytes_shared_by_all", "shared_loads_8"),
    PATTERN("shared_load_16_bytes", "shared_loads_16", .stride = 16),
    PATTERN("shared_load_16_bytes_shared_by_all", "shared_loads_16"),
    PATTERN("shared_store", "shared_stores", .stride = 4),
    PATTERN("shared_store_16_bytes", "shared_stores_16", .stride = 16),
    PATTERN("shared_count", "shared_counts", .stride = 4),
    PATTERN("shared_count_one_address", "shared_counts"),
    PATTERN("shared_count_one_bank", "shared_counts", .stride = 128),
    PATTERN("shared_atomic", "shared_atomics", .stride = 4),
    PATTERN("shared_atomic_one_address", "shared_atomics"),
    PATTERN("shared_atomic_one_bank", "shared_atomics", .stride = 128),
    PATTERN("shared_float_atomic", "shared_float_atomics", .bytes = 1024, .stride = 4),
    PATTERN("shared_float_atomic_one_address", "shared_float_atomics"),
    {"shared_float_atomic_latency_cycles", "shared_float_atomics", ONE_WARP, 16, .stride = 4},
    {"shared_float_atomic_one_address_latency_cycles", "shared_float_atomics", ONE_WARP, 16},
    PATTERN("constant_load", "constant_loads"),
    PATTERN("constant_load_32_addresses", "constant_loads", .stride = 4),

    {"empty_launch_us", "nothing", WHOLE},
    {"empty_wave_us", "nothing", WHOLE, .fills_card = true},
    {"one_store_us", "one_store", WHOLE},
    {"one_store_wave_us", "one_store", WHOLE, .fills_card = true},
    {"one_copy_us", "one_copy", WHOLE, .bytes = 4 * MIB},
    {"one_copy_wave_us", "one_copy", WHOLE, .bytes = 4 * MIB, .fills_card = true},
    {"block_start_ns_by_threads", "nothing", BLOCKS, 1, BY_THREADS},
    {"lone_block_start_ns_by_threads", "nothing", BLOCKS, 1, BY_THREADS, .hogs_shared = true},
    {"lone_block_with_store_ns", "one_store", BLOCKS, 1, .hogs_shared = true},
    {"lone_block_with_copy_ns", "one_copy", BLOCKS, 1, .bytes = 4 * MIB, .hogs_shared = true},
};

static const MicroRow memory_rows[] = {
    {"l2_latency_cycles", "follow_words", ONE_WARP, 4, .bytes = 1 << 15, .stride = 4},
    {"l2_latency_cycles_by_stride", "follow_words", ONE_WARP, 4, BY_STRIDE, SMALL_SET},
    {"dram_latency_cycles_by_stride", "follow_words", ONE_WARP, 4, BY_STRIDE, LARGEST_SET},
    {"l2_wait_cycles_by_warps", "follow_words", CARD_WAIT, 4, BY_WARPS, SMALL_SET, 4},
    {"l2_wait_16_bytes_cycles_by_warps", "follow_vectors", CARD_WAIT, 4, BY_WARPS, SMALL_SET, 16},
    {"l2_block_wait_cycles_by_warps", "follow_together", CARD_WAIT, 4, BY_WARPS, SMALL_SET, 4},
    {"dram_wait_cycles_by_warps", "follow_words", CARD_WAIT, 4, BY_WARPS, LARGEST_SET, 4},
    {"dram_wait_16_bytes_cycles_by_warps", "follow_vectors", CARD_WAIT, 4, BY_WARPS, LARGEST_SET, 16},
    {"dram_copy_wait_cycles_by_warps", "follow_copying", CARD_WAIT, 4, BY_WARPS, LARGEST_SET, 4},
    {"dram_block_wait_cycles_by_warps", "follow_together", CARD_WAIT, 4, BY_WARPS, LARGEST_SET, 4},

    {"read_us_by_set", "read_pass", PASS, 1, BY_SET},
    {"write_us_by_set", "write_pass", PASS, 1, BY_SET},
    {"copy_us_by_set", "copy_pass", PASS, 1, BY_SET},
    {"sm_read_cycles_by_stride", "read_words", ONE_SM, 4, BY_STRIDE, SMALL_SET},
    {"sm_read_through_l1_cycles_by_stride", "read_through_l1", ONE_SM, 4, BY_STRIDE, SMALL_SET},
    {"sm_read_16_bytes_cycles", "read_stream", ONE_SM, 4, .bytes = SMALL_SET, .stride = 16},
    {"gather_gb_per_s_by_set", "gather", CARD_RATE, 4, BY_SET, .request_bytes = 1024},
    {"gather_lines_gb_per_s_by_set", "gather", CARD_RATE, 4, BY_SET, .group = 32, .request_bytes = 128},
    {"scatter_gb_per_s_by_set", "scatter", CARD_RATE, 4, BY_SET, .request_bytes = 1024},
    {"scatter_sectors_gb_per_s_by_set", "scatter", CARD_RATE, 4, BY_SET, .group = 8, .request_bytes = 128},
    {"l2_load_ns_by_stride", "read_words", CARD_GAP, 4, BY_STRIDE, SMALL_SET},
    {"l2_store_ns_by_stride", "write_words", CARD_GAP, 4, BY_STRIDE, SMALL_SET},
    {"dram_load_ns_by_stride", "read_words", CARD_GAP, 4, BY_STRIDE, LARGEST_SET},
    {"dram_store_ns_by_stride", "write_words", CARD_GAP, 4, BY_STRIDE, LARGEST_SET},
    {"load_ns_by_bins", "gather", CARD_GAP, 4, BY_BINS},

    {"atomic_ns_by_bins", "scatter_atomics", CARD_GAP, 4, BY_BINS},
    {"float_atomic_ns_by_bins", "scatter_float_atomics", CARD_GAP, 4, BY_BINS},
    {"double_atomic_ns_by_bins", "scatter_double_atomics", CARD_GAP, 4, BY_BINS},
    {"atomic_gb_per_s_by_set", "scatter_atomics", CARD_RATE, 4, BY_SET, .request_bytes = 1024},
    {"atomic_line_ns", "scatter_atomics", CARD_GAP, 4, .bytes = 128, .group = 32},
    {"float_atomic_line_ns", "scatter_float_atomics", CARD_GAP, 4, .bytes = 128, .group = 32},
    {"float_atomic_8_lines_ns", "scatter_float_atomics", CARD_GAP, 4, .bytes = 1024, .group = 32},
    {"float_atomic_one_lane_ns", "scatter_float_atomics", CARD_GAP, 4, .bytes = 4, .threads = 1},
    {"atomic_one_lane_ns", "scatter_atomics", CARD_GAP, 4, .bytes = 4, .threads = 1},
    {"float_atomic_ns_by_stride", "atomic_stream", CARD_GAP, 4, BY_STRIDE, SMALL_SET},
};

static const struct {
    int count, values[16];
} ladders[] = {
    [NO_LADDER] = {1},
    [BY_SET] = {16, {1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 32, 64, 128}}, // Sixteenths of L2.
    [BY_L1_SET] = {11, {16, 32, 64, 96, 128, 160, 192, 208, 224, 256, 512}}, // KiB.
    [BY_BINS] = {11, {1, 2, 8, 32, 64, 256, 1024, 4096, 16384, 65536, 1 << 20}},
    [BY_STRIDE] = {11, {4, 8, 16, 32, 64, 128, 132, 256, 1024, 4096, 4100}},
    [BY_THREADS] = {6, {32, 64, 128, 256, 512, 1024}},
    [BY_WARPS] = {8, {1, 2, 4, 8, 16, 32, 48, 64}}, // On each multiprocessor.
    [BY_ROUNDS] = {4, {0, 1, 2, 3}},
};
// clang-format on

typedef struct {
    Micro *micro;
    const MicroRow *row;
    MicroLaunch launch;
    double cycles_per_us;
} MicroTrial;

static unsigned whole_lines(size_t bytes) {
    return (unsigned)(bytes / 4096 * 4096);
}

static MicroLaunch card_launch(const Micro *micro, CUfunction function) {
    const Device *device = micro->device;
    unsigned blocks = (unsigned)(device->sms * (device->threads_per_sm / CARD_BLOCK_THREADS));
    return (MicroLaunch){function, blocks, CARD_BLOCK_THREADS};
}

static MicroLaunch plain_launch(Micro *micro, const MicroRow *row) {
    const Device *device = micro->device;
    MicroLaunch launch = {micro_function(micro, row->kernel), 1, WARP_THREADS};
    if (row->kind == ONE_SM) launch.threads = WARP_THREADS * WARP_THREADS;
    if (row->kind == CARD_RATE || row->kind == CARD_GAP || row->fills_card)
        launch = card_launch(micro, launch.function);
    if (row->threads) launch.threads = row->threads;
    if (g_str_has_prefix(row->kernel, "shared_")) launch.shared_bytes = SHARED_BYTES;
    if (row->hogs_shared && launch.function) {
        launch.shared_bytes = (unsigned)device->shared_per_block;
        MICRO(micro->gpu->driver.set_attribute(launch.function,
                                               CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                               device->shared_per_block));
    }
    launch.arguments = (MicroArguments){.bytes = (unsigned)row->bytes,
                                        .stride = row->stride,
                                        .group = row->group,
                                        .offset = row->offset};
    if (row->bytes == LARGEST_SET) launch.arguments.bytes = whole_lines(micro->data_bytes / 2);
    if (row->bytes == SMALL_SET) launch.arguments.bytes = whole_lines((size_t)device->l2_bytes / 4);
    return launch;
}

// Sets the launch for a rung, and gives the rung's x; or -1 if this card has no room for it.
static double climb(MicroTrial *trial, int value) {
    const Device *device = trial->micro->device;
    MicroLaunch *launch = &trial->launch;
    MicroArguments *arguments = &launch->arguments;
    switch (trial->row->ladder) {
    case NO_LADDER: break;
    case BY_SET:
        arguments->bytes = whole_lines((size_t)device->l2_bytes / 16 * (size_t)value);
        if (2 * (size_t)arguments->bytes > trial->micro->data_bytes) return -1;
        return arguments->bytes;
    case BY_L1_SET: arguments->bytes = 1024 * (unsigned)value; return arguments->bytes;
    case BY_BINS:
        arguments->bytes = (unsigned)value * (strstr(trial->row->kernel, "double") ? 8 : 4);
        break;
    case BY_STRIDE: arguments->stride = (unsigned)value; break;
    case BY_THREADS: launch->threads = (unsigned)value; break;
    case BY_WARPS:
        if (value * WARP_THREADS > device->threads_per_sm) return -1;
        launch->threads = MIN((unsigned)value * WARP_THREADS, CARD_BLOCK_THREADS);
        launch->blocks = (unsigned)(device->sms * value * WARP_THREADS) / launch->threads;
        break;
    case BY_ROUNDS: arguments->rounds = value; break;
    }
    return value;
}

// A working set that L2 can hold is then in it, and the start of a larger one is not.
static void read_working_set(MicroTrial *trial) {
    MicroLaunch read = card_launch(trial->micro, micro_function(trial->micro, "read_stream"));
    unsigned bytes = trial->launch.arguments.bytes;
    if (!read.function || bytes < MIB) return;
    int rounds = (int)(bytes / (read.blocks * read.threads * THREAD_BYTES) + 1);
    read.arguments = (MicroArguments){.rounds = rounds, .bytes = bytes, .stride = 16};
    micro_launch(trial->micro, &read);
}

static double time_rounds_us(MicroTrial *trial, int rounds, int count) {
    double samples[SLOPE_SAMPLES];
    trial->launch.arguments.rounds = rounds;
    if (trial->row->kind == BLOCKS) trial->launch.blocks = (unsigned)rounds;
    for (int i = 0; i < count; i++) {
        read_working_set(trial);
        micro_trace_begin();
        micro_launch(trial->micro, &trial->launch);
        samples[i] = micro_trace_end_us(trial->micro);
    }
    return micro_median(samples, count);
}

static double request_us(MicroTrial *trial) {
    int rounds = 1;
    while (rounds < MOST_ROUNDS && time_rounds_us(trial, rounds, 1) < LEAST_US) rounds *= 2;
    double once = time_rounds_us(trial, rounds, SLOPE_SAMPLES);
    double twice = time_rounds_us(trial, 2 * rounds, SLOPE_SAMPLES);
    return (twice - once) / rounds / trial->row->requests;
}

static double figure_of(MicroTrial *trial) {
    MicroLaunch *launch = &trial->launch;
    double warps = launch->blocks * ceil((double)launch->threads / WARP_THREADS);
    switch (trial->row->kind) {
    case ONE_WARP:
    case CARD_WAIT: return request_us(trial) * trial->cycles_per_us;
    case ONE_SM: return request_us(trial) * trial->cycles_per_us / warps;
    case CARD_RATE: return warps * trial->row->request_bytes / request_us(trial) / 1e3;
    case CARD_GAP: return request_us(trial) * 1e3 / warps;
    case BLOCKS: return request_us(trial) * 1e3;
    case PASS:
        launch->threads = CARD_BLOCK_THREADS;
        launch->blocks = launch->arguments.bytes / (CARD_BLOCK_THREADS * THREAD_BYTES);
        break;
    case WHOLE: break;
    }
    return micro_busy_us(trial->micro, launch);
}

// An idle card takes a moment to reach its clock.
static double measure_clock_mhz(Micro *micro) {
    MicroLaunch spin = card_launch(micro, micro_function(micro, "spin"));
    spin.arguments.rounds = SPIN_CYCLES;
    for (int i = 0; i < WAKE_LAUNCHES; i++) micro_launch(micro, &spin);
    spin.blocks = spin.threads = 1;
    double once = micro_busy_us(micro, &spin);
    spin.arguments.rounds *= 2;
    return SPIN_CYCLES / (micro_busy_us(micro, &spin) - once);
}

static void measure_rows(Micro *micro, const MicroRow *rows, size_t count) {
    micro_load(micro);
    micro_start_tracing(micro);
    double clock_mhz = measure_clock_mhz(micro);
    micro_put(micro, "clock_mhz", clock_mhz);
    for (const MicroRow *row = rows; row < rows + count && !micro->error; row++) {
        MicroTrial trial = {micro, row, plain_launch(micro, row), clock_mhz};
        for (int rung = 0; trial.launch.function && rung < ladders[row->ladder].count; rung++) {
            double x = climb(&trial, ladders[row->ladder].values[rung]);
            if (row->ladder == NO_LADDER) {
                micro_put(micro, row->name, figure_of(&trial));
            } else if (x >= 0) {
                micro_put_rung(micro, row->name, x, figure_of(&trial));
            }
        }
        if (micro->error) g_prefix_error(&micro->error, "%s: ", row->name);
    }
}

void micro_measure_chip(Micro *micro) {
    micro_compile(micro, (const char *const[]){"pipes.cu", "on_chip.cu", NULL});
    measure_rows(micro, chip_rows, G_N_ELEMENTS(chip_rows));
}

void micro_measure_memory(Micro *micro) {
    micro_compile(micro, (const char *const[]){"off_chip.cu", NULL});
    measure_rows(micro, memory_rows, G_N_ELEMENTS(memory_rows));
}
