#include "worker/measure/gpu_device.h"

#include "base/units.h"
#include "worker/compile/kernels.h"
#include "worker/measure/neighbours.h"
#include "worker/measure/turn.h"

#include <dlfcn.h>
#include <string.h>

static bool explain_absence(cudaError_t status, GError **error) {
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
        return error_set(error, ERROR_UNAVAILABLE,
                         "no NVIDIA driver was found; install one, or reach a GPU with --via");
    }
    if (status == cudaErrorInsufficientDriver) {
        return error_set(
            error, ERROR_UNAVAILABLE,
            "the driver supports CUDA %d.%d, older than this build's %d.%d; update the driver, "
            "or build with CUDA %d",
            driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10,
            driver / 1000);
    }
    if (status == cudaErrorNoDevice || status == cudaSuccess) {
        return error_set(error, ERROR_UNAVAILABLE,
                         "the driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
    }
    return error_set(error, ERROR_UNAVAILABLE, "the driver did not start: %s; check nvidia-smi",
                     cudaGetErrorString(status));
}

static int least_busy(int count) {
    int best = 0, fewest = G_MAXINT;
    for (int index = 0; count > 1 && index < count; index++) {
        char bus_id[32];
        int users = cudaDeviceGetPCIBusId(bus_id, sizeof bus_id, index) == cudaSuccess
                        ? neighbours_count(bus_id)
                        : G_MAXINT;
        if (users < fewest) {
            fewest = users;
            best = index;
        }
    }
    return best;
}

// The slices of one card share its PCI address, but neither its work nor its users.
static void name_slice(GpuFacts *facts, const cudaUUID_t *uuid) {
    g_autoptr(GString) name = g_string_new("MIG");
    for (size_t i = 0; i < sizeof uuid->bytes; i++) {
        bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        g_string_append_printf(name, "%s%02x", starts_group ? "-" : "", (guchar)uuid->bytes[i]);
    }
    g_strlcpy(facts->bus_id, name->str, sizeof facts->bus_id);
}

static bool read_facts(Gpu *gpu, GError **error) {
    struct cudaDeviceProp facts;
    Device *device = &gpu->facts.device;
    if (!GPU(cudaGetDeviceProperties(&facts, gpu->facts.index))) return false;
    *device = (Device){
        .arch = facts.major * 10 + facts.minor,
        .sms = facts.multiProcessorCount,
        .threads_per_sm = facts.maxThreadsPerMultiProcessor,
        .blocks_per_sm = facts.maxBlocksPerMultiProcessor,
        .registers_per_sm = facts.regsPerMultiprocessor,
        .shared_per_sm = (int)facts.sharedMemPerMultiprocessor,
        .shared_reserved = (int)facts.reservedSharedMemPerBlock,
        .threads_per_block = facts.maxThreadsPerBlock,
        .registers_per_block = facts.regsPerBlock,
        .shared_per_block = (int)MAX(facts.sharedMemPerBlockOptin, facts.sharedMemPerBlock),
        .block_x = facts.maxThreadsDim[0],
        .block_y = facts.maxThreadsDim[1],
        .block_z = facts.maxThreadsDim[2],
        .grid_x = facts.maxGridSize[0],
        .grid_y = facts.maxGridSize[1],
        .grid_z = facts.maxGridSize[2],
        .l2_bytes = facts.l2CacheSize,
        .memory_mb = (int)(facts.totalGlobalMem >> 20),
        .bus_bits = facts.memoryBusWidth,
    };
    g_strlcpy(device->name, facts.name, sizeof device->name);
    int index = gpu->facts.index, mode = cudaComputeModeDefault;
    if (!GPU(cudaDeviceGetAttribute(&device->clock_khz, cudaDevAttrClockRate, index)) ||
        !GPU(cudaDeviceGetAttribute(&device->memory_khz, cudaDevAttrMemoryClockRate, index)) ||
        !GPU(cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, index)) ||
        !GPU(cudaDeviceGetPCIBusId(gpu->facts.bus_id, sizeof gpu->facts.bus_id, index)))
        return false;
    if (strstr(facts.name, " MIG ")) name_slice(&gpu->facts, &facts.uuid);
    gpu->facts.exclusive = mode == cudaComputeModeExclusiveProcess;
    gpu->integrated = facts.integrated;
    // An integrated GPU gives its own clock as its memory's, so it has no rating.
    if (gpu->integrated) device->memory_khz = 0;
    return true;
}

static bool check_age(const Device *device, GError **error) {
    int oldest = 0, newest = 0;
    kernels_arch_range(&oldest, &newest);
    if (device->arch >= oldest && device->arch <= newest) return true;
    bool old = device->arch < oldest;
    return error_set(
        error, ERROR_UNAVAILABLE,
        "the %s (sm_%d) is too %s for this NVRTC, which takes sm_%d to sm_%d; build with %s",
        device->name, device->arch, old ? "old" : "new", oldest, newest,
        old ? "CUDA 12" : "a newer CUDA");
}

bool gpu_open(Gpu *gpu, int index, GError **error) {
    int count = 0;
    gint64 start = clock_ns();
    cudaError_t status = cudaGetDeviceCount(&count);
    gpu->driver_ns = clock_ns() - start;
    if (status != cudaSuccess || count == 0) return explain_absence(status, error);
    if (index >= count) {
        return error_set(error, ERROR_INPUT,
                         "there is no device %d; this machine's GPUs count from 0 to %d", index,
                         count - 1);
    }
    gpu->facts.count = count;
    gpu->facts.index = index >= 0 ? index : least_busy(count);
    return read_facts(gpu, error) && check_age(&gpu->facts.device, error);
}

// The library's own names never change their meaning. cudaGetDriverEntryPoint would ask for the
// toolkit's version of each function, which an older driver of the same series refuses.
static bool fetch(const char *name, void *function, GError **error) {
    *(void **)function =
        dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL) ? dlsym(RTLD_DEFAULT, name) : NULL;
    return *(void **)function || error_set(error, ERROR_LOST, "the driver lacks %s", name);
}

// In exclusive mode, a runner that has just been killed holds the GPU for a moment more.
static cudaError_t start_context(Gpu *gpu) {
    enum { TRIES = 20, PAUSE_US = 50000 };
    for (int tries = 1;; tries++) {
        gint64 start = clock_ns();
        cudaError_t status = cudaSetDevice(gpu->facts.index);
        if (status == cudaSuccess) status = cudaFree(NULL);
        gpu->context_ns = clock_ns() - start;
        if (status != cudaErrorDevicesUnavailable || tries == TRIES) return status;
        g_usleep(PAUSE_US);
    }
}

void gpu_create_context(Gpu *gpu) {
    GError **error = &gpu->context_error;
    Driver *driver = &gpu->driver;
    turn_announce_runner(gpu->facts.bus_id);
    if (!gpu_check(start_context(gpu), "cudaSetDevice", error)) return;
    const struct {
        const char *name;
        void *function;
    } entries[] = {
        {"cuModuleLoadData", &driver->load_module},
        {"cuModuleUnload", &driver->unload_module},
        {"cuModuleGetFunction", &driver->get_function},
        {"cuModuleGetGlobal_v2", &driver->get_global},
        {"cuFuncSetAttribute", &driver->set_attribute},
        {"cuLaunchKernel", &driver->launch},
        {"cuLaunchCooperativeKernel", &driver->launch_cooperative},
    };
    for (size_t i = 0;
         i < G_N_ELEMENTS(entries) && fetch(entries[i].name, entries[i].function, error);)
        i++;
}

bool gpu_measure_bus(double *mbs, GError **error) {
    enum { BYTES = 16 * 1024 * 1024, COPIES = 4 };
    void *host = NULL, *device = NULL;
    gint64 fastest_ns = G_MAXINT64;
    bool done = GPU(cudaMallocHost(&host, BYTES)) && GPU(cudaMalloc(&device, BYTES));
    for (int i = 0; i < 2 * COPIES && done; i++) {
        gint64 start = clock_ns();
        done = (i < COPIES ? GPU(cudaMemcpy(device, host, BYTES, cudaMemcpyHostToDevice))
                           : GPU(cudaMemcpy(host, device, BYTES, cudaMemcpyDeviceToHost))) &&
               GPU(cudaDeviceSynchronize());
        fastest_ns = MIN(fastest_ns, clock_ns() - start);
    }
    *mbs = BYTES * 1e3 / (double)fastest_ns;
    return done && GPU(cudaFreeHost(host)) && GPU(cudaFree(device));
}
