// The PTX and SASS of a whole program's kernels.
#pragma once

#include "worker/program/binary.h"

// An "assembly" of docs/formats.md, for the kernels that stand in the user's own files.
json_t *listings_of(const Binary *binary, const Sources *sources);
