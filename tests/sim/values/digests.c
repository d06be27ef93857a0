// Every exact spelling against a digest of what an H100 gave for it, so that no GPU is needed.
#include "groups.h"
#include "trial.h"

#include <string.h>

enum { H100 = 90, DIGEST_DIGITS = 16 };

static const char *const heading =
    "# The start of a SHA-256 of an H100's answers, for each exact spelling of spellings.txt. The\n"
    "# first is of the operands. To write this file again, set WARPWATCH_TEST_DIGESTS to its path "
    "and\n"
    "# run /arithmetic/write-digests on an H100.\n";

static char *digest_line(const uint64_t *values, size_t bytes, const char *name) {
    g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (void *)values, bytes);
    return g_strdup_printf("%.*s %s", DIGEST_DIGITS, sum, name);
}

// A spelling's results stand side by side among its row's.
static void add_digests(GPtrArray *lines, const SpellingRow *row, const uint64_t *answers,
                        unsigned cases) {
    const RowResult *results = &g_array_index(row->results, RowResult, 0);
    for (size_t first = 0, end = 0; first < row->results->len; first = end) {
        const char *spelling = results[first].spelling;
        while (end < row->results->len && g_str_equal(results[end].spelling, spelling)) end++;
        size_t bytes = (end - first) * cases * sizeof *answers;
        g_ptr_array_add(lines, digest_line(answers + first * cases, bytes, spelling));
    }
}

// From the GPU if the trial has opened one, and otherwise from the simulator.
static GPtrArray *digest_lines(SpellingTrial *trial) {
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(
        lines, digest_line(trial->operand_values, operands_bytes(trial->cases), "the operands"));
    g_autoptr(GPtrArray) rows = rows_new(trial->cases);
    for (unsigned i = 0; i < rows->len; i++) {
        const SpellingRow *row = rows->pdata[i];
        if (row->bound_ulps > 0 || row->bound_absolute > 0) continue;
        g_autofree uint64_t *answers = trial->driver
                                           ? trial_ask_gpu(trial, row, trial->ramp.real, "")
                                           : trial_simulate(trial, row, trial->ramp.simulated);
        g_assert_nonnull(answers);
        add_digests(lines, row, answers, trial->cases);
    }
    return lines;
}

static void test_digests(void) {
    if (g_getenv("WARPWATCH_TEST_CASES") || g_getenv("WARPWATCH_TEST_SEED")) {
        g_test_skip("the digests are of the usual operands");
        return;
    }
    g_autoptr(SpellingTrial) trial = trial_new(0);
    g_autoptr(GPtrArray) simulated = digest_lines(trial);
    g_auto(GStrv) saved = table_read("h100-digests.txt");
    unsigned saved_count = 0;
    for (char **line = saved; *line; line++) saved_count += g_ascii_isxdigit(**line);
    for (unsigned i = 0; i < simulated->len; i++) {
        const char *line = simulated->pdata[i];
        if (g_strv_contains((const char *const *)saved, line)) continue;
        g_test_message("The H100's digest differs, or there is none, for %s",
                       line + DIGEST_DIGITS + 1);
        g_test_fail();
    }
    g_assert_cmpuint(simulated->len, ==, saved_count);
    g_test_message("Compared %u spellings with an H100's digests.", simulated->len - 1);
}

static void write_digests(const void *path) {
    g_autoptr(SpellingTrial) trial = trial_new(0);
    g_assert_true(trial_open_gpu(trial));
    g_assert_nonnull(trial->driver);
    g_assert_cmpuint(driver_architecture(trial->driver), ==, H100);
    g_autoptr(GPtrArray) lines = digest_lines(trial);
    trial->spellings = lines->len - 1;
    g_ptr_array_add(lines, NULL);
    g_autofree char *body = g_strjoinv("\n", (char **)lines->pdata);
    g_autofree char *text = g_strconcat(heading, body, "\n", NULL);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

void digests_add_tests(void) {
    const char *path = g_getenv("WARPWATCH_TEST_DIGESTS");
    if (path) g_test_add_data_func("/arithmetic/write-digests", path, write_digests);
    g_test_add_func("/arithmetic/h100-digests", test_digests);
}
