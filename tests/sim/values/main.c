#include "groups.h"

#include <glib.h>

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    arithmetic_add_tests();
    digests_add_tests();
    textures_add_tests();
    merging_add_tests();
    libraries_add_tests();
    return g_test_run();
}
