#include "commands/commands.h"
#include "course.h"
#include "explain/verdict.h"

bool subject_open(Subject *subject, const Options *options, const char *operand, GError **error) {
    // The GPU starts while the script is read.
    subject->dispatcher = options_dispatcher(options, 0, error);
    subject->experiment =
        subject->dispatcher ? course_open_with(operand, &options->invocation, error) : NULL;
    if (subject->experiment) print_warning(course_warning(subject->experiment));
    subject->settings =
        subject->experiment ? options_settings(options, subject->experiment, error) : NULL;
    return subject->settings != NULL;
}

void subject_clear(Subject *subject) {
    dispatcher_free(subject->dispatcher);
    experiment_unref(subject->experiment);
    settings_unref(subject->settings);
}

static void explain_unrecorded(const Subject *subject, const Run *run, GError **error) {
    g_autoptr(Settings) nearest =
        dispatcher_nearest_recorded(subject->dispatcher, subject->experiment, run->settings);
    g_autofree char *changes = nearest ? settings_describe(nearest, run->settings) : NULL;
    const char *problem = dispatcher_gpu_problem(subject->dispatcher);
    error_set(error, ERROR_UNRECORDED, "%s%s%s%s%s", run->error->message,
              changes ? "; the nearest that is has " : "", changes ? changes : "",
              problem ? "\nThere is no live GPU: " : "", problem ? problem : "");
}

bool subject_accept(const Subject *subject, const Options *options, const Run *run,
                    GError **error) {
    if (g_error_matches(run->error, WW_ERROR, ERROR_UNRECORDED)) {
        explain_unrecorded(subject, run, error);
    } else if (run->error) {
        g_propagate_error(error, g_error_copy(run->error));
    } else if (options->source == SOURCE_AUTO && run->source != SOURCE_GPU &&
               run->goal == GOAL_MEASURE) {
        print_line(stderr, "warpwatch: %s, because %s",
                   run->source == SOURCE_CPU ? "running on the CPU" : "playing a recording",
                   dispatcher_gpu_problem(subject->dispatcher));
    }
    return !run->error;
}

int status_of(const Run *run) {
    return verdict_of(run) <= RESULT_UNCHECKED ? EXIT_FINE : EXIT_NOT_SO;
}
