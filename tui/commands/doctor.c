#include "base/text.h"
#include "commands/commands.h"
#include "config.h"
#include "course.h"
#include "explain/verdict.h"
#include "screen/terminal.h"

#include <glib/gstdio.h>

static void print_row(bool fine, const char *what, const char *text) {
    print_line(stdout, "%s %-14s %s", fine ? "✓" : "✗", what, text);
}

static void print_tool(const json_t *facts, const char *key, const char *what, const char *remedy) {
    print_row(json_text(facts, key) != NULL, what, json_text_or(facts, key, remedy));
}

static bool print_devices(const json_t *devices) {
    bool any = false;
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *entry = json_array_get(devices, i);
        Device device = device_from_json(json_object_get(entry, "device"));
        g_autofree char *facts =
            g_strdup_printf("%zu: %s, sm_%d, %d multiprocessors, %s", i, device.name, device.arch,
                            device.sms, units_bytes(device.memory_mb * 1048576.0).text);
        print_row(!json_text(entry, "error"), "device", json_text_or(entry, "error", facts));
        any |= !json_text(entry, "error");
    }
    return any;
}

static bool print_worker(const json_t *facts) {
    g_autofree char *driver =
        g_strdup_printf("supports CUDA %s", json_text_or(facts, "driver", ""));
    g_autofree char *toolkit = g_strdup_printf(
        "CUDA %s; NVRTC compiles for sm_%d to sm_%d", json_text_or(facts, "toolkit", "?"),
        json_int(facts, "oldest"), json_int(facts, "newest"));
    bool has_driver = json_text(facts, "driver") != NULL, cupti = json_flag(facts, "cupti");
    print_row(has_driver, "driver",
              has_driver ? driver : "none; install NVIDIA's driver if this machine has a GPU");
    print_row(true, "toolkit", toolkit);
    bool live = print_devices(json_object_get(facts, "devices"));
    print_row(cupti, "CUPTI",
              cupti ? "found"
                    : "not found, so events give the busy column; install the toolkit's CUPTI and "
                      "build again");
    print_tool(
        facts, "compiler", "host compiler",
        "none, so there is no host bar, result check or CPU source; install g++, or set CXX");
    print_tool(facts, "nvcc", "nvcc",
               "not found, so whole programs cannot be built; install the toolkit's nvcc, or run "
               "./bootstrap with micromamba on the PATH");
    print_tool(facts, "nvdisasm", "nvdisasm",
               "not found, so the Assembly view shows PTX alone; install the toolkit's nvdisasm");
    return live;
}

// Why the program at `path` did not build or give its answer, or NULL if it did. Free with g_free.
static char *try_program(Dispatcher *dispatcher, const char *path, Source source) {
    g_autoptr(GError) error = NULL;
    if (!text_write(path, text_asset("source/text/doctor.cu"), &error))
        return g_strdup(error->message);
    g_autoptr(Experiment) experiment = experiment_open(path, NULL, &error);
    if (!experiment) return g_strdup(error->message);
    g_autoptr(Run) run =
        dispatcher_run(dispatcher, experiment, experiment->defaults, source, GOAL_INSPECT);
    if (run->error) return g_strdup(run->error->message);
    return verdict_of(run) <= RESULT_UNCHECKED ? NULL : verdict_reason(run);
}

// That each tool is there does not show that they work together.
static void print_program(Dispatcher *dispatcher, bool live) {
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("warpwatch-XXXXXX", &error);
    if (!folder) {
        g_prefix_error(&error, "set TMPDIR to a folder that you can write to: ");
        print_row(false, "programs", error->message);
        return;
    }
    g_autofree char *path = g_build_filename(folder, "doctor.cu", NULL);
    g_autofree char *cause = try_program(dispatcher, path, live ? SOURCE_GPU : SOURCE_CPU);
    g_unlink(path);
    g_rmdir(folder);
    if (!cause) {
        print_row(true, "programs",
                  live ? "one was built, and ran on the GPU"
                       : "one was built, and ran on the simulator");
        return;
    }
    g_autoptr(GString) text = g_string_new_len(cause, (gssize)strcspn(cause, "\n"));
    g_autofree char *prefix = g_strconcat(path, ": ", NULL);
    g_string_replace(text, prefix, "", 0);
    if (!strstr(text->str, "; "))
        g_string_append(text, "; check that g++ builds a C++ program, then try a newer CUDA "
                              "toolkit, or name an older g++ in NVCC_CCBIN");
    print_row(false, "programs", text->str);
}

int command_doctor(const Options *options, G_GNUC_UNUSED GError **error) {
    Options quiet = *options;
    quiet.source = SOURCE_CPU; // The worker's own report opens each GPU in turn.
    g_autoptr(GError) problem = NULL;
    g_autoptr(Dispatcher) dispatcher = options_dispatcher(&quiet, 0, &problem);
    g_autoptr(json_t) facts = dispatcher ? dispatcher_ask(dispatcher, "doctor", &problem) : NULL;
    print_line(stdout, "warpwatch %s", WW_VERSION);
    print_row(facts != NULL, "worker",
              facts ? (options->via ? options->via : "on this machine") : problem->message);
    bool live = facts && print_worker(facts);
    if (json_text(facts, "nvcc")) print_program(dispatcher, live);
    g_autofree char *folder = course_folder(), *terminal = NULL;
    print_row(g_file_test(folder, G_FILE_TEST_IS_DIR), "lessons", folder);
    bool usable = terminal_describe(&terminal);
    print_row(usable, "terminal", terminal);
    print_line(stdout, "\n%s",
               live ? "Experiments run live on the GPU."
               : facts
                   ? "The lessons play from recordings, and other kernels are checked on the CPU."
                   : "The lessons play from recordings.");
    return EXIT_FINE;
}
