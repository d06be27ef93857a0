// A script's `exercise` table: the task, the files, the hints and the tests.
//
// The tests are made from the script and its starter alone. A submission supplies kernels to them,
// and nothing else.
#pragma once

#include "script/experiment.h"

typedef struct {
    const char *name;
    const char *message; // Why `expect` failed, in the author's words; or NULL.
    int line;
    double points;
    bool hidden, has_expect;
    gint64 limit; // In warp instructions of the optimised code, over all its launches.
    Settings *settings;
} Test;

// Read-only. Its strings point into the experiment's description.
typedef struct {
    Experiment *experiment; // With the starter as its kernel file.
    const char *task;
    char *starter, *solution; // Paths. A handout has no solution.
    char *file_name;          // The starter's, without its folder.
    int line, solution_line;
    GStrv hints;
    Test *tests;
    int test_count;
    double points;
    Settings *timing; // For the student's time beside the solution's.
} Exercise;

bool experiment_is_exercise(const Experiment *experiment);
// Fails for a script that has no exercise. `watched` is as for experiment_open.
Exercise *exercise_open(const char *path, GPtrArray *watched, GError **error);
// Keeps a reference to the experiment.
Exercise *exercise_of(Experiment *experiment, GError **error);
void exercise_free(Exercise *exercise);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Exercise, exercise_free)

// The paths of the solution and of the headers that only it includes. Free with g_ptr_array_unref.
GPtrArray *exercise_solution_files(const Exercise *exercise);
// The paths of the input files that the default settings and the tests read.
GPtrArray *exercise_input_files(const Exercise *exercise, GError **error);
