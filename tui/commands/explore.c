#include "commands/commands.h"
#include "config.h"
#include "course.h"
#include "course/study.h"
#include "explorer/explorer.h"
#include "practice/practice.h"
#include "views/page.h"

#include <unistd.h>

static int print_first_step(const Options *options, const char *path, GError **error) {
    Options at_step = *options;
    at_step.step = MAX(options->step, 1);
    g_auto(Subject) subject = {0};
    if (!subject_open(&subject, &at_step, path, error)) return EXIT_TROUBLE;
    g_auto(Bench) bench = bench_start(subject.dispatcher, subject.experiment, options->source);
    const Run *run = bench_find(subject.settings, &bench);
    if (!subject_accept(&subject, options, run, error)) return EXIT_TROUBLE;
    g_autoptr(Sweep) sweep = NULL;
    Evidence evidence;
    bool whole = study_step(subject.experiment, &subject.experiment->steps[at_step.step - 1],
                            bench_find, &bench, &evidence, &sweep);
    g_autofree char *text = whole ? claim_text(&evidence, NULL) : NULL,
                    *page = page_of_run(run, text, options->ascii);
    fputs(page, stdout);
    print_line(stdout, "\nThis is one step, as text. Run warpwatch in a terminal to get the "
                       "explorer;\nover ssh, use ssh -t.");
    return status_of(run);
}

// A shipped lesson opens within the course, so that the arrow keys go on into the next. Returns its
// place there.
static int widen_to_course(GPtrArray *paths) {
    g_autofree char *name = experiment_name(paths->pdata[0]);
    if (!course_is_shipped(paths->pdata[0])) return 0;
    g_autofree char *own = g_ptr_array_steal_index(paths, 0);
    course_find(NULL, paths, NULL);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *other = experiment_name(paths->pdata[i]);
        if (g_str_equal(name, other)) return (int)i;
    }
    g_ptr_array_insert(paths, 0, g_steal_pointer(&own));
    return 0;
}

// A shipped exercise opens among the others, as a lesson does. A folder's lessons are left out.
static int practise(const Options *options, GPtrArray *paths, GError **error) {
    g_autofree char *named = paths->len == 1 ? g_path_get_basename(paths->pdata[0]) : NULL;
    if (named && course_is_shipped_exercise(paths->pdata[0])) {
        g_autofree char *folder = g_path_get_dirname(paths->pdata[0]);
        g_ptr_array_set_size(paths, 0);
        course_find(folder, paths, NULL);
    }
    for (guint i = paths->len; i-- > 1;) {
        if (!course_is_shipped_exercise(paths->pdata[i]) && !practice_suits(paths->pdata[i]))
            g_ptr_array_remove_index(paths, i);
    }
    int index = -1;
    for (guint i = 0; named && i < paths->len; i++) {
        g_autofree char *file = g_path_get_basename(paths->pdata[i]);
        if (g_str_equal(file, named)) index = (int)i;
    }
    return practice_run(options, paths, index, error);
}

int command_explore(const Options *options, GError **error) {
    if (options->version) {
        print_line(stdout, "warpwatch %s", WW_VERSION);
        return EXIT_FINE;
    }
    const char *operand = options->operands[0];
    g_autoptr(GPtrArray) paths = course_find_all(options->operands, error);
    if (!paths) return EXIT_TROUBLE;
    if (operand && practice_suits(paths->pdata[0])) return practise(options, paths, error);
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return print_first_step(options, paths->pdata[0], error);
    int lesson = operand && !g_file_test(operand, G_FILE_TEST_IS_DIR) ? widen_to_course(paths) : -1;
    return explorer_run(options, paths, lesson, error);
}
