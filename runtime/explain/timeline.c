#include "explain/timeline.h"

// The op behind an interval, with its times in `span`; NULL where a damaged recording names none.
static const Op *read_interval(const Run *run, Interval interval, Span *span) {
    if (interval.op >= run->plan->program.count) return NULL;
    const Op *op = &run->plan->program.ops[interval.op];
    *span = (Span){.watch = op->kind == OP_HOST ? WATCH_HOST : op->watch,
                   .start_ms = (double)interval.start_ns / 1e6,
                   .end_ms = (double)interval.end_ns / 1e6};
    return op;
}

static const char *call_title(const Op *op) {
    const char *title = op_traits(op->kind)->title;
    return title ? title : op->name;
}

// A program's own stopwatch runs from the reading on its first line to the next on its last.
static void add_own_stopwatch(GArray *spans, const Run *run, const Stopwatch *watch) {
    const GArray *calls = run_shown_trace(run)->calls;
    double started_ms = -1;
    for (guint i = 0; calls && i < calls->len; i++) {
        Span span;
        const Op *op = read_interval(run, g_array_index(calls, Interval, i), &span);
        if (!op || op->kind != (watch->by_events ? OP_EVENT : OP_CLOCK)) continue;
        if (op->line == watch->stop.line && started_ms >= 0) {
            span.lane = LANE_WATCHES;
            span.watch = WATCH_HOST;
            span.title = watch->clock;
            span.start_ms = MIN(started_ms, span.end_ms);
            started_ms = -1;
            g_array_append_val(spans, span);
        } else if (op->line == watch->start.line) {
            started_ms = span.start_ms;
        }
    }
}

static void add_calls(GArray *spans, const Run *run) {
    const GArray *calls = run_shown_trace(run)->calls;
    double started_ms[WATCH_COUNT] = {0};
    for (guint i = 0; calls && i < calls->len; i++) {
        Span span;
        const Op *op = read_interval(run, g_array_index(calls, Interval, i), &span);
        if (op && op->kind == OP_START) started_ms[op->watch] = span.start_ms;
        if (!op || op->kind == OP_START || op->kind == OP_CLOCK) continue;
        span.lane = op->kind == OP_STOP ? LANE_WATCHES : LANE_CPU;
        span.title = op->kind == OP_STOP ? plan_watch_title(run->plan, op->watch) : call_title(op);
        if (op->kind == OP_STOP) span.start_ms = MIN(started_ms[op->watch], span.end_ms);
        g_array_append_val(spans, span);
    }
}

static void add_work(GArray *spans, const Run *run) {
    const GArray *work = run_shown_trace(run)->work;
    for (guint i = 0; work && i < work->len; i++) {
        Span span;
        const Op *op = read_interval(run, g_array_index(work, Interval, i), &span);
        if (!op) continue;
        span.lane = LANE_GPU + op->stream;
        span.title = op->kind == OP_LAUNCH ? op->name : call_title(op);
        g_array_append_val(spans, span);
    }
}

GArray *timeline_spans(const Run *run) {
    GArray *spans = g_array_new(false, false, sizeof(Span));
    add_calls(spans, run);
    add_work(spans, run);
    for (guint i = 0; run->capture.as_written && i < run->capture.stopwatches->len; i++)
        add_own_stopwatch(spans, run, &g_array_index(run->capture.stopwatches, Stopwatch, i));
    return spans;
}

char *timeline_lane_title(const Run *run, int lane) {
    if (lane <= LANE_GPU)
        return g_strdup(lane == LANE_GPU ? "GPU" : lane == LANE_CPU ? "CPU" : "stopwatch");
    const char *name =
        json_string_value(json_array_get(run->plan->streams, (size_t)(lane - LANE_GPU - 1)));
    return g_ascii_isdigit(*name) ? g_strconcat("stream ", name, NULL) : g_strdup(name);
}
