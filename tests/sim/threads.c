// The simulator's own threads. CI runs these under ThreadSanitizer.
//
// Blocks that race in simulated memory make its threads race there too, and that attempt is thrown
// away. So such kernels are not here, but in launches.c.
#include "tests.h"

enum { BLOCKS = 192, THREADS = 128, INTS = BLOCKS * THREADS + 64 };

static char *outcome_on(const char *ptx, const char *name, SimLaunch launch, unsigned threads) {
    g_autoptr(Rig) rig = rig_new(ptx, INTS, NULL);
    launch.threads = threads;
    g_autoptr(SimReport) report = rig_launch(rig, name, launch);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    for (unsigned i = 0; i < RIG_BUFFERS; i++)
        g_checksum_update(sum, (void *)rig_data(rig, i), INTS * sizeof(int));
    g_autofree char *found = rig_describe(report);
    return g_strconcat(name, ": ", found, g_checksum_get_string(sum), NULL);
}

static void assert_same_on_four_threads(bool debug, SimLaunch launch) {
    static const char *const names[] = {"tiles", "in_place",  "common_read", "bytes",
                                        "sums",  "own_array", "mistakes",    "stops"};
    g_autofree char *source = rig_read("sim/kernels/threads.cu");
    g_autofree char *ptx = rig_compile(source, "threads.cu", debug);
    launch.grid = (SimDim){BLOCKS, 1, 1};
    launch.block = (SimDim){THREADS, 1, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *in_order = outcome_on(ptx, names[i], launch, 1);
        g_autofree char *spread = outcome_on(ptx, names[i], launch, 4);
        g_assert_cmpstr(spread, ==, in_order);
    }
}

static void test_hazards(void) {
    assert_same_on_four_threads(true, (SimLaunch){.hazards = true, .footprints = true});
}

static void test_counts(void) {
    SimLaunch launch = {.counts = true, .trace = {.warps = {{{100, 0, 0}, 1}}, .count = 1}};
    assert_same_on_four_threads(false, launch);
}

static void test_dry_sample(void) {
    assert_same_on_four_threads(true, (SimLaunch){.hazards = true, .dry = true, .max_blocks = 64});
}

void add_thread_tests(void) {
    g_test_add_func("/sim/threads/hazards", test_hazards);
    g_test_add_func("/sim/threads/counts", test_counts);
    g_test_add_func("/sim/threads/dry-sample", test_dry_sample);
}
