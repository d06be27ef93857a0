// PTX as it was read: a function's instructions, with names resolved and nothing yet decoded.
#pragma once

#include "ptx/terms.h"

// clang-format off
typedef enum {
    SIM_NO_TYPE, SIM_PRED,
    SIM_B8, SIM_B16, SIM_B32, SIM_B64, SIM_B128,
    SIM_U8, SIM_U16, SIM_U32, SIM_U64,
    SIM_S8, SIM_S16, SIM_S32, SIM_S64,
    SIM_F16, SIM_F16X2, SIM_BF16, SIM_BF16X2, SIM_TF32, SIM_F32, SIM_F64,
    SIM_U16X2, SIM_S16X2,
    SIM_TYPE_COUNT,
} SimType;
// clang-format on

// From a name without its dot; SIM_NO_TYPE if it is none.
SimType sim_type_named(const char *name);
// A predicate counts as 4, which is how it is held.
unsigned sim_type_bytes(SimType type);

static inline bool sim_type_is_signed(SimType type) {
    return type >= SIM_S8 && type <= SIM_S64;
}

static inline bool sim_type_is_float(SimType type) {
    return type >= SIM_F16 && type <= SIM_F64;
}

// A variable in memory, a parameter or a function.
typedef struct {
    const char *name;
    SimSpace space;
    uint64_t bytes;
    uint32_t align;
    bool is_function, is_extern, is_array;
    SimType type;
    uint32_t index; // Among the module's functions, variables or shared arrays, or a body's locals.
} PtxSymbol;

typedef enum {
    PTX_REGISTER, // `index` numbers the function's registers from 0, and `type` is as declared.
    PTX_INTEGER,  // `value`
    PTX_FLOAT,    // `value` holds the bits of a `type`, SIM_F32 or SIM_F64.
    PTX_SPECIAL,  // `name`, such as "%tid.x"
    PTX_SYMBOL,   // The address of `symbol`, plus `value`.
    PTX_LABEL,    // `name`
    PTX_SINK,     // _
    PTX_VECTOR,   // {items}
    PTX_PAIR,     // items[0]|items[1]
    PTX_LIST,     // (items)
    PTX_ADDRESS,  // [items[0] + value], or a texture's [items[0], items[1]]
} PtxOperandKind;

typedef struct PtxOperand {
    PtxOperandKind kind;
    SimType type;
    bool negated; // !%p
    uint32_t index;
    uint64_t value;
    const char *name;
    const PtxSymbol *symbol;
    const struct PtxOperand *items;
    unsigned count;
} PtxOperand;

enum { PTX_MAX_MODIFIERS = 16 };

typedef struct {
    const char *opcode;     // "ld"
    const char **modifiers; // "shared", "v2", "f32"
    unsigned modifier_count;
    const PtxOperand *operands;
    unsigned operand_count;
    const PtxOperand *guard; // @%p, or NULL.
    bool labelled;           // A branch leads here.
    int ptx_line;
    uint32_t place; // In the module's table; 0 outside the user's files.

    // ptxas's merging of shared accesses. It changes only what is counted: the leader counts as one
    // access of `merged_bytes`, at its own address plus `merged_offset`, and the rest as nothing.
    uint8_t merged_bytes;
    int16_t merged_offset;
    bool merged_away;
    bool combines_lanes; // An atomic whose lanes at one address become one operation.
} PtxInstruction;
