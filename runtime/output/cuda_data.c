// An exported program's buffers. For a buffer x: first_x holds its first contents, h_x and d_x are
// the two ends of its copies, cpu_x is the host code's own, and want_x the right answer.
#include "base/text.h"
#include "output/cuda_files.h"
#include "source/expression.h"

#include <string.h>

#define FOR_EACH_BUFFER(writer)                                                                    \
    for (int i = 0; i < (writer)->plan->buffer_count; i++)                                         \
        for (const Buffer *buffer = &(writer)->plan->buffers[i]; buffer; buffer = NULL)            \
            for (const char *name = writer_name(writer, i); name; name = NULL)

static void write_allocation(Writer *writer, const char *prefix, int index) {
    const char *type = writer->plan->buffers[index].type_name, *name = writer_name(writer, index);
    writer_line(writer, "%s *%s%s = (%s *)calloc(1, bytes_%s);", type, prefix, name, type, name);
}

static void write_loop(Writer *writer, int index, const char *prefix, const char *expression) {
    const Plan *plan = writer->plan;
    const Buffer *buffer = &plan->buffers[index];
    g_autoptr(GString) names = g_string_new(NULL);
    const char *knob;
    json_t *value;
    json_object_foreach ((json_t *)plan->knobs, knob, value) {
        g_autofree char *number = json_line(value);
        bool is_macro = json_object_get(plan->build->defines, knob);
        if (!is_macro && text_has_word(expression, knob)) {
            g_string_append_printf(names, "const %s %s = %s; ",
                                   json_is_integer(value) ? "long long" : "double", knob, number);
        }
    }
    for (int other = 0; other < plan->buffer_count; other++) {
        if (!expression_uses(plan, expression, other) || !buffer_is_filled(plan, other)) continue;
        g_string_append_printf(names, "const auto *%s = first_%s; ", plan->buffers[other].name,
                               writer_name(writer, other));
    }
    if (text_has_word(expression, "random")) writer_line(writer, "random_seed = %d;", index + 1);
    g_autofree char *typed = expression_value(buffer, expression);
    writer_line(writer, "for (long long i = 0; i < %" G_GINT64_FORMAT "; i++) {", buffer->count);
    if (names->len) writer_line(writer, "%s", g_strchomp(names->str));
    writer_line(writer, "%s%s[i] = %s;", prefix, writer_name(writer, index), typed);
    writer_line(writer, "}");
}

// A number or the default random contents, which go to each field in turn.
static void write_plain_fill(Writer *writer, int index) {
    const Buffer *buffer = &writer->plan->buffers[index];
    g_autofree char *number = buffer->fill ? json_line(buffer->fill) : NULL;
    if (!buffer->type.field_count ||
        (buffer->fill ? json_number_value(buffer->fill) == 0 : !buffer_comes_in(buffer)))
        return;
    if (!number) writer_line(writer, "random_seed = %d;", index + 1);
    writer_line(writer, "for (long long i = 0; i < %" G_GINT64_FORMAT "; i++) {", buffer->count);
    for (const Field *field = buffer->type.fields;
         field < buffer->type.fields + buffer->type.field_count; field++) {
        g_autofree char *type = writer_field_type(*field);
        g_autofree char *value =
            number ? g_strdup(number)
                   : g_strdup_printf("random(0, %d%s)", expression_random_top(*field),
                                     field_is_real(*field) ? ".0" : "");
        if (buffer->type.field_count == 1 && g_str_equal(type, buffer->type_name)) {
            writer_line(writer, "first_%s[i] = %s;", writer_name(writer, index), value);
        } else if (field->kind != SCALAR_POINTER) {
            writer_line(writer, "*(%s *)((char *)&first_%s[i] + %d) = %s;", type,
                        writer_name(writer, index), field->offset, value);
        }
    }
    writer_line(writer, "}");
}

static void write_calls(Writer *writer, OpList ops, OpKind kind, const char *prefix) {
    FOR_EACH_OP (op, ops) {
        g_autofree char *arguments = op->kind == kind ? writer_arguments(writer, op, prefix) : NULL;
        if (arguments) writer_line(writer, "host::%s(%s);", op->name, arguments);
    }
}

void write_host_data(Writer *writer) {
    FOR_EACH_BUFFER (writer) {
        writer_line(writer, "const size_t bytes_%s = %" G_GINT64_FORMAT " * sizeof(%s);", name,
                    buffer->count, buffer->type_name);
        if (buffer_is_filled(writer->plan, i)) write_allocation(writer, "first_", i);
    }
    FOR_EACH_BUFFER (writer) {
        if (buffer->file) {
            write_file_contents(writer, i);
        } else if (buffer->values) {
            write_listed_contents(writer, i);
        } else if (json_is_string(buffer->fill)) {
            write_loop(writer, i, "first_", json_string_value(buffer->fill));
        } else {
            write_plain_fill(writer, i);
        }
    }
    // Whatever a setup function is given or can reach has first contents.
    FOR_EACH_BUFFER (writer) {
        if (ops_use(writer->plan->setup, OP_SETUP, i)) write_links(writer, i, "first_", "first_");
    }
    write_calls(writer, writer->plan->setup, OP_SETUP, "first_");
}

static bool host_uses(const Plan *plan, int index) {
    return ops_use(plan->native, OP_HOST, index) || ops_use(plan->native, OP_REFERENCE, index);
}

static void write_reset(Writer *writer, const char *prefix, int index, const char *from) {
    const char *name = writer_name(writer, index);
    if (from) {
        writer_line(writer, "memcpy(%s%s, %s%s, bytes_%s);", prefix, name, from, name, name);
    } else {
        writer_line(writer, "memset((void *)%s%s, ww::POISON, bytes_%s);", prefix, name, name);
    }
}

static void reset_host_buffers(Writer *writer, bool all) {
    FOR_EACH_BUFFER (writer) {
        if (!host_uses(writer->plan, i) || (!all && !buffer->written)) continue;
        write_reset(writer, "cpu_", i, buffer_is_filled(writer->plan, i) ? "first_" : NULL);
        write_links(writer, i, "cpu_", "cpu_");
    }
}

void write_host_restore(Writer *writer) {
    reset_host_buffers(writer, false);
}

void write_reference(Writer *writer) {
    const Plan *plan = writer->plan;
    FOR_EACH_BUFFER (writer) {
        if (host_uses(plan, i)) write_allocation(writer, "cpu_", i);
    }
    reset_host_buffers(writer, true);
    write_calls(writer, plan->native, plan_judge(plan), "cpu_");
    FOR_EACH_BUFFER (writer) {
        if (!plan_expects(plan, i)) continue;
        write_allocation(writer, "want_", i);
        if (buffer->want) {
            write_loop(writer, i, "want_", buffer->want);
        } else {
            writer_line(writer, "memcpy(want_%s, cpu_%s, bytes_%s);", name, name, name);
        }
    }
}

void write_device_data(Writer *writer) {
    const Plan *plan = writer->plan;
    FOR_EACH_BUFFER (writer) {
        bool copied = buffer->role != ROLE_SCRATCH;
        writer_line(writer, copied ? "%s *d_%s, *h_%s;" : "%s *d_%s;", buffer->type_name, name,
                    name);
        writer_line(writer, "ww::check(cudaMalloc(&d_%s, bytes_%s));", name, name);
        if (copied && plan->pinned)
            writer_line(writer, "ww::check(cudaMallocHost(&h_%s, bytes_%s));", name, name);
        if (copied && !plan->pinned)
            writer_line(writer, "h_%s = (%s *)malloc(bytes_%s);", name, buffer->type_name, name);
        // Its pointers can only be to the buffers before it.
        write_links(writer, i, "first_", "d_");
        if (buffer->role == ROLE_INPUT) write_reset(writer, "h_", i, "first_");
    }
    if (!plan->flush) return;
    writer_line(writer, "int cache_bytes;");
    writer_line(writer, "void *flush;");
    writer_line(writer,
                "ww::check(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, 0));");
    writer_line(writer, "ww::check(cudaMalloc(&flush, 2 * (size_t)cache_bytes));");
}

static void write_constant_values(Writer *writer, const Op *op) {
    Type type;
    gint64 count = 0;
    report_constant(writer->run->report, op->name, &type, &count);
    bool numbers = type.field_count == 1;
    g_autofree char *scalar = writer_field_type(type.fields[0]);
    g_autofree char *element =
        numbers ? g_strdup(scalar)
                : g_strdup_printf("std::remove_all_extents_t<decltype(%s)>", op->name);
    g_autoptr(GString) values = g_string_new(NULL);
    for (guint i = 0; i < (guint)op->value_count; i++) {
        g_autofree char *number = writer_number(&op->values[i]);
        g_string_append_printf(values, "%s%s", i ? ", " : "", number);
    }
    writer_line(writer, "{");
    writer_line(writer, "const %s values[%" G_GINT64_FORMAT "] = {%s};", element, count,
                values->str);
    writer_line(writer, "ww::check(cudaMemcpyToSymbol(%s, values, sizeof values));", op->name);
    writer_line(writer, "}");
}

void write_constants(Writer *writer) {
    FOR_EACH_OP (op, writer->plan->setup) {
        if (op->kind != OP_CONSTANT) continue;
        if (op->values[0].kind == VALUE_BUFFER) {
            writer_line(writer,
                        "ww::check(cudaMemcpyToSymbol(%s, first_%s + %" G_GINT64_FORMAT
                        ", %" G_GINT64_FORMAT "));",
                        op->name, writer_name(writer, op->values[0].buffer), op->values[0].first,
                        op_copy_bytes(writer->plan, op));
        } else {
            write_constant_values(writer, op);
        }
    }
}

void write_restore(Writer *writer) {
    const Plan *plan = writer->plan;
    FOR_EACH_BUFFER (writer) {
        const char *from = buffer->stale ? "want_" : buffer_is_filled(plan, i) ? "first_" : NULL;
        if (ops_use(plan->program, OP_COPY_OUT, i)) write_reset(writer, "h_", i, from);
        if (buffer_comes_in(buffer)) continue;
        if (from) {
            writer_line(
                writer, "ww::check(cudaMemcpy(d_%s, %s%s, bytes_%s, cudaMemcpyHostToDevice));%s",
                name, from, name, name, buffer->stale ? " // As an earlier run left it." : "");
        } else {
            writer_line(writer, "%sww::check(cudaMemset(d_%s, ww::POISON, bytes_%s));",
                        plan->cold ? "// " : "", name, name);
        }
    }
}

static void write_comparison(Writer *writer, int index) {
    const Buffer *buffer = &writer->plan->buffers[index];
    const char *name = writer_name(writer, index);
    if (!buffer->type.field_count) {
        writer_line(writer,
                    "wrong += ww::differ<char>((char *)h_%s, (char *)want_%s, bytes_%s, 0, 0);",
                    name, name, name);
    }
    for (const Field *field = buffer->type.fields;
         field < buffer->type.fields + buffer->type.field_count; field++) {
        g_autofree char *type = writer_field_type(*field);
        g_autofree char *offset =
            field->offset ? g_strdup_printf(", %d", field->offset) : g_strdup("");
        double rel = 0, abs = 0;
        bool scaled = buffer_tolerance(buffer, *field, &rel, &abs);
        if (field->kind == SCALAR_POINTER) continue;
        long long count = buffer->count;
        g_autofree char *scale =
            scaled ? g_strdup_printf(" * ww::scale<%s>(want_%s, %lld%s)", type, name, count, offset)
                   : g_strdup("");
        writer_line(writer, "wrong += ww::differ<%s>(h_%s, want_%s, %lld, %g, %g%s%s);", type, name,
                    name, count, rel, abs, scale, offset);
    }
}

void write_check(Writer *writer) {
    bool checked = false;
    for (int i = 0; i < writer->plan->buffer_count && !writer->plan->launches_off; i++) {
        if (!plan_expects(writer->plan, i)) continue;
        if (!checked) writer_line(writer, "long long wrong = 0;");
        checked = true;
        write_comparison(writer, i);
    }
    writer_line(
        writer, "%s",
        checked ? "printf(wrong ? \"result: wrong in %lld values\\n\" : \"result: ok\\n\", wrong);"
                : "printf(\"result: unchecked\\n\");");
    writer_line(writer, "return %s;", checked ? "wrong != 0" : "0");
}
