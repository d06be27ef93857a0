#include "worker/program/session.h"

#include "base/bounds.h"
#include "worker/compile/kernels.h"
#include "worker/program/draft.h"
#include "worker/program/effects.h"
#include "worker/program/listings.h"
#include "worker/program/outcome.h"
#include "worker/program/preview.h"
#include "worker/program/replay.h"
#include "worker/program/standin_run.h"
#include "worker/program/takes.h"
#include "worker/program/workshop.h"
#include "worker/program/written.h"

typedef enum {
    STEP_PREVIEW,
    STEP_BUILD,
    STEP_DISASSEMBLE,
    STEP_RUN, // As written, on the GPU or the stand-in.
    STEP_TRACE,
    STEP_KEEP, // A traced run that stays to replay.
    STEP_SAMPLE,
    STEP_INSPECT,
    STEP_REPORT,
    STEP_NONE,
} StepId;

struct Session {
    int interrupt_fd;
    GThread *warm_up; // Gets NVRTC's slow first compile over with, ahead of any preview.
    bool is_warm;
    Workshop workshop;
    Takes takes;
    Effects effects;
    json_t *inspection;
    char *uninspected;   // Why a run on the stand-in gave none, as a clause.
    Capture hazards;     // The missing waits that were found with it, for a program on a GPU.
    json_t *measurement; // The last that was sent.
    char *measured;      // The key of the last measurement that was finished.

    json_t *request; // The one in hand.
    Asked asked;
    Settings *settings;
    bool previews, answered;
    Plan *plan; // The one that is being replayed.
    Replay *replay;
    Times times;
};

Session *session_new(int interrupt_fd) {
    Session *session = g_new0(Session, 1);
    session->interrupt_fd = interrupt_fd;
    return session;
}

static void forget_replay(Session *session) {
    g_clear_pointer(&session->replay, replay_free);
    g_clear_pointer(&session->plan, plan_free);
    times_clear(&session->times);
}

static char *measurement_key(const Session *session) {
    g_autofree char *toggled = settings_describe(session->settings, NULL);
    return g_strconcat(session->workshop.key, toggled, NULL);
}

static void *warm_nvrtc(G_GNUC_UNUSED void *unused) {
    kernels_warm_up();
    return NULL;
}

static bool begin(Session *session, json_t *request, GError **error) {
    Workshop *workshop = &session->workshop;
    g_autoptr(Settings) usual = settings_new(NULL, 0);
    json_replace(&session->request, json_incref(request));
    session->asked = asked_from_json(request);
    settings_replace(&session->settings, settings_with_json(usual, session->asked.toggles));
    session->answered = session->previews = false;
    if (session->asked.first_look && !session->is_warm)
        session->warm_up = g_thread_new("nvrtc", warm_nvrtc, NULL);
    session->is_warm |= session->asked.first_look;
    if (!workshop_holds(workshop, &session->asked)) {
        takes_clear(&session->takes);
        json_replace(&session->inspection, NULL);
        g_clear_pointer(&session->uninspected, g_free);
        json_replace(&session->measurement, NULL);
        capture_clear(&session->hazards);
        if (!workshop_take(workshop, &session->asked, error)) return false;
        session->previews = session->asked.first_look && workshop_can_preview(workshop);
    }
    if (session->asked.want != WANT_MEASUREMENT) return true;
    // Whoever asks for the same again wants the program run again.
    g_autofree char *key = measurement_key(session), *last = g_steal_pointer(&session->measured);
    bool is_due = effects_are_due(&session->effects, session->asked.run_id);
    if (is_due || g_strcmp0(key, last) == 0) takes_clear(&session->takes);
    return true;
}

static ProcessOptions options_of(const Session *session) {
    const Asked *asked = &session->asked;
    const char *input = session->workshop.sources->recipe->input;
    return (ProcessOptions){
        .repeat = true,
        .after = effects_committed(&session->effects, session->workshop.key),
        .input = input ? json_text(asked->contents, input) : NULL,
        .device = asked->device_index,
        .bus_id = asked->bus_id,
        .timeout_s = asked->timeout_s,
        .standin_s =
            asked->every_block ? LIMIT_DAY_SECONDS : MAX(asked->timeout_s, LIMIT_STANDIN_SECONDS),
        .interrupt_fd = -1,
    };
}

static bool wants_replay(const Session *session) {
    return session->asked.on_gpu && settings_on(session->settings, TOGGLE_WARMUP);
}

static bool publish_as_written(Session *session, json_t *reply, GError **error) {
    json_t *measurement =
        takes_as_written(&session->takes, &session->workshop, wants_replay(session), error);
    return json_object_set_new(reply, "measurement", measurement) == 0;
}

static bool preview(Session *session, json_t *reply, G_GNUC_UNUSED GError **error) {
    if (session->warm_up) g_thread_join(g_steal_pointer(&session->warm_up));
    session->previews = false;
    json_object_set_new(
        reply, "inspection",
        preview_inspect(session->workshop.binary, session->workshop.sources, options_of(session)));
    return true;
}

static bool build(Session *session, G_GNUC_UNUSED json_t *reply, GError **error) {
    return workshop_build(&session->workshop, error);
}

static bool disassemble(Session *session, json_t *reply, G_GNUC_UNUSED GError **error) {
    json_object_set_new(reply, "assembly",
                        listings_of(session->workshop.binary, session->workshop.sources));
    json_object_set(reply, "report", session->workshop.binary->report->json);
    session->answered = true;
    return true;
}

static Process *simulate(Session *session, ProcessOptions options, json_t **report,
                         GError **error) {
    const StandinOptions standin = {.policy = session->asked.every_block ? POLICY_EVERY_BLOCK
                                                                         : POLICY_PROGRAM};
    Process *process = standin_run(session->workshop.binary, session->workshop.sources, options,
                                   &standin, report, error);
    if (process)
        json_replace(&session->inspection, json_incref(json_object_get(*report, "inspection")));
    return process;
}

static bool run(Session *session, json_t *reply, GError **error) {
    const Workshop *workshop = &session->workshop;
    g_autoptr(json_t) report = NULL;
    bool is_due = effects_are_due(&session->effects, session->asked.run_id);
    if (is_due) effects_expect(&session->effects, session->asked.run_id, workshop->key);
    ProcessOptions options = options_of(session);
    options.repeat = !is_due;
    Process *process = session->asked.on_gpu
                           ? process_run(workshop->binary, workshop->sources, options, error)
                           : simulate(session, options, &report, error);
    if (!process) return false;
    takes_add_plain(&session->takes, workshop, process, report, &session->asked.device);
    effects_settle(&session->effects, process, workshop->sources, &session->takes.capture);
    if (report && !session->inspection) {
        g_free(session->uninspected);
        session->uninspected = outcome_why_uninspected(process, session->takes.plain.history);
    }
    return !session->asked.on_gpu || publish_as_written(session, reply, error);
}

static bool run_traced(Session *session, bool keep, GError **error) {
    const Workshop *workshop = &session->workshop;
    ProcessOptions options = options_of(session);
    options.trace = true;
    options.keep = keep;
    options.timeout_s = 2 * options.timeout_s + 1; // Tracing and keeping take time of their own.
    Process *process = process_run(workshop->binary, workshop->sources, options, error);
    if (process) takes_add_traced(&session->takes, workshop, process);
    return process != NULL;
}

static bool trace(Session *session, G_GNUC_UNUSED json_t *reply, GError **error) {
    return run_traced(session, false, error);
}

static bool keep(Session *session, G_GNUC_UNUSED json_t *reply, GError **error) {
    return run_traced(session, true, error);
}

static bool sample(Session *session, json_t *reply, GError **error) {
    const Take *kept = &session->takes.kept;
    g_autoptr(GError) failure = NULL;
    if (!session->replay) {
        session->plan =
            draft_scheduled(kept->history, session->workshop.sources, session->settings, error);
        if (!session->plan) return false;
        session->replay = replay_new(kept->process, kept->history, session->plan);
        written_add_host(&session->times, session->takes.plain.history);
    }
    bool done = false;
    if (!replay_sample(session->replay, session->asked.most_samples, &session->times, &done,
                       &failure)) {
        forget_replay(session);
        takes_give_up_replay(&session->takes, failure->message);
        return true;
    }
    session->answered = done;
    json_object_set_new(
        reply, "measurement",
        takes_replayed(&session->takes, &session->workshop, session->plan, &session->times));
    return true;
}

static bool inspect(Session *session, G_GNUC_UNUSED json_t *reply, GError **error) {
    ProcessOptions options = options_of(session);
    g_autoptr(json_t) report = NULL;
    options.interrupt_fd = session->interrupt_fd;
    g_autoptr(Process) process = simulate(session, options, &report, error);
    if (!process) return false;
    const Workshop *workshop = &session->workshop;
    g_autoptr(History) history = history_new(process, workshop->binary, workshop->sources);
    if (!session->inspection) session->uninspected = outcome_why_uninspected(process, history);
    capture_init(&session->hazards);
    standin_add_hazards(&session->hazards, report, history, workshop->binary, workshop->sources);
    return true;
}

// The bars are out already, so they go out again only if the stand-in has something to add.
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
    if (session->asked.on_gpu)
        return error_set(error, ERROR_INPUT, "on the simulator, %s", session->uninspected);
    // This was its only run, and an earlier reply has given the cause.
    if (!session->asked.checks && session->takes.check.fault.kind != FAULT_NONE)
        return error_set(error, ERROR_INPUT, "the program failed before any kernel had run");
    return error_set(error, ERROR_INPUT, "%s", session->uninspected);
}

static bool report(Session *session, json_t *reply, GError **error) {
    session->answered = true;
    if (session->asked.want == WANT_INSPECTION && !session->inspection)
        return explain_no_inspection(session, error);
    json_object_set(reply, "inspection", session->inspection);
    bool has_bars = session->asked.want == WANT_INSPECTION && session->asked.on_gpu;
    if (has_bars) publish_hazards(session, reply);
    return has_bars || publish_as_written(session, reply, error);
}

static const struct {
    bool (*take)(Session *session, json_t *reply, GError **error);
    const char *progress;
    bool needs_gpu;
} steps[STEP_NONE] = {
    [STEP_PREVIEW] = {preview, "looking inside the kernels", false},
    [STEP_BUILD] = {build, "building with nvcc", false},
    [STEP_DISASSEMBLE] = {disassemble, "disassembling", false},
    [STEP_RUN] = {run, "running the program", true},
    [STEP_TRACE] = {trace, "tracing the program", true},
    [STEP_KEEP] = {keep, "tracing the program", true},
    [STEP_SAMPLE] = {sample, "replaying its calls", true},
    [STEP_INSPECT] = {inspect, "looking inside the kernels", false},
    [STEP_REPORT] = {report, "measuring", false},
};

static StepId next_step(const Session *session) {
    const Asked *asked = &session->asked;
    const Takes *takes = &session->takes;
    if (session->answered) return STEP_NONE;
    if (session->previews) return STEP_PREVIEW;
    if (!workshop_is_built(&session->workshop)) return STEP_BUILD;
    if (asked->want == WANT_ASSEMBLY) return STEP_DISASSEMBLE;
    if (asked->want == WANT_INSPECTION && asked->on_gpu)
        return session->inspection || session->uninspected ? STEP_REPORT : STEP_INSPECT;
    if (!takes->plain.history) return STEP_RUN;
    // A program that crashed or hung would only do so again, and CUPTI's records would be lost.
    bool traceable =
        takes->plain.process->state == PROCESS_EXITED && takes->plain.history->call_count > 0;
    if (!asked->on_gpu || !traceable) return STEP_REPORT;
    if (wants_replay(session) && !takes->obstacle)
        return takes->kept.history ? STEP_SAMPLE : STEP_KEEP;
    // Keeping its data holds a program up, so a timeline as written has a run of its own.
    return takes->traced.history ? STEP_REPORT : STEP_TRACE;
}

// The steps keep to their own limits. This one is for when they fail to.
static double limit_of(const Session *session, StepId step) {
    if (step == STEP_BUILD) return LIMIT_NVCC_SECONDS;
    ProcessOptions options = options_of(session);
    return 20 * options.timeout_s + 2 * options.standin_s;
}

json_t *session_step(Session *session, const json_t *task, GError **error) {
    g_autoptr(json_t) reply = json_object();
    json_t *request = json_object_get(task, "asked");
    if (request || json_flag(task, "rest")) forget_replay(session);
    if (json_flag(task, "rest")) {
        takes_clear(&session->takes);
        return g_steal_pointer(&reply);
    }
    if (request ? !begin(session, request, error)
                : !steps[next_step(session)].take(session, reply, error))
        return NULL;
    if (json_object_get(reply, "measurement"))
        json_replace(&session->measurement, json_incref(json_object_get(reply, "measurement")));
    StepId next = next_step(session);
    if (next == STEP_NONE) {
        if (session->asked.want == WANT_MEASUREMENT) session->measured = measurement_key(session);
        json_put_flag(reply, "done", true);
    } else {
        json_put_text(reply, "progress", steps[next].progress);
        json_put_flag(reply, "needs_gpu", steps[next].needs_gpu && session->asked.on_gpu);
        json_object_set_new(reply, "limit_s", json_real(limit_of(session, next)));
    }
    return g_steal_pointer(&reply);
}
