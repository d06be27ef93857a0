#include "sim/decode/registers.h"

static const uint32_t NONE = UINT32_MAX;

typedef struct {
    uint32_t segment; // The only one that names it, so far.
    uint32_t last_op; // The last there that names it.
    uint32_t lasting; // Its number among those that outlive a segment, or NONE.
    SimSlot slot;
    uint8_t use; // A ResultUse.
} Register;

typedef struct {
    SimDecoder *decoder;
    Register *registers;
    GArray *lasting; // Their slots, as decoded.
    Segment *segments;
    uint32_t segment_count;
} Allocator;

// NULL for a slot outside the frame.
static Register *register_of(const Allocator *allocator, SimSlot slot) {
    return slot_in_frame(slot) ? &allocator->registers[slot_register(slot)] : NULL;
}

static void make_lasting(Allocator *allocator, SimSlot slot) {
    Register *named = register_of(allocator, slot);
    if (named->lasting != NONE) return;
    named->lasting = allocator->lasting->len;
    g_array_append_val(allocator->lasting, slot);
}

// An op reads before it writes, so its operands are taken from the last.
static void find_lasting(Allocator *allocator) {
    for (uint32_t s = 0; s < allocator->segment_count; s++) {
        FOR_EACH_OP_OF (index, &allocator->segments[s]) {
            const SimOp *op = decoder_op(allocator->decoder, index);
            for (unsigned i = op->outs + op->ins; i-- > 0;) {
                SimSlot slot = decoder_slots(allocator->decoder, op)[i];
                Register *named = register_of(allocator, slot);
                if (!named) continue;
                if (named->segment == NONE ? i >= op->outs : named->segment != s)
                    make_lasting(allocator, slot);
                named->segment = s;
                named->last_op = index;
            }
        }
    }
}

static bool raise_use(Register *named, ResultUse use) {
    if (!named || named->use >= use) return false;
    named->use = (uint8_t)use;
    return true;
}

// A copy matters as much as what it is copied to. Anything else that reads a register uses it.
static void find_uses(Allocator *allocator) {
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t s = allocator->segment_count; s-- > 0;) {
            const Segment *segment = &allocator->segments[s];
            uint32_t end = GPOINTER_TO_UINT(segment->end);
            for (uint32_t index = end + 1; index-- > GPOINTER_TO_UINT(segment->ops);) {
                const SimOp *op = decoder_op(allocator->decoder, index);
                const SimSlot *slots = decoder_slots(allocator->decoder, op);
                Note *note = &g_array_index(allocator->decoder->notes, Note, index);
                for (unsigned i = 0; i < op->outs; i++)
                    note->result = MAX(note->result, register_of(allocator, slots[i])->use);
                ResultUse use = note->flow == FLOW_MOVE ? note->result : RESULT_USED;
                if (index == end && segment->exit == EXIT_RETURN) use = RESULT_RETURNED;
                for (unsigned i = op->outs; i < op->outs + op->ins; i++)
                    changed |= raise_use(register_of(allocator, slots[i]), use);
            }
        }
    }
}

// Which of the 64 lasting registers from `first` some path from the start reads before it writes.
static uint64_t live_at_start(const Allocator *allocator, uint32_t first) {
    g_autofree uint64_t *live = g_new0(uint64_t, allocator->segment_count);
    g_autofree uint64_t *written = g_new0(uint64_t, allocator->segment_count);
    for (uint32_t s = 0; s < allocator->segment_count; s++) {
        FOR_EACH_OP_OF (index, &allocator->segments[s]) {
            const SimOp *op = decoder_op(allocator->decoder, index);
            for (unsigned i = op->outs + op->ins; i-- > 0;) {
                const Register *named =
                    register_of(allocator, decoder_slots(allocator->decoder, op)[i]);
                if (!named || named->lasting - first >= 64) continue;
                uint64_t bit = 1ull << (named->lasting - first);
                live[s] |= i >= op->outs ? bit & ~written[s] : 0;
                written[s] |= i < op->outs ? bit : 0;
            }
        }
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t s = allocator->segment_count; s-- > 0;) {
            const Segment *segment = &allocator->segments[s];
            uint64_t before = live[s];
            for (uint32_t way = 0; way < segment_way_count(segment); way++)
                live[s] |= live[*segment_way(segment, way)] & ~written[s];
            changed |= live[s] != before;
        }
    }
    return live[0];
}

// The compiler names a variable by the register that it copies the unset one to.
static const char *variable_name(const Allocator *allocator, SimSlot slot) {
    enum { LONGEST_CHAIN = 4 };
    const SimDecoder *decoder = allocator->decoder;
    const DebugInfo *debug = &decoder->linker->debug;
    const GArray *registers = decoder->body.registers;
    for (int step = 0; debug->registers && step < LONGEST_CHAIN; step++) {
        if (slot_register(slot) >= registers->len) break;
        const char *own = g_array_index(registers, PtxRegister, slot_register(slot)).name;
        const char *name = debug_register_name(debug, decoder->code->name, own);
        if (name) return name;
        for (uint32_t i = 0; i < decoder->ops->len; i++) {
            const SimOp *op = decoder_op(allocator->decoder, i);
            if (op->outs != 1 || op->ins != 1 || decoder_slots(allocator->decoder, op)[1] != slot)
                continue;
            if (g_array_index(decoder->notes, Note, i).flow != FLOW_MOVE) continue;
            slot = decoder_slots(allocator->decoder, op)[0];
            break;
        }
    }
    return "";
}

static bool is_parameter(const Allocator *allocator, SimSlot slot) {
    const SimDecoder *decoder = allocator->decoder;
    for (unsigned i = decoder->code->result_count; i < decoder->code->passed_count; i++)
        if (!decoder->locals[i].on_stack &&
            decoder->locals[i].in_register.index == slot_register(slot))
            return true;
    return false;
}

static void find_unset(Allocator *allocator) {
    SimDecoder *decoder = allocator->decoder;
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Unset));
    for (uint32_t first = 0; first < allocator->lasting->len; first += 64) {
        for (uint64_t live = live_at_start(allocator, first); live; live &= live - 1) {
            SimSlot slot =
                g_array_index(allocator->lasting, SimSlot, first + (unsigned)__builtin_ctzll(live));
            if (is_parameter(allocator, slot)) continue;
            Unset unset = {slot};
            // The optimiser leaves registers unset wherever it knows that their value cannot
            // matter.
            if (decoder->linker->source.is_debug) {
                Array variable = {{variable_name(allocator, slot), SIM_SPACE_REGISTER}};
                unset.variable = sim_decode_keep(decoder, &variable, sizeof variable);
            }
            g_array_append_val(found, unset);
        }
    }
    decoder->code->unset =
        arena_copy(decoder_arena(decoder), found->data, found->len * sizeof(Unset));
    decoder->code->unset_count = found->len;
}

static SimSlot new_slot(Code *code, SimSlot like) {
    SimSlot slot = code->frame_bytes | (like & SIM_SLOT_WIDE);
    code->frame_bytes += like & SIM_SLOT_WIDE ? 2 * VECTOR_BYTES : VECTOR_BYTES;
    return slot;
}

// Most registers live for a few ops of one segment. They share slots, so that a frame stays in the
// cache. A slot keeps its width, since lanes that are elsewhere may still have values in it.
static void share_slots(Allocator *allocator) {
    GSList *spare[2] = {NULL, NULL};
    for (uint32_t s = 0; s < allocator->segment_count; s++) {
        FOR_EACH_OP_OF (index, &allocator->segments[s]) {
            const SimOp *op = decoder_op(allocator->decoder, index);
            SimSlot *slots = decoder_slots(allocator->decoder, op);
            for (unsigned i = 0; i < op->outs; i++) {
                Register *named = register_of(allocator, slots[i]);
                GSList **list = &spare[!!(slots[i] & SIM_SLOT_WIDE)];
                if (named->slot != NO_SLOT) continue;
                named->slot = *list ? GPOINTER_TO_UINT((*list)->data)
                                    : new_slot(allocator->decoder->code, slots[i]);
                if (*list) *list = g_slist_delete_link(*list, *list);
            }
            for (unsigned i = 0; i < op->outs + op->ins; i++) {
                Register *named = register_of(allocator, slots[i]);
                if (!named) continue;
                slots[i] = named->slot;
                if (named->lasting != NONE || named->last_op != index) continue;
                GSList **list = &spare[!!(named->slot & SIM_SLOT_WIDE)];
                *list = g_slist_prepend(*list, GUINT_TO_POINTER(named->slot));
                named->last_op = NONE;
            }
        }
    }
    g_slist_free(spare[0]);
    g_slist_free(spare[1]);
}

static SimSlot passed_slot(const Local *local) {
    return local->in_register.index * VECTOR_BYTES |
           (type_is_wide(local->in_register.type) ? SIM_SLOT_WIDE : 0);
}

static Allocator start(SimDecoder *decoder) {
    Allocator allocator = {decoder, g_new(Register, decoder->register_count),
                           g_array_new(false, false, sizeof(SimSlot)),
                           (Segment *)decoder->segments->data, decoder->segments->len};
    for (uint32_t i = 0; i < decoder->register_count; i++)
        allocator.registers[i] = (Register){NONE, NONE, NONE, NO_SLOT};
    for (unsigned i = 0; i < decoder->code->passed_count; i++)
        if (!decoder->locals[i].on_stack)
            make_lasting(&allocator, passed_slot(&decoder->locals[i]));
    for (unsigned i = 0; i < decoder->code->unset_count; i++)
        make_lasting(&allocator, decoder->code->unset[i].slot);
    find_lasting(&allocator);
    return allocator;
}

static void allocator_clear(Allocator *allocator) {
    g_free(allocator->registers);
    g_array_unref(allocator->lasting);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Allocator, allocator_clear)

void registers_study(SimDecoder *decoder) {
    g_auto(Allocator) allocator = start(decoder);
    find_uses(&allocator);
    find_unset(&allocator);
}

void registers_allocate(SimDecoder *decoder) {
    Code *code = decoder->code;
    g_auto(Allocator) allocator = start(decoder);
    const Register *registers = allocator.registers;
    code->frame_bytes = VECTOR_BYTES;
    for (uint32_t i = 0; i < allocator.lasting->len; i++) {
        SimSlot slot = g_array_index(allocator.lasting, SimSlot, i);
        register_of(&allocator, slot)->slot = new_slot(code, slot);
    }
    code->lasting_bytes = code->frame_bytes;
    for (unsigned i = 0; i < code->unset_count; i++)
        code->unset[i].slot = registers[slot_register(code->unset[i].slot)].slot;

    Passed *passed = ARENA_NEW(decoder_arena(decoder), Passed, code->passed_count);
    for (unsigned i = 0; i < code->passed_count; i++) {
        const Local *local = &decoder->locals[i];
        uint32_t at = local->on_stack ? local->offset : registers[local->in_register.index].slot;
        passed[i] = (Passed){(uint32_t)decoder->function->parameters[i].bytes, local->on_stack, at};
    }
    code->passed = passed;
    share_slots(&allocator);
}
