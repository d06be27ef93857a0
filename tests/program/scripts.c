// Every script under tests/scripts gives the outcome that its first lines state, on the CPU source
// and on a GPU.
#include "course.h"
#include "support/screen.h"

static void check_expectation(Outcome outcome, const char *line) {
    g_auto(GStrv) terms = g_strsplit(line, " ", -1);
    for (char **term = terms; *term; term++) {
        const char *value = strchr(*term, '=') + 1;
        if (g_str_has_prefix(*term, "exit="))
            assert_outcome(outcome, (int)g_ascii_strtoll(value, NULL, 10), "");
        if (g_str_has_prefix(*term, "result="))
            assert_says(outcome.out, text_of("\"result\": \"%s\"", value));
        if (g_str_has_prefix(*term, "finding="))
            assert_says(outcome.out, text_of("\"id\": \"%s\"", value));
        if (g_str_has_prefix(*term, "says=")) assert_says(outcome.all, value);
    }
}

static GPtrArray *scripts_for(const char *source) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_assert_true(course_find(in_source("tests/scripts"), paths, NULL));
    for (guint i = paths->len; i-- > 0;) {
        const char *text = read_file(paths->pdata[i]), *needed = capture(text, "^-- needs: (\\w+)");
        if (!says(text, text_of("^-- (expect|%s):", source)) ||
            (needed && !keep(g_find_program_in_path(needed))))
            g_ptr_array_remove_index(paths, i);
    }
    g_assert_cmpint(paths->len, >, 10);
    return paths;
}

static void run_scripts(const char *source) {
    g_autoptr(GPtrArray) paths = scripts_for(source);
    for (guint i = 0; i < paths->len; i++) {
        g_test_message("%s", (char *)paths->pdata[i]);
        const char *line =
            capture(read_file(paths->pdata[i]), text_of("^-- (?:expect|%s): (.*)", source));
        check_expectation(WARPWATCH("run", paths->pdata[i], "--json", "--source", source), line);
    }
}

TEST("scripts", scripts_on_the_cpu) {
    if (need_worker()) run_scripts("cpu");
}

TEST("gpu", scripts_on_a_gpu) {
    if (need_gpu()) run_scripts("gpu");
}

// Runs a script with a cache of its own, and returns the entry that holds its kernels.
static const char *cache_entry_of(const char *script) {
    const char *cache =
        text_of("%s/%s.cache", g_getenv("WARPWATCH_TEST_HOME"), keep(experiment_name(script)));
    g_setenv("XDG_CACHE_HOME", cache, true);
    assert_outcome(WARPWATCH("export", script, "--source", "cpu"), 0, "");
    return capture(RUN("grep", "-rl", "\"cubin\"", cache).out, "^(.+)$");
}

static void assert_only_users_code(const char *script) {
    gsize size = 0;
    g_autofree guchar *cubin =
        g_base64_decode(capture(read_file(cache_entry_of(script)), "\"cubin\":\"([^\"]+)"), &size);
    g_assert_nonnull(memmem(cubin, size, ".text.", strlen(".text.")));
    g_assert_null(memmem(cubin, size, "warpwatch_", strlen("warpwatch_")));
}

// Anything more would be loaded within a cold launch's stopwatch.
TEST("scripts", a_module_holds_only_the_users_code) {
    if (!need_worker()) return;
    assert_only_users_code(write_file("add.lua", small_script));
    assert_only_users_code(in_source("tests/scripts/types.lua"));
    if (need_program("nvcc")) assert_only_users_code(in_source("tests/scripts/needs-nvcc.lua"));
}

// An entry less how long its compile took, which differs each time.
static const char *untimed(const char *entry) {
    return replace(entry, capture(entry, "(\"compile_ms\":[^,]+,)"), "");
}

TEST("scripts", a_cache_entry_replaces_a_longer_one) {
    if (!need_worker()) return;
    const char *script = write_file("add.lua", small_script), *entry = cache_entry_of(script),
               *whole = read_file(entry);
    write_file(entry, text_of("%s and more", whole));
    g_assert_cmpstr(untimed(read_file(cache_entry_of(script))), ==, untimed(whole));
}

// Builds every export with plain nvcc, several at a time, and returns the programs' names.
static GPtrArray *build_exports(const char *source) {
    g_autoptr(GPtrArray) paths = scripts_for("gpu");
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < paths->len; i++) {
        const char *name = keep(experiment_name(paths->pdata[i]));
        assert_outcome(
            WARPWATCH("export", paths->pdata[i], "--source", source, "-o", text_of("%s.cu", name)),
            0, "\\A\\z");
        g_ptr_array_add(names, (char *)name);
    }
    assert_outcome(RUN("sh", "-c", "ls *.cu | xargs -P \"$(nproc)\" -I{} nvcc {} -o {}.out"), 0,
                   "");
    return names;
}

TEST("export", exports_build_with_plain_nvcc) {
    if (need_worker() && need_program("nvcc")) g_ptr_array_unref(build_exports("cpu"));
}

TEST("gpu", exports_run_and_check_their_results) {
    if (!need_gpu() || !need_program("nvcc")) return;
    g_autoptr(GPtrArray) names = build_exports("gpu");
    write_file("lab/message.txt", read_file(in_source("tests/scripts/lab/message.txt")));
    for (guint i = 0; i < names->len; i++) {
        bool checked =
            says(read_file(in_source(text_of("tests/scripts/%s.lua", (char *)names->pdata[i]))),
                 "^-- (expect|gpu): .*result=ok");
        g_test_message("%s", (char *)names->pdata[i]);
        assert_outcome(RUN(text_of("./%s.cu.out", (char *)names->pdata[i])), 0,
                       checked ? "GPU route(?s:.*)result: ok"
                               : "GPU route(?s:.*)result: unchecked");
    }
}

TEST("gpu", recordings_hold_the_whole_interface) {
    if (!need_gpu()) return;
    assert_outcome(RUN("cp", "-r", in_source("tests/scripts"), "scripts"), 0, "");
    const char *const names[] = {"constants", "graph", "input-file", "types"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *path = text_of("scripts/%s.lua", names[i]);
        assert_outcome(WARPWATCH("record", path), 0, "measurements");
        assert_outcome(WARPWATCH("run", path, "--source", "recording", "--set", "sync=off"), 0,
                       "recorded(?s:.*)match");
    }
}

static const struct {
    const char *fault, *result, *pattern;
} faults[] = {
    {"pointer", "failed", "bad pointer"},
    {"hang", "failed", "time limit of 0.5 s|not end within any time limit on line 15"},
    {"assert", "failed", "assert"},
    {"host crash", "failed", "host code crashed"},
    {"host hang", "failed", "host code did not end"},
    {"overrun", "wrong", "out-of-bounds(?s:.*)240 elements past the end of out"},
    {"underrun", "wrong", "1 element before the start of out"},
    {"short", "wrong", "\"mismatches\": 16,(?s:.*)out\\[9,984\\] to \\[9,999\\].*rounded down"},
    {"sign", "wrong", "out\\[0\\]: expected -1, got 1"},
    {"nan", "wrong", "\"mismatches\": 1,(?s:.*)out\\[5\\]"},
    {"block", "failed", "limit of 1,024.*40 blocks of 256"},
    {"shared", "failed", "shared memory a block are over the limit"},
    {"stale", "failed", "stale-result"},
};

static void run_faults(const char *source) {
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        Outcome outcome =
            WARPWATCH("run", in_source("tests/scripts/faults.lua"), "--json", "--timeout", "0.5",
                      "--source", source, "--set", text_of("fault=%s", faults[i].fault));
        assert_outcome(outcome, 1, faults[i].pattern);
        g_assert_cmpstr(json_text(outcome.json, "result"), ==, faults[i].result);
    }
    assert_no_process_is_left();
}

TEST("scripts", faults_on_the_cpu) {
    if (need_worker()) run_faults("cpu");
}

TEST("gpu", faults_on_a_gpu) {
    if (need_gpu()) run_faults("gpu");
}
