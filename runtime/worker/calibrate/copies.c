// What copies, memsets and allocations cost, by their size.
#include "base/bounds.h"
#include "base/units.h"
#include "worker/calibrate/micro.h"

#include <string.h>
#include <sys/mman.h>

enum { MOST_SAMPLES = 21, FEWEST_SAMPLES = 5, LARGE_BYTES = 16 * MIB, LARGEST_BYTES = 256 * MIB };
// A pageable copy halves its time over its first ten runs.
enum { WARM_UP_RUNS = 12, WARM_UP_MS = 100 };

static const size_t sizes[] = {4,         1 << 10,   4 << 10,      16 << 10, 64 << 10,
                               128 << 10, 256 << 10, 1 * MIB,      2 * MIB,  4 * MIB,
                               16 * MIB,  64 * MIB,  LARGEST_BYTES};

typedef struct {
    const char *name;
    void *to;
    const void *from; // NULL for a memset.
    enum cudaMemcpyKind kind;
} MicroTransfer;

static int samples_for(size_t bytes) {
    return bytes >= LARGE_BYTES ? FEWEST_SAMPLES : MOST_SAMPLES;
}

static double us_since(gint64 start_ns) {
    return 1e3 * clock_ms_since(start_ns);
}

static void put_median(Micro *micro, const char *name, const char *what, size_t bytes,
                       double *samples) {
    g_autofree char *whole = g_strconcat(name, "_", what, "_by_bytes", NULL);
    micro_put_rung(micro, whole, (double)bytes, micro_median(samples, samples_for(bytes)));
}

// With a stream, by the call that ends in Async.
static void transfer(Micro *micro, const MicroTransfer *way, size_t bytes, cudaStream_t stream) {
    if (!way->from) {
        MICRO(stream ? cudaMemsetAsync(way->to, 1, bytes, stream) : cudaMemset(way->to, 1, bytes));
    } else if (stream) {
        MICRO(cudaMemcpyAsync(way->to, way->from, bytes, way->kind, stream));
    } else {
        MICRO(cudaMemcpy(way->to, way->from, bytes, way->kind));
    }
}

static void warm_up(Micro *micro, const MicroTransfer *way, size_t bytes) {
    gint64 start = clock_ns();
    for (int i = 0; i < WARM_UP_RUNS && clock_ms_since(start) < WARM_UP_MS; i++)
        transfer(micro, way, bytes, NULL);
    MICRO(cudaDeviceSynchronize());
}

static void time_on_host(Micro *micro, const MicroTransfer *way, size_t bytes,
                         cudaStream_t stream) {
    double call[MOST_SAMPLES], done[MOST_SAMPLES];
    for (int i = 0; i < samples_for(bytes); i++) {
        gint64 start = clock_ns();
        transfer(micro, way, bytes, stream);
        call[i] = us_since(start);
        MICRO(cudaDeviceSynchronize());
        done[i] = us_since(start);
    }
    put_median(micro, way->name, stream ? "async_call_us" : "call_us", bytes, call);
    put_median(micro, way->name, stream ? "async_done_us" : "done_us", bytes, done);
}

static void time_on_card(Micro *micro, const MicroTransfer *way, size_t bytes) {
    double busy[MOST_SAMPLES];
    warm_up(micro, way, bytes);
    for (int i = 0; i < samples_for(bytes); i++) {
        micro_trace_begin();
        transfer(micro, way, bytes, NULL);
        busy[i] = micro_trace_end_us(micro);
    }
    put_median(micro, way->name, "busy_us", bytes, busy);
}

// Many in a row, with one wait at the end.
static void time_in_a_row(Micro *micro, const MicroTransfer *way, cudaStream_t stream) {
    enum { COPIES = 500, BYTES = 256 };
    gint64 start = clock_ns();
    for (int i = 0; i < COPIES; i++) transfer(micro, way, BYTES, stream);
    MICRO(cudaDeviceSynchronize());
    g_autofree char *name = g_strconcat(way->name, stream ? "_async" : "", "_in_a_row_us", NULL);
    micro_put(micro, name, us_since(start) / COPIES);
}

// As into what malloc has just given, whose pages the copy must fault in.
static void time_untouched(Micro *micro, size_t bytes) {
    double done[MOST_SAMPLES];
    for (int i = 0; i < samples_for(bytes); i++) {
        void *fresh = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (fresh == MAP_FAILED) return;
        gint64 start = clock_ns();
        MICRO(cudaMemcpy(fresh, micro->data, bytes, cudaMemcpyDeviceToHost));
        done[i] = us_since(start);
        munmap(fresh, bytes);
    }
    put_median(micro, "out_untouched", "done_us", bytes, done);
}

static void time_together(Micro *micro, const char *name, const MicroTransfer *ways[2],
                          const cudaStream_t streams[2], size_t bytes) {
    double done[MOST_SAMPLES];
    for (int i = 0; i < samples_for(bytes); i++) {
        gint64 start = clock_ns();
        for (int way = 0; way < 2; way++) transfer(micro, ways[way], bytes, streams[way]);
        MICRO(cudaDeviceSynchronize());
        done[i] = us_since(start);
    }
    put_median(micro, name, "done_us", bytes, done);
}

typedef enum { ON_DEVICE, ON_HOST, FROM_POOL } MicroAllocator;

static void time_allocation(Micro *micro, MicroAllocator allocator, size_t bytes) {
    static const char *const names[][2] = {
        {"malloc", "free"}, {"malloc_host", "free_host"}, {"malloc_async", "free_async"}};
    double taking[MOST_SAMPLES], freeing[MOST_SAMPLES];
    for (int i = 0; i < samples_for(bytes); i++) {
        void *memory = NULL;
        gint64 start = clock_ns();
        if (allocator == ON_DEVICE) MICRO(cudaMalloc(&memory, bytes));
        if (allocator == ON_HOST) MICRO(cudaMallocHost(&memory, bytes));
        if (allocator == FROM_POOL) MICRO(cudaMallocAsync(&memory, bytes, NULL));
        taking[i] = us_since(start);
        start = clock_ns();
        if (allocator == ON_DEVICE) MICRO(cudaFree(memory));
        if (allocator == ON_HOST) MICRO(cudaFreeHost(memory));
        if (allocator == FROM_POOL) MICRO(cudaFreeAsync(memory, NULL));
        freeing[i] = us_since(start);
    }
    put_median(micro, names[allocator][0], "us", bytes, taking);
    put_median(micro, names[allocator][1], "us", bytes, freeing);
}

// Small allocations share a larger one, which stays while any of them does.
static void time_small_beside_another(Micro *micro) {
    double taking[MOST_SAMPLES], freeing[MOST_SAMPLES];
    void *other = NULL, *memory = NULL;
    MICRO(cudaMalloc(&other, 1024));
    for (int i = 0; i < MOST_SAMPLES; i++) {
        gint64 start = clock_ns();
        MICRO(cudaMalloc(&memory, 1024));
        taking[i] = us_since(start);
        start = clock_ns();
        MICRO(cudaFree(memory));
        freeing[i] = us_since(start);
    }
    MICRO(cudaFree(other));
    micro_put(micro, "malloc_beside_another_us", micro_median(taking, MOST_SAMPLES));
    micro_put(micro, "free_beside_another_us", micro_median(freeing, MOST_SAMPLES));
}

static void measure_allocations(Micro *micro, size_t count) {
    int has_pools = 0;
    MICRO(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported,
                                 micro->gpu->facts.index));
    for (size_t i = 0; i < count; i++) time_allocation(micro, ON_DEVICE, sizes[i]);
    for (size_t i = 0; i < count; i++) time_allocation(micro, ON_HOST, sizes[i]);
    time_small_beside_another(micro);
    for (size_t i = 0; has_pools && i < count; i++) time_allocation(micro, FROM_POOL, sizes[i]);
}

void micro_measure_copies(Micro *micro) {
    micro_compile(micro, (const char *const[]){NULL});
    micro_load(micro);
    size_t count = G_N_ELEMENTS(sizes);
    while (count > 1 && 2 * sizes[count - 1] > micro->data_bytes) count--;
    size_t largest = sizes[count - 1];
    measure_allocations(micro, count);

    g_autofree char *pageable = memset(g_malloc(largest), 1, largest);
    char *pinned = NULL, *device = micro->data;
    cudaStream_t streams[2] = {0};
    int engines = 0;
    MICRO(cudaDeviceGetAttribute(&engines, cudaDevAttrAsyncEngineCount, micro->gpu->facts.index));
    MICRO(cudaStreamCreate(&streams[0]));
    MICRO(cudaStreamCreate(&streams[1]));
    if (!MICRO(cudaMallocHost((void **)&pinned, 2 * largest))) return;
    micro_put(micro, "copy_engines", engines);
    const MicroTransfer ways[] = {
        {"in_pinned", device, pinned, cudaMemcpyHostToDevice},
        {"out_pinned", pinned + largest, device + largest, cudaMemcpyDeviceToHost},
        {"in_pageable", device, pageable, cudaMemcpyHostToDevice},
        {"out_pageable", pageable, device, cudaMemcpyDeviceToHost},
        {"on_device", device + largest, device, cudaMemcpyDeviceToDevice},
        {"memset", device},
    };
    const MicroTransfer *end = ways + G_N_ELEMENTS(ways);
    for (const MicroTransfer *way = ways; way < end; way++) {
        for (size_t i = 0; i < count; i++) {
            warm_up(micro, way, sizes[i]);
            time_on_host(micro, way, sizes[i], NULL);
            time_on_host(micro, way, sizes[i], streams[0]);
        }
        time_in_a_row(micro, way, NULL);
        time_in_a_row(micro, way, streams[0]);
    }
    for (size_t i = 0; i < count; i++) {
        time_untouched(micro, sizes[i]);
        time_together(micro, "in_and_out", (const MicroTransfer *[]){&ways[0], &ways[1]}, streams,
                      sizes[i]);
        time_together(micro, "two_in", (const MicroTransfer *[]){&ways[0], &ways[0]}, streams,
                      sizes[i]);
    }
    micro_start_tracing(micro);
    for (const MicroTransfer *way = ways; way < end; way++) {
        for (size_t i = 0; i < count; i++) time_on_card(micro, way, sizes[i]);
    }
}
