// Each toggle changes the plan as documented, and nothing else does.
#include "source/extract.h"
#include "support/support.h"

// The timed program as words, with ( and ) for a stopwatch's start and stop.
static const char *program_of(const char *lesson, const char *settings) {
    static const char *const words[] = {
        [OP_START] = "(",      [OP_STOP] = ")",        [OP_WAIT] = "wait",   [OP_COPY_IN] = "in",
        [OP_COPY_OUT] = "out", [OP_LAUNCH] = "launch", [OP_GRAPH] = "graph", [OP_HOST] = "host"};
    g_autoptr(Run) run = recorded_run(lesson, settings);
    GString *text = g_string_new(NULL);
    FOR_EACH_OP (op, run->plan->program)
        g_string_append_printf(text, "%s%s", text->len ? " " : "", words[op->kind]);
    return keep(g_string_free(text, false));
}

TEST("unit", toggles_shape_the_program) {
    g_assert_cmpstr(program_of("vector-add", ""), ==,
                    "( host ) ( ( in in wait ) ( launch wait ) ( out wait ) )");
    g_assert_cmpstr(program_of("vector-add", "sync=off"), ==,
                    "( host ) ( ( in in ) ( launch ) ( out ) )");
    g_assert_cmpstr(program_of("vector-add", "transfers=off"), ==, "( host ) ( ( launch wait ) )");
    g_assert_cmpstr(program_of("vector-add", "launch=off"), ==,
                    "( host ) ( ( in in wait ) ( out wait ) )");
    g_assert_cmpstr(program_of("vector-add", "timer=events"), ==,
                    "( host ) ( ( in in ) wait ( launch ) wait ( out ) wait )");
}

TEST("unit", streams_have_one_stopwatch) {
    g_assert_cmpstr(program_of("overlap", "streams=2"), ==, "( in launch out in launch out wait )");
}

TEST("unit", the_route_does_not_pay_for_untimed_work) {
    assert_says(program_of("wrong-clock", "timer=clock"), "^launch \\( host \\) wait \\( \\( in");
}

TEST("unit", resident_data_moves_outside_the_timed_program) {
    g_autoptr(Run) run = recorded_run("vector-add", "transfers=off");
    g_assert_cmpint(run->plan->before.count, ==, 2);
    g_assert_cmpint(run->plan->after.count, ==, 1);
}

TEST("unit", a_digest_ignores_the_order_of_keys_and_nothing_else) {
    const char *const texts[] = {
        "{\"a\": 1, \"b\": [\"x\", 2.5]}", "{\"b\": [\"x\", 2.5], \"a\": 1}",
        "{\"a\": 1.0, \"b\": [\"x\", 2.5]}", "{\"a\": \"1\", \"b\": [\"x\", 2.5]}",
        "{\"a\": 1, \"b\": [[\"x\"], 2.5]}"};
    const char *digests[G_N_ELEMENTS(texts)];
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(json_t) value = json_loads(texts[i], 0, NULL);
        digests[i] = keep(json_digest(value));
        g_assert_true(g_str_equal(digests[i], digests[0]) == (i < 2));
    }
}

TEST("unit", host_code_is_blanked_and_lines_keep_their_place) {
    const char *source =
        "#include <vector>\nconst int N = 4;\nstd::vector<int> all;\nint helper() { return '}'; }\n"
        "__global__ void fill(int *x) { x[0] = N; }\nint main() { fill<<<1, 1>>>(0); }\n";
    g_autoptr(Build) build = build_new("script", source);
    build->from_file = true;
    json_put_text(build->defines, "N", "9");
    assert_says(keep(extract_device_code(build, false)),
                "\\A *\\nconst int N = 9;\\n *\\n *\\n__global__ void fill.*\\n *\\n\\z");
}
