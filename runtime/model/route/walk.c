#include "model/route/walk.h"

#include "base/bounds.h"

#include <math.h>

// A profile holds one machine's CPU and memory as well as its card. On another, these costs may be
// this many times larger or smaller.
static const double CALL_DOUBT = 1.3, PAGEABLE_DOUBT = 1.5, ONCE_DOUBT = 2;
static const double PROBE_US = 1e6;
// The sizes at which the profile's copies in a row, and its last launch after a copy, were taken.
enum { ROW_BYTES = 256, MOST_EVICTING_BYTES = 64 * MIB };

typedef enum { ENGINE_KERNELS, ENGINE_IN, ENGINE_OUT, ENGINE_COUNT } CardEngine;

typedef struct {
    double start_us, end_us;
} Booking;

// The profile's small costs, on one side.
typedef struct {
    double launch, launch_in_a_row, record;
    double delay, event_delay, graph_delay; // From the start of a call until the card begins on it.
    double wake;                            // From the end of work until a wait for it returns.
    double stamp;                           // That an event holds its stream.
    double gap, event_gap, copy_gap, node_gap, default_stream_gap;
} SmallCosts;

typedef struct {
    Route route;
    RouteSide side;
    SmallCosts us;
    RouteTiming *timings;
    double now_us;
    double *awaited_us; // For each call, the end of the last work that it waits for.
    double staged_us;   // The end of the last copy that returned with bytes still under way.
    GPtrArray *streams; // For each, an array of the indices of what it has queued.
    GArray *active;     // Of StreamId: those that may still hold something up.
    GArray *bookings[ENGINE_COUNT];
    GArray *launches;      // Their indices, for the length of the queue.
    double evicting_bytes; // That the CPU has copied since the last launch.
    GHashTable *used;      // The kernels, and the profile's figures, that have had their first use.
    double touched_shares[2]; // Of the driver's buffers for copies in, and out.
    bool has_module;
    int graph; // The last.
} RouteWalk;

static double on_side(RouteSide side, double doubt) {
    if (side == SIDE_LOW) return 1 / doubt;
    return side == SIDE_HIGH ? doubt : 1;
}

double route_once_factor(RouteSide side) {
    return on_side(side, ONCE_DOUBT);
}

static double figure(const RouteWalk *walk, const char *name, double x) {
    return card_route(walk->route.card, name, x);
}

static double call_figure(const RouteWalk *walk, const char *name, double x) {
    return on_side(walk->side, CALL_DOUBT) * figure(walk, name, x);
}

// Each is solved from the microbenchmark that holds it, so that the walk reproduces that benchmark.
static SmallCosts costs_of(const RouteWalk *walk) {
    double empty = on_side(walk->side, CALL_DOUBT) * walk->route.card->launch_us;
    double round_trip = call_figure(walk, "launch_and_wait_beyond_busy_us", 0);
    SmallCosts us = {.launch = call_figure(walk, "launch_call_us", 0),
                     .launch_in_a_row = call_figure(walk, "launch_call_in_a_row_us", 0),
                     .record = call_figure(walk, "event_record_us", 0),
                     .stamp = call_figure(walk, "queued_events_around_nothing_us", 0),
                     .gap = call_figure(walk, "launch_gap_us", 0),
                     .node_gap = call_figure(walk, "graph_node_gap_us", 0),
                     .default_stream_gap = call_figure(walk, "gap_across_default_stream_us", 0)};
    us.delay = CLAMP(call_figure(walk, "launch_delay_us", 0) - empty, 0, round_trip);
    us.wake = round_trip - us.delay;
    double queued = call_figure(walk, "queued_events_around_launch_us", 0);
    us.event_gap = fmax(queued - empty - us.stamp, 0) / 2;
    double idle = call_figure(walk, "events_around_launch_us", 0);
    us.event_delay = fmax(us.record + us.delay + empty + us.event_gap - idle, 0);
    double tiny_copy = call_figure(walk, "in_pinned_busy_us_by_bytes", 0);
    us.copy_gap = fmax(call_figure(walk, "gap_with_tiny_copy_us", 0) - tiny_copy, 0) / 2;
    double one_node = call_figure(walk, "graph_launch_done_us_by_nodes", 1);
    us.graph_delay = fmax(one_node - empty - us.wake, 0);
    return us;
}

// ---- Transfers' figures ----

static const char *way_of(const RouteCall *call) {
    Transfer transfer = call->transfer;
    if (call->is_memset) return "memset";
    if (transfer.from == MEMORY_PAGEABLE) return "in_pageable";
    if (transfer.to == MEMORY_PAGEABLE) return "out_pageable";
    if (transfer.from == MEMORY_PINNED) return "in_pinned";
    return transfer.to == MEMORY_PINNED ? "out_pinned" : "on_device";
}

static bool is_pageable(Transfer transfer) {
    return transfer.from == MEMORY_PAGEABLE || transfer.to == MEMORY_PAGEABLE;
}

static double transfer_figure(const RouteWalk *walk, const RouteCall *call, bool async,
                              const char *what, double bytes) {
    char name[64];
    g_snprintf(name, sizeof name, "%s%s_%s", way_of(call), async ? "_async" : "", what);
    double doubt = bytes < MIB ? CALL_DOUBT : 1 + walk->route.card->error;
    if (is_pageable(call->transfer)) doubt = PAGEABLE_DOUBT;
    return on_side(walk->side, doubt) * figure(walk, name, bytes);
}

static CardEngine engine_of(const RouteWalk *walk, const RouteCall *call) {
    if (g_str_has_prefix(way_of(call), "in_")) return ENGINE_IN;
    if (!g_str_has_prefix(way_of(call), "out_")) return ENGINE_KERNELS;
    return figure(walk, "copy_engines", 0) > 1 ? ENGINE_OUT : ENGINE_IN;
}

static bool is_same_way(const RouteCall *a, const RouteCall *b) {
    return a->kind == ROUTE_TRANSFER && b->kind == ROUTE_TRANSFER &&
           g_str_equal(way_of(a), way_of(b));
}

// ---- Order ----

static StreamId stream_of(const RouteWalk *walk, int index) {
    return stream_order_stream(walk->route.order, (Serial)index + 1);
}

// How long the card idles between two pieces of work, when the second is already waiting.
static double gap_us(const RouteWalk *walk, int earlier, int later) {
    const RouteCall *first = &walk->route.calls[earlier], *second = &walk->route.calls[later];
    if (second->kind <= ROUTE_WAIT) return 0;
    if (first->kind == ROUTE_EVENT && second->kind == ROUTE_EVENT) return 0;
    if (first->kind == ROUTE_EVENT || second->kind == ROUTE_EVENT) return walk->us.event_gap;
    if (second->kind == ROUTE_NODE && earlier > walk->graph) return walk->us.node_gap;
    if (is_same_way(first, second) && second->transfer.async) {
        double cadence = transfer_figure(walk, second, true, "in_a_row_us", 0);
        double busy = transfer_figure(walk, second, false, "busy_us_by_bytes", ROW_BYTES);
        return fmin(fmax(cadence - busy, 0), 2 * walk->us.copy_gap);
    }
    if (first->kind == ROUTE_TRANSFER || second->kind == ROUTE_TRANSFER) return walk->us.copy_gap;
    if (stream_of(walk, earlier) != stream_of(walk, later)) return walk->us.default_stream_gap;
    return walk->us.gap;
}

// The last of a stream's work that must end before this call's starts, or -1.
static int last_preceding(const RouteWalk *walk, const GArray *queued, int index) {
    guint low = 0, high = queued->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        Serial serial = (Serial)g_array_index(queued, int, middle) + 1;
        if (stream_order_precedes(walk->route.order, serial, (Serial)index + 1)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low ? g_array_index(queued, int, low - 1) : -1;
}

static double ready_us(RouteWalk *walk, int index) {
    double ready = 0;
    for (guint i = walk->active->len; i-- > 0;) {
        const GArray *queued = walk->streams->pdata[g_array_index(walk->active, StreamId, i)];
        int before = last_preceding(walk, queued, index);
        if (before < 0) continue;
        ready = fmax(ready, walk->timings[before].work_end_us + gap_us(walk, before, index));
    }
    return ready;
}

static void retire_idle_streams(RouteWalk *walk) {
    for (guint i = walk->active->len; i-- > 0;) {
        GArray *queued = walk->streams->pdata[g_array_index(walk->active, StreamId, i)];
        int last = g_array_index(queued, int, queued->len - 1);
        if (walk->timings[last].work_end_us > walk->now_us) continue;
        g_array_set_size(queued, 0);
        g_array_remove_index_fast(walk->active, i);
    }
}

static void enqueue(RouteWalk *walk, int index) {
    StreamId stream = stream_of(walk, index);
    while (walk->streams->len <= stream)
        g_ptr_array_add(walk->streams, g_array_new(false, false, sizeof(int)));
    GArray *queued = walk->streams->pdata[stream];
    if (!queued->len) g_array_append_val(walk->active, stream);
    g_array_append_val(queued, index);
    Serial waiter = stream_order_waited_at(walk->route.order, (Serial)index + 1);
    if (!waiter) return;
    double *awaited = &walk->awaited_us[waiter - 1];
    *awaited = fmax(*awaited, walk->timings[index].work_end_us);
}

// ---- Engines ----

static guint first_booking_after(const GArray *bookings, double time_us) {
    guint place = bookings->len;
    while (place > 0 && g_array_index(bookings, Booking, place - 1).end_us > time_us) place--;
    return place;
}

// Takes the engine's first free stretch that is long enough, and returns its start.
static double book(RouteWalk *walk, CardEngine engine, double ready, double length_us) {
    GArray *bookings = walk->bookings[engine];
    guint place = first_booking_after(bookings, ready);
    for (; place < bookings->len; place++) {
        Booking next = g_array_index(bookings, Booking, place);
        if (ready + length_us <= next.start_us) break;
        ready = next.end_us;
    }
    Booking booking = {ready, ready + length_us};
    g_array_insert_val(bookings, place, booking);
    return ready;
}

// The bus is a little slower in both directions at once.
static double duplex_factor(const RouteWalk *walk, CardEngine engine, double start_us,
                            double bytes) {
    if (engine == ENGINE_KERNELS || bytes < MIB) return 1;
    const GArray *other = walk->bookings[engine == ENGINE_IN ? ENGINE_OUT : ENGINE_IN];
    guint place = first_booking_after(other, start_us);
    if (place == other->len || g_array_index(other, Booking, place).start_us > start_us) return 1;
    double alone = figure(walk, "out_pinned_async_done_us_by_bytes", bytes);
    return fmax(figure(walk, "in_and_out_done_us_by_bytes", bytes) / fmax(alone, 1), 1);
}

// ---- First use ----

static bool is_first_use(RouteWalk *walk, const char *name) {
    return walk->route.is_new_process && name && g_hash_table_add(walk->used, (char *)name);
}

static void pay_once(RouteWalk *walk, double cost_us) {
    walk->now_us += route_once_factor(walk->side) * fmax(cost_us, 0);
}

// The profile has a first copy of 1 MiB, which touches that much of the driver's buffer. A smaller
// one pays for its own part, or at worst for all.
static void pay_first_transfer(RouteWalk *walk, const RouteCall *call) {
    if (call->is_memset && is_first_use(walk, "first_memset_us"))
        pay_once(walk,
                 figure(walk, "first_memset_us", 0) - figure(walk, "memset_done_us_by_bytes", 0));
    if (!walk->route.is_new_process || !is_pageable(call->transfer)) return;
    bool goes_out = call->transfer.to == MEMORY_PAGEABLE;
    double first =
        figure(walk, goes_out ? "first_copy_out_of_1_mib_us" : "first_copy_in_of_1_mib_us", 0);
    double usual = figure(
        walk, goes_out ? "out_pageable_done_us_by_bytes" : "in_pageable_done_us_by_bytes", MIB);
    double *touched = &walk->touched_shares[goes_out];
    double share = walk->side == SIDE_HIGH ? 1 : (double)call->transfer.bytes / MIB;
    share = fmin(share, 1 - *touched);
    *touched += share;
    pay_once(walk, share * (first - usual));
}

static void pay_first_launch(RouteWalk *walk, const RouteCall *call, RouteTiming *timing) {
    if (!is_first_use(walk, call->kernel_name)) return;
    const char *load = "module_load_us", *first = "first_launch_and_wait_us";
    if (call->prints && is_first_use(walk, "printing_module_load_us")) {
        load = "printing_module_load_us";
        first = "first_printing_launch_and_wait_us";
    } else if (walk->has_module) {
        load = NULL;
        first = "second_kernel_and_wait_us";
    }
    walk->has_module = true;
    if (load) timing->load_us = route_once_factor(walk->side) * figure(walk, load, 0);
    walk->now_us += timing->load_us;
    pay_once(walk, figure(walk, first, 0) - figure(walk, "launch_and_wait_us", 0));
}

// ---- Calls ----

// On an idle card it goes as the profile has it. Whatever holds its work up holds the call up too,
// if that is one that waits.
static void walk_transfer(RouteWalk *walk, int index) {
    const RouteCall *call = &walk->route.calls[index];
    RouteTiming *timing = &walk->timings[index];
    double bytes = (double)call->transfer.bytes;
    bool async = call->transfer.async;
    pay_first_transfer(walk, call);
    double call_us = transfer_figure(walk, call, async, "call_us_by_bytes", bytes);
    double done_us = transfer_figure(walk, call, async, "done_us_by_bytes", bytes);
    double busy_us = transfer_figure(walk, call, false, "busy_us_by_bytes", bytes);
    if (call->may_fault && walk->side == SIDE_HIGH) {
        double faults_us = fmax(figure(walk, "out_untouched_done_us_by_bytes", bytes) - done_us, 0);
        call_us += faults_us;
        done_us += faults_us;
        busy_us += faults_us;
    }
    busy_us = fmin(busy_us, done_us);
    TransferWait wait = transfer_wait(call->transfer);
    if (index > 0 && is_same_way(call - 1, call)) {
        double alone = transfer_figure(walk, call, async, "call_us_by_bytes", ROW_BYTES);
        double more = transfer_figure(walk, call, async, "in_a_row_us", 0) - alone;
        // An asynchronous row goes at the card's pace, which is its gap.
        call_us = fmax(call_us + (async ? fmin(more, 0) : more), 0);
    }
    double lead_us = fmax(done_us - walk->us.wake - busy_us, 0);
    // The CPU's part of a pageable copy comes before the card's on the way in, and after it on the
    // way out.
    if (call->transfer.to == MEMORY_PAGEABLE) lead_us = fmin(lead_us, walk->us.delay);
    double idle_start = walk->now_us + lead_us;
    double start = fmax(idle_start, ready_us(walk, index));
    CardEngine engine = engine_of(walk, call);
    busy_us *= duplex_factor(walk, engine, start, bytes);
    timing->work_start_us = book(walk, engine, start, busy_us);
    timing->work_end_us = timing->work_start_us + busy_us;
    walk->now_us += call_us;
    if (wait != TRANSFER_RETURNS_AT_ONCE) walk->now_us += timing->work_start_us - idle_start;
    if (wait == TRANSFER_WAITS_TO_END) walk->staged_us = fmax(walk->staged_us, timing->work_end_us);
    if (is_pageable(call->transfer)) walk->evicting_bytes += bytes;
}

static double kernel_us(const RouteWalk *walk, KernelTime kernel) {
    if (!kernel.is_known) return walk->side == SIDE_PROBE ? PROBE_US : walk->route.card->launch_us;
    if (walk->side == SIDE_LOW) return 1e3 * kernel.low_ms;
    return 1e3 * (walk->side == SIDE_HIGH ? kernel.high_ms : kernel.busy_ms);
}

// Kernels that each need a part of the card run side by side, until their parts add up to it.
static void run_kernel(RouteWalk *walk, int index, double arrival_us, double busy_us) {
    KernelTime kernel = walk->route.calls[index].kernel;
    RouteTiming *timing = &walk->timings[index];
    double ready = fmax(arrival_us, ready_us(walk, index));
    double booked_us = kernel.is_known ? kernel.card_share * busy_us : busy_us;
    double booked_end = book(walk, ENGINE_KERNELS, ready, booked_us) + booked_us;
    timing->work_end_us = fmax(ready + busy_us, booked_end);
    timing->work_start_us = timing->work_end_us - busy_us;
}

static void wait_for_room(RouteWalk *walk, int index) {
    guint length = (guint)CLAMP(figure(walk, "launch_queue_length", 0), 1, G_MAXINT);
    GArray *launches = walk->launches;
    if (launches->len >= length) {
        int oldest = g_array_index(launches, int, launches->len - length);
        walk->now_us = fmax(walk->now_us, walk->timings[oldest].work_end_us);
    }
    g_array_append_val(launches, index);
}

// A copy through the CPU pushes the driver's code out of its caches.
static void pay_for_eviction(RouteWalk *walk) {
    if (walk->evicting_bytes < MIB) return;
    double bytes = fmin(walk->evicting_bytes, MOST_EVICTING_BYTES);
    double after = call_figure(walk, "launch_and_wait_after_copy_us_by_bytes", bytes);
    walk->now_us += fmax(after - call_figure(walk, "launch_and_wait_us", 0), 0);
    walk->evicting_bytes = 0;
}

static void walk_launch(RouteWalk *walk, int index) {
    const RouteCall *call = &walk->route.calls[index];
    bool in_a_row = index > 0 && call[-1].kind == ROUTE_LAUNCH;
    pay_first_launch(walk, call, &walk->timings[index]);
    pay_for_eviction(walk);
    wait_for_room(walk, index);
    run_kernel(walk, index, walk->now_us + walk->us.delay, kernel_us(walk, call->kernel));
    walk->now_us += in_a_row ? walk->us.launch_in_a_row : walk->us.launch;
}

static void walk_graph(RouteWalk *walk, int index) {
    const RouteCall *call = &walk->route.calls[index];
    RouteTiming *timing = &walk->timings[index];
    pay_first_launch(walk, call, timing);
    pay_for_eviction(walk);
    walk->graph = index;
    timing->work_start_us = timing->work_end_us = walk->now_us + walk->us.graph_delay;
    walk->now_us += call_figure(walk, "graph_launch_call_us_by_nodes", call->nodes);
    if (stream_of(walk, index) == STREAM_HOST) return;
    double gaps_us = MAX(call->nodes - 1, 0) * walk->us.node_gap;
    run_kernel(walk, index, timing->work_start_us, kernel_us(walk, call->kernel) + gaps_us);
}

static void walk_event(RouteWalk *walk, int index) {
    RouteTiming *timing = &walk->timings[index];
    timing->work_start_us = fmax(walk->now_us + walk->us.event_delay, ready_us(walk, index));
    timing->work_end_us = timing->work_start_us + walk->us.stamp;
    walk->now_us += walk->us.record;
}

static void walk_host_call(RouteWalk *walk, int index) {
    RouteTiming *timing = &walk->timings[index];
    if (stream_of(walk, index) != STREAM_HOST)
        timing->work_start_us = timing->work_end_us = ready_us(walk, index);
}

static void finish_waiting(RouteWalk *walk, int index) {
    const RouteCall *call = &walk->route.calls[index];
    double own_us = on_side(walk->side, CALL_DOUBT) * call->call_us;
    double until = walk->awaited_us[index];
    if (call->kind == ROUTE_WAIT) until = fmax(until, walk->staged_us);
    double woken = until > 0 ? until + walk->us.wake : 0;
    // A free does its own work after its wait.
    if (call->kind == ROUTE_WAIT) {
        walk->now_us = fmax(walk->now_us + own_us, woken);
    } else {
        walk->now_us = fmax(walk->now_us, woken) + own_us;
    }
}

// By the end of a long loop, each round of a call takes as long as the last.
static void repeat_call(RouteWalk *walk, int index) {
    RouteTiming *timing = &walk->timings[index];
    double more_us =
        (double)walk->route.calls[index].repeats * (walk->now_us - timing->call_start_us);
    walk->now_us += more_us;
    timing->work_start_us += more_us;
    timing->work_end_us += more_us;
}

static void walk_call(RouteWalk *walk, int index) {
    const RouteCall *call = &walk->route.calls[index];
    RouteTiming *timing = &walk->timings[index];
    walk->now_us += call->host_code_us;
    timing->call_start_us = walk->now_us;
    pay_once(walk, call->once_us);
    switch (call->kind) {
    case ROUTE_HOST:
    case ROUTE_WAIT: walk_host_call(walk, index); break;
    case ROUTE_EVENT: walk_event(walk, index); break;
    case ROUTE_TRANSFER: walk_transfer(walk, index); break;
    case ROUTE_LAUNCH: walk_launch(walk, index); break;
    case ROUTE_GRAPH: walk_graph(walk, index); break;
    case ROUTE_NODE:
        run_kernel(walk, index, walk->timings[walk->graph].work_start_us,
                   kernel_us(walk, call->kernel));
        break;
    }
    if (stream_of(walk, index) != STREAM_HOST) enqueue(walk, index);
    if (call->kind != ROUTE_TRANSFER) finish_waiting(walk, index);
    repeat_call(walk, index);
    timing->call_end_us = walk->now_us;
    retire_idle_streams(walk);
}

RouteTiming *route_walk(Route route, RouteSide side) {
    g_autofree double *awaited_us = g_new0(double, (gsize)route.count + 1);
    g_autoptr(GPtrArray) streams = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) active = g_array_new(false, false, sizeof(StreamId));
    g_autoptr(GArray) launches = g_array_new(false, false, sizeof(int));
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
    RouteWalk walk = {route,
                      side,
                      .timings = g_new0(RouteTiming, (gsize)route.count + 1),
                      .awaited_us = awaited_us,
                      .streams = streams,
                      .active = active,
                      .launches = launches,
                      .used = used};
    walk.us = costs_of(&walk);
    for (CardEngine engine = 0; engine < ENGINE_COUNT; engine++)
        walk.bookings[engine] = g_array_new(false, false, sizeof(Booking));
    for (int index = 0; index < route.count; index++) walk_call(&walk, index);
    for (CardEngine engine = 0; engine < ENGINE_COUNT; engine++)
        g_array_unref(walk.bookings[engine]);
    return walk.timings;
}
