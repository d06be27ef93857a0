#include "course/exercise/grader.h"

#include "base/text.h"
#include "client/client.h"
#include "course/exercise/test_plans.h"
#include "model/products.h"

#include <string.h>

// The reference has a limit by the clock, which a busy machine must not reach.
enum { LEAST_TIMEOUT_S = 120 };

struct Grader {
    DispatcherOptions options;
    DispatcherListener *listener;
    void *data;
    Client *client;
    json_int_t id;
    TestPlans *plans;

    const Exercise *exercise;
    Submission *submission;
    Marks *marks;     // NULL when none is in hand.
    json_t *outcomes; // The worker's replies for the tests so far, for those that share them.
    json_t *asked;    // The request that is out, or NULL.
    bool retried;     // The submission has already outlived one worker.
};

static void advance(Grader *grader);

Marks *marks_ref(Marks *marks) {
    return g_rc_box_acquire(marks);
}

static void marks_clear(void *data) {
    Marks *marks = data;
    for (int i = 0; i < marks->count; i++) mark_clear(&marks->marks[i]);
    g_free(marks->marks);
    g_free(marks->problem);
    g_clear_error(&marks->error);
}

void marks_unref(Marks *marks) {
    if (marks) g_rc_box_release_full(marks, marks_clear);
}

const Mark *marks_first_failure(const Marks *marks) {
    for (int i = 0; i < marks->count; i++) {
        if (marks->marks[i].cause) return &marks->marks[i];
    }
    return NULL;
}

void marks_drop_runs(Marks *marks) {
    for (int i = 0; i < marks->count; i++) g_clear_pointer(&marks->marks[i].run, run_unref);
}

static void let_go(Grader *grader) {
    g_clear_pointer(&grader->marks, marks_unref);
    g_clear_pointer(&grader->submission, submission_free);
    json_replace(&grader->asked, NULL);
    json_array_clear(grader->outcomes);
}

static void finish(Grader *grader, GError *error) {
    grader->marks->error = error;
    grader->marks->done = true;
    let_go(grader);
}

static void add_mark(Marks *marks, Mark mark) {
    marks->marks[marks->count++] = mark;
    if (!mark.cause) marks->score += mark.test->points;
}

// The compiler speaks of warpwatch's own code when a kernel is missing, and says nothing of an
// #include that it never saw.
static char *explain_rejection(const Submission *submission, const Plan *plan, const char *said) {
    g_autofree char *cause = g_strdup(said);
    for (char **kernel = plan->build->kernels; *kernel; kernel++) {
        const char *scope = g_strrstr(*kernel, "::"), *bare = scope ? scope + 2 : *kernel;
        g_autofree char *name = g_strndup(bare, strcspn(bare, "<"));
        g_autofree char *undefined = g_strdup_printf("\"%s\" is undefined", name);
        bool may_be_there = submission->origin->kernel_outline->has_macro_kernels ||
                            text_has_word(submission->origin->kernel_source, name);
        if (may_be_there && !strstr(said, undefined)) continue;
        g_free(cause);
        cause = g_strdup_printf("%s: there is no kernel called %s. Keep the starter's "
                                "`__global__ void %s(...)`.",
                                submission->origin->path, name, name);
    }
    return g_strjoin("\n", cause, submission->left_out, NULL);
}

static Run *run_from(const Grader *grader, const Test *test, const Plan *plan,
                     const json_t *outcome) {
    const Origin *origin = grader->submission->origin;
    g_autoptr(Run) run = run_new(origin, test->settings, SOURCE_CPU, GOAL_MEASURE);
    run->device = device_cpu();
    run->plan = plan_with_source(plan, origin->kernel_source, origin->path, NULL);
    run->report = report_parse(json_object_get(outcome, "report"), NULL);
    if (!run->plan || !run->report) return NULL;
    products_read(run, GOAL_MEASURE, outcome);
    run->pending = 0;
    run->done = true;
    return g_steal_pointer(&run);
}

static void mark_test(Grader *grader, const Plan *plan, json_t *outcome) {
    Marks *marks = grader->marks;
    const Test *test = &grader->exercise->tests[marks->count];
    Cause stop = cause_named(json_text(outcome, "stop"));
    const char *why = json_text_or(outcome, "why", "");
    json_array_append(grader->outcomes, outcome);
    g_autoptr(Run) run =
        json_object_get(outcome, "measurement") ? run_from(grader, test, plan, outcome) : NULL;
    if (run) {
        add_mark(marks, mark_of_run(grader->exercise, test, run, stop, why));
        return;
    }
    bool rejected = stop == CAUSE_COMPILE;
    g_autofree char *text =
        rejected ? explain_rejection(grader->submission, plan, why) : g_strdup(why);
    add_mark(marks, mark_of_failure(test, stop ? stop : CAUSE_CRASH, text));
    if (rejected && !marks->problem && test_plans_is_public(grader->plans, test))
        marks->problem = g_strdup(marks->marks[marks->count - 1].message);
}

// An earlier test's outcome serves if it ran the same plan, or if the same build was rejected.
static json_t *shared_outcome(const Grader *grader, const Test *test, const Plan *plan) {
    for (int i = 0; i < grader->marks->count; i++) {
        const Test *earlier = &grader->exercise->tests[i];
        json_t *outcome = json_array_get(grader->outcomes, (size_t)i);
        bool rejected = cause_named(json_text(outcome, "stop")) == CAUSE_COMPILE;
        const Plan *other = test_plans_get(grader->plans, earlier, NULL, NULL);
        if (rejected ? build_equal(other->build, plan->build)
                     : earlier->limit == test->limit && json_equal(other->json, plan->json))
            return outcome;
    }
    return NULL;
}

static void take_reply(Grader *grader, const json_t *reply) {
    g_autoptr(json_t) asked = g_steal_pointer(&grader->asked);
    const Test *test = &grader->exercise->tests[grader->marks->count];
    GError *error = NULL;
    if (wire_failed(reply, &error)) {
        finish(grader, error);
    } else if (g_str_equal(json_text(asked, "op"), "compile")) {
        test_plans_add_report(grader->plans, json_object_get(asked, "build"),
                              json_object_get(reply, "report"));
    } else {
        mark_test(grader, test_plans_get(grader->plans, test, NULL, NULL), (json_t *)reply);
    }
}

static void take_loss(Grader *grader, const GError *loss) {
    GError *error = g_error_copy(loss);
    bool started = client_is_ready(grader->client);
    g_clear_pointer(&grader->client, client_free);
    json_replace(&grader->asked, NULL);
    if (!started) error->code = ERROR_UNAVAILABLE;
    if (grader->marks && (grader->retried || !started)) finish(grader, g_steal_pointer(&error));
    grader->retried = true;
    g_clear_error(&error);
}

static void on_message(const json_t *message, const GError *loss, void *data) {
    Grader *grader = data;
    bool answers =
        grader->asked && json_whole(message, "id") == grader->id && json_flag(message, "done");
    if (!loss && !answers) return;
    if (loss) take_loss(grader, loss);
    if (!loss) take_reply(grader, message);
    advance(grader);
    if (grader->listener) grader->listener(grader->data);
}

// Takes the request's reference.
static void ask(Grader *grader, json_t *request) {
    json_object_set_new(request, "id", json_integer(++grader->id));
    json_replace(&grader->asked, json_incref(request));
    client_send(grader->client, request);
}

static void ask_to_grade(Grader *grader, const Test *test, const Plan *plan) {
    const Origin *origin = grader->submission->origin;
    for (int i = 0; i < plan->buffer_count; i++) {
        const char *digest = plan->buffers[i].file;
        const Inputs *inputs = grader->exercise->experiment->inputs;
        if (digest) client_send_file(grader->client, digest, inputs_bytes(inputs, digest));
    }
    client_trim_files(grader->client);
    ask(grader, json_pack("{s:s, s:O, s:s, s:o, s:I, s:f, s:i}", "op", "grade", "plan", plan->json,
                          "submission", origin->kernel_source, "name",
                          json_from_bytes(origin->path, -1), "limit", (json_int_t)test->limit,
                          "timeout_s", grader->options.timeout_s, "most_samples", 1));
}

static bool connect_worker(Grader *grader, GError **error) {
    const DispatcherOptions *options = &grader->options;
    if (!grader->client) {
        grader->client = client_new(options->via, options->worker, options->timeout_s, on_message,
                                    grader, error);
    }
    return grader->client != NULL;
}

// Marks the next test, or asks the worker for what that needs.
static bool take_next_step(Grader *grader, GError **error) {
    const Test *test = &grader->exercise->tests[grader->marks->count];
    g_autoptr(json_t) build = NULL;
    const Plan *plan = test_plans_get(grader->plans, test, &build, error);
    if ((!plan && !build) || !connect_worker(grader, error)) return false;
    json_t *shared = plan ? shared_outcome(grader, test, plan) : NULL;
    if (shared) {
        mark_test(grader, plan, shared);
    } else if (plan) {
        ask_to_grade(grader, test, plan);
    } else {
        ask(grader, json_pack("{s:s, s:s, s:O}", "op", "compile", "source", "cpu", "build", build));
    }
    return true;
}

static void advance(Grader *grader) {
    while (grader->marks && !grader->asked) {
        GError *error = NULL;
        if (grader->marks->count == grader->exercise->test_count || !take_next_step(grader, &error))
            finish(grader, error);
    }
}

void grader_stop(Grader *grader) {
    if (grader->asked) ask(grader, json_pack("{s:s}", "op", "cancel"));
    let_go(grader);
}

Marks *grader_start(Grader *grader, const Exercise *exercise, Submission *submission) {
    grader_stop(grader);
    if (!test_plans_are_for(grader->plans, exercise)) {
        test_plans_free(grader->plans);
        grader->plans = test_plans_new(exercise);
    }
    Marks *marks = g_rc_box_new0(Marks);
    marks->marks = g_new(Mark, (gsize)exercise->test_count);
    marks->problem = g_strdup(submission->problem);
    for (int i = 0; marks->problem && i < exercise->test_count; i++)
        add_mark(marks, mark_of_failure(&exercise->tests[i], CAUSE_UNREADABLE, marks->problem));
    grader->exercise = exercise;
    grader->submission = submission;
    grader->marks = marks_ref(marks);
    grader->retried = false;
    advance(grader);
    return marks;
}

Marks *grader_run(Grader *grader, const Exercise *exercise, Submission *submission) {
    Marks *marks = grader_start(grader, exercise, submission);
    while (!marks->done) g_main_context_iteration(NULL, true);
    return marks;
}

Grader *grader_new(DispatcherOptions options, DispatcherListener *listener, void *data) {
    Grader *grader = g_new(Grader, 1);
    options.timeout_s = MAX(options.timeout_s, LEAST_TIMEOUT_S);
    *grader =
        (Grader){.options = options, .listener = listener, .data = data, .outcomes = json_array()};
    return grader;
}

void grader_free(Grader *grader) {
    if (!grader) return;
    let_go(grader);
    client_free(grader->client);
    test_plans_free(grader->plans);
    json_decref(grader->outcomes);
    g_free(grader);
}
