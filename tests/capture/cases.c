// The programs in cases/, each against what its first line expects.
#include "support/cases.h"
#include "capture/results.h"

static void check_program(const char *name) {
    const char *path = in_source(text_of("tests/capture/cases/%s.cu", name));
    Outcome outcome = WARPWATCH("run", path, "--json");
    check_case(path, outcome);
    if (!outcome.status) g_assert_cmpstr(json_text(outcome.json, "result"), ==, "unchecked");
}

TEST_ON_BOTH("capture-cases", misleading_stopwatches_are_explained) {
    check_program("no-wait");
    check_program("first-launch");
    check_program("events-around-host");
}

TEST_ON_BOTH("capture-cases", ignored_errors_are_found) {
    check_program("refused-launch");
    check_program("count-for-bytes");
}

TEST_ON_BOTH("capture-cases", kernels_are_inspected_with_their_real_arguments) {
    check_program("branchy");
}

TEST_ON_BOTH("capture-cases", a_sound_program_draws_no_warning) {
    check_program("sound");
}
