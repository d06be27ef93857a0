// Fingerprints of outputs, and what is said of two recorded runs.
#include "client/versions.h"
#include "explain/change.h"
#include "support/support.h"

#include <float.h>
#include <math.h>

enum { MANY = 1 << 20 };

static float *wave(int count, float scale) {
    float *values = g_new(float, (gsize)count);
    for (int i = 0; i < count; i++) values[i] = scale * sinf((float)i + 1);
    return values;
}

// They go through JSON, as they do on their way from the worker.
static bool floats_agree(const float *a, const float *b, int count) {
    g_autoptr(GArray) sent = NULL, received = NULL;
    fingerprint_add_untyped(outputs_add(&sent, 0), 0, a, (gsize)count * sizeof *a);
    fingerprint_add_untyped(outputs_add(&sent, 1), 0, b, (gsize)count * sizeof *b);
    g_autoptr(json_t) json = json_object();
    outputs_write(sent, json);
    outputs_read(&received, json);
    const Fingerprint *first = &g_array_index(received, OutputPrint, 0).print;
    const Fingerprint *second = &g_array_index(received, OutputPrint, 1).print;
    g_assert_cmpuint(first->digest, !=, second->digest);
    return sketches_agree(first->sketches, second->sketches, tolerance_of_sketch(SKETCH_FLOATS));
}

TEST("unit", rounding_is_within_tolerance_and_one_wrong_element_is_not) {
    static const int counts[] = {1, 100, 5000, MANY};
    static const float scales[] = {1e-9F, 1, 1e9F};
    for (size_t i = 0; i < G_N_ELEMENTS(counts) * G_N_ELEMENTS(scales); i++) {
        int count = counts[i / G_N_ELEMENTS(scales)];
        float scale = scales[i % G_N_ELEMENTS(scales)];
        g_autofree float *a = wave(count, scale), *b = wave(count, scale * 1.00005F);
        g_assert_true(floats_agree(a, b, count));
        b[count / 2] += 0.1F * scale;
        g_assert_false(floats_agree(a, b, count));
    }
}

TEST("unit", markers_swaps_and_whole_numbers_hide_no_difference) {
    enum { COUNT = 4096 };
    g_autofree float *a = wave(COUNT, 1), *b = wave(COUNT, 1);
    b[0] = a[SKETCH_BUCKETS];
    b[SKETCH_BUCKETS] = a[0];
    g_assert_false(floats_agree(a, b, COUNT));
    a[0] = b[0] = FLT_MAX;
    g_assert_false(floats_agree(a, b, COUNT));
    b[SKETCH_BUCKETS] = NAN;
    g_assert_false(floats_agree(a, b, COUNT));
    union {
        int whole[2];
        float real[2];
    } first = {{0, 1000000}}, second = {{0, 1000001}};
    g_assert_false(floats_agree(first.real, second.real, 2));
}

TEST("unit", a_ramp_that_is_off_by_one_differs) {
    g_autofree float *ramp = g_new(float, MANY + 1);
    for (int i = 0; i <= MANY; i++) ramp[i] = (float)i;
    g_assert_false(floats_agree(ramp, ramp + 1, MANY));
}

TEST("unit", a_fingerprint_is_the_same_in_any_pieces) {
    g_autofree float *values = wave(1000, 1);
    Fingerprint whole = {0}, pieces = {0};
    fingerprint_add_untyped(&whole, 0, values, 4000);
    fingerprint_add_untyped(&pieces, 1600, values + 400, 2400);
    fingerprint_add_untyped(&pieces, 0, values, 1600);
    g_assert_cmpuint(whole.digest, ==, pieces.digest);
    g_assert_cmpuint(whole.bytes, ==, pieces.bytes);
}

static const char *said_of(const Run *before, const Run *after, ChangeOutcome kind) {
    Change change = change_of(before, after);
    const char *sentence = keep(change_sentence(&change, "B"));
    g_test_message("%s", sentence);
    g_assert_cmpstr(change_name(change.kind), ==, change_name(kind));
    g_assert_cmpint(isnan(change.speed_up) != 0, ==, kind > CHANGE_SLOWER);
    if (kind > CHANGE_SLOWER) assert_lacks(sentence, "×");
    return sentence;
}

static const char *said(const char *lesson, const char *a, const char *b, ChangeOutcome kind) {
    g_autoptr(Run) before = recorded_run(lesson, a), after = recorded_run(lesson, b);
    return said_of(before, after, kind);
}

TEST("unit", a_ratio_needs_sound_runs_of_one_job) {
    assert_says(said("transpose", "variant=naive", "variant=padded", CHANGE_FASTER),
                "^B makes the kernel \\d\\.\\d× as fast, and its output is the same");
    assert_says(said("transpose", "variant=padded", "variant=naive", CHANGE_SLOWER),
                "take \\d\\.\\d× as long");
    assert_says(said("vector-add", "pinned=off", "pinned=on", CHANGE_FASTER), "the GPU route");
    said("vector-add", "sync=on", "sync=on", CHANGE_TOO_CLOSE);
    said("vector-add", "transfers=off", "transfers=off,sync=off", CHANGE_UNWAITED);
    said("vector-add", "size=1000000", "size=1000", CHANGE_OTHER_JOB);
    said("vector-add", "launch=on", "launch=off", CHANGE_UNPROVEN);
}

TEST("unit", no_ratio_comes_of_a_wrong_run_or_of_two_cards) {
    g_autoptr(Run) slow = recorded_run("transpose", "variant=naive");
    g_autoptr(Run) fast = recorded_run("transpose", "variant=padded");
    g_array_index(fast->check.buffers, BufferCheck, 0).mismatches = 1;
    said_of(slow, fast, CHANGE_SPOILT);
    said_of(fast, slow, CHANGE_WAS_SPOILT);
    g_array_index(fast->check.buffers, BufferCheck, 0).mismatches = 0;
    g_strlcpy(fast->device.name, "Tesla T4", sizeof fast->device.name);
    said_of(slow, fast, CHANGE_APART);
}

static bool save(Versions *versions, const char *script) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Experiment) experiment = experiment_open(script, paths, NULL);
    return versions_add(versions, experiment, paths);
}

TEST("unit", a_version_is_written_byte_for_byte_and_over_nothing) {
    g_autoptr(Versions) versions = versions_new();
    const char *first = text_of("%s-- Written on Windows\r\n", small_script);
    g_assert_true(save(versions, write_file("add.lua", first)));
    g_assert_false(save(versions, "add.lua"));
    g_assert_true(save(versions, write_file("add.lua", small_script)));
    g_assert_cmpint(versions_at(versions, 1)->removed, ==, 1);
    write_file("add-v1.lua", "mine");
    assert_says(keep(version_write(versions_at(versions, 0), NULL)), "/add-v1-2\\.lua$");
    g_assert_cmpstr(read_file("add-v1.lua"), ==, "mine");
    g_autofree char *written = NULL;
    g_assert_true(g_file_get_contents("add-v1-2.lua", &written, NULL, NULL));
    g_assert_cmpstr(written, ==, first);
}

TEST("unit", a_version_of_several_files_becomes_a_folder) {
    g_autoptr(Versions) versions = versions_new();
    const char *kernel = "__global__ void one(int *out, int n) { out[0] = 1; }\n";
    write_file("kernels/one.cu", kernel);
    save(versions, write_file("one.lua", "return { size = 1, kernel_file = 'kernels/one.cu' }"));
    write_file("kernels/one.cu", replace(kernel, "= 1", "= 2"));
    g_assert_true(save(versions, "one.lua"));
    assert_says(keep(version_write(versions_at(versions, 0), NULL)), "/one-v1$");
    g_assert_cmpstr(read_file("one-v1/kernels/one.cu"), ==, kernel);
    g_assert_cmpstr(read_file("one-v1/one.lua"), ==, read_file("one.lua"));
}

TEST("unit", the_history_keeps_its_first_version_and_has_a_limit) {
    g_autoptr(Versions) versions = versions_new();
    for (int i = 0; i < 110; i++)
        save(versions, write_file("add.lua", text_of("%s-- %d\n", small_script, i)));
    g_assert_cmpint(versions_count(versions), ==, 100);
    g_assert_cmpint(versions_at(versions, 0)->number, ==, 1);
    g_assert_cmpint(versions_at(versions, 99)->number, ==, 110);
    int rerunnable = 0;
    for (int i = 0; i < 100; i++) rerunnable += versions_at(versions, i)->experiment != NULL;
    g_assert_cmpint(rerunnable, ==, 12);
}
