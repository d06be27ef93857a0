// What limits a kernel, and the causes whose cure an estimate can price.
#pragma once

// clang-format off
typedef enum {
    LIMIT_DRAM, LIMIT_L2, LIMIT_L1, LIMIT_SHARED, LIMIT_ISSUE, LIMIT_FLOAT, LIMIT_DOUBLE,
    LIMIT_SPECIAL, LIMIT_TENSOR, LIMIT_ATOMICS, LIMIT_LATENCY, LIMIT_LAUNCH,
    TIME_LIMIT_COUNT,
} TimeLimit;
// clang-format on

typedef enum {
    CURE_NOTHING,
    // These are of one line.
    CURE_UNCOALESCED, // Its global accesses have their lanes side by side.
    CURE_BANK_CONFLICTS,
    CURE_DIVERGENCE, // Its branches part no warp, and each lane does the work that it did.
    CURE_CONTENTION, // No two of its atomics meet at an address.
    CURE_DOUBLES,    // It computes in floats.
    CURE_LOCAL,      // What it keeps in local memory is in registers.
    // These are of the launch.
    CURE_OCCUPANCY,    // A multiprocessor holds as many warps as it can.
    CURE_PARTIAL_WAVE, // The work of the last wave is spread over the whole card.
    CURE_COUNT,
} CureKind;

// As the JSON has them: "dram", "uncoalesced" and so on. An unknown name gives the COUNT.
const char *limit_name(TimeLimit limit);
TimeLimit limit_named(const char *name);
const char *cure_name(CureKind cure);
CureKind cure_named(const char *name);
