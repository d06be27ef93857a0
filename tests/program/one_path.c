// The same kernels as a script, as a program and as a submission.
#include "support/support.h"

// Each is the body of k(const int *x, int *y, int n, int gap), which is launched with the gaps
// 1, 2, 4 and so on. A sound one leaves y[i] = x[i] + 1.
static const struct {
    const char *name, *body, *result, *finding;
} kernels[] = {
    {"plain", "if (i < n) y[i] = x[i] + 1;", "ok"},
    {"tiled",
     "__shared__ int s[256]; s[255 - t] = x[i];\n __syncthreads();\n y[i] = s[255 - t] + 1;", "ok"},
    {"strided", "int k = i % 32 * (n / 32) + i / 32; y[k] = x[k] + 1;", "ok"},
    {"no barrier", "__shared__ int s[256]; s[t] = x[i ^ 255];\n y[i] = s[255 - t] + 1;", "wrong",
     "race"},
    {"a late launch's race",
     "int theirs = gap > 1 ? y[i ^ gap] : 0;\n __syncthreads();\n y[i] = gap == n / 2 ? x[i] + 1 : "
     "3 * theirs + i + gap;",
     "wrong", "race"},
    {"past the end", "y[i + (gap == 64)] = x[i] + 1;", "wrong", "out-of-bounds"},
    {"unset", "__shared__ int s[256];\n y[i] = x[i] + 1 + s[t];", "wrong", "uninitialised"},
    {"wild", "y[(size_t)i << (gap == 8 ? 36 : 0)] = x[i] + 1;", "failed"},
    {"endless", "for (int k = x[i]; k > 0; k = k / 2 + 1) y[i] += k;", "failed"},
};

static const char *const starter = "__global__ void k(const int *x, int *y, int n, int gap) {\n"
                                   "  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;\n"
                                   "  %s\n"
                                   "}\n";

static const char *const script =
    "return { %s, host = false, program = function(gpu)\n"
    "  local n = 4096\n"
    "  local x = gpu.input('x', 'int', n, { fill = 'i + 5' })\n"
    "  local y = gpu.output('y', 'int', n, { want = 'i + 6' })\n"
    "  for step = 0, 11 do gpu.launch('k', { grid = 16, block = 256 }, x, y, n, 1 << step) end\n"
    "end }\n";

static const char *const program =
    "#include \"k.cu\"\n"
    "#include <cstdio>\n"
    "int main() {\n"
    "  const int n = 4096;\n"
    "  static int h[n];\n"
    "  int *x, *y, wrong = 0;\n"
    "  for (int i = 0; i < n; i++) h[i] = i + 5;\n"
    "  cudaMalloc(&x, sizeof h);\n"
    "  cudaMalloc(&y, sizeof h);\n"
    "  cudaMemcpy(x, h, sizeof h, cudaMemcpyHostToDevice);\n"
    "  for (int gap = 1; gap < n; gap *= 2) k<<<16, 256>>>(x, y, n, gap);\n"
    "  cudaMemcpy(h, y, sizeof h, cudaMemcpyDeviceToHost);\n"
    "  for (int i = 0; i < n; i++) wrong += h[i] != i + 6;\n"
    "  puts(wrong ? \"FAIL\" : \"PASS\");\n"
    "}\n";

static int line_of(Outcome outcome, const char *id) {
    size_t index;
    const json_t *finding;
    json_array_foreach (json_object_get(outcome.json, "findings"), index, finding) {
        if (g_str_equal(json_text(finding, "id"), id)) return json_int(finding, "line");
    }
    g_error("there is no %s in\n%s", id, outcome.all);
}

// The test passes only if the submission's counts are these.
static const json_t *grade_against(const json_t *counts) {
    const char *expect = text_of(
        "m.counts.instructions == %d and m.counts.global_load.sectors == %d and "
        "m.counts.global_store.sectors == %d and m.counts.barriers == %d",
        json_int(counts, "instructions"),
        json_int(json_object_get(counts, "global_load"), "sectors"),
        json_int(json_object_get(counts, "global_store"), "sectors"), json_int(counts, "barriers"));
    const char *exercise =
        text_of("exercise = { task = 'Add one.', starter = 'starter.cu', solution = 'starter.cu', "
                "tests = { { name = 'all', expect = function(m) return %s end } } }",
                expect);
    Outcome outcome =
        WARPWATCH("grade", write_file("lab.lua", text_of(script, exercise)), "k.cu", "--json");
    const json_t *submission = json_array_get(json_object_get(outcome.json, "submissions"), 0);
    const json_t *test = json_array_get(json_object_get(submission, "tests"), 0);
    if (!test) g_error("there is no mark in\n%s", outcome.all);
    return test;
}

TEST("one-path", a_script_a_program_and_a_submission_get_the_same_verdict_and_counts) {
    if (!need_worker()) return;
    write_file("starter.cu", text_of(starter, ""));
    write_file("script.lua", text_of(script, "kernel_file = 'k.cu'"));
    write_file("program.cu", program);
    for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++) {
        g_test_message("%s", kernels[i].name);
        write_file("k.cu", text_of(starter, kernels[i].body));
        Outcome as_script = WARPWATCH("run", "script.lua", "--json", "--timeout", "3");
        Outcome as_program =
            WARPWATCH("run", "program.cu", "--json", "--expect", "PASS", "--timeout", "3");
        const json_t *counts = json_object_get(as_script.json, "counts");
        const json_t *mark = grade_against(counts);
        g_assert_cmpstr(json_text(as_script.json, "result"), ==, kernels[i].result);
        g_assert_cmpstr(json_text(as_program.json, "result"), ==, kernels[i].result);
        g_assert_cmpint(json_flag(mark, "passed"), ==, g_str_equal(kernels[i].result, "ok"));
        g_assert_cmpstr(keep(json_line(json_object_get(as_program.json, "counts"))), ==,
                        keep(json_line(counts)));
        if (!kernels[i].finding) continue;
        int line = line_of(as_script, kernels[i].finding);
        g_assert_cmpint(line_of(as_program, kernels[i].finding), ==, line);
        g_assert_cmpstr(json_text(mark, "cause"), ==, kernels[i].finding);
        g_assert_cmpint(json_int(mark, "line"), ==, line);
    }
}

// Only the last of its 18 launches races, between blocks far apart, and all have one shape.
static const char *const late_race =
    "__global__ void k(int *v, int far) {\n"
    "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "  v[i] = 3 * v[far && blockIdx.x == 3000 ? i - 2000 * 256 : i] + i;\n"
    "}\n"
    "int main() {\n"
    "  int *v;\n"
    "  cudaMalloc(&v, 4 << 20);\n"
    "  cudaMemset(v, 1, 4 << 20);\n"
    "  for (int round = 0; round < 18; round++) k<<<4096, 256>>>(v, round / 17 * round);\n"
    "  cudaDeviceSynchronize();\n"
    "}\n";

TEST("one-path", every_block_means_every_block_of_every_launch) {
    if (!need_worker()) return;
    Outcome outcome =
        WARPWATCH("inspect", write_file("late.cu", late_race), "--every-block", "--json");
    assert_outcome(outcome, 1, "\"id\": \"race\"");
    const json_t *kernel = json_object_get(json_object_get(outcome.json, "kernels"), "k");
    g_assert_cmpint(json_int(kernel, "blocks_searched"), ==, 18 * 4096);
}
