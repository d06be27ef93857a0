// The calls of one line that lose time between kernels, round after round. A loop says what was
// done and what that was measured to take. explain/ decides whether it matters.
#pragma once

#include "base/json.h"
#include "model/plan/op.h"

typedef enum {
    LOOP_REALLOCATES,    // It allocates what it has just freed.
    LOOP_KEEPS,          // It allocates many pieces, and keeps them.
    LOOP_TINY_COPIES,    // It copies piece by piece what could go at once.
    LOOP_WAITS,          // It waits where the stream's order is enough.
    LOOP_DEFAULT_STREAM, // It makes other streams take turns.
    LOOP_KIND_COUNT,
} LoopKind;

// Calls that are alike.
typedef struct {
    OpKind kind;
    char *name; // A kernel's or a function's.
    int stream;
    bool async, pinned, has_neighbour;
    double count, bytes;          // `bytes` is of them all.
    double blocks, block_threads; // Of each launch.
    double busy_ms;               // Of them all, or NaN.
} LoopCalls;

typedef struct {
    LoopKind kind;
    char *file; // NULL for the plan's own script.
    int line;
    int other_line;  // An allocation's free, or another call in the default stream; or 0.
    int first, last; // The calls that its rounds reach, as places among all of the run's.
    bool is_timed, by_library;
    LoopCalls spared; // The line's calls that a cure would spare or move.
    GArray *work;     // Of LoopCalls: all that its rounds give the GPU.
    // Measured, or NaN: what the spared calls took beyond waiting for the GPU, and the rounds.
    double own_ms, rounds_ms;
} CallLoop;

// Both own their elements' members.
GArray *call_loops_new(void);
GArray *loop_work_new(void);

json_t *call_loops_to_json(const GArray *loops);
// Leaves out any that is damaged.
void call_loops_read(GArray *loops, const json_t *json);
