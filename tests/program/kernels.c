// What the simulator finds in small kernels, and what it must not.
//
// tests/cases/{hazards,costs}.cu hold many kernels called k. Each starts at a line "//# title",
// which may end in "| " and its launch in Lua. "//! id pattern" marks a line that a finding must
// name, and no other kind of finding about a kernel may appear.
#include "explain/findings/findings.h"
#include "explain/verdict.h"
#include "support/support.h"

#include <string.h>

static const char *const kernel_findings[] = {"race",
                                              "uninitialised",
                                              "out-of-bounds",
                                              "divergent-barrier",
                                              "warp-in-step",
                                              "uncoalesced",
                                              "bank-conflicts",
                                              "divergence",
                                              "atomic-contention",
                                              "local-memory",
                                              "uninspected",
                                              NULL};

static const char script[] =
    "return { kernel_file = 'k.cu', host = false, program = function(gpu)\n"
    "  local n = 4096\n"
    "  local x = gpu.input('x', 'int', n)\n"
    "  local y = gpu.output('y', 'int', n, { fill = 0 })\n"
    "  %s\n"
    "end }\n";

static bool is_found(const GArray *findings, const char *id, int line, const char *pattern) {
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        bool there = finding->line == line || finding->other_line == line;
        if (g_str_equal(finding->kind->id, id) && there && says(finding->text, pattern))
            return true;
    }
    return false;
}

static bool has_what_is_marked(const GArray *findings, const char *source) {
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    for (int line = 0; lines[line]; line++) {
        g_auto(GStrv) marks = g_strsplit(lines[line], " //! ", -1);
        for (int i = 1; marks[0] && marks[i]; i++) {
            g_auto(GStrv) words = g_strsplit(marks[i], " ", 2);
            if (!is_found(findings, words[0], line + 1, words[1])) return false;
        }
    }
    return true;
}

static void try_kernel(Dispatcher *dispatcher, const char *heading, const char *source,
                       bool minds_costs) {
    const char *launch = strstr(heading, " | ");
    write_file("k.cu", source);
    write_file("k.lua",
               text_of(script, launch ? launch + strlen(" | ")
                                      : "gpu.launch('k', { grid = 16, block = 256 }, x, y, n)"));
    g_autoptr(GError) error = NULL;
    g_autoptr(Experiment) experiment = experiment_open("k.lua", NULL, &error);
    g_assert_no_error(error);
    g_autoptr(Run) run =
        dispatcher_run(dispatcher, experiment, experiment->defaults, SOURCE_CPU, GOAL_INSPECT);
    g_assert_no_error(run->error);
    g_assert_nonnull(run->inspection);
    g_autoptr(GArray) findings = findings_of(run);
    g_autoptr(GString) told = g_string_new(NULL);
    bool as_marked = has_what_is_marked(findings, source);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        bool is_cost = finding->kind->tier == TIER_SPEED;
        if (!g_strv_contains(kernel_findings, finding->kind->id) || (is_cost && !minds_costs))
            continue;
        g_string_append_printf(told, "\n  %s: %s", finding->kind->id, finding->text);
        as_marked &= strstr(source, text_of("//! %s ", finding->kind->id)) != NULL;
    }
    if (says(source, "//! (race|uninitialised|out-of-bounds)"))
        as_marked &= verdict_of(run) > RESULT_UNCHECKED;
    g_test_message("%s %.*s%s", as_marked ? "right:" : "WRONG:", (int)strcspn(heading, "|"),
                   heading, told->str);
    if (!as_marked) g_test_fail();
}

static void try_file(const char *path, bool minds_costs) {
    if (!need_worker()) return;
    g_autoptr(Dispatcher) dispatcher = dispatcher_new(
        (DispatcherOptions){.worker = in_build("warpwatch-worker"), .device = -1, .timeout_s = 60});
    g_auto(GStrv) sections = g_strsplit(read_file(in_source(path)), "\n//# ", -1);
    g_assert_cmpuint(g_strv_length(sections), >, 20);
    for (char **section = sections + 1; *section; section++) {
        g_auto(GStrv) parts = g_strsplit(*section, "\n", 2);
        try_kernel(dispatcher, parts[0], parts[1], minds_costs);
    }
}

TEST("kernels", each_hazard_is_named_and_no_sound_kernel_is_accused) {
    try_file("tests/cases/hazards.cu", false);
}

TEST("kernels", each_slow_line_gets_its_cure_and_no_innocent_one_does) {
    try_file("tests/cases/costs.cu", true);
}
