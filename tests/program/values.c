// Indices, unwritten values and sums: what is said of each mistake, and that its cure works.
//
// Each case of tests/cases/values.cu starts at a line "//# title". In it:
//   //> LUA                a line of its program, which has `n`, `x` and `out(count, want, type)`
//   //! VERDICT ID PATTERN on a line that a finding must name; no other kind of hazard may appear
//   //= FROM => TO         the cure that the finding gives, after which the result must be right
// A case with no mark is sound as it stands.
#include "explain/findings/findings.h"
#include "explain/verdict.h"
#include "model/inspection/stored.h"
#include "support/support.h"

static const char script[] =
    "return { kernel_file = 'k.cu', host = false, program = function(gpu)\n"
    "  local n = 1024\n"
    "  local x = gpu.input('x', 'int', n, { fill = 'i + 1' })\n"
    "  local function out(count, want, type)\n"
    "    return gpu.output('y', type or 'int', count, { want = want })\n"
    "  end\n"
    "%s"
    "end }\n";

static Run *run_case(Dispatcher *dispatcher, const char *source) {
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    g_autoptr(GString) program = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "//> ")) g_string_append_printf(program, "%s\n", *line + 3);
    }
    write_file("k.cu", source);
    write_file("k.lua", text_of(script, program->str));
    g_autoptr(GError) error = NULL;
    g_autoptr(Experiment) experiment = experiment_open("k.lua", NULL, &error);
    g_assert_no_error(error);
    Run *run = dispatcher_run(dispatcher, experiment, experiment->defaults, SOURCE_CPU,
                              GOAL_MEASURE | GOAL_INSPECT);
    g_assert_no_error(run->error);
    return run;
}

// The verdict, and then a line for each hazard on screen: its id, its line's text and its words.
static const char *tell(const Run *run, const char *source) {
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    g_autoptr(GArray) findings = findings_of(run);
    const char *told = result_name(verdict_of(run));
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        if (finding->minor || stored_choice(hazard_names, finding->kind->id) < 0) continue;
        bool is_marked = finding->line > 0 && says(lines[finding->line - 1], "//! ");
        told = text_of("%s\n%s %s %s", told, finding->kind->id, is_marked ? "here" : "elsewhere",
                       finding->text);
    }
    return told;
}

static void expect(Dispatcher *dispatcher, const char *title, const char *source,
                   const char *pattern) {
    g_autoptr(Run) run = run_case(dispatcher, source);
    const char *told = tell(run, source);
    bool holds = says(told, pattern);
    g_test_message("%s %s: %s", holds ? "right:" : "WRONG:", title, told);
    if (!holds) g_test_fail();
}

static const char *cured(const char *source) {
    g_auto(GStrv) parts = g_strsplit(source, "//= ", -1);
    const char *text = parts[0];
    for (char **cure = parts + 1; *cure; cure++)
        text = replace(text, capture(*cure, "^(.*?) => "), capture(*cure, " => (.*)"));
    return keep(g_strdup(text));
}

static void try_case(Dispatcher *dispatcher, const char *title, const char *source) {
    const char *mark = capture(source, "//! (.*)");
    if (!mark) {
        expect(dispatcher, title, source, "\\Aok\\z");
        return;
    }
    g_auto(GStrv) words = g_strsplit(mark, " ", 3);
    expect(dispatcher, title, source,
           text_of("\\A%s(?=(\\n.*)*\\n%s here .*%s)(\\n%s .*)+\\z", words[0], words[1], words[2],
                   words[1]));
    if (says(source, "//= ")) expect(dispatcher, "cured", cured(source), "\\Aok\\z");
}

TEST("values", each_mistake_is_named_and_cured_and_no_sound_twin_is_accused) {
    if (!need_worker()) return;
    g_autoptr(Dispatcher) dispatcher = dispatcher_new(
        (DispatcherOptions){.worker = in_build("warpwatch-worker"), .device = -1, .timeout_s = 60});
    g_auto(GStrv) cases = g_strsplit(read_file(in_source("tests/cases/values.cu")), "\n//# ", -1);
    g_assert_cmpuint(g_strv_length(cases), >, 20);
    for (char **each = cases + 1; *each; each++) {
        g_auto(GStrv) parts = g_strsplit(*each, "\n", 2);
        try_case(dispatcher, parts[0], parts[1]);
    }
}
