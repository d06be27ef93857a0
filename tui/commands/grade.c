#include "commands/commands.h"
#include "commands/gradebook.h"
#include "course.h"
#include "course/exercise/class.h"

#include <errno.h>
#include <unistd.h>

// Each worker may hold some hundreds of megabytes.
enum { MOST_USUAL_JOBS = 16, BAR_COLUMNS = 30 };

// A grader, and the submission that it is at work on.
typedef struct {
    Grader *grader;
    Marks *marks; // Borrowed from the gradebook; NULL when it is free.
} GraderSlot;

static void show_progress(guint done, guint count, gint64 started_ns) {
    if (count < 2 || !isatty(STDERR_FILENO)) return;
    fputs("\r\033[K", stderr);
    if (done == count) return;
    g_autofree char *bar = g_strnfill(BAR_COLUMNS * (gsize)done / count, '#');
    fprintf(stderr, "Grading [%-*s] %u of %u", BAR_COLUMNS, bar, done, count);
    double left_s = clock_ms_since(started_ns) / 1000 * (count - done) / MAX(done, 1);
    if (done >= 4) fprintf(stderr, ", about %.0f s left", left_s + 0.5);
}

// Returns whether the desk has just finished a submission. A mistake in the exercise would spoil
// every other too, so it sets `error`.
static bool clear_desk(GraderSlot *desk, GError **error) {
    if (!desk->marks || !desk->marks->done) return false;
    const GError *trouble = desk->marks->error;
    if (trouble && trouble->code != ERROR_LOST && !*error) *error = g_error_copy(trouble);
    marks_drop_runs(g_steal_pointer(&desk->marks));
    return true;
}

// Where even the starter is rejected, the fault lies with the exercise or this machine, and the
// class must not get zeros for it.
static void check_rejections(Grader *grader, const Gradebook *book, GError **error) {
    bool any = false;
    for (guint i = 0; i < book->marks->len; i++)
        any |= ((const Marks *)book->marks->pdata[i])->problem != NULL;
    if (!any) return;
    const Exercise *exercise = book->exercise;
    g_autoptr(Marks) marks =
        grader_run(grader, exercise, submission_read_trusted(exercise->starter));
    if (!marks->problem) return;
    error_at(error, exercise->experiment->path, exercise->line,
             "the starter itself cannot be graded, so no score would be fair:\n%s", marks->problem);
}

static bool grade_all(const Options *options, Gradebook *book, GError **error) {
    guint count = book->handins->len, done = 0;
    guint usual = options->via ? 1 : MIN(g_get_num_processors(), MOST_USUAL_JOBS);
    guint jobs = MIN(options->jobs ? (guint)options->jobs : usual, count);
    g_autoptr(GPtrArray) private = submission_private_files(book->exercise);
    g_autofree GraderSlot *desks = g_new0(GraderSlot, jobs);
    gint64 started_ns = clock_ns();
    for (guint i = 0; i < jobs; i++)
        desks[i].grader = grader_new(options_for_dispatcher(options, 1), NULL, NULL);
    show_progress(0, count, started_ns);
    while (done < count && !*error) {
        guint done_before = done, begun_before = book->marks->len;
        for (GraderSlot *desk = desks; desk < desks + jobs; desk++) {
            done += clear_desk(desk, error);
            if (desk->marks || book->marks->len == count) continue;
            const Handin *handin = book->handins->pdata[book->marks->len];
            desk->marks = grader_start(desk->grader, book->exercise,
                                       submission_read(handin, book->exercise, private));
            g_ptr_array_add(book->marks, desk->marks);
        }
        if (done > done_before) show_progress(done, count, started_ns);
        if (done == done_before && book->marks->len == begun_before)
            g_main_context_iteration(NULL, true);
    }
    show_progress(count, count, started_ns);
    if (!*error) check_rejections(desks[0].grader, book, error);
    for (guint i = 0; i < jobs; i++) grader_free(desks[i].grader);
    return !*error;
}

static bool find_handins(const Options *options, const GradeFormat *format, Gradebook *book,
                         GError **error) {
    for (char **operand = options->operands + 1; *operand; operand++) {
        if (format->single && g_file_test(*operand, G_FILE_TEST_IS_DIR)) {
            g_ptr_array_add(book->handins, class_student(book->exercise, *operand));
        } else if (!class_find(book->exercise, *operand, book->handins, error)) {
            return false;
        }
    }
    return !format->single || book->handins->len == 1 ||
           error_set(error, ERROR_INPUT, "--format %s takes one submission: a file, or its folder",
                     format->name);
}

// Says on standard error which have no score, and returns whether all have one.
static bool all_were_graded(const Gradebook *book) {
    bool all = true;
    for (guint i = 0; i < book->marks->len; i++) {
        const GError *trouble = ((const Marks *)book->marks->pdata[i])->error;
        g_autofree char *path = handin_path(book->handins->pdata[i]);
        if (trouble) print_line(stderr, "%s was not graded: %s", path, trouble->message);
        all &= !trouble;
    }
    return all;
}

static bool redirect_output(const char *path, GError **error) {
    if (!path || g_str_equal(path, "-") || freopen(path, "w", stdout)) return true;
    return error_at(error, path, 0, "%s", g_strerror(errno));
}

int command_grade(const Options *options, GError **error) {
    const GradeFormat *format = gradebook_format(options, error);
    g_autoptr(Experiment) experiment = format ? course_open(options->operands[0], error) : NULL;
    g_autoptr(Exercise) exercise = experiment ? exercise_of(experiment, error) : NULL;
    if (!exercise) return EXIT_TROUBLE;
    g_autoptr(GPtrArray) handins = g_ptr_array_new_with_free_func((GDestroyNotify)handin_free);
    g_autoptr(GPtrArray) marks = g_ptr_array_new_with_free_func((GDestroyNotify)marks_unref);
    Gradebook book = {exercise, handins, marks, options->reveal, options->ascii};
    if (!find_handins(options, format, &book, error) || !grade_all(options, &book, error))
        return EXIT_TROUBLE;
    bool all = all_were_graded(&book);
    // A service must hear of a failure, and not take it for a score of zero.
    if ((!all && format->single) || !redirect_output(options->output, error)) return EXIT_TROUBLE;
    format->print(&book);
    return all ? EXIT_FINE : EXIT_TROUBLE;
}
