// A way for tests to watch the stand-in and to make its calls fail.
#pragma once

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    // Before each call. Returns the error that the call is to give without doing anything, if any.
    cudaError_t (*call)(const char *name, bool needs_context);
    // After the work of a call has run. Times are those of CLOCK_MONOTONIC.
    void (*work)(enum cudaGraphNodeType kind, int64_t call, int64_t start_ns, int64_t end_ns);
    int devices; // How many cards there seem to be. They share one memory.
} Observer;

// The observer must outlive every call.
void warpwatch_standin_observe(const Observer *observer);
