// What goes wrong around a program is named for what it is.
#include "capture/results.h"

static const char *program_with(const char *before, const char *body) {
    return write_file("lab.cu",
                      text_of("#include <chrono>\n#include <cstdio>\n#include <unistd.h>\n"
                              "%s\n__global__ void put(int *y) { *y = 7; }\n"
                              "int main() {\n%s\n"
                              "  int *y; cudaMalloc(&y, 4);\n"
                              "  put<<<1, 1>>>(y); cudaDeviceSynchronize();\n"
                              "  puts(\"the end\");\n}\n",
                              before, body));
}

TEST("capture-causes", a_slow_main_is_named) {
    if (!need_worker()) return;
    const char *path = program_with("", "sleep(600);");
    const char *cause = "still running on line 7 at the time\\s+limit\\s+of\\s+0.5";
    Outcome run = WARPWATCH("run", path, "--timeout", "0.5", "--json");
    assert_outcome(run, 1, cause);
    assert_lacks(run.all, "reply is empty");
    Outcome inspected = WARPWATCH("inspect", path, "--timeout", "0.5");
    assert_says(inspected.all, cause);
    assert_lacks(inspected.all, "reply is empty");
}

TEST("capture-causes", a_library_that_will_not_load_is_named) {
    if (!need_worker() || !need_program("cc")) return;
    write_file("aid.c", "int aid(void) { return 1; }");
    RUN("cc", "-shared", "-fPIC", "-Wl,-soname,libaid.so.9", "-o", "libaid.so", "aid.c");
    Outcome run =
        WARPWATCH("run", program_with("extern \"C\" int aid();", "aid();"), "-L.", "-laid");
    assert_outcome(run, 1, "could not load a library \\(libaid.so.9: ");
    assert_lacks(run.all, "reply is empty");
}

TEST_ON_BOTH("capture-causes", a_program_runs_under_the_address_sanitizer) {
    const char *path =
        program_with("", "volatile int *p = new int[2]; if (getenv(\"SLIP\")) p[2] = 1;");
    Outcome run = WARPWATCH("run", path, "-Xcompiler", "-fsanitize=address", "--json");
    if (says(run.all, "cannot find.*asan")) return g_test_skip("there is no libasan");
    assert_outcome(run, 0, "\"output\": \"the end");
    g_assert_null(finding_at(run, "uninspected", 0));
    g_setenv("SLIP", "1", true);
    run = WARPWATCH("run", path, "-Xcompiler", "-fsanitize=address");
    g_unsetenv("SLIP");
    assert_outcome(run, 1, "heap-buffer-overflow");
}

TEST("capture-causes", long_output_and_many_stopwatches_lose_nothing_in_silence) {
    if (!need_worker()) return;
    g_autoptr(GString) body =
        g_string_new("for (int i = 0; i < 60000; i++) printf(\"%d\\n\", i);\n");
    for (int i = 0; i < 66; i++)
        g_string_append_printf(body, "clock_t a%d = clock();\nclock_t b%d = clock() - a%d;\n", i, i,
                               i);
    Outcome run = WARPWATCH("run", program_with("", body->str));
    assert_outcome(run, 0, "^  0\n  1\n");
    g_assert_true(g_str_has_suffix(run.out, "  59999\n  the end\n"));
    assert_says(run.out,
                "first 64 stopwatches are explained, which is the limit. It has 2\\s+more");
}
