#include "worker/program/estimated.h"

#include "model/route/kernel_times.h"
#include "worker/program/memory.h"
#include "worker/program/stopwatches.h"
#include "worker/program/written.h"
#include "worker/program/written_plan.h"

#include "worker/program/between.h"
#include <math.h>
#include <string.h>

enum {
    NOTABLE_HOST_NS = 20000,      // A shorter gap between calls is mostly the cost of logging them.
    SHARED_BLOCK_BYTES = 2 * MIB, // Smaller allocations share one of this size.
};

typedef struct {
    const History *history;
    const CardProfile *card;
    KernelTimes kernels;
    gint64 *logged;      // For each site, its calls so far.
    GHashTable *touched; // Of the host's addresses that a copy has used.
    int small_allocations;
    int captured_nodes; // Since a capture began.
    bool has_driver, has_allocated, has_stream;
} LogRoute;

static double figure(const LogRoute *route, const char *name, double x) {
    return card_route(route->card, name, x);
}

static RouteCall allocating_call(LogRoute *route, const Call *call) {
    double bytes = (double)call->log.bytes;
    RouteCall made = {.call_us = figure(route, "malloc_us_by_bytes", bytes)};
    bool shares = bytes < SHARED_BLOCK_BYTES && route->small_allocations++ > 0;
    if (shares || call_takes(call, 'q'))
        made.call_us = figure(route, "malloc_beside_another_us", 0);
    if (!route->has_allocated) made.once_us = figure(route, "first_malloc_us", 0) - made.call_us;
    route->has_allocated = true;
    return made;
}

static RouteCall freeing_call(LogRoute *route, const Call *call) {
    const ProgramAllocation *freed = history_allocation(route->history, call->target);
    if (!freed) return (RouteCall){ROUTE_HOST};
    double bytes = (double)freed->bytes;
    if (freed->kind == CALL_PIN)
        return (RouteCall){.call_us = figure(route, "free_host_us_by_bytes", bytes)};
    bool shares = bytes < SHARED_BLOCK_BYTES && --route->small_allocations > 0;
    if (shares || call_takes(call, 'q'))
        return (RouteCall){.call_us = figure(route, "free_beside_another_us", 0)};
    return (RouteCall){.call_us = figure(route, "free_us_by_bytes", bytes)};
}

static RouteCall transfer_call(LogRoute *route, const Call *call) {
    RouteCall made = {ROUTE_TRANSFER, .transfer = memory_transfer_of(route->history, call),
                      .is_memset = call->op == OP_MEMSET};
    const guint64 *host = call->op == OP_COPY_IN ? &call->log.source : &call->log.target;
    bool is_new = g_hash_table_add(route->touched, (void *)host);
    made.may_fault = is_new && made.transfer.to == MEMORY_PAGEABLE;
    return made;
}

static Index3 extents_of(const guint32 *extents) {
    return (Index3){(int)MIN(extents[0], G_MAXINT), (int)MIN(extents[1], G_MAXINT),
                    (int)MIN(extents[2], G_MAXINT)};
}

static RouteCall working_call(LogRoute *route, const Call *call) {
    if (call->kind == CALL_GRAPH) return (RouteCall){ROUTE_GRAPH, .nodes = 1};
    if (call->op == OP_LIBRARY) return (RouteCall){ROUTE_LAUNCH};
    if (call->op != OP_LAUNCH) return transfer_call(route, call);
    const Kernel *kernel = call->site->kernel;
    return (RouteCall){ROUTE_LAUNCH,
                       .kernel = kernel_times_take(&route->kernels, kernel->name,
                                                   extents_of(call->log.grid),
                                                   extents_of(call->log.block), 0),
                       .kernel_name = kernel->name, .prints = kernel->prints};
}

// The rest, by the start of their names.
static RouteCall other_call(LogRoute *route, const Call *call) {
    static const char *const costs[][2] = {
        {"cudaStreamCreate", "stream_create_us"},
        {"cudaStreamDestroy", "stream_destroy_us"},
        {"cudaStreamWaitEvent", "stream_wait_event_call_us"},
        {"cudaStreamQuery", "stream_query_us"},
        {"cudaEventCreate", "event_create_us"},
        {"cudaEventDestroy", "event_destroy_us"},
        {"cudaEventQuery", "event_query_us"},
        {"cudaEventElapsedTime", "event_elapsed_us"},
        {"cudaStreamEndCapture", "graph_capture_us_by_nodes"},
        {"cudaGraphInstantiate", "graph_instantiate_us_by_nodes"},
        {"cudaGraphExecDestroy", "graph_destroy_us_by_nodes"},
    };
    RouteCall made = {ROUTE_HOST};
    for (size_t i = 0; i < G_N_ELEMENTS(costs); i++) {
        if (g_str_has_prefix(call->site->spelling, costs[i][0]))
            made.call_us = figure(route, costs[i][1], route->captured_nodes);
    }
    if (call_takes(call, 'Q') && !route->has_stream)
        made.once_us = figure(route, "first_stream_create_us", 0) - made.call_us;
    route->has_stream |= call_takes(call, 'Q');
    return made;
}

static RouteCall call_of(LogRoute *route, const Call *call) {
    if (call->kind == CALL_BEGIN_CAPTURE) route->captured_nodes = 0;
    route->captured_nodes += call->log.capturing && call->kind == CALL_LAUNCH;
    if (call_is_wait(call))
        return (RouteCall){ROUTE_WAIT, .call_us = figure(route, "idle_device_wait_us", 0)};
    if (call->log.error || call->log.capturing) return other_call(route, call);
    if (call->works) return working_call(route, call);
    switch (call->kind) {
    case CALL_ALLOCATE:
    case CALL_MANAGE: return allocating_call(route, call);
    case CALL_PIN:
        return (RouteCall){.call_us =
                               figure(route, "malloc_host_us_by_bytes", (double)call->log.bytes)};
    case CALL_FREE:
    case CALL_UNPIN: return freeing_call(route, call);
    case CALL_RECORD: return (RouteCall){ROUTE_EVENT};
    default: return other_call(route, call);
    }
}

static double start_up_us(LogRoute *route, const Call *call) {
    if (!call->starts_up) return 0;
    double cost_us = route->has_driver ? 0 : figure(route, "driver_start_us", 0);
    route->has_driver = true;
    return call_needs_context(call) ? cost_us + figure(route, "context_start_us", 0) : cost_us;
}

// For a site's last call in the log, how many more it had.
static gint64 count_unlogged(LogRoute *route, const Call *call) {
    gint64 logged = ++route->logged[call->site - route->history->sites];
    return logged == LOG_CALLS_A_SITE ? MAX((gint64)call->site->log.count - logged, 0) : 0;
}

static void fill_graphs(const LogRoute *route, RouteCall *calls) {
    const History *history = route->history;
    gint64 launches = 0;
    int nodes = 1;
    for (int i = 0; i < history->call_count; i++) {
        if (calls[i].kind == ROUTE_GRAPH) launches += 1 + calls[i].repeats;
    }
    if (!launches || !history_has_plain_graph(history)) return;
    KernelTime time = kernel_times_of_graph(&route->kernels, launches, &nodes);
    double upload_us = figure(route, "graph_first_done_us_by_nodes", nodes) -
                       figure(route, "graph_launch_done_us_by_nodes", nodes);
    for (int i = 0; i < history->call_count; i++) {
        if (calls[i].kind != ROUTE_GRAPH) continue;
        calls[i].kernel = time;
        calls[i].nodes = nodes;
        calls[i].once_us = upload_us;
        upload_us = 0;
    }
}

static gint64 notable_gap_ns(const Call *call) {
    gint64 gap_ns = call->log.start_ns - call[-1].log.end_ns;
    return gap_ns >= NOTABLE_HOST_NS ? gap_ns : 0;
}

// A gap that a loop has in hardly any of its rounds is this machine's scheduler, and not its code.
static void add_host_code(const History *history, RouteCall *calls) {
    enum { RARE = 20 };
    g_autofree gint64 *gaps = g_new0(gint64, (gsize)history->site_count + 1);
    for (const Call *call = history->calls + 1; call < history->calls + history->call_count; call++)
        gaps[call->site - history->sites] += notable_gap_ns(call) > 0;
    for (int i = 1; i < history->call_count; i++) {
        const Call *call = &history->calls[i];
        gint64 rounds = (gint64)MIN(call->site->log.count, LOG_CALLS_A_SITE);
        bool is_rare =
            i != call->site->first_call && RARE * gaps[call->site - history->sites] < rounds;
        // After a loop that the log cut short, the gap holds the stand-in's own time.
        if (!is_rare && !calls[i - 1].repeats)
            calls[i].host_code_us = (double)notable_gap_ns(call) / 1e3;
    }
}

static RouteCall *calls_of(LogRoute *route) {
    const History *history = route->history;
    RouteCall *calls = g_new0(RouteCall, (gsize)history->call_count + 1);
    for (int i = 0; i < history->call_count; i++) {
        const Call *call = &history->calls[i];
        calls[i] = call_of(route, call);
        calls[i].once_us = fmax(calls[i].once_us, 0) + start_up_us(route, call);
        calls[i].repeats = count_unlogged(route, call);
    }
    add_host_code(history, calls);
    fill_graphs(route, calls);
    return calls;
}

// ---- The log that a card would have left ----

static gint64 in_ns(double us) {
    return 1 + llround(fmin(1e3 * us, 1e18)); // A time of 0 stands for none.
}

static void time_call(History *timed, Call *call, RouteTiming timing, gint64 repeats) {
    Site *site = &timed->sites[call->site - timed->sites];
    call->log.start_ns = call->log.reading_ns = in_ns(timing.call_start_us);
    call->log.end_ns = timed->end_ns = in_ns(timing.call_end_us);
    site->log.call_ns += call_ns(call);
    if (call->kind == CALL_RECORD) call->work_end_ns = in_ns(timing.work_end_us);
    if (!call->works || call->log.error) return;
    call->work_start_ns = in_ns(timing.work_start_us);
    call->work_end_ns = in_ns(timing.work_end_us);
    call->busy_ns = call->work_end_ns - call->work_start_ns;
    site->log.busy_ns += (1 + repeats) * call->busy_ns;
    LogWork work = {call->log.site, (int)(call - timed->calls), call->work_start_ns,
                    call->work_end_ns};
    g_array_append_val(timed->works, work);
}

static void read_events(History *timed) {
    g_autoptr(GHashTable) records = g_hash_table_new(g_int64_hash, g_int64_equal);
    FOR_EACH_CALL(call, timed) {
        if (call->kind == CALL_RECORD) g_hash_table_insert(records, &call->log.event, call);
        if (call->kind != CALL_ELAPSED) continue;
        const Call *start = g_hash_table_lookup(records, &call->log.event);
        const Call *stop = g_hash_table_lookup(records, &call->log.other_event);
        if (start && stop) call->log.reading_ns = stop->work_end_ns - start->work_end_ns;
    }
}

// It has sites, calls and works of its own, and borrows the rest.
static History timed_history(const History *history, Route route, RouteSide side) {
    g_autofree RouteTiming *timings = route_walk(route, side);
    History timed = *history;
    timed.sites = g_memdup2(history->sites, ((gsize)history->site_count + 1) * sizeof(Site));
    timed.calls = g_memdup2(history->calls, ((gsize)history->call_count + 1) * sizeof(Call));
    timed.works = g_array_new(false, false, sizeof(LogWork));
    timed.start_ns = 0;
    timed.traced = true;
    for (int i = 0; i <= timed.site_count; i++)
        timed.sites[i].log.call_ns = timed.sites[i].log.busy_ns = 0;
    for (int i = 0; i < timed.call_count; i++) {
        timed.calls[i].site = &timed.sites[history->calls[i].site - history->sites];
        time_call(&timed, &timed.calls[i], timings[i], route.calls[i].repeats);
    }
    read_events(&timed);
    return timed;
}

static json_t *side_json(const History *timed, const Sources *sources, const Plan *plan) {
    g_auto(Times) times = {0}, beside = {0};
    g_auto(Capture) capture;
    capture_init(&capture);
    written_add_calls(&times, timed, plan);
    written_add_trace(&times, timed, plan);
    written_list_calls(&capture, timed, timed);
    stopwatches_explain(&capture, timed, timed, sources);
    CallCosts costs = between_explain(&capture, timed, timed, sources);
    between_add_bars(&times, costs.as_written);
    between_lengthen_route(&times, costs.as_written);
    between_add_bars(&beside, costs.beside_replay);
    json_t *json = json_object();
    times_write(&times, json);
    times_write(&beside, json_member(json, "beside_replay", json_object));
    capture_write(&capture, json);
    return json;
}

static bool has_one_thread(const History *history) {
    const Call *first = NULL;
    FOR_EACH_CALL(call, history) {
        if (!call->works) continue;
        if (!first) first = call;
        if (call->log.thread != first->log.thread) return false;
    }
    return true;
}

static bool manages_memory(const History *history) {
    FOR_EACH_CALL(call, history) {
        if (call->kind == CALL_MANAGE) return true;
    }
    return false;
}

json_t *estimated_program(const History *history, const Sources *sources,
                          const Inspection *inspection, const CardProfile *card, Plan **plan) {
    if (!history->call_count || !has_one_thread(history)) return NULL;
    g_autofree gint64 *logged = g_new0(gint64, (gsize)history->site_count + 1);
    g_autoptr(GHashTable) touched = g_hash_table_new(g_int64_hash, g_int64_equal);
    LogRoute log = {history, card, kernel_times_new(inspection, card), logged, touched};
    g_autofree RouteCall *calls = calls_of(&log);
    kernel_times_clear(&log.kernels);
    Route route = {card, history->order, calls, history->call_count, .is_new_process = true};
    g_autoptr(json_t) sides = json_array();
    for (RouteSide side = 0; side < SIDE_COUNT; side++) {
        History timed = timed_history(history, route, side);
        if (side == SIDE_LIKELY) *plan = written_plan(&timed, sources, true, NULL);
        if (*plan) json_array_append_new(sides, side_json(&timed, sources, *plan));
        g_free(timed.sites);
        g_free(timed.calls);
        g_array_unref(timed.works);
    }
    if (!*plan) return NULL;
    return json_pack("{s:O, s:b}", "sides", sides, "managed", manages_memory(history));
}
