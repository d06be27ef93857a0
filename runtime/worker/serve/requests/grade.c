// "grade": runs a "submission" on a plan that was made from an exercise's starter. The host code
// and the right answers come from that plan alone. The submission goes only to cells
// (worker/grade/cell.h), and so never to the host's compiler, to nvcc or to a GPU.
#include "worker/grade/marker.h"
#include "worker/serve/admit.h"
#include "worker/serve/measure_host.h"

#include <string.h>

// A child that has a cell at work gives signs meanwhile.
enum { SILENCE_SECONDS = 120 };

// Without them nobody can be graded, which is the exercise's fault and no student's.
static bool get_right_answers(Job *job) {
    if (measure_host_start(job) && job_expected_path(job)) return true;
    if (job->error) return false;
    const char *fault = job->measurement.check.fault.text, *note = job->measurement.times.no_host;
    const char *cause = fault ? fault : note;
    return error_at(&job->error, job->plan->script, 0, "there are no right answers to grade by: %s",
                    cause ? cause : "the host code gave none");
}

static const Blob *compile(Job *job, const Build *build, bool debug) {
    g_autoptr(json_t) task = json_pack("{s:s, s:o, s:b}", "op", "confined", "build",
                                       build_to_json(build), "debug", debug);
    g_autoptr(GError) failure = NULL;
    const Blob *blob = builds_finish(&job->worker->builds, CHILD_SUBMISSION_NVRTC, task, "ptx",
                                     job->plan->script, &failure);
    // The child only waits for its cell, so its own death is the machine's doing.
    if (failure && failure->domain == WW_ERROR) failure->code = ERROR_LOST;
    if (failure) job->error = g_steal_pointer(&failure);
    return blob;
}

// From here on the job's plan and report are the submission's. Returns why it cannot take the
// plan's arguments, or NULL.
static char *take_over(Job *job, Plan *plan, const Blob *optimised, const char *name) {
    g_autoptr(GError) failure = NULL;
    plan_free(job->plan);
    report_free(job->report);
    job->plan = plan;
    job->report = report_parse(json_object_get(optimised->facts, "report"), &failure);
    if (job->report && admit_calls(plan, job->report, &failure)) return NULL;
    // The message starts with a line of the script, which is no help to a student.
    const char *said = failure->message;
    const char *place_end =
        g_str_has_prefix(said, plan->script) ? strstr(said + strlen(plan->script), ": ") : NULL;
    return g_strdup_printf("%s: keep the starter's parameters; %s.", name,
                           place_end ? place_end + 2 : said);
}

static json_t *mark(Job *job, const Blob *optimised, const Blob *debug) {
    json_t *reply = NULL;
    if (job_load(job, CHILD_MARKER, optimised)) {
        json_t *task = json_pack("{s:s, s:s, s:O?}", "op", "mark", "debug", debug->path, "limit",
                                 json_object_get(job->request->json, "limit"));
        reply = job_ask(job, CHILD_MARKER, task, SILENCE_SECONDS);
    }
    if (!reply && !job->error)
        error_set(&job->error, ERROR_LOST, "%s", job->measurement.check.fault.text);
    json_object_set(reply, "report", job->report->json);
    return reply;
}

static json_t *grade(Job *job) {
    const json_t *json = job->request->json;
    const char *name = json_text_or(json, "name", "");
    g_autoptr(Plan) plan =
        plan_with_source(job->plan, json_text_or(json, "submission", ""), name, &job->error);
    const Blob *builds[2] = {NULL, NULL};
    for (int debug = 0; debug < 2; debug++) {
        builds[debug] = plan ? compile(job, plan->build, debug) : NULL;
        if (!builds[debug]) return NULL;
        if (json_text(builds[debug]->facts, "stop")) return json_copy(builds[debug]->facts);
    }
    g_autofree char *unsuited = take_over(job, g_steal_pointer(&plan), builds[0], name);
    return unsuited ? marker_stop("signature", unsuited) : mark(job, builds[0], builds[1]);
}

json_t *request_grade(Worker *worker, const Request *request, GError **error) {
    Job job;
    // It warms up while the host code is built.
    child_start(&worker->children, CHILD_SUBMISSION_NVRTC);
    json_t *reply =
        job_begin(&job, worker, request) && get_right_answers(&job) ? grade(&job) : NULL;
    json_decref(job_end(&job, error));
    return reply;
}
