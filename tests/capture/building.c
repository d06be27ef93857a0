// From the command line to a built program: its files, options, input and scripts that wrap it.
#include "capture/results.h"
#include "config.h"

#include <glib/gstdio.h>

static const char *const tiny = "#include <cstdio>\n"
                                "__global__ void put(int *y) { y[threadIdx.x] = 7; }\n"
                                "int main() {\n"
                                "  int *y, first = 0;\n"
                                "  cudaMalloc(&y, 32 * sizeof *y);\n"
                                "  put<<<1, 32>>>(y);\n"
                                "  cudaMemcpy(&first, y, 4, cudaMemcpyDeviceToHost);\n"
                                "  printf(\"got %d\\n\", first);\n"
                                "}\n";

static Outcome run_lab(const char *via) {
    return WARPWATCH("run", "my lab/shift.cu", "my lab/main.cu", "my lab/roots.cpp", "-I",
                     "my lab/include", "-DOFFSET=100", "-lm", "-O2", "-arch=sm_35", "--stdin",
                     "factor", "--via", via, "--json", "--", "numbers.txt");
}

TEST_ON_BOTH("capture-building", an_untidy_program_runs_here_and_elsewhere) {
    assert_outcome(RUN("cp", "-r", sample_program("lab"), "my lab"), 0, "");
    write_file("factor", "2\n");
    Outcome outcome = run_lab("");
    assert_outcome(outcome, 0, "\"output\": \"sum 420\\\\n\"");
    assert_says(outcome.out,
                "\"kernel\": \"shift\",\\s+\"file\": \"my lab/shift.cu\",\\s+\"line\": 9");
    // On a GPU it ran three times, and wrote once.
    g_assert_cmpstr(read_file("my lab/log.txt"), ==, "420\n");

    // Elsewhere it runs among copies of its files, so this machine's log is left alone.
    write_file("my lab/numbers.txt", "2 3 4 5\n");
    outcome = run_lab(text_of("env PATH=%s:%s", in_build(""), g_getenv("PATH")));
    assert_outcome(outcome, 0, "\"output\": \"sum 428\\\\n\"");
    assert_says(outcome.out, "\"file\": \"my lab/shift.cu\",\\s+\"line\": 9");
    g_assert_cmpstr(read_file("my lab/log.txt"), ==, "420\n");
}

TEST_ON_BOTH("capture-building", a_file_with_dropped_calls_builds_with_a_note) {
    Outcome outcome = WARPWATCH("run", sample_program("old.cu"), "--json");
    assert_outcome(outcome, 0, "sum 496, with a clock");
    assert_says(json_text(finding_at(outcome, "old-call", 6), "text"), "__shfl_down is gone");
}

TEST("capture-building", a_script_gives_a_program_knobs) {
    if (!need_worker()) return;
    write_file("route.cu", read_file(sample_program("route.cu")));
    write_file(
        "wrap.lua",
        "return { main = 'route.cu', size = knob{ 2^8, 2^10 },\n"
        "  argv = function(p) return { p.size } end, defines = { ROUNDS = 3 },\n"
        "  steps = { { text = 'a', expect = function(m) return m.output:find('255') end } } }");
    assert_outcome(WARPWATCH("run", "wrap.lua", "--set", "size=1024"), 0, "x\\[1023\\] = 30$");
    assert_outcome(WARPWATCH("run", "wrap.lua", "--", "5"), 0, "x\\[4\\] = 30$");
    assert_outcome(WARPWATCH("check", "wrap.lua"), 0, " 0 failed");
    assert_outcome(WARPWATCH("report", "wrap.lua"), 0, "x\\[255\\] = 30");
}

TEST("capture-building", a_file_as_windows_saves_it_runs_and_is_built_once) {
    if (!need_worker()) return;
    // Other tests write to the usual cache meanwhile.
    const char *home = keep(g_canonicalize_filename("cache", NULL));
    g_setenv("XDG_CACHE_HOME", home, true);
    write_file("caf\xc3\xa9 2.cu", text_of("\xef\xbb\xbf%s", replace(tiny, "}\n", "}\r\n")));
    assert_outcome(WARPWATCH("run", "caf\xc3\xa9 2.cu", "--json"), 0,
                   "\"line\": 6,(.|\\n)*got 7|got 7(.|\\n)*\"line\": 6,");
    const char *cache = keep(g_build_filename(home, "warpwatch", NULL));
    const char *before = RUN("ls", "-ilR", "--full-time", cache).out;
    assert_says(before, "-rw-");
    assert_outcome(WARPWATCH("run", "caf\xc3\xa9 2.cu"), 0, "got 7");
    g_assert_cmpstr(RUN("ls", "-ilR", "--full-time", cache).out, ==, before);
}

TEST("capture-building", a_name_in_capitals_is_a_program_too) {
    if (!need_worker()) return;
    assert_outcome(WARPWATCH("run", write_file("MY LAB.CU", tiny), "--json"), 0,
                   "\"line\": 6,(.|\\n)*got 7|got 7(.|\\n)*\"line\": 6,");
    assert_outcome(WARPWATCH("run", write_file("TYPO.CU", replace(tiny, "32>>>(y)", "32>>>(z)"))),
                   2, "^TYPO.CU:6: .*\"z\" is undefined");
}

TEST("capture-building", errors_name_the_users_line) {
    if (!need_worker()) return;
    assert_outcome(WARPWATCH("run", write_file("typo.cu", replace(tiny, "32>>>(y)", "32>>>(z)"))),
                   2, "^typo.cu:6: .*\"z\" is undefined");
    assert_outcome(WARPWATCH("run", write_file("lost.cu", replace(tiny, "<cstdio>", "\"lost.h\""))),
                   2, "^lost.cu:1: .*lost.h");
    assert_outcome(WARPWATCH("run", write_file("part.cu", "__global__ void alone() {}\n")), 2,
                   "^part.cu: there is no main.*--from part.cu");
    assert_outcome(WARPWATCH("run", write_file("tiny.cu", tiny), "-lnowhere"), 2,
                   "^tiny.cu: cannot find -lnowhere");
    g_assert_cmpint(g_mkdir("my libraries", 0700), ==, 0);
    assert_outcome(WARPWATCH("run", "tiny.cu", "-L", "my libraries"), 0, "got 7");
}

TEST("capture-building", bad_usage_is_refused_before_anything_is_built) {
    write_file("lab.cu", tiny);
    assert_outcome(WARPWATCH("run", "gone.cu"), 2, "gone.cu: there is no such file");
    assert_outcome(WARPWATCH("run", "lab.cu", "gone.cpp"), 2, "gone.cpp: ");
    assert_outcome(WARPWATCH("run", "lab.cu", "-I"), 2, "-I needs a value");
    assert_outcome(WARPWATCH("run", "lab.cu", "--stdin", "gone"), 2, "gone: ");
    assert_outcome(WARPWATCH("run", write_file("$(lab).cu", tiny)), 2, "with \\$ in its path");
    assert_outcome(WARPWATCH("export", "lab.cu"), 2, "whole program already");
    assert_outcome(WARPWATCH("run", write_file("add.lua", small_script), "--", "4"), 2,
                   "has no main");
    assert_outcome(
        WARPWATCH("run", write_file("a.lua", "return {\n main = 'lab.cu',\n args = { 1 } }")), 2,
        "a.lua:3: args does not go with main; .* argv");
    assert_outcome(WARPWATCH("run", write_file("b.lua", "return {\n main = 'gone.cu' }")), 2,
                   "b.lua:2: main gone.cu");
    assert_outcome(
        WARPWATCH("run", write_file("c.lua", "return { main = 'lab.cu',\n flags = '-run' }")), 2,
        "c.lua:2: \"-run\" is not one of the options");
}

TEST_ON_BOTH("capture-building", the_static_runtime_is_never_linked) {
    const char *archive = WW_CUDA_LIBDIR "/libcudart_static.a";
    write_file("tiny.cu", tiny);
    assert_outcome(RUN("cp", archive, "libmine.a"), 0, "");
    const char *const spellings[][2] = {
        {"-lcudart_static", "-lrt"},     {"-l:libcudart_static.a", "-cudart=static"},
        {"-Xlinker", "-lcudart_static"}, {"-Xlinker", archive},
        {"libmine.a", "-ldl"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        Outcome outcome = WARPWATCH("run", "tiny.cu", spellings[i][0], spellings[i][1], "--json");
        assert_outcome(outcome, 0, "got 7");
        assert_says(outcome.out, "\"cudaMalloc\"");
    }
}

TEST("capture-building", a_library_with_its_own_runtime_is_not_trusted_without_a_gpu) {
    if (!need_worker() || !need_program("nvcc")) return;
    write_file("put.cu", replace(replace(tiny, "int main", "void work"), "got", "library got"));
    write_file("main.cu", "void work();\nint main() { work(); }\n");
    assert_outcome(RUN("nvcc", "-shared", "-Xcompiler=-fPIC", "put.cu", "-o", "libput.so"), 0, "");
    assert_says(WARPWATCH("run", "main.cu", "-L.", "-lput", "--json").out,
                "\"untrusted\": \"[^\"]*libput.so holds its own copy .* -cudart shared");
}
