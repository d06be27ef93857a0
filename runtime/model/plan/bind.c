#include "model/plan/bind.h"

#include "base/units.h"
#include "model/plan/arguments.h"

static bool check_list(const char *script, const json_t *buffer, const Type *type, GError **error) {
    const json_t *list = json_object_get(buffer, "values");
    const char *name = json_text(buffer, "name"), *type_text = json_text(buffer, "type");
    int line = json_int(buffer, "line");
    gint64 fields = json_whole(buffer, "count") * type->field_count;
    if (!list) return true;
    if (!fields)
        return error_at(error, script, line, "a list cannot fill %s, since %s is no plain struct",
                        name, type_text);
    if ((gint64)json_array_size(list) != fields) {
        return error_at(error, script, line,
                        "the fill of %s has %zu values, and its fields take %s", name,
                        json_array_size(list), units_count(fields).text);
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        bool is_buffer = json_is_object(json_array_get(list, i));
        if (is_buffer && type->fields[i % type->field_count].kind != SCALAR_POINTER) {
            return error_at(error, script, line,
                            "value %zu of the fill of %s is a buffer, and that field is a number",
                            i + 1, name);
        }
    }
    return true;
}

static bool check_fill(const char *script, const json_t *buffer, const Type *type, GError **error) {
    const json_t *fill = json_object_get(buffer, "fill");
    const char *name = json_text(buffer, "name"), *type_text = json_text(buffer, "type");
    int line = json_int(buffer, "line");
    gint64 bytes = json_whole(buffer, "count") * type->size,
           file_bytes = json_whole(buffer, "file_bytes");
    if (json_text(buffer, "file") && file_bytes < bytes) {
        return error_at(error, script, line, "%s holds %s bytes, but the buffer %s needs %s",
                        json_text(buffer, "file_name"), units_count(file_bytes).text, name,
                        units_count(bytes).text);
    }
    if (json_is_number(fill) && json_number_value(fill) != 0 && type->field_count == 0) {
        return error_at(error, script, line,
                        "a number cannot fill %s, a buffer of %s; use an expression", name,
                        type_text);
    }
    if (json_is_real(fill) && type->field_count == 1 && !field_is_real(type->fields[0])) {
        return error_at(error, script, line, "fill = %g is not a whole number, and %s holds %s",
                        json_real_value(fill), name, type_text);
    }
    return true;
}

static bool lay_out_buffers(json_t *draft, const Report *report, GError **error) {
    const char *script = json_text(draft, "script");
    double total = 0;
    size_t index;
    json_t *buffer;
    json_array_foreach (json_object_get(draft, "buffers"), index, buffer) {
        const char *name = json_text_or(buffer, "name", ""),
                   *type_text = json_text_or(buffer, "type", "");
        int line = json_int(buffer, "line");
        Type type;
        if (!report_type(report, type_text, &type) || type.size == 0) {
            return error_at(error, script, line, "the buffer %s cannot hold %s", name, type_text);
        }
        total += json_number(buffer, "count") * type.size;
        if (total > (double)LIMIT_BUFFER_BYTES) {
            return error_at(error, script, line,
                            "with %s elements in %s, the buffers need %s, and the limit is %s; "
                            "choose a smaller size",
                            units_count(json_whole(buffer, "count")).text, name,
                            units_bytes(total).text, units_bytes((double)LIMIT_BUFFER_BYTES).text);
        }
        if (!check_fill(script, buffer, &type, error) || !check_list(script, buffer, &type, error))
            return false;
        json_object_set_new(buffer, "layout", type_to_json(&type));
        json_object_del(buffer, "file_bytes");
        if (g_strcmp0(json_text(buffer, "role"), "input") != 0)
            json_object_set_new(buffer, "written", json_true());
    }
    return true;
}

static void mark_written(Plan *draft, int buffer) {
    json_t *json = json_array_get(json_object_get(draft->json, "buffers"), (size_t)buffer);
    json_object_set_new(json, "written", json_true());
}

static bool bind_launch(Plan *draft, const Op *op, const Report *report, const Settings *settings,
                        GError **error) {
    const Kernel *kernel = report_kernel(report, op->name);
    if (!kernel)
        return error_at(error, draft->script, op->line, "the compile report lacks the kernel %s",
                        op->name);
    if (!arguments_check(draft, op, kernel->signature, settings, error)) return false;
    for (int axis = 0; axis < 3; axis++) {
        gint64 most = MAX(MAX(op->grid[axis], op->block[axis]), op->shared);
        if (most <= G_MAXUINT32) continue;
        return error_at(error, draft->script, op->line,
                        "a launch's dimensions are 32-bit numbers, and %s is too large; "
                        "choose a smaller size",
                        units_count(most).text);
    }
    for (const Value *value = op->values; value < op->values + op->value_count; value++) {
        if (value->kind != VALUE_BUFFER || kernel->signature.params[value->position].constant)
            continue;
        mark_written(draft, value->buffer);
    }
    // The signature does not say which of a struct's pointers are const.
    for (int i = 0; op->reaches && i < draft->buffer_count; i++) {
        if (op->reaches[i]) mark_written(draft, i);
    }
    return true;
}

static bool check_device_copy(const Plan *draft, const Op *op, GError **error) {
    const Value *target = &op->values[0], *source = &op->values[1];
    const Buffer *to = &draft->buffers[target->buffer], *from = &draft->buffers[source->buffer];
    gint64 bytes = op_copy_bytes(draft, op), offered = source->count * from->type.size;
    if (bytes != offered) {
        return error_at(error, draft->script, op->line,
                        "gpu.copy would put %s bytes of %s into %s bytes of %s; slice the longer",
                        units_count(offered).text, from->name, units_count(bytes).text, to->name);
    }
    bool overlap = to == from && ABS(target->first - source->first) < target->count;
    return !overlap ||
           error_at(error, draft->script, op->line,
                    "the two parts of %s overlap, which cudaMemcpy does not allow", to->name);
}

// With no GPU a library call is left out, and the kernels' results must not depend on that.
static bool check_yardstick(const Plan *draft, const Op *op, GError **error) {
    static const OpKind users[] = {OP_LAUNCH, OP_COPY_DEVICE};
    for (int i = 0; i < draft->buffer_count; i++) {
        if (draft->buffers[i].role == ROLE_INPUT || !ops_use((OpList){(Op *)op, 1}, OP_LIBRARY, i))
            continue;
        for (size_t user = 0; user < G_N_ELEMENTS(users); user++) {
            if (!ops_use(draft->program, users[user], i)) continue;
            return error_at(error, draft->script, op->line,
                            "%s stands beside the kernels, and may share only inputs with them; "
                            "give it a buffer of its own in place of %s",
                            op->name, draft->buffers[i].name);
        }
    }
    return true;
}

static bool bind_op(Plan *draft, const Op *op, const Report *report, const Settings *settings,
                    GError **error) {
    if (op->kind == OP_LAUNCH) return bind_launch(draft, op, report, settings, error);
    if (op->kind == OP_LIBRARY) return check_yardstick(draft, op, error);
    if (op->kind == OP_MEMSET || op->kind == OP_COPY_DEVICE)
        mark_written(draft, op->values[0].buffer);
    return op->kind != OP_COPY_DEVICE || check_device_copy(draft, op, error);
}

Plan *bind_draft(json_t *json, const Report *report, const Settings *settings, GError **error) {
    if (!lay_out_buffers(json, report, error)) return NULL;
    g_autoptr(Plan) draft = plan_parse(json, error);
    if (!draft) return NULL;
    FOR_EACH_OP (op, draft->setup) {
        if (op->kind == OP_CONSTANT && !arguments_check_constant(draft, op, report, error))
            return NULL;
    }
    FOR_EACH_OP (op, draft->program) {
        if (!bind_op(draft, op, report, settings, error)) return NULL;
    }
    for (int i = 0; i < draft->buffer_count; i++) {
        const Buffer *buffer = &draft->buffers[i];
        if (!arguments_check_list(draft, buffer, error)) return NULL;
        if (!buffer->stale || plan_expects(draft, i)) continue;
        error_at(error, draft->script, buffer->line,
                 "stale needs the right answer for %s: give it a want, or pass it to gpu.host or "
                 "gpu.reference",
                 buffer->name);
        return NULL;
    }
    return g_steal_pointer(&draft);
}
