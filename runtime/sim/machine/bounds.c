#include "sim/machine/bounds.h"

#include "sim/bits.h"
#include "sim/machine/hazard.h"
#include "sim/machine/taint.h"

enum { MOST_STRAYS = 1 << 20 };

SimArray bounds_declared(const LaunchJob *job, const Array *array) {
    SimArray is = array->is;
    for (unsigned i = 0; is.space == SIM_SPACE_GLOBAL && i < job->kernel->pointer_count; i++) {
        const TypedPointer *pointer = &job->kernel->pointers[i];
        if (memcmp(job->arguments + pointer->offset, &is.address, sizeof is.address) != 0) continue;
        is.element_bytes = pointer->element_bytes;
        memcpy(is.extents, pointer->extents, sizeof is.extents);
        break;
    }
    return is;
}

// The array that an address is in or near, and where that starts. NULL if there is none.
static const Array *array_near(const Machine *machine, uint64_t address, uint64_t *start) {
    const LaunchJob *job = machine->job;
    if (window_of(address) == WINDOW_SHARED) {
        uint32_t array = ((uint32_t)address >> SHARED_SHIFT) - 1;
        unsigned number = array < job->program->shared->len ? job->shared_numbers[array] : 0;
        if (!number) return NULL;
        *start = job->shared_bases[number - 1];
        return &job->shared[number - 1];
    }
    if (window_of(address) == WINDOW_LOCAL) {
        uint64_t number = (address >> LOCAL_NUMBER_SHIFT) % MOST_LOCAL_ARRAYS;
        *start = address >> LOCAL_START_SHIFT << LOCAL_START_SHIFT | LOCAL_BIAS;
        return number < job->program->local->len ? job->program->local->pdata[number] : NULL;
    }
    const Allocation *allocation = memory_near(job->program->memory, address);
    if (!allocation) return NULL;
    *start = allocation->array.is.address;
    return &allocation->array;
}

// ---- The subscript's arithmetic, done again ----

static const Subscript *subscript_of(const Machine *machine) {
    return machine->hazards ? machine->request.subscript : NULL;
}

static int64_t divide(const IndexTerm *term, int64_t a, int64_t b) {
    if (b == 0 || (a == INT64_MIN && b == -1)) return 0;
    return term->kind == TERM_DIVIDE ? a / b : a % b;
}

// With `exact`, nothing is cut to 32 bits.
static int64_t term_value(const IndexTerm *term, const int64_t *values, bool exact) {
    int64_t a = values[term->a], b = values[term->b];
    if (term->is_unsigned && !exact && (!term->wide || term->kind == TERM_WIDEN)) {
        a = (uint32_t)a;
        b = (uint32_t)b;
    }
    switch ((TermKind)term->kind) {
    case TERM_ADD: return (int64_t)((uint64_t)a + (uint64_t)b);
    case TERM_SUBTRACT: return (int64_t)((uint64_t)a - (uint64_t)b);
    case TERM_MULTIPLY: return (int64_t)((uint64_t)a * (uint64_t)b);
    case TERM_DIVIDE:
    case TERM_REMAINDER: return divide(term, a, b);
    default: return a;
    }
}

// Fills in the value of each term, and gives that of the last.
static uint64_t evaluate(const Machine *machine, const Subscript *subscript, unsigned lane,
                         bool exact, int64_t values[MOST_TERMS]) {
    const SimOp *op = machine->op;
    for (unsigned i = 0; i < subscript->term_count; i++) {
        const IndexTerm *term = &subscript->terms[i];
        if (term->kind == TERM_OPERAND)
            values[i] = (int64_t)slot_lane(&machine->lanes, op->slots[op->outs + term->a], lane);
        else if (term->kind == TERM_CONSTANT)
            values[i] = term->constant;
        else
            values[i] = term_value(term, values, exact);
        if (!term->wide && (!exact || term->kind == TERM_OPERAND)) values[i] = (int32_t)values[i];
    }
    return (uint64_t)values[subscript->term_count - 1];
}

// The address that a lane would have had, had its arithmetic not been cut to 32 bits.
static uint64_t meant_address(const Machine *machine, unsigned lane) {
    const Subscript *subscript = subscript_of(machine);
    uint64_t address = machine->request.at[lane];
    int64_t values[MOST_TERMS] = {0};
    if (!subscript) return address;
    address -= evaluate(machine, subscript, lane, false, values);
    return address + evaluate(machine, subscript, lane, true, values);
}

static IndexFacts matrix_facts(const Machine *machine, const Array *array, unsigned lane) {
    const Subscript *subscript = subscript_of(machine);
    if (!subscript || subscript->matrix.index == NO_TERM) return (IndexFacts){0};
    const MatrixIndex *matrix = &subscript->matrix;
    int64_t values[MOST_TERMS] = {0};
    evaluate(machine, subscript, lane, false, values);
    int64_t index = values[matrix->index], row = values[matrix->row];
    int64_t length = values[matrix->length], elements = (int64_t)(array->is.bytes / matrix->bytes);
    if (length < 2 || elements % length || row < INT32_MIN || row > INT32_MAX || length > elements)
        return (IndexFacts){0};
    // Rows mean nothing unless they count from the array's start.
    uint64_t start = 0, address = machine->request.at[lane];
    if (array_near(machine, address, &start) != array ||
        address - start - (uint64_t)index * matrix->bytes >= matrix->bytes)
        return (IndexFacts){0};
    int64_t column = (int64_t)((uint64_t)index - (uint64_t)row * (uint64_t)length);
    return (IndexFacts){
        .cause = INDEX_OF_MATRIX,
        .row_length = length,
        .rows = elements / length,
        .lowest_row = row,
        .highest_row = row,
        .lowest_column = column,
        .highest_column = column,
        .row_name = matrix->row_name,
        .column_name = matrix->column_name,
        .length_name = matrix->length_name,
    };
}

// Where the arithmetic is out of sight, an index that is 2^32 too low still shows an overflow.
static int64_t offset_before_overflow(const Machine *machine, const Array *array, int64_t offset) {
    int64_t element = bounds_declared(machine->job, array).element_bytes;
    if (!element) element = machine->request.bytes;
    bool is_huge = (int64_t)array->is.bytes / element > INT32_MAX;
    return is_huge && offset / element < -(1 << 24) ? offset + (element << 32) : offset;
}

static IndexFacts study(const Machine *machine, unsigned lane, const Array *array, int64_t offset) {
    uint64_t error = meant_address(machine, lane) - machine->request.at[lane];
    int64_t meant = (int64_t)((uint64_t)offset + error);
    if (!error) meant = offset_before_overflow(machine, array, offset);
    if ((uint64_t)meant < array->is.bytes) return (IndexFacts){INDEX_OVERFLOWED, meant};
    if (meant < 0 && offset > INT32_MAX) return (IndexFacts){INDEX_WRAPPED, meant};
    return matrix_facts(machine, array, lane);
}

void bounds_merge_facts(IndexFacts *facts, const IndexFacts *more) {
    if (facts->cause == INDEX_CAUSE_UNKNOWN && more->cause == INDEX_OF_MATRIX) *facts = *more;
    if (facts->cause != INDEX_OF_MATRIX || more->cause != INDEX_OF_MATRIX ||
        facts->row_length != more->row_length)
        return;
    facts->lowest_row = MIN(facts->lowest_row, more->lowest_row);
    facts->highest_row = MAX(facts->highest_row, more->highest_row);
    facts->lowest_column = MIN(facts->lowest_column, more->lowest_column);
    facts->highest_column = MAX(facts->highest_column, more->highest_column);
}

// ---- Refusals ----

static void report(Machine *machine, unsigned lane, const Array *array, int64_t offset, bool freed,
                   IndexFacts facts) {
    MemoryRequest *request = &machine->request;
    // An address that is made of unwritten values can go anywhere, so it is a use of them after
    // all.
    if (request->unwritten_addresses >> lane & 1) taint_distrust_addresses(machine);
    bool is_inside = facts.cause == INDEX_LEFT_ROW && (uint64_t)offset < array->is.bytes;
    bool is_followed = is_inside && request->access == SIM_LOAD;
    Found found = {{SIM_OUT_OF_BOUNDS, hazard_party(machine, lane, request->access)}, array};
    found.place = machine_place(machine);
    found.hazard.address = request->at[lane];
    found.hazard.freed = freed;
    found.hazard.fate = is_followed ? FATE_UNUSED : FATE_USED;
    found.hazard.facts = facts;
    found.hazard.times = !request->strayed;
    request->strayed = true;
    hazard_add(machine, found, offset, request->bytes);
    if (!is_inside && ++machine->block->strays > MOST_STRAYS)
        machine_fault(machine, SIM_FAULT_ADDRESS, lane,
                      "one block has gone out of bounds more than a million times");
    memset(request->values + lane * request->bytes, 0, request->bytes);
    if (!is_followed) return;
    request->unwritten_lanes |= 1u << lane;
    request->unwritten[lane] = (uint16_t)bits_low(request->bytes);
    request->origins[lane] = (UnwrittenOrigin){array, offset, found.place, .stray = true};
}

void bounds_note_use(Machine *machine, const UnwrittenOrigin *origin) {
    for (unsigned i = 0; i < machine->found->len; i++) {
        Found *found = &g_array_index(machine->found, Found, i);
        if (found->hazard.kind == SIM_OUT_OF_BOUNDS && found->array == origin->array &&
            found->place == origin->place)
            found->hazard.fate = FATE_USED;
    }
}

void bounds_refuse(Machine *machine, unsigned lane, const Array *array, int64_t offset,
                   bool freed) {
    IndexFacts facts = array && !freed ? study(machine, lane, array, offset) : (IndexFacts){0};
    report(machine, lane, array, offset, freed, facts);
}

// NVRTC describes no shared array that is declared in a function, so there the code is believed.
static bool has_rows_of(const SimArray *array, uint64_t bytes) {
    if (array->space == SIM_SPACE_SHARED && !array->element_bytes) return array->bytes % bytes == 0;
    uint64_t size = array->element_bytes;
    for (size_t i = 0; i < G_N_ELEMENTS(array->extents) && array->extents[i]; i++) {
        size *= array->extents[i];
        if (size == bytes) return true;
    }
    return false;
}

void bounds_leave_row(Machine *machine, uint32_t lanes, const RowLevel *level) {
    MemoryRequest *request = &machine->request;
    const uint64_t *rows = sim_in(machine->op, &machine->lanes, level->operand);
    FOR_EACH_ACTIVE (lane, lanes) {
        uint64_t start = 0;
        const Array *array = array_near(machine, rows[lane], &start);
        if (!array || rows[lane] - start >= array->is.bytes) continue;
        SimArray declared = bounds_declared(machine->job, array);
        if (!has_rows_of(&declared, level->bytes) || (rows[lane] - start) % level->bytes) continue;
        // An unsigned subscript that went below zero is far away, and ends the launch.
        if (meant_address(machine, lane) != request->at[lane]) continue;
        IndexFacts facts = {INDEX_LEFT_ROW, (int64_t)(rows[lane] - start), level->bytes};
        report(machine, lane, array, (int64_t)(request->at[lane] - start), false, facts);
        if (request->at[lane] - start >= array->is.bytes) request->mask &= ~(1u << lane);
    }
}

// The array that a far-off address was made from, where that can be told: an unsigned index that
// went below zero is a whole 2^32 elements past one, and other lanes may have stayed inside it.
static const Array *likely_array(const Machine *machine, unsigned lane, uint64_t *start) {
    const MemoryRequest *request = &machine->request;
    uint64_t address = request->at[lane], meant = meant_address(machine, lane);
    const Array *found = meant == address ? NULL : array_near(machine, meant, start);
    if (found || window_of(address) || address < 1ull << 40) return found;
    for (uint64_t bytes = request->bytes; !found && bytes <= WIDEST_ACCESS; bytes *= 2)
        found = array_near(machine, address - (bytes << 32), start);
    FOR_EACH_ACTIVE (other, request->mask)
        if (!found && !window_of(request->at[other]))
            found = array_near(machine, request->at[other], start);
    return found;
}

void bounds_wild(Machine *machine, unsigned lane) {
    static const char *const verbs[] = {"reads", "writes to", "updates"};
    const MemoryRequest *request = &machine->request;
    uint64_t address = request->at[lane], start = address;
    const Array *array = likely_array(machine, lane, &start);
    bounds_refuse(machine, lane, array, array ? (int64_t)(address - start) : 0, false);
    machine->fault.address = address;
    if (address < 1 << 24)
        machine_fault(machine, SIM_FAULT_ADDRESS, lane, "a thread %s memory through a null pointer",
                      verbs[request->access]);
    machine_fault(machine, SIM_FAULT_ADDRESS, lane,
                  "a thread %s address 0x%" G_GINT64_MODIFIER "x, which is not device memory",
                  verbs[request->access], address);
}
