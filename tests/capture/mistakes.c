// What goes wrong in a program, and its stopwatches.
#include "capture/results.h"

static void check_slips(const char *path) {
    static const struct {
        const char *slip, *result, *id, *says;
    } slips[] = {
        {"direction", "failed", "wrong-direction", "from the host to the device.*HostToDevice"},
        {"swapped", "failed", "wrong-direction", "Swap the two addresses"},
        {"long", "failed", "wrong-size", "1,028 bytes, but there has only 1,024"},
        {"count", "unchecked", "wrong-size", "n counts elements.*Write n \\* sizeof\\(float\\)"},
        {"pointer", "unchecked", "wrong-size", "only 8 of the 1,024 bytes.*size of the pointer"},
        {"host", "failed", "host-pointer", "gives twice .* as here,"},
        {"member", "failed", "host-pointer", "gives twice_inside"},
        {"stray", "failed", "call-failed", "The kernel stray crashed.*The launch is on line"},
        {"empty", "failed", "launch-failed", "grid or block of 0"},
        {"huge", "failed", "call-failed", "cudaErrorMemoryAllocation"},
        {"free", "failed", "host-pointer", "CUDA did not allocate"},
        {"freed-copy", "failed", "use-after-free", "gives there to cudaMemcpy"},
        {"freed-launch", "wrong", "use-after-free", "gives there to twice"},
        {"freed-twice", "failed", "use-after-free", "gives there to cudaFree"},
        {"early", "wrong", "missing-wait", "Line \\d+ uses the memory"},
        {"crash", "failed", "did-not-finish", "crashed on line .*Segmentation"},
        {"abort", "failed", "did-not-finish", "Aborted"},
        {"endless", "failed", "did-not-finish", "time limit of 2 s"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++) {
        Outcome outcome = WARPWATCH("run", path, "--json", "--timeout", "2", "--", slips[i].slip);
        const json_t *finding = finding_at(outcome, slips[i].id, marked_line(path, slips[i].slip));
        if (!finding) g_error("%s lacks its finding:\n%s", slips[i].slip, outcome.all);
        assert_says(json_text(finding, "text"), slips[i].says);
        assert_says(json_text(outcome.json, "output"), "^begun$");
        g_assert_cmpstr(json_text(outcome.json, "result"), ==, slips[i].result);
    }
}

static void check_excesses(const char *path) {
    Outcome outcome = WARPWATCH("run", path, "--json", "--", "chatty");
    const char *output = json_text(outcome.json, "output");
    g_assert_cmpuint(strlen(output), <, LIMIT_PROGRAM_OUTPUT_BYTES + 100);
    assert_says(output, "\\Abegun\\nline 0 of many$");
    assert_says(output, "MB left out here");
    assert_says(output, "^line 399999 of many\\nended\\n\\z");

    outcome = WARPWATCH("run", path, "--json", "--", "many");
    assert_outcome(outcome, 0,
                   text_of("\"line\": %d,\\s+\"count\": 30000", marked_line(path, "many")));
}

TEST_ON_BOTH("capture", each_slip_is_reported_at_its_line) {
    const char *path = sample_program("slips.cu");
    check_slips(path);
    check_excesses(path);
    assert_lacks(WARPWATCH("run", path, "--json", "--", "part").out, "wrong-size");
    assert_outcome(WARPWATCH("run", path, "--", "child"), 0, "from a child");
    Outcome outcome = WARPWATCH("run", path, "--json", "--", "status");
    assert_outcome(outcome, 1, "exited with status 3");
    g_assert_cmpint(json_integer_value(program_member(outcome, "exit_status")), ==, 3);
    assert_no_process_is_left();
}

static const json_t *stopwatch_named(Outcome outcome, const char *path, const char *name) {
    size_t index;
    json_t *watch;
    json_array_foreach (program_member(outcome, "stopwatches"), index, watch) {
        if (json_int(watch, "start_line") == marked_line(path, text_of("%s start", name)) &&
            json_int(watch, "stop_line") == marked_line(path, text_of("%s stop", name)))
            return watch;
    }
    g_error("there is no stopwatch \"%s\":\n%s", name, outcome.all);
}

TEST_ON_BOTH("capture", every_way_of_keeping_time_is_followed) {
    static const struct {
        const char *name, *clock;
        int count, launches;
        bool waited;
    } watches[] = {
        {"whole", "omp_get_wtime", 1, 10, true}, {"ticks", "clock", 1, 1, true},
        {"early", "clock", 1, 1, false},         {"blamed", "gettimeofday", 1, 0, true},
        {"class", "std::chrono", 5, 1, true},    {"stream", "gettimeofday", 1, 2, false},
        {"events", "events", 1, 1, true},
    };
    const char *path = sample_program("clocks.cu");
    Outcome outcome = WARPWATCH("run", path, "--json");
    bool on_gpu = says(outcome.out, "\"ran_on\": \"gpu\"");
    for (size_t i = 0; i < G_N_ELEMENTS(watches); i++) {
        const json_t *watch = stopwatch_named(outcome, path, watches[i].name);
        const json_t *covered = json_object_get(watch, "covered");
        g_assert_cmpstr(json_text(watch, "clock"), ==, watches[i].clock);
        g_assert_cmpint(json_int(watch, "count"), ==, watches[i].count);
        g_assert_cmpint(json_int(covered, "launches"), ==, watches[i].launches);
        g_assert_cmpint(json_flag(covered, "waited"), ==, watches[i].waited);
        g_assert_cmpint(json_is_number(json_object_get(watch, "reading_ms")), ==, on_gpu);
    }
    g_assert_cmpuint(json_array_size(program_member(outcome, "stopwatches")), ==,
                     G_N_ELEMENTS(watches));
    g_assert_nonnull(finding_at(outcome, "not-waited", marked_line(path, "early stop")));
    g_assert_nonnull(finding_at(outcome, "not-waited", marked_line(path, "blamed start")));
    g_assert_null(finding_at(outcome, "first-use", 0));
    g_assert_null(finding_at(outcome, "events-on-host", 0));
    g_assert_cmpint(finding_at(outcome, "not-a-gpu", 0) == NULL, ==, on_gpu);
}
