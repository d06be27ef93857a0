#include "sim/machine/race.h"

#include "sim/bits.h"
#include "sim/machine/inputs.h"
#include "sim/machine/order.h"
#include "sim/machine/reorder.h"
#include "sim/machine/shape.h"
#include "sim/machine/signal.h"
#include "sim/machine/watch.h"

enum { MOST_KEPT_READERS = 1 << 22 };

typedef struct {
    Machine *machine;
    MemoryView *view;
    uint64_t stamp;       // The record of lane 0's access.
    uint64_t block_start; // This block's records begin here,
    uint64_t passed;      // those within this many came before its last barrier,
    uint64_t synced;      // and this warp's within this many before it last met.
    uint64_t leftover;    // The bits of a block's tag, if another block's records mean nothing.
    bool keeps_all;       // Readers beyond a granule's two are kept too.
} RaceCheck;

// Whether a record needs no closer look: it is none, from before a barrier, or this thread's own.
// It has no branches, so that loops over it are vectorised.
SIM_INLINE uint64_t is_past(const RaceCheck *check, uint64_t record, uint64_t mine) {
    const uint64_t block = ~(uint64_t)0 << BLOCK_SHIFT;
    const uint64_t thread = (uint64_t)THREAD_MASK << THREAD_SHIFT, warp = thread & thread << 5;
    uint64_t differs = record ^ mine, age = record - check->block_start;
    uint64_t bound = differs & warp ? check->passed : check->synced;
    return (uint64_t)((record == 0) | (age < bound) | ((differs & (block | thread)) == 0) |
                      ((differs & check->leftover) != 0));
}

SIM_INLINE bool is_before_barrier(const RaceCheck *check, uint64_t record) {
    return record - check->block_start < check->passed ||
           (record ^ check->block_start) & check->leftover;
}

SIM_INLINE bool is_concurrent(const RaceCheck *check, uint64_t record, uint64_t mine) {
    return !is_past(check, record, mine) &&
           !order_before(check->machine, record, record_lane(mine));
}

// The atomic and the store of the same role differ only in words. Polls are atomics too.
static SimAccess access_of_write(uint64_t write) {
    AccessRole role = record_role(write);
    return role == ROLE_ATOMIC || role == ROLE_BLOCK_ATOMIC || role == ROLE_SIGNAL ? SIM_ATOMIC
                                                                                   : SIM_STORE;
}

SIM_INLINE Conflict conflict_with(const RaceCheck *check, uint64_t other, SimAccess other_access,
                                  uint64_t mine, uint64_t offset) {
    return (Conflict){check->view, offset,       other,
                      mine,        other_access, check->machine->request.access};
}

// ---- Readers ----
//
// Where only barriers of whole blocks and warps order threads, two readers stand for all: the first
// that is not past, and the latest. Any finer order may put just those two before a write. The
// launch then starts again, and keeps the others in lists.

static void keep_reader(const RaceCheck *check, const uint64_t *first, uint64_t read) {
    Machine *machine = check->machine;
    GArray *readers = g_hash_table_lookup(machine->more_readers, first);
    if (!readers) {
        readers = g_array_new(false, false, sizeof read);
        g_hash_table_insert(machine->more_readers, (void *)first, readers);
    }
    g_array_append_val(readers, read);
    machine->kept_readers++;
}

static void note_read_finely(const RaceCheck *check, uint64_t *first, uint64_t *second,
                             uint64_t mine) {
    uint64_t read = *first & ~(uint64_t)RECORD_MORE, other = *first & RECORD_MORE ? *second : 0;
    if (!is_concurrent(check, other, mine)) other = 0;
    if (!is_concurrent(check, read, mine)) {
        *first = mine | (other != 0);
        return;
    }
    // Blocks that wait for each other take turns, so the latest may not be the furthest away.
    bool other_is_further =
        other && records_share_block(read, mine) && !records_share_block(other, mine);
    *first = read | RECORD_MORE;
    if (!other_is_further) *second = mine;
    if (other && check->keeps_all) keep_reader(check, first, other_is_further ? mine : other);
}

SIM_INLINE void note_read(const RaceCheck *check, uint64_t granule, uint64_t mine) {
    uint64_t *first = &check->view->records.read[granule], read = *first;
    uint64_t *second = &check->view->records.second_read[granule];
    if (check->machine->block->signalling || check->keeps_all) {
        note_read_finely(check, first, second, mine);
    } else if (!is_past(check, read, mine)) {
        *first = read | RECORD_MORE;
        *second = mine;
    } else {
        *first = mine | (read & RECORD_MORE && !is_past(check, *second, mine));
    }
}

// ---- Loads ----

static bool check_earlier_write(const RaceCheck *check, uint64_t write, uint64_t mine,
                                uint64_t offset) {
    if (!is_concurrent(check, write, mine)) return false;
    Conflict conflict = conflict_with(check, write, access_of_write(write), mine, offset);
    if (!conflict_is_race(&conflict)) return false;
    if (record_role(write) == ROLE_IDLE) {
        conflict_report(check->machine, &conflict, RACE_UNCHANGED);
        return false;
    }
    conflict_report_read(check->machine, &conflict);
    return true;
}

// Whether a read must wait for one of the granule's writes.
static bool check_earlier_writes(const RaceCheck *check, uint64_t granule, uint64_t mine,
                                 uint64_t offset) {
    const Records *records = &check->view->records;
    uint64_t write = records->write[granule];
    uint64_t second = write & RECORD_MORE ? records->second_write[granule] : 0;
    if (write && record_role(mine) == ROLE_CACHED) {
        Conflict conflict = conflict_with(check, write, access_of_write(write), mine, offset);
        bool races = is_concurrent(check, write, mine);
        conflict_report(check->machine, &conflict,
                        races ? RACE_CAUSE_UNKNOWN : RACE_READ_ONLY_LOAD);
        return false;
    }
    // Where the reader's warp made the same store, all that matters is whether the stores agree.
    bool same_store = second && record_place(second) == record_place(write) &&
                      record_role(second) == record_role(write) &&
                      record_role(write) != ROLE_IDLE && access_of_write(write) == SIM_STORE;
    if (same_store && (records_share_warp(write, mine) || records_share_warp(second, mine)))
        return false;
    bool races = check_earlier_write(check, write, mine, offset);
    return check_earlier_write(check, second, mine, offset) || races;
}

SIM_INLINE void check_read(const RaceCheck *check, uint64_t mine, uint64_t offset) {
    uint64_t granule = offset >> check->view->records.shift;
    uint64_t write = check->view->records.write[granule];
    bool is_suspect = !is_past(check, write, mine) || write & RECORD_MORE ||
                      (write && record_role(mine) == ROLE_CACHED);
    if (is_suspect) check_earlier_writes(check, granule, mine, offset);
    note_read(check, granule, mine);
}

// A trial that moves reads keeps no record of them.
static void move_reads(const RaceCheck *check, uint32_t lanes) {
    const MemoryRequest *request = &check->machine->request;
    const Trial *trial = check->machine->job->trial;
    unsigned shift = check->view->records.shift;
    FOR_EACH_ACTIVE (lane, trial->lines[record_place(check->stamp)] ? lanes : 0) {
        uint64_t mine = check->stamp + ((uint64_t)lane << THREAD_SHIFT);
        for (unsigned byte = 0; byte < request->bytes; byte += 1u << shift) {
            uint64_t offset = request->offsets[lane] + byte;
            bool after_write = trial->kind == TRIAL_READS_FIRST &&
                               check_earlier_writes(check, offset >> shift, mine, offset);
            reorder_read(check->machine, check->view, offset, mine, after_write);
        }
    }
}

// ---- Stores and atomics ----

// One lane's write to one granule.
typedef struct {
    uint64_t record, offset, granule;
    const char *value;
    uint64_t inputs;
    bool was_written;
    bool same;    // It stores what is there already,
    bool repeats; // and is not the first to, so that no read can tell it from the first.
} Write;

static RaceCause cause_of_equal_stores(const RaceCheck *check, const Write *write, uint64_t other) {
    Machine *machine = check->machine;
    if (record_role(other) == ROLE_IDLE || record_role(write->record) == ROLE_IDLE)
        return RACE_UNCHANGED;
    if (other & write->record & RECORD_BARE || machine->job->trial) return RACE_SAME_VALUE;
    if (!machine->follows_inputs) {
        machine->job->follows_inputs = true;
        machine_leave(machine, AGAIN);
    }
    bool same_inputs = check->view->records.extra[write->granule] == write->inputs;
    return same_inputs ? RACE_SAME_VALUE : RACE_EQUAL_VALUES;
}

static void check_two_writes(const RaceCheck *check, const Write *write, uint64_t other) {
    Conflict conflict =
        conflict_with(check, other, access_of_write(other), write->record, write->offset);
    if (!conflict_is_race(&conflict)) return;
    bool agree = write->same && conflict.other_access == SIM_STORE;
    conflict_report(check->machine, &conflict,
                    agree ? cause_of_equal_stores(check, write, other) : RACE_CAUSE_UNKNOWN);
}

// A compare-and-swap loop starts from a plain read, and so does `if (x > *max) atomicMax(...)`.
static void note_peek(Machine *machine, uint64_t read, uint64_t mine) {
    if (!records_share_warp(read, mine) || record_clock(read) < machine->block->barrier_clock)
        return;
    bool compares = machine->request.modifiers & SIGNAL_COMPARES;
    machine->line_marks[record_place(read)] |= compares ? LINE_PEEKS | LINE_RETRIES : LINE_PEEKS;
}

// True if only something finer than a barrier puts the read before the write.
static bool check_earlier_read(const RaceCheck *check, const Write *write, uint64_t read) {
    Machine *machine = check->machine;
    uint64_t mine = write->record;
    bool is_store = record_role(read) == ROLE_DISPLACED;
    if (machine->request.access == SIM_ATOMIC && !is_store) note_peek(machine, read, mine);
    Conflict conflict = conflict_with(check, read, SIM_LOAD, mine, write->offset);
    if (!is_concurrent(check, read, mine)) {
        if (record_role(read) == ROLE_CACHED)
            conflict_report(machine, &conflict, RACE_LOADED_FIRST);
        // The grid's barrier is as coarse as a block's.
        bool by_grid = machine->job->launch->cooperative && !records_share_block(read, mine);
        return !is_past(check, read, mine) && !by_grid;
    }
    if (is_store) {
        check_two_writes(check, write, record_with_role(read, ROLE_PLAIN));
    } else if (!conflict_is_race(&conflict) || write->repeats) {
        return false;
    } else if (write->same) {
        conflict_report(machine, &conflict, RACE_UNCHANGED);
    } else if (!write->was_written) {
        conflict_report(machine, &conflict, RACE_CAUSE_UNKNOWN);
    } else if (conflict_report_read(machine, &conflict)) {
        reorder_note_late_write(machine, &conflict, write->value);
    }
    return false;
}

static void check_earlier_reads(const RaceCheck *check, const Write *write) {
    Machine *machine = check->machine;
    const Records *records = &check->view->records;
    const uint64_t *first = &records->read[write->granule];
    bool finely = check_earlier_read(check, write, *first);
    if (*first & RECORD_MORE) {
        finely |= check_earlier_read(check, write, records->second_read[write->granule]);
        if (finely && !machine->keeps_readers) {
            machine->job->keeps_readers = true;
            machine_leave(machine, AGAIN);
        }
    }
    const GArray *more =
        machine->kept_readers ? g_hash_table_lookup(machine->more_readers, first) : NULL;
    if (!more) return;
    for (unsigned i = 0; i < more->len; i++)
        check_earlier_read(check, write, g_array_index(more, uint64_t, i));
    g_hash_table_remove(machine->more_readers, first);
}

// False if every read of the granule came before the block's last barrier.
SIM_INLINE bool has_recent_read(const RaceCheck *check, uint64_t granule) {
    const Records *records = &check->view->records;
    uint64_t read = records->read[granule];
    if (!read || check->view->read_by_cache || check->machine->kept_readers) return read;
    uint64_t second = read & RECORD_MORE ? records->second_read[granule] : read;
    return !is_before_barrier(check, read) || !is_before_barrier(check, second);
}

// Whether the write is as good as an earlier one, for any later access to be checked against.
SIM_INLINE bool stands_for(const RaceCheck *check, uint64_t mine, uint64_t earlier,
                           bool concurrent) {
    const MemoryRequest *request = &check->machine->request;
    if (!earlier || (earlier ^ mine) & check->leftover) return true;
    if (record_role(mine) == ROLE_IDLE && record_role(earlier) != ROLE_IDLE) return false;
    // An atomic whose result is read has seen the atomics before it, as the last ticket has.
    bool has_seen = request->access == SIM_ATOMIC && request->result_used &&
                    access_of_write(earlier) == SIM_ATOMIC;
    return !concurrent || has_seen;
}

// d[i] = min(d[i], ...) that changes nothing.
static bool is_idle(const RaceCheck *check, const Write *write) {
    const Records *records = &check->view->records;
    uint64_t mine = write->record, read = records->read[write->granule];
    if (record_role(mine) != ROLE_PLAIN || mine & RECORD_BARE) return false;
    if (read & RECORD_MORE && record_place(read) != record_place(mine))
        read = records->second_read[write->granule];
    return read && record_place(read) == record_place(mine) && !(read & RECORD_BARE);
}

// Other threads' atomics may still race with the plain store that this atomic follows.
static void displace(const RaceCheck *check, const Write *write, uint64_t store) {
    const Records *records = &check->view->records;
    uint64_t read = records->read[write->granule];
    if ((store ^ write->record) & check->leftover) return;
    if (!(read & RECORD_MORE)) records->second_read[write->granule] = read;
    store = record_with_role(store & ~(uint64_t)RECORD_MORE, ROLE_DISPLACED);
    records->read[write->granule] = store | (read != 0);
}

SIM_INLINE void check_write(const RaceCheck *check, Write write) {
    Machine *machine = check->machine;
    const Records *records = &check->view->records;
    uint64_t last = records->write[write.granule];
    uint64_t second = last & RECORD_MORE ? records->second_write[write.granule] : 0;
    bool meets_last = is_concurrent(check, last, write.record);
    bool meets_second = second && is_concurrent(check, second, write.record);
    if (write.same) {
        bool same_constant =
            last & write.record & RECORD_BARE && record_place(last) == record_place(write.record);
        write.repeats = (meets_last && record_role(last) != ROLE_IDLE) || same_constant;
        if (!write.repeats && is_idle(check, &write))
            write.record = record_with_role(write.record, ROLE_IDLE);
    }
    uint64_t mine = write.record;
    bool all_atomic = record_role(mine) == ROLE_ATOMIC;
    if (meets_last && !(all_atomic && record_role(last) == ROLE_ATOMIC))
        check_two_writes(check, &write, last);
    if (meets_second && !(all_atomic && record_role(second) == ROLE_ATOMIC))
        check_two_writes(check, &write, second);
    if (has_recent_read(check, write.granule)) check_earlier_reads(check, &write);
    if (G_UNLIKELY(machine->job->trial) && !meets_last && !meets_second)
        reorder_note_old_value(check->view, write.offset, write.was_written);
    if (machine->follows_inputs) records->extra[write.granule] = write.inputs;

    bool displaces = last && record_role(last) == ROLE_PLAIN && access_of_write(mine) == SIM_ATOMIC;
    if (displaces) displace(check, &write, last);
    if (stands_for(check, mine, second, meets_second)) {
        second = displaces || stands_for(check, mine, last, meets_last) ? 0 : last;
        if (second) records->second_write[write.granule] = second;
    }
    records->write[write.granule] = mine | (second != 0);
}

// The usual atomic follows other atomics and nothing else, and then need only be recorded. This
// takes 7% off the search of a histogram in shared memory.
SIM_INLINE bool pass_among_atomics(const RaceCheck *check, uint64_t granule, uint64_t mine) {
    const Records *records = &check->view->records;
    uint64_t last = records->write[granule];
    uint64_t second = last & RECORD_MORE ? records->second_write[granule] : last;
    if (record_role(last) != ROLE_ATOMIC || record_role(second) != ROLE_ATOMIC ||
        has_recent_read(check, granule))
        return false;
    if (is_past(check, second, mine)) second = is_past(check, last, mine) ? 0 : last;
    if (second) records->second_write[granule] = second;
    records->write[granule] = mine | (second != 0);
    return true;
}

// It also stores the value, so that the next lane compares with this one's.
SIM_INLINE void check_lane_write(const RaceCheck *check, unsigned lane, uint64_t mine) {
    Machine *machine = check->machine;
    const MemoryRequest *request = &machine->request;
    const MemoryView *view = check->view;
    unsigned shift = view->records.shift;
    uint64_t start = request->offsets[lane], updated = 0;
    bool is_usual_atomic = record_role(mine) == ROLE_ATOMIC && !request->result_used &&
                           request->bytes == 1u << shift && !view->records.extra;
    if (is_usual_atomic && pass_among_atomics(check, start >> shift, mine)) return;
    char *data = view->data + start;
    Write write = {mine, .value = request->values + lane * request->bytes};
    uint64_t last = view->records.write[start >> shift];
    write.was_written = !view->written || bits_get(view->written, start) ||
                        (last && !((last ^ mine) & check->leftover));
    if (request->access == SIM_STORE) {
        write.same = write.was_written && memcmp(data, write.value, request->bytes) == 0;
        if (machine->follows_inputs) write.inputs = inputs_of_store(machine, lane);
    } else {
        write.value = (const char *)&updated;
        if (has_recent_read(check, start >> shift)) {
            memcpy(&updated, data, request->bytes);
            updated = request->combine(updated, request->b[lane], request->c[lane]);
        }
    }
    const char *value = write.value;
    for (unsigned byte = 0; byte < request->bytes; byte += 1u << shift) {
        write.offset = start + byte;
        write.granule = write.offset >> shift;
        write.value = value + byte;
        check_write(check, write);
    }
    if (request->access == SIM_STORE) memcpy(data, value, request->bytes);
}

// ---- A warp's request ----

// Whether a store of lanes side by side leaves any granule as it was.
SIM_INLINE bool changes_nothing(const RaceCheck *check, uint32_t lanes, uint64_t count) {
    const MemoryRequest *request = &check->machine->request;
    const char *old = check->view->data + request->offsets[first_lane(lanes)];
    const char *now = request->values + first_lane(lanes) * request->bytes;
    uint32_t same = check->view->records.shift != WORD_SHIFT;
    for (uint64_t i = 0, words = same ? 0 : count; i < words; i++)
        same |= !memcmp(old + 4 * i, now + 4 * i, 4);
    return same;
}

// The usual case, lanes side by side with nothing to report, is checked as vectors. There are
// `count` granules, and 1 << `spread` of them to a lane.
SIM_INLINE bool pass_side_by_side(const RaceCheck *shared, uint32_t lanes, uint64_t count,
                                  unsigned spread) {
    const RaceCheck check = *shared;
    const MemoryRequest *request = &check.machine->request;
    const Records *records = &check.view->records;
    uint64_t granule = request->offsets[first_lane(lanes)] >> records->shift;
    uint64_t *restrict writes = records->write + granule, *restrict reads = records->read + granule;
    uint64_t *restrict seconds = records->second_read + granule;
    uint64_t first = check.stamp + ((uint64_t)first_lane(lanes) << THREAD_SHIFT);
    uint64_t writes_past = 1, reads_past = 1, flags = 0;
#define MINE (first + (i >> spread << THREAD_SHIFT))
    for (uint64_t i = 0; i < count; i++) {
        writes_past &= is_past(&check, writes[i], MINE) & ~writes[i];
        reads_past &= is_past(&check, reads[i], MINE);
        flags |= reads[i];
    }
    if (!writes_past) return false;
    if (flags & RECORD_MORE && reads_past)
        for (uint64_t i = 0; i < count; i++)
            reads_past &= is_past(&check, seconds[i], MINE) | (~reads[i] & RECORD_MORE);
    if (request->access == SIM_STORE &&
        (!reads_past || (flags && changes_nothing(&check, lanes, count))))
        return false;
    if (reads_past) {
        uint64_t *restrict to = request->access == SIM_STORE ? writes : reads;
        for (uint64_t i = 0; i < count; i++) to[i] = MINE;
        return true;
    }
    if (check.machine->block->signalling || check.keeps_all) return false;
    // As note_read does. Where the first read is past, the second takes its place if it is not.
    for (uint64_t i = 0; i < count; i++) {
        uint64_t read = reads[i], second = seconds[i];
        uint64_t next = read & RECORD_MORE & ~is_past(&check, second, MINE) ? second : MINE;
        reads[i] = (is_past(&check, read, MINE) ? next : read) | RECORD_MORE;
        seconds[i] = MINE;
    }
#undef MINE
    return true;
}

// Of neighbouring lanes that read one address, the first and the last say all that can be kept.
SIM_INLINE uint32_t telling_readers(const MemoryRequest *request, uint32_t lanes) {
    if (request->shape->uniform) return (lanes & -lanes) | 1u << last_lane(lanes);
    uint32_t repeats = 0;
    for (unsigned i = 1; i < SIM_LANES; i++)
        repeats |= request->offsets[i] == request->offsets[i - 1] ? lane_bits[i] : 0;
    return lanes & ~(repeats & repeats >> 1 & lanes << 1 & lanes >> 1);
}

// Of lanes that store to one address: the first two, the last, and the first with another value.
SIM_INLINE uint32_t telling_writers(const MemoryRequest *request, uint32_t lanes) {
    if (request->access != SIM_STORE || !request->shape->uniform) return lanes;
    const char *first = request->values + first_lane(lanes) * request->bytes;
    uint32_t others = lanes & (lanes - 1);
    uint32_t telling = (lanes & -lanes) | (others & -others) | 1u << last_lane(lanes);
    FOR_EACH_ACTIVE (lane, others) {
        if (memcmp(request->values + lane * request->bytes, first, request->bytes) != 0)
            return telling | 1u << lane;
    }
    return telling;
}

SIM_INLINE bool is_bare(const Machine *machine) {
    const Note *note = machine_note(machine);
    const MemoryRequest *request = &machine->request;
    if (request->access != SIM_LOAD)
        return request->access == SIM_STORE && note->source == SOURCE_NO_DATA;
    return request->role == ROLE_VOLATILE ? note->purposes & PURPOSE_TEST
                                          : note->purposes == PURPOSE_TEST;
}

// Whether vectors would do all that the request's check has to.
SIM_INLINE bool is_usual(const Machine *machine, const MemoryView *view) {
    const MemoryRequest *request = &machine->request;
    if (!request->shape->linear || trial_moves_reads(machine->job) || view->read_by_cache)
        return false;
    if (request->role != ROLE_PLAIN && request->role != ROLE_VOLATILE) return false;
    return request->access == SIM_LOAD || !(machine->follows_inputs || machine->kept_readers);
}

SIM_WIDE(check_lanes, (Machine * machine, MemoryView *view, uint32_t lanes),
         (machine, view, lanes)) {
    MemoryRequest *request = &machine->request;
    const Block *block = machine->block;
    Warp *warp = machine->warp;
    unsigned shift = view->records.shift, granule_bytes = 1u << shift;
    if (request->bytes < granule_bytes) watch_need_records(machine, view);
    if (block->out_of_clocks) return;
    uint64_t place = machine_place(machine);
    RaceCheck check = {machine,
                       view,
                       .block_start = (uint64_t)block_tag(block) << BLOCK_SHIFT,
                       .passed = (uint64_t)block->barrier_clock << CLOCK_SHIFT,
                       .synced = (uint64_t)MAX(block->barrier_clock, warp->synced) << CLOCK_SHIFT,
                       .leftover = view->watch ? 0 : ~(uint64_t)0 << BLOCK_SHIFT,
                       .keeps_all =
                           machine->keeps_readers && machine->kept_readers < MOST_KEPT_READERS};
    check.stamp = check.block_start | (uint64_t)warp->clock << CLOCK_SHIFT |
                  (uint64_t)machine_thread(machine, 0) << THREAD_SHIFT |
                  (place < MOST_PLACES ? place : 0) << PLACE_SHIFT |
                  (is_bare(machine) ? RECORD_BARE : 0) | request->role << ROLE_SHIFT;
    warp->stamped = true;
    view->read_by_cache |= request->role == ROLE_CACHED;
    if (is_usual(machine, view)) {
        unsigned spread = first_lane(request->bytes) - shift;
        if (lanes == SIM_ALL_LANES && !spread
                ? pass_side_by_side(&check, lanes, SIM_LANES, 0)
                : pass_side_by_side(&check, lanes, lane_count(lanes) << spread, spread))
            return;
    }
    bool all_tell = check.keeps_all || warp->signals;
    if (request->access != SIM_LOAD) {
        if (machine->job->trial && machine->job->trial->kind == TRIAL_WRITES_FIRST) return;
        FOR_EACH_ACTIVE (lane, all_tell ? lanes : telling_writers(request, lanes))
            check_lane_write(&check, lane, check.stamp + ((uint64_t)lane << THREAD_SHIFT));
        return;
    }
    if (trial_moves_reads(machine->job)) {
        move_reads(&check, lanes);
        return;
    }
    FOR_EACH_ACTIVE (lane, all_tell ? lanes : telling_readers(request, lanes)) {
        uint64_t mine = check.stamp + ((uint64_t)lane << THREAD_SHIFT);
        for (unsigned byte = 0; byte < request->bytes; byte += granule_bytes)
            check_read(&check, mine, request->offsets[lane] + byte);
    }
}

void race_check(Machine *machine, MemoryView *view, uint32_t lanes) {
    check_lanes[machine->width](machine, view, lanes);
}
