// What launches, waits, events, streams and graphs cost, and what a process pays only once.
#include "base/bounds.h"
#include "base/units.h"
#include "worker/calibrate/micro.h"

#include <string.h>

enum { SAMPLES = 41, FEW_SAMPLES = 7, IN_A_ROW = 200, SPIN_CYCLES = 40000 };

typedef struct {
    Micro *micro;
    MicroLaunch empty, spin; // The second takes longer than a launch call does.
    cudaStream_t streams[2];
    cudaEvent_t events[2];
} MicroCalls;

// The µs that some statements take on the host.
#define TIME_US(...)                                                                               \
    __extension__({                                                                                \
        gint64 started_ns = clock_ns();                                                            \
        __VA_ARGS__;                                                                               \
        1e3 * clock_ms_since(started_ns);                                                          \
    })

// The median of an expression, with the GPU idle before each sample.
#define MEDIAN(count, expression)                                                                  \
    __extension__({                                                                                \
        double samples[SAMPLES];                                                                   \
        for (int sample = 0; sample < (count); sample++) {                                         \
            MICRO(cudaDeviceSynchronize());                                                        \
            samples[sample] = (expression);                                                        \
        }                                                                                          \
        micro_median(samples, count);                                                              \
    })

#define PUT_TIME(name, ...) micro_put(micro, name, MEDIAN(SAMPLES, TIME_US(__VA_ARGS__)))

static void launch_in(Micro *micro, MicroLaunch launch, cudaStream_t stream, int count) {
    launch.stream = stream;
    for (int i = 0; i < count; i++) micro_launch(micro, &launch);
}

static void launch_and_wait(Micro *micro, MicroLaunch launch, cudaStream_t stream, int count) {
    launch_in(micro, launch, stream, count);
    MICRO(cudaDeviceSynchronize());
}

// Moving megabytes through the CPU pushes the driver's code out of its caches.
static double launch_after_copy_us(MicroCalls *calls, const char *pageable, size_t bytes) {
    Micro *micro = calls->micro;
    MICRO(cudaMemcpy(micro->data, pageable, bytes, cudaMemcpyHostToDevice));
    MICRO(cudaDeviceSynchronize());
    return TIME_US(launch_and_wait(micro, calls->empty, NULL, 1));
}

// How many launches can wait behind a long kernel before the call itself waits.
static double queue_length(MicroCalls *calls) {
    enum { LONG_CYCLES = 200 * 1000 * 1000, BLOCKED_US = 10000, MOST_LAUNCHES = 8192 };
    Micro *micro = calls->micro;
    MicroLaunch long_spin = calls->spin;
    long_spin.arguments.rounds = LONG_CYCLES;
    micro_launch(micro, &long_spin);
    int queued = 0;
    while (queued < MOST_LAUNCHES && TIME_US(micro_launch(micro, &calls->empty)) < BLOCKED_US)
        queued++;
    return queued;
}

static void measure_launches(MicroCalls *calls) {
    enum { MOST_BYTES = 64 * MIB };
    Micro *micro = calls->micro;
    MicroLaunch empty = calls->empty;
    launch_and_wait(micro, empty, NULL, IN_A_ROW);
    PUT_TIME("launch_call_us", launch_in(micro, empty, NULL, 1));
    PUT_TIME("launch_and_wait_us", launch_and_wait(micro, empty, NULL, 1));
    double calling = MEDIAN(FEW_SAMPLES, TIME_US(launch_in(micro, empty, NULL, IN_A_ROW)));
    micro_put(micro, "launch_call_in_a_row_us", calling / IN_A_ROW);
    double ending = MEDIAN(FEW_SAMPLES, TIME_US(launch_and_wait(micro, empty, NULL, IN_A_ROW)));
    micro_put(micro, "launch_done_in_a_row_us", ending / IN_A_ROW);
    g_autofree char *pageable = memset(g_malloc(MOST_BYTES), 1, MOST_BYTES);
    for (size_t bytes = 1024; bytes <= MOST_BYTES; bytes *= 4) {
        micro_put_rung(micro, "launch_and_wait_after_copy_us_by_bytes", (double)bytes,
                       MEDIAN(FEW_SAMPLES, launch_after_copy_us(calls, pageable, bytes)));
    }
    micro_put(micro, "launch_queue_length", queue_length(calls));
}

static double between_events_us(MicroCalls *calls, int launches) {
    Micro *micro = calls->micro;
    float elapsed_ms = 0;
    MICRO(cudaEventRecord(calls->events[0], NULL));
    launch_in(micro, calls->empty, NULL, launches);
    MICRO(cudaEventRecord(calls->events[1], NULL));
    MICRO(cudaEventSynchronize(calls->events[1]));
    MICRO(cudaEventElapsedTime(&elapsed_ms, calls->events[0], calls->events[1]));
    return 1e3 * elapsed_ms;
}

static double queued_between_events_us(MicroCalls *calls, int launches) {
    launch_in(calls->micro, calls->spin, NULL, 4);
    return between_events_us(calls, launches);
}

static void measure_waits(MicroCalls *calls) {
    Micro *micro = calls->micro;
    cudaStream_t stream = calls->streams[0];
    cudaEvent_t event = calls->events[0];
    float elapsed_ms = 0;
    PUT_TIME("event_record_us", MICRO(cudaEventRecord(event, stream)));
    PUT_TIME("idle_device_wait_us", MICRO(cudaDeviceSynchronize()));
    PUT_TIME("idle_stream_wait_us", MICRO(cudaStreamSynchronize(stream)));
    PUT_TIME("idle_event_wait_us", MICRO(cudaEventSynchronize(event)));
    PUT_TIME("stream_query_us", MICRO(cudaStreamQuery(stream)));
    PUT_TIME("event_query_us", MICRO(cudaEventQuery(event)));
    PUT_TIME("stream_wait_event_call_us", MICRO(cudaStreamWaitEvent(calls->streams[1], event, 0)));
    PUT_TIME("launch_and_stream_wait_us", launch_in(micro, calls->empty, stream, 1),
             MICRO(cudaStreamSynchronize(stream)));
    PUT_TIME("launch_and_event_wait_us", launch_in(micro, calls->empty, stream, 1),
             MICRO(cudaEventRecord(event, stream)), MICRO(cudaEventSynchronize(event)));
    micro_put(micro, "events_around_nothing_us", MEDIAN(SAMPLES, between_events_us(calls, 0)));
    micro_put(micro, "events_around_launch_us", MEDIAN(SAMPLES, between_events_us(calls, 1)));
    micro_put(micro, "queued_events_around_nothing_us",
              MEDIAN(SAMPLES, queued_between_events_us(calls, 0)));
    micro_put(micro, "queued_events_around_launch_us",
              MEDIAN(SAMPLES, queued_between_events_us(calls, 1)));
    PUT_TIME("event_elapsed_us", MICRO(cudaEventElapsedTime(&elapsed_ms, event, calls->events[1])));

    cudaEvent_t events[SAMPLES] = {0};
    cudaStream_t streams[SAMPLES] = {0};
    PUT_TIME("event_create_us", MICRO(cudaEventCreate(&events[sample])));
    PUT_TIME("event_destroy_us", MICRO(cudaEventDestroy(events[sample])));
    PUT_TIME("stream_create_us", MICRO(cudaStreamCreate(&streams[sample])));
    PUT_TIME("stream_destroy_us", MICRO(cudaStreamDestroy(streams[sample])));
}

// Launches that take turns between two streams, each waiting for the other's by an event.
static void alternate_by_events(MicroCalls *calls) {
    Micro *micro = calls->micro;
    for (int i = 0; i < IN_A_ROW; i++) {
        launch_in(micro, calls->spin, calls->streams[i % 2], 1);
        MICRO(cudaEventRecord(calls->events[0], calls->streams[i % 2]));
        MICRO(cudaStreamWaitEvent(calls->streams[1 - i % 2], calls->events[0], 0));
    }
    MICRO(cudaDeviceSynchronize());
}

// The same where one is the default stream, which waits by itself.
static void alternate_with_default(MicroCalls *calls) {
    Micro *micro = calls->micro;
    for (int i = 0; i < IN_A_ROW; i++)
        launch_in(micro, calls->spin, i % 2 ? calls->streams[0] : NULL, 1);
    MICRO(cudaDeviceSynchronize());
}

static void alternate_with_copies(MicroCalls *calls, void *pinned) {
    Micro *micro = calls->micro;
    for (int i = 0; i < IN_A_ROW; i++) {
        launch_in(micro, calls->spin, calls->streams[0], 1);
        MICRO(cudaMemcpyAsync(micro->data, pinned, 4, cudaMemcpyHostToDevice, calls->streams[0]));
    }
    MICRO(cudaDeviceSynchronize());
}

static double run_graph_us(Micro *micro, cudaGraphExec_t graph, cudaStream_t stream) {
    return TIME_US(MICRO(cudaGraphLaunch(graph, stream)), MICRO(cudaDeviceSynchronize()));
}

static void measure_graph(MicroCalls *calls, int nodes) {
    enum { CAPTURE, INSTANTIATE, FIRST, CALL, DONE, DESTROY, FIGURES };
    static const char *const names[FIGURES] = {
        "graph_capture_us_by_nodes",     "graph_instantiate_us_by_nodes",
        "graph_first_done_us_by_nodes",  "graph_launch_call_us_by_nodes",
        "graph_launch_done_us_by_nodes", "graph_destroy_us_by_nodes"};
    Micro *micro = calls->micro;
    cudaStream_t stream = calls->streams[0];
    double figures[FIGURES][FEW_SAMPLES];
    for (int i = 0; i < FEW_SAMPLES; i++) {
        cudaGraph_t graph = NULL;
        cudaGraphExec_t ready = NULL;
        figures[CAPTURE][i] =
            TIME_US(MICRO(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed)),
                    launch_in(micro, calls->empty, stream, nodes),
                    MICRO(cudaStreamEndCapture(stream, &graph)));
        figures[INSTANTIATE][i] = TIME_US(MICRO(cudaGraphInstantiateWithFlags(&ready, graph, 0)));
        figures[FIRST][i] = run_graph_us(micro, ready, stream);
        figures[CALL][i] = MEDIAN(3, TIME_US(MICRO(cudaGraphLaunch(ready, stream))));
        figures[DONE][i] = MEDIAN(3, run_graph_us(micro, ready, stream));
        figures[DESTROY][i] =
            TIME_US(MICRO(cudaGraphExecDestroy(ready)), MICRO(cudaGraphDestroy(graph)));
    }
    for (int figure = 0; figure < FIGURES; figure++)
        micro_put_rung(micro, names[figure], nodes, micro_median(figures[figure], FEW_SAMPLES));
}

static double spins_in_a_graph_us(MicroCalls *calls) {
    Micro *micro = calls->micro;
    cudaStream_t stream = calls->streams[0];
    cudaGraph_t graph = NULL;
    cudaGraphExec_t ready = NULL;
    MICRO(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    launch_in(micro, calls->spin, stream, IN_A_ROW);
    MICRO(cudaStreamEndCapture(stream, &graph));
    MICRO(cudaGraphInstantiateWithFlags(&ready, graph, 0));
    return MEDIAN(FEW_SAMPLES, run_graph_us(micro, ready, stream));
}

// From the start of a launch call until the host sees what the kernel wrote to pinned memory.
static double launch_delay_us(Micro *micro, int *pinned) {
    enum { PATIENCE_MS = 100 };
    MicroLaunch signal = {micro_function(micro, "one_store"), 1, 1};
    signal.arguments = (MicroArguments){.data = (char *)pinned, .offset = 1};
    g_atomic_int_set(pinned, 0);
    gint64 start = clock_ns();
    micro_launch(micro, &signal);
    while (!g_atomic_int_get(pinned) && clock_ms_since(start) < PATIENCE_MS) continue;
    return 1e3 * clock_ms_since(start);
}

// A gap is what a row of launches takes on the host's clock, less their busy time.
static void measure_gaps(MicroCalls *calls) {
    Micro *micro = calls->micro;
    void *pinned = NULL;
    if (!MICRO(cudaMallocHost(&pinned, sizeof(int)))) return;
    micro_put(micro, "launch_delay_us", MEDIAN(SAMPLES, launch_delay_us(micro, pinned)));
    double alone = MEDIAN(SAMPLES, TIME_US(launch_and_wait(micro, calls->spin, NULL, 1)));
    double in_a_row =
        MEDIAN(FEW_SAMPLES, TIME_US(launch_and_wait(micro, calls->spin, NULL, IN_A_ROW)));
    double by_events = MEDIAN(FEW_SAMPLES, TIME_US(alternate_by_events(calls)));
    double by_default = MEDIAN(FEW_SAMPLES, TIME_US(alternate_with_default(calls)));
    double with_copies = MEDIAN(FEW_SAMPLES, TIME_US(alternate_with_copies(calls, pinned)));
    double in_a_graph = spins_in_a_graph_us(calls);
    micro_start_tracing(micro);
    double busy = micro_busy_us(micro, &calls->spin);
    micro_put(micro, "launch_and_wait_beyond_busy_us", alone - busy);
    micro_put(micro, "launch_gap_us", in_a_row / IN_A_ROW - busy);
    micro_put(micro, "gap_across_streams_us", by_events / IN_A_ROW - busy);
    micro_put(micro, "gap_across_default_stream_us", by_default / IN_A_ROW - busy);
    micro_put(micro, "gap_with_tiny_copy_us", with_copies / IN_A_ROW - busy);
    micro_put(micro, "graph_node_gap_us", in_a_graph / IN_A_ROW - busy);
}

void micro_measure_calls(Micro *micro) {
    micro_compile(micro, (const char *const[]){NULL});
    micro_load(micro);
    MicroCalls calls = {micro,
                        {micro_function(micro, "nothing"), 1, 32},
                        {micro_function(micro, "spin"), 1, 32, 0, {.rounds = SPIN_CYCLES}}};
    for (int i = 0; i < 2; i++) {
        MICRO(cudaStreamCreate(&calls.streams[i]));
        MICRO(cudaEventCreate(&calls.events[i]));
    }
    measure_launches(&calls);
    measure_waits(&calls);
    for (int nodes = 1; nodes <= 1000; nodes *= 10) measure_graph(&calls, nodes);
    measure_gaps(&calls);
}

static void use_once(Micro *micro, const char *name, const char *kernel) {
    micro_put(micro, name,
              TIME_US(launch_and_wait(micro, (MicroLaunch){micro_function(micro, kernel), 1, 32},
                                      NULL, 1)));
}

void micro_measure_first_use(Micro *micro) {
    Gpu *gpu = micro->gpu;
    micro_put(micro, "driver_start_us", (double)gpu->driver_ns / 1e3);
    micro_put(micro, "context_start_us", (double)gpu->context_ns / 1e3);
    micro_compile(micro, (const char *const[]){NULL});
    const void *plain = g_bytes_get_data(micro->cubin, NULL);
    g_autofree char *host = memset(g_malloc(MIB), 1, MIB);
    cudaStream_t stream = NULL;
    micro_put(micro, "first_malloc_us", TIME_US(MICRO(cudaMalloc((void **)&micro->data, MIB))));
    micro_put(micro, "first_copy_in_of_1_mib_us",
              TIME_US(MICRO(cudaMemcpy(micro->data, host, MIB, cudaMemcpyHostToDevice)),
                      MICRO(cudaDeviceSynchronize())));
    micro_put(micro, "module_load_us",
              TIME_US(MICRO(gpu->driver.load_module(&micro->module, plain))));
    use_once(micro, "first_launch_and_wait_us", "one_store");
    use_once(micro, "second_kernel_and_wait_us", "one_copy");
    micro_put(micro, "first_copy_out_of_1_mib_us",
              TIME_US(MICRO(cudaMemcpy(host, micro->data, MIB, cudaMemcpyDeviceToHost))));
    micro_put(micro, "first_memset_us",
              TIME_US(MICRO(cudaMemset(micro->data, 0, 4)), MICRO(cudaDeviceSynchronize())));
    micro_put(micro, "first_stream_create_us", TIME_US(MICRO(cudaStreamCreate(&stream))));

    g_bytes_unref(micro->cubin);
    micro_compile(micro, (const char *const[]){"printing.cu", NULL});
    const void *printing = g_bytes_get_data(micro->cubin, NULL);
    micro_put(micro, "printing_module_load_us",
              TIME_US(MICRO(gpu->driver.load_module(&micro->module, printing))));
    use_once(micro, "first_printing_launch_and_wait_us", "prints_nothing");
}
