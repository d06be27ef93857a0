#include "preload/standin/core/simulate.h"

#include "preload/standin/core/notes.h"
#include "preload/standin/core/options.h"
#include "preload/standin/core/queue.h"
#include "preload/standin/core/repeat.h"
#include "preload/standin/core/report.h"
#include "preload/standin/core/symbols.h"

#include <stdio.h>
#include <string.h>

enum {
    LAUNCH_INSTRUCTIONS = 400, // What starting a launch costs the budget.
    PROBE_BLOCKS = 4,
    SAMPLE_SHARE = 200, // A sample takes one part in this many of the budget,
    BLOCK_SHARE = 25,   // and one of its blocks at most this.
    // A kernel's launches are all searched until they have taken this many instructions, and after
    // that only a few that bring a new shape.
    SEARCHED_INSTRUCTIONS = 1000 * 1000,
    SEARCHED_SHAPES = 24,
    COUNTED_LAUNCHES = 2000, // Later ones are taken to be like these.
};

typedef struct History {
    char *name;
    Build debug;
    int64_t launches, shapes;
    uint64_t instructions;
    SimDim grid, block;       // Of the last launch,
    double last_instructions; // and what all its blocks took, or would have.
} History;

static struct {
    uint64_t spent;
    bool has_sampled;
} state;

static uint64_t budget_left(void) {
    return options_get()->budget - MIN(state.spent, options_get()->budget);
}

// Work is seldom asked for only once, so one piece may take only half of the budget. After a sample
// the output is lost anyway.
static bool is_affordable(double instructions) {
    return !state.has_sampled &&
           instructions < (double)MIN(budget_left(), options_get()->budget / 2);
}

bool simulate_afford(double instructions) {
    bool fits = is_affordable(instructions);
    state.has_sampled |= !fits;
    if (fits) state.spent += (uint64_t)instructions;
    return fits;
}

static History *history_of(Function *function) {
    if (!function->history) {
        function->history = g_new0(History, 1);
        const char *name =
            json_string_value(json_object_get(options_get()->names, function->symbol));
        function->history->name = name ? g_strdup(name) : symbol_source_name(function->symbol);
        // Hazards inside Thrust and CUB would be none of the user's making.
        if (!symbol_is_toolkits(function->symbol))
            function->history->debug = function_debug_build(function);
    }
    return function->history;
}

static double blocks_of(const SimLaunch *launch) {
    return (double)launch->grid.x * launch->grid.y * launch->grid.z;
}

static double scaled_instructions(const SimReport *report) {
    return (double)report->instructions_run / (double)MAX(report->blocks_run, 1) *
           (double)report->blocks;
}

// Trying a few blocks first keeps a launch that cannot be finished from using up the budget.
static double estimate(const Function *function, SimLaunch launch, bool same_shape) {
    if (same_shape) return function->history->last_instructions;
    if (blocks_of(&launch) <= 2 * PROBE_BLOCKS || launch.cooperative) return 0;
    launch.dry = true;
    launch.max_blocks = PROBE_BLOCKS;
    launch.max_instructions = options_get()->budget / BLOCK_SHARE + 1;
    g_autoptr(SimReport) probe =
        sim_launch(function->optimised.module, function->optimised.kernel, &launch);
    return scaled_instructions(probe);
}

// ---- Outcomes ----

static void print_output(const History *history, const SimReport *report, int64_t call) {
    if (!*report->output) return;
    if (queue_is_finishing()) {
        notes_add((Note){"lost-printf", call, history->name},
                  "The program ended before %s had run, so what it prints is lost. Call "
                  "cudaDeviceSynchronize before main returns.",
                  history->name);
        return;
    }
    FILE *stream = report->fault.kind == SIM_FAULT_ASSERT ? stderr : stdout;
    fputs(report->output, stream);
    fflush(stream);
}

static void tell_fault(const History *history, const SimFault *fault, int64_t call) {
    static const cudaError_t errors[SIM_FAULT_CANCELLED + 1] = {
        [SIM_FAULT_ADDRESS] = cudaErrorIllegalAddress,
        [SIM_FAULT_MISALIGNED] = cudaErrorMisalignedAddress,
        [SIM_FAULT_ASSERT] = cudaErrorAssert,
        [SIM_FAULT_TRAP] = cudaErrorLaunchFailure,
        [SIM_FAULT_STACK] = cudaErrorIllegalAddress,
        [SIM_FAULT_DEADLOCK] = cudaErrorLaunchTimeout,
        [SIM_FAULT_ENDLESS] = cudaErrorLaunchTimeout,
    };
    cudaError_t error = errors[fault->kind];
    // After a sample, a fault may come of the data that the sample left out.
    if (!fault->kind || fault->kind == SIM_FAULT_LIMIT || (error && state.has_sampled)) return;
    notes_add((Note){error ? "kernel-fault" : "unsupported", call, history->name, fault->place.file,
                     fault->place.line},
              "%s: %s", history->name, fault->message);
    if (error) context_spoil(error);
    if (!error || fault->kind == SIM_FAULT_ENDLESS)
        notes_distrust("the simulator could not finish %s", history->name);
}

static void tell_sampled(const History *history, const SimLaunch *launch, uint64_t blocks_run,
                         int64_t call) {
    state.has_sampled = true;
    notes_add((Note){"sampled", call, history->name},
              "%s ran %" G_GUINT64_FORMAT " of its %.0f blocks, since the program is too large to "
              "simulate whole.",
              history->name, blocks_run, blocks_of(launch));
    notes_distrust(!blocks_run
                       ? "it is too long to simulate whole, so later launches of %s were left out"
                       : "%s is too large to simulate whole, so only a sample of its blocks ran",
                   history->name);
}

// ---- Launches ----

static void enter_unseen(const Function *function, const SimLaunch *launch) {
    if (!symbol_is_toolkits(function->symbol))
        ledger_add_launch(memory_ledger(), &(Entry){function->history->name, launch}, NULL, false);
}

// A launch that is left out might have written whatever it was given.
static void leave_out(const Function *function, const SimLaunch *launch, int64_t call) {
    if (!state.has_sampled) tell_sampled(function->history, launch, 0, call);
    const uint64_t *words = launch->packed_arguments;
    for (size_t i = 0; i < function->optimised.kernel->parameter_bytes / 8; i++) {
        Region region = memory_find(words[i]);
        if (region_is_for_kernels(region)) survey_set_doubt(memory_survey(), region.start, true);
    }
}

static SimReport *run(const Function *function, SimLaunch launch, uint64_t most_instructions,
                      bool new_shape) {
    History *history = function->history;
    if (history->launches > COUNTED_LAUNCHES || symbol_is_toolkits(function->symbol)) {
        launch.sample_instructions = most_instructions;
        enter_unseen(function, &launch);
        return sim_launch(function->optimised.module, function->optimised.kernel, &launch);
    }
    bool searches = history->instructions < SEARCHED_INSTRUCTIONS ||
                    (new_shape && history->shapes++ < SEARCHED_SHAPES);
    Visit visit = {history->name,
                   function->optimised.kernel->name,
                   function->optimised.module,
                   searches ? history->debug.module : NULL,
                   launch,
                   .launches_after = 1,
                   .needed_instructions = (gint64)most_instructions};
    return survey_launch(memory_survey(), &visit);
}

void simulate(Function *function, const SimLaunch *given, int64_t call) {
    History *history = history_of(function);
    SimLaunch launch = *given;
    launch.threads = options_get()->threads;
    launch.sm_count = (unsigned)context_card()->sms;
    bool is_first = history->launches++ == 0;
    bool same_shape = memcmp(&history->grid, &launch.grid, sizeof launch.grid) == 0 &&
                      memcmp(&history->block, &launch.block, sizeof launch.block) == 0;
    // Once the output is lost anyway, only a new kind of launch has anything to teach.
    bool repeats = repeat_is_needless(function, &launch);
    bool left_out = !repeats && !is_first && (!budget_left() || (state.has_sampled && same_shape));
    if (repeats || left_out) {
        enter_unseen(function, &launch);
        if (left_out) leave_out(function, &launch, call);
        report_launch(left_out, false);
        return;
    }

    uint64_t budget = options_get()->budget;
    bool runs_whole = is_affordable(0) && is_affordable(estimate(function, launch, same_shape));
    launch.max_instructions = (runs_whole ? budget : budget / BLOCK_SHARE) + 1;
    g_autoptr(SimReport) report = run(
        function, launch, (runs_whole ? budget_left() : budget / SAMPLE_SHARE) + 1, !same_shape);
    state.spent += report->instructions_run + LAUNCH_INSTRUCTIONS;
    history->instructions += report->instructions_run + LAUNCH_INSTRUCTIONS;
    history->last_instructions = scaled_instructions(report);
    history->grid = launch.grid;
    history->block = launch.block;

    print_output(history, report, call);
    tell_fault(history, &report->fault, call);
    bool sampled = report->fault.kind ? report->fault.kind == SIM_FAULT_LIMIT
                                      : report->blocks_run < report->blocks;
    if (sampled) tell_sampled(history, &launch, report->blocks_run, call);
    repeat_remember(function, &launch, report);
    report_launch(sampled, is_first);
}
