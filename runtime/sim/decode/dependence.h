// Where each store's value comes from, and what each load's value is for. They tell a benign race.
#pragma once

#include "sim/decode/decoder.h"

// Fills in `source` and `purposes` of the notes. Registers must not yet share slots.
void dependence_find(SimDecoder *decoder);
