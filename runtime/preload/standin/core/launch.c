#include "preload/standin/core/launch.h"

#include "preload/standin/core/simulate.h"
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
    simulate(own->function, &own->launch, work->call);
}

// Any word of the arguments may be a pointer, as in a struct that is passed by value.
static void watch_launch(const Work *work, Serial serial) {
    const LaunchWork *own = (const LaunchWork *)work;
    for (size_t i = 0; i < own->function->optimised.kernel->parameter_bytes / 8; i++) {
        Region region = memory_find(own->arguments[i]);
        memory_watch(WATCH_KERNEL, region.start, region.bytes, serial, work->call);
    }
    function_watch_variables(own->function, serial, work->call);
}

static bool fits(dim3 shape, unsigned x, unsigned y, unsigned z) {
    return shape.x && shape.y && shape.z && shape.x <= x && shape.y <= y && shape.z <= z;
}

static double volume(dim3 shape) {
    return (double)shape.x * shape.y * shape.z;
}

int launch_resident_blocks(const Function *function, long threads, size_t shared_bytes) {
    if (threads > function->most_threads || shared_bytes > function->most_dynamic_shared_bytes)
        return 0;
    return card_resident_blocks(context_card(), threads,
                                (long)shared_bytes + function->static_shared_bytes);
}

cudaError_t launch_allow_shared_bytes(Function *function, int bytes) {
    long most = context_card()->shared_kib_per_block * 1024L - function->static_shared_bytes;
    if (bytes < 0 || bytes > most) return cudaErrorInvalidValue;
    function->most_dynamic_shared_bytes = (uint32_t)bytes;
    return cudaSuccess;
}

static cudaError_t check(const Launch *launch, const Function *function) {
    if (!fits(launch->grid, INT32_MAX, 65535, 65535) || !fits(launch->block, 1024, 1024, 64) ||
        volume(launch->block) > 1024)
        return BAD_SHAPE;
    int resident =
        launch_resident_blocks(function, (long)volume(launch->block), launch->shared_bytes);
    if (!resident || (!launch->arguments && function->optimised.kernel->parameter_count))
        return cudaErrorInvalidValue;
    return REQUIRE(!launch->cooperative || volume(launch->grid) <= resident * context_card()->sms,
                   cudaErrorCooperativeLaunchTooLarge);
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
