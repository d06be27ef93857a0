// "measure": times a plan and checks its results. Each reply holds all that is known so far.
#include "worker/serve/job.h"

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
    bool is_built = job_begin(&job, worker, request);
    if (is_built && request->on_gpu) job.steps->run_on_gpu(&job);
    if (is_built && !request->on_gpu) job.steps->run_on_simulator(&job);
    child_stop(&worker->children, CHILD_COLD);
    return job_end(&job, error);
}
