// The addresses of variables and functions.
#pragma once

#include "sim/decode/decoder.h"

// Decides where the function's parameters and local variables are kept.
void symbols_place_locals(SimDecoder *decoder);
// NULL unless it is one of the function's own.
const Local *symbols_local(const SimDecoder *decoder, const PtxSymbol *symbol);
// The address of a symbol plus an offset, in its own state space.
SimSlot symbols_address(SimDecoder *decoder, const PtxSymbol *symbol, uint64_t offset, bool wide);
// Debug code reaches each local variable at a constant offset from %SP. This gives that variable's
// own address, so that its bounds are known; NO_SLOT for any other register or offset.
SimSlot symbols_frame_address(SimDecoder *decoder, const PtxOperand *base, uint64_t offset);
// The generic address of one of the module's symbols.
uint64_t linker_address(Linker *linker, const PtxSymbol *symbol);
// Brings the program's shared arrays up to those that have been read.
void linker_add_shared(Linker *linker);
void linker_describe(Linker *linker, const PtxSymbol *symbol, Array *array);
// The offset of each of a kernel's parameters, and then the size of all. Free it with g_free.
uint32_t *kernel_offsets(const PtxFunction *kernel);
// Notes what a kernel's parameters point to. The debug sections must have been read.
void symbols_find_pointers(SimDecoder *decoder);
