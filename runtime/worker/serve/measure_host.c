#include "worker/serve/measure_host.h"

#include "base/text.h"
#include "base/units.h"

enum { BATCH_MS = 10, BATCH_SAMPLES = 50 };

static int sample_count(const HostSamples *kept) {
    return times_count(&kept->times, COLUMN_STOPWATCH, WATCH_HOST);
}

static void show_in(Times *times, Column column, const HostSamples *kept) {
    GArray **shown = &times->samples_ns[column][WATCH_HOST];
    g_clear_pointer(shown, g_array_unref);
    *shown = g_array_copy(kept->times.samples_ns[COLUMN_STOPWATCH][WATCH_HOST]);
}

void measure_host_show(Job *job, const HostSamples *kept) {
    Times *times = &job->measurement.times;
    const char *note = kept->no_answers ? kept->no_answers : kept->times.no_host;
    if (note) text_replace(&times->no_host, note);
    if (!sample_count(kept)) return;
    times->host_by_kernel = job->plan->kernel_as_host;
    text_replace(&times->host_flags, kept->times.host_flags);
    show_in(times, COLUMN_BUSY, kept);
    // With events, the host's stopwatch is the GPU runner's to read.
    bool by_events = job->plan->events && job->request->on_gpu && !times->host_by_kernel;
    if (!by_events) show_in(times, COLUMN_STOPWATCH, kept);
}

bool measure_host_is_settled(const Job *job, const HostSamples *kept) {
    Stats stats = times_stats(&kept->times, COLUMN_STOPWATCH, WATCH_HOST);
    if (kept->times.no_host || stats.count >= job->request->most_samples) return true;
    return stats.count > 0 && stats_suffice(&stats, 1, kept->elapsed_ms);
}

// Asks for work that may yield samples.
static bool ask(Job *job, ChildId id, json_t *task, const Blob *module, double limit_s,
                HostSamples *kept) {
    gint64 start = clock_ns();
    int before = sample_count(kept);
    g_autoptr(json_t) part = job_ask(job, id, task, limit_s);
    if (!part) return false;
    times_read(&kept->times, part);
    if (sample_count(kept) > before) kept->elapsed_ms += clock_ms_since(start);
    text_replace(&kept->times.host_flags, json_text(module->facts, "flags"));
    return true;
}

bool measure_host_batch(Job *job, ChildId id, const Blob *module, double limit_s,
                        HostSamples *kept) {
    int wanted = job->request->most_samples - sample_count(kept);
    Batch batch = {.most = MIN(wanted, BATCH_SAMPLES), .most_ms = BATCH_MS};
    return ask(job, id, batch_task(batch), module, limit_s, kept);
}

// Whether the last step failed only because the runner found its code too slow. *note then says so.
static bool was_too_slow(Job *job, char **note) {
    if (!g_error_matches(job->error, WW_ERROR, ERROR_UNAVAILABLE)) return false;
    text_replace(note, job->error->message);
    g_clear_error(&job->error);
    return true;
}

static bool sample_host(Job *job, HostSamples *kept) {
    return measure_host_batch(job, CHILD_HOST, job->host_module, job->request->timeout_s, kept) ||
           was_too_slow(job, &kept->times.no_host);
}

// Whether the gpu.host calls give some of the right answers.
static bool host_judges(const Plan *plan) {
    for (int i = 0; i < plan->buffer_count; i++) {
        if (plan_expects(plan, i) && !plan->buffers[i].want) return plan_judge(plan) == OP_HOST;
    }
    return false;
}

// A reference is no part of the experiment, so even one that shows no progress, as a long sum does
// not, only leaves the kernel unchecked.
static bool reference_timed_out(Job *job, HostSamples *kept) {
    Fault *fault = &job->measurement.check.fault;
    if (fault->kind != FAULT_TIMEOUT || host_judges(job->plan)) return false;
    kept->no_answers =
        g_strdup_printf("the reference did not end within the time limit of %g s; look for an "
                        "endless loop, choose a smaller size, or raise --timeout",
                        job->request->timeout_s);
    g_free(fault->text);
    *fault = (Fault){0};
    return true;
}

static bool write_expected(Job *job, HostSamples *kept) {
    Worker *worker = job->worker;
    g_clear_pointer(&worker->expected, blob_free);
    Blob *blob = blob_new(job->host_key, NULL, 0, &job->error);
    if (!blob) return false;
    json_t *task = json_pack("{s:s, s:s}", "op", "reference", "expected", blob->path);
    if (ask(job, CHILD_HOST, task, job->host_module, job->request->timeout_s, kept)) {
        worker->expected = blob;
        return true;
    }
    // It may still be writing to the path, which will soon name another file.
    child_stop(job->children, CHILD_HOST);
    blob_free(blob);
    if (!was_too_slow(job, &kept->no_answers) && !reference_timed_out(job, kept)) return false;
    if (host_judges(job->plan)) text_replace(&kept->times.no_host, kept->no_answers);
    return true;
}

static bool needs_answers(const Job *job, const HostSamples *kept) {
    if (kept->no_answers || job_expected_path(job)) return false;
    for (int i = 0; i < job->plan->buffer_count; i++) {
        if (plan_expects(job->plan, i)) return true;
    }
    return false;
}

static bool needs_samples(const Job *job, const HostSamples *kept) {
    return job->host_module && ops_find(job->plan->native, OP_HOST) &&
           !measure_host_is_settled(job, kept);
}

static bool run_host_code(Job *job, HostSamples *kept) {
    job_progress(job, "running the host code");
    if (!job_load(job, CHILD_HOST, NULL)) return false;
    if (needs_answers(job, kept) && !write_expected(job, kept)) return false;
    if (!needs_samples(job, kept)) return true;
    bool stopped = !job->children->each[CHILD_HOST].process.pid;
    if (stopped && !job_load(job, CHILD_HOST, NULL)) return false;
    return sample_count(kept) > 0 || sample_host(job, kept);
}

bool measure_host_start(Job *job) {
    if (job->host_started) return true;
    if (!job_need_host_module(job)) return false;
    job->host_started = true;
    if (!job->host_module) return true;
    HostSamples *kept = worker_host_samples(job->worker, job->host_key);
    if ((needs_answers(job, kept) || needs_samples(job, kept)) && !run_host_code(job, kept))
        return false;
    double median_ms = times_stats(&kept->times, COLUMN_STOPWATCH, WATCH_HOST).median_ms;
    job->host_is_slow = kept->times.no_host || median_ms > 1000 * job->request->timeout_s / 2;
    measure_host_show(job, kept);
    return true;
}

bool measure_host_finish(Job *job) {
    HostSamples *kept = worker_host_samples(job->worker, job->host_key);
    while (needs_samples(job, kept)) {
        job_publish(job);
        if (!sample_host(job, kept)) return false;
        measure_host_show(job, kept);
    }
    return true;
}
