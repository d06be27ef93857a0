// Memory, modules, limits, and the same answer however a launch is run.
#include "tests.h"

enum { BLOCKS = 1000, INTS = 256 * BLOCKS + 64 };

static const SimLaunch LARGE = {{BLOCKS, 1, 1}, {256, 1, 1}};

const char *costs_ptx(bool debug) {
    static char *ptx[2];
    if (ptx[debug]) return ptx[debug];
    g_autofree char *source = rig_read("sim/kernels/costs.cu");
    return ptx[debug] = rig_compile(source, "costs.cu", debug);
}

static char *describe_memory(const Rig *rig) {
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    for (unsigned i = 1; i < RIG_BUFFERS; i++)
        g_checksum_update(sum, (void *)rig_data(rig, i), 4 * rig->count);
    uint64_t unwritten =
        sim_memory_unwritten(rig->memory, rig->buffers[1], 4 * (uint64_t)rig->count, NULL);
    return g_strdup_printf("%s, %lu unwritten", g_checksum_get_string(sum), unwritten);
}

static char *outcome(const char *name, bool debug, const char *width, unsigned threads) {
    g_setenv("WARPWATCH_SIM_WIDTH", width, true);
    g_autoptr(Rig) rig = rig_new(costs_ptx(debug), INTS, NULL);
    g_unsetenv("WARPWATCH_SIM_WIDTH");
    SimLaunch launch = LARGE;
    launch.hazards = debug;
    launch.counts = !debug;
    launch.threads = threads;
    g_autoptr(SimReport) report = rig_launch(rig, name, launch);
    g_autofree char *found = rig_describe(report), *memory = describe_memory(rig);
    return g_strconcat(found, memory, NULL);
}

// Each of these would depend on the order of its blocks, and shows that only late in the grid.
static void test_same_answer(void) {
    static const char *const cases[][2] = {
        {"float_sum", "^0\n100\n200\n"},
        {"late_race", "race in y\\[51200\\].*block 900.*block 200"},
        {"late_reader", "race in z\\[25856\\].*block 801.*block 101"},
        {"late_fault", "fault at line \\d+, block 299"},
        {"late_tickets", "^1000 blocks"},
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        bool debug = i % 2;
        g_autofree char *in_order = outcome(cases[i / 2][0], debug, "avx2", 1);
        g_autofree char *spread = outcome(cases[i / 2][0], debug, debug ? "" : "portable", 4);
        g_assert_cmpstr(spread, ==, in_order);
        if (debug && !g_regex_match_simple(cases[i / 2][1], spread, 0, 0))
            g_assert_cmpstr(spread, ==, cases[i / 2][1]);
    }
}

static void test_dry(void) {
    g_autoptr(Rig) rig = rig_new(costs_ptx(false), INTS, NULL);
    g_autofree char *before = describe_memory(rig);
    SimLaunch launch = LARGE;
    launch.dry = true;
    static const char *const kernels[] = {"late_race", "late_reader", "float_sum", "late_fault"};
    for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++)
        sim_report_free(rig_launch(rig, kernels[i], launch));
    g_autofree char *after = describe_memory(rig);
    g_assert_cmpstr(after, ==, before);
}

static void test_promised_zeros(void) {
    g_autofree int *y = g_new0(int, INTS);
    g_autoptr(Rig) rig = rig_new(costs_ptx(false), INTS, NULL);
    uint64_t bytes = INTS * sizeof *y;
    uint64_t address = rig->buffers[1] = sim_memory_adopt(rig->memory, y, bytes, "y", sizeof *y);
    sim_memory_promise_zeros(rig->memory, address);
    SimLaunch launch = LARGE;
    launch.dry = true;
    sim_report_free(rig_launch(rig, "late_race", launch));
    for (int i = 0; i < INTS; i++) g_assert_cmpint(y[i], ==, 0);
    g_assert_cmpuint(sim_memory_unwritten(rig->memory, address, bytes, NULL), ==, bytes);

    // The promise ends with the first write.
    y[0] = -1;
    sim_memory_mark(rig->memory, address, sizeof *y, true);
    sim_report_free(rig_launch(rig, "late_race", launch));
    g_assert_cmpint(y[0], ==, -1);
    sim_report_free(rig_launch(rig, "late_race", LARGE));
    g_assert_cmpint(y[0], ==, 28);
}

static bool cancel_soon(void *asked) {
    return ++*(int *)asked > 3;
}

static SimFaultKind fault_of(Rig *rig, const char *name, SimLaunch launch) {
    g_autoptr(SimReport) report = rig_launch(rig, name, launch);
    return report->fault.kind;
}

static void test_limits(void) {
    g_autoptr(Rig) rig = rig_new(costs_ptx(false), INTS, NULL);
    int asked = 0;
    SimLaunch limited = LARGE, cancelled = LARGE, quiet = LARGE, waiting = {{3, 1, 1}, {32, 1, 1}};
    limited.max_instructions = 150000;
    waiting.max_block_instructions = 400000;
    cancelled.cancelled = cancel_soon;
    cancelled.data = &asked;
    quiet.max_output_bytes = 7;
    g_assert_cmpint(fault_of(rig, "late_race", limited), ==, SIM_FAULT_LIMIT);
    g_assert_cmpint(fault_of(rig, "forever", cancelled), ==, SIM_FAULT_CANCELLED);
    rig_reset(rig);
    g_assert_cmpint(fault_of(rig, "waits_in_vain", waiting), ==, SIM_FAULT_ENDLESS);
    g_assert_cmpint(fault_of(rig, "ragged", (SimLaunch){{1, 1, 1}, {33, 32, 1}}), ==,
                    SIM_FAULT_LAUNCH);
    g_assert_cmpint(fault_of(rig, "ragged", (SimLaunch){{0, 1, 1}, {32, 1, 1}}), ==,
                    SIM_FAULT_LAUNCH);
    g_autoptr(SimReport) report = rig_launch(rig, "float_sum", quiet);
    g_assert_cmpstr(report->output, ==, "0\n100\n2");
    g_assert_true(report->output_cut);
}

static void test_variables(void) {
    g_autoptr(Rig) rig = rig_new(costs_ptx(false), 4, NULL);
    SimModule *optimised = rig->module;
    SimLaunch one = {{1, 1, 1}, {1, 1, 1}};
    sim_memory_write(rig->memory, sim_module_variable(optimised, "scale")->address, &(int){10}, 4);
    sim_report_free(rig_launch(rig, "variables", one));
    rig->module = sim_module_new(rig->memory, costs_ptx(true),
                                 &(SimModuleOptions){.variables_of = optimised}, NULL);
    sim_report_free(rig_launch(rig, "variables", one));
    sim_module_free(rig->module);
    rig->module = optimised;
    g_assert_cmpint(rig_data(rig, 1)[0], ==, 70);

    int counter;
    sim_module_reset(optimised);
    sim_memory_read(rig->memory, sim_module_variable(optimised, "counter")->address, &counter, 4);
    g_assert_cmpint(counter, ==, 5);
}

static void test_memory(void) {
    g_autoptr(Rig) rig = rig_new(costs_ptx(false), 64, NULL);
    SimMemory *memory = rig->memory;
    uint64_t y = rig->buffers[1], z = rig->buffers[2], first;
    g_assert_false(sim_memory_set(memory, y + 250, 0, 7));
    g_assert_true(sim_memory_set(memory, y + 3, 1, 100) &&
                  sim_memory_copy(memory, z + 1, y + 3, 110));
    g_assert_cmpuint(sim_memory_unwritten(memory, z, 256, &first), ==, 10);
    g_assert_cmpuint(first, ==, 101);

    int pinned[64] = {0};
    g_assert_true(sim_memory_map(memory, pinned, sizeof pinned, "pinned", 4));
    g_assert_false(sim_memory_map(memory, pinned + 9, 4, "again", 4));
    rig->buffers[1] = (uintptr_t)pinned;
    SimLaunch launch = {{1, 1, 1}, {65, 1, 1}};
    g_autoptr(SimReport) past = rig_launch(rig, "side_by_side", launch);
    g_assert_true(pinned[63] == 63 && past->hazard_count == 2 && past->hazards[1].index == 64);

    g_assert_true(sim_memory_release(memory, rig->buffers[0]));
    g_assert_false(sim_memory_release(memory, rig->buffers[0]));
    g_autoptr(SimReport) freed = rig_launch(rig, "side_by_side", launch);
    g_assert_true(freed->hazards[0].freed && freed->hazards[0].highest_index == 64);
}

static void test_unreadable(void) {
    static const char *const cases[][2] = {
        {"", "PTX line 1: expected '.version', but the text ends"},
        {".version 8.0\n\n.entry k() {\nret;", "PTX line 3: this '{' is never closed"},
        {".version 8.0\n.global .u32 a[1] = {1, 2};", "PTX line 2: there are too many values"},
        {".version 8.0\n.entry k() {\nmov.u32 ] ;\n}", "PTX line 3: expected a number, not ']'"},
        {".version 8.0\n.entry k() {\n\nfoo.bar;\n}",
         "PTX line 4: the simulator does not know the instruction foo.bar"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Rig) rig = rig_new(cases[i][0], 1, &error);
        if (rig) sim_module_check(rig->module, &error);
        g_assert_cmpstr(error ? error->message : NULL, ==, cases[i][1]);
    }
}

void add_launch_tests(void) {
    g_test_add_func("/sim/launch/same-answer", test_same_answer);
    g_test_add_func("/sim/launch/dry", test_dry);
    g_test_add_func("/sim/launch/promised-zeros", test_promised_zeros);
    g_test_add_func("/sim/launch/limits", test_limits);
    g_test_add_func("/sim/launch/variables", test_variables);
    g_test_add_func("/sim/launch/memory", test_memory);
    g_test_add_func("/sim/launch/unreadable", test_unreadable);
}
