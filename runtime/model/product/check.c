#include "model/product/check.h"

#include "base/bounds.h"

static const char *const fault_keys[] = {
    [FAULT_REFUSED] = "refused", [FAULT_TIMEOUT] = "timeout", [FAULT_CRASH] = "crash"};

static const struct {
    const char *key;
    size_t offset;
} counts[] = {
    {"mismatches", offsetof(BufferCheck, mismatches)},
    {"unwritten", offsetof(BufferCheck, unwritten)},
    {"first", offsetof(BufferCheck, first)},
    {"last", offsetof(BufferCheck, last)},
    {"before", offsetof(BufferCheck, before)},
    {"after", offsetof(BufferCheck, after)},
};

void check_clear(Check *check) {
    g_clear_pointer(&check->buffers, g_array_unref);
    g_clear_pointer(&check->outputs, g_array_unref);
    g_free(check->skipped);
    g_free(check->fault.text);
    g_free(check->output);
    g_free(check->host_output);
    *check = (Check){0};
}

const BufferCheck *check_buffer(const Check *check, int buffer) {
    static const BufferCheck unchecked;
    if (!check->buffers || (guint)buffer >= check->buffers->len) return &unchecked;
    return &g_array_index(check->buffers, BufferCheck, buffer);
}

void check_add_buffer(Check *check, const BufferCheck *buffer) {
    if (!check->buffers) check->buffers = g_array_new(false, false, sizeof(BufferCheck));
    g_array_append_vals(check->buffers, buffer, 1);
}

bool check_is_damaged(const BufferCheck *buffer) {
    return buffer->mismatches || buffer->before || buffer->after;
}

void check_set_fault(Check *check, FaultKind kind, int op, const char *text) {
    char *copy = g_utf8_make_valid(text, -1);
    g_free(check->fault.text);
    check->fault = (Fault){kind, op, copy};
}

char *check_printed(const Check *check) {
    return g_strconcat(check->host_output ? check->host_output : "",
                       check->output ? check->output : "", NULL);
}

static BufferCheck read_buffer(const json_t *json) {
    BufferCheck buffer = {.compared = json_flag(json, "compared")};
    // No buffer has more elements than this, so sums of counts from a damaged file cannot overflow.
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        G_STRUCT_MEMBER(gint64, &buffer, counts[i].offset) =
            CLAMP(json_whole(json, counts[i].key), 0, LIMIT_BUFFER_BYTES);
    const json_t *examples = json_object_get(json, "examples");
    buffer.example_count = (int)MIN(json_array_size(examples), CHECK_MOST_EXAMPLES);
    for (int i = 0; i < buffer.example_count; i++) {
        const json_t *example = json_array_get(examples, (size_t)i);
        buffer.examples[i] = (Example){json_whole(example, "index"),
                                       units_word(json_text_or(example, "expected", "?")),
                                       units_word(json_text_or(example, "got", "?"))};
    }
    return buffer;
}

static void read_fault(Check *check, const json_t *json) {
    // A kind from a later release is still a failure.
    FaultKind kind = FAULT_REFUSED;
    while (kind < FAULT_CRASH && g_strcmp0(fault_keys[kind], json_text(json, "kind")) != 0) kind++;
    check_set_fault(check, kind, json_int(json, "op"), json_text_or(json, "text", "it failed"));
}

void check_read(Check *check, const json_t *measurement) {
    const json_t *buffers = json_object_get(measurement, "checks");
    if (buffers) {
        g_clear_pointer(&check->buffers, g_array_unref);
        check->buffers = g_array_new(false, false, sizeof(BufferCheck));
        check->stale_passes = json_flag(measurement, "stale_passes");
    }
    for (size_t i = 0; i < MIN(json_array_size(buffers), LIMIT_BUFFERS); i++) {
        BufferCheck buffer = read_buffer(json_array_get(buffers, i));
        check_add_buffer(check, &buffer);
    }
    outputs_read(&check->outputs, measurement);
    const json_t *fault = json_object_get(measurement, "fault");
    if (fault) read_fault(check, fault);
    json_take_text(measurement, "skipped", &check->skipped);
    json_take_text(measurement, "output", &check->output);
    json_take_text(measurement, "host_output", &check->host_output);
}

static json_t *buffer_json(const BufferCheck *buffer) {
    json_t *json = json_object();
    json_put_flag(json, "compared", buffer->compared);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        json_put_whole(json, counts[i].key, G_STRUCT_MEMBER(gint64, buffer, counts[i].offset));
    for (int i = 0; i < buffer->example_count; i++) {
        const Example *example = &buffer->examples[i];
        json_array_append_new(json_member(json, "examples", json_array),
                              json_pack("{s:I, s:s, s:s}", "index", (json_int_t)example->index,
                                        "expected", example->expected.text, "got",
                                        example->got.text));
    }
    return json;
}

void check_write(const Check *check, json_t *measurement) {
    if (check->buffers) {
        json_t *buffers = json_array();
        for (guint i = 0; i < check->buffers->len; i++)
            json_array_append_new(buffers, buffer_json(check_buffer(check, (int)i)));
        json_object_set_new(measurement, "checks", buffers);
    }
    outputs_write(check->outputs, measurement);
    if (check->fault.kind != FAULT_NONE) {
        json_t *fault = json_pack("{s:s}", "kind", fault_keys[check->fault.kind]);
        json_put_text(fault, "text", check->fault.text);
        json_put_whole(fault, "op", check->fault.op);
        json_object_set_new(measurement, "fault", fault);
    }
    json_put_flag(measurement, "stale_passes", check->stale_passes);
    json_put_text(measurement, "skipped", check->skipped);
    json_put_text(measurement, "output", check->output);
    json_put_text(measurement, "host_output", check->host_output);
}
