// Reads from debug PTX how an access's address was worked out.
#pragma once

#include "sim/decode/decoder.h"
#include "sim/subscript.h"

// Call it once for a function of debug PTX, before any of it is decoded.
void subscripts_prepare(SimDecoder *decoder);
// Adds what it needs to the operands of the op being built, so call it after the op's own. NULL
// where there is nothing to tell.
const Subscript *subscript_decode(SimDecoder *decoder, const PtxOperand *address, unsigned bytes);
