#include "preload/standin/core/copy.h"

#include "preload/standin/core/host_pointers.h"
#include "preload/standin/core/results.h"
#include "preload/standin/core/submit.h"

#include <string.h>

typedef struct {
    Work work;
    Copy copy;
    void *staged; // What a pageable source held when the call was made, or NULL.
} CopyWork;

typedef struct {
    Work work;
    Fill fill;
} FillWork;

static bool is_empty(struct cudaExtent extent) {
    return !extent.width || !extent.height || !extent.depth;
}

static uint64_t row_at(Side side, size_t row, size_t slice) {
    return side.address + slice * side.slice_bytes + row * side.row_bytes;
}

// From its first byte to past its last; the largest number if that is too far to count.
static uint64_t reach_of(Side side, struct cudaExtent extent) {
    if (is_empty(extent)) return 0;
    double estimate = (double)extent.depth * (double)side.slice_bytes +
                      (double)extent.height * (double)side.row_bytes + (double)extent.width;
    if (estimate > 0x1p62) return UINT64_MAX;
    return row_at(side, extent.height - 1, extent.depth - 1) + extent.width - side.address;
}

static bool is_within(Side side, struct cudaExtent extent) {
    return side.address &&
           region_holds(memory_find(side.address), side.address, reach_of(side, extent));
}

static MemoryKind kind_of(Side side) {
    switch (memory_find(side.address).kind) {
    case REGION_PAGEABLE: return MEMORY_PAGEABLE;
    case REGION_MANAGED: return MEMORY_MANAGED;
    case REGION_PINNED:
    case REGION_REGISTERED: return MEMORY_PINNED;
    default: return MEMORY_DEVICE;
    }
}

static uint64_t bytes_in(struct cudaExtent extent) {
    return extent.width * extent.height * extent.depth;
}

static bool is_pageable(Side side) {
    return memory_find(side.address).kind == REGION_PAGEABLE;
}

static void run_copy(const Work *work) {
    const Copy *copy = &((const CopyWork *)work)->copy;
    struct cudaExtent extent = copy->extent;
    results_take(copy, queue_running().serial);
    if (region_is_on_host(memory_find(copy->from.address)))
        host_pointers_note_copy(copy->to.address, reach_of(copy->to, extent), work->call);
    for (size_t slice = 0; slice < extent.depth && extent.width; slice++) {
        for (size_t row = 0; row < extent.height; row++) {
            if (!memory_transfer(row_at(copy->to, row, slice), row_at(copy->from, row, slice),
                                 extent.width))
                context_spoil(cudaErrorIllegalAddress);
        }
    }
}

// The host may use the gaps between the rows of a copy, so only a gapless one is watched.
static void watch_side(WatchKind kind, Side side, struct cudaExtent extent, const Work *work,
                       Serial serial) {
    uint64_t bytes = bytes_in(extent);
    if (reach_of(side, extent) == bytes)
        memory_watch(kind, side.address, bytes, serial, work->call);
}

static void watch_copy(const Work *work, Serial serial) {
    const Copy *copy = &((const CopyWork *)work)->copy;
    results_expect(copy, serial);
    watch_side(WATCH_COPY_SOURCE, copy->from, copy->extent, work, serial);
    watch_side(WATCH_COPY_TARGET, copy->to, copy->extent, work, serial);
}

static void clear_copy(Work *work) {
    g_free(((CopyWork *)work)->staged);
}

static bool is_programs_own(Side side) {
    RegionKind kind = memory_find(side.address).kind;
    return kind == REGION_PAGEABLE || kind == REGION_REGISTERED;
}

static bool copy_reaches_host(const Work *work) {
    const CopyWork *own = (const CopyWork *)work;
    return is_programs_own(own->copy.to) || (is_programs_own(own->copy.from) && !own->staged);
}

Copy copy_of_bytes(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind) {
    return (Copy){{address_of(to), bytes}, {address_of(from), bytes}, {bytes, 1, 1}, kind};
}

// An end that the kind puts on the device must be memory that the device can reach.
static bool suits_kind(const Copy *copy) {
    bool to_device = copy->kind == cudaMemcpyHostToDevice || copy->kind == cudaMemcpyDeviceToDevice;
    bool from_device =
        copy->kind == cudaMemcpyDeviceToHost || copy->kind == cudaMemcpyDeviceToDevice;
    return !(to_device && is_pageable(copy->to)) && !(from_device && is_pageable(copy->from));
}

static cudaError_t check_copy(const Copy *copy) {
    struct cudaExtent extent = copy->extent;
    if (is_empty(extent)) return cudaSuccess;
    if ((unsigned)copy->kind > cudaMemcpyDefault) return cudaErrorInvalidMemcpyDirection;
    uint64_t pitch = MIN(copy->to.row_bytes, copy->from.row_bytes);
    if (extent.width > pitch && extent.height > 1) return cudaErrorInvalidPitchValue;
    if (extent.width > pitch && pitch > 0) return cudaErrorInvalidValue;
    return VALID(suits_kind(copy) && is_within(copy->to, extent) && is_within(copy->from, extent));
}

cudaError_t copy_work(Copy copy, Work **work) {
    static const WorkKind kind = {cudaGraphNodeTypeMemcpy, run_copy, watch_copy, clear_copy,
                                  copy_reaches_host};
    cudaError_t status = check_copy(&copy);
    if (status) return status;
    CopyWork *made = work_new(&kind, sizeof *made);
    made->copy = copy;
    *work = &made->work;
    return cudaSuccess;
}

// The program may change or free a pageable source as soon as the call returns.
static void stage(CopyWork *work) {
    Side *from = &work->copy.from;
    struct cudaExtent extent = work->copy.extent;
    char *next = work->staged = g_malloc(bytes_in(extent));
    for (size_t slice = 0; slice < extent.depth; slice++) {
        for (size_t row = 0; row < extent.height; row++, next += extent.width)
            memcpy(next, host_pointer(row_at(*from, row, slice)), extent.width);
    }
    *from = (Side){address_of(work->staged), extent.width, extent.width * extent.height};
}

cudaError_t copy_submit(Copy copy, cudaStream_t stream, bool blocking) {
    Work *work = NULL;
    if (is_empty(copy.extent)) return cudaSuccess;
    cudaError_t status = copy_work(copy, &work);
    if (status) return status;
    Transfer transfer = {kind_of(copy.to), kind_of(copy.from), bytes_in(copy.extent), !blocking};
    // A graph reads the program's buffer each time that it is launched.
    bool is_queued =
        transfer_wait(transfer) == TRANSFER_RETURNS_AT_ONCE && !capture_status(stream_find(stream));
    if (is_queued && transfer.from == MEMORY_PAGEABLE) stage((CopyWork *)work);
    return submit_transfer(stream, work, transfer);
}

cudaError_t copy_submit_generated(void *to, const void *numbers, size_t bytes,
                                  cudaStream_t stream) {
    Work *work = NULL;
    if (!bytes) return cudaSuccess;
    cudaError_t status =
        copy_work(copy_of_bytes(to, numbers, bytes, cudaMemcpyHostToDevice), &work);
    if (status) return status;
    stage((CopyWork *)work);
    return submit(stream, work);
}

static void run_fill(const Work *work) {
    const Fill *fill = &((const FillWork *)work)->fill;
    for (size_t slice = 0; slice < fill->extent.depth && fill->extent.width; slice++) {
        for (size_t row = 0; row < fill->extent.height; row++) {
            if (!memory_fill(row_at(fill->to, row, slice), fill->extent.width, fill->value,
                             fill->value_bytes))
                context_spoil(cudaErrorIllegalAddress);
        }
    }
}

static void watch_fill(const Work *work, Serial serial) {
    const Fill *fill = &((const FillWork *)work)->fill;
    watch_side(WATCH_COPY_TARGET, fill->to, fill->extent, work, serial);
}

static bool fill_reaches_host(const Work *work) {
    return is_programs_own(((const FillWork *)work)->fill.to);
}

cudaError_t fill_work(Fill fill, Work **work) {
    static const WorkKind kind = {cudaGraphNodeTypeMemset, run_fill, watch_fill, NULL,
                                  fill_reaches_host};
    bool rows_fit = fill.extent.height <= 1 || fill.extent.width <= fill.to.row_bytes;
    bool sound = rows_fit && !is_pageable(fill.to) && is_within(fill.to, fill.extent);
    if (!sound && !is_empty(fill.extent)) return cudaErrorInvalidValue;
    FillWork *made = work_new(&kind, sizeof *made);
    made->fill = fill;
    *work = &made->work;
    return cudaSuccess;
}

cudaError_t fill_submit(Fill fill, cudaStream_t stream, bool blocking) {
    Work *work = NULL;
    if (is_empty(fill.extent)) return cudaSuccess;
    Transfer transfer = {kind_of(fill.to), MEMORY_DEVICE, bytes_in(fill.extent), !blocking};
    return fill_work(fill, &work) ?: submit_transfer(stream, work, transfer);
}
