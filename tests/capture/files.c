// A program's files are those of one plain run for each run that was asked for.
#include "capture/results.h"
#include "support/screen.h"

#include <glib/gstdio.h>
#include <signal.h>

static const char *set_up(void) {
    g_mkdir("far", 0700);
    g_setenv("TMPDIR", keep(g_canonicalize_filename("far", NULL)), true);
    write_file("count.txt", "0\n");
    write_file("stale.txt", "");
    return write_file("writer.cu", read_file(sample_program("writer.cu")));
}

static void assert_untouched(void) {
    g_assert_cmpstr(read_file("count.txt"), ==, "0\n");
    g_assert_cmpstr(RUN("ls", "-d", "stale.txt", "made", "log.txt", "shell.txt", "far/far.txt").out,
                    ==, "stale.txt\n");
}

// The first run counts up by one, and each later one by two.
static void assert_runs(int runs) {
    g_assert_cmpstr(read_file("count.txt"), ==, text_of("%d\n", 2 * runs - 1));
    assert_says(read_file("log.txt"), text_of("\\A(\\d+ on .*\n){%d}\\z", runs));
    assert_says(read_file("shell.txt"), text_of("\\A(shell\n){%d}\\z", runs));
    assert_says(read_file("far/far.txt"), text_of("\\A(far\n){%d}\\z", runs));
    g_assert_cmpstr(RUN("ls", "made", "stale.txt").out, ==, "made:\nmapped\n");
    g_assert_cmpstr(read_file("made/mapped"), ==, "m\n");
}

static const char *not_kept(Outcome outcome) {
    return json_text(program_member(outcome, "files"), "not_kept");
}

TEST_ON_BOTH("capture-files", each_run_writes_once) {
    Outcome outcome = WARPWATCH("run", set_up(), "--json");
    assert_outcome(outcome, 0,
                   "\"written\": \\[\\s+\"count.txt\",\\s+\"made/\",\\s+\"made/mapped\"");
    assert_says(outcome.out, "\"removed\": \\[\\s+\"stale.txt\"\\s+\\]");
    g_assert_null(not_kept(outcome));
    assert_runs(1);
    // The repeats saw no folder either, or they would have made two launches.
    assert_says(outcome.out, "\"launches\": 1,");
    assert_lacks(outcome.out, "\"launches\": 2,");
    assert_outcome(WARPWATCH("run", "writer.cu"), 0, "It wrote count.txt, made/mapped, ");
    assert_runs(2);
    assert_outcome(WARPWATCH("run", "writer.cu", "--html"), 0, "It wrote count.txt, made/mapped, ");
    assert_outcome(WARPWATCH("inspect", "writer.cu"), 0, "next");
    assert_outcome(WARPWATCH("report", "writer.cu", "-o", "report.html"), 0, "");
    assert_runs(3);
}

TEST_ON_BOTH("capture-files", a_run_that_is_cut_short_changes_nothing) {
    Outcome outcome = WARPWATCH("run", set_up(), "--timeout", "2", "--json", "--", "hang");
    assert_says(not_kept(outcome), "stopped before its end");
    assert_says(json_text(finding_at(outcome, "files-not-kept", 0), "text"),
                "^It wrote count.txt, but that was not kept");
    assert_untouched();
}

TEST("capture-files", a_sampled_run_changes_nothing) {
    if (!need_worker()) return;
    Outcome outcome = WARPWATCH("run", set_up(), "--json", "--", "large");
    assert_says(not_kept(outcome), "did not compute all of its data");
    assert_untouched();
}

TEST("capture-files", a_crash_and_a_background_job_are_part_of_a_plain_run) {
    if (!need_worker()) return;
    assert_outcome(WARPWATCH("run", set_up(), "--", "crash"), 1, "It wrote count.txt");
    assert_runs(1);
    assert_outcome(WARPWATCH("run", "writer.cu", "--", "later"), 0, "It wrote count.txt");
    g_assert_cmpstr(read_file("later.txt"), ==, "later\n");
    assert_no_process_is_left();
}

TEST("capture-files", turning_the_guard_off_is_never_silent) {
    if (!need_worker()) return;
    g_setenv("WARPWATCH_UNCONTAINED", "1", true);
    Outcome outcome = WARPWATCH("run", set_up(), "--json");
    g_unsetenv("WARPWATCH_UNCONTAINED");
    assert_says(json_text(finding_at(outcome, "contained", 0), "text"), "UNCONTAINED is set");
    assert_runs(1);
}

// Until it runs, or until it has gone.
static void wait_for_program(Screen *screen, bool to_run) {
    if (to_run) screen_wait(screen, "running the program");
    for (bool runs = !to_run; runs != to_run; screen_read(screen, 20)) {
        g_autoptr(GArray) programs = own_processes("^warpwatch-progr");
        runs = programs->len > 0;
    }
}

TEST_ON_BOTH("capture-files", the_explorer_writes_only_for_a_save_or_m) {
    const char *program = read_file(set_up());
    write_file("hold", "");
    g_autoptr(Screen) screen = EXPLORE("writer.cu", "--timeout", "600");
    wait_for_program(screen, true);
    g_assert_true(text_overwrite("writer.cu", text_of("%s// Saved.\n", program)));
    screen_wait(screen, "building with nvcc");
    assert_untouched();
    g_unlink("hold");
    screen_wait(screen, "It wrote count.txt, made/, (?s:.*)" SETTLED);
    assert_runs(1);

    screen_press(screen, "t", "\\[t\\] transfers OFF");
    screen_wait(screen, SETTLED);
    screen_press(screen, "M", "lately|continuous");
    for (int i = 0; i < 30; i++) screen_read(screen, 100);
    screen_type(screen, "M");
    assert_runs(1);

    screen_press(screen, "m", "It wrote count.txt, made/mapped, (?s:.*)" SETTLED);
    g_assert_cmpint(screen_end(screen, "q"), ==, 0);
    assert_runs(2);
    assert_no_process_is_left();
}

TEST_ON_BOTH("capture-files", a_suspended_run_is_made_again_and_writes_once) {
    if (!need_program("bash")) return;
    set_up();
    write_file("hold", "");
    g_autoptr(Screen) screen = screen_start(
        80, 24, 0, (const char *const[]){"env", "PS1=ready>", "HISTFILE=", "bash", "--norc", NULL});
    screen_type(screen, text_of("'%s' writer.cu --timeout 600\r", in_build("warpwatch")));
    wait_for_program(screen, true);
    screen_press(screen, "\032", "Stopped(?s:.*)ready>");
    wait_for_program(screen, false);
    assert_untouched();
    g_unlink("hold");
    screen_press(screen, "fg\r", "It wrote count.txt, made/, (?s:.*)" SETTLED);
    screen_press(screen, "q", "ready>");
    g_assert_cmpint(screen_end(screen, "exit\r"), ==, 0);
    assert_runs(1);
}
