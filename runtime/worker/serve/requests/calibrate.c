// "calibrate": runs the microbenchmarks on the GPU, and replies with what they measured.
#include "worker/serve/request.h"

#include <cuda_runtime_api.h>

enum { PART_SECONDS = 120, FIRST_USE_PROCESSES = 3 };

// A part has a process of its own, so one that fails leaves the others whole.
static json_t *measure_part(Worker *worker, const char *part, json_t *failures, GError **error) {
    Children *children = &worker->children;
    g_autoptr(json_t) reply = NULL;
    if (children_reap(children, error) && worker_open_gpu(worker, CHILD_COLD, error)) {
        reply = child_ask(children, CHILD_COLD,
                          json_pack("{s:s, s:s}", "op", "calibrate", "part", part), PART_SECONDS,
                          error);
    }
    child_stop(children, CHILD_COLD);
    if (json_text(reply, "failure")) json_array_append(failures, json_object_get(reply, "failure"));
    return json_incref(json_object_get(reply, "results"));
}

static double median_of_three(double a, double b, double c) {
    return MAX(MIN(a, b), MIN(MAX(a, b), c));
}

// What happens once in a process can be sampled only by starting several.
static bool add_first_use(Worker *worker, json_t *route, json_t *failures, GError **error) {
    g_autoptr(json_t) runs = json_array();
    for (int i = 0; i < FIRST_USE_PROCESSES; i++) {
        json_t *results = measure_part(worker, "first use", failures, error);
        if (!results) return false;
        json_array_append_new(runs, results);
    }
    const char *name;
    json_t *first;
    json_object_foreach (json_array_get(runs, 0), name, first) {
        double median =
            median_of_three(json_number_value(first), json_number(json_array_get(runs, 1), name),
                            json_number(json_array_get(runs, 2), name));
        json_object_set_new(route, name, json_real(median));
    }
    return true;
}

static bool wait_for_turn(Worker *worker, GError **error) {
    Turn *turn = &worker->children.turn;
    turn_join(turn, worker->gpu.bus_id);
    while (turn_ahead(turn) > 0) {
        if (!children_pause(&worker->children, TURN_BEAT_MS, error)) return false;
    }
    return true;
}

json_t *request_calibrate(Worker *worker, const Request *request, GError **error) {
    static const struct {
        const char *part, *section;
    } parts[] = {
        {"chip", "kernels"}, {"memory", "kernels"}, {"copies", "route"}, {"calls", "route"}};
    worker->wanted_device = request->device;
    if (!worker_open_gpu(worker, CHILD_GPU, error)) return NULL;
    // A card in exclusive mode holds one context at a time.
    child_stop(&worker->children, CHILD_GPU);
    if (!wait_for_turn(worker, error)) return NULL;
    g_autoptr(json_t) reply =
        json_pack("{s:o, s:i, s:{}, s:{}, s:[]}", "device", device_to_json(&worker->gpu.device),
                  "cuda", CUDART_VERSION, "kernels", "route", "failures");
    json_t *failures = json_object_get(reply, "failures");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        json_t *results = measure_part(worker, parts[i].part, failures, error);
        if (!results) return NULL;
        json_object_update_new(json_object_get(reply, parts[i].section), results);
    }
    if (!add_first_use(worker, json_object_get(reply, "route"), failures, error)) return NULL;
    return g_steal_pointer(&reply);
}
