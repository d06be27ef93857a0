// What warpwatch knows of a C type: its size, and the numbers inside it.
#pragma once

#include "base/json.h"

// The values are those that source/text/probe.cuh emits.
typedef enum {
    SCALAR_SIGNED = 1,
    SCALAR_UNSIGNED,
    SCALAR_REAL,
    SCALAR_BOOL,
    SCALAR_BFLOAT,
    SCALAR_POINTER
} ScalarKind;

typedef struct {
    guint8 kind; // A ScalarKind.
    guint8 size;
    guint16 offset;
} Field;

enum { TYPE_MOST_FIELDS = 128 };

typedef struct {
    guint size;        // 0 for void.
    guint field_count; // 0 when the fields are unknown; such a type is compared byte for byte.
    Field fields[TYPE_MOST_FIELDS];
} Type;

typedef struct {
    char text[32];
} TypeName;

// Looks up one of CUDA's own types, such as "unsigned char" or "float4".
bool type_from_name(const char *name, Type *type);
// The reverse; empty for any other type.
TypeName type_name(const Type *type);
// The names of the scalar types, for suggestions. Ends with NULL; free only the array.
const char **type_scalar_names(void);

json_t *type_to_json(const Type *type);
bool type_from_json(const json_t *json, Type *type);

// Whether a buffer of one type may be passed to a pointer to the other. A float buffer suits float4
// and void.
bool type_suits(const Type *buffer, const Type *pointee);

bool field_is_real(Field field);
// Reads and writes the field of the element at `element`.
double field_real(Field field, const void *element);
gint64 field_whole(Field field, const void *element);
void field_set_real(Field field, void *element, double value);
void field_set_whole(Field field, void *element, gint64 value);
