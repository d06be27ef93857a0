#include "worker/serve/job.h"

#include "base/text.h"
#include "source/modules.h"

// Making a context on a crowded GPU, or large buffers, may take longer than a sample is allowed to.
enum { LOAD_SECONDS = 30 };

char *job_key(json_t *parts) {
    g_autoptr(json_t) owned = parts;
    return plan_key(owned);
}

void job_init(Job *job, Worker *worker, const Request *request) {
    *job = (Job){
        .steps = request->program ? &program_steps : &script_steps,
        .worker = worker,
        .children = &worker->children,
        .request = request,
    };
}

bool job_begin(Job *job, Worker *worker, const Request *request) {
    job_init(job, worker, request);
    job->plan = plan_parse(request->plan, &job->error);
    return job->plan && job->steps->build(job);
}

static json_t *reply_of(const Job *job) {
    return json_pack("{s:o}", "measurement", measurement_to_json(&job->measurement));
}

json_t *job_end(Job *job, GError **error) {
    json_t *reply = job->error ? NULL : reply_of(job);
    if (job->error) g_propagate_error(error, job->error);
    measurement_clear(&job->measurement);
    g_free(job->host_source);
    g_free(job->data_key);
    g_free(job->host_key);
    report_free(job->report);
    plan_free(job->plan);
    return reply;
}

void job_publish(Job *job) {
    link_reply(&job->worker->link, reply_of(job), false);
}

void job_publish_inspection(Job *job, json_t *inspection) {
    if (inspection)
        link_reply(&job->worker->link, json_pack("{s:O}", "inspection", inspection), false);
}

void job_progress(Job *job, const char *text) {
    link_progress(&job->worker->link, text);
}

bool job_need_host_module(Job *job) {
    const Plan *plan = job->plan;
    if (!job->host_source || job->host_module || job->without_host) return true;
    job->host_module = builds_native(&job->worker->builds, CHILD_HOST_BUILDER, job->host_source,
                                     plan->script, &job->error);
    if (job->host_module) return true;
    bool needed =
        modules_fill_needs_host(plan) || (plan->events && ops_find(plan->program, OP_HOST));
    if (needed || !g_error_matches(job->error, WW_ERROR, ERROR_UNAVAILABLE)) return false;
    text_replace(&job->measurement.times.no_host, job->error->message);
    g_clear_error(&job->error);
    job->without_host = true;
    return true;
}

static void keep_output(Job *job, ChildId id) {
    GString *output = job->children->each[id].output;
    Check *check = &job->measurement.check;
    char **kept = id == CHILD_HOST ? &check->host_output : &check->output;
    if (output->len > LIMIT_OUTPUT_BYTES) {
        g_string_truncate(output, LIMIT_OUTPUT_BYTES);
        g_string_append(output, "\n[cut at the limit of 16 KB]\n");
    }
    if (output->len && !*kept) *kept = g_utf8_make_valid(output->str, (gssize)output->len);
    g_string_truncate(output, 0);
}

static const char *culprit(const Job *job, ChildId id, bool loading, bool timed_out) {
    if (loading && modules_fill_needs_host(job->plan)) return "the host code that fills the inputs";
    if (id == CHILD_HOST) return "the host code";
    if (id == CHILD_SIMULATOR) return "the simulator";
    if (id == CHILD_CPU) return "the kernel, run on the CPU,";
    return timed_out ? "the GPU's work" : "the process that runs the GPU";
}

static void note_fault(Job *job, ChildId id, bool loading, const GError *failure) {
    bool timed_out = g_error_matches(failure, CHILD_ERROR, CHILD_TIMED_OUT);
    const char *who = culprit(job, id, loading, timed_out);
    g_autofree char *text = NULL;
    if (timed_out) {
        text = g_strdup_printf("%s did not end within the time limit of %s; look for an endless "
                               "loop, or raise --timeout",
                               who, failure->message);
    } else if (failure->domain == CHILD_ERROR) {
        text = g_strdup_printf("%s crashed (%s)", who, failure->message);
    }
    check_set_fault(&job->measurement.check, timed_out ? FAULT_TIMEOUT : FAULT_CRASH, 0,
                    text ? text : failure->message);
}

// Takes the failure.
static json_t *take_answer(Job *job, ChildId id, bool loading, json_t *reply, GError *failed) {
    g_autoptr(GError) failure = failed;
    // What the filling of the inputs printed is kept together with what the first run prints.
    if (!loading || !reply) keep_output(job, id);
    if (reply) return reply;
    if (failure->domain == CHILD_ERROR || g_error_matches(failure, WW_ERROR, ERROR_LOST)) {
        note_fault(job, id, loading, failure);
    } else {
        g_propagate_error(&job->error, g_steal_pointer(&failure));
    }
    return NULL;
}

json_t *job_ask(Job *job, ChildId id, json_t *task, double limit_s) {
    bool loading = g_strcmp0(json_text(task, "op"), "load") == 0;
    GError *failure = NULL;
    json_t *reply = child_ask(job->children, id, task, limit_s, &failure);
    return take_answer(job, id, loading, reply, failure);
}

bool job_collect(Job *job, ChildId id, json_t *task, double limit_s, Measurement *into) {
    g_autoptr(json_t) reply = job_ask(job, id, task, limit_s);
    if (reply && into) measurement_read(into, reply);
    return reply != NULL;
}

bool job_sample(Job *job, ChildId id, Batch batch, double limit_s) {
    // A traced sample runs the program twice, and first has CUPTI to start.
    if (batch.traced) limit_s = 2 * limit_s + 5;
    return job_collect(job, id, batch_task(batch), limit_s, &job->measurement);
}

const char *job_expected_path(const Job *job) {
    const Blob *expected = job->worker->expected;
    return expected && g_str_equal(expected->key, job->host_key) ? expected->path : NULL;
}

static json_t *input_paths(const Job *job) {
    json_t *paths = json_object();
    for (int i = 0; i < job->plan->buffer_count; i++) {
        const char *digest = job->plan->buffers[i].file;
        const Blob *file = digest ? g_hash_table_lookup(job->worker->link.files, digest) : NULL;
        if (file) json_object_set_new(paths, digest, json_string(file->path));
    }
    return paths;
}

bool job_load(Job *job, ChildId id, const Blob *kernels) {
    double timeout_s = job->request->timeout_s;
    g_autoptr(json_t) files = input_paths(job);
    Load load = {
        .plan = job->plan->json,
        .report = job->report->json,
        .data_key = job->data_key,
        .files = files,
        .card = id == CHILD_SIMULATOR ? job->worker->card : NULL,
        .host = blob_ref(job->host_module),
        .kernels = blob_ref(kernels),
        .library = blob_ref(job->library),
        .expected_path = id == CHILD_HOST ? NULL : job_expected_path(job),
        .fill_limit_s = modules_fill_needs_host(job->plan) ? timeout_s : 0,
        .host_limit_s = timeout_s,
        .skips_host = job->host_is_slow,
    };
    g_string_truncate(job->children->each[id].output, 0);
    return job_collect(job, id, load_task(&load), MAX(timeout_s, LOAD_SECONDS), NULL);
}

static bool has_damage(const Job *job) {
    for (int i = 0; i < job->plan->buffer_count; i++) {
        if (check_is_damaged(check_buffer(&job->measurement.check, i))) return true;
    }
    return false;
}

bool job_verify(Job *job, ChildId id) {
    if (job->plan->launches_off || has_damage(job)) return true;
    json_t *task = json_pack("{s:s, s:s*}", "op", "verify", "expected", job_expected_path(job));
    // It may run the program three more times.
    double limit_s = MAX(4 * job->request->timeout_s, LOAD_SECONDS);
    return job_collect(job, id, task, limit_s, &job->measurement);
}
