// "inspect": replies with a plan's counts and hazards. With "check" it also checks the results in
// the simulator, if that is no more work than the inspection was.
#include "worker/serve/admit.h"
#include "worker/serve/inspecting.h"
#include "worker/serve/measure_cpu.h"

static void check(Job *job) {
    if (inspecting_is_complete(job)) {
        measure_on_cpu(job);
    } else {
        job->measurement.check.skipped =
            g_strdup("only a sample of its blocks ran; warpwatch run checks them all");
    }
    times_clear(&job->measurement.times);
}

json_t *request_inspect(Worker *worker, const Request *request, GError **error) {
    Job job;
    PolicyId policy = request->every_block ? POLICY_EVERY_BLOCK : POLICY_USUAL;
    bool ready = job_begin(&job, worker, request);
    if (ready) admit_simulator(&worker->children, job.plan);
    ready = ready && inspecting_first_look(&job);
    g_autoptr(json_t) inspection = json_incref(ready ? inspecting_run(&job, policy) : NULL);
    if (!inspection && !job.error)
        error_set(&job.error, ERROR_UNAVAILABLE, "%s", job.measurement.check.fault.text);
    if (inspection && request->checks) check(&job);
    // This is the last request of a run, so nothing is being timed.
    if (inspection && request->first_look)
        builds_expect_edit(&worker->builds, job.plan->build, worker_arch(worker, request->on_gpu));
    json_t *reply = job_end(&job, error);
    if (!request->checks) json_object_del(reply, "measurement");
    json_object_set(reply, "inspection", inspection);
    return reply;
}
