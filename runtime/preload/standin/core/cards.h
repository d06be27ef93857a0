// The cards that the stand-in can pose as.
#pragma once

#include <stdbool.h>

typedef struct {
    const char *key, *name;
    int arch; // 90 for compute capability 9.0.
    int sms, threads_per_sm, blocks_per_sm;
    int shared_kib_per_sm,
        shared_kib_per_block; // The second is the most that a kernel may ask for.
    int l2_kib, memory_mib;
    int clock_mhz, memory_mhz, bus_bits;
    bool integrated; // It shares the host's memory.
} Card;

// NULL for an unknown key.
const Card *card_find(const char *key);
// The shared memory that the system takes from each block.
int card_reserved_shared_bytes(const Card *card);
// How many blocks one multiprocessor holds. Registers are left out, since PTX does not tell them.
int card_resident_blocks(const Card *card, long threads, long shared_bytes);
