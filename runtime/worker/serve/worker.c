#include "worker/serve/worker.h"

#include "worker/program/messages.h"

enum { OPEN_SECONDS = 60, MOST_HOST_SAMPLES = 256, MOST_INSPECTIONS = 128 };

static void host_samples_free(void *data) {
    HostSamples *samples = data;
    times_clear(&samples->times);
    g_free(samples->no_answers);
    g_free(samples);
}

HostSamples *worker_host_samples(Worker *worker, const char *key) {
    if (!g_hash_table_contains(worker->host_samples, key))
        g_hash_table_insert(worker->host_samples, g_strdup(key), g_new0(HostSamples, 1));
    return g_hash_table_lookup(worker->host_samples, key);
}

void worker_init(Worker *worker) {
    *worker = (Worker){
        .wanted_device = -1,
        .prepared = json_array(),
        .inspections = json_object(),
        .host_samples = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, host_samples_free),
    };
    link_init(&worker->link);
    children_init(&worker->children, &worker->link);
    builds_init(&worker->builds, &worker->children);
}

void worker_clear(Worker *worker) {
    children_clear(&worker->children);
    builds_clear(&worker->builds);
    link_clear(&worker->link);
    json_decref(worker->prepared);
    json_decref(worker->card);
    json_decref(worker->program);
    json_decref(worker->measured_program);
    blob_free(worker->expected);
    g_hash_table_unref(worker->host_samples);
    json_decref(worker->inspections);
    g_free(worker->inspected_build);
}

void worker_trim(Worker *worker) {
    builds_trim(&worker->builds);
    if (json_object_size(worker->inspections) > MOST_INSPECTIONS)
        json_object_clear(worker->inspections);
    if (g_hash_table_size(worker->host_samples) > MOST_HOST_SAMPLES)
        g_hash_table_remove_all(worker->host_samples);
}

void worker_release(Worker *worker) {
    for (ChildId id = 0; id < CHILD_COUNT; id++) {
        bool compiles = id == CHILD_NVRTC || id == CHILD_COUNTS_NVRTC || id == CHILD_HAZARDS_NVRTC;
        if (!compiles && id != CHILD_PROGRAM) child_stop(&worker->children, id);
    }
    json_array_clear(worker->prepared);
    // Its last build lets an edit of a kernel be inspected without nvcc.
    Child *program = &worker->children.each[CHILD_PROGRAM];
    if (program->process.pid && !program->owes)
        child_send(&worker->children, CHILD_PROGRAM, program_task(PROGRAM_REST));
    g_clear_pointer(&worker->expected, blob_free);
    g_hash_table_remove_all(worker->host_samples);
}

void worker_start_gpu(Worker *worker, ChildId id) {
    const Child *child = &worker->children.each[id];
    if (child->opened || child->owes) return;
    int index = worker->has_gpu ? worker->gpu.index : worker->wanted_device;
    child_send(&worker->children, id, open_task(index));
}

bool worker_open_gpu(Worker *worker, ChildId id, GError **error) {
    Child *child = &worker->children.each[id];
    if (child->opened) return true;
    worker_start_gpu(worker, id);
    g_autoptr(GError) failure = NULL;
    g_autoptr(json_t) reply = child_receive(&worker->children, id, OPEN_SECONDS, &failure);
    if (reply) {
        worker->gpu = gpu_facts_from_json(reply);
        worker->has_gpu = child->opened = true;
        return true;
    }
    // After an interruption it goes on starting, for the request that comes next.
    if (!link_interrupted_by(failure)) child_stop(&worker->children, id);
    if (failure->domain != CHILD_ERROR) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    return error_set(error, ERROR_UNAVAILABLE, "the driver %s (%s)",
                     failure->code == CHILD_DIED ? "crashed" : "did not answer", failure->message);
}

void worker_choose_card(Worker *worker, json_t *message) {
    if (!message || json_equal(message, worker->card)) return;
    g_autoptr(CardProfile) card = card_profile_from_message(message);
    json_replace(&worker->card, card ? json_incref(message) : NULL);
    worker->card_arch = card && card->arch != DEVICE_DEFAULT_ARCH ? card->arch : 0;
}

int worker_arch(const Worker *worker, bool for_gpu) {
    return for_gpu ? worker->gpu.device.arch : worker->card_arch;
}

const Blob *worker_kernels(Worker *worker, const Build *build, bool for_gpu, GError **error) {
    if (for_gpu && !worker->has_gpu && !worker_open_gpu(worker, CHILD_GPU, error)) return NULL;
    return builds_kernels(&worker->builds, build, worker_arch(worker, for_gpu), error);
}
