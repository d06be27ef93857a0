// A kernel whose threads never meet, as a loop nest on one CPU thread. The simulator runs all others.
#undef __global__
#undef __device__
#undef __shared__
#undef __constant__
#undef __managed__
#undef __forceinline__
#undef __launch_bounds__
#undef __grid_constant__
#define __global__ inline
#define __device__
#define __shared__ static
#define __constant__
#define __managed__
#define __forceinline__ __attribute__((always_inline))
#define __launch_bounds__(...)
#define __grid_constant__

static uint3 threadIdx, blockIdx;
static dim3 blockDim, gridDim;
static const int warpSize = 32;

namespace warpwatch {
struct Shape {
    unsigned grid[3], block[3];
};

alignas(1024) static char dynamic_shared[256 * 1024];

#define WW_EACH(index, extent)                                                                                         \
    for (unsigned z = 0; z < extent.z; z++)                                                                            \
        for (unsigned y = 0; y < extent.y; y++)                                                                        \
            for (unsigned x = 0; index = {x, y, z}, x < extent.x; x++)

template <class Thread> static inline void launch(const Shape *shape, Thread thread) {
    gridDim = dim3(shape->grid[0], shape->grid[1], shape->grid[2]);
    blockDim = dim3(shape->block[0], shape->block[1], shape->block[2]);
    WW_EACH(blockIdx, gridDim) WW_EACH(threadIdx, blockDim) thread();
}
} // namespace warpwatch

#define WW_KERNEL(number, ...)                                                                                         \
    WW_EXPORT void warpwatch_launch_##number(const warpwatch::Shape *shape, void **packed) {                           \
        warpwatch::unpack(&__VA_ARGS__, packed, [=](auto... arguments) {                                               \
            warpwatch::launch(shape, [=] { __VA_ARGS__(arguments...); });                                              \
        });                                                                                                            \
    }
#define WW_CONSTANT(number, name)                                                                                      \
    WW_EXPORT void *warpwatch_constant_##number() { return (void *)&name; }
