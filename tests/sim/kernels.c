// The kernels in kernels/ say what the simulator must find in them, and it must find nothing else.
//
// A comment after a kernel's opening brace may give grid=, block=, shared=, cooperative,
// instructions= (a block's limit), prints=, then= (what z[0] holds afterwards), and the first
// hazard's array=, index= and cause=. A line that ends with `// <- race` must be one of a race's
// two lines, and likewise for each hazard and fault. Each kernel is searched as a debug build and
// again optimised, unless it says `debug-only` because the optimiser removes the evidence. A sound
// one checks its own results with assert, and is also run with counts in place of hazards.
#include "tests.h"

enum { INTS = 4096, BLOCK_INSTRUCTIONS = 600 * 1000 };

static const char *const fault_ids[] = {
    [SIM_FAULT_UNSUPPORTED] = "unsupported",
    [SIM_FAULT_ADDRESS] = "address",
    [SIM_FAULT_MISALIGNED] = "misaligned",
    [SIM_FAULT_ASSERT] = "assert",
    [SIM_FAULT_TRAP] = "trap",
    [SIM_FAULT_STACK] = "stack",
    [SIM_FAULT_DEADLOCK] = "deadlock",
    [SIM_FAULT_ENDLESS] = "endless",
    [SIM_FAULT_CANCELLED] = NULL,
};

static const char *const race_cause_names[] = {
    [RACE_CAUSE_UNKNOWN] = "unknown",         [RACE_BLOCK_ATOMIC] = "block-atomic",
    [RACE_READ_ONLY_LOAD] = "read-only-load", [RACE_AT_LOCK] = "at-lock",
    [RACE_AFTER_SIGNAL] = "after-signal",     [RACE_ABSENT_LANE] = "absent-lane",
    [RACE_OUTSIDE_MASK] = "outside-mask",     [RACE_SAME_RESULT] = "same-result",
    [RACE_EQUAL_VALUES] = "equal-values",     [RACE_UNCHANGED] = "unchanged",
    [RACE_LOADED_FIRST] = "loaded-first",     [RACE_GUARDS_STORE] = "guards-store",
    [RACE_GUARDS_ATOMIC] = "guards-atomic",   [RACE_SAME_VALUE] = "same-value",
};

// NULL if the comment lacks it.
static char *setting(const char *line, const char *name) {
    const char *start = strstr(line, name);
    return start ? g_strndup(start + strlen(name), strcspn(start + strlen(name), " ")) : NULL;
}

static uint32_t number(const char *line, const char *name, uint32_t otherwise) {
    g_autofree char *text = setting(line, name);
    return text ? (uint32_t)g_ascii_strtoll(text, NULL, 10) : otherwise;
}

static void add_mark(GHashTable *marks, const char *id, int line) {
    if (line) g_hash_table_add(marks, g_strdup_printf("%s at line %d", id ? id : "fault", line));
}

static char *list_marks(GHashTable *marks) {
    g_autoptr(GList) all = g_list_sort(g_hash_table_get_keys(marks), (GCompareFunc)strcmp);
    GString *text = g_string_new("");
    for (GList *each = all; each; each = each->next)
        g_string_append_printf(text, "%s; ", (char *)each->data);
    return g_string_free(text, false);
}

static char *wanted_marks(char **lines, int first) {
    g_autoptr(GHashTable) marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = first + 1; lines[i] && !g_str_has_prefix(lines[i], "__global__"); i++) {
        const char *arrow = strstr(lines[i], "// <- ");
        g_auto(GStrv) ids = g_strsplit(arrow ? arrow + strlen("// <- ") : "", " ", 0);
        for (char **id = ids; *id; id++) add_mark(marks, *id, i + 1);
    }
    return list_marks(marks);
}

static char *found_marks(const SimReport *report) {
    g_autoptr(GHashTable) marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const SimFault *fault = &report->fault;
    if (fault->kind) add_mark(marks, fault_ids[fault->kind], MAX(fault->place.line, 1));
    for (unsigned i = 0; i < report->hazard_count; i++) {
        const SimHazard *hazard = &report->hazards[i];
        add_mark(marks, sim_hazard_id(hazard->kind), MAX(hazard->at.place.line, 1));
        if (hazard->kind != SIM_UNINITIALISED)
            add_mark(marks, sim_hazard_id(hazard->kind), hazard->other.place.line);
    }
    return list_marks(marks);
}

static void check_kernel(Rig *rig, const char *line, const char *wanted, bool hazards) {
    g_autofree char *name = g_strdelimit(setting(line, "void "), "(", '\0');
    g_autofree char *array = setting(line, "array="), *prints = setting(line, "prints=");
    bool debug = sim_module_is_debug(rig->module);
    rig_reset(rig);
    SimLaunch launch = {{number(line, "grid=", 1), 1, 1},
                        {number(line, "block=", 64), 1, 1},
                        number(line, "shared=", 0),
                        .cooperative = strstr(line, "cooperative"),
                        .hazards = hazards,
                        .counts = !hazards,
                        .max_block_instructions =
                            number(line, "instructions=", BLOCK_INSTRUCTIONS)};
    g_autoptr(SimReport) report = rig_launch(rig, name, launch);
    g_autofree char *found = found_marks(report), *all = rig_describe(report);
    bool right = g_str_equal(found, wanted) &&
                 (!prints || g_regex_match_simple(prints, report->output, 0, 0));
    if (right && array && debug) right = g_str_equal(report->hazards[0].array.name, array);
    if (right && debug && strstr(line, "index="))
        right = report->hazards[0].index == (int32_t)number(line, "index=", 0);
    g_autofree char *cause = setting(line, "cause=");
    if (right && cause) right = g_str_equal(race_cause_names[report->hazards[0].race_cause], cause);
    if (right && strstr(line, "then=")) right = *rig_data(rig, 2) == (int)number(line, "then=", 0);
    if (right) return;
    g_test_message("%s (%s): wanted '%s' but found '%s'\n%s", name, debug ? "debug" : "optimised",
                   wanted, found, hazards ? all : report->output);
    g_test_fail();
}

static void test_file(const void *name) {
    g_autofree char *path = g_strdup_printf("sim/kernels/%s.cu", (const char *)name);
    g_autofree char *source = rig_read(path);
    g_auto(GStrv) lines = g_strsplit(source, "\n", 0);
    for (int debug = 0; debug < 2; debug++) {
        g_autofree char *ptx = rig_compile(source, path, debug);
        g_autoptr(GError) error = NULL;
        g_autoptr(Rig) rig = rig_new(ptx, INTS, &error);
        g_assert_no_error(error);
        for (int i = 0; rig && lines[i]; i++) {
            if (!g_str_has_prefix(lines[i], "__global__")) continue;
            g_autofree char *wanted = wanted_marks(lines, i);
            if (debug || !strstr(lines[i], "debug-only")) check_kernel(rig, lines[i], wanted, true);
            if (!debug && !*wanted) check_kernel(rig, lines[i], wanted, false);
        }
    }
}

void add_kernel_tests(void) {
    static const char *const files[] = {"language", "warps",    "waiting", "races",    "unwritten",
                                        "bounds",   "barriers", "faults",  "ordering", "benign"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_strdup_printf("/sim/kernels/%s", files[i]);
        g_test_add_data_func(path, files[i], test_file);
    }
}
