// Each cure for a race or a barrier is applied, and must give the right answer and no hazard.
//
// tests/cases/cures.cu holds many kernels called k. Each starts at a line "//# title", which may
// end in "| " and its launch in Lua. "//= " gives the right y[i], and "//? " a pattern for the
// first hazard's words. Each "//> old => new" is an edit that follows them. With no such edit,
// barriers are put at the very lines that the words name.
#include "explain/hazard_words.h"
#include "explain/verdict.h"
#include "support/support.h"

#include <string.h>

static const char script[] =
    "return { kernel_file = 'k.cu', host = false, program = function(gpu)\n"
    "  local n = 4096\n"
    "  local x = gpu.input('x', 'int', n, { fill = 'i * 7 %% 1000' })\n"
    "  local y = gpu.output('y', 'int', n, { fill = 0, want = '%s' })\n"
    "  %s\n"
    "end }\n";

static Run *run_kernel(Dispatcher *dispatcher, const char *source, const char *want,
                       const char *launch) {
    write_file("k.cu", source);
    write_file("k.lua", text_of(script, want, launch));
    g_autoptr(GError) error = NULL;
    g_autoptr(Experiment) experiment = experiment_open("k.lua", NULL, &error);
    g_assert_no_error(error);
    Run *run =
        dispatcher_run(dispatcher, experiment, experiment->defaults, SOURCE_CPU, GOAL_INSPECT);
    g_assert_no_error(run->error);
    g_assert_nonnull(run->inspection);
    return run;
}

static const char *with_barriers(const char *source, const char *words) {
    g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
    GString *cured = g_string_new(NULL);
    for (int number = 1; lines[number - 1]; number++) {
        bool before = says(words, text_of("before line %d\\b", number));
        bool after = says(words, text_of("(after line|between lines) %d\\b", number));
        g_string_append_printf(cured, "%s%s%s\n", before ? "__syncthreads();" : "",
                               lines[number - 1], after ? "__syncthreads();" : "");
    }
    return keep(g_string_free(cured, false));
}

static const char *with_edits(const char *text, const char *marks) {
    g_auto(GStrv) edits = g_strsplit(marks, "\n//> ", -1);
    for (char **edit = edits + 1; *edit; edit++) {
        const char *old = capture(*edit, "^(.*?) =>");
        g_auto(GStrv) around = g_strsplit(text, old, -1);
        text = keep(g_strjoinv(capture(*edit, "=> ?(.*)"), around));
    }
    return text;
}

static void try_cure(Dispatcher *dispatcher, const char *section) {
    const char *marks = capture(section, "^(.*(?:\n//[=?>].*)*)");
    const char *source = section + strlen(marks) + 1, *title = capture(marks, "^([^|\n]*)");
    const char *want = capture(marks, "\n//= (.*)"), *launch = capture(marks, "\\A.*? \\| (.*)");
    if (!launch) launch = "gpu.launch('k', { grid = 16, block = 256 }, x, y, n)";

    g_autoptr(Run) broken = run_kernel(dispatcher, source, want, launch);
    const Inspection *found = broken->inspection;
    const char *words =
        found->hazard_count ? keep(hazard_explain(found, found->hazards, HOST_IS_SCRIPT)) : "";
    g_test_message("%s: %s", title, words);
    if (!says(words, capture(marks, "\n//\\? (.*)"))) {
        g_test_fail_printf("%s: the cure is another", title);
        return;
    }
    source = strstr(marks, "//> ") ? with_edits(source, marks) : with_barriers(source, words);
    g_autoptr(Run) cured = run_kernel(dispatcher, source, want, with_edits(launch, marks));
    if (verdict_of(cured) == RESULT_OK && cured->inspection->hazard_count == 0) return;
    g_test_message("%s is not cured by:\n%s", title, source);
    g_test_fail();
}

TEST("cures", each_race_and_barrier_is_mended_as_its_finding_says) {
    if (!need_worker()) return;
    g_autoptr(Dispatcher) dispatcher = dispatcher_new(
        (DispatcherOptions){.worker = in_build("warpwatch-worker"), .device = -1, .timeout_s = 60});
    g_auto(GStrv) sections = g_strsplit(read_file(in_source("tests/cases/cures.cu")), "\n//# ", -1);
    g_assert_cmpuint(g_strv_length(sections), >, 20);
    for (char **section = sections + 1; *section; section++) try_cure(dispatcher, *section);
}
