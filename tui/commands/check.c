#include "commands/check_exercise.h"
#include "commands/commands.h"
#include "commands/tally.h"
#include "course.h"
#include "course/review/reviews.h"
#include "course/solution.h"
#include "explain/verdict.h"

#include <string.h>

// The check of one experiment.
typedef struct {
    const Options *options;
    CheckTally *tally;
    Bench *bench;
    int step; // From 0.
} Checker;

static void add_error(CheckTally *tally, const char *message) {
    tally_add(tally, (CheckOutcome){OUTCOME_ERROR, "script", .message = message});
}

static void add_outcome(Checker *checker, OutcomeKind kind, const char *about,
                        const char *message) {
    const Experiment *experiment = checker->bench->experiment;
    // A script without steps has one all the same, which stands nowhere.
    int line = MAX(experiment->steps[checker->step].line, 1);
    tally_add(checker->tally,
              (CheckOutcome){kind, about, experiment->path, line, checker->step + 1, message});
}

static void add_claim(Checker *checker, ClaimState state, const char *about, const char *why) {
    switch (state) {
    case CLAIM_HOLDS: add_outcome(checker, OUTCOME_PASSED, about, NULL); break;
    case CLAIM_FAILS: add_outcome(checker, OUTCOME_FAILED, about, why); break;
    case CLAIM_SKIPPED: add_outcome(checker, OUTCOME_SKIPPED, about, why); break;
    case CLAIM_BROKEN: add_error(checker->tally, why); break;
    case CLAIM_NONE: break;
    }
}

static void check_result(Checker *checker, const Step *step, const Run *run) {
    g_autofree char *why = NULL;
    ClaimState state = claim_result(step, run, &why);
    // A program with nothing to check has at least run. --strict wants the step to say so.
    if (state == CLAIM_NONE) {
        why = verdict_reason(run);
        state = checker->options->strict ? CLAIM_SKIPPED : CLAIM_HOLDS;
    }
    add_claim(checker, state, "result", why);
}

// With --set the steps are no longer the lesson's, so only results are tested, and a right one
// passes even where the step means to show a wrong one.
static void check_changed_step(Checker *checker) {
    Experiment *experiment = checker->bench->experiment;
    Options options = *checker->options;
    options.step = checker->step + 1;
    g_autoptr(GError) error = NULL;
    g_autoptr(Settings) settings = options_settings(&options, experiment, &error);
    const Run *run = settings ? bench_find(settings, checker->bench) : NULL;
    if (!run || run->error) {
        add_error(checker->tally, run ? run->error->message : error->message);
        return;
    }
    Step step = experiment->steps[checker->step];
    if (g_strcmp0(step.result, result_name(verdict_of(run))) != 0) step.result = NULL;
    check_result(checker, &step, run);
    if (step.has_claim) add_outcome(checker, OUTCOME_SKIPPED, "claim", "--set changes the step");
}

// Whether every placeholder leads somewhere, and `answer` gives a choice.
static bool check_text(Checker *checker, const Evidence *evidence) {
    g_autofree char *problem = NULL;
    g_free(claim_text(evidence, &problem));
    // The CPU source has no host bar for some kernels, so a placeholder may lead nowhere there and
    // yet be sound.
    if (problem && !(evidence->run->source == SOURCE_CPU && strstr(problem, "\"host\""))) {
        add_outcome(checker, OUTCOME_ERROR, "text", problem);
        return false;
    }
    g_autoptr(GError) error = NULL;
    claim_answer(evidence, &error);
    if (error) add_error(checker->tally, error->message);
    return !error;
}

// A review asks for settings that a recording may lack, which is no fault of the step's.
static void review_step(Checker *checker, const Evidence *evidence) {
    Bench *bench = checker->bench;
    g_auto(Bench) aside = bench_start(bench->dispatcher, bench->experiment, bench->source);
    for (guint i = 0; i < bench->runs->len; i++)
        g_ptr_array_add(aside.runs, run_ref(bench->runs->pdata[i]));
    g_autoptr(GPtrArray) remarks = reviews_of(evidence, bench_find, &aside);
    for (guint i = 0; i < remarks->len; i++)
        add_outcome(checker, OUTCOME_WARNING, "review", remarks->pdata[i]);
}

static void check_step(Checker *checker) {
    Bench *bench = checker->bench;
    const Step *step = &bench->experiment->steps[checker->step];
    g_autoptr(Sweep) sweep = NULL;
    Evidence evidence;
    if (!study_step(bench->experiment, step, bench_find, bench, &evidence, &sweep)) {
        add_error(checker->tally, bench_error(bench)->message);
        return;
    }
    if (!check_text(checker, &evidence)) return;
    int failures = checker->tally->counts[OUTCOME_FAILED];
    check_result(checker, step, evidence.run);
    // A claim about the wrong result would only repeat the failure.
    if (checker->tally->counts[OUTCOME_FAILED] > failures) return;
    g_autofree char *why = NULL, *why_not_met = NULL;
    ClaimState state = claim_expectation(&evidence, &why);
    add_claim(checker, state, "claim", why);
    state = solution_test(bench, &evidence, &why_not_met);
    add_claim(checker, state, "goal", why_not_met);
    review_step(checker, &evidence);
}

// Steps need not use every variant, and a mistake in one should not wait for a student to find it.
static void compile_variants(Checker *checker) {
    Experiment *experiment = checker->bench->experiment;
    for (int k = 0; k < experiment->knob_count; k++) {
        const Knob *knob = &experiment->knobs[k];
        for (int i = 0; i < knob->value_count; i++) {
            g_autoptr(Settings) settings =
                settings_with(experiment->defaults, knob->name, knob->values[i]);
            g_autoptr(Run) run = dispatcher_run(checker->bench->dispatcher, experiment, settings,
                                                checker->options->source, GOAL_PLAN);
            if (!run->error || g_error_matches(run->error, WW_ERROR, ERROR_UNRECORDED)) continue;
            add_error(checker->tally, run->error->message);
            return;
        }
    }
}

static void check_experiment(const Options *options, Dispatcher *dispatcher, Grader *grader,
                             CheckTally *tally, const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Experiment) experiment =
        experiment_open_with(path, &options->invocation, NULL, &error);
    if (experiment) print_warning(course_warning(experiment));
    g_autoptr(Settings) valid = experiment ? options_settings(options, experiment, &error) : NULL;
    if (!valid) {
        add_error(tally, error->message);
        tally_close_experiment(tally, path, NULL);
        return;
    }
    if (experiment_is_exercise(experiment)) {
        check_exercise(grader, experiment, tally);
        return;
    }
    g_auto(Bench) bench = bench_start(dispatcher, experiment, options->source);
    Checker checker = {options, tally, &bench};
    for (; checker.step < experiment->step_count && !bench_error(&bench); checker.step++) {
        if (options->step && options->step != checker.step + 1) continue;
        (options->sets ? check_changed_step : check_step)(&checker);
    }
    if (!bench_error(&bench) && !options->step) compile_variants(&checker);
    g_autofree char *source =
        bench.runs->len ? run_source_label(bench.runs->pdata[0]) : g_strdup("");
    tally_close_experiment(tally, path, source);
}

int command_check(const Options *options, GError **error) {
    g_autoptr(GPtrArray) paths = course_find_all(options->operands, error);
    g_autoptr(Dispatcher) dispatcher = paths ? options_dispatcher(options, 0, error) : NULL;
    if (!dispatcher) return EXIT_TROUBLE;
    g_autoptr(Grader) grader = grader_new(options_for_dispatcher(options, 1), NULL, NULL);
    CheckTally tally = tally_start(options);
    for (guint i = 0; i < paths->len; i++)
        check_experiment(options, dispatcher, grader, &tally, paths->pdata[i]);
    return tally_finish(&tally);
}
