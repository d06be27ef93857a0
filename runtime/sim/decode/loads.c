// ld and st.
#include "sim/decode/families.h"
#include "sim/decode/reach.h"
#include "sim/decode/subscripts.h"
#include "sim/decode/symbols.h"
#include "sim/machine/repeat.h"

SIM_INLINE uint64_t element(const char *at, unsigned bytes, bool is_signed) {
    uint64_t value = 0;
    memcpy(&value, at, bytes);
    uint64_t sign = is_signed && bytes < 4 ? 1u << (8 * bytes - 1) : 0;
    return (value ^ sign) - sign;
}

// One element of each lane, from where a shape says. `Word` may lie anywhere in the host's memory.
#define GATHER(Type, result, first, shape, count)                                                  \
    do {                                                                                           \
        typedef Type LoadWord __attribute__((aligned(1)));                                         \
        if ((shape)->uniform)                                                                      \
            FOR_EACH_LANE (i) (result)[i] = *(const LoadWord *)(first);                            \
        else if ((shape)->linear)                                                                  \
            FOR_EACH_LANE (i) (result)[i] = ((const LoadWord *)(first))[i * (count)];              \
        else                                                                                       \
            FOR_EACH_LANE (i) (result)[i] = *(const LoadWord *)((first) + (shape)->near[i]);       \
    } while (false)

SIM_INLINE bool load_again(const SimOp *op, SimLanes *lanes, unsigned bytes, unsigned count) {
    Machine *machine = machine_of(lanes);
    const Reach *reach = op->data;
    const OpSite *site = machine_site(machine);
    const char *data = repeat_load(machine, site, op->in[0], reach->offset,
                                   reach->shared ? window_start(WINDOW_SHARED) : 0,
                                   reach->counted_offset, reach->counted_bytes);
    for (unsigned part = 0; data && part < count; part++) {
        uint64_t wide[SIM_LANES];
        uint32_t narrow[SIM_LANES];
        if (bytes == 8)
            GATHER(uint64_t, wide, data + part * bytes, site->shape, count);
        else
            GATHER(uint32_t, narrow, data + part * bytes, site->shape, count);
        sim_out(op, lanes, part, bytes == 8 ? (void *)wide : narrow, bytes);
    }
    return data;
}

SIM_INLINE void load_elements(const SimOp *op, SimLanes *lanes, unsigned bytes, unsigned count) {
    Machine *machine = machine_of(lanes);
    const Reach *reach = op->data;
    if (bytes >= 4 && !reach->has_rows && load_again(op, lanes, bytes, count)) return;
    const MemoryRequest *request = reach_begin(machine, op, SIM_LOAD);
    access_serve(machine);
    if (request->unwritten_lanes && machine->job->unwritten_byte) taint_fill_unwritten(machine);
    for (unsigned part = 0; part < count; part++) {
        const char *first = request->values + part * bytes;
        uint64_t wide[SIM_LANES];
        uint32_t narrow[SIM_LANES];
        if (bytes == 8)
            FOR_EACH_LANE (i) wide[i] = ((const uint64_t *)first)[i * count];
        else if (bytes == 4)
            FOR_EACH_LANE (i) narrow[i] = ((const uint32_t *)first)[i * count];
        else
            FOR_EACH_LANE (i)
                narrow[i] = (uint32_t)element(first + i * count * bytes, bytes, reach->is_signed);
        sim_out(op, lanes, part, bytes == 8 ? (void *)wide : narrow, MAX(bytes, 4));
    }
    if (request->unwritten_lanes || machine->frame->tainted)
        taint_after_load(machine, op->slots, count);
}

SIM_INLINE void store_elements(const SimOp *op, SimLanes *lanes, unsigned bytes, unsigned count) {
    Machine *machine = machine_of(lanes);
    MemoryRequest *request = reach_begin(machine, op, SIM_STORE);
    for (unsigned part = 0; part < count; part++) {
        char *restrict first = request->values + part * bytes;
        const char *from = sim_in(op, lanes, part + 1);
        if (bytes == 8)
            FOR_EACH_LANE_APART (i) ((uint64_t *)first)[i * count] = ((const uint64_t *)from)[i];
        else if (bytes == 4)
            FOR_EACH_LANE_APART (i) ((uint32_t *)first)[i * count] = ((const uint32_t *)from)[i];
        else
            FOR_EACH_LANE (i) memcpy(first + i * count * bytes, from + i * 4, bytes);
    }
    if (machine->frame->tainted) taint_before_store(machine, op->slots + 1, count);
    access_serve(machine);
}

#define TRANSFERS(bytes, count)                                                                    \
    SIM_MEANING(load_##bytes##x##count) {                                                          \
        load_elements(op, lanes, bytes, count);                                                    \
    }                                                                                              \
    SIM_MEANING(store_##bytes##x##count) {                                                         \
        store_elements(op, lanes, bytes, count);                                                   \
    }

TRANSFERS(1, 1)
TRANSFERS(2, 1)
TRANSFERS(4, 1)
TRANSFERS(8, 1)
TRANSFERS(4, 2)
TRANSFERS(4, 4)
TRANSFERS(8, 2)

// Vectors of narrow elements are rare.
SIM_PLAIN_MEANING(load_small) {
    const Reach *reach = op->data;
    load_elements(op, lanes, reach->bytes == reach->count ? 1 : 2, reach->count);
}

SIM_PLAIN_MEANING(store_small) {
    const Reach *reach = op->data;
    store_elements(op, lanes, reach->bytes == reach->count ? 1 : 2, reach->count);
}

static const SimMeaning *transfer(unsigned bytes, unsigned count, SimAccess access) {
    static const struct {
        unsigned bytes, count;
        const SimMeaning *meanings[2];
    } transfers[] = {
        {1, 1, {&load_1x1, &store_1x1}}, {2, 1, {&load_2x1, &store_2x1}},
        {4, 1, {&load_4x1, &store_4x1}}, {8, 1, {&load_8x1, &store_8x1}},
        {4, 2, {&load_4x2, &store_4x2}}, {4, 4, {&load_4x4, &store_4x4}},
        {8, 2, {&load_8x2, &store_8x2}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(transfers); i++)
        if (transfers[i].bytes == bytes && transfers[i].count == count)
            return transfers[i].meanings[access];
    if (bytes != 1 && bytes != 2) return NULL;
    return access == SIM_LOAD ? &load_small : &store_small;
}

SIM_UNARY(extend_u8, uint32_t, uint32_t, (uint8_t)a)
SIM_UNARY(extend_s8, int32_t, uint32_t, (int8_t)a)
SIM_UNARY(extend_u16, uint32_t, uint32_t, (uint16_t)a)
SIM_UNARY(extend_s16, int32_t, uint32_t, (int16_t)a)

static const SimMeaning *extension(SimType type) {
    static const SimMeaning *const narrow[2][2] = {{&extend_u8, &extend_s8},
                                                   {&extend_u16, &extend_s16}};
    unsigned bytes = sim_type_bytes(type);
    return bytes == 1 || bytes == 2 ? narrow[bytes - 1][sim_type_is_signed(type)]
                                    : copy_meanings[bytes == 8];
}

typedef struct {
    SimType type;
    SimSpace space;
    Reach reach;
    const PtxOperand *address, *elements;
    const Local *local; // Where the address names one.
} LoadOrStore;

static bool read_transfer(SimDecoder *decoder, SimAccess access, LoadOrStore *read) {
    static const char *const vectors[] = {"v2", "v4", "v8", NULL};
    const PtxOperand *value = decoder_operand(decoder, access == SIM_STORE);
    const PtxOperand *address = decoder_operand(decoder, access == SIM_LOAD);
    *read = (LoadOrStore){sim_take_type(decoder), decoder_take_space(decoder), .address = address};
    unsigned count = 1u << (sim_take_one(decoder, vectors) + 1);
    reach_take_order(decoder, &read->reach);
    read->reach.count = (uint8_t)count;
    read->reach.bytes = (uint8_t)(count * sim_type_bytes(read->type));
    read->reach.is_signed = sim_type_is_signed(read->type);
    if (!value || !address || address->kind != PTX_ADDRESS || address->count != 1) return false;
    if (count > 1 && (value->kind != PTX_VECTOR || value->count != count)) return false;
    read->elements = count > 1 ? value->items : value;
    if (address->items->kind == PTX_SYMBOL)
        read->local = symbols_local(decoder, address->items->symbol);
    return read->type > SIM_PRED && read->reach.bytes <= WIDEST_ACCESS;
}

// Most arguments are vectors that each block has ready. False, having done nothing, for any other.
static bool decode_argument(SimDecoder *decoder, const LoadOrStore *read) {
    GArray *arguments = decoder->code->arguments;
    uint64_t offset = read->address->value, all = read->address->items->symbol->bytes;
    uint32_t bytes = sim_type_bytes(read->type);
    if (offset > all || read->reach.bytes > all - offset ||
        arguments->len + read->reach.count > MOST_ARGUMENT_VECTORS)
        return false;
    for (unsigned i = 0; i < read->reach.count; i++) {
        Argument argument = {read->local->offset + (uint32_t)offset + i * bytes, bytes,
                             read->reach.is_signed};
        sim_decode_out(decoder, &read->elements[i], read->type);
        decoder_in(decoder, argument_slot(arguments->len) | (bytes == 8 ? SIM_SLOT_WIDE : 0));
        sim_decode_emit(decoder, copy_meanings[bytes == 8]);
        g_array_append_val(arguments, argument);
    }
    return true;
}

static void emit_transfer(SimDecoder *decoder, LoadOrStore *read, SimAccess access) {
    Reach *reach = &read->reach;
    unsigned own_ins = decoder->in_count;
    reach->subscript = subscript_decode(decoder, read->address, reach->bytes);
    reach->has_rows = reach->subscript && reach->subscript->level_count;
    uint8_t subscript_ins = (uint8_t)(decoder->in_count - own_ins);
    const SimOp *op =
        decoder_emit_own(decoder, transfer(sim_type_bytes(read->type), reach->count, access),
                         sim_decode_keep(decoder, reach, sizeof *reach));
    Note *note = &g_array_index(decoder->notes, Note, op - decoder_op(decoder, 0));
    note->subscript_ins = subscript_ins;
    note->loads = access == SIM_LOAD;
}

bool decode_ld(SimDecoder *decoder, G_GNUC_UNUSED const PtxInstruction *instruction) {
    LoadOrStore read;
    if (!read_transfer(decoder, SIM_LOAD, &read)) return false;
    if (read.local && read.local->is_argument && decode_argument(decoder, &read)) return true;
    for (unsigned i = 0; i < read.reach.count; i++)
        sim_decode_out(decoder, &read.elements[i], read.type);
    if (read.local && !read.local->on_stack && !read.local->is_argument) {
        sim_decode_in(decoder, &read.local->in_register, read.type);
        sim_decode_emit(decoder, extension(read.type));
        return read.reach.count == 1 && !read.address->value;
    }
    reach_decode(decoder, &read.reach, read.address, read.space);
    emit_transfer(decoder, &read, SIM_LOAD);
    return true;
}

// A struct is copied by several integer stores of one line, with only loads and additions between
// them, or by a loop with no test at its top. Separate assignments have index arithmetic between
// them.
static bool has_sibling_store(const SimDecoder *decoder, int step) {
    static const char *const between[] = {"ld", "add", "mov", "setp", NULL};
    const PtxInstruction *store = decoder->instruction,
                         *all = (void *)decoder->body.instructions->data;
    for (ptrdiff_t i = store - all + step; i >= 0 && i < decoder->body.instructions->len;
         i += step) {
        if (all[i].place != store->place) return false;
        if (g_str_equal(all[i].opcode, "st")) return true;
        if (step > 0 && all[i].guard && g_str_equal(all[i].opcode, "bra"))
            return all[i].operand_count && all[i].operands[0].index <= store - all;
        if (!g_strv_contains(between, all[i].opcode)) return false;
    }
    return false;
}

bool decode_st(SimDecoder *decoder, G_GNUC_UNUSED const PtxInstruction *instruction) {
    LoadOrStore read;
    if (!read_transfer(decoder, SIM_STORE, &read)) return false;
    if (read.local && !read.local->on_stack && !read.local->is_argument) {
        sim_decode_out(decoder, &read.local->in_register, read.type);
        sim_decode_in(decoder, read.elements, read.type);
        sim_decode_emit(decoder, copy_meanings[type_is_wide(read.type)]);
        return read.reach.count == 1 && !read.address->value;
    }
    reach_decode(decoder, &read.reach, read.address, read.space);
    for (unsigned i = 0; i < read.reach.count; i++)
        sim_decode_in(decoder, &read.elements[i], read.type);
    emit_transfer(decoder, &read, SIM_STORE);
    decoder_note(decoder)->aggregate =
        !sim_type_is_float(read.type) &&
        (has_sibling_store(decoder, -1) || has_sibling_store(decoder, 1));
    decoder->segment_busy |= read.space != SIM_SPACE_PARAMETER;
    return true;
}
