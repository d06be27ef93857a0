// A GPU's facts, and what they allow a launch.
#pragma once

#include "model/plan/plan.h"
#include "model/plan/report.h"

// With no GPU everything is built for the card that a program then sees: by default, an H100.
enum { DEVICE_DEFAULT_ARCH = 90 };

typedef struct Device {
    char name[128];
    int arch; // 90 for compute capability 9.0.
    int sms;  // 0 for the CPU source, which has no hardware.
    int threads_per_sm, blocks_per_sm, registers_per_sm, shared_per_sm, shared_reserved;
    int threads_per_block, registers_per_block, shared_per_block;
    int block_x, block_y, block_z, grid_x, grid_y, grid_z;
    int l2_bytes, memory_mb;
    int clock_khz, memory_khz, bus_bits;
    bool integrated;           // It shares the host's memory. Only a known card says so.
    const struct Device *card; // For the CPU source, the card that was chosen; or NULL.
} Device;

// The cards whose facts are known, by keys such as "h100". NULL for any other key.
const Device *device_known(const char *key);
// The CPU source, which has a name and no facts.
Device device_cpu(void);
// The card that scripts, programs and submissions see on a device: itself, or with no GPU the one
// that was chosen, or an H100. NULL stands for no GPU, here and in the checks below.
const Device *device_card(const Device *device);
json_t *device_to_json(const Device *device);
Device device_from_json(const json_t *json);

// The card's rated ceilings; NaN when unknown.
double device_memory_gbs(const Device *device);
double device_gflops(const Device *device);

// What a launch asks of a card.
typedef struct {
    gint64 grid[3], block[3];
    gint64 static_shared, dynamic_shared;
    gint64 dynamic_allowed; // What the kernel has been allowed; G_MAXINT64 for all that there is.
    int registers;          // For each thread; 0 if unknown.
    int launch_bounds;      // Or 0.
    bool cooperative;
} LaunchNeeds;

// What a block may have without a call of cudaFuncSetAttribute.
enum { PLAIN_SHARED_BYTES = 48 * 1024 };

// A plan's launch is always allowed the shared memory that it needs.
LaunchNeeds launch_needs(const Kernel *kernel, const Op *launch);

typedef struct {
    int blocks; // That one multiprocessor holds at once.
    double fraction;
    const char *limiter;
} Occupancy;

Occupancy device_occupancy(const Device *device, LaunchNeeds needs);
// The largest block that the card, the kernel's registers and its launch bounds allow.
int device_most_threads(const Device *device, LaunchNeeds needs);

typedef enum {
    REFUSAL_NONE,
    REFUSAL_EMPTY,
    REFUSAL_THREADS,
    REFUSAL_BLOCK_AXIS,
    REFUSAL_GRID_AXIS,
    REFUSAL_LAUNCH_BOUNDS,
    REFUSAL_REGISTERS, // It counts threads.
    REFUSAL_SHARED,
    REFUSAL_SHARED_UNASKED, // It counts the dynamic bytes alone.
    REFUSAL_COOPERATIVE,    // It counts blocks.
} RefusalKind;

typedef struct {
    RefusalKind kind;
    gint64 asked, most;
    int axis;
} Refusal;

// The first limit that a launch breaks. explain/refusals.h has the words for it.
Refusal device_check(const Device *device, LaunchNeeds needs);
// The same for a plan's launch, as a yes or no.
bool device_refuses(const Device *device, const Kernel *kernel, const Op *launch);
