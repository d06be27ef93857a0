#include "model/plan/device.h"

#include "base/units.h"

#include <math.h>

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

Device device_generic(void) {
    return (Device){.name = "CPU",
                    .threads_per_block = 1024,
                    .registers_per_block = 65536,
                    .shared_per_block = 227 * 1024,
                    .block_x = 1024,
                    .block_y = 1024,
                    .block_z = 64,
                    .grid_x = G_MAXINT32,
                    .grid_y = 65535,
                    .grid_z = 65535};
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

// Registers go to whole warps, in equal shares to each of a multiprocessor's schedulers.
static double warps_that_fit(int registers, const Kernel *kernel) {
    double per_warp = round_up(MAX(kernel->registers, 1) * (double)WARP, REGISTER_GRAIN);
    return floor((double)registers / SCHEDULERS / per_warp) * SCHEDULERS;
}

Occupancy device_occupancy(const Device *device, const Kernel *kernel, const Op *launch) {
    double warps = MAX(ceil(product(launch->block) / WARP), 1),
           most_warps = MAX(device->threads_per_sm / WARP, 1);
    double shared =
        round_up((double)kernel->shared_bytes + (double)launch->shared + device->shared_reserved,
                 device->arch >= 80 ? 128 : 256);
    const struct {
        double blocks;
        const char *name;
    } limits[] = {
        {most_warps / warps, "the block size"},
        {device->blocks_per_sm, "the number of blocks that a multiprocessor holds"},
        {warps_that_fit(device->registers_per_sm, kernel) / warps, "registers"},
        {device->shared_per_sm / MAX(shared, 1), "shared memory"},
    };
    size_t least = 0;
    for (size_t i = 1; i < G_N_ELEMENTS(limits); i++) {
        if (floor(limits[i].blocks) < floor(limits[least].blocks)) least = i;
    }
    int blocks = (int)limits[least].blocks;
    return (Occupancy){blocks, blocks * warps / most_warps, limits[least].name};
}

static char *with_shape(char *problem, const Op *launch, double most_threads) {
    g_autofree char *owned = problem;
    double block = MAX(MIN(most_threads, 256), 1);
    return g_strdup_printf("%s. %s blocks of %.0f threads would work.", owned,
                           units_count((gint64)MIN(ceil(op_threads(launch) / block), 1e18)).text,
                           block);
}

static char *block_refusal(const Device *device, const Kernel *kernel, const Op *launch,
                           const char *card) {
    double threads = product(launch->block),
           by_registers = warps_that_fit(device->registers_per_block, kernel) * WARP;
    double most =
        MIN(by_registers, kernel->most_threads ? kernel->most_threads : device->threads_per_block);
    Figure count = units_count((gint64)MIN(threads, 1e18));
    char *problem = NULL;
    if (threads > device->threads_per_block) {
        problem = g_strdup_printf("a block of %s threads is over the limit of %s on %s", count.text,
                                  units_count(device->threads_per_block).text, card);
    } else if (kernel->most_threads && threads > kernel->most_threads) {
        problem = g_strdup_printf(
            "a block of %s threads is over the kernel's own __launch_bounds__ of %d", count.text,
            kernel->most_threads);
    } else if (threads > by_registers) {
        problem = g_strdup_printf(
            "%s threads with %d registers each are over the limit of %s registers a block on %s",
            count.text, kernel->registers, units_count(device->registers_per_block).text, card);
    }
    return problem ? with_shape(problem, launch, most) : NULL;
}

char *device_refusal(const Device *device, const Kernel *kernel, const Op *launch) {
    const char *card = device->sms ? "this GPU" : "every GPU";
    const int most_block[] = {device->block_x, device->block_y, device->block_z};
    const int most_grid[] = {device->grid_x, device->grid_y, device->grid_z};
    if (op_threads(launch) == 0) {
        return g_strdup("a grid or block of 0 launches nothing, and the least is 1. Round up, as "
                        "gpu.blocks does.");
    }
    char *problem = block_refusal(device, kernel, launch, card);
    for (int axis = 0; axis < 3 && !problem; axis++) {
        bool block = launch->block[axis] > most_block[axis];
        if (!block && launch->grid[axis] <= most_grid[axis]) continue;
        problem = g_strdup_printf(
            "%s.%c is %s, over the limit of %s on %s. %s", block ? "block" : "grid", 'x' + axis,
            units_count(block ? launch->block[axis] : launch->grid[axis]).text,
            units_count(block ? most_block[axis] : most_grid[axis]).text, card,
            axis ? "Put the long dimension in x." : "Use larger blocks, or a loop in each thread.");
    }
    if (problem) return problem;
    gint64 shared = kernel->shared_bytes + launch->shared;
    if (shared > device->shared_per_block) {
        return g_strdup_printf("%s bytes of shared memory a block are over the limit of %s on %s. "
                               "shared = %s would work.",
                               units_count(shared).text, units_count(device->shared_per_block).text,
                               card,
                               units_count(device->shared_per_block - kernel->shared_bytes).text);
    }
    gint64 resident = (gint64)device_occupancy(device, kernel, launch).blocks * device->sms;
    if (launch->cooperative && device->sms && product(launch->grid) > (double)resident) {
        return g_strdup_printf("a cooperative launch must fit on the GPU at once, and the limit is "
                               "%s of these blocks. "
                               "Use that many, with a loop in each thread.",
                               units_count(resident).text);
    }
    return NULL;
}
