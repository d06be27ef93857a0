#include "preload/standin/core/launch.h"

#include "preload/standin/core/execute.h"
#include "preload/standin/core/host_pointers.h"
#include "preload/standin/core/mapped.h"
#include "preload/standin/core/submit.h"

#include <string.h>

// CUDA 13 gives a shape that no GPU takes the plainer of these.
#define BAD_SHAPE (CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration)

typedef struct {
    Work work;
    Function *function;
    SimLaunch launch;
    uint64_t arguments[];
} LaunchWork;

static void run_launch(const Work *work) {
    const LaunchWork *own = (const LaunchWork *)work;
    mapped_mark_untouched();
    const SimReport *report = execute_launch(own->function, &own->launch, work->call);
    mapped_mark_written();
    if (!report) return;
    watch_after_launch(report, queue_running().serial, work->call);
    if (context_error())
        host_pointers_explain(own->function->name, own->function->optimised.kernel, &own->launch,
                              report, work->call);
}

// Any word of the arguments may be a pointer, as in a struct that is passed by value.
static void watch_launch(const Work *work, Serial serial) {
    const LaunchWork *own = (const LaunchWork *)work;
    for (size_t i = 0; i < own->function->optimised.kernel->parameter_bytes / 8; i++) {
        Region region = memory_find(own->arguments[i]);
        memory_watch(WATCH_KERNEL_MEMORY, region.start, region.bytes, serial, work->call);
    }
    function_watch_variables(own->function, serial, work->call);
    mapped_watch_managed(serial, work->call);
}

static LaunchNeeds needs_of(const Launch *launch, const Function *function) {
    LaunchNeeds needs = function->needs;
    const gint64 grid[] = {launch->grid.x, launch->grid.y, launch->grid.z};
    const gint64 block[] = {launch->block.x, launch->block.y, launch->block.z};
    memcpy(needs.grid, grid, sizeof grid);
    memcpy(needs.block, block, sizeof block);
    needs.dynamic_shared = (gint64)MIN(launch->shared_bytes, G_MAXINT64);
    needs.cooperative = launch->cooperative;
    return needs;
}

int launch_resident_blocks(const Function *function, int threads, size_t shared_bytes) {
    Launch launch = {NULL, {1, 1, 1}, {(unsigned)threads, 1, 1}, shared_bytes};
    LaunchNeeds needs = needs_of(&launch, function);
    if (device_check(context_card(), needs).kind) return 0;
    return device_occupancy(context_card(), needs).blocks;
}

cudaError_t launch_allow_shared_bytes(Function *function, int bytes) {
    if (bytes < 0 || bytes > context_card()->shared_per_block - function->needs.static_shared)
        return cudaErrorInvalidValue;
    function->needs.dynamic_allowed = bytes;
    return cudaSuccess;
}

static cudaError_t check(const Launch *launch, const Function *function) {
    static const cudaError_t errors[] = {
        [REFUSAL_EMPTY] = BAD_SHAPE,
        [REFUSAL_THREADS] = BAD_SHAPE,
        [REFUSAL_BLOCK_AXIS] = BAD_SHAPE,
        [REFUSAL_GRID_AXIS] = BAD_SHAPE,
        [REFUSAL_LAUNCH_BOUNDS] = cudaErrorInvalidValue,
        [REFUSAL_REGISTERS] = cudaErrorLaunchOutOfResources,
        [REFUSAL_SHARED] = cudaErrorInvalidValue,
        [REFUSAL_SHARED_UNASKED] = cudaErrorInvalidValue,
        [REFUSAL_COOPERATIVE] = cudaErrorCooperativeLaunchTooLarge,
    };
    return errors[device_check(context_card(), needs_of(launch, function)).kind]
               ?: VALID(launch->arguments || !function->optimised.kernel->parameter_count);
}

cudaError_t launch_work(Launch launch, Work **work) {
    static const WorkKind kind = {cudaGraphNodeTypeKernel, run_launch, watch_launch};
    Function *function = NULL;
    cudaError_t status = function_find(launch.function, &function) ?: check(&launch, function);
    if (status) return status;
    const SimKernel *kernel = function->optimised.kernel;
    LaunchWork *made = work_new(&kind, sizeof *made + kernel->parameter_bytes);
    for (unsigned i = 0; i < kernel->parameter_count; i++)
        memcpy((char *)made->arguments + kernel->parameters[i].offset, launch.arguments[i],
               kernel->parameters[i].bytes);
    made->function = function;
    made->launch = (SimLaunch){
        .grid = {launch.grid.x, launch.grid.y, launch.grid.z},
        .block = {launch.block.x, launch.block.y, launch.block.z},
        .shared_bytes = (uint32_t)launch.shared_bytes,
        .packed_arguments = made->arguments,
        .cooperative = launch.cooperative,
    };
    *work = &made->work;
    return cudaSuccess;
}

cudaError_t launch_submit(Launch launch, cudaStream_t stream) {
    Work *work = NULL;
    cudaError_t refusal = launch_work(launch, &work);
    if (refusal) capture_refuse(stream_find(stream));
    return refusal ?: submit(stream, work);
}
