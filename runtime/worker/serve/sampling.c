#include "worker/serve/sampling.h"

#include "base/units.h"

// A batch is short, so that the bars refine and a newer request is heard. A turn at a shared GPU
// holds as many as a lone user's bars need to settle, since samples between other users' read
// slower.
enum { BATCH_SAMPLES = 50, BATCH_MS = 8, TURN_MS = 45, QUIET_WAIT_MS = 50 };
enum { TRACED_SAMPLES = 7, TRACE_MS = 12 };
// The bars from here on are those of a program's first run.
enum { SAMPLED_WATCHES = WATCH_ALLOCATION };

bool sampling_take_turn(Job *job) {
    Turn *turn = &job->children->turn;
    bool announced = false;
    if (turn->queued && clock_ms_since(job->turn_ns) < TURN_MS) return true;
    turn_leave(turn);
    turn_join(turn, job->worker->gpu.bus_id);
    gint64 start = clock_ns();
    for (int ahead; (ahead = turn_ahead(turn)) > 0;) {
        job->owes_warm_up = true;
        job->measurement.times.queued = true;
        if (!announced && clock_ms_since(start) > QUIET_WAIT_MS) {
            job_progress(job, "waiting for the GPU");
            announced = true;
        }
        // Those far back look less often, since a class that polls would disturb the one who is
        // measuring.
        if (!children_pause(job->children, MIN(3 * ahead - 2, TURN_BEAT_MS), &job->error))
            return false;
    }
    if (announced) job_progress(job, "measuring");
    job->turn_ns = clock_ns();
    return true;
}

Sampling sampling_begin(Job *job, ChildId runner) {
    return (Sampling){job, runner, job->request->timeout_s, WATCH_TOTAL, WATCH_HOST + 1};
}

int sampling_count(const Sampling *sampling) {
    const Times *times = &sampling->job->measurement.times;
    return times_count(times, COLUMN_STOPWATCH, sampling->counted_watch);
}

bool sampling_is_settled(const Sampling *sampling) {
    const Job *job = sampling->job;
    int count = sampling_count(sampling);
    // A run that gave no sample has nothing to time.
    if (count == 0 || count >= job->request->most_samples) return true;
    Stats stopwatches[WATCH_COUNT];
    int watches = 0;
    for (int watch = sampling->first_watch; watch < SAMPLED_WATCHES; watch++)
        stopwatches[watches++] = times_stats(&job->measurement.times, COLUMN_STOPWATCH, watch);
    return stats_suffice(stopwatches, watches, sampling->elapsed_ms);
}

// One run does not warm everything: a pageable copy's source takes ten or more to settle in the
// CPU's caches. Returns whether the first samples turned out to have been warm-up.
static bool drop_warm_up(Sampling *sampling) {
    GArray **samples = sampling->job->measurement.times.samples_ns[COLUMN_STOPWATCH];
    guint count = stats_count_warm_up(samples[WATCH_TOTAL], sampling->elapsed_ms);
    for (int watch = sampling->first_watch; watch < SAMPLED_WATCHES; watch++) {
        if (samples[watch])
            g_array_remove_range(samples[watch], 0, MIN(count, samples[watch]->len));
    }
    return count > 0;
}

static bool take_batch(Sampling *sampling, int most) {
    Job *job = sampling->job;
    if (!sampling_take_turn(job)) return false;
    int allowed = job->request->most_samples - sampling_count(sampling);
    Batch batch = {MIN(most, allowed), BATCH_MS, .warm_up = job->owes_warm_up};
    job->owes_warm_up = false;
    gint64 start = clock_ns();
    if (!job_sample(job, sampling->runner, batch, sampling->limit_s)) return false;
    bool half_was_warm_up = most == 1 && batch.warm_up;
    sampling->elapsed_ms += clock_ms_since(start) / (half_was_warm_up ? 2 : 1);
    job_publish(job);
    return true;
}

bool sampling_take_first(Sampling *sampling) {
    return take_batch(sampling, 1);
}

static bool needs_more(Sampling *sampling) {
    if (!sampling_is_settled(sampling)) return true;
    return drop_warm_up(sampling);
}

bool sampling_settle(Sampling *sampling) {
    while (needs_more(sampling)) {
        if (!take_batch(sampling, BATCH_SAMPLES)) return false;
    }
    return true;
}

bool sampling_trace(Sampling *sampling) {
    Job *job = sampling->job;
    Batch batch = {TRACED_SAMPLES, TRACE_MS, .traced = true};
    if (!sampling_take_turn(job)) return false;
    if (!job_sample(job, sampling->runner, batch, sampling->limit_s)) return false;
    job_publish(job);
    return true;
}

bool sampling_open_runner(Job *job, ChildId runner) {
    if (!job->children->each[runner].opened)
        job_progress(job, runner == CHILD_COLD ? "starting a new process" : "starting the GPU");
    if (worker_open_gpu(job->worker, runner, &job->error)) return true;
    if (g_error_matches(job->error, WW_ERROR, ERROR_UNAVAILABLE)) {
        job->error->code = ERROR_LOST;
        g_prefix_error(&job->error, "the GPU was lost: ");
    }
    return false;
}

bool sampling_add_bus_rate(Job *job, ChildId runner) {
    Worker *worker = job->worker;
    Times *times = &job->measurement.times;
    times->bus_mbs = worker->bus_mbs;
    if (worker->bus_mbs > 0) return true;
    if (!sampling_open_runner(job, runner)) return false;
    if (!sampling_take_turn(job)) return false;
    if (!job_collect(job, runner, json_pack("{s:s}", "op", "bus"), 30, &job->measurement))
        return false;
    worker->bus_mbs = times->bus_mbs;
    return true;
}

bool sampling_count_others(Job *job) {
    Worker *worker = job->worker;
    turn_leave(&job->children->turn);
    g_autoptr(GError) failure = NULL;
    int own = job->children->each[CHILD_GPU].opened + job->children->each[CHILD_COLD].opened;
    json_t *request = json_pack("{s:s, s:s, s:b, s:i}", "op", "neighbours", "bus_id",
                                worker->gpu.bus_id, "confirm", !worker->others, "own", own);
    g_autoptr(json_t) reply = child_ask(job->children, CHILD_MONITOR, request, 5, &failure);
    times_read(&job->measurement.times, reply);
    worker->others = job->measurement.times.others;
    if (link_interrupted_by(failure)) g_propagate_error(&job->error, g_steal_pointer(&failure));
    return !job->error;
}
