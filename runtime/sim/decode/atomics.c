// Atomics, fences, and the barriers that live in shared memory.
#include "sim/decode/families.h"
#include "sim/decode/reach.h"
#include "sim/values/formats.h"

#define COMBINE(name, Type, expression)                                                            \
    static uint64_t name(uint64_t old_bits, uint64_t b_bits, uint64_t c_bits) {                    \
        G_GNUC_UNUSED Type old = (Type)old_bits, b = (Type)b_bits, c = (Type)c_bits;               \
        return (uint64_t)(expression);                                                             \
    }

COMBINE(add, uint64_t, old + b)
COMBINE(bit_and, uint64_t, old &b)
COMBINE(bit_or, uint64_t, old | b)
COMBINE(bit_xor, uint64_t, old ^ b)
COMBINE(exchange, uint64_t, b)
COMBINE(swap_16, uint16_t, old == b ? c : old)
COMBINE(swap, uint64_t, old == b ? c : old)
COMBINE(increment, uint64_t, old >= b ? 0 : old + 1)
COMBINE(decrement, uint64_t, old == 0 || old > b ? b : old - 1)
COMBINE(min_unsigned, uint64_t, MIN(old, b))
COMBINE(max_unsigned, uint64_t, MAX(old, b))
COMBINE(min_s32, int32_t, MIN(old, b))
COMBINE(max_s32, int32_t, MAX(old, b))
COMBINE(min_s64, int64_t, MIN(old, b))
COMBINE(max_s64, int64_t, MAX(old, b))

typedef union {
    uint64_t bits;
    float f32;
    double f64;
} Bits;

static uint64_t add_f32(uint64_t old, uint64_t b, G_GNUC_UNUSED uint64_t c) {
    Bits sum = {0};
    sum.f32 = (Bits){old}.f32 + (Bits){b}.f32;
    return sum.f32 == sum.f32 ? sum.bits : 0x7fffffff;
}

static uint64_t flush(uint64_t bits) {
    return bits & 0x7f800000 ? bits : bits & 0x80000000;
}

// In global memory, unlike shared, the hardware flushes denormals.
static uint64_t add_f32_global(uint64_t old, uint64_t b, uint64_t c) {
    return flush(add_f32(flush(old), flush(b), c));
}

static uint64_t add_f64(uint64_t old, uint64_t b, G_GNUC_UNUSED uint64_t c) {
    return (Bits){.f64 = (Bits){old}.f64 + (Bits){b}.f64}.bits;
}

static uint64_t add_pair(FloatFormat format, uint64_t old, uint64_t b) {
    uint64_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 16) {
        double sum =
            format_value(format, old >> shift & 0xffff) + format_value(format, b >> shift & 0xffff);
        result |= format_round(format, sum, ROUND_NEAREST) << shift;
    }
    return result;
}

COMBINE(add_f16x2, uint64_t, add_pair(FORMAT_F16, old, b))
COMBINE(add_bf16x2, uint64_t, add_pair(FORMAT_BF16, old, b))

static Combine *find_combine(SimDecoder *decoder, SimType type) {
    enum { INTEGER = SIM_TYPE_COUNT };
    static const struct {
        const char *name;
        unsigned type;
        Combine *combine;
    } all[] = {
        {"add", SIM_F32, add_f32},      {"add", SIM_F64, add_f64},
        {"add", SIM_F16, add_f16x2},    {"add", SIM_F16X2, add_f16x2},
        {"add", SIM_BF16, add_bf16x2},  {"add", SIM_BF16X2, add_bf16x2},
        {"add", INTEGER, add},          {"and", INTEGER, bit_and},
        {"or", INTEGER, bit_or},        {"xor", INTEGER, bit_xor},
        {"exch", INTEGER, exchange},    {"cas", SIM_B16, swap_16},
        {"cas", INTEGER, swap},         {"inc", SIM_U32, increment},
        {"dec", SIM_U32, decrement},    {"min", SIM_S32, min_s32},
        {"max", SIM_S32, max_s32},      {"min", SIM_S64, min_s64},
        {"max", SIM_S64, max_s64},      {"min", INTEGER, min_unsigned},
        {"max", INTEGER, max_unsigned},
    };
    bool integer =
        type >= SIM_B16 && type <= SIM_S64 && (sim_type_bytes(type) == 4 || type_is_wide(type));
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if ((all[i].type == INTEGER ? integer : all[i].type == type) &&
            sim_take(decoder, all[i].name))
            return all[i].combine;
    return NULL;
}

SIM_MEANING(atomic) {
    Machine *machine = machine_of(lanes);
    const Reach *reach = op->data;
    MemoryRequest *request = reach_begin(machine, op, SIM_ATOMIC);
    for (unsigned i = 1; i < op->ins; i++) {
        uint64_t *restrict to = i == 1 ? request->b : request->c;
        FOR_EACH_LANE (lane) to[lane] = slot_lane(lanes, op->slots[op->outs + i], lane);
        taint_use(machine, op->slots[op->outs + i], SIM_USE_STORED);
    }
    bool flushes = reach->combine == add_f32 &&
                   window_of(request->at[first_lane(lanes->mask)]) != WINDOW_SHARED;
    request->combine = flushes ? add_f32_global : reach->combine;
    request->floating = reach->floating;
    request->sum_type = machine->job->launch->rounding ? reach->sum_type : SIM_NO_TYPE;
    request->combined = reach->combined;
    request->reads_old = reach->reads_old;
    bool polls = reach->polls || reach->modifiers & (SIGNAL_EXCHANGES | SIGNAL_COMPARES) ||
                 ((reach->combine == add || reach->combine == bit_or) &&
                  !request->b[first_lane(lanes->mask)]);
    if (polls && request->result_used && request->role == ROLE_ATOMIC) request->role = ROLE_SIGNAL;
    access_serve(machine);
    if (!op->outs) return;
    uint64_t old[SIM_LANES] = {0};
    FOR_EACH_ACTIVE (lane, request->result_used ? lanes->mask : 0)
        memcpy(&old[lane], request->values + lane * reach->bytes, reach->bytes);
    slot_put(lanes, op->slots[0], old);
    if (request->unwritten_lanes || machine->frame->tainted)
        taint_after_load(machine, op->slots, 1);
}

bool decode_atom(SimDecoder *decoder, const PtxInstruction *instruction) {
    bool returns = g_str_equal(instruction->opcode, "atom");
    SimType type = sim_take_type(decoder);
    Reach reach = {.bytes = (uint8_t)sim_type_bytes(type),
                   .count = 1,
                   .combine = find_combine(decoder, type),
                   .floating = sim_type_is_float(type),
                   .combined = instruction->combines_lanes};
    reach_take_order(decoder, &reach);
    reach.strength = STRONG;
    reach.reads_old = reach.combine != exchange;
    if (reach.floating && type != SIM_F16X2 && type != SIM_BF16X2) reach.sum_type = (uint8_t)type;
    sim_take(decoder, "noftz");
    if (returns) sim_decode_out(decoder, decoder_operand(decoder, 0), type);
    reach_decode(decoder, &reach, decoder_operand(decoder, returns), decoder_take_space(decoder));
    sim_decode_in(decoder, decoder_operand(decoder, returns + 1u), type);
    if (reach.combine == exchange) reach.modifiers |= SIGNAL_EXCHANGES;
    if (reach.combine == swap || reach.combine == swap_16) {
        reach.modifiers |= SIGNAL_COMPARES;
        sim_decode_in(decoder, decoder_operand(decoder, returns + 2u), type);
    }
    decoder_emit_own(decoder, &atomic, sim_decode_keep(decoder, &reach, sizeof reach));
    return reach.combine;
}

SIM_PLAIN_MEANING(fence) {
    signal_fence(machine_of(lanes), op->mode);
}

bool decode_fence(SimDecoder *decoder, G_GNUC_UNUSED const PtxInstruction *instruction) {
    static const char *const scopes[] = {"cta", "cluster", "gl", "gpu", "sys", NULL};
    static const char *const orders[] = {"sc", "acq_rel", "acquire", "release", NULL};
    static const char *const proxies[] = {"proxy",  "mbarrier_init", "async", "alias",
                                          "shared", "global",        NULL};
    int scope = sim_take_one(decoder, scopes);
    enum { SYSTEM = 4, ACQUIRE = 2, RELEASE };
    int order = sim_take_one(decoder, orders);
    if (decoder_take_prefixes(decoder, proxies)) return true;
    uint32_t modifiers = scope == 0 ? SIGNAL_BLOCK_ONLY : 0;
    if (order != ACQUIRE) modifiers |= SIGNAL_RELEASES;
    if (order != RELEASE) modifiers |= SIGNAL_ACQUIRES;
    decoder->code->fences_system |= scope == SYSTEM;
    sim_decode_emit(decoder, &fence)->mode = modifiers;
    return scope >= 0;
}

// An mbarrier's word: its phase in the top bit, then how many bytes of bulk copies it waits for,
// how many arrivals a phase takes, and how many are still to come. The token that an arrival
// returns is the word as it was.
enum { COUNT_BITS = 20, COUNT_MASK = (1 << COUNT_BITS) - 1, PHASE_SHIFT = 63 };

COMBINE(barrier_init, uint64_t, (b & COUNT_MASK) << COUNT_BITS | (b & COUNT_MASK))
COMBINE(barrier_peek, uint64_t, old)

// `fields` are all that is below the phase, which ends when nothing is awaited.
static uint64_t barrier_settle(uint64_t old, uint64_t fields) {
    const uint64_t phase_bit = UINT64_C(1) << PHASE_SHIFT;
    fields &= ~phase_bit;
    if (fields & COUNT_MASK || fields >> 2 * COUNT_BITS) return (old & phase_bit) | fields;
    return (~old & phase_bit) | fields | fields >> COUNT_BITS;
}

static uint64_t barrier_arrive(uint64_t old, uint64_t count, uint64_t drops) {
    uint64_t pending = (old - count) & COUNT_MASK;
    uint64_t expected = ((old >> COUNT_BITS) - (drops ? count : 0)) & COUNT_MASK;
    uint64_t bytes = old >> 2 * COUNT_BITS;
    return barrier_settle(old, (bytes << COUNT_BITS | expected) << COUNT_BITS | pending);
}

COMBINE(barrier_expect, uint64_t, barrier_settle(old, old + (b << 2 * COUNT_BITS)))
COMBINE(barrier_land, uint64_t, barrier_settle(old, old - (b << 2 * COUNT_BITS)))

SIM_BINARY(phase_differs, uint32_t, uint64_t, uint64_t, -(uint32_t)((a ^ b) >> PHASE_SHIFT))
SIM_BINARY(parity_differs, uint32_t, uint64_t, uint64_t, -(uint32_t)(((a >> PHASE_SHIFT) ^ b) & 1))
SIM_UNARY(pending_count, uint32_t, uint64_t, a &COUNT_MASK)

static void emit_barrier_step(SimDecoder *decoder, Combine *combine, const PtxOperand *result,
                              SimSpace space, const PtxOperand *address, const PtxOperand *count,
                              bool drops) {
    Reach reach = {
        .bytes = 8, .count = 1, .combine = combine, .reads_old = combine != barrier_init};
    reach_take_order(decoder, &reach);
    reach.strength = STRONG;
    reach.modifiers = SIGNAL_BLOCK_ONLY;
    if (combine == barrier_arrive || combine == barrier_land) reach.modifiers |= SIGNAL_RELEASES;
    reach.polls = combine == barrier_peek;
    if (result) sim_decode_out(decoder, result, SIM_B64);
    reach_decode(decoder, &reach, address, space);
    reach.counted_bytes = 0;
    sim_decode_in(decoder, count ? count : &(PtxOperand){PTX_INTEGER, .value = 1}, SIM_U32);
    decoder_in(decoder, decoder_constant(decoder, drops, false));
    decoder_emit_own(decoder, &atomic, sim_decode_keep(decoder, &reach, sizeof reach));
}

bool decode_mbarrier(SimDecoder *decoder, G_GNUC_UNUSED const PtxInstruction *instruction) {
    enum { INIT, INVALIDATE, PENDING, ARRIVE, DROP, EXPECT };
    static const char *const steps[] = {"init",      "inval",       "pending_count",
                                        "arrive",    "arrive_drop", "expect_tx",
                                        "test_wait", "try_wait",    NULL};
    const PtxOperand *first = decoder_operand(decoder, 0), *second = decoder_operand(decoder, 1);
    const PtxOperand *third = decoder_operand(decoder, 2);
    int step = sim_take_one(decoder, steps);
    SimSpace space = decoder_take_space(decoder);
    sim_take(decoder, "noComplete");
    if (step == INIT || step == EXPECT) {
        emit_barrier_step(decoder, step == INIT ? barrier_init : barrier_expect, NULL, space, first,
                          second, false);
    } else if (step == PENDING) {
        sim_decode_simple(decoder, &pending_count, SIM_U32, SIM_B64, 1);
    } else if (step == ARRIVE || step == DROP) {
        bool expects = sim_take(decoder, "expect_tx");
        if (expects) emit_barrier_step(decoder, barrier_expect, NULL, space, second, third, false);
        emit_barrier_step(decoder, barrier_arrive, first, space, second, expects ? NULL : third,
                          step == DROP);
    } else if (step != INVALIDATE) {
        const PtxOperand *word = sim_decode_temporary(decoder, SIM_B64);
        emit_barrier_step(decoder, barrier_peek, word, space, second, NULL, false);
        sim_decode_out(decoder, first, SIM_PRED);
        sim_decode_in(decoder, word, SIM_B64);
        sim_decode_in(decoder, third, SIM_B64);
        sim_decode_emit(decoder, sim_take(decoder, "parity") ? &parity_differs : &phase_differs);
    }
    return step >= 0 && sim_take(decoder, "b64");
}

bool decode_copies_arrive(SimDecoder *decoder, G_GNUC_UNUSED const PtxInstruction *instruction) {
    // Without .noinc the count goes up now and down when the copies land, which comes to nothing.
    PtxOperand count = {PTX_INTEGER, .value = sim_take(decoder, "noinc")};
    emit_barrier_step(decoder, barrier_arrive, NULL, decoder_take_space(decoder),
                      decoder_operand(decoder, 0), &count, false);
    return sim_take(decoder, "b64");
}

void decode_bytes_landed(SimDecoder *decoder, const PtxOperand *barrier, const PtxOperand *bytes) {
    emit_barrier_step(decoder, barrier_land, NULL, SIM_SPACE_SHARED, barrier, bytes, false);
}
