#include "invocation.h"

#include "base/bounds.h"
#include "base/text.h"
#include "base/units.h"
#include "source/collect.h"
#include "source/nvcc_flags.h"

#include <string.h>
#include <unistd.h>

static bool names_program(const char *word) {
    return *word != '-' && (recipe_is_cuda(word) || g_str_has_suffix(word, ".lua"));
}

// The word after one of these is its value, whatever it looks like.
static bool takes_value(const char *word) {
    static const char *const options[] = {"--set",    "--via",    "--worker", "--stdin",
                                          "--expect", "--output", "-o",       NULL};
    return g_strv_contains(options, word);
}

GStrv invocation_split(Invocation *invocation, char **words, GError **error) {
    g_autoptr(GStrvBuilder) rest = g_strv_builder_new(), flags = g_strv_builder_new();
    bool has_program = false, has_flags = false;
    g_strv_builder_add(rest, *words++);
    while (*words && !g_str_equal(*words, "--")) {
        g_autofree char *flag = NULL;
        int taken = nvcc_flags_take(words, &flag, error);
        if (taken < 0) return NULL;
        if (flag) g_strv_builder_add(flags, flag);
        has_flags |= flag != NULL;
        words += taken;
        if (taken) continue;
        has_program |= names_program(*words);
        if (takes_value(*words) && words[1]) g_strv_builder_add(rest, *words++);
        g_strv_builder_add(rest, *words++);
    }
    // Before any operand, "--" only ends the options.
    if (*words && has_program) invocation->arguments = g_strdupv(words + 1);
    if (*words && !has_program) g_strv_builder_addv(rest, (const char **)words);
    if (has_flags) invocation->flags = g_strv_builder_end(flags);
    return g_strv_builder_end(rest);
}

static bool is_source(const char *name) {
    return g_regex_match_simple("\\.(cu|c|cc|cpp|cxx|o|a|so)$", name, G_REGEX_RAW, 0);
}

static bool text_satisfies(const char *path, bool (*test)(const char *)) {
    g_autofree char *text =
        recipe_is_text(path) ? text_read(path, LIMIT_PROGRAM_BYTES, NULL) : NULL;
    return text && test(text);
}

void invocation_take_sources(Invocation *invocation, GStrv operands) {
    char **first = NULL;
    int mains = 0;
    for (char **operand = operands; *operand; operand++) {
        bool has_main = is_source(*operand) && text_satisfies(*operand, source_has_main);
        if (!is_source(*operand)) return;
        mains += has_main;
        if (recipe_is_cuda(*operand) && (!first || has_main)) first = operand;
    }
    if (!first || mains > 1) return;
    char *program = *first;
    memmove(operands + 1, operands, (size_t)(first - operands) * sizeof *operands);
    operands[0] = program;
    invocation->sources = g_strdupv(operands + 1);
    for (char **operand = operands + 1; *operand; operand++) g_clear_pointer(operand, g_free);
}

static bool any_reads_input(GStrv names) {
    for (; names && *names; names++) {
        if (is_source(*names) && text_satisfies(*names, source_reads_input)) return true;
    }
    return false;
}

bool invocation_read_input(Invocation *invocation, const char *path, GStrv operands,
                           GError **error) {
    if (path)
        return (invocation->input = text_read_bytes(path, LIMIT_INPUT_FILE_BYTES, error)) != NULL;
    // A pipe that nobody writes to would never end, and a shell's loop may be reading its own list.
    if (isatty(STDIN_FILENO) ||
        !(any_reads_input(operands) || any_reads_input(invocation->sources)))
        return true;
    g_autoptr(GByteArray) input = g_byte_array_new();
    guint8 block[65536];
    for (ssize_t count; (count = read(STDIN_FILENO, block, sizeof block)) > 0;) {
        g_byte_array_append(input, block, (guint)count);
        if (input->len > LIMIT_INPUT_FILE_BYTES)
            return error_set(error, ERROR_INPUT,
                             "the program's standard input is over the limit of %s",
                             units_bytes(LIMIT_INPUT_FILE_BYTES).text);
    }
    if (input->len) invocation->input = g_byte_array_free_to_bytes(g_steal_pointer(&input));
    return true;
}

void invocation_repeat(const Invocation *invocation, const char *operand, GStrvBuilder *words) {
    bool adds =
        invocation->flags || invocation->arguments || invocation->input || invocation->expect;
    if (!operand || (!recipe_is_cuda(operand) && !adds)) return;
    if (invocation->expect) g_strv_builder_add_many(words, "--expect", invocation->expect, NULL);
    g_strv_builder_add(words, operand);
    if (invocation->sources) g_strv_builder_addv(words, (const char **)invocation->sources);
    if (invocation->flags) g_strv_builder_addv(words, (const char **)invocation->flags);
    if (!invocation->arguments) return;
    g_strv_builder_add(words, "--");
    g_strv_builder_addv(words, (const char **)invocation->arguments);
}
