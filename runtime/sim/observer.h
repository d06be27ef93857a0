// Follows one block of a launch: each segment that a warp runs, and each request that it makes.
#pragma once

#include "sim/code.h"

// Some lanes of a warp are about to run a segment.
typedef struct {
    const Program *program;
    const Code *code;
    unsigned warp;
    uint32_t segment, mask;
    uint32_t caller_place; // The user's line that led into this function, or 0.
} SimVisit;

typedef struct {
    unsigned warp;
    int ptx_line;
    SimAccess access;
    uint32_t mask;
    unsigned bytes;
    bool floating, combined;   // Of an atomic, as in SimPattern.
    const uint64_t *addresses; // For each lane, with their windows. Nothing has checked them yet.
} SimRequest;

struct SimObserver {
    uint64_t block; // Its linear index. No other block runs.
    void (*visit)(void *data, const SimVisit *visit);
    void (*request)(void *data, const SimRequest *request);
    void *data;
};
