// "compile": replies with a build's report, and keeps its code for the measurement that follows.
#include "worker/request.h"

// The three compilers then each have a core, and one is left for the GPU's runner.
enum { SPARE_CORES = 4 };
// Even so they make the compile for the bars a tenth slower. Where bars come this soon, the counts
// are in good time if their compiles begin afterwards.
enum { QUICK_BARS_MS = 60 };

// Warm compilers stop at PTX sooner than the third reaches machine code, so they are done before
// the GPU's first sample.
static bool has_room_for_ptx(const Worker *worker, const Request *request) {
    if (!request->on_gpu) return true;
    return worker->has_gpu && worker->children.each[CHILD_HAZARDS_NVRTC].pid &&
           g_get_num_processors() >= SPARE_CORES && worker->bars_ms > QUICK_BARS_MS;
}

json_t *request_compile(Worker *worker, const Request *request, GError **error) {
    // The simulator starts up while the compiler works.
    if (request->to_run && !request->on_gpu) child_start(&worker->children, CHILD_SIMULATOR);
    if (request->glance && has_room_for_ptx(worker, request)) {
        int arch = request->on_gpu ? worker->gpu.device.arch : 0;
        builds_start_ptx(&worker->builds, request->build, arch);
    }
    const Blob *cubin = worker_kernels(worker, request->build, request->on_gpu, error);
    return cubin ? json_pack("{s:O?}", "report", json_object_get(cubin->facts, "report")) : NULL;
}
