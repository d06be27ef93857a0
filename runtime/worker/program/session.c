#include "worker/program/session.h"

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

struct Session {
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

Session *session_new(int interrupt_fd) {
    Session *session = g_new0(Session, 1);
    session->interrupt_fd = interrupt_fd;
    return session;
}

static void forget_replay(Session *session) {
    g_clear_pointer(&session->replay, replay_free);
    g_clear_pointer(&session->plan, plan_free);
}

static void *warm_nvrtc(G_GNUC_UNUSED void *unused) {
    kernels_warm_up();
    return NULL;
}

static void forget_program(Session *session) {
    program_runs_clear(&session->runs);
    json_replace(&session->inspection, NULL);
    g_clear_pointer(&session->uninspected, g_free);
    json_replace(&session->measurement, NULL);
    capture_clear(&session->hazards);
}

static bool load(Session *session, json_t *reply, GError **error) {
    ProgramBuilder *builder = &session->builder;
    const ProgramLoad *load = &session->load;
    g_autoptr(Settings) usual = settings_new(NULL, 0);
    ProgramState state = {0};
    forget_replay(session);
    settings_replace(&session->settings, settings_with_json(usual, load->toggles));
    if (load->first_look && !session->is_warm) {
        session->warm_up = g_thread_new("nvrtc", warm_nvrtc, NULL);
        session->is_warm = true;
    }
    if (!builder_holds(builder, load)) {
        forget_program(session);
        if (!builder_load(builder, load, error)) return false;
        state.can_preview = load->first_look && builder_can_preview(builder);
    }
    if (load->runs_anew || effects_are_due(&session->effects, load->run_id))
        program_runs_clear(&session->runs);
    state.is_built = builder_is_built(builder);
    state.has_run = session->runs.plain.history != NULL;
    program_state_write(state, reply);
    return true;
}

static ProcessOptions options_of(const Session *session) {
    const ProgramLoad *load = &session->load;
    const char *input = session->builder.sources->recipe->input;
    return (ProcessOptions){
        .repeat = true,
        .after = effects_committed(&session->effects, session->builder.key),
        .input = input ? json_text(load->contents, input) : NULL,
        .device = load->device_index,
        .bus_id = load->bus_id,
        .timeout_s = load->timeout_s,
        .standin_s = load->standin_s,
        .interrupt_fd = -1,
    };
}

static bool wants_replay(const Session *session) {
    return session->load.on_gpu && settings_on(session->settings, TOGGLE_WARMUP);
}

static bool publish_as_written(Session *session, json_t *reply, GError **error) {
    json_t *measurement =
        program_runs_as_written(&session->runs, &session->builder, wants_replay(session), error);
    return json_object_set_new(reply, "measurement", measurement) == 0;
}

static bool preview(Session *session, json_t *reply, G_GNUC_UNUSED GError **error) {
    if (session->warm_up) g_thread_join(g_steal_pointer(&session->warm_up));
    json_object_set_new(
        reply, "inspection",
        preview_inspect(session->builder.binary, session->builder.sources, options_of(session)));
    return true;
}

static bool build(Session *session, G_GNUC_UNUSED json_t *reply, GError **error) {
    return builder_build(&session->builder, error);
}

static bool disassemble(Session *session, json_t *reply, G_GNUC_UNUSED GError **error) {
    json_object_set_new(reply, "assembly",
                        listings_of(session->builder.binary, session->builder.sources));
    json_object_set(reply, "report", session->builder.binary->report->json);
    return true;
}

static Process *simulate(Session *session, ProcessOptions options, json_t **report,
                         GError **error) {
    const StandinOptions standin = {.policy = session->load.every_block ? POLICY_EVERY_BLOCK
                                                                        : POLICY_PROGRAM};
    Process *process = standin_run(session->builder.binary, session->builder.sources, options,
                                   &standin, report, error);
    if (!process) return NULL;
    flaws_complete(*report, process, session->builder.binary, session->builder.sources, options,
                   standin);
    json_replace(&session->inspection, json_incref(json_object_get(*report, "inspection")));
    return process;
}

static bool run_as_written(Session *session, GError **error) {
    const ProgramBuilder *builder = &session->builder;
    g_autoptr(json_t) report = NULL;
    bool is_due = effects_are_due(&session->effects, session->load.run_id);
    if (is_due) effects_expect(&session->effects, session->load.run_id, builder->key);
    ProcessOptions options = options_of(session);
    options.repeat = !is_due;
    Process *process = session->load.on_gpu
                           ? process_run(builder->binary, builder->sources, options, error)
                           : simulate(session, options, &report, error);
    if (!process) return false;
    program_runs_add_plain(&session->runs, builder, process, report, &session->load.device);
    effects_settle(&session->effects, process, builder->sources, &session->runs.capture);
    if (report && !session->inspection) {
        g_free(session->uninspected);
        session->uninspected = outcome_why_uninspected(process, session->runs.plain.history);
    }
    return true;
}

static bool run(Session *session, json_t *reply, GError **error) {
    if (!session->runs.plain.history && !run_as_written(session, error)) return false;
    if (!session->load.on_gpu) json_object_set(reply, "inspection", session->inspection);
    return publish_as_written(session, reply, error);
}

// A program that crashed or hung would only do so again, and CUPTI's records would be lost.
static bool is_traceable(const ProgramRuns *runs) {
    return runs->plain.process->state == PROCESS_EXITED && runs->plain.history->call_count > 0;
}

static bool run_traced(Session *session, bool keep, GError **error) {
    const ProgramBuilder *builder = &session->builder;
    ProcessOptions options = options_of(session);
    options.trace = true;
    options.keep = keep;
    options.timeout_s = 2 * options.timeout_s + 1; // Tracing and keeping take time of their own.
    Process *process = process_run(builder->binary, builder->sources, options, error);
    if (process) program_runs_add_traced(&session->runs, builder, process);
    return process != NULL;
}

// Keeping its data holds a program up, so a timeline as written has a run of its own.
static bool trace(Session *session, json_t *reply, GError **error) {
    const ProgramRuns *runs = &session->runs;
    bool is_due = is_traceable(runs) && !runs->traced.history;
    if (is_due && !run_traced(session, false, error)) return false;
    return publish_as_written(session, reply, error);
}

static bool begin_replay(Session *session, json_t *reply, GError **error) {
    const ProgramRuns *runs = &session->runs;
    const ProgramRun *kept = &runs->kept;
    if (!wants_replay(session) || !is_traceable(runs) || runs->obstacle) return true;
    if (!kept->history && !run_traced(session, true, error)) return false;
    if (runs->obstacle) return true;
    session->plan =
        draft_scheduled(kept->history, session->builder.sources, session->settings, error);
    if (!session->plan) return false;
    session->replay = replay_new(kept->process, kept->history, session->plan);
    g_auto(Times) times = {0};
    written_add_host(&times, runs->plain.history);
    json_object_set_new(reply, "measurement",
                        program_runs_replayed(runs, &session->builder, session->plan, &times));
    // With the launches and the copies both off, there is nothing to time.
    json_put_flag(reply, "timed", ops_find(session->plan->program, OP_STOP) != NULL);
    return true;
}

// The failure is the program's, and this process is as sound as before.
static bool give_up_replay(Session *session, const GError *failure, GError **error) {
    forget_replay(session);
    program_runs_give_up_replay(&session->runs, failure->message);
    return error_set(error, ERROR_INPUT, "%s", failure->message);
}

static bool run_replay(void *self, Measurement *part, GError **error) {
    Session *session = self;
    g_autoptr(GError) failure = NULL;
    return replay_run(session->replay, part, &failure) || give_up_replay(session, failure, error);
}

static bool trace_replay(void *self, Times *times, GError **error) {
    Session *session = self;
    g_autoptr(GError) failure = NULL;
    return replay_trace(session->replay, times, &failure) ||
           give_up_replay(session, failure, error);
}

Executor session_executor(Session *session) {
    return (Executor){run_replay, trace_replay, session};
}

static bool run_to_inspect(Session *session, GError **error) {
    ProcessOptions options = options_of(session);
    g_autoptr(json_t) report = NULL;
    options.interrupt_fd = session->interrupt_fd;
    g_autoptr(Process) process = simulate(session, options, &report, error);
    if (!process) return false;
    const ProgramBuilder *builder = &session->builder;
    g_autoptr(History) history = history_new(process, builder->binary, builder->sources);
    if (!session->inspection) session->uninspected = outcome_why_uninspected(process, history);
    capture_init(&session->hazards);
    standin_add_hazards(&session->hazards, report, history, builder->binary, builder->sources);
    return true;
}

static void publish_hazards(const Session *session, json_t *reply) {
    const GArray *mistakes = session->hazards.mistakes;
    if (!session->measurement || !mistakes || !mistakes->len) return;
    g_auto(Capture) capture = {0};
    capture_read(&capture, session->measurement);
    for (guint i = 0; i < mistakes->len; i++) {
        const Mistake *found = &g_array_index(mistakes, Mistake, i);
        capture_add_mistake(&capture, found->kind, found->file, found->line, found->other_line,
                            g_strdup(found->text));
    }
    capture_write(&capture, session->measurement);
    json_object_set(reply, "measurement", session->measurement);
}

static bool explain_no_inspection(const Session *session, GError **error) {
    if (session->load.on_gpu)
        return error_set(error, ERROR_INPUT, "on the simulator, %s", session->uninspected);
    // This was its only run, and an earlier reply has given the cause.
    if (!session->load.checks && session->runs.check.fault.kind != FAULT_NONE)
        return error_set(error, ERROR_INPUT, "the program failed before any kernel had run");
    return error_set(error, ERROR_INPUT, "%s", session->uninspected);
}

// With no GPU, the one run on the stand-in gives everything.
static bool inspect(Session *session, json_t *reply, GError **error) {
    bool on_gpu = session->load.on_gpu;
    bool was_tried = session->inspection || session->uninspected;
    if (on_gpu && !was_tried && !run_to_inspect(session, error)) return false;
    if (!on_gpu && !run(session, reply, error)) return false;
    if (!session->inspection) return explain_no_inspection(session, error);
    json_object_set(reply, "inspection", session->inspection);
    if (on_gpu) publish_hazards(session, reply);
    return true;
}

static bool rest(Session *session, G_GNUC_UNUSED json_t *reply, G_GNUC_UNUSED GError **error) {
    forget_replay(session);
    program_runs_clear(&session->runs);
    return true;
}

static bool (*const steps[])(Session *session, json_t *reply, GError **error) = {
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

json_t *session_step(Session *session, const json_t *task, GError **error) {
    ProgramStep step = program_step_from_json(task);
    if (step == PROGRAM_LOAD) {
        json_replace(&session->task, json_incref((json_t *)task));
        session->load = program_load_from_json(task);
    }
    g_autoptr(json_t) reply = json_object();
    if (!steps[step](session, reply, error)) return NULL;
    json_t *measurement = json_object_get(reply, "measurement");
    if (measurement) json_replace(&session->measurement, json_incref(measurement));
    return g_steal_pointer(&reply);
}
