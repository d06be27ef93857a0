#include "explorer/live.h"

#include "explain/verdict.h"

// The kernel's counts do not change from one measurement to the next.
static const Goal TIMES_ALONE = GOAL_MEASURE & ~(1U << PRODUCT_INSPECTION);

void live_clear(Live *live) {
    g_clear_pointer(&live->subject, run_unref);
    g_clear_pointer(&live->latest, run_unref);
    g_clear_pointer(&live->next, run_unref);
    live->history.count = 0;
    live->due_ns = 0;
}

void live_switch(Live *live, bool on) {
    live_clear(live);
    live->on = on;
    live_touch(live);
}

void live_touch(Live *live) {
    live->touched_ns = clock_ns();
}

// On a shared card it takes at most a tenth of the time. The wait for a turn counts as time taken,
// so a longer queue makes for longer pauses.
double live_pause_ms(double took_ms, bool shared) {
    enum { PAUSE_MS = 200, SHARED_PAUSE_MS = 3000 };
    return shared ? MAX(9 * took_ms, SHARED_PAUSE_MS) : PAUSE_MS;
}

static void take_in(Live *live, Run *run) {
    run_unref(live->latest);
    live->latest = run_ref(run);
    history_add(&live->history, run);
    live->giving_way = run->times.others > 0 || run->times.queued;
}

static bool is_sound(const Run *run) {
    return run_is_complete(run) && verdict_of(run) <= RESULT_UNCHECKED;
}

LiveNews live_advance(Live *live, Measuring *measuring, const Tour *tour) {
    if (!live->on) return LIVE_GOES_ON;
    if (live->subject != measuring->current) live_clear(live);
    Run *current = measuring->current;
    if (!is_sound(current) || current->source == SOURCE_RECORDING) return LIVE_GOES_ON;
    if (!live->subject) {
        live->subject = run_ref(current);
        take_in(live, current);
    }
    g_autoptr(Run) ended = live->next && live->next->done ? g_steal_pointer(&live->next) : NULL;
    if (ended && !ended->cancelled) {
        if (!is_sound(ended)) {
            measuring_adopt(measuring, ended);
            live_switch(live, false);
            return LIVE_DISAGREED;
        }
        take_in(live, ended);
        double pause_ms = live_pause_ms(clock_ms_since(ended->started_ns), live->giving_way);
        live->due_ns = clock_ns() + (gint64)(pause_ms * 1e6);
    }
    if (clock_ms_since(live->touched_ns) > LIVE_UNATTENDED_MINUTES * 60e3) {
        live_switch(live, false);
        return LIVE_UNATTENDED;
    }
    if (!live->next && clock_ns() >= live->due_ns)
        live->next = measuring_once_more(measuring, tour, TIMES_ALONE);
    return LIVE_GOES_ON;
}
