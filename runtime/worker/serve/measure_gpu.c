#include "worker/serve/measure_gpu.h"

#include "base/text.h"
#include "base/units.h"
#include "source/modules.h"
#include "worker/serve/inspecting.h"
#include "worker/serve/measure_host.h"
#include "worker/serve/sampling.h"

static Sampling begin_sampling(Job *job) {
    const Plan *plan = job->plan;
    Sampling sampling = sampling_begin(job, plan->cold ? CHILD_COLD : CHILD_GPU);
    if (plan->cold) sampling.counted_watch = WATCH_STARTUP;
    // Without events, the host's samples come from elsewhere and settle by themselves.
    if (plan->events && !job->host_is_slow) sampling.first_watch = WATCH_HOST;
    return sampling;
}

static void note_pace(Job *job, double sample_ms) {
    job->worker->first_bars_ms = json_number(job->cubin->facts, "compile_ms") + 2 * sample_ms;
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

// After a toggle that keeps the code and the buffers, the last measurement has been this one's
// warm-up.
static bool take_first_sample(Job *job, Sampling *sampling) {
    Child *runner = &job->children->each[CHILD_GPU];
    g_autofree char *last = g_steal_pointer(&runner->warmed), *key = warmth_key(job);
    bool same_data = key && g_strcmp0(key, last) == 0;
    bool same_code = g_strcmp0(runner->warmed_code, job->cubin->key) == 0;
    job->owes_warm_up = !same_data || !same_code;
    // Loading fills the buffers, which needs no turn.
    if (!job_load(job, CHILD_GPU, job->cubin)) return false;
    if (!sampling_take_first(sampling)) return false;
    if (job->request->first_look) note_pace(job, sampling->elapsed_ms);
    text_replace(&runner->warmed_code, job->cubin->key);
    if (job->measurement.check.fault.kind == FAULT_NONE) runner->warmed = g_steal_pointer(&key);
    return true;
}

// The first bars are on the screen by now and nothing is being timed, so the GPU is left to others
// while the CPU does its part.
static bool work_between_turns(Job *job) {
    turn_leave(&job->children->turn);
    if (inspecting_follows_edit(job)) {
        job->owes_warm_up = true;
        if (!inspecting_first_look(job)) return false;
    }
    return measure_host_start(job);
}

static bool measure_warm(Job *job) {
    Sampling sampling = begin_sampling(job);
    if (!sampling_open_runner(job, CHILD_GPU)) return false;
    if (!take_first_sample(job, &sampling)) return false;
    if (!work_between_turns(job)) return false;
    job_publish(job);
    // A wrong answer shows at once, and one that comes only now and then has a second chance to.
    if (!sampling_take_turn(job)) return false;
    if (!job_verify(job, CHILD_GPU)) return false;
    if (!sampling_settle(&sampling)) return false;
    if (!job_verify(job, CHILD_GPU)) return false;
    return sampling_trace(&sampling);
}

static bool take_cold_sample(Job *job, bool traced) {
    child_stop(job->children, CHILD_COLD);
    if (job->worker->gpu.exclusive) child_stop(job->children, CHILD_GPU);
    if (!sampling_take_turn(job)) return false;
    // The last process must be gone, or the new one's start-up would wait for the driver to clear
    // it away.
    if (!children_reap(job->children, &job->error)) return false;
    if (!sampling_open_runner(job, CHILD_COLD)) return false;
    if (!job_load(job, CHILD_COLD, job->cubin)) return false;
    Batch batch = {.most = 1, .traced = traced};
    return job_sample(job, CHILD_COLD, batch, job->request->timeout_s);
}

// The cold sample itself has no poison or guard bands, which would warm the GPU. A second run in
// its process has.
static bool verify_cold(Job *job) {
    json_t *untimed = batch_task((Batch){.most = 1});
    if (!job_collect(job, CHILD_COLD, untimed, job->request->timeout_s, NULL)) return false;
    return job_verify(job, CHILD_COLD);
}

static bool measure_cold(Job *job) {
    Sampling sampling = begin_sampling(job);
    gint64 start = clock_ns();
    if (!take_cold_sample(job, false)) return false;
    job_publish(job);
    note_pace(job, clock_ms_since(start));
    if (!work_between_turns(job)) return false;
    if (!sampling_take_turn(job)) return false;
    if (!verify_cold(job)) return false;
    for (;;) {
        job_publish(job);
        sampling.elapsed_ms = clock_ms_since(start);
        if (sampling_is_settled(&sampling)) break;
        if (!take_cold_sample(job, false)) return false;
    }
    if (sampling_count(&sampling) != 1 && !verify_cold(job)) return false;
    return take_cold_sample(job, true);
}

static void trace_optimised(Job *job) {
    g_auto(GStrv) flags = build_optimised_flags(job->plan->build);
    Build build = *job->plan->build;
    build.flags = flags;
    const Blob *cubin = worker_kernels(job->worker, &build, true, &job->error);
    if (!cubin || !job_load(job, CHILD_GPU, cubin)) return;
    if (!sampling_take_turn(job)) return;
    Batch batch = {.most = 3, .most_ms = 12, .traced = true};
    job_sample(job, CHILD_GPU, batch, job->request->timeout_s);
}

// What -G costs is measured too. That other build's faults are not this run's, so the measurement
// is set aside meanwhile.
static bool add_optimised_time(Job *job) {
    const Plan *plan = job->plan;
    if (!build_has_flag(plan->build, "-G") || plan->launches_off || plan->cold) return true;
    turn_leave(&job->children->turn);
    g_clear_pointer(&job->children->each[CHILD_GPU].warmed, g_free);
    Measurement real = job->measurement;
    job->measurement = (Measurement){0};
    trace_optimised(job);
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

// A stale output needs the right answer first. Under events the host code runs beside the GPU's, so
// it is tried alone first, where a crash can be laid at its door.
static bool needs_host_first(const Plan *plan) {
    for (int i = 0; i < plan->buffer_count; i++) {
        if (plan->buffers[i].stale) return true;
    }
    return plan->events && ops_find(plan->program, OP_HOST);
}

bool measure_gpu_first_sample(Job *job) {
    const Plan *plan = job->plan;
    if (plan->cold || needs_host_first(plan) || ops_find(plan->program, OP_LIBRARY)) return false;
    Sampling sampling = begin_sampling(job);
    if (!take_first_sample(job, &sampling)) return false;
    return job->measurement.check.fault.kind == FAULT_NONE;
}

bool measure_on_gpu(Job *job) {
    const Plan *plan = job->plan;
    if (!build_library(job)) return false;
    if (needs_host_first(plan) && !measure_host_start(job)) return false;
    bool measured = plan->cold ? measure_cold(job) : measure_warm(job);
    if (!measured) return false;
    ChildId runner = plan->cold ? CHILD_COLD : CHILD_GPU;
    if (has_timed_copy(plan) && !sampling_add_bus_rate(job, runner)) return false;
    if (!add_optimised_time(job)) return false;
    return sampling_count_others(job);
}
