// The decoder's own state, for the instructions that move, wait and branch.
#pragma once

#include "ptx/debug.h"
#include "sim/code.h"
#include "sim/decode.h"

// The first shared arrays of every program. Each of the module's own follows.
enum { SHARED_DYNAMIC, SHARED_RESERVED, SHARED_OWN, RESERVED_SHARED_BYTES = 1024 };

// What decoding a function needs of its module.
typedef struct {
    PtxSource source;
    Program program;
    DebugInfo debug;
    uint64_t *addresses; // Of the variables.
} Linker;

// Where a .local or a .param of the function is kept.
typedef struct {
    bool on_stack, is_argument; // Or else it is in a register.
    PtxOperand in_register;
    uint32_t offset, number; // The number is among the program's local arrays.
    const DebugVariable *variables;
    uint32_t first_variable; // The number of the first of those.
} Local;

// A result that is written to a temporary, and widened once its op has run.
typedef struct {
    SimSlot from, to;
    bool is_signed;
} Widening;

enum { MOST_OPERANDS = 120 };

// Marks a way out whose target is still the index of an instruction.
static const uint32_t TO_INSTRUCTION = 1u << 31;

// Until the function is finished, a frame slot numbers a register, an op's `slots` is an index into
// `slots`, and a segment's `ops` and `end` are indices into `ops`.
struct SimDecoder {
    Linker *linker;
    const PtxFunction *function;
    PtxBody body;
    Code *code;
    Local *locals;
    GArray *ops, *notes, *slots, *segments;
    GByteArray *constants;
    GHashTable *constant_slots[2];
    uint32_t register_count, segment_start;
    bool segment_busy;
    const PtxOperand *carry;
    const PtxInstruction **writers; // In debug code, for each register: its only one, or NULL.

    const PtxInstruction *instruction;
    uint32_t taken; // A bit for each modifier.
    bool unknown;
    SimSlot outs[MOST_OPERANDS], ins[MOST_OPERANDS];
    Widening widenings[MOST_OPERANDS];
    unsigned out_count, in_count, widening_count;
    bool narrow;
};

static inline Arena *decoder_arena(SimDecoder *decoder) {
    return &decoder->linker->source.arena;
}

static inline uint32_t slot_register(SimSlot slot) {
    return slot / VECTOR_BYTES;
}

static inline bool slot_in_frame(SimSlot slot) {
    return (slot & SIM_BANK_MASK) == SIM_BANK_FRAME;
}

static inline bool type_is_wide(SimType type) {
    return sim_type_bytes(type) == 8;
}

#define FOR_EACH_OP_OF(index, segment)                                                             \
    for (uint32_t index = GPOINTER_TO_UINT((segment)->ops);                                        \
         index <= GPOINTER_TO_UINT((segment)->end); index++)

static inline SimOp *decoder_op(const SimDecoder *decoder, uint32_t index) {
    return &g_array_index(decoder->ops, SimOp, index);
}

static inline SimSlot *decoder_slots(const SimDecoder *decoder, const SimOp *op) {
    return (SimSlot *)decoder->slots->data + GPOINTER_TO_SIZE(op->slots);
}

// The op that was emitted last.
Note *decoder_note(SimDecoder *decoder);
// Emits an op that stands apart from the one being built. `a` and `b` may be NO_SLOT.
SimOp *decoder_emit_aside(SimDecoder *decoder, const SimMeaning *meaning, SimSlot result, SimSlot a,
                          SimSlot b);
static const SimSlot NO_SLOT = UINT32_MAX;

// Ends the op being built as the segment's way out. The next segment follows it by default.
Segment *decoder_exit(SimDecoder *decoder, Exit exit, const void *data, uint32_t mode);
// Emits the op being built, whose meaning deals with unwritten values itself.
SimOp *decoder_emit_own(SimDecoder *decoder, const SimMeaning *meaning, const void *data);

SimSlot decoder_constant(SimDecoder *decoder, uint64_t bits, bool wide);
SimSlot decoder_new_register(SimDecoder *decoder, bool wide);
// An operand at the width of `type`, or at its own for SIM_NO_TYPE.
SimSlot decoder_read(SimDecoder *decoder, const PtxOperand *operand, SimType type);
void decoder_in(SimDecoder *decoder, SimSlot slot);
// The operand, or NULL past the last.
const PtxOperand *decoder_operand(const SimDecoder *decoder, unsigned index);
// Takes every modifier that starts with one of these, which end with NULL. Says if there was one.
bool decoder_take_prefixes(SimDecoder *decoder, const char *const *prefixes);
// Takes the state space. Generic if there is none.
SimSpace decoder_take_space(SimDecoder *decoder);

extern const SimMeaning *const copy_meanings[2]; // By width.
extern const SimMeaning *const add_meanings[2];
extern const SimMeaning *const narrow_meaning, *const widen_meanings[2], *const not_meaning;
