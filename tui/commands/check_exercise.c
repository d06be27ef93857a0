#include "commands/check_exercise.h"

#include "course/exercise/redact.h"

typedef struct {
    const Exercise *exercise;
    Grader *grader;
    CheckTally *tally;
} Checking;

// Takes the text, which is NULL for a pass.
static void add(const Checking *checking, OutcomeKind kind, const char *about, int line,
                char *text) {
    const char *path = checking->exercise->experiment->path;
    g_autofree char *said = text;
    g_autofree char *placed = said && line ? g_strdup_printf("%s:%d: %s", path, line, said) : NULL;
    tally_add(checking->tally,
              (CheckOutcome){kind, about, path, .message = placed ? placed : said});
}

// NULL, with an outcome added, if it could not be graded or does not compile.
static Marks *grade(const Checking *checking, const char *about, const char *path) {
    g_autoptr(Marks) marks =
        grader_run(checking->grader, checking->exercise, submission_read_trusted(path));
    if (marks->error) {
        add(checking, OUTCOME_ERROR, "script", 0, g_strdup(marks->error->message));
    } else if (marks->problem) {
        add(checking, OUTCOME_ERROR, about, checking->exercise->line,
            g_strdup_printf("the %s, %s, cannot be graded:\n%s", about, path, marks->problem));
    } else {
        return g_steal_pointer(&marks);
    }
    return NULL;
}

static bool check_starter(const Checking *checking) {
    const Exercise *exercise = checking->exercise;
    g_autoptr(Marks) marks = grade(checking, "starter", exercise->starter);
    if (!marks) return false;
    bool fails = marks_first_failure(marks) != NULL;
    add(checking, fails ? OUTCOME_PASSED : OUTCOME_FAILED, "starter", exercise->line,
        fails ? NULL : g_strdup("the starter passes every test, so there is nothing to do"));
    return true;
}

static void check_solution(const Checking *checking) {
    const Exercise *exercise = checking->exercise;
    if (!exercise->solution) {
        add(checking, OUTCOME_SKIPPED, "solution", exercise->line,
            g_strdup("there is no solution, so nothing shows that the tests can be passed"));
        return;
    }
    g_autoptr(Marks) marks = grade(checking, "solution", exercise->solution);
    for (int i = 0; marks && i < marks->count; i++) {
        const Mark *mark = &marks->marks[i];
        const char *advice = mark->cause == CAUSE_LIMIT ? " `limit` raises the limit." : "";
        char *text = mark->cause ? g_strdup_printf("the solution fails \"%s\". %s%s",
                                                   mark->test->name, mark->message, advice)
                                 : NULL;
        add(checking, text ? OUTCOME_FAILED : OUTCOME_PASSED, "solution", mark->test->line, text);
    }
}

void check_exercise(Grader *grader, Experiment *experiment, CheckTally *tally) {
    g_autoptr(Exercise) exercise = exercise_of(experiment, NULL);
    Checking checking = {exercise, grader, tally};
    if (check_starter(&checking)) check_solution(&checking);
    g_autoptr(GError) error = NULL;
    g_free(redact_script(exercise, &error));
    if (error) add(&checking, OUTCOME_WARNING, "handout", 0, g_strdup(error->message));
    tally_close_experiment(tally, experiment->path, "exercise, in the simulator");
}
