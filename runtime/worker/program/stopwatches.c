#include "worker/program/stopwatches.h"

#include "model/product/stats.h"
#include "worker/program/pairs.h"

#include <math.h>
#include <time.h>

enum {
    MOST_STOPWATCHES = 64,
    // Work that ended this long before a stopwatch stopped was held by it, wait or no wait. Nearer
    // than that, tracing itself may have made the difference.
    MARGIN_NS = 20000,
};

// All the rounds of one stopwatch.
typedef struct {
    Pair first;
    GArray *readings_ns;
} Rounds;

static void rounds_clear(void *rounds) {
    g_array_unref(((Rounds *)rounds)->readings_ns);
}

// The pair may come from another run.
static Rounds *find_rounds(GArray *all, const Pair *pair) {
    for (guint i = 0; all && i < all->len; i++) {
        Rounds *rounds = &g_array_index(all, Rounds, i);
        if (site_equals(rounds->first.start->site, pair->start->site) &&
            site_equals(rounds->first.stop->site, pair->stop->site))
            return rounds;
    }
    return NULL;
}

static GArray *gather_rounds(const History *history, const Sources *sources) {
    g_autoptr(GArray) pairs = pairs_find(history, sources);
    GArray *all = g_array_new(false, false, sizeof(Rounds));
    g_array_set_clear_func(all, rounds_clear);
    for (guint i = 0; i < pairs->len; i++) {
        const Pair *pair = &g_array_index(pairs, Pair, i);
        if (!pair->start_place.line || !pair->stop_place.line) continue;
        if (!find_rounds(all, pair))
            g_array_append_val(all, ((Rounds){*pair, g_array_new(false, false, sizeof(gint64))}));
        g_array_append_val(find_rounds(all, pair)->readings_ns, pair->reading_ns);
    }
    return all;
}

static double in_ms(gint64 ns) {
    return (double)ns / 1e6;
}

static bool queued_work(const Call *call) {
    return call->works && !call->log.error;
}

static bool outlasts(const History *history, const Call *work, const Call *moment) {
    // A memset is seldom what a stopwatch is for, and is over in a moment, like a staged copy's
    // end.
    return queued_work(work) && work->op != OP_MEMSET && !work->staged &&
           (work->waited_by == NOWHERE || work->waited_by > moment - history->calls);
}

// The last work from `first` on that nothing had waited for by `moment`.
static const Call *last_pending(const History *history, const Call *first, const Call *moment) {
    for (const Call *call = moment; call-- > first;) {
        if (outlasts(history, call, moment)) return call;
    }
    return NULL;
}

static void count_calls(Stopwatch *watch, const Pair *pair) {
    gint64 inside_ns = 0;
    watch->launches = (gint64)(pair->stop->log.launches - pair->start->log.launches);
    for (const Call *call = pair->start + 1; call < pair->stop; call++) {
        bool runs_kernels = queued_work(call) && op_traits(call->op)->launches;
        if (call->log.thread == pair->stop->log.thread) inside_ns += call_ns(call);
        if (runs_kernels && !watch->work.name) watch->work = call_place(call);
        watch->launches += runs_kernels && call->kind != CALL_LAUNCH;
        watch->copies += queued_work(call) && !runs_kernels;
        watch->waits += call->kind == CALL_WAIT;
    }
    watch->host_ms = in_ms(MAX(pair->stop->log.start_ns - pair->start->log.end_ns - inside_ns, 0));
}

static bool is_cut_short(const Call *call) {
    return call->site->log.count > LOG_CALLS_A_SITE;
}

// A site with more calls than the log holds has its time only as a total, which serves when all of
// its calls lie between the two.
static void add_busy_times(Stopwatch *watch, const History *traced, const Pair *pair) {
    gint64 busy_ns[2] = {0, 0};
    for (const Call *call = pair->start + 1; call < pair->stop; call++) {
        bool is_first = call->site->first_call == call - traced->calls;
        bool holds_all =
            pair->stop->log.launches - pair->start->log.launches >= call->site->log.count;
        if (!queued_work(call)) continue;
        if (!is_cut_short(call) || !holds_all)
            busy_ns[op_traits(call->op)->launches] += call->busy_ns;
        if (is_cut_short(call) && holds_all && is_first) busy_ns[true] += call->site->log.busy_ns;
    }
    watch->copy_ms = in_ms(busy_ns[false]);
    watch->kernel_ms = in_ms(busy_ns[true]);
}

// How long after `moment` the work that was pending then went on, in a traced run.
static double overrun_ms(const History *traced, const Call *first, const Call *moment) {
    const Call *work = last_pending(traced, first, moment);
    if (!work || !work->work_end_ns || is_cut_short(work)) return NAN;
    return in_ms(work->work_end_ns - moment->log.start_ns);
}

// The traced run is the slower on the host, so what counts is whether the plain run's host too went
// on for longer than the work needed.
static bool ended_in_time(const Call *work, const Pair *pair, const History *traced,
                          const Pair *twin) {
    const Call *same = twin ? last_pending(traced, twin->start, twin->stop) : NULL;
    if (!same || !same->work_end_ns || is_cut_short(same)) return false;
    gint64 needed_ns = same->work_end_ns - same->log.end_ns;
    return pair->stop->log.start_ns - work->log.end_ns > needed_ns + MARGIN_NS;
}

// The host blocked on the default stream, which does not wait for a non-blocking one. If the work
// ended meanwhile, that was luck.
static bool waited_in_wrong_stream(const Call *work, const Pair *pair) {
    for (const Call *call = work + 1; work->non_blocking && call < pair->stop; call++) {
        bool blocks = call_is_wait(call) || (call->kind == CALL_COPY && !call_takes(call, 'q'));
        if (blocks && call->lane == 0) return true;
    }
    return false;
}

static void find_unwaited(Stopwatch *watch, const History *plain, const Pair *pair,
                          const History *traced, const Pair *twin) {
    const Call *work = last_pending(plain, pair->start, pair->stop);
    if (!work) return;
    if (ended_in_time(work, pair, traced, twin) && !waited_in_wrong_stream(work, pair)) return;
    // Past the log's limit, the wait that ended a loop's last round is missing too.
    for (const Call *call = work; call < pair->stop; call++) {
        if (is_cut_short(call) && call->kind != CALL_LAUNCH && call->kind != CALL_LAST_ERROR)
            return;
    }
    watch->unwaited = call_place(work);
    watch->payer = call_place(work->waited_by == NOWHERE ? NULL : &plain->calls[work->waited_by]);
    if (twin) watch->overrun_ms = overrun_ms(traced, twin->start, twin->stop);
}

static void find_inherited(Stopwatch *watch, const History *plain, const Pair *pair,
                           const History *traced, const Pair *twin) {
    const Call *work = last_pending(plain, plain->calls, pair->start);
    double more_ms = twin ? overrun_ms(traced, traced->calls, twin->start) : NAN;
    bool waited_inside = work && !outlasts(plain, work, pair->stop);
    if (!work || more_ms <= 0 || (!waited_inside && !watch->by_events)) return;
    watch->inherited = call_place(work);
    watch->inherited_ms = more_ms;
}

static bool came_before(const History *history, const Call *call) {
    for (const Site *site = history->sites; site < history->sites + history->site_count; site++) {
        bool same = site->function->kind == call->kind && site->kernel == call->site->kernel &&
                    (site->kernel || site->function == call->site->function);
        if (same && site->first_call != NOWHERE && site->first_call < call - history->calls)
            return true;
    }
    return false;
}

static FirstUse first_use_of(const History *history, const Call *call) {
    if (call->starts_up) return FIRST_USE_START_UP;
    bool loads = call->kind == CALL_LAUNCH || call->kind == CALL_LIBRARY ||
                 call->site->log.function == FUNCTION_cublasCreate_v2;
    bool is_first = call->site->first_call == call - history->calls;
    if (!loads || !is_first || call->log.error || came_before(history, call)) return FIRST_USE_NONE;
    if (call->kind != CALL_LAUNCH) return FIRST_USE_LIBRARY;
    return call->site->kernel && call->site->kernel->prints ? FIRST_USE_PRINTF : FIRST_USE_KERNEL;
}

// The dearest one. Without a GPU's times, they go by what each is known to cost.
static void find_first_use(Stopwatch *watch, const History *plain, const Pair *pair, bool timed) {
    static const int ranks[] = {[FIRST_USE_KERNEL] = 1,
                                [FIRST_USE_PRINTF] = 2,
                                [FIRST_USE_LIBRARY] = 3,
                                [FIRST_USE_START_UP] = 4};
    const Call *dearest = NULL;
    gint64 total_ns = 0;
    for (const Call *call = pair->start + 1; call < pair->stop; call++) {
        FirstUse use = first_use_of(plain, call);
        if (!use) continue;
        total_ns += call_ns(call);
        if (dearest &&
            (timed ? call_ns(call) <= call_ns(dearest) : ranks[use] <= ranks[watch->first_use]))
            continue;
        dearest = call;
        watch->first_use = use;
    }
    watch->first_user = call_place(dearest);
    if (dearest && timed) watch->first_use_ms = in_ms(total_ns);
}

static Stopwatch begin_stopwatch(const Rounds *rounds) {
    const Pair *pair = &rounds->first;
    bool by_events = pair->stop->kind == CALL_RECORD;
    guint64 clock = pair->stop->log.handle;
    return (Stopwatch){
        .clock = g_strdup(by_events ? "events" : pair->stop->site->spelling),
        .start =
            call_place_new(pair->start->site->name, pair->start_place.file, pair->start_place.line),
        .stop =
            call_place_new(pair->stop->site->name, pair->stop_place.file, pair->stop_place.line),
        .by_events = by_events,
        .counts_cpu = clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID,
        .count = rounds->readings_ns->len,
        .reading_ms = in_ms(pair->reading_ns),
        .median_ms = stats_of_samples(rounds->readings_ns).median_ms,
        .kernel_ms = NAN,
        .copy_ms = NAN,
        .overrun_ms = NAN,
        .inherited_ms = NAN,
        .first_use_ms = NAN,
    };
}

void stopwatches_explain(Capture *capture, const History *plain, const History *traced,
                         const Sources *sources) {
    bool on_standin = capture->on_standin;
    g_autoptr(GArray) all = gather_rounds(plain, sources);
    g_autoptr(GArray) twins = traced && traced->traced ? gather_rounds(traced, sources) : NULL;
    guint count = MIN(all->len, MOST_STOPWATCHES);
    capture->stopwatches_cut = all->len - count;
    for (guint i = 0; i < count; i++) {
        const Rounds *rounds = &g_array_index(all, Rounds, i);
        const Rounds *same = find_rounds(twins, &rounds->first);
        const Pair *pair = &rounds->first, *twin = same ? &same->first : NULL;
        Stopwatch watch = begin_stopwatch(rounds);
        count_calls(&watch, pair);
        if (twin) add_busy_times(&watch, traced, twin);
        if (!watch.by_events) find_unwaited(&watch, plain, pair, traced, twin);
        find_inherited(&watch, plain, pair, traced, twin);
        find_first_use(&watch, plain, pair, !on_standin);
        // The log lacks the calls whose time would have to be taken off.
        for (const Call *call = pair->start + 1; call < pair->stop; call++) {
            if (is_cut_short(call)) watch.host_ms = NAN;
        }
        if (on_standin) watch.reading_ms = watch.median_ms = NAN;
        g_array_append_val(capture->stopwatches, watch);
    }
}
