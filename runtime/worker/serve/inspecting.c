#include "worker/serve/inspecting.h"

#include "base/text.h"

#include <signal.h>

enum {
    SILENCE_SECONDS = 30, // The simulator gives signs for as long as it gets on.
    QUICK_TO_FILL_BYTES = 16 * 1024 * 1024,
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
    return worker->has_gpu && worker->children.each[CHILD_HAZARDS_NVRTC].process.pid &&
           g_get_num_processors() >= SPARE_CORES && worker->first_bars_ms > QUICK_BARS_MS;
}

void inspecting_compile_early(Worker *worker, const Request *request, const Build *build) {
    if (request->first_look && has_room_for_ptx(worker, request))
        builds_start_ptx(&worker->builds, build, worker_arch(worker, request->on_gpu));
}

static const Blob *ptx_of(Job *job, bool debug, GError **error) {
    int arch = worker_arch(job->worker, job->request->on_gpu);
    bool watched = job->request->first_look;
    if (watched) builds_start_ptx(&job->worker->builds, job->plan->build, arch);
    return builds_ptx(&job->worker->builds, job->plan->build, arch, debug, watched, error);
}

static bool load(Job *job) {
    // It starts up while the compiler works.
    child_start(job->children, CHILD_SIMULATOR);
    const Blob *ptx = ptx_of(job, false, &job->error);
    if (!ptx || !job_load(job, CHILD_SIMULATOR, ptx)) return false;
    Child *child = &job->children->each[CHILD_SIMULATOR];
    g_free(child->warmed);
    child->warmed = g_strdup(job->data_key);
    return true;
}

// A newer request stops the task and spares the child, which holds the data.
static json_t *ask(Job *job, SurveyTask task) {
    if (!load(job)) return NULL;
    g_autoptr(GError) failure = NULL;
    bool searches = policy_of(task.policy, POLICY_USUAL_TIMEOUT_S).searching > 0;
    if (searches) task.debug_path = blob_ref(ptx_of(job, true, &failure)).path;
    if (link_interrupted_by(failure)) {
        job->error = g_steal_pointer(&failure);
        return NULL;
    }
    json_t *reply = job_ask(job, CHILD_SIMULATOR, survey_task(task), SILENCE_SECONDS);
    const Child *child = &job->children->each[CHILD_SIMULATOR];
    if (child->owes) kill(child->process.pid, SIGUSR1);
    return reply;
}

// Between streams, what the host waits for is part of the work.
static json_t *waits_among_streams(const Plan *plan) {
    bool has_streams = false;
    FOR_EACH_OP (op, plan->program) has_streams |= op->stream != 0;
    return has_streams ? json_object_get(plan->json, "program") : NULL;
}

static char *inspection_key(const Job *job) {
    return job_key(json_pack("[oO?bO?]", plan_work(job->plan), waits_among_streams(job->plan),
                             job->request->on_gpu, job->worker->card));
}

// The inspection that the worker keeps of this plan, if it is at least as thorough as `policy`.
static json_t *find_kept(const Job *job, PolicyId policy) {
    g_autofree char *key = inspection_key(job);
    const json_t *kept = json_object_get(job->worker->inspections, key);
    if (json_int(kept, "policy") < (int)policy) return NULL;
    return json_object_get(kept, "inspection");
}

// A survey that left nothing out is worth as much as a fuller one.
static PolicyId worth_of(const json_t *reply, PolicyId policy) {
    if (policy == POLICY_ESTIMATES) return policy;
    bool is_final = !json_flag(json_object_get(reply, "inspection"), "preliminary");
    if (is_final && json_flag(reply, "complete")) return MAX(policy, POLICY_SCRIPT);
    if (policy == POLICY_SCRIPT) return POLICY_USUAL;
    return is_final ? MAX(policy, POLICY_USUAL) : policy;
}

static json_t *survey(Job *job, SurveyTask task) {
    Worker *worker = job->worker;
    json_t *reply = ask(job, task);
    if (reply && task.policy != POLICY_RESULTS) {
        g_autofree char *key = inspection_key(job);
        json_object_set_new(worker->inspections, key,
                            json_pack("{s:i, s:O}", "policy", worth_of(reply, task.policy),
                                      "inspection", json_object_get(reply, "inspection")));
    }
    return reply;
}

json_t *inspecting_run(Job *job, PolicyId policy) {
    if (!find_kept(job, policy)) json_decref(survey(job, (SurveyTask){policy}));
    if (!link_interrupted_by(job->error)) {
        g_free(job->worker->inspected_build);
        job->worker->inspected_build = plan_build_key(job->plan);
    }
    return find_kept(job, policy);
}

bool inspecting_is_complete(const Job *job) {
    return find_kept(job, POLICY_SCRIPT) != NULL;
}

bool inspecting_run_for_check(Job *job) {
    PolicyId policy = job->request->every_block ? POLICY_EVERY_BLOCK : POLICY_SCRIPT;
    if (find_kept(job, policy)) policy = POLICY_RESULTS;
    g_autoptr(json_t) reply = survey(job, (SurveyTask){policy, .checks = true});
    if (reply) check_read(&job->measurement.check, reply);
    if (!g_error_matches(job->error, WW_ERROR, ERROR_UNAVAILABLE)) return reply != NULL;
    // The simulator cannot read the kernel, which leaves the host bar to be measured.
    text_replace(&job->measurement.check.skipped, job->error->message);
    g_clear_error(&job->error);
    return true;
}

bool inspecting_first_look(Job *job) {
    if (!job->request->first_look) return true;
    // Whatever goes wrong here will be reported in its turn, by the step that it belongs to.
    Check real = job->measurement.check;
    job->measurement.check = (Check){0};
    json_t *inspection = inspecting_run(job, POLICY_FIRST_LOOK);
    check_clear(&job->measurement.check);
    job->measurement.check = real;
    job_publish_inspection(job, inspection);
    if (!link_interrupted_by(job->error)) g_clear_error(&job->error);
    return !job->error;
}

bool inspecting_follows_edit(const Job *job) {
    const char *last_build = job->worker->inspected_build;
    g_autofree char *build = plan_build_key(job->plan);
    bool has_data = g_strcmp0(job->children->each[CHILD_SIMULATOR].warmed, job->data_key) == 0;
    return job->request->first_look && last_build && !g_str_equal(last_build, build) &&
           !job->report->by_nvcc && (has_data || plan_bytes(job->plan) <= QUICK_TO_FILL_BYTES);
}
