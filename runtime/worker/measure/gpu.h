// The GPU as a machine. The gpu_*.c files share this state; every CUDA call in them is checked.
#pragma once

#include "model/plan/device.h"
#include "model/product/execution.h"
#include "source/modules.h"
#include "worker/measure/host.h"
#include "worker/measure/machine.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

// Driver functions, looked up when they are needed so that nothing links the driver's library.
typedef struct {
    CUresult (*load_module)(CUmodule *, const void *);
    CUresult (*unload_module)(CUmodule);
    CUresult (*get_function)(CUfunction *, CUmodule, const char *);
    CUresult (*get_global)(CUdeviceptr *, size_t *, CUmodule, const char *);
    CUresult (*set_attribute)(CUfunction, CUfunction_attribute, int);
    CUresult (*launch)(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                       unsigned, CUstream, void **, void **);
    CUresult (*launch_cooperative)(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned,
                                   unsigned, unsigned, CUstream, void **);
} Driver;

typedef struct {
    char *allocation; // On the device, with the guard bands.
    char *host;
    bool owns_host, pinned;
    bool host_ready; // The host's side already holds its first contents.
    bool resident;   // The device already holds its first contents.
} GpuBuffer;

// What one op of the program needs, made ready beforehand so that the timed loop does nothing else.
typedef struct {
    const Kernel *kernel;
    CUfunction function;
    ModuleCall *call; // Of a library.
    void **arguments;
    cudaGraphExec_t graph;
    cudaEvent_t event;
    CUresult refusal;
} Slot;

typedef struct {
    char *key;
    GMappedFile *cubin;
    CUmodule module;   // NULL until a launch needs it.
    GArray *variables; // Its __device__ variables with their first values, once those are kept.
    bool constants_set;
} GpuCode;

typedef struct Gpu {
    Backend machine;
    Driver driver;
    GpuFacts facts;
    gint64 driver_ns, context_ns, load_ns;
    GError *context_error;
    bool integrated; // Its memory is the host's.
    bool used;       // Some program has run in this process.

    guint generation;
    int count;
    GpuBuffer *buffers;
    char **addresses;
    bool guarded, collected;
    bool untouched; // Nothing has written to the device since it was last restored as planned.
    void *flush_memory;

    GpuCode code;
    HostModule library;
    Slot *slots;
    int slot_count;
    Execution execution; // The last run.
    cudaStream_t streams[LIMIT_STREAMS + 1];
    Host *host;

    GAsyncQueue *traced; // Of TracedWork, as the tracer hands it over.
    bool tracer_is_silent;
    cudaEvent_t busy_events[2]; // They stand in for the tracer where that cannot work.
    // The driver's thread reads this whenever it reaches a gate, which after an error may be long
    // after the sample has returned.
    int gate_open;
} Gpu;

// Sets an ERROR_LOST that explains a failed call, and returns whether the call succeeded.
bool gpu_check(cudaError_t status, const char *call, GError **error);
// The driver's and the runtime's error numbers agree.
#define GPU(call) gpu_check((cudaError_t)(call), #call, error)

// The slot of an op of the plan's program.
Slot *gpu_slot(const Gpu *gpu, const Op *op);
