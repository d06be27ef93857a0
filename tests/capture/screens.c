// A program in the explorer.
#include "capture/results.h"
#include "support/screen.h"

TEST("capture-building", an_edited_kernel_is_inspected_before_nvcc_has_ended) {
    if (!need_worker()) return;
    const char *program = read_file(in_source("tests/capture/cases/no-wait.cu"));
    const char *slip = "float v = 0;\n__shared__ int mark[1]; int at = 1; mark[at] = 0;";
    g_autoptr(Screen) screen = EXPLORE(write_file("lab.cu", program));
    screen_wait(screen, "Line 17 would read(?s:.*)" SETTLED);
    g_assert_true(text_overwrite("lab.cu", replace(program, "float v = 0;", slip)));
    screen_wait(screen, "Line 7 writes mark out of bounds(?s:.*)building with nvcc");
    screen_wait(screen, "^ host +█(?s:.*)Line 7 writes mark(?s:.*)" SETTLED);
    screen_press(screen, "\t\t\t", "18 └ +auto stop");
    screen_press(screen, "\t", "climb +\\d+ instructions");
    g_assert_cmpint(screen_end(screen, "q"), ==, 0);
    assert_no_process_is_left();
}
