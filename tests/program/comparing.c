// Did that make it faster? The command, the sentence after a save, and the History view.
#include "support/screen.h"

#define AGREES(how) "\"agreement\": \"" how "\""

// It has no right answer, so only its outputs can vouch for an edit.
static const char *const thirds = "return {\n"
                                  "  title = 'Thirds', size = 4096,\n"
                                  "  kernel = [=[\n"
                                  "    __global__ void thirds(float *y, int n) {\n"
                                  "      int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                                  "      if (i < n) y[i] = i / 3.0f;\n"
                                  "    }]=],\n"
                                  "}\n";

// Its stores are far apart, and made many times over.
static const char *const scattered =
    "return {\n"
    "  size = 262144,\n"
    "  kernel = [=[\n"
    "    __global__ void count(float *y, int n) {\n"
    "      int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "      for (int k = 0; k < 8; k++) ((volatile float *)y)[i * 33 % n] = i * 33 % n;\n"
    "    }]=],\n"
    "}\n";

static const char *gathered(void) {
    return replace(scattered,
                   "for (int k = 0; k < 8; k++) ((volatile float *)y)[i * 33 % n] = i * 33 % n",
                   "y[i] = i");
}

static Outcome compare_edit(const char *script, const char *from, const char *to) {
    return WARPWATCH("compare", write_file("a.lua", script),
                     write_file("b.lua", replace(script, from, to)), "--json");
}

TEST("commands", compare_says_how_two_scripts_outputs_agree) {
    if (!need_worker()) return;
    assert_outcome(compare_edit(thirds, "(i < n)", "(n > i)"), 0, AGREES("exact"));
    assert_outcome(compare_edit(thirds, "/ 3.0f", "* (1 / 3.0f)"), 0, AGREES("within-tolerance"));
    Outcome slip = compare_edit(thirds, "i / 3.0f", "i == 2000 ? 0 : i / 3.0f");
    assert_outcome(slip, 1, "B changes the output in y, so no speed-up is claimed");
    assert_lacks(slip.out, "\"speed_up\": \\d");
    assert_outcome(compare_edit(thirds, "i / 3.0f;", "i / 3.0f; __trap();"), 1, "\"same\": null");
    assert_outcome(compare_edit(gathered(), "y[i] = i", "y[i] = i + 1"), 1, AGREES("different"));
    assert_outcome(compare_edit(thirds, "4096", "1024"), 1, "\"change\": \"other-job\"");
    assert_outcome(compare_edit(small_script, "a[i] + b[i]", "a[i] - b[i]"), 1,
                   "B gives a wrong result, so no speed-up is claimed");
}

static const char *program(const char *name, const char *macro) {
    return write_file(name,
                      text_of("%s\n%s", macro, read_file(in_source("tests/scripts/thirds.cu"))));
}

static Outcome compare_program(const char *macro) {
    return WARPWATCH("compare", program("a.cu", ""), program("b.cu", macro), "--json");
}

TEST("commands", compare_goes_by_what_programs_copy_back) {
    if (!need_worker() || !need_program("nvcc")) return;
    assert_outcome(compare_program("#define PIECES"), 0, AGREES("exact"));
    assert_outcome(compare_program("#define THIRD(x) ((x) * (1 / 3.0f))"), 0,
                   AGREES("within-tolerance"));
    // It prints the same all the same.
    assert_outcome(compare_program("#define THIRD(x) ((x) == 2000 ? 0 : (x) / 3)"), 1,
                   AGREES("different"));
    assert_outcome(compare_program("#define MANAGED"), 0, AGREES("printed"));
}

TEST("commands", compare_takes_variants_and_settings) {
    Outcome variants = WARPWATCH("compare", "transpose", "naive", "padded", NO_WORKER);
    assert_outcome(variants, 0, "^A  transpose naive \\(H100.* recorded");
    assert_says(variants.out, "^kernel +[\\d.]+ [µum]s +[\\d.]+ [µum]s$");
    assert_says(variants.out, "^global store sectors +[\\d,]+ +[\\d,]+$");
    assert_says(variants.out, "^Against A, B makes the kernel [\\d.]+. as fast");
    Outcome toggled = WARPWATCH("compare", "vector-add", "pinned=on", "--json", NO_WORKER);
    g_assert_cmpstr(json_text(toggled.json, "compared"), ==, "total");
    g_assert_cmpfloat(json_number(json_object_get(toggled.json, "measured"), "speed_up"), >, 1);
    g_assert_null(json_object_get(toggled.json, "estimate"));
    assert_outcome(WARPWATCH("compare", "transpose"), 2, "usage");
    assert_outcome(WARPWATCH("compare", "transpose", "variant=naive", "variant=padd"), 2, "padded");
    assert_outcome(WARPWATCH("compare", "transpose", "naive", "padded", "tiled"), 2,
                   "one too many");
}

TEST("screen", each_save_gets_a_sentence_and_a_row) {
    if (!need_worker()) return;
    g_autoptr(Screen) screen = EXPLORE(write_file("thirds.lua", thirds));
    assert_lacks(screen_wait(screen, "Not checked"), "History|Your edit");
    write_file("thirds.lua", replace(thirds, "(i < n)", "(n > i)"));
    screen_wait(screen, "History(?s:.*)Your edit (?s:.*)the\\s+same\\.");
    write_file("thirds.lua", replace(thirds, "/ 3.0f", "/ 4.0f"));
    screen_wait(screen, "Your edit changes the output in y, so no speed-up");
    write_file("thirds.lua", replace(thirds, "/ 3.0f", "/ oops"));
    assert_lacks(screen_wait(screen, "oops"), "Your edit");
    write_file("thirds.lua", replace(thirds, "/ 3.0f", "* (1 / 3.0f)"));
    screen_wait(screen, "Against version 2, your edit (?s:.*)within\\s+tolerance\\.");

    screen_click(screen, "History");
    screen_wait(screen, "3 .*output differs +\\+1 -1.*\\n +4 +has an error(?s:.*)▸ 5");
    screen_press(screen, UP UP,
                 "Version 3 changes the output(?s:.*)- .*/ 3.0f.*\\n +6 \\+ .*/ 4.0f");
    screen_press(screen, "z", "Version 3, saved at(?s:.*)title = 'Thirds'");
    screen_press(screen, "S", "Wrote version 3 to");
    g_assert_cmpstr(read_file("thirds-v3.lua"), ==, replace(thirds, "/ 3.0f", "/ 4.0f"));
    // Under other settings the earlier versions are run again.
    screen_press(screen, "z+", "size 8,192(?s:.*)");
    screen_wait(screen, "3 .*output differs(?s:.*)size 8,192");
}

TEST("screen", an_edit_of_a_recorded_lesson_is_compared_with_no_recording) {
    if (!need_worker()) return;
    g_setenv("VISUAL", "sh editor", true);
    write_file("editor", "sed -i 's/a\\[i\\] + b\\[i\\]/b[i] + a[i]/' \"$2\"");
    g_autoptr(Screen) screen = EXPLORE("vector-add", "--set", "size=1000");
    screen_wait(screen, "recorded");
    assert_lacks(screen_press(screen, "e", "Your edit (?s:.*)the\\s+same"),
                 "another source|recorded 2");
}

TEST("screen", a_step_opens_the_history) {
    if (!need_worker()) return;
    const char *script =
        replace(thirds, "size = 4096,",
                "size = 4096, steps = { { text = 'Edit it.', view = 'history' } },");
    g_autoptr(Screen) screen = EXPLORE(write_file("thirds.lua", script));
    screen_wait(screen, "\\[History\\](?s:.*)▸ 1(?s:.*)Each save gets a row here");
}

TEST("commands", compare_keeps_estimates_out_of_measured_members) {
    if (!need_worker()) return;
    Outcome outcome = WARPWATCH("compare", write_file("a.lua", scattered),
                                write_file("b.lua", gathered()), "--json");
    assert_outcome(outcome, 0, "B makes count about [\\d.]+.* as fast, and its output is the same");
    const json_t *estimate = json_object_get(outcome.json, "estimate");
    g_assert_true(json_is_null(json_object_get(outcome.json, "measured")));
    g_assert_cmpfloat(json_number(estimate, "speed_up"), >, 1.25);
    assert_says(json_text(estimate, "card"), "H100");
    assert_outcome(compare_edit(thirds, "(i < n)", "(n > i)"), 0, "\"change\": \"too-close\"");
}

TEST("screen", a_save_with_no_gpu_is_about_so_much_faster) {
    if (!need_worker()) return;
    g_autoptr(Screen) screen = EXPLORE(write_file("count.lua", scattered));
    screen_wait(screen, "Not checked(?s:.*)" SETTLED);
    write_file("count.lua", gathered());
    screen_wait(screen,
                "Your edit makes count about [\\d.]+× as fast, and its output is the same\\.");
    screen_click(screen, "History");
    screen_wait(screen, "estimate for(?s:.*) 1 +╱+.*≈(?s:.*)▸ 2 .*≈ [\\d.]+× as fast");
}
