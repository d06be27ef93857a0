#include "commands/commands.h"
#include "explain/result.h"
#include "output/html.h"
#include "views/page.h"

int command_run(const Options *options, GError **error) {
    g_auto(Subject) subject = {0};
    if (!subject_open(&subject, options, options->operands[0], error)) return EXIT_TROUBLE;
    g_autoptr(Run) run = dispatcher_run(subject.dispatcher, subject.experiment, subject.settings,
                                        options->source, GOAL_MEASURE);
    if (!subject_accept(&subject, options, run, error)) return EXIT_TROUBLE;
    g_autoptr(json_t) results = json_pack("[o]", result_json(run));
    if (options->json) {
        print_json(json_array_get(results, 0));
    } else if (options->csv) {
        print_results_csv(json_array_get(results, 0), results, NULL);
    } else if (options->html) {
        g_autofree char *markup = html_embed(run);
        fputs(markup, stdout);
    } else {
        g_autofree char *page = page_of_run(run, NULL, options->ascii);
        fputs(page, stdout);
    }
    return status_of(run);
}
