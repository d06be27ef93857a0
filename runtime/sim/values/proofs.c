#include "sim/values/proofs.h"

#include <string.h>

// Beyond 32 bits nothing matters, and a function that has not settled by then proves nothing.
enum { ALL_ZEROS = 32, MOST_ROUNDS = 32, DYNAMIC_ALIGNMENT = 16 };

typedef struct {
    unsigned zeros, writers;
    bool varies;
    Sum sum;
    unsigned written_at; // The instruction after the one that gave `sum`; 0 if none has.
} RegisterFacts;

struct Proofs {
    const PtxInstruction *instructions;
    unsigned count, register_count;
    RegisterFacts *registers;
    GHashTable *addresses; // Of shared symbols.
    unsigned last_label;
};

static bool is_among(const char *word, const char *words) {
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at += length)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
    return false;
}

bool ptx_is_one_of(const PtxInstruction *instruction, const char *words) {
    return is_among(instruction->opcode, words);
}

bool ptx_has_one_of(const PtxInstruction *instruction, const char *words) {
    for (unsigned i = 0; i < instruction->modifier_count; i++)
        if (is_among(instruction->modifiers[i], words)) return true;
    return false;
}

// The operands that an instruction writes; some may be no registers.
static const PtxOperand *results_of(const PtxInstruction *instruction, unsigned *count) {
    const PtxOperand *first = instruction->operands;
    *count = 0;
    if (!instruction->operand_count || first->kind == PTX_ADDRESS) return NULL;
    *count = MAX(first->count, 1);
    return first->count ? first->items : first;
}

// ---- Where the shared arrays lie ----

// A function's own arrays come first, then the file's, each in the order declared.
static int compare_symbols(gconstpointer left, gconstpointer right) {
    const PtxSymbol *a = *(const PtxSymbol *const *)left, *b = *(const PtxSymbol *const *)right;
    if (a->is_extern != b->is_extern) return a->is_extern - b->is_extern;
    int by_scope = g_str_has_prefix(b->name, "_ZZ") - g_str_has_prefix(a->name, "_ZZ");
    return by_scope ? by_scope : (a->index > b->index) - (a->index < b->index);
}

static void lay_out_arrays(Proofs *proofs) {
    g_autoptr(GPtrArray) symbols = g_ptr_array_new();
    for (unsigned i = 0; i < proofs->count; i++) {
        for (unsigned k = 0; k < proofs->instructions[i].operand_count; k++) {
            const PtxOperand *operand = &proofs->instructions[i].operands[k];
            if (operand->kind == PTX_ADDRESS && operand->count) operand = operand->items;
            if (operand->kind != PTX_SYMBOL || operand->symbol->space != SIM_SPACE_SHARED) continue;
            gpointer symbol = (gpointer)operand->symbol;
            if (g_hash_table_insert(proofs->addresses, symbol, NULL))
                g_ptr_array_add(symbols, symbol);
        }
    }
    g_ptr_array_sort(symbols, compare_symbols);
    uint64_t end = 0;
    for (unsigned i = 0; i < symbols->len; i++) {
        const PtxSymbol *symbol = symbols->pdata[i];
        uint64_t alignment = symbol->is_extern ? DYNAMIC_ALIGNMENT : MAX(symbol->align, 1);
        uint64_t start = (end + alignment - 1) / alignment * alignment;
        g_hash_table_insert(proofs->addresses, (gpointer)symbol, GSIZE_TO_POINTER(start));
        end = start + symbol->bytes;
    }
}

// ---- Alignment and uniformity, over all paths at once ----

static unsigned zeros_in(uint64_t value) {
    return (unsigned)__builtin_ctzll(value | UINT64_C(1) << ALL_ZEROS);
}

static bool is_shared_symbol(const PtxOperand *operand) {
    return operand->kind == PTX_SYMBOL && operand->symbol->space == SIM_SPACE_SHARED;
}

static uint64_t address_of(const Proofs *proofs, const PtxOperand *symbol) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(proofs->addresses, symbol->symbol)) + symbol->value;
}

typedef unsigned ZerosOf(const Proofs *proofs, const PtxOperand *operand);

static unsigned zeros_anywhere(const Proofs *proofs, const PtxOperand *operand) {
    if (operand->kind == PTX_REGISTER) return proofs->registers[operand->index].zeros;
    if (operand->kind == PTX_INTEGER) return zeros_in(operand->value);
    return is_shared_symbol(operand) ? zeros_in(address_of(proofs, operand)) : 0;
}

static unsigned zeros_after(const Proofs *proofs, const PtxInstruction *instruction,
                            ZerosOf *zeros_of) {
    const PtxOperand *operands = instruction->operands;
    unsigned in[3] = {0};
    for (unsigned i = 1; i < instruction->operand_count && i <= 3; i++)
        in[i - 1] = zeros_of(proofs, &operands[i]);
    if (!(in[0] | in[1]) && !ptx_is_one_of(instruction, "shl")) return 0;
    if (operands[0].kind != PTX_REGISTER || ptx_has_one_of(instruction, "hi sat f16 f32 f64"))
        return 0;
    bool by_constant = instruction->operand_count > 2 && operands[2].kind == PTX_INTEGER;
    unsigned shift = by_constant ? (unsigned)MIN(operands[2].value, ALL_ZEROS) : 0;
    if (ptx_is_one_of(instruction, "add sub or xor selp")) return MIN(in[0], in[1]);
    if (ptx_is_one_of(instruction, "mov cvt cvta neg")) return in[0];
    if (ptx_is_one_of(instruction, "shl")) return in[0] + shift;
    if (ptx_is_one_of(instruction, "mul")) return in[0] + in[1];
    if (ptx_is_one_of(instruction, "mad")) return MIN(in[0] + in[1], in[2]);
    if (ptx_is_one_of(instruction, "and")) return MAX(in[0], in[1]);
    if (ptx_is_one_of(instruction, "shr") && by_constant) return in[0] - MIN(shift, in[0]);
    if (ptx_is_one_of(instruction, "bfi")) {
        bool is_placed = instruction->operand_count > 3 && operands[3].kind == PTX_INTEGER;
        return is_placed ? MIN(in[1], in[0] + (uint8_t)operands[3].value) : 0;
    }
    return 0;
}

bool proofs_is_uniform(const Proofs *proofs, const PtxOperand *operand) {
    if (operand->kind == PTX_REGISTER) return !proofs->registers[operand->index].varies;
    if (operand->kind == PTX_SPECIAL)
        return !g_str_has_prefix(operand->name, "%tid") &&
               !g_str_has_prefix(operand->name, "%lane");
    for (unsigned i = 0; i < operand->count; i++)
        if (!proofs_is_uniform(proofs, &operand->items[i])) return false;
    return true;
}

static bool varies_after(const Proofs *proofs, const PtxInstruction *instruction) {
    for (unsigned i = 1; i < instruction->operand_count; i++)
        if (!proofs_is_uniform(proofs, &instruction->operands[i])) return true;
    if (instruction->guard && !proofs_is_uniform(proofs, instruction->guard)) return true;
    return ptx_is_one_of(instruction, "atom shfl call") || ptx_has_one_of(instruction, "local");
}

// Starts from the best case and gives way, so that a loop's counter keeps what all its steps keep.
static bool weaken(Proofs *proofs) {
    bool changed = false;
    for (unsigned i = 0; i < proofs->count; i++) {
        unsigned count;
        const PtxOperand *results = results_of(&proofs->instructions[i], &count);
        for (unsigned k = 0; k < count; k++) {
            if (results[k].kind != PTX_REGISTER) continue;
            RegisterFacts *known = &proofs->registers[results[k].index];
            unsigned zeros =
                known->zeros ? zeros_after(proofs, &proofs->instructions[i], zeros_anywhere) : 0;
            bool varies = known->varies || varies_after(proofs, &proofs->instructions[i]);
            changed = changed || zeros < known->zeros || varies != known->varies;
            known->zeros = MIN(known->zeros, zeros);
            known->varies = varies;
        }
    }
    return changed;
}

Proofs *proofs_new(const PtxInstruction *instructions, unsigned count, unsigned register_count) {
    Proofs *proofs = g_new(Proofs, 1);
    *proofs = (Proofs){instructions, count, register_count, g_new0(RegisterFacts, register_count),
                       g_hash_table_new(NULL, NULL)};
    lay_out_arrays(proofs);
    for (unsigned i = 0; i < count; i++) {
        unsigned result_count;
        const PtxOperand *results = results_of(&instructions[i], &result_count);
        for (unsigned k = 0; k < result_count; k++) {
            if (results[k].kind != PTX_REGISTER) continue;
            proofs->registers[results[k].index].writers++;
            proofs->registers[results[k].index].zeros = ALL_ZEROS;
        }
    }
    for (unsigned round = 0; round < MOST_ROUNDS; round++)
        if (!weaken(proofs)) return proofs;
    for (unsigned i = 0; i < register_count; i++) {
        proofs->registers[i].zeros = 0;
        proofs->registers[i].varies = true;
    }
    return proofs;
}

void proofs_free(Proofs *proofs) {
    g_hash_table_unref(proofs->addresses);
    g_free(proofs->registers);
    g_free(proofs);
}

// ---- Constant distances, along the instructions in order ----

// A root is a register together with the point from which it has held its value.
static Sum fresh_root(const Proofs *proofs, uint32_t index, unsigned since) {
    return (Sum){((uint64_t)index + 1) << 32 | since, 0, proofs->registers[index].zeros};
}

static Sum plus(Sum sum, uint64_t more) {
    sum.offset = (int32_t)(uint32_t)((uint64_t)sum.offset + more);
    return sum;
}

Sum proofs_sum(const Proofs *proofs, const PtxOperand *operand) {
    const Sum start = {0, 0, ALL_ZEROS};
    if (operand->kind == PTX_ADDRESS && operand->count)
        return plus(proofs_sum(proofs, operand->items), operand->value);
    if (is_shared_symbol(operand)) return plus(start, address_of(proofs, operand));
    if (operand->kind != PTX_REGISTER)
        return operand->kind == PTX_INTEGER ? plus(start, operand->value) : (Sum){UINT64_MAX};
    const RegisterFacts *known = &proofs->registers[operand->index];
    // Another path may have given a register with several writers another value.
    bool is_current = known->written_at > (known->writers > 1 ? proofs->last_label : 0);
    return is_current ? known->sum : fresh_root(proofs, operand->index, proofs->last_label);
}

static unsigned zeros_here(const Proofs *proofs, const PtxOperand *operand) {
    Sum sum = proofs_sum(proofs, operand);
    return MIN(sum.zeros, zeros_in((uint64_t)sum.offset));
}

static bool fold(const Proofs *proofs, const PtxInstruction *instruction, Sum *sum) {
    const PtxOperand *operands = instruction->operands;
    if (instruction->guard || operands[0].kind != PTX_REGISTER) return false;
    if (instruction->operand_count == 2 && ptx_is_one_of(instruction, "mov")) {
        *sum = proofs_sum(proofs, &operands[1]);
        return sum->root != UINT64_MAX;
    }
    if (instruction->operand_count != 3 || operands[2].kind != PTX_INTEGER) return false;
    *sum = plus(proofs_sum(proofs, &operands[1]), operands[2].value);
    return ptx_is_one_of(instruction, "add") && sum->root != UINT64_MAX;
}

void proofs_pass(Proofs *proofs, unsigned index) {
    const PtxInstruction *instruction = &proofs->instructions[index];
    unsigned count;
    const PtxOperand *results = results_of(instruction, &count);
    for (unsigned k = 0; k < count; k++) {
        if (results[k].kind != PTX_REGISTER) continue;
        Sum sum;
        if (!fold(proofs, instruction, &sum)) {
            sum = fresh_root(proofs, results[k].index, index + 1);
            if (!instruction->guard)
                sum.zeros = MIN(zeros_after(proofs, instruction, zeros_here), ALL_ZEROS);
        }
        proofs->registers[results[k].index].sum = sum;
        proofs->registers[results[k].index].written_at = index + 1;
    }
    if (index + 1 < proofs->count && instruction[1].labelled) proofs->last_label = index + 1;
}
