// The framing, the worker's side of the protocol, its children, and the queue for a GPU.
#include "base/subprocess.h"
#include "base/wire.h"
#include "support/support.h"
#include "worker/measure/turn.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

TEST("unit", messages_survive_any_split_and_a_banner) {
    const char *stream = "Welcome!\r\n[1]\n{\"id\": 1}\r\n{broken\n{\"id\": 2}\n{\"id\":";
    for (size_t split = 0; split < strlen(stream); split++) {
        Wire wire;
        int sum = 0;
        wire_init(&wire);
        for (int half = 0; half < 2; half++) {
            wire_feed(&wire, half ? stream + split : stream, half ? strlen(stream) - split : split);
            for (json_t *message; (message = wire_next(&wire)); json_decref(message))
                sum = 10 * sum + json_int(message, "id");
        }
        g_assert_cmpint(sum, ==, 12);
        assert_says(wire.stray->str, "Welcome");
        wire_clear(&wire);
    }
}

TEST("unit", the_worker_refuses_nonsense_and_ends_with_its_input) {
    if (!need_worker()) return;
    const char *talk = "(echo junk; echo '{\"id\":1,\"op\":\"dance\"}'; until grep -q '\"id\":1' "
                       "out; do sleep 0.02; done;"
                       " echo '{\"id\":2,\"op\":\"measure\",\"plan\":7}'; until grep -q '\"id\":2' "
                       "out; do sleep 0.02; done) | \"$0\" "
                       ">out; cat out";
    write_file("out", "");
    assert_outcome(RUN("sh", "-c", talk, in_build("warpwatch-worker")), 0,
                   "\"warpwatch\":4(?s:.*)no request called "
                   ".*\"id\":1,\"done\":true}\\n.*\"error\".*\"id\":2");
    assert_no_process_is_left();
}

TEST("unit", the_latest_request_wins) {
    if (!need_worker()) return;
    g_autoptr(Experiment) experiment =
        experiment_open(in_source("tests/scripts/faults.lua"), NULL, NULL);
    g_autoptr(Dispatcher) dispatcher = dispatcher_new(
        (DispatcherOptions){.worker = in_build("warpwatch-worker"), .timeout_s = 3600});
    g_autoptr(Settings) hang = settings_ref(experiment->defaults);
    g_assert_true(experiment_assign(experiment, &hang, "fault=hang", NULL));
    g_autoptr(Run) first = dispatcher_start(dispatcher, experiment, hang, SOURCE_CPU, GOAL_MEASURE);
    while (!first->done && !(first->progress && says(first->progress, "checking the kernel")))
        g_main_context_iteration(NULL, true);
    g_autoptr(Run) second =
        dispatcher_run(dispatcher, experiment, experiment->defaults, SOURCE_CPU, GOAL_MEASURE);
    g_assert_true(first->cancelled);
    g_assert_true(run_is_complete(second));
    g_assert_cmpint(second->check.fault.kind, ==, FAULT_NONE);
}

TEST("unit", turns_are_taken_in_order) {
    const char *gpu = text_of("test %d", getpid());
    Turn turns[3];
    for (int i = 0; i < 3; i++) turn_join(&turns[i], gpu);
    for (int i = 0; i < 3; i++) g_assert_cmpint(turn_ahead(&turns[i]), ==, i);
    turn_leave(&turns[0]);
    turn_join(&turns[0], gpu);
    g_assert_cmpint(turn_ahead(&turns[1]), ==, 0);
    g_assert_cmpint(turn_ahead(&turns[0]), ==, 2);
    for (int i = 0; i < 3; i++) turn_leave(&turns[i]);
}

TEST("unit", a_stopped_or_killed_user_blocks_nobody) {
    const char *gpu = text_of("test %d", getpid());
    for (int killed = 0; killed < 2; killed++) {
        Turn turn;
        pid_t other = fork();
        if (other == 0) {
            turn_join(&turn, gpu);
            raise(SIGSTOP);
            _exit(0);
        }
        waitpid(other, NULL, WUNTRACED);
        turn_join(&turn, gpu);
        g_assert_cmpint(turn.ticket, ==, 1);
        if (killed) g_assert_true(kill(other, SIGKILL) == 0 && waitpid(other, NULL, 0) == other);
        if (!killed) g_usleep(1000UL * (TURN_PATIENCE_MS + 3 * TURN_BEAT_MS));
        g_assert_cmpint(turn_ahead(&turn), ==, 0);
        if (!killed) g_assert_true(kill(other, SIGKILL) == 0 && waitpid(other, NULL, 0) == other);
        turn_leave(&turn);
    }
}

TEST("unit", a_child_is_ended_with_descendants_that_have_left_its_group) {
    const char *script = "setsid sh -c 'sleep 600 & echo started; wait' & wait";
    const SubprocessOptions options = {.argv = (const char *const[]){"sh", "-c", script, NULL},
                                       .head_bytes = 64,
                                       .leads_group = true};
    g_auto(Subprocess) build = {0};
    g_assert_true(subprocess_start(&build, &options, NULL));
    poll(&(struct pollfd){build.output_fd, POLLIN, 0}, 1, -1);
    subprocess_kill_tree(&build);
    g_assert_false(subprocess_wait(&build));
    g_assert_cmpstr(build.output->str, ==, "started\n");
    assert_no_process_is_left();
}
