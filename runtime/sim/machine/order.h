// What orders one thread's accesses before another's within a block: barriers and __syncwarp().
#pragma once

#include "sim/machine/record.h"

// Moves the warp's clock past every access that it has made, and returns it.
uint32_t order_tick(Block *block, Warp *warp);
// These lanes of the current warp have waited for each other.
void order_lanes(Machine *machine, uint32_t mask);
// A warp arrives at a barrier for part of the block; and the barrier lets its warps go.
void order_arrive(Machine *machine, Warp *warp, Barrier *barrier);
void order_pass(Machine *machine, const Barrier *barrier, uint32_t waiting_warps);
void order_whole_block(Machine *machine);
// Forgets what the warp has learnt from barriers of less than the whole block.
void order_forget(Warp *warp);
// Whether a record from after the block's last whole barrier came before `lane`'s access now.
bool order_before(const Machine *machine, uint64_t record, unsigned lane);
