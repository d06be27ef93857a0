// The fields and opcodes were read from nvdisasm's listings for sm_75, sm_86, sm_90 and sm_120.
//
//   bits   0-8   12-14   32-33    73-75   77-80   87-89    105-108  110-112  113-115  116-121
//          op    guard   branch   width   scope   second   stall    result   operand  waits
//                        by lanes                 guard             board    board
//
// Arithmetic has its form in bits 9-11, its registers at 24, 32 and 64, and from 122 a bit for each
// operand that it keeps for the next instruction.
#include "estimate/sass.h"

#include <glib.h>
#include <string.h>

enum {
    NO_GUARD = 7,
    NO_REGISTER = 255,
    FIRST_UNIFORM = 0x080,
    LAST_UNIFORM = 0x0ff,
    ABSOLUTE_CALL = 0x143
};

// clang-format off
static const struct {
    SassKind kind;
    uint16_t opcodes[32]; // Up to the first 0.
} families[] = {
    {SASS_INTEGER, {0x002, 0x003, 0x004, 0x005, 0x006, 0x007, 0x008, 0x009, 0x00a, 0x00b, 0x00c, 0x00f,
                    0x010, 0x011, 0x012, 0x013, 0x014, 0x015, 0x016, 0x017, 0x018, 0x019, 0x01a, 0x01b,
                    0x01c, 0x03e, 0x040, 0x043, 0x045, 0x046, 0x048}},
    {SASS_MULTIPLY, {0x024, 0x026}},
    {SASS_WIDE_MULTIPLY, {0x025, 0x027}},
    {SASS_LIGHT_ADD, {0x036}},
    // With those that only steer the warp, or do nothing.
    {SASS_UNIFORM, {0x04a, 0x054, 0x055, 0x05a, 0x05e, 0x118, 0x11b, 0x141, 0x142, 0x145, 0x146, 0x148,
                    0x14e, 0x155, 0x156, 0x18f, 0x1ab}},
    {SASS_FLOAT, {0x020, 0x021, 0x023}},
    {SASS_HALF, {0x030, 0x031, 0x032, 0x033, 0x034, 0x035}},
    {SASS_DOUBLE, {0x028, 0x029, 0x02a, 0x02b}},
    {SASS_SPECIAL, {0x100, 0x101, 0x102, 0x104, 0x105, 0x106, 0x107, 0x108, 0x109}},
    {SASS_CONVERT_DOUBLE, {0x110, 0x111, 0x112, 0x113}},
    {SASS_TENSOR_HALF, {0x03c}},
    {SASS_TENSOR_BYTE, {0x037}},
    {SASS_TENSOR_DOUBLE, {0x03f}},
    {SASS_SYSTEM_READ, {0x119, 0x11c, 0x1aa, 0x1ac, 0x1c3}},
    {SASS_SHUFFLE, {0x03a, 0x189, 0x1a1, 0x1c4}},
    {SASS_FENCE, {0x192}},
    {SASS_COMMIT_COPIES, {0x1af}},
    {SASS_AWAIT_COPIES, {0x11a}},
    {SASS_BARRIER, {0x11d}},
    {SASS_BRANCH, {0x147}},
    {SASS_CALL, {ABSOLUTE_CALL, 0x144}},
    {SASS_LEAVE, {0x149, 0x14d, 0x150}},
    {SASS_LOAD_CONSTANT, {0x182}},
    {SASS_LOAD_LOCAL, {0x183}},
    {SASS_STORE_LOCAL, {0x187}},
    {SASS_LOAD, {0x180, 0x181, 0x184}},
    {SASS_STORE, {0x185, 0x186, 0x188, 0x19d}},
    {SASS_LOAD_MATRIX, {0x03b}},
    {SASS_COPY, {0x1ae}},
    {SASS_TEXTURE, {0x160, 0x161, 0x163, 0x164, 0x166, 0x167, 0x199}},
    {SASS_ATOMIC, {0x18a, 0x18b, 0x18c, 0x18e, 0x1a2, 0x1a3, 0x1a6, 0x1a8, 0x1a9}},
    {SASS_SWAP_SHARED, {0x18d}},
};
// clang-format on

typedef unsigned __int128 SassWord;

static uint64_t field(SassWord word, unsigned first, unsigned bits) {
    return (uint64_t)(word >> first) & ((UINT64_C(1) << bits) - 1);
}

static SassKind kind_of(unsigned opcode) {
    if (opcode >= FIRST_UNIFORM && opcode <= LAST_UNIFORM) return SASS_UNIFORM;
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        for (const uint16_t *each = families[i].opcodes; *each; each++)
            if (*each == opcode) return families[i].kind;
    }
    return SASS_UNKNOWN;
}

// The distance is in words of 4 bytes, from the next instruction. sm_90 moved its low byte.
static int32_t target_of(SassWord word, int arch, int32_t index) {
    int64_t words = (int32_t)field(word, 34, 32);
    if (arch >= 90) words = words * 256 + (int64_t)field(word, 16, 8);
    int64_t target = index + 1 + words / (SASS_BYTES / 4);
    return target >= 0 && target <= INT32_MAX ? (int32_t)target : -1;
}

// A branch may also ask whether the warp has parted. It seldom has where the compiler asks.
static SassBranch branch_of(SassWord word, bool guarded) {
    enum { IF_PARTED = 2, IF_WHOLE = 3 };
    uint64_t by_lanes = field(word, 32, 2);
    if (by_lanes == IF_PARTED) return BRANCH_NEVER;
    if (guarded) return BRANCH_MAYBE;
    bool has_condition = by_lanes == 1 || field(word, 87, 3) != NO_GUARD;
    return by_lanes != IF_WHOLE && has_condition ? BRANCH_MAYBE : BRANCH_ALWAYS;
}

static void decode_access(Sass *sass, SassWord word, int arch) {
    enum { SCOPE_CARD = 7, SCOPE_SYSTEM = 10 };
    static const uint8_t widths[] = {1, 1, 2, 2, 4, 8, 16, 16};
    uint64_t scope = field(word, 77, 4);
    sass->bytes = widths[field(word, 73, 3)];
    sass->skips_l1 = arch >= 80 && (scope == SCOPE_CARD || scope == SCOPE_SYSTEM);
    if (sass->kind == SASS_LOAD_MATRIX) sass->bytes = (uint8_t)(4u << field(word, 72, 2));
    if (sass->kind == SASS_COPY) sass->skips_l1 = !field(word, 81, 1);
}

static SassWord word_at(const uint8_t *code, int32_t index) {
    SassWord word = 0;
    if (index >= 0) memcpy(&word, code + (size_t)index * SASS_BYTES, sizeof word);
    return word;
}

static bool is_among(const uint16_t *opcodes, SassWord word) {
    while (*opcodes && *opcodes != field(word, 0, 9)) opcodes++;
    return *opcodes;
}

// The register of an arithmetic instruction's first, second or third operand, or NO_REGISTER. A
// number or a constant takes the second's field, and moves that operand to the third's.
static unsigned operand_register(SassWord word, unsigned operand) {
    enum { ALL_REGISTERS = 1, THIRD_IS_NUMBER, THIRD_IS_CONSTANT, THIRD_IS_UNIFORM = 7 };
    static const uint16_t with_three[] = {0x010, 0x012, 0x016, 0x019, 0x023, 0x024, 0x025,
                                          0x026, 0x027, 0x02b, 0x031, 0x046, 0};
    static const uint16_t with_one[] = {0x002, 0x003, 0x005, 0x006, 0x013, 0x01c, 0x045, 0};
    enum { DOUBLE_ADD = 0x029 }; // Its second operand is where a third would be.
    uint64_t form = field(word, 9, 3);
    bool has_third = is_among(with_three, word), is_moved = field(word, 0, 9) == DOUBLE_ADD;
    if (is_among(with_one, word)) return NO_REGISTER;
    if (operand == 0) return (unsigned)field(word, 24, 8);
    bool lacks_third =
        form == THIRD_IS_NUMBER || form == THIRD_IS_CONSTANT || form == THIRD_IS_UNIFORM;
    if (operand == 1 && form == ALL_REGISTERS && !is_moved) return (unsigned)field(word, 32, 8);
    if (operand == 1) return lacks_third && has_third ? (unsigned)field(word, 64, 8) : NO_REGISTER;
    return !lacks_third && (has_third || is_moved) ? (unsigned)field(word, 64, 8) : NO_REGISTER;
}

// Even and odd registers have a bank each, which gives one a cycle. The instruction before may have
// kept an operand for this one.
static uint8_t read_cycles(SassWord word, SassWord before, SassKind kind) {
    enum { OPERANDS = 3 };
    unsigned reads[2] = {0}, last = NO_REGISTER;
    if (kind < SASS_INTEGER || kind > SASS_DOUBLE || kind == SASS_UNIFORM) return 1;
    for (unsigned operand = 0; operand < OPERANDS; operand++) {
        unsigned own = operand_register(word, operand);
        bool is_kept = field(before, 122 + operand, 1) && operand_register(before, operand) == own;
        if (own == NO_REGISTER || own == last || is_kept) continue;
        last = own;
        reads[own % 2]++;
        if (kind == SASS_DOUBLE || (kind == SASS_WIDE_MULTIPLY && operand == 2))
            reads[1 - own % 2]++;
    }
    return (uint8_t)MAX(MAX(reads[0], reads[1]), 1);
}

Sass sass_decode(const uint8_t *code, int arch, int32_t index) {
    SassWord word = word_at(code, index);
    unsigned opcode = (unsigned)field(word, 0, 9);
    Sass sass = {.kind = (uint8_t)kind_of(opcode),
                 .stall_cycles = (uint8_t)MAX(field(word, 105, 4), 1),
                 .waits = (uint8_t)field(word, 116, 6),
                 .result_board = (uint8_t)field(word, 110, 3),
                 .operand_board = (uint8_t)field(word, 113, 3),
                 .guarded = field(word, 12, 3) != NO_GUARD,
                 .target = -1};
    sass.issue_cycles = read_cycles(word, word_at(code, index - 1), sass.kind);
    if (sass_is_memory(&sass)) decode_access(&sass, word, arch);
    switch (sass.kind) {
    case SASS_BRANCH:
    case SASS_CALL:
    case SASS_LEAVE:
        sass.branch = (uint8_t)branch_of(word, sass.guarded);
        if (sass.kind != SASS_LEAVE && opcode != ABSOLUTE_CALL)
            sass.target = target_of(word, arch, index);
        break;
    case SASS_TENSOR_HALF:
        if (field(word, 75, 1)) sass.kind = SASS_TENSOR_LONG_HALF;
        if (field(word, 83, 1)) sass.kind = SASS_TENSOR_TF32;
        break;
    case SASS_BARRIER:
        if (field(word, 77, 2) == 1) sass.kind = SASS_UNIFORM; // It arrives, and does not wait.
        break;
    case SASS_AWAIT_COPIES: sass.groups = (uint8_t)field(word, 38, 6); break;
    default: break;
    }
    return sass;
}
