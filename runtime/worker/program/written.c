#include "worker/program/written.h"

#include "model/product/busy.h"
#include "worker/program/draft.h"
#include "worker/program/mistakes.h"

#include <math.h>

enum { MOST_LISTED = 1000 };

// The time of a site's calls that the log had no room for.
static gint64 *unlogged_times(const History *history, bool busy) {
    gint64 *times_ns = g_new(gint64, (gsize)history->site_count + 1);
    for (int i = 0; i <= history->site_count; i++)
        times_ns[i] = busy ? history->sites[i].log.busy_ns : history->sites[i].log.call_ns;
    FOR_EACH_CALL(call, history) {
        if (call->log.whole)
            times_ns[call->site - history->sites] -= busy ? call->busy_ns : call_ns(call);
    }
    return times_ns;
}

// A site's first call stands for those too.
static gint64 share_of(const History *history, const gint64 *unlogged_ns, const Call *call) {
    bool is_first = call->site->first_call == call - history->calls;
    return is_first ? MAX(unlogged_ns[call->site - history->sites], 0) : 0;
}

void written_add_host(Times *times, const History *history) {
    g_autofree gint64 *unlogged_ns = unlogged_times(history, false);
    gint64 host_ns = history->end_ns - history->start_ns;
    FOR_EACH_CALL(call, history) {
        bool in_main =
            call->log.start_ns >= history->start_ns && call->log.end_ns <= history->end_ns;
        if (in_main && !call->log.thread)
            host_ns -= call_ns(call) + share_of(history, unlogged_ns, call);
    }
    times_add(times, COLUMN_STOPWATCH, WATCH_HOST, MAX(host_ns, 0));
    times_add(times, COLUMN_BUSY, WATCH_HOST, MAX(host_ns, 0));
}

void written_add_calls(Times *times, const History *history, const Plan *plan) {
    g_autofree gint64 *unlogged_ns = unlogged_times(history, false);
    gint64 sums_ns[WATCH_COUNT] = {0};
    bool has_streams = json_array_size(plan->streams) > 0;
    int running = WATCH_NONE;
    FOR_EACH_CALL(call, history) {
        gint64 ns = call_ns(call) + share_of(history, unlogged_ns, call);
        if (call->works) running = draft_watch(plan->labels, call);
        if (call->starts_up) sums_ns[WATCH_STARTUP] += ns;
        if (call->starts_up || running == WATCH_NONE || (!call->works && call->kind != CALL_WAIT))
            continue;
        sums_ns[WATCH_TOTAL] += ns;
        if (has_streams) continue;
        sums_ns[running] += ns;
        if (running >= WATCH_LABEL) sums_ns[WATCH_KERNEL] += ns;
    }
    for (int watch = 0; watch < WATCH_COUNT; watch++) {
        if (sums_ns[watch] > 0) times_add(times, COLUMN_STOPWATCH, watch, sums_ns[watch]);
    }
}

static Interval interval_of(const Op *op, const Call *call, int index) {
    Interval interval = {index, call->log.start_ns, call->log.end_ns};
    if (op->kind == OP_START) interval.end_ns = interval.start_ns;
    if (op->kind == OP_STOP) interval.start_ns = interval.end_ns;
    if (op->kind == OP_HOST) interval = (Interval){index, call[-1].log.end_ns, call->log.start_ns};
    // Starting the driver takes a thousand times as long as all else, and has a bar of its own.
    if (call->starts_up) interval.start_ns = interval.end_ns;
    return interval;
}

void written_add_trace(Times *times, const History *traced, const Plan *plan) {
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(Interval));
    g_autoptr(GArray) works = g_array_new(false, false, sizeof(BusySpan));
    g_autofree gint64 *unlogged_ns = unlogged_times(traced, true);
    g_autofree int *ops = g_new0(int, (gsize)traced->call_count + 1); // Counted from 1.
    FOR_EACH_OP (op, plan->program) {
        const Call *call = draft_call(traced, op);
        int index = (int)(op - plan->program.ops);
        Interval interval = interval_of(op, call, index);
        g_array_append_val(calls, interval);
        if (op_traits(op->kind)->works) ops[call - traced->calls] = index + 1;
    }
    for (guint i = 0; i < traced->works->len; i++) {
        const LogWork *logged = &g_array_index(traced->works, LogWork, i);
        const Call *call = &traced->calls[logged->call];
        if (!call->works) continue;
        bool is_first = logged->start_ns == call->work_start_ns;
        BusySpan work = {{ops[logged->call] - 1, logged->start_ns, logged->end_ns},
                         draft_watch(plan->labels, call),
                         is_first ? share_of(traced, unlogged_ns, call) : 0};
        g_array_append_val(works, work);
    }
    busy_add_sample(times, works);
    busy_set_timeline(&times->trace, calls, works);
}

static CapturedCall *find_listed(const Capture *capture, const Site *site) {
    for (guint i = 0; i < capture->calls->len; i++) {
        CapturedCall *call = &g_array_index(capture->calls, CapturedCall, i);
        if (call->place.line == site->place.line && g_str_equal(call->place.name, site->name) &&
            g_str_equal(call->place.file, site->place.file))
            return call;
    }
    return NULL;
}

static void list_site(Capture *capture, const History *history, const Site *site) {
    if (!find_listed(capture, site) && capture->calls->len < MOST_LISTED) {
        const Call *first = &history->calls[site->first_call];
        CapturedCall added = {.function = g_strdup(site->spelling),
                              .place = call_place(first),
                              .first_ms = (double)(first->log.start_ns - history->start_ns) / 1e6,
                              .busy_ms = NAN};
        if (capture->on_standin) added.first_ms = added.call_ms = NAN;
        g_array_append_val(capture->calls, added);
    }
    CapturedCall *call = find_listed(capture, site);
    capture->calls_cut |= !call;
    if (!call) return;
    call->count += (gint64)site->log.count;
    call->call_ms += (double)site->log.call_ns / 1e6;
    if (site->function->kind != CALL_LAUNCH) call->bytes += (gint64)site->log.bytes;
    if (!call->error && site_error_counts(site, site->log.error))
        call->error = mistakes_error_name(site, site->log.error);
}

void written_list_calls(Capture *capture, const History *plain, const History *traced) {
    for (const Site *site = plain->sites; site < plain->sites + plain->site_count; site++) {
        CallKind kind = site->function->kind;
        // Thrust alone asks for the last error a dozen times a call.
        bool says_nothing = kind == CALL_CLOCK || (kind == CALL_LAST_ERROR && !site->log.error);
        if (!says_nothing && site->first_call != NOWHERE) list_site(capture, plain, site);
    }
    for (int i = 0; traced && traced->traced && i < traced->site_count; i++) {
        CapturedCall *call = find_listed(capture, &traced->sites[i]);
        double busy_ms = (double)traced->sites[i].log.busy_ns / 1e6;
        if (call && busy_ms > 0)
            call->busy_ms = busy_ms + (isnan(call->busy_ms) ? 0 : call->busy_ms);
    }
}
