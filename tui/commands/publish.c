#include "commands/commands.h"
#include "course.h"
#include "output/site/site.h"

int command_publish(const Options *options, GError **error) {
    if (!options->output || g_str_equal(options->output, "-")) {
        error_set(error, ERROR_INPUT,
                  "name the folder to write, as in `warpwatch publish -o site`");
        return EXIT_TROUBLE;
    }
    g_autoptr(GPtrArray) paths = course_find_all(options->operands, error);
    Options recorded = *options;
    recorded.source = SOURCE_RECORDING;
    g_autoptr(Dispatcher) dispatcher = paths ? options_dispatcher(&recorded, 0, error) : NULL;
    if (!dispatcher) return EXIT_TROUBLE;
    dispatcher_never_ask(dispatcher);
    g_autoptr(Website) site = site_new();
    guint published = 0;
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GError) problem = NULL;
        g_autoptr(Experiment) experiment =
            experiment_open_with(paths->pdata[i], &options->invocation, NULL, &problem);
        if (experiment) print_warning(course_warning(experiment));
        published += experiment && site_add(site, dispatcher, experiment, &problem);
        if (problem) print_error(problem);
    }
    if (!published || !site_write(site, options->output, error)) return EXIT_TROUBLE;
    if (site_count_estimated(site))
        print_line(stdout,
                   "Not recorded in full, so published with estimates: %u. For measurements, run "
                   "`warpwatch record` on a GPU.",
                   site_count_estimated(site));
    g_autofree char *index = g_build_filename(options->output, "index.html", NULL);
    print_line(stdout, "Wrote %u of %u lesson%s. Open %s", published, paths->len,
               paths->len == 1 ? "" : "s", index);
    return published == paths->len ? EXIT_FINE : EXIT_TROUBLE;
}
