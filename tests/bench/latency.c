// How long a user waits, from a key, a save or a start to the changed screen.
#include "base/text.h"
#include "bench/bench.h"

#include <math.h>

static double ms_until(Screen *screen, gint64 start_ns, const char *pattern) {
    screen_wait(screen, pattern);
    return clock_ms_since(start_ns);
}

static double ms_to_run(const char *const *argv) {
    gint64 start = clock_ns();
    return argv[0] && run_program(argv).status == 0 ? clock_ms_since(start) : NAN;
}

static double redraw_ms(Screen *screen) {
    Series each = {0};
    for (int i = 0; i < 30; i++) {
        gint64 start = clock_ns();
        screen_type(screen, "?");
        series_add(&each, ms_until(screen, start, i % 2 ? "\\? help" : "Esc back$"));
    }
    return series_median(each);
}

static double slowest_key_ms(Screen *screen) {
    static const char *const keys[] = {"t", "s", "\t", "\t", "\t", "s", "\t", "\t",  "z",
                                       "i", "i", "P",  "P",  "l",  "l", "t",  RIGHT, LEFT};
    double slowest = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        while (screen_read(screen, 150)) continue;
        gint64 start = clock_ns();
        screen_type(screen, keys[i]);
        screen_read(screen, 1000);
        slowest = fmax(slowest, clock_ms_since(start));
    }
    return slowest;
}

void bench_keys(void) {
    Series frames = {0};
    for (int i = 0; i < 7; i++) {
        gint64 start = clock_ns();
        g_autoptr(Screen) screen = EXPLORE("vector-add", "--step", "1");
        series_add(&frames, ms_until(screen, start, "q quit|\\? help"));
    }
    report("Start to first frame", series_median(frames), 30, "ms", "");
    g_autoptr(Screen) screen = EXPLORE("vector-add", "--step", "1");
    screen_wait(screen, "results match");
    report("Key to redraw, the slowest of 18 different keys", slowest_key_ms(screen), 16, "ms", "");
    g_autoptr(Screen) hung = EXPLORE(in_source("tests/scripts/faults.lua"), "--set", "fault=hang");
    screen_wait(hung, "[2-9]\\.\\d s; x cancels|without CUDA");
    report("Key to redraw during a hang", redraw_ms(hung), 16, "ms", "");
}

static const char *vector_add(int edit) {
    // Each edit is new to the caches, and shows in the footer as a knob.
    const char *script = replace(small_script, "size = 1000,",
                                 text_of("size = 1000000, knobs = { edit = %d },", edit));
    return replace(script, "if (i < n)",
                   text_of("if (i < n && i != -%d)", g_random_int_range(1, G_MAXINT)));
}

static void bench_toggles(Screen *screen, double rebuild_ms) {
    Series first = {0}, settled = {0};
    for (int i = 0; i < 20; i++) {
        const char *key = i % 4 < 2 ? "s" : "t",
                   *footer = text_of("\\[%s\\] \\w+ %s", key, i % 2 ? "ON" : "OFF");
        gint64 start = clock_ns();
        screen_press(screen, key, footer);
        series_add(&first, ms_until(screen, start, NEW_BARS));
        series_add(&settled, ms_until(screen, start, SETTLED));
        g_usleep(100000);
    }
    report("Warm toggle to first new bars", series_median(first), rebuild_ms / 200, "ms",
           "1/200 of a rebuild with nvcc");
    report("Warm toggle to settled bars", series_median(settled), peer_figure("do_bench_ms"), "ms",
           "one `do_bench`");
}

static double edit_ms(Screen *screen, int edit) {
    g_assert_true(text_overwrite("add.lua", vector_add(edit)));
    gint64 start = clock_ns();
    screen_wait(screen, text_of("edit %d\\b", edit));
    double ms = ms_until(screen, start, NEW_BARS);
    screen_wait(screen, SETTLED);
    g_usleep(100000);
    return ms;
}

// The two take turns, since a shared host's speed can change by half from one second to the next.
static void bench_edits(Screen *screen) {
    enum { TURNS = 5, EDITS_A_TURN = 11 };
    Series own = {0}, cupy = {0}, paused = {0};
    for (int turn = 0; turn < TURNS; turn++) {
        Series edits = {0};
        for (int i = 1; i <= EDITS_A_TURN; i++)
            series_add(&edits, edit_ms(screen, turn * EDITS_A_TURN + i));
        series_add(&own, series_median(edits));
        const char *figures = peers_run("edits");
        series_add(&cupy, peers_read(figures, "cupy_edit_ms"));
        series_add(&paused, peers_read(figures, "cupy_paused_edit_ms"));
    }
    report("Saved kernel edit to GPU bars", series_median(own), series_median(cupy), "ms",
           "CuPy's edit to a time");
    report_peer("Peer: CuPy's edit after a pause, as ours is", series_median(paused), "ms");
}

static double median_edit_ms(const char *program) {
    enum { EDITS = 17 };
    const char *const argv[] = {program, write_file("add.lua", vector_add(0)), NULL};
    g_autoptr(Screen) screen = screen_start(80, 24, 0, argv);
    screen_wait(screen, "results match");
    screen_wait(screen, SETTLED);
    Series edits = {0};
    for (int i = 1; i <= EDITS; i++) series_add(&edits, edit_ms(screen, i));
    return series_median(edits);
}

void bench_edit_wait(void) {
    const char *earlier = g_getenv("WARPWATCH_BENCH_EARLIER");
    double earlier_ms = earlier ? median_edit_ms(earlier) : NAN;
    report_peer("Peer: the earlier build's edit", earlier_ms, "ms");
    report("Saved kernel edit to GPU bars", median_edit_ms(in_build("warpwatch")), earlier_ms + 5,
           "ms", "the earlier build's, and 5 ms");
}

static void bench_cold(Screen *screen, double bare_ms) {
    Series cold = {0};
    for (int i = 0; i < 5; i++) {
        gint64 start = clock_ns();
        screen_press(screen, "w", "warm-up OFF");
        series_add(&cold, ms_until(screen, start, NEW_BARS));
        screen_press(screen, "w", "warm-up ON");
        screen_wait(screen, SETTLED);
        g_usleep(300000);
    }
    report("Warm-up off to first bars", series_median(cold), 1.25 * bare_ms, "ms",
           "1.25 bare processes");
}

void bench_latency(void) {
    const char *source = in_source("tests/bench/bare.cu");
    Series rebuilds = {0}, bare = {0}, starts = {0};
    const char *program = NULL;
    for (int i = 0; i < 3; i++) {
        gint64 start = clock_ns();
        program = build_with_nvcc(source, "bare", NULL);
        double build_ms = clock_ms_since(start);
        series_add(&rebuilds, build_ms + ms_to_run((const char *const[]){program, NULL}));
    }
    for (int i = 0; i < 7; i++) {
        // Like the explorer's, its time runs from its start to its first result, and leaves out its
        // exit.
        gint64 start = clock_ns();
        g_autoptr(Screen) alone =
            program ? screen_start(80, 24, 0, (const char *const[]){program, NULL}) : NULL;
        series_add(&bare, alone ? ms_until(alone, start, "done") : NAN);
        if (alone) screen_end(alone, "");
        start = clock_ns();
        g_autoptr(Screen) screen = EXPLORE("vector-add", "--step", "1");
        series_add(&starts, ms_until(screen, start, NEW_BARS));
    }
    report_peer("Peer: rebuild with nvcc and run", series_median(rebuilds), "ms");
    report_peer("Peer: a bare CUDA process", series_median(bare), "ms");
    report_peer("Peer: CuPy, start to a first time", peer_figure("cupy_start_ms"), "ms");
    report_peer("Peer: Nsight Compute, one metric",
                ms_to_run((const char *const[]){keep(g_find_program_in_path("ncu")), "--metrics",
                                                "gpu__time_duration.sum", "./bare", NULL}),
                "ms");
    report("Start to first live bars", series_median(starts), 1.25 * series_median(bare), "ms",
           "1.25 bare processes");
    g_autoptr(Screen) screen = EXPLORE(write_file("add.lua", vector_add(0)));
    screen_wait(screen, "results match");
    screen_wait(screen, SETTLED);
    bench_toggles(screen, series_median(rebuilds));
    bench_edits(screen);
    bench_cold(screen, series_median(bare));
}
