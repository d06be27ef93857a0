// What the worker and its children say to one another. Each message is a struct on both sides, and
// JSON only on the socket between them. A parsed message's pointers are into its JSON.
#pragma once

#include "model/plan/device.h"
#include "survey/survey.h"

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

// "inspect": the reply is an inspection of the plan that is loaded.
typedef struct {
    const char *debug_path; // Of its PTX built with -G; NULL if there is none.
    Budget budget;
    bool is_glance; // A fuller one will follow, if this one has to sample.
    // For grading, which calls the inspector directly: the limit on one launch, and the host's
    // threads. 0 leaves either as usual.
    gint64 most_instructions;
    unsigned threads;
} Inspect;

json_t *inspect_task(const Inspect *inspect);
Inspect inspect_from_json(const json_t *json);

// "simulate": run every block once, for "verify" to check. The reply is a measurement, and this.
typedef struct {
    bool saw_hazard; // A bad index or a barrier that hangs, which an inspection can explain.
    // The simulator gave up, and the kernel built for the CPU might finish in this long; else 0.
    double retry_s;
} Simulated;

void simulated_write(Simulated simulated, json_t *reply);
Simulated simulated_read(const json_t *reply);

// A child's sign that has its time limit start afresh. A `limit_s` above 0 also shortens the limit
// until the next sign.
void sign_give(double limit_s);
// Whether a message is such a sign.
bool sign_read(const json_t *message, double *limit_s);
