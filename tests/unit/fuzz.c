// Seeded mutations of real input, through every parser that is ours. WARPWATCH_TEST_ROUNDS asks for
// a longer run.
#include "base/text.h"
#include "base/wire.h"
#include "client/recording/recording.h"
#include "course.h"
#include "explain/result.h"
#include "model/plan/arguments.h"
#include "output/html.h"
#include "output/starter.h"
#include "script/draft.h"
#include "script/placeholder.h"
#include "source/extract.h"
#include "source/modules.h"
#include "source/probe.h"
#include "support/support.h"
#include "views/view.h"

static int below(GRand *random, size_t limit) {
    return g_rand_int_range(random, 0, (int)MAX(limit, 1));
}

static char *mutated(GRand *random, const char *text) {
    static const char *const pieces[] = {
        "{",         "}",          "(",          ")",           "<",        ">",
        "\"",        "'",          "/*",         "*/",          "//",       "\\\n",
        "\n#",       "R\"x(",      ";",          "::",          "[",        "]",
        "=",         ",",          " template ", " namespace ", " struct ", " __global__ ",
        " operator", "\n#define ", "\n#line 3 ", ".",           " / ",      "{{"};
    GString *changed = g_string_new(text);
    for (int edits = 1 + below(random, 5); edits > 0; edits--) {
        int at = below(random, changed->len),
            length = below(random, MIN(changed->len - (gsize)at, 40)), kind = below(random, 8);
        if (kind < 4) g_string_insert(changed, at, pieces[below(random, G_N_ELEMENTS(pieces))]);
        if (kind == 4 || kind == 5) g_string_erase(changed, at, length);
        if (kind == 6)
            g_string_insert_len(changed, below(random, changed->len), changed->str + at, length);
        if (kind == 7 && edits == 1) g_string_truncate(changed, (gsize)at);
    }
    g_autofree char *bytes = g_string_free(changed, false);
    return g_utf8_make_valid(bytes, -1);
}

static int count_lines(const char *text) {
    int count = 0;
    for (; *text; text++) count += *text == '\n';
    return count;
}

TEST("fuzz", the_scanner_keeps_lines_in_place) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const char *seed = text_of("%s%s", read_file(in_source("tests/scripts/lab/include/common.h")),
                               replace(read_file(in_source("tests/scripts/lab/handout.cu")),
                                       "#include \"include/common.h\"",
                                       "namespace a { template <class T, int K = 2> struct B : "
                                       "C<T> { __device__ T f() const { return K; } }; }"));
    for (int i = 0; i < rounds("WARPWATCH_TEST_ROUNDS", 1000); i++) {
        g_autofree char *source = mutated(random, seed);
        g_autoptr(Build) build = build_new("script", source);
        build->from_file = i % 2;
        build_add_name(build, &build->kernels, "apply", 1);
        g_autofree char *device = extract_device_code(build, false);
        g_assert_cmpint(count_lines(device), ==, count_lines(source));
        json_replace(&build->defines, json_pack("{s:s, s:s}", "N", "5", "T", "6"));
        g_free(modules_cpu_source(build));
        g_free(extract_shared_with(build, "real ramp N"));
        g_free(probe_key(build));
        g_assert_true(text_overwrite("lab.cu", source));
        g_free(starter_around("lab.cu", "lab.lua", NULL));
    }
}

TEST("fuzz", placeholders_give_valid_text) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(Run) run = recorded_run("vector-add", "");
    g_autoptr(json_t) values = result_for_script(run);
    for (int i = 0; i < 5 * rounds("WARPWATCH_TEST_ROUNDS", 1000); i++) {
        g_autofree char *text =
            mutated(random, "é {kernel.busy_ms} {host.stopwatch_ms / before.total.low_ms} {size} "
                            "{device.name} {{x} {findings}");
        g_autofree char *problem = NULL, *filled = placeholder_fill(text, values, NULL, &problem);
        g_free(placeholder_problem(text, run->settings, i % 2));
        g_assert_true(g_utf8_validate(filled, -1, NULL));
    }
}

// Replaces or removes one value, somewhere inside.
static void damage(GRand *random, json_t *value) {
    static const char *const others[] = {"null",       "-1",     "0",
                                         "1",          "7",      "33",
                                         "1e300",      "-1e300", "9223372036854775807",
                                         "2147483647", "\"\"",   "\"x\\u001b\"",
                                         "[]",         "{}",     "true",
                                         "[[9,9,9]]"};
    json_t *other = json_loads(others[below(random, G_N_ELEMENTS(others))], JSON_DECODE_ANY, NULL);
    void *member = json_object_iter(value);
    for (int skip = below(random, json_object_size(value)); skip > 0; skip--)
        member = json_object_iter_next(value, member);
    size_t index = (size_t)below(random, json_array_size(value));
    json_t *inner = member ? json_object_iter_value(member) : json_array_get(value, index);
    if ((json_object_size(inner) || json_array_size(inner)) && below(random, 6)) {
        damage(random, inner);
    } else if (member) {
        json_object_iter_set(value, member, other);
    } else {
        json_array_set(value, index, other);
    }
    json_decref(other);
}

static void show_everywhere(const Experiment *lesson, const Run *run, GRand *random) {
    g_autoptr(Canvas) canvas = canvas_new(1 + below(random, 140), 1 + below(random, 40));
    g_autoptr(Sweep) sweep = sweep_new(&lesson->knobs[below(random, (size_t)lesson->knob_count)]);
    for (guint i = 0; i < sweep->runs->len; i += 2) sweep->runs->pdata[i] = run_ref((Run *)run);
    for (int view = 0; view < VIEW_COUNT; view++) {
        Scene scene = {.run = run,
                       .sweep = sweep,
                       .assembly = run,
                       .zoom = below(random, 12),
                       .large = below(random, 2),
                       .scroll = SCROLL_UNSET};
        views[view].draw(&scene, canvas_pane(canvas));
    }
    g_autofree char *text = canvas_text(canvas, false);
    g_assert_null(strchr(text, '\033'));
    json_decref(result_json(run));
    Html *html = html_new();
    html_add_run(html, run, "");
    g_free(html_finish(html));
}

static const char *const lessons[] = {"vector-add", "warm-up", "overlap", "million-threads"};

// The lines of a recording that holds only this run: the card's, the build's and the plan's.
static GStrv recording_lines(const Run *run) {
    g_autoptr(Recording) recording = recording_new("whole.jsonl");
    recording_add(recording, run);
    g_assert_true(recording_save(recording, NULL));
    return g_strsplit(read_file("whole.jsonl"), "\n", -1);
}

static void write_damaged(GRand *random, GStrv lines, int index) {
    g_autoptr(json_t) line = json_loads(lines[index], 0, NULL);
    for (int edits = 1 + below(random, 3); edits > 0; edits--) damage(random, line);
    g_auto(GStrv) damaged = g_strdupv(lines);
    g_free(damaged[index]);
    damaged[index] = json_line(line);
    g_autofree char *text = g_strjoinv("\n", damaged);
    g_assert_true(text_overwrite("damaged.jsonl", text));
}

TEST("fuzz", a_damaged_recording_is_refused_or_shown) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int shown = 0;
    for (size_t n = 0; n < G_N_ELEMENTS(lessons); n++) {
        g_autoptr(Run) whole = recorded_run(lessons[n], "");
        g_autoptr(Experiment) lesson = course_open(lessons[n], NULL);
        g_auto(GStrv) lines = recording_lines(whole);
        for (int i = 0; i < rounds("WARPWATCH_TEST_ROUNDS", 1000) / 10; i++) {
            write_damaged(random, lines, MIN(i % 4, 2));
            g_autoptr(Recording) recording = recording_open("damaged.jsonl", NULL);
            g_autoptr(Run) run =
                run_new(lesson->origin, whole->settings, SOURCE_RECORDING, whole->goal);
            g_autoptr(json_t) draft = draft_new(lesson, run->settings, NULL);
            if (!recording ||
                !recording_play_build(recording, json_object_get(draft, "build"), run, NULL))
                continue;
            run->plan = draft_to_plan(lesson, draft, run->settings, run->report, NULL);
            run->done = run->plan && recording_play_products(recording, run, NULL);
            if (run->done) show_everywhere(lesson, run, random);
            shown += run->done;
        }
    }
    g_assert_cmpint(shown, >, 100);
}

TEST("fuzz", damaged_recording_text_is_refused_with_its_line) {
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    const char *text = read_file(in_source("tests/fixtures/format-1/recordings/warm-up.jsonl"));
    for (int i = 0; i < rounds("WARPWATCH_TEST_ROUNDS", 1000) / 5; i++) {
        g_autofree char *changed = mutated(random, text);
        g_autoptr(GError) error = NULL;
        g_assert_true(text_overwrite("r.jsonl", changed));
        g_autoptr(Recording) recording = recording_open("r.jsonl", &error);
        if (!recording) assert_says(error->message, "^r.jsonl:\\d+: ");
    }
}

TEST("fuzz", a_damaged_request_is_refused_or_sound) {
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (size_t n = 0; n < G_N_ELEMENTS(lessons); n++) {
        g_autoptr(Run) run = recorded_run(lessons[n], "");
        for (int i = 0; i < rounds("WARPWATCH_TEST_ROUNDS", 1000) / 2; i++) {
            g_autoptr(json_t) request = json_deep_copy(run->plan->json);
            if (i % 4) damage(random, request);
            g_autofree char *line = json_line(request),
                            *sent = i % 4 ? g_strdup(line) : mutated(random, line);
            Wire wire;
            wire_init(&wire);
            wire_feed(&wire, sent, strlen(sent));
            wire_feed(&wire, "\n", 1);
            g_autoptr(json_t) received = wire_next(&wire);
            wire_clear(&wire);
            g_autoptr(GError) error = NULL;
            g_autoptr(Plan) plan = plan_parse(received, &error);
            g_assert_true(!plan != !error);
            if (!plan) continue;
            g_free(modules_host_source(plan));
            FOR_EACH_OP (op, plan->program) {
                const Kernel *kernel =
                    op->kind == OP_LAUNCH ? report_kernel(run->report, op->name) : NULL;
                if (kernel) arguments_check(plan, op, kernel->signature, NULL, NULL);
                if (op->kind == OP_COPY_IN)
                    g_assert_cmpint(op_copy_bytes(plan, op), <=,
                                    buffer_bytes(&plan->buffers[op->values[0].buffer]));
            }
        }
    }
}

TEST("fuzz", a_damaged_script_is_refused_with_its_name) {
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    const char *text = read_file(in_source("experiments/12-overlap.lua"));
    for (int i = 0; i < rounds("WARPWATCH_TEST_ROUNDS", 1000) / 3; i++) {
        g_autofree char *changed = mutated(random, text);
        g_autoptr(GError) error = NULL;
        g_assert_true(text_overwrite("s.lua", changed));
        g_autoptr(Experiment) experiment = experiment_open("s.lua", NULL, &error);
        if (experiment) json_decref(draft_new(experiment, experiment->defaults, &error));
        if (error) assert_says(error->message, "\\As.lua:\\d+: ");
    }
}
