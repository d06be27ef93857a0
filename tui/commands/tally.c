#include "commands/tally.h"

#include "commands/print.h"

#include <string.h>

enum { CHECK_FORMAT = 1 };

static const char *const kind_names[OUTCOME_COUNT] = {"passed", "skipped", "warning", "failed",
                                                      "error"};

CheckTally tally_start(const Options *options) {
    return (CheckTally){.strict = options->strict,
                        .quiet = options->json,
                        .experiments = json_array(),
                        .outcomes = json_array()};
}

static void print_outcome(CheckOutcome outcome) {
    const char *prefix = outcome.kind == OUTCOME_WARNING ? "warning: " : "";
    if (outcome.line) {
        print_line(stderr, "%s:%d: %sstep %d: %s", outcome.path, outcome.line, prefix, outcome.step,
                   outcome.message);
    } else {
        print_line(stderr, "%s%s", prefix, outcome.message);
    }
}

void tally_add(CheckTally *tally, CheckOutcome outcome) {
    bool doubtful = outcome.kind == OUTCOME_SKIPPED || outcome.kind == OUTCOME_WARNING;
    if (tally->strict && doubtful) outcome.kind = OUTCOME_FAILED;
    tally->counts[outcome.kind]++;
    json_t *json =
        json_pack("{s:s, s:s}", "about", outcome.about, "outcome", kind_names[outcome.kind]);
    json_put_whole(json, "step", outcome.step);
    json_put_whole(json, "line", outcome.line);
    json_put_text(json, "message", outcome.message);
    json_array_append_new(tally->outcomes, json);
    if (!tally->quiet && outcome.kind >= OUTCOME_WARNING) print_outcome(outcome);
}

static int failures(const int *counts) {
    return counts[OUTCOME_FAILED] + counts[OUTCOME_ERROR];
}

void tally_close_experiment(CheckTally *tally, const char *path, const char *source) {
    g_autofree char *name = experiment_name(path);
    bool failed = failures(tally->counts) > failures(tally->counts_before);
    int skipped = tally->counts[OUTCOME_SKIPPED] - tally->counts_before[OUTCOME_SKIPPED];
    memcpy(tally->counts_before, tally->counts, sizeof tally->counts);
    json_t *json = json_pack("{s:s, s:b, s:o}", "name", name, "ok", !failed, "outcomes",
                             g_steal_pointer(&tally->outcomes));
    json_put_text(json, "path", path);
    json_put_text(json, "source", source);
    json_array_append_new(tally->experiments, json);
    tally->outcomes = json_array();
    if (tally->quiet || !source) return;
    g_autofree char *note =
        skipped ? g_strdup_printf(", %d claim%s skipped", skipped, skipped == 1 ? "" : "s") : NULL;
    print_line(stdout, "%-4s %-18s %s%s", failed ? "FAIL" : "ok", name, source, note ? note : "");
    fflush(stdout);
}

int tally_finish(CheckTally *tally) {
    const int *counts = tally->counts;
    g_autoptr(json_t) all = json_pack("{s:i, s:i, s:i, s:i, s:i, s:o}", "format", CHECK_FORMAT,
                                      "passed", counts[OUTCOME_PASSED], "failed", failures(counts),
                                      "skipped", counts[OUTCOME_SKIPPED], "warnings",
                                      counts[OUTCOME_WARNING], "experiments", tally->experiments);
    json_decref(tally->outcomes);
    if (tally->quiet) {
        print_json(all);
    } else {
        print_line(stdout, "%d passed, %d failed, %d skipped", counts[OUTCOME_PASSED],
                   failures(counts), counts[OUTCOME_SKIPPED]);
    }
    if (counts[OUTCOME_ERROR]) return EXIT_TROUBLE;
    return counts[OUTCOME_FAILED] ? EXIT_NOT_SO : EXIT_FINE;
}
