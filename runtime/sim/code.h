// A decoded function: segments of ops that run straight through, each with a way out.
#pragma once

#include "ptx/arena.h"
#include "sim/memory.h"
#include "sim/op.h"

// ---- Addresses ----
//
// An address says what it points into, so an overrun is never taken for a use of the next array.
// Its top byte is its window, and global memory has none.

enum { WINDOW_PARAMETER = 0x7b, WINDOW_FUNCTION, WINDOW_SHARED, WINDOW_LOCAL };

static inline uint64_t window_start(unsigned window) {
    return (uint64_t)window << 56;
}

static inline unsigned window_of(uint64_t address) {
    return (unsigned)(address >> 56);
}

enum { FUNCTION_SPACING = 16 }; // C++ keeps a flag in the low bit of a pointer to a member.

// Shared addresses have 32 bits. Each array has a megabyte of them, and starts well inside it.
// The first array is the dynamic one, which every extern array names.
enum { SHARED_SHIFT = 20, SHARED_START = 384 << 10, MOST_SHARED_ARRAYS = 4094 };

static inline uint32_t shared_address(uint32_t array) {
    return ((array + 1) << SHARED_SHIFT) + SHARED_START;
}

// A local address holds the variable's number, its start in the thread's stack, and an offset.
enum { LOCAL_START_SHIFT = 23, LOCAL_NUMBER_SHIFT = 42, LOCAL_BIAS = 1 << 22 };
enum { STACK_BYTES = 1 << 19, MOST_LOCAL_ARRAYS = 1 << 14 };

static inline uint64_t local_address(uint32_t array, uint32_t start) {
    return window_start(WINDOW_LOCAL) | (uint64_t)array << LOCAL_NUMBER_SHIFT |
           (uint64_t)start << LOCAL_START_SHIFT | LOCAL_BIAS;
}

// ---- Special registers, by their vector's number in a bank ----

enum { VECTOR_BYTES = SIM_LANES * sizeof(uint32_t) };

// clang-format off
enum { WARP_TID, WARP_ID = WARP_TID + 3, WARP_VECTORS };
enum { BLOCK_CTAID, BLOCK_NTID = BLOCK_CTAID + 3, BLOCK_NCTAID = BLOCK_NTID + 3,
       BLOCK_SMID = BLOCK_NCTAID + 3, BLOCK_NSMID, BLOCK_DYNAMIC_BYTES, BLOCK_TOTAL_BYTES,
       BLOCK_GRID_HIGH, BLOCK_GRID_LOW, BLOCK_VECTORS };
// clang-format on

// ---- Ops ----

// How unwritten bits pass from an op's operands to its results.
typedef enum {
    FLOW_MIX,    // Any spoils all.
    FLOW_MOVE,   // Those of the first `moved` operands go where the op moves their bits.
    FLOW_AND,    // Bit by bit, unless the other operand decides it.
    FLOW_OR,     //
    FLOW_XOR,    // Bit by bit.
    FLOW_SELECT, // Those of the operand that is chosen.
    FLOW_OWN,    // The meaning sees to it.
} Flow;

// Debug PTX calls a function even for an atomicAdd, so whether its result matters is up to callers.
typedef enum { RESULT_UNUSED, RESULT_RETURNED, RESULT_USED } ResultUse;

// The ops that can be dropped or joined with others. Those from FORM_SHIFT_64 on scale an index.
// clang-format off
typedef enum {
    FORM_OTHER, FORM_COPY, FORM_NOT, FORM_FROM_SHARED, FORM_ADD_64,
    FORM_WIDEN_SIGNED, FORM_WIDEN_UNSIGNED,
    FORM_SHIFT_64, FORM_MULTIPLY_64, FORM_PRODUCT_SIGNED, FORM_PRODUCT_UNSIGNED,
} Form;
// clang-format on

static inline void op_set_slots(SimOp *op, const SimSlot *slots) {
    op->slots = slots;
    op->out = op->outs ? slots[0] : 0;
    for (unsigned i = 0; i < MIN(op->ins, G_N_ELEMENTS(op->in)); i++)
        op->in[i] = slots[op->outs + i];
}

// Where a store's value comes from, if not from the loads of one line.
enum { SOURCE_ANYWHERE = 0, SOURCE_NO_DATA = INT32_MAX };
// What an op's result goes on to do: decide a branch, or anything else.
enum { PURPOSE_TEST = 1, PURPOSE_OTHER = 2 };

// What is seldom needed of an op.
typedef struct {
    uint32_t place;
    int ptx_line;
    uint8_t flow, moved, result, form;
    bool counted;          // It stands for an instruction, as against helping one.
    bool narrow;           // It writes a 16-bit register.
    bool aggregate;        // A store that looks like part of a struct's copy.
    bool loads;            // An ld from memory.
    uint8_t subscript_ins; // How many of its last operands only tell how its address was made.
    uint8_t purposes;
    uint32_t source; // Of a store: a line's place, or one of the SOURCE values.
} Note;

typedef enum {
    EXIT_JUMP,
    EXIT_BRANCH, // To `taken` where its operand, xor its `mode`, is true.
    EXIT_TABLE,  // To targets[operand].
    EXIT_CALL,
    EXIT_RETURN,
    EXIT_THREAD,
    EXIT_BARRIER,
    EXIT_COLLECTIVE,
} Exit;

// What running a segment once adds to one line.
typedef struct {
    uint32_t place, instructions, flops;
} Share;

typedef struct {
    const SimOp *ops, *end; // `end` is the way out. It has operands and data, but no meaning.
    uint32_t next, taken;
    uint32_t instructions;
    uint8_t exit;
    bool guard;   // The branch only skips one guarded instruction.
    bool quiet;   // Its loop stores nothing, so it may be waiting for another thread.
    bool busy;    // It stores, or waits at a barrier.
    Share called; // The part that is outside the user's files, and so belongs to the caller's line.
    const Share *shares;
    uint32_t *targets;
    uint32_t share_count, target_count;
    uint64_t wait_bit;    // Stands for the barrier, collective or call that it ends with.
    uint64_t bypasses[2]; // For each way of a branch, the waits that it goes round.
} Segment;

static inline uint32_t segment_way_count(const Segment *segment) {
    if (segment->exit == EXIT_RETURN || segment->exit == EXIT_THREAD) return 0;
    if (segment->exit == EXIT_TABLE) return segment->target_count;
    return segment->exit == EXIT_BRANCH ? 2 : 1;
}

static inline uint32_t *segment_way(const Segment *segment, uint32_t way) {
    if (segment->exit == EXIT_TABLE) return &segment->targets[way];
    return (uint32_t *)(way ? &segment->taken : &segment->next);
}

// A scalar is passed in a register, and a struct on the stack.
typedef struct {
    uint32_t bytes;
    bool on_stack;
    uint32_t at; // The offset in the frame's stack; or a callee's slot, or a call's slot's index.
} Passed;

typedef struct {
    int32_t function; // Or -1: the last operand holds its address.
    unsigned result_count, count;
    const Passed *passed; // Results first.
} FunctionCall;

// Part of a kernel's arguments, which is kept as a vector after the block's special registers.
typedef struct {
    uint32_t offset, bytes;
    bool is_signed;
} Argument;

enum { MOST_ARGUMENT_VECTORS = 64 };

static inline SimSlot argument_slot(unsigned index) {
    return (BLOCK_VECTORS + 2 * index) * VECTOR_BYTES | SIM_BANK_BLOCK;
}

// A parameter of a kernel that points to a type which debug PTX describes.
typedef struct {
    uint32_t offset; // Among the arguments.
    unsigned element_bytes;
    uint32_t extents[SIM_INNER_EXTENTS];
} TypedPointer;

// A register that some path reads before it writes it.
typedef struct {
    SimSlot slot;
    const Array *variable;
} Unset;

typedef struct {
    const char *name;
    uint32_t index; // Among the module's functions.
    bool is_kernel;
    // In an order where lanes that part meet again soonest if the lowest segment always runs next.
    const Segment *segments;
    const SimOp *ops;
    const Note *notes;
    uint32_t segment_count, op_count;
    char *constants;
    uint32_t frame_bytes, stack_bytes;
    uint32_t lasting_bytes; // The frame's first slots, whose values outlive a segment.
    const Passed *passed;
    unsigned result_count, passed_count;
    Unset *unset;
    unsigned unset_count;
    GArray *callees, *shared; // Of uint32_t: the functions and shared arrays that it names.
    GArray *arguments;        // Of Argument.
    const TypedPointer *pointers;
    unsigned pointer_count;
    SimAxes axes;
    bool fences_system;
    bool calls_by_address;
    const char *problem; // The first thing in it that cannot be run.
} Code;

// A module's functions and arrays. It grows only between launches.
typedef struct {
    SimMemory *memory;
    Code **codes;       // By function; NULL until it is decoded, or for an outside one.
    const char **names; // By function.
    bool *addressed;    // By function: it may be called through a pointer.
    unsigned function_count;
    GArray *places;            // Of SimPlace.
    GPtrArray *shared, *local; // Of Array.
    bool is_debug;
    bool syncs_grid; // Something in it looks for the workspace of a cooperative launch.
    SimWidth width;
} Program;
