#include "model/plan/plan.h"

#include <string.h>

static const struct {
    const char *key, *title;
} watches[WATCH_COUNT] = {
    [WATCH_HOST] = {"host", "host"},
    [WATCH_COPY_IN] = {"copy_in", "copy in"},
    [WATCH_KERNEL] = {"kernel", "kernel"},
    [WATCH_COPY_OUT] = {"copy_out", "copy out"},
    [WATCH_TOTAL] = {"total", "GPU route"},
    [WATCH_STARTUP] = {"startup", "start-up"},
    [WATCH_DRIVER] = {"driver", "driver"},
    [WATCH_CONTEXT] = {"context", "context"},
    [WATCH_LOAD] = {"load", "load"},
    [WATCH_ALLOCATION] = {"allocation", "allocation"},
    [WATCH_OTHER_CALLS] = {"other_calls", "other calls"},
};

const char *watch_key(int watch) {
    return watches[watch].key;
}

const char *plan_watch_title(const Plan *plan, int watch) {
    if (!watch_is_label(watch)) return watches[watch].title;
    return json_string_value(json_array_get(plan->labels, (size_t)(watch - WATCH_LABEL)));
}

int plan_watch_count(const Plan *plan) {
    return WATCH_LABEL + (int)json_array_size(plan->labels);
}

static json_t *without_line_marks(const char *source) {
    g_autoptr(GString) kept = g_string_new(NULL);
    for (const char *line = source, *end; *line; line = end) {
        end = strchrnul(line, '\n');
        if (*end) end++;
        if (!g_str_has_prefix(line, "#line ")) g_string_append_len(kept, line, end - line);
    }
    return json_string(kept->str);
}

// A copy without what says only where things were written or explains them.
static json_t *placeless(json_t *value) {
    const char *key;
    size_t index;
    json_t *member;
    if (json_is_array(value)) {
        json_t *copy = json_array();
        json_array_foreach (value, index, member) json_array_append_new(copy, placeless(member));
        return copy;
    }
    if (!json_is_object(value)) return json_incref(value);
    json_t *copy = json_object();
    json_object_foreach (value, key, member) {
        static const char *const places[] = {"line",   "fill_line", "want_line",
                                             "script", "file_name", "file_unread",
                                             "lines",  "table",     NULL};
        if (g_strv_contains(places, key)) continue;
        if (g_str_equal(key, "knobs") ||
            g_str_equal(key, "defines")) { // Their keys are the script's own names.
            json_object_set(copy, key, member);
        } else if (g_str_equal(key, "unchecked")) {
            json_object_set_new(copy, key, json_true());
        } else {
            static const char *const sources[] = {"source", "host", "library", NULL};
            bool is_source = json_is_string(member) && g_strv_contains(sources, key);
            json_object_set_new(copy, key,
                                is_source ? without_line_marks(json_string_value(member))
                                          : placeless(member));
        }
    }
    return copy;
}

char *plan_key(const json_t *plan_or_build) {
    // A program's ops are known only once it has run, and it must be found in a recording before.
    if (json_flag(plan_or_build, "captured")) {
        g_autoptr(json_t) asked = json_pack("[O?O?]", json_object_get(plan_or_build, "build"),
                                            json_object_get(plan_or_build, "toggles"));
        return json_digest(asked);
    }
    g_autoptr(json_t) canonical = placeless((json_t *)plan_or_build);
    return json_digest(canonical);
}

char *plan_build_key(const Plan *plan) {
    return plan_key(json_object_get(plan->json, "build"));
}

json_t *plan_work(const Plan *plan) {
    static const char *const members[] = {"build", "buffers", "setup", "knobs", "host"};
    // What a whole program will do is not known until it has run, so its recipe stands for that.
    if (plan->captured) {
        g_autofree char *key = json_digest(json_object_get(plan->json, "build"));
        return json_pack("{s:s}", "work", key);
    }
    const OpList lists[] = {plan->before, plan->program, plan->after};
    json_t *work = json_object(), *ops = json_member(work, "work", json_array);
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        json_object_set(work, members[i], json_object_get(plan->json, members[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        FOR_EACH_OP (op, lists[i]) {
            if (op_traits(op->kind)->works) json_array_append(ops, op->json);
        }
    }
    return work;
}

const Op *plan_work_op(const Plan *plan, gint64 nth) {
    const OpList lists[] = {plan->before, plan->program, plan->after};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        FOR_EACH_OP (op, lists[i]) {
            if (op_traits(op->kind)->works && nth-- == 0) return op;
        }
    }
    return NULL;
}

bool plan_has_in_program(const Plan *plan, const Op *op) {
    return op >= plan->program.ops && op < plan->program.ops + plan->program.count;
}

const Op *ops_find(OpList list, OpKind kind) {
    FOR_EACH_OP (op, list) {
        if (op->kind == kind) return op;
    }
    return NULL;
}

bool ops_use(OpList list, OpKind kind, int buffer) {
    FOR_EACH_OP (op, list) {
        if (op->kind == kind && op->reaches && op->reaches[buffer]) return true;
        for (int i = 0; op->kind == kind && i < op->value_count; i++) {
            if (op->values[i].kind == VALUE_BUFFER && op->values[i].buffer == buffer) return true;
        }
    }
    return false;
}

OpKind plan_judge(const Plan *plan) {
    return ops_find(plan->native, OP_REFERENCE) ? OP_REFERENCE : OP_HOST;
}

bool plan_expects(const Plan *plan, int index) {
    const Buffer *buffer = &plan->buffers[index];
    if (!buffer_goes_out(buffer) || buffer->unchecked) return false;
    return buffer->want || ops_use(plan->native, plan_judge(plan), index);
}

bool op_blocks(const Op *op) {
    Blocking blocks = op_traits(op->kind)->blocks;
    return blocks == BLOCKS_ALWAYS || (blocks == BLOCKS_ON_DEFAULT_STREAM && op->stream == 0);
}

bool op_counts_towards(const Op *op, int watch) {
    if (!op_traits(op->kind)->works || op->watch == WATCH_NONE) return false;
    return op->watch == watch || watch == WATCH_TOTAL ||
           (watch == WATCH_KERNEL && op->watch >= WATCH_LABEL);
}

bool op_is_timed_launch(const Op *op) {
    return op->kind == OP_LAUNCH && op->watch != WATCH_NONE;
}

gint64 buffer_bytes(const Buffer *buffer) {
    return buffer->count * buffer->type.size;
}

gint64 plan_bytes(const Plan *plan) {
    gint64 bytes = 0;
    for (int i = 0; i < plan->buffer_count; i++) bytes += buffer_bytes(&plan->buffers[i]);
    return bytes;
}

bool buffer_comes_in(const Buffer *buffer) {
    return buffer->role == ROLE_INPUT || buffer->role == ROLE_INOUT;
}

bool buffer_goes_out(const Buffer *buffer) {
    return buffer->role == ROLE_OUTPUT || buffer->role == ROLE_INOUT;
}

void buffer_link(const Plan *plan, int index, char *memory, char *const *addresses) {
    const Buffer *buffer = &plan->buffers[index];
    const Type *type = &buffer->type;
    for (guint i = 0; buffer->has_links && i < (guint)buffer->value_count; i++) {
        const Value *link = &buffer->values[i];
        if (link->kind != VALUE_BUFFER) continue;
        char *target = addresses[link->buffer];
        if (target) target += link->first * plan->buffers[link->buffer].type.size;
        char *element = memory + (gsize)(i / type->field_count) * type->size;
        memcpy(element + type->fields[i % type->field_count].offset, &target, sizeof target);
    }
}

bool buffer_is_filled(const Plan *plan, int index) {
    const Buffer *buffer = &plan->buffers[index];
    return buffer_comes_in(buffer) || buffer->fill || buffer->values || buffer->file ||
           ops_use(plan->setup, OP_SETUP, index);
}

bool buffer_tolerance(const Buffer *buffer, Field field, double *rel, double *abs) {
    static const struct {
        ScalarKind kind;
        guint8 size;
        double rel, abs;
    } defaults[] = {
        {SCALAR_REAL, 8, 1e-10, 1e-12},
        {SCALAR_REAL, 4, 1e-4, 1e-6},
        {SCALAR_REAL, 2, 1e-2, 1e-3},
        {SCALAR_BFLOAT, 2, 2e-2, 1e-3},
    };
    *rel = MAX(buffer->rel, 0);
    *abs = MAX(buffer->abs, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(defaults) && buffer->rel < 0 && buffer->abs < 0; i++) {
        if (defaults[i].kind != field.kind || defaults[i].size != field.size) continue;
        *rel = defaults[i].rel;
        *abs = defaults[i].abs;
        return true;
    }
    return false;
}

gint64 op_copy_bytes(const Plan *plan, const Op *op) {
    return op->values[0].count * plan->buffers[op->values[0].buffer].type.size;
}

double op_threads(const Op *op) {
    double threads = 1;
    for (int axis = 0; axis < 3; axis++)
        threads *= (double)op->grid[axis] * (double)op->block[axis];
    return threads;
}
