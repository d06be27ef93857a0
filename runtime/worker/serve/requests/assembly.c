// "assembly": replies with the PTX and SASS of a build's kernels.
#include "base/bounds.h"
#include "worker/serve/request.h"

json_t *request_assembly(Worker *worker, const Request *request, GError **error) {
    int arch = worker_arch(worker, request->on_gpu);
    json_t *task = json_pack("{s:s, s:o, s:i}", "op", "assembly", "build",
                             build_to_json(request->build), "arch", arch);
    return child_ask(&worker->children, CHILD_NVRTC, task, LIMIT_COMPILE_SECONDS, error);
}
