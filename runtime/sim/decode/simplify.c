#include "sim/decode/simplify.h"

enum { FURTHEST = 32 }; // How many ops apart two may be and still be joined.

typedef struct {
    uint32_t writes, reads;
    uint32_t writer; // The op that wrote it last.
    SimSlot fixed;   // The constant or special register that it always equals, or NO_SLOT.
    bool kept;       // It must stay a register: it is a parameter, or may be read unset.
} SlotUse;

typedef struct {
    SimDecoder *decoder;
    SlotUse *values;
    uint32_t first, end; // The current segment's ops.
} Simplifier;

SIM_BINARY(index_signed, uint64_t, uint64_t, int32_t, a + (uint64_t)((int64_t)b * op->mode))
SIM_BINARY(index_unsigned, uint64_t, uint64_t, uint32_t, a + (uint64_t)b * op->mode)

static SimOp *op_at(const Simplifier *simplifier, uint32_t index) {
    return decoder_op(simplifier->decoder, index);
}

static SimSlot *slots_at(const Simplifier *simplifier, uint32_t index) {
    return decoder_slots(simplifier->decoder, op_at(simplifier, index));
}

static Note *note_at(const Simplifier *simplifier, uint32_t index) {
    return &g_array_index(simplifier->decoder->notes, Note, index);
}

static SlotUse *value_of(const Simplifier *simplifier, SimSlot slot) {
    return slot_in_frame(slot) ? &simplifier->values[slot_register(slot)] : NULL;
}

static bool is_written_once(const SlotUse *value) {
    return value && value->writes == 1 && !value->kept;
}

static void drop(const Simplifier *simplifier, uint32_t index) {
    *op_at(simplifier, index) = (SimOp){.slots = op_at(simplifier, index)->slots};
    note_at(simplifier, index)->form = FORM_OTHER;
}

// How often an op names a slot among its results, or among its operands.
static unsigned names(const Simplifier *simplifier, uint32_t index, SimSlot slot, bool as_result) {
    const SimOp *op = op_at(simplifier, index);
    unsigned count = 0;
    for (unsigned i = as_result ? 0 : op->outs; i < op->outs + (as_result ? 0u : op->ins); i++)
        count += slots_at(simplifier, index)[i] == slot;
    return count;
}

// The op of this segment whose one result is read only by `reader`, and whose first operand still
// holds its value when `user` runs. 0 if there is none; otherwise its index + 1.
static uint32_t sole_source(const Simplifier *simplifier, SimSlot slot, uint32_t user) {
    const SlotUse *value = value_of(simplifier, slot);
    if (!is_written_once(value) || value->reads != 1) return 0;
    uint32_t source = value->writer;
    if (source < simplifier->first || source >= user || user - source > FURTHEST) return 0;
    if (op_at(simplifier, source)->outs != 1) return 0;
    for (uint32_t i = source + 1; i < user && op_at(simplifier, source)->ins; i++)
        if (names(simplifier, i, slots_at(simplifier, source)[1], true)) return 0;
    return source + 1;
}

static bool constant_of(const Simplifier *simplifier, SimSlot slot, uint64_t *value) {
    if ((slot & SIM_BANK_MASK) != SIM_BANK_CONSTANT) return false;
    const uint8_t *vector =
        simplifier->decoder->constants->data + (slot & ~(SimSlot)SIM_SLOT_FLAGS);
    size_t bytes = slot & SIM_SLOT_WIDE ? 8 : 4;
    *value = 0;
    memcpy(value, vector, bytes);
    return !memcmp(vector, vector + bytes, bytes * (SIM_LANES - 1));
}

// The address of a shared array is built afresh at each use.
static void fold_constant(const Simplifier *simplifier, uint32_t index) {
    Note *note = note_at(simplifier, index);
    SimSlot *slots = slots_at(simplifier, index);
    uint64_t value;
    if (note->form != FORM_WIDEN_UNSIGNED && note->form != FORM_FROM_SHARED) return;
    if (!constant_of(simplifier, slots[1], &value)) return;
    if (note->form == FORM_FROM_SHARED) value = window_start(WINDOW_SHARED) | (uint32_t)value;
    slots[1] = decoder_constant(simplifier->decoder, value, true);
    op_at(simplifier, index)->run =
        copy_meanings[true]->run[simplifier->decoder->linker->program.width];
    note->form = FORM_COPY;
}

// Makes a copy's readers read its source, if they all come before the source changes.
static bool read_through(const Simplifier *simplifier, uint32_t copy) {
    SimSlot to = slots_at(simplifier, copy)[0], from = slots_at(simplifier, copy)[1];
    uint32_t reads = value_of(simplifier, to)->reads, last = copy;
    for (uint32_t seen = 0; seen < reads; seen += names(simplifier, ++last, to, false))
        if (last == simplifier->end || last - copy > FURTHEST ||
            names(simplifier, last, from, true))
            return false;
    for (uint32_t i = copy + 1; i <= last; i++) {
        const SimOp *op = op_at(simplifier, i);
        for (unsigned s = op->outs; s < op->outs + op->ins; s++)
            if (slots_at(simplifier, i)[s] == to) slots_at(simplifier, i)[s] = from;
    }
    value_of(simplifier, from)->reads += reads - 1;
    return true;
}

// Makes the op just before a copy write where the copy does.
static bool write_through(const Simplifier *simplifier, uint32_t copy) {
    const SimSlot *slots = slots_at(simplifier, copy);
    uint32_t source = sole_source(simplifier, slots[1], copy);
    for (uint32_t i = source; source && i < copy; i++)
        if (op_at(simplifier, i)->run) return false;
    if (!source) return false;
    slots_at(simplifier, source - 1)[0] = slots[0];
    value_of(simplifier, slots[0])->writer = source - 1;
    return true;
}

static void remove_copy(const Simplifier *simplifier, uint32_t index) {
    const SimSlot *slots = slots_at(simplifier, index);
    SlotUse *value = value_of(simplifier, slots[0]);
    bool once = is_written_once(value), fixed = once && !slot_in_frame(slots[1]);
    if (fixed) value->fixed = slots[1];
    if (fixed || (once && read_through(simplifier, index)) || write_through(simplifier, index))
        drop(simplifier, index);
}

// base + index * size is two ops in optimised code, and three in debug code.
static void join_index(const Simplifier *simplifier, uint32_t sum) {
    SimSlot *slots = slots_at(simplifier, sum);
    uint32_t scale = sole_source(simplifier, slots[2], sum), widen = scale;
    uint64_t size;
    Form form = scale ? note_at(simplifier, scale - 1)->form : FORM_OTHER;
    if (form < FORM_SHIFT_64 || !constant_of(simplifier, slots_at(simplifier, scale - 1)[2], &size))
        return;
    if (form == FORM_SHIFT_64) size = 1ull << MIN(size, 63);
    if (size > INT32_MAX) return;
    if (form == FORM_SHIFT_64 || form == FORM_MULTIPLY_64) {
        widen = sole_source(simplifier, slots_at(simplifier, scale - 1)[1], sum);
        form = widen ? note_at(simplifier, widen - 1)->form : FORM_OTHER;
        if (form != FORM_WIDEN_SIGNED && form != FORM_WIDEN_UNSIGNED) return;
    }
    bool is_signed = form == FORM_WIDEN_SIGNED || form == FORM_PRODUCT_SIGNED;
    SimOp *op = op_at(simplifier, sum);
    op->run = (is_signed ? &index_signed : &index_unsigned)
                  ->run[simplifier->decoder->linker->program.width];
    op->mode = (uint32_t)size;
    slots[2] = slots_at(simplifier, widen - 1)[1];
    drop(simplifier, widen - 1);
    drop(simplifier, scale - 1);
}

static void join_negation(const Simplifier *simplifier, uint32_t branch) {
    SimSlot *condition = slots_at(simplifier, branch);
    uint32_t source = sole_source(simplifier, *condition, branch);
    if (!source || note_at(simplifier, source - 1)->form != FORM_NOT) return;
    *condition = slots_at(simplifier, source - 1)[1];
    op_at(simplifier, branch)->mode ^= UINT32_MAX;
    drop(simplifier, source - 1);
}

static void count_names(const Simplifier *simplifier, uint32_t index) {
    const SimOp *op = op_at(simplifier, index);
    for (unsigned i = 0; i < op->outs + op->ins; i++) {
        SlotUse *value = value_of(simplifier, slots_at(simplifier, index)[i]);
        if (value && i >= op->outs) value->reads++;
        if (!value || i >= op->outs) continue;
        value->writes++;
        value->writer = index;
    }
}

static void use_fixed(const Simplifier *simplifier, uint32_t index) {
    const SimOp *op = op_at(simplifier, index);
    SimSlot *slots = slots_at(simplifier, index);
    for (unsigned i = op->outs; i < op->outs + op->ins; i++) {
        const SlotUse *value = value_of(simplifier, slots[i]);
        if (value && value->fixed != NO_SLOT) slots[i] = value->fixed;
    }
}

void simplify_ops(SimDecoder *decoder) {
    const Segment *segments = (const Segment *)decoder->segments->data;
    g_autofree SlotUse *values = g_new(SlotUse, decoder->register_count);
    Simplifier simplifier = {decoder, values};
    for (uint32_t i = 0; i < decoder->register_count; i++) values[i] = (SlotUse){.fixed = NO_SLOT};
    for (unsigned i = 0; i < decoder->code->passed_count; i++)
        if (!decoder->locals[i].on_stack) values[decoder->locals[i].in_register.index].kept = true;
    for (unsigned i = 0; i < decoder->code->unset_count; i++)
        values[slot_register(decoder->code->unset[i].slot)].kept = true;
    for (uint32_t s = 0; s < decoder->segments->len; s++)
        FOR_EACH_OP_OF (index, &segments[s]) count_names(&simplifier, index);

    // A register that is written once, and never read unset, is written before its readers here.
    for (uint32_t s = 0; s < decoder->segments->len; s++) {
        simplifier.first = GPOINTER_TO_UINT(segments[s].ops);
        simplifier.end = GPOINTER_TO_UINT(segments[s].end);
        FOR_EACH_OP_OF (index, &segments[s]) {
            use_fixed(&simplifier, index);
            fold_constant(&simplifier, index);
            if (note_at(&simplifier, index)->form == FORM_COPY) remove_copy(&simplifier, index);
            if (note_at(&simplifier, index)->form == FORM_ADD_64) join_index(&simplifier, index);
        }
        if (segments[s].exit == EXIT_BRANCH) join_negation(&simplifier, simplifier.end);
    }
}
