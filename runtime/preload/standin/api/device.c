// The device: its facts, its settings, and the errors that calls leave.
#include "preload/standin/core/modules.h"
#include "preload/standin/core/submit.h"
#include "preload/standin/standin.h"

#include <stddef.h>
#include <string.h>

enum { FIRST_BUS = 0x10, LAST_ATTRIBUTE = 160 };

static _Thread_local int current_device;

static struct cudaDeviceProp facts_of(int device) {
    const Device *card = context_card();
    struct cudaDeviceProp facts = {
        .uuid = {{'s', 't', 'a', 'n', 'd', '-', 'i', 'n', [15] = (char)device}},
        .totalGlobalMem = (size_t)card->memory_mb << 20,
        .major = card->arch / 10,
        .minor = card->arch % 10,
        .multiProcessorCount = card->sms,
        .integrated = card->integrated,
        .memoryBusWidth = card->bus_bits,
        .l2CacheSize = card->l2_bytes,
        .maxThreadsPerMultiProcessor = card->threads_per_sm,
        .maxBlocksPerMultiProcessor = card->blocks_per_sm,
        .sharedMemPerMultiprocessor = (size_t)card->shared_per_sm,
        .sharedMemPerBlockOptin = (size_t)card->shared_per_block,
        .reservedSharedMemPerBlock = (size_t)card->shared_reserved,
        // The slices of one card share its address.
        .pciBusID = FIRST_BUS + (strstr(card->name, "MIG") ? 0 : device),
        .concurrentManagedAccess = !card->integrated,

        .sharedMemPerBlock = PLAIN_SHARED_BYTES,
        .totalConstMem = 64 * 1024,
        .regsPerBlock = card->registers_per_block,
        .regsPerMultiprocessor = card->registers_per_sm,
        .warpSize = 32,
        .memPitch = INT32_MAX,
        .maxThreadsPerBlock = card->threads_per_block,
        .maxThreadsDim = {card->block_x, card->block_y, card->block_z},
        .maxGridSize = {card->grid_x, card->grid_y, card->grid_z},
        .textureAlignment = 512,
        .surfaceAlignment = 512,
        .texturePitchAlignment = 32,
        .maxTexture1D = 131072,
        .maxTexture2D = {131072, 65536},
        .maxTexture3D = {16384, 16384, 16384},
        .asyncEngineCount = 3,
        .canMapHostMemory = true,
        .concurrentKernels = true,
        .unifiedAddressing = true,
        .streamPrioritiesSupported = true,
        .globalL1CacheSupported = true,
        .localL1CacheSupported = true,
        .managedMemory = true,
        .computePreemptionSupported = true,
        .canUseHostPointerForRegisteredMem = true,
        .cooperativeLaunch = true,
        .hostRegisterSupported = true,
        .memoryPoolsSupported = true,
#if CUDART_VERSION < 13000
        .clockRate = card->clock_khz,
        .memoryClockRate = card->memory_khz,
        .deviceOverlap = true,
#endif
    };
    // A program that prints the card's name must not seem to have run on one.
    g_snprintf(facts.name, sizeof facts.name, STANDIN_CARD_PREFIX "%s", card->name);
    return facts;
}

#define FACT(attribute, member)                                                                    \
    { cudaDevAttr##attribute, offsetof(struct cudaDeviceProp, member) }

// Each is an int, or a size whose low half comes first and is enough.
static const struct {
    enum cudaDeviceAttr attribute;
    size_t offset;
} attributes[] = {
    FACT(MaxThreadsPerBlock, maxThreadsPerBlock),
    FACT(MaxBlockDimX, maxThreadsDim[0]),
    FACT(MaxBlockDimY, maxThreadsDim[1]),
    FACT(MaxBlockDimZ, maxThreadsDim[2]),
    FACT(MaxGridDimX, maxGridSize[0]),
    FACT(MaxGridDimY, maxGridSize[1]),
    FACT(MaxGridDimZ, maxGridSize[2]),
    FACT(MaxSharedMemoryPerBlock, sharedMemPerBlock),
    FACT(TotalConstantMemory, totalConstMem),
    FACT(WarpSize, warpSize),
    FACT(MaxPitch, memPitch),
    FACT(MaxRegistersPerBlock, regsPerBlock),
    FACT(TextureAlignment, textureAlignment),
    FACT(GpuOverlap, concurrentKernels),
    FACT(MultiProcessorCount, multiProcessorCount),
    FACT(Integrated, integrated),
    FACT(CanMapHostMemory, canMapHostMemory),
    FACT(MaxTexture1DWidth, maxTexture1D),
    FACT(MaxTexture2DWidth, maxTexture2D[0]),
    FACT(MaxTexture2DHeight, maxTexture2D[1]),
    FACT(MaxTexture3DWidth, maxTexture3D[0]),
    FACT(MaxTexture3DHeight, maxTexture3D[1]),
    FACT(MaxTexture3DDepth, maxTexture3D[2]),
    FACT(SurfaceAlignment, surfaceAlignment),
    FACT(ConcurrentKernels, concurrentKernels),
    FACT(PciBusId, pciBusID),
    FACT(GlobalMemoryBusWidth, memoryBusWidth),
    FACT(L2CacheSize, l2CacheSize),
    FACT(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor),
    FACT(AsyncEngineCount, asyncEngineCount),
    FACT(UnifiedAddressing, unifiedAddressing),
    FACT(TexturePitchAlignment, texturePitchAlignment),
    FACT(ComputeCapabilityMajor, major),
    FACT(ComputeCapabilityMinor, minor),
    FACT(StreamPrioritiesSupported, streamPrioritiesSupported),
    FACT(GlobalL1CacheSupported, globalL1CacheSupported),
    FACT(LocalL1CacheSupported, localL1CacheSupported),
    FACT(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor),
    FACT(MaxRegistersPerMultiprocessor, regsPerMultiprocessor),
    FACT(ManagedMemory, managedMemory),
    FACT(ConcurrentManagedAccess, concurrentManagedAccess),
    FACT(ComputePreemptionSupported, computePreemptionSupported),
    FACT(CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem),
    FACT(CooperativeLaunch, cooperativeLaunch),
    FACT(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin),
    FACT(HostRegisterSupported, hostRegisterSupported),
    FACT(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor),
    FACT(ReservedSharedMemoryPerBlock, reservedSharedMemPerBlock),
    FACT(MemoryPoolsSupported, memoryPoolsSupported),
};

// Any other attribute names a feature that the stand-in lacks, and is 0.
static int attribute_of(enum cudaDeviceAttr attribute, int device) {
    if (attribute == cudaDevAttrClockRate) return context_card()->clock_khz;
    if (attribute == cudaDevAttrMemoryClockRate) return context_card()->memory_khz;
    struct cudaDeviceProp facts = facts_of(device);
    int value = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++) {
        if (attributes[i].attribute == attribute)
            memcpy(&value, (const char *)&facts + attributes[i].offset, sizeof value);
    }
    return value;
}

static cudaError_t bus_of(char *text, int bytes, int device) {
    if (!text || bytes <= 0) return cudaErrorInvalidValue;
    g_snprintf(text, (gulong)bytes, "0000:%02X:00.0", (unsigned)facts_of(device).pciBusID);
    return cudaSuccess;
}

QUERY(cudaGetDeviceCount, (int *count), ANSWER(count, context_device_count()))
QUERY(cudaGetDevice, (int *device), ANSWER(device, current_device))
QUERY(cudaChooseDevice, (int *device, const struct cudaDeviceProp *wanted), ANSWER(device, 0))
QUERY(cudaGetDeviceProperties, (struct cudaDeviceProp * facts, int device),
      context_has_device(device) ?: ANSWER(facts, facts_of(device)))
QUERY(cudaDeviceGetAttribute, (int *value, enum cudaDeviceAttr attribute, int device),
      context_has_device(device)
          ?: VALID(attribute > 0 && (int)attribute <= LAST_ATTRIBUTE)
          ?: ANSWER(value, attribute_of(attribute, device)))
QUERY(cudaDeviceGetPCIBusId, (char *text, int bytes, int device),
      context_has_device(device) ?: bus_of(text, bytes, device))
QUERY(cudaDriverGetVersion, (int *version), ANSWER(version, CUDART_VERSION))
QUERY(cudaRuntimeGetVersion, (int *version), ANSWER(version, CUDART_VERSION))
QUERY(cudaDeviceCanAccessPeer, (int *can, int device, int peer),
      context_has_device(device) ?: context_has_device(peer) ?: ANSWER(can, false))
CALL(cudaDeviceEnablePeerAccess, (int peer, unsigned flags),
     context_has_device(peer) ?: cudaErrorPeerAccessUnsupported)
CALL(cudaDeviceDisablePeerAccess, (int peer), cudaErrorPeerAccessNotEnabled)
CALL(cudaSetDevice, (int device), context_has_device(device) ?: DONE(current_device = device))
CALL(cudaInitDevice, (int device, unsigned device_flags, unsigned flags),
     context_has_device(device))

// ---- Waits and errors ----

static cudaError_t reset(void) {
    // As on a GPU, a process does not get a sound context again after a fault.
    queue_wait_all();
    memory_reset();
    modules_reset();
    return cudaSuccess;
}

CALL(cudaDeviceSynchronize, (void), submit_wait_all())
QUERY(cudaDeviceReset, (void), reset())
// CUDA 13 has dropped these two, which older course files call.
CALL(cudaThreadSynchronize, (void), submit_wait_all())
QUERY(cudaThreadExit, (void), reset())

EXPORT cudaError_t cudaGetLastError(void) {
    return call_last_error(true);
}

EXPORT cudaError_t cudaPeekAtLastError(void) {
    return call_last_error(false);
}

// ---- Settings, which are kept and change nothing ----

static struct {
    size_t limits[cudaLimitPersistingL2CacheSize + 1];
    unsigned flags;
    enum cudaFuncCache cache;
} settings = {{[cudaLimitStackSize] = 1024,
               [cudaLimitPrintfFifoSize] = 8650752,
               [cudaLimitMallocHeapSize] = 8 << 20}};

static cudaError_t is_limit(enum cudaLimit limit) {
    return VALID((unsigned)limit < G_N_ELEMENTS(settings.limits));
}

CALL(cudaDeviceSetLimit, (enum cudaLimit limit, size_t value),
     is_limit(limit) ?: DONE(settings.limits[limit] = value))
CALL(cudaDeviceGetLimit, (size_t * value, enum cudaLimit limit),
     is_limit(limit) ?: ANSWER(value, settings.limits[limit]))
CALL(cudaSetDeviceFlags, (unsigned flags), DONE(settings.flags = flags))
CALL(cudaGetDeviceFlags, (unsigned *flags), ANSWER(flags, settings.flags | cudaDeviceMapHost))
CALL(cudaDeviceSetCacheConfig, (enum cudaFuncCache choice), DONE(settings.cache = choice))
CALL(cudaDeviceGetCacheConfig, (enum cudaFuncCache * choice), ANSWER(choice, settings.cache))
CALL(cudaDeviceSetSharedMemConfig, (enum cudaSharedMemConfig choice), SUCCEED)
CALL(cudaDeviceGetSharedMemConfig, (enum cudaSharedMemConfig * choice),
     ANSWER(choice, cudaSharedMemBankSizeFourByte))
CALL(cudaCtxResetPersistingL2Cache, (void), SUCCEED)
CALL(cudaProfilerStart, (void), SUCCEED)
CALL(cudaProfilerStop, (void), SUCCEED)
