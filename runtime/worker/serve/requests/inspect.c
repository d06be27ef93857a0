// "inspect": replies with a plan's counts and hazards. With "check" it also checks the results in
// the simulator, if that is no more work than the inspection was.
#include "worker/serve/job.h"

json_t *request_inspect(Worker *worker, const Request *request, GError **error) {
    Job job;
    g_autoptr(json_t) inspection = NULL;
    if (job_begin(&job, worker, request)) inspection = job.steps->inspect(&job);
    json_t *reply = job_end(&job, error);
    if (!request->checks) json_object_del(reply, "measurement");
    json_object_set(reply, "inspection", inspection);
    return reply;
}
