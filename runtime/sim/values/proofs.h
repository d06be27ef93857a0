// What ptxas can prove of a function's registers without running it. It merges accesses only on
// such proofs, so these are meant to be as weak as its own, and no stronger.
#pragma once

#include "ptx/ptx.h"

typedef struct Proofs Proofs;

// A value as an unknown `root` plus a constant. Root 0 is the start of shared memory.
typedef struct {
    uint64_t root;
    int64_t offset;
    unsigned zeros; // How many low bits of the root are sure to be zero.
} Sum;

// Keeps `instructions`, which must outlive it.
Proofs *proofs_new(const PtxInstruction *instructions, unsigned count, unsigned register_count);
void proofs_free(Proofs *proofs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Proofs, proofs_free)

// Whether an operand is sure to be the same in every lane.
bool proofs_is_uniform(const Proofs *proofs, const PtxOperand *operand);

// Call proofs_pass for each instruction in order, after asking for the sums of its operands.
Sum proofs_sum(const Proofs *proofs, const PtxOperand *operand);
void proofs_pass(Proofs *proofs, unsigned index);

// Whether the opcode or a modifier is among `words`, which are parted by spaces.
bool ptx_is_one_of(const PtxInstruction *instruction, const char *words);
bool ptx_has_one_of(const PtxInstruction *instruction, const char *words);
