// Each shipped exercise passes its solution, and fails its starter and the answers of answers.txt
// for the right reasons.
#include "course.h"
#include "course/exercise/exercise.h"
#include "exercises/exercises.h"
#include "explain/verdict.h"

#include <string.h>

enum { TEST_NAME, CAUSE, PATTERN, EDITS };

// The lines under [name], each as its fields.
static GPtrArray *answers_to(const char *name) {
    const char *all = read_file(in_source("tests/exercises/answers.txt"));
    const char *section = capture(all, text_of("^\\[%s\\]\\n((?:.+\\n)+)", name));
    if (!section) g_error("answers.txt has nothing on %s", name);
    GPtrArray *answers = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_auto(GStrv) lines = g_strsplit(section, "\n", -1);
    for (char **line = lines; **line; line++) {
        GStrv fields = g_strsplit(*line, "|", -1);
        for (char **field = fields; *field; field++) g_strstrip(*field);
        g_ptr_array_add(answers, fields);
    }
    return answers;
}

static const char *source_of(const Exercise *exercise, GStrv answer) {
    const char *source = read_file(answer[EDITS] ? exercise->solution : exercise->starter);
    for (char **edit = answer + EDITS; *edit; edit++) {
        g_auto(GStrv) sides = g_strsplit(keep(g_strcompress(*edit)), "=>", 2);
        source = replace(source, g_strstrip(sides[0]), g_strstrip(sides[1]));
    }
    return source;
}

static bool is_as_said(const json_t *submission, GStrv answer) {
    const json_t *failure = first_failure(submission);
    if (!failure) return g_str_equal(answer[TEST_NAME], "-");
    return g_str_equal(json_text(failure, "name"), answer[TEST_NAME]) &&
           g_str_equal(json_text(failure, "cause"), answer[CAUSE]) &&
           says(json_text(failure, "message"), text_of("(?i)%s", answer[PATTERN]));
}

static void check_answers(const char *path) {
    g_autoptr(Exercise) exercise = exercise_open(path, NULL, NULL);
    const char *name = exercise->experiment->name;
    g_autoptr(GPtrArray) answers = answers_to(name);
    g_assert_cmpuint(answers->len, >=, 4);
    g_assert_null(((GStrv)answers->pdata[0])[EDITS]);
    write_file(text_of("%s/solution.cu", name), read_file(exercise->solution));
    for (guint i = 0; i < answers->len; i++)
        write_file(text_of("%s/%u.cu", name, i), source_of(exercise, answers->pdata[i]));
    Outcome outcome = WARPWATCH("grade", path, name, "--json");
    assert_outcome(outcome, 0, "");
    assert_grade(outcome, "solution", exercise->points, NULL, NULL);
    for (guint i = 0; i < answers->len; i++) {
        const json_t *submission = graded(outcome, text_of("%u", i));
        if (is_as_said(submission, answers->pdata[i])) continue;
        g_test_message(
            "%s, answer %u (%s): %s", name, i, keep(g_strjoinv(" | ", answers->pdata[i])),
            first_failure(submission) ? keep(json_line(first_failure(submission))) : "passed");
        g_test_fail();
    }
}

TEST("exercises", each_tells_right_answers_from_wrong_ones) {
    if (!need_worker()) return;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_assert_true(course_find(in_source("experiments/exercises"), paths, NULL));
    g_assert_cmpuint(paths->len, >=, 16);
    for (guint i = 0; i < paths->len; i++) check_answers(paths->pdata[i]);
}

TEST("exercises", their_names_are_their_own) {
    g_auto(GStrv) lines = g_strsplit(WARPWATCH("list", "exercises").out, "\n", -1);
    const char *lessons = WARPWATCH("list").out;
    g_assert_cmpuint(g_strv_length(lines), >, 16);
    for (char **line = lines; **line; line++)
        assert_lacks(lessons, text_of("^%s ", capture(*line, "^(\\S+)")));
}

static double busy_us(const char *path, const char *kernel_file, const Settings *settings,
                      Dispatcher *dispatcher) {
    g_autoptr(Experiment) experiment = experiment_open_around(path, kernel_file, NULL);
    g_autoptr(Run) run = dispatcher_run(dispatcher, experiment, settings, SOURCE_GPU,
                                        1U << PRODUCT_TIMES | 1U << PRODUCT_CHECK);
    g_assert_no_error(run->error);
    if (verdict_of(run) != RESULT_OK) g_error("%s: %s", kernel_file, verdict_reason(run));
    return 1000 * run_ms(run, COLUMN_BUSY, WATCH_KERNEL);
}

// What the counts reward must be faster on a real card too.
TEST("gpu", solutions_are_right_and_the_fast_ones_are_faster) {
    if (!need_gpu()) return;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Dispatcher) dispatcher = dispatcher_new((DispatcherOptions){
        .worker = in_build("warpwatch-worker"), .device = -1, .timeout_s = 20, .most_samples = 5});
    course_find(in_source("experiments/exercises"), paths, NULL);
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(Exercise) exercise = exercise_open(paths->pdata[i], NULL, NULL);
        double solution_us =
            busy_us(paths->pdata[i], exercise->solution, exercise->timing, dispatcher);
        if (!g_str_has_prefix(exercise->task, "Make it fast")) continue;
        double starter_us =
            busy_us(paths->pdata[i], exercise->starter, exercise->timing, dispatcher);
        g_test_message("%s: %.1f µs, from %.1f", exercise->experiment->name, solution_us,
                       starter_us);
        if (solution_us >= starter_us) g_test_fail();
    }
}
