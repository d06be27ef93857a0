// Statistics, fits, scales and figures.
#include "base/diff.h"
#include "explain/bars.h"
#include "explain/comparison.h"
#include "explain/fit.h"
#include "explain/refusals.h"
#include "explain/verdict.h"
#include "script/placeholder.h"
#include "support/support.h"

#include <math.h>

static GArray *samples_from(const char *text) {
    g_autoptr(json_t) json = json_pack("{s:{s:o}}", "busy", "host", json_loads(text, 0, NULL));
    g_auto(Times) times = {0};
    times_read(&times, json);
    return g_steal_pointer(&times.samples_ns[COLUMN_BUSY][WATCH_HOST]);
}

static Stats stats_from(const char *text) {
    g_autoptr(GArray) samples = samples_from(text);
    return stats_of_samples(samples);
}

TEST("unit", a_median_ignores_an_outlier) {
    Stats stats = stats_from("[5000000, 1000000, 3000000, 2000000, 900000000]");
    g_assert_cmpfloat(stats.median_ms, ==, 3);
    g_assert_cmpfloat(stats.low_ms, ==, 2);
    g_assert_cmpfloat(stats.high_ms, ==, 5);
    g_assert_cmpfloat(stats_spread(stats), ==, 0.5);
    g_assert_cmpfloat(stats_from("[1000000, 2000000]").median_ms, ==, 1.5);
    g_assert_true(isnan(stats_from("[]").median_ms));
}

TEST("unit", sampling_stops_when_precise_or_out_of_time) {
    const Stats steady = {0.1, 0.1, 0.1001, 15}, wild = {0.8, 0.45, 1.15, 15};
    g_assert_false(stats_suffice(&(Stats){0.1, 0.1, 0.1001, 14}, 1, 1));
    g_assert_true(stats_suffice(&steady, 1, 1));
    g_assert_false(stats_suffice((Stats[]){steady, wild}, 2, 1));
    g_assert_true(stats_suffice(&wild, 1, 50));
}

static guint warm_up_count(const char *text, double elapsed_ms) {
    g_autoptr(GArray) samples = samples_from(text);
    return stats_count_warm_up(samples, elapsed_ms);
}

TEST("unit", samples_that_still_fall_count_as_warm_up) {
    const char *falling = "[200, 270, 190, 170, 150, 130, 110, 100, 101]";
    g_assert_cmpuint(warm_up_count(falling, 45), ==, 4);
    g_assert_cmpuint(warm_up_count(falling, 250), ==, 0);
    g_assert_cmpuint(warm_up_count("[200, 190, 180, 100, 100, 100, 100]", 45), ==,
                     0); // Too few to tell.
    g_assert_cmpuint(warm_up_count("[104, 104, 103, 103, 101, 101, 100, 100]", 45), ==,
                     0); // Too little to matter.
    g_assert_cmpuint(warm_up_count("[300, 100, 250, 140, 240, 110, 200, 100]", 45), ==,
                     0); // Only noisy.
    g_assert_cmpuint(warm_up_count("[100, 101, 110, 130, 150, 170, 190, 200]", 45), ==,
                     0); // Rising.
}

TEST("unit", small_sizes_count_in_a_fit) {
    // The largest time is 20% high. An unweighted fit would take its fixed cost from that error
    // alone.
    const double sizes[] = {1e2, 1e3, 1e4, 1e5, 1e6, 1e7},
                 times[] = {0.0201, 0.021, 0.03, NAN, 1.02, 12.02};
    Fit fit = fit_line(sizes, times, G_N_ELEMENTS(sizes));
    g_assert_cmpfloat_with_epsilon(fit.fixed_ms, 0.02, 0.001);
    g_assert_cmpfloat_with_epsilon(fit.each_ms, 1.08e-6, 0.05e-6);
    g_assert_true(isnan(fit_line(sizes, times, 1).each_ms));
}

TEST("unit", figures_have_sensible_units) {
    const char *const pairs[][2] = {
        {"0.0132", "13.2 µs"}, {"0.99996", "1.00 ms"},    {"582", "582 ms"}, {"1500", "1.50 s"},
        {"0.00086", "860 ns"}, {"0.00000028", "0.28 ns"}, {"nan", "–"}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        Figure figure = units_time(g_ascii_strtod(pairs[i][0], NULL));
        g_assert_cmpstr(figure.text, ==, pairs[i][1]);
    }
    g_assert_true(g_str_equal(units_count(-1234567).text, "-1,234,567"));
    g_assert_true(g_str_equal(units_brief(16384).text, "16K"));
}

// Samples are whole nanoseconds, so the shortest bar here is 3 ns.
TEST("unit", a_scale_holds_its_longest_bar) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 2000; i++) {
        double ms = pow(10, g_rand_double_range(random, -3, 5)),
               place = scale_place(scale_linear(ms), ms);
        g_assert_true(place > 0.85 && place <= 1.0000001);
        g_assert_true(!isnan(scale_tick(scale_linear(ms), 1)) &&
                      isnan(scale_tick(scale_linear(ms), 7)));
        Scale wide = scale_log(ms / 300, ms);
        g_assert_true(scale_place(wide, ms / 300) > 0 && scale_place(wide, ms) <= 1.0000001);
    }
}

TEST("unit", placeholders_quote_with_units) {
    g_autoptr(json_t) values = json_loads(
        "{\"kernel\": {\"busy_ms\": 0.004, \"stopwatch_ms\": null}, \"host\": {\"busy_ms\": 1},"
        " \"settings\": {\"size\": 1000000}}",
        0, NULL);
    const char *text = "{kernel.busy_ms}, {host.busy_ms / kernel.busy_ms}, {size}, "
                       "{kernel.stopwatch_ms}, {{size}, if (x) { y; }";
    g_assert_cmpstr(keep(placeholder_fill(text, values, NULL, NULL)), ==,
                    "4.00 µs, 250×, 1,000,000, –, {size}, if (x) { y; }");
}

TEST("unit", a_diff_keeps_every_new_line_in_order) {
    g_auto(GStrv) old = g_strsplit("a b c d e", " ", -1);
    g_auto(GStrv) new = g_strsplit("a x c e y", " ", -1);
    g_autoptr(GArray) diff = diff_lines(old, new);
    g_autoptr(GString) shown = g_string_new(NULL);
    for (guint i = 0; i < diff->len; i++) {
        DiffLine line = g_array_index(diff, DiffLine, i);
        g_string_append_printf(shown, "%c%s", line.change,
                               (line.change == '-' ? old : new)[line.index]);
    }
    g_assert_cmpstr(shown->str, ==, " a-b+x c-d e+y");
}

TEST("unit", a_line_is_followed_through_an_edit) {
    static const struct {
        const char *edited;
        int successor;
    } cases[] = {
        {"{|x = a + b;|}", 1},
        {"// new|{|x = a + b;|}", 2},
        {"{|x = a - b;|}", 1},
        {"{|int t;|  x = a + t;|wait();|}", 2},
        {"{|}|x = a + b + c;|}", 2},
        {"{|}|x = a + b + c;", 2},
        {"{|}", 1},
        {"{", -1},
        {"", -1},
    };
    g_auto(GStrv) old = g_strsplit("{|x = a + b;|}", "|", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) new = g_strsplit(cases[i].edited, "|", -1);
        g_assert_cmpint(diff_successor(old, new, 1), ==, cases[i].successor);
    }
}

TEST("unit", no_speed_up_is_claimed_from_an_unsound_run) {
    g_autoptr(Run) sound = recorded_run("vector-add", "transfers=off"),
                   unwaited = recorded_run("vector-add", "transfers=off,sync=off");
    g_autoptr(Run) by_events = recorded_run("wrong-clock", ""),
                   copies = recorded_run("vector-add", "launch=off");
    g_autoptr(Run) good = recorded_run("million-threads", "shape=blocks of 512"),
                   refused = recorded_run("million-threads", "shape=one block");
    assert_says(keep(comparison_summary(sound)), "× as fast as the host");
    g_assert_cmpstr(keep(comparison_summary(unwaited)), ==, "");
    g_assert_cmpstr(keep(comparison_summary(by_events)), ==, "");
    g_assert_cmpstr(keep(comparison_summary(copies)), ==, "");
    g_assert_cmpstr(keep(comparison_of_runs(refused, good, WATCH_KERNEL)), ==, "failed");
    g_assert_cmpstr(keep(comparison_of_runs(unwaited, sound, WATCH_KERNEL)), ==, "not waited");
}

TEST("unit", comparisons_stay_on_one_device_and_heed_the_spread) {
    g_autoptr(Run) run = recorded_run("vector-add", ""), same = recorded_run("vector-add", "");
    g_assert_cmpstr(keep(comparison_of_runs(run, same, WATCH_KERNEL)), ==, "too close to call");
    g_strlcpy(same->device.name, "another card", sizeof same->device.name);
    g_assert_cmpstr(keep(comparison_of_runs(run, same, WATCH_KERNEL)), ==, "");
}

TEST("unit", occupancy_names_its_limit) {
    g_autoptr(Run) run = recorded_run("vector-add", "");
    Op launch = {.grid = {1000, 1, 1}, .block = {256, 1, 1}};
    Occupancy by_registers =
        device_occupancy(&run->device, launch_needs(&(Kernel){.registers = 128}, &launch));
    g_assert_cmpint(by_registers.blocks, ==, 2);
    g_assert_cmpstr(by_registers.limiter, ==, "registers");
    g_assert_cmpstr(
        device_occupancy(&run->device,
                         launch_needs(&(Kernel){.registers = 16, .shared_bytes = 100000}, &launch))
            .limiter,
        ==, "shared memory");
    launch.block[0] = 1024;
    assert_says(
        keep(refusal_words(&run->device, launch_needs(&(Kernel){.registers = 128}, &launch))),
        "128 registers each.*65,536.*blocks of 256");
    g_assert_false(device_refuses(&run->device, &(Kernel){.registers = 64}, &launch));
}
