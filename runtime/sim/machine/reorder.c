#include "sim/machine/reorder.h"

enum { MOST_LATE_WRITES = 1 << 20 };

static const uint64_t WAS_UNWRITTEN = 1ull << 32;

typedef struct {
    uint64_t record;
    uint32_t barrier_clock, old_value, value;
    uint32_t last_value; // After the atomics that followed it.
} LateWrite;

static uint32_t granule_at(const MemoryView *view, const char *at) {
    uint32_t value = 0;
    memcpy(&value, at, 1u << view->records.shift);
    return value;
}

static void *key_of(const Machine *machine, const MemoryView *view, uint64_t offset) {
    return address_key(machine_word(machine, view->base + offset));
}

// Only a word's first is kept: its thread reads what it did before, and so still makes the write.
void reorder_note_late_write(Machine *machine, const Conflict *conflict, const char *value) {
    const MemoryView *view = conflict->view;
    void *key = key_of(machine, view, conflict->offset);
    if (machine->job->trial) return;
    uint32_t old = granule_at(view, view->data + conflict->offset), now = granule_at(view, value);
    LateWrite *known = g_hash_table_lookup(machine->late_writes, key);
    if (known && conflict->access == SIM_ATOMIC) known->last_value = now;
    if (known || now == old || g_hash_table_size(machine->late_writes) == MOST_LATE_WRITES) return;
    LateWrite write = {conflict->mine, machine->block->barrier_clock, old, now, now};
    g_hash_table_insert(machine->late_writes, key, g_memdup2(&write, sizeof write));
}

void reorder_note_old_value(const MemoryView *view, uint64_t offset, bool written) {
    view->records.extra[offset >> view->records.shift] =
        granule_at(view, view->data + offset) | (written ? 0 : WAS_UNWRITTEN);
}

static const LateWrite *find_late_write(const Machine *machine, const MemoryView *view,
                                        uint64_t offset, uint64_t mine) {
    const LateWrite *write =
        g_hash_table_lookup(machine->job->trial->first->late_writes, key_of(machine, view, offset));
    if (!write || write->old_value != granule_at(view, view->data + offset)) return NULL;
    if (!records_share_block(write->record, mine)) return write;
    bool is_writer = record_thread(write->record) == record_thread(mine);
    return !is_writer && write->barrier_clock == machine->block->barrier_clock ? write : NULL;
}

void reorder_read(Machine *machine, const MemoryView *view, uint64_t offset, uint64_t mine,
                  bool after_write) {
    const Trial *trial = machine->job->trial;
    const MemoryRequest *request = &machine->request;
    uint32_t place = record_place(mine), now = granule_at(view, view->data + offset);
    uint64_t value = now;
    if (trial->kind == TRIAL_WRITES_FIRST) {
        const LateWrite *write = find_late_write(machine, view, offset, mine);
        // A read that leads to one of the atomics cannot come after them all.
        bool peeks = trial->first->line_marks[place] & LINE_PEEKS;
        if (write) value = peeks ? write->value : write->last_value;
    } else if (after_write) {
        value = view->records.extra[offset >> view->records.shift];
    }
    if (value == now) return;
    machine->line_marks[place] |= value & WAS_UNWRITTEN ? LINE_SAW_UNWRITTEN : LINE_SAW_OTHER;
    unsigned lane = record_lane(mine);
    OtherValue other = {lane * request->bytes + (uint32_t)(offset - request->offsets[lane]),
                        1u << view->records.shift, (uint32_t)value};
    g_array_append_val(machine->other_values, other);
}

void reorder_finish(Machine *machine) {
    for (unsigned i = 0; i < machine->other_values->len; i++) {
        const OtherValue *other = &g_array_index(machine->other_values, OtherValue, i);
        memcpy(machine->request.values + other->at, &other->value, other->bytes);
    }
    g_array_set_size(machine->other_values, 0);
}
