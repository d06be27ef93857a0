// Estimated bars as a user meets them with no GPU.
#include "support/screen.h"

#include <math.h>

static const char *const script = "return {\n"
                                  "  title = \"Fade\", size = 1 << 17,\n"
                                  "  kernel = [=[\n"
                                  "    __global__ void fade(const float *x, float *y, int n) {\n"
                                  "      int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                  "      float sum = x[i];\n"
                                  "      for (int k = 0; k < 40; k++)\n"
                                  "        sum += exp(-0.25 * sum);\n"
                                  "      y[i] = sum;\n"
                                  "    }]=],\n"
                                  "}\n";

static const char *const program =
    "#include <chrono>\n"
    "#include <cstdio>\n"
    "#include <vector>\n"
    "__global__ void climb(float *x) {\n"
    "    float sum = x[threadIdx.x];\n"
    "    for (int k = 0; k < 20000; k++) sum = sum * 0.5f + 1;\n"
    "    x[threadIdx.x] = sum;\n"
    "}\n"
    "int main() {\n"
    "    std::vector<float> x(1 << 18);\n"
    "    float *d, ms;\n"
    "    cudaEvent_t from, to;\n"
    "    cudaEventCreate(&from);\n"
    "    cudaEventCreate(&to);\n"
    "    cudaMalloc(&d, 1 << 20);\n"
    "    cudaMemcpy(d, x.data(), 1 << 20, cudaMemcpyHostToDevice);\n"
    "    climb<<<1, 32>>>(d);\n"
    "    cudaDeviceSynchronize();\n"
    "    cudaEventRecord(from);\n"
    "    for (int i = 0; i < 10; i++) climb<<<1, 32>>>(d);\n"
    "    cudaEventRecord(to);\n"
    "    cudaEventSynchronize(to);\n"
    "    cudaEventElapsedTime(&ms, from, to);\n"
    "    auto start = std::chrono::steady_clock::now();\n"
    "    climb<<<1, 32>>>(d);\n"
    "    auto stop = std::chrono::steady_clock::now();\n"
    "    cudaMemcpy(x.data(), d, 1 << 20, cudaMemcpyDeviceToHost);\n"
    "    printf(\"%g %g %g\\n\", x[0], ms, (double)(stop - start).count());\n"
    "}\n";

static const json_t *member_at(const json_t *json, const char *path) {
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);
    for (char **key = keys; *key; key++) {
        json = json_is_array(json) ? json_array_get(json, g_ascii_strtoull(*key, NULL, 10))
                                   : json_object_get(json, *key);
    }
    return json;
}

// NaN for one that is not known.
static double estimate(Outcome outcome, const char *path) {
    const json_t *value = member_at(json_object_get(outcome.json, "estimate"), path);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static Outcome run_with(const char *path, const char *setting) {
    return WARPWATCH("run", path, "--json", "--source", "cpu", "--set", setting);
}

TEST("route", each_toggle_moves_a_scripts_estimates) {
    if (!need_worker()) return;
    const char *path = write_file("fade.lua", script);
    Outcome usual = run_with(path, "sync=on");
    double busy_ms = estimate(usual, "phases.kernel.busy_ms");
    double kernel_ms = estimate(usual, "phases.kernel.stopwatch_ms");
    double out_ms = estimate(usual, "phases.copy_out.stopwatch_ms");
    g_assert_cmpstr(json_string_value(member_at(usual.json, "estimate.card")), ==,
                    "NVIDIA H100 80GB HBM3");
    g_assert_true(json_is_null(member_at(usual.json, "phases.kernel.stopwatch_ms")));
    g_assert_true(json_is_null(member_at(usual.json, "phases.copy_in.gb_per_s")));
    g_assert_cmpfloat_with_epsilon(
        busy_ms, json_number_value(member_at(usual.json, "kernels.fade.estimate.busy_ms")), 1e-5);
    g_assert_cmpfloat(kernel_ms, >, busy_ms);
    g_assert_cmpfloat(estimate(usual, "phases.kernel.low_ms"), <, kernel_ms);
    g_assert_cmpfloat(estimate(usual, "phases.kernel.high_ms"), >, kernel_ms);
    g_assert_cmpfloat_with_epsilon(
        estimate(usual, "phases.total.stopwatch_ms"),
        estimate(usual, "phases.copy_in.stopwatch_ms") + kernel_ms + out_ms, 2e-3);

    Outcome unwaited = run_with(path, "sync=off");
    g_assert_cmpfloat(estimate(unwaited, "phases.kernel.stopwatch_ms"), <, busy_ms / 2);
    g_assert_cmpfloat(estimate(unwaited, "phases.copy_out.stopwatch_ms"), >, out_ms + busy_ms / 2);
    assert_says(unwaited.out, "not-waited");
    g_assert_cmpfloat(estimate(run_with(path, "transfers=off"), "phases.total.stopwatch_ms"), <,
                      kernel_ms + 2e-3);
    g_assert_cmpfloat(estimate(run_with(path, "pinned=on"), "phases.copy_out.stopwatch_ms"), <,
                      out_ms / 2);
    double by_events_ms = estimate(run_with(path, "timer=events"), "phases.kernel.stopwatch_ms");
    g_assert_true(by_events_ms > busy_ms && by_events_ms < kernel_ms);
    Outcome cold = run_with(path, "warmup=off");
    g_assert_cmpfloat(estimate(cold, "phases.startup.stopwatch_ms"), >, 50);
    g_assert_cmpfloat(estimate(cold, "phases.kernel.stopwatch_ms"), >, kernel_ms + 0.02);
}

TEST("route", a_flush_slows_a_kernel_whose_data_fitted_in_the_cache) {
    if (!need_worker()) return;
    const char *path = write_file("add.lua", replace(small_script, "1000", "1 << 20"));
    Outcome kept = run_with(path, "transfers=off");
    Outcome flushed =
        WARPWATCH("run", path, "--json", "--set", "transfers=off", "--set", "cache=flushed");
    double kept_ms = estimate(kept, "phases.kernel.busy_ms");
    g_assert_cmpfloat(estimate(flushed, "phases.kernel.busy_ms"), >, 1.1 * kept_ms);
    // The copies in bring the data back.
    g_assert_cmpfloat(estimate(run_with(path, "cache=flushed"), "phases.kernel.busy_ms"), <,
                      1.1 * kept_ms);
}

TEST("route", a_programs_own_stopwatches_are_estimated) {
    if (!need_worker() || !need_program("nvcc")) return;
    const char *path = write_file("climb.cu", program);
    Outcome usual = run_with(path, "sync=on");
    double each_ms = estimate(usual, "phases.kernel.busy_ms") / 12;
    // Each sum waits four cycles for the last.
    g_assert_true(each_ms > 0.03 && each_ms < 0.07);
    g_assert_cmpfloat_with_epsilon(estimate(usual, "stopwatches.0.reading_ms"), 10 * each_ms,
                                   2 * each_ms);
    g_assert_cmpfloat_with_epsilon(estimate(usual, "stopwatches.1.kernel_ms"), each_ms, 1e-3);
    g_assert_true(json_is_null(member_at(usual.json, "program.stopwatches.0.reading_ms")));
    assert_says(usual.out, "not-waited");
    g_assert_true(isnan(estimate(usual, "phases.startup.stopwatch_ms")));
    Outcome written = run_with(path, "warmup=off");
    g_assert_cmpfloat(estimate(written, "phases.startup.stopwatch_ms"), >, 50);
    g_assert_cmpfloat(estimate(written, "phases.copy_out.stopwatch_ms"), >,
                      estimate(usual, "phases.copy_out.stopwatch_ms"));
}

TEST("route", a_student_with_no_gpu_sees_the_bars_move) {
    if (!need_worker() || !need_program("nvcc")) return;
    g_autoptr(Screen) screen = EXPLORE(write_file("climb.cu", program));
    assert_says(screen_wait(screen, "kernel +╱+.*≈ \\d+ µs"), "estimate for an H100 80GB");
    screen_press(screen, "s", "kernel +╱.*not waited.*≈");
    screen_press(screen, "t", "copy in .*left out");
    screen_press(screen, "w", "start-up +once a process.*≈ \\d+ ms");
    screen_press(screen, "\t", "GPU +.*╱");
    g_assert_cmpint(screen_end(screen, "q"), ==, 0);
}

TEST("route", an_estimate_never_looks_like_a_measurement) {
    if (!need_worker()) return;
    const char *path = write_file("add.lua", small_script);
    Outcome text = WARPWATCH("run", path, "--ascii");
    assert_outcome(text, 0, "estimate for an H100 80GB");
    assert_says(text.out, "^ *kernel +/+\\|/*-*\\| +~ [\\d.]+ us +~ [\\d.]+ us");
    assert_says(text.out, "host .*measured here");
    assert_says(text.out, "The estimated GPU route takes ~ .* as the host, measured here");
    assert_outcome(WARPWATCH("run", path, "--html"), 0,
                   "class=\"bar estimate\"(?s).*were not measured");
}

TEST("route", a_recording_wins_where_it_has_the_answer) {
    if (!need_worker()) return;
    Outcome recorded = WARPWATCH("run", in_source("experiments/01-vector-add.lua"), "--json");
    g_assert_cmpstr(json_text(recorded.json, "source"), ==, "recording");
    g_assert_null(json_object_get(recorded.json, "estimate"));
}

TEST("route", a_sweep_keeps_what_rests_on_estimates_apart) {
    if (!need_worker()) return;
    const char *path =
        write_file("add.lua", replace(small_script, "1000", "knob{ 1000, 4000, 16000 }"));
    Outcome sweep = WARPWATCH("sweep", path, "size", "--json");
    g_assert_true(json_is_null(member_at(sweep.json, "fit.total")));
    g_assert_true(json_is_null(member_at(sweep.json, "break_even")));
    g_assert_cmpfloat(estimate(sweep, "fit.total.fixed_ms"), >, 0.01);
    assert_says(json_string_value(member_at(sweep.json, "estimate.break_even_reason")),
                "are estimates");
    g_assert_true(
        json_is_number(member_at(sweep.json, "points.2.estimate.phases.total.stopwatch_ms")));
}

TEST("route", a_lesson_may_quote_and_test_estimates_and_is_published) {
    if (!need_worker()) return;
    const char *steps =
        "  steps = {\n"
        "    { text = \"Reads {kernel.stopwatch_ms}, busy {estimate.kernel.busy_ms}.\",\n"
        "      expect = function(m) return m.estimate.kernel.busy_ms < m.estimate.total.low_ms end "
        "},\n"
        "    { text = \"Again.\", expect = function(m) return m.kernel.busy_ms > 0 end },\n"
        "  },\n  kernel";
    const char *path = write_file("add.lua", replace(small_script, "  kernel", steps));
    assert_outcome(WARPWATCH("check", path), 0, "0 failed, 1 skipped");
    assert_outcome(WARPWATCH("publish", path, "-o", "site"), 0, "published with estimates");
    const char *page = read_file("site/01-add.html");
    assert_says(page, "Reads ≈ [\\d.]+ µs, busy ≈ [\\d.]+ µs");
    assert_says(page, "estimate for an H100 80GB");
}

TEST("route", the_line_that_takes_the_time_is_marked) {
    if (!need_worker()) return;
    g_autoptr(Screen) screen = EXPLORE(write_file("fade.lua", script));
    screen_wait(screen, "fade is limited by .*: line 8 takes");
    screen_click(screen, "Warp");
    screen_wait(screen, "▸ +8 .*exp.* \\d\\d+%");
    g_assert_cmpint(screen_end(screen, "q"), ==, 0);
}

TEST("route", a_cure_is_priced_and_saves_about_that) {
    if (!need_worker()) return;
    const char *plain = replace(small_script, "1000", "1 << 20");
    const char *spread = replace(plain, "a[i] + b[i]", "a[i * 33 % n] + b[i]");
    Outcome before = run_with(write_file("add.lua", spread), "transfers=off");
    Outcome after = run_with(
        write_file("add.lua", replace(plain, "a[i] + b[i]", "a[i % n] + b[i]")), "transfers=off");
    double saved_ms =
        estimate(before, "phases.kernel.busy_ms") - estimate(after, "phases.kernel.busy_ms");
    const char *priced = capture(before.out, "\"uncoalesced\"(?s).*?\"saves_ms\": *([\\d.e-]+)");
    g_assert_nonnull(priced);
    g_assert_cmpfloat_with_epsilon(g_ascii_strtod(priced, NULL), saved_ms, 0.3 * saved_ms);
}
