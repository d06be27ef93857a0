// The commands, as scripts and people see them, on a machine with no GPU.
#include "course.h"
#include "course/claim.h"
#include "output/keyless.h"
#include "support/support.h"

#include <math.h>

TEST("commands", with_no_terminal_the_first_step_is_printed) {
    Outcome outcome = RUN(in_build("warpwatch"));
    assert_outcome(outcome, 0,
                   "Where does the time go\\? .* · recorded 20\\d\\d-\\d\\d-\\d\\d(?s:.*)^copy in "
                   "+█+(?s:.*)in a "
                   "terminal to get the explorer");
    assert_says(outcome.err, "playing a recording, because (no NVIDIA driver|the driver sees no "
                             "GPU|this warpwatch was built without)");
}

TEST("commands", list_names_the_course) {
    assert_outcome(WARPWATCH("list"), 0,
                   "\\Avector-add +Where(.*\\n){26}your-own-program .*\\n\\z");
}

TEST("commands", run_prints_the_documented_json) {
    Outcome run = WARPWATCH("run", "vector-add", "--json");
    g_assert_cmpint(json_int(run.json, "format"), ==, 1);
    g_assert_cmpstr(json_text(run.json, "source"), ==, "recording");
    g_assert_cmpstr(json_text(run.json, "result"), ==, "ok");
    g_assert_cmpint(json_int(json_object_get(run.json, "settings"), "size"), ==, 1000000);
    g_assert_cmpfloat(phase_figure(run, "kernel", "stopwatch_ms"), >,
                      phase_figure(run, "kernel", "busy_ms"));
    g_assert_cmpfloat(phase_figure(run, "total", "samples"), >, 5);
    assert_lacks(WARPWATCH("run", "vector-add", "--json", "--set", "transfers=false").out,
                 "copy_in|startup");
    assert_outcome(WARPWATCH("run", "warm-up", "--json"), 0, "\"startup\"(?s:.*)\"labels\"");
    assert_outcome(WARPWATCH("run", "overlap", "--json"), 0,
                   "\"kernel\": {\\s*\"stopwatch_ms\": null");
    assert_outcome(WARPWATCH("run", "million-threads", "--step", "5", "--json"), 1,
                   "\"mismatches\": 64");
}

TEST("commands", the_cpu_source_measures_no_gpu_time) {
    if (!need_worker()) return;
    Outcome run = WARPWATCH("run", "vector-add", "--source", "cpu", "--json");
    g_assert_cmpstr(json_text(run.json, "result"), ==, "ok");
    g_assert_cmpfloat(phase_figure(run, "host", "stopwatch_ms"), >, 0);
    g_assert_true(isnan(phase_figure(run, "kernel", "stopwatch_ms")) &&
                  isnan(phase_figure(run, "total", "busy_ms")));
    const char *alone =
        write_file("alone.lua", text_of("%s}", capture(small_script, "(?s)(.*)  host =")));
    assert_outcome(WARPWATCH("run", alone), 0,
                   "^CPU kernel .*measured here(?s:.*)^kernel +╱.*≈(?s:.*)Not checked");
}

TEST("commands", csv_has_a_row_for_each_phase_and_disarms_formulas) {
    assert_outcome(WARPWATCH("run", "vector-add", "--csv", "--source", "recording"), 0,
                   "\\Aphase,stopwatch_ms,busy_ms.*\\nhost,0\\.\\d+,(.*\\n){5}\\z");
    write_file("odd/odd.lua", replace(small_script, "\"Add\"", "'=SUM(A1,\"x\")'"));
    assert_outcome(WARPWATCH("list", "odd", "--csv"), 0, "^odd,\"'=SUM\\(A1,\"\"x\"\"\\)\",1,");
}

TEST("commands", bad_usage_is_status_2_with_advice) {
    assert_outcome(WARPWATCH("run"), 2, "usage: warpwatch run EXP");
    assert_outcome(WARPWATCH("rnu"), 2, "did you mean run");
    assert_outcome(WARPWATCH("run", "vector-ad"), 2, "did you mean vector-add");
    assert_outcome(WARPWATCH("run", "vector-add", "--set", "sise=5"), 2, "did you mean size");
    assert_outcome(WARPWATCH("run", "vector-add", "--step", "9"), 2, "the last is 7");
    assert_outcome(WARPWATCH("run", "vector-add", "--source", "gpu"), 2, "driver|without CUDA");
    assert_outcome(WARPWATCH("record", "vector-add"), 2, "driver|without CUDA");
    assert_outcome(WARPWATCH("run", "vector-add", "--source", "recording", "--set", "size=900000"),
                   2, "not recorded.*nearest that is has size 1,000,000");
}

TEST("commands", sweeps_with_no_gpu_are_of_estimates) {
    if (!need_worker()) return;
    assert_outcome(WARPWATCH("sweep", "which-thread", "size", "--source", "cpu"), 0,
                   "≈ [\\d.]+ µs(?s:.*)all but the host estimated(?s:.*)□");
    assert_outcome(WARPWATCH("sweep", "which-thread", "block", "--source", "cpu"), 0,
                   "kernel stopwatch by block(?s:.*)╱.*≈ [\\d.]+ µs +baseline(?s:.*)└0 ");
}

TEST("commands", sweep_finds_the_crossing_or_says_why_there_is_none) {
    Outcome cipher = WARPWATCH("sweep", "break-even", "size", "--json"),
            add = WARPWATCH("sweep", "break-even", "size", "--json", "--set", "variant=add");
    g_assert_cmpuint(json_array_size(json_object_get(cipher.json, "points")), ==, 9);
    g_assert_true(json_int(cipher.json, "break_even") > 8192 &&
                  json_int(cipher.json, "break_even") < 65536);
    g_assert_true(json_is_null(json_object_get(add.json, "break_even")));
    assert_says(json_text(add.json, "break_even_reason"),
                "Never breaks even with pageable copies: at 16M, each element.*Pinned");
    assert_outcome(WARPWATCH("sweep", "break-even", "size"), 0,
                   "16,384 (?s:.*)L2(?s:.*)Breaks even near");
    assert_outcome(WARPWATCH("sweep", "reduction", "variant"), 0,
                   "atomic .*baseline\\n +tree .*× as fast");
}

TEST("commands", new_writes_a_starter_that_runs_and_never_overwrites) {
    assert_outcome(WARPWATCH("new", "mine.lua"), 0, "Wrote mine.lua");
    write_file("precious.lua", "mine");
    assert_outcome(WARPWATCH("new", "precious.lua"), 2, "exists");
    g_assert_cmpstr(read_file("precious.lua"), ==, "mine");
    if (need_worker())
        assert_outcome(WARPWATCH("check", "mine.lua"), 0, "2 passed, 0 failed, 1 skipped");
}

TEST("commands", new_wraps_an_existing_file) {
    write_file("labs/two \"labs\".cu",
               "#include <vector>\ntemplate <typename T> __global__ void scale(T *x, T by, int "
               "n) { if (!blockIdx.x && threadIdx.x < n) x[threadIdx.x] *= by; }\n"
               "__global__ void flip(const float in[], float *__restrict__ out, int w) { "
               "out[threadIdx.y * w] = in[threadIdx.y]; }\nint main() {}\n");
    assert_outcome(WARPWATCH("new", "mine/lab.lua", "--from", "labs/two \"labs\".cu"), 0, "Wrote");
    assert_outcome(WARPWATCH("new", "none.lua", "--from", write_file("none.cu", "int main() {}")),
                   2, "no kernel");
    if (need_worker())
        assert_outcome(WARPWATCH("sweep", "mine/lab.lua", "variant"), 0, "scale(?s:.*)flip");
}

TEST("commands", new_passes_structs_references_and_types_of_libraries) {
    if (!need_worker()) return;
    write_file(
        "old.cu",
        "#include <cuComplex.h>\n"
        "typedef struct { int width, height; float *cells; } Matrix;\n"
        "struct Name { Name() {} Name(const Name &) {} int length; };\n"
        "struct Entry { Name name; int value; void operator delete(void *p) { cudaFree(p); } };\n"
        "extern \"C\"__global__ void run(Matrix m, Entry &e, cuFloatComplex *z) {\n"
        "  register int i = threadIdx.x;\n"
        "  if (i < m.width) m.cells[i] = z[i].x + e.value;\n"
        "}\n");
    assert_outcome(WARPWATCH("new", "old.lua", "--from", "old.cu"), 0, "Wrote");
    assert_says(read_file("old.lua"), "shape, { p.size, p.size, d_m_cells }, d_e, d_z\\)");
    assert_outcome(WARPWATCH("run", "old.lua", "--json", "--set", "size=256"), 0,
                   "\"compiler\": \"nvrtc\"");
}

TEST("commands", new_sees_through_comments_and_passes_vectors) {
    write_file(
        "lab.cu",
        "struct Pair { float /* both */ *p; };\n"
        "__global__ void run(const double */*__restrict*/ in, // rows of *ints*\n"
        "                    int // a count\n  n, int2 shape, Pair pair) {} // threadIdx.y\n");
    assert_outcome(WARPWATCH("new", "lab.lua", "--from", "lab.cu"), 0, "Wrote");
    assert_says(read_file("lab.lua"), "\"in\", \"double\", p.size(?s:.*)\"pair_p\", \"float\"");
    assert_says(read_file("lab.lua"), "d_in, p.size, { p.size, p.size }, { d_pair_p }");
    if (need_worker()) assert_outcome(WARPWATCH("run", "lab.lua", "--set", "size=256"), 0, "");
}

TEST("commands", check_reports_a_claim_that_fails) {
    const char *lesson = read_file(in_source("experiments/01-vector-add.lua"));
    write_file("recordings/add.jsonl",
               read_file(in_source("experiments/recordings/01-vector-add.jsonl")));
    // Prose and claims are no part of a recording's keys, and neither are the path and the lines.
    write_file("add.lua", text_of("\n\n%s", replace(lesson, "m.kernel.stopwatch_ms < m.host",
                                                    "m.kernel.stopwatch_ms > m.host")));
    assert_outcome(WARPWATCH("check", "add.lua"), 1,
                   "add.lua:\\d+: step 1: its claim does not hold");
    write_file("add.lua", replace(lesson, "sum[i] = a[i] + b[i];\n    }\n\n    //",
                                  "sum[i] = b[i] + a[i];\n    }\n\n    //"));
    assert_outcome(WARPWATCH("run", "add.lua", "--source", "recording"), 2,
                   "not recorded with this kernel");
}

TEST("commands", a_disturbed_sample_fails_no_claim) {
    // The made-up mark of another program is put on a run in memory; no recording has one.
    g_autoptr(Run) run = recorded_run("vector-add", "transfers=off");
    g_autoptr(Experiment) lesson = course_open("vector-add", NULL);
    Evidence evidence = {.experiment = lesson, .step = &lesson->steps[0], .run = run};
    g_autofree char *why = NULL, *excuse = NULL;
    g_assert_cmpint(claim_test(&evidence, &why), ==, CLAIM_FAILS);
    run->times.others = 1;
    g_assert_cmpint(claim_test(&evidence, &excuse), ==, CLAIM_SKIPPED);
}

TEST("commands", a_damaged_or_later_recording_is_named) {
    write_file("add.lua", small_script);
    write_file("recordings/add.jsonl", "{\"warpwatch_recording\": 99, \"device\": {}}\n");
    assert_outcome(WARPWATCH("run", "add.lua"), 2, "add.jsonl:1: .*format 99.*upgrade");
    write_file("recordings/add.jsonl", "{\"warpwatch_recording\": 1, \"device\": {}}\n{\"plan\":");
    assert_outcome(WARPWATCH("run", "add.lua"), 2, "add.jsonl:2: the recording is damaged");
}

TEST("commands", a_report_is_one_page_in_which_text_stays_text) {
    assert_outcome(WARPWATCH("report", "-o", "lab.html"), 2, "no step has been visited");
    const char *lesson = replace(read_file(in_source("experiments/06-break-even.lua")),
                                 "How big is big enough?", "<script>alert(1)</script>");
    write_file("recordings/odd.jsonl",
               read_file(in_source("experiments/recordings/06-break-even.jsonl")));
    assert_outcome(WARPWATCH("report", write_file("odd.lua", lesson), "-o", "lab.html"), 0, "");
    const char *page = read_file("lab.html");
    assert_says(page, "&lt;script&gt;alert");
    assert_lacks(page, "<script|src=|href=|url\\(");
    assert_says(page,
                "time of each phase(?s:.*)timeline(?s:.*)Times from: .*recorded(?s:.*)if \\(i &lt; "
                "n\\)(?s:.*)log axes(?s:.*)Measured: never");
}

TEST("commands", a_report_sets_each_question_up_and_names_no_key) {
    const char *page = WARPWATCH("report", "vector-add", "forgot-to-wait").out;
    assert_says(page, "Predictions right(?s:.*)and only copy\\.(?s:.*)How much faster(?s:.*)"
                      "about twice(?s:.*)Measured: hardly(?s:.*)The kernel was only(?s:.*)"
                      "<dt>kernel</dt>");
    assert_lacks(page, "\\b[Pp]ress\\b");
}

TEST("commands", publish_names_what_it_cannot_do_and_replaces_only_its_own_files) {
    assert_outcome(WARPWATCH("publish"), 2, "name the folder");
    assert_outcome(WARPWATCH("publish",
                             write_file("add.lua", replace(small_script, "a[i] +", "a[i] + +;")),
                             "-o", "site"),
                   2, "add.lua");
    g_assert_false(g_file_test("site", G_FILE_TEST_EXISTS));
    write_file("mine/index.html", "My own page");
    assert_outcome(WARPWATCH("publish", "warm-up", "-o", "mine"), 2, "index.html: .*left as it is");
    g_assert_cmpstr(read_file("mine/index.html"), ==, "My own page");
    g_assert_false(g_file_test("mine/warpwatch.js", G_FILE_TEST_EXISTS));
    assert_outcome(WARPWATCH("publish", "warm-up", "-o", "site"), 0, "Wrote 1 of 1");
    assert_outcome(WARPWATCH("publish", "warm-up", "add.lua", "-o", "site"), 2, "Wrote 1 of 2");
    assert_says(read_file("site/01-warm-up.html"), "· recorded \\d{4}");
}

TEST("unit", a_page_keeps_a_task_and_loses_the_keys_that_it_lacks) {
    const char *text =
        "It is 1.5 µs. Press t to switch. Press e and halve the block. Then press o. "
        "Tab to the Code view. The press is hot.";
    g_assert_cmpstr(keep(keyless_text(text, "")), ==,
                    "It is 1.5 µs. Halve the block. The press is hot.");
    g_assert_cmpstr(keep(keyless_text(text, "t")), ==,
                    "It is 1.5 µs. Press t to switch. Halve the block. Open the Code view. "
                    "The press is hot.");
}

TEST("commands", export_shows_a_toggle_as_a_commented_line) {
    assert_outcome(
        WARPWATCH("export", "vector-add"), 0,
        "add<<<3907, 256>>>\\(d_a, d_b, d_sum, 1000000\\);\\n +ww::check\\(cudaDeviceSync");
    assert_outcome(WARPWATCH("export", "vector-add", "--set", "sync=off"), 0,
                   ">>>.*\\n +// ww::check\\(cudaDeviceSync");
    write_file("lab.cu", "__global__ void run(int *x) {}");
    assert_outcome(WARPWATCH("export",
                             write_file("lab.lua", "return { size = 1, kernel_file = 'lab.cu' }"),
                             "-o", "lab.cu"),
                   2, "own source");
}

TEST("commands", doctor_gives_remedies) {
    assert_outcome(WARPWATCH("doctor"), 0,
                   "terminal +xterm-256color(?s:.*)The lessons play from recordings");
    if (!need_worker()) return;
    assert_outcome(WARPWATCH("doctor"), 0,
                   "✗ device +(no NVIDIA driver was found; install|the driver sees no GPU; check)");
    assert_outcome(RUN("env", "PATH=/nowhere", in_build("warpwatch"), "doctor"), 0,
                   "✗ host compiler +none.*install g\\+\\+");
    assert_outcome(RUN("env", "PATH=/nowhere", in_build("warpwatch"), "run",
                       write_file("add.lua", small_script)),
                   0, "Not checked: .*install g\\+\\+");
}
