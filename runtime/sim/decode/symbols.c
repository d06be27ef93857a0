#include "sim/decode/symbols.h"

#include "sim/machine/machine.h"

static uint64_t round_up(uint64_t value, uint64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

uint32_t *kernel_offsets(const PtxFunction *kernel) {
    uint32_t *offsets = g_new(uint32_t, kernel->parameter_count + 1), end = 0;
    for (unsigned i = 0; i < kernel->parameter_count; i++) {
        offsets[i] = (uint32_t)round_up(end, kernel->parameters[i].align);
        end = offsets[i] + (uint32_t)kernel->parameters[i].bytes;
    }
    offsets[kernel->parameter_count] = end;
    return offsets;
}

static const DebugVariable *debug_variables(Linker *linker, const PtxSymbol *symbol) {
    if (!linker->debug.variables) debug_info_read(&linker->debug, &linker->source);
    return debug_variables_at(&linker->debug, symbol->name);
}

static void describe(Array *array, const DebugVariable *variable) {
    array->is.element_bytes = variable->element_bytes;
    memcpy(array->is.extents, variable->extents, sizeof variable->extents);
    array->solid = variable->solid;
}

void linker_describe(Linker *linker, const PtxSymbol *symbol, Array *array) {
    const DebugVariable *variable = debug_variables(linker, symbol);
    if (variable) describe(array, variable);
}

void linker_add_shared(Linker *linker) {
    GPtrArray *arrays = linker->program.shared;
    while (arrays->len < MIN(linker->source.shared->len + SHARED_OWN, MOST_SHARED_ARRAYS)) {
        const PtxSymbol *symbol = linker->source.shared->pdata[arrays->len - SHARED_OWN];
        const DebugVariable *variable = debug_variables(linker, symbol);
        Array *array = ARENA_NEW(&linker->source.arena, Array, 1);
        const char *name =
            variable ? variable->name : ptx_plain_name(&linker->source.arena, symbol->name);
        array->is = (SimArray){name, SIM_SPACE_SHARED, .bytes = symbol->bytes};
        if (variable) describe(array, variable);
        // Programs carve the dynamic array into whatever types they like.
        array->solid &= symbol->bytes > 0;
        g_ptr_array_add(arrays, array);
    }
}

uint64_t linker_address(Linker *linker, const PtxSymbol *symbol) {
    if (symbol->is_function) {
        linker->program.addressed[symbol->index] = true;
        return window_start(WINDOW_FUNCTION) + (uint64_t)symbol->index * FUNCTION_SPACING;
    }
    if (symbol->space != SIM_SPACE_SHARED) return linker->addresses[symbol->index];
    uint32_t array = symbol->bytes ? symbol->index + SHARED_OWN : SHARED_DYNAMIC;
    return window_start(WINDOW_SHARED) | shared_address(array);
}

static uint32_t add_local_array(Linker *linker, uint64_t bytes, const DebugVariable *variable) {
    GPtrArray *arrays = linker->program.local;
    if (arrays->len == MOST_LOCAL_ARRAYS) return 0;
    Array *array = ARENA_NEW(&linker->source.arena, Array, 1);
    array->is = (SimArray){variable ? variable->name : "", SIM_SPACE_LOCAL, .bytes = bytes};
    if (variable) describe(array, variable);
    g_ptr_array_add(arrays, array);
    return arrays->len - 1;
}

void symbols_place_locals(SimDecoder *decoder) {
    const GPtrArray *symbols = decoder->body.locals;
    const PtxFunction *function = decoder->function;
    g_autofree uint32_t *offsets = function->is_kernel ? kernel_offsets(function) : NULL;
    uint64_t end = 0;
    decoder->locals = ARENA_NEW(&decoder->body.arena, Local, symbols->len);
    for (unsigned i = 0; i < symbols->len; i++) {
        const PtxSymbol *symbol = symbols->pdata[i];
        Local *local = &decoder->locals[i];
        if (offsets && i < function->parameter_count) {
            *local = (Local){.is_argument = true, .offset = offsets[i]};
        } else if (symbol->space == SIM_SPACE_PARAMETER && !symbol->is_array) {
            local->in_register =
                *sim_decode_temporary(decoder, symbol->bytes == 8 ? SIM_B64 : SIM_B32);
        } else {
            uint64_t start = round_up(end, MAX(symbol->align, 4));
            end = MIN(start + symbol->bytes, STACK_BYTES);
            *local = (Local){.on_stack = true, .offset = (uint32_t)MIN(start, STACK_BYTES)};
            local->number = add_local_array(decoder->linker, symbol->bytes, NULL);
            if (symbol->space != SIM_SPACE_LOCAL) continue;
            local->variables = debug_variables(decoder->linker, symbol);
            local->first_variable = decoder->linker->program.local->len;
            for (const DebugVariable *each = local->variables; each; each = each->next)
                add_local_array(decoder->linker, each->bytes, each);
        }
    }
    decoder->code->stack_bytes = (uint32_t)round_up(end, WIDEST_ACCESS);
}

void symbols_find_pointers(SimDecoder *decoder) {
    const PtxFunction *function = decoder->function;
    Code *code = decoder->code;
    TypedPointer *pointers =
        ARENA_NEW(decoder_arena(decoder), TypedPointer, function->parameter_count);
    code->pointers = pointers;
    const GArray *described = debug_parameters_of(&decoder->linker->debug, code->name);
    if (!described || described->len != function->parameter_count) return;
    for (unsigned i = 0; i < described->len; i++) {
        const DebugVariable *pointee = &g_array_index(described, DebugParameter, i).pointee;
        if (!pointee->element_bytes || function->parameters[i].bytes != sizeof(uint64_t)) continue;
        TypedPointer *pointer = &pointers[code->pointer_count++];
        *pointer = (TypedPointer){decoder->locals[i].offset, pointee->element_bytes};
        memcpy(pointer->extents, pointee->extents, sizeof pointee->extents);
    }
}

const Local *symbols_local(const SimDecoder *decoder, const PtxSymbol *symbol) {
    bool own = !symbol->is_function &&
               (symbol->space == SIM_SPACE_LOCAL || symbol->space == SIM_SPACE_PARAMETER);
    return own ? &decoder->locals[symbol->index] : NULL;
}

SIM_MEANING(add_stack_start) {
    uint64_t address = *(const uint64_t *)op->data, result[SIM_LANES];
    address += (uint64_t)machine_of(lanes)->frame->stack_start << LOCAL_START_SHIFT;
    FOR_EACH_LANE (i) result[i] = address;
    sim_out(op, lanes, 0, result, 8);
}

static SimSlot stack_address(SimDecoder *decoder, uint64_t address) {
    // A kernel's part of the stack is the first.
    if (decoder->function->is_kernel) return decoder_constant(decoder, address, true);
    SimSlot slot = decoder_new_register(decoder, true);
    const void *data = sim_decode_keep(decoder, &address, sizeof address);
    decoder_emit_aside(decoder, &add_stack_start, slot, NO_SLOT, NO_SLOT)->data = data;
    return slot;
}

static void note_once(GArray *list, uint32_t number) {
    for (unsigned i = 0; i < list->len; i++)
        if (g_array_index(list, uint32_t, i) == number) return;
    g_array_append_val(list, number);
}

SimSlot symbols_address(SimDecoder *decoder, const PtxSymbol *symbol, uint64_t offset, bool wide) {
    const Local *local = symbols_local(decoder, symbol);
    bool shared = !symbol->is_function && symbol->space == SIM_SPACE_SHARED;
    decoder->unknown |= !wide && !shared;
    if (local && local->is_argument)
        return decoder_constant(decoder, window_start(WINDOW_PARAMETER) + local->offset + offset,
                                wide);
    if (local) {
        decoder->unknown |= !local->on_stack;
        return stack_address(decoder, local_address(local->number, local->offset) + offset);
    }
    uint64_t address = linker_address(decoder->linker, symbol);
    if (shared) {
        decoder->unknown |= symbol->index + SHARED_OWN >= MOST_SHARED_ARRAYS;
        if (!decoder->unknown) note_once(decoder->code->shared, symbol->index + SHARED_OWN);
        address = (uint32_t)address;
    } else if (!symbol->is_function) {
        Allocation *allocation = memory_near(decoder->linker->program.memory, address);
        if (allocation && !allocation->array.is.element_bytes)
            linker_describe(decoder->linker, symbol, &allocation->array);
    }
    return decoder_constant(decoder, address + offset, wide);
}

SimSlot symbols_frame_address(SimDecoder *decoder, const PtxOperand *base, uint64_t offset) {
    const GArray *registers = decoder->body.registers;
    if (!decoder->linker->source.is_debug || base->kind != PTX_REGISTER ||
        base->index >= registers->len)
        return NO_SLOT;
    const char *name = g_array_index(registers, PtxRegister, base->index).name;
    if (!g_str_equal(name, "%SP") && !g_str_equal(name, "%SPL")) return NO_SLOT;
    for (unsigned i = 0; i < decoder->body.locals->len; i++) {
        const Local *local = &decoder->locals[i];
        uint32_t number = local->first_variable;
        for (const DebugVariable *each = local->variables; each; each = each->next, number++) {
            if (offset - each->offset >= each->bytes || each->offset >= STACK_BYTES) continue;
            if (number >= MOST_LOCAL_ARRAYS) return NO_SLOT;
            uint64_t address = local_address(number, local->offset + (uint32_t)each->offset);
            return stack_address(decoder, address + offset - each->offset);
        }
    }
    return NO_SLOT;
}
