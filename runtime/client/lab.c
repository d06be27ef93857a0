#include "client/lab.h"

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

struct Lab {
    LabOptions options;
    LabListener *listener;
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

static void advance(Lab *lab);

static void ask(Lab *lab, Asked asked, json_t *request);

static void forget_prefetch(Lab *lab) {
    g_clear_handle_id(&lab->prefetch_timer, g_source_remove);
    g_clear_pointer(&lab->prefetch_run, run_unref);
    g_clear_pointer(&lab->prefetch_experiment, experiment_unref);
}

static gboolean prefetch(void *data) {
    Lab *lab = data;
    if (lab->gpu_is_open)
        ask(lab, ASKED_NOTHING, prefetch_request(lab->prefetch_experiment, lab->prefetch_run));
    forget_prefetch(lab);
    return G_SOURCE_REMOVE;
}

static void finish(Lab *lab, GError *error) {
    g_autoptr(Run) run = g_steal_pointer(&lab->run);
    run->error = error;
    run->done = true;
    run->pending = 0;
    g_clear_pointer(&run->progress, g_free);
    // Only someone who listens has keys to press.
    if (lab->listener && prefetch_is_worthwhile(run)) {
        lab->prefetch_run = run_ref(run);
        lab->prefetch_experiment = experiment_ref(lab->experiment);
        lab->prefetch_timer = g_timeout_add(PREFETCH_DELAY_MS, prefetch, lab);
    }
    g_clear_pointer(&lab->experiment, experiment_unref);
    g_clear_pointer(&lab->draft, json_decref);
}

static void set_progress(Run *run, const char *text) {
    g_free(run->progress);
    run->progress = g_strdup(text);
}

static void ask(Lab *lab, Asked asked, json_t *request) {
    lab->asked = asked;
    json_object_set_new(request, "id", json_integer(++lab->id));
    client_send(lab->client, request);
}

static void take_loss(Lab *lab, const GError *loss) {
    bool never_started = !client_is_ready(lab->client);
    g_autoptr(GError) error = g_error_copy(loss);
    g_clear_pointer(&lab->client, client_free);
    lab->gpu_is_open = false;
    lab->asked = ASKED_NOTHING;
    // A worker on this machine is simply started again. A new connection may prompt, so that is the
    // user's to ask for.
    if (never_started || lab->options.via) {
        if (!lab->options.via) error->code = ERROR_UNAVAILABLE;
        lab->no_worker = g_steal_pointer(&error);
    } else if (lab->run && lab->retried) {
        finish(lab, g_steal_pointer(&error));
    }
    lab->retried = true;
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

static char *program_digest(const Lab *lab) {
    return json_digest(json_object_get(lab->draft, "recipe"));
}

// A request that is interrupted and made again has the same id, so the worker can tell if it has
// already made that run.
static json_int_t owed_run_id(Lab *lab) {
    g_autofree char *digest = program_digest(lab);
    if (lab->unasked || lab->never_asked) return 0;
    if (!json_object_get(lab->run_ids, digest)) json_put_whole(lab->run_ids, digest, lab->id + 1);
    return json_whole(lab->run_ids, digest);
}

static void note_program_ran(Lab *lab) {
    g_autofree char *digest = program_digest(lab);
    if (json_object_get(lab->run_ids, digest))
        json_object_set_new(lab->run_ids, digest, json_integer(0));
}

static void take_products(Lab *lab, const json_t *reply, bool done, GError **error) {
    Run *run = lab->run;
    // A measurement may bring a first inspection with it.
    // And the inspection of a program may add to its mistakes.
    if (run->plan->captured)
        products_read(run, run->received & ~lab->asked_for & 1U << PRODUCT_CAPTURE, reply);
    products_read(run, lab->asked_for | (run->pending & 1U << PRODUCT_INSPECTION), reply);
    if (!lab->unasked && run->received & 1U << PRODUCT_CAPTURE && run->plan->captured)
        note_program_ran(lab);
    const char *usual = product_kinds[g_bit_nth_msf(lab->asked_for, -1)].progress;
    set_progress(run, json_text_or(reply, "progress", usual));
    if (!done) return;
    if (!*error && !(run->received & lab->asked_for))
        error_set(error, ERROR_LOST, "the worker's reply is empty");
    if (!settle(run, lab->asked_for, error)) finish(lab, g_steal_pointer(error));
}

static void take_reply(Lab *lab, const json_t *reply) {
    Run *run = lab->run;
    GError *error = NULL;
    Asked asked = lab->asked;
    bool failed = wire_failed(reply, &error), done = json_flag(reply, "done");
    bool compiled = asked == ASKED_COMPILE && json_object_get(reply, "report");
    if (done) lab->asked = ASKED_NOTHING;
    if (asked == ASKED_OPEN && done) {
        lab->no_gpu = g_steal_pointer(&error);
        lab->gpu_is_open = !failed;
        lab->device = device_from_json(json_object_get(reply, "device"));
    } else if (asked == ASKED_FACTS && done) {
        lab->facts = json_incref((json_t *)reply);
    } else if (compiled) {
        if (json_object_size(lab->reports) > MOST_REPORTS) json_object_clear(lab->reports);
        json_object_set(lab->reports, lab->build_key, json_object_get(reply, "report"));
    } else if (run && asked == ASKED_RUN) {
        take_products(lab, reply, done, &error);
    } else if (run && done) {
        finish(lab, g_steal_pointer(&error));
    } else if (run && json_text(reply, "progress")) {
        set_progress(run, json_text(reply, "progress"));
    }
    g_clear_error(&error);
}

// Work that no run waits for is stopped, so that nothing runs on behind the user's back.
static void stop_idle_work(Lab *lab) {
    bool works = lab->asked == ASKED_RUN || lab->asked == ASKED_COMPILE;
    if (!lab->run && lab->client && works)
        ask(lab, ASKED_NOTHING, json_pack("{s:s}", "op", "cancel"));
}

static void on_message(const json_t *message, const GError *loss, void *data) {
    Lab *lab = data;
    if (loss) {
        take_loss(lab, loss);
    } else if (json_whole(message, "id") == lab->id) {
        take_reply(lab, message);
    }
    if (lab->run && lab->asked == ASKED_NOTHING) advance(lab);
    if (lab->listener) lab->listener(lab->data);
}

static bool has_worker(Lab *lab) {
    if (lab->client || lab->no_worker) return lab->client != NULL;
    lab->client = client_new(lab->options.via, lab->options.worker, lab->options.timeout_s,
                             on_message, lab, &lab->no_worker);
    if (lab->no_worker && (lab->options.via || lab->options.worker)) {
        lab->no_worker->domain = WW_ERROR;
        lab->no_worker->code = ERROR_LOST;
    }
    return lab->client != NULL;
}

// Whether it is known yet if there is a GPU. If not, the question is on its way.
static bool gpu_is_known(Lab *lab) {
    if (lab->gpu_is_open || lab->no_gpu || !has_worker(lab)) return true;
    if (lab->asked != ASKED_OPEN)
        ask(lab, ASKED_OPEN, json_pack("{s:s, s:i}", "op", "open", "device", lab->options.device));
    return false;
}

// The first source that can answer. Only a GPU that is plainly absent is passed over; any other
// failure is reported.
static void choose_source(Lab *lab, Run *run) {
    const GError *why = lab->no_worker ? lab->no_worker : lab->no_gpu;
    run->source = SOURCE_GPU;
    if (lab->gpu_is_open || !g_error_matches(why, WW_ERROR, ERROR_UNAVAILABLE)) return;
    g_autoptr(Run) trial = run_new(run->origin, run->settings, SOURCE_RECORDING, run->goal);
    g_autoptr(GError) error = NULL;
    playback_answer(&lab->playback, lab->experiment, lab->draft, trial, &error);
    bool recorded = !g_error_matches(error, WW_ERROR, ERROR_UNRECORDED);
    run->source = recorded || lab->no_worker ? SOURCE_RECORDING : SOURCE_CPU;
}

static void send_files(Lab *lab, const Plan *plan) {
    for (int i = 0; i < plan->buffer_count; i++) {
        const char *digest = plan->buffers[i].file;
        if (!digest) continue;
        client_send_file(lab->client, digest, inputs_bytes(lab->experiment->inputs, digest));
    }
    client_trim_files(lab->client);
}

// The worker reads a program's files where they lie, unless it has been sent them.
static void add_program(Lab *lab, json_t *request) {
    json_t *json = json_object_get(lab->draft, "recipe");
    g_autoptr(Recipe) recipe = recipe_from_json(json, NULL);
    g_autoptr(GPtrArray) digests = recipe_digests_to_send(recipe);
    for (guint i = 0; i < digests->len; i++) {
        const char *digest = digests->pdata[i];
        client_send_file(lab->client, digest, inputs_bytes(lab->experiment->inputs, digest));
    }
    json_object_set(request, "program", json);
}

// A quick first inspection is only for somebody who is watching.
static bool wants_first_look(const Lab *lab, const Run *run) {
    return lab->listener && run_awaits(run, PRODUCT_INSPECTION);
}

// What a recording lacks is worked out with no GPU.
static const char *worker_source(const Run *run) {
    return source_name(run->source == SOURCE_GPU ? SOURCE_GPU : SOURCE_CPU);
}

static void choose_card(Lab *lab, Run *run) {
    if (!lab->options.card && g_strcmp0(lab->card_chosen_for, run->device.name) != 0) {
        card_profile_unref(lab->card);
        lab->card = card_profile_for(run->device.name);
        text_replace(&lab->card_chosen_for, run->device.name);
    }
    run_set_card(run, lab->options.card ? lab->options.card : lab->card);
}

// It also sends the files that the request names.
static json_t *product_request(Lab *lab, const Run *run, ProductId product) {
    const Plan *plan = run->plan;
    const ProductKind *kind = &product_kinds[product];
    json_t *request = json_pack("{s:s, s:s}", "op", kind->request, "source", worker_source(run));
    json_object_set_new(request, "card", card_profile_to_message(run->card));
    if (plan->captured) add_program(lab, request);
    if (plan->captured && products_beside(product) & 1U << PRODUCT_CAPTURE)
        json_put_whole(request, "run_id", owed_run_id(lab));
    if (kind->keyed_by == KEYED_BY_BUILD) {
        json_object_set_new(request, "build", build_to_json(plan->build));
    } else {
        send_files(lab, plan);
        json_object_update_new(request, json_pack("{s:O, s:f, s:i}", "plan", plan->json,
                                                  "timeout_s", lab->options.timeout_s,
                                                  "most_samples", lab->options.most_samples));
    }
    // With no times wanted, the simulator makes the check as it inspects.
    json_put_flag(request, "check",
                  product == PRODUCT_INSPECTION && run_awaits(run, PRODUCT_CHECK));
    json_put_flag(request, "first_look", wants_first_look(lab, run));
    json_put_flag(request, "every_block", lab->options.every_block);
    json_put_flag(request, "only_estimates", lab->options.only_estimates);
    return request;
}

// Returns true once the run has its plan, and false when it has failed or must wait for a compile.
static bool make_plan(Lab *lab, Run *run, GError **error) {
    json_t *build = json_object_get(lab->draft, "build");
    // A program's plan and report are empty until it has run.
    if (lab->experiment->program.recipe) {
        run->report = report_parse(build, error);
        run->plan = plan_parse(lab->draft, error);
        return true;
    }
    g_autoptr(json_t) request = json_pack("{s:s, s:s, s:O}", "op", "compile", "source",
                                          source_name(run->source), "build", build);
    json_object_set_new(request, "card", card_profile_to_message(run->card));
    g_autofree char *key = json_digest(request);
    json_t *report = json_object_get(lab->reports, key);
    if (report) {
        run->report = report_parse(report, error);
        run->plan = run->report ? draft_to_plan(lab->experiment, lab->draft, run->settings,
                                                run->report, error)
                                : NULL;
        return run->plan != NULL;
    }
    set_progress(run, "compiling");
    if (lab->asked == ASKED_COMPILE && g_strcmp0(key, lab->build_key) == 0) return false;
    g_free(lab->build_key);
    lab->build_key = g_steal_pointer(&key);
    json_object_set_new(request, "to_run", json_boolean(run_awaits(run, PRODUCT_CHECK)));
    json_put_flag(request, "first_look", wants_first_look(lab, run));
    ask(lab, ASKED_COMPILE, g_steal_pointer(&request));
    return false;
}

static void ask_for_product(Lab *lab, const Run *run, ProductId product) {
    json_t *request = product_request(lab, run, product);
    lab->asked_for =
        json_flag(request, "check") ? GOAL_INSPECT : products_beside(product) & run->pending;
    set_progress(lab->run, product_kinds[product].progress);
    ask(lab, ASKED_RUN, request);
}

static bool can_ask(Lab *lab, const Run *run, GError **error) {
    const GError *obstacle = has_worker(lab) ? NULL : lab->no_worker;
    if (!obstacle && run->source == SOURCE_GPU) obstacle = lab->no_gpu;
    if (obstacle) *error = g_error_copy(obstacle);
    return !obstacle;
}

// Returns true once the run has its plan, and false when it has failed or must wait.
static bool get_plan(Lab *lab, Run *run, GError **error) {
    if (!lab->draft && lab->experiment->program.recipe) {
        lab->draft = wrap_draft(lab->experiment, run->settings, lab_is_remote(lab), error);
    } else if (!lab->draft) {
        lab->draft = draft_new(lab->experiment, run->settings, error);
    }
    if (!lab->draft) return false;
    if (run->source <= SOURCE_GPU && !gpu_is_known(lab)) {
        set_progress(run, "looking for a GPU");
        return false;
    }
    if (run->source == SOURCE_AUTO) choose_source(lab, run);
    if (run->source == SOURCE_RECORDING) {
        if (!run->plan && !playback_answer(&lab->playback, lab->experiment, lab->draft, run, error))
            return false;
        choose_card(lab, run);
        return true;
    }
    if (!can_ask(lab, run, error)) return false;
    run->device = run->source == SOURCE_GPU ? lab->device : device_cpu();
    choose_card(lab, run);
    if (run->plan) return true;
    return draft_fit_card(lab->experiment, &lab->draft, run->settings, &run->device, error) &&
           make_plan(lab, run, error);
}

// Returns whether the run is over, with or without an error.
static bool take_next_step(Lab *lab, Run *run, GError **error) {
    if (run->plan && !run->pending) return true;
    if (!get_plan(lab, run, error)) return *error != NULL;
    if (!run->pending) return true;
    if (!can_ask(lab, run, error)) {
        settle(run, run->pending, error);
        return true;
    }
    ProductId first = (ProductId)g_bit_nth_lsf(run->pending, -1);
    ask_for_product(lab, run, run->pending == GOAL_INSPECT ? PRODUCT_INSPECTION : first);
    return false;
}

static void advance(Lab *lab) {
    GError *error = NULL;
    if (take_next_step(lab, lab->run, &error)) finish(lab, error);
}

static void abandon_run(Lab *lab) {
    forget_prefetch(lab);
    if (!lab->run) return;
    lab->run->cancelled = true;
    lab->run->cut_off = lab->run->pending;
    finish(lab, NULL);
}

static Run *start_run(Lab *lab, Experiment *experiment, const Settings *settings, Source source,
                      Goal goal, bool unasked) {
    abandon_run(lab);
    lab->unasked = unasked;
    Run *run = run_new(experiment->origin, settings, source, goal);
    lab->run = run_ref(run);
    lab->experiment = experiment_ref(experiment);
    lab->retried = false;
    advance(lab);
    stop_idle_work(lab);
    return run;
}

Run *lab_start(Lab *lab, Experiment *experiment, const Settings *settings, Source source,
               Goal goal) {
    return start_run(lab, experiment, settings, source, goal, false);
}

Run *lab_start_unasked(Lab *lab, Experiment *experiment, const Settings *settings, Source source,
                       Goal goal) {
    return start_run(lab, experiment, settings, source, goal, true);
}

void lab_never_ask(Lab *lab) {
    lab->never_asked = true;
}

void lab_ask_anew(Lab *lab) {
    json_object_clear(lab->run_ids);
}

void lab_cancel(Lab *lab) {
    abandon_run(lab);
    stop_idle_work(lab);
}

Run *lab_run(Lab *lab, Experiment *experiment, const Settings *settings, Source source, Goal goal) {
    Run *run = lab_start(lab, experiment, settings, source, goal);
    while (!run->done) g_main_context_iteration(NULL, true);
    return run;
}

bool lab_connect(Lab *lab, Source source, GError **error) {
    if (source == SOURCE_RECORDING) return true;
    if (source != SOURCE_CPU) gpu_is_known(lab);
    if (lab->options.via && has_worker(lab)) {
        client_set_echo(lab->client, true);
        while (lab->client && !client_is_ready(lab->client)) g_main_context_iteration(NULL, true);
        if (lab->client) client_set_echo(lab->client, false);
    }
    if (!g_error_matches(lab->no_worker, WW_ERROR, ERROR_LOST)) return true;
    g_propagate_error(error, g_error_copy(lab->no_worker));
    return false;
}

json_t *lab_ask(Lab *lab, const char *op, GError **error) {
    if (has_worker(lab))
        ask(lab, ASKED_FACTS, json_pack("{s:s, s:i}", "op", op, "device", lab->options.device));
    while (lab->asked == ASKED_FACTS) g_main_context_iteration(NULL, true);
    if (!lab->facts)
        error_set(error, ERROR_UNAVAILABLE, "%s",
                  lab->no_worker ? lab->no_worker->message : "the worker ended");
    return g_steal_pointer(&lab->facts);
}

const char *lab_gpu_problem(const Lab *lab) {
    return lab->no_worker ? lab->no_worker->message : lab->no_gpu ? lab->no_gpu->message : NULL;
}

bool lab_is_cut_off(const Lab *lab) {
    return g_error_matches(lab->no_worker, WW_ERROR, ERROR_LOST);
}

void lab_retry_gpu(Lab *lab) {
    g_clear_error(&lab->no_worker);
    g_clear_error(&lab->no_gpu);
}

bool lab_is_remote(const Lab *lab) {
    return lab->options.via != NULL;
}

Settings *lab_nearest_recorded(Lab *lab, Experiment *experiment, const Settings *settings) {
    return playback_nearest(&lab->playback, experiment, settings);
}

Lab *lab_new(LabOptions options) {
    Lab *lab = g_new(Lab, 1);
    *lab = (Lab){.options = options, .reports = json_object(), .run_ids = json_object()};
    return lab;
}

void lab_listen(Lab *lab, LabListener *listener, void *data) {
    lab->listener = listener;
    lab->data = data;
}

void lab_choose_card(Lab *lab, CardProfile *card) {
    lab->options.card = card;
}

void lab_free(Lab *lab) {
    if (!lab) return;
    abandon_run(lab);
    client_free(lab->client);
    lab_retry_gpu(lab);
    playback_clear(&lab->playback);
    json_decref(lab->reports);
    json_decref(lab->facts);
    json_decref(lab->run_ids);
    card_profile_unref(lab->card);
    g_free(lab->card_chosen_for);
    g_free(lab->build_key);
    g_free(lab);
}
