// Copies and fills of every shape, and the variables that they name.
#include "preload/standin/core/array.h"
#include "preload/standin/core/modules.h"

typedef enum cudaMemcpyKind Kind;

// Defines a blocking call and its Async twin, which takes a stream after the same parameters.
#define SPREAD(...) __VA_ARGS__
#define BOTH_CALLS(name, parameters, function, ...)                                                \
    BLOCKING_CALL(name, parameters, function(__VA_ARGS__, NULL, true))                             \
    STREAM_CALL(name##Async, (SPREAD parameters, cudaStream_t stream),                             \
                function(__VA_ARGS__, stream, false))

static Side rows(const void *pointer, size_t pitch) {
    return (Side){address_of(pointer), pitch};
}

static Side texels(cudaArray_const_t array, size_t x, size_t y, size_t width, size_t height) {
    return array_side(array, (struct cudaPos){x, y}, (struct cudaExtent){width, height, 1});
}

// The calls that take a count of bytes run on from one row of an array into the next.
static Side texel_run(cudaArray_const_t array, size_t x, size_t y) {
    return (Side){texels(array, x, y, 0, 0).address};
}

static Copy plane(Side to, Side from, size_t width, size_t height, Kind kind) {
    return (Copy){to, from, {width, height, 1}, kind};
}

static cudaError_t copy_box(const struct cudaMemcpy3DParms *box, cudaStream_t stream,
                            bool blocking) {
    return VALID(box) ?: copy_submit(copy_of_box(box), stream, blocking);
}

static cudaError_t copy_between(int to_device, int from_device, Copy copy, cudaStream_t stream,
                                bool blocking) {
    return context_has_device(to_device)
               ?: context_has_device(from_device) ?: copy_submit(copy, stream, blocking);
}

BOTH_CALLS(cudaMemcpy, (void *to, const void *from, size_t bytes, Kind kind), copy_submit,
           copy_of_bytes(to, from, bytes, kind))
BOTH_CALLS(cudaMemcpyPeer,
           (void *to, int to_device, const void *from, int from_device, size_t bytes), copy_between,
           to_device, from_device, copy_of_bytes(to, from, bytes, cudaMemcpyDeviceToDevice))
BOTH_CALLS(cudaMemcpy2D,
           (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
            size_t height, Kind kind),
           copy_submit, plane(rows(to, to_pitch), rows(from, from_pitch), width, height, kind))
BOTH_CALLS(cudaMemcpy3D, (const struct cudaMemcpy3DParms *box), copy_box, box)

BOTH_CALLS(cudaMemcpy2DToArray,
           (cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch, size_t width,
            size_t height, Kind kind),
           copy_submit,
           plane(texels(to, x, y, width, height), rows(from, pitch), width, height, kind))
BOTH_CALLS(cudaMemcpy2DFromArray,
           (void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
            size_t height, Kind kind),
           copy_submit,
           plane(rows(to, pitch), texels(from, x, y, width, height), width, height, kind))
BLOCKING_CALL(cudaMemcpy2DArrayToArray,
              (cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x,
               size_t from_y, size_t width, size_t height, Kind kind),
              copy_submit(plane(texels(to, to_x, to_y, width, height),
                                texels(from, from_x, from_y, width, height), width, height, kind),
                          NULL, true))
BOTH_CALLS(cudaMemcpyToArray,
           (cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes, Kind kind),
           copy_submit, plane(texel_run(to, x, y), rows(from, 0), bytes, 1, kind))
BOTH_CALLS(cudaMemcpyFromArray,
           (void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes, Kind kind),
           copy_submit, plane(rows(to, 0), texel_run(from, x, y), bytes, 1, kind))

// ---- Variables ----

typedef struct {
    const void *symbol, *other;
    size_t bytes, offset;
    Kind kind;
    bool to_symbol;
} SymbolCopy;

static cudaError_t copy_symbol(SymbolCopy copy, cudaStream_t stream, bool blocking) {
    Region variable;
    cudaError_t status = copy.bytes ? variable_find(copy.symbol, &variable) : cudaSuccess;
    if (status || !copy.bytes) return status;
    uint64_t address = variable.start + copy.offset;
    if (!region_holds(variable, address, copy.bytes)) return cudaErrorInvalidValue;
    Kind backwards = copy.to_symbol ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice;
    if (copy.kind == backwards || copy.kind == cudaMemcpyHostToHost)
        return cudaErrorInvalidMemcpyDirection;
    Side own = {address}, other = rows(copy.other, 0);
    return copy_submit(copy.to_symbol ? plane(own, other, copy.bytes, 1, copy.kind)
                                      : plane(other, own, copy.bytes, 1, copy.kind),
                       stream, blocking);
}

static cudaError_t locate(const void *symbol, void **pointer, size_t *bytes) {
    Region variable;
    return variable_find(symbol, &variable)
               ?: ANSWER(pointer, host_pointer(variable.start))
               ?: ANSWER(bytes, variable.bytes);
}

BOTH_CALLS(cudaMemcpyToSymbol,
           (const void *symbol, const void *from, size_t bytes, size_t offset, Kind kind),
           copy_symbol, ((SymbolCopy){symbol, from, bytes, offset, kind, true}))
BOTH_CALLS(cudaMemcpyFromSymbol,
           (void *to, const void *symbol, size_t bytes, size_t offset, Kind kind), copy_symbol,
           ((SymbolCopy){symbol, to, bytes, offset, kind, false}))
CALL(cudaGetSymbolAddress, (void **pointer, const void *symbol),
     locate(symbol, pointer, &(size_t){0}))
CALL(cudaGetSymbolSize, (size_t * bytes, const void *symbol), locate(symbol, &(void *){0}, bytes))

// ---- Fills ----

static Fill bytes_of(int value, Side to, size_t width, size_t height, size_t depth) {
    return (Fill){to, {width, height, depth}, (uint32_t)value, 1};
}

BOTH_CALLS(cudaMemset, (void *to, int value, size_t bytes), fill_submit,
           bytes_of(value, rows(to, bytes), bytes, 1, 1))
BOTH_CALLS(cudaMemset2D, (void *to, size_t pitch, int value, size_t width, size_t height),
           fill_submit, bytes_of(value, rows(to, pitch), width, height, 1))
BOTH_CALLS(cudaMemset3D, (struct cudaPitchedPtr to, int value, struct cudaExtent extent),
           fill_submit,
           bytes_of(value, (Side){address_of(to.ptr), to.pitch, to.pitch *to.ysize}, extent.width,
                    extent.height, extent.depth))
