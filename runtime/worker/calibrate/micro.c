#include "worker/calibrate/micro.h"

#include "base/bounds.h"
#include "base/text.h"
#include "worker/compile/compiler.h"
#include "worker/compile/options.h"
#include "worker/measure/runner.h"
#include "worker/measure/tracer.h"

#include <math.h>
#include <stdlib.h>

enum { BUSY_SAMPLES = 9, DATA_TIMES_L2 = 16, LEAST_DATA_MIB = 512, MOST_DATA_MIB = 2048 };

bool micro_check(Micro *micro, cudaError_t status, const char *call) {
    return !micro->error && gpu_check(status, call, &micro->error);
}

static void append_file(GString *source, const char *name) {
    g_autofree char *path = g_strconcat("worker/calibrate/text/", name, NULL);
    g_string_append(source, text_asset(path));
}

void micro_compile(Micro *micro, const char *const *files) {
    g_autoptr(GString) source = g_string_new(NULL);
    append_file(source, "common.cuh");
    append_file(source, "launches.cu");
    for (const char *const *file = files; *file; file++) append_file(source, *file);
    g_autoptr(Build) plain = build_new("script", "");
    g_autoptr(GStrvBuilder) builder =
        options_for_nvrtc(plain, micro->device->arch, false, source->str);
    g_auto(GStrv) options = g_strv_builder_end(builder);
    nvrtcProgram program = NULL;
    size_t size = 0;
    nvrtcResult result = compiler_run(&program, source->str, options, (char *[]){NULL});
    if (result == NVRTC_SUCCESS) result = nvrtcGetCUBINSize(program, &size);
    char *cubin = g_malloc0(size + 1);
    if (result == NVRTC_SUCCESS) result = nvrtcGetCUBIN(program, cubin);
    if (program) nvrtcDestroyProgram(&program);
    micro->cubin = g_bytes_new_take(cubin, size);
    if (result != NVRTC_SUCCESS && !micro->error)
        error_set(&micro->error, ERROR_UNAVAILABLE, "the microbenchmarks did not compile: %s",
                  nvrtcGetErrorString(result));
}

void micro_load(Micro *micro) {
    const Device *device = micro->device;
    size_t wanted_mib = (size_t)(device->l2_bytes / MIB * DATA_TIMES_L2);
    wanted_mib = CLAMP(wanted_mib, LEAST_DATA_MIB, MOST_DATA_MIB);
    micro->data_bytes = MIN(wanted_mib, (size_t)device->memory_mb / 3) * (size_t)MIB;
    MICRO(micro->gpu->driver.load_module(&micro->module, g_bytes_get_data(micro->cubin, NULL)));
    MICRO(cudaMalloc((void **)&micro->data, micro->data_bytes));
    MICRO(cudaMemset(micro->data, 1, micro->data_bytes));
    MICRO(cudaDeviceSynchronize());
}

CUfunction micro_function(Micro *micro, const char *name) {
    if (micro->error) return NULL;
    CUfunction function = NULL;
    CUresult found = micro->gpu->driver.get_function(&function, micro->module, name);
    return found != CUDA_ERROR_NOT_FOUND && MICRO(found) ? function : NULL;
}

void micro_launch(Micro *micro, const MicroLaunch *launch) {
    MicroArguments arguments = launch->arguments;
    if (!arguments.data) arguments.data = micro->data;
    arguments.out = (unsigned *)micro->data;
    arguments.group = MAX(arguments.group, 1);
    MICRO(micro->gpu->driver.launch(launch->function, launch->blocks, 1, 1, launch->threads, 1, 1,
                                    launch->shared_bytes, launch->stream, (void *[]){&arguments},
                                    NULL));
}

static void queue_traced(const TracedWork *work, void *queue) {
    g_async_queue_push(queue, g_memdup2(work, sizeof *work));
}

static void refuse_untraced(Micro *micro, const char *why) {
    if (!micro->error)
        error_set(&micro->error, ERROR_UNAVAILABLE, "a profile needs busy times, and %s", why);
}

void micro_start_tracing(Micro *micro) {
    const char *problem = tracer_start(queue_traced, micro->traced, false);
    if (problem) refuse_untraced(micro, problem);
}

void micro_trace_begin(void) {
    tracer_tag(1);
}

double micro_trace_end_us(Micro *micro) {
    tracer_tag(0);
    if (!MICRO(cudaDeviceSynchronize())) return NAN;
    tracer_flush();
    gint64 start = G_MAXINT64, end = 0;
    for (TracedWork *work; (work = g_async_queue_try_pop(micro->traced)); g_free(work)) {
        start = MIN(start, work->start_ns);
        end = MAX(end, work->end_ns);
    }
    if (end) return (double)(end - start) / 1e3;
    refuse_untraced(micro, TRACER_SILENT);
    return NAN;
}

double micro_busy_us(Micro *micro, const MicroLaunch *launch) {
    double samples[BUSY_SAMPLES];
    for (int i = 0; i < BUSY_SAMPLES; i++) {
        micro_trace_begin();
        micro_launch(micro, launch);
        samples[i] = micro_trace_end_us(micro);
    }
    return micro_median(samples, BUSY_SAMPLES);
}

static int by_value(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

double micro_median(double *samples, int count) {
    qsort(samples, (size_t)count, sizeof *samples, by_value);
    return samples[count / 2];
}

void micro_put(Micro *micro, const char *name, double value) {
    if (!micro->error && isfinite(value))
        json_object_set_new(micro->results, name, json_real(MAX(value, 0)));
}

void micro_put_rung(Micro *micro, const char *name, double x, double value) {
    if (micro->error || !isfinite(value)) return;
    json_array_append_new(json_member(micro->results, name, json_array),
                          json_pack("[If]", (json_int_t)x, MAX(value, 0)));
}

json_t *task_calibrate(Runner *runner, const json_t *task, GError **error) {
    static const struct {
        const char *name;
        void (*measure)(Micro *micro);
    } parts[] = {
        {"chip", micro_measure_chip},           {"memory", micro_measure_memory},
        {"copies", micro_measure_copies},       {"calls", micro_measure_calls},
        {"first use", micro_measure_first_use},
    };
    Gpu *gpu = runner->gpu;
    if (gpu->context_error) {
        g_propagate_error(error, g_error_copy(gpu->context_error));
        return NULL;
    }
    // The process ends after this task, which frees what is on the device.
    Micro micro = {.gpu = gpu,
                   .device = &gpu->facts.device,
                   .traced = g_async_queue_new_full(g_free),
                   .results = json_object()};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (g_strcmp0(parts[i].name, json_text(task, "part")) == 0) parts[i].measure(&micro);
    }
    json_t *reply = json_pack("{s:o, s:s*}", "results", micro.results, "failure",
                              micro.error ? micro.error->message : NULL);
    g_clear_error(&micro.error);
    g_clear_pointer(&micro.cubin, g_bytes_unref);
    return reply;
}
