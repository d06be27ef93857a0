// Which findings reach the screen, and which comparisons are made. Times here are made up.
#include "explain/comparison.h"
#include "explain/findings/findings.h"
#include "explain/verdict.h"
#include "model/plan/waits.h"
#include "support/support.h"
#include "views/advice.h"

static void set_ms(Run *run, Column column, int watch, double ms) {
    g_clear_pointer(&run->times.samples_ns[column][watch], g_array_unref);
    for (int i = 0; i < 5; i++) times_add(&run->times, column, watch, (gint64)(ms * 1e6));
}

static void set_both_ms(Run *run, int watch, double ms) {
    set_ms(run, COLUMN_STOPWATCH, watch, ms);
    set_ms(run, COLUMN_BUSY, watch, ms);
}

// The ids in order, with the minor ones in brackets.
static const char *ids_of(const Run *run) {
    g_autoptr(GArray) findings = findings_of(run);
    GString *ids = g_string_new(NULL);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        g_string_append_printf(ids, finding->minor ? "(%s) " : "%s ", finding->kind->id);
    }
    return keep(g_string_free(ids, false));
}

static const char *advice_on(const Scene *scene, const char *id) {
    g_autoptr(GArray) findings = findings_of(scene->run);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        if (g_str_equal(finding->kind->id, id)) return keep(advice_sentence(scene, finding));
    }
    return "";
}

TEST("unit", advice_that_would_not_move_the_bar_is_minor) {
    g_autoptr(Run) run = recorded_run("vector-add", "");
    assert_says(ids_of(run), "^copies-dominate pageable-copy .*\\(fits-in-cache\\)");
    set_both_ms(run, WATCH_KERNEL, 50);
    set_both_ms(run, WATCH_TOTAL, 51);
    assert_says(ids_of(run), "\\A(\\([a-z-]+\\) )*\\(pageable-copy\\)");
}

TEST("unit", the_larger_saving_comes_first) {
    g_autoptr(Run) run = recorded_run("vector-add", "");
    run->report->kernels[0].spill_bytes = 4000;
    set_both_ms(run, WATCH_KERNEL, 0.05);
    assert_says(ids_of(run), "pageable-copy register-spill");
    set_both_ms(run, WATCH_KERNEL, 2);
    set_both_ms(run, WATCH_TOTAL, 2.2);
    assert_says(ids_of(run), "^register-spill ");
}

TEST("unit", no_key_is_named_that_would_do_nothing) {
    g_autoptr(Run) copied = recorded_run("vector-add", "");
    g_autoptr(Run) resident = recorded_run("vector-add", "transfers=off");
    g_autoptr(Run) small = recorded_run("small-grid", "");
    // The copy in would fill the cache again, straight after the flush.
    assert_says(advice_on(&(Scene){.run = copied}, "fits-in-cache"), "L2 cache[^P]*$");
    assert_says(advice_on(&(Scene){.run = resident}, "fits-in-cache"), "Press f to flush it");
    assert_says(advice_on(&(Scene){.run = small}, "gpu-underfilled"), "GPU holds.$");
    assert_says(advice_on(&(Scene){.run = small, .size_can_grow = true}, "gpu-underfilled"),
                "Choose size and press \\+");
    copied->times.others = 1;
    assert_says(advice_on(&(Scene){.run = copied}, "gpu-shared"), "too long.$");
    assert_says(advice_on(&(Scene){.run = copied, .still = true}, "copies-dominate"),
                "Set transfers=off to keep");
}

TEST("unit", a_rate_above_the_rating_gets_its_reason) {
    g_autoptr(Run) resident = recorded_run("vector-add", "transfers=off");
    g_autoptr(Run) copied = recorded_run("vector-add", "cache=flushed");
    g_autoptr(Run) rereading = recorded_run("cache", "cache=flushed");
    set_ms(resident, COLUMN_BUSY, WATCH_KERNEL, 0.0027);
    set_ms(copied, COLUMN_BUSY, WATCH_KERNEL, 0.0027);
    assert_says(ids_of(resident), "(^| )fits-in-cache ");
    assert_lacks(ids_of(resident), "above-rating");
    assert_says(advice_on(&(Scene){.run = copied}, "above-rating"),
                "While busy, kernel moves 4,444 GB/s, above .*: the copy in has just left");
    assert_says(advice_on(&(Scene){.run = rereading}, "above-rating"), "more than once");
    set_ms(copied, COLUMN_BUSY, WATCH_KERNEL, 0.006);
    assert_lacks(ids_of(copied), "above-rating");
}

TEST("unit", a_pageable_copy_out_blocks_though_it_is_asynchronous) {
    g_autoptr(Run) pageable = recorded_run("overlap", "sync=off");
    g_autoptr(Run) pinned = recorded_run("overlap", "sync=off,pinned=on");
    g_assert_false(plan_unwaited(pageable->plan, WATCH_TOTAL));
    assert_says(advice_on(&(Scene){.run = pageable}, "copy-blocked"), "held the CPU .*Press p");
    assert_lacks(ids_of(pageable), "not-waited");
    assert_says(ids_of(pinned), "not-waited");
    assert_lacks(ids_of(pinned), "copy-blocked");
}

TEST("unit", no_speed_up_is_claimed_unchecked_or_over_the_kernel_on_the_cpu) {
    g_autoptr(Run) run = recorded_run("vector-add", "transfers=off");
    g_autoptr(Run) other = recorded_run("vector-add", "");
    run->times.host_by_kernel = true;
    g_assert_cmpstr(keep(comparison_with_host(run)), ==, "");
    assert_says(keep(comparison_of_runs(run, other, WATCH_TOTAL)), "× as fast");
    run->times.host_by_kernel = false;
    g_array_set_size(run->check.buffers, 0);
    g_assert_cmpint(verdict_of(run), ==, RESULT_UNCHECKED);
    g_assert_cmpstr(keep(comparison_with_host(run)), ==, "");
    g_assert_cmpstr(keep(comparison_of_runs(run, other, WATCH_TOTAL)), ==, "not checked");
}

TEST("commands", labels_and_variants_are_compared_in_words) {
    assert_outcome(WARPWATCH("sweep", "transpose", "variant", "--source", "recording"), 0,
                   "With variant \\w+ the kernel is [\\d.]+× as fast as with naive");
    g_autoptr(Run) run = recorded_run("warm-up", "warmup=on");
    g_assert_cmpstr(keep(comparison_of_labels(run)), ==, "");
    // The lesson has nothing to check, so it is given a buffer that was.
    G_GNUC_UNUSED g_autofree Buffer *own = g_steal_pointer(&run->plan->buffers);
    run->plan->buffers = g_new0(Buffer, 1);
    run->plan->buffer_count = 1;
    check_add_buffer(&run->check, &(BufferCheck){.compared = true});
    set_both_ms(run, WATCH_LABEL, 0.03);
    set_both_ms(run, WATCH_LABEL + 1, 0.01);
    g_assert_cmpstr(keep(comparison_of_labels(run)), ==,
                    "\"printf\" takes 3.0× as long as \"plain\".");
    set_both_ms(run, WATCH_LABEL, 0.0102);
    assert_says(keep(comparison_of_labels(run)), "too close to call");
}

// In the first release's recording the host costs 0.23 ns an element in its cache, and 1.0 beyond.
TEST("commands", the_fit_follows_the_sizes_that_decide) {
    Outcome sweep = WARPWATCH("sweep", in_source("tests/fixtures/release-1/01-vector-add.lua"),
                              "size", "--source", "recording", "--json");
    const json_t *host = json_object_get(json_object_get(sweep.json, "fit"), "host");
    g_assert_cmpfloat_with_epsilon(json_number(host, "per_element_ms"), 1.0e-6, 0.02e-6);
    assert_says(json_text(sweep.json, "break_even_reason"), "pageable copies.*Pinned");
}

TEST("gpu", timing_puzzles_get_their_findings) {
    if (!need_gpu()) return;
    static const char *const table[][2] = {
        {"async-to-pageable", "\"copy-blocked\"(?s:.*)held the CPU"},
        {"behind-untimed-work", "\"not-waited\"(?s:.*)first waited for earlier"},
        {"queue-fills", "\"queue-full\"(?s:.*)queue was full"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        assert_outcome(WARPWATCH("run",
                                 in_source(text_of("tests/cases/timing/%s.lua", table[i][0])),
                                 "--json"),
                       0, table[i][1]);
}
