// The files that released versions wrote or shipped still open, and mean the same.
#include "client/recording/recording.h"
#include "course.h"
#include "support/screen.h"

TEST("released", frozen_files_are_unchanged) {
    assert_outcome(RUN("sh", "-c", "cd \"$0\" && sha256sum --check --quiet fixtures/SHA256SUMS",
                       in_source("tests")),
                   0, "\\A\\z");
}

TEST("released", format_1_recordings_open) {
    assert_outcome(
        WARPWATCH("check", in_source("tests/fixtures/format-1"), "--source", "recording"), 0,
        "18 passed, 0 failed, 0 skipped");
    assert_outcome(WARPWATCH("run", in_source("tests/fixtures/format-1/warm-up.lua")), 0,
                   "recorded 2026-12-25(?s:.*)^printf .* 7.30 ms +864 ns");
}

TEST("released", a_recording_of_format_1_is_added_to_and_keeps_its_lines) {
    const char *old = read_file(in_source("tests/fixtures/format-1/recordings/warm-up.jsonl"));
    const char *path = write_file("recordings/19-races.jsonl", old);
    g_autoptr(Recording) recording = recording_open(path, NULL);
    g_autoptr(Run) run = recorded_run("races", "");
    g_assert_nonnull(run->inspection);
    recording_add(recording, run);
    g_assert_true(recording_save(recording, NULL));
    const char *saved = read_file(path);
    assert_says(saved, "\\A.*\"warpwatch_recording\":2}$");
    assert_says(saved, "^{\"date\":\"[-0-9]+\",\"inspection\":.*},\"work\":\"1-\\w+\"}$");
    g_auto(GStrv) lines = g_strsplit(old, "\n", -1);
    for (char **line = lines + 1; *line; line++) g_assert_nonnull(strstr(saved, *line));
    write_file("19-races.lua", read_file(in_source("experiments/19-races.lua")));
    assert_says(WARPWATCH("run", "19-races.lua", "--source", "recording", "--json", NO_WORKER).out,
                "\"blocks_searched\": [1-9]");
}

TEST("released", format_1_progress_opens) {
    write_file("state/warpwatch/progress.json",
               read_file(in_source("tests/fixtures/format-1/progress.json")));
    g_autoptr(Screen) screen = EXPLORE("--source", "recording");
    screen_wait(screen,
                "^ 3 The kernel that costs nothing .* step 2 of (?s:.*)You said: the kernel's");
    screen_press(screen, "l",
                 "vector-add .* ✓ done +2/2 right.*\\n.*\\n.*forgot-to-wait .* 2 of 6 +0/1 right");
    assert_outcome(WARPWATCH("report"), 0, "With sync off");
}

TEST("released", the_released_course_passes_on_its_own_recordings) {
    assert_outcome(WARPWATCH("check", in_source("tests/fixtures/release-1"), "--source",
                             "recording", NO_WORKER),
                   0, " 0 failed, 0 skipped");
}

TEST("released", no_released_lesson_is_accused_by_a_live_inspection) {
    if (!need_worker()) return;
    g_autoptr(GPtrArray) lessons = g_ptr_array_new_with_free_func(g_free);
    g_assert_true(course_find(in_source("tests/fixtures/release-1"), lessons, NULL));
    for (guint i = 0; i < lessons->len; i++) {
        assert_outcome(WARPWATCH("run", lessons->pdata[i], "--source", "recording", "--json"), 0,
                       "\"blocks_searched\": [1-9]");
    }
}

static void assert_finds(const json_t *findings, const char *id, const char *name) {
    for (size_t i = 0; i < json_array_size(findings); i++) {
        if (g_str_equal(json_text(json_array_get(findings, i), "id"), id)) return;
    }
    g_error("%s has lost %s", name, id);
}

// Release 1.1 let its divergent barrier pass two tests, since the numbers matched by luck.
#define GRADED_ANEW "experiments/exercises/starters/block-max.cu"

// Later releases may add members and findings, and must keep these. Prose is for people, and may be
// reworded.
static void assert_keeps(const json_t *now, const json_t *then, const char *name) {
    static const char *const prose[] = {"reason", "message", "text", NULL};
    const char *key;
    size_t index;
    json_t *member;
    if (g_strcmp0(json_text(then, "file"), GRADED_ANEW) == 0) {
        const json_t *first = json_array_get(json_object_get(now, "tests"), 0);
        g_assert_cmpstr(json_text(first, "cause"), ==, "divergent-barrier");
    } else if (g_str_has_suffix(name, ".findings")) {
        json_array_foreach (then, index, member) assert_finds(now, json_text(member, "id"), name);
    } else if (json_is_object(then)) {
        json_object_foreach ((json_t *)then, key, member) {
            g_autofree char *inner = g_strdup_printf("%s.%s", name, key);
            if (g_strv_contains(prose, key) && json_text(now, key)) continue;
            assert_keeps(json_object_get(now, key), member, inner);
        }
    } else if (json_array_size(then) && json_array_size(now) == json_array_size(then)) {
        json_array_foreach (then, index, member)
            assert_keeps(json_array_get(now, index), member, text_of("%s[%zu]", name, index));
    } else if (!json_equal(now, then)) {
        g_error("%s was %s, and is %s", name, json_line(then), now ? json_line(now) : "gone");
    }
}

// Each line holds a lesson, a step and what that release's `run --json` printed for it.
TEST("released", every_released_step_gives_the_same_result) {
    g_auto(GStrv) lines =
        g_strsplit(read_file(in_source("tests/fixtures/release-1/results.jsonl")), "\n", -1);
    g_assert_cmpuint(g_strv_length(lines), ==, 80 + 1);
    for (char **line = lines; **line; line++) {
        g_autoptr(json_t) entry = json_loads(*line, 0, NULL);
        const char *script =
            in_source(text_of("tests/fixtures/release-1/%s", json_text(entry, "script")));
        const char *step = text_of("%d", json_int(entry, "step"));
        Outcome now =
            WARPWATCH("run", script, "--step", step, "--source", "recording", "--json", NO_WORKER);
        g_assert_cmpint(now.status, ==, json_int(entry, "status"));
        assert_keeps(now.json, json_object_get(entry, "printed"),
                     text_of("%s step %s", json_text(entry, "script"), step));
    }
}

// Its results name their files from this folder.
static void copy_release_1_1(void) {
    assert_outcome(RUN("cp", "-r", in_source("tests/fixtures/release-1.1/."), "."), 0, "");
}

// Each line holds a command's arguments, with the status and the JSON that release 1.1 gave.
static void assert_commands_repeat(const char *path, guint count) {
    copy_release_1_1();
    g_auto(GStrv) lines = g_strsplit(read_file(path), "\n", -1);
    g_assert_cmpuint(g_strv_length(lines), ==, count + 1);
    for (char **line = lines; **line; line++) {
        g_autoptr(json_t) entry = json_loads(*line, 0, NULL);
        json_t *arguments = json_object_get(entry, "arguments");
        json_array_insert_new(arguments, 0, json_string(in_build("warpwatch")));
        g_auto(GStrv) command = json_to_strv(arguments);
        Outcome now = run_program((const char *const *)command);
        assert_outcome(now, json_int(entry, "status"), "");
        assert_keeps(now.json, json_object_get(entry, "printed"),
                     keep(g_strjoinv(" ", command + 1)));
    }
}

TEST("released", the_recordings_of_1_1_give_the_same_results_counts_and_sweeps) {
    assert_commands_repeat("results.jsonl", 181);
}

TEST("released", the_exercises_of_1_1_give_the_same_grades) {
    if (need_worker()) assert_commands_repeat("grades.jsonl", 21);
}

TEST("released", the_course_of_1_1_passes_on_its_own_recordings) {
    assert_outcome(WARPWATCH("check", in_source("tests/fixtures/release-1.1/experiments"),
                             "--source", "recording", NO_WORKER),
                   0, "^321 passed, 0 failed");
}

TEST("released", what_new_and_handout_wrote_in_1_1_still_runs) {
    if (!need_worker()) return;
    copy_release_1_1();
    assert_outcome(WARPWATCH("run", "new/starter.lua"), 0, "results match");
    assert_outcome(WARPWATCH("inspect", "new/around.lua"), 0, "twice(?s:.*)sectors");
    assert_outcome(WARPWATCH("check", "new/lab.lua"), 0, " 0 failed");
    assert_outcome(WARPWATCH("grade", "new/handout/lab.lua", "new/solutions/lab.cu", "--csv"), 0,
                   "lab.cu,3,3,");
}

TEST("released", the_progress_of_1_1_opens_with_its_lessons_and_exercises) {
    write_file("state/warpwatch/progress.json",
               read_file(in_source("tests/fixtures/release-1.1/progress.json")));
    assert_outcome(WARPWATCH("report"), 0, "Right by luck(?s:.*)Predicted: (?s:.*)With sync off");
    g_autoptr(Screen) lesson = EXPLORE("races", "--source", "recording");
    screen_wait(lesson, "Right by luck .* step 3 of 5");
    g_assert_cmpint(screen_end(lesson, "qq"), ==, 0);
    if (!need_worker()) return;
    g_autoptr(Screen) exercises = EXPLORE("exercises");
    screen_wait(exercises, "2 The last block");
    screen_press(exercises, "l", "✓  1 One thread for each element +5 of 5");
}
