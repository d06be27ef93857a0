#include "base/text.h"
#include "commands/commands.h"
#include "course/study.h"
#include "explain/result.h"
#include "views/page.h"

static const Knob *find_knob(const Experiment *experiment, const char *name, GError **error) {
    const Knob *knob = experiment_knob(experiment, name);
    if (knob) return knob;
    g_autofree const char **names = g_new0(const char *, (gsize)experiment->knob_count + 1);
    for (int i = 0; i < experiment->knob_count; i++) names[i] = experiment->knobs[i].name;
    g_autofree char *suggestion = text_suggest(name, names);
    error_at(error, experiment->path, 0, "unknown knob \"%s\"%s", name, suggestion);
    return NULL;
}

int command_sweep(const Options *options, GError **error) {
    g_auto(Subject) subject = {0};
    const Knob *knob = subject_open(&subject, options, options->operands[0], error)
                           ? find_knob(subject.experiment, options->operands[1], error)
                           : NULL;
    if (!knob) return EXIT_TROUBLE;
    g_auto(Bench) bench = bench_start(subject.dispatcher, subject.experiment, options->source);
    g_autoptr(Sweep) sweep = study_sweep(knob, subject.settings, bench_find, &bench);
    const Run *first = sweep->runs->pdata[0];
    int status = EXIT_FINE;
    for (guint i = sweep->runs->len; i-- > 0;) {
        if (sweep_run(sweep, i)) first = sweep_run(sweep, i);
        status = MAX(status, sweep_run(sweep, i) ? status_of(sweep_run(sweep, i)) : EXIT_TROUBLE);
    }
    if (!subject_accept(&subject, options, first, error)) return EXIT_TROUBLE;
    g_autoptr(json_t) result = sweep_json(sweep);
    if (options->json) {
        print_json(result);
    } else if (options->csv) {
        print_results_csv(result, json_object_get(result, "points"), knob->name);
    } else {
        g_autofree char *page = page_of_sweep(sweep, first, options->ascii);
        fputs(page, stdout);
    }
    // The points that could be measured are printed all the same.
    if (bench_error(&bench)) print_error(bench_error(&bench));
    return status;
}
