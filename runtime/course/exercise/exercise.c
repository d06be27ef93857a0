#include "course/exercise/exercise.h"

#include "course/exercise/paths.h"
#include "script/draft.h"
#include "source/gather.h"

bool experiment_is_exercise(const Experiment *experiment) {
    return json_object_get(experiment->description, "exercise") != NULL;
}

static Test read_test(const json_t *json, const Settings *defaults) {
    return (Test){
        .name = json_text(json, "name"),
        .message = json_text(json, "message"),
        .line = json_int(json, "line"),
        .points = json_number(json, "points"),
        .hidden = json_flag(json, "hidden"),
        .has_expect = json_flag(json, "has_expect"),
        .limit = json_whole(json, "limit"),
        .settings = settings_with_json(defaults, json_object_get(json, "set")),
    };
}

Exercise *exercise_of(Experiment *experiment, GError **error) {
    const json_t *json = json_object_get(experiment->description, "exercise");
    if (!json) {
        error_at(error, experiment->path, 0,
                 "this script has no exercise table; `warpwatch new --exercise` writes one");
        return NULL;
    }
    const json_t *tests = json_object_get(json, "tests");
    const char *solution = json_text(json, "solution");
    Exercise *exercise = g_new(Exercise, 1);
    *exercise = (Exercise){
        .experiment = experiment_ref(experiment),
        .task = json_text(json, "task"),
        .starter = origin_beside(experiment->path, json_text(json, "starter")),
        .solution = solution ? origin_beside(experiment->path, solution) : NULL,
        .line = json_int(json, "line"),
        .solution_line = json_int(json, "solution_line"),
        .hints = json_to_strv(json_object_get(json, "hints")),
        .tests = g_new(Test, json_array_size(tests)),
        .test_count = (int)json_array_size(tests),
        .timing = settings_with_json(experiment->defaults, json_object_get(json, "timing")),
    };
    exercise->file_name = g_path_get_basename(exercise->starter);
    for (int i = 0; i < exercise->test_count; i++) {
        exercise->tests[i] = read_test(json_array_get(tests, (size_t)i), experiment->defaults);
        exercise->points += exercise->tests[i].points;
    }
    return exercise;
}

Exercise *exercise_open(const char *path, GPtrArray *watched, GError **error) {
    g_autoptr(Experiment) experiment = experiment_open(path, watched, error);
    return experiment ? exercise_of(experiment, error) : NULL;
}

void exercise_free(Exercise *exercise) {
    if (!exercise) return;
    for (int i = 0; i < exercise->test_count; i++) settings_unref(exercise->tests[i].settings);
    g_free(exercise->tests);
    settings_unref(exercise->timing);
    g_strfreev(exercise->hints);
    g_free(exercise->file_name);
    g_free(exercise->starter);
    g_free(exercise->solution);
    experiment_unref(exercise->experiment);
    g_free(exercise);
}

GPtrArray *exercise_solution_files(const Exercise *exercise) {
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) unwanted = g_string_new(NULL);
    if (exercise->solution) gather_file(unwanted, exercise->solution, files, NULL);
    for (guint i = files->len; i-- > 1;) {
        if (paths_hold(exercise->experiment->files, files->pdata[i]))
            g_ptr_array_remove_index(files, i);
    }
    return files;
}

GPtrArray *exercise_input_files(const Exercise *exercise, GError **error) {
    Experiment *experiment = exercise->experiment;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_add(all, experiment->defaults);
    g_ptr_array_add(all, exercise->timing);
    for (int i = 0; i < exercise->test_count; i++)
        g_ptr_array_add(all, exercise->tests[i].settings);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < all->len; i++) {
        g_autoptr(json_t) draft = draft_new(experiment, all->pdata[i], error);
        if (!draft) return NULL;
        const json_t *buffers = json_object_get(draft, "buffers");
        for (size_t b = 0; b < json_array_size(buffers); b++) {
            const char *name = json_text(json_array_get(buffers, b), "file_name");
            if (name) g_ptr_array_add(files, origin_beside(experiment->path, name));
        }
    }
    // These include the files that a draft only asked about, with gpu.file.
    g_autofree const char **read = inputs_file_names(experiment->inputs);
    for (const char **name = read; *name; name++)
        g_ptr_array_add(files, origin_beside(experiment->path, *name));
    return g_steal_pointer(&files);
}
