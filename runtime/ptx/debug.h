// What the DWARF in debug PTX says of variables. It is a help, so damage to it is never an error.
#pragma once

#include "ptx/source.h"

typedef struct DebugVariable {
    struct DebugVariable *next; // At the same symbol.
    const char *name;
    uint64_t offset, bytes;
    unsigned element_bytes;
    uint32_t extents[SIM_INNER_EXTENTS]; // All but the first, from the last back.
    uint32_t first_extent;               // 0 for what is no array.
    bool solid;                          // It has no padding.
} DebugVariable;

typedef struct {
    const char *name;      // "" if it has none.
    const char *type;      // As C spells it, such as "const Point *".
    DebugVariable pointee; // What it points to, as an array of such things; or all 0.
} DebugParameter;

typedef struct {
    GHashTable *parameters; // An array of DebugParameter, by a kernel's symbol.
    GHashTable *variables;  // By symbol: a shared or global one, or a function's local depot.
    GHashTable *registers;  // Variables' names, by "function register".
} DebugInfo;

// What it finds lives in the source's arena.
void debug_info_read(DebugInfo *info, PtxSource *source);
void debug_info_clear(DebugInfo *info);
const DebugVariable *debug_variables_at(const DebugInfo *info, const char *symbol);
const char *debug_register_name(const DebugInfo *info, const char *function, const char *name);
// An array of DebugParameter; NULL for a kernel that is not described.
const GArray *debug_parameters_of(const DebugInfo *info, const char *kernel);
