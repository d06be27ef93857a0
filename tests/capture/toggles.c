// The toggles, applied to a program's own calls.
#include "capture/results.h"
#include "model/calls/standin.h"

static Outcome run_route(const char *setting) {
    Outcome outcome =
        WARPWATCH("run", sample_program("route.cu"), "--json", "--set", setting, "--", "4194304");
    assert_outcome(outcome, 0, "x\\[4194303\\] = 20");
    return outcome;
}

static bool has_phase(Outcome outcome, const char *phase) {
    return json_object_get(json_object_get(outcome.json, "phases"), phase) != NULL;
}

TEST("gpu", the_toggles_apply_to_a_programs_calls) {
    if (!need_gpu()) return;
    Outcome usual = run_route("sync=on"), cold = run_route("warmup=off");
    assert_says(usual.out, "\"phases\": \"replayed\"");
    assert_says(usual.out, "\"bump\": {(.|\\n)*\"cublasSscal\": {(.|\\n)*\"scale<10>\": {");
    g_assert_cmpfloat(phase_figure(usual, "kernel", "stopwatch_ms"), >,
                      phase_figure(usual, "kernel", "busy_ms"));
    g_assert_false(has_phase(usual, "startup"));

    assert_says(cold.out, "\"phases\": \"as written\"");
    g_assert_cmpfloat(phase_figure(cold, "startup", "stopwatch_ms"), >, 10000);
    g_assert_cmpfloat(phase_figure(cold, "kernel", "stopwatch_ms"), >,
                      phase_figure(usual, "kernel", "stopwatch_ms"));

    g_assert_cmpfloat(phase_figure(run_route("pinned=on"), "copy_in", "stopwatch_ms"), <,
                      0.8 * phase_figure(usual, "copy_in", "stopwatch_ms"));
    g_assert_false(has_phase(run_route("transfers=off"), "copy_in"));
    g_assert_false(has_phase(run_route("launch=off"), "kernel"));
    g_assert_nonnull(finding_at(run_route("sync=off"), "not-waited", 0));
    g_assert_cmpfloat(phase_figure(run_route("timer=events"), "kernel", "stopwatch_ms"), >,
                      phase_figure(usual, "kernel", "busy_ms"));
    g_assert_true(has_phase(run_route("cache=flushed"), "kernel"));
}

TEST("gpu", an_unfaithful_replay_is_refused_with_its_reason) {
    if (!need_gpu()) return;
    Outcome outcome = WARPWATCH("run", sample_program("clocks.cu"), "--json", "--set", "sync=off");
    assert_says(outcome.out, "\"phases\": \"as written\"");
    assert_says(json_text(finding_at(outcome, "as-written", 0), "text"), "several host threads");
    outcome =
        WARPWATCH("run", sample_program("slips.cu"), "--json", "--timeout", "30", "--", "million");
    assert_outcome(outcome, 0, "more than 10,000 calls");
    g_assert_cmpfloat(phase_figure(outcome, "kernel", "busy_ms"), >, 300000);
}

TEST("gpu", a_program_is_recorded_and_played) {
    if (!need_gpu()) return;
    write_file("lab.cu", read_file(in_source("tests/capture/cases/no-wait.cu")));
    assert_outcome(WARPWATCH("record", "lab.cu"), 0, "measurements");
    Outcome outcome =
        WARPWATCH("run", "lab.cu", "--source", "recording", "--json", "--set", "sync=off");
    assert_outcome(outcome, 0, "last = 200");
    g_assert_nonnull(finding_at(outcome, "not-waited", 17));
    g_assert_cmpfloat(phase_figure(outcome, "kernel", "busy_ms"), >, 0);
    assert_outcome(WARPWATCH("run", "lab.cu", "--source", "recording", "--", "1"), 2,
                   "not recorded");
}

// With the stand-in posing as the card, the same code runs with no GPU. Its times mean nothing.
TEST("capture", calls_are_kept_and_replayed_on_a_posing_standin) {
    static const char *const changes[] = {"sync=off", "pinned=on", "timer=events", "cache=flushed",
                                          "transfers=off"};
    const char *path = sample_program("route.cu");
    if (!need_worker()) return;
    const char *preload =
        text_of("LD_PRELOAD=%s", in_build("runtime/preload/standin/" STANDIN_LIBRARY));
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        Outcome outcome = RUN("env", preload, "CUDA_VISIBLE_DEVICES=0",
                              "ASAN_OPTIONS=verify_asan_link_order=0", in_build("warpwatch"), "run",
                              path, "--source", "gpu", "--json", "--set", changes[i], "--", "64");
        assert_outcome(outcome, 0, "x\\[63\\] = 20");
        assert_says(outcome.out, "\"phases\": \"replayed\"");
        g_assert_cmpfloat(phase_figure(outcome, "kernel", "samples"), >, 1);
        g_assert_cmpint(has_phase(outcome, "copy_in"), ==, !says(changes[i], "transfers"));
    }
}
