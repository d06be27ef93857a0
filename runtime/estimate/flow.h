// The basic blocks of a kernel's machine code, without those that only rare values reach.
#pragma once

#include "estimate/blocks.h"

// Of BasicBlock, with their ops and `retries`. Each one's `ops` is the caller's to free.
GArray *flow_basic_blocks(const KernelTrace *trace);
