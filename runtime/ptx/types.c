#include "ptx/ptx.h"

#include <string.h>

static const struct {
    const char *name;
    unsigned bytes;
} types[SIM_TYPE_COUNT] = {
    [SIM_NO_TYPE] = {"", 0},      [SIM_PRED] = {"pred", 4},   [SIM_B8] = {"b8", 1},
    [SIM_B16] = {"b16", 2},       [SIM_B32] = {"b32", 4},     [SIM_B64] = {"b64", 8},
    [SIM_B128] = {"b128", 16},    [SIM_U8] = {"u8", 1},       [SIM_U16] = {"u16", 2},
    [SIM_U32] = {"u32", 4},       [SIM_U64] = {"u64", 8},     [SIM_S8] = {"s8", 1},
    [SIM_S16] = {"s16", 2},       [SIM_S32] = {"s32", 4},     [SIM_S64] = {"s64", 8},
    [SIM_F16] = {"f16", 2},       [SIM_F16X2] = {"f16x2", 4}, [SIM_BF16] = {"bf16", 2},
    [SIM_BF16X2] = {"bf16x2", 4}, [SIM_TF32] = {"tf32", 4},   [SIM_F32] = {"f32", 4},
    [SIM_F64] = {"f64", 8},       [SIM_U16X2] = {"u16x2", 4}, [SIM_S16X2] = {"s16x2", 4},
};

SimType sim_type_named(const char *name) {
    for (SimType type = SIM_PRED; type < SIM_TYPE_COUNT; type++)
        if (types[type].name[0] == name[0] && !strcmp(types[type].name, name)) return type;
    return SIM_NO_TYPE;
}

unsigned sim_type_bytes(SimType type) {
    return types[type].bytes;
}
