#include "spellings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The PTX of one spelling, as it is being written.
typedef struct {
    SpellingRow *row;
    unsigned cases;
    const char *spelling;
    char *last_type, *type_before;
    GString *loads, *stores;
    RowResult operands;
    unsigned register_count;
} SpellingWriter;

char *values_path(const char *name) {
    const char *source = g_getenv("WARPWATCH_TEST_SOURCE");
    return g_build_filename(source ? source : ".", "tests/sim/values", name, NULL);
}

static char *read_file(const char *name) {
    g_autofree char *path = values_path(name);
    g_autoptr(GError) error = NULL;
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, &error);
    g_assert_no_error(error);
    return text;
}

char **table_read(const char *name) {
    g_autofree char *text = read_file(name);
    return g_strsplit(text, "\n", -1);
}

static void expand_choices(const char *pattern, GPtrArray *spellings) {
    const char *open = strchr(pattern, '(');
    if (!open) {
        g_ptr_array_add(spellings, g_strdup(pattern));
        return;
    }
    const char *close = strchr(open, ')');
    g_autofree char *inside = g_strndup(open + 1, (size_t)(close - open - 1));
    g_auto(GStrv) choices = g_strsplit(inside, "|", -1);
    for (char **choice = choices; *choice; choice++) {
        g_autofree char *chosen =
            g_strdup_printf("%.*s%s%s", (int)(open - pattern), pattern, *choice, close + 1);
        expand_choices(chosen, spellings);
    }
}

static void find_types(SpellingWriter *writer) {
    g_autofree char *opcode = g_strndup(writer->spelling, strcspn(writer->spelling, " "));
    g_auto(GStrv) words = g_strsplit(opcode, ".", -1);
    for (char **word = words; *word; word++) {
        if (!operand_kind(*word)) continue;
        g_free(writer->type_before);
        writer->type_before = writer->last_type;
        writer->last_type = g_strdup(*word);
    }
}

static const OperandKind *kind_named(const SpellingWriter *writer, const char *name) {
    if (g_str_equal(name, "T")) return operand_kind(writer->last_type);
    if (g_str_equal(name, "S")) return operand_kind(writer->type_before);
    if (!g_str_equal(name, "W")) return operand_kind(name);
    return operand_kind(operand_kind(writer->last_type)->bits == 16 ? "b32" : "b64");
}

static void add_operand(SpellingWriter *writer, const OperandKind *kind, unsigned number) {
    unsigned slot = writer->operands.operand_count++;
    size_t offset = operand_offset(kind, slot, writer->cases);
    writer->operands.operand_offsets[slot] = offset;
    if (kind->bits == 1)
        g_string_append_printf(writer->loads,
                               "ld.global.b32 %%word, [%%in+%zu];\nsetp.ne.b32 %%v%u, %%word, 0;\n",
                               offset * 8, number);
    else
        g_string_append_printf(writer->loads, "ld.global.b%u %%v%u, [%%in+%zu];\n", kind->bits,
                               number, offset * 8);
}

static void add_result(SpellingWriter *writer, const OperandKind *kind, unsigned number) {
    size_t offset = (size_t)writer->row->results->len * writer->cases;
    RowResult result = {.spelling = g_strdup(writer->spelling), .kind = kind};
    g_array_append_val(writer->row->results, result);
    if (kind->bits == 1)
        g_string_append_printf(
            writer->stores, "selp.b32 %%word, 1, 0, %%v%u;\nst.global.b32 [%%out+%zu], %%word;\n",
            number, offset * 8);
    else
        g_string_append_printf(writer->stores, "st.global.b%u [%%out+%zu], %%v%u;\n", kind->bits,
                               offset * 8, number);
}

static gboolean replace_placeholder(const GMatchInfo *match, GString *text, gpointer data) {
    SpellingWriter *writer = data;
    g_autofree char *direction = g_match_info_fetch(match, 1);
    g_autofree char *name = g_match_info_fetch(match, 2);
    g_autofree char *repeats = g_match_info_fetch(match, 3);
    if (*direction == '.') {
        g_string_append_printf(text, ".%s", writer->last_type);
        return FALSE;
    }
    const OperandKind *kind = kind_named(writer, name);
    g_assert_nonnull(kind);
    guint64 count = repeats && *repeats ? g_ascii_strtoull(repeats, NULL, 10) : 1;
    for (guint64 i = 0; i < count; i++) {
        unsigned number = writer->register_count++;
        if (kind->bits == 1)
            g_string_append_printf(writer->loads, ".reg .pred %%v%u;\n", number);
        else
            g_string_append_printf(writer->loads, ".reg .b%u %%v%u;\n", kind->bits, number);
        (*direction == '<' ? add_operand : add_result)(writer, kind, number);
        g_string_append_printf(text, "%s%%v%u", i ? ", " : "", number);
    }
    return FALSE;
}

static void write_spelling(SpellingRow *row, const char *spelling, unsigned cases, GString *body) {
    g_autoptr(GRegex) placeholder = g_regex_new("([<>]|\\.(?=T ))(\\w+)\\*?(\\d*)", 0, 0, NULL);
    g_autoptr(GString) loads = g_string_new(NULL);
    g_autoptr(GString) stores = g_string_new(NULL);
    SpellingWriter writer = {
        .row = row, .cases = cases, .spelling = spelling, .loads = loads, .stores = stores};
    find_types(&writer);
    unsigned first = row->results->len;
    g_autofree char *text =
        g_regex_replace_eval(placeholder, spelling, -1, 0, 0, replace_placeholder, &writer, NULL);
    g_string_append_printf(body, "{\n%s%s;\n%s}\n", loads->str, text, stores->str);
    for (unsigned i = first; i < row->results->len; i++) {
        RowResult *result = &g_array_index(row->results, RowResult, i);
        result->operand_count = writer.operands.operand_count;
        memcpy(result->operand_offsets, writer.operands.operand_offsets,
               sizeof result->operand_offsets);
    }
    g_free(writer.last_type);
    g_free(writer.type_before);
}

static void result_clear(gpointer result) {
    g_free(((RowResult *)result)->spelling);
}

void row_free(SpellingRow *row) {
    g_free(row->ptx);
    g_array_unref(row->results);
    g_free(row);
}

SpellingRow *row_new(const char *line, unsigned architecture, unsigned cases) {
    g_autofree char *frame = read_file("kernel.ptx.in");
    SpellingRow *row = g_new0(SpellingRow, 1);
    row->architecture = architecture;
    row->results = g_array_new(FALSE, FALSE, sizeof(RowResult));
    g_array_set_clear_func(row->results, result_clear);
    g_auto(GStrv) parts = g_strsplit(line, " ~ ", 2);
    if (parts[1]) {
        char *rest;
        row->bound_ulps = g_ascii_strtod(parts[1], &rest);
        row->bound_absolute = *rest ? exp2(g_ascii_strtod(rest, NULL)) : 0;
    }
    g_autoptr(GPtrArray) spellings = g_ptr_array_new_with_free_func(g_free);
    expand_choices(parts[0], spellings);
    row->spelling_count = spellings->len;
    g_autoptr(GString) body = g_string_new(NULL);
    for (unsigned i = 0; i < spellings->len; i++)
        write_spelling(row, spellings->pdata[i], cases, body);
    g_autofree char *target = g_strdup_printf("sm_%u", architecture);
    GString *ptx = g_string_new(frame);
    g_string_replace(ptx, "@TARGET@", target, 1);
    g_string_replace(ptx, "@BODY@", body->str, 1);
    row->ptx = g_string_free(ptx, FALSE);
    return row;
}

GPtrArray *rows_new(unsigned cases) {
    g_auto(GStrv) lines = table_read("spellings.txt");
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)row_free);
    const char *heading = "[sm_0]";
    for (char **line = lines; *line; line++) {
        if (g_str_has_prefix(*line, "[sm_")) heading = *line;
        if (!g_ascii_isalpha(**line) && **line != '(') continue;
        unsigned architecture = (unsigned)g_ascii_strtoull(heading + strlen("[sm_"), NULL, 10);
        SpellingRow *row = row_new(*line, architecture, cases);
        row->is_h100_only = strstr(heading, "H100") != NULL;
        g_ptr_array_add(rows, row);
    }
    return rows;
}
