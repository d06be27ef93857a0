// The parts of a capture that need no program to run.
#include "support/support.h"

#include "explain/intervals.h"
#include "explain/result_program.h"
#include "source/extract.h"
#include "source/nvcc_flags.h"

#include <math.h>

TEST("capture", nvccs_options_are_read_in_each_of_their_spellings) {
    static const struct {
        const char *line, *flag;
        int taken;
    } cases[] = {
        {"-Iinclude x", "-Iinclude", 1},
        {"-I include", "-Iinclude", 2},
        {"-DN=4", "-DN=4", 1},
        {"-lm", "-lm", 1},
        {"-lineinfo", NULL, 1},
        {"--std c++20", "-std=c++20", 2},
        {"-arch sm_35", NULL, 2},
        {"-Xcompiler -fopenmp", "-Xcompiler=-fopenmp", 2},
        {"--use_fast_math", "-use_fast_math", 1},
        {"--relocatable-device-code=true", "-rdc=true", 1},
        {"--json", NULL, 0},
        {"--device 1", NULL, 0},
        {"--stdin x", NULL, 0},
        {"lab.cu", NULL, 0},
        {"-", NULL, 0},
        {"-D", NULL, -1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) words = g_strsplit(cases[i].line, " ", -1);
        g_autofree char *flag = NULL;
        g_assert_cmpint(nvcc_flags_take(words, &flag, NULL), ==, cases[i].taken);
        g_assert_cmpstr(flag, ==, cases[i].flag);
    }
}

TEST("capture", a_define_replaces_the_programs_own_where_it_stands) {
    g_autoptr(json_t) defines = json_pack("{ssssss}", "N", "8", "TILE", "4", "MODE", "1");
    g_autoptr(json_t) unmet = json_copy(defines);
    const char *source =
        "#include <vector>\n#define N \\\n 10\nconst int TILE = 2 * 8;\nint x[N];\n";
    g_assert_cmpstr(keep(extract_redefined(source, defines, unmet)), ==,
                    "#include <vector>\n#define N 8\n\nconst int TILE = 4;\nint x[N];\n");
    g_assert_cmpstr(keep(json_line(unmet)), ==, "{\"MODE\":\"1\"}");
}

static Stopwatch unwaited_stopwatch(void) {
    return (Stopwatch){.clock = g_strdup("std::chrono"),
                       .start = call_place_new("std::chrono", "lab.cu", 15),
                       .stop = call_place_new("std::chrono", "lab.cu", 17),
                       .count = 1,
                       .reading_ms = 0.004,
                       .launches = 1,
                       .work = call_place_new("climb", "lab.cu", 16),
                       .kernel_ms = 2.1,
                       .unwaited = call_place_new("climb", "lab.cu", 16),
                       .overrun_ms = 2.1,
                       .payer = call_place_new("cudaMemcpy", "io.cu", 3),
                       .first_use_ms = NAN};
}

TEST("capture", a_stopwatch_keeps_its_meaning_when_stored) {
    g_auto(Capture) written = {0}, read = {0};
    g_autoptr(json_t) measurement = json_object();
    Stopwatch original = unwaited_stopwatch();
    capture_init(&written);
    g_array_append_val(written.stopwatches, original);
    capture_write(&written, measurement);
    capture_read(&read, measurement);
    const Stopwatch *watch = &g_array_index(read.stopwatches, Stopwatch, 0);
    g_assert_true(isnan(watch->first_use_ms));
    assert_says(keep(interval_unwaited(watch)),
                "Line 17 reads 4.00 µs, but climb, queued on line 16, ran for 2.10 ms more. "
                "cudaMemcpy on line 3 of io.cu paid");
}

static void damage(json_t *value, GRand *random) {
    const char *key;
    size_t index;
    json_t *member;
    void *spare;
    json_array_foreach (value, index, member) damage(member, random);
    json_object_foreach_safe (value, spare, key, member) {
        int dice = g_rand_int_range(random, 0, 12);
        if (dice == 0) json_object_del(value, key);
        if (dice == 1) json_object_set_new(value, key, json_integer((gint32)g_rand_int(random)));
        if (dice == 2) json_object_set_new(value, key, json_string("x"));
        if (dice > 2) damage(member, random);
    }
}

TEST("capture", a_damaged_capture_can_still_be_shown) {
    g_autoptr(GRand) random = g_rand_new_with_seed(13);
    g_auto(Capture) written = {0};
    Stopwatch original = unwaited_stopwatch();
    CapturedCall call = {g_strdup("launch"), call_place_new("climb", "lab.cu", 16)};
    original.first_use = FIRST_USE_PRINTF;
    original.first_user = call_place_new("climb", "lab.cu", 16);
    capture_init(&written);
    g_array_append_val(written.stopwatches, original);
    g_array_append_val(written.calls, call);
    capture_add_mistake(&written, MISTAKE_WRONG_SIZE, "lab.cu", 9, 0, g_strdup("Too long."));
    for (int round = 0; round < rounds("WARPWATCH_TEST_ROUNDS", 2000); round++) {
        g_autoptr(json_t) measurement = json_object();
        g_auto(Capture) read = {0};
        capture_write(&written, measurement);
        damage(json_object_get(measurement, "program"), random);
        capture_read(&read, measurement);
        g_autoptr(json_t) shown = program_json(&read);
        g_assert_cmpuint(json_array_size(json_object_get(shown, "stopwatches")), ==,
                         read.stopwatches->len);
    }
}
