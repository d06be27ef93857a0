#include "worker/program/program_runner.h"

#include "worker/compile/kernels.h"
#include "worker/program/builder.h"
#include "worker/program/draft.h"
#include "worker/program/effects.h"
#include "worker/program/flaws.h"
#include "worker/program/listings.h"
#include "worker/program/outcome.h"
#include "worker/program/preview.h"
#include "worker/program/replay.h"
#include "worker/program/runs.h"
#include "worker/program/standin_run.h"
#include "worker/program/written.h"

struct ProgramRunner {
    int interrupt_fd;
    GThread *warm_up; // Gets NVRTC's slow first compile over with, ahead of any preview.
    bool is_warm;
    ProgramBuilder builder;
    ProgramRuns runs;
    Effects effects;
    json_t *inspection;
    char *uninspected;   // Why a run on the stand-in gave none, as a clause.
    Capture hazards;     // The missing waits that were found with it, for a program on a GPU.
    json_t *measurement; // The last that was sent.

    json_t *task; // The load of the request in hand.
    ProgramLoad load;
    Settings *settings;
    Plan *plan; // The one that is being replayed.
    Replay *replay;
};

ProgramRunner *program_runner_new(int interrupt_fd) {
    ProgramRunner *runner = g_new0(ProgramRunner, 1);
    runner->interrupt_fd = interrupt_fd;
    return runner;
}

static void forget_replay(ProgramRunner *runner) {
    g_clear_pointer(&runner->replay, replay_free);
    g_clear_pointer(&runner->plan, plan_free);
}

static void *warm_nvrtc(G_GNUC_UNUSED void *unused) {
    kernels_warm_up();
    return NULL;
}

static void forget_program(ProgramRunner *runner) {
    program_runs_clear(&runner->runs);
    json_replace(&runner->inspection, NULL);
    g_clear_pointer(&runner->uninspected, g_free);
    json_replace(&runner->measurement, NULL);
    capture_clear(&runner->hazards);
}

static bool load(ProgramRunner *runner, json_t *reply, GError **error) {
    ProgramBuilder *builder = &runner->builder;
    const ProgramLoad *load = &runner->load;
    g_autoptr(Settings) usual = settings_new(NULL, 0);
    ProgramState state = {0};
    forget_replay(runner);
    settings_replace(&runner->settings, settings_with_json(usual, load->toggles));
    if (load->first_look && !runner->is_warm) {
        runner->warm_up = g_thread_new("nvrtc", warm_nvrtc, NULL);
        runner->is_warm = true;
    }
    if (!builder_holds(builder, load)) {
        forget_program(runner);
        if (!builder_load(builder, load, error)) return false;
        state.can_preview = load->first_look && builder_can_preview(builder);
    }
    if (load->runs_anew || effects_are_due(&runner->effects, load->run_id))
        program_runs_clear(&runner->runs);
    state.is_built = builder_is_built(builder);
    state.has_run = runner->runs.plain.history != NULL;
    program_state_write(state, reply);
    return true;
}

static ProcessOptions options_of(const ProgramRunner *runner) {
    const ProgramLoad *load = &runner->load;
    const char *input = runner->builder.sources->recipe->input;
    return (ProcessOptions){
        .repeat = true,
        .after = effects_committed(&runner->effects, runner->builder.key),
        .input = input ? json_text(load->contents, input) : NULL,
        .card = load->card,
        .device = load->device_index,
        .bus_id = load->bus_id,
        .timeout_s = load->timeout_s,
        .standin_s = load->standin_s,
        .interrupt_fd = -1,
    };
}

static bool wants_replay(const ProgramRunner *runner) {
    bool has_times = runner->load.on_gpu || runner->runs.capture.estimate;
    return has_times && settings_on(runner->settings, TOGGLE_WARMUP);
}

static bool publish_as_written(ProgramRunner *runner, json_t *reply, GError **error) {
    json_t *measurement =
        program_runs_as_written(&runner->runs, &runner->builder, wants_replay(runner), error);
    return json_object_set_new(reply, "measurement", measurement) == 0;
}

static bool preview(ProgramRunner *runner, json_t *reply, G_GNUC_UNUSED GError **error) {
    if (runner->warm_up) g_thread_join(g_steal_pointer(&runner->warm_up));
    json_object_set_new(
        reply, "inspection",
        preview_inspect(runner->builder.binary, runner->builder.sources, options_of(runner)));
    return true;
}

static bool build(ProgramRunner *runner, G_GNUC_UNUSED json_t *reply, GError **error) {
    return builder_build(&runner->builder, error);
}

static bool disassemble(ProgramRunner *runner, json_t *reply, G_GNUC_UNUSED GError **error) {
    json_object_set_new(reply, "assembly",
                        listings_of(runner->builder.binary, runner->builder.sources));
    json_object_set(reply, "report", runner->builder.binary->report->json);
    return true;
}

static Process *simulate(ProgramRunner *runner, ProcessOptions options, json_t **report,
                         GError **error) {
    const StandinOptions standin = {.policy = runner->load.every_block ? POLICY_EVERY_BLOCK
                                                                       : POLICY_PROGRAM};
    Process *process = standin_run(runner->builder.binary, runner->builder.sources, options,
                                   &standin, report, error);
    if (!process) return NULL;
    flaws_complete(*report, process, runner->builder.binary, runner->builder.sources, options,
                   standin);
    json_replace(&runner->inspection, json_incref(json_object_get(*report, "inspection")));
    return process;
}

static bool run_as_written(ProgramRunner *runner, GError **error) {
    const ProgramBuilder *builder = &runner->builder;
    g_autoptr(json_t) report = NULL;
    bool is_due = effects_are_due(&runner->effects, runner->load.run_id);
    if (is_due) effects_expect(&runner->effects, runner->load.run_id, builder->key);
    ProcessOptions options = options_of(runner);
    options.repeat = !is_due;
    Process *process = runner->load.on_gpu
                           ? process_run(builder->binary, builder->sources, options, error)
                           : simulate(runner, options, &report, error);
    if (!process) return false;
    program_runs_add_plain(&runner->runs, builder, process, report, &runner->load.device);
    g_autoptr(CardProfile) card = report ? card_profile_from_message(runner->load.card) : NULL;
    if (card) program_runs_estimate(&runner->runs, builder, card);
    outputs_read(&runner->runs.check.outputs, report);
    effects_settle(&runner->effects, process, builder->sources, &runner->runs.capture);
    if (report && !runner->inspection) {
        g_free(runner->uninspected);
        runner->uninspected = outcome_why_uninspected(process, runner->runs.plain.history);
    }
    return true;
}

static bool run(ProgramRunner *runner, json_t *reply, GError **error) {
    if (!runner->runs.plain.history && !run_as_written(runner, error)) return false;
    if (runner->load.on_gpu) return publish_as_written(runner, reply, error);
    json_object_set(reply, "inspection", runner->inspection);
    if (!wants_replay(runner) || runner->runs.obstacle)
        return publish_as_written(runner, reply, error);
    json_t *measurement =
        program_runs_scheduled(&runner->runs, &runner->builder, runner->settings, error);
    return json_object_set_new(reply, "measurement", measurement) == 0;
}

// A program that crashed or hung would only do so again, and CUPTI's records would be lost.
static bool is_traceable(const ProgramRuns *runs) {
    return runs->plain.process->state == PROCESS_EXITED && runs->plain.history->call_count > 0;
}

// Only a run that is kept takes a fingerprint of its results, since that holds the program up.
static void take_results(Check *check, const Log *log) {
    if (!log->main_end_ns || log->end_error || log->results_lost || !log->results.bytes) return;
    g_clear_pointer(&check->outputs, g_array_unref);
    *outputs_add(&check->outputs, 0) = log->results;
}

static bool run_traced(ProgramRunner *runner, bool keep, GError **error) {
    const ProgramBuilder *builder = &runner->builder;
    ProcessOptions options = options_of(runner);
    options.trace = true;
    options.keep = keep;
    options.timeout_s = 2 * options.timeout_s + 1; // Tracing and keeping take time of their own.
    Process *process = process_run(builder->binary, builder->sources, options, error);
    if (process) take_results(&runner->runs.check, process->log);
    if (process) program_runs_add_traced(&runner->runs, builder, process);
    return process != NULL;
}

// Keeping its data holds a program up, so a timeline as written has a run of its own.
static bool trace(ProgramRunner *runner, json_t *reply, GError **error) {
    const ProgramRuns *runs = &runner->runs;
    bool is_due = is_traceable(runs) && !runs->traced.history;
    if (is_due && !run_traced(runner, false, error)) return false;
    return publish_as_written(runner, reply, error);
}

static bool begin_replay(ProgramRunner *runner, json_t *reply, GError **error) {
    const ProgramRuns *runs = &runner->runs;
    const ProgramRun *kept = &runs->kept;
    if (!wants_replay(runner) || !is_traceable(runs) || runs->obstacle) return true;
    if (!kept->history && !run_traced(runner, true, error)) return false;
    if (runs->obstacle) return true;
    runner->plan = draft_scheduled(kept->history, runner->builder.sources, runner->settings, error);
    if (!runner->plan) return false;
    runner->replay = replay_new(kept->process, kept->history, runner->plan);
    g_auto(Times) times = {0};
    written_add_host(&times, runs->plain.history);
    between_add_bars(&times, runs->costs.beside_replay);
    json_object_set_new(reply, "measurement",
                        program_runs_replayed(runs, &runner->builder, runner->plan, &times));
    // With the launches and the copies both off, there is nothing to time.
    json_put_flag(reply, "timed", ops_find(runner->plan->program, OP_STOP) != NULL);
    return true;
}

// The failure is the program's, and this process is as sound as before.
static bool give_up_replay(ProgramRunner *runner, const GError *failure, GError **error) {
    forget_replay(runner);
    program_runs_give_up_replay(&runner->runs, failure->message);
    return error_set(error, ERROR_INPUT, "%s", failure->message);
}

static bool run_replay(void *self, Measurement *part, GError **error) {
    ProgramRunner *runner = self;
    g_autoptr(GError) failure = NULL;
    if (!replay_run(runner->replay, part, &failure)) return give_up_replay(runner, failure, error);
    if (part) between_lengthen_route(&part->times, runner->runs.costs.beside_replay);
    return true;
}

static bool trace_replay(void *self, Times *times, GError **error) {
    ProgramRunner *runner = self;
    g_autoptr(GError) failure = NULL;
    return replay_trace(runner->replay, times, &failure) || give_up_replay(runner, failure, error);
}

Executor program_runner_executor(ProgramRunner *runner) {
    return (Executor){run_replay, trace_replay, runner};
}

static bool run_to_inspect(ProgramRunner *runner, GError **error) {
    ProcessOptions options = options_of(runner);
    g_autoptr(json_t) report = NULL;
    options.interrupt_fd = runner->interrupt_fd;
    g_autoptr(Process) process = simulate(runner, options, &report, error);
    if (!process) return false;
    const ProgramBuilder *builder = &runner->builder;
    g_autoptr(History) history = history_new(process, builder->binary, builder->sources);
    if (!runner->inspection) runner->uninspected = outcome_why_uninspected(process, history);
    capture_init(&runner->hazards);
    standin_add_hazards(&runner->hazards, report, history, builder->binary, builder->sources);
    return true;
}

static void publish_hazards(const ProgramRunner *runner, json_t *reply) {
    const GArray *mistakes = runner->hazards.mistakes;
    if (!runner->measurement || !mistakes || !mistakes->len) return;
    g_auto(Capture) capture = {0};
    capture_read(&capture, runner->measurement);
    for (guint i = 0; i < mistakes->len; i++) {
        const Mistake *found = &g_array_index(mistakes, Mistake, i);
        capture_add_mistake(&capture, found->kind, found->file, found->line, found->other_line,
                            g_strdup(found->text));
    }
    capture_write(&capture, runner->measurement);
    json_object_set(reply, "measurement", runner->measurement);
}

static bool explain_no_inspection(const ProgramRunner *runner, GError **error) {
    if (runner->load.on_gpu)
        return error_set(error, ERROR_INPUT, "on the simulator, %s", runner->uninspected);
    // This was its only run, and an earlier reply has given the cause.
    if (!runner->load.checks && runner->runs.check.fault.kind != FAULT_NONE)
        return error_set(error, ERROR_INPUT, "the program failed before any kernel had run");
    return error_set(error, ERROR_INPUT, "%s", runner->uninspected);
}

// With no GPU, the one run on the stand-in gives everything.
static bool inspect(ProgramRunner *runner, json_t *reply, GError **error) {
    bool on_gpu = runner->load.on_gpu;
    bool was_tried = runner->inspection || runner->uninspected;
    if (on_gpu && !was_tried && !run_to_inspect(runner, error)) return false;
    if (!on_gpu && !run(runner, reply, error)) return false;
    if (!runner->inspection) return explain_no_inspection(runner, error);
    json_object_set(reply, "inspection", runner->inspection);
    if (on_gpu) publish_hazards(runner, reply);
    return true;
}

static bool rest(ProgramRunner *runner, G_GNUC_UNUSED json_t *reply, G_GNUC_UNUSED GError **error) {
    forget_replay(runner);
    program_runs_clear(&runner->runs);
    return true;
}

static bool (*const steps[])(ProgramRunner *runner, json_t *reply, GError **error) = {
    [PROGRAM_LOAD] = load,               //
    [PROGRAM_PREVIEW] = preview,         //
    [PROGRAM_BUILD] = build,             //
    [PROGRAM_DISASSEMBLE] = disassemble, //
    [PROGRAM_RUN] = run,                 //
    [PROGRAM_REPLAY] = begin_replay,     //
    [PROGRAM_TRACE] = trace,             //
    [PROGRAM_INSPECT] = inspect,         //
    [PROGRAM_REST] = rest,
};

json_t *program_runner_step(ProgramRunner *runner, const json_t *task, GError **error) {
    ProgramStep step = program_step_from_json(task);
    if (step == PROGRAM_LOAD) {
        json_replace(&runner->task, json_incref((json_t *)task));
        runner->load = program_load_from_json(task);
    }
    g_autoptr(json_t) reply = json_object();
    if (!steps[step](runner, reply, error)) return NULL;
    json_t *measurement = json_object_get(reply, "measurement");
    if (measurement) json_replace(&runner->measurement, json_incref(measurement));
    return g_steal_pointer(&reply);
}
