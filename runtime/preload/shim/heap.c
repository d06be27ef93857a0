// Follows what the program's own code gets from malloc and new, so that a copy can be held to it.
#include "preload/shim/shim.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// operator new and operator new[]. Their deletes call free.
EXPORTED void *_Znwm(size_t bytes);
EXPORTED void *_Znam(size_t bytes);

// The nodes of a list or a map must not crowd out the buffers, so small blocks have little room.
enum { MOST_BLOCKS = 2048, MOST_WITH_SMALL = 512, SMALL_BYTES = 256, FILTER_SLOTS = 1 << 14 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
// The first `count` are live, by address. Each entry keeps its own `origins` slot as it moves.
static struct {
    Word address, bytes;
    uint32_t origin;
} blocks[MOST_BLOCKS];
static LogStack origins[MOST_BLOCKS];
static uint32_t count;
// How many live blocks have each hash, so that most calls of free need no lock.
static uint16_t filter[FILTER_SLOTS];

// The definitions that the program would have reached without the shim.
static struct {
    __typeof__(malloc) *malloc, *new_one, *new_many;
    __typeof__(calloc) *calloc;
    __typeof__(realloc) *realloc;
    __typeof__(aligned_alloc) *aligned_alloc;
    __typeof__(posix_memalign) *posix_memalign;
    __typeof__(free) *free;
} next;

// The first call may come before any constructor. False inside dlsym, which can do without memory.
static bool knows_next(void) {
    static PER_THREAD volatile bool is_looking;
    if (next.free) return true;
    if (is_looking) return false;
    is_looking = true;
    next.malloc = RUNTIME(malloc);
    next.calloc = RUNTIME(calloc);
    next.realloc = RUNTIME(realloc);
    next.aligned_alloc = RUNTIME(aligned_alloc);
    next.posix_memalign = RUNTIME(posix_memalign);
    next.free = RUNTIME(free);
    // A library that is loaded late may bring the C++ library with it, where dlsym does not look.
    next.new_one = RUNTIME(_Znwm) ?: next.malloc;
    next.new_many = RUNTIME(_Znam) ?: next.malloc;
    return true;
}

void heap_start(void) {
    for (uint32_t i = 0; i < MOST_BLOCKS; i++) blocks[i].origin = i;
    record_touch(origins, MOST_WITH_SMALL * sizeof *origins);
    record_touch(filter, sizeof filter);
}

static uint16_t *filter_slot(Word address) {
    return &filter[(address * 0x9e3779b97f4a7c15 >> 32) % FILTER_SLOTS];
}

// The first block that ends after an address, or `count`.
static uint32_t first_ending_after(Word address) {
    uint32_t low = 0, high = count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (blocks[middle].address + blocks[middle].bytes > address) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

static void remove_between(Word start, Word end) {
    uint32_t at = first_ending_after(start);
    while (at < count && blocks[at].address < end) {
        uint32_t origin = blocks[at].origin;
        --*filter_slot(blocks[at].address);
        count--;
        memmove(&blocks[at], &blocks[at + 1], (count - at) * sizeof *blocks);
        blocks[count].origin = origin;
    }
}

static void insert(Word address, Word bytes, const LogStack *stack) {
    // An allocator that the program brings may have freed a block unseen.
    remove_between(address, address + bytes);
    if (count == MOST_BLOCKS) return;
    uint32_t at = first_ending_after(address), origin = blocks[count].origin;
    memmove(&blocks[at + 1], &blocks[at], (count - at) * sizeof *blocks);
    count++;
    blocks[at].address = address;
    blocks[at].bytes = bytes;
    blocks[at].origin = origin;
    origins[origin] = *stack;
    ++*filter_slot(address);
}

static void *remember(void *memory, size_t bytes, void *frame) {
    if (!shim_log || shim_is_inside || !memory || !bytes) return memory;
    if (count >= (bytes < SMALL_BYTES ? MOST_WITH_SMALL : MOST_BLOCKS)) return memory;
    LogStack stack;
    record_walk(frame, &stack);
    if (!stack.depth) return memory;
    pthread_mutex_lock(&lock);
    insert((Word)memory, bytes, &stack);
    pthread_mutex_unlock(&lock);
    return memory;
}

// A child of the program has no log, and its lock may have been held as it forked.
static void forget(const void *memory) {
    if (!shim_log || !*filter_slot((Word)memory)) return;
    pthread_mutex_lock(&lock);
    remove_between((Word)memory, (Word)memory + 1);
    pthread_mutex_unlock(&lock);
}

bool heap_find(Word address, LogHostMemory *found) {
    pthread_mutex_lock(&lock);
    uint32_t at = first_ending_after(address);
    bool holds = at < count && blocks[at].address <= address;
    if (holds) {
        found->kind = HOST_HEAP;
        found->offset = (int64_t)(address - blocks[at].address);
        found->block_bytes = blocks[at].bytes;
        found->stack = origins[blocks[at].origin];
    }
    pthread_mutex_unlock(&lock);
    return holds;
}

#define REMEMBER(memory, bytes)                                                                    \
    (knows_next() ? remember(memory, bytes, __builtin_frame_address(0)) : NULL)

EXPORTED void *malloc(size_t size) {
    return REMEMBER(next.malloc(size), size);
}

EXPORTED void *calloc(size_t nmemb, size_t size) {
    return REMEMBER(next.calloc(nmemb, size), nmemb * size);
}

EXPORTED void *realloc(void *ptr, size_t size) {
    forget(ptr);
    return REMEMBER(next.realloc(ptr, size), size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    return REMEMBER(next.aligned_alloc(alignment, size), size);
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size) {
    int error = knows_next() ? next.posix_memalign(memptr, alignment, size) : ENOMEM;
    if (!error) remember(*memptr, size, __builtin_frame_address(0));
    return error;
}

EXPORTED void free(void *ptr) {
    forget(ptr);
    if (knows_next()) next.free(ptr);
}

void *_Znwm(size_t bytes) {
    return REMEMBER(next.new_one(bytes), bytes);
}

void *_Znam(size_t bytes) {
    return REMEMBER(next.new_many(bytes), bytes);
}
