// The screen in front of a class, on a small terminal, and while it measures continuously.
#include "explorer/layout.h"
#include "explorer/live.h"
#include "support/screen.h"

#include <string.h>

#define SIZED(columns, rows, ...)                                                                  \
    screen_start(columns, rows, 0, (const char *const[]){in_build("warpwatch"), __VA_ARGS__, NULL})

// The small script, with these steps.
static const char *with_steps(const char *steps) {
    return write_file("add.lua", replace(small_script, "size = 1000,",
                                         text_of("size = 1000, steps = { %s },", steps)));
}

TEST("screen", a_lecture_keeps_the_whole_text_the_busy_column_and_the_rates) {
    g_autoptr(Screen) screen = SIZED(100, 30, "vector-add", "--present");
    screen_wait(screen, "missing\\s+time\\.(?s:.*)stopwatch +busy\\n(?s:.*)"
                        "^ kernel .*[▀▄█] +[\\d.]+ µs$(?s:.*)GB/s");
}

TEST("screen", a_clicker_blanks_the_bars_takes_a_vote_and_reveals) {
    g_autoptr(Screen) screen = SIZED(100, 30, "vector-add", "--present");
    screen_wait(screen, "^ kernel .*µs(?s:.*)GB/s");
    assert_lacks(screen_press(screen, ".", "figures are hidden"), "█|\\d µs");
    screen_press(screen, PAGE_DOWN, "step 1 of(?s:.*)^ kernel .*µs");
    screen_press(screen, PAGE_DOWN "..", "▸ 2  about twice");
    screen_press(screen, PAGE_DOWN, "✗ The class said: about twice. Measured: hardly at all");
}

TEST("screen", a_text_that_does_not_fit_comes_a_page_of_sentences_at_a_time) {
    if (!need_worker()) return;
    GString *text = g_string_new(NULL);
    for (int i = 1; i <= 12; i++)
        g_string_append_printf(text, "Sentence %d runs on for a good part of a row. ", i);
    const char *script =
        with_steps(text_of("{ text = '%s' }, { text = 'Next' }", keep(g_string_free(text, false))));
    g_autoptr(Screen) screen = SIZED(60, 20, script);
    const char *first = screen_wait(screen, "row\\.\\s+Enter: more(?s:.*)results match");
    int shown = (int)g_ascii_strtoll(capture(first, "(?s:.*)Sentence\\s+(\\d+)"), NULL, 10);
    screen_press(screen, "\r", text_of("^ Sentence %d runs", shown + 1));
    screen_press(screen, PAGE_UP "P", "^ Sentence 1 (?s:.*)more ▸");
    screen_press(screen, PAGE_DOWN, "step 1 of(?s:.*)Sentence\\s+12");
    screen_press(screen, PAGE_DOWN, "step 2 of");
}

TEST("screen", a_narrow_screen_keeps_its_tabs_its_title_and_the_card) {
    g_autoptr(Screen) screen = SIZED(60, 20, "vector-add");
    screen_wait(screen, "Where does the time go\\?.*recorded\\n.*Assembly . Warp (?s:.*)"
                        "stopwatch +busy(?s:.*)· recorded \\d+-\\d+-\\d+(?s:.*)\\? help");
}

TEST("screen", ascii_names_the_arrow_keys) {
    g_autoptr(Screen) screen = EXPLORE("vector-add", "--ascii");
    screen_wait(screen, "Press\\s+Right to look(?s:.*)Left/Right step");
    assert_says(WARPWATCH("vector-add", "--ascii").out, "Press\\s+Right");
}

TEST("screen", the_glossary_opens_on_the_words_of_the_step) {
    g_autoptr(Screen) screen = EXPLORE("vector-add");
    screen_wait(screen, "results match");
    screen_press(screen, "d", "On this screen(?s:.*)^ kernel +A function that runs on the GPU");
    screen_press(screen, "\033OF", "^ wavefront +One turn");
}

TEST("screen", a_step_shows_the_line_that_it_names) {
    if (!need_worker()) return;
    g_autoptr(Screen) screen = EXPLORE(
        with_steps("{ text = 'One', line = 'sum[i] =' }, { text = 'Two', line = 5, lines = 2 }, "
                   "{ text = 'Three', view = 'code', line = 'cudaMemcpy(h_sum' }"));
    screen_wait(screen, "^ One\\n(?s:.*)▸ 6 +if \\(i < n\\) sum(?s:.*)stopwatch");
    screen_press(screen, RIGHT, "^ Two\\n(?s:.*)▸ 5 +int i =.*\\n │ 6 +if");
    screen_press(screen, RIGHT, "\\[Code\\](?s:.*)^ ▸ *\\d+ .*cudaMemcpy\\(h_sum");
}

TEST("screen", one_key_keeps_the_bars_moving) {
    g_autoptr(Screen) recorded = EXPLORE("vector-add");
    screen_wait(recorded, "results match");
    screen_press(recorded, "M", "A recording cannot move");
    if (!need_worker()) return;
    g_autoptr(Screen) screen = SIZED(100, 30, write_file("add.lua", small_script));
    screen_wait(screen, "results match");
    screen_press(screen, "M", "lately(?s:.*)^ host .* [▁▂▃▄▅▆▇]{3} (?s:.*)Measuring continuously");
    screen_press(screen, "+", "^ host .* [▁▂▃▄▅▆▇]{2} (?s:.*)2,000 results match");
    assert_lacks(screen_press(screen, "M", "Not recorded"), "lately");
}

TEST("unit", continuous_measuring_takes_a_tenth_of_a_shared_card_at_most) {
    for (int took_ms = 1; took_ms < 100000; took_ms *= 3) {
        g_assert_cmpfloat(took_ms / (took_ms + live_pause_ms(took_ms, true)), <=, 0.1);
        g_assert_cmpfloat(live_pause_ms(took_ms, false), <, live_pause_ms(took_ms, true));
    }
}

TEST("unit", the_layout_shares_out_the_whole_body_and_no_more) {
    for (int width = 48; width < 260; width += 7) {
        for (int height = 4; height < 80; height += 3) {
            Layout layout = layout_split((Pane){NULL, 1, 2, width, height}, width % 2);
            const Pane *main = &layout.main, *aside = &layout.aside;
            int gap = layout.divider.width == 1 ? 3 * height : layout.divider.width;
            int cells = main->width * main->height + aside->width * aside->height + gap;
            g_assert_cmpint(cells, ==, width * height);
            if (aside->width) g_assert_cmpint(MIN(main->width, aside->width), >=, MIN(width, 70));
        }
    }
}

#define NO_WAIT in_source("tests/capture/cases/no-wait.cu")

TEST("screen", a_program_shows_its_own_file_with_its_calls_and_findings) {
    if (!need_worker()) return;
    // This fills the cache, since nvcc may take longer than a screen is waited for.
    assert_outcome(WARPWATCH("run", NO_WAIT), 0, "last = 200");
    g_autoptr(Screen) screen = SIZED(100, 36, NO_WAIT);
    screen_wait(screen, "! Line 17 would read ≈(?s:.*)last = 200");
    screen_press(screen, "\t\t\t",
                 "calls +in call +GPU busy(?s:.*)12 +cudaMalloc.* 1 +≈ \\d+ ms(?s:.*)15 ┌ .*\\n "
                 "+16 │ .* 1\\s(?s:.*)"
                 "17 └ .*\\n +Lines 15 to 17(?s:.*)! +Line 17 would read");
}

TEST("gpu", a_programs_lines_have_their_times) {
    if (!need_gpu()) return;
    g_autoptr(Screen) screen = SIZED(100, 36, NO_WAIT);
    g_test_message("%s", screen_wait(screen, "its calls, replayed(?s:.*)Line 17 reads"));
    g_test_message("%s",
                   screen_press(screen, "\t\t\t", "in call GPU busy(?s:.*)16 │ .* µs +[\\d.]+ µs"));
    g_test_message("%s", screen_press(screen, "w\033[Z\033[Z", "^ stopwatch .*[├│](?s:.*)^ GPU "));
}

TEST("gpu", the_bars_keep_moving) {
    if (!need_gpu()) return;
    g_autoptr(Screen) screen = SIZED(160, 44, "vector-add");
    screen_wait(screen, "· live(?s:.*)results match");
    g_test_message("%s", screen_press(screen, "M", "^ kernel .* [▁▂▃▄▅▆▇]{2,} (?s:.*)M stops"));
}
