#include "sim/decode/function.h"

#include "sim/decode/bypass.h"
#include "sim/decode/dependence.h"
#include "sim/decode/families.h"
#include "sim/decode/layout.h"
#include "sim/decode/registers.h"
#include "sim/decode/simplify.h"
#include "sim/decode/subscripts.h"
#include "sim/decode/symbols.h"
#include "sim/values/values.h"

// Slots have 32 bits, and this keeps a function's frame and constants well within them.
enum { MOST_INSTRUCTIONS = 1 << 20, MOST_REGISTERS = 1 << 22 };

// Hints to the caches and the profiler, and a table that only brx reads.
static bool decode_nothing(SimDecoder *decoder, G_GNUC_UNUSED const PtxInstruction *instruction) {
    decoder->taken = UINT32_MAX;
    return true;
}

static SimDecode *find_decoder(const char *opcode) {
    static const struct {
        const char *opcode;
        SimDecode *decode;
    } own[] = {
        {"mov", decode_mov},
        {"ld", decode_ld},
        {"st", decode_st},
        {"bra", decode_bra},
        {"cvta", decode_cvta},
        {"call", decode_call},
        {"ret", decode_ret},
        {"bar", decode_barrier},
        {"barrier", decode_barrier},
        {"ldu", decode_ld},
        {"isspacep", decode_isspacep},
        {"cp", decode_cp},
        {"atom", decode_atom},
        {"red", decode_atom},
        {"mbarrier", decode_mbarrier},
        {"membar", decode_fence},
        {"fence", decode_fence},
        {"shfl", decode_shfl},
        {"vote", decode_vote},
        {"match", decode_match},
        {"redux", decode_redux},
        {"activemask", decode_activemask},
        {"elect", decode_elect},
        {"nanosleep", decode_nanosleep},
        {"brx", decode_brx},
        {"exit", decode_exit},
        {"trap", decode_trap},
        {"brkpt", decode_trap},
        {"prefetch", decode_nothing},
        {"prefetchu", decode_nothing},
        {"pmevent", decode_nothing},
        {"applypriority", decode_nothing},
        {"discard", decode_nothing},
        {"branchtargets", decode_nothing},
        {"griddepcontrol", decode_nothing},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        if (own[i].opcode[0] == opcode[0] && g_str_equal(own[i].opcode, opcode))
            return own[i].decode;
    return sim_value_decoder(opcode);
}

static void note_problem(SimDecoder *decoder, const char *message) {
    if (!decoder->code->problem)
        decoder->code->problem = arena_text(decoder_arena(decoder), message, strlen(message));
}

static void refuse(SimDecoder *decoder) {
    const PtxInstruction *instruction = decoder->instruction;
    g_autoptr(GString) name = g_string_new(instruction->opcode);
    for (unsigned i = 0; i < instruction->modifier_count; i++)
        g_string_append_printf(name, ".%s", instruction->modifiers[i]);
    for (unsigned i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i].kind == PTX_SPECIAL)
            g_string_append_printf(name, " %s", instruction->operands[i].name);
    g_autofree char *message =
        g_strdup_printf("the simulator does not know the instruction %.200s", name->str);
    g_autofree char *placed = g_strdup_printf("PTX line %d: %s", instruction->ptx_line, message);
    note_problem(decoder, placed);
    decode_fault(decoder, SIM_FAULT_UNSUPPORTED, message);
}

static void decode_unguarded(SimDecoder *decoder, SimDecode *decode) {
    const PtxInstruction *instruction = decoder->instruction;
    unsigned ops = decoder->ops->len, segments = decoder->segments->len;
    uint32_t segment_start = decoder->segment_start;
    bool known =
        g_str_equal(instruction->opcode, "add") && decode_frame_offset(decoder, instruction);
    if (!known) known = decode && decode(decoder, instruction);
    uint32_t left = ~decoder->taken & ((1u << instruction->modifier_count) - 1);
    if (known && !decoder->unknown && !left && decoder->register_count < MOST_REGISTERS) {
        if (decoder->ops->len > ops) decoder_note(decoder)->counted = !instruction->merged_away;
        return;
    }
    g_array_set_size(decoder->ops, ops);
    g_array_set_size(decoder->notes, ops);
    g_array_set_size(decoder->segments, segments);
    decoder->segment_start = segment_start;
    decoder->out_count = decoder->in_count = decoder->widening_count = 0;
    decoder->register_count = MIN(decoder->register_count, MOST_REGISTERS);
    refuse(decoder);
}

// A guard is a branch round its instruction.
static void decode_instruction(SimDecoder *decoder, const PtxInstruction *instruction) {
    SimDecode *decode = find_decoder(instruction->opcode);
    decoder->instruction = instruction;
    decoder->taken = 0;
    decoder->unknown = false;
    if (!instruction->guard || decode == decode_bra) {
        decode_unguarded(decoder, decode);
        return;
    }
    PtxOperand condition = *instruction->guard;
    condition.negated = false;
    sim_decode_in(decoder, &condition, SIM_PRED);
    decoder_exit(decoder, EXIT_BRANCH, NULL, instruction->guard->negated ? 0 : UINT32_MAX)->guard =
        true;
    unsigned branch = decoder->segments->len - 1;
    decode_unguarded(decoder, decode);
    decoder_exit(decoder, EXIT_JUMP, NULL, 0);
    g_array_index(decoder->segments, Segment, branch).taken = decoder->segments->len;
}

static void decode_body(SimDecoder *decoder) {
    const GArray *instructions = decoder->body.instructions;
    g_autofree uint32_t *segment_of = g_new0(uint32_t, instructions->len);
    for (unsigned i = 0; i < instructions->len; i++) {
        const PtxInstruction *instruction = &g_array_index(instructions, PtxInstruction, i);
        if (instruction->labelled && decoder->ops->len > decoder->segment_start)
            decoder_exit(decoder, EXIT_JUMP, NULL, 0);
        segment_of[i] = decoder->segments->len;
        decode_instruction(decoder, instruction);
    }
    for (unsigned i = 0; i < decoder->segments->len; i++) {
        const Segment *segment = &g_array_index(decoder->segments, Segment, i);
        for (uint32_t way = 0; way < segment_way_count(segment); way++) {
            uint32_t *target = segment_way(segment, way);
            if (*target & TO_INSTRUCTION) *target = segment_of[*target & ~TO_INSTRUCTION];
        }
    }
}

static void share_out(SimDecoder *decoder, Segment *segment, GArray *shares) {
    const Code *code = decoder->code;
    g_array_set_size(shares, 0);
    for (const SimOp *op = segment->ops; op <= segment->end; op++) {
        const Note *note = &code->notes[op - code->ops];
        Share *share = shares->len ? &g_array_index(shares, Share, shares->len - 1) : NULL;
        if (!note->place) {
            share = &segment->called;
        } else if (!share || share->place != note->place) {
            g_array_append_val(shares, (Share){note->place});
            share = &g_array_index(shares, Share, shares->len - 1);
        }
        share->instructions += note->counted;
        share->flops += op->flops;
        segment->instructions += note->counted;
    }
    // Even a loop of nothing must use up the limit on instructions.
    segment->instructions = MAX(segment->instructions, 1);
    segment->shares = sim_decode_keep(decoder, shares->data, shares->len * sizeof(Share));
    segment->share_count = shares->len;
}

// Removes the ops that have been dropped.
static void close_up(Segment *segment, SimOp *ops, Note *notes) {
    ptrdiff_t kept = segment->end - ops;
    for (ptrdiff_t i = kept; i-- > segment->ops - ops;) {
        if (!ops[i].run) continue;
        ops[--kept] = ops[i];
        notes[kept] = notes[i];
    }
    segment->ops = ops + kept;
}

static void *keep_array(SimDecoder *decoder, GArray *array) {
    return arena_copy(decoder_arena(decoder), array->data,
                      array->len * g_array_get_element_size(array));
}

// Turns the decoder's indices into pointers.
static void finish(SimDecoder *decoder) {
    Code *code = decoder->code;
    const SimSlot *slots = keep_array(decoder, decoder->slots);
    SimOp *ops = keep_array(decoder, decoder->ops);
    Segment *segments = keep_array(decoder, decoder->segments);
    code->ops = ops;
    code->op_count = decoder->ops->len;
    code->notes = keep_array(decoder, decoder->notes);
    code->segments = segments;
    code->segment_count = decoder->segments->len;
    code->constants = g_aligned_alloc(1, decoder->constants->len, 64);
    memcpy(code->constants, decoder->constants->data, decoder->constants->len);
    for (uint32_t i = 0; i < code->op_count; i++)
        op_set_slots(&ops[i], slots + GPOINTER_TO_SIZE(ops[i].slots));
    g_autoptr(GArray) shares = g_array_new(false, false, sizeof(Share));
    for (uint32_t i = 0; i < code->segment_count; i++) {
        segments[i].ops = ops + GPOINTER_TO_SIZE(segments[i].ops);
        segments[i].end = ops + GPOINTER_TO_SIZE(segments[i].end);
        share_out(decoder, &segments[i], shares);
        close_up(&segments[i], ops, (Note *)code->notes);
    }
}

static void read_and_decode(SimDecoder *decoder) {
    Linker *linker = decoder->linker;
    PtxBody *body = &decoder->body;
    g_autoptr(GError) error = NULL;
    if (ptx_body_read(body, &linker->source, decoder->function, &error) &&
        body->instructions->len > MOST_INSTRUCTIONS)
        g_set_error(&error, SIM_ERROR, 0, "PTX line %d: the function has more than %d instructions",
                    decoder->function->body.line, MOST_INSTRUCTIONS);
    linker_add_shared(linker);
    decoder->register_count = body->registers->len;
    symbols_place_locals(decoder);
    if (error) {
        PtxInstruction unread = {"", .ptx_line = error->code};
        decoder->instruction = arena_copy(&body->arena, &unread, sizeof unread);
        note_problem(decoder, error->message);
        decode_fault(decoder, SIM_FAULT_UNSUPPORTED, error->message);
        return;
    }
    if (linker->source.is_debug && !linker->debug.variables)
        debug_info_read(&linker->debug, &linker->source);
    if (linker->source.is_debug) {
        symbols_find_pointers(decoder);
        subscripts_prepare(decoder);
    }
    if (!linker->source.is_debug)
        sim_merge_shared((PtxInstruction *)body->instructions->data, body->instructions->len,
                         body->registers->len);
    decode_body(decoder);
}

Code *function_decode(Linker *linker, const PtxFunction *function) {
    Code *code = g_new(Code, 1);
    *code = (Code){function->symbol.name,
                   function->symbol.index,
                   .is_kernel = function->is_kernel,
                   .result_count = function->result_count,
                   .callees = g_array_new(false, false, sizeof(uint32_t)),
                   .arguments = g_array_new(false, false, sizeof(Argument)),
                   .shared = g_array_new(false, false, sizeof(uint32_t))};
    if (!function->is_kernel)
        code->passed_count = function->result_count + function->parameter_count;
    g_autoptr(GArray) ops = g_array_new(false, false, sizeof(SimOp));
    g_autoptr(GArray) notes = g_array_new(false, false, sizeof(Note));
    g_autoptr(GArray) slots = g_array_sized_new(false, false, sizeof(SimSlot), 64);
    g_autoptr(GByteArray) constants = g_byte_array_new();
    g_autoptr(GHashTable) narrow_constants = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) wide_constants = g_hash_table_new(NULL, NULL);
    SimDecoder decoder = {linker,
                          function,
                          .code = code,
                          .ops = ops,
                          .notes = notes,
                          .slots = slots,
                          .segments = g_array_new(false, false, sizeof(Segment)),
                          .constants = constants,
                          .constant_slots = {narrow_constants, wide_constants}};
    decoder_constant(&decoder, 0, false);
    read_and_decode(&decoder);
    layout_segments(&decoder);
    if (linker->source.is_debug)
        bypass_find((Segment *)decoder.segments->data, decoder.segments->len);
    registers_study(&decoder);
    dependence_find(&decoder);
    simplify_ops(&decoder);
    registers_allocate(&decoder);
    finish(&decoder);
    g_array_unref(decoder.segments);
    ptx_body_clear(&decoder.body);
    return code;
}

void function_free(Code *code) {
    if (!code) return;
    g_aligned_free(code->constants);
    g_array_unref(code->callees);
    g_array_unref(code->shared);
    g_array_unref(code->arguments);
    g_free(code);
}
