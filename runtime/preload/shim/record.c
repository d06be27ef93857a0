// Opens the log, and writes sites and calls to it.
#include "preload/shim/shim.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    LINE_BYTES = 64,
    PAGE_BYTES = 4096,
    READY_SITES = 512,
    READY_CALLS = 16384,
    SLOTS = 2 * LOG_SITES
};

Log *shim_log;
bool shim_has_threads;
PER_THREAD bool shim_is_inside;

static void *next_functions[FUNCTION_COUNT];
static uintptr_t program_base, program_end, data_start, data_end;
static pthread_mutex_t sites_lock = PTHREAD_MUTEX_INITIALIZER;
static uint16_t slots[SLOTS]; // A hash table of sites, counted from 1.
static uint16_t thread_count;
static PER_THREAD uint16_t thread_number;
static PER_THREAD uintptr_t stack_top;

void *record_next(FunctionId function) {
    if (!next_functions[function])
        next_functions[function] = dlsym(RTLD_NEXT, functions[function].symbol);
    return next_functions[function];
}

void record_touch(void *memory, size_t bytes) {
    volatile char *start = memory;
    for (size_t at = 0; at < bytes; at += PAGE_BYTES) start[at] = start[at];
}

int64_t record_now_ns(void) {
    struct timespec now;
    ((__typeof__(clock_gettime) *)record_next(FUNCTION_clock_gettime))(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void meet_thread(void) {
    pthread_attr_t attributes;
    void *bottom = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    stack_top = (uintptr_t)bottom + size + 1;
    thread_number = ADD_ATOMICALLY(thread_count, 1);
    if (thread_number > 0) shim_has_threads = true;
}

bool record_add_frame(LogStack *stack, const void *address) {
    uintptr_t at = (uintptr_t)address;
    if (at < program_base || at >= program_end || stack->depth == LOG_FRAMES) return false;
    stack->frames[stack->depth++] = (uint32_t)(at - program_base);
    return true;
}

static bool has_caller(void *const *link) {
    if (!stack_top) meet_thread();
    uintptr_t caller = (uintptr_t)link[0];
    bool on_stack = caller > (uintptr_t)link && caller < stack_top - 2 * sizeof(void *);
    return on_stack && caller % sizeof(void *) == 0;
}

// The program is built with frame pointers. Following them takes nanoseconds, where backtrace()
// takes microseconds.
void record_walk(void *frame, LogStack *stack) {
    stack->depth = 0;
    void **link = frame;
    while (record_add_frame(stack, link[1]) && has_caller(link)) link = link[0];
}

// Debug information counts from a frame's base, which only on x86-64 is a fixed way from its link.
static bool find_in_frames(Word address, void *frame, LogHostMemory *found) {
#ifdef __x86_64__
    for (void **link = frame; address > (Word)link && has_caller(link); link = link[0]) {
        found->stack.depth = 0;
        if (!record_add_frame(&found->stack, link[1])) return false;
        found->offset = (int64_t)(address - ((Word)link[0] + 2 * sizeof(void *)));
        if (found->offset < 0) return true;
    }
#else
    (void)address, (void)frame, (void)found;
#endif
    return false;
}

bool record_find_variable(Word address, void *frame, LogHostMemory *found) {
    bool is_static = address >= data_start && address < data_end;
    found->kind = is_static ? HOST_STATIC : HOST_STACK;
    found->offset = (int64_t)(address - program_base);
    return is_static || find_in_frames(address, frame, found);
}

static bool is_site(const LogSite *site, FunctionId function, int32_t kernel,
                    const LogStack *stack) {
    return site->function == function && site->kernel == kernel &&
           site->stack.depth == stack->depth &&
           memcmp(site->stack.frames, stack->frames, stack->depth * sizeof *stack->frames) == 0;
}

static uint32_t find_slot(FunctionId function, int32_t kernel, const LogStack *stack) {
    uint32_t hash = function + (uint32_t)kernel * FUNCTION_COUNT;
    for (uint32_t i = 0; i < stack->depth; i++) hash = (hash ^ stack->frames[i]) * 16777619;
    uint32_t slot = hash % SLOTS;
    for (uint16_t taken; (taken = __atomic_load_n(&slots[slot], __ATOMIC_ACQUIRE));) {
        if (is_site(&shim_log->sites[taken - 1], function, kernel, stack)) break;
        slot = (slot + 1) % SLOTS;
    }
    return slot;
}

static uint32_t add_site(FunctionId function, int32_t kernel, const LogStack *stack) {
    uint32_t slot = find_slot(function, kernel, stack);
    if (slots[slot] || shim_log->site_count >= LOG_SITES) return slot;
    LogSite *site = &shim_log->sites[shim_log->site_count++];
    site->function = function;
    site->kernel = kernel;
    site->stack.depth = stack->depth;
    memcpy(site->stack.frames, stack->frames, stack->depth * sizeof *stack->frames);
    __atomic_store_n(&slots[slot], (uint16_t)shim_log->site_count, __ATOMIC_RELEASE);
    // The next site's memory is cold, and the next stopwatch should not wait for it.
    for (size_t at = 0; at < sizeof *site; at += LINE_BYTES)
        __builtin_prefetch((char *)(site + 1) + at, 1);
    return slot;
}

int32_t record_site(FunctionId function, int32_t kernel, const LogStack *stack) {
    if (!stack_top) meet_thread();
    uint32_t slot = find_slot(function, kernel, stack);
    if (slots[slot]) return slots[slot] - 1;
    bool locks = shim_has_threads;
    if (locks) pthread_mutex_lock(&sites_lock);
    slot = add_site(function, kernel, stack);
    if (locks) pthread_mutex_unlock(&sites_lock);
    return slots[slot] - 1;
}

int32_t record_begin(LogCall *call) {
    call->thread = thread_number;
    call->launches = shim_log->launches;
    bool has_room = call->site != LOG_NONE &&
                    ADD(shim_log->sites[call->site].count, 1) < LOG_CALLS_A_SITE &&
                    shim_log->call_count < LOG_CALLS;
    uint32_t index = has_room ? ADD(shim_log->call_count, 1) : LOG_CALLS;
    if (index >= LOG_CALLS) {
        shim_log->calls_dropped = true;
        return LOG_NONE;
    }
    shim_log->calls[index] = *call;
    for (size_t at = 0; at < sizeof *call; at += LINE_BYTES)
        __builtin_prefetch((char *)&shim_log->calls[index] + 2 * sizeof *call + at, 1);
    return (int32_t)index;
}

void record_end(int32_t index, const LogCall *call) {
    if (call->site == LOG_NONE) return;
    LogSite *site = &shim_log->sites[call->site];
    (void)ADD(site->call_ns, call->end_ns - call->start_ns);
    (void)ADD(site->bytes, call->bytes);
    if (call->error && !site->error) site->error = call->error;
    if (index == LOG_NONE) return;
    shim_log->calls[index] = *call;
    shim_log->calls[index].whole = true;
}

// The first object that the loader lists is the program itself.
static int find_program(struct dl_phdr_info *info, size_t size, void *unused) {
    (void)size, (void)unused;
    program_base = info->dlpi_addr;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD) continue;
        if (!data_start) data_start = program_base + segment->p_vaddr;
        data_end = program_base + segment->p_vaddr + segment->p_memsz;
        if (segment->p_flags & PF_X) program_end = data_end;
    }
    return 1;
}

static void stop_recording(void) {
    shim_log = NULL;
}

void record_start(void) {
    const char *path = getenv(LOG_VARIABLE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0) return;
    Log *log = mmap(NULL, sizeof(Log), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (log == MAP_FAILED) return;
    record_touch(log, offsetof(Log, sites[READY_SITES]));
    record_touch(log->calls, READY_CALLS * sizeof(LogCall));
    record_touch(log->host_memory, sizeof log->host_memory);
    record_touch(slots, sizeof slots);
    for (FunctionId function = 0; function < FUNCTION_COUNT; function++) record_next(function);
    dl_iterate_phdr(find_program, NULL);
    meet_thread();
    pthread_atfork(NULL, NULL, stop_recording);
    shim_log = log;
}
