// The compile that starts ahead of its source must give what a plain compile gives, or nothing.
#include "worker/compile/compiler.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

static const char *const source = "template <int N> __global__ void fill(int *x) { *x = N; }\n";
static char *const kernels[] = {(char *)"fill<7>", NULL};
static char *const options[] = {(char *)"-arch=compute_80", NULL};

// Destroys the program. Free with g_free.
static char *take_ptx(nvrtcProgram program) {
    size_t size = 0;
    const char *symbol = NULL;
    g_assert_nonnull(program);
    g_assert_cmpint(nvrtcGetPTXSize(program, &size), ==, NVRTC_SUCCESS);
    char *ptx = g_malloc(size);
    g_assert_cmpint(nvrtcGetPTX(program, ptx), ==, NVRTC_SUCCESS);
    g_assert_cmpint(nvrtcGetLoweredName(program, kernels[0], &symbol), ==, NVRTC_SUCCESS);
    g_assert_nonnull(strstr(ptx, symbol));
    g_assert_cmpint(nvrtcDestroyProgram(&program), ==, NVRTC_SUCCESS);
    return ptx;
}

static char *plain_ptx(void) {
    nvrtcProgram program = NULL;
    g_assert_cmpint(compiler_run(&program, source, options, kernels), ==, NVRTC_SUCCESS);
    return take_ptx(program);
}

static HeadStart *begin(void) {
    HeadStart *waiting = NULL;
    compiler_get_ready(&waiting, options, kernels);
    g_assert_nonnull(waiting);
    return waiting;
}

// NVRTC runs one compile at a time, so this would hang behind one that was still held.
static void assert_ended(const HeadStart *waiting) {
    g_assert_null(waiting);
    g_free(plain_ptx());
    g_autoptr(GDir) temporary = g_dir_open(g_get_tmp_dir(), 0, NULL);
    g_assert_null(g_dir_read_name(temporary));
}

static void test_same_code(void) {
    g_autofree char *plain = plain_ptx();
    HeadStart *waiting = begin(), *first = waiting;
    compiler_get_ready(&waiting, options, kernels);
    g_assert_true(waiting == first);
    g_autofree char *resumed = take_ptx(compiler_resume(&waiting, source, options, kernels));
    g_assert_cmpstr(resumed, ==, plain);
    assert_ended(waiting);
}

static void test_bad_source(void) {
    HeadStart *waiting = begin();
    g_assert_null(compiler_resume(&waiting, "__global__ void fill(", options, kernels));
    assert_ended(waiting);
}

static void test_other_build(void) {
    HeadStart *waiting = begin();
    g_assert_null(
        compiler_resume(&waiting, source, (char *[]){options[0], (char *)"-G", NULL}, kernels));
    assert_ended(waiting);
    waiting = begin();
    g_assert_null(compiler_resume(&waiting, source, options, (char *[]){(char *)"fill<8>", NULL}));
    assert_ended(waiting);
}

static void test_cancel(void) {
    HeadStart *waiting = begin();
    compiler_cancel(&waiting);
    assert_ended(waiting);
}

int main(int argc, char **argv) {
    char folder[] = "/tmp/warpwatch-test-XXXXXX";
    g_assert_nonnull(g_mkdtemp(folder));
    g_setenv("TMPDIR", folder, true);
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/head-start/same-code", test_same_code);
    g_test_add_func("/head-start/bad-source", test_bad_source);
    g_test_add_func("/head-start/other-build", test_other_build);
    g_test_add_func("/head-start/cancel", test_cancel);
    int status = g_test_run();
    g_rmdir(folder);
    fflush(stdout);
    _exit(status); // As the worker's children do, since NVRTC never frees what it keeps.
}
