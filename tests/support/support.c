#include "support/support.h"

#include "course.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <locale.h>
#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

const char *const small_script =
    "return {\n"
    "  title = \"Add\", size = 1000,\n"
    "  kernel = [=[\n"
    "    __global__ void add(const int *a, const int *b, int *sum, int n) {\n"
    "      int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "      if (i < n) sum[i] = a[i] + b[i];\n"
    "    }]=],\n"
    "  host = [=[\n"
    "    void add(const int *a, const int *b, int *sum, int n) {\n"
    "      for (int k = 0; k < n; k++) sum[k] = a[k] + b[k];\n"
    "    }]=],\n"
    "}\n";

typedef struct {
    const char *path;
    void (*test)(void);
} TestEntry;

static struct {
    TestEntry entries[512];
    int count;
    GPtrArray *texts, *values;
    char *home;
    GStrv environment; // As it was before the test.
} state;

void add_test(const char *path, void (*test)(void)) {
    state.entries[state.count++] = (TestEntry){path, test};
}

const char *keep(char *text) {
    g_ptr_array_add(state.texts, text);
    return text;
}

const char *text_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return keep(text);
}

static const char *under(const char *variable, const char *path) {
    if (!g_getenv(variable)) g_error("%s must name a folder; `meson test` sets it", variable);
    return keep(g_build_filename(g_getenv(variable), path, NULL));
}

const char *in_source(const char *path) {
    return under("WARPWATCH_TEST_SOURCE", path);
}

const char *in_build(const char *path) {
    return under("WARPWATCH_TEST_BUILD", path);
}

void enter_new_home(void) {
    state.texts = g_ptr_array_new_with_free_func(g_free);
    state.values = g_ptr_array_new_with_free_func(json_release);
    state.home = g_dir_make_tmp("warpwatch-test-XXXXXX", NULL);
    state.environment = g_get_environ();
    g_assert_cmpint(g_chdir(state.home), ==, 0);
    const char *const unwanted[] = {"NO_COLOR",
                                    "COLORFGBG",
                                    "WARPWATCH_VIA",
                                    "WARPWATCH_THEME",
                                    "WARPWATCH_NO_CUPTI",
                                    "WARPWATCH_IDLE_SECONDS",
                                    "VISUAL",
                                    "EDITOR",
                                    "LINES",
                                    "COLUMNS",
                                    "CXX"};
    for (size_t i = 0; i < G_N_ELEMENTS(unwanted); i++) g_unsetenv(unwanted[i]);
    g_setenv("WARPWATCH_TEST_HOME", state.home, true);
    g_setenv("XDG_STATE_HOME", text_of("%s/state", state.home), true);
    g_setenv("XDG_DATA_HOME", text_of("%s/data", state.home), true);
    g_setenv("XDG_CACHE_HOME", in_build("test-cache"), true);
    g_setenv("CUDA_VISIBLE_DEVICES", "", true);
    g_setenv("LC_ALL", "C.UTF-8", true);
    g_setenv("TERM", "xterm-256color", true);
    setlocale(LC_CTYPE, "C.UTF-8");
}

static void show_gpus(void) {
    const char *visible = g_environ_getenv(state.environment, "CUDA_VISIBLE_DEVICES");
    if (visible) g_setenv("CUDA_VISIBLE_DEVICES", visible, true);
    if (!visible) g_unsetenv("CUDA_VISIBLE_DEVICES");
}

static void restore_environment(void) {
    clearenv();
    for (char **entry = state.environment; *entry; entry++) {
        g_auto(GStrv) pair = g_strsplit(*entry, "=", 2);
        g_setenv(pair[0], pair[1], true);
    }
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place) {
    return remove(path);
}

void leave_home(void) {
    restore_environment();
    g_assert_cmpint(g_chdir("/"), ==, 0);
    nftw(state.home, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    g_ptr_array_unref(state.texts);
    g_ptr_array_unref(state.values);
    g_free(state.home);
    g_strfreev(state.environment);
}

static void run_entry(const void *entry) {
    enter_new_home();
    ((const TestEntry *)entry)->test();
    leave_home();
}

int run_tests(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    signal(SIGPIPE, SIG_IGN);
    for (int i = 0; i < state.count; i++)
        g_test_add_data_func(state.entries[i].path, &state.entries[i], run_entry);
    return g_test_run();
}

static bool skip_unless(bool present, const char *what) {
    if (!present) g_test_skip(text_of("needs %s", what));
    return present;
}

bool need_worker(void) {
    return skip_unless(g_file_test(in_build("warpwatch-worker"), G_FILE_TEST_EXISTS),
                       "a build with CUDA");
}

bool has_gpu(void) {
    static int known = -1;
    show_gpus();
    if (known < 0) known = says(WARPWATCH("doctor").out, "run live on the GPU");
    return known;
}

bool need_gpu(void) {
    return skip_unless(has_gpu(), "a GPU");
}

bool need_program(const char *name) {
    return skip_unless(keep(g_find_program_in_path(name)), name);
}

const char *read_file(const char *path) {
    char *text = NULL;
    g_autoptr(GError) error = NULL;
    g_file_get_contents(path, &text, NULL, &error);
    g_assert_no_error(error);
    return keep(text);
}

const char *write_file(const char *path, const char *text) {
    g_assert_true(text_write(path, text, NULL));
    return path;
}

const char *replace(const char *text, const char *from, const char *to) {
    GString *changed = g_string_new(text);
    if (!g_string_replace(changed, from, to, 0)) g_error("\"%s\" is not in:\n%s", from, text);
    return keep(g_string_free(changed, false));
}

static GRegex *compiled(const char *pattern) {
    GRegex *regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    if (!regex) g_error("bad pattern: %s", pattern);
    return regex;
}

const char *capture(const char *text, const char *pattern) {
    g_autoptr(GRegex) regex = compiled(pattern);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? keep(g_match_info_fetch(match, 1)) : NULL;
}

bool says(const char *text, const char *pattern) {
    g_autoptr(GRegex) regex = compiled(pattern);
    return g_regex_match(regex, text, 0, NULL);
}

int rounds(const char *variable, int usual) {
    return g_getenv(variable) ? (int)g_ascii_strtoll(g_getenv(variable), NULL, 10) : usual;
}

void check_says(const char *text, const char *pattern, bool wanted, const char *file, int line) {
    if (text && says(text, pattern) == wanted) return;
    g_printerr("%s\n", text ? text : "(nothing)");
    g_error("%s:%d: /%s/ should%s match the text above", file, line, pattern, wanted ? "" : " not");
}

Outcome run_program(const char *const *argv) {
    char *out = NULL, *err = NULL;
    int status = 0;
    g_autoptr(GError) error = NULL;
    g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &err, &status,
                 &error);
    g_assert_no_error(error);
    json_t *json = json_loads(out, 0, NULL);
    g_ptr_array_add(state.values, json);
    return (Outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), keep(out),
                     keep(err), text_of("%s%s", out, err), json};
}

void check_outcome(Outcome outcome, int status, const char *pattern, const char *file, int line) {
    if (outcome.status != status) {
        g_printerr("%s\n", outcome.all);
        g_error("%s:%d: the exit status is %d, not %d", file, line, outcome.status, status);
    }
    check_says(outcome.all, pattern, true, file, line);
}

double phase_figure(Outcome outcome, const char *phase, const char *name) {
    const json_t *value =
        json_object_get(json_object_get(json_object_get(outcome.json, "phases"), phase), name);
    return json_is_number(value)
               ? json_number_value(value) * (g_str_has_suffix(name, "_ms") ? 1000 : 1)
               : NAN;
}

GArray *own_processes(const char *name_pattern) {
    GArray *found = g_array_new(false, false, sizeof(GPid));
    g_autoptr(GDir) all = g_dir_open("/proc", 0, NULL);
    g_autofree char *mark = g_strconcat("WARPWATCH_TEST_HOME=", state.home, NULL);
    for (const char *entry; (entry = g_dir_read_name(all));) {
        GPid pid = (GPid)g_ascii_strtoll(entry, NULL, 10);
        g_autofree char *path = g_strdup_printf("/proc/%d/environ", pid),
                        *named = g_strdup_printf("/proc/%d/comm", pid);
        g_autofree char *environment = NULL, *name = NULL;
        gsize length = 0;
        bool ours = pid > 0 && g_file_get_contents(path, &environment, &length, NULL) &&
                    memmem(environment, length, mark, strlen(mark));
        if (ours && g_file_get_contents(named, &name, NULL, NULL) && says(name, name_pattern))
            g_array_append_val(found, pid);
    }
    return found;
}

void assert_no_process_is_left(void) {
    for (gint64 start = clock_ns();; g_usleep(10000)) {
        g_autoptr(GArray) left = own_processes(".");
        if (!left->len) return;
        if (clock_ms_since(start) > 20000)
            g_error("process %d is still there", g_array_index(left, GPid, 0));
    }
}

Run *measure(Dispatcher *dispatcher, Experiment *experiment, const char *assignment) {
    g_autoptr(Settings) settings = settings_ref(experiment->defaults);
    g_assert_true(experiment_assign(experiment, &settings, assignment, NULL));
    return dispatcher_run(dispatcher, experiment, settings, SOURCE_GPU, GOAL_MEASURE);
}

Run *recorded_run(const char *lesson, const char *assignments) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Experiment) experiment = course_open(lesson, &error);
    g_assert_no_error(error);
    g_autoptr(Settings) settings = settings_ref(experiment->defaults);
    g_auto(GStrv) each = g_strsplit(assignments, ",", -1);
    for (char **set = each; *set; set++)
        g_assert_true(experiment_assign(experiment, &settings, *set, NULL));
    g_autoptr(Dispatcher) dispatcher = dispatcher_new((DispatcherOptions){0});
    Run *run = dispatcher_run(dispatcher, experiment, settings, SOURCE_RECORDING,
                              GOAL_MEASURE | GOAL_ASSEMBLY);
    g_assert_no_error(run->error);
    return run;
}
