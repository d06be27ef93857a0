#include "preload/standin/core/array.h"

enum { MOST_TEXELS_A_SIDE = 131072 };

static GHashTable *live(void) {
    static GHashTable *arrays;
    if (!arrays) arrays = g_hash_table_new_full(NULL, NULL, g_free, NULL);
    return arrays;
}

bool array_is_live(cudaArray_const_t array) {
    return g_hash_table_contains(live(), array) && memory_find(array->address).kind == REGION_ARRAY;
}

unsigned format_bytes(const struct cudaChannelFormatDesc *format) {
    int bits = format->x, all_bits = bits + format->y + format->z + format->w;
    bool plain = format->f <= cudaChannelFormatKindFloat && (bits == 8 || bits == 16 || bits == 32);
    bool even = all_bits == bits || (format->y == bits && all_bits == 2 * bits) ||
                (format->y == bits && format->z == bits && format->w == bits);
    return plain && even ? (unsigned)all_bits / 8 : 0;
}

cudaError_t array_new(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                      struct cudaExtent extent, unsigned flags) {
    if (!array || !format) return cudaErrorInvalidValue;
    if (!format_bytes(format)) return cudaErrorInvalidChannelDescriptor;
    *array = NULL;
    if (!extent.width || MAX(extent.width, MAX(extent.height, extent.depth)) > MOST_TEXELS_A_SIDE)
        return cudaErrorInvalidValue;
    void *texels = NULL;
    size_t count = extent.width * MAX(extent.height, 1) * MAX(extent.depth, 1);
    cudaError_t status = memory_allocate(&texels, count * format_bytes(format), REGION_ARRAY, 0);
    if (status) return status;
    *array = g_new(struct cudaArray, 1);
    **array = (struct cudaArray){address_of(texels), *format, extent, flags};
    g_hash_table_add(live(), *array);
    return cudaSuccess;
}

cudaError_t array_free(cudaArray_t array) {
    if (!array_is_live(array)) return REQUIRE(!array, cudaErrorInvalidResourceHandle);
    memory_release(memory_find(array->address));
    g_hash_table_remove(live(), array);
    return cudaSuccess;
}

static bool spans(size_t start, size_t length, size_t room) {
    return start <= room && length <= room - start;
}

Side array_side(cudaArray_const_t array, struct cudaPos place, struct cudaExtent extent) {
    Side nowhere = {0, UINT64_MAX};
    if (!array_is_live(array)) return nowhere;
    size_t row_bytes = array->extent.width * format_bytes(&array->format);
    size_t rows = MAX(array->extent.height, 1), slice_bytes = rows * row_bytes;
    if (!spans(place.x, extent.width, row_bytes) || !spans(place.y, extent.height, rows) ||
        !spans(place.z, extent.depth, MAX(array->extent.depth, 1)))
        return nowhere;
    return (Side){array->address + place.z * slice_bytes + place.y * row_bytes + place.x, row_bytes,
                  slice_bytes};
}

static Side box_side(cudaArray_const_t array, struct cudaPitchedPtr memory, struct cudaPos place,
                     struct cudaExtent extent) {
    if (array) {
        place.x *= array_is_live(array) ? format_bytes(&array->format) : 0;
        return array_side(array, place, extent);
    }
    size_t slice_bytes = memory.pitch * memory.ysize;
    return (Side){address_of(memory.ptr) + place.z * slice_bytes + place.y * memory.pitch + place.x,
                  memory.pitch, slice_bytes};
}

Copy copy_of_box(const struct cudaMemcpy3DParms *box) {
    // With an array at either end, the width is in its texels.
    cudaArray_const_t array = box->srcArray ?: box->dstArray;
    struct cudaExtent extent = box->extent;
    if (array_is_live(array)) extent.width *= format_bytes(&array->format);
    return (Copy){box_side(box->dstArray, box->dstPtr, box->dstPos, extent),
                  box_side(box->srcArray, box->srcPtr, box->srcPos, extent), extent, box->kind};
}
