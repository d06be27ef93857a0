// Each cure for time that is lost between kernels, applied to its case.
#include "support/support.h"

static const struct {
    const char *file, *id, *advice;
    const char *edits[7]; // Pairs of old and new text.
} cures[] = {
    {"malloc-in-loop.cu",
     "alloc-in-loop",
     "Allocate once before the loop, and free after it",
     {"    float *d_scratch;\n    cudaMalloc(&d_scratch, bytes);\n", "", "  auto start",
      "  float *d_scratch;\n  cudaMalloc(&d_scratch, bytes);\n  auto start",
      "    cudaFree(d_scratch);\n  }", "  }\n  cudaFree(d_scratch);"}},
    {"alloc-each-row.cu",
     "alloc-in-loop",
     "Allocate one block before the loop",
     {"cudaMalloc(&d_rows[row], n * sizeof(float))", "d_rows[row] = d_all + row * n", "  for (",
      "  float *d_all;\n  cudaMalloc(&d_all, rows * n * sizeof(float));\n  for ("}},
    {"tiny-copies.cu",
     "tiny-copies",
     "copy it whole before the loop",
     {"row < rows", "row < 1", "cols * sizeof(float)", "n * sizeof(float)"}},
    {"sync-in-loop.cu",
     "needless-wait",
     "Wait once, after the loop",
     {"    cudaDeviceSynchronize();\n  }", "  }\n  cudaDeviceSynchronize();"}},
    {"default-stream-between.cu",
     "default-stream",
     "Give it its own job's stream",
     {"d_x[j], 0, n * sizeof(float)", "d_x[j], 0, n * sizeof(float), streams[j]"}},
    {"default-launch-in-a-pipeline.cu",
     "default-stream",
     "fourth value",
     {"<<<1, n>>>", "<<<1, n, 0, streams[j]>>>"}},
    {"script-waits.lua",
     "needless-wait",
     "after the loop",
     {"gpu.wait()\n    end", "end gpu.wait()"}},
    {"script-copies.lua",
     "tiny-copies",
     "as one slice",
     {"6399, 32 do gpu.copy_in(x:slice(first, 32))", "0 do gpu.copy_in(x:slice(first, 6400))"}},
    {"script-default-stream.lua",
     "default-stream",
     "by the option stream",
     {"(part, 0)", "(part, 0, { stream = job })"}},
    {"wave-of-one-block.lua",
     "partial-wave",
     "evenly among",
     {"multiprocessors + 1", "multiprocessors"}},
    {"occupancy-by-a-shared-array.lua",
     "gpu-underfilled",
     "With 13 KB a block",
     {"[12000]", "[13 * 256]"}},
    {"doubles-on-one-line.lua", "double-math", "no f", {"-0.25", "-0.25f", "0.5;", "0.5f;"}},
};

static const json_t *finding_of(Outcome outcome, const char *id) {
    size_t index;
    const json_t *finding;
    json_array_foreach (json_object_get(outcome.json, "findings"), index, finding) {
        if (g_str_equal(json_text(finding, "id"), id)) return finding;
    }
    return NULL;
}

// Its own stopwatch if it has one, or else the GPU route.
static double reading_ms(Outcome outcome) {
    const json_t *watches =
        json_object_get(json_object_get(outcome.json, "program"), "stopwatches");
    if (json_array_size(watches)) return json_number(json_array_get(watches, 0), "reading_ms");
    return phase_figure(outcome, "total", "stopwatch_ms") / 1e3;
}

static void try_cures(const char *source) {
    for (size_t i = 0; i < G_N_ELEMENTS(cures); i++) {
        const char *file = cures[i].file, *id = cures[i].id;
        const char *path = in_source(text_of("tests/cases/calls/%s", file));
        g_autoptr(GString) text = g_string_new(read_file(path));
        Outcome before =
            WARPWATCH("run", write_file(file, text->str), "--json", "--source", source);
        const json_t *finding = finding_of(before, id);
        assert_says(json_text_or(finding, "text", file), cures[i].advice);
        for (const char *const *edit = cures[i].edits; *edit; edit += 2)
            g_assert_cmpuint(g_string_replace(text, edit[0], edit[1], 0), ==, 1);
        Outcome after = WARPWATCH("run", write_file(file, text->str), "--json", "--source", source);
        g_test_message("%s: was to save %.3f ms, and went from %.3f to %.3f", file,
                       json_number(finding, "saves_ms"), reading_ms(before), reading_ms(after));
        g_assert_cmpint(after.status, ==, 0);
        g_assert_null(finding_of(after, id));
        g_assert_cmpstr(json_text(after.json, "result"), ==, json_text(before.json, "result"));
        const char *value = capture(json_text_or(before.json, "output", ""), "^(value \\S+)");
        if (value) assert_says(json_text(after.json, "output"), text_of("^%s\\s", value));
    }
}

TEST("calls", each_cure_for_lost_time_ends_its_finding) {
    if (need_worker()) try_cures("cpu");
}

TEST("gpu", each_cure_for_lost_time_ends_its_finding_on_a_gpu) {
    if (need_gpu()) try_cures("gpu");
}

TEST("gpu", the_bars_hold_what_a_stopwatch_around_allocations_does) {
    if (!need_gpu()) return;
    const char *text = read_file(in_source("tests/cases/calls/malloc-in-loop.cu"));
    Outcome run = WARPWATCH("run", write_file("loop.cu", text), "--json", "--source", "gpu");
    double route_ms = phase_figure(run, "total", "stopwatch_ms") / 1e3;
    g_assert_cmpfloat_with_epsilon(route_ms, reading_ms(run), 0.25 * reading_ms(run));
}
