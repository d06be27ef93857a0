#include "preload/standin/core/execute.h"

#include "estimate/cubin.h"
#include "preload/standin/core/launch.h"
#include "preload/standin/core/notes.h"
#include "preload/standin/core/options.h"
#include "preload/standin/core/queue.h"
#include "preload/standin/core/report.h"
#include "preload/standin/core/symbols.h"

#include <stdio.h>

static GBytes *find_cubin(const char *symbol) {
    for (char **path = options_get()->cubins; *path; path++) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(*path, false, NULL);
        g_autoptr(GBytes) both = file ? g_mapped_file_get_bytes(file) : NULL;
        g_autoptr(GBytes) cubin = cubin_behind(both);
        if (cubin && cubin_has_kernel(cubin, symbol)) return g_steal_pointer(&cubin);
    }
    return NULL;
}

static void prepare(Function *function) {
    function->name = g_strdup(json_text(options_get()->names, function->symbol));
    if (!function->name) function->name = symbol_source_name(function->symbol);
    function->cubin = find_cubin(function->optimised.kernel->name);
    function->is_toolkits = symbol_is_toolkits(function->symbol);
    if (!function->is_toolkits) function->debug = function_debug_build(function).module;
}

static void print_output(const char *name, const SimReport *report, int64_t call) {
    if (!*report->output) return;
    if (queue_is_finishing()) {
        notes_add((StandinNote){"lost-printf", call, name},
                  "The program ended before %s had run, so what it prints is lost. Call "
                  "cudaDeviceSynchronize before main returns.",
                  name);
        return;
    }
    FILE *stream = report->fault.kind == SIM_FAULT_ASSERT ? stderr : stdout;
    fputs(report->output, stream);
    fflush(stream);
}

static cudaError_t error_of(LaunchResult result) {
    if (result.ending == ENDING_UNSUPPORTED) return cudaSuccess;
    if (result.ending != ENDING_CRASHED || !result.report) return cudaErrorLaunchTimeout;
    switch (result.report->fault.kind) {
    case SIM_FAULT_MISALIGNED: return cudaErrorMisalignedAddress;
    case SIM_FAULT_ASSERT: return cudaErrorAssert;
    case SIM_FAULT_TRAP: return cudaErrorLaunchFailure;
    default: return cudaErrorIllegalAddress;
    }
}

static void tell_trouble(const char *name, LaunchResult result, int64_t call) {
    cudaError_t error = error_of(result);
    SimPlace place = result.report ? result.report->fault.place : (SimPlace){0};
    notes_add(
        (StandinNote){error ? "kernel-fault" : "unsupported", call, name, place.file, place.line},
        "%s", result.trouble);
    if (error) context_spoil(error);
    if (!error || result.ending == ENDING_ENDLESS)
        notes_distrust("the simulator could not finish %s", name);
}

static void tell_sampled(const char *name, const SimLaunch *launch, const SimReport *report,
                         bool was_too_large, int64_t call) {
    notes_add((StandinNote){"sampled", call, name},
              "%s ran %" G_GUINT64_FORMAT " of its %.0f blocks, since the program is too large to "
              "simulate whole.",
              name, report ? ending_blocks_finished(report) : 0, launch_blocks(launch));
    if (was_too_large) {
        notes_distrust("%s is too large to simulate whole, so only a sample of its blocks ran",
                       name);
    } else {
        notes_distrust("it is too long to simulate whole, so later launches of %s were left out",
                       name);
    }
}

const SimReport *execute_launch(Function *function, const SimLaunch *given, int64_t call) {
    bool is_first = !function->name;
    if (is_first) prepare(function);
    KernelLaunch launch = {
        .name = function->name,
        .symbol = function->optimised.kernel->name,
        .optimised = function->optimised.module,
        .debug = function->debug,
        .cubin = function->cubin,
        .sim = *given,
        .queued = queue_running(),
        .is_toolkits = function->is_toolkits,
    };
    launch.sim.sm_count = (unsigned)context_card()->sms;
    launch.sim.blocks_per_sm = (unsigned)launch_resident_blocks(
        function, (int)(given->block.x * given->block.y * given->block.z), given->shared_bytes);
    bool had_all_results = survey_has_all_results(memory_survey());
    LaunchResult result = survey_launch(memory_survey(), &launch);

    if (result.report) print_output(function->name, result.report, call);
    // After a sample, the host may have given the kernel arguments that it made of missing data.
    if (result.trouble && (had_all_results || result.ending == ENDING_UNSUPPORTED))
        tell_trouble(function->name, result, call);
    if (result.ending == ENDING_IN_PART && (had_all_results || is_first))
        tell_sampled(function->name, given, result.report, is_first || result.report, call);
    report_launch(result.ending == ENDING_IN_PART, is_first);
    return result.report;
}
