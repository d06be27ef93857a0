// Kernels that the source does not spell out, since a macro makes them or an #if leaves them out.
#include "exercises/exercises.h"

#define BODY "{ int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) out[i] = 2 * in[i]; }"
#define PARAMETERS "(const float *in, float *out, int n)"
#define MAKE "#define MAKE(name) __global__ void name##_kernel" PARAMETERS BODY "\n"
#define HOST                                                                                       \
    "host = [=[ void cpu" PARAMETERS " { for (int i = 0; i < n; i++) out[i] = 2 * in[i]; } ]=]"

// Each makes one kernel, twice_kernel.
static const char *const sources[] = {
    MAKE "MAKE(twice)\n",
    MAKE "#define OUTER(name) MAKE(name)\nOUTER(twice)\n#undef OUTER\nint main() {}\n",
    MAKE "#define EACH(X) X(twice)\nstatic EACH(MAKE) int main() {}\n",
    "#define HEAD(name) __global__ void name##_kernel" PARAMETERS "\nHEAD(twice) " BODY "\n",
    "#define NAME(name) name##_kernel\n__global__ void NAME(twice)" PARAMETERS BODY "\n",
    "#define ARGS const float *in, float *out\n__global__ void twice_kernel(ARGS, int n)" BODY "\n",
    "#if 0\n__global__ void old(int *) {}\n#else\n__global__ void twice_kernel" PARAMETERS BODY
    "\n#endif\n",
};

static const char *script_around(const char *source, const char *more) {
    write_file("lab.cu", source);
    return write_file(
        "lab.lua", text_of("return { size = 1000, kernel_file = 'lab.cu', " HOST ",\n%s }", more));
}

TEST("kernels", the_compiler_finds_a_scripts_kernel_and_names_its_parameters) {
    if (!need_worker()) return;
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        const char *broken = replace(sources[i], "i < n", "i <= n");
        assert_outcome(WARPWATCH("run", script_around(sources[i], "")), 0,
                       "All 1,000 results match");
        assert_outcome(WARPWATCH("run", script_around(broken, "entry = 'twice_kernel'")), 1,
                       "\\b(in|out)\\[1,?000\\]");
    }
}

TEST("kernels", a_choice_among_macros_kernels_is_asked_for_and_never_taken_for_a_slip) {
    if (!need_worker()) return;
    const char *two = MAKE "MAKE(a)\nnamespace fast { MAKE(b) }\n";
    Outcome open = WARPWATCH("run", script_around(two, ""));
    assert_outcome(open, 2, "lab.lua:1: the source has .*; say which to launch");
    assert_says(open.err, "has (a_kernel, fast::b_kernel|fast::b_kernel, a_kernel);");
    const char *alike = MAKE "MAKE(a)\n__global__ void b_kernel() {}\n";
    assert_outcome(WARPWATCH("run", script_around(alike, "entry = 'a_kernel'")), 0, "match");
    assert_outcome(WARPWATCH("run", script_around(alike, "entry = 'c_kernel'")), 2,
                   "lab.lua:\\d: .*c_kernel");
}

TEST("kernels", a_starter_is_written_around_macros_kernels) {
    if (!need_worker()) return;
    write_file("lab.cu", MAKE "MAKE(a)\nnamespace fast { MAKE(b) }\n");
    assert_outcome(WARPWATCH("new", "both.lua", "--from", "lab.cu"), 0, "Wrote");
    assert_says(read_file("both.lua"), "gpu.input\\(\"in\", \"float\"");
    assert_outcome(
        WARPWATCH("run", "both.lua", "--set", "size=512", "--set", "variant=fast::b_kernel"), 0,
        "fast::b_kernel");
}

TEST("grading", a_macro_may_make_the_starters_kernel_or_a_submissions) {
    if (!need_worker()) return;
    write_file("starter.cu", replace(sources[0], "2 * in[i]", "0"));
    write_file("solution.cu", sources[0]);
    write_file("plain.cu", "__global__ void twice_kernel" PARAMETERS BODY "\n");
    write_file("nested.cu", sources[1]);
    write_file("slip.cu", replace(sources[0], "2 * in[i]", "oops"));
    write_file("lab.lua", "return { size = 1000, " HOST ", exercise = { task = 'Double it.',\n"
                          "starter = 'starter.cu', solution = 'solution.cu',\n"
                          "tests = { { name = 'all' } } } }");
    Outcome outcome = WARPWATCH("grade", "lab.lua", "plain.cu", "nested.cu", "slip.cu", "--json");
    assert_grade(outcome, "plain", 1, NULL, NULL);
    assert_grade(outcome, "nested", 1, NULL, NULL);
    assert_grade(outcome, "slip", 0, "compile", "oops");
}
