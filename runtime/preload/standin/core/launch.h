// Launches, as work.
#pragma once

#include "preload/standin/core/modules.h"
#include "preload/standin/core/work.h"

typedef struct {
    const void *function; // A key of function_find's.
    dim3 grid, block;
    size_t shared_bytes;
    void **arguments;
    bool cooperative;
} Launch;

// Refuses what the card would refuse, and otherwise makes work that holds a copy of the arguments.
cudaError_t launch_work(Launch launch, Work **work);
cudaError_t launch_submit(Launch launch, cudaStream_t stream);

// How many blocks one multiprocessor holds; 0 if they cannot be launched.
int launch_resident_blocks(const Function *function, int threads, size_t shared_bytes);
cudaError_t launch_allow_shared_bytes(Function *function, int bytes);
