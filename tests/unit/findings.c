// Each finding fires where it should, and stays quiet on a near miss. Patches are made-up parts of
// a measurement.
#include "explain/findings/findings.h"

#include "model/products.h"
#include "support/support.h"

typedef struct {
    const char *lesson, *settings, *patch;
} Case;

#define CHECK(members) "{\"checks\": [{}, {}, {\"compared\": true, " members "}]}"

static const struct {
    const char *id;
    Case fires;
    const char *text;
    Case quiet;
} table[] = {
    {"not-waited",
     {"forgot-to-wait", ""},
     "only the time to queue the kernel, which ran for .*The copy out paid.*sync=on",
     {"forgot-to-wait", "timer=events"}},
    {"not-waited",
     {"vector-add", "sync=off,transfers=off"},
     "No stopwatch saw it end",
     {"vector-add", "sync=off,launch=off"}},
    {"first-use",
     {"warm-up", ""},
     "for the driver and .* for a context.*load the code, and set up printf.*warmup=on",
     {"warm-up", "warmup=on"}},
    {"events-on-host",
     {"wrong-clock", ""},
     "µs, but it took .* ms.*timer=clock",
     {"wrong-clock", "timer=clock"}},
    {"near-floor", {"vector-add", "size=1000"}, "worked for only", {"forgot-to-wait", "sync=on"}},
    {"noisy",
     {"matmul", "", "{\"stopwatch\": {\"kernel\": [10000, 20000, 30000, 40000, 50000]}}"},
     "between 20.0 µs and 40.0 µs",
     {"matmul", "", "{\"stopwatch\": {\"kernel\": [1000, 2000, 3000, 4000, 4500]}}"}},
    {"gpu-shared", {"vector-add", "", "{\"others\": 2}"}, "2 other programs", {"vector-add", ""}},
    {"launch-failed",
     {"million-threads", "shape=one block"},
     "1,000,000 threads is over the limit of 1,024.*3,907 blocks of 256",
     {"million-threads", ""}},
    {"stale-result",
     {"million-threads", "shape=one block"},
     "own check would pass",
     {"million-threads", "shape=rounded down"}},
    {"unwritten-output",
     {"million-threads", "shape=rounded down"},
     "64 elements, from out\\[999,936\\].*rounded down",
     {"million-threads", "shape=one block"}},
    {"out-of-bounds",
     {"vector-add", "", CHECK("\"after\": 192")},
     "192 elements past the end of sum",
     {"million-threads", "shape=rounded down"}},
    {"mismatch",
     {"vector-add", "",
      CHECK("\"mismatches\": 1, \"examples\": [{\"index\": 7, \"expected\": \"1\", \"got\": "
            "\"2\"}]")},
     "sum\\[7\\]: expected 1, got 2",
     {"million-threads", "shape=rounded down"}},
    {"copies-dominate", {"vector-add", ""}, "Copies take 9\\d%.*transfers=off", {"small-grid", ""}},
    {"copies-dominate", {"break-even", "size=4194304"}, "Copies take", {"vector-add", "sync=off"}},
    {"pageable-copy",
     {"pinned-memory", ""},
     "GB/s on a bus that carries.*pinned=on",
     {"pinned-memory", "size=256"}},
    {"gpu-underfilled", {"small-grid", ""}, "6,016 threads fill \\d", {"vector-add", ""}},
    {"gpu-underfilled",
     {"million-threads", ""},
     "1 of a warp's 32 lanes",
     {"million-threads", "shape=blocks of 512"}},
    {"fits-in-cache",
     {"cache", ""},
     "fits in the .* L2 cache, so .* can beat.*cache=flushed",
     {"cache", "megabytes=128"}},
    {"double-math",
     {"compiler", "variant=no_f"},
     "no_f takes no doubles",
     {"compiler", "variant=stored"}},
    {"no-stores", {"compiler", ""}, "unused stores nothing", {"warm-up", ""}},
    {"untraced",
     {"vector-add", "", "{\"untraced\": \"CUPTI was not found\"}"},
     "gated events.*not found",
     {"vector-add", ""}},
};

static const char *finding_text(const Run *run, const char *id) {
    g_autoptr(GArray) findings = findings_of(run);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        if (g_str_equal(finding->kind->id, id)) return keep(finding_sentence(run, finding));
    }
    return NULL;
}

static const char *find_in(Case setting, const char *id) {
    g_autoptr(Run) run = recorded_run(setting.lesson, setting.settings);
    g_autoptr(json_t) patch = setting.patch ? json_loads(setting.patch, 0, NULL) : json_object();
    g_autoptr(json_t) line = json_object();
    products_write(run, KEYED_BY_PLAN, line);
    g_assert_cmpint(json_object_update(json_object_get(line, "measurement"), patch), ==, 0);
    products_read(run, GOAL_MEASURE, line);
    return finding_text(run, id);
}

TEST("unit", findings_fire_and_stay_quiet) {
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        g_test_message("%s", table[i].id);
        assert_says(find_in(table[i].fires, table[i].id), table[i].text);
        g_assert_cmpstr(find_in(table[i].quiet, table[i].id), ==, NULL);
    }
}

TEST("unit", a_spill_is_found_from_the_report) {
    g_autoptr(Run) run = recorded_run("vector-add", "");
    g_assert_null(finding_text(run, "register-spill"));
    run->report->kernels[0].spill_bytes = 96;
    assert_says(finding_text(run, "register-spill"),
                "add needs more than its \\d+ registers, and spills 96 bytes");
}

TEST("unit", a_wrong_result_comes_before_lost_speed) {
    g_autoptr(Run) run = recorded_run("million-threads", "shape=rounded down");
    g_autoptr(GArray) findings = findings_of(run);
    g_assert_cmpstr(g_array_index(findings, Finding, 0).kind->id, ==, "unwritten-output");
}
