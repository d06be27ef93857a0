// Prints a line of CSV for each rung of some ladders, as estimates.py reads them.
//
//   warpwatch-rungs measure LADDER...   case, variant, size, card, busy_us
//   warpwatch-rungs CARD LADDER...      the same estimated, then low_us, high_us and the limit
#include "client/ladder.h"

#include <stdio.h>

enum { SAMPLES = 5, TIMEOUT_S = 10 };

static bool print_rung(Dispatcher *dispatcher, Experiment *ladder, const Settings *rung,
                       bool measures, GError **error) {
    g_autoptr(Run) run =
        dispatcher_run(dispatcher, ladder, rung, measures ? SOURCE_GPU : SOURCE_CPU,
                       1U << (measures ? PRODUCT_TIMES : PRODUCT_INSPECTION));
    if (run->error) return error_set(error, ERROR_INPUT, "%s", run->error->message);
    g_autoptr(json_t) knobs = settings_to_json(rung, NULL);
    const TimeEstimate *estimate = ladder_estimate(run);
    printf("%s,%s,%.0f,", ladder->name, json_text(knobs, "variant"), json_number(knobs, "size"));
    if (measures) {
        printf("%s,%.2f\n", run->device.name, 1e3 * run_ms(run, COLUMN_BUSY, WATCH_KERNEL));
    } else if (estimate) {
        printf("%s,%.2f,%.2f,%.2f,%s\n", run->card->name, 1e3 * estimate->busy_ms,
               1e3 * estimate->low_ms, 1e3 * estimate->high_ms, limit_name(estimate->limit));
    } else {
        printf("%s,0,0,0,declined\n", run->card->name);
    }
    return fflush(stdout) == 0;
}

static bool print_ladder(Dispatcher *dispatcher, const char *path, bool measures, GError **error) {
    g_autoptr(Experiment) ladder = experiment_open(path, NULL, error);
    g_autoptr(GPtrArray) rungs = ladder ? ladder_rungs(ladder, error) : NULL;
    for (guint i = 0; rungs && i < rungs->len; i++) {
        if (!print_rung(dispatcher, ladder, rungs->pdata[i], measures, error)) return false;
    }
    return rungs != NULL;
}

static bool print_ladders(const char *mode, char **paths, GError **error) {
    bool measures = g_str_equal(mode, "measure");
    g_autoptr(CardProfile) card = measures ? NULL : card_profile_open(mode, error);
    if (!measures && !card) return false;
    g_autofree char *worker = g_find_program_in_path("warpwatch-worker");
    g_autoptr(Dispatcher) dispatcher = dispatcher_new((DispatcherOptions){.worker = worker,
                                                                          .device = -1,
                                                                          .timeout_s = TIMEOUT_S,
                                                                          .most_samples = SAMPLES,
                                                                          .card = card,
                                                                          .only_estimates = true});
    for (; *paths; paths++) {
        if (!print_ladder(dispatcher, *paths, measures, error)) return false;
    }
    return true;
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    if (argc > 2 && print_ladders(argv[1], argv + 2, &error)) return 0;
    fprintf(stderr, "%s\n",
            error ? error->message : "usage: warpwatch-rungs measure|CARD LADDER...");
    return 2;
}
