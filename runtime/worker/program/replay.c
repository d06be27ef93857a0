#include "worker/program/replay.h"

#include "base/units.h"
#include "worker/program/busy.h"
#include "worker/program/draft.h"
#include "worker/program/memory.h"
#include "worker/program/mistakes.h"

#include <cuda_runtime_api.h>

enum { BATCH_MS = 15, TRACED_SAMPLES = 7, TRACE_MS = 30, SLOW_MS = 500 };

struct Replay {
    Process *process;
    const Plan *plan;
    guint first; // The order for the plan's first op. The others follow it one for one.
    bool is_warm;
    double sample_ms, elapsed_ms;
};

static bool is_given_host_memory(const History *history, const Site *site) {
    for (guint i = 0; site->first_call != NOWHERE && i < site->log.word_count; i++) {
        const Allocation *allocation = history_allocation(history, site->word_allocations[i]);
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
    // The plan has whole buffers here. The program's own copies stand in for them.
    FOR_EACH_CALL(call, history) {
        if (plan->before.count && call->works && call->op == OP_COPY_IN)
            add_order(orders, ORDER_CALL, (int)(call - history->calls));
    }
    if (plan->flush) add_order(orders, ORDER_FLUSH, NOWHERE);
    add_order(orders, ORDER_WAIT, NOWHERE);
    Replay *replay = g_new(Replay, 1);
    *replay = (Replay){process, plan, .first = orders->order_count};
    FOR_EACH_OP (op, plan->program) {
        OrderKind kind = op->kind == OP_WAIT ? ORDER_WAIT : ORDER_CALL;
        add_order(orders, op_traits(op->kind)->marks ? ORDER_MARK : kind,
                  json_int(op->json, "call"));
    }
    return replay;
}

void replay_free(Replay *replay) {
    g_free(replay);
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
    return !failure || error_set(error, ERROR_LOST, "made again, its calls failed with %s",
                                 cudaGetErrorName((cudaError_t)failure));
}

static const LogOrder *order_of(const Replay *replay, const Op *op) {
    return &replay->process->log->replay.orders[replay->first + (op - replay->plan->program.ops)];
}

static void read_stopwatches(const Replay *replay, Times *times) {
    gint64 started_ns[WATCH_COUNT] = {0}, sums_ns[WATCH_COUNT] = {0};
    bool used[WATCH_COUNT] = {false};
    FOR_EACH_OP (op, replay->plan->program) {
        const LogOrder *order = order_of(replay, op);
        gint64 now_ns = replay->plan->events ? order->event_ns : order->start_ns;
        if (op->kind == OP_START) started_ns[op->watch] = now_ns;
        if (op->kind != OP_STOP) continue;
        sums_ns[op->watch] += now_ns - started_ns[op->watch];
        if (op->watch >= WATCH_LABEL) sums_ns[WATCH_KERNEL] += now_ns - started_ns[op->watch];
        used[op->watch] = true;
        used[WATCH_KERNEL] |= op->watch >= WATCH_LABEL;
    }
    for (int watch = 0; watch < WATCH_COUNT; watch++) {
        if (used[watch]) times_add(times, COLUMN_STOPWATCH, watch, sums_ns[watch]);
    }
}

static void read_trace(const Replay *replay, Times *times) {
    const Log *log = replay->process->log;
    OpList program = replay->plan->program;
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(Interval));
    g_autoptr(GArray) works = g_array_new(false, false, sizeof(Work));
    FOR_EACH_OP (op, program) {
        const LogOrder *order = order_of(replay, op);
        gint64 end_ns = op_traits(op->kind)->marks ? order->start_ns : order->end_ns;
        g_array_append_val(calls, ((Interval){(int)(op - program.ops), order->start_ns, end_ns}));
    }
    for (const LogWork *work = log->works; work < log->works + MIN(log->work_count, LOG_WORKS);
         work++) {
        int op = work->call - (int)replay->first;
        if (op < 0 || op >= program.count) continue;
        g_array_append_val(works,
                           ((Work){{op, work->start_ns, work->end_ns}, program.ops[op].watch}));
    }
    busy_add_sample(times, works);
    busy_set_timeline(times, calls, works);
}

// The first calls under CUPTI take longer, so a short plan's first traced sample is dropped.
static bool take_traces(Replay *replay, Times *times, GError **error) {
    if (replay->sample_ms < SLOW_MS && !play(replay, true, error)) return false;
    gint64 start = clock_ns();
    for (int done = 0; done < TRACED_SAMPLES && (!done || clock_ms_since(start) < TRACE_MS);
         done++) {
        if (!play(replay, true, error)) return false;
        if (replay->process->log->traced) read_trace(replay, times);
    }
    return true;
}

static bool has_enough(const Replay *replay, int most_samples, Times *times) {
    GArray **samples = times->samples_ns[COLUMN_STOPWATCH];
    Stats stopwatches[WATCH_COUNT];
    int count = times_count(times, COLUMN_STOPWATCH, WATCH_TOTAL);
    for (int watch = WATCH_HOST + 1; watch < WATCH_COUNT; watch++)
        stopwatches[watch - 1] = times_stats(times, COLUMN_STOPWATCH, watch);
    if (count >= most_samples) return true;
    if (!count || !stats_suffice(stopwatches, WATCH_COUNT - 1, replay->elapsed_ms)) return false;
    guint shed = stats_count_warm_up(samples[WATCH_TOTAL], replay->elapsed_ms);
    for (int watch = WATCH_HOST + 1; watch < WATCH_COUNT; watch++) {
        if (samples[watch]) g_array_remove_range(samples[watch], 0, MIN(shed, samples[watch]->len));
    }
    return shed == 0;
}

bool replay_sample(Replay *replay, int most_samples, Times *times, bool *done, GError **error) {
    // With the launches and the copies both off, there is nothing to time.
    *done = !ops_find(replay->plan->program, OP_STOP);
    if (*done) return true;
    *done = has_enough(replay, most_samples, times);
    if (*done) return take_traces(replay, times, error);
    if (!replay->is_warm && !play(replay, false, error)) return false;
    replay->is_warm = true;
    gint64 start = clock_ns();
    do {
        if (!play(replay, false, error)) return false;
        read_stopwatches(replay, times);
    } while (clock_ms_since(start) < BATCH_MS &&
             times_count(times, COLUMN_STOPWATCH, WATCH_TOTAL) < MIN(most_samples, 200));
    replay->elapsed_ms += clock_ms_since(start);
    return true;
}
