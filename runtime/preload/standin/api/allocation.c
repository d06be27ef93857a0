// Allocating, freeing and asking about memory.
#include "preload/standin/core/memory.h"
#include "preload/standin/core/submit.h"

enum { PITCH_GRAIN = 512 };

static cudaError_t allocate(void **pointer, size_t bytes, RegionKind kind, unsigned flags) {
    return capture_refuse_unsafe() ?: memory_allocate(pointer, bytes, kind, flags);
}

static cudaError_t allocate_pitched(void **pointer, size_t *pitch, size_t width, size_t rows) {
    size_t padded = (width + PITCH_GRAIN - 1) / PITCH_GRAIN * PITCH_GRAIN, bytes = 0;
    if (padded < width || !g_size_checked_mul(&bytes, padded, rows))
        return cudaErrorMemoryAllocation;
    return ANSWER(pitch, padded) ?: allocate(pointer, bytes, REGION_DEVICE, 0);
}

static cudaError_t allocate_box(struct cudaPitchedPtr *box, struct cudaExtent extent) {
    return ANSWER(box, ((struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height}))
               ?: allocate_pitched(&box->ptr, &box->pitch, extent.width,
                                   extent.height * extent.depth);
}

static bool starts(const void *pointer, RegionKind kind) {
    Region region = memory_find(address_of(pointer));
    return region.kind == kind && region.start == address_of(pointer) &&
           region.flags != REGION_LASTING;
}

// Freeing waits for the whole device.
static cudaError_t release(const void *pointer) {
    cudaError_t status = capture_refuse_unsafe() ?: queue_wait_all();
    if (!status) memory_release(memory_find(address_of(pointer)));
    return status;
}

static cudaError_t release_either(const void *pointer, RegionKind kind, RegionKind other) {
    if (!pointer) return cudaSuccess;
    return VALID(starts(pointer, kind) || starts(pointer, other)) ?: release(pointer);
}

CALL(cudaMalloc, (void **pointer, size_t bytes), allocate(pointer, bytes, REGION_DEVICE, 0))
CALL(cudaMallocPitch, (void **pointer, size_t *pitch, size_t width, size_t height),
     allocate_pitched(pointer, pitch, width, height))
CALL(cudaMalloc3D, (struct cudaPitchedPtr * box, struct cudaExtent extent),
     allocate_box(box, extent))
CALL(cudaMallocManaged, (void **pointer, size_t bytes, unsigned flags),
     VALID(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost)
         ?: allocate(pointer, bytes, REGION_MANAGED, flags))
// With one address space for the host and the device, all pinned memory is mapped.
CALL(cudaMallocHost, (void **pointer, size_t bytes),
     allocate(pointer, bytes, REGION_PINNED, cudaHostAllocMapped))
CALL(cudaHostAlloc, (void **pointer, size_t bytes, unsigned flags),
     VALID(flags < 8) ?: allocate(pointer, bytes, REGION_PINNED, flags | cudaHostAllocMapped))
CALL(cudaHostRegister, (void *pointer, size_t bytes, unsigned flags),
     VALID(flags < 16) ?: memory_register(pointer, bytes, flags))

CALL(cudaFree, (void *pointer), release_either(pointer, REGION_DEVICE, REGION_MANAGED))
CALL(cudaFreeHost, (void *pointer), release_either(pointer, REGION_PINNED, REGION_PINNED))
CALL(cudaHostUnregister, (void *pointer),
     REQUIRE(starts(pointer, REGION_REGISTERED), cudaErrorHostMemoryNotRegistered)
         ?: release(pointer))

// ---- In the order of a stream ----

typedef struct {
    Work work;
    const void *pointer;
} FreeWork;

static void run_release(const Work *work) {
    const void *pointer = ((const FreeWork *)work)->pointer;
    if (starts(pointer, REGION_DEVICE)) memory_release(memory_find(address_of(pointer)));
}

static cudaError_t release_later(const void *pointer, cudaStream_t handle) {
    static const WorkKind kind = {cudaGraphNodeTypeEmpty, run_release};
    Stream *stream = NULL;
    cudaError_t status =
        VALID(!pointer || starts(pointer, REGION_DEVICE)) ?: submit_stream(handle, &stream);
    // A graph keeps its addresses from one launch to the next, so what it frees stays.
    if (status || !pointer || capture_status(stream)) return status;
    FreeWork *release = work_new(&kind, sizeof *release);
    release->pointer = pointer;
    return submit(handle, &release->work);
}

static cudaError_t allocate_in_order(void **pointer, size_t bytes, cudaStream_t handle) {
    Stream *stream = NULL;
    // Frees that are still queued may make room.
    if (bytes > memory_free_bytes() / 16) queue_run_all();
    return submit_stream(handle, &stream) ?: memory_allocate(pointer, bytes, REGION_DEVICE, 0);
}

// There is one pool, and it keeps nothing back.
static cudaError_t the_pool(cudaMemPool_t *pool) {
    static char only;
    return ANSWER(pool, (cudaMemPool_t)&only);
}

STREAM_CALL(cudaMallocAsync, (void **pointer, size_t bytes, cudaStream_t stream),
            allocate_in_order(pointer, bytes, stream))
STREAM_CALL(cudaMallocFromPoolAsync,
            (void **pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream),
            VALID(pool) ?: allocate_in_order(pointer, bytes, stream))
STREAM_CALL(cudaFreeAsync, (void *pointer, cudaStream_t stream), release_later(pointer, stream))
CALL(cudaDeviceGetDefaultMemPool, (cudaMemPool_t * pool, int device), the_pool(pool))
CALL(cudaDeviceGetMemPool, (cudaMemPool_t * pool, int device), the_pool(pool))
CALL(cudaMemPoolCreate, (cudaMemPool_t * pool, const struct cudaMemPoolProps *how), the_pool(pool))
CALL(cudaMemPoolDestroy, (cudaMemPool_t pool), VALID(pool))
CALL(cudaMemPoolTrimTo, (cudaMemPool_t pool, size_t bytes), VALID(pool))
CALL(cudaMemPoolSetAttribute, (cudaMemPool_t pool, enum cudaMemPoolAttr which, void *value),
     VALID(pool &&value))

// ---- Questions, and advice that changes no result ----

static cudaError_t describe(struct cudaPointerAttributes *about, const void *pointer) {
    static const enum cudaMemoryType types[] = {
        [REGION_DEVICE] = cudaMemoryTypeDevice, [REGION_VARIABLE] = cudaMemoryTypeDevice,
        [REGION_ARRAY] = cudaMemoryTypeDevice,  [REGION_MANAGED] = cudaMemoryTypeManaged,
        [REGION_PINNED] = cudaMemoryTypeHost,   [REGION_REGISTERED] = cudaMemoryTypeHost,
    };
    Region region = memory_find(address_of(pointer));
    bool known = region_is_for_kernels(region);
    return ANSWER(about, ((struct cudaPointerAttributes){
                             .type = types[region.kind],
                             .device = known ? 0 : cudaInvalidDeviceId,
                             .devicePointer = known ? (void *)pointer : NULL,
                             .hostPointer = region_is_on_host(region) ? (void *)pointer : NULL,
                         }));
}

static cudaError_t is_pinned(const void *pointer) {
    return VALID(memory_find(address_of(pointer)).kind >= REGION_PINNED);
}

static cudaError_t is_managed(const void *pointer, size_t bytes) {
    Region region = memory_find(address_of(pointer));
    return VALID(region.kind == REGION_MANAGED && region_holds(region, address_of(pointer), bytes));
}

CALL(cudaPointerGetAttributes, (struct cudaPointerAttributes * about, const void *pointer),
     describe(about, pointer))
CALL(cudaHostGetDevicePointer, (void **device, void *host, unsigned flags),
     VALID(!flags) ?: is_pinned(host) ?: ANSWER(device, host))
CALL(cudaHostGetFlags, (unsigned *flags, void *host),
     is_pinned(host) ?: ANSWER(flags, memory_find(address_of(host)).flags))
CALL(cudaMemGetInfo, (size_t * unused, size_t *total),
     ANSWER(unused, memory_free_bytes()) ?: ANSWER(total, (size_t)context_card()->memory_mb << 20))

#if CUDART_VERSION >= 13000
typedef struct cudaMemLocation Location;
STREAM_CALL(cudaMemPrefetchAsync,
            (const void *pointer, size_t bytes, Location to, unsigned flags, cudaStream_t stream),
            is_managed(pointer, bytes))
#else
typedef int Location;
STREAM_CALL(cudaMemPrefetchAsync,
            (const void *pointer, size_t bytes, Location to, cudaStream_t stream),
            is_managed(pointer, bytes))
#endif
CALL(cudaMemAdvise, (const void *pointer, size_t bytes, enum cudaMemoryAdvise advice, Location at),
     is_managed(pointer, bytes))
STREAM_CALL(cudaStreamAttachMemAsync,
            (cudaStream_t stream, void *pointer, size_t bytes, unsigned flags),
            is_managed(pointer, bytes))
