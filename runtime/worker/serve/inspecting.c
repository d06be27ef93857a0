#include "worker/serve/inspecting.h"

#include <signal.h>

enum {
    SILENCE_SECONDS = 30, // The simulator gives signs for as long as it gets on.
    QUICK_TO_FILL_BYTES = 16 * 1024 * 1024,
};

// In warp instructions. Debug code with every check is several times as slow as counting.
static const Budget budgets[] = {
    [DEPTH_GLANCE] = {.searching = 100000, .counting = 200000, .blocks = 64},
    [DEPTH_USUAL] = {.searching = 12000000, .counting = 16000000},
    [DEPTH_EVERY_RESULT] = {.searching = 12000000},
    [DEPTH_EVERY_BLOCK] = {0},
};

// Warm compilers stop at PTX sooner than the third reaches machine code, so they are done before
// the GPU's first sample.
static bool has_room_for_ptx(const Worker *worker, const Request *request) {
    // The three compilers then each have a core, and one is left for the GPU's runner.
    enum { SPARE_CORES = 4 };
    // Even so they make the compile for the bars a tenth slower. Where bars come this soon, the
    // counts are in good time if their compiles begin afterwards.
    enum { QUICK_BARS_MS = 60 };
    if (!request->on_gpu) return true;
    return worker->has_gpu && worker->children.each[CHILD_HAZARDS_NVRTC].pid &&
           g_get_num_processors() >= SPARE_CORES && worker->first_bars_ms > QUICK_BARS_MS;
}

void inspecting_compile_early(Worker *worker, const Request *request, const json_t *build) {
    if (request->glance && has_room_for_ptx(worker, request))
        builds_start_ptx(&worker->builds, build, worker_arch(worker, request->on_gpu));
}

static const Blob *ptx_of(Job *job, bool debug, GError **error) {
    int arch = worker_arch(job->worker, job->request->on_gpu);
    bool watched = job->request->glance;
    if (watched) builds_start_ptx(&job->worker->builds, job->plan->build, arch);
    return builds_ptx(&job->worker->builds, job->plan->build, arch, debug, watched, error);
}

bool inspecting_load(Job *job) {
    // It starts up while the compiler works.
    child_start(job->children, CHILD_SIMULATOR);
    const Blob *ptx = ptx_of(job, false, &job->error);
    if (!ptx || !job_load(job, CHILD_SIMULATOR, ptx)) return false;
    Child *child = &job->children->each[CHILD_SIMULATOR];
    g_free(child->warmed);
    child->warmed = g_strdup(job->data_key);
    return true;
}

json_t *inspecting_ask(Job *job, json_t *task) {
    json_t *reply = job_ask(job, CHILD_SIMULATOR, task, SILENCE_SECONDS);
    const Child *child = &job->children->each[CHILD_SIMULATOR];
    if (child->owes) kill(child->pid, SIGUSR1);
    return reply;
}

static json_t *inspect_afresh(Job *job, Depth depth) {
    if (!inspecting_load(job)) return NULL;
    g_autoptr(GError) failure = NULL;
    const Blob *debug = ptx_of(job, true, &failure);
    if (link_interrupted_by(failure)) {
        job->error = g_steal_pointer(&failure);
        return NULL;
    }
    Inspect inspect = {blob_ref(debug).path, budgets[depth], depth == DEPTH_GLANCE};
    return inspecting_ask(job, inspect_task(&inspect));
}

json_t *inspecting_run(Job *job, Depth depth) {
    Worker *worker = job->worker;
    g_autofree char *key = job_key(
        json_pack("[obb]", plan_work(job->plan), job->request->on_gpu, depth == DEPTH_EVERY_BLOCK));
    json_t *known = json_object_get(worker->inspections, key);
    bool suffices =
        depth == DEPTH_GLANCE || (depth != DEPTH_EVERY_RESULT && !json_flag(known, "preliminary"));
    json_t *inspection = known && suffices ? json_incref(known) : inspect_afresh(job, depth);
    if (inspection) json_object_set_new(worker->inspections, key, inspection);
    if (!link_interrupted_by(job->error)) {
        g_free(worker->inspected_build);
        worker->inspected_build = plan_key(job->plan->build);
    }
    return inspection;
}

bool inspecting_publish(Job *job, Depth depth) {
    // Whatever goes wrong here will be reported in its turn, by the step that it belongs to.
    Check real = job->measurement.check;
    job->measurement.check = (Check){0};
    json_t *inspection = inspecting_run(job, depth);
    check_clear(&job->measurement.check);
    job->measurement.check = real;
    if (inspection)
        link_reply(&job->worker->link, json_pack("{s:O}", "inspection", inspection), false);
    if (!link_interrupted_by(job->error)) g_clear_error(&job->error);
    return !job->error;
}

bool inspecting_glance(Job *job) {
    if (!job->request->glance) return true;
    return inspecting_publish(job, DEPTH_GLANCE);
}

bool inspecting_follows_edit(const Job *job) {
    const char *last_build = job->worker->inspected_build;
    g_autofree char *build = plan_key(job->plan->build);
    bool has_data = g_strcmp0(job->children->each[CHILD_SIMULATOR].warmed, job->data_key) == 0;
    return job->request->glance && last_build && !g_str_equal(last_build, build) &&
           !job->report->by_nvcc && (has_data || plan_bytes(job->plan) <= QUICK_TO_FILL_BYTES);
}
