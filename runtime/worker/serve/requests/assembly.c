// "assembly": replies with the PTX and SASS of a build's kernels.
#include "worker/serve/job.h"

json_t *request_assembly(Worker *worker, const Request *request, GError **error) {
    Job job;
    job_init(&job, worker, request);
    json_t *reply = job.steps->disassemble(&job);
    json_decref(job_end(&job, error));
    return reply;
}
