// How a value instruction is decoded. A family's function takes the modifiers that it knows, names
// the operands, and emits a meaning. If it returns false, or leaves a modifier untaken, the
// instruction is unknown: a fault with its line, never a guess.
#pragma once

#include "ptx/ptx.h"
#include "sim/op.h"

typedef struct SimDecoder SimDecoder;
typedef bool SimDecode(SimDecoder *decoder, const PtxInstruction *instruction);

// Takes a modifier, wherever it stands, and says whether it was there.
bool sim_take(SimDecoder *decoder, const char *modifier);
// Takes the first modifier that is among `names`, which end with NULL. Its index there, or -1.
int sim_take_one(SimDecoder *decoder, const char *const *names);
// Takes the first type that is left, or returns SIM_NO_TYPE.
SimType sim_take_type(SimDecoder *decoder);

// Each adds one scalar to the op that is being built; for a vector or a pair, pass each item. An
// immediate is converted to `type`, !%p is negated, `_` is thrown away, and a register that is
// wider than `type` is cut, or extended from 32 bits by the type's sign. NULL, or an operand that
// cannot serve, makes the instruction unknown, so there is nothing to check.
void sim_decode_out(SimDecoder *decoder, const PtxOperand *operand, SimType type);
void sim_decode_in(SimDecoder *decoder, const PtxOperand *operand, SimType type);
// Reads a PTX_ADDRESS as a SIM_U64, with its offset added.
void sim_decode_address(SimDecoder *decoder, const PtxOperand *operand);
// The carry flag of add.cc and its kin, as a SIM_U32 register.
const PtxOperand *sim_decode_carry(SimDecoder *decoder);
// A new register, for an instruction that is emitted as several ops.
const PtxOperand *sim_decode_temporary(SimDecoder *decoder, SimType type);
// A copy that lives as long as the module, for SimOp.data.
const void *sim_decode_keep(SimDecoder *decoder, const void *data, size_t bytes);

// Ends the op. Set its `mode`, `data` and `flops` before any other call. With a NULL `meaning`
// the instruction is unknown, which suits a table with gaps.
SimOp *sim_decode_emit(SimDecoder *decoder, const SimMeaning *meaning);
// The usual shape, d, a[, b[, c]]: checks that there are `ins` + 1 operands, then does all of the
// above.
SimOp *sim_decode_simple(SimDecoder *decoder, const SimMeaning *meaning, SimType result,
                         SimType operand, unsigned ins);
