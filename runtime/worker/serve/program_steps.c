// How a job is done for a user's own main(): nvcc builds it, and its own process makes its calls.
// The runner that holds both is in worker/program/.
#include "base/bounds.h"
#include "worker/program/messages.h"
#include "worker/serve/sampling.h"

#include <unistd.h>

enum { LOAD_SECONDS = 60 };

static const char *const progress[] = {
    [PROGRAM_PREVIEW] = "looking inside the kernels", [PROGRAM_BUILD] = "building with nvcc",
    [PROGRAM_DISASSEMBLE] = "disassembling",          [PROGRAM_RUN] = "running the program",
    [PROGRAM_REPLAY] = "tracing the program",         [PROGRAM_TRACE] = "tracing the program",
    [PROGRAM_INSPECT] = "looking inside the kernels",
};

static double standin_limit_s(const Request *request) {
    if (request->every_block) return LIMIT_DAY_SECONDS;
    return MAX(request->timeout_s, LIMIT_STANDIN_SECONDS);
}

// The runner keeps each run to its own limit. This one is for when it fails to.
static double run_limit_s(const Request *request) {
    return 20 * request->timeout_s + 2 * standin_limit_s(request);
}

static json_t *ask(Job *job, json_t *task, double limit_s) {
    g_autoptr(GError) failure = NULL;
    json_t *reply = child_ask(job->children, CHILD_PROGRAM, task, limit_s, &failure);
    if (g_error_matches(failure, CHILD_ERROR, CHILD_TIMED_OUT)) {
        error_set(&job->error, ERROR_LOST, "the program's build or run passed the limit of %s",
                  failure->message);
    } else if (g_error_matches(failure, CHILD_ERROR, CHILD_DIED)) {
        error_set(&job->error, ERROR_LOST, "the process that runs the program ended (%s)",
                  failure->message);
    } else {
        job->error = g_steal_pointer(&failure);
    }
    return reply;
}

// Any measurement in the reply becomes the job's.
static json_t *take_step(Job *job, ProgramStep step) {
    job_progress(job, progress[step]);
    double limit_s = step == PROGRAM_BUILD ? LIMIT_NVCC_SECONDS : run_limit_s(job->request);
    json_t *reply = ask(job, program_task(step), limit_s);
    const json_t *measurement = json_object_get(reply, "measurement");
    if (!measurement) return reply;
    bool queued = job->measurement.times.queued;
    measurement_clear(&job->measurement);
    measurement_read(&job->measurement, measurement);
    job->measurement.times.queued = queued;
    return reply;
}

static json_t *take_step_on_gpu(Job *job, ProgramStep step) {
    // A card in exclusive mode has room for one process, and that must be the program.
    if (job->worker->gpu.exclusive) {
        child_stop(job->children, CHILD_GPU);
        if (!children_reap(job->children, &job->error)) return NULL;
    }
    return sampling_take_turn(job) ? take_step(job, step) : NULL;
}

// A step that an earlier request began on this same program is not wasted, so it is let finish. The
// runner takes an empty line as word to drop an inspection, which nobody should have to wait for.
static bool settle_runners(Job *job) {
    const Child *child = &job->children->each[CHILD_PROGRAM];
    bool is_same = json_equal(job->worker->program, job->request->program);
    if (child->owes && write(child->process.channel_fd, "\n", 1) == 1 && is_same) {
        g_autoptr(GError) failure = NULL;
        json_decref(child_receive(job->children, CHILD_PROGRAM, LIMIT_NVCC_SECONDS, &failure));
        if (link_interrupted_by(failure)) job->error = g_steal_pointer(&failure);
    }
    return !job->error && children_settle_runners(job->children, &job->error);
}

// The path of each file that the front end has sent, by its digest.
static json_t *list_contents(const Link *link) {
    json_t *contents = json_object();
    GHashTableIter files;
    void *blob;
    for (g_hash_table_iter_init(&files, link->files); g_hash_table_iter_next(&files, NULL, &blob);)
        json_put_text(contents, ((Blob *)blob)->key, ((Blob *)blob)->path);
    return contents;
}

// What makes one measurement of a program the same as another.
static json_t *measurement_key(const Request *request) {
    return json_pack("[OO?b]", request->program, json_object_get(request->plan, "toggles"),
                     request->on_gpu);
}

// Whoever asks for the measurement that they have just had wants the program run again.
static bool repeats_measurement(Job *job) {
    if (!g_str_equal(job->request->op, "measure")) return false;
    g_autoptr(json_t) key = measurement_key(job->request);
    g_autoptr(json_t) last = g_steal_pointer(&job->worker->measured_program);
    return json_equal(key, last);
}

static json_t *load(Job *job) {
    Worker *worker = job->worker;
    const Request *request = job->request;
    g_autoptr(json_t) contents = list_contents(&worker->link);
    ProgramLoad load = {
        .recipe = request->program,
        .contents = contents,
        .toggles = json_object_get(request->plan, "toggles"),
        .on_gpu = request->on_gpu,
        .device = request->on_gpu ? worker->gpu.device : device_cpu(),
        .card = worker->card,
        .device_index = worker->gpu.index,
        .bus_id = request->on_gpu ? worker->gpu.bus_id : NULL,
        .timeout_s = request->timeout_s,
        .standin_s = standin_limit_s(request),
        .run_id = json_whole(request->json, "run_id"),
        .runs_anew = repeats_measurement(job),
        .checks = request->checks,
        .first_look = request->first_look,
        .every_block = request->every_block,
    };
    json_replace(&worker->program, json_incref(request->program));
    return ask(job, program_load_task(&load), LOAD_SECONDS);
}

static bool build(Job *job) {
    if (!settle_runners(job)) return false;
    bool lacks_card = job->request->on_gpu && !job->worker->has_gpu;
    if (lacks_card && !worker_open_gpu(job->worker, CHILD_GPU, &job->error)) return false;
    g_autoptr(json_t) loaded = load(job);
    if (!loaded) return false;
    ProgramState state = program_state_from_json(loaded);
    job->has_run = state.has_run;
    if (state.can_preview) {
        g_autoptr(json_t) preview = take_step(job, PROGRAM_PREVIEW);
        if (!preview) return false;
        job_publish_inspection(job, json_object_get(preview, "inspection"));
    }
    if (!state.is_built) json_decref(take_step(job, PROGRAM_BUILD));
    return !job->error;
}

// False if the calls cannot be replayed, or with the job's error or its fault set.
static bool replay(Job *job) {
    g_autoptr(json_t) reply = take_step_on_gpu(job, PROGRAM_REPLAY);
    if (!json_object_get(reply, "measurement")) return false;
    if (!json_flag(reply, "timed")) return true;
    job_progress(job, "replaying its calls");
    Sampling sampling = sampling_begin(job, CHILD_PROGRAM);
    sampling.limit_s = run_limit_s(job->request);
    job->owes_warm_up = true;
    if (sampling_take_first(&sampling) && sampling_settle(&sampling) && sampling_trace(&sampling))
        return true;
    // The runner has given the replay up, and keeps the reason.
    if (g_error_matches(job->error, WW_ERROR, ERROR_INPUT)) g_clear_error(&job->error);
    return false;
}

static void note_measured(Job *job) {
    json_replace(&job->worker->measured_program, measurement_key(job->request));
}

static bool run_on_gpu(Job *job) {
    if (!job->has_run) {
        json_decref(take_step_on_gpu(job, PROGRAM_RUN));
        if (job->error) return false;
        job_publish(job);
    }
    bool replayed = replay(job);
    if (job->error) return false;
    if (!job->children->each[CHILD_PROGRAM].process.pid) return false;
    if (!replayed) json_decref(take_step_on_gpu(job, PROGRAM_TRACE));
    if (job->error) return false;
    note_measured(job);
    // In exclusive mode the program's process has the card.
    if (job->worker->gpu.exclusive) return true;
    return sampling_add_bus_rate(job, CHILD_GPU) && sampling_count_others(job);
}

static bool run_on_simulator(Job *job) {
    g_autoptr(json_t) reply = take_step(job, PROGRAM_RUN);
    if (!reply) return false;
    job_publish_inspection(job, json_object_get(reply, "inspection"));
    note_measured(job);
    return true;
}

static json_t *inspect(Job *job) {
    g_autoptr(json_t) reply = take_step(job, PROGRAM_INSPECT);
    // The bars are out already, so they go out again only if the stand-in has mistakes to add.
    if (job->request->on_gpu && json_object_get(reply, "measurement")) job_publish(job);
    return json_incref(json_object_get(reply, "inspection"));
}

static json_t *disassemble(Job *job) {
    return build(job) ? take_step(job, PROGRAM_DISASSEMBLE) : NULL;
}

const JobSteps program_steps = {build, run_on_gpu, run_on_simulator, inspect, disassemble};
