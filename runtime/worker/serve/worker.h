// What the worker keeps from one request to the next.
//
// The worker holds no CUDA context and runs none of an experiment's code, so it outlives whatever
// its children do. It handles one request at a time, in plain sequential code.
#pragma once

#include "estimate/profile.h"
#include "model/product/times.h"
#include "worker/serve/builds.h"

// The host's samples stand apart from any one measurement, because they serve again after a change
// that concerns only the GPU. So does the news that its code is too slow.
typedef struct {
    Times times; // Only its host stopwatch, flags and no_host are used.
    double elapsed_ms;
    char *no_answers; // Why the right answers could not be had, or NULL.
} HostSamples;

typedef struct {
    Link link;
    Children children;
    Builds builds;

    int wanted_device; // -1 for the least busy.
    bool has_gpu;      // A GPU runner has opened `gpu`. Later ones open the same.
    GpuFacts gpu;
    double bus_mbs;   // The rate of a large pinned copy; 0 until a plan has needed it.
    json_t *prepared; // Pairs of a plan, and a reply with a first sample that was taken ahead.
    int others;       // The other programs on the GPU after the last measurement.

    json_t *card;  // The last that a request named, as a message; or NULL.
    int card_arch; // 0 for none.

    Blob *expected;           // The right answers for the latest data, or NULL.
    GHashTable *host_samples; // Of HostSamples, by the key of the host's work.
    json_t *inspections;      // By the key of the work that they are of.
    char *inspected_build;    // The key of the latest one's code, or NULL.

    json_t *program;          // The recipe that the program's runner was last given, or NULL.
    json_t *measured_program; // What identifies the last measurement of one, if it was finished.

    double first_bars_ms; // The last measurement's compile, warm-up and first sample together.
} Worker;

void worker_init(Worker *worker);
void worker_clear(Worker *worker);
// Bounds what is kept. Call it only between requests.
void worker_trim(Worker *worker);
// Gives back the GPU and the memory, and keeps only what makes the next compile quick.
void worker_release(Worker *worker);

// Those under `key`, which are empty at first. They last until the request ends.
HostSamples *worker_host_samples(Worker *worker, const char *key);

// Has a GPU runner begin to start the driver, unless it is already running.
void worker_start_gpu(Worker *worker, ChildId id);
// The same, and waits for its device.
bool worker_open_gpu(Worker *worker, ChildId id, GError **error);
// Takes NULL, and then keeps the card that it has.
void worker_choose_card(Worker *worker, json_t *message);
// What to compile for: the GPU that has been opened, or else the card; 0 for the default one.
int worker_arch(const Worker *worker, bool for_gpu);
// A build's cubin and report: for the GPU, which it opens if need be, or else for none.
const Blob *worker_kernels(Worker *worker, const Build *build, bool for_gpu, GError **error);
