// The value instructions, against values that an H100 gave and, where there is one, against a GPU.
#include "groups.h"
#include "trial.h"

#include <string.h>

static void test_every_spelling_runs(void) {
    g_autoptr(SpellingTrial) trial = trial_new(SIM_LANES);
    g_autoptr(GPtrArray) rows = rows_new(trial->cases);
    g_assert_cmpuint(rows->len, >, 100);
    for (unsigned i = 0; i < rows->len; i++)
        g_free(trial_simulate(trial, rows->pdata[i], trial->ramp.simulated));
}

static void check_edge(SpellingTrial *trial, const char *line) {
    g_auto(GStrv) parts = g_strsplit(line, " : ", 3);
    g_autoptr(SpellingRow) row = row_new(parts[0], 90, trial->cases);
    const RowResult *first = &g_array_index(row->results, RowResult, 0);
    char *rest = parts[1];
    for (unsigned i = 0; i < first->operand_count; i++) {
        uint64_t value = g_ascii_strtoull(rest, &rest, 16);
        sim_memory_write(trial->memory, trial->operands.simulated + 8 * first->operand_offsets[i],
                         &value, sizeof value);
    }
    g_autofree uint64_t *results = trial_simulate(trial, row, trial->ramp.simulated);
    rest = parts[2];
    for (size_t i = 0; results && i < row->results->len; i++) {
        if (results[i * trial->cases] == g_ascii_strtoull(rest, &rest, 16)) continue;
        g_test_message("%s gave %" G_GINT64_MODIFIER "x", line, results[i * trial->cases]);
        g_test_fail();
    }
}

static void test_edges(void) {
    g_autoptr(SpellingTrial) trial = trial_new(SIM_LANES);
    g_auto(GStrv) lines = table_read("edges.txt");
    for (char **line = lines; *line; line++)
        if (g_ascii_isalpha(**line)) check_edge(trial, *line);
}

static void test_spellings_on_gpu(void) {
    g_autoptr(SpellingTrial) trial = trial_new(0);
    if (!trial_open_gpu(trial)) return;
    g_autoptr(GPtrArray) rows = rows_new(trial->cases);
    for (unsigned i = 0; i < rows->len; i++) trial_compare(trial, rows->pdata[i], trial->ramp, "");
}

void arithmetic_add_tests(void) {
    g_test_add_func("/arithmetic/every-spelling-runs", test_every_spelling_runs);
    g_test_add_func("/arithmetic/edges", test_edges);
    g_test_add_func("/arithmetic/gpu-spellings", test_spellings_on_gpu);
}
