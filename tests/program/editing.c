// The edit loop, and what the explorer keeps on disk.
#include "progress.h"
#include "support/screen.h"

#include <sys/wait.h>
#include <unistd.h>

#define RIGHT_ANSWER "(?s:.*)All 1,000 results match"
#define PROGRESS "state/warpwatch/progress.json"

TEST("screen", a_save_reloads_and_keeps_the_step_and_settings) {
    if (!need_worker()) return;
    const char *script = replace(small_script, "size = 1000,",
                                 "size = 1000, steps = { { text = 'One' }, { text = 'Two' } },");
    g_autoptr(Screen) screen = EXPLORE(write_file("add.lua", script));
    screen_wait(screen, RIGHT_ANSWER);
    screen_press(screen, RIGHT "+", "All 2,000 results match");
    write_file("add.lua", replace(script, "sum[i] =", "summ[i] ="));
    screen_wait(screen,
                "^ kernel +░(?s:.*)add.lua:6: .*summ.*\\n.* 6 │ if \\(i < n\\) summ\\[i\\]");
    write_file("add.lua", replace(script, "steps =", "stepz ="));
    screen_wait(screen, "did you mean steps");
    write_file("add.lua",
               replace(replace(script, "Two", "Deux"), "sum[i] = a[i] +", "sum[i] = a[i] -"));
    screen_wait(screen, "step 2 of 2(?s:.*)Deux(?s:.*)Wrong: .* of the 2,000");
}

TEST("screen", a_broken_script_can_be_mended_in_place) {
    if (!need_worker()) return;
    write_file("add.cu", "__global__ void add(int *sum, int n) { sum[0] = ; }");
    g_autoptr(Screen) screen = EXPLORE(write_file("add.lua", "return {"));
    screen_wait(screen, "add.lua:1: ");
    screen_type(screen, "t+zi\033");
    write_file("add.lua", "return { size = 1, kernel_file = 'add.cu' }");
    screen_wait(screen, "add.cu:1: ");
    write_file("add.cu", "__global__ void add(int *sum, int n) { sum[0] = 1; }");
    screen_wait(screen, "Not checked");
}

TEST("screen", a_hang_can_be_cancelled_and_overtaken) {
    if (!need_worker()) return;
    g_autoptr(Screen) screen =
        EXPLORE(in_source("tests/scripts/faults.lua"), "--set", "fault=hang", "--timeout", "3600");
    screen_wait(screen, "checking the kernel in the simulator, .* x cancels");
    screen_press(screen, "x", "Cancelled");
    screen_press(screen, "m", "x cancels");
    screen_press(screen, "-", "Failed: .*crashed");
    screen_press(screen, "-", "All 10,000 results match");
}

TEST("screen", a_lesson_is_edited_as_a_copy) {
    const char *shipped = read_file(in_source("experiments/01-vector-add.lua"));
    g_setenv("VISUAL", "sh \"my editor\"", true);
    write_file("my editor",
               "echo \"$1\" > place; sed -i 's/Where does the time go/My own/' \"$2\"");
    g_autoptr(Screen) screen = EXPLORE("vector-add");
    screen_wait(screen, "results match");
    screen_press(screen, "e", "\\(copy\\) My own.*recorded");
    g_assert_cmpstr(read_file("place"), ==, "+9\n");
    screen_press(screen, "u", "\\A 1 Where does the time go");
    screen_press(screen, "u", "\\(copy\\) My own");
    g_assert_cmpstr(read_file(in_source("experiments/01-vector-add.lua")), ==, shipped);
    assert_says(read_file("data/warpwatch/lessons/01-vector-add.lua"), "My own");
}

// The host function has the step's words too, and must not take the kernel's place.
TEST("screen", a_step_keeps_its_line_when_the_line_is_edited) {
    if (!need_worker()) return;
    g_setenv("VISUAL", "sh editor", true);
    write_file("editor",
               "sed -i 's/if (i < n) sum.i. = a.i. + b.i./\\n&@/; s/+ b.i.@/- b[i]/' \"$2\"");
    g_autoptr(Screen) screen = EXPLORE("vector-add");
    screen_wait(screen, "▸11 +if \\(i < n\\) sum\\[i\\] = a\\[i\\] \\+");
    screen_press(screen, "e", "(?s:(?=.*Wrong: ).*)▸12 +if \\(i < n\\) sum\\[i\\] = a\\[i\\] -");
    screen_press(screen, "u", "▸11 +if \\(i < n\\) sum\\[i\\] = a\\[i\\] \\+");
}

// An editor that reads a line, and like ed lives through a Ctrl-C.
static void use_line_editor(void) {
    g_setenv("VISUAL", "sh line-editor", true);
    write_file("line-editor", "trap 'echo interrupted' INT; echo editing\n"
                              "until read -r line; do :; done; echo \"$line\" > typed\n");
}

TEST("screen", ctrl_c_in_the_editor_reaches_the_editor_alone) {
    use_line_editor();
    g_autoptr(Screen) screen = EXPLORE("vector-add");
    screen_wait(screen, "results match");
    screen_press(screen, "e", "^editing");
    screen_press(screen, "\003", "interrupted");
    screen_press(screen, "hello\r", "Press u to return");
    g_assert_cmpstr(read_file("typed"), ==, "hello\n");
    screen_press(screen, "t", "transfers OFF");
}

TEST("screen", ctrl_c_that_ends_the_editor_is_no_failure) {
    g_setenv("VISUAL", "sh -c 'echo editing; exec cat'", true);
    g_autoptr(Screen) screen = EXPLORE("vector-add");
    screen_wait(screen, "results match");
    screen_press(screen, "e", "^editing");
    screen_press(screen, "\003", "Press u to return");
}

TEST("screen", ctrl_z_in_the_editor_and_fg_leave_the_keys_working) {
    use_line_editor();
    g_autoptr(Screen) screen = screen_start(
        80, 24, 0, (const char *const[]){"env", "PS1=ready>", "HISTFILE=", "bash", "--norc", NULL});
    screen_press(screen, text_of("'%s' vector-add\r", in_build("warpwatch")), "results match");
    screen_press(screen, "e", "^editing");
    screen_press(screen, "\032", "Stopped(?s:.*)ready>");
    screen_press(screen, "fg\r", "ready>fg\\n.*vector-add");
    screen_press(screen, "hello\r", "Press u to return");
    g_assert_cmpstr(read_file("typed"), ==, "hello\n");
    screen_press(screen, "t", "transfers OFF");
    screen_press(screen, "q", "ready>");
    g_assert_cmpint(screen_end(screen, "exit\r"), ==, 0);
}

static void visit(const char *keys, const char *pattern) {
    g_autoptr(Screen) screen = EXPLORE("--source", "recording");
    screen_wait(screen, "\\? help");
    screen_press(screen, keys, pattern);
}

TEST("screen", the_explorer_resumes_and_reports_what_was_visited) {
    visit(RIGHT "1s", "You said(?s:.*)sync OFF");
    visit("o", "step 2 of 7(?s:.*)✓ You said: hardly at all(?s:.*)Wrote warpwatch-report.html");
    const char *page = read_file("warpwatch-report.html");
    assert_says(
        page,
        "Step 1(?s:.*)Predicted: hardly at all. Measured: hardly at all. ✓(?s:.*)With sync off");
    assert_lacks(page, "Step 3");
    assert_outcome(WARPWATCH("report", "vector-add"), 0,
                   "win now\\?(?s:.*)No prediction was made\\. Measured: no");
    visit("o", "Wrote warpwatch-report-2.html");
}

TEST("screen", two_explorers_keep_each_others_progress) {
    g_autoptr(Screen) first = EXPLORE("matmul"), second = EXPLORE("cache");
    screen_wait(first, "\\? help");
    screen_wait(second, "\\? help");
    g_assert_cmpint(screen_end(first, "q") + screen_end(second, RIGHT "q"), ==, 0);
    assert_says(read_file(PROGRESS), "\"cache\".*\"matmul\"");
}

TEST("screen", two_explorers_on_one_lesson_keep_each_others_steps_and_answers) {
    g_autoptr(Screen) first = EXPLORE("vector-add", "--step", "2");
    g_autoptr(Screen) second = EXPLORE("vector-add", "--step", "2");
    screen_wait(first, "Predict");
    screen_wait(second, "Predict");
    screen_press(first, "3", "You said.*Measured");
    screen_press(first, RIGHT, "step 3 of");
    screen_press(second, "s" LEFT, "step 1 of");
    g_assert_cmpint(screen_end(first, "q") + screen_end(second, "q"), ==, 0);
    assert_says(read_file(PROGRESS),
                "\"1\": ?{}, ?\"2\": ?{\"answer\": ?1, ?\"changes\": ?{\"sync\": ?false}, ?"
                "\"choice\": ?3}, ?\"3\"");
}

TEST("screen", saves_at_one_moment_all_reach_the_file) {
    enum { WRITERS = 6, STEPS = 10 };
    for (int writer = 0; writer < WRITERS; writer++) {
        if (fork() != 0) continue;
        char *notice = NULL;
        Progress *progress = progress_open(&notice);
        for (int step = writer * STEPS; step < (writer + 1) * STEPS; step++) {
            progress_visit(progress, "/lesson.lua", step, WRITERS * STEPS, NULL);
            // On a busy machine the wait for the lock may run out.
            for (int tries = 0; tries < 30 && !progress_save(progress, NULL);) tries++;
        }
        _exit(0);
    }
    for (int writer = 0; writer < WRITERS; writer++) wait(NULL);
    g_autofree char *notice = NULL;
    g_autoptr(Progress) progress = progress_open(&notice);
    for (int step = 0; step < WRITERS * STEPS; step++)
        g_assert_nonnull(progress_step(progress, "/lesson.lua", step));
}

TEST("screen", damaged_progress_is_set_aside_and_a_later_format_left_alone) {
    for (int i = 0; i < 2; i++) {
        write_file(PROGRESS, text_of("{\"broken %d", i));
        visit("", "progress file was damaged");
    }
    g_assert_cmpstr(read_file(PROGRESS ".damaged"), ==, "{\"broken 0");
    g_assert_cmpstr(read_file(PROGRESS ".damaged-2"), ==, "{\"broken 1");
    write_file(PROGRESS, "{\"warpwatch_progress\": 2}");
    visit("", "Progress (will not be|was not) saved");
    g_assert_cmpstr(read_file(PROGRESS), ==, "{\"warpwatch_progress\": 2}");
}

// A limit on the size of files kills the writer in mid-write. With that signal ignored, it acts as
// a full disk does.
TEST("screen", progress_outlives_a_killed_write_and_a_full_disk) {
    visit(RIGHT "1", "You said");
    const char *stored = read_file(PROGRESS);
    for (int full = 0; full < 2; full++) {
        const char *command = text_of("%s exec prlimit --fsize=40 \"$0\" --source recording",
                                      full ? "trap '' XFSZ;" : "");
        g_autoptr(Screen) screen = screen_start(
            80, 24, 0, (const char *const[]){"sh", "-c", command, in_build("warpwatch"), NULL});
        if (full) screen_wait(screen, "Progress was not saved");
        g_assert_cmpint(screen_end(screen, full ? "q" : ""), ==, full ? 0 : 128 + SIGXFSZ);
        g_assert_cmpstr(read_file(PROGRESS), ==, stored);
    }
}
