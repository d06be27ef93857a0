// CUDA's threads on one CPU thread. A kernel whose threads never meet runs as a loop nest. Otherwise each thread of
// a block is a fiber, which runs until it reaches a barrier or a warp operation.
#include <setjmp.h>
#include <sys/mman.h>
#include <ucontext.h>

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
    int cooperates;
};

alignas(1024) static char dynamic_shared[256 * 1024];

// The built-in jump saves three registers, and switches three times as fast as the library's.
#if defined(__GNUC__) && !defined(__clang__)
typedef void *Place[5];
#define WW_MARK(place) __builtin_setjmp(place)
#define WW_OPAQUE __attribute__((noipa)) // Or the compiler would trust registers and globals to outlive a switch.
WW_OPAQUE static void jump(Place place) { __builtin_longjmp(place, 1); }
#else
typedef jmp_buf Place;
#define WW_MARK(place) _setjmp(place)
#define WW_OPAQUE __attribute__((noinline))
static void jump(Place place) { _longjmp(place, 1); }
#endif
WW_OPAQUE static void switch_to(Place from, Place to) {
    if (!WW_MARK(from)) jump(to);
}

enum State { READY, AT_WARP, AT_BLOCK, DONE };
struct Fiber {
    Place place;
    uint3 index;
    State state;
    unsigned mask; // The lanes that it waits for; once released, those that came.
    unsigned long long offered;
};

const int MOST_THREADS = 1024, STACK_BYTES = 256 * 1024;
static Fiber fibers[MOST_THREADS], *current;
static int fibers_started, block_votes, block_voters;
static unsigned long long exchanged[32];
static Place scheduler;
static void (*thread_body)(void *);
static void *thread_data;

static void fiber_main() {
    for (;;) {
        switch_to(current->place, scheduler);
        thread_body(thread_data);
        current->state = DONE;
    }
}

WW_OPAQUE static void start_fiber(Fiber *fiber) {
    static ucontext_t context;
    char *stack = (char *)mmap(0, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack == MAP_FAILED) abort();
    mprotect(stack, 1, PROT_NONE);
    getcontext(&context);
    context.uc_stack.ss_sp = stack;
    // Staggered, so that the tops of the stacks do not all share one set of the cache.
    context.uc_stack.ss_size = STACK_BYTES - (fiber - fibers) % 256 * 192;
    makecontext(&context, fiber_main, 0);
    current = fiber;
    if (!WW_MARK(scheduler)) setcontext(&context);
}

// Releases one group of lanes whose members have all arrived or left. A barrier counts as leaving.
static bool release_lanes(Fiber *warp, int lanes) {
    unsigned waiting = 0;
    for (int lane = 0; lane < lanes; lane++) waiting |= unsigned(warp[lane].state == AT_WARP) << lane;
    if (!waiting) return false;
    unsigned group = 0;
    for (int pass = 0; pass < 2 && !group; pass++) {
        for (int first = 0; first < lanes && !group; first++) {
            if (!(waiting >> first & 1)) continue;
            unsigned mask = warp[first].mask, alike = 0;
            for (int lane = 0; lane < lanes; lane++) alike |= unsigned(warp[lane].mask == mask) << lane;
            // A lane in the mask that waits with another mask has yet to come here, so its own group goes first.
            if (pass == 1 || !(waiting & mask & ~alike)) group = waiting & alike;
        }
    }
    for (int lane = 0; lane < lanes; lane++) {
        if (!(group >> lane & 1)) continue;
        exchanged[lane] = warp[lane].offered;
        warp[lane].mask = group;
        warp[lane].state = READY;
    }
    return true;
}

static void run_block(int threads) {
    for (int t = 0; t < threads; t++) fibers[t].state = READY;
    for (int waiting = threads; waiting;) {
        for (Fiber *warp = fibers; warp < fibers + threads; warp += 32) {
            int lanes = fibers + threads - warp < 32 ? int(fibers + threads - warp) : 32;
            do {
                for (current = warp; current < warp + lanes; current++) {
                    if (current->state != READY) continue;
                    threadIdx = current->index;
                    switch_to(scheduler, current->place);
                }
            } while (release_lanes(warp, lanes));
        }
        waiting = block_votes = 0;
        for (Fiber *fiber = fibers; fiber < fibers + threads; fiber++) {
            if (fiber->state != AT_BLOCK) continue;
            fiber->state = READY;
            block_votes += fiber->offered != 0;
            waiting++;
        }
        block_voters = waiting;
    }
}

static inline int lane_id() {
    return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
}

static inline void wait_at(State state, unsigned mask, unsigned long long offered) {
    Fiber *self = current;
    self->state = state;
    self->mask = mask;
    self->offered = offered;
    switch_to(self->place, scheduler);
}

static bool on_fibers;

// Meets the lanes of `mask`, and returns those that came. Their values are in `exchanged` until the next meeting.
static inline unsigned meet_warp(unsigned mask, unsigned long long offered) {
    if (!on_fibers) return exchanged[lane_id()] = offered, 1u << lane_id(); // The GPU's compiler dropped this call.
    wait_at(AT_WARP, mask, offered);
    return current->mask;
}

static inline void meet_block(bool vote) {
    if (on_fibers) wait_at(AT_BLOCK, 0, vote);
}

#define WW_EACH(index, extent)                                                                                         \
    for (unsigned z = 0; z < extent.z; z++)                                                                            \
        for (unsigned y = 0; y < extent.y; y++)                                                                        \
            for (unsigned x = 0; index = {x, y, z}, x < extent.x; x++)

template <class Thread> static inline void launch(const Shape *shape, Thread thread) {
    gridDim = dim3(shape->grid[0], shape->grid[1], shape->grid[2]);
    blockDim = dim3(shape->block[0], shape->block[1], shape->block[2]);
    on_fibers = shape->cooperates;
    if (!on_fibers) {
        WW_EACH(blockIdx, gridDim) WW_EACH(threadIdx, blockDim) thread();
        return;
    }
    int threads = 0;
    WW_EACH(threadIdx, blockDim) fibers[threads++].index = threadIdx;
    while (fibers_started < threads) start_fiber(&fibers[fibers_started++]);
    thread_data = &thread;
    thread_body = [](void *data) { (*(Thread *)data)(); };
    WW_EACH(blockIdx, gridDim) run_block(threads);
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
