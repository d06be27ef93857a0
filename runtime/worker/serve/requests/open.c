// "open": chooses a GPU, and replies with its facts.
#include "worker/serve/request.h"

static bool has_driver(void) {
    return g_file_test("/dev/nvidiactl", G_FILE_TEST_EXISTS) ||
           g_file_test("/dev/dxg", G_FILE_TEST_EXISTS); // Under WSL.
}

json_t *request_open(Worker *worker, const Request *request, GError **error) {
    worker->wanted_device = request->device;
    worker_start_gpu(worker, CHILD_GPU);
    // NVRTC gets ready while the driver starts. With no driver, a recording will most likely answer
    // without it.
    if (has_driver()) child_start(&worker->children, CHILD_NVRTC);
    return worker_open_gpu(worker, CHILD_GPU, error) ? gpu_facts_to_json(&worker->gpu) : NULL;
}
