#include "practice/desk.h"

#include "practice/workspace.h"

#include <stdlib.h>

// The tests need no GPU, so they run here if they can, and never queue for the far end's.
static DispatcherOptions grader_options(const Options *options) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *worker = origin_beside(self ? self : ".", "warpwatch-worker");
    DispatcherOptions chosen = options_for_dispatcher(options, 1);
    if (chosen.via && g_file_test(worker, G_FILE_TEST_IS_EXECUTABLE))
        chosen.via = chosen.worker = NULL;
    return chosen;
}

bool desk_init(Desk *desk, const Options *options, GPtrArray *paths, DispatcherListener *listener,
               void *data, GError **error) {
    *desk = (Desk){.paths = paths,
                   .titles = g_ptr_array_new_with_free_func(g_free),
                   .watched = g_ptr_array_new_with_free_func(g_free),
                   .grader = grader_new(grader_options(options), listener, data)};
    desk->progress = progress_open(&desk->notice);
    if (options->source > SOURCE_GPU) return true;
    desk->timing.dispatcher = options_dispatcher(options, 0, error);
    if (desk->timing.dispatcher) dispatcher_listen(desk->timing.dispatcher, listener, data);
    return desk->timing.dispatcher != NULL;
}

static void close_exercise(Desk *desk) {
    grader_stop(desk->grader);
    timing_forget(&desk->timing, true);
    g_clear_pointer(&desk->marks, marks_unref);
    g_clear_pointer(&desk->running, marks_unref);
    g_clear_pointer(&desk->before, run_unref);
    g_clear_pointer(&desk->exercise, exercise_free);
    g_clear_pointer(&desk->file, g_free);
}

void desk_clear(Desk *desk) {
    close_exercise(desk);
    grader_free(desk->grader);
    timing_clear(&desk->timing);
    progress_free(desk->progress);
    g_ptr_array_unref(desk->titles);
    g_ptr_array_unref(desk->watched);
    g_clear_error(&desk->trouble);
    g_free(desk->notice);
}

void desk_notify(Desk *desk, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_free(desk->notice);
    desk->notice = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

static const json_t *logged(const Desk *desk, int index) {
    return progress_exercise(desk->progress, desk->paths->pdata[index]);
}

// Takes the reference. The file is written only when something has changed.
static void log_notes(Desk *desk, json_t *notes) {
    g_autoptr(GError) error = NULL;
    progress_note_exercise(desk->progress, desk->paths->pdata[desk->at], notes);
    if (!progress_save(desk->progress, &error))
        desk_notify(desk, "Progress was not saved. %s", error->message);
}

bool desk_is_done(const Desk *desk, int index) {
    return json_flag(logged(desk, index), "done");
}

int desk_first_undone(const Desk *desk) {
    int index = 0;
    while (index + 1 < (int)desk->paths->len && desk_is_done(desk, index)) index++;
    return index;
}

int desk_hints_shown(const Desk *desk) {
    int count = desk->exercise ? (int)g_strv_length(desk->exercise->hints) : 0;
    return CLAMP(json_int(logged(desk, desk->at), "hints"), 0, count);
}

void desk_show_hint(Desk *desk) {
    int shown = desk_hints_shown(desk);
    if (desk->exercise->hints[shown]) {
        log_notes(desk, json_pack("{s:i}", "hints", shown + 1));
    } else {
        desk_notify(desk, shown ? "That was the last hint. Press i to see them all."
                                : "This exercise has no hints.");
    }
}

static void run_tests(Desk *desk) {
    // The student may have made it a link into a folder of their own.
    g_autofree char *real = realpath(desk->file, NULL);
    g_autoptr(Handin) handin = handin_of_file(real ? real : desk->file);
    g_autoptr(GPtrArray) private = g_ptr_array_new();
    handin->owns = OWNS_FOLDER;
    Submission *submission = submission_read(handin, desk->exercise, private);
    g_ptr_array_add(desk->watched, g_strdup(desk->file));
    for (guint i = 0; i < submission->files->len; i++)
        g_ptr_array_add(desk->watched, g_strdup(submission->files->pdata[i]));
    timing_forget(&desk->timing, false);
    marks_unref(desk->running);
    desk->running = grader_start(desk->grader, desk->exercise, submission);
}

static bool is_unchanged(const Exercise *a, const Exercise *b) {
    const Origin *first = a->experiment->origin, *second = b->experiment->origin;
    return g_str_equal(a->experiment->text, b->experiment->text) &&
           g_str_equal(first->kernel_source, second->kernel_source) &&
           g_strcmp0(first->host_source, second->host_source) == 0;
}

void desk_reload(Desk *desk) {
    g_clear_error(&desk->trouble);
    g_ptr_array_set_size(desk->watched, 0);
    g_autoptr(Exercise) fresh =
        exercise_open(desk->paths->pdata[desk->at], desk->watched, &desk->trouble);
    // Most saves are of the student's file, and the plans and the last marks then stay.
    if (!fresh || !desk->exercise || !is_unchanged(fresh, desk->exercise)) {
        close_exercise(desk);
        if (!fresh || !workspace_prepare(fresh, &desk->trouble)) return;
        desk->exercise = g_steal_pointer(&fresh);
        desk->file = workspace_file(desk->exercise);
    }
    run_tests(desk);
}

void desk_turn_to(Desk *desk, int index) {
    close_exercise(desk);
    desk->at = index;
    desk->page = PAGE_TASK;
    desk->chosen = 0;
    desk_reload(desk);
}

const Mark *desk_mark(const Desk *desk) {
    bool has_it = desk->marks && desk->chosen < desk->marks->count;
    return has_it ? &desk->marks->marks[desk->chosen] : NULL;
}

Run *desk_run(const Desk *desk) {
    const Mark *mark = desk_mark(desk);
    return mark && !mark->test->hidden ? mark->run : NULL;
}

bool desk_passes(const Desk *desk) {
    return desk->marks && !desk->marks->error && !marks_first_failure(desk->marks);
}

// A slow kernel is worth timing, and a wrong one is not.
static bool is_right(const Marks *marks) {
    for (int i = 0; i < marks->count; i++) {
        if (marks->marks[i].cause && marks->marks[i].cause != CAUSE_EXPECT) return false;
    }
    return true;
}

static void take_marks(Desk *desk) {
    g_autoptr(Marks) earlier = desk->marks;
    Marks *marks = desk->marks = g_steal_pointer(&desk->running);
    const Mark *failure = marks_first_failure(marks);
    // Once all pass, the test that failed last stays, to show what the edit did.
    if (failure) desk->chosen = (int)(failure - marks->marks);
    run_unref(desk->before);
    desk->before =
        earlier && desk->chosen < earlier->count ? run_ref(earlier->marks[desk->chosen].run) : NULL;
    desk->aim = (Aim){0};
    desk->zoom = 0;
    if (marks->error) return;
    json_t *notes =
        json_pack("{s:f, s:f}", "score", marks->score, "max_score", desk->exercise->points);
    json_put_flag(notes, "done", !failure);
    log_notes(desk, notes);
    if (is_right(marks)) timing_start(&desk->timing, desk->exercise, desk->file);
}

void desk_advance(Desk *desk) {
    if (desk->running && desk->running->done) take_marks(desk);
    if (desk->exercise) timing_advance(&desk->timing, desk->exercise);
}
