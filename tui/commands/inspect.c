#include "commands/commands.h"
#include "explain/result.h"
#include "views/counted.h"

// The simulator needs no GPU, so none is started. With no worker, a recording may still have
// counts.
static Run *inspect(const Subject *subject, Source wanted) {
    Source source = wanted == SOURCE_AUTO ? SOURCE_CPU : wanted;
    Run *run = dispatcher_run(subject->dispatcher, subject->experiment, subject->settings, source,
                              GOAL_INSPECT);
    if (wanted != SOURCE_AUTO || !g_error_matches(run->error, WW_ERROR, ERROR_UNAVAILABLE))
        return run;
    g_autoptr(Run) live = run;
    g_autoptr(Run) recorded = dispatcher_run(subject->dispatcher, subject->experiment,
                                             subject->settings, SOURCE_RECORDING, GOAL_INSPECT);
    return run_ref(recorded->inspection ? recorded : live);
}

int command_inspect(const Options *options, GError **error) {
    if (options->source == SOURCE_GPU) {
        error_set(error, ERROR_INPUT,
                  "inspect uses no GPU; warpwatch run --json has the same counts");
        return EXIT_TROUBLE;
    }
    Options without_gpu = *options;
    if (options->source == SOURCE_AUTO) without_gpu.source = SOURCE_CPU;
    g_auto(Subject) subject = {0};
    if (!subject_open(&subject, &without_gpu, options->operands[0], error)) return EXIT_TROUBLE;
    g_autoptr(Run) run = inspect(&subject, options->source);
    if (!subject_accept(&subject, options, run, error)) return EXIT_TROUBLE;
    if (!run->inspection) {
        const GError *problem = run->problems[PRODUCT_INSPECTION];
        error_set(error, ERROR_UNAVAILABLE, "there are no counts: %s",
                  problem ? problem->message : "the worker sent none");
        return EXIT_TROUBLE;
    }
    if (options->json) {
        g_autoptr(json_t) result = result_json(run);
        print_json(result);
    } else {
        g_autofree char *page = counted_page(run, options->ascii);
        fputs(page, stdout);
    }
    return status_of(run);
}
