// Systems whose C library or g++ is newer than nvcc.
#include "capture/results.h"

#include <glib/gstdio.h>

// Gives this system's <math.h> the declarations of glibc 2.43 that clash with CUDA's own, and
// returns the variable that puts them among the system's headers.
static const char *newer_glibc(void) {
    g_assert_cmpint(g_mkdir_with_parents("glibc/bits", 0700), ==, 0);
    write_file("glibc/bits/mathcalls.h", "#include_next <bits/mathcalls.h>\n"
                                         "__MATHCALL (cospi,, (_Mdouble_ __x));\n"
                                         "__MATHCALL (sinpi,, (_Mdouble_ __x));\n"
                                         "__MATHCALL (rsqrt,, (_Mdouble_ __x));\n");
    return text_of("CPLUS_INCLUDE_PATH=%s", keep(g_canonicalize_filename("glibc", NULL)));
}

#define WITH(variable, ...) RUN("env", variable, in_build("warpwatch"), __VA_ARGS__)

// It calls the functions that clash on both sides, and some that only _GNU_SOURCE declares.
static const char *const maths =
    "#include <cstdio>\n"
    "#include <cstring>\n"
    "#include <thrust/device_vector.h>\n"
    "__global__ void turn(float *x) { x[0] = rsqrtf(x[0]) + cospif(x[1]) + sinpi(x[1] / 2.0); }\n"
    "int main(int count, char **) {\n"
    "  thrust::device_vector<float> x(2, 4);\n"
    "  turn<<<1, 1>>>(x.data().get());\n"
    "  printf(\"%g %g %g %g%s\\n\", float(x[0]), rsqrt(4.0 * count), cospi(1.0 * count),\n"
    "         exp10(1.0 * count), strchrnul(\"the end\", ' '));\n"
    "}\n";

TEST_ON_BOTH("capture-toolchain", a_program_builds_with_a_newer_glibc) {
    assert_outcome(WITH(newer_glibc(), "run", write_file("maths.cu", maths)), 0,
                   "1.5 0.5 -1 10 end");
}

TEST_ON_BOTH("capture-toolchain", a_script_that_needs_nvcc_builds_with_a_newer_glibc) {
    assert_outcome(WITH(newer_glibc(), "run", in_source("tests/scripts/needs-nvcc.lua"), "--json"),
                   0, "\"compiler\": \"nvcc\"");
}

TEST("gpu", a_library_yardstick_builds_with_a_newer_glibc) {
    if (!need_gpu()) return;
    assert_outcome(WITH(newer_glibc(), "check", in_source("tests/yardsticks/sum.lua")), 0,
                   " 0 failed");
}

TEST("capture-toolchain", doctors_nvcc_command_builds_an_export_with_a_newer_glibc) {
    if (!need_worker()) return;
    Outcome doctor = WITH(newer_glibc(), "doctor");
    assert_outcome(doctor, 0, "✓ programs +one was built, and ran on the simulator");
    assert_outcome(WARPWATCH("export", write_file("add.lua", small_script), "-o", "add.cu"), 0, "");
    const char *command = text_of("%s add.cu", capture(doctor.out, "✓ nvcc +(.*)"));
    assert_outcome(RUN("env", newer_glibc(), "sh", "-c", command), 0, "");
}

TEST("capture-toolchain", another_toolkits_headers_do_not_come_before_nvccs_own) {
    if (!need_worker()) return;
    g_assert_cmpint(g_mkdir("other", 0700), ==, 0);
    write_file("other/cuda_runtime.h", "#error the other toolkit\n");
    const char *other = keep(g_canonicalize_filename("other", NULL));
    write_file("none.cu", "int main() { return cudaFree(0); }\n");
    assert_outcome(WITH(text_of("CPATH=%s", other), "run", "none.cu"), 0, "No call failed");
    assert_outcome(WARPWATCH("run", "none.cu", "-I", other), 0, "No call failed");
}

static void write_compiler(const char *name, const char *script) {
    g_assert_cmpint(g_chmod(write_file(text_of("bin/%s", name), script), 0700), ==, 0);
}

// Fills bin/ with what nvcc needs, and with a gcc and a g++ that pose as version 99.
static const char *newer_gcc(void) {
    g_assert_cmpint(g_mkdir("bin", 0700), ==, 0);
    for (const char *const *name = (const char *const[]){"gcc", "g++", NULL}; *name; name++) {
        write_compiler(*name, text_of("#!/bin/sh\n[ \"$1\" != -dumpversion ] || exec echo 99\n"
                                      "exec '%s' -U__GNUC__ -D__GNUC__=99 \"$@\"\n",
                                      keep(g_find_program_in_path(*name))));
    }
    assert_outcome(RUN("sh", "-c",
                       "for tool in as ld addr2line c++filt echo rm; do "
                       "ln -s \"$(which $tool)\" bin; done"),
                   0, "");
    return text_of("PATH=%s", keep(g_canonicalize_filename("bin", NULL)));
}

TEST("capture-toolchain", a_gcc_that_is_too_new_gives_way_to_an_older_one) {
    if (!need_worker() || !need_program("g++")) return;
    const char *path = newer_gcc();
    Outcome alone = WITH(path, "doctor");
    assert_outcome(alone, 0, "✗ programs +this nvcc works with g\\+\\+ \\d+ or older; install");
    write_compiler(capture(alone.out, "install (g\\+\\+-\\d+)"),
                   text_of("#!/bin/sh\nexec '%s' \"$@\"\n", keep(g_find_program_in_path("g++"))));
    assert_outcome(WITH(path, "doctor"), 0, "-ccbin \\S*/g\\+\\+-\\d+ (?s:.*)✓ programs");
}

TEST("capture-toolchain", doctor_names_the_cause_of_any_other_failure) {
    if (!need_worker()) return;
    assert_outcome(WITH("NVCC_APPEND_FLAGS=-lnowhere", "doctor"), 0,
                   "✗ programs +cannot find -lnowhere.*; check that g\\+\\+");
}

TEST("capture-toolchain", an_error_at_one_of_cudas_own_words_is_still_an_error) {
    if (!need_worker()) return;
    write_file("bad.cu", "struct S {};\n__global__ void operator<(S a, S b) {}\nint main() {}\n");
    assert_outcome(WARPWATCH("run", "bad.cu"), 2, "bad.cu:2: .*operator");
    assert_outcome(WARPWATCH("run", "bad.cu", "-ccbin", "g++"), 2, "bad.cu:2: .*operator");
}
