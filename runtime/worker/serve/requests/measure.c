// "measure": times a plan and checks its results. Each reply holds all that is known so far.
#include "worker/serve/measure_cpu.h"
#include "worker/serve/measure_gpu.h"
#include "worker/serve/measure_host.h"

static bool measure(Job *job) {
    bool ran = job->request->on_gpu ? measure_on_gpu(job) : measure_on_cpu(job);
    if (!ran) return false;
    // The host bar settles last, since nobody else waits for the CPU.
    return job->plan->kernel_as_host ? measure_kernel_as_host(job) : measure_host_finish(job);
}

// That sample only bridges the wait for this request's own first, and counts towards nothing.
static void show_prepared(Worker *worker, const Request *request) {
    for (size_t i = 0; i < json_array_size(worker->prepared) && request->on_gpu; i++) {
        const json_t *pair = json_array_get(worker->prepared, i);
        if (json_equal(json_array_get(pair, 0), request->plan))
            link_reply(&worker->link, json_copy(json_array_get(pair, 1)), false);
    }
    json_array_clear(worker->prepared);
}

json_t *request_measure(Worker *worker, const Request *request, GError **error) {
    Job job;
    show_prepared(worker, request);
    if (job_begin(&job, worker, request)) measure(&job);
    child_stop(&worker->children, CHILD_COLD);
    return job_end(&job, error);
}
