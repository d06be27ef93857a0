// The memory that a program's shim shares with warpwatch. What is written there outlives a crash
// or a kill, and writing it needs no system call, so it does not disturb the program's stopwatches.
//
// The program can scribble on it like on any of its memory, so a reader checks every index.
#pragma once

#include "model/calls/functions.h"
#include "model/product/fingerprint.h"

#include <stdbool.h>
#include <stdint.h>

// The variable that names the log's file, and the descriptor over which a replay is asked for.
#define LOG_VARIABLE "WARPWATCH_CAPTURE"
enum { LOG_REPLAY_FD = 199 };

enum {
    LOG_KERNELS = 2048,
    LOG_SYMBOL_BYTES = 2048,
    LOG_PARAMS = 64,
    LOG_SITES = 8192,
    LOG_FRAMES = 48,
    LOG_WORDS = 32,
    LOG_HOST_MEMORY = 512,
    LOG_CALLS = 1 << 19,
    // A loop's later rounds are only added to its sites' totals, which keeps room for the calls
    // that follow the loop.
    LOG_CALLS_A_SITE = 20000,
    LOG_WORKS = 1 << 19,
    LOG_ORDERS = 1 << 16,
    LOG_NONE = -1,
};

// The handle that stands for a thread's own default stream, as cudaStreamPerThread does.
enum { LOG_STREAM_PER_THREAD = 2 };

typedef struct {
    char symbol[LOG_SYMBOL_BYTES];
    uint32_t param_count;
    uint32_t param_bytes[LOG_PARAMS];
} LogKernel;

// Return addresses as offsets into the program's file, the innermost first.
typedef struct {
    uint32_t depth;
    uint32_t frames[LOG_FRAMES];
} LogStack;

// A function called from one place, by one path. Its totals cover every call, logged or not.
typedef struct {
    uint32_t function;
    int32_t kernel;
    LogStack stack;
    int32_t error; // The first.
    uint64_t count, bytes;
    int64_t call_ns, busy_ns;
    // The first launch's arguments that could be addresses, and the parameter that holds each.
    uint32_t word_count;
    uint64_t words[LOG_WORDS];
    uint8_t word_params[LOG_WORDS];
    uint32_t host_words;     // A bit for each that the host could read once a kernel had faulted.
    uint16_t host_memory[2]; // For a copy's source and target, the log's entry counted from 1.
} LogSite;

typedef enum { HOST_UNKNOWN, HOST_HEAP, HOST_STACK, HOST_STATIC } HostMemoryKind;

// The program's own memory at one end of a copy, which the copy may overrun.
typedef struct {
    HostMemoryKind kind;
    int32_t call;
    bool is_target;
    int64_t offset; // From the start of a heap block or of the program, or from a frame's base.
    uint64_t span;  // From the copy's first byte to past its last.
    uint64_t block_bytes;
    LogStack stack; // Where a block was allocated, or where a frame's function has got to.
} LogHostMemory;

typedef struct {
    int32_t site, error;
    uint16_t thread; // 0 for the main thread.
    uint8_t direction;
    bool whole;     // Unset in a call that never returned.
    bool capturing; // It went into a graph, and queued nothing.
    int32_t value;  // Its flags, or what a memset was given.
    int64_t start_ns, end_ns;
    uint64_t launches; // How many came before it, logged or not.
    uint64_t target, source, bytes, stream, event, other_event, handle;
    int64_t reading_ns; // What a clock or a pair of events gave the program.
    uint32_t grid[3], block[3];
} LogCall;

// A kernel, copy or memset as the device ran it.
typedef struct {
    int32_t site, call; // In a replay `call` is an order.
    int64_t start_ns, end_ns;
} LogWork;

typedef enum { ORDER_CALL, ORDER_MARK, ORDER_WAIT, ORDER_FLUSH } OrderKind;

// One step of a replay, and when it was done. A mark is a stopwatch's start or stop.
typedef struct {
    OrderKind kind;
    int32_t call;
    int64_t start_ns, end_ns;
    int64_t event_ns; // With events, a mark's time after the first mark.
} LogOrder;

typedef enum {
    KEPT_ALL,
    KEPT_TOO_MUCH_MEMORY,
    KEPT_UNKNOWN_KERNEL,
} Kept;

typedef struct {
    uint32_t order_count;
    bool pinned, events, traced, has_graphs;
    int32_t error;      // The sample's first.
    int64_t drained_ns; // When the wait after the last order returned.
    LogOrder orders[LOG_ORDERS];
} LogReplay;

typedef struct {
    // Set before the program starts.
    bool trace; // Ask CUPTI what the device does.
    bool keep;  // Keep what a replay needs, and stay for it once main() has ended.
    uint32_t kernel_count;

    int64_t main_start_ns, main_end_ns; // The end is 0 if it never came.
    uint32_t site_count, call_count, work_count;
    uint64_t launches;
    int32_t calls_running; // How many threads are inside a CUDA call.
    bool calls_dropped, works_dropped;
    bool traced;        // CUPTI gave every record.
    char untraced[128]; // Why it could not be started; or empty.
    int32_t end_error;  // Of a wait after main(), in a traced run.
    Kept kept;
    LogStack stopped_at; // Where a signal found it.

    LogSite sites[LOG_SITES];
    uint32_t host_memory_count;
    LogHostMemory host_memory[LOG_HOST_MEMORY];
    // In a run that is kept: all that it copied back to the host, unless some was lost.
    Fingerprint results;
    bool results_lost;
    LogCall calls[LOG_CALLS];
    LogWork works[LOG_WORKS];
    LogKernel kernels[LOG_KERNELS];
    LogReplay replay;
} Log;
