// Arrays, and the texture and surface objects over them and over plain memory.
#include "preload/standin/core/array.h"
#include "preload/standin/core/notes.h"
#include "preload/standin/core/queue.h"

#include <string.h>

static cudaError_t describe(cudaArray_const_t array, struct cudaChannelFormatDesc *format,
                            struct cudaExtent *extent, unsigned *flags) {
    if (!array_is_live(array)) return cudaErrorInvalidResourceHandle;
    if (format) *format = array->format;
    if (extent) *extent = array->extent;
    if (flags) *flags = array->flags;
    return cudaSuccess;
}

static cudaError_t allocate(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                            struct cudaExtent extent, unsigned flags) {
    if (!(flags & cudaArrayCubemap)) return array_new(array, format, extent, flags);
    notes_missing("cudaMalloc3DArray for a cubemap");
    return cudaErrorNotSupported;
}

CALL(cudaMallocArray,
     (cudaArray_t * array, const struct cudaChannelFormatDesc *format, size_t width, size_t height,
      unsigned flags),
     allocate(array, format, (struct cudaExtent){width, height}, flags))
CALL(cudaMalloc3DArray,
     (cudaArray_t * array, const struct cudaChannelFormatDesc *format, struct cudaExtent extent,
      unsigned flags),
     allocate(array, format, extent, flags))
CALL(cudaFreeArray, (cudaArray_t array), queue_wait_all() ?: array_free(array))
CALL(cudaArrayGetInfo,
     (struct cudaChannelFormatDesc * format, struct cudaExtent *extent, unsigned *flags,
      cudaArray_t array),
     describe(array, format, extent, flags))
CALL(cudaGetChannelDesc, (struct cudaChannelFormatDesc * format, cudaArray_const_t array),
     VALID(format) ?: describe(array, format, NULL, NULL))

// `extent` is in texels, and a pitch of 0 means rows with no gap.
static cudaError_t lay_out(SimTexture *texture, uint64_t address,
                           const struct cudaChannelFormatDesc *format, struct cudaExtent extent,
                           size_t pitch) {
    unsigned bytes = format_bytes(format);
    if (!bytes) return cudaErrorInvalidChannelDescriptor;
    texture->address = address;
    texture->width = (uint32_t)extent.width;
    texture->height = (uint32_t)extent.height;
    texture->depth = (uint32_t)extent.depth;
    texture->pitch_bytes = pitch ?: extent.width * bytes;
    texture->channel_bits = (unsigned)format->x;
    texture->channels = bytes * 8 / texture->channel_bits;
    texture->channel = (SimChannel)format->f;
    return VALID(region_is_for_kernels(memory_find(address)));
}

static cudaError_t take_resource(SimTexture *texture, const struct cudaResourceDesc *resource) {
    cudaArray_const_t array = resource->res.array.array;
    const __typeof__(resource->res.linear) *row = &resource->res.linear;
    const __typeof__(resource->res.pitch2D) *rows = &resource->res.pitch2D;
    switch (resource->resType) {
    case cudaResourceTypeArray:
        if (!array_is_live(array)) return cudaErrorInvalidResourceHandle;
        texture->layered = array->flags & cudaArrayLayered;
        return lay_out(texture, array->address, &array->format, array->extent, 0);
    case cudaResourceTypeLinear:
        texture->linear_memory = true;
        return lay_out(texture, address_of(row->devPtr), &row->desc,
                       (struct cudaExtent){row->sizeInBytes / MAX(format_bytes(&row->desc), 1)}, 0);
    case cudaResourceTypePitch2D:
        return VALID(rows->pitchInBytes % 32 == 0)
                   ?: lay_out(texture, address_of(rows->devPtr), &rows->desc,
                              (struct cudaExtent){rows->width, rows->height}, rows->pitchInBytes);
    default: return cudaErrorInvalidValue;
    }
}

static cudaError_t take_reading(SimTexture *texture, const struct cudaTextureDesc *how) {
    for (int i = 0; i < 3; i++) texture->edge[i] = (SimEdge)(how->addressMode[i] & 3);
    texture->filter =
        how->filterMode == cudaFilterModeLinear ? SIM_FILTER_LINEAR : SIM_FILTER_POINT;
    texture->normalised_coordinates = how->normalizedCoords;
    texture->read_as_normalised_float = how->readMode == cudaReadModeNormalizedFloat;
    memcpy(texture->border, how->borderColor, sizeof texture->border);
    bool gives_floats = texture->channel == SIM_CHANNEL_FLOAT || texture->read_as_normalised_float;
    return REQUIRE(texture->filter == SIM_FILTER_POINT || gives_floats,
                   cudaErrorInvalidFilterSetting);
}

static cudaError_t create(unsigned long long *handle, const struct cudaResourceDesc *resource,
                          const struct cudaTextureDesc *how) {
    SimTexture texture = {0};
    return VALID(resource && how)
               ?: take_resource(&texture, resource)
               ?: take_reading(&texture, how)
               ?: ANSWER(handle, sim_texture_create(memory_simulated(), &texture));
}

// A kernel that is still queued may use it.
static cudaError_t destroy(unsigned long long handle) {
    return queue_run_all() ?: VALID(!handle || sim_texture_destroy(memory_simulated(), handle));
}

CALL(cudaCreateTextureObject,
     (cudaTextureObject_t * texture, const struct cudaResourceDesc *resource,
      const struct cudaTextureDesc *how, const struct cudaResourceViewDesc *view),
     create(texture, resource, how))
CALL(cudaCreateSurfaceObject,
     (cudaSurfaceObject_t * surface, const struct cudaResourceDesc *resource),
     create(surface, resource, &(struct cudaTextureDesc){0}))
CALL(cudaDestroyTextureObject, (cudaTextureObject_t texture), destroy(texture))
CALL(cudaDestroySurfaceObject, (cudaSurfaceObject_t surface), destroy(surface))
