#include "output/cuda_files.h"

#include "script/table.h"

static char *field_place(const Writer *writer, int buffer, const char *prefix, const char *index,
                         Field field) {
    const Buffer *own = &writer->plan->buffers[buffer];
    const char *name = writer_name(writer, buffer);
    g_autofree char *type =
        field.kind == SCALAR_POINTER ? g_strdup("void *") : writer_field_type(field);
    if (g_str_equal(type, own->type_name)) return g_strdup_printf("%s%s[%s]", prefix, name, index);
    return g_strdup_printf("*(%s *)((char *)&%s%s[%s] + %d)", type, prefix, name, index,
                           field.offset);
}

static char *format_initialiser(TableFormat format) {
    g_autofree char *separators = writer_quoted(format.separators);
    g_autofree char *missing = writer_quoted(format.missing);
    g_autofree char *thousands = writer_quoted((char[]){format.thousands, '\0'});
    return g_strdup_printf("{%d, %s, '%c', *%s, %s, %lld, %s}", format.header_lines, separators,
                           format.decimal, thousands, missing, format.padded_width,
                           format.pads_empty_rows ? "true" : "false");
}

void write_file_contents(Writer *writer, int index) {
    const Buffer *buffer = &writer->plan->buffers[index];
    const char *name = writer_name(writer, index);
    g_autofree char *beside = origin_beside(writer->run->origin->path, buffer->file_name);
    g_autofree char *path = g_canonicalize_filename(beside, NULL);
    g_autofree char *quoted = writer_quoted(path);
    long long count = buffer->count;
    if (buffer->file_format == FILE_RAW) {
        writer_line(writer, "ww::read_file(%s, first_%s, bytes_%s);", quoted, name, name);
        return;
    }
    if (buffer->file_format == FILE_IMAGE) {
        writer_line(writer, "ww::Numbers file_%s(%s, %lldL);", name, quoted,
                    count * buffer->type.field_count);
    } else {
        g_autofree char *format = format_initialiser(table_format_from_json(buffer->table));
        writer_line(writer, "ww::Numbers file_%s(%s, ww::TableFormat%s);", name, quoted, format);
    }
    writer_line(writer, "for (long long i = 0; i < %lld; i++) {", count);
    for (guint i = 0; i < buffer->type.field_count; i++) {
        Field field = buffer->type.fields[i];
        g_autofree char *place = field_place(writer, index, "first_", "i", field);
        writer_line(writer, "%s = file_%s.%s();", place, name,
                    field_is_real(field) ? "real" : "whole");
    }
    writer_line(writer, "}");
}

static void write_listed(Writer *writer, int index, int place, const char *prefix,
                         const char *value) {
    const Type *type = &writer->plan->buffers[index].type;
    g_autofree char *element = g_strdup_printf("%u", (guint)place / type->field_count);
    Field field = type->fields[(guint)place % type->field_count];
    g_autofree char *target = field_place(writer, index, prefix, element, field);
    writer_line(writer, "%s = %s;", target, value);
}

void write_listed_contents(Writer *writer, int index) {
    const Buffer *buffer = &writer->plan->buffers[index];
    for (int i = 0; i < buffer->value_count; i++) {
        // The memory starts as zeros.
        if (buffer->values[i].kind == VALUE_BUFFER || buffer->values[i].real == 0) continue;
        g_autofree char *number = writer_number(&buffer->values[i]);
        bool real = field_is_real(buffer->type.fields[(guint)i % buffer->type.field_count]);
        g_autofree char *typed = g_strconcat(real ? "(double)" : "", number, NULL);
        write_listed(writer, index, i, "first_", typed);
    }
}

void write_links(Writer *writer, int index, const char *holder, const char *target) {
    const Buffer *buffer = &writer->plan->buffers[index];
    for (int i = 0; i < buffer->value_count; i++) {
        if (buffer->values[i].kind != VALUE_BUFFER) continue;
        g_autofree char *address = writer_address(writer, &buffer->values[i], target);
        write_listed(writer, index, i, holder, address);
    }
}
