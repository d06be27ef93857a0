#include "sim/decode/subscripts.h"

enum {
    DEEPEST_TERM = 12,
    MOST_BUILT = MOST_TERMS - 2 * DEEPEST_TERM, // Leaves room to finish every term that is begun.
    SHORTEST_ROW = 8, // A smaller factor counts the channels of a pixel, or the like.
};

// Which special registers and other values a term is made from.
enum { FROM_THREAD = 1, FROM_BLOCK = 2, FROM_BLOCK_SIZE = 4, FROM_DATA = 8 };

typedef struct {
    SimDecoder *decoder;
    IndexTerm terms[MOST_TERMS];
    unsigned sources[MOST_TERMS];
    const char *names[MOST_TERMS];
    unsigned count;
} TermBuilder;

// The one instruction that writes a register, or NULL.
static const PtxInstruction *writer_of(const SimDecoder *decoder, const PtxOperand *operand) {
    bool known = operand->kind == PTX_REGISTER && operand->index < decoder->body.registers->len;
    return known ? decoder->writers[operand->index] : NULL;
}

static void note_writer(SimDecoder *decoder, const PtxInstruction *writer, const PtxOperand *result,
                        bool *written) {
    for (unsigned i = 0; result->kind != PTX_ADDRESS && i < result->count; i++)
        note_writer(decoder, writer, &result->items[i], written);
    if (result->kind != PTX_REGISTER) return;
    bool is_only = !written[result->index] && !writer->guard && result == writer->operands;
    decoder->writers[result->index] = is_only ? writer : NULL;
    written[result->index] = true;
}

void subscripts_prepare(SimDecoder *decoder) {
    PtxBody *body = &decoder->body;
    g_autofree bool *written = g_new0(bool, body->registers->len + 1);
    decoder->writers = ARENA_NEW(&body->arena, const PtxInstruction *, body->registers->len + 1);
    for (unsigned i = 0; i < body->instructions->len; i++) {
        const PtxInstruction *writer = &g_array_index(body->instructions, PtxInstruction, i);
        if (writer->operand_count) note_writer(decoder, writer, writer->operands, written);
    }
}

static bool is(const PtxInstruction *instruction, const char *opcode, unsigned operands) {
    return instruction && instruction->operand_count == operands &&
           instruction->modifier_count > 0 && g_str_equal(instruction->opcode, opcode);
}

static SimType type_of(const PtxInstruction *instruction) {
    return sim_type_named(instruction->modifiers[instruction->modifier_count - 1]);
}

static bool is_index_type(SimType type) {
    return type == SIM_B32 || type == SIM_U32 || type == SIM_S32 || type == SIM_B64 ||
           type == SIM_U64 || type == SIM_S64;
}

// ---- The arithmetic ----

static uint8_t add_term(TermBuilder *builder, IndexTerm term, unsigned sources) {
    g_assert(builder->count < MOST_TERMS);
    builder->terms[builder->count] = term;
    builder->sources[builder->count] = sources;
    return (uint8_t)builder->count++;
}

static uint8_t add_constant(TermBuilder *builder, int64_t value) {
    return add_term(builder, (IndexTerm){TERM_CONSTANT, .wide = true, .constant = value}, 0);
}

static unsigned sources_of(const PtxInstruction *writer) {
    if (is(writer, "ld", 2) && g_str_equal(writer->modifiers[0], "param")) return 0;
    if (!is(writer, "mov", 2) || writer->operands[1].kind != PTX_SPECIAL) return FROM_DATA;
    const char *name = writer->operands[1].name;
    if (g_str_has_prefix(name, "%tid")) return FROM_THREAD;
    if (g_str_has_prefix(name, "%ctaid")) return FROM_BLOCK;
    return g_str_has_prefix(name, "%ntid") ? FROM_BLOCK_SIZE : 0;
}

static uint8_t add_operand(TermBuilder *builder, const PtxOperand *operand) {
    SimDecoder *decoder = builder->decoder;
    IndexTerm term = {TERM_OPERAND, (uint8_t)decoder->in_count,
                      .wide = type_is_wide(operand->type)};
    decoder_in(decoder, decoder_read(decoder, operand, SIM_NO_TYPE));
    return add_term(builder, term, sources_of(writer_of(decoder, operand)));
}

// TERM_OPERAND for an instruction that is no plain arithmetic on an index.
static TermKind kind_of(const PtxInstruction *writer) {
    static const struct {
        const char *opcode, *modifier;
        TermKind kind;
    } kinds[] = {
        {"add", NULL, TERM_ADD},      {"sub", NULL, TERM_SUBTRACT}, {"mul", "lo", TERM_MULTIPLY},
        {"shl", NULL, TERM_MULTIPLY}, {"div", NULL, TERM_DIVIDE},   {"rem", NULL, TERM_REMAINDER},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const char *modifier = kinds[i].modifier;
        if (!is(writer, kinds[i].opcode, 3) || !is_index_type(type_of(writer))) continue;
        if (writer->modifier_count != (modifier ? 2u : 1u)) continue;
        if (!modifier || g_str_equal(writer->modifiers[0], modifier)) return kinds[i].kind;
    }
    bool widens = is(writer, "cvt", 2) && writer->modifier_count == 2 &&
                  (type_of(writer) == SIM_S32 || type_of(writer) == SIM_U32) &&
                  is_index_type(sim_type_named(writer->modifiers[0]));
    return widens ? TERM_WIDEN : TERM_OPERAND;
}

// A register that is written twice may have changed by the time of the access.
static bool has_steady_operands(const SimDecoder *decoder, const PtxInstruction *writer) {
    for (unsigned i = 1; i < writer->operand_count; i++) {
        const PtxOperand *operand = &writer->operands[i];
        if (operand->kind == PTX_INTEGER) continue;
        if (!writer_of(decoder, operand) || !is_index_type(operand->type)) return false;
    }
    bool shifts = g_str_equal(writer->opcode, "shl");
    return !shifts || (writer->operands[2].kind == PTX_INTEGER && writer->operands[2].value < 32);
}

static const char *name_of(const SimDecoder *decoder, const PtxOperand *operand) {
    const DebugInfo *debug = &decoder->linker->debug;
    const char *own = g_array_index(decoder->body.registers, PtxRegister, operand->index).name;
    return debug_register_name(debug, decoder->code->name, own);
}

static uint8_t add_value(TermBuilder *builder, const PtxOperand *operand, unsigned depth);

static uint8_t add_result(TermBuilder *builder, const PtxOperand *result, unsigned depth) {
    const PtxInstruction *writer = writer_of(builder->decoder, result);
    bool copies = is(writer, "mov", 2);
    IndexTerm term = {(uint8_t)kind_of(writer), .wide = type_is_wide(result->type)};
    if (depth == DEEPEST_TERM || builder->count >= MOST_BUILT ||
        (!copies && term.kind == TERM_OPERAND) || !has_steady_operands(builder->decoder, writer))
        return add_operand(builder, result);
    term.a = term.b = add_value(builder, &writer->operands[1], depth + 1);
    if (copies) return term.a;
    if (g_str_equal(writer->opcode, "shl"))
        term.b = add_constant(builder, INT64_C(1) << writer->operands[2].value);
    else if (term.kind != TERM_WIDEN)
        term.b = add_value(builder, &writer->operands[2], depth + 1);
    term.is_unsigned = !sim_type_is_signed(type_of(writer));
    return add_term(builder, term, builder->sources[term.a] | builder->sources[term.b]);
}

static uint8_t add_value(TermBuilder *builder, const PtxOperand *operand, unsigned depth) {
    if (operand->kind == PTX_INTEGER) return add_constant(builder, (int64_t)operand->value);
    uint8_t term = add_result(builder, operand, depth);
    const char *name = name_of(builder->decoder, operand);
    if (name) builder->names[term] = name;
    return term;
}

// ---- row * length + column ----

static uint8_t unwidened(const TermBuilder *builder, uint8_t term) {
    return builder->terms[term].kind == TERM_WIDEN ? builder->terms[term].a : term;
}

// The product that is nearest the top of a sum, and what is added to it there.
static uint8_t find_product(const TermBuilder *builder, uint8_t sum, uint8_t *beside) {
    uint8_t queue[MOST_TERMS] = {sum};
    for (unsigned next = 0, count = 1; next < count; next++) {
        const IndexTerm *term = &builder->terms[unwidened(builder, queue[next])];
        if (term->kind != TERM_ADD && term->kind != TERM_SUBTRACT) continue;
        uint8_t parts[] = {unwidened(builder, term->a), unwidened(builder, term->b)};
        for (unsigned i = 0; i < (term->kind == TERM_ADD ? 2u : 1u); i++) {
            *beside = next == 0 ? parts[!i] : NO_TERM;
            if (builder->terms[parts[i]].kind == TERM_MULTIPLY) return parts[i];
            queue[count++] = parts[i];
        }
    }
    return NO_TERM;
}

static bool varies(const TermBuilder *builder, uint8_t term) {
    return builder->sources[term] & (FROM_THREAD | FROM_BLOCK | FROM_DATA);
}

static MatrixIndex find_matrix(const TermBuilder *builder, uint8_t index, uint64_t bytes) {
    const MatrixIndex none = {NO_TERM};
    uint8_t column = NO_TERM, product = find_product(builder, index, &column);
    if (builder->terms[unwidened(builder, index)].kind == TERM_MULTIPLY)
        product = unwidened(builder, index);
    if (product == NO_TERM) return none;
    uint8_t row = unwidened(builder, builder->terms[product].a);
    uint8_t length = unwidened(builder, builder->terms[product].b);
    if (varies(builder, length) && !varies(builder, row)) {
        length = row;
        row = unwidened(builder, builder->terms[product].b);
    }
    const IndexTerm *factor = &builder->terms[length];
    if (factor->kind == TERM_CONSTANT && factor->constant < SHORTEST_ROW) {
        bool scales = factor->constant > 0 && bytes < UINT16_MAX;
        return scales ? find_matrix(builder, row, bytes * (uint64_t)factor->constant) : none;
    }
    // blockIdx.x * blockDim.x + threadIdx.x counts threads, and has no rows.
    bool counts_threads = builder->sources[length] == FROM_BLOCK_SIZE ||
                          (builder->sources[row] == FROM_BLOCK && factor->kind == TERM_CONSTANT);
    if (counts_threads || product == unwidened(builder, index)) return none;
    MatrixIndex matrix = {index, row, length, (uint32_t)bytes, builder->names[row]};
    matrix.column_name = column == NO_TERM ? NULL : builder->names[column];
    matrix.length_name = builder->names[length];
    return matrix;
}

// An address is a pointer plus an index times a size, which is left out for bytes.
static MatrixIndex matrix_of_address(const TermBuilder *builder) {
    const IndexTerm *sum = &builder->terms[builder->count - 1];
    if (sum->kind != TERM_ADD) return (MatrixIndex){NO_TERM};
    const IndexTerm *scaled = &builder->terms[sum->b], *size = &builder->terms[scaled->b];
    if (scaled->kind != TERM_MULTIPLY || size->kind != TERM_CONSTANT)
        return find_matrix(builder, sum->b, 1);
    if (size->constant <= 0 || size->constant > UINT16_MAX) return (MatrixIndex){NO_TERM};
    return find_matrix(builder, scaled->a, (uint64_t)size->constant);
}

// ---- array[i][j] ----

// The constant by which an instruction multiplies an index, or 0.
static uint64_t scale_of(const PtxInstruction *writer) {
    if (kind_of(writer) != TERM_MULTIPLY || writer->operands[2].kind != PTX_INTEGER) return 0;
    uint64_t value = writer->operands[2].value;
    return g_str_equal(writer->opcode, "shl") ? UINT64_C(1) << MIN(value, 63) : value;
}

// Subscripts that are written together are on one line. A pointer to a row that is kept in a
// variable may walk on through the next rows.
static void find_levels(SimDecoder *decoder, Subscript *subscript, const PtxOperand *address,
                        uint64_t bytes) {
    for (const PtxOperand *at = address->items; subscript->level_count < MOST_ROW_LEVELS;) {
        const PtxInstruction *sum = writer_of(decoder, at);
        if (kind_of(sum) != TERM_ADD || sum->place != decoder->instruction->place) return;
        if (name_of(decoder, at)) return;
        uint64_t size = scale_of(writer_of(decoder, &sum->operands[2]));
        if (size > UINT32_MAX || !type_is_wide(at->type)) return;
        if (size > bytes) {
            subscript->levels[subscript->level_count++] =
                (RowLevel){(uint8_t)decoder->in_count, (uint32_t)size};
            decoder_in(decoder, decoder_read(decoder, at, SIM_NO_TYPE));
            bytes = size;
        }
        if (writer_of(decoder, &sum->operands[1]) >= sum) return;
        at = &sum->operands[1];
    }
}

const Subscript *subscript_decode(SimDecoder *decoder, const PtxOperand *address, unsigned bytes) {
    if (!decoder->linker->source.is_debug || !decoder->instruction->place) return NULL;
    if (!writer_of(decoder, address->items) || !type_is_wide(address->items->type)) return NULL;
    TermBuilder builder = {decoder};
    Subscript subscript = {0};
    find_levels(decoder, &subscript, address, bytes);
    add_value(&builder, address->items, 0);
    subscript.terms = sim_decode_keep(decoder, builder.terms, builder.count * sizeof(IndexTerm));
    subscript.term_count = builder.count;
    subscript.matrix = matrix_of_address(&builder);
    return sim_decode_keep(decoder, &subscript, sizeof subscript);
}
