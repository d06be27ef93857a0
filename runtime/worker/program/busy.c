#include "worker/program/busy.h"

// A timeline shows no more than a screen can tell apart.
enum { TIMELINE_CALLS = 96 };

static int by_start(const void *first, const void *second) {
    const Work *a = first, *b = second;
    return (a->interval.start_ns > b->interval.start_ns) -
           (a->interval.start_ns < b->interval.start_ns);
}

void busy_add_sample(Times *times, GArray *works) {
    gint64 busy_ns[WATCH_COUNT] = {0}, reached_ns[WATCH_COUNT] = {0};
    g_array_sort(works, by_start);
    for (guint i = 0; i < works->len; i++) {
        const Work *work = &g_array_index(works, Work, i);
        const int watches[] = {work->watch, WATCH_TOTAL, WATCH_KERNEL};
        for (int n = 0; work->watch != WATCH_NONE && n < (work->watch >= WATCH_LABEL ? 3 : 2);
             n++) {
            gint64 from_ns = MAX(work->interval.start_ns, reached_ns[watches[n]]);
            busy_ns[watches[n]] += MAX(work->interval.end_ns - from_ns, 0) + work->more_ns;
            reached_ns[watches[n]] = MAX(from_ns, work->interval.end_ns);
        }
    }
    for (int watch = 0; watch < WATCH_COUNT; watch++) {
        if (reached_ns[watch]) times_add(times, COLUMN_BUSY, watch, busy_ns[watch]);
    }
}

static Interval shifted(Interval interval, gint64 by_ns) {
    return (Interval){interval.op, MAX(interval.start_ns + by_ns, 0),
                      MAX(interval.end_ns + by_ns, 0)};
}

void busy_set_timeline(Times *times, const GArray *calls, const GArray *works) {
    Trace *trace = &times->trace;
    guint shown = MIN(calls->len, TIMELINE_CALLS);
    trace_clear(trace);
    if (!shown) return;
    gint64 origin_ns = g_array_index(calls, Interval, 0).start_ns;
    for (guint i = 0; i < shown; i++)
        trace_add(&trace->calls, shifted(g_array_index(calls, Interval, i), -origin_ns));
    trace->partial = shown < calls->len;
    for (guint i = 0; i < works->len; i++) {
        Interval interval = g_array_index(works, Work, i).interval;
        if (interval.op < 0 || interval.op > g_array_index(calls, Interval, shown - 1).op) continue;
        bool is_full = trace->work && trace->work->len == TIMELINE_CALLS;
        trace->partial |= is_full;
        if (!is_full) trace_add(&trace->work, shifted(interval, -origin_ns));
    }
}
