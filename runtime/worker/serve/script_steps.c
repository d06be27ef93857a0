// How a job is done for a plan that a script wrote: NVRTC compiles its kernels, and the worker's
// own runners make its calls.
#include "base/bounds.h"
#include "source/modules.h"
#include "worker/serve/admit.h"
#include "worker/serve/inspecting.h"
#include "worker/serve/measure_cpu.h"
#include "worker/serve/measure_gpu.h"
#include "worker/serve/measure_host.h"

static void make_keys(Job *job) {
    const json_t *plan = job->plan->json;
    const char *filler = modules_fill_needs_host(job->plan) ? job->host_source : NULL;
    job->data_key = job_key(json_pack("[O?O?O?s?]", json_object_get(plan, "buffers"),
                                      json_object_get(plan, "setup"), job->plan->knobs, filler));
    job->host_key = job_key(json_pack("[sO?{s:s?}]", job->data_key, json_object_get(plan, "native"),
                                      "source", job->host_source));
}

static bool compile(Job *job) {
    job->cubin = worker_kernels(job->worker, job->plan->build, job->request->on_gpu, &job->error);
    if (!job->cubin) return false;
    job->report = report_parse(json_object_get(job->cubin->facts, "report"), &job->error);
    return job->report && admit_calls(job->plan, job->report, &job->error);
}

// The host's compiler works while the GPU takes its first sample.
static bool start_host_build(Job *job) {
    if (!job->host_source || !job->request->checks) return true;
    return builds_start_native(&job->worker->builds, CHILD_HOST_BUILDER, job->host_source,
                               job->plan->script, &job->error);
}

static bool build(Job *job) {
    job->host_source = modules_host_source(job->plan);
    make_keys(job);
    if (!compile(job)) return false;
    if (!start_host_build(job)) return false;
    if (!children_settle_runners(job->children, &job->error)) return false;
    link_drop_unwanted(&job->worker->link);
    if (!admit_memory(job->children, job->plan, &job->error)) return false;
    return !modules_fill_needs_host(job->plan) || job_need_host_module(job);
}

// The host bar settles last, since nobody else waits for the CPU.
static bool time_host(Job *job) {
    return job->plan->kernel_as_host ? measure_kernel_as_host(job) : measure_host_finish(job);
}

static bool run_on_gpu(Job *job) {
    return measure_on_gpu(job) && time_host(job);
}

static bool run_on_simulator(Job *job) {
    return measure_on_cpu(job) && time_host(job);
}

static void check_if_complete(Job *job) {
    if (inspecting_is_complete(job)) {
        measure_on_cpu(job);
    } else {
        job->measurement.check.skipped =
            g_strdup("only a sample of its blocks ran; warpwatch run checks them all");
    }
    times_clear(&job->measurement.times);
}

static json_t *inspect(Job *job) {
    const Request *request = job->request;
    admit_simulator(job->children, job->plan);
    if (!inspecting_first_look(job)) return NULL;
    PolicyId policy = request->every_block ? POLICY_EVERY_BLOCK : POLICY_USUAL;
    if (json_flag(request->json, "only_estimates")) policy = POLICY_ESTIMATES;
    json_t *inspection = json_incref(inspecting_run(job, policy));
    if (!inspection && !job->error)
        error_set(&job->error, ERROR_UNAVAILABLE, "%s", job->measurement.check.fault.text);
    if (!inspection) return NULL;
    if (request->checks) check_if_complete(job);
    // This is the last request of a run, so nothing is being timed.
    if (request->first_look)
        builds_expect_edit(&job->worker->builds, job->plan->build,
                           worker_arch(job->worker, request->on_gpu));
    return inspection;
}

static json_t *disassemble(Job *job) {
    const Request *request = job->request;
    json_t *task =
        json_pack("{s:s, s:o, s:i}", "op", "assembly", "build", build_to_json(request->build),
                  "arch", worker_arch(job->worker, request->on_gpu));
    return child_ask(job->children, CHILD_NVRTC, task, LIMIT_COMPILE_SECONDS, &job->error);
}

const JobSteps script_steps = {build, run_on_gpu, run_on_simulator, inspect, disassemble};
