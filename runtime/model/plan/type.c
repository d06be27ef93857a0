#include "model/plan/type.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name, *vector; // A vector's name is the stem and its length.
    ScalarKind kind;
    guint8 size;
} scalars[] = {
    {"int", "int", SCALAR_SIGNED, 4},
    {"unsigned int", "uint", SCALAR_UNSIGNED, 4},
    {"float", "float", SCALAR_REAL, 4},
    {"double", "double", SCALAR_REAL, 8},
    {"char", "char", SCALAR_SIGNED, 1},
    {"unsigned char", "uchar", SCALAR_UNSIGNED, 1},
    {"short", "short", SCALAR_SIGNED, 2},
    {"unsigned short", "ushort", SCALAR_UNSIGNED, 2},
    {"long long", "longlong", SCALAR_SIGNED, 8},
    {"unsigned long long", "ulonglong", SCALAR_UNSIGNED, 8},
    {"long", "long", SCALAR_SIGNED, 8},
    {"unsigned long", "ulong", SCALAR_UNSIGNED, 8},
    {"half", "half", SCALAR_REAL, 2},
    {"__half", "__half", SCALAR_REAL, 2},
    {"__nv_bfloat16", "__nv_bfloat16", SCALAR_BFLOAT, 2},
    {"bool", NULL, SCALAR_BOOL, 1},
    {"signed char", NULL, SCALAR_SIGNED, 1},
    {"unsigned", NULL, SCALAR_UNSIGNED, 4},
    {"size_t", NULL, SCALAR_UNSIGNED, 8},
    {"int8_t", NULL, SCALAR_SIGNED, 1},
    {"uint8_t", NULL, SCALAR_UNSIGNED, 1},
    {"int16_t", NULL, SCALAR_SIGNED, 2},
    {"uint16_t", NULL, SCALAR_UNSIGNED, 2},
    {"int32_t", NULL, SCALAR_SIGNED, 4},
    {"uint32_t", NULL, SCALAR_UNSIGNED, 4},
    {"int64_t", NULL, SCALAR_SIGNED, 8},
    {"uint64_t", NULL, SCALAR_UNSIGNED, 8},
};

static Type repeated(size_t row, guint lanes) {
    Type type = {.size = lanes * scalars[row].size, .field_count = lanes};
    for (guint i = 0; i < lanes; i++) {
        type.fields[i] =
            (Field){(guint8)scalars[row].kind, scalars[row].size, (guint16)(i * scalars[row].size)};
    }
    return type;
}

static bool has_vector(size_t row, guint lanes) {
    bool narrow_real = scalars[row].size == 2 && scalars[row].kind >= SCALAR_REAL;
    return scalars[row].vector && (narrow_real ? lanes == 2 : lanes >= 2 && lanes <= 4);
}

bool type_from_name(const char *name, Type *type) {
    for (size_t row = 0; row < G_N_ELEMENTS(scalars); row++) {
        guint lanes = g_str_equal(name, scalars[row].name) ? 1 : 0;
        if (!lanes && scalars[row].vector && g_str_has_prefix(name, scalars[row].vector)) {
            const char *rest = name + strlen(scalars[row].vector);
            if (strlen(rest) == 1 && has_vector(row, (guint)(*rest - '0')))
                lanes = (guint)(*rest - '0');
        }
        if (lanes) {
            *type = repeated(row, lanes);
            return true;
        }
    }
    return false;
}

static bool same_type(const Type *a, const Type *b) {
    return a->size == b->size && a->field_count == b->field_count &&
           memcmp(a->fields, b->fields, a->field_count * sizeof(Field)) == 0;
}

TypeName type_name(const Type *type) {
    TypeName name = {{0}};
    for (size_t row = 0; row < G_N_ELEMENTS(scalars) && !*name.text; row++) {
        if (type->field_count != 1 && !has_vector(row, type->field_count)) continue;
        Type candidate = repeated(row, type->field_count);
        if (!same_type(type, &candidate)) continue;
        if (type->field_count == 1) {
            g_strlcpy(name.text, scalars[row].name, sizeof name.text);
        } else {
            g_snprintf(name.text, sizeof name.text, "%s%u", scalars[row].vector, type->field_count);
        }
    }
    return name;
}

const char **type_scalar_names(void) {
    const char **names = g_new0(const char *, G_N_ELEMENTS(scalars) + 1);
    for (size_t row = 0; row < G_N_ELEMENTS(scalars); row++) names[row] = scalars[row].name;
    return names;
}

json_t *type_to_json(const Type *type) {
    json_t *json = json_pack("[I]", (json_int_t)type->size);
    for (guint i = 0; i < type->field_count; i++) {
        Field field = type->fields[i];
        json_array_append_new(json, json_pack("[iii]", field.kind, field.size, field.offset));
    }
    return json;
}

static bool size_suits_kind(int kind, int size) {
    switch (kind) {
    case SCALAR_SIGNED:
    case SCALAR_UNSIGNED: return size == 1 || size == 2 || size == 4 || size == 8;
    case SCALAR_REAL: return size == 2 || size == 4 || size == 8;
    case SCALAR_BOOL: return size == 1;
    case SCALAR_BFLOAT: return size == 2;
    default: return kind == SCALAR_POINTER && size == 8;
    }
}

bool type_from_json(const json_t *json, Type *type) {
    size_t count = json_array_size(json);
    json_int_t total = json_integer_value(json_array_get(json, 0));
    *type = (Type){0};
    if (count < 1 || count > TYPE_MOST_FIELDS + 1 || total < 0 || total > G_MAXINT) return false;
    type->size = (guint)total;
    for (size_t i = 1; i < count; i++) {
        int kind = 0, size = 0, offset = 0;
        if (json_unpack(json_array_get(json, i), "[iii]", &kind, &size, &offset) != 0) return false;
        if (!size_suits_kind(kind, size) || offset < 0 || offset > G_MAXUINT16 ||
            offset + size > total)
            return false;
        type->fields[type->field_count++] = (Field){(guint8)kind, (guint8)size, (guint16)offset};
    }
    return true;
}

static bool is_uniform(const Type *type) {
    for (guint i = 1; i < type->field_count; i++) {
        if (type->fields[i].kind != type->fields[0].kind ||
            type->fields[i].size != type->fields[0].size)
            return false;
    }
    return type->field_count > 0;
}

bool type_suits(const Type *buffer, const Type *pointee) {
    if (pointee->size == 0 || same_type(buffer, pointee)) return true;
    if (!buffer->field_count || !pointee->field_count)
        return buffer->size && pointee->size % buffer->size == 0;
    if (!is_uniform(buffer) || !is_uniform(pointee)) return false;
    Field a = buffer->fields[0], b = pointee->fields[0];
    // Plain char is unsigned on some processors, so all bytes suit one another.
    return a.size == b.size && (a.kind == b.kind || a.size == 1);
}

bool field_is_real(Field field) {
    return field.kind == SCALAR_REAL || field.kind == SCALAR_BFLOAT;
}

// The two 16-bit formats differ only in how many bits the fraction takes.
static int fraction_bits(Field field) {
    return field.kind == SCALAR_BFLOAT ? 7 : 10;
}

static double narrow_to_double(guint16 bits, int fraction) {
    int top = (1 << (15 - fraction)) - 1, bias = top / 2;
    int exponent = (bits & 0x7FFF) >> fraction, mantissa = bits & ((1 << fraction) - 1);
    double size = exponent == top ? (mantissa ? NAN : INFINITY)
                  : exponent == 0 ? ldexp(mantissa, 1 - bias - fraction)
                                  : ldexp(mantissa + (1 << fraction), exponent - bias - fraction);
    return bits & 0x8000 ? -size : size;
}

static guint16 double_to_narrow(double value, int fraction) {
    int top = (1 << (15 - fraction)) - 1, bias = top / 2, infinity = top << fraction,
        sign = signbit(value) ? 0x8000 : 0;
    if (!isfinite(value)) return (guint16)(sign | infinity | (isnan(value) ? 1 : 0));
    int exponent = value == 0 ? 1 - bias : MAX(ilogb(value), 1 - bias);
    // The mantissa's leading bit carries into the exponent, which also settles rounding up to the
    // next power.
    long bits =
        ((long)(exponent + bias - 1) << fraction) + lrint(ldexp(fabs(value), fraction - exponent));
    return (guint16)(sign | MIN(bits, infinity));
}

typedef union {
    gint8 i8;
    gint16 i16;
    gint32 i32;
    gint64 i64;
    guint8 u8;
    guint16 u16;
    guint32 u32;
    float f32;
    double f64;
} AnyScalar;

static AnyScalar load(Field field, const void *element) {
    AnyScalar cell = {.i64 = 0};
    const char *at = (const char *)element + field.offset;
    // Copies of a constant size compile to one move.
    switch (field.size) {
    case 1: memcpy(&cell, at, 1); break;
    case 2: memcpy(&cell, at, 2); break;
    case 4: memcpy(&cell, at, 4); break;
    default: memcpy(&cell, at, 8);
    }
    return cell;
}

static void store(Field field, void *element, AnyScalar cell) {
    char *at = (char *)element + field.offset;
    switch (field.size) {
    case 1: memcpy(at, &cell, 1); break;
    case 2: memcpy(at, &cell, 2); break;
    case 4: memcpy(at, &cell, 4); break;
    default: memcpy(at, &cell, 8);
    }
}

gint64 field_whole(Field field, const void *element) {
    AnyScalar cell = load(field, element);
    bool is_signed = field.kind == SCALAR_SIGNED;
    switch (field.size) {
    case 1: return is_signed ? (gint64)cell.i8 : cell.u8;
    case 2: return is_signed ? (gint64)cell.i16 : cell.u16;
    case 4: return is_signed ? (gint64)cell.i32 : cell.u32;
    default: return cell.i64;
    }
}

double field_real(Field field, const void *element) {
    if (!field_is_real(field)) return (double)field_whole(field, element);
    AnyScalar cell = load(field, element);
    return field.size == 4   ? cell.f32
           : field.size == 8 ? cell.f64
                             : narrow_to_double(cell.u16, fraction_bits(field));
}

static AnyScalar whole_cell(Field field, gint64 value) {
    if (field.kind == SCALAR_BOOL) return (AnyScalar){.u8 = value != 0};
    switch (field.size) {
    case 1: return (AnyScalar){.u8 = (guint8)value};
    case 2: return (AnyScalar){.u16 = (guint16)value};
    case 4: return (AnyScalar){.u32 = (guint32)value};
    default: return (AnyScalar){.i64 = value};
    }
}

static AnyScalar real_cell(Field field, double value) {
    if (field.size == 2) return (AnyScalar){.u16 = double_to_narrow(value, fraction_bits(field))};
    return field.size == 4 ? (AnyScalar){.f32 = (float)value} : (AnyScalar){.f64 = value};
}

void field_set_whole(Field field, void *element, gint64 value) {
    store(field, element,
          field_is_real(field) ? real_cell(field, (double)value) : whole_cell(field, value));
}

void field_set_real(Field field, void *element, double value) {
    store(field, element,
          field_is_real(field) ? real_cell(field, value) : whole_cell(field, llround(value)));
}
