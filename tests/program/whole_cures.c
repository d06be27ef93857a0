// Each cure of a whole run's mistake, applied to its case.
#include "support/support.h"

static const struct {
    const char *file, *advice, *from, *to, *prints;
} cures[] = {
    {"streams-unordered.cu", "cudaStreamWaitEvent", "  use<<<",
     "  cudaEvent_t made; cudaEventCreate(&made); cudaEventRecord(made, one);\n"
     "  cudaStreamWaitEvent(two, made);\n  use<<<",
     "PASS"},
    {"streams-unordered.cu", "in one stream", "0, two>>>", "0, one>>>", "PASS"},
    {"copy-in-another-stream.cu", "cudaStreamWaitEvent", "  cudaMemcpy(h",
     "  cudaEvent_t filled; cudaEventCreate(&filled); cudaEventRecord(filled, side);\n"
     "  cudaStreamWaitEvent(0, filled);\n  cudaMemcpy(h",
     "PASS"},
    {"graph-lacks-an-edge.cu", "second node depend", "&second, graph, NULL, 0",
     "&second, graph, &first, 1", "PASS"},
    {"streams-in-a-script.lua", "gpu.wait", "    gpu.launch(\"consume\"",
     "    gpu.wait()\n    gpu.launch(\"consume\""},
    {"streams-in-a-script.lua", "on one stream", "stream = \"b\"", "stream = \"a\""},
    {"grid-rounds-down.cu", "Round it up", "<<<n / 256", "<<<(n + 255) / 256", "last = 6"},
    {"rows-round-down.cu", "Round it up", "70 / 16", "(70 + 15) / 16", "PASS"},
    {"sum-rounds-down.cu", "Round it up", "1000 / 256", "(1000 + 255) / 256", "PASS"},
    {"forgot-block-index.cu", "Add blockIdx.x . blockDim.x", "= threadIdx.x",
     "= threadIdx.x + blockIdx.x * blockDim.x", "last = 6"},
    {"forgot-thread-index.cu", "Index by blockIdx.x . blockDim.x . threadIdx.x", "= blockIdx.x",
     "= blockIdx.x * blockDim.x + threadIdx.x", "PASS"},
    {"axes-swapped.cu", "Swap the two sizes", "(height + 15) / 16, (width + 15) / 16",
     "(width + 15) / 16, (height + 15) / 16", "PASS"},
    {"no-copy-back.cu", "cudaMemcpyDeviceToHost", "  printf(",
     "  cudaMemcpy(out.data(), d_out, bytes, cudaMemcpyDeviceToHost);\n  printf(", "last 998001"},
};

static const char *edited(const char *file, const char *from, const char *to) {
    g_autoptr(GString) text =
        g_string_new(read_file(in_source(text_of("tests/cases/whole/%s", file))));
    g_assert_cmpuint(g_string_replace(text, from, to, 0), ==, 1);
    return write_file(file, text->str);
}

TEST("whole", each_cure_for_a_whole_run_gives_the_right_answer) {
    if (!need_worker()) return;
    for (size_t i = 0; i < G_N_ELEMENTS(cures); i++) {
        const char *file = cures[i].file, *prints = cures[i].prints;
        g_test_message("%s: %s", file, cures[i].advice);
        Outcome before = WARPWATCH("run", edited(file, cures[i].from, cures[i].from), "--json");
        g_assert_true(says(before.out, cures[i].advice));
        Outcome after = WARPWATCH("run", edited(file, cures[i].from, cures[i].to), "--json",
                                  prints ? "--expect" : NULL, prints);
        assert_outcome(after, 0, "No hazards");
        g_assert_cmpstr(json_text(after.json, "result"), ==, "ok");
    }
}

TEST("whole", a_race_between_streams_can_be_allowed) {
    if (!need_worker()) return;
    const char *program =
        edited("streams-unordered.cu", "(v, out);", "(v, out); // warpwatch: allow stream-race");
    assert_outcome(WARPWATCH("run", program, "--json"), 0, "It is allowed");
    const char *script = edited("streams-in-a-script.lua", "stream = \"b\"",
                                "stream = \"b\", allow = { \"stream-race\" }");
    assert_outcome(WARPWATCH("run", script, "--json"), 0, "It is allowed");
}
