#include "client/dispatcher.h"

#include "base/text.h"
#include "client/client.h"
#include "client/playback.h"
#include "client/prefetch.h"
#include "model/products.h"
#include "script/draft.h"
#include "script/wrap.h"

typedef enum { ASKED_NOTHING, ASKED_OPEN, ASKED_COMPILE, ASKED_RUN, ASKED_FACTS } Asked;

enum { MOST_REPORTS = 128 };
// The finished bars are drawn first, and a run that follows at once needs nothing prepared.
enum { PREFETCH_DELAY_MS = 20 };

struct Dispatcher {
    DispatcherOptions options;
    DispatcherListener *listener;
    void *data;

    Client *client;
    GError *no_worker, *no_gpu;
    bool gpu_is_open;
    Device device;
    CardProfile *card; // The last that was chosen for a device, whose name follows.
    char *card_chosen_for;
    json_t *reports, *facts;
    Playback playback;
    json_t *run_ids; // By each program's digest: the run that it is owed, or 0 once it has had it.

    Run *run; // The one in hand, with the experiment and the draft that it comes from.
    Experiment *experiment;
    json_t *draft;
    bool unasked; // The user did not ask for it.
    bool never_asked;
    bool retried; // The run in hand has already outlived one worker.
    Asked asked;
    Goal asked_for; // With ASKED_RUN, the products.
    json_int_t id;
    char *build_key; // Of the compile that was asked for.

    guint prefetch_timer; // Until the neighbours of this finished run are prepared.
    Run *prefetch_run;
    Experiment *prefetch_experiment;
};

static void advance(Dispatcher *dispatcher);

static void ask(Dispatcher *dispatcher, Asked asked, json_t *request);

static void forget_prefetch(Dispatcher *dispatcher) {
    g_clear_handle_id(&dispatcher->prefetch_timer, g_source_remove);
    g_clear_pointer(&dispatcher->prefetch_run, run_unref);
    g_clear_pointer(&dispatcher->prefetch_experiment, experiment_unref);
}

static gboolean prefetch(void *data) {
    Dispatcher *dispatcher = data;
    if (dispatcher->gpu_is_open)
        ask(dispatcher, ASKED_NOTHING,
            prefetch_request(dispatcher->prefetch_experiment, dispatcher->prefetch_run));
    forget_prefetch(dispatcher);
    return G_SOURCE_REMOVE;
}

static void finish(Dispatcher *dispatcher, GError *error) {
    g_autoptr(Run) run = g_steal_pointer(&dispatcher->run);
    run->error = error;
    run->done = true;
    run->pending = 0;
    g_clear_pointer(&run->progress, g_free);
    // Only someone who listens has keys to press.
    if (dispatcher->listener && prefetch_is_worthwhile(run)) {
        dispatcher->prefetch_run = run_ref(run);
        dispatcher->prefetch_experiment = experiment_ref(dispatcher->experiment);
        dispatcher->prefetch_timer = g_timeout_add(PREFETCH_DELAY_MS, prefetch, dispatcher);
    }
    g_clear_pointer(&dispatcher->experiment, experiment_unref);
    g_clear_pointer(&dispatcher->draft, json_decref);
}

static void set_progress(Run *run, const char *text) {
    g_free(run->progress);
    run->progress = g_strdup(text);
}

static void ask(Dispatcher *dispatcher, Asked asked, json_t *request) {
    dispatcher->asked = asked;
    json_object_set_new(request, "id", json_integer(++dispatcher->id));
    client_send(dispatcher->client, request);
}

static void take_loss(Dispatcher *dispatcher, const GError *loss) {
    bool never_started = !client_is_ready(dispatcher->client);
    g_autoptr(GError) error = g_error_copy(loss);
    g_clear_pointer(&dispatcher->client, client_free);
    dispatcher->gpu_is_open = false;
    dispatcher->asked = ASKED_NOTHING;
    // A worker on this machine is simply started again. A new connection may prompt, so that is the
    // user's to ask for.
    if (never_started || dispatcher->options.via) {
        if (!dispatcher->options.via) error->code = ERROR_UNAVAILABLE;
        dispatcher->no_worker = g_steal_pointer(&error);
    } else if (dispatcher->run && dispatcher->retried) {
        finish(dispatcher, g_steal_pointer(&error));
    }
    dispatcher->retried = true;
}

// Nothing more will come of these products. Returns whether the run can go on, and takes the
// error if so.
static bool settle(Run *run, Goal products, GError **error) {
    if (*error && products & ~products_optional()) return false;
    for (ProductId id = 0; id < PRODUCT_COUNT && *error; id++) {
        if (products & 1U << id) run->problems[id] = g_error_copy(*error);
    }
    g_clear_error(error);
    run->pending &= ~products;
    return true;
}

static char *program_digest(const Dispatcher *dispatcher) {
    return json_digest(json_object_get(dispatcher->draft, "recipe"));
}

// A request that is interrupted and made again has the same id, so the worker can tell if it has
// already made that run.
static json_int_t owed_run_id(Dispatcher *dispatcher) {
    g_autofree char *digest = program_digest(dispatcher);
    if (dispatcher->unasked || dispatcher->never_asked) return 0;
    if (!json_object_get(dispatcher->run_ids, digest))
        json_put_whole(dispatcher->run_ids, digest, dispatcher->id + 1);
    return json_whole(dispatcher->run_ids, digest);
}

static void note_program_ran(Dispatcher *dispatcher) {
    g_autofree char *digest = program_digest(dispatcher);
    if (json_object_get(dispatcher->run_ids, digest))
        json_object_set_new(dispatcher->run_ids, digest, json_integer(0));
}

static void take_products(Dispatcher *dispatcher, const json_t *reply, bool done, GError **error) {
    Run *run = dispatcher->run;
    // A measurement may bring a first inspection with it.
    // And the inspection of a program may add to its mistakes.
    if (run->plan->captured)
        products_read(run, run->received & ~dispatcher->asked_for & 1U << PRODUCT_CAPTURE, reply);
    products_read(run, dispatcher->asked_for | (run->pending & 1U << PRODUCT_INSPECTION), reply);
    if (!dispatcher->unasked && run->received & 1U << PRODUCT_CAPTURE && run->plan->captured)
        note_program_ran(dispatcher);
    const char *usual = product_kinds[g_bit_nth_msf(dispatcher->asked_for, -1)].progress;
    set_progress(run, json_text_or(reply, "progress", usual));
    if (!done) return;
    if (!*error && !(run->received & dispatcher->asked_for))
        error_set(error, ERROR_LOST, "the worker's reply is empty");
    if (!settle(run, dispatcher->asked_for, error)) finish(dispatcher, g_steal_pointer(error));
}

static void take_reply(Dispatcher *dispatcher, const json_t *reply) {
    Run *run = dispatcher->run;
    GError *error = NULL;
    Asked asked = dispatcher->asked;
    bool failed = wire_failed(reply, &error), done = json_flag(reply, "done");
    bool compiled = asked == ASKED_COMPILE && json_object_get(reply, "report");
    if (done) dispatcher->asked = ASKED_NOTHING;
    if (asked == ASKED_OPEN && done) {
        dispatcher->no_gpu = g_steal_pointer(&error);
        dispatcher->gpu_is_open = !failed;
        dispatcher->device = device_from_json(json_object_get(reply, "device"));
    } else if (asked == ASKED_FACTS && done) {
        dispatcher->facts = json_incref((json_t *)reply);
    } else if (compiled) {
        if (json_object_size(dispatcher->reports) > MOST_REPORTS)
            json_object_clear(dispatcher->reports);
        json_object_set(dispatcher->reports, dispatcher->build_key,
                        json_object_get(reply, "report"));
    } else if (run && asked == ASKED_RUN) {
        take_products(dispatcher, reply, done, &error);
    } else if (run && done) {
        finish(dispatcher, g_steal_pointer(&error));
    } else if (run && json_text(reply, "progress")) {
        set_progress(run, json_text(reply, "progress"));
    }
    g_clear_error(&error);
}

// Work that no run waits for is stopped, so that nothing runs on behind the user's back.
static void stop_idle_work(Dispatcher *dispatcher) {
    bool works = dispatcher->asked == ASKED_RUN || dispatcher->asked == ASKED_COMPILE;
    if (!dispatcher->run && dispatcher->client && works)
        ask(dispatcher, ASKED_NOTHING, json_pack("{s:s}", "op", "cancel"));
}

static void on_message(const json_t *message, const GError *loss, void *data) {
    Dispatcher *dispatcher = data;
    if (loss) {
        take_loss(dispatcher, loss);
    } else if (json_whole(message, "id") == dispatcher->id) {
        take_reply(dispatcher, message);
    }
    if (dispatcher->run && dispatcher->asked == ASKED_NOTHING) advance(dispatcher);
    if (dispatcher->listener) dispatcher->listener(dispatcher->data);
}

static bool has_worker(Dispatcher *dispatcher) {
    if (dispatcher->client || dispatcher->no_worker) return dispatcher->client != NULL;
    dispatcher->client =
        client_new(dispatcher->options.via, dispatcher->options.worker,
                   dispatcher->options.timeout_s, on_message, dispatcher, &dispatcher->no_worker);
    if (dispatcher->no_worker && (dispatcher->options.via || dispatcher->options.worker)) {
        dispatcher->no_worker->domain = WW_ERROR;
        dispatcher->no_worker->code = ERROR_LOST;
    }
    return dispatcher->client != NULL;
}

// Whether it is known yet if there is a GPU. If not, the question is on its way.
static bool gpu_is_known(Dispatcher *dispatcher) {
    if (dispatcher->gpu_is_open || dispatcher->no_gpu || !has_worker(dispatcher)) return true;
    if (dispatcher->asked != ASKED_OPEN)
        ask(dispatcher, ASKED_OPEN,
            json_pack("{s:s, s:i}", "op", "open", "device", dispatcher->options.device));
    return false;
}

// The first source that can answer. Only a GPU that is plainly absent is passed over; any other
// failure is reported.
static void choose_source(Dispatcher *dispatcher, Run *run) {
    const GError *why = dispatcher->no_worker ? dispatcher->no_worker : dispatcher->no_gpu;
    run->source = SOURCE_GPU;
    if (dispatcher->gpu_is_open || !g_error_matches(why, WW_ERROR, ERROR_UNAVAILABLE)) return;
    g_autoptr(Run) trial = run_new(run->origin, run->settings, SOURCE_RECORDING, run->goal);
    g_autoptr(GError) error = NULL;
    playback_answer(&dispatcher->playback, dispatcher->experiment, dispatcher->draft, trial,
                    &error);
    bool recorded = !g_error_matches(error, WW_ERROR, ERROR_UNRECORDED);
    run->source = recorded || dispatcher->no_worker ? SOURCE_RECORDING : SOURCE_CPU;
}

static void send_files(Dispatcher *dispatcher, const Plan *plan) {
    for (int i = 0; i < plan->buffer_count; i++) {
        const char *digest = plan->buffers[i].file;
        if (!digest) continue;
        client_send_file(dispatcher->client, digest,
                         inputs_bytes(dispatcher->experiment->inputs, digest));
    }
    client_trim_files(dispatcher->client);
}

// The worker reads a program's files where they lie, unless it has been sent them.
static void add_program(Dispatcher *dispatcher, json_t *request) {
    json_t *json = json_object_get(dispatcher->draft, "recipe");
    g_autoptr(Recipe) recipe = recipe_from_json(json, NULL);
    g_autoptr(GPtrArray) digests = recipe_digests_to_send(recipe);
    for (guint i = 0; i < digests->len; i++) {
        const char *digest = digests->pdata[i];
        client_send_file(dispatcher->client, digest,
                         inputs_bytes(dispatcher->experiment->inputs, digest));
    }
    json_object_set(request, "program", json);
}

// A quick first inspection is only for somebody who is watching.
static bool wants_first_look(const Dispatcher *dispatcher, const Run *run) {
    return dispatcher->listener && run_awaits(run, PRODUCT_INSPECTION);
}

// What a recording lacks is worked out with no GPU.
static const char *worker_source(const Run *run) {
    return source_name(run->source == SOURCE_GPU ? SOURCE_GPU : SOURCE_CPU);
}

static void choose_card(Dispatcher *dispatcher, Run *run) {
    if (!dispatcher->options.card &&
        g_strcmp0(dispatcher->card_chosen_for, run->device.name) != 0) {
        card_profile_unref(dispatcher->card);
        dispatcher->card = card_profile_for(run->device.name);
        text_replace(&dispatcher->card_chosen_for, run->device.name);
    }
    run_set_card(run, dispatcher->options.card ? dispatcher->options.card : dispatcher->card);
}

// It also sends the files that the request names.
static json_t *product_request(Dispatcher *dispatcher, const Run *run, ProductId product) {
    const Plan *plan = run->plan;
    const ProductKind *kind = &product_kinds[product];
    json_t *request = json_pack("{s:s, s:s}", "op", kind->request, "source", worker_source(run));
    json_object_set_new(request, "card", card_profile_to_message(run->card));
    if (plan->captured) add_program(dispatcher, request);
    if (plan->captured && products_beside(product) & 1U << PRODUCT_CAPTURE)
        json_put_whole(request, "run_id", owed_run_id(dispatcher));
    if (kind->keyed_by == KEYED_BY_BUILD) {
        json_object_set_new(request, "build", build_to_json(plan->build));
    } else {
        send_files(dispatcher, plan);
        json_object_update_new(request,
                               json_pack("{s:O, s:f, s:i}", "plan", plan->json, "timeout_s",
                                         dispatcher->options.timeout_s, "most_samples",
                                         dispatcher->options.most_samples));
    }
    // With no times wanted, the simulator makes the check as it inspects.
    json_put_flag(request, "check",
                  product == PRODUCT_INSPECTION && run_awaits(run, PRODUCT_CHECK));
    json_put_flag(request, "first_look", wants_first_look(dispatcher, run));
    json_put_flag(request, "every_block", dispatcher->options.every_block);
    json_put_flag(request, "only_estimates", dispatcher->options.only_estimates);
    return request;
}

// Returns true once the run has its plan, and false when it has failed or must wait for a compile.
static bool make_plan(Dispatcher *dispatcher, Run *run, GError **error) {
    json_t *build = json_object_get(dispatcher->draft, "build");
    // A program's plan and report are empty until it has run.
    if (dispatcher->experiment->program.recipe) {
        run->report = report_parse(build, error);
        run->plan = plan_parse(dispatcher->draft, error);
        return true;
    }
    g_autoptr(json_t) request = json_pack("{s:s, s:s, s:O}", "op", "compile", "source",
                                          source_name(run->source), "build", build);
    json_object_set_new(request, "card", card_profile_to_message(run->card));
    g_autofree char *key = json_digest(request);
    json_t *report = json_object_get(dispatcher->reports, key);
    if (report) {
        run->report = report_parse(report, error);
        run->plan = run->report ? draft_to_plan(dispatcher->experiment, dispatcher->draft,
                                                run->settings, run->report, error)
                                : NULL;
        return run->plan != NULL;
    }
    set_progress(run, "compiling");
    if (dispatcher->asked == ASKED_COMPILE && g_strcmp0(key, dispatcher->build_key) == 0)
        return false;
    g_free(dispatcher->build_key);
    dispatcher->build_key = g_steal_pointer(&key);
    json_object_set_new(request, "to_run", json_boolean(run_awaits(run, PRODUCT_CHECK)));
    json_put_flag(request, "first_look", wants_first_look(dispatcher, run));
    ask(dispatcher, ASKED_COMPILE, g_steal_pointer(&request));
    return false;
}

static void ask_for_product(Dispatcher *dispatcher, const Run *run, ProductId product) {
    json_t *request = product_request(dispatcher, run, product);
    dispatcher->asked_for =
        json_flag(request, "check") ? GOAL_INSPECT : products_beside(product) & run->pending;
    set_progress(dispatcher->run, product_kinds[product].progress);
    ask(dispatcher, ASKED_RUN, request);
}

static bool can_ask(Dispatcher *dispatcher, const Run *run, GError **error) {
    const GError *obstacle = has_worker(dispatcher) ? NULL : dispatcher->no_worker;
    if (!obstacle && run->source == SOURCE_GPU) obstacle = dispatcher->no_gpu;
    if (obstacle) *error = g_error_copy(obstacle);
    return !obstacle;
}

// Returns true once the run has its plan, and false when it has failed or must wait.
static bool get_plan(Dispatcher *dispatcher, Run *run, GError **error) {
    if (!dispatcher->draft && dispatcher->experiment->program.recipe) {
        dispatcher->draft = wrap_draft(dispatcher->experiment, run->settings,
                                       dispatcher_is_remote(dispatcher), error);
    } else if (!dispatcher->draft) {
        dispatcher->draft = draft_new(dispatcher->experiment, run->settings, error);
    }
    if (!dispatcher->draft) return false;
    if (run->source <= SOURCE_GPU && !gpu_is_known(dispatcher)) {
        set_progress(run, "looking for a GPU");
        return false;
    }
    if (run->source == SOURCE_AUTO) choose_source(dispatcher, run);
    if (run->source == SOURCE_RECORDING) {
        if (!run->plan && !playback_answer(&dispatcher->playback, dispatcher->experiment,
                                           dispatcher->draft, run, error))
            return false;
        choose_card(dispatcher, run);
        return true;
    }
    if (!can_ask(dispatcher, run, error)) return false;
    run->device = run->source == SOURCE_GPU ? dispatcher->device : device_cpu();
    choose_card(dispatcher, run);
    if (run->plan) return true;
    return draft_fit_card(dispatcher->experiment, &dispatcher->draft, run->settings, &run->device,
                          error) &&
           make_plan(dispatcher, run, error);
}

// Returns whether the run is over, with or without an error.
static bool take_next_step(Dispatcher *dispatcher, Run *run, GError **error) {
    if (run->plan && !run->pending) return true;
    if (!get_plan(dispatcher, run, error)) return *error != NULL;
    if (!run->pending) return true;
    if (!can_ask(dispatcher, run, error)) {
        settle(run, run->pending, error);
        return true;
    }
    ProductId first = (ProductId)g_bit_nth_lsf(run->pending, -1);
    ask_for_product(dispatcher, run, run->pending == GOAL_INSPECT ? PRODUCT_INSPECTION : first);
    return false;
}

static void advance(Dispatcher *dispatcher) {
    GError *error = NULL;
    if (take_next_step(dispatcher, dispatcher->run, &error)) finish(dispatcher, error);
}

static void abandon_run(Dispatcher *dispatcher) {
    forget_prefetch(dispatcher);
    if (!dispatcher->run) return;
    dispatcher->run->cancelled = true;
    dispatcher->run->cut_off = dispatcher->run->pending;
    finish(dispatcher, NULL);
}

static Run *start_run(Dispatcher *dispatcher, Experiment *experiment, const Settings *settings,
                      Source source, Goal goal, bool unasked) {
    abandon_run(dispatcher);
    dispatcher->unasked = unasked;
    Run *run = run_new(experiment->origin, settings, source, goal);
    dispatcher->run = run_ref(run);
    dispatcher->experiment = experiment_ref(experiment);
    dispatcher->retried = false;
    advance(dispatcher);
    stop_idle_work(dispatcher);
    return run;
}

Run *dispatcher_start(Dispatcher *dispatcher, Experiment *experiment, const Settings *settings,
                      Source source, Goal goal) {
    return start_run(dispatcher, experiment, settings, source, goal, false);
}

Run *dispatcher_start_unasked(Dispatcher *dispatcher, Experiment *experiment,
                              const Settings *settings, Source source, Goal goal) {
    return start_run(dispatcher, experiment, settings, source, goal, true);
}

void dispatcher_never_ask(Dispatcher *dispatcher) {
    dispatcher->never_asked = true;
}

void dispatcher_ask_anew(Dispatcher *dispatcher) {
    json_object_clear(dispatcher->run_ids);
}

void dispatcher_cancel(Dispatcher *dispatcher) {
    abandon_run(dispatcher);
    stop_idle_work(dispatcher);
}

Run *dispatcher_run(Dispatcher *dispatcher, Experiment *experiment, const Settings *settings,
                    Source source, Goal goal) {
    Run *run = dispatcher_start(dispatcher, experiment, settings, source, goal);
    while (!run->done) g_main_context_iteration(NULL, true);
    return run;
}

bool dispatcher_connect(Dispatcher *dispatcher, Source source, GError **error) {
    if (source == SOURCE_RECORDING) return true;
    if (source != SOURCE_CPU) gpu_is_known(dispatcher);
    if (dispatcher->options.via && has_worker(dispatcher)) {
        client_set_echo(dispatcher->client, true);
        while (dispatcher->client && !client_is_ready(dispatcher->client))
            g_main_context_iteration(NULL, true);
        if (dispatcher->client) client_set_echo(dispatcher->client, false);
    }
    if (!g_error_matches(dispatcher->no_worker, WW_ERROR, ERROR_LOST)) return true;
    g_propagate_error(error, g_error_copy(dispatcher->no_worker));
    return false;
}

json_t *dispatcher_ask(Dispatcher *dispatcher, const char *op, GError **error) {
    if (has_worker(dispatcher))
        ask(dispatcher, ASKED_FACTS,
            json_pack("{s:s, s:i}", "op", op, "device", dispatcher->options.device));
    while (dispatcher->asked == ASKED_FACTS) g_main_context_iteration(NULL, true);
    if (!dispatcher->facts)
        error_set(error, ERROR_UNAVAILABLE, "%s",
                  dispatcher->no_worker ? dispatcher->no_worker->message : "the worker ended");
    return g_steal_pointer(&dispatcher->facts);
}

const char *dispatcher_gpu_problem(const Dispatcher *dispatcher) {
    return dispatcher->no_worker ? dispatcher->no_worker->message
           : dispatcher->no_gpu  ? dispatcher->no_gpu->message
                                 : NULL;
}

bool dispatcher_is_cut_off(const Dispatcher *dispatcher) {
    return g_error_matches(dispatcher->no_worker, WW_ERROR, ERROR_LOST);
}

void dispatcher_retry_gpu(Dispatcher *dispatcher) {
    g_clear_error(&dispatcher->no_worker);
    g_clear_error(&dispatcher->no_gpu);
}

bool dispatcher_is_remote(const Dispatcher *dispatcher) {
    return dispatcher->options.via != NULL;
}

Settings *dispatcher_nearest_recorded(Dispatcher *dispatcher, Experiment *experiment,
                                      const Settings *settings) {
    return playback_nearest(&dispatcher->playback, experiment, settings);
}

Dispatcher *dispatcher_new(DispatcherOptions options) {
    Dispatcher *dispatcher = g_new(Dispatcher, 1);
    *dispatcher =
        (Dispatcher){.options = options, .reports = json_object(), .run_ids = json_object()};
    return dispatcher;
}

void dispatcher_listen(Dispatcher *dispatcher, DispatcherListener *listener, void *data) {
    dispatcher->listener = listener;
    dispatcher->data = data;
}

void dispatcher_choose_card(Dispatcher *dispatcher, CardProfile *card) {
    dispatcher->options.card = card;
}

void dispatcher_free(Dispatcher *dispatcher) {
    if (!dispatcher) return;
    abandon_run(dispatcher);
    client_free(dispatcher->client);
    dispatcher_retry_gpu(dispatcher);
    playback_clear(&dispatcher->playback);
    json_decref(dispatcher->reports);
    json_decref(dispatcher->facts);
    json_decref(dispatcher->run_ids);
    card_profile_unref(dispatcher->card);
    g_free(dispatcher->card_chosen_for);
    g_free(dispatcher->build_key);
    g_free(dispatcher);
}
