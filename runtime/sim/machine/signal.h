// How fences order accesses, through the atomics and flags that threads signal with.
//
// A fence gathers what its thread has done and seen. The thread's next atomic or flag leaves that
// at its address, for the thread's own block or, if both reach so far, for the device. Whoever
// then reads that very address has seen it too. A lock asks for more: its taker sees nothing until
// it has made a fence of its own.
#pragma once

#include "sim/machine/record.h"

// The modifiers of a fence or an access.
enum { SIGNAL_RELEASES = 1, SIGNAL_ACQUIRES = 2, SIGNAL_BLOCK_ONLY = 4 };
// And of an atomic: it is an exchange, or a compare-and-swap.
enum { SIGNAL_EXCHANGES = 8, SIGNAL_COMPARES = 16 };

void signal_fence(Machine *machine, unsigned modifiers);
// Gives the request its role. Call it for any that is not plain, and for any store after a fence.
void signal_begin(Machine *machine);
// Passes on what the request has released and acquired, once these lanes are served.
void signal_finish(Machine *machine, const MemoryView *view, uint32_t lanes);

// Threads that have waited for each other share what they have released and seen.
void signal_share_in_warp(Machine *machine, uint32_t lanes);
void signal_share_in_block(Machine *machine, uint32_t from_warps, uint32_t to_warps);
// A shuffle orders nothing, but it may carry the value of a flag, and so what that showed.
void signal_pass_seen(Machine *machine, uint32_t lanes);

// Whether a signal has put the record before the access of a lane whose warp has `signals`.
bool signal_has_shown(const Machine *machine, uint64_t record, unsigned lane);
// What the lane has used that was perhaps meant to order its access, but did not.
RaceCause signal_blame(const Machine *machine, unsigned lane);

// Forgets all of a block's signals, as its memory is used again or freed.
void signal_clear_block(const LaunchJob *job, Block *block);
