#include "worker/measure/verify.h"

#include "worker/measure/compare.h"

// With no right answer to go by, an element may hold the poison's value by chance. It cannot do so
// for two poisons.
static bool find_unwritten(Backend *machine, int index, const char *got, BufferCheck *check,
                           GError **error) {
    const Buffer *buffer = &machine->data->plan->buffers[index];
    gsize size = buffer->type.size;
    g_autofree bool *suspect = NULL;
    for (gint64 i = 0; i < buffer->count; i++) {
        if ((guint8)got[i * (gint64)size] != POISON ||
            !compare_is_all(got + i * (gint64)size, size, POISON))
            continue;
        if (!suspect) suspect = g_new0(bool, (gsize)buffer->count);
        suspect[i] = true;
    }
    if (!suspect) return true;
    got = machine->run(machine, SECOND_POISON, NULL, error) ? machine->output(machine, index, error)
                                                            : NULL;
    for (gint64 i = 0; got && i < buffer->count; i++) {
        if (suspect[i] && compare_is_all(got + i * (gint64)size, size, SECOND_POISON))
            compare_note_unwritten(check, i);
    }
    return got && machine->run(machine, POISON, NULL, error);
}

static bool check_output(Backend *machine, int index, BufferCheck *check, GError **error) {
    const Plan *plan = machine->data->plan;
    const Buffer *buffer = &plan->buffers[index];
    const char *expected = data_expected(machine->data, index);
    bool by_library = ops_use(plan->program, OP_LIBRARY, index);
    if (!buffer_goes_out(buffer) || buffer->unchecked) return true;
    if (by_library && !machine->calls_libraries) return true;
    // A plan that only copies has no duty to write its outputs.
    if (!expected && !by_library && !ops_find(plan->program, OP_LAUNCH)) return true;
    const char *got = machine->output(machine, index, error);
    if (!got) return false;
    if (!expected) return find_unwritten(machine, index, got, check, error);
    check->compared = true;
    compare_buffer(buffer, expected, got, check);
    return true;
}

// Counts in elements how far the damage reaches on each side.
static bool check_guards(Backend *machine, int index, BufferCheck *check, GError **error) {
    g_autofree guint8 *bands = g_malloc(2 * (gsize)GUARD_BYTES);
    if (!machine->guards(machine, index, bands, error)) return false;
    int size = (int)machine->data->plan->buffers[index].type.size;
    int before = GUARD_BYTES, after = GUARD_BYTES;
    while (before > 0 && bands[GUARD_BYTES - before] == GUARD_BYTE) before--;
    while (after > 0 && bands[GUARD_BYTES + after - 1] == GUARD_BYTE) after--;
    check->before = (before + size - 1) / size;
    check->after = (after + size - 1) / size;
    return true;
}

// What the learner's own check would say of outputs that began with the right answer.
static bool check_stale(Backend *machine, Check *check, GError **error) {
    const Plan *plan = machine->data->plan;
    BufferCheck tally = {0};
    bool any = false;
    for (int i = 0; i < plan->buffer_count; i++) {
        const char *expected = plan->buffers[i].stale ? data_expected(machine->data, i) : NULL;
        const char *got = expected ? machine->output(machine, i, error) : NULL;
        if (expected && !got) return false;
        if (expected) compare_buffer(&plan->buffers[i], expected, got, &tally);
        any |= expected != NULL;
    }
    if (!any) return true;
    check->stale_passes = tally.mismatches == 0;
    return machine->run(machine, POISON, NULL, error);
}

static bool take_fingerprint(Backend *machine, int index, Check *check, GError **error) {
    const Plan *plan = machine->data->plan;
    const Buffer *buffer = &plan->buffers[index];
    if (!buffer_goes_out(buffer)) return true;
    if (ops_use(plan->program, OP_LIBRARY, index) && !machine->calls_libraries) return true;
    const char *got = machine->output(machine, index, error);
    if (got) fingerprint_add_buffer(outputs_add(&check->outputs, index), buffer, got);
    return got != NULL;
}

bool verify_outputs(Backend *machine, Check *check, GError **error) {
    if (!check_stale(machine, check, error)) return false;
    // Even a plan with no buffers has now been checked.
    check->buffers = g_array_new(false, false, sizeof(BufferCheck));
    for (int i = 0; i < machine->data->plan->buffer_count; i++) {
        BufferCheck buffer = {0};
        if (!check_guards(machine, i, &buffer, error) || !check_output(machine, i, &buffer, error))
            return false;
        check_add_buffer(check, &buffer);
        if (!take_fingerprint(machine, i, check, error)) return false;
    }
    return true;
}
