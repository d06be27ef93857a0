#include "worker/serve/serve.h"

#include "base/units.h"
#include "worker/serve/request.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { IDLE_SECONDS = 30 };

// Its coming has already interrupted the request in hand.
static json_t *request_cancel(G_GNUC_UNUSED Worker *worker, G_GNUC_UNUSED const Request *request,
                              G_GNUC_UNUSED GError **error) {
    return json_object();
}

static const struct {
    const char *op;
    RequestHandler *handle;
} handlers[] = {
    {"open", request_open},           //
    {"compile", request_compile},     //
    {"measure", request_measure},     //
    {"prepare", request_prepare},     //
    {"inspect", request_inspect},     //
    {"assembly", request_assembly},   //
    {"doctor", request_doctor},       //
    {"grade", request_grade},         //
    {"calibrate", request_calibrate}, //
    {"cancel", request_cancel},
};

static Request parse_request(const json_t *json, const Build *build) {
    int most_samples = json_int(json, "most_samples");
    return (Request){
        .json = json,
        .checks = json_flag(json, "check") || g_strcmp0(json_text(json, "op"), "measure") == 0,
        .first_look = json_flag(json, "first_look"),
        .every_block = json_flag(json, "every_block"),
        .op = json_text_or(json, "op", ""),
        .on_gpu = g_strcmp0(json_text(json, "source"), "gpu") == 0,
        .device = json_object_get(json, "device") ? json_int(json, "device") : -1,
        .build = build,
        .program = json_object_get(json, "program"),
        .to_run = json_flag(json, "to_run"),
        .plan = json_object_get(json, "plan"),
        .timeout_s = CLAMP(json_number(json, "timeout_s"), 0.01, 86400),
        .most_samples = most_samples > 0 ? most_samples : G_MAXINT,
    };
}

static json_t *answer(Worker *worker, const Request *request, GError **error) {
    for (size_t row = 0; row < G_N_ELEMENTS(handlers); row++) {
        if (g_str_equal(handlers[row].op, request->op))
            return handlers[row].handle(worker, request, error);
    }
    error_set(error, ERROR_INPUT, "the worker knows no request called \"%s\"", request->op);
    return NULL;
}

static void handle_next(Worker *worker) {
    Link *link = &worker->link;
    link->request = g_steal_pointer(&link->next);
    g_autoptr(Build) build = build_from_json(json_object_get(link->request, "build"));
    Request request = parse_request(link->request, build);
    g_autoptr(GError) error = NULL;
    worker_trim(worker);
    worker_choose_card(worker, json_object_get(link->request, "card"));
    json_t *reply = answer(worker, &request, &error);
    turn_leave(&worker->children.turn);
    if (reply || !link_interrupted_by(error))
        link_reply(link, reply ? reply : wire_error(error), true);
    json_replace(&link->request, NULL);
}

// Returns once a request has come or input has ended.
static void rest(Worker *worker) {
    Children *children = &worker->children;
    // A kernel that was interrupted must not run on behind the user's back.
    if (!children_settle_runners(children, NULL)) return;
    link_drop_unwanted(&worker->link);
    const char *setting = g_getenv("WARPWATCH_IDLE_SECONDS");
    double idle_ms = 1000 * (setting ? g_ascii_strtod(setting, NULL) : IDLE_SECONDS);
    gint64 start = clock_ns();
    for (double left_ms; (left_ms = idle_ms - clock_ms_since(start)) > 0;) {
        if (!children_pause(children, (int)MIN(left_ms + 1, 1e6), NULL)) return;
    }
    worker_release(worker);
    while (children_pause(children, -1, NULL)) continue;
}

// A signal to stop is handled as the end of input, so that everything is tidied in the one way.
static void end_input(G_GNUC_UNUSED int number) {
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
}

static void handle_signals(void) {
    signal(SIGPIPE, SIG_IGN);
    // Behind a suspended explorer it must still end a hung kernel, and give memory back.
    signal(SIGTSTP, SIG_IGN);
    const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        sigaction(endings[i], &(struct sigaction){.sa_handler = end_input}, NULL);
}

int serve_requests(void) {
    Worker worker;
    handle_signals();
    worker_init(&worker);
    while (!worker.link.input.ended) {
        if (worker.link.next) {
            handle_next(&worker);
        } else {
            rest(&worker);
        }
    }
    worker_clear(&worker);
    return EXIT_SUCCESS;
}
