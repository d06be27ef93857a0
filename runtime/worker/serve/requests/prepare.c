// "prepare": takes a first sample of each of "plans", for a "measure" that may follow to show at
// once. Nothing here is the user's own request, so a failure only leaves a plan unprepared.
#include "worker/serve/measure_gpu.h"

// A GPU that others use is not taken unasked, nor is one that was given back opened again.
static bool has_gpu_to_itself(const Worker *worker) {
    return worker->children.each[CHILD_GPU].opened && !worker->others &&
           turn_count_runners(worker->gpu.bus_id) <= 1;
}

json_t *request_prepare(Worker *worker, const Request *request, GError **error) {
    const json_t *plans = json_object_get(request->json, "plans");
    json_array_clear(worker->prepared);
    for (size_t i = 0; i < json_array_size(plans) && has_gpu_to_itself(worker); i++) {
        Request one = *request;
        one.plan = json_array_get(plans, i);
        Job job;
        bool sampled = job_begin(&job, worker, &one) && measure_gpu_first_sample(&job);
        g_autoptr(json_t) reply = job_end(&job, NULL);
        if (link_is_interrupted(&worker->link, error)) return NULL;
        if (sampled) json_array_append_new(worker->prepared, json_pack("[OO]", one.plan, reply));
    }
    return json_object();
}
