#include "base/text.h"
#include "client/calibration.h"
#include "commands/commands.h"

#include <unistd.h>

static bool check_output(const char *path, GError **error) {
    if (!path || g_str_equal(path, "-"))
        return error_set(error, ERROR_INPUT, "calibrate needs a file to write: -o FILE.json");
    g_autofree char *folder = g_path_get_dirname(path);
    if (access(folder, W_OK) == 0 && !g_file_test(path, G_FILE_TEST_IS_DIR)) return true;
    return error_at(error, path, 0, "this file cannot be written");
}

int command_calibrate(const Options *options, GError **error) {
    if (!check_output(options->output, error)) return EXIT_TROUBLE;
    g_autofree char *text = calibration_measure(options_for_dispatcher(options, 0), error);
    if (!text || !text_write(options->output, text, error)) return EXIT_TROUBLE;
    g_autoptr(json_t) profile = json_loads(text, 0, NULL);
    const json_t *test = json_object_get(profile, "self_test");
    print_line(stdout, "Wrote the profile of %s to %s. Use it with --card.",
               json_text(json_object_get(profile, "device"), "name"), options->output);
    print_line(
        stdout,
        "On %zu other kernels, half its estimates are within %.0f%%, and 85%% within %.0f%%.",
        json_object_size(json_object_get(test, "measured_and_estimated_us")),
        100 * json_number(test, "median_error"), 100 * json_number(test, "error"));
    return EXIT_FINE;
}
