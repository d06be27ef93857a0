// "compile": replies with a build's report, and keeps its code for the measurement that follows.
#include "worker/serve/inspecting.h"

json_t *request_compile(Worker *worker, const Request *request, GError **error) {
    // The simulator starts up while the compiler works.
    if (request->to_run && !request->on_gpu) child_start(&worker->children, CHILD_SIMULATOR);
    inspecting_compile_early(worker, request, request->build);
    const Blob *cubin = worker_kernels(worker, request->build, request->on_gpu, error);
    return cubin ? json_pack("{s:O?}", "report", json_object_get(cubin->facts, "report")) : NULL;
}
