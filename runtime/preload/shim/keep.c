// Keeps a program's calls so that they can be made again after main(), in the same process. Device
// memory is then not freed, so every address stays right, even one inside a struct or a buffer.
#include "preload/shim/shim.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define MOST_HOST_BYTES ((size_t)4 << 30)
enum { MOST_COPIES = 4096, SCALAR_BYTES = 16 };

// Stands in for host memory that the program may since have changed or freed.
typedef struct {
    const void *original;
    void *bytes;
    size_t size;
    bool is_target, was_pinned, is_pinned;
} HostCopy;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static KeptCall *kept[LOG_CALLS];
static HostCopy copies[MOST_COPIES];
static size_t copy_count, copied_bytes;
static bool withheld_memory;

static enum cudaMemoryType memory_type(const void *address) {
    struct cudaPointerAttributes attributes = {0};
    RUNTIME(cudaPointerGetAttributes)(&attributes, address);
    return attributes.type;
}

bool keep_is_pinned(const void *address) {
    return memory_type(address) == cudaMemoryTypeHost;
}

bool keep_is_on_host(const void *address) {
    enum cudaMemoryType type = memory_type(address);
    return type == cudaMemoryTypeUnregistered || type == cudaMemoryTypeHost;
}

// A program that allocates again and again would run out, where it does not by itself.
static bool device_is_filling(void) {
    size_t free_bytes = 0, total_bytes = 0;
    return RUNTIME(cudaMemGetInfo)(&free_bytes, &total_bytes) || free_bytes < total_bytes / 4;
}

bool keep_withholds(FunctionId function, const LogCall *call) {
    CallKind kind = functions[function].kind;
    bool resets = function == FUNCTION_cudaDeviceReset;
    if (shim_log->keep && kind == CALL_ALLOCATE && withheld_memory && device_is_filling())
        shim_log->kept = KEPT_TOO_MUCH_MEMORY;
    bool frees = kind == CALL_FREE && call->target;
    bool keeping = shim_log->keep && shim_log->kept == KEPT_ALL;
    // Both wait for the device as they release, and the program may count on that.
    if (resets || (keeping && frees && !strchr(functions[function].words, 'q')))
        RUNTIME(cudaDeviceSynchronize)();
    if (resets) tracer_flush();
    withheld_memory |= keeping && frees;
    return keeping && (frees || kind == CALL_DESTROY);
}

static void *duplicate(const void *bytes, size_t size) {
    void *copy = malloc(size + 1);
    if (!copy) shim_log->kept = KEPT_TOO_MUCH_MEMORY;
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

// Copies of the same bytes share their memory, as they did in the program.
static Word keep_host_memory(const void *original, size_t size, bool is_target) {
    for (size_t i = copy_count; i-- > 0;) {
        const HostCopy *copy = &copies[i];
        if (copy->original != original || copy->size != size || copy->is_target != is_target)
            continue;
        if (is_target || memcmp(copy->bytes, original, size) == 0) return (Word)copy->bytes;
        break;
    }
    bool fits = copy_count < MOST_COPIES && copied_bytes + size <= MOST_HOST_BYTES;
    void *bytes =
        fits ? mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
             : MAP_FAILED;
    if (bytes == MAP_FAILED) {
        shim_log->kept = KEPT_TOO_MUCH_MEMORY;
        return 0;
    }
    if (!is_target) memcpy(bytes, original, size);
    copied_bytes += size;
    copies[copy_count++] =
        (HostCopy){original, bytes, size, is_target, .was_pinned = keep_is_pinned(original)};
    return (Word)bytes;
}

static Word keep_values(void *const *values, const LogCall *call) {
    int32_t index = shim_log->sites[call->site].kernel;
    if (index == LOG_NONE) {
        shim_log->kept = KEPT_UNKNOWN_KERNEL;
        return 0;
    }
    const LogKernel *kernel = &shim_log->kernels[index];
    void **copy = duplicate(values, kernel->param_count * sizeof *values);
    for (uint32_t i = 0; copy && i < kernel->param_count; i++)
        copy[i] = duplicate(values[i], kernel->param_bytes[i]);
    return (Word)copy;
}

static Word keep_configuration(const cudaLaunchConfig_t *configuration) {
    cudaLaunchConfig_t *copy = duplicate(configuration, sizeof *configuration);
    if (copy) copy->attrs = duplicate(copy->attrs, copy->numAttrs * sizeof *copy->attrs);
    return (Word)copy;
}

static Word keep_word(const char *meanings, const Word *words, size_t place, const LogCall *call) {
    const void *address = word_address(words[place]);
    switch (meanings[place]) {
    case 's':
    case 't':
        if (!keep_is_on_host(address)) break;
        return keep_host_memory(address, copies_span(meanings, words, place, call),
                                meanings[place] == 't');
    case 'a':
    case 'R':
        return keep_is_on_host(address) ? (Word)duplicate(address, SCALAR_BYTES) : words[place];
    case 'A': return keep_values(address, call);
    case 'C': return keep_configuration(address);
    default: break;
    }
    return words[place];
}

void keep_call(int32_t index, FunctionId function, const Arguments *arguments,
               const LogCall *call) {
    const ApiFunction *row = &functions[function];
    bool repeatable = (row->kind >= CALL_COPY && row->kind <= CALL_LIBRARY) ||
                      (row->kind >= CALL_WAIT && row->kind <= CALL_ORDER);
    if (!repeatable || call->error || call->capturing || shim_log->kept != KEPT_ALL) return;
    pthread_mutex_lock(&lock);
    KeptCall copy = {function, *arguments};
    for (size_t place = 0; row->words[place]; place++)
        copy.arguments.words[place] = keep_word(row->words, arguments->words, place, call);
    kept[index] = duplicate(&copy, sizeof copy);
    pthread_mutex_unlock(&lock);
}

const KeptCall *keep_find(int32_t index) {
    return index >= 0 && index < LOG_CALLS ? kept[index] : NULL;
}

int keep_pin(bool pinned) {
    for (HostCopy *copy = copies; copy < copies + copy_count; copy++) {
        bool wanted = pinned || copy->was_pinned;
        if (wanted == copy->is_pinned || !copy->size) continue;
        cudaError_t error = wanted ? RUNTIME(cudaHostRegister)(copy->bytes, copy->size, 0)
                                   : RUNTIME(cudaHostUnregister)(copy->bytes);
        if (error) return (int)error;
        copy->is_pinned = wanted;
    }
    return 0;
}
