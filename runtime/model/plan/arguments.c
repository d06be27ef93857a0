#include "model/plan/arguments.h"

#include "base/units.h"

#include <float.h>
#include <math.h>
#include <string.h>

static char *describe_type(const Type *type) {
    TypeName name = type_name(type);
    return *name.text ? g_strdup(name.text) : g_strdup_printf("a struct of %u bytes", type->size);
}

static char *describe_param(const Param *param) {
    g_autofree char *type = describe_type(&param->type);
    if (*param->written)
        return g_strchomp(
            g_strdup_printf("%s%s%s", param->written, param->pointer ? "" : " ", param->name));
    return g_strchomp(g_strdup_printf("%s %s%s", type, param->pointer ? "*" : "", param->name));
}

static char *describe_number(const Value *value, const Settings *knobs) {
    if (value->kind == VALUE_REAL) return g_strdup_printf("%.10g", value->real);
    for (int i = 0; knobs && i < knobs->knob_count; i++) {
        if (choice_equal(knobs->knobs[i].value, choice_whole(value->whole)))
            return g_strdup_printf("%s (%s)", units_count(value->whole).text, knobs->knobs[i].name);
    }
    return g_strdup(units_count(value->whole).text);
}

// Why a value does not suit a field, or NULL.
static char *field_problem(const Plan *plan, const Value *value, Field field,
                           const Settings *knobs) {
    if (value->kind == VALUE_BUFFER) {
        if (field.kind == SCALAR_POINTER) return NULL;
        return g_strdup_printf("it takes a number, not the buffer %s",
                               plan->buffers[value->buffer].name);
    }
    g_autofree char *number = describe_number(value, knobs);
    if (field.kind == SCALAR_POINTER)
        return value->real == 0 ? NULL : g_strdup_printf("it takes a buffer, not %s", number);
    if (field_is_real(field)) {
        double most = field.size == 8                                ? DBL_MAX
                      : field.size == 2 && field.kind == SCALAR_REAL ? 65504
                                                                     : FLT_MAX;
        return fabs(value->real) <= most
                   ? NULL
                   : g_strdup_printf("%s is past its limit of %g", number, most);
    }
    if (value->kind == VALUE_REAL)
        return g_strdup_printf("%s is not a whole number that it can hold", number);
    int bits =
        field.kind == SCALAR_BOOL ? 1 : MIN(8 * field.size - (field.kind == SCALAR_SIGNED), 63);
    gint64 most = (gint64)((1ULL << bits) - 1), least = field.kind == SCALAR_SIGNED ? -most - 1 : 0;
    if (value->whole >= least && value->whole <= most) return NULL;
    return g_strdup_printf("%s is outside its range of %s to %s", number, units_count(least).text,
                           units_count(most).text);
}

static char *pointer_problem(const Plan *plan, const Value *value, const Type *pointee,
                             const Settings *knobs) {
    if (value->listed) return g_strdup("it takes a buffer, not a list");
    if (value->kind != VALUE_BUFFER)
        return field_problem(plan, value, (Field){SCALAR_POINTER, 8, 0}, knobs);
    const Buffer *buffer = &plan->buffers[value->buffer];
    if (type_suits(&buffer->type, pointee)) return NULL;
    g_autofree char *wanted = describe_type(pointee);
    return g_strdup_printf("the buffer %s holds %s, not %s", buffer->name, buffer->type_name,
                           wanted);
}

static char *argument_problem(const Plan *plan, const Value *values, int count, const Param *param,
                              const Settings *knobs) {
    if (param->pointer) return pointer_problem(plan, values, &param->type, knobs);
    if (param->type.field_count == 0)
        return g_strdup("a script can pass by value only numbers and plain structs");
    if ((guint)count != param->type.field_count) {
        if (param->type.field_count == 1) return g_strdup("it takes one number, not a list");
        return g_strdup_printf("it takes a list of its %u fields, not %d", param->type.field_count,
                               count);
    }
    char *problem = NULL;
    for (int i = 0; i < count && !problem; i++)
        problem = field_problem(plan, &values[i], param->type.fields[i], knobs);
    return problem;
}

bool arguments_check(const Plan *plan, const Op *op, Signature signature, const Settings *knobs,
                     GError **error) {
    if (op->argument_count != signature.count) {
        g_autoptr(GString) list = g_string_new(NULL);
        for (int i = 0; i < signature.count; i++) {
            g_autofree char *param = describe_param(&signature.params[i]);
            g_string_append_printf(list, "%s%s", i ? ", " : "", param);
        }
        return error_at(error, plan->script, op->line, "%s(%s) takes %d argument%s, but gets %d",
                        op->name, list->str, signature.count, signature.count == 1 ? "" : "s",
                        op->argument_count);
    }
    for (int first = 0, end = 0; first < op->value_count; first = end) {
        int position = op->values[first].position;
        while (end < op->value_count && op->values[end].position == position) end++;
        const Param *param = &signature.params[position];
        g_autofree char *problem =
            argument_problem(plan, &op->values[first], end - first, param, knobs);
        if (!problem) continue;
        g_autofree char *described = describe_param(param);
        return error_at(error, plan->script, op->line, "argument %d of %s is `%s`, and %s",
                        position + 1, op->name, described, problem);
    }
    return true;
}

static char *constant_problem(const Plan *plan, const Op *op, const Type *type, gint64 count) {
    const Value *first = &op->values[0];
    if (first->kind == VALUE_BUFFER && !first->listed) {
        if (!buffer_is_filled(plan, first->buffer))
            return g_strdup("its buffer needs contents: make it an input");
        if (op_copy_bytes(plan, op) > count * type->size)
            return g_strdup("the buffer is larger than it is");
        return pointer_problem(plan, first, type, NULL);
    }
    if (op->value_count > count * type->field_count) {
        return g_strdup_printf("it holds %s numbers, not %d",
                               units_count(count * type->field_count).text, op->value_count);
    }
    char *problem = NULL;
    for (guint i = 0; i < (guint)op->value_count && !problem; i++) {
        Field field = type->fields[i % type->field_count];
        problem = field.kind == SCALAR_POINTER ? g_strdup("a script cannot set a pointer there")
                                               : field_problem(plan, &op->values[i], field, NULL);
    }
    return problem;
}

bool arguments_check_constant(const Plan *plan, const Op *op, const Report *report,
                              GError **error) {
    Type type;
    gint64 count = 0;
    bool known = report_constant(report, op->name, &type, &count) && op->value_count > 0;
    g_autofree char *problem =
        known ? constant_problem(plan, op, &type, count) : g_strdup("the source has none");
    return !problem || error_at(error, plan->script, op->line, "cannot set the constant %s: %s",
                                op->name, problem);
}

bool arguments_check_list(const Plan *plan, const Buffer *buffer, GError **error) {
    for (guint i = 0; i < (guint)buffer->value_count; i++) {
        Field field = buffer->type.fields[i % buffer->type.field_count];
        g_autofree char *problem = field_problem(plan, &buffer->values[i], field, NULL);
        if (problem) {
            return error_at(error, plan->script, buffer->line, "value %u of the fill of %s: %s",
                            i + 1, buffer->name, problem);
        }
    }
    return true;
}

static char *address_of(const Plan *plan, const Value *value, char *const *addresses) {
    if (value->kind != VALUE_BUFFER) return NULL;
    return addresses[value->buffer] + value->first * plan->buffers[value->buffer].type.size;
}

static void pack_number(const Value *value, Field field, char *element) {
    if (value->kind == VALUE_WHOLE) {
        field_set_whole(field, element, value->whole);
    } else {
        field_set_real(field, element, value->real);
    }
}

static gsize aligned(gsize bytes) {
    return (bytes + 15) / 16 * 16;
}

static gsize room_for(const Param *param) {
    return aligned(param->pointer ? sizeof(void *) : param->type.size);
}

void **arguments_pack(const Plan *plan, const Op *op, Signature signature, char *const *addresses) {
    gsize used = aligned(((gsize)signature.count + 1) * sizeof(void *)), total = used;
    for (int i = 0; i < signature.count; i++) total += room_for(&signature.params[i]);
    void **table = g_malloc0(total);
    const Value *value = op->values;
    for (int i = 0; i < signature.count; i++) {
        const Param *param = &signature.params[i];
        char *slot = table[i] = (char *)table + used;
        used += room_for(param);
        for (guint f = 0; f < (param->pointer ? 1 : param->type.field_count); f++, value++) {
            Field field = param->pointer ? (Field){SCALAR_POINTER, 8, 0} : param->type.fields[f];
            if (field.kind == SCALAR_POINTER) {
                char *address = address_of(plan, value, addresses);
                memcpy(slot + field.offset, &address, sizeof address);
            } else {
                pack_number(value, field, slot);
            }
        }
    }
    return table;
}

GBytes *arguments_pack_constant(const Plan *plan, const Op *op, const Report *report,
                                char *const *contents) {
    if (op->values[0].kind == VALUE_BUFFER) {
        return g_bytes_new(address_of(plan, &op->values[0], contents),
                           (gsize)op_copy_bytes(plan, op));
    }
    Type type;
    gint64 count = 0;
    report_constant(report, op->name, &type, &count);
    gsize bytes = (gsize)count * type.size;
    char *data = g_malloc0(bytes);
    for (gsize i = 0; i < (gsize)op->value_count; i++) {
        pack_number(&op->values[i], type.fields[i % type.field_count],
                    data + i / type.field_count * type.size);
    }
    return g_bytes_new_take(data, bytes);
}

void arguments_pack_list(const Buffer *buffer, char *memory) {
    const Type *type = &buffer->type;
    for (gsize i = 0; i < (gsize)buffer->value_count; i++) {
        Field field = type->fields[i % type->field_count];
        if (field.kind != SCALAR_POINTER)
            pack_number(&buffer->values[i], field, memory + i / type->field_count * type->size);
    }
}
