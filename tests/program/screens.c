// The explorer's views and keys, as a terminal shows them.
#include "support/screen.h"

#define BARS "(?s:.*)results match(?s:.*)\\? help"
#define FOOT "(?s:.*)\\? help"

// Figures become 9s, and bars #s, so that a screen can be held whole whatever was recorded.
static const char *shape_of(const char *screen) {
    static const char *const rules[][2] = {{"[█▉▊▋▌▍▎▏▓▒]+ +", "# "},
                                           {"^ +└.* ±", " axis ±"},
                                           {"\\d[\\d.,]*( ?(ns|µs|ms))?", "9"},
                                           {" {2,}", " "},
                                           {"(?<=step 9 of 9 ).*(?= ·)", "card"},
                                           {"^.*Not live.*", "not live"},
                                           {"─{3,}", "---"},
                                           {"\\n{2,}", "\n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        g_autoptr(GRegex) regex = g_regex_new(rules[i][0], G_REGEX_MULTILINE, 0, NULL);
        screen = keep(g_regex_replace_literal(regex, screen, -1, 0, rules[i][1], 0, NULL));
    }
    return screen;
}

TEST("screen", the_first_screen) {
    g_autoptr(Screen) screen =
        screen_start(80, 24, 0, (const char *const[]){in_build("warpwatch"), NULL});
    g_assert_cmpstr(shape_of(screen_wait(screen, "results match(?s:.*)Not live" FOOT)), ==,
                    " 9 Where does the time go? step 9 of 9 card · recorded 9-9-9\n"
                    "─[Bars]─ Timeline ─ Sweep ─ Code ─ Assembly ─ Warp ---\n"
                    " \"I add 9 pairs of ints. Why is my GPU slower than my CPU?\" The CPU, or\n"
                    " host, takes 9. The GPU's function, its kernel, takes only 9. Yet\n"
                    " the whole GPU route takes 9. Press → to look for the missing time.\n"
                    " 9 int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                    " ▸9 if (i < n) sum[i] = a[i] + b[i];\n"
                    " stopwatch busy\n"
                    " host # 9 9\n"
                    " copy in # 9 9\n"
                    " kernel # 9 9\n"
                    " copy out # 9 9\n"
                    " GPU route # 9 9\n"
                    " axis ±9%, 9 samples\n"
                    " The GPU route takes 9× as long as the host. Its kernel is 9× as fast.\n"
                    " ✓ All 9 results match the host's. No hazards.\n"
                    " ! Copies take 9% of the GPU route. Press t to keep the data on the GPU.\n"

                    " Busy: in 9 out 9 GB/s (bus 9) · kernel 9 GB/s (rated 9)\n"

                    "not live\n"
                    " [t] transfers ON [w] warm-up ON [s] sync ON [k] launch ON\n"
                    " ▸ size 9 block 9 variant copied\n"
                    " ←→ step ↑↓ choose +- change z zoom Tab view e edit l lessons ? help\n");
}

TEST("screen", toggles_move_the_bars_and_leave_a_ghost) {
    g_autoptr(Screen) screen = EXPLORE("vector-add");
    const char *first = screen_wait(screen, BARS),
               *route = capture(first, "^ GPU route \\D*([\\d.]+ .s)");
    const char *resident = screen_press(screen, "t", "changed, r resets(?s:.*)transfers OFF");
    assert_says(resident, text_of("^ copy in +left out ░+(?s:.*)^ GPU route .*░.* %s$", route));
    assert_says(resident,
                text_of("route takes %s", route)); // The text keeps the step's own figures.
    screen_press(screen, "s", "^ kernel .* not waited(?s:.*)only the time to queue(?s:.*)sync OFF");
    screen_press(screen, "rw", "start-up +once a process(?s:.*)With start-up(?s:.*)warm-up OFF");
    assert_lacks(screen_press(screen, "r", "warm-up ON"), "changed");
}

TEST("screen", zoom_knobs_and_the_baseline) {
    g_autoptr(Screen) screen = EXPLORE("vector-add");
    screen_wait(screen, BARS);
    screen_press(screen, "z", "^ host .*▶(?s:.*)^ kernel +█{20}(?s:.*)^ zoomed");
    screen_press(screen, "z", "^ log scale");
    screen_press(
        screen, "zb=",
        "baseline\\n(?s:.*)Against the baseline: GPU route .*× as long(?s:.*)size 10,000,000");
    screen_press(screen, "+", "size has no later value");
    screen_press(screen, UP "+", "▸ variant generated");
    screen_press(screen, RIGHT LEFT, "step 1 of(?s:.*)size 10,000,000 .*variant generated");
}

TEST("screen", an_unrecorded_setting_gets_a_verdict_from_the_cpu) {
    if (!need_worker()) return;
    g_autoptr(Screen) screen = EXPLORE("vector-add", "--set", "size=1000");
    screen_wait(screen, BARS);
    screen_press(screen, DOWN "+",
                 "estimate for an H100 80GB(?s:.*)^ kernel +╱(?s:.*)results match(?s:.*)"
                 "n goes to the nearest: block 256");
    screen_press(screen, "n", "· recorded(?s:.*)^ kernel +[█▉▊▋▌▍▎▏](?s:.*)block 256");
}

TEST("screen", an_unrecorded_setting_offers_the_nearest) {
    g_autoptr(Screen) screen = EXPLORE("vector-add", "--source", "recording", "--set", "size=1000");
    screen_wait(screen, BARS);
    assert_lacks(screen_press(screen, DOWN "+",
                              "Press n for the nearest that is: block 256(?s:.*)block 512"),
                 "█|results match");
    screen_press(screen, "n", "results match(?s:.*)block 256");
}

TEST("screen", a_prediction_hides_the_bars_and_is_marked) {
    g_autoptr(Screen) screen = EXPLORE("vector-add", "--step", "2");
    assert_lacks(screen_wait(screen, "Predict: How much faster(?s:.*)3  over 10 times" FOOT),
                 "█|stopwatch|Copies");
    assert_lacks(screen_press(screen, "\t", "\\[Timeline\\]"), "▓");
    screen_press(screen, "93", "✗ You said: over 10 times. Measured: hardly at all");
    screen_press(screen, RIGHT RIGHT " ", "step 4 of(?s:.*)^ Measured: no, or barely");
}

TEST("screen", a_claim_that_fails_here_is_owned_up_to) {
    write_file("recordings/add.jsonl",
               read_file(in_source("experiments/recordings/01-vector-add.jsonl")));
    const char *lesson = read_file(in_source("experiments/01-vector-add.lua"));
    g_autoptr(Screen) screen =
        EXPLORE(write_file("add.lua", replace(lesson, "m.kernel.stopwatch_ms < m.host",
                                              "m.kernel.stopwatch_ms > m.host")));
    screen_wait(screen, "does not hold on this GPU");
}

TEST("screen", the_timeline_shows_a_kernel_outliving_its_stopwatch) {
    g_autoptr(Screen) screen = EXPLORE("forgot-to-wait", "--step", "3");
    screen_wait(screen,
                "^ stopwatch +├─(?s:.*)^ CPU +█▒(?s:.*)^ GPU +█+scramble█+(?s:.*)still running");
    g_autoptr(Screen) streams = EXPLORE("overlap", "--step", "3");
    screen_press(streams, "+", "^ stream 1 (?s:.*)^ stream 8 .*█");
}

TEST("screen", sweeps_show_the_model_and_the_ratios) {
    g_autoptr(Screen) screen = EXPLORE("break-even", "--step", "3");
    screen_wait(screen, "break-even ┆(?s:.*)\\+ [\\d.]+ ns·n(?s:.*)L2 ┆(?s:.*)Breaks even near");
    screen_press(screen, DOWN DOWN, "▸ cipher .*baseline\\n(?s:.*) add +█");
}

TEST("screen", the_code_view_marks_what_a_toggle_did) {
    g_autoptr(Screen) screen = EXPLORE("vector-add");
    screen_wait(screen, BARS);
    screen_press(screen, "\t\t\t", "__global__ void add");
    screen_press(
        screen, "s",
        "\\d+ \\+ +// ww::check\\(cudaDeviceSynchronize\\(\\)\\);\\s*.\\n.*t_copy_in.stop");
    screen_press(screen, "t", "- +ww::check\\(cudaMemcpy\\(d_a");
    screen_press(screen, "\033OH", "^ +1 . +// Where does the time go");
}

TEST("screen", assembly_is_side_by_side) {
    g_autoptr(Screen) screen = EXPLORE("compiler", "--step", "2");
    screen_wait(screen, "SASS for sm_\\d+\\n unused +\\d instructions +│ stored +\\d\\d "
                        "instructions.*\\n \\d+ registers, 0 B shared");
    screen_press(screen, "z", "PTX for sm_(?s:.*)ld\\.param");
}

TEST("screen", ptx_needs_no_gpu) {
    if (!need_worker()) return;
    g_autoptr(Screen) screen = EXPLORE(write_file("add.lua", small_script));
    screen_wait(screen, "estimate for an H100 80GB" BARS);
    screen_press(screen, "\033[Z\033[Zz", "PTX for sm_90(?s:.*)ld\\.param");
}

TEST("screen", overlays_open_and_close) {
    g_autoptr(Screen) screen = EXPLORE("vector-add");
    screen_wait(screen, BARS);
    screen_press(screen, "i", "! Copies take(?s:.*)The bus to the GPU is");
    screen_press(screen, "\033OF",
                 "one thread running the script's host code, built with \\S+[\\s┃]+-O3");
    screen_press(screen, "?", "^ t +transfers");
    screen_press(screen, "l", "19 matmul +Where the GPU wins");
    screen_press(screen, DOWN DOWN "\r", "\\A 3 The kernel that");
    screen_press(screen, LEFT, "\\A 2 Which thread .* 5/5");
}

TEST("screen", a_clicker_drives_the_whole_demo) {
    g_autoptr(Screen) screen = EXPLORE("vector-add", "--present");
    screen_resize(screen, 160, 44);
    assert_lacks(screen_wait(screen, "^ +█{9}.*[▀▄].*\\n host +█{9}.* µs(?s:.*)\\[t\\]"),
                 "Timeline|help");
    screen_press(screen, PAGE_DOWN, "Predict:");
    screen_press(screen, PAGE_DOWN, "step 2 of(?s:.*)Measured: hardly at all");
    screen_press(screen, PAGE_DOWN, "step 3 of");
    screen_press(screen, PAGE_UP "P", "step 2 of(?s:.*)\\[Bars\\]");
}
