// CUDA arrays. The stand-in keeps their texels row by row, in memory that only it hands out.
#pragma once

#include "preload/standin/core/copy.h"

struct cudaArray {
    uint64_t address;
    struct cudaChannelFormatDesc format;
    struct cudaExtent extent; // In texels; 0 for a dimension that it lacks.
    unsigned flags;
};

cudaError_t array_new(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                      struct cudaExtent extent, unsigned flags);
cudaError_t array_free(cudaArray_t array);
bool array_is_live(cudaArray_const_t array);

// 0 for a format that no texture may have.
unsigned format_bytes(const struct cudaChannelFormatDesc *format);
// The end of a copy that starts at a place in the array and spans `extent`, both with their x in
// bytes. Its address is 0, which a copy refuses, unless the array is live and holds all of that.
Side array_side(cudaArray_const_t array, struct cudaPos place, struct cudaExtent extent);
// The copy that cudaMemcpy3D's parameters describe.
Copy copy_of_box(const struct cudaMemcpy3DParms *box);
