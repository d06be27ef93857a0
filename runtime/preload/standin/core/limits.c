#include "preload/standin/core/limits.h"

#include "preload/standin/core/memory.h"
#include "sim/thread_limits.h"

#include <string.h>

enum { STACK_GRAIN = 16, MOST_STACK_BYTES = 512 << 10, LEAST_HEAP_BYTES = 4 << 20 };
enum { LIMIT_COUNT = cudaLimitPersistingL2CacheSize + 1 };

static const size_t usual[LIMIT_COUNT] = {
    [cudaLimitStackSize] = SIM_USUAL_STACK_BYTES,
    [cudaLimitPrintfFifoSize] = 8650752,
    [cudaLimitMallocHeapSize] = SIM_USUAL_HEAP_BYTES,
    [cudaLimitDevRuntimePendingLaunchCount] = 2048,
    [cudaLimitMaxL2FetchGranularity] = 64,
};

static struct {
    size_t values[LIMIT_COUNT];
    bool is_set[LIMIT_COUNT];
} state;

bool limits_exists(enum cudaLimit limit) {
    return (unsigned)limit < LIMIT_COUNT;
}

size_t limits_get(enum cudaLimit limit) {
    return state.is_set[limit] ? state.values[limit] : usual[limit];
}

static void tell_simulator(void) {
    *sim_memory_limits(memory_simulated()) =
        (SimLimits){limits_get(cudaLimitStackSize), limits_get(cudaLimitMallocHeapSize)};
}

cudaError_t limits_set(enum cudaLimit limit, size_t value) {
    if (!limits_exists(limit)) return cudaErrorInvalidValue;
    if (limit == cudaLimitStackSize) {
        if (value > MOST_STACK_BYTES) return cudaErrorInvalidValue;
        value = (MAX(value, 1) + STACK_GRAIN - 1) / STACK_GRAIN * STACK_GRAIN;
    }
    if (limit == cudaLimitMallocHeapSize) value = MAX(value, LEAST_HEAP_BYTES);
    state.values[limit] = value;
    state.is_set[limit] = true;
    tell_simulator();
    return cudaSuccess;
}

void limits_reset(void) {
    memset(&state, 0, sizeof state);
    tell_simulator();
}
