// The folders of tests/cases.
#include "support/cases.h"

#include <math.h>

// counters.csv has what Nsight Compute read from an H100 for the same kernels.
static void check_counters(const char *name, Outcome outcome) {
    const json_t *counts = json_object_get(outcome.json, "counts");
    const char *table = read_file(in_source("tests/cases/causes/counters.csv"));
    const char *row = capture(table, text_of("(?m)^(%s,.*)$", name));
    g_auto(GStrv) titles = g_strsplit(capture(table, "^(.*)"), ",", -1);
    g_auto(GStrv) figures = g_strsplit(row ? row : name, ",", -1);
    for (int i = 1; figures[i]; i++) {
        g_auto(GStrv) path = g_strsplit(titles[i], ".", 2);
        double measured = g_ascii_strtod(figures[i], NULL);
        double counted = path[1] ? json_number(json_object_get(counts, path[0]), path[1])
                                 : json_number(counts, path[0]);
        // The machine code has other instructions than PTX, so only memory is counted exactly.
        if (fabs(counted - measured) > (path[1] ? 0 : 0.1 * measured))
            g_test_fail_printf("%s: %s is %g, and the GPU's %g", name, titles[i], counted,
                               measured);
    }
}

TEST("cases", kernels_that_match_by_luck_get_no_tick) {
    if (need_worker()) check_cases("verdicts", "cpu", NULL);
}

TEST("cases", slow_kernels_are_explained_and_counted_as_a_gpu_counts_them) {
    if (need_worker()) check_cases("causes", "cpu", check_counters);
}

TEST("gpu", hazards_and_causes_are_found_beside_real_times) {
    if (!need_gpu()) return;
    check_cases("verdicts", "gpu", NULL);
    check_cases("causes", "gpu", check_counters);
}

TEST("cases", tables_are_read_as_spreadsheets_save_them_or_refused) {
    if (need_worker()) check_cases("tables", "cpu", NULL);
}

TEST("one-path", programs_get_the_answer_that_a_script_would) {
    if (need_worker()) check_cases("one-path", "cpu", NULL);
}

TEST("whole", mistakes_of_a_whole_run_are_named_and_their_sound_twins_left_alone) {
    if (need_worker()) check_cases("whole", "cpu", NULL);
}

TEST("gpu", programs_get_a_scripts_answer_on_a_gpu_too) {
    if (need_gpu()) check_cases("one-path", "gpu", NULL);
}

TEST("gpu", mistakes_of_a_whole_run_are_named_on_a_gpu_too) {
    if (need_gpu()) check_cases("whole", "gpu", NULL);
}

// The saving is measured on a GPU, and marked as an estimate with none.
static void check_savings(const char *name, Outcome outcome) {
    bool on_gpu = g_strcmp0(json_text(outcome.json, "source"), "gpu") == 0;
    const char *ids = "^(alloc-in-loop|tiny-copies|needless-wait|default-stream|partial-wave)$";
    size_t index;
    const json_t *finding;
    json_array_foreach (json_object_get(outcome.json, "findings"), index, finding) {
        if (!says(json_text(finding, "id"), ids)) continue;
        g_test_message("%s: %s", name, json_text(finding, "text"));
        if (!(json_number(finding, "saves_ms") > 0) || json_flag(finding, "minor") ||
            json_flag(finding, "saves_estimated") == on_gpu)
            g_test_fail_printf("%s: %s has no saving to show", name, json_text(finding, "id"));
    }
}

TEST("calls", time_lost_between_kernels_is_named_and_needed_calls_are_left_alone) {
    if (need_worker()) check_cases("calls", "cpu", check_savings);
}

TEST("gpu", time_lost_between_kernels_is_named_on_a_gpu_too) {
    if (need_gpu()) check_cases("calls", "gpu", check_savings);
}
