// What courses write, as nvcc compiles it: every kernel in libraries/ must pass its own asserts and
// raise no alarm, in both builds. Where there is a GPU it runs them too, which proves the asserts.
#include "driver.h"
#include "groups.h"
#include "spellings.h"

enum { SCRATCH_BYTES = 4096 * 4, BLOCKS = 2, THREADS = 64, ARCHITECTURE = 90 };

// NULL, with the test skipped, without nvcc.
static char *compile(const char *name, bool is_debug) {
    const char *named = g_getenv("WARPWATCH_TEST_NVCC");
    g_autofree char *nvcc = g_find_program_in_path(named ? named : "nvcc");
    if (!nvcc) {
        g_test_skip("there is no nvcc");
        return NULL;
    }
    g_autofree char *file = g_strdup_printf("libraries/%s.cu", name);
    g_autofree char *path = values_path(file);
    const char *command[] = {
        nvcc, "-std=c++17", "-arch=compute_90", is_debug ? "-G" : "-lineinfo", "-ptx", "-o", "-",
        path, NULL};
    char *ptx = NULL;
    int status = -1;
    g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_DEFAULT, NULL, NULL, &ptx, NULL, &status,
                 NULL);
    g_assert_cmpint(status, ==, 0);
    return ptx;
}

static void check_report(const SimKernel *kernel, const SimReport *report) {
    if (report->fault.kind)
        g_test_message("%s, line %d: %s\n%s", kernel->name, report->fault.place.line,
                       report->fault.message, report->output);
    for (unsigned i = 0; i < report->hazard_count; i++) {
        const SimHazard *hazard = &report->hazards[i];
        g_test_message("%s, lines %d and %d: %s of '%s'", kernel->name, hazard->at.place.line,
                       hazard->other.place.line, sim_hazard_id(hazard->kind), hazard->array.name);
    }
    if (report->fault.kind || report->hazard_count) g_test_fail();
}

static void check_build(const char *name, bool is_debug) {
    g_autofree char *ptx = compile(name, is_debug);
    if (!ptx) return;
    g_autoptr(TestDriver) driver = driver_new();
    g_autoptr(GError) error = NULL;
    SimMemory *memory = sim_memory_new();
    SimModule *module = sim_module_new(memory, ptx, NULL, &error);
    g_assert_no_error(error);
    g_assert_nonnull(sim_module_kernel_at(module, 0));
    const SimKernel *kernel;
    for (unsigned i = 0; (kernel = sim_module_kernel_at(module, i)); i++) {
        if (kernel->parameter_count != 1) continue; // CUB brings an empty kernel of its own.
        uint64_t scratch = sim_memory_allocate(memory, SCRATCH_BYTES, "scratch", 4);
        sim_memory_set(memory, scratch, 0, SCRATCH_BYTES);
        const void *arguments[] = {&scratch};
        SimLaunch launch = {{BLOCKS, 1, 1},
                            {THREADS, 1, 1},
                            .arguments = arguments,
                            .cooperative = true,
                            .hazards = is_debug,
                            .counts = !is_debug,
                            .max_instructions = 20000000};
        g_autoptr(SimReport) report = sim_launch(module, kernel, &launch);
        check_report(kernel, report);
        if (!driver || is_debug || driver_architecture(driver) < ARCHITECTURE) continue;
        g_test_message("%s runs on the GPU", kernel->name);
        scratch = driver_upload(driver, NULL, SCRATCH_BYTES);
        driver_run(driver, ptx, kernel->name, &launch);
    }
    sim_module_free(module);
    sim_memory_free(memory);
}

static void test_library(gconstpointer name) {
    check_build(name, false);
    check_build(name, true);
}

void libraries_add_tests(void) {
    static const char *const names[] = {"builtins", "cub", "groups", "halves", "maths", "standard"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_strconcat("/libraries/", names[i], NULL);
        g_test_add_data_func(path, names[i], test_library);
    }
}
