#include "worker/measure/compare.h"

#include "worker/measure/data.h"

#include <math.h>
#include <string.h>

#include "source/text/scale.h"

bool compare_is_all(const char *bytes, gsize count, int byte) {
    return (guint8)bytes[0] == byte && memcmp(bytes, bytes + 1, count - 1) == 0;
}

typedef struct {
    const Buffer *buffer;
    double rel[TYPE_MOST_FIELDS], abs[TYPE_MOST_FIELDS];
} Judge;

static bool field_agrees(const Judge *judge, guint index, const char *expected, const char *got) {
    Field field = judge->buffer->type.fields[index];
    if (field.kind == SCALAR_POINTER) return true; // The two sides' addresses differ by nature.
    if (compare_is_all(expected + field.offset, field.size, HOST_POISON) &&
        compare_is_all(got + field.offset, field.size, POISON)) {
        return true; // Neither side writes it.
    }
    if (!field_is_real(field) && field_whole(field, expected) == field_whole(field, got))
        return true;
    if (!field_is_real(field) && judge->rel[index] == 0 && judge->abs[index] == 0) return false;
    double want = field_real(field, expected), have = field_real(field, got);
    return want == have ||
           (isfinite(want) &&
            fabs(have - want) <= judge->abs[index] + judge->rel[index] * fabs(want));
}

// The first field that differs, or -1. A type whose fields are unknown counts as one field.
static int first_difference(const Judge *judge, const char *expected, const char *got) {
    const Type *type = &judge->buffer->type;
    for (guint i = 0; i < type->field_count; i++) {
        if (!field_agrees(judge, i, expected, got)) return (int)i;
    }
    for (guint i = 0; !type->field_count && i < type->size; i++) {
        if (expected[i] != got[i] &&
            ((guint8)expected[i] != HOST_POISON || (guint8)got[i] != POISON))
            return 0;
    }
    return -1;
}

static Figure shown(const Type *type, int index, const char *element) {
    Figure figure;
    Field field = type->fields[index];
    char *text = figure.text;
    if (!type->field_count) {
        g_snprintf(text, sizeof figure.text, "bytes %02x…", (guint8)*element);
    } else if (field_is_real(field)) {
        int digits = field.size == 8 ? 15 : 7;
        g_snprintf(text, sizeof figure.text, "%.*g", digits, field_real(field, element));
    } else {
        const char *format = field.kind == SCALAR_UNSIGNED ? "%llu" : "%lld";
        g_snprintf(text, sizeof figure.text, format, (long long)field_whole(field, element));
    }
    return figure;
}

void compare_note_unwritten(BufferCheck *check, gint64 index) {
    if (check->unwritten++ == 0) check->first = index;
    check->last = index;
    check->mismatches++;
}

static bool has_reals(const Type *type) {
    for (guint i = 0; i < type->field_count; i++) {
        if (field_is_real(type->fields[i])) return true;
    }
    return false;
}

static bool floats_agree(const Judge *judge, const float *expected, const float *got) {
    float rel = (float)judge->rel[0], abs = (float)judge->abs[0];
    gint64 close = 0;
    for (gint64 i = 0; i < judge->buffer->count; i++) {
        close += fabsf(got[i] - expected[i]) <= abs + rel * fabsf(expected[i]) &&
                 fabsf(expected[i]) < INFINITY;
    }
    return close == judge->buffer->count;
}

static double scale_of(const Buffer *buffer, Field field, const char *expected) {
    ValueScale scale = {0};
    for (gint64 i = 0; i < buffer->count; i++, expected += buffer->type.size) {
        if (!compare_is_all(expected + field.offset, field.size, HOST_POISON))
            value_scale_add(&scale, field_real(field, expected));
    }
    return value_scale_of(&scale);
}

// Without `expected`, a default tolerance has no absolute part.
static Judge judge_of(const Buffer *buffer, const char *expected) {
    Judge judge = {.buffer = buffer};
    for (guint i = 0; i < buffer->type.field_count; i++) {
        Field field = buffer->type.fields[i];
        if (buffer_tolerance(buffer, field, &judge.rel[i], &judge.abs[i]))
            judge.abs[i] *= expected ? scale_of(buffer, field, expected) : 0;
    }
    return judge;
}

// Two quick ways to find that all is well, neither of which needs the scale. Equal bytes prove
// nothing of reals, since NaN never passes.
static bool plainly_agrees(const Buffer *buffer, const char *expected, const char *got) {
    const Type *type = &buffer->type;
    if (!has_reals(type)) return memcmp(expected, got, (size_t)buffer_bytes(buffer)) == 0;
    if (type->field_count != 1 || type->size != sizeof(float)) return false;
    Judge strict = judge_of(buffer, NULL);
    return floats_agree(&strict, (const void *)expected, (const void *)got);
}

void compare_buffer(const Buffer *buffer, const char *expected, const char *got,
                    BufferCheck *check) {
    const Type *type = &buffer->type;
    if (plainly_agrees(buffer, expected, got)) return;
    Judge judge = judge_of(buffer, expected);
    for (gint64 i = 0; i < buffer->count; i++, expected += type->size, got += type->size) {
        int field = first_difference(&judge, expected, got);
        if (field < 0) continue;
        if (compare_is_all(got, type->size, POISON)) {
            compare_note_unwritten(check, i);
            continue;
        }
        check->mismatches++;
        if (check->example_count == CHECK_MOST_EXAMPLES) continue;
        check->examples[check->example_count++] =
            (Example){i, shown(type, field, expected), shown(type, field, got)};
    }
}
