#include "client/calibration.h"

#include "base/text.h"
#include "base/wire.h"
#include "client/ladder.h"
#include "config.h"

#include <math.h>

#define SELF_TEST "client/text/self_test.lua"
enum { SELF_TEST_SAMPLES = 5, DIGITS = 5 };
static const double SHARE_WITHIN_ERROR = 0.85;

static json_t *measure_figures(Dispatcher *dispatcher, GError **error) {
    g_autoptr(json_t) reply = dispatcher_ask(dispatcher, "calibrate", error);
    if (!reply || wire_failed(reply, error)) return NULL;
    const char *failure = json_string_value(json_array_get(json_object_get(reply, "failures"), 0));
    if (failure) {
        error_set(error, ERROR_UNAVAILABLE, "a microbenchmark failed, so there is no profile: %s",
                  failure);
        return NULL;
    }
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%F");
    json_t *profile = json_pack("{s:i, s:s, s:s}", "format", PROFILE_FORMAT, "warpwatch",
                                WW_VERSION, "date", date);
    static const char *const members[] = {"cuda", "device", "kernels", "route"};
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        json_object_set(profile, members[i], json_object_get(reply, members[i]));
    return profile;
}

static int by_size(gconstpointer first, gconstpointer second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

// Adds [measured, estimated] in microseconds to `tested`, and the error to `errors`.
static bool test_rung(Dispatcher *dispatcher, Experiment *ladder, const Settings *rung,
                      json_t *tested, GArray *errors, GError **error) {
    g_autoptr(Run) run = dispatcher_run(dispatcher, ladder, rung, SOURCE_GPU,
                                        1U << PRODUCT_TIMES | 1U << PRODUCT_INSPECTION);
    if (run->error)
        return error_set(error, ERROR_UNAVAILABLE, "the profile's test failed: %s",
                         run->error->message);
    const TimeEstimate *estimate = ladder_estimate(run);
    double measured_ms = run_ms(run, COLUMN_BUSY, WATCH_KERNEL);
    if (!estimate || !(measured_ms > 0)) return true;
    g_autoptr(json_t) knobs = settings_to_json(rung, NULL);
    g_autofree char *name =
        g_strdup_printf("%s %.0f", json_text(knobs, "variant"), json_number(knobs, "size"));
    json_object_set_new(tested, name,
                        json_pack("[ff]", 1e3 * measured_ms, 1e3 * estimate->busy_ms));
    double off = fabs(estimate->busy_ms / measured_ms - 1);
    g_array_append_val(errors, off);
    return true;
}

static json_t *test_profile(Dispatcher *dispatcher, GError **error) {
    g_autoptr(Experiment) ladder =
        experiment_open_text("self_test.lua", text_asset(SELF_TEST), error);
    g_autoptr(GPtrArray) rungs = ladder ? ladder_rungs(ladder, error) : NULL;
    if (!rungs) return NULL;
    g_autoptr(json_t) tested = json_object();
    g_autoptr(GArray) errors = g_array_new(false, false, sizeof(double));
    for (guint i = 0; i < rungs->len; i++) {
        if (!test_rung(dispatcher, ladder, rungs->pdata[i], tested, errors, error)) return NULL;
    }
    if (errors->len < rungs->len / 2) {
        error_set(error, ERROR_UNAVAILABLE,
                  "this card's kernels cannot be estimated, so there is no profile");
        return NULL;
    }
    g_array_sort(errors, by_size);
    guint most = (guint)ceil(SHARE_WITHIN_ERROR * errors->len) - 1;
    return json_pack("{s:f, s:f, s:O}", "error", g_array_index(errors, double, most),
                     "median_error", g_array_index(errors, double, errors->len / 2),
                     "measured_and_estimated_us", tested);
}

// A line for each member, down to the figures and their ladders.
static void append_json(GString *text, json_t *json, int depth) {
    if (!json_is_object(json)) {
        g_autofree char *line = json_dumps(json, JSON_ENCODE_ANY | JSON_REAL_PRECISION(DIGITS));
        g_string_append(text, line);
        return;
    }
    const char *key, *before = "{";
    json_t *member;
    json_object_foreach (json, key, member) {
        g_string_append_printf(text, "%s\n%*s\"%s\": ", before, 2 * depth + 2, "", key);
        append_json(text, member, depth + 1);
        before = ",";
    }
    g_string_append_printf(text, "%s\n%*s}", json_object_size(json) ? "" : "{", 2 * depth, "");
}

char *calibration_measure(DispatcherOptions options, GError **error) {
    options.most_samples = SELF_TEST_SAMPLES;
    options.only_estimates = true;
    g_autoptr(CardProfile) untested = NULL;
    g_autoptr(Dispatcher) dispatcher = dispatcher_new(options);
    if (!dispatcher_connect(dispatcher, SOURCE_GPU, error)) return NULL;
    g_autoptr(json_t) profile = measure_figures(dispatcher, error);
    untested = profile ? card_profile_from_json(profile, "the new profile", error) : NULL;
    if (!untested) return NULL;
    dispatcher_choose_card(dispatcher, untested);
    json_t *test = test_profile(dispatcher, error);
    if (!test) return NULL;
    json_object_set_new(profile, "self_test", test);
    GString *text = g_string_new(NULL);
    append_json(text, profile, 0);
    return g_string_free(g_string_append_c(text, '\n'), false);
}
