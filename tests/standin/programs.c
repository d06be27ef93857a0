// Programs built by nvcc, run on the stand-in runtime.
#include "config.h"
#include "model/calls/standin.h"
#include "support/support.h"

#include <cuda.h>
#include <string.h>

#define REPORT_PATH "report.json"

static const char *nvcc(void) {
    // The toolkit that the stand-in was built for may not be the one on the path.
    // nvcc looks for its parts beside the name that it was started by, so links are followed.
    const char *places[] = {WW_CUDA_LIBDIR "/../bin/nvcc", WW_CUDA_LIBDIR "/../../../bin/nvcc"};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        if (g_file_test(places[i], G_FILE_TEST_EXISTS)) return keep(realpath(places[i], NULL));
    }
    return "nvcc";
}

static const char *source_of(const char *name) {
    return in_source(text_of("tests/standin/programs/%s.cu", name));
}

// `flags` are split as a shell would. What is made is kept while its source stays the same.
static const char *compile(const char *source, const char *flags) {
    const char *all = text_of("%s%s%s", read_file(source), flags,
                              read_file(in_source("tests/standin/programs/show.h")));
    const char *digest = keep(g_compute_checksum_for_string(G_CHECKSUM_SHA1, all, -1));
    const char *made = in_build(text_of("tests/standin/made-%s", digest));
    const char *command =
        text_of("\"$0\" -std=c++17 -arch=compute_90 -I\"$1\" \"$2\" -o \"$3\" %s", flags);
    if (!g_file_test(made, G_FILE_TEST_EXISTS))
        assert_outcome(
            RUN("sh", "-c", command, nvcc(), in_source("tests/standin/programs"), source, made), 0,
            "");
    return made;
}

static const char *build(const char *name, const char *flags) {
    return compile(source_of(name),
                   text_of("-cudart shared -Xfatbin -compress=false -L'%s' -Xlinker "
                           "-rpath='%s' %s",
                           WW_CUDA_LIBDIR, WW_CUDA_LIBDIR, flags));
}

static bool need_nvcc(void) {
    return g_path_is_absolute(nvcc()) || need_program("nvcc");
}

// `options` are members of a JSON object, each with a comma before it.
static Outcome run_with(const char *options, const char *program, const char *part) {
    write_file("options.json", text_of("{\"report\": \"" REPORT_PATH "\"%s}", options));
    return RUN("env", text_of("%s=options.json", STANDIN_OPTIONS),
               text_of("LD_PRELOAD=%s", in_build("runtime/preload/standin/" STANDIN_LIBRARY)),
               program, part);
}

static const char *habits(void) {
    return build("habits", "-g -lineinfo");
}

static Outcome habit(const char *part) {
    return run_with("", habits(), part);
}

static const char *report(void) {
    return read_file(REPORT_PATH);
}

static const char *expected(const char *name) {
    return read_file(in_source(text_of("tests/standin/expected/%s.txt", name)));
}

static void assert_quiet(void) {
    assert_says(report(), "\"notes\":\\[\\],\"untrusted\":null");
}

// The number of the line of habits.cu that holds this text.
static int line_of(const char *text) {
    const char *source = read_file(source_of("habits")), *found = strstr(source, text);
    int line = 1;
    for (; source < found; source++) line += *source == '\n';
    return line;
}

static void assert_prints_as_recorded(const char *program) {
    g_auto(GStrv) parts = g_strsplit(RUN(program).out, "\n", -1);
    g_assert_cmpint(g_strv_length(parts), >, 10);
    for (char **part = parts; **part; part++) {
        const char *printed = run_with("", program, *part).out;
        // The recorded answers are CUDA 13's.
        if (CUDA_VERSION < 13000)
            printed = replace(printed, "InvalidConfiguration", "InvalidValue");
        g_assert_cmpstr(printed, ==, expected(*part));
    }
}

TEST("standin", calls_give_what_an_h100_gave) {
    if (need_nvcc()) assert_prints_as_recorded(build("conformance", ""));
}

// An H200 is an H100 but for its memory and its L2.
static const char *h200_option(void) {
    Device card = *device_known("h100");
    card.l2_bytes = 60 << 20;
    card.memory_khz = 3201000;
    card.bus_bits = 6016;
    g_autoptr(json_t) facts = device_to_json(&card);
    return text_of(", \"card\": %s", keep(json_line(facts)));
}

TEST("standin", properties_and_limits_are_those_of_an_h200) {
    if (!need_nvcc()) return;
    const char *parts[] = {"properties", "heap", "larger-heap", "stack", "larger-stack"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_assert_cmpstr(run_with(h200_option(), build("limits", ""), parts[i]).out, ==,
                        expected(parts[i]));
}

TEST("standin", cublas_and_curand_give_what_an_h100_gave) {
    if (!need_nvcc()) return;
    if (!g_file_test(WW_CUDA_LIBDIR "/libcublas.so", G_FILE_TEST_EXISTS) ||
        !g_file_test(WW_CUDA_LIBDIR "/libcurand.so", G_FILE_TEST_EXISTS)) {
        g_test_skip("the toolkit lacks cuBLAS or cuRAND");
        return;
    }
    g_assert_cmpstr(run_with("", build("libraries", "-lcublas -lcurand"), NULL).out, ==,
                    expected("libraries"));
    assert_quiet();
    g_assert_cmpstr(run_with("", build("blas_corners", "-lcublas"), NULL).out, ==,
                    expected("blas-corners"));
}

TEST("standin", thrust_and_cub_agree_with_the_host) {
    if (!need_nvcc()) return;
    if (!says(RUN("sh", "-c", "echo '#include <cub/version.cuh>' | \"$0\" -x cu -M -", nvcc()).out,
              "cub")) {
        g_test_skip("the toolkit lacks Thrust and CUB");
        return;
    }
    assert_outcome(run_with("", build("templates", "-Xptxas -O0"), NULL), 0,
                   "^(\\w+ agrees\n){5}$");
    assert_quiet();
}

TEST("standin", a_program_that_waits_draws_no_note) {
    if (!need_nvcc()) return;
    assert_outcome(habit("waited"), 0, "= 76\n");
    assert_quiet();
    assert_outcome(habit("spinning"), 0, "the flag came");
    assert_quiet();
    assert_outcome(habit("called_back"), 0, "= 6\n");
    assert_quiet();
    assert_outcome(habit("threads"), 0, "= 100\n");
    assert_quiet();
}

TEST("standin", a_missing_wait_gives_stale_data_and_names_its_line) {
    static const struct {
        const char *part, *prints, *line, *says;
    } cases[] = {
        {"unwaited_kernel", "y.7. = 0", "early for the kernel", "a kernel had not written"},
        {"wrong_stream", "y.7. = 0", "early for the stream", "a kernel had not written"},
        {"unwaited_copy", "= 0\n.* = 3", "early for the copy", "had not filled"},
        {"reused_buffer", "= 1\n.* = 2", "early to reuse", "had not read"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases) && need_nvcc(); i++) {
        assert_outcome(habit(cases[i].part), 0, cases[i].prints);
        assert_says(report(), text_of("\"missing-wait\",\"text\":\"[^\"]*%s", cases[i].says));
        const char *pc = text_of("%llx", strtoull(capture(report(), "\"pc\":(\\d+)"), NULL, 10));
        assert_outcome(RUN("addr2line", "-e", habits(), pc), 0,
                       text_of("habits.cu:%d\\b", line_of(cases[i].line)));
    }
}

TEST("standin", the_per_thread_twins_of_calls_work_alike) {
    if (!need_nvcc()) return;
    const char *program = build("habits", "--default-stream per-thread");
    assert_outcome(run_with("", program, "waited"), 0, "= 76\n");
    assert_outcome(run_with("", program, "unwaited_copy"), 0, "= 0\n.* = 3");
}

TEST("standin", what_is_lost_or_missing_is_named) {
    if (!need_nvcc()) return;
    assert_outcome(habit("unwaited_printf"), 0, "^$");
    assert_says(report(), "\"lost-printf\".*before greet had run");
    assert_outcome(habit("missing"), 0, "cudaErrorNotSupported");
    assert_says(report(),
                "\"missing-function\".*\"name\":\"cudaIpcGetMemHandle\".*cannot be trusted");
    const char *bare = build("habits", "-code=sm_90");
    assert_outcome(run_with("", bare, "race"), 0, "");
    assert_says(report(), "no readable PTX.*cannot be trusted");
}

TEST("standin", a_device_pointer_crashes_the_host_and_the_report_stays) {
    if (!need_nvcc()) return;
    g_assert_cmpint(habit("crash").status, ==, 128 + SIGSEGV);
    assert_says(report(), "\"ended\":false,\"launches\":1.*\"fill\"");
}

TEST("standin", a_large_program_is_sampled_says_so_and_raises_no_false_alarm) {
    if (!need_nvcc()) return;
    const char *debug = compile(source_of("habits"), "-G -ptx");
    const char *options = text_of(", \"budget\": 500000, \"debug_ptx\": [\"%s\"]", debug);
    assert_outcome(run_with(options, habits(), "large"), 0, "cudaSuccess");
    assert_says(report(), "\"sampled_launches\":2.*cannot be trusted: number is too large");
    assert_lacks(report(), "\"race\"");
}

TEST("standin", many_launches_are_all_run_until_the_budget_ends) {
    if (!need_nvcc()) return;
    assert_outcome(habit("many"), 0, "= 20000\n");
    assert_quiet();
    assert_lacks(run_with(", \"budget\": 500000", habits(), "many").out, "= 20000\n");
    assert_says(report(), "\"launches\":20000.*cannot be trusted.*later launches of step");
    assert_outcome(run_with(", \"budget\": 500000", habits(), "timing_loop"), 0, "= 3\n");
    assert_quiet();
}

TEST("standin", hazards_come_from_debug_ptx_and_an_edit_needs_no_new_program) {
    if (!need_nvcc()) return;
    const char *program = habits();
    run_with(text_of(", \"debug_ptx\": [\"%s\"]", compile(source_of("habits"), "-G -ptx")), program,
             "race");
    assert_says(report(), text_of("\"reverse<64>\".*\"race\".*%d", line_of("The race")));

    const char *text = replace(read_file(source_of("habits")), "y[i] = value", "y[i] = 2 * value");
    const char *edited =
        write_file("edited.cu", replace(text, "y[threadIdx.x] = cells",
                                        "__syncthreads(); y[threadIdx.x] = cells"));
    const char *options = text_of(", \"ptx\": [\"%s\"], \"debug_ptx\": [\"%s\"]",
                                  compile(edited, "-lineinfo -ptx"), compile(edited, "-G -ptx"));
    assert_outcome(run_with(options, program, "waited"), 0, "= 79\n");
    run_with(options, program, "race");
    assert_says(report(), "\"blocks_searched\":1");
    assert_lacks(report(), "\"race\"");
}
