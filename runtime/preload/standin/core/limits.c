#include "preload/standin/core/limits.h"

#include <string.h>

enum { STACK_GRAIN = 16, MOST_STACK_BYTES = 512 << 10, LEAST_HEAP_BYTES = 4 << 20 };
enum { LIMIT_COUNT = cudaLimitPersistingL2CacheSize + 1 };

static const size_t usual[LIMIT_COUNT] = {
    [cudaLimitStackSize] = 1024,           [cudaLimitPrintfFifoSize] = 8650752,
    [cudaLimitMallocHeapSize] = 8 << 20,   [cudaLimitDevRuntimePendingLaunchCount] = 2048,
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

cudaError_t limits_set(enum cudaLimit limit, size_t value) {
    if (!limits_exists(limit)) return cudaErrorInvalidValue;
    if (limit == cudaLimitStackSize) {
        if (value > MOST_STACK_BYTES) return cudaErrorInvalidValue;
        value = (MAX(value, 1) + STACK_GRAIN - 1) / STACK_GRAIN * STACK_GRAIN;
    }
    if (limit == cudaLimitMallocHeapSize) value = MAX(value, LEAST_HEAP_BYTES);
    state.values[limit] = value;
    state.is_set[limit] = true;
    return cudaSuccess;
}

void limits_reset(void) {
    memset(&state, 0, sizeof state);
}
