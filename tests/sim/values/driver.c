#include "driver.h"

#include <dlfcn.h>

struct TestDriver {
    void *library;
    int device;
    char *ptx; // The last that was compiled, into `module`.
    void *module;
};

// The layouts of cuda.h, which are part of the driver's stable interface.
typedef struct {
    size_t width, height, depth;
    unsigned format, channels, flags;
} ArrayShape;

typedef struct {
    size_t x_bytes, y, z, level;
    int memory;
    const void *host;
    uint64_t device;
    void *array, *reserved;
    size_t pitch_bytes, height;
} CopyEnd;

typedef struct {
    CopyEnd from, to;
    size_t width_bytes, height, depth;
} DriverCopy;

typedef struct {
    int type;
    union {
        void *array;
        struct {
            uint64_t address;
            unsigned format, channels;
            size_t bytes;
        } linear;
        int reserved[32];
    };
    unsigned flags;
} Resource;

typedef struct {
    SimEdge edge[3];
    SimFilter filter;
    unsigned flags, mipmaps[5];
    float border[4];
    int reserved[12];
} DriverSampling;

enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };
enum { MEMORY_HOST = 1, MEMORY_ARRAY = 3, RESOURCE_LINEAR = 2 };
enum {
    ARRAY_LAYERED = 1,
    ARRAY_SURFACE = 2,
    ARRAY_GATHER = 8,
    READ_AS_INTEGER = 1,
    NORMALISED_COORDINATES = 2
};

// Every argument is passed as a word, which is how the host passes integers and pointers alike.
typedef uintptr_t DriverWord;
enum { MOST_ARGUMENTS = 11 };

static int try_call(const TestDriver *driver, const char *name,
                    const DriverWord a[MOST_ARGUMENTS]) {
    int (*function)(DriverWord, DriverWord, DriverWord, DriverWord, DriverWord, DriverWord,
                    DriverWord, DriverWord, DriverWord, DriverWord, DriverWord);
    *(void **)&function = dlsym(driver->library, name);
    g_assert_nonnull(function);
    return function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10]);
}

static void call(const TestDriver *driver, const char *name,
                 const DriverWord arguments[MOST_ARGUMENTS]) {
    int status = try_call(driver, name, arguments);
    if (status) g_error("%s failed with CUDA error %d", name, status);
}

#define CALL(name, ...) call(driver, #name, (DriverWord[MOST_ARGUMENTS]){__VA_ARGS__})

TestDriver *driver_new(void) {
    g_autofree TestDriver *driver = g_new0(TestDriver, 1);
    driver->library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver->library || try_call(driver, "cuInit", (DriverWord[MOST_ARGUMENTS]){0}))
        return NULL;
    void *context;
    CALL(cuDeviceGet, (DriverWord)&driver->device);
    CALL(cuDevicePrimaryCtxRetain, (DriverWord)&context, (DriverWord)driver->device);
    CALL(cuCtxSetCurrent, (DriverWord)context);
    return g_steal_pointer(&driver);
}

void driver_free(TestDriver *driver) {
    CALL(cuDevicePrimaryCtxRelease_v2, (DriverWord)driver->device);
    g_free(driver->ptx);
    g_free(driver);
}

unsigned driver_architecture(const TestDriver *driver) {
    unsigned major = 0, minor = 0;
    CALL(cuDeviceGetAttribute, (DriverWord)&major, CAPABILITY_MAJOR, (DriverWord)driver->device);
    CALL(cuDeviceGetAttribute, (DriverWord)&minor, CAPABILITY_MINOR, (DriverWord)driver->device);
    return 10 * major + minor;
}

uint64_t driver_upload(TestDriver *driver, const void *from, size_t bytes) {
    uint64_t address = 0;
    CALL(cuMemAlloc_v2, (DriverWord)&address, bytes);
    if (from)
        CALL(cuMemcpyHtoD_v2, address, (DriverWord)from, bytes);
    else
        CALL(cuMemsetD8_v2, address, 0, bytes);
    return address;
}

void driver_download(TestDriver *driver, void *to, uint64_t from, size_t bytes) {
    CALL(cuMemcpyDtoH_v2, (DriverWord)to, from, bytes);
}

static unsigned format_of(const SimTexture *shape) {
    if (shape->channel == SIM_CHANNEL_FLOAT) return shape->channel_bits;
    return (shape->channel == SIM_CHANNEL_SIGNED ? 8 : 1) + shape->channel_bits / 16;
}

static Resource resource_of(TestDriver *driver, const SimTexture *shape, const void *texels,
                            bool is_surface) {
    if (shape->linear_memory) {
        uint64_t address = driver_upload(driver, texels, shape->pitch_bytes);
        return (Resource){RESOURCE_LINEAR, .linear = {address, format_of(shape), shape->channels,
                                                      shape->pitch_bytes}};
    }
    ArrayShape array = {shape->width, shape->height, shape->depth, format_of(shape),
                        shape->channels};
    array.flags = (shape->layered ? ARRAY_LAYERED : 0) | (is_surface ? ARRAY_SURFACE : 0);
    if (!array.flags && shape->height && !shape->depth) array.flags = ARRAY_GATHER;
    Resource resource = {0};
    CALL(cuArray3DCreate_v2, (DriverWord)&resource.array, (DriverWord)&array);
    size_t rows = MAX(shape->height, 1);
    DriverCopy copy = {
        .from = {.memory = MEMORY_HOST,
                 .host = texels,
                 .pitch_bytes = shape->pitch_bytes,
                 .height = rows},
        .to = {.memory = MEMORY_ARRAY, .array = resource.array},
        .width_bytes = shape->pitch_bytes,
        .height = rows,
        .depth = MAX(shape->depth, 1),
    };
    CALL(cuMemcpy3D_v2, (DriverWord)&copy);
    return resource;
}

uint64_t driver_texture(TestDriver *driver, const SimTexture *shape, const void *texels,
                        bool is_surface) {
    Resource resource = resource_of(driver, shape, texels, is_surface);
    DriverSampling sampling = {{shape->edge[0], shape->edge[1], shape->edge[2]}, shape->filter};
    if (!shape->read_as_normalised_float) sampling.flags |= READ_AS_INTEGER;
    if (shape->normalised_coordinates) sampling.flags |= NORMALISED_COORDINATES;
    for (unsigned i = 0; i < 4; i++) sampling.border[i] = shape->border[i];
    uint64_t handle = 0;
    if (is_surface)
        CALL(cuSurfObjectCreate, (DriverWord)&handle, (DriverWord)&resource);
    else
        CALL(cuTexObjectCreate, (DriverWord)&handle, (DriverWord)&resource, (DriverWord)&sampling);
    return handle;
}

void driver_run(TestDriver *driver, const char *ptx, const char *name, const SimLaunch *launch) {
    if (g_strcmp0(ptx, driver->ptx) != 0) {
        if (driver->module) CALL(cuModuleUnload, (DriverWord)driver->module);
        CALL(cuModuleLoadData, (DriverWord)&driver->module, (DriverWord)ptx);
        g_free(driver->ptx);
        driver->ptx = g_strdup(ptx);
    }
    void *kernel = NULL;
    CALL(cuModuleGetFunction, (DriverWord)&kernel, (DriverWord)driver->module, (DriverWord)name);
    call(driver, launch->cooperative ? "cuLaunchCooperativeKernel" : "cuLaunchKernel",
         (DriverWord[MOST_ARGUMENTS]){(DriverWord)kernel, launch->grid.x, 1, 1, launch->block.x, 1,
                                      1, 0, 0, (DriverWord)launch->arguments});
    CALL(cuCtxSynchronize, 0);
}
