// "inspect": replies with a plan's counts and hazards. With "check" it also checks the results in
// the simulator, if that is no more work than the inspection was.
#include "worker/serve/admit.h"
#include "worker/serve/inspecting.h"
#include "worker/serve/measure_cpu.h"

static bool ran_every_block(const json_t *stored, const Plan *plan) {
    const char *source = json_text_or(plan->build, "source", "");
    g_autoptr(Inspection) inspection = inspection_from_json((json_t *)stored, source, NULL);
    // A program that a fault has ended is as quick to run again.
    return inspection &&
           (!inspection_counts_sampled(inspection) || inspection->trouble.kind == TROUBLE_FAULT);
}

static void check(Job *job, const json_t *inspection) {
    if (ran_every_block(inspection, job->plan)) {
        measure_on_cpu(job);
    } else {
        job->measurement.check.skipped =
            g_strdup("only a sample of its blocks ran; warpwatch run checks them all");
    }
    times_clear(&job->measurement.times);
}

json_t *request_inspect(Worker *worker, const Request *request, GError **error) {
    Job job;
    Depth depth = request->every_block ? DEPTH_EVERY_BLOCK : DEPTH_USUAL;
    bool ready = job_begin(&job, worker, request);
    if (ready) admit_simulator(&worker->children, job.plan);
    ready = ready && inspecting_glance(&job);
    g_autoptr(json_t) inspection = json_incref(ready ? inspecting_run(&job, depth) : NULL);
    if (!inspection && !job.error)
        error_set(&job.error, ERROR_UNAVAILABLE, "%s", job.measurement.check.fault.text);
    if (inspection && request->checks) check(&job, inspection);
    // This is the last request of a run, so nothing is being timed.
    if (inspection && request->glance)
        builds_expect_edit(&worker->builds, job.plan->build, worker_arch(worker, request->on_gpu));
    json_t *reply = job_end(&job, error);
    if (!request->checks) json_object_del(reply, "measurement");
    json_object_set(reply, "inspection", inspection);
    return reply;
}
