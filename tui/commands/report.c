#include "commands/commands.h"
#include "course.h"
#include "course/study.h"
#include "output/html.h"
#include "progress.h"

typedef struct {
    const Options *options;
    Dispatcher *dispatcher;
    Progress *progress;
    Html *html;
    int sections;
    GError *gap; // The first thing that could not be measured.
} ReportWriter;

static void add_gap(ReportWriter *reporter, const char *heading, const GError *why) {
    html_add_gap(reporter->html, heading, why->message);
    if (!reporter->gap) reporter->gap = g_error_copy(why);
}

static void add_settings(ReportWriter *reporter, Bench *bench, const Settings *settings,
                         const Settings *usual) {
    g_autofree char *changes = settings_describe(settings, usual),
                    *heading = g_strconcat("With ", changes, NULL);
    const Run *run = bench_find(settings, bench);
    // A student may have stopped on settings that the recording lacks, which is no fault of the
    // report's.
    if (run->error && !reporter->options->sets)
        html_add_gap(reporter->html, heading, run->error->message);
    if (run->error && reporter->options->sets) add_gap(reporter, heading, run->error);
    if (!run->error) html_add_run(reporter->html, run, *changes ? heading : "");
    reporter->sections += !run->error;
}

static void add_step(ReportWriter *reporter, Bench *bench, int index, const json_t *visit) {
    const Step *step = &bench->experiment->steps[index];
    g_autofree char *heading = g_strdup_printf("Step %d", index + 1);
    g_autoptr(Sweep) sweep = NULL;
    Evidence evidence;
    if (!study_step(bench->experiment, step, bench_find, bench, &evidence, &sweep)) {
        add_gap(reporter, heading, bench_error(bench));
        return;
    }
    html_add_step(reporter->html, &evidence, json_int(visit, "choice"));
    reporter->sections++;
    g_autoptr(Settings) own = settings_ref(step->settings);
    const char *name;
    json_t *value;
    json_object_foreach (reporter->options->operands[0] ? NULL : json_object_get(visit, "changes"),
                         name, value) {
        experiment_set(bench->experiment, &own, name, choice_from_json(value), NULL);
    }
    if (!settings_equal(own, step->settings)) add_settings(reporter, bench, own, step->settings);
}

static void add_experiment(ReportWriter *reporter, const char *path) {
    const Options *options = reporter->options;
    g_autoptr(GError) error = NULL;
    g_autoptr(Experiment) experiment =
        experiment_open_with(path, &options->invocation, NULL, &error);
    if (experiment) print_warning(course_warning(experiment));
    g_autoptr(Settings) settings =
        experiment ? options_settings(options, experiment, &error) : NULL;
    if (!settings) {
        add_gap(reporter, path, error);
        return;
    }
    g_auto(Bench) bench = bench_start(reporter->dispatcher, experiment, options->source);
    html_add_title(reporter->html, experiment);
    if (options->sets) add_settings(reporter, &bench, settings, experiment->defaults);
    for (int i = 0; i < experiment->step_count && !options->sets; i++) {
        const json_t *visit = progress_step(reporter->progress, path, i);
        if (options->step ? options->step == i + 1 : options->operands[0] || visit)
            add_step(reporter, &bench, i, visit);
    }
}

int command_report(const Options *options, GError **error) {
    g_autofree char *notice = NULL;
    g_autoptr(Progress) progress = progress_open(&notice);
    if (notice) print_line(stderr, "%s", notice);
    g_autoptr(GPtrArray) paths =
        options->operands[0] ? course_find_all(options->operands, error) : progress_paths(progress);
    if (paths && !paths->len)
        error_set(error, ERROR_INPUT,
                  "no step has been visited yet; name experiments, as in `warpwatch report "
                  "vector-add -o lab.html`");
    if (!*error && options->output &&
        (g_str_has_suffix(options->output, ".lua") || recipe_is_cuda(options->output))) {
        error_at(error, options->output, 0, "a report is a web page; name it as in lab.html");
    }
    g_autoptr(Dispatcher) dispatcher =
        !paths || *error ? NULL : options_dispatcher(options, 0, error);
    if (!dispatcher) return EXIT_TROUBLE;
    dispatcher_never_ask(dispatcher); // A report repeats runs that the user has already seen.
    ReportWriter reporter = {options, dispatcher, progress, html_new()};
    for (guint i = 0; i < paths->len; i++) add_experiment(&reporter, paths->pdata[i]);
    g_autofree char *page = html_finish(reporter.html);
    g_autoptr(GError) gap = reporter.gap;
    if (reporter.sections && !print_to(options->output, page, error)) return EXIT_TROUBLE;
    if (gap) print_error(gap);
    return gap ? EXIT_TROUBLE : EXIT_FINE;
}
