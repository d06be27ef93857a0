// A GPU's facts, and what they allow a launch.
#pragma once

#include "model/plan/plan.h"
#include "model/plan/report.h"

typedef struct {
    char name[128];
    int arch; // 90 for compute capability 9.0.
    int sms;  // 0 for the CPU source, which has limits but no hardware.
    int threads_per_sm, blocks_per_sm, registers_per_sm, shared_per_sm, shared_reserved;
    int threads_per_block, registers_per_block, shared_per_block;
    int block_x, block_y, block_z, grid_x, grid_y, grid_z;
    int l2_bytes, memory_mb;
    int clock_khz, memory_khz, bus_bits;
} Device;

// The limits that every current GPU shares, and the most shared memory that any allows.
Device device_generic(void);
json_t *device_to_json(const Device *device);
Device device_from_json(const json_t *json);

// The card's rated ceilings; NaN when unknown.
double device_memory_gbs(const Device *device);
double device_gflops(const Device *device);

typedef struct {
    int blocks; // That one multiprocessor holds at once.
    double fraction;
    const char *limiter;
} Occupancy;

Occupancy device_occupancy(const Device *device, const Kernel *kernel, const Op *launch);
// The limit that a launch breaks, its value and a shape that would work; NULL if it breaks none.
// Free with g_free.
char *device_refusal(const Device *device, const Kernel *kernel, const Op *launch);
