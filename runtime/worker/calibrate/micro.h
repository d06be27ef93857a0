// Runs microbenchmarks on the GPU that a runner has opened, and collects what they measure.
//
// The first failure is kept in `error`, and every call after it does nothing. So a measurement is
// written as straight code, and what was measured before a failure is not lost.
#pragma once

#include "worker/measure/gpu.h"

// As Args in text/common.cuh.
typedef struct {
    char *data;
    unsigned *out;
    int rounds;
    unsigned bytes, stride, group, offset, zero;
} MicroArguments;

typedef struct {
    CUfunction function;
    unsigned blocks, threads, shared_bytes;
    MicroArguments arguments; // Less `out`. Its `data` is the Micro's own by default.
    cudaStream_t stream;
} MicroLaunch;

typedef struct {
    Gpu *gpu;
    const Device *device;
    GBytes *cubin;
    CUmodule module;
    char *data; // On the device.
    size_t data_bytes;
    GAsyncQueue *traced; // Of TracedWork.
    json_t *results;     // Numbers, and ladders of [x, y], by name.
    GError *error;
} Micro;

// Whether all has gone well so far.
bool micro_check(Micro *micro, cudaError_t status, const char *call);
#define MICRO(call) micro_check(micro, micro->error ? cudaSuccess : (cudaError_t)(call), #call)

// Compiles text/common.cuh, text/launches.cu and these other files of text/, which end with NULL.
void micro_compile(Micro *micro, const char *const *files);
// Loads what was compiled, and allocates `data`.
void micro_load(Micro *micro);
// NULL for a kernel that was not compiled for this card, which is no failure.
CUfunction micro_function(Micro *micro, const char *name);
void micro_launch(Micro *micro, const MicroLaunch *launch);

// After this, launches cost the host more.
void micro_start_tracing(Micro *micro);
// Brackets the calls whose work is wanted.
void micro_trace_begin(void);
// Waits for the GPU, and gives the time from the start of that work to its end.
double micro_trace_end_us(Micro *micro);
// The median busy time of a launch.
double micro_busy_us(Micro *micro, const MicroLaunch *launch);

// Reorders the samples.
double micro_median(double *samples, int count);
void micro_put(Micro *micro, const char *name, double value);
void micro_put_rung(Micro *micro, const char *name, double x, double value);

// The parts of a calibration. Each needs a process of its own.
void micro_measure_chip(Micro *micro);
void micro_measure_memory(Micro *micro);
void micro_measure_copies(Micro *micro);
void micro_measure_calls(Micro *micro);
void micro_measure_first_use(Micro *micro);
