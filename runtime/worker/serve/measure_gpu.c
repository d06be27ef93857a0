#include "worker/serve/measure_gpu.h"

#include "base/text.h"
#include "base/units.h"
#include "source/modules.h"
#include "worker/measure/sampler.h"
#include "worker/serve/inspecting.h"
#include "worker/serve/measure_host.h"

// A batch is short, so that the bars refine and a newer request is heard. A turn at a shared GPU
// holds as many as a lone user's bars need to settle, since samples between other users' read
// slower.
enum { BATCH_MS = 8, TURN_MS = 45, TRACED_SAMPLES = 7, TRACE_MS = 12, QUIET_WAIT_MS = 50 };

bool measure_gpu_take_turn(Job *job, bool *waited) {
    Turn *turn = &job->children->turn;
    bool announced = false;
    if (turn->queued && clock_ms_since(job->turn_ns) < TURN_MS) return true;
    turn_leave(turn);
    turn_join(turn, job->worker->gpu.bus_id);
    gint64 start = clock_ns();
    for (int ahead; (ahead = turn_ahead(turn)) > 0;) {
        *waited = job->measurement.times.queued = true;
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

static void note_pace(Job *job, double sample_ms) {
    job->worker->first_bars_ms = json_number(job->cubin->facts, "compile_ms") + 2 * sample_ms;
}

static bool run_untimed(Job *job, ChildId id) {
    return job_collect(job, id, batch_task((Batch){.most = 1}), job->request->timeout_s, NULL);
}

static bool start_host_between_turns(Job *job) {
    turn_leave(&job->children->turn);
    return measure_host_start(job);
}

static int sample_count(const Job *job) {
    int watch = job->plan->cold ? WATCH_STARTUP : WATCH_TOTAL;
    return times_count(&job->measurement.times, COLUMN_STOPWATCH, watch);
}

// The GPU runner's stopwatches are this one and all that follow. Without events, the host's samples
// come from elsewhere and settle by themselves.
static int first_own_watch(const Job *job) {
    bool reads_host = job->plan->events && !job->host_is_slow;
    return reads_host ? WATCH_HOST : WATCH_HOST + 1;
}

static bool is_settled(const Job *job, double elapsed_ms) {
    return sample_count(job) >= job->request->most_samples || sample_count(job) == 0 ||
           sampler_has_settled(&job->measurement.times, first_own_watch(job), elapsed_ms);
}

// NULL for a plan that needs a warm-up of its own: a graph or a library is set up at its first run,
// and with no copy ahead of it a launch would pay for waking an idle GPU.
static char *warmth_key(const Job *job) {
    const Plan *plan = job->plan;
    if (plan->launches_off || ops_find(plan->program, OP_GRAPH) || job->library ||
        !ops_find(plan->program, OP_COPY_IN))
        return NULL;
    return job_key(json_pack("[sObbb]", job->data_key, plan->streams, plan->pinned, plan->events,
                             plan->flush));
}

// Starts with an untimed run if one is owed, as it also is when another user has had the GPU
// meanwhile.
static bool take_batch(Job *job, Batch batch, double *elapsed_ms) {
    bool waited = false, is_first = batch.most == 1;
    if (!measure_gpu_take_turn(job, &waited)) return false;
    batch.warm_up |= waited;
    batch.most = MIN(batch.most, job->request->most_samples - sample_count(job));
    batch.most_ms = BATCH_MS;
    gint64 start = clock_ns();
    bool taken = job_sample(job, CHILD_GPU, batch);
    *elapsed_ms += clock_ms_since(start) / (is_first && batch.warm_up ? 2 : 1);
    if (taken) job_publish(job);
    return taken;
}

static bool take_traces(Job *job) {
    bool waited = false;
    Batch batch = {.most = TRACED_SAMPLES, .most_ms = TRACE_MS, .traced = true};
    if (!measure_gpu_take_turn(job, &waited) || !job_sample(job, CHILD_GPU, batch)) return false;
    job_publish(job);
    return true;
}

static bool open_runner(Job *job, ChildId id) {
    if (!job->children->each[id].opened)
        job_progress(job, id == CHILD_COLD ? "starting a new process" : "starting the GPU");
    if (worker_open_gpu(job->worker, id, &job->error)) return true;
    if (g_error_matches(job->error, WW_ERROR, ERROR_UNAVAILABLE)) {
        job->error->code = ERROR_LOST;
        g_prefix_error(&job->error, "the GPU was lost: ");
    }
    return false;
}

// After a toggle that keeps the code and the buffers, the last measurement has been this one's
// warm-up.
static bool take_first_sample(Job *job, double *elapsed_ms) {
    Child *runner = &job->children->each[CHILD_GPU];
    g_autofree char *last = g_steal_pointer(&runner->warmed), *key = warmth_key(job);
    bool same_data = key && g_strcmp0(key, last) == 0;
    bool same_code = g_strcmp0(runner->warmed_code, job->cubin->key) == 0;
    Batch batch = {.most = 1, .warm_up = !same_data || !same_code};
    // Loading fills the buffers, which needs no turn.
    if (!job_load(job, CHILD_GPU, job->cubin) || !take_batch(job, batch, elapsed_ms)) return false;
    if (job->request->first_look) note_pace(job, *elapsed_ms);
    text_replace(&runner->warmed_code, job->cubin->key);
    if (job->measurement.check.fault.kind == FAULT_NONE) runner->warmed = g_steal_pointer(&key);
    return true;
}

// The bars are on the screen by now, and nothing is being timed.
static bool first_look_between_turns(Job *job, bool *waited) {
    if (!inspecting_follows_edit(job)) return true;
    turn_leave(&job->children->turn);
    *waited = true;
    return inspecting_first_look(job);
}

static bool measure_warm(Job *job) {
    double elapsed_ms = 0;
    bool waited = false;
    if (!open_runner(job, CHILD_GPU) || !take_first_sample(job, &elapsed_ms) ||
        !first_look_between_turns(job, &waited) || !start_host_between_turns(job))
        return false;
    job_publish(job);
    if (!measure_gpu_take_turn(job, &waited) || !job_verify(job, CHILD_GPU)) return false;
    for (; !is_settled(job, elapsed_ms) ||
           sampler_shed_warm_up(&job->measurement.times, first_own_watch(job), elapsed_ms);
         waited = false) {
        if (!take_batch(job, (Batch){.most = 50, .warm_up = waited}, &elapsed_ms)) return false;
    }
    return job_verify(job, CHILD_GPU) && take_traces(job);
}

static bool take_cold_sample(Job *job, bool traced) {
    bool waited = false;
    child_stop(job->children, CHILD_COLD);
    if (job->worker->gpu.exclusive) child_stop(job->children, CHILD_GPU);
    // The last process must be gone, or the new one's start-up would wait for the driver to clear
    // it away.
    return measure_gpu_take_turn(job, &waited) && children_reap(job->children, &job->error) &&
           open_runner(job, CHILD_COLD) && job_load(job, CHILD_COLD, job->cubin) &&
           job_sample(job, CHILD_COLD, (Batch){.most = 1, .traced = traced});
}

// The cold sample itself has no poison or guard bands, which would warm the GPU. A second run in
// its process has.
static bool verify_cold(Job *job) {
    return run_untimed(job, CHILD_COLD) && job_verify(job, CHILD_COLD);
}

static bool measure_cold(Job *job) {
    bool waited = false;
    gint64 start = clock_ns();
    if (!take_cold_sample(job, false)) return false;
    job_publish(job);
    note_pace(job, clock_ms_since(start));
    if (!first_look_between_turns(job, &waited) || !start_host_between_turns(job) ||
        !measure_gpu_take_turn(job, &waited) || !verify_cold(job))
        return false;
    job_publish(job);
    while (!is_settled(job, clock_ms_since(start))) {
        if (!take_cold_sample(job, false)) return false;
        job_publish(job);
    }
    return (sample_count(job) == 1 || verify_cold(job)) && take_cold_sample(job, true);
}

static const Blob *build_optimised(Job *job) {
    g_auto(GStrv) flags = build_optimised_flags(job->plan->build);
    Build build = *job->plan->build;
    build.flags = flags;
    return worker_kernels(job->worker, &build, true, &job->error);
}

// What -G costs is measured too. That other build's faults are not this run's, so the measurement
// is set aside meanwhile.
static bool add_optimised_time(Job *job) {
    if (!build_has_flag(job->plan->build, "-G") || job->plan->launches_off || job->plan->cold)
        return true;
    turn_leave(&job->children->turn);
    const Blob *cubin = build_optimised(job);
    Measurement real = job->measurement;
    job->measurement = (Measurement){0};
    g_clear_pointer(&job->children->each[CHILD_GPU].warmed, g_free);
    bool waited = false;
    if (cubin && job_load(job, CHILD_GPU, cubin) && measure_gpu_take_turn(job, &waited))
        job_sample(job, CHILD_GPU, (Batch){.most = 3, .most_ms = TRACE_MS, .traced = true});
    Stats busy = times_stats(&job->measurement.times, COLUMN_BUSY, WATCH_KERNEL);
    if (busy.count) real.times.optimised_ns = (gint64)(busy.median_ms * 1e6);
    measurement_clear(&job->measurement);
    job->measurement = real;
    if (!link_interrupted_by(job->error)) g_clear_error(&job->error);
    return !job->error;
}

static bool build_library(Job *job) {
    g_autofree char *source = modules_library_source(job->plan);
    if (!source) return true;
    const char *script = job->plan->script;
    g_autoptr(json_t) task =
        json_pack("{s:s, s:o, s:s, s:i}", "op", "library", "source", json_from_bytes(source, -1),
                  "script", script, "arch", job->worker->gpu.device.arch);
    job_progress(job, "compiling the library's calls with nvcc");
    job->library =
        builds_finish(&job->worker->builds, CHILD_CPU_BUILDER, task, "module", script, &job->error);
    return job->library != NULL;
}

static bool has_timed_copy(const Plan *plan) {
    return ops_find(plan->program, OP_COPY_IN) || ops_find(plan->program, OP_COPY_OUT);
}

static bool add_bus_rate(Job *job, ChildId id) {
    Worker *worker = job->worker;
    bool waited = false;
    if (job->plan && !has_timed_copy(job->plan)) return true;
    Times *times = &job->measurement.times;
    times->bus_mbs = worker->bus_mbs;
    if (worker->bus_mbs > 0) return true;
    if (!measure_gpu_take_turn(job, &waited) ||
        !job_collect(job, id, json_pack("{s:s}", "op", "bus"), 30, &job->measurement))
        return false;
    worker->bus_mbs = times->bus_mbs;
    return true;
}

static bool count_others(Job *job) {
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

bool measure_gpu_surroundings(Job *job) {
    // In exclusive mode the program's process has the card.
    if (job->worker->gpu.exclusive) return true;
    bool knows_bus = job->worker->bus_mbs > 0;
    return (knows_bus || open_runner(job, CHILD_GPU)) && add_bus_rate(job, CHILD_GPU) &&
           count_others(job);
}

// A stale output needs the right answer first. Under events the host code runs beside the GPU's, so
// it is tried alone first, where a crash can be laid at its door.
static bool needs_host_first(const Plan *plan) {
    for (int i = 0; i < plan->buffer_count; i++) {
        if (plan->buffers[i].stale) return true;
    }
    return plan->events && ops_find(plan->program, OP_HOST);
}

bool measure_gpu_ahead(Job *job) {
    const Plan *plan = job->plan;
    double elapsed_ms = 0;
    if (plan->cold || needs_host_first(plan) || ops_find(plan->program, OP_LIBRARY)) return false;
    if (!take_first_sample(job, &elapsed_ms)) return false;
    return job->measurement.check.fault.kind == FAULT_NONE;
}

bool measure_on_gpu(Job *job) {
    const Plan *plan = job->plan;
    if (!build_library(job) || (needs_host_first(plan) && !measure_host_start(job))) return false;
    return (plan->cold ? measure_cold(job) : measure_warm(job)) &&
           add_bus_rate(job, plan->cold ? CHILD_COLD : CHILD_GPU) && add_optimised_time(job) &&
           count_others(job);
}
