// Copies and fills, as work.
#pragma once

#include "preload/standin/core/memory.h"
#include "preload/standin/core/work.h"

// One end of a copy: where it starts, and the bytes from row to row and from slice to slice.
typedef struct {
    uint64_t address, row_bytes, slice_bytes;
} Side;

typedef struct {
    Side to, from;
    struct cudaExtent extent; // Its width is in bytes.
    enum cudaMemcpyKind kind;
} Copy;

typedef struct {
    Side to;
    struct cudaExtent extent; // Its width is in bytes.
    uint32_t value;
    unsigned value_bytes; // 1, 2 or 4.
} Fill;

Copy copy_of_bytes(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind);

// Each checks its work as the real runtime does, and makes it. Empty work is sound.
cudaError_t copy_work(Copy copy, Work **work);
cudaError_t fill_work(Fill fill, Work **work);

// Each also gives the work to a stream, and waits as the real call would. `blocking` is for the
// calls whose names do not end in Async.
cudaError_t copy_submit(Copy copy, cudaStream_t stream, bool blocking);
cudaError_t fill_submit(Fill fill, cudaStream_t stream, bool blocking);
// For numbers that a library would make on the device, so that the call never waits.
cudaError_t copy_submit_generated(void *to, const void *numbers, size_t bytes, cudaStream_t stream);
