// One instruction of the machine code, as far as its timing goes.
//
// From sm_70 on an instruction has 128 bits, and the compiler writes its schedule into them: how
// many cycles to wait before the next, and which of six scoreboards it sets or waits for. So the
// model needs to know nothing of registers.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SASS_BYTES = 16, SASS_SCOREBOARDS = 6, SASS_OLDEST_ARCH = 70 };

// clang-format off
typedef enum {
    SASS_UNKNOWN, // Timed as SASS_INTEGER.
    SASS_INTEGER, SASS_MULTIPLY, SASS_WIDE_MULTIPLY, SASS_LIGHT_ADD, SASS_UNIFORM,
    SASS_FLOAT, SASS_HALF, SASS_DOUBLE, SASS_SPECIAL, SASS_CONVERT_DOUBLE,
    SASS_TENSOR_HALF, SASS_TENSOR_LONG_HALF, SASS_TENSOR_TF32, SASS_TENSOR_BYTE, SASS_TENSOR_DOUBLE,
    SASS_SYSTEM_READ, SASS_SHUFFLE, SASS_FENCE, SASS_COMMIT_COPIES, SASS_AWAIT_COPIES, SASS_BARRIER,
    SASS_BRANCH, SASS_CALL, SASS_LEAVE, // The last is an exit, a return or a jump by a table.
    // The rest ask for memory.
    SASS_LOAD_CONSTANT, SASS_LOAD_LOCAL, SASS_STORE_LOCAL, SASS_LOAD, SASS_STORE, SASS_LOAD_MATRIX,
    SASS_COPY, SASS_TEXTURE, SASS_ATOMIC, SASS_SWAP_SHARED,
    SASS_KIND_COUNT,
} SassKind;
// clang-format on

// When a branch is taken.
typedef enum { BRANCH_ALWAYS, BRANCH_MAYBE, BRANCH_NEVER } SassBranch;

typedef struct {
    uint8_t kind;         // A SassKind.
    uint8_t issue_cycles; // More than one where it reads several registers from one bank.
    uint8_t stall_cycles; // Before the warp's next instruction.
    uint8_t waits;        // A bit for each scoreboard.
    // The scoreboards that it holds until its result is there, and until it has read its operands.
    // SASS_SCOREBOARDS or more is none.
    uint8_t result_board, operand_board;
    uint8_t branch; // A SassBranch.
    uint8_t bytes;  // For each lane of an access.
    uint8_t groups; // Of copies that SASS_AWAIT_COPIES leaves in flight.
    bool guarded;
    bool skips_l1;
    int32_t target; // The index of the instruction that a branch or a call leads to, or -1.
    int ptx_line;
} Sass;

// `index` is its place in its function, whose code starts at `code`.
Sass sass_decode(const uint8_t *code, int arch, int32_t index);

static inline bool sass_is_memory(const Sass *sass) {
    return sass->kind >= SASS_LOAD_CONSTANT;
}

static inline bool sass_is_tensor(const Sass *sass) {
    return sass->kind >= SASS_TENSOR_HALF && sass->kind <= SASS_TENSOR_DOUBLE;
}
