// The hooks that nvcc's generated code calls, which say which kernel a launch means and where its
// <<< >>> stands.
#include "preload/shim/shim.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

EXPORTED void __cudaRegisterFunction(Word module, Word function, Word unused, const char *symbol,
                                     Word limit, Word thread, Word block, Word block_size,
                                     Word grid_size, Word warp_size);
EXPORTED int __cudaGetKernel(Word *handle, Word function);
EXPORTED unsigned __cudaPushCallConfiguration(Word grid, Word grid_z, Word block, Word block_z,
                                              Word shared, Word stream);

// A kernel has a host function in each file that uses it, and a handle.
enum { SLOTS = 8 * LOG_KERNELS };

static struct {
    Word name;
    int32_t kernel;
} slots[SLOTS];
static uint32_t name_count;

static __typeof__(__cudaGetKernel) *next_get_kernel;
static __typeof__(__cudaPushCallConfiguration) *next_push;

static PER_THREAD struct {
    LogStack stack;
    int64_t start_ns; // 0 when there is none.
} configuration;

void kernels_start(void) {
    next_get_kernel = RUNTIME(__cudaGetKernel);
    next_push = RUNTIME(__cudaPushCallConfiguration);
    record_touch(slots, sizeof slots);
    if (shim_log) record_touch(shim_log->kernels, shim_log->kernel_count * sizeof(LogKernel));
}

static uint32_t slot_of(Word name) {
    uint32_t slot = (uint32_t)(name * 0x9e3779b97f4a7c15 >> 32) % SLOTS;
    while (slots[slot].name && slots[slot].name != name) slot = (slot + 1) % SLOTS;
    return slot;
}

static void add_name(Word name, int32_t kernel) {
    if (kernel == LOG_NONE || ADD_ATOMICALLY(name_count, 1) >= SLOTS / 2) return;
    uint32_t slot = slot_of(name);
    slots[slot].kernel = kernel;
    slots[slot].name = name;
}

int32_t kernels_find(Word name) {
    uint32_t slot = slot_of(name);
    return slots[slot].name ? slots[slot].kernel : LOG_NONE;
}

void __cudaRegisterFunction(Word module, Word function, Word unused, const char *symbol, Word limit,
                            Word thread, Word block, Word block_size, Word grid_size,
                            Word warp_size) {
    for (uint32_t i = 0; shim_log && i < shim_log->kernel_count; i++) {
        if (strncmp(shim_log->kernels[i].symbol, symbol, LOG_SYMBOL_BYTES - 1) == 0)
            add_name(function, (int32_t)i);
    }
    RUNTIME(__cudaRegisterFunction)
    (module, function, unused, symbol, limit, thread, block, block_size, grid_size, warp_size);
}

int __cudaGetKernel(Word *handle, Word function) {
    int error = next_get_kernel(handle, function);
    if (!error) add_name(*handle, kernels_find(function));
    return error;
}

// The launch itself comes from a stub that the debug information places at the kernel's definition.
// This call is at the <<< >>>, and a kernel's code may be loaded between the two.
unsigned __cudaPushCallConfiguration(Word grid, Word grid_z, Word block, Word block_z, Word shared,
                                     Word stream) {
    if (shim_log) {
        record_walk(__builtin_frame_address(0), &configuration.stack);
        configuration.start_ns = record_now_ns();
    }
    return next_push(grid, grid_z, block, block_z, shared, stream);
}

bool kernels_take_configuration(LogStack *stack, int64_t *start_ns) {
    if (!configuration.start_ns) return false;
    stack->depth = configuration.stack.depth;
    memcpy(stack->frames, configuration.stack.frames, stack->depth * sizeof *stack->frames);
    *start_ns = configuration.start_ns;
    configuration.start_ns = 0;
    return true;
}

void kernels_note_addresses(LogSite *site, void *const *values) {
    if (site->kernel == LOG_NONE || !values) return;
    const LogKernel *kernel = &shim_log->kernels[site->kernel];
    uint32_t count = 0;
    for (uint32_t param = 0; param < kernel->param_count; param++) {
        uint32_t words = kernel->param_bytes[param] / sizeof(Word);
        for (uint32_t i = 0; i < words && count < LOG_WORDS; i++, count++) {
            memcpy(&site->words[count], (const char *)values[param] + i * sizeof(Word),
                   sizeof(Word));
            site->word_params[count] = (uint8_t)param;
        }
    }
    site->word_count = count;
}

// A struct's padding can look like an address, so each is tried. The system call fails where a
// plain read would crash.
void kernels_try_addresses(void) {
    static bool tried;
    for (uint32_t index = 0; !tried && index < shim_log->site_count; index++) {
        LogSite *site = &shim_log->sites[index];
        for (uint32_t i = 0; i < site->word_count; i++) {
            char byte = 0;
            const struct iovec to = {&byte, 1}, from = {word_address(site->words[i]), 1};
            if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1) site->host_words |= 1U << i;
        }
    }
    tried = true;
}
