// --via, with small scripts for the hop. tests/system has real ssh and Slurm.
#include "support/screen.h"

#define VIA(hop)                                                                                   \
    "--via", text_of("sh %s", write_file("hop", hop)), "--worker", in_build("warpwatch-worker")

TEST("remote", a_banner_is_skipped_and_files_travel) {
    if (!need_worker()) return;
    assert_outcome(RUN("cp", "-r", in_source("tests/scripts"), "scripts"), 0, "");
    const char *hop = "echo 'Welcome to {the lab}'; printf 'no line feed'; cd /; exec \"$@\"";
    assert_outcome(WARPWATCH("run", "scripts/input-file.lua", VIA(hop)), 0, "All 25 results match");
    assert_outcome(WARPWATCH("run", "scripts/handout.lua", VIA(hop)), 0,
                   "All 30,000 results match");
}

TEST("remote", a_failed_hop_is_explained_in_its_own_words) {
    assert_outcome(
        WARPWATCH("run", "vector-add", VIA("echo 'Permission denied (publickey).' >&2; exit 255")),
        2, "did not start: Permission denied");
    assert_outcome(WARPWATCH("run", "vector-add", "--via", "no-such-command"), 2,
                   "no-such-command");
    assert_outcome(WARPWATCH("run", "vector-add",
                             VIA("echo '{\"warpwatch\": 99, \"version\": \"9.0\"}'; cat")),
                   2, "version 9.0 with protocol 99.*same at both ends");
    g_setenv("WARPWATCH_VIA", "sh -c 'echo \"$0: not found\" >&2'", true);
    assert_outcome(WARPWATCH("run", "vector-add"), 2, "did not start: warpwatch-worker: not found");
}

TEST("remote", prompts_and_queues_come_before_curses) {
    if (!need_worker()) return;
    g_autoptr(Screen) screen =
        EXPLORE(write_file("add.lua", small_script),
                VIA("echo 'job 7 queued' >&2; printf 'Password: ' >/dev/tty; read "
                    "-r word </dev/tty; [ \"$word\" = quest ] && exec \"$@\""));
    screen_wait(screen, "Password:");
    screen_wait(screen, "job 7 queued");
    assert_lacks(screen->bytes->str, "\\[\\?1049h");
    screen_press(screen, "quest\r", "All 1,000 results match");
}

TEST("remote", a_fault_needs_no_new_connection_and_a_drop_leaves_nothing) {
    if (!need_worker()) return;
    g_autoptr(Screen) screen =
        EXPLORE(in_source("tests/scripts/faults.lua"), "--set", "fault=pointer", "--timeout",
                "3600", VIA("echo x >>hops; exec \"$@\""));
    screen_wait(screen, "Failed");
    screen_press(screen, "-", "results match");
    screen_press(screen, "++", "checking the kernel in the simulator, ");
    g_assert_cmpstr(read_file("hops"), ==, "x\n");
    kill(screen->pid, SIGKILL);
    screen_end(screen, "");
    assert_no_process_is_left();
}

TEST("remote", a_lost_worker_is_reported_and_one_key_plays_the_recording) {
    // This hop claims a GPU, and goes at the first request for work.
    const char *hop = "echo '{\"warpwatch\": 4}'; read -r _; echo '{\"id\": 1, \"done\": true, "
                      "\"device\": {\"name\": "
                      "\"Card\"}}'; read -r _; echo 'Broken pipe' >&2";
    // The message quotes the command. With the build's path in it, where it wraps would depend on
    // the checkout.
    g_autoptr(Screen) screen =
        EXPLORE("vector-add", "--via", text_of("sh %s", write_file("hop", hop)));
    screen_wait(screen, "`sh hop warpwatch-worker` ended: Broken pipe(?s:.*)Press g to carry on "
                        "from the recording");
    assert_lacks(screen->text, "█");
    screen_press(screen, "g", "recorded(?s:.*)results match");
    screen_press(screen, "l" DOWN "\r", "\\A 2 .*recorded");
}
