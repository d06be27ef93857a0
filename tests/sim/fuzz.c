// Damaged PTX is read and run. Whatever it does, it must end, and stay inside its own memory: the
// sanitizers watch the host's, and this watches a buffer's neighbours.
//
// WARPWATCH_FUZZ_ROUNDS and WARPWATCH_FUZZ_SEED make a longer or another run.
#include "tests.h"

#include <unistd.h>

enum { ROUNDS = 60, INTS = 1024, GUARD = 64, GUARD_VALUE = 0x5a5a5a5a };

static unsigned pick(GRand *random, size_t count) {
    return (unsigned)g_rand_int_range(random, 0, (int32_t)count);
}

static bool in_word(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '%' || c == '$';
}

// The word or the line around a position.
static void widen(const GString *text, size_t *start, size_t *end, bool line) {
    *end = *start;
    while (*start && (line ? text->str[*start - 1] != '\n' : in_word(text->str[*start - 1])))
        --*start;
    while (*end < text->len && (line ? text->str[*end] != '\n' : in_word(text->str[*end]))) ++*end;
}

static void replace(GString *text, size_t start, size_t end, const char *with) {
    g_string_erase(text, (gssize)start, (gssize)(end - start));
    g_string_insert(text, (gssize)start, with);
}

static bool same_kind(const char *a, const char *b) {
    return g_ascii_isalpha(*a) ? g_ascii_isalpha(*b) : *a == *b;
}

// Most changes keep the text readable, so that they reach the decoder and the machine.
static void damage(GRand *random, GString *text, size_t span) {
    static const char *const numbers[] = {"0",
                                          "1",
                                          "3",
                                          "-1",
                                          "31",
                                          "33",
                                          "64",
                                          "255",
                                          "4096",
                                          "-4096",
                                          "1048576",
                                          "8388608",
                                          "2147483647",
                                          "4294967295",
                                          "9007199254740992",
                                          "9079256848778919936",
                                          "-9223372036854775808"};
    static const char *const marks[] = {"{",  "}",  ";", ",",    "[", "]", "(",
                                        "\"", "/*", "@", "\xff", ".", "|"};
    size_t start = pick(random, MIN(span, text->len)), end;
    size_t from = start + pick(random, 2000), to;
    from = from < 1000 ? 0 : MIN(from - 1000, text->len - 1);
    unsigned kind = pick(random, 400);
    bool line = kind < 100;
    widen(text, &start, &end, line);
    widen(text, &from, &to, line);
    g_autofree char *other = g_strndup(text->str + from, to - from);
    if (kind == 399)
        replace(text, start, end, marks[pick(random, G_N_ELEMENTS(marks))]);
    else if (line && text->str[start] == '\t' && text->str[end - 1] == ';')
        replace(text, start, end, g_str_has_suffix(other, ";") && *other == '\t' ? other : "");
    else if (!line && g_ascii_isdigit(text->str[start]) && start &&
             !strchr(".<", text->str[start - 1]))
        replace(text, start, end,
                numbers[pick(random, span > text->len ? 8 : G_N_ELEMENTS(numbers))]);
    else if (!line && start < end && same_kind(text->str + start, other))
        replace(text, start, end, other);
}

// Says how many kernels ran at all.
static unsigned run_damaged(GRand *random, const char *ptx) {
    g_autoptr(Rig) rig = rig_new(ptx, INTS, NULL);
    int guarded[GUARD + INTS + GUARD];
    unsigned ran = 0;
    if (!rig) return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(guarded); i++)
        guarded[i] = i - GUARD < INTS ? 0 : GUARD_VALUE;
    rig->buffers[2] = sim_memory_adopt(rig->memory, guarded + GUARD, INTS * sizeof(int), "z", 4);
    sim_memory_mark(rig->memory, rig->buffers[2], INTS * sizeof(int), true);
    const SimKernel *kernel;
    for (unsigned i = 0; (kernel = sim_module_kernel_at(rig->module, i)); i++) {
        SimLaunch launch = {{1 + pick(random, 4), 1, 1}, {1 + pick(random, 96), 1, 1},
                            pick(random, 600),           .cooperative = !pick(random, 4),
                            .hazards = pick(random, 4),  .counts = pick(random, 2),
                            .dry = !pick(random, 4),     .max_blocks = pick(random, 4),
                            .max_instructions = 10000,   .trace.count = pick(random, 2)};
        g_autoptr(SimReport) report = rig_launch(rig, kernel->name, launch);
        g_free(rig_describe(report));
        ran += report->instructions_run > 0;
    }
    for (size_t i = 0; i < GUARD; i++)
        g_assert_true(guarded[i] == GUARD_VALUE && guarded[GUARD + INTS + i] == GUARD_VALUE);
    return ran;
}

static unsigned from_environment(const char *name, unsigned otherwise) {
    return g_getenv(name) ? (unsigned)g_ascii_strtoull(g_getenv(name), NULL, 10) : otherwise;
}

static void test_damaged(const void *name) {
    g_autofree char *path = g_strdup_printf("sim/kernels/%s.cu", (const char *)name),
                    *source = rig_read(path);
    g_autoptr(GRand) random = g_rand_new_with_seed(from_environment("WARPWATCH_FUZZ_SEED", 1));
    unsigned rounds = from_environment("WARPWATCH_FUZZ_ROUNDS", ROUNDS), ran = 0;
    // The PTX names the current folder, and one seed must give the same damage everywhere.
    g_assert_cmpint(chdir("/"), ==, 0);
    for (int debug = 0; debug < 2; debug++) {
        g_autofree char *ptx = rig_compile(source, path, debug);
        const char *sections = strstr(ptx, ".section");
        for (unsigned round = 0; round < rounds / 2; round++) {
            g_autoptr(GString) text = g_string_new(ptx);
            size_t span = sections && round % 4 ? (size_t)(sections - ptx) : SIZE_MAX;
            for (unsigned changes = 1 + pick(random, 300); changes--;) damage(random, text, span);
            if (!pick(random, 20)) g_string_truncate(text, pick(random, text->len));
            ran += run_damaged(random, text->str);
        }
    }
    g_test_message("%u damaged kernels ran", ran);
    g_assert_cmpuint(ran, >, rounds);
}

void add_fuzz_tests(void) {
    static const char *const files[] = {"language",  "warps",  "waiting",
                                        "unwritten", "bounds", "barriers"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_strdup_printf("/sim/fuzz/%s", files[i]);
        g_test_add_data_func(path, files[i], test_damaged);
    }
}
