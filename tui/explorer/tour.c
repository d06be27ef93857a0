#include "explorer/tour.h"

#include "base/bounds.h"
#include "base/text.h"
#include "course.h"

#include <gio/gio.h>

void tour_init(Tour *tour, GPtrArray *paths, char **notice) {
    *tour = (Tour){
        .paths = paths,
        .titles = g_ptr_array_new_with_free_func(g_free),
        .files = g_ptr_array_new_with_free_func(g_free),
        .memory = json_object(),
        .progress = progress_open(notice),
    };
}

void tour_clear(Tour *tour) {
    g_ptr_array_unref(tour->titles);
    g_ptr_array_unref(tour->files);
    experiment_unref(tour->experiment);
    origin_unref(tour->unedited);
    g_clear_error(&tour->trouble);
    settings_unref(tour->settings);
    json_decref(tour->memory);
    progress_free(tour->progress);
}

const char *tour_path(const Tour *tour) {
    return tour->paths->pdata[tour->lesson];
}

char *tour_script(const Tour *tour) {
    return tour->on_copy ? course_copy_path(tour_path(tour)) : g_strdup(tour_path(tour));
}

bool tour_has_copy(const Tour *tour) {
    g_autofree char *copy = course_copy_path(tour_path(tour));
    return course_is_shipped(tour_path(tour)) && g_file_test(copy, G_FILE_TEST_EXISTS);
}

const Step *tour_step(const Tour *tour) {
    return tour->experiment ? &tour->experiment->steps[tour->step] : NULL;
}

bool tour_is_changed(const Tour *tour) {
    return tour->experiment && !settings_equal(tour->settings, tour_step(tour)->settings);
}

int tour_latest_lesson(const Tour *tour) {
    int latest = 0;
    gint64 latest_time = 0;
    for (guint i = 0; i < tour->paths->len; i++) {
        gint64 time = json_whole(progress_lesson(tour->progress, tour->paths->pdata[i]), "time");
        if (time > latest_time) latest = (int)i;
        latest_time = MAX(latest_time, time);
    }
    return latest;
}

int tour_latest_step(const Tour *tour) {
    return json_int(progress_lesson(tour->progress, tour_path(tour)), "step") - 1;
}

static json_t *memory_of(const Tour *tour) {
    g_autofree char *key = g_strdup_printf("%d %d", tour->lesson, tour->step);
    return json_member(tour->memory, key, json_object);
}

static const json_t *logged(const Tour *tour, const char *member) {
    return json_object_get(progress_step(tour->progress, tour_path(tour), tour->step), member);
}

static void log_visit(Tour *tour, json_t *notes) {
    // A program is no lesson, and a later report could not know its arguments.
    if (recipe_is_cuda(tour_path(tour))) {
        json_decref(notes);
        return;
    }
    tour->edition++;
    progress_visit(tour->progress, tour_path(tour), tour->step, tour->experiment->step_count,
                   notes);
}

int tour_choice(const Tour *tour, bool for_class) {
    const json_t *choice = json_object_get(memory_of(tour), "choice");
    if (!choice && !for_class) choice = logged(tour, "choice");
    json_int_t number = json_integer_value(choice);
    bool offered = number >= 0 && tour_step(tour)->question &&
                   number <= g_strv_length(tour_step(tour)->choices);
    return choice && offered ? (int)number : PREDICTION_PENDING;
}

void tour_turn_to(Tour *tour, int lesson) {
    g_clear_pointer(&tour->experiment, experiment_unref);
    g_clear_pointer(&tour->unedited, origin_unref);
    tour->lesson = lesson;
    tour->step = 0;
    tour->on_copy = false;
}

bool tour_open(Tour *tour) {
    g_autofree char *script = tour_script(tour);
    g_clear_error(&tour->trouble);
    g_ptr_array_set_size(tour->files, 0);
    Experiment *experiment =
        experiment_open_with(script, &tour->invocation, tour->files, &tour->trouble);
    if (!experiment) return false;
    if (tour->on_copy) experiment->original = g_strdup(tour_path(tour));
    // An edit may have changed the title.
    if (tour->experiment) g_ptr_array_set_size(tour->titles, 0);
    experiment_unref(tour->experiment);
    tour->experiment = experiment;
    if (!tour->unedited) tour->unedited = origin_ref(experiment->origin);
    return true;
}

static bool copy_text(const char *from, const char *to, GError **error) {
    g_autofree char *text = text_read(from, LIMIT_SOURCE_BYTES, error);
    return text && text_write(to, text, error);
}

// The sources that a lesson names keep their places beside it. The script goes last, so that a copy
// that was cut short is made again.
static bool copy_lesson(const Tour *tour, GError **error) {
    g_autofree char *copy = course_copy_path(tour_path(tour));
    g_autoptr(GFile) script = g_file_new_for_path(tour_path(tour)),
                     folder = g_file_get_parent(script);
    for (guint i = 0; i < tour->files->len; i++) {
        g_autoptr(GFile) file = g_file_new_for_path(tour->files->pdata[i]);
        g_autofree char *relative = g_file_get_relative_path(folder, file);
        if (!relative || g_file_equal(file, script)) continue;
        g_autofree char *target = origin_beside(copy, relative);
        if (!g_file_test(target, G_FILE_TEST_EXISTS) &&
            !copy_text(tour->files->pdata[i], target, error))
            return false;
    }
    return copy_text(tour_path(tour), copy, error);
}

bool tour_use_copy(Tour *tour, bool on_copy, GError **error) {
    if (on_copy && !tour_has_copy(tour) && !copy_lesson(tour, error)) return false;
    tour->on_copy = on_copy;
    return true;
}

void tour_go_to_step(Tour *tour, int step) {
    tour->step = CLAMP(step, 0, tour->experiment->step_count - 1);
    settings_replace(&tour->settings, settings_ref(tour_step(tour)->settings));
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(memory_of(tour), "changes"), name, value) {
        experiment_set(tour->experiment, &tour->settings, name, choice_from_json(value), NULL);
    }
    log_visit(tour, NULL);
}

void tour_set_settings(Tour *tour, Settings *settings) {
    settings_replace(&tour->settings, settings);
    json_t *changes = settings_to_json(settings, tour_step(tour)->settings);
    json_object_set_new(memory_of(tour), "changes", changes);
    log_visit(tour, json_pack("{s:O}", "changes", changes));
}

void tour_predict(Tour *tour, int choice) {
    const Step *step = tour_step(tour);
    if (!step->question || choice > (int)g_strv_length(step->choices)) return;
    json_object_set_new(memory_of(tour), "choice", json_integer(choice));
    // A skip in front of a class leaves the user's own answer as it was.
    bool keeps = choice == PREDICTION_SKIPPED && logged(tour, "choice");
    if (!keeps) log_visit(tour, json_pack("{s:i}", "choice", choice));
}

void tour_mark(Tour *tour, int answer) {
    if (json_integer_value(logged(tour, "answer")) != answer)
        log_visit(tour, json_pack("{s:i}", "answer", answer));
}

bool tour_read_titles(Tour *tour) {
    enum { MOST_MS = 4 };
    GPtrArray *titles = tour->titles;
    if (titles->len == tour->paths->len) return false;
    gint64 start = clock_ns();
    while (titles->len < tour->paths->len && clock_ms_since(start) < MOST_MS) {
        g_autoptr(Experiment) experiment =
            experiment_open(tour->paths->pdata[titles->len], NULL, NULL);
        g_ptr_array_add(titles,
                        g_strdup(experiment ? experiment->origin->title : "(has an error)"));
    }
    return true;
}
