// A program's own check as its verdict.
#include "capture/results.h"
#include "support/screen.h"

#include "base/bounds.h"
#include "model/expected_output.h"

static void assert_verdict(Outcome outcome, const char *result, const char *reason) {
    if (g_strcmp0(json_text(outcome.json, "result"), result) != 0)
        g_error("the result should be %s:\n%s", result, outcome.all);
    assert_says(json_text(outcome.json, "reason"), reason);
    g_assert_cmpint(outcome.status, ==, says(result, "wrong|failed"));
}

static Outcome run_checked(const char *pattern, const char *slip) {
    return WARPWATCH("run", sample_program("checked.cu"), "--json", "--expect", pattern, "--",
                     slip);
}

TEST_ON_BOTH("capture", a_programs_own_check_is_the_verdict) {
    assert_verdict(run_checked("^PASSED$", ""), "ok",
                   "output matches \"\\^PASSED\\$\". No hazards");
    assert_verdict(run_checked("PASSED", "factor"), "wrong", "last line is \"FAILED: 999 errors\"");
    assert_verdict(run_checked("PASSED", "factor,status"), "wrong", "does not match");
    assert_verdict(run_checked("PASSED", "status"), "failed", "status 1");
    assert_verdict(run_checked("PASSED", "race"), "wrong", "only by luck");
    assert_verdict(run_checked("PASSED", "factor,refused"), "failed", "refused");
    assert_verdict(run_checked("-O2|lab.cu", ""), "wrong", "does not match");
}

TEST("capture", an_output_of_incomplete_simulation_is_not_judged) {
    if (!need_worker()) return;
    assert_verdict(run_checked("PASSED", "lacking"), "unchecked", "did not run in full");
    assert_verdict(run_checked("PASSED", "factor,lacking"), "unchecked", "did not run in full");
}

static const char *script_that_expects(const char *value) {
    return write_file("lab.lua", text_of("return {\n  main = \"%s\",\n  prints = %s,\n}\n",
                                         sample_program("checked.cu"), value));
}

TEST("capture", a_script_says_what_its_program_prints) {
    if (!need_worker()) return;
    const char *script = script_that_expects("[[checked \\d+\\nPASSED]]");
    assert_verdict(WARPWATCH("run", script, "--json"), "ok", "matches");
    assert_verdict(WARPWATCH("run", script, "--json", "--via", "env", "--worker",
                             in_build("warpwatch-worker"), "--", "factor"),
                   "wrong", "FAILED");
    assert_verdict(WARPWATCH("run", script, "--json", "--expect=FAILED", "--", "factor"), "ok",
                   "FAILED");
    g_autoptr(Screen) screen = EXPLORE(script, "--expect", "^PASSED");
    screen_wait(screen, "✓ The output matches \"\\^PASSED\"");
    g_assert_cmpint(screen_end(screen, "q"), ==, 0);
}

TEST("capture", a_bad_pattern_is_refused_at_its_line) {
    assert_outcome(run_checked("PASSED (", ""), 2,
                   "--expect takes a regular.*is not one \\(missing");
    assert_outcome(run_checked("", ""), 2, "--expect is empty");
    assert_outcome(WARPWATCH("run", script_that_expects("'[a'")), 2, "lab.lua:3: prints takes");
    assert_outcome(WARPWATCH("run", script_that_expects("4")), 2, "lab.lua:3: prints must be");
    const char *plain = write_file("plain.lua", small_script);
    assert_outcome(WARPWATCH("run", plain, "--expect", "x"), 2, "--expect .* has no main");
    write_file("plain.lua", replace(small_script, "return {", "return { prints = 'x',"));
    assert_outcome(WARPWATCH("run", plain), 2, "prints is for a whole program");
}

TEST("capture", a_search_that_cannot_be_finished_gives_no_verdict) {
    g_autoptr(GRegex) pattern = expected_output_compile("^(a+)+$", NULL);
    g_assert_cmpint(expected_output_match(pattern, "b\naa\r\n"), ==, OUTPUT_MATCHES);
    g_assert_cmpint(expected_output_match(pattern, text_of("%sb", keep(g_strnfill(60, 'a')))), ==,
                    OUTPUT_SEARCH_FAILED);
    const char *cut = keep(g_strnfill(LIMIT_PROGRAM_OUTPUT_BYTES + 1, 'b'));
    g_assert_cmpint(expected_output_match(pattern, cut), ==, OUTPUT_TOO_LONG);
}
