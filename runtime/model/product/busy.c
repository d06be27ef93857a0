#include "model/product/busy.h"

// A timeline shows no more than a screen can tell apart.
enum { TIMELINE_CALLS = 96 };

static int by_start(const void *first, const void *second) {
    const Interval *a = &((const BusySpan *)first)->interval;
    const Interval *b = &((const BusySpan *)second)->interval;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

typedef struct {
    bool worked;
    gint64 busy_ns, reached_ns;
} BusyUnion;

// Work that overlaps counts once.
static void unite(BusyUnion *bar, const BusySpan *span) {
    gint64 from_ns = span->interval.start_ns;
    if (bar->worked) from_ns = MAX(from_ns, bar->reached_ns);
    bar->busy_ns += MAX(span->interval.end_ns - from_ns, 0) + span->more_ns;
    bar->reached_ns = MAX(from_ns, span->interval.end_ns);
    bar->worked = true;
}

void busy_add_sample(Times *times, GArray *spans) {
    BusyUnion bars[WATCH_COUNT] = {0};
    g_array_sort(spans, by_start);
    for (guint i = 0; i < spans->len; i++) {
        const BusySpan *span = &g_array_index(spans, BusySpan, i);
        if (span->watch == WATCH_NONE) continue;
        unite(&bars[span->watch], span);
        unite(&bars[WATCH_TOTAL], span);
        if (span->watch >= WATCH_LABEL) unite(&bars[WATCH_KERNEL], span);
    }
    for (int watch = 0; watch < WATCH_COUNT; watch++) {
        if (bars[watch].worked) times_add(times, COLUMN_BUSY, watch, bars[watch].busy_ns);
    }
}

static Interval counted_from(gint64 origin_ns, Interval interval) {
    return (Interval){interval.op, MAX(interval.start_ns - origin_ns, 0),
                      MAX(interval.end_ns - origin_ns, 0)};
}

void busy_set_timeline(Trace *trace, const GArray *calls, const GArray *spans) {
    guint shown = MIN(calls->len, TIMELINE_CALLS);
    trace_clear(trace);
    if (!shown) return;
    gint64 origin_ns = g_array_index(calls, Interval, 0).start_ns;
    for (guint i = 0; i < shown; i++)
        trace_add(&trace->calls, counted_from(origin_ns, g_array_index(calls, Interval, i)));
    trace->partial = shown < calls->len;
    int first_hidden = trace->partial ? g_array_index(calls, Interval, shown).op : G_MAXINT;
    for (guint i = 0; i < spans->len; i++) {
        Interval interval = g_array_index(spans, BusySpan, i).interval;
        if (interval.op < 0 || interval.op >= first_hidden) continue;
        bool is_full = trace->work && trace->work->len == TIMELINE_CALLS;
        trace->partial |= is_full;
        if (!is_full) trace_add(&trace->work, counted_from(origin_ns, interval));
    }
}
