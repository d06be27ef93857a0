// From a plan's JSON to its typed view.
#include "model/plan/plan.h"

static int index_of(const char *name, const char *const *names) {
    for (int i = 0; name && names[i]; i++) {
        if (g_str_equal(name, names[i])) return i;
    }
    return -1;
}

static double tolerance_of(const json_t *json, const char *key) {
    return json_object_get(json, key) ? json_number(json, key) : -1;
}

static bool parse_buffer(const json_t *json, Buffer *buffer) {
    static const char *const roles[] = {"input", "output", "inout", "scratch", NULL};
    static const char *const formats[] = {"raw", "text", "image", NULL};
    int role = index_of(json_text(json, "role"), roles);
    int format = index_of(json_text_or(json, "format", "raw"), formats);
    *buffer = (Buffer){
        .name = json_text(json, "name"),
        .type_name = json_text(json, "type"),
        .role = (Role)role,
        .space = role == ROLE_SCRATCH ? SPACE_DEVICE : SPACE_BOTH,
        .count = json_whole(json, "count"),
        .fill = json_object_get(json, "fill"),
        .file = json_text(json, "file"),
        .file_name = json_text_or(json, "file_name", ""),
        .file_format = (FileFormat)format,
        .table = json_object_get(json, "table"),
        .file_unread = CLAMP(json_whole(json, "file_unread"), 0, LIMIT_INPUT_FILE_BYTES),
        .want = json_text(json, "want"),
        .unchecked = json_text(json, "unchecked"),
        .rel = tolerance_of(json, "rel"),
        .abs = tolerance_of(json, "abs"),
        .stale = json_flag(json, "stale"),
        .written = json_flag(json, "written"),
        .line = json_int(json, "line"),
        .fill_line = json_int(json, "fill_line"),
        .want_line = json_int(json, "want_line"),
    };
    return role >= 0 && format >= 0 && buffer->name && buffer->type_name &&
           type_from_json(json_object_get(json, "layout"), &buffer->type) &&
           buffer->type.size > 0 && buffer->count > 0 &&
           buffer->count <= LIMIT_BUFFER_BYTES / buffer->type.size;
}

static bool parse_value(const Plan *plan, const json_t *json, Value *value) {
    if (json_is_number(json)) {
        value->kind = json_is_integer(json) ? VALUE_WHOLE : VALUE_REAL;
        value->whole = json_integer_value(json);
        value->real = json_number_value(json);
        return true;
    }
    value->kind = VALUE_BUFFER;
    value->buffer = json_int(json, "buffer");
    value->first = json_whole(json, "first");
    value->count = json_whole(json, "count");
    return value->buffer >= 0 && value->buffer < plan->buffer_count && value->first >= 0 &&
           value->count > 0 && value->first <= plan->buffers[value->buffer].count - value->count;
}

// A list may name any buffer, so this comes once all are known.
static bool parse_list(const Plan *plan, const json_t *list, Buffer *buffer) {
    const Type *type = &buffer->type;
    if (!list) return true;
    buffer->value_count = (int)json_array_size(list);
    buffer->values = g_new0(Value, (gsize)buffer->value_count + 1);
    if (buffer->value_count > buffer->count * type->field_count) return false;
    for (guint i = 0; i < (guint)buffer->value_count; i++) {
        if (!parse_value(plan, json_array_get(list, i), &buffer->values[i])) return false;
        if (buffer->values[i].kind != VALUE_BUFFER) continue;
        if (type->fields[i % type->field_count].kind != SCALAR_POINTER) return false;
        buffer->has_links = true;
    }
    return true;
}

static void follow_links(const Plan *plan, const Value *value, Op *op) {
    if (value->kind != VALUE_BUFFER || !plan->buffers[value->buffer].has_links) return;
    const Buffer *holder = &plan->buffers[value->buffer];
    if (!op->reaches) op->reaches = g_new0(bool, (gsize)plan->buffer_count);
    for (const Value *link = holder->values; link < holder->values + holder->value_count; link++) {
        if (link->kind != VALUE_BUFFER || op->reaches[link->buffer]) continue;
        op->reaches[link->buffer] = true;
        follow_links(plan, link, op);
    }
}

static bool parse_arguments(const Plan *plan, const json_t *arguments, Op *op) {
    size_t total = 0, position;
    json_t *argument;
    json_array_foreach (arguments, position, argument) total += MAX(json_array_size(argument), 1);
    op->argument_count = (int)json_array_size(arguments);
    op->values = g_new0(Value, total + 1);
    json_array_foreach (arguments, position, argument) {
        bool listed = json_is_array(argument);
        for (size_t i = 0; i < MAX(json_array_size(argument), 1); i++) {
            Value *value = &op->values[op->value_count++];
            *value = (Value){.position = (int)position, .listed = listed};
            if (!parse_value(plan, listed ? json_array_get(argument, i) : argument, value))
                return false;
        }
    }
    return op->argument_count <= LIMIT_ARGUMENTS;
}

// The buffers that its kind demands, each on every side that the op touches.
static bool has_its_buffers(const Plan *plan, const Op *op) {
    const OpTraits *traits = op_traits(op->kind);
    Space needed = traits->reads | traits->writes;
    if (op->value_count < traits->buffers) return false;
    for (int i = 0; i < traits->buffers; i++) {
        const Value *value = &op->values[i];
        if (value->kind != VALUE_BUFFER) return false;
        if ((plan->buffers[value->buffer].space & needed) != needed) return false;
    }
    return true;
}

static bool parse_op(const Plan *plan, json_t *json, Op *op) {
    OpKind kind = OP_WAIT;
    bool known = op_kind_named(json_text(json, "op"), &kind);
    *op = (Op){
        .kind = kind,
        .json = json,
        .name = json_text_or(json, "name", ""),
        .watch = json_object_get(json, "watch") ? json_int(json, "watch") : WATCH_NONE,
        .stream = json_int(json, "stream"),
        .shared = json_whole(json, "shared"),
        .bytes = json_number(json, "bytes"),
        .flops = json_number(json, "flops"),
        .cooperative = json_flag(json, "cooperative"),
        .body = json_int(json, "body"),
        .file = json_text(json, "file"),
        .line = json_int(json, "line"),
    };
    for (size_t axis = 0; axis < 3; axis++) {
        op->grid[axis] = json_integer_value(json_array_get(json_object_get(json, "grid"), axis));
        op->block[axis] = json_integer_value(json_array_get(json_object_get(json, "block"), axis));
        if (op->grid[axis] < 0 || op->block[axis] < 0) return false;
    }
    if (!parse_arguments(plan, json_object_get(json, "args"), op) || !known) return false;
    int least_watch = op_traits(kind)->marks ? 0 : WATCH_NONE;
    if (op->watch < least_watch || op->watch >= plan_watch_count(plan)) return false;
    if (op->stream < 0 || op->stream > (int)json_array_size(plan->streams) || op->shared < 0)
        return false;
    if (!has_its_buffers(plan, op)) return false;
    // A copy moves pointers, and only a call follows them.
    for (int i = 0; i < op->value_count && !op_traits(kind)->buffers; i++)
        follow_links(plan, &op->values[i], op);
    return kind == OP_GRAPH ? op->body > 0 : op->body == 0;
}

static bool parse_ops(const Plan *plan, const char *key, OpList *list) {
    const json_t *array = json_object_get(plan->json, key);
    size_t count = json_array_size(array);
    // Each of the script's ops can gain a stopwatch and a wait.
    if (count > 4 * (size_t)(LIMIT_OPS + LIMIT_BUFFERS)) return false;
    list->ops = g_new0(Op, count + 1);
    int in_graph = 0;
    while ((size_t)list->count < count) {
        Op *op = &list->ops[list->count];
        if (!parse_op(plan, json_array_get(array, (size_t)list->count++), op)) return false;
        if (in_graph > 0 && op->kind != OP_LAUNCH) return false;
        in_graph = in_graph > 0 ? in_graph - 1 : op->body;
    }
    return in_graph == 0;
}

static bool are_names(const json_t *array, size_t most) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (!json_is_string(json_array_get(array, i))) return false;
    }
    return json_array_size(array) <= most;
}

static bool parse_contents(Plan *plan) {
    const json_t *buffers = json_object_get(plan->json, "buffers");
    if (json_array_size(buffers) > LIMIT_BUFFERS) return false;
    if (!json_is_object(json_object_get(plan->json, "build"))) return false;
    if (!are_names(plan->labels, LIMIT_LABELS) || !are_names(plan->streams, LIMIT_STREAMS))
        return false;
    plan->buffer_count = (int)json_array_size(buffers);
    plan->buffers = g_new0(Buffer, (gsize)plan->buffer_count + 1);
    for (int i = 0; i < plan->buffer_count; i++) {
        if (!parse_buffer(json_array_get(buffers, (size_t)i), &plan->buffers[i])) return false;
    }
    for (int i = 0; i < plan->buffer_count; i++) {
        const json_t *list = json_object_get(json_array_get(buffers, (size_t)i), "values");
        if (!parse_list(plan, list, &plan->buffers[i])) return false;
    }
    return parse_ops(plan, "setup", &plan->setup) && parse_ops(plan, "native", &plan->native) &&
           parse_ops(plan, "before", &plan->before) && parse_ops(plan, "program", &plan->program) &&
           parse_ops(plan, "after", &plan->after);
}

Plan *plan_parse(json_t *json, GError **error) {
    g_autoptr(Plan) plan = g_new(Plan, 1);
    *plan = (Plan){
        .json = json_incref(json),
        .script = json_text_or(json, "script", "script"),
        .build = build_from_json(json_object_get(json, "build")),
        .knobs = json_object_get(json, "knobs"),
        .labels = json_object_get(json, "labels"),
        .streams = json_object_get(json, "streams"),
        .captured = json_flag(json, "captured"),
        .cold = json_flag(json, "cold"),
        .pinned = json_flag(json, "pinned"),
        .events = json_flag(json, "events"),
        .flush = json_flag(json, "flush"),
        .launches_off = json_flag(json, "launches_off"),
        .kernel_as_host = json_flag(json, "kernel_as_host"),
    };
    if (!parse_contents(plan)) {
        error_at(error, plan->script, 0, "the plan is malformed");
        return NULL;
    }
    return g_steal_pointer(&plan);
}

void plan_free(Plan *plan) {
    if (!plan) return;
    const OpList lists[] = {plan->setup, plan->native, plan->before, plan->program, plan->after};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (int op = 0; op < lists[i].count; op++) {
            g_free(lists[i].ops[op].values);
            g_free(lists[i].ops[op].reaches);
        }
        g_free(lists[i].ops);
    }
    for (int i = 0; i < plan->buffer_count; i++) g_free(plan->buffers[i].values);
    g_free(plan->buffers);
    build_free(plan->build);
    json_decref(plan->json);
    g_free(plan);
}

Plan *plan_with_source(const Plan *plan, const char *source, const char *name, GError **error) {
    g_autoptr(json_t) json = json_copy(plan->json);
    g_autoptr(GHashTable) no_lines = g_hash_table_new(g_str_hash, g_str_equal);
    Build build = *plan->build;
    build.source = (char *)source;
    build.script = (char *)name;
    build.lines = no_lines;
    json_object_set_new(json, "build", build_to_json(&build));
    return plan_parse(json, error);
}
