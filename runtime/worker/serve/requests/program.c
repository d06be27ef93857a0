// Any request that has a "program": a user's own main(). A child does the work, as
// worker/program/session.h says. The worker gives it its turns at the GPU, and passes on what it
// finds.
#include "worker/program/asked.h"
#include "worker/serve/measure_gpu.h"

#include <unistd.h>

enum { BEGIN_SECONDS = 60 };

// The path of each file that the front end has sent, by its digest.
static json_t *list_contents(const Link *link) {
    json_t *contents = json_object();
    GHashTableIter files;
    void *blob;
    for (g_hash_table_iter_init(&files, link->files); g_hash_table_iter_next(&files, NULL, &blob);)
        json_put_text(contents, ((Blob *)blob)->key, ((Blob *)blob)->path);
    return contents;
}

static json_t *first_task(const Worker *worker, const Request *request) {
    g_autoptr(json_t) contents = list_contents(&worker->link);
    Asked asked = {
        .want = g_str_equal(request->op, "inspect") ? WANT_INSPECTION : WANT_MEASUREMENT,
        .program = json_object_get(request->json, "program"),
        .contents = contents,
        .toggles = json_object_get(request->plan, "toggles"),
        .checks = request->checks,
        .on_gpu = request->on_gpu,
        .device = request->on_gpu ? worker->gpu.device : device_cpu(),
        .device_index = worker->gpu.index,
        .bus_id = request->on_gpu ? worker->gpu.bus_id : NULL,
        .timeout_s = request->timeout_s,
        .run_id = json_whole(request->json, "run_id"),
        .most_samples = request->most_samples,
        .first_look = request->first_look,
        .every_block = request->every_block,
    };
    if (g_str_equal(request->op, "assembly")) asked.want = WANT_ASSEMBLY;
    return json_pack("{s:s, s:o}", "op", "program", "asked", asked_to_json(&asked));
}

// A step that an earlier request began on this same program is not wasted, so it is let finish. The
// child takes an empty line as word to drop an inspection, which nobody should have to wait for.
static bool settle(Job *job, const char *key, double limit_s) {
    Child *child = &job->children->each[CHILD_PROGRAM];
    if (child->owes && write(child->process.channel_fd, "\n", 1) == 1 &&
        g_strcmp0(child->awaited, key) == 0) {
        g_autoptr(GError) failure = NULL;
        json_decref(child_receive(job->children, CHILD_PROGRAM, limit_s, &failure));
        if (link_interrupted_by(failure)) g_propagate_error(&job->error, g_steal_pointer(&failure));
    }
    return !job->error && children_settle_runners(job->children, &job->error);
}

static json_t *ask(Job *job, const char *key, json_t *task, double limit_s) {
    Child *child = &job->children->each[CHILD_PROGRAM];
    child_send(job->children, CHILD_PROGRAM, task);
    g_free(child->awaited);
    child->awaited = g_strdup(key);
    json_t *reply = child_receive(job->children, CHILD_PROGRAM, limit_s, &job->error);
    if (job->error && job->error->domain == CHILD_ERROR) {
        g_autoptr(GError) cause = g_steal_pointer(&job->error);
        error_set(&job->error, ERROR_LOST,
                  cause->code == CHILD_TIMED_OUT
                      ? "the program's build or run passed the limit of %s"
                      : "the process that runs the program ended (%s)",
                  cause->message);
    }
    return reply;
}

// A card in exclusive mode has room for one process, and that must be the program.
static bool clear_gpu(Job *job) {
    if (!job->worker->gpu.exclusive) return true;
    child_stop(job->children, CHILD_GPU);
    return children_reap(job->children, &job->error);
}

// What the worker itself knows of the GPU.
static bool add_surroundings(Job *job, json_t *measurement) {
    if (!job->request->on_gpu || !measurement) return true;
    if (!measure_gpu_surroundings(job)) return false;
    times_write(&job->measurement.times, measurement);
    return true;
}

static json_t *work(Job *job, const char *key) {
    Link *link = &job->worker->link;
    g_autoptr(json_t) reply = ask(job, key, first_task(job->worker, job->request), BEGIN_SECONDS);
    while (reply && !json_flag(reply, "done")) {
        double limit_s = json_number(reply, "limit_s");
        bool needs_gpu = json_flag(reply, "needs_gpu"), waited = false;
        link_reply(link, g_steal_pointer(&reply), false);
        if (!needs_gpu) turn_leave(&job->children->turn);
        if (needs_gpu && !clear_gpu(job)) return NULL;
        if (needs_gpu && !measure_gpu_take_turn(job, &waited)) return NULL;
        reply = ask(job, key, json_pack("{s:s}", "op", "program"), limit_s);
    }
    bool whole = reply && add_surroundings(job, json_object_get(reply, "measurement"));
    return whole ? g_steal_pointer(&reply) : NULL;
}

json_t *request_program(Worker *worker, const Request *request, GError **error) {
    Job job = {.worker = worker, .children = &worker->children, .request = request};
    g_autofree char *key = json_digest(json_object_get(request->json, "program"));
    bool ready =
        settle(&job, key, LIMIT_NVCC_SECONDS) &&
        (!request->on_gpu || worker->has_gpu || worker_open_gpu(worker, CHILD_GPU, &job.error));
    json_t *reply = ready ? work(&job, key) : NULL;
    times_clear(&job.measurement.times);
    check_clear(&job.measurement.check);
    if (job.error) g_propagate_error(error, job.error);
    return reply;
}
