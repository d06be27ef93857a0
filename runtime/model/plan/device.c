#include "model/plan/device.h"

#include <math.h>
#include <string.h>

#define FACT(name)                                                                                 \
    { #name, offsetof(Device, name) }
static const struct {
    const char *key;
    size_t offset;
} facts[] = {
    FACT(arch),
    FACT(sms),
    FACT(threads_per_sm),
    FACT(blocks_per_sm),
    FACT(registers_per_sm),
    FACT(shared_per_sm),
    FACT(shared_reserved),
    FACT(threads_per_block),
    FACT(registers_per_block),
    FACT(shared_per_block),
    FACT(block_x),
    FACT(block_y),
    FACT(block_z),
    FACT(grid_x),
    FACT(grid_y),
    FACT(grid_z),
    FACT(l2_bytes),
    FACT(memory_mb),
    FACT(clock_khz),
    FACT(memory_khz),
    FACT(bus_bits),
};

enum { WARP = 32, REGISTER_GRAIN = 256, SCHEDULERS = 4 };

// Sizes are in KiB, and clocks in MHz. The limits at the end are those of every current GPU.
#define CARD(title, generation, sm_count, threads, blocks, shared, l2, memory, clock,              \
             memory_clock, bits)                                                                   \
    .name = title, .arch = (generation), .sms = (sm_count), .threads_per_sm = (threads),           \
    .blocks_per_sm = (blocks), .shared_per_sm = (shared)*1024,                                     \
    .shared_reserved = ((generation) >= 80) * 1024,                                                \
    .shared_per_block = ((shared) - ((generation) >= 80)) * 1024, .l2_bytes = (l2)*1024,           \
    .memory_mb = (memory), .clock_khz = (clock)*1000, .memory_khz = (memory_clock)*1000,           \
    .bus_bits = (bits), .registers_per_sm = 65536, .registers_per_block = 65536,                   \
    .threads_per_block = 1024, .block_x = 1024, .block_y = 1024, .block_z = 64,                    \
    .grid_x = G_MAXINT32, .grid_y = 65535, .grid_z = 65535

// The H100's row was read from a real one. The others follow the makers' data sheets.
static const struct {
    const char *key;
    Device device;
} cards[] = {
    {"h100",
     {CARD("NVIDIA H100 80GB HBM3", 90, 132, 2048, 32, 228, 51200, 81079, 1980, 2619, 5120)}},
    {"t4", {CARD("Tesla T4", 75, 40, 1024, 16, 64, 4096, 15102, 1590, 5001, 256)}},
    {"rtx3050",
     {CARD("NVIDIA GeForce RTX 3050 Ti Laptop GPU", 86, 20, 1536, 16, 100, 2048, 3902, 1485, 6001,
           128)}},
    {"rtx4090",
     {CARD("NVIDIA GeForce RTX 4090", 89, 128, 1536, 24, 100, 73728, 24210, 2520, 10501, 384)}},
    {"l4", {CARD("NVIDIA L4", 89, 58, 1536, 24, 100, 49152, 22491, 2040, 6251, 192)}},
    {"a100-mig",
     {CARD("NVIDIA A100-SXM4-40GB MIG 1g.5gb", 80, 14, 2048, 32, 164, 5120, 4864, 1410, 1215,
           640)}},
    {"jetson", {CARD("Orin", 87, 8, 1536, 16, 164, 2048, 7620, 624, 624, 128), .integrated = true}},
};

const Device *device_known(const char *key) {
    for (size_t i = 0; i < G_N_ELEMENTS(cards); i++) {
        if (g_str_equal(cards[i].key, key)) return &cards[i].device;
    }
    return NULL;
}

Device device_cpu(void) {
    return (Device){.name = "CPU"};
}

const Device *device_card(const Device *device) {
    if (device && device->sms) return device;
    return device && device->card ? device->card : device_known("h100");
}

json_t *device_to_json(const Device *device) {
    json_t *json = json_pack("{s:o}", "name", json_from_bytes(device->name, -1));
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        json_object_set_new(json, facts[i].key,
                            json_integer(G_STRUCT_MEMBER(const int, device, facts[i].offset)));
    }
    return json;
}

Device device_from_json(const json_t *json) {
    Device device = {0};
    g_strlcpy(device.name, json_text_or(json, "name", "GPU"), sizeof device.name);
    const char *whole_end = NULL; // A long name may have been cut within a character.
    g_utf8_validate(device.name, -1, &whole_end);
    device.name[whole_end - device.name] = '\0';
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        G_STRUCT_MEMBER(int, &device, facts[i].offset) = MAX(json_int(json, facts[i].key), 0);
    }
    return device;
}

double device_memory_gbs(const Device *device) {
    double gbs = 2.0 * device->memory_khz * device->bus_bits / 8 / 1e6;
    return gbs > 0 ? gbs : NAN;
}

double device_gflops(const Device *device) {
    // Single-precision lanes in a multiprocessor, from the programming guide's table of instruction
    // throughput.
    int lanes = device->arch == 60 || (device->arch >= 70 && device->arch <= 80) ? 64 : 128;
    double gflops = 2.0 * lanes * device->sms * device->clock_khz / 1e6;
    return gflops > 0 ? gflops : NAN;
}

static double round_up(double value, double grain) {
    return ceil(value / grain) * grain;
}

static double product(const gint64 extent[3]) {
    return (double)extent[0] * (double)extent[1] * (double)extent[2];
}

static gint64 count_in(const gint64 extent[3]) {
    return (gint64)MIN(product(extent), 1e18);
}

LaunchNeeds launch_needs(const Kernel *kernel, const Op *launch) {
    LaunchNeeds needs = {.static_shared = kernel->shared_bytes,
                         .dynamic_shared = launch->shared,
                         .dynamic_allowed = G_MAXINT64,
                         .registers = kernel->registers,
                         .launch_bounds = kernel->most_threads,
                         .cooperative = launch->cooperative};
    memcpy(needs.grid, launch->grid, sizeof needs.grid);
    memcpy(needs.block, launch->block, sizeof needs.block);
    return needs;
}

// Registers go to whole warps, in equal shares to each of a multiprocessor's schedulers.
static double warps_that_fit(int registers, LaunchNeeds needs) {
    double per_warp = round_up(MAX(needs.registers, 1) * (double)WARP, REGISTER_GRAIN);
    return floor((double)registers / SCHEDULERS / per_warp) * SCHEDULERS;
}

static double shared_of(LaunchNeeds needs) {
    return (double)needs.static_shared + (double)needs.dynamic_shared;
}

Occupancy device_occupancy(const Device *device, LaunchNeeds needs) {
    const Device *card = device_card(device);
    double warps = MAX(ceil(product(needs.block) / WARP), 1);
    double most_warps = MAX(card->threads_per_sm / WARP, 1);
    double shared =
        round_up(shared_of(needs) + card->shared_reserved, card->arch >= 80 ? 128 : 256);
    const struct {
        double blocks;
        const char *name;
    } limits[] = {
        {most_warps / warps, "the block size"},
        {card->blocks_per_sm, "the number of blocks that a multiprocessor holds"},
        {warps_that_fit(card->registers_per_sm, needs) / warps, "registers"},
        {card->shared_per_sm / MAX(shared, 1), "shared memory"},
    };
    size_t least = 0;
    for (size_t i = 1; i < G_N_ELEMENTS(limits); i++) {
        if (floor(limits[i].blocks) < floor(limits[least].blocks)) least = i;
    }
    int blocks = (int)limits[least].blocks;
    return (Occupancy){blocks, blocks * warps / most_warps, limits[least].name};
}

int device_most_threads(const Device *device, LaunchNeeds needs) {
    const Device *card = device_card(device);
    double most =
        MIN(warps_that_fit(card->registers_per_block, needs) * WARP, card->threads_per_block);
    return (int)(needs.launch_bounds ? MIN(most, needs.launch_bounds) : most);
}

Refusal device_check(const Device *device, LaunchNeeds needs) {
    const Device *card = device_card(device);
    gint64 threads = count_in(needs.block), blocks = count_in(needs.grid);
    gint64 resident = (gint64)device_occupancy(card, needs).blocks * card->sms;
    if (!threads || !blocks) return (Refusal){REFUSAL_EMPTY};
    const Refusal limits[] = {
        {REFUSAL_THREADS, threads, card->threads_per_block},
        {REFUSAL_BLOCK_AXIS, needs.block[0], card->block_x, 0},
        {REFUSAL_BLOCK_AXIS, needs.block[1], card->block_y, 1},
        {REFUSAL_BLOCK_AXIS, needs.block[2], card->block_z, 2},
        {REFUSAL_GRID_AXIS, needs.grid[0], card->grid_x, 0},
        {REFUSAL_GRID_AXIS, needs.grid[1], card->grid_y, 1},
        {REFUSAL_GRID_AXIS, needs.grid[2], card->grid_z, 2},
        {REFUSAL_LAUNCH_BOUNDS, threads, needs.launch_bounds ? needs.launch_bounds : threads},
        {REFUSAL_REGISTERS, threads, device_most_threads(card, needs)},
        {REFUSAL_SHARED, (gint64)MIN(shared_of(needs), 1e18), card->shared_per_block},
        {REFUSAL_SHARED_UNASKED, needs.dynamic_shared, needs.dynamic_allowed},
        {REFUSAL_COOPERATIVE, blocks, needs.cooperative ? resident : blocks},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        if (limits[i].asked > limits[i].most) return limits[i];
    }
    return (Refusal){REFUSAL_NONE};
}

bool device_refuses(const Device *device, const Kernel *kernel, const Op *launch) {
    return device_check(device, launch_needs(kernel, launch)).kind != REFUSAL_NONE;
}
