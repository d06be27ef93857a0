#include "model/route/plan_route.h"

#include "model/plan/waits.h"
#include "model/product/execution.h"
#include "model/product/traced_work.h"
#include "model/route/kernel_times.h"

#include <math.h>

typedef struct {
    const Plan *plan;
    const Report *report;
    const CardProfile *card;
    KernelTimes kernels;
    bool *is_cached; // For each buffer, whether this sample has brought it through L2.
} PlanRoute;

static Index3 extents_of(const gint64 *extents) {
    return (Index3){(int)MIN(extents[0], G_MAXINT), (int)MIN(extents[1], G_MAXINT),
                    (int)MIN(extents[2], G_MAXINT)};
}

// Of the data that a launch is given, the share that a flush has left out of L2.
static double cold_share(const PlanRoute *route, const Op *launch) {
    const Plan *plan = route->plan;
    double bytes = 0, cold_bytes = 0;
    for (int i = 0; plan->flush && i < launch->value_count; i++) {
        int buffer = launch->values[i].buffer;
        if (launch->values[i].kind != VALUE_BUFFER || !buffer_is_filled(plan, buffer)) continue;
        bytes += (double)buffer_bytes(&plan->buffers[buffer]);
        if (!route->is_cached[buffer]) cold_bytes += (double)buffer_bytes(&plan->buffers[buffer]);
    }
    return bytes > 0 ? cold_bytes / bytes : 0;
}

static void note_cached(PlanRoute *route, const Op *op) {
    for (int i = 0; op_traits(op->kind)->works && i < op->value_count; i++) {
        if (op->values[i].kind == VALUE_BUFFER) route->is_cached[op->values[i].buffer] = true;
    }
}

static RouteCall launch_call(PlanRoute *route, const Op *op) {
    const Kernel *kernel = report_kernel(route->report, op->name);
    return (RouteCall){ROUTE_LAUNCH,
                       .kernel = kernel_times_take(&route->kernels, op->name, extents_of(op->grid),
                                                   extents_of(op->block), cold_share(route, op)),
                       .kernel_name = op->name, .prints = kernel && kernel->prints};
}

// A script's graph is built at its first use.
static RouteCall graph_call(const PlanRoute *route, const Op *op) {
    const CardProfile *card = route->card;
    RouteCall call = {ROUTE_GRAPH, .kernel_name = op->body ? op[1].name : NULL, .nodes = op->body};
    if (!route->plan->cold) return call;
    call.once_us = card_route(card, "graph_capture_us_by_nodes", op->body) +
                   card_route(card, "graph_instantiate_us_by_nodes", op->body) +
                   card_route(card, "graph_first_done_us_by_nodes", op->body) -
                   card_route(card, "graph_launch_done_us_by_nodes", op->body);
    return call;
}

static RouteCall wait_call(const PlanRoute *route) {
    return (RouteCall){ROUTE_WAIT, .call_us = card_route(route->card, "idle_device_wait_us", 0)};
}

static RouteCall ordering_call(const PlanRoute *route, const Op *op) {
    switch (op_ordering(op)) {
    case ORDERING_RECORD: return (RouteCall){ROUTE_EVENT};
    case ORDERING_FOLLOW:
        return (RouteCall){.call_us = card_route(route->card, "stream_wait_event_call_us", 0)};
    case ORDERING_AWAIT_EVENT:
    case ORDERING_AWAIT_STREAM:
    case ORDERING_AWAIT_ALL: return wait_call(route);
    case ORDERING_NONE: break;
    }
    return (RouteCall){ROUTE_HOST};
}

static RouteCall call_of(PlanRoute *route, const Op *op) {
    switch (op->kind) {
    case OP_START:
    case OP_STOP: return (RouteCall){route->plan->events ? ROUTE_EVENT : ROUTE_HOST};
    case OP_WAIT:
    case OP_FREE: return wait_call(route);
    case OP_COPY_IN:
    case OP_COPY_OUT:
    case OP_COPY_DEVICE:
    case OP_MEMSET:
        return (RouteCall){ROUTE_TRANSFER, .transfer = op_transfer(route->plan, op),
                           .is_memset = op->kind == OP_MEMSET};
    case OP_LAUNCH: return launch_call(route, op);
    case OP_GRAPH: return graph_call(route, op);
    case OP_LIBRARY: return (RouteCall){json_flag(op->json, "graph") ? ROUTE_GRAPH : ROUTE_LAUNCH};
    case OP_CALL: return ordering_call(route, op);
    default: return (RouteCall){ROUTE_HOST};
    }
}

static void fill_programs_graphs(const PlanRoute *route, RouteCall *calls) {
    OpList program = route->plan->program;
    int graphs = 0, nodes = 1;
    FOR_EACH_OP (op, program) graphs += json_flag(op->json, "graph");
    if (!graphs) return;
    KernelTime time = kernel_times_of_graph(&route->kernels, graphs, &nodes);
    for (int i = 0; i < program.count; i++) {
        if (!json_flag(program.ops[i].json, "graph")) continue;
        calls[i].kernel = time;
        calls[i].nodes = nodes;
    }
}

static RouteCall *calls_of(PlanRoute *route) {
    OpList program = route->plan->program;
    RouteCall *calls = g_new(RouteCall, (gsize)program.count + 1);
    for (int i = 0, graph_end = 0; i < program.count; i++) {
        const Op *op = &program.ops[i];
        calls[i] = call_of(route, op);
        if (i < graph_end) calls[i].kind = ROUTE_NODE;
        if (op->kind == OP_GRAPH) graph_end = i + 1 + op->body;
        note_cached(route, op);
    }
    fill_programs_graphs(route, calls);
    return calls;
}

static gint64 in_ns(double us) {
    return llround(fmin(1e3 * us, 1e18));
}

static void add_start_up(const CardProfile *card, RouteSide side, double load_us, Times *times) {
    double driver_us = route_once_factor(side) * card_route(card, "driver_start_us", 0);
    double context_us = route_once_factor(side) * card_route(card, "context_start_us", 0);
    times_add(times, COLUMN_STOPWATCH, WATCH_STARTUP, in_ns(driver_us + context_us));
    times_add(times, COLUMN_STOPWATCH, WATCH_DRIVER, in_ns(driver_us));
    times_add(times, COLUMN_STOPWATCH, WATCH_CONTEXT, in_ns(context_us));
    if (load_us > 0) times_add(times, COLUMN_STOPWATCH, WATCH_LOAD, in_ns(load_us));
}

// The walk stands in for one run of the program, so the same code makes bars of both.
static void read_bars(const PlanRoute *route, const RouteTiming *timings, RouteSide side,
                      Times *times) {
    const Plan *plan = route->plan;
    g_autofree OpTiming *ops = g_new(OpTiming, (gsize)plan->program.count + 1);
    g_autoptr(GArray) works = g_array_new(false, false, sizeof(TracedWork));
    Execution execution = {plan, ops};
    double load_us = 0;
    for (int i = 0, asker = 0; i < plan->program.count; i++) {
        const Op *op = &plan->program.ops[i];
        RouteTiming timing = timings[i];
        if (i > asker + plan->program.ops[asker].body) asker = i;
        ops[i] = (OpTiming){in_ns(timing.call_start_us), in_ns(timing.call_end_us),
                            in_ns(timing.work_end_us),
                            .skipped = op->kind == OP_HOST || op->watch == WATCH_HOST};
        TracedWork work = {(guint64)asker + 1, true, in_ns(timing.work_start_us),
                           in_ns(timing.work_end_us)};
        if (op_traits(op->kind)->works) g_array_append_val(works, work);
        execution.drained_ns = MAX(execution.drained_ns, MAX(work.end_ns, ops[i].ended_ns));
        load_us += timing.load_us;
    }
    execution_add_stopwatches(&execution, times);
    execution_add_trace(&execution, works, times);
    if (plan->cold) add_start_up(route->card, side, load_us, times);
}

static void list_ops(const Plan *plan, const RouteCall *calls, const RouteTiming *timings,
                     OpEstimate *ops) {
    for (int i = 0; i < plan->program.count; i++) {
        RouteTiming timing = timings[i];
        const OpTraits *traits = op_traits(plan->program.ops[i].kind);
        double busy_us = traits->works ? timing.work_end_us - timing.work_start_us : 0;
        if (traits->works && traits->launches && !calls[i].kernel.is_known) busy_us = NAN;
        ops[i] = (OpEstimate){timing.call_start_us / 1e3,
                              (timing.call_end_us - timing.call_start_us) / 1e3,
                              timing.work_start_us / 1e3, busy_us / 1e3};
    }
}

void plan_route_walk(const Plan *plan, const Report *report, const Inspection *inspection,
                     const CardProfile *card, Times sides[SIDE_COUNT], OpEstimate *ops) {
    g_autofree bool *is_cached = g_new0(bool, (gsize)plan->buffer_count + 1);
    PlanRoute route = {plan, report, card, kernel_times_new(inspection, card), is_cached};
    g_autofree RouteCall *calls = calls_of(&route);
    g_autoptr(StreamOrder) order = plan_stream_order(plan);
    for (RouteSide side = 0; side < SIDE_COUNT; side++) {
        g_autofree RouteTiming *timings =
            route_walk((Route){card, order, calls, plan->program.count, plan->cold}, side);
        read_bars(&route, timings, side, &sides[side]);
        if (side == SIDE_LIKELY) list_ops(plan, calls, timings, ops);
    }
    kernel_times_clear(&route.kernels);
}
