// A request that runs a plan, and the steps that every kind shares. Each step returns false to end
// the job: with `error` set, or with a fault in the measurement.
#pragma once

#include "worker/measure/measurement.h"
#include "worker/serve/request.h"

typedef struct Job Job;

// All that differs between a script and a whole program. Each request's handler serves both.
typedef struct {
    // Compiles the plan's code, and makes the runners ready for it.
    bool (*build)(Job *job);
    // These two fill the job's measurement.
    bool (*run_on_gpu)(Job *job);
    bool (*run_on_simulator)(Job *job);
    // A new reference to the stored form, or NULL with the job's error.
    json_t *(*inspect)(Job *job);
    // The reply to an "assembly" request, or the same. It needs no plan.
    json_t *(*disassemble)(Job *job);
} JobSteps;

extern const JobSteps script_steps, program_steps;

struct Job {
    const JobSteps *steps;
    Worker *worker;
    Children *children; // The worker's.
    const Request *request;
    Plan *plan;
    Report *report;
    const Blob *cubin;
    char *host_source;       // NULL when the plan has no host code or expressions.
    const Blob *host_module; // Built from that, once a step has needed it.
    const Blob *library;     // The module of its gpu.library calls, on a GPU.
    char *data_key;          // Identifies the buffers and their first contents.
    char *host_key;          // The same, with the host code that runs on them.
    gint64 turn_ns;          // When its present turn at the GPU began.
    bool owes_warm_up;       // The next batch of samples must begin with an untimed run.
    bool has_run;            // The program's runner holds a run of it as written.
    bool host_started;       // The right answers and the host bar's first sample are seen to.
    bool without_host;       // There is no compiler, so nothing is checked against host code.
    bool host_is_slow;       // Too slow to run beside the GPU's work within the time limit.
    Measurement measurement;
    GError *error;
};

// Call job_end after either. The second also reads the request's plan and builds it, and may fail.
void job_init(Job *job, Worker *worker, const Request *request);
bool job_begin(Job *job, Worker *worker, const Request *request);
// Frees what the job holds. Returns the last reply, which has the "measurement", or else NULL and
// the job's error.
json_t *job_end(Job *job, GError **error);

// Sends what has been measured so far.
void job_publish(Job *job);
// The same for an inspection, unless it is NULL.
void job_publish_inspection(Job *job, json_t *inspection);
// Tells the user what they are waiting for.
void job_progress(Job *job, const char *text);
// Asks a runner, and takes the task's reference. A crash, hang or GPU fault becomes the
// measurement's fault.
json_t *job_ask(Job *job, ChildId id, json_t *task, double limit_s);
// Asks, and adds the reply to `into`, which may be NULL to drop it.
bool job_collect(Job *job, ChildId id, json_t *task, double limit_s, Measurement *into);
// Adds a batch of samples to the job's measurement. The limit is for one that is not traced.
bool job_sample(Job *job, ChildId id, Batch batch, double limit_s);
// Has a runner load the plan. `kernels` is the code for its machine, or NULL for the host's runner.
bool job_load(Job *job, ChildId id, const Blob *kernels);
// Checks a runner's last sample, unless an earlier one was already found wrong.
bool job_verify(Job *job, ChildId id);
// Waits for `host_module`. With no compiler it sets `without_host`, if the plan can do without.
bool job_need_host_module(Job *job);
// Where the worker keeps this plan's right answers; NULL while it has none.
const char *job_expected_path(const Job *job);
// A key for `parts`, whose reference it takes. Free with g_free.
char *job_key(json_t *parts);
