#include "ptx/facts.h"

#include <string.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

// sinf and cosf reduce a huge argument with one product by pi / 2^65, which is no slip of the
// user's.
static const uint64_t ARGUMENT_REDUCTION_BITS = 0x3BF921FB54442D19;

static bool is_among(const PtxInstruction *instruction, const char *const *opcodes) {
    return g_strv_contains(opcodes, instruction->opcode);
}

// By prefix, so that "shared" is also "shared::cta".
static bool has_modifier(const PtxInstruction *instruction, const char *const *prefixes) {
    for (; *prefixes; prefixes++) {
        for (unsigned i = 0; i < instruction->modifier_count; i++) {
            if (g_str_has_prefix(instruction->modifiers[i], *prefixes)) return true;
        }
    }
    return false;
}

static bool is_double_arithmetic(const PtxInstruction *instruction) {
    if (!is_among(instruction, NAMES("add", "sub", "mul", "fma", "mad", "div", "sqrt", "rcp")))
        return false;
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        const PtxOperand *operand = &instruction->operands[i];
        if (operand->kind == PTX_FLOAT && operand->value == ARGUMENT_REDUCTION_BITS) return false;
    }
    return has_modifier(instruction, NAMES("f64"));
}

static bool has_effect(const PtxInstruction *instruction) {
    if (is_among(instruction, NAMES("st", "atom", "red")))
        return !has_modifier(instruction, NAMES("shared", "local", "param"));
    if (is_among(instruction, NAMES("wmma"))) return has_modifier(instruction, NAMES("store"));
    return is_among(instruction, NAMES("sust", "sured", "cp", "multimem", "trap"));
}

// NULL for a call through a pointer.
static const PtxFunction *callee_of(const PtxSource *source, const PtxInstruction *call) {
    for (unsigned i = 0; i < call->operand_count; i++) {
        const PtxOperand *operand = &call->operands[i];
        if (operand->kind == PTX_SYMBOL && operand->symbol->is_function)
            return source->functions->pdata[operand->symbol->index];
    }
    return NULL;
}

static void add_call(PtxFacts *facts, const PtxFunction *callee, GPtrArray *reached) {
    if (callee && callee->body.start) {
        if (!g_ptr_array_find(reached, callee, NULL)) g_ptr_array_add(reached, (void *)callee);
        return;
    }
    const char *name = callee ? callee->symbol.name : "";
    facts->prints |= g_str_equal(name, "vprintf");
    facts->has_effects |= !g_str_equal(name, "malloc");
}

static void add_function(PtxFacts *facts, PtxSource *source, const PtxFunction *function,
                         GPtrArray *reached) {
    g_auto(PtxBody) body;
    if (!ptx_body_read(&body, source, function, NULL)) {
        facts->cooperates = true;
        facts->has_effects = true;
    }
    for (unsigned i = 0; i < body.instructions->len; i++) {
        const PtxInstruction *instruction = &g_array_index(body.instructions, PtxInstruction, i);
        facts->double_operations += is_double_arithmetic(instruction);
        facts->has_effects |= has_effect(instruction);
        facts->cooperates |= is_among(
            instruction, NAMES("bar", "barrier", "shfl", "vote", "match", "redux", "activemask"));
        if (is_among(instruction, NAMES("call")))
            add_call(facts, callee_of(source, instruction), reached);
    }
}

PtxFacts ptx_facts_of(PtxSource *source, const PtxFunction *function) {
    PtxFacts facts = {0};
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    add_call(&facts, function, reached);
    for (unsigned i = 0; i < reached->len; i++)
        add_function(&facts, source, reached->pdata[i], reached);
    return facts;
}

static void add_named(GHashTable *named, const PtxOperand *operands, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        if (operands[i].kind == PTX_SYMBOL) g_hash_table_add(named, (void *)operands[i].symbol);
        add_named(named, operands[i].items, operands[i].count);
    }
}

// False if the body cannot be read.
static bool add_named_in(GHashTable *named, PtxSource *source, const PtxFunction *function) {
    g_auto(PtxBody) body;
    if (!ptx_body_read(&body, source, function, NULL)) return false;
    for (unsigned i = 0; i < body.instructions->len; i++) {
        const PtxInstruction *instruction = &g_array_index(body.instructions, PtxInstruction, i);
        add_named(named, instruction->operands, instruction->operand_count);
    }
    return true;
}

GPtrArray *ptx_used_variables(PtxSource *source) {
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    bool all_read = true;
    for (unsigned i = 0; i < source->functions->len && source->variables->len; i++) {
        const PtxFunction *function = source->functions->pdata[i];
        if (function->body.start) all_read &= add_named_in(named, source, function);
    }
    for (unsigned i = 0; i < source->variables->len; i++) {
        const PtxVariable *variable = source->variables->pdata[i];
        for (const PtxPointer *pointer = variable->pointers; pointer; pointer = pointer->next)
            g_hash_table_add(named, (void *)pointer->target);
    }
    GPtrArray *used = g_ptr_array_new();
    for (unsigned i = 0; i < source->variables->len; i++) {
        PtxSymbol *symbol = source->variables->pdata[i];
        if (symbol->space != SIM_SPACE_GLOBAL || symbol->is_extern) continue;
        if (!all_read || g_hash_table_contains(named, symbol)) g_ptr_array_add(used, symbol);
    }
    return used;
}
