// The model of ptxas's merging, seen through the counts of a launch.
#include "groups.h"
#include "trial.h"

// The kernel around each row fills `tile` with two stores of its own.
enum { OWN_STORES = 2 };

static void check_requests(SpellingTrial *trial, const char *line) {
    g_auto(GStrv) parts = g_strsplit(line, " : ", 2);
    g_autoptr(SpellingRow) row = row_new(parts[0], 90, trial->cases);
    g_free(trial_simulate(trial, row, trial->ramp.simulated));
    g_autofree char *counted =
        g_strdup_printf("%s : %u %u", parts[0], (unsigned)trial->counts.shared_load.requests,
                        (unsigned)trial->counts.shared_store.requests - OWN_STORES);
    g_assert_cmpstr(counted, ==, line);
}

static void test_requests(void) {
    g_autoptr(SpellingTrial) trial = trial_new(SIM_LANES);
    g_auto(GStrv) lines = table_read("merging.txt");
    for (char **line = lines; *line; line++)
        if (g_ascii_isalpha(**line)) check_requests(trial, *line);
}

static uint64_t longest_queue(const char *spelling) {
    g_autoptr(SpellingTrial) trial = trial_new(SIM_LANES);
    g_autoptr(SpellingRow) row = row_new(spelling, 90, trial->cases);
    g_free(trial_simulate(trial, row, trial->ramp.simulated));
    return trial->counts.most_on_one_address;
}

// Every operand is zero here, so all lanes meet at one address each time.
static void test_atomics(void) {
    g_assert_cmpuint(longest_queue("red.global.add.u32 [%ramp], %lane"), ==, 1);
    g_assert_cmpuint(longest_queue("red.global.max.s32 [%ramp], %lane"), ==, 1);
    g_assert_cmpuint(longest_queue("red.global.add.f32 [%ramp], <f32"), ==, 32);
    g_assert_cmpuint(longest_queue("add.u64 %wide, %ramp, <b64; red.global.add.u32 [%wide], 1"), ==,
                     32);
    g_assert_cmpuint(
        longest_queue(
            "mov.u32 %mine, tile; add.u32 %mine, %mine, <b32; red.shared.add.u32 [%mine], 1"),
        ==, 1);
}

static uint64_t wavefronts(const char *spelling, bool is_store) {
    g_autoptr(SpellingTrial) trial = trial_new(SIM_LANES);
    g_autoptr(SpellingRow) row = row_new(spelling, 90, trial->cases);
    g_free(trial_simulate(trial, row, trial->ramp.simulated));
    return is_store ? trial->counts.shared_store.units - 4 * OWN_STORES
                    : trial->counts.shared_load.units;
}

// As Nsight Compute counts them on an H100.
static void test_wide_wavefronts(void) {
    g_assert_cmpuint(wavefronts("ld.shared.v4.b32 {>b32*4}, [%mine]", false), ==, 4);
    g_assert_cmpuint(wavefronts("ld.shared.b64 >b64, [%mine]", false), ==, 4);
    g_assert_cmpuint(wavefronts("ld.shared.v4.b32 {>b32*4}, [tile]", false), ==, 2);
    g_assert_cmpuint(wavefronts("ld.shared.b64 >b64, [tile]", false), ==, 1);
    g_assert_cmpuint(wavefronts("st.shared.v4.b32 [tile], {<b32*4}", true), ==, 4);
}

void merging_add_tests(void) {
    g_test_add_func("/merging/atomics", test_atomics);
    g_test_add_func("/merging/wide-wavefronts", test_wide_wavefronts);
    g_test_add_func("/merging/requests", test_requests);
}
