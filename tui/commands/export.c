#include "commands/commands.h"
#include "output/cuda.h"

#include <stdlib.h>

static bool is_source_of(const Experiment *experiment, const char *path) {
    g_autofree char *target = path ? realpath(path, NULL) : NULL;
    for (guint i = 0; target && i <= experiment->files->len; i++) {
        g_autofree char *source =
            realpath(i ? experiment->files->pdata[i - 1] : experiment->path, NULL);
        if (g_strcmp0(source, target) == 0) return true;
    }
    return false;
}

int command_export(const Options *options, GError **error) {
    g_auto(Subject) subject = {0};
    if (!subject_open(&subject, options, options->operands[0], error)) return EXIT_TROUBLE;
    if (subject.experiment->program.recipe) {
        error_at(error, subject.experiment->path, 0,
                 "this is a whole program already; build it with nvcc");
        return EXIT_TROUBLE;
    }
    if (is_source_of(subject.experiment, options->output)) {
        error_at(error, options->output, 0,
                 "this is the experiment's own source; choose another name");
        return EXIT_TROUBLE;
    }
    g_autoptr(Run) run = dispatcher_run(subject.dispatcher, subject.experiment, subject.settings,
                                        options->source, GOAL_PLAN);
    g_autofree char *text = subject_accept(&subject, options, run, error) ? export_cuda(run) : NULL;
    return text && print_to(options->output, text, error) ? EXIT_FINE : EXIT_TROUBLE;
}
