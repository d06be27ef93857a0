// The shipped lessons.
#include "course.h"

#include "explain/bars.h"

#include "client/playback.h"
#include "course/coverage.h"
#include "course/study.h"
#include "support/screen.h"
#include "views/excerpt.h"

static GPtrArray *lessons(void) {
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)experiment_unref);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_assert_true(course_find(in_source("experiments"), paths, NULL));
    for (guint i = 0; i < paths->len; i++)
        g_ptr_array_add(all, experiment_open(paths->pdata[i], NULL, NULL));
    g_assert_cmpint(all->len, ==, 27);
    return all;
}

TEST("course", every_claim_holds_against_the_recordings) {
    // A goal that is met by an edit needs the worker, to try that edit.
    if (!need_worker()) return;
    assert_outcome(WARPWATCH("check", "--source", "recording", "--strict"), 0,
                   " 0 failed, 0 skipped");
}

static void lengthen(Times *times, int watch, double ms) {
    for (Column column = 0; column < COLUMN_COUNT; column++) {
        for (int i = 0; i < times_count(times, column, watch); i++)
            g_array_index(times->samples_ns[column][watch], gint64, i) += (gint64)(ms * 1e6);
    }
}

// Makes a run's pageable copies half as long again, in memory, as a host's other work can.
static bool slow_copies(Run *run) {
    if (!run || run->plan->pinned) return false;
    bool slowed = false;
    for (int i = 0; i < 2; i++) {
        int copy = i ? WATCH_COPY_OUT : WATCH_COPY_IN;
        // With streams, a copy has no stopwatch of its own.
        Stats usual = times_stats(&run->times, COLUMN_STOPWATCH, copy);
        if (!usual.count) usual = times_stats(&run->times, COLUMN_BUSY, copy);
        if (!usual.count) continue;
        lengthen(&run->times, copy, usual.median_ms / 2);
        lengthen(&run->times, WATCH_TOTAL, usual.median_ms / 2);
        slowed = true;
    }
    return slowed;
}

// Slows the step's own run, or else the one that it compares with. False if that has no such copy.
static bool assert_outlasts_slow_copies(Dispatcher *dispatcher, Experiment *lesson, int n,
                                        bool own) {
    g_auto(Bench) bench = bench_start(dispatcher, lesson, SOURCE_RECORDING);
    g_autoptr(Sweep) sweep = NULL;
    Evidence evidence;
    g_assert_true(study_step(lesson, &lesson->steps[n], bench_find, &bench, &evidence, &sweep));
    int answer = claim_answer(&evidence, NULL);
    if (!slow_copies((Run *)(own ? evidence.run : evidence.before))) return false;
    g_autofree char *why = NULL;
    if (claim_expectation(&evidence, &why) != CLAIM_HOLDS ||
        claim_answer(&evidence, NULL) != answer)
        g_error("%s, step %d: its claim or answer rests on steady copies", lesson->name, n + 1);
    return true;
}

TEST("course", no_claim_or_answer_rests_on_steady_copies) {
    g_autoptr(GPtrArray) all = lessons();
    g_autoptr(Dispatcher) dispatcher = dispatcher_new((DispatcherOptions){0});
    int own = 0, before = 0;
    for (guint i = 0; i < all->len; i++) {
        Experiment *lesson = all->pdata[i];
        for (int n = 0; n < lesson->step_count; n++) {
            own += assert_outlasts_slow_copies(dispatcher, lesson, n, true);
            before += assert_outlasts_slow_copies(dispatcher, lesson, n, false);
        }
    }
    g_assert_true(own > 0 && before > 0);
}

TEST("course", every_step_neighbour_and_combination_is_recorded) {
    g_autoptr(GPtrArray) all = lessons();
    g_autoptr(Dispatcher) dispatcher = dispatcher_new((DispatcherOptions){0});
    gint64 bytes = 0;
    for (guint i = 0; i < all->len; i++) {
        Experiment *lesson = all->pdata[i];
        bytes += (gint64)strlen(read_file(keep(playback_path(lesson))));
        for (Cover cover = 0; cover < COVER_COUNT; cover++) {
            g_autoptr(GPtrArray) list = coverage_settings(lesson, cover);
            for (size_t k = 0; k < list->len; k++) {
                g_autoptr(Run) run = dispatcher_run(dispatcher, lesson, list->pdata[k],
                                                    SOURCE_RECORDING, GOAL_MEASURE | GOAL_ASSEMBLY);
                if (run->error)
                    g_error("%s: %s", run->error->message,
                            settings_describe(run->settings, lesson->defaults));
                g_assert_true(run->assembly.kernel_count > 0);
                g_assert_true(run->times.trace.calls || !bars_has(run, WATCH_TOTAL));
            }
        }
    }
    g_assert_cmpint(bytes, <=, 5000000);
}

TEST("course", lessons_have_the_shape_of_lessons) {
    g_autoptr(GPtrArray) all = lessons();
    for (guint i = 0; i < all->len; i++) {
        const Experiment *lesson = all->pdata[i];
        bool asks = false;
        g_assert_true(lesson->step_count >= 3 && lesson->step_count <= 7);
        for (const Step *step = lesson->steps; step < lesson->steps + lesson->step_count; step++) {
            g_assert_true(step->has_claim && step->has_answer == (step->question != NULL));
            assert_lacks(text_of("%s %s", step->prompt, step->text), "\\d( ?(ns|µs|ms|GB/s)|×)");
            asks |= step->has_answer;
        }
        const Step *last = &lesson->steps[lesson->step_count - 1];
        g_assert_true(asks && last->has_goal && last->solution);
    }
}

TEST("course", every_kernel_is_right_on_the_cpu) {
    if (!need_worker()) return;
    g_autoptr(GPtrArray) all = lessons();
    for (guint i = 0; i < all->len; i++) {
        const Experiment *lesson = all->pdata[i];
        // Neither size fills its last block. The smaller is for work that grows faster than the
        // size does.
        const char *size =
            says(lesson->name, "matmul|transpose|small-grid|roofline") ? "size=50" : "size=4100";
        // The kernels of bad-memory are meant to go wrong at such a size.
        if (!experiment_knob(lesson, "size") || g_str_equal(lesson->name, "bad-memory")) continue;
        assert_outcome(WARPWATCH("check", lesson->path, "--source", "cpu", "--set", size), 0,
                       " 0 failed");
    }
}

TEST("course", every_line_that_a_step_names_is_found) {
    g_autoptr(GPtrArray) all = lessons();
    g_autoptr(Dispatcher) dispatcher = dispatcher_new((DispatcherOptions){0});
    for (guint i = 0; i < all->len; i++) {
        Experiment *lesson = all->pdata[i];
        int shown = 0;
        for (int n = 0; n < lesson->step_count; n++) {
            const Step *step = &lesson->steps[n];
            g_autoptr(Run) run =
                dispatcher_run(dispatcher, lesson, step->settings, SOURCE_RECORDING, GOAL_MEASURE);
            g_autofree char *line = excerpt_line(run, step->cue);
            if (cue_is_set(step->cue) && !line)
                g_error("%s, step %d: no such line", lesson->name, n + 1);
            shown += line != NULL;
        }
        g_assert_cmpint(shown, >, 0);
    }
}

TEST("course", a_solved_step_keeps_its_text_and_its_line) {
    g_autoptr(GPtrArray) all = lessons();
    g_autoptr(Dispatcher) dispatcher = dispatcher_new((DispatcherOptions){0});
    int rewritten = 0;
    for (guint i = 0; i < all->len; i++) {
        Experiment *lesson = all->pdata[i];
        const Step *step = &lesson->steps[lesson->step_count - 1];
        if (!step->edit_from) continue;
        // Its text describes the start, and a figure in it would follow the edit.
        g_assert_false(says(step->text, "\\{[a-z]"));
        if (!cue_is_set(step->cue)) continue;
        g_autoptr(GString) text = g_string_new(lesson->text);
        g_string_replace(text, step->edit_from, step->edit_to, 1);
        g_autoptr(Experiment) solved = experiment_open_text(lesson->path, text->str, NULL);
        g_autoptr(Run) before =
            dispatcher_run(dispatcher, lesson, step->settings, SOURCE_RECORDING, GOAL_MEASURE),
                       after = dispatcher_run(dispatcher, solved, step->settings, SOURCE_RECORDING,
                                              GOAL_MEASURE);
        g_autofree char *old = excerpt_line(before, step->cue);
        g_autofree char *new =
            excerpt_line(after, excerpt_follow(after, step->cue, lesson->origin));
        g_autoptr(GString) expected = g_string_new(old);
        g_string_replace(expected, step->edit_from, step->edit_to, 1);
        g_assert_cmpstr(new, ==, expected->str);
        rewritten += step->cue.words && !strstr(new, step->cue.words);
    }
    g_assert_cmpint(rewritten, >, 0);
}

// The first step of the course to use each term is the one that says what it means.
TEST("course", terms_are_defined_before_they_are_used) {
    static const char *const terms[][2] = {
        {"host", "The CPU, or host"},
        {"kernel", "function, its kernel"},
        {"thread", "runs in many threads at once"},
        {"pinned", "gives pinned memory, which"},
        {"launch", "is called a launch"},
        {"block", "blocks, each a group of threads"},
        {"grid", "a grid of blocks"},
        {"thread index", "That sum is the thread index"},
        {"warp", "in warps of 32 threads"},
        {"lane", "are called lanes"},
        {"event", "events are marks"},
        {"pageable", "is called pageable"},
        {"race", "are lost: a race"},
        {"divergence", "That is divergence"},
        {"sector", "sectors of 32 bytes"},
        {"coalesce", "4 sectors: the accesses coalesce"},
        {"shared memory", "Shared memory is a small, fast store"},
        {"stride", "its neighbour: a stride of 1"},
        {"bank", "has 32 banks"},
        {"wavefront", "is called a wavefront"},
        {"stream", "A stream is a queue"},
        {"cache", "lies a cache, called L2, which keeps"},
        {"register", "a register, the fastest storage"},
        {"atomic", "An atomic add lets one thread at a time"},
        {"barrier", "a barrier, __syncthreads\\(\\), where"},
        {"global memory", "is called global memory"},
        {"out of bounds", "is called out of bounds"},
        {"multiprocessor", "Each holds several blocks"},
        {"occupancy", "is the occupancy"},
        {"local memory", "local memory. It is private"},
        {"bandwidth", ": its bandwidth"},
    };
    g_autoptr(GPtrArray) all = lessons();
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        const Experiment *lesson = all->pdata[i];
        for (int n = 0; n < lesson->step_count; n++) {
            const Step *step = &lesson->steps[n];
            g_ptr_array_add(texts, (char *)text_of("%s %s", step->prompt, step->text));
        }
    }
    for (size_t term = 0; term < G_N_ELEMENTS(terms); term++) {
        guint first = 0;
        const char *use = text_of("(?i)(?<![{\\w])%s", terms[term][0]);
        while (first + 1 < texts->len && !says(texts->pdata[first], use)) first++;
        assert_says(texts->pdata[first], terms[term][1]);
    }
}

TEST("screen", a_goal_is_met_by_keys_with_no_gpu) {
    g_autoptr(Screen) screen = EXPLORE("bank-conflicts", "--step", "6", "--source", "recording");
    screen_wait(screen, "Your turn(?s:.*)Not yet");
    screen_press(screen, "+++", "✓ Done(?s:.*)stride 33");
    screen_press(screen, "r", "Not yet(?s:.*)stride 2");
}

TEST("screen", the_roofline_has_a_tab_only_where_there_is_one) {
    g_autoptr(Screen) roofline = EXPLORE("roofline", "--step", "3", "--source", "recording");
    screen_wait(roofline,
                "\\[Roofline\\](?s:.*)scale +\\d+%(?s:.*)cuBLAS +\\d+%(?s:.*)Measured limits");
    g_autoptr(Screen) other = EXPLORE("matmul", "--source", "recording");
    assert_lacks(screen_wait(other, "results match"), "Roofline");
}

TEST("screen", a_recorded_program_has_its_margin_from_any_folder) {
    g_autoptr(Screen) screen = EXPLORE("your-own-program", "--source", "recording");
    screen_wait(screen, "in call +GPU busy(?s:.*)smooth<<<.* 1 +[\\d.]+ µs +[\\d.]+ µs");
    screen_press(screen, "\t\t", "\\[Warp\\](?s:.*)float sum = 0(?s:.*)sectors");
}

TEST("screen", a_cued_line_with_no_code_leaves_the_picture_to_the_next) {
    g_autoptr(Screen) screen = EXPLORE("coalescing", "--step", "2", "--source", "recording");
    screen_resize(screen, 160, 44);
    screen_press(screen, " ", "Block 0, warp 0 loads in: 32 sectors");
}
