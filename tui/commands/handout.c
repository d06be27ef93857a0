#include "course/exercise/handout.h"

#include "commands/commands.h"
#include "course.h"

int command_handout(const Options *options, GError **error) {
    if (!options->output) {
        error_set(error, ERROR_INPUT, "say where the students' copy goes, with -o FOLDER");
        return EXIT_TROUBLE;
    }
    g_autoptr(GPtrArray) paths = course_find_all(options->operands, error);
    g_autoptr(Handout) handout = handout_new(options->output);
    int hidden = 0;
    for (guint i = 0; paths && i < paths->len; i++) {
        g_autoptr(Exercise) exercise = exercise_open(paths->pdata[i], NULL, error);
        if (!exercise || !handout_add(handout, exercise, error)) return EXIT_TROUBLE;
        for (int t = 0; t < exercise->test_count; t++) hidden += exercise->tests[t].hidden;
    }
    guint count = paths ? handout_write(handout, error) : 0;
    if (!count) return EXIT_TROUBLE;
    print_line(stdout, "Wrote %u files to %s, with no solution and without %d hidden test%s.",
               count, options->output, hidden, hidden == 1 ? "" : "s");
    return EXIT_FINE;
}
