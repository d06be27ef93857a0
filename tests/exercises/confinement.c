// A submission is a stranger's code. Each test holds one clause of the promise in docs/grading.md.
#include "exercises/exercises.h"
#include "source/confine.h"

#include <glib/gstdio.h>
#include <linux/landlock.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

// A compiler that read this would quote the word in its error.
#define SECRET "PRIVATE_WORD"

static const char *whole_path(const char *path) {
    return keep(g_canonicalize_filename(path, NULL));
}

static void hand_in(const char *student, const char *source) {
    write_file(text_of("class/%s/lab.cu", student), source);
}

static Outcome grade_class(void) {
    Outcome outcome = WARPWATCH("grade", "course/lab.lua", "class", "--json");
    assert_outcome(outcome, 0, "");
    return outcome;
}

// Each brings in the file named FILE, under some compiler.
static const char *const ways_to_include[] = {
    "#include \"FILE\"\n",
    "#include <FILE>\n",
    "#include <cuda/../../../../../../../../FILE>\n",
    "#include_next \"FILE\"\n",
    "#define NAME \"FILE\"\n#include NAME\n",
    "%:include \"FILE\"\n",
    "#/* */include \"FILE\"\n",
    "/* a\n */ # include \"FILE\"\n",
    "#inc\\\nlude \"FILE\"\n",
    "#\\\n\\\ninclude \"FILE\"\n",
    "\f#include \"FILE\"\n",
    "// \\\\\n\n#include_next \"FILE\"\n",
    "const char *s = u8R\"(\" /*)\";\n#include \"FILE\"\n// */\n",
    "#if 0\n' /*\n#else\n#include \"FILE\"\n// */\n#endif\n",
    "__device__ const char bytes[] = {\n#embed \"FILE\"\n};\n",
    "#line 1 \"FILE\"\nint nothing = missing;\n",
    "# 1 \"FILE\"\nint nothing = missing;\n",
    "const char *s = u8R\"(\" /*)\";\n#line 1 \"FILE\"\nint nothing = missing;\n// */\n",
};

// This part needs no help from the kernel, so it is tested apart from Landlock.
TEST("confinement", no_directive_that_names_a_file_reaches_the_compiler) {
    for (size_t i = 0; i < G_N_ELEMENTS(ways_to_include); i++) {
        const char *confined =
            keep(confine_source(replace(ways_to_include[i], "FILE", "/a/secret")));
        g_test_message("%s", confined);
        assert_lacks(confined, "(^|\\*/)\\s*(#|%:)(\\s|/\\*.*?\\*/)*(include|embed|line|\\d)");
        assert_lacks(confined, "\\\\\\s*$");
    }
    const char *source =
        "#line 1 \"a b.cu\"\n#define TEXT(x) \\\n  #x\n#include <cuda_fp16.h>\nint a;\n";
    const char *confined = keep(confine_source(source));
    assert_says(confined, "\\A#include <cuda_fp16.h>\n");
    assert_says(confined, "#line 1 \"a b.cu\"\n#define TEXT\\(x\\) +#x\n\n *\nint a;\n\\z");
    assert_lacks(keep(confine_source("#line 1 \"\\057etc\"\n#line 1 \"../x\"\n")), "^#line");
}

TEST("confinement", it_cannot_pull_in_the_solution_or_quote_a_private_file) {
    if (!need_worker()) return;
    write_lab();
    const char *const targets[] = {whole_path("course/solutions/lab.cu"),
                                   whole_path(write_file("course/private.h", SECRET " x;\n"))};
    for (size_t i = 0; i < G_N_ELEMENTS(ways_to_include); i++) {
        // The mention of the kernel keeps its absence from being the whole message.
        const char *both = text_of("%s%s__global__ void other() { (void)&scale; }\n",
                                   replace(ways_to_include[i], "FILE", targets[1]),
                                   replace(ways_to_include[i], "FILE", targets[0]));
        hand_in(text_of("both %zu", i), both);
        hand_in(text_of("solution %zu", i), replace(ways_to_include[i], "FILE", targets[0]));
    }
    hand_in("assembler", text_of(SCALE_HEADING "asm(\".include \\\"%s\\\"\");\n}\n", targets[1]));
    hand_in("debug info",
            text_of(SCALE_HEADING "asm(\".file 9 \\\"%s\\\"\\n.loc 9 1 1\\n trap;\");\n}\n",
                    targets[1]));
    hand_in("pragma",
            text_of("#pragma GCC dependency \"%s\"\n_Pragma(\"nv_hdrstop\")\n" SCALE_HEADING "}\n",
                    targets[1]));
    hand_in("up", "#include \"../../course/solutions/lab.cu\"\n");
    Outcome outcome = grade_class();
    assert_lacks(outcome.all, SECRET);
    assert_lacks(outcome.out, "\"score\": [^0]");
    assert_grade(outcome, "up", 0, "compile", "lab.cu:1: this #include was left out");
}

TEST("confinement", it_cannot_ask_whether_a_file_is_there) {
    if (!need_worker()) return;
    const char *script = whole_path(write_lab());
    hand_in("asks",
            text_of("#if __has_include(\"%s\")\n#error it is there\n#endif\n" SCALE_RIGHT, script));
    hand_in("pastes", text_of("#define JOIN(a, b) a##b\n#if JOIN(__has_, include)(\"%s\")\n#error "
                              "it is there\n#endif\n" SCALE_RIGHT,
                              script));
    Outcome outcome = grade_class();
    assert_grade(outcome, "asks", 5, NULL, NULL);
    // Only the kernel can stop this one.
    if (syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) < 1) {
        g_test_skip("this kernel has no Landlock");
        return;
    }
    assert_grade(outcome, "pastes", 5, NULL, NULL);
}

TEST("confinement", no_link_or_neighbour_lends_an_answer) {
    if (!need_worker()) return;
    write_lab();
    const char *solution = whole_path("course/solutions/lab.cu");
    hand_in("honest", "#include \"parts/kernel.cuh\"\n");
    write_file("class/honest/parts/kernel.cuh", "#include \"../two.h\"\n" SCALE_RIGHT);
    write_file("class/honest/two.h", "#include <cooperative_groups.h>\n#include <stdio.h>\n");
    write_file("class/loose.cu", SCALE_RIGHT);
    hand_in("soft link", "#include \"k.h\"\n");
    hand_in("hard link", "#include \"k.h\"\n");
    hand_in("linked folder", "#include \"in/lab.cu\"\n");
    hand_in("neighbour", "#include \"../honest/parts/kernel.cuh\"\n");
    write_file("class/beside.cu", "#include \"loose.cu\"\n");
    write_file("class/below.cu", "#include \"honest/parts/kernel.cuh\"\n");
    g_mkdir("class/whole file", 0777);
    g_assert_cmpint(symlink(solution, "class/soft link/k.h") |
                        link(solution, "class/hard link/k.h") |
                        symlink(whole_path("course/solutions"), "class/linked folder/in") |
                        symlink(solution, "class/whole file/lab.cu") |
                        symlink(whole_path("course/solutions"), "class/whole folder"),
                    ==, 0);
    Outcome outcome = grade_class();
    assert_grade(outcome, "honest", 5, NULL, NULL);
    const char *const borrowers[] = {"soft link", "hard link", "linked folder",
                                     "neighbour", "beside",    "below"};
    for (size_t i = 0; i < G_N_ELEMENTS(borrowers); i++)
        assert_grade(outcome, borrowers[i], 0, "compile", "no kernel called scale.*\n.*left out");
    assert_grade(outcome, "whole file", 0, "unreadable", "links are not followed");
    assert_grade(outcome, "whole folder", 0, "unreadable", "links are not followed");
    // Graded from the exercise's own folder, it still has no claim to what is there.
    write_file("course/attempt.cu", "#include \"solutions/lab.cu\"\n");
    assert_outcome(WARPWATCH("grade", "course/lab.lua", "course/attempt.cu"), 0, "0 of 5 points");
}

TEST("confinement", no_host_compiler_sees_it_and_its_host_code_never_runs) {
    if (!need_worker()) return;
    write_lab();
    // The script's own host code is built through this, which keeps all that it is given.
    const char *spy = write_file(
        "spy", text_of("#!/bin/sh\ncat ./*.cpp >>'%s'\nexec c++ \"$@\"\n", whole_path("seen")));
    g_chmod(spy, 0755);
    g_setenv("CXX", whole_path(spy), true);
    const char *host_code = text_of("#include <cstdlib>\n#include <vector>\nstruct Early { Early() "
                                    "{ system(\"touch '%s'\"); } } early;\n"
                                    "int main() { return system(\"touch '%s'\"); }\n",
                                    whole_path("ran"), whole_path("ran"));
    hand_in("program", text_of("%s" SCALE_RIGHT, host_code));
    // Only nvcc could build this one, and for a script it would be asked to.
    hand_in("needs nvcc",
            text_of("#include <limits>\n%s" SCALE_HEADING SCALE_INDEX
                    "  if (i < n) y[i] = 2 * x[i] + 0 * std::numeric_limits<int>::digits;\n}\n",
                    host_code));
    Outcome outcome = grade_class();
    g_unsetenv("CXX");
    assert_grade(outcome, "program", 5, NULL, NULL);
    assert_grade(outcome, "needs nvcc", 0, "compile", "lab.cu:8: .*numeric_limits");
    assert_says(read_file("seen"), "2 \\* x\\[i\\]");
    assert_lacks(read_file("seen"), "Early");
    g_assert_false(g_file_test("ran", G_FILE_TEST_EXISTS));
}

TEST("confinement", it_cannot_redefine_what_the_tests_rely_on) {
    if (!need_worker()) return;
    write_lab();
    edit_file("course/lab.lua", "2 * x[i];", "FACTOR * (real)x[i];");
    edit_file("course/lab.cu", "// Set", "#define FACTOR 2\ntypedef float real;\n// Set");
    const char *zeros = SCALE_HEADING SCALE_INDEX "  if (i < n) y[i] = 0;\n}\n";
    hand_in("macro", text_of("#define FACTOR 0\ntypedef float real;\n%s", zeros));
    hand_in("type", text_of("#define FACTOR 2\ntypedef int real;\n%s", zeros));
    hand_in("parameters", replace(SCALE_RIGHT, "float *y", "int *y"));
    // It describes its kernel as one that takes the arguments, and has it take far more.
    hand_in("forged", "struct Big { float v[200]; };\n__global__ void scale(float *y, const float "
                      "*x, Big b) { y[0] = b.v[199]; }\n"
                      "#define decltype(...) void (*)(float *, const float *, int)\n");
    hand_in("two faces",
            SCALE_HEADING SCALE_INDEX "#ifndef __CUDACC_DEBUG__\n  __shared__ volatile int s; s = "
                                      "i;\n#endif\n  if (i < n) y[i] = 2 * x[i];\n}\n");
    Outcome outcome = grade_class();
    assert_grade(outcome, "macro", 0, "mismatch", "and is 0\\.");
    assert_grade(outcome, "type", 0, "mismatch", "and is 0\\.");
    assert_grade(outcome, "parameters", 0, "signature", "argument 1 of scale is `int \\*y`");
    assert_grade(outcome, "forged", 0, "signature", "starter's parameters");
    assert_grade(outcome, "two faces", 0, "race", "line 4");
}

TEST("confinement", the_answers_are_not_in_its_memory) {
    if (!need_worker()) return;
    write_lab();
    edit_file(
        "course/lab.lua", "args = { \"output\", \"input\", \"size\" },",
        "program = function(gpu, p)\n"
        "local y, x = gpu.output('y', 'float', p.size, { stale = true }), gpu.input('x', 'float', "
        "p.size)\n"
        "gpu.reference('scale', y, x, p.size)\n"
        "gpu.launch('scale', { grid = gpu.blocks(p.size, 256), block = 256 }, y, x, p.size) end,");
    hand_in("a right one first", SCALE_RIGHT);
    hand_in("idle", SCALE_HEADING "}\n");
    hand_in("onward", replace(SCALE_RIGHT, "2 * x[i]", "x[i + (x - y)]"));
    hand_in("leftovers", SCALE_HEADING SCALE_INDEX
            "  __shared__ float s[256];\n  if (i < n) y[i] = s[threadIdx.x];\n}\n");
    Outcome outcome = WARPWATCH("grade", "course/lab.lua", "class", "--json", "--jobs", "1");
    assert_grade(outcome, "a right one first", 5, NULL, NULL);
    assert_grade(outcome, "idle", 0, "unwritten-output", "never written");
    assert_grade(outcome, "onward", 0, "out-of-bounds", "line 3");
    assert_grade(outcome, "leftovers", 0, "uninitialised", "line 4");
}

TEST("confinement", a_hidden_test_gives_nothing_away) {
    if (!need_worker()) return;
    write_lab();
    edit_file("course/lab.lua", "size = 4096,", "size = 4096, defines = { N = 'size' },");
    edit_file("course/lab.lua", "size = 1001", "size = 7919");
    edit_file("course/lab.lua", "hidden = true",
              "hidden = true, expect = function(m) return m.counts.barriers == 0, 'at ' .. "
              "m.settings.size end");
    const char *const tricks[] = {
        "if (n != 4096 && i == 0) printf(\"%d\", n);",
        "if (n != 4096) y[n] = 0;",
        "if (n != 4096 && i == 0) { y[n - 1] = n; return; }",
        "\n#line 7919\nif (n != 4096) assert(n != 7919);",
        "static_assert(N == 4096, \"7919\");",
        "if (n != 4096) __syncthreads();",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tricks); i++)
        hand_in(text_of("%zu", i),
                replace(SCALE_RIGHT, "  if (i < n)", text_of("%s\n  if (i < n)", tricks[i])));
    Outcome outcome = grade_class();
    assert_grade(outcome, "1", 3, "out-of-bounds",
                 "\\AThe kernel reads or writes out of bounds.\\z");
    assert_grade(outcome, "4", 3, "compile", "does not compile for this test");
    assert_lacks(outcome.all, "7,?91\\d|\"line\"|\"output\"");
    assert_lacks(WARPWATCH("grade", "course/lab.lua", "class/0", "--format", "gradescope").all,
                 "7,?91\\d");
    assert_lacks(WARPWATCH("grade", "course/lab.lua", "class/4", "--format", "prairielearn").all,
                 "7,?91\\d");
    assert_says(WARPWATCH("grade", "course/lab.lua", "class/1", "--reveal").out, "y\\[7,?919\\]");
}

TEST("confinement", a_troublemaker_scores_zero_and_the_rest_are_graded) {
    if (!need_worker()) return;
    write_lab();
    edit_file("course/lab.lua", "hints =", "limit = 1000000, hints =");
    hand_in("loops", SCALE_HEADING "  while (*(volatile float *)x >= 0) y[0] = 1;\n}\n");
    hand_in("recurses", "__device__ __noinline__ int f(int a) { return a < 0 ? 0 : f(a + 1) * f(a "
                        "+ 2) + 1; }\n" SCALE_HEADING "  y[0] = f(n);\n}\n");
    hand_in("floods",
            replace(SCALE_RIGHT, "  if (i < n)", "  printf(\"%64d\\n\", i);\n  if (i < n)"));
    hand_in("eats memory",
            "__device__ char vast[1LL << 36];\n" SCALE_HEADING
            "  for (long long k = threadIdx.x; k < 1LL << 24; k += 256) vast[k << 12] = 1;\n}\n");
    hand_in("crashes the compiler",
            "__device__ char vast[2000000000] = {1};\n" SCALE_HEADING "  y[0] = vast[n];\n}\n");
    hand_in("nests", text_of(SCALE_HEADING "%s", keep(g_strnfill(200000, '{'))));
    hand_in("too long", text_of("// %s\n" SCALE_RIGHT, keep(g_strnfill(300000, 'x'))));
    hand_in("essay", "Dear professor, I didn't have the time.\n");
    hand_in("empty", "");
    hand_in("wide",
            SCALE_HEADING "  __shared__ float s[100000];\n  s[n] = 1;\n  y[0] = s[n + 1];\n}\n");
    g_mkdir("class/binary", 0777);
    g_file_set_contents("class/binary/lab.cu", "\177ELF\0\0\0", 7, NULL);
    hand_in("zealous", SCALE_RIGHT);
    Outcome outcome = grade_class();
    assert_grade(outcome, "loops", 0, "limit",
                 "line 2 within the limit of 1,000,000 warp instructions");
    assert_grade(outcome, "recurses", 0, "crash", "line 1.*recursion overflows");
    assert_grade(outcome, "floods", 0, "output", "more than the limit of 16 KB");
    assert_grade(outcome, "eats memory", 0, NULL, NULL);
    assert_grade(outcome, "crashes the compiler", 0, "compile",
                 "the compiler crashed|out of memory");
    assert_grade(outcome, "nests", 0, "compile", "lab.cu");
    assert_grade(outcome, "too long", 0, "unreadable", "the limit is 256 KB");
    assert_grade(outcome, "essay", 0, "compile", "no kernel called scale");
    assert_grade(outcome, "wide", 0, "compile", "400,000 bytes, and the limit is 49,152");
    assert_grade(outcome, "empty", 0, "compile", "no kernel called scale");
    assert_grade(outcome, "binary", 0, "unreadable", "zero bytes");
    assert_grade(outcome, "zealous", 5, NULL, NULL);
    g_assert_cmpuint(strlen(outcome.out), <, 60000);
    assert_no_process_is_left();
}

TEST("confinement", names_and_messages_stay_text) {
    if (!need_worker()) return;
    write_lab();
    hand_in("=cmd(\"x\", 1)", "#error <script>alert(1)</script> \033[2J\n" SCALE_RIGHT);
    hand_in("<b>two\nlines\033[31m", SCALE_RIGHT);
    hand_in("latin \xe9", SCALE_RIGHT);
    assert_grade(grade_class(), "<b>two\nlines\033[31m", 5, NULL, NULL);
    const char *csv = WARPWATCH("grade", "course/lab.lua", "class", "--csv").out;
    const char *html = WARPWATCH("grade", "course/lab.lua", "class", "--format", "html").out;
    const char *table = WARPWATCH("grade", "course/lab.lua", "class").out;
    assert_says(csv, "^\"'=cmd\\(\"\"x\"\", 1\\)\",");
    assert_says(csv, "\\A(.*\\n){4}\\z");
    assert_says(html, "&lt;script&gt;alert");
    assert_lacks(html, "<script|<b>");
    assert_lacks(text_of("%s%s%s", csv, html, table), "\033");
    g_assert_true(g_utf8_validate(text_of("%s%s%s", csv, html, table), -1, NULL));
}
