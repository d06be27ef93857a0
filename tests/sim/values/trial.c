#include "trial.h"

#include "sim/values/formats.h"

enum { USUAL_CASES = 2048, RAMP_LENGTH = 32768, H100 = 90, MOST_SHOWN = 3 };

static unsigned number_from(const char *variable, unsigned usual) {
    const char *text = g_getenv(variable);
    return text ? (unsigned)g_ascii_strtoull(text, NULL, 10) : usual;
}

static uint64_t place(SimMemory *memory, const void *from, size_t bytes, const char *name) {
    uint64_t address = sim_memory_allocate(memory, bytes, name, 0);
    g_assert_true(sim_memory_write(memory, address, from, bytes));
    return address;
}

static void fill_ramp(uint16_t ramp[RAMP_LENGTH]) {
    for (unsigned i = 0; i < RAMP_LENGTH; i++) ramp[i] = (uint16_t)i;
}

SpellingTrial *trial_new(unsigned cases) {
    SpellingTrial *trial = g_new0(SpellingTrial, 1);
    trial->cases =
        cases ? cases : number_from("WARPWATCH_TEST_CASES", USUAL_CASES) / SIM_LANES * SIM_LANES;
    size_t bytes = operands_bytes(trial->cases);
    trial->operand_values = g_malloc0(bytes);
    if (!cases)
        operands_draw(trial->operand_values, trial->cases, number_from("WARPWATCH_TEST_SEED", 1));
    trial->memory = sim_memory_new();
    trial->operands.simulated = place(trial->memory, trial->operand_values, bytes, "operands");
    uint16_t ramp[RAMP_LENGTH];
    fill_ramp(ramp);
    trial->ramp.simulated = place(trial->memory, ramp, sizeof ramp, "ramp");
    return trial;
}

void trial_free(SpellingTrial *trial) {
    bool was_open = trial->driver || trial->answers;
    if (was_open && !trial->spellings && !g_test_failed())
        g_test_skip("there are no answers for this card");
    if (trial->compared)
        g_test_message("Compared %" G_GUINT64_FORMAT " results of %u spellings with %s.",
                       trial->compared, trial->spellings,
                       trial->driver ? "a GPU" : "a GPU's saved answers");
    if (trial->driver) driver_free(trial->driver);
    sim_memory_free(trial->memory);
    g_free(trial->operand_values);
    g_free(trial);
}

bool trial_open_gpu(SpellingTrial *trial) {
    trial->answers = g_getenv("WARPWATCH_TEST_ANSWERS");
    trial->driver = driver_new();
    if (!trial->driver) {
        if (!trial->answers) g_test_skip("there is no GPU");
        return trial->answers != NULL;
    }
    uint16_t ramp[RAMP_LENGTH];
    fill_ramp(ramp);
    trial->ramp.real = driver_upload(trial->driver, ramp, sizeof ramp);
    trial->operands.real =
        driver_upload(trial->driver, trial->operand_values, operands_bytes(trial->cases));
    return true;
}

Twin trial_texture(SpellingTrial *trial, const SimTexture *shape, const void *texels,
                   bool is_surface) {
    SimTexture placed = *shape;
    size_t bytes = shape->pitch_bytes * MAX(shape->height, 1) * MAX(shape->depth, 1);
    placed.address = place(trial->memory, texels, bytes, "texels");
    // A row's kernel copies this much of its third argument to shared memory.
    uint64_t holder[128] = {sim_texture_create(trial->memory, &placed)};
    Twin twin = {place(trial->memory, holder, sizeof holder, "handle")};
    if (!trial->driver) return twin;
    holder[0] = driver_texture(trial->driver, shape, texels, is_surface);
    twin.real = driver_upload(trial->driver, holder, sizeof holder);
    return twin;
}

static size_t result_bytes(const SpellingTrial *trial, const SpellingRow *row) {
    return sizeof(uint64_t) * trial->cases * MAX(row->results->len, 1);
}

static SimLaunch launch_of(const SpellingTrial *trial, const void *const *arguments) {
    return (SimLaunch){{trial->cases / SIM_LANES, 1, 1},
                       {SIM_LANES, 1, 1},
                       .arguments = arguments,
                       .counts = true,
                       .threads = 1};
}

uint64_t *trial_simulate(SpellingTrial *trial, const SpellingRow *row, uint64_t third_argument) {
    g_autoptr(GError) error = NULL;
    SimModule *module = sim_module_new(trial->memory, row->ptx, NULL, &error);
    g_assert_no_error(error);
    size_t bytes = result_bytes(trial, row);
    uint64_t address = sim_memory_allocate(trial->memory, bytes, "results", 0);
    const void *arguments[] = {&trial->operands.simulated, &address, &third_argument};
    SimLaunch launch = launch_of(trial, arguments);
    g_autoptr(SimReport) report = sim_launch(module, sim_module_kernel(module, "row"), &launch);
    trial->counts = report->counts;
    uint64_t *results = report->fault.kind ? NULL : g_malloc(bytes);
    if (results)
        sim_memory_read(trial->memory, address, results, bytes);
    else
        g_test_message("%s", report->fault.message);
    if (!results) g_test_fail();
    sim_memory_release(trial->memory, address);
    sim_module_free(module);
    return results;
}

uint64_t *trial_ask_gpu(SpellingTrial *trial, const SpellingRow *row, uint64_t third_argument,
                        const char *setting) {
    size_t bytes = result_bytes(trial, row);
    g_autofree char *key = g_strconcat(row->ptx, setting, NULL);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA1, key, -1);
    g_autofree char *path = g_build_filename(trial->answers ? trial->answers : "", name, NULL);
    char *results = NULL;
    if (!trial->driver) {
        size_t saved_bytes;
        if (g_file_get_contents(path, &results, &saved_bytes, NULL))
            g_assert_cmpuint(saved_bytes, ==, bytes);
        return (uint64_t *)results;
    }
    unsigned architecture = driver_architecture(trial->driver);
    if (architecture < row->architecture || (row->is_h100_only && architecture != H100))
        return NULL;
    uint64_t address = driver_upload(trial->driver, NULL, bytes);
    const void *arguments[] = {&trial->operands.real, &address, &third_argument};
    SimLaunch launch = launch_of(trial, arguments);
    driver_run(trial->driver, row->ptx, "row", &launch);
    results = g_malloc(bytes);
    driver_download(trial->driver, results, address, bytes);
    if (trial->answers)
        g_assert_true(g_file_set_contents_full(path, results, (gssize)bytes,
                                               G_FILE_SET_CONTENTS_NONE, 0644, NULL));
    return (uint64_t *)results;
}

static bool element_agrees(const SpellingRow *row, FloatFormat format, uint64_t ours,
                           uint64_t theirs) {
    if (ours == theirs) return true;
    if (format_is_nan(format, ours) || format_is_nan(format, theirs)) return false;
    // Numbers of one sign are as many steps apart as their bits.
    if ((double)(MAX(ours, theirs) - MIN(ours, theirs)) <= row->bound_ulps) return true;
    return row->bound_absolute > 0 &&
           fabs(format_value(format, ours) - format_value(format, theirs)) <= row->bound_absolute;
}

static bool agrees(const SpellingRow *row, const OperandKind *kind, uint64_t ours,
                   uint64_t theirs) {
    if (!kind->fraction_bits) return ours == theirs;
    FloatFormat format = {(int)(kind->element_bits - kind->fraction_bits - 1),
                          (int)kind->fraction_bits};
    uint64_t mask = UINT64_MAX >> (64 - kind->element_bits);
    for (unsigned at = 0; at < kind->bits; at += kind->element_bits)
        if (!element_agrees(row, format, ours >> at & mask, theirs >> at & mask)) return false;
    return true;
}

static void show_difference(const SpellingTrial *trial, const RowResult *result, unsigned index,
                            uint64_t ours, uint64_t theirs) {
    g_autoptr(GString) operands = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(result->operand_count, 4); i++)
        g_string_append_printf(operands, " %" G_GINT64_MODIFIER "x",
                               trial->operand_values[result->operand_offsets[i] + index]);
    g_test_message("   %s: simulator %" G_GINT64_MODIFIER "x, GPU %" G_GINT64_MODIFIER "x",
                   operands->str, ours, theirs);
}

void trial_compare(SpellingTrial *trial, const SpellingRow *row, Twin third_argument,
                   const char *setting) {
    g_autofree uint64_t *theirs = trial_ask_gpu(trial, row, third_argument.real, setting);
    g_autofree uint64_t *ours =
        theirs ? trial_simulate(trial, row, third_argument.simulated) : NULL;
    if (!ours) return;
    trial->spellings += row->spelling_count;
    trial->compared += (uint64_t)row->results->len * trial->cases;
    for (size_t k = 0; k < row->results->len; k++) {
        const RowResult *result = &g_array_index(row->results, RowResult, k);
        unsigned differing = 0;
        for (unsigned i = 0; i < trial->cases; i++) {
            size_t at = k * trial->cases + i;
            if (agrees(row, result->kind, ours[at], theirs[at])) continue;
            if (differing++ < MOST_SHOWN) show_difference(trial, result, i, ours[at], theirs[at]);
        }
        if (!differing) continue;
        g_test_message("%u differ, as above, in %s %s", differing, result->spelling, setting);
        g_test_fail();
    }
}
