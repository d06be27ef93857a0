#include "sim/decode/dependence.h"

// A source besides those of a Note: no data, but branches choose among several values.
enum { SOURCE_BRANCHES = SOURCE_NO_DATA - 1 };

typedef struct {
    uint32_t source;
    uint8_t purposes, writers;
} Dependence;

typedef struct {
    SimDecoder *decoder;
    Dependence *registers;
    Dependence outside; // Stands for constants, arguments and special registers.
    bool changed;
} Study;

static Dependence *operand_of(Study *study, const SimOp *op, unsigned index) {
    SimSlot slot = decoder_slots(study->decoder, op)[index];
    return slot_in_frame(slot) ? &study->registers[slot_register(slot)] : &study->outside;
}

static Note *note_of(const Study *study, uint32_t index) {
    return &g_array_index(study->decoder->notes, Note, index);
}

static uint32_t both_sources(uint32_t a, uint32_t b) {
    if (a == b || MAX(a, b) >= SOURCE_BRANCHES) return MIN(a, b);
    return SOURCE_ANYWHERE;
}

static void follow_sources(Study *study, const Segment *segment, uint32_t index) {
    const SimOp *op = decoder_op(study->decoder, index);
    Note *note = note_of(study, index);
    bool leaves = index == GPOINTER_TO_UINT(segment->end), reaches = note->flow == FLOW_OWN;
    uint32_t source = SOURCE_NO_DATA;
    // The first operand of an access is its address.
    for (unsigned i = op->outs + reaches; i + note->subscript_ins < op->outs + op->ins; i++)
        source = both_sources(source, operand_of(study, op, i)->source);
    if (reaches && op->outs) source = note->place;
    if (leaves) source = SOURCE_ANYWHERE;
    bool stores = reaches && !op->outs && op->ins > 1 && source != SOURCE_BRANCHES;
    note->source = stores ? source : SOURCE_ANYWHERE;
    for (unsigned i = 0; i < op->outs; i++) {
        Dependence *result = operand_of(study, op, i);
        uint32_t joined = both_sources(result->source, source);
        study->changed |= joined != result->source;
        result->source = joined;
    }
}

static uint8_t purposes_of_exit(const Segment *segment) {
    if (segment->exit == EXIT_BRANCH || segment->exit == EXIT_TABLE) return PURPOSE_TEST;
    return PURPOSE_TEST | PURPOSE_OTHER;
}

static void follow_purposes(Study *study, const Segment *segment, uint32_t index) {
    const SimOp *op = decoder_op(study->decoder, index);
    Note *note = note_of(study, index);
    for (unsigned i = 0; i < op->outs; i++) note->purposes |= operand_of(study, op, i)->purposes;
    uint8_t purposes = note->flow == FLOW_OWN || !op->outs ? PURPOSE_OTHER : note->purposes;
    if (index == GPOINTER_TO_UINT(segment->end)) purposes = purposes_of_exit(segment);
    for (unsigned i = op->outs; i < op->outs + op->ins; i++) {
        Dependence *operand = operand_of(study, op, i);
        study->changed |= (purposes & ~operand->purposes) != 0;
        operand->purposes |= purposes;
    }
}

// A register that nothing writes is a parameter, which may hold anything.
static void start_sources(Study *study, const Segment *segments, uint32_t count) {
    static const uint32_t by_writers[] = {SOURCE_ANYWHERE, SOURCE_NO_DATA, SOURCE_BRANCHES};
    for (const Segment *segment = segments; segment < segments + count; segment++) {
        FOR_EACH_OP_OF (index, segment) {
            const SimOp *op = decoder_op(study->decoder, index);
            for (unsigned i = 0; i < op->outs; i++) {
                Dependence *result = operand_of(study, op, i);
                result->writers = (uint8_t)MIN(result->writers + 1, 2);
            }
        }
    }
    for (uint32_t i = 0; i < study->decoder->register_count; i++)
        study->registers[i].source = by_writers[study->registers[i].writers];
    study->outside.source = SOURCE_NO_DATA;
}

void dependence_find(SimDecoder *decoder) {
    g_autofree Dependence *registers = g_new0(Dependence, decoder->register_count);
    Study study = {decoder, registers};
    const Segment *segments = (const Segment *)decoder->segments->data;
    uint32_t count = decoder->segments->len;
    start_sources(&study, segments, count);
    do {
        study.changed = false;
        for (uint32_t s = 0; s < count; s++)
            FOR_EACH_OP_OF (index, &segments[s]) follow_sources(&study, &segments[s], index);
        for (uint32_t s = count; s-- > 0;) {
            uint32_t first = GPOINTER_TO_UINT(segments[s].ops);
            for (uint32_t index = GPOINTER_TO_UINT(segments[s].end) + 1; index-- > first;)
                follow_purposes(&study, &segments[s], index);
        }
    } while (study.changed);
}
