// `warpwatch inspect`, and what an inspection does to a run.
#include "explain/result.h"
#include "model/products.h"
#include "support/screen.h"
#include "views/counted.h"

static const char *lost_update(void) {
    return read_file(in_source("tests/cases/verdicts/lost-update.lua"));
}

static const json_t *kernel_of(Outcome outcome, const char *name) {
    return json_object_get(json_object_get(outcome.json, "kernels"), name);
}

TEST("inspect", the_margin_and_the_json_agree) {
    if (!need_worker()) return;
    const char *path = in_source("tests/cases/causes/stride-8.lua");
    Outcome text = WARPWATCH("inspect", path, "--ascii");
    assert_outcome(text, 0,
                   "^! +7 .* 32 +36 sectors +8 +\\d+% +if \\(i < n\\) y\\[i\\] = x\\[8 \\* i\\];$");
    assert_says(text.out, "Neighbouring\\s+threads\\s+are\\s+8\\s+elements\\s+apart");
    g_assert_true(g_str_is_ascii(text.out));
    g_assert_cmpstr(text.err, ==, "");
    Outcome json = WARPWATCH("inspect", path, "--json");
    const json_t *kernel = kernel_of(json, "pick");
    g_assert_cmpstr(json_text(json.json, "result"), ==, "ok");
    g_assert_cmpuint(json_object_size(json_object_get(json.json, "phases")), ==, 0);
    g_assert_cmpint(json_int(kernel, "blocks"), ==, 1024);
    g_assert_cmpint(json_int(kernel, "blocks_run"), ==, 1024);
    assert_says(keep(json_line(json_object_get(kernel, "lines"))),
                "\"global_load\":{\"least\":32768,\"requests\":8192,\"sectors\":262144}"
                "[^}]*}.*?\"file\":\"[^\"]*stride-8.lua\",\"line\":7");
}

TEST("inspect", lines_are_those_of_the_file_however_it_is_named_and_saved) {
    if (!need_worker()) return;
    g_assert_cmpint(g_mkdir_with_parents("my labs/é", 0700), ==, 0);
    const char *script =
        text_of("\xEF\xBB\xBF-- one\r\n-- two\r\n%s", replace(lost_update(), "\n", "\r\n"));
    write_file("my labs/é/a \"b\".lua", script);
    const char *const paths[] = {"my labs/é/a \"b\".lua", "./my labs/../my labs/é/a \"b\".lua"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        Outcome outcome = WARPWATCH("inspect", paths[i], "--json");
        const json_t *race = json_array_get(json_object_get(outcome.json, "findings"), 0);
        g_assert_cmpstr(json_text(race, "id"), ==, "race");
        g_assert_cmpstr(json_text(race, "file"), ==, paths[i]);
        g_assert_cmpint(json_int(race, "line"), ==, 9);
    }
}

TEST("inspect", an_allowed_hazard_is_shown_and_leaves_the_verdict_alone) {
    if (!need_worker()) return;
    const char *lucky = read_file(in_source("tests/cases/verdicts/missing-barrier.lua"));
    assert_outcome(WARPWATCH("inspect", write_file("a.lua", lucky)), 1, "only\\s+by\\s+luck");
    write_file("a.lua", replace(lucky, "block = 256", "block = 256, allow = { 'race' }"));
    assert_outcome(WARPWATCH("inspect", "a.lua"), 0, "(?s)results match.*script\\s+allows\\s+it");
    write_file("a.lua", replace(lucky, "block = 256", "block = 256, allow = { 'uninitialised' }"));
    assert_outcome(WARPWATCH("inspect", "a.lua"), 1, "race for tile");
    write_file("a.lua", replace(lucky, "block = 256", "block = 256, allow = { 'races' }"));
    assert_outcome(WARPWATCH("inspect", "a.lua"), 2, "a.lua:17: .*did you mean race");
    write_file("a.lua", replace(lost_update(), "want = \"4096\"", "unchecked = 'it races'"));
    assert_outcome(WARPWATCH("inspect", "a.lua"), 0, "(?s)Not checked: it races.*a\\s+race");
}

// The first kernel is too long to run whole, and writes the places that the second one writes to.
static const char chain[] = "return { host = false, kernel = [=[\n"
                            "  __global__ void order(int *place, int n) {\n"
                            "    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, v = i;\n"
                            "    for (int r = 0; r < n / 16; r++) v = v * v + 1;\n"
                            "    place[i] = v == 77777777 ? 0 : n - 1 - i;\n"
                            "  }\n"
                            "  __global__ void scatter(const int *place, int *out) {\n"
                            "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                            "    out[place[i]] = i;\n"
                            "  }\n"
                            "  __global__ void shift(const int *place, int *out) {\n"
                            "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                            "    out[i] = place[i + SLIP];\n"
                            "  }]=], knobs = { slip = 0 }, defines = { SLIP = 'slip' },\n"
                            "  program = function(gpu)\n"
                            "    local n, shape = 2^18, { grid = 1024, block = 256 }\n"
                            "    local place = gpu.scratch('place', 'int', n)\n"
                            "    gpu.launch('order', shape, place, n)\n"
                            "    gpu.launch('scatter', shape, place, gpu.output('out', 'int', n))\n"
                            "    gpu.launch('shift', shape, place, gpu.output('copy', 'int', n))\n"
                            "  end }\n";

TEST("inspect", a_sample_is_named_and_what_it_left_unfinished_raises_no_alarm) {
    if (!need_worker()) return;
    Outcome outcome = WARPWATCH("inspect", write_file("chain.lua", chain), "--json");
    assert_outcome(outcome, 0, "only a sample");
    g_assert_cmpuint(json_array_size(json_object_get(outcome.json, "findings")), ==, 0);
    g_assert_true(json_flag(outcome.json, "sampled"));
    assert_says(json_text(kernel_of(outcome, "order"), "sampling"),
                "counted in \\d+ of 1,024 blocks");
    assert_says(json_text(kernel_of(outcome, "scatter"), "sampling"), "left unfinished");
    const json_t *counts = json_object_get(kernel_of(outcome, "order"), "counts");
    g_assert_cmpint(json_int(json_object_get(counts, "global_store"), "sectors"), ==, 32768);
    // A mistake that owes nothing to the unfinished data is still found.
    assert_outcome(WARPWATCH("inspect", "chain.lua", "--set", "slip=1"), 1, "place\\[262,144\\]");
}

TEST("inspect", a_bad_read_in_a_block_outside_the_sample_gets_no_tick) {
    if (!need_worker()) return;
    write_file("one.lua",
               "return { host = false, kernel = [=[\n"
               "  __global__ void k(const int *x, int *y, int n) {\n"
               "    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, v = i;\n"
               "    for (int r = 0; r < n / 128; r++) v = v * v + 1;\n"
               "    y[i] = (v == 77777777) + (x[i == 100000 ? n : i] == 12345);\n"
               "  }]=], program = function(gpu)\n"
               "    gpu.launch('k', { grid = 2048, block = 256 }, gpu.input('x', 'int', 2^19),\n"
               "               gpu.output('y', 'int', 2^19, { want = 0 }), 2^19)\n"
               "  end }\n");
    assert_outcome(WARPWATCH("run", "one.lua", "--source", "cpu", "--timeout", "60"), 1,
                   "thread\\s+160\\s+of\\s+block\\s+390");
}

TEST("inspect", work_too_large_to_check_still_gets_counts) {
    if (!need_worker()) return;
    write_file("long.lua",
               "return { size = 2^24, host = false, args = { 'output', 'size' }, kernel = [=[\n"
               "  __global__ void k(unsigned *y, int n) {\n"
               "    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, v = i;\n"
               "    for (int r = 0; r < n / 256; r++) v = v * v + 1;\n"
               "    y[i] = v;\n"
               "  }]=] }\n");
    Outcome outcome = WARPWATCH("run", "long.lua", "--source", "cpu", "--json", "--timeout", "1");
    assert_outcome(outcome, 0, "too large to simulate whole");
    g_assert_cmpint(json_int(kernel_of(outcome, "k"), "blocks"), ==, 65536);
}

TEST("inspect", one_long_thread_is_checked_within_a_limit_in_instructions) {
    if (!need_worker()) return;
    write_file("serial.lua",
               "return { host = false, kernel = [=[\n"
               "  __global__ void k(unsigned *y, int n) {\n"
               "    unsigned v = 0;\n"
               "    for (int r = 0; r < n; r++) v = (v ^ r) * 3 % 5 + (r == n - 1) * 100;\n"
               "    *y = v / 100;\n"
               "  }]=], program = function(gpu)\n"
               "    gpu.launch('k', { grid = 1, block = 1 }, gpu.output('y', 'unsigned', 1, { want "
               "= 1 }), 2^22)\n"
               "  end }\n");
    assert_outcome(WARPWATCH("run", "serial.lua", "--source", "cpu", "--timeout", "2"), 0,
                   "The result matches");
    assert_outcome(WARPWATCH("run", "serial.lua", "--source", "cpu", "--timeout", "0.2"), 1,
                   "after\\s+8,000,000\\s+warp");
}

TEST("inspect", one_thread_that_is_still_walking_its_data_is_not_called_endless) {
    if (!need_worker()) return;
    write_file("walk.lua",
               "return { host = false, kernel = [=[\n"
               "  __global__ void k(int *y, int n) { for (int i = 0; i < n; i++) y[i] = i; }]=],\n"
               "  program = function(gpu) gpu.launch('k', { grid = 1, block = 1 },\n"
               "    gpu.output('y', 'int', 2^23, { want = 'i' }), 2^23) end }\n");
    assert_outcome(WARPWATCH("run", "walk.lua", "--source", "cpu", "--timeout", "0.2"), 0,
                   "too large to simulate whole");
}

TEST("inspect", claims_and_placeholders_see_counts) {
    if (!need_worker()) return;
    write_file("add.lua",
               replace(small_script, "size = 1000,",
                       "size = 1024, steps = { { text = '{counts.global_load.sectors} and "
                       "{kernels.add.counts.global_store.least}', expect = function(m) return "
                       "m.kernels.add.counts.global_load.requests == 64 end } },"));
    assert_outcome(WARPWATCH("add.lua"), 0, "^256 and 128$");
    assert_outcome(WARPWATCH("check", "add.lua"), 0, " 0 failed");
}

TEST("inspect", an_old_recording_gets_counts_here_and_opens_without_them) {
    const char *path = in_source("tests/fixtures/format-1/overlap.lua");
    Outcome alone = WARPWATCH("run", path, "--source", "recording", NO_WORKER);
    assert_outcome(alone, 0, "Hazards were not sought");
    if (!need_worker()) return;
    Outcome outcome = WARPWATCH("run", path, "--source", "recording", "--json");
    assert_outcome(outcome, 0, "No hazards");
    g_assert_cmpint(json_int(json_object_get(outcome.json, "counts"), "instructions"), >, 0);
}

TEST("inspect", it_works_through_a_hop) {
    if (!need_worker()) return;
    const char *hop = text_of("sh %s", write_file("hop", "cd /; exec \"$@\""));
    assert_outcome(WARPWATCH("inspect", write_file("sum.lua", lost_update()), "--via", hop,
                             "--worker", in_build("warpwatch-worker")),
                   1, "^! +7 .*\\*sum \\+= x\\[i\\]");
}

TEST("inspect", a_saved_race_takes_the_tick_away) {
    if (!need_worker()) return;
    const char *racy = read_file(in_source("tests/cases/verdicts/missing-barrier.lua"));
    const char *sound = replace(racy, "tile[t] = x[i];", "tile[t] = x[i]; __syncthreads();");
    g_autoptr(Screen) screen = EXPLORE(write_file("tile.lua", sound));
    screen_wait(screen, "✓.*No hazards");
    write_file("tile.lua", racy);
    screen_wait(screen, "✗ Wrong: Threads race for tile on line 8 and line 9");
}

static void damage(json_t *json, GRand *random) {
    const gint64 numbers[] = {-1, 0, 1, 33, 1 << 20, G_MAXINT64, G_MININT64};
    const char *key;
    size_t index;
    json_t *member;
    json_object_foreach (json, key, member) damage(member, random);
    json_array_foreach (json, index, member) damage(member, random);
    if (g_rand_int_range(random, 0, 150) > 0) return;
    json_integer_set(json, numbers[g_rand_int_range(random, 0, G_N_ELEMENTS(numbers))]);
    json_string_set(json, "");
    json_array_clear(json);
}

TEST("inspect", a_damaged_inspection_is_refused_or_harmless) {
    if (!need_worker()) return;
    g_autoptr(Dispatcher) dispatcher = dispatcher_new(
        (DispatcherOptions){.worker = in_build("warpwatch-worker"), .device = -1, .timeout_s = 60});
    const char *column = read_file(in_source("tests/cases/causes/tile-column.lua"));
    write_file("a.lua", replace(column, "__syncthreads();", "if (threadIdx.x % 2) return;"));
    g_autoptr(Experiment) experiment = experiment_open("a.lua", NULL, NULL);
    g_autoptr(Run) run =
        dispatcher_run(dispatcher, experiment, experiment->defaults, SOURCE_CPU, GOAL_INSPECT);
    g_autoptr(json_t) sound = json_incref(run->inspection->json);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int read = 0, count = rounds("WARPWATCH_TEST_ROUNDS", 500);
    for (int i = 0; i < count; i++) {
        g_autoptr(json_t) reply = json_pack("{s:o}", "inspection", json_deep_copy(sound));
        damage(reply, random);
        if (!products_read(run, GOAL_INSPECT, reply)) continue;
        g_free(counted_page(run, false));
        json_decref(result_json(run));
        read++;
    }
    g_assert_cmpint(read, >, count / 10);
    g_assert_cmpint(read, <, count);
}

// The GPU's numbers matched, and the recording holds the race.
TEST("inspect", a_recorded_hazard_needs_no_toolkit_and_follows_its_lines) {
    assert_outcome(RUN("cp", "-r", in_source("tests/fixtures/inspected"), "moved"), 0, "");
    write_file("moved/lucky.lua", text_of("-- one\n-- two\n%s", read_file("moved/lucky.lua")));
    for (const char *const *command = (const char *const[]){"run", "inspect", NULL}; *command;
         command++) {
        Outcome outcome =
            WARPWATCH(*command, "moved/lucky.lua", "--source", "recording", NO_WORKER, "--json");
        assert_outcome(outcome, 1, "race for tile on line 9 and line 10. The numbers match only");
        assert_says(outcome.out, "\"file\": \"moved/lucky.lua\"");
    }
}
