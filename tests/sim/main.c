#include "tests.h"

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    add_kernel_tests();
    add_count_tests();
    add_launch_tests();
    add_footprint_tests();
    add_fuzz_tests();
    add_thread_tests();
    return g_test_run();
}
