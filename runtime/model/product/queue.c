#include "model/product/queue.h"

// A queue holds about a thousand launches on current cards, and no driver's is as short as this.
enum { LEAST_DEPTH = 256 };
// Calls count as held when most of a window take this many times the usual.
enum { WINDOW = 64 };
static const double HELD_RATIO = 1.5;

static gint64 length_ns(const QueuedCall *call) {
    return call->ended_ns - call->began_ns;
}

static gint64 mean_ns(const QueuedCall *calls, int count) {
    gint64 sum_ns = 0;
    for (int i = 0; i < count; i++) sum_ns += length_ns(&calls[i]);
    return sum_ns / count;
}

static gint64 median_ns(const QueuedCall *calls, int count) {
    g_autoptr(GArray) lengths = g_array_sized_new(false, false, sizeof(gint64), (guint)count);
    for (int i = 0; i < count; i++)
        g_array_append_vals(lengths, &(gint64){length_ns(&calls[i])}, 1);
    return (gint64)(stats_of_samples(lengths).median_ms * 1e6);
}

// A call may be slow for the host's own reasons, so the GPU must also be far behind.
static bool has_backlog(const QueuedCall *calls, int at, int count, gint64 drained_ns,
                        gint64 usual_ns) {
    const QueuedCall *earlier = &calls[at - LEAST_DEPTH];
    if (earlier->done_ns) return earlier->done_ns > calls[at].ended_ns;
    return drained_ns - calls[count - 1].ended_ns > LEAST_DEPTH * usual_ns;
}

FullQueue queue_find(const QueuedCall *calls, int count, gint64 drained_ns) {
    if (count <= LEAST_DEPTH) return (FullQueue){0};
    gint64 usual_ns = median_ns(calls, LEAST_DEPTH);
    gint64 long_ns = (gint64)(HELD_RATIO * (double)usual_ns);
    for (int at = LEAST_DEPTH; at < count; at++) {
        if (length_ns(&calls[at]) <= long_ns) continue;
        if (!has_backlog(calls, at, count, drained_ns, usual_ns)) continue;
        // Once the queue is full it stays so, while a hiccup passes. The call itself is left out of
        // both tests, since a hiccup may be of any length.
        int rest = count - at - 1;
        if (rest < WINDOW / 8) break;
        gint64 held_ns = mean_ns(&calls[at + 1], rest);
        if (median_ns(&calls[at + 1], MIN(rest, WINDOW)) > long_ns && held_ns > long_ns)
            return (FullQueue){calls[at].op, at, usual_ns, held_ns};
    }
    return (FullQueue){0};
}
