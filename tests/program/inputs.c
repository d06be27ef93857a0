// Buffers that are filled from files and lists, and the calls that labs need.
#include "script/inputs.h"
#include "support/support.h"

// Runs a program around a kernel that copies `count` elements of x, each of which must be `want`.
static Outcome run_on_file(const char *type, int count, const char *options, const char *want) {
    const char *script =
        text_of("return { host = false, kernel = '__global__ void copy(const %s *x, double *y) "
                "{ y[threadIdx.x] = x[threadIdx.x]; }',\n"
                "program = function(gpu)\n"
                "  local x = gpu.input('x', '%s', %d, { %s })\n"
                "  gpu.launch('copy', { grid = 1, block = x.count }, x,\n"
                "             gpu.output('y', 'double', x.count, { want = '%s' })) end }",
                type, type, count, options, want);
    return WARPWATCH("run", write_file("read.lua", script), "--json");
}

static void write_bytes(const char *path, const void *bytes, gssize count) {
    g_assert_true(g_file_set_contents(path, bytes, count, NULL));
}

TEST("inputs", text_is_read_as_users_save_it) {
    static const char *const texts[] = {
        "1 2 3 4",
        "1,2\r\n3,4\r\n",
        "\357\273\2771.0;2.0\r3.0;4e0\r",
        "# heights in m\xE8tres, at Z\xFCrich and elsewhere\n1\t2\n\n+3\t4 # the last\n",
        "1.0\n2.0\n3.0\n4.0\n", // As many bytes as four floats have.
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts) && need_worker(); i++) {
        write_bytes("my data.txt", texts[i], -1);
        assert_outcome(run_on_file(i % 2 ? "int" : "float", 4, "file = 'my data.txt'", "i + 1"), 0,
                       "All 4 results match");
    }
}

TEST("inputs", a_table_that_is_refused_still_has_a_size_in_bytes) {
    if (!need_worker()) return;
    write_file("a.csv", "1,2\n3\n");
    const char *script = "return { kernel = '__global__ void k() {}', program = function(gpu)\n"
                         "local data = gpu.file('a.csv')\n"
                         "gpu.launch('k', { grid = 1, block = data.%s }) end }";
    assert_outcome(WARPWATCH("run", write_file("a.lua", text_of(script, "bytes"))), 0, "");
    assert_outcome(WARPWATCH("run", write_file("a.lua", text_of(script, "count"))), 2,
                   "a.lua:3: file .*a.csv:2: this row has 1 number");
}

// Each file holds the numbers from 1.5 to 4.5, or for an image from 1 to 4.
TEST("inputs", an_exported_program_reads_the_same_numbers) {
    static const char *const files[][3] = {
        {"a.csv", "\357\273\277x,y\r\n\"1.5\",\"2.5\",\r\n,,\r\n3.5, 4.5 # b", "header = 1"},
        {"b.csv", "1,5;#DIV/0!\n3,5;0.004,5\n", "thousands = '.', missing = 2.5"},
        {"c.csv", "1.5\n2.5\n\n4.5\n", "missing = 3.5"},
        {"d.tsv", "1.5\t\n3.5\t4.5\n", "missing = 2.5"},
        {"e.txt", "1.5,2.5,3.5\n4.5", "ragged = true"},
        {"f.pgm", "P5\r\n# by hand\r\n2 2\r\n255\r\n\1\2\3\4", ""},
        {"g.pgm", "P2 2 2 9\n1 2\n3 4\n", ""},
    };
    if (!need_worker() || !need_program("nvcc")) return;
    const char *script = "return { host = false, program = function(gpu)\n";
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        const char *name = write_file(files[i][0], files[i][1]);
        script = text_of("%s gpu.launch('twice', { grid = 1, block = 4 }, gpu.inout('%c', 'float',"
                         " 4, { file = '%s', want = '2 * i + %d', %s }))\n",
                         script, *name, name, *files[i][2] ? 3 : 2, files[i][2]);
    }
    write_file("a.lua", text_of("%s end, kernel = '__global__ void twice(float *x) "
                                "{ x[threadIdx.x] *= 2; }' }",
                                script));
    assert_outcome(WARPWATCH("run", "a.lua"), 0, "All 28 results match");
    write_file("a.cu", WARPWATCH("export", "a.lua").out);
    assert_outcome(WARPWATCH("run", "a.cu", "--json"), 0, "result: ok");
}

TEST("inputs", images_give_their_samples) {
    static const char *const images[] = {"P5 2 2 255 \x0A\x0B\x0C\x0D",
                                         "P5\r\n# by hand\r\n2 2\r\n255\r\n\x0A\x0B\x0C\x0D",
                                         "P2\n2 2\n15\n10 11\n12 13\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(images) && need_worker(); i++) {
        write_bytes("a.PGM", images[i], -1);
        assert_outcome(run_on_file("float", 4, "file = 'a.PGM'", "i + 10"), 0, "All 4 results");
    }
    if (!need_worker()) return;
    write_bytes("deep.pgm", "P5 2 1 65535\n\x01\x02\x01\x03", -1);
    assert_outcome(run_on_file("int", 2, "file = 'deep.pgm'", "258 + i"), 0, "All 2 results");
    assert_outcome(run_on_file("unsigned char", 2, "file = 'deep.pgm'", "0"), 2,
                   "deep.pgm: \"258\" is outside the range of unsigned char");
}

TEST("inputs", a_file_that_does_not_suit_is_named) {
    static const struct {
        const char *name, *bytes, *type, *message;
    } files[] = {
        {"a.csv", "height,width\n1,2\n3,4\n", "float",
         "a.csv:1: \"height\" is not a n.*header = 1"},
        {"a.txt", "4\n1\n2\n3\n4\n", "float", "read.lua:3: a.txt holds 5 numbers.*header = 1"},
        {"a.txt", "1 2 3\n", "float", "holds 3 numbers, but the buffer x takes 4"},
        {"a.txt", "1 2\n3.5 4\n", "int", "a.txt:2: \"3.5\" is not a whole number"},
        {"a.txt", "1 2 3 4e10\n", "int", "\"4e10\" is outside the range of int"},
        {"a.txt", "1 2 3 1e39\n", "float", "\"1e39\" is outside the range of float"},
        {"a.pgm", "P5 2 2 255\n\1\2\3", "float", "cut short: it has 3 of its 4 values"},
        {"a.pgm", "P5 2 x", "float", "a.pgm:1: an image starts with its width"},
        {"a.ppm", "P6 2 1 255\n\1\2\3\4\5\6", "float", "6 numbers \\(2 by 1 pixels of 3\\)"},
        {"a.npy", "\x93NUMPY\1 a header of the array", "float", "a.npy is a NumPy"},
        {"a.bin", "\1\2\3\4\1\2\3\4", "float", "holds 8 bytes, but the buffer x needs 16"},
        {"a.bin", "\1\2\3\4\1\2\3\4\1\2\3\4\1\2\3\4\1", "float", "17 bytes, which is no whole"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files) && need_worker(); i++) {
        write_bytes(files[i].name, files[i].bytes, -1);
        Outcome outcome = run_on_file(files[i].type, 4, text_of("file = '%s'", files[i].name), "0");
        assert_outcome(outcome, 2, files[i].message);
    }
}

TEST("inputs", the_unread_end_of_a_file_is_a_finding) {
    if (!need_worker()) return;
    write_bytes("a.bin", (const int[]){1, 2, 3, 4, 5, 6, 7, 8}, 8 * sizeof(int));
    assert_outcome(run_on_file("int", 4, "file = 'a.bin'", "i + 1"), 0,
                   "file-unread(?s:.*)holds 32 bytes, and x takes only the first 16");
    assert_lacks(run_on_file("int", 4, "file = 'a.bin', format = 'raw'", "i + 1").out, "unread");
    assert_lacks(run_on_file("int", 8, "file = 'a.bin'", "i + 1").out, "unread");
    write_file("a.txt", "abcd\n");
    Outcome letters = run_on_file("char", 4, "file = 'a.txt'", "97 + i");
    assert_outcome(letters, 0, "All 4 results match");
    assert_lacks(letters.out, "unread");
}

TEST("inputs", mistakes_in_the_calls_are_named) {
    static const char *const mistakes[][2] = {
        {"gpu.memset(y, 1.5)", "sets each byte"},
        {"gpu.memset(y, 256)", "sets each byte"},
        {"gpu.copy(y, y:slice(0, 4))", "16 bytes of y into 32 bytes"},
        {"gpu.copy(y:slice(0, 4), y:slice(2, 4))", "overlap"},
        {"gpu.input('v', 'View', 1, { fill = { y, 8 } })", "value 1 of the fill of v is a buffer"},
        {"gpu.input('v', 'View', 2, { fill = { 8, y } })", "has 2 values, and its fields take 4"},
        {"gpu.input('v', 'View', 1, { fill = { 8, 9 } })", "value 2 .* takes a buffer, not 9"},
        {"gpu.host('one_cup', y)", "no function called one_cup; did you mean one_cpu"},
        {"gpu.host('one', y)", "one runs only on the GPU"},
        {"gpu.library('best', y)", "a table of options"},
        {"gpu.library('bets', {}, y)", "did you mean best"},
        {"gpu.library('best', {}, y)", "a buffer of its own in place of y"},
        {"gpu.file('absent.pgm')", "absent.pgm: No such file"},
        {"local _ = gpu.file('labs.lua').widht", "did you mean width"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes) && need_worker(); i++) {
        const char *script = text_of(
            "return { kernel = [=[ struct View { int n; int *at; }; void one_cpu(int *y) {}\n"
            "__global__ void one(int *y) { y[threadIdx.x] = 1; } ]=],\n"
            "library = 'void best(int *y) {}', program = function(gpu)\n"
            "local y = gpu.output('y', 'int', 8) gpu.launch('one', { grid = 1, block = 8 }, y)\n"
            "%s end }",
            mistakes[i][0]);
        assert_outcome(WARPWATCH("run", write_file("labs.lua", script)), 2,
                       text_of("labs.lua:5: .*%s", mistakes[i][1]));
    }
}

TEST("inputs", a_yardstick_is_left_unchecked_with_no_gpu) {
    if (!need_worker()) return;
    assert_outcome(WARPWATCH("run", in_source("tests/yardsticks/sum.lua"), "--set", "size=1024"), 0,
                   "cuBLAS +no estimate(?s:.*)result matches.* is not checked");
}

TEST("gpu", yardsticks_are_timed_and_checked) {
    if (!need_gpu() || !need_program("nvcc")) return;
    Outcome run = WARPWATCH("run", in_source("tests/yardsticks/sum.lua"), "--json");
    assert_outcome(run, 0, "All 1,048,579 results match");
    const char *const labels[] = {"mine", "cuBLAS", "CUB", "Thrust"};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        const json_t *bar = json_object_get(json_object_get(run.json, "labels"), labels[i]);
        g_assert_cmpfloat(json_number(bar, "busy_ms"), >, 0);
        g_assert_cmpfloat(json_number(bar, "busy_ms"), <, json_number(bar, "stopwatch_ms"));
    }
}

// Recordings of scripts that read files are keyed by it.
TEST("unit", an_input_is_known_by_its_sha256) {
    Inputs *inputs = inputs_new("a.lua");
    g_assert_cmpstr(keep(inputs_add(inputs, g_bytes_new("abc", 3))), ==,
                    "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    inputs_free(inputs);
}
