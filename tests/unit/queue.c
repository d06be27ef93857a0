// Finding a full launch queue, in made-up calls.
#include "model/product/queue.h"
#include "support/support.h"

enum { CALLS = 3000, CALL_NS = 5000, DEPTH = 1024 };

// Launches of a kernel of `kernel_ns` into a queue of DEPTH, with the host held up twice from
// `hiccup`.
static FullQueue find_in(int count, gint64 kernel_ns, int hiccup, bool traced) {
    static QueuedCall calls[CALLS];
    static gint64 done_ns[CALLS];
    gint64 now_ns = 1;
    for (int i = 0; i < count; i++) {
        gint64 began_ns = now_ns;
        now_ns = MAX(now_ns + CALL_NS, i >= DEPTH ? done_ns[i - DEPTH] : 0);
        if (i == hiccup || i == hiccup + 3) now_ns += 1500000;
        done_ns[i] = MAX(now_ns, i ? done_ns[i - 1] : 0) + kernel_ns;
        calls[i] = (QueuedCall){i, began_ns, now_ns, traced ? done_ns[i] : 0};
    }
    return queue_find(calls, count, done_ns[count - 1]);
}

TEST("unit", a_full_queue_is_told_from_a_hiccup) {
    for (int traced = 0; traced < 2; traced++) {
        FullQueue full = find_in(CALLS, 25000, -1, traced);
        // A fifth of the launches have ended by then.
        g_assert_cmpint(ABS(full.launches - DEPTH * 5 / 4), <=, 2);
        g_assert_cmpint(full.usual_ns, ==, CALL_NS);
        g_assert_cmpint(full.held_ns, ==, 25000);
        g_assert_cmpint(find_in(CALLS, 25000, 400, traced).launches, >, DEPTH);
        g_assert_cmpint(find_in(1000, 25000, 400, traced).launches, ==, 0);
        g_assert_cmpint(find_in(CALLS, 2000, 1500, traced).launches, ==, 0);
        g_assert_cmpint(find_in(200, 1000000, -1, traced).launches, ==, 0);
    }
}
