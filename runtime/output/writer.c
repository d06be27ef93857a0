#include "output/writer.h"

#include <string.h>

void writer_line(Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (*line == '}') writer->depth--;
    g_string_append_printf(writer->text, "%*s%s\n", *line ? 2 * writer->depth : 0, "", line);
    if (g_str_has_suffix(line, "{")) writer->depth++;
}

const char *writer_name(const Writer *writer, int buffer) {
    return g_ptr_array_index(writer->names, (guint)buffer);
}

char *writer_quoted(const char *text) {
    g_autofree char *escaped = g_strescape(text, NULL);
    return g_strdup_printf("\"%s\"", escaped);
}

char *writer_number(const Value *value) {
    if (value->kind == VALUE_WHOLE) return g_strdup_printf("%" G_GINT64_FORMAT, value->whole);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    bool brief = g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.15g", value->real),
                                NULL) == value->real;
    return g_strdup(brief ? digits : g_ascii_dtostr(digits, sizeof digits, value->real));
}

char *writer_field_type(Field field) {
    return g_strdup(type_name(&(Type){field.size, 1, {{field.kind, field.size, 0}}}).text);
}

// What converts a buffer's pointer to its parameter's type, as the name of a function or a cast;
// empty if none is needed.
static char *conversion_for(const Writer *writer, const Op *op, const Value *value) {
    if (op->kind == OP_LIBRARY) return g_strdup("ww::any");
    const Origin *origin = writer->run->origin;
    const Outline *outline = op->kind == OP_LAUNCH ? origin->kernel_outline : writer->host_outline;
    const Item *function = outline_function(outline, op->name);
    const char *type = writer->plan->buffers[value->buffer].type_name;
    if (!function || value->listed || (op->kind != OP_LAUNCH && outline_declares(outline, type)))
        return g_strdup("ww::any");
    g_autofree char *name = NULL, *written = NULL;
    outline_param(outline, function, value->position, &name, &written);
    g_autofree char *escaped = g_regex_escape_string(type, -1);
    g_autofree char *pattern =
        g_strdup_printf("^(const )?%s( const)? ?\\*\\s*(_*restrict_*)?$", escaped);
    if (g_regex_match_simple(pattern, written, 0, 0)) return g_strdup("");
    // An exact type keeps a kernel called apply or copy from losing to the standard library's
    // template of that name.
    bool spelt = op->kind == OP_LAUNCH && !function->is_template && !strchr(op->name, ':') &&
                 g_str_has_suffix(written, "*");
    return spelt ? g_strdup_printf("(%s)", written) : g_strdup("ww::any");
}

char *writer_address(const Writer *writer, const Value *value, const char *prefix) {
    const char *name = writer_name(writer, value->buffer);
    if (!value->first) return g_strconcat(prefix, name, NULL);
    return g_strdup_printf("%s%s + %" G_GINT64_FORMAT, prefix, name, value->first);
}

static void append_value(GString *text, const Writer *writer, const Op *op, const Value *value,
                         const char *prefix) {
    if (value->kind != VALUE_BUFFER) {
        g_autofree char *number = writer_number(value);
        g_string_append(text, number);
        return;
    }
    g_autofree char *conversion = conversion_for(writer, op, value);
    g_autofree char *address = writer_address(writer, value, prefix);
    g_string_append_printf(text, *conversion ? "%s(%s)" : "%s%s", conversion, address);
}

char *writer_arguments(const Writer *writer, const Op *op, const char *prefix) {
    GString *text = g_string_new(NULL);
    for (int i = 0; i < op->value_count; i++) {
        const Value *value = &op->values[i];
        if (i) g_string_append(text, ", ");
        if (value->listed && (i == 0 || value[-1].position != value->position))
            g_string_append_c(text, '{');
        append_value(text, writer, op, value, prefix);
        if (value->listed && (i + 1 == op->value_count || value[1].position != value->position))
            g_string_append_c(text, '}');
    }
    return g_string_free(text, false);
}
