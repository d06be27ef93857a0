// Each mistake gets an answer that names the file, the line and the cause.
#include "explain/verdict.h"
#include "support/support.h"

typedef struct {
    const char *from, *to, *answer;
} Slip;

#define SIZE "size = 1000,"
#define AND(keys) SIZE, SIZE " " keys ","
#define PROGRAM(body)                                                                              \
    AND("program = function(gpu, p) local a, sum = gpu.input('a', 'int', 8), gpu.output('sum', "   \
        "'int', 8) " body " en"                                                                    \
        "d")
#define ONE "{ grid = 1, block = 8 }"

static void check_mistakes(const Slip *mistakes, size_t count) {
    for (const Slip *mistake = mistakes; mistake < mistakes + count; mistake++) {
        g_test_message("%s", mistake->to);
        Outcome outcome = WARPWATCH(
            "run", write_file("add.lua", replace(small_script, mistake->from, mistake->to)));
        assert_outcome(outcome, 2, "");
        assert_says(outcome.err, text_of("\\Aadd\\.lua:%s", mistake->answer));
        g_assert_cmpstr(outcome.out, ==, "");
    }
}

TEST("mistakes", in_lua) {
    static const Slip mistakes[] = {
        {SIZE, "size = 1000", "3: '}' expected"},
        {AND("blok = 64"), "2: unknown key \"blok\"; did you mean block"},
        {SIZE, "size = 1000 / 512,", "2: size must be a whole number, not 1.953125"},
        {SIZE, "size = -5,", "2: size must be"},
        {SIZE, "size = 0 / 0,", "2: .*nan"},
        {SIZE, "size = knob{},", "2: a knob needs"},
        {SIZE, "size = knob{ 1, 2, default = 3 },", "2: the default, 3"},
        {AND("knobs = { sync = knob{ 1, 2 } }"), "2: .*sync, which is a toggle"},
        {AND("toggles = { 'lanch' }"), "2: .*did you mean launch"},
        {AND("set = { synk = false }"), "2: .*did you mean sync"},
        {AND("set = { timer = 'event' }"), "2: .*did you mean events"},
        {AND("steps = { { txet = '' } }"), "2: .*did you mean text"},
        {AND("steps = { { text = '{kernal.busy_ms}' } }"), "2: .*did you mean kernel"},
        {AND("steps = { { text = '{kernel.bussy_ms}' } }"), "2: .*did you mean busy_ms"},
        {AND("steps = { { hide = { 'finding' } } }"), "2: .*did you mean findings"},
        {AND("steps = { { view = 'timelin' } }"), "2: .*did you mean timeline"},
        {AND("steps = { { ask = { '?', 'a', 'b' }, answer = 3 } }"), "2: answer is 3"},
        {AND("kernel_file = 'absent.cu'"), "2: kernel_file absent.cu: No such file"},
        {"\"Add\"", "“Add”", "2: the curly quote “"},
        {"kernel = [=[", "kernel = [[ a[b[0]] ", "3: .*\\[=\\["},
        {"return {", "local t = {", "\\d+: the script must return a table"},
    };
    check_mistakes(mistakes, G_N_ELEMENTS(mistakes));
}

TEST("mistakes", beyond_the_sandbox) {
    static const Slip mistakes[] = {
        {"return {", "os.execute('true') return {", "1: os is not available"},
        {"return {", "io.open('x', 'w') return {", "1: io is not available"},
        {"return {", "load('x = 1')() return {", "1: load is not available"},
        {"return {", "while true do pcall(function() while true do end end) end return {",
         "1: .*time limit"},
        {"return {", "local _ = ('a'):rep(4000):find('.-.-.-.-.-b') return {", "1: .*time limit"},
        {"return {",
         "local s = ('a'):rep(4000) coroutine.wrap(function() while true do pcall(function() "
         "for _ in s:gmatch('.-.-.-.-b') do end end) end end)() return {",
         ".*time limit"},
        {"return {", "local _ = ('x'):rep(1 << 30) return {", ".*memory limit"},
        {"return {", "error(#(''):rep(1 << 62) .. ' long') return {", "1: 0 long"},
        {"return {", "table.move({}, 1, 1 << 60, 2) return {", "1: .*memory limit"},
        {"return {",
         "table.insert(setmetatable({}, { __len = function() return 1 << 60 end }), 1, 0) return {",
         "1: .*memory limit"},
        {"return {",
         "setmetatable({}, { __gc = function() while true do end end }) "
         "for _ = 1, 1e5 do local _ = {} end error('lived') return {",
         "1: lived"},
        {"return {", "string.find('a', {}) return {", "1: bad argument #2 to 'find'"},
        {SIZE, "size\u200b = 1000,", "2: a zero-width space is not Lua"},
        {"return {", "local s = 'x' while true do pcall(function() s = s .. s end) end return {",
         ".*memory limit"},
        {"return {", "local function f() return 1 + f() end f() return {", "1: .*stack overflow"},
        {PROGRAM("for _ = 1, 1e6 do gpu.wait() end"), "2: .*limit of 20000"},
    };
    check_mistakes(mistakes, G_N_ELEMENTS(mistakes));
}

TEST("mistakes", in_sources_and_launches) {
    static const Slip mistakes[] = {
        {"sum[i] = a[i]", "summ[i] = a[i]", "6: .*summ"},
        {"sum[k] = a[k]", "sum[k] = z[k]", "10: .*z"},
        {"a[i] + b[i]", "a[i] – b[i]", "6: the dash –"},
        {"__global__ void", "__global__\u00a0void", "4: a no-break space is not C"},
        {"void add", "void\u200badd", "4: a zero-width space \\(U\\+200B\\) is not C"},
        {"a[i] + b[i]", "a[i]\u2009+ b[i]", "6: the special space U\\+2009"},
        {"__global__ void", "#define\u00a0N 4\n__global__ void", "4: a no-break space"},
        {"__global__ void", "void", "3: the source has no kernel"},
        {AND("args = { 'input', 'input', 'output' }"), "2: .*add.*4"},
        {AND("args = { 'input', 'input', 'output', 2.5 }"), "2: .*`int n`.*2\\.5"},
        {AND("args = { 'input', 'input', 'output', 2^40 }"), "2: .*`int n`"},
        {AND("args = { 'input', 'input', 'output', 'input' }"), "2: .*`int n`"},
        {AND("args = { 'input', 'input', 7, 'size' }"), "2: .*sum"},
        {AND("args = { 'input', 'input', 'ouput', 'size' }"), "2: .*did you mean output"},
        {AND("grid = 1000000 / 512"), "2: .*1953\\.125"},
        {SIZE, "size = 2^44,", "\\d+: .*size"},
        {SIZE, "size = 2^62,", "\\d+: .*size"},
        {PROGRAM("gpu.launch('ad', " ONE ", a, a, sum, 8)"), "2: .*did you mean add"},
        {PROGRAM("gpu.lanch()"), "2: .*did you mean launch"},
        {PROGRAM("gpu.input('x', 'int', p.sise)"), "2: .*did you mean size"},
        {PROGRAM("gpu.input('x', 'flaot', 8)"), "2: .*did you mean float"},
        {PROGRAM("gpu.launch('add', " ONE ", gpu.input('x', 'float', 8), a, sum, 8)"),
         "2: .*const int.*float"},
        {PROGRAM("gpu.launch('add', " ONE ", a:slice(4, 8), a, sum, 8)"), "2: .*past the end"},
        {PROGRAM("gpu.launch('add', " ONE ", gpu.input('x', 'int', 8, { fill = 'j' }), a, sum, 8)"),
         "2: .*j"},
        {PROGRAM("gpu.input('x', 'int', 9999, { file = 'add.lua' })"), "2: .*add.lua"},
        {PROGRAM("gpu.scratch('x', 'double', 2^36)"), "2: .*free"},
    };
    if (need_worker()) check_mistakes(mistakes, G_N_ELEMENTS(mistakes));
}

TEST("mistakes", an_error_in_a_file_is_at_that_files_line) {
    if (!need_worker()) return;
    write_file("lab/scale.h", "#pragma once\n\n__device__ int twice(int x) { return 2 * y; }\n");
    write_file("lab/lab.cu", "#include <vector>\n#include \"scale.h\"\n__global__ void run(int "
                             "*out) { *out = twice(1); }\nint main() {}\n");
    assert_outcome(
        WARPWATCH("run", write_file("lab/lab.lua", "return { size = 1, kernel_file = 'lab.cu' }")),
        2, "^lab/scale.h:3: .*\"y\"");
}

TEST("mistakes", a_kernel_that_is_an_operator_is_refused) {
    if (!need_worker()) return;
    write_file("lab.cu", "struct S {};\n__global__ void operator<(S a, S b) {}\n");
    assert_outcome(WARPWATCH("new", "around.lua", "--from", "lab.cu"), 0, "around.lua");
    assert_outcome(WARPWATCH("run", "around.lua"), 2,
                   "^around.lua:\\d+: a kernel's name must be a name");
    assert_outcome(
        WARPWATCH("run", write_file("lab.lua", "return { size = 1, kernel_file = 'lab.cu' }")), 2,
        "^lab.cu:2: ");
}

TEST("mistakes", a_missing_header_is_named_when_the_kernel_fails_without_it) {
    if (!need_worker() || !need_program("nvcc")) return;
    const char *script =
        write_file("lab.lua", "return { size = 1, host = false, kernel_file = 'lab.cu' }");
    write_file(
        "lab.cu",
        "\n#include \"gone.h\"\n__global__ void run(int *out, int n) { *out = twice(n); }\n");
    assert_outcome(WARPWATCH("run", script), 2,
                   "^lab.cu:3: .*twice.*\nlab.cu:2: gone.h: No such file");
    write_file("lab.cu", replace(read_file("lab.cu"), "twice(n)", "2 * n"));
    assert_outcome(WARPWATCH("run", script), 0, "");
}

TEST("mistakes", macros_do_not_disturb_our_own_code) {
    if (!need_worker()) return;
    const char *script = replace(
        small_script, SIZE,
        SIZE " defines = { N = 1, T = 2, D = 3, A = 4, F = 5, R = 6, I = 7, real = 'float' },");
    assert_outcome(WARPWATCH("run", write_file("add.lua", script)), 0, "All 1,000 results match");
}

TEST("mistakes", an_oversized_source_is_refused) {
    write_file("big.cu", keep(g_strnfill(3UL << 20, ' ')));
    assert_outcome(
        WARPWATCH("run", write_file("big.lua", "return { size = 1, kernel_file = 'big.cu' }")), 2,
        "big.cu: .*limit is 2 MB");
}

TEST("mistakes", a_missing_temporary_folder_has_its_remedy) {
    if (!need_worker()) return;
    g_setenv("TMPDIR", "/no/such/folder", true);
    g_setenv("XDG_CACHE_HOME", text_of("%s/cache", g_getenv("WARPWATCH_TEST_HOME")), true);
    assert_outcome(WARPWATCH("run", write_file("add.lua", small_script)), 2,
                   "/no/such/folder.*set TMPDIR to a folder that you can write to");
}

TEST("mistakes", files_as_users_save_them_give_the_same_result) {
    if (!need_worker()) return;
    const char *script =
        replace(replace(small_script, "\"Add\"", "\"Adición\""), "int i =", "/* índice */ int i =");
    const char *path = write_file("mis prácticas/suma \"1\".lua",
                                  text_of("\xEF\xBB\xBF%s", replace(script, "\n", "\r\n")));
    assert_outcome(WARPWATCH("run", path), 0, "Adición(?s:.*)All 1,000 results match");
    write_file(path, replace(read_file(path), "sum[i] =", "summ[i] ="));
    assert_outcome(WARPWATCH("run", path), 2, "^mis prácticas/suma \"1\".lua:6: ");
    assert_outcome(
        WARPWATCH("run",
                  write_file("latin.lua", replace(small_script, "int i =", "/* \xED */ int i ="))),
        0, "results match");
}

#define KERNEL                                                                                     \
    "// Doubles.\n__global__ void twice(int *x, int n) {\n  if (threadIdx.x < n) x[0] *= 2;\n}\n"

TEST("mistakes", a_source_with_bare_carriage_returns_has_its_kernel_and_its_lines) {
    if (!need_worker()) return;
    write_file("twice.cu", replace(KERNEL, "\n", "\r"));
    assert_outcome(WARPWATCH("new", "twice", "--from", "twice.cu"), 0, "Wrote");
    assert_outcome(WARPWATCH("run", "twice.lua", "--set", "size=1"), 0, "kernel");
    write_file("twice.cu", replace(replace(KERNEL, "x[0]", "y[0]"), "\n", "\r"));
    assert_outcome(WARPWATCH("run", "twice.lua"), 2, "^twice.cu:3: ");
}

TEST("mistakes", new_from_names_a_pasted_space_and_writes_nothing) {
    const char *const pasted[] = {"int\u00a0*x", "int *\u200bx", "int \ufeff*x"};
    for (size_t i = 0; i < G_N_ELEMENTS(pasted); i++) {
        write_file("twice.cu", replace(KERNEL, "int *x", pasted[i]));
        assert_outcome(WARPWATCH("new", "twice", "--from", "twice.cu"), 2,
                       "^twice.cu:2: a (no-break|zero-width) space");
        g_assert_false(g_file_test("twice.lua", G_FILE_TEST_EXISTS));
    }
    write_file("twice.cu", replace(KERNEL, "Doubles.", "“Doubles”\u00a0\u200b"));
    assert_outcome(WARPWATCH("new", "twice", "--from", "twice.cu"), 0, "Wrote");
}

TEST("mistakes", text_that_is_not_utf_8_is_named_and_the_script_still_opens) {
    write_file("old/add.lua", replace(small_script, "\"Add\"", "\"Adici\xF3n\""));
    assert_outcome(WARPWATCH("list", "old"), 0, "^old/add.lua:2: this line is not UTF-8");
    if (!need_worker()) return;
    assert_outcome(WARPWATCH("run", "old/add.lua"), 0, "add.lua:2: .*save the file as UTF-8");
    write_file("twice.cu", "// Jos\xE9\n" KERNEL);
    const char *script = write_file("twice.lua", "return { size = 1, kernel_file = 'twice.cu' }");
    assert_lacks(WARPWATCH("run", script).all, "UTF-8");
    write_file("twice.cu", replace(KERNEL, "x[0] *= 2", "printf(\"\xE9\")"));
    assert_says(WARPWATCH("run", script).err, "^twice.cu:3: this line is not UTF-8");
}

TEST("mistakes", control_characters_never_reach_the_terminal) {
    write_file("odd/odd.lua", replace(small_script, "\"Add\"", "\"\\27]0;x\\7=<b>\""));
    assert_outcome(WARPWATCH("list", "odd"), 0, "\\\\x1b]0;x\\\\x07");
    if (!need_worker()) return;
    Outcome printed = WARPWATCH("run", in_source("tests/scripts/printing.lua"));
    assert_outcome(printed, 0, "thread 3 says \\\\x1b\\[2J");
    g_assert_null(strchr(printed.all, '\033'));
    const char *flood =
        replace(small_script, "if (i < n)",
                "for (int k = 0; k < 99; k++) printf(\"a long line of output\\n\"); if (i < n)");
    assert_outcome(WARPWATCH("run", write_file("flood.lua", flood)), 0,
                   "cut at the limit of 16 KB");
}

static const char *const filled_script = "return { size = 8, host = false, knobs = { stuck = 0 }, "
                                         "kernel = '__global__ void k(int *a) {}',\n"
                                         "  program = function(gpu, p)\n"
                                         "    local a = gpu.input('a', 'int', p.size, { fill = '({ "
                                         "while (*(volatile const int *)&stuck) {} i; })' })\n"
                                         "    gpu.launch('k', { grid = 1, block = 1 }, a) end }";

TEST("mistakes", the_time_limit_is_for_a_fill_and_not_for_the_wait_before_it) {
    if (!need_worker()) return;
    const char *script = write_file("filled.lua", filled_script);
    assert_outcome(WARPWATCH("run", script, "--set", "stuck=1", "--timeout", "0.5"), 1,
                   "fills the inputs did not end within the time limit\\s+of 0.5 s");
    g_autoptr(Experiment) experiment = experiment_open(script, NULL, NULL);
    g_autoptr(Dispatcher) dispatcher = dispatcher_new(
        (DispatcherOptions){.worker = in_build("warpwatch-worker"), .device = -1, .timeout_s = 1});
    g_autoptr(Settings) settings = settings_ref(experiment->defaults);
    g_autoptr(Run) first =
        dispatcher_run(dispatcher, experiment, settings, SOURCE_CPU, GOAL_MEASURE);
    g_assert_cmpint(verdict_of(first), ==, RESULT_UNCHECKED);
    // Stopped runners stand in for one that is still making its context.
    g_autoptr(GArray) runners = own_processes("^warpwatch-child");
    g_assert_cmpuint(runners->len, >, 0);
    const char *pids = "";
    for (guint i = 0; i < runners->len; i++)
        pids = text_of("%s %d", pids, g_array_index(runners, GPid, i));
    RUN("sh", "-c", text_of("kill -STOP%s; (sleep 2; kill -CONT%s) >/dev/null 2>&1 &", pids, pids));
    g_assert_true(experiment_assign(experiment, &settings, "size=16", NULL));
    g_autoptr(Run) late =
        dispatcher_run(dispatcher, experiment, settings, SOURCE_CPU, GOAL_MEASURE);
    g_assert_no_error(late->error);
    g_assert_cmpint(verdict_of(late), ==, RESULT_UNCHECKED);
}
