// Launches and copies as the survey is told of them, and what can be read off a launch's arguments
// and its report.
#pragma once

#include "model/inspection/flaw.h"
#include "model/stream_order.h"
#include "sim/sim.h"

// Where a launch or a copy stands among a run's work.
typedef struct {
    const StreamOrder *order; // NULL for work that is in order with all the rest.
    Serial serial;
    gint64 call; // As in FlawParty.
} QueuedAt;

typedef struct {
    const char *name, *symbol; // The kernel's, in the source and in the PTX.
    SimModule *optimised;
    SimModule *debug; // With the variables of `optimised`. For NULL, no hazards are sought.
    GBytes *cubin;    // What `optimised` was assembled to. For NULL, its estimate is declined.
    SimLaunch sim;    // Its shape, its arguments and how it is cancelled. The survey sets the rest.
    unsigned allowed; // 1 << HazardKind for each kind that the program means to have.
    bool allows_stream_races;
    QueuedAt queued;
    bool is_toolkits; // Thrust's or CUB's. It is run for its results, and has no counts or hazards.
} KernelLaunch;

// A copy or a memset that the caller makes. An end that is outside the simulator's memory is 0.
typedef struct {
    uint64_t to, from, bytes;
    bool is_unfinished; // What it writes is not what a GPU would, since some work was left out.
    bool may_come_back; // Its bytes are the host's, but may have been copied out of the same place.
    FlawWork work;
    QueuedAt queued;
} SurveyCopy;

static inline Index3 index3_from(SimDim dim) {
    return (Index3){(int)dim.x, (int)dim.y, (int)dim.z};
}

// The kernel of a symbol that another compile of the same source gave, or NULL.
const SimKernel *launch_find_kernel(const SimModule *module, const char *symbol);

double launch_blocks(const SimLaunch *launch);
// Of uint64_t: every whole word of its arguments. Any may be a pointer, as in a struct.
GArray *launch_words(const SimLaunch *launch, const SimKernel *kernel);
// The address that each parameter may hold, or 0. Free with g_free.
uint64_t *launch_pointers(const SimLaunch *launch, const SimKernel *kernel);
// Equal for two launches of one kernel with the same shape and arguments. Never 0.
uint64_t launch_identity(const SimLaunch *launch, const SimKernel *kernel);
// The thread that a guard such as `if (i < n)` would be the last to let through, or -1.
gint64 launch_last_wanted_thread(const SimLaunch *launch, const SimKernel *kernel);

// Of the allocation that starts at `address`; NULL if it was not touched, or for a NULL report.
const SimFootprint *footprint_at(const SimReport *report, uint64_t address);
bool footprint_changes(const SimFootprint *footprint);

// For a hash table of allocations.
static inline gpointer address_key(uint64_t address) {
    return GSIZE_TO_POINTER(address); // NOLINT(performance-no-int-to-ptr)
}
