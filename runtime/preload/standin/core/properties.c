#include "preload/standin/core/properties.h"

#include "model/calls/standin.h"

#include <stddef.h>
#include <string.h>

enum { FIRST_BUS = 0x10, LINEAR_TEXELS = 1 << 28 };
enum { ATTRIBUTE_CAN_GATHER = 44 }; // Only the driver's header names it.

static bool is_for_data_centres(const Device *card) {
    return !card->integrated && !strstr(card->name, "GeForce");
}

// How many operations on floats take the time of one on doubles.
static int floats_for_a_double(const Device *card) {
    if (card->arch == 80 || card->arch == 90 || card->arch == 100) return 2;
    return card->arch < 80 ? 32 : 64;
}

struct cudaDeviceProp properties_of(int device) {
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
        .ECCEnabled = is_for_data_centres(card),
        .gpuDirectRDMASupported = is_for_data_centres(card),
        .persistingL2CacheMaxSize = card->arch >= 80 ? card->l2_bytes / 8 * 5 : 0,
        .accessPolicyMaxWindowSize = card->arch >= 80 ? 128 << 20 : 0,
        .clusterLaunch = card->arch >= 90,
        .unifiedFunctionPointers = card->arch >= 90,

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
        .maxTexture1DMipmap = 32768,
        .maxTexture2DMipmap = {32768, 32768},
        .maxTexture2DLinear = {131072, 65000, 2097120},
        .maxTexture2DGather = {32768, 32768},
        .maxTexture3DAlt = {8192, 8192, 32768},
        .maxTextureCubemap = 32768,
        .maxTexture1DLayered = {32768, 2048},
        .maxTexture2DLayered = {32768, 32768, 2048},
        .maxTextureCubemapLayered = {32768, 2046},
        .maxSurface1D = 32768,
        .maxSurface2D = {131072, 65536},
        .maxSurface3D = {16384, 16384, 16384},
        .maxSurface1DLayered = {32768, 2048},
        .maxSurface2DLayered = {32768, 32768, 2048},
        .maxSurfaceCubemap = 32768,
        .maxSurfaceCubemapLayered = {32768, 2046},
        .sparseCudaArraySupported = true,
        .hostRegisterReadOnlySupported = true,
        .timelineSemaphoreInteropSupported = true,
        .deferredMappingCudaArraySupported = true,
        .ipcEventSupported = true,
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
        .maxTexture1DLinear = LINEAR_TEXELS,
        .singleToDoublePrecisionPerfRatio = floats_for_a_double(card),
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
    FACT(MaxTexture1DMipmappedWidth, maxTexture1DMipmap),
    FACT(MaxTextureCubemapWidth, maxTextureCubemap),
    FACT(MaxSurface1DWidth, maxSurface1D),
    FACT(MaxSurfaceCubemapWidth, maxSurfaceCubemap),
    FACT(EccEnabled, ECCEnabled),
    FACT(MaxPersistingL2CacheSize, persistingL2CacheMaxSize),
    FACT(MaxAccessPolicyWindowSize, accessPolicyMaxWindowSize),
    FACT(ClusterLaunch, clusterLaunch),
    FACT(GPUDirectRDMASupported, gpuDirectRDMASupported),
    FACT(SparseCudaArraySupported, sparseCudaArraySupported),
    FACT(HostRegisterReadOnlySupported, hostRegisterReadOnlySupported),
    FACT(TimelineSemaphoreInteropSupported, timelineSemaphoreInteropSupported),
    FACT(DeferredMappingCudaArraySupported, deferredMappingCudaArraySupported),
    FACT(IpcEventSupport, ipcEventSupported),
    FACT(MaxTexture2DMipmappedWidth, maxTexture2DMipmap[0]),
    FACT(MaxTexture2DMipmappedHeight, maxTexture2DMipmap[1]),
    FACT(MaxTexture2DLinearWidth, maxTexture2DLinear[0]),
    FACT(MaxTexture2DLinearHeight, maxTexture2DLinear[1]),
    FACT(MaxTexture2DLinearPitch, maxTexture2DLinear[2]),
    FACT(MaxTexture2DGatherWidth, maxTexture2DGather[0]),
    FACT(MaxTexture2DGatherHeight, maxTexture2DGather[1]),
    FACT(MaxTexture3DWidthAlt, maxTexture3DAlt[0]),
    FACT(MaxTexture3DHeightAlt, maxTexture3DAlt[1]),
    FACT(MaxTexture3DDepthAlt, maxTexture3DAlt[2]),
    FACT(MaxTexture1DLayeredWidth, maxTexture1DLayered[0]),
    FACT(MaxTexture1DLayeredLayers, maxTexture1DLayered[1]),
    FACT(MaxTexture2DLayeredWidth, maxTexture2DLayered[0]),
    FACT(MaxTexture2DLayeredHeight, maxTexture2DLayered[1]),
    FACT(MaxTexture2DLayeredLayers, maxTexture2DLayered[2]),
    FACT(MaxTextureCubemapLayeredWidth, maxTextureCubemapLayered[0]),
    FACT(MaxTextureCubemapLayeredLayers, maxTextureCubemapLayered[1]),
    FACT(MaxSurface2DWidth, maxSurface2D[0]),
    FACT(MaxSurface2DHeight, maxSurface2D[1]),
    FACT(MaxSurface3DWidth, maxSurface3D[0]),
    FACT(MaxSurface3DHeight, maxSurface3D[1]),
    FACT(MaxSurface3DDepth, maxSurface3D[2]),
    FACT(MaxSurface1DLayeredWidth, maxSurface1DLayered[0]),
    FACT(MaxSurface1DLayeredLayers, maxSurface1DLayered[1]),
    FACT(MaxSurface2DLayeredWidth, maxSurface2DLayered[0]),
    FACT(MaxSurface2DLayeredHeight, maxSurface2DLayered[1]),
    FACT(MaxSurface2DLayeredLayers, maxSurface2DLayered[2]),
    FACT(MaxSurfaceCubemapLayeredWidth, maxSurfaceCubemapLayered[0]),
    FACT(MaxSurfaceCubemapLayeredLayers, maxSurfaceCubemapLayered[1]),
};

int properties_attribute(enum cudaDeviceAttr attribute, int device) {
    if (attribute == cudaDevAttrClockRate) return context_card()->clock_khz;
    if (attribute == cudaDevAttrMemoryClockRate) return context_card()->memory_khz;
    if ((int)attribute == ATTRIBUTE_CAN_GATHER) return true;
    if (attribute == cudaDevAttrMaxTexture1DLinearWidth) return LINEAR_TEXELS;
    if (attribute == cudaDevAttrSingleToDoublePrecisionPerfRatio)
        return floats_for_a_double(context_card());
    struct cudaDeviceProp facts = properties_of(device);
    int value = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++) {
        if (attributes[i].attribute == attribute)
            memcpy(&value, (const char *)&facts + attributes[i].offset, sizeof value);
    }
    return value;
}
