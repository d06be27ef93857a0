// What the worker and its children say to one another. Each message is a struct on both sides, and
// JSON only on the socket between them. A parsed message's pointers are into its JSON.
#pragma once

#include "model/plan/device.h"
#include "survey/policy.h"

// The descriptor on which a child talks to the worker. Its standard output and error are captured.
enum { RUNNER_FD = 3 };

// A file that the worker holds. The key identifies its contents, since paths are used again.
typedef struct {
    const char *key, *path;
} FileRef;

// "open": start the driver. The reply is the facts.
json_t *open_task(int device);

typedef struct {
    Device device;
    int index, count; // Which of how many GPUs.
    char bus_id[48];  // Its PCI address; or for a MIG slice, "MIG-" and its UUID.
    bool exclusive;   // Only one process at a time may hold a context on it.
} GpuFacts;

json_t *gpu_facts_to_json(const GpuFacts *facts);
GpuFacts gpu_facts_from_json(const json_t *json);

// "load": get ready to run a plan.
typedef struct {
    json_t *plan, *report;
    const char *data_key;      // Identifies the buffers and their first contents.
    json_t *files;             // The path of each input file, by its digest.
    json_t *card;              // For the simulator, a profile's message; or NULL.
    FileRef host, kernels;     // The host's module; and a cubin, PTX or a module for the CPU.
    FileRef library;           // The module of its gpu.library calls, for a GPU.
    const char *expected_path; // The right answers, if they are known yet.
    double fill_limit_s;       // For the script's own code that fills the inputs; 0 for none.
    double host_limit_s;       // For one run of the host code or the reference.
    bool skips_host;           // The host code is too slow to run beside the GPU's work.
} Load;

json_t *load_task(const Load *load);
Load load_from_json(const json_t *json);

// "sample": run it once, and again for as long as both limits allow. The reply is a measurement.
typedef struct {
    int most;
    double most_ms;
    bool traced;  // For the busy column, and not the stopwatch's.
    bool warm_up; // An untimed run comes first.
} Batch;

json_t *batch_task(Batch batch);
Batch batch_from_json(const json_t *json);

// "survey": run the plan that is loaded in the simulator. The reply is a measurement, with the
// "inspection" beside it, and "complete" if no more results could be had by running more blocks.
typedef struct {
    PolicyId policy;
    const char *debug_path; // Of its PTX built with -G; NULL if there is none.
    bool checks;            // "verify" follows, and what the kernels print is wanted.
} SurveyTask;

json_t *survey_task(SurveyTask task);
SurveyTask survey_task_from_json(const json_t *json);

// A child's sign that has its time limit start afresh. A `limit_s` above 0 also shortens the limit
// until the next sign.
void sign_give(double limit_s);
// Whether a message is such a sign.
bool sign_read(const json_t *message, double *limit_s);
