#include "preload/standin/core/copy.h"

#include "preload/standin/core/submit.h"

// The driver takes this much of a pageable buffer at once. For more it waits for the stream.
enum { STAGED_BYTES = 64 * 1024 };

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

static bool is_on_host(Side side) {
    return region_is_on_host(memory_find(side.address));
}

static bool is_pageable(Side side) {
    return memory_find(side.address).kind == REGION_PAGEABLE;
}

static void run_copy(const Work *work) {
    const Copy *copy = &((const CopyWork *)work)->copy;

    struct cudaExtent extent = copy->extent;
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
                       uint64_t sequence) {
    uint64_t bytes = extent.width * extent.height * extent.depth;
    if (reach_of(side, extent) == bytes)
        memory_watch(kind, side.address, bytes, sequence, work->call);
}

static void watch_copy(const Work *work, uint64_t sequence) {
    const Copy *copy = &((const CopyWork *)work)->copy;
    watch_side(WATCH_COPY_SOURCE, copy->from, copy->extent, work, sequence);
    watch_side(WATCH_COPY_TARGET, copy->to, copy->extent, work, sequence);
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
    if (extent.height > 1 && extent.width > MIN(copy->to.row_bytes, copy->from.row_bytes))
        return cudaErrorInvalidPitchValue;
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

cudaError_t copy_submit(Copy copy, cudaStream_t stream, bool blocking) {
    Work *work = NULL;
    if (is_empty(copy.extent)) return cudaSuccess;
    cudaError_t status = copy_work(copy, &work);
    if (status) return status;
    const Stream *found = stream_find(stream);
    // A graph reads and writes the program's buffers each time that it is launched.
    if (!blocking && found && capture_status(found)) return submit(stream, work);

    uint64_t reach = reach_of(copy.from, copy.extent);
    bool stages =
        !blocking && is_pageable(copy.from) && !is_pageable(copy.to) && reach <= STAGED_BYTES;
    if (stages) {
        CopyWork *own = (CopyWork *)work;
        own->staged = g_memdup2(host_pointer(copy.from.address), reach);
        own->copy.from.address = address_of(own->staged);
    }
    bool waits = blocking ? is_on_host(copy.to) || is_on_host(copy.from)
                          : is_pageable(copy.to) || (is_pageable(copy.from) && !stages);
    return submit(stream, work) ?: waits ? submit_wait(stream) : cudaSuccess;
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

static void watch_fill(const Work *work, uint64_t sequence) {
    const Fill *fill = &((const FillWork *)work)->fill;
    watch_side(WATCH_COPY_TARGET, fill->to, fill->extent, work, sequence);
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
    // Even cudaMemset returns at once, unless the host can see what it fills.
    bool waits = blocking && is_on_host(fill.to);
    return fill_work(fill, &work) ?: submit(stream, work) ?: waits ? submit_wait(stream) : cudaSuccess;
}
