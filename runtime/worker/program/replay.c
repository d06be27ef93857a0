#include "worker/program/replay.h"

#include "base/text.h"
#include "base/units.h"
#include "model/product/execution.h"
#include "worker/measure/tracer.h"
#include "worker/program/draft.h"
#include "worker/program/memory.h"
#include "worker/program/mistakes.h"

#include <cuda_runtime_api.h>
#include <string.h>

enum { SLOW_MS = 500 };

struct Replay {
    Process *process;
    Execution execution; // The last run.
    guint first;         // The order for the plan's first op. The others follow it one for one.
    double sample_ms;    // How long the last run took.
};

static bool is_given_host_memory(const History *history, const Site *site) {
    for (guint i = 0; site->first_call != NOWHERE && i < site->log.word_count; i++) {
        const ProgramAllocation *allocation =
            history_allocation(history, site->word_allocations[i]);
        if (allocation && allocation->kind == CALL_PIN) return true;
    }
    return false;
}

static char *obstacle_in(const History *history, const Call *call) {
    int line = call->site->place.line;
    if (site_error_counts(call->site, call->log.error))
        return g_strdup_printf("the call on line %d failed", line);
    if (call->kind == CALL_MANAGE)
        return g_strdup_printf("the host changes managed memory (line %d) without any call", line);
    if (call->site->log.function == FUNCTION_cudaHostGetDevicePointer ||
        (call->works && is_given_host_memory(history, call->site)))
        return g_strdup_printf(
            "a kernel uses the host's own memory (line %d), which the host changes "
            "without any call",
            line);
    if (call->kind == CALL_OPAQUE && !call->log.capturing)
        return g_strdup_printf("%s on line %d cannot be made again", call->site->name, line);
    return NULL;
}

char *replay_obstacle(const History *history) {
    int count = 0, works = 0, thread = NOWHERE, device = 0;
    bool used_library = false;
    FOR_EACH_CALL(call, history) {
        char *obstacle = obstacle_in(history, call);
        if (obstacle) return obstacle;
        if (call->works && thread != NOWHERE && call->log.thread != thread)
            return g_strdup("several host threads queue work, in an order that may change");
        bool sets_device = call->site->log.function == FUNCTION_cudaSetDevice;
        if (sets_device && works && call->log.direction != device)
            return g_strdup("it uses several GPUs");
        if (call->kind == CALL_SETTING && used_library)
            return g_strdup_printf("%s on line %d changes what its earlier calls would do",
                                   call->site->name, call->site->place.line);
        if (sets_device) device = call->log.direction;
        used_library |= call->works && call->op == OP_LIBRARY;
        if (call->works) thread = call->log.thread;
        works += call->works;
        count += call->works ||
                 (call->kind >= CALL_WAIT && call->kind <= CALL_ORDER && !call->log.error);
    }
    if (count > LIMIT_REPLAYED_CALLS || history->call_count >= LOG_CALLS)
        return g_strdup_printf("it makes more than %s calls",
                               units_count(LIMIT_REPLAYED_CALLS).text);
    return works ? NULL : g_strdup("none of its runtime calls gives the GPU work");
}

const char *replay_keeping_obstacle(const Process *process) {
    if (process->state != PROCESS_WAITING)
        return "a second run of it did not reach the end of main()";
    if (process->log->end_error) return "a kernel faulted";
    if (process->log->kept == KEPT_UNKNOWN_KERNEL)
        return "one of its kernels is not in its own files";
    return process->log->kept == KEPT_ALL ? NULL
                                          : "there is no room to keep all of its data at once";
}

const char *replay_caveat(const History *history, const Plan *plan) {
    bool launched = false;
    FOR_EACH_CALL(call, history) {
        if (call->works && call->op == OP_COPY_IN && launched && plan->before.count)
            return "With transfers off, all copies in are made first, though the program makes "
                   "some "
                   "between launches. A kernel whose time depends on its data may differ.";
        launched |= call->works && op_traits(call->op)->launches;
    }
    return NULL;
}

static void add_order(LogReplay *orders, OrderKind kind, int call) {
    if (orders->order_count < LOG_ORDERS)
        orders->orders[orders->order_count++] = (LogOrder){kind, call};
}

Replay *replay_new(Process *process, const History *history, const Plan *plan) {
    LogReplay *orders = &process->log->replay;
    orders->order_count = 0;
    orders->pinned = plan->pinned;
    orders->events = plan->events;
    orders->has_graphs = false;
    // The plan has whole buffers here. The program's own copies stand in for them.
    FOR_EACH_CALL(call, history) {
        orders->has_graphs |= call->kind == CALL_GRAPH;
        if (plan->before.count && call->works && call->op == OP_COPY_IN)
            add_order(orders, ORDER_CALL, (int)(call - history->calls));
    }
    if (plan->flush) add_order(orders, ORDER_FLUSH, NOWHERE);
    add_order(orders, ORDER_WAIT, NOWHERE);
    Replay *replay = g_new(Replay, 1);
    *replay = (Replay){process,
                       {plan, g_new0(OpTiming, (gsize)plan->program.count + 1)},
                       .first = orders->order_count};
    FOR_EACH_OP (op, plan->program) {
        OrderKind kind = op->kind == OP_WAIT ? ORDER_WAIT : ORDER_CALL;
        add_order(orders, op_traits(op->kind)->marks ? ORDER_MARK : kind,
                  json_int(op->json, "call"));
    }
    return replay;
}

void replay_free(Replay *replay) {
    g_free(replay->execution.ops);
    g_free(replay);
}

static void read_orders(Replay *replay) {
    Execution *execution = &replay->execution;
    const LogOrder *order = &replay->process->log->replay.orders[replay->first];
    for (int i = 0; i < execution->plan->program.count; i++, order++)
        execution->ops[i] = (OpTiming){order->start_ns, order->end_ns, order->event_ns};
    execution->drained_ns = replay->process->log->replay.drained_ns;
}

static bool play(Replay *replay, bool traced, GError **error) {
    Process *process = replay->process;
    gint64 start = clock_ns();
    process->log->replay.traced = traced;
    if (!process_replay(process))
        return error_set(error, ERROR_LOST, "made again, its calls %s",
                         process->state == PROCESS_TIMED_OUT ? "did not end in time" : "crashed");
    int failure = process->log->replay.error;
    replay->sample_ms = clock_ms_since(start);
    read_orders(replay);
    return !failure || error_set(error, ERROR_LOST, "made again, its calls failed with %s",
                                 cudaGetErrorName((cudaError_t)failure));
}

bool replay_run(Replay *replay, Measurement *part, GError **error) {
    if (!play(replay, false, error)) return false;
    if (part) execution_add_stopwatches(&replay->execution, &part->times);
    return true;
}

// The code was loaded long ago, so each of a launch's records is a kernel's.
static GArray *read_work(const Replay *replay) {
    const Log *log = replay->process->log;
    GArray *traced = g_array_new(false, false, sizeof(TracedWork));
    for (guint i = 0; i < MIN(log->work_count, LOG_WORKS); i++) {
        LogWork logged = log->works[i];
        gint64 place = (gint64)logged.call - replay->first;
        if (place < 0 || place >= replay->execution.plan->program.count) continue;
        TracedWork work = {(guint64)place + 1, true, logged.start_ns, logged.end_ns};
        g_array_append_val(traced, work);
    }
    return traced;
}

char *replay_trace_problem(const Log *log) {
    if (!*log->untraced) return NULL;
    return g_utf8_make_valid(log->untraced, (gssize)strnlen(log->untraced, sizeof log->untraced));
}

bool replay_trace(Replay *replay, Times *times, GError **error) {
    const Log *log = replay->process->log;
    // The first calls under CUPTI take longer, so a short plan's first traced run is dropped.
    bool drops_first = !log->replay.traced && replay->sample_ms < SLOW_MS;
    if (drops_first && !play(replay, true, error)) return false;
    if (!play(replay, true, error)) return false;
    g_autofree char *problem = replay_trace_problem(log);
    g_autoptr(GArray) traced = read_work(replay);
    if (!problem && log->traced && !execution_add_trace(&replay->execution, traced, times))
        problem = g_strdup(TRACER_SILENT);
    if (!problem) return true;
    text_replace(&times->untraced, problem);
    execution_set_calls(&replay->execution, &times->trace);
    return true;
}
