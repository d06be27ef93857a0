#include "sim/machine/signal.h"

#include "sim/bits.h"
#include "sim/machine/order.h"
#include "sim/machine/reorder.h"

typedef enum { SCOPE_BLOCK, SCOPE_DEVICE, SCOPE_COUNT } MemoryScope;

struct LaneSignals {
    VectorClock *seen;
    VectorClock *unfenced[SCOPE_COUNT]; // Read from a lock, and seen only after a fence.
    // What its last fence of a scope gathered. Its own accesses are kept apart as a clock, since a
    // whole warp's can most often be entered as one.
    VectorClock *released[SCOPE_COUNT];
    uint32_t released_clock[SCOPE_COUNT];
    uint64_t waited_at;     // The address that it last polled.
    uint64_t taken, before; // The word that it has set as one takes a lock, and its old value.
    bool in_lock, used_lock;
};

// What has been left at an address, for one scope.
typedef struct {
    VectorClock *released;
    bool is_lock; // A thread has taken it and given it back.
} Mailbox;

// A block's keys in a vector clock: its threads, then its warps, then the whole.
enum { FIRST_WARP_KEY = THREAD_MASK + 1, WHOLE_BLOCK_KEY = FIRST_WARP_KEY + MOST_WARPS };
enum { KEY_BITS = 11 };

static uint32_t key_of(uint32_t tag, unsigned part) {
    return tag << KEY_BITS | part;
}

static void mailbox_free(void *pointer) {
    Mailbox *mailbox = pointer;
    vector_clock_unref(mailbox->released);
    g_free(mailbox);
}

static Mailbox *find_mailbox(const Machine *machine, MemoryScope scope, uint64_t address) {
    GHashTable *table = scope == SCOPE_BLOCK ? machine->block->mailboxes : machine->mailboxes;
    return table ? g_hash_table_lookup(table, address_key(address)) : NULL;
}

static Mailbox *make_mailbox(Machine *machine, MemoryScope scope, uint64_t address) {
    Mailbox *mailbox = find_mailbox(machine, scope, address);
    if (mailbox) return mailbox;
    GHashTable **table = scope == SCOPE_BLOCK ? &machine->block->mailboxes : &machine->mailboxes;
    if (!*table) *table = g_hash_table_new_full(NULL, NULL, NULL, mailbox_free);
    mailbox = g_new0(Mailbox, 1);
    g_hash_table_insert(*table, address_key(address), mailbox);
    return mailbox;
}

static LaneSignals *signals_of(Block *block, Warp *warp) {
    if (!warp->signals) warp->signals = g_new0(LaneSignals, SIM_LANES);
    block->signalling = true;
    return warp->signals;
}

static void lane_clear(LaneSignals *lane) {
    vector_clock_unref(lane->seen);
    for (MemoryScope scope = 0; scope < SCOPE_COUNT; scope++) {
        vector_clock_unref(lane->unfenced[scope]);
        vector_clock_unref(lane->released[scope]);
    }
}

void signal_clear_block(const LaunchJob *job, Block *block) {
    for (unsigned i = 0; block->signalling && i < job->warp_count; i++) {
        Warp *warp = &block->warps[i];
        for (unsigned lane = 0; warp->signals && lane < SIM_LANES; lane++)
            lane_clear(&warp->signals[lane]);
        g_clear_pointer(&warp->signals, g_free);
    }
    g_clear_pointer(&block->mailboxes, g_hash_table_unref);
    block->signalling = block->has_news = block->listened = false;
}

// ---- Fences ----

// What barriers have put before every lane of the current warp.
static VectorClock *known_by_barriers(const Machine *machine) {
    const Block *block = machine->block;
    const Warp *warp = machine->warp;
    uint32_t tag = block_tag(block);
    VectorClock *known = NULL;
    vector_clock_raise(&known, key_of(tag, WHOLE_BLOCK_KEY), block->barrier_clock);
    for (unsigned i = 0; i < machine->job->warp_count; i++) {
        uint32_t clock = MAX(warp->knows_warp[i], i == warp->index ? warp->synced : 0);
        if (clock > block->barrier_clock)
            vector_clock_raise(&known, key_of(tag, FIRST_WARP_KEY + i), clock);
    }
    return known;
}

static void add_known_lanes(const Machine *machine, unsigned lane, VectorClock **known) {
    const Warp *warp = machine->warp;
    uint32_t first = key_of(block_tag(machine->block), machine_thread(machine, 0));
    for (unsigned i = 0; warp->knows_lane && i < SIM_LANES; i++) {
        if (warp->knows_lane[lane][i] > MAX(warp->synced, machine->block->barrier_clock))
            vector_clock_raise(known, first + i, warp->knows_lane[lane][i]);
    }
}

static void gather_release(Machine *machine, MemoryScope widest) {
    LaneSignals *lanes = machine->warp->signals;
    uint32_t clock = order_tick(machine->block, machine->warp);
    g_autoptr(VectorClock) common = known_by_barriers(machine);
    g_autoptr(VectorClock) gathered = NULL;
    const LaneSignals *last = NULL;
    FOR_EACH_ACTIVE (i, machine->lanes.mask) {
        LaneSignals *lane = &lanes[i];
        if (!last || last->seen != lane->seen || machine->warp->knows_lane) {
            vector_clock_assign(&gathered, common);
            vector_clock_join(&gathered, lane->seen);
            add_known_lanes(machine, i, &gathered);
        }
        last = lane;
        for (MemoryScope scope = 0; scope <= widest; scope++) {
            vector_clock_assign(&lane->released[scope], gathered);
            lane->released_clock[scope] = clock > machine->block->barrier_clock ? clock : 0;
        }
    }
    machine->warp->fenced = true;
}

void signal_fence(Machine *machine, unsigned modifiers) {
    if (!machine->hazards) return;
    MemoryScope widest = modifiers & SIGNAL_BLOCK_ONLY ? SCOPE_BLOCK : SCOPE_DEVICE;
    LaneSignals *lanes = signals_of(machine->block, machine->warp);
    machine->block->has_news = true;
    FOR_EACH_ACTIVE (i, modifiers & SIGNAL_ACQUIRES ? machine->lanes.mask : 0) {
        for (MemoryScope scope = 0; scope <= widest; scope++) {
            vector_clock_join(&lanes[i].seen, lanes[i].unfenced[scope]);
            vector_clock_assign(&lanes[i].unfenced[scope], NULL);
        }
    }
    if (modifiers & SIGNAL_RELEASES) gather_release(machine, widest);
}

static void add_released(const Block *block, const Warp *warp, uint32_t lanes, MemoryScope scope,
                         VectorClock **to) {
    const LaneSignals *all = warp->signals;
    if (!all) return;
    uint32_t tag = block_tag(block), clock = all[0].released_clock[scope];
    bool as_one = lanes == warp->all;
    const VectorClock *last = NULL;
    FOR_EACH_ACTIVE (i, lanes) {
        as_one &= all[i].released_clock[scope] == clock;
        if (all[i].released[scope] != last) vector_clock_join(to, all[i].released[scope]);
        last = all[i].released[scope];
    }
    if (as_one) vector_clock_raise(to, key_of(tag, FIRST_WARP_KEY + warp->index), clock);
    FOR_EACH_ACTIVE (i, as_one ? 0 : lanes) {
        uint32_t key = key_of(tag, warp->index * SIM_LANES + i);
        vector_clock_raise(to, key, all[i].released_clock[scope]);
    }
}

// ---- Threads that wait for each other ----

static bool knows_the_same(const LaneSignals *a, const LaneSignals *b) {
    return memcmp(a, b, offsetof(LaneSignals, waited_at)) == 0;
}

static void pool(const Block *block, const Warp *warp, uint32_t lanes, LaneSignals *all) {
    FOR_EACH_ACTIVE (i, warp->signals ? lanes : 0) {
        if (lanes << 1 >> i & 1 && knows_the_same(&warp->signals[i], &warp->signals[i - 1]))
            continue;
        vector_clock_join(&all->seen, warp->signals[i].seen);
        for (MemoryScope scope = 0; scope < SCOPE_COUNT; scope++)
            vector_clock_join(&all->unfenced[scope], warp->signals[i].unfenced[scope]);
    }
    for (MemoryScope scope = 0; scope < SCOPE_COUNT; scope++)
        add_released(block, warp, lanes, scope, &all->released[scope]);
}

static void hand_out(Block *block, Warp *warp, uint32_t lanes, const LaneSignals *all) {
    LaneSignals *own = signals_of(block, warp);
    FOR_EACH_ACTIVE (i, lanes) {
        if (knows_the_same(&own[i], all)) continue;
        vector_clock_assign(&own[i].seen, all->seen);
        for (MemoryScope scope = 0; scope < SCOPE_COUNT; scope++) {
            vector_clock_assign(&own[i].unfenced[scope], all->unfenced[scope]);
            vector_clock_assign(&own[i].released[scope], all->released[scope]);
            own[i].released_clock[scope] = 0;
        }
    }
}

void signal_share_in_warp(Machine *machine, uint32_t lanes) {
    LaneSignals all = {0};
    if (!machine->block->has_news) return;
    pool(machine->block, machine->warp, lanes, &all);
    hand_out(machine->block, machine->warp, lanes, &all);
    lane_clear(&all);
}

void signal_share_in_block(Machine *machine, uint32_t from_warps, uint32_t to_warps) {
    Block *block = machine->block;
    LaneSignals all = {0};
    FOR_EACH_ACTIVE (i, from_warps) pool(block, &block->warps[i], block->warps[i].all, &all);
    FOR_EACH_ACTIVE (i, to_warps) hand_out(block, &block->warps[i], block->warps[i].all, &all);
    lane_clear(&all);
}

void signal_pass_seen(Machine *machine, uint32_t lanes) {
    LaneSignals *own = machine->warp->signals;
    g_autoptr(VectorClock) seen = NULL;
    if (!own || !machine->block->has_news) return;
    FOR_EACH_ACTIVE (i, lanes) vector_clock_join(&seen, own[i].seen);
    FOR_EACH_ACTIVE (i, lanes) vector_clock_assign(&own[i].seen, seen);
}

// ---- Accesses ----

// Volatile data is a signal, as against data that threads share by luck, where a library handles
// it, a loop waits on it, or a fence has come before it. Inside a lock it is data like any other.
static AccessRole volatile_role(const Machine *machine, const LaneSignals *lane) {
    bool loads = machine->request.access == SIM_LOAD;
    const Note *note = machine_note(machine);
    bool waits = loads && machine->segment->quiet && note->purposes & PURPOSE_TEST;
    if (!note->place || waits) return ROLE_SIGNAL;
    if (lane && lane->in_lock) return ROLE_PLAIN;
    return !loads && machine->warp->fenced ? ROLE_FLAG : ROLE_VOLATILE;
}

void signal_begin(Machine *machine) {
    MemoryRequest *request = &machine->request;
    if (!request->mask) return;
    const Trial *trial = machine->job->trial;
    if (trial && trial->fenced && request->strength != PLAIN) {
        request->modifiers |= SIGNAL_ACQUIRES;
        if (request->access != SIM_LOAD) signal_fence(machine, SIGNAL_RELEASES);
    } else if (request->modifiers & SIGNAL_RELEASES) {
        signal_fence(machine, request->modifiers & ~(unsigned)SIGNAL_ACQUIRES);
    }
    unsigned first = first_lane(request->mask);
    uint64_t address = request->at[first];
    const LaneSignals *lane = machine->warp->signals ? &machine->warp->signals[first] : NULL;
    bool resets = request->access == SIM_STORE && lane &&
                  (address == lane->taken || address == lane->waited_at);
    if (request->modifiers & SIGNAL_BLOCK_ONLY && !window_of(address)) {
        request->role = ROLE_BLOCK_ATOMIC;
    } else if (request->access == SIM_ATOMIC) {
        request->role = ROLE_ATOMIC;
    } else if (resets || request->strength == STRONG) {
        // A lock's holder clears it, or a thread clears the flag that it has waited for.
        request->role = ROLE_SIGNAL;
        request->strength = STRONG;
    } else if (request->strength == VOLATILE) {
        request->role = volatile_role(machine, lane);
    }
}

static MemoryScope scope_of_memory(const MemoryView *view) {
    return view->watch ? SCOPE_DEVICE : SCOPE_BLOCK;
}

static MemoryScope scope_of_access(const MemoryRequest *request, const MemoryView *view) {
    return request->modifiers & SIGNAL_BLOCK_ONLY ? SCOPE_BLOCK : scope_of_memory(view);
}

// An atomic adds to what is at its address, and a store replaces it.
static void release(Machine *machine, const MemoryView *view, uint32_t lanes, uint64_t address) {
    const MemoryRequest *request = &machine->request;
    for (MemoryScope scope = 0; scope <= scope_of_access(request, view); scope++) {
        g_autoptr(VectorClock) released = NULL;
        add_released(machine->block, machine->warp, lanes, scope, &released);
        Mailbox *mailbox = released ? make_mailbox(machine, scope, address)
                                    : find_mailbox(machine, scope, address);
        if (!mailbox) continue;
        if (request->access == SIM_STORE)
            vector_clock_assign(&mailbox->released, released);
        else
            vector_clock_join(&mailbox->released, released);
    }
}

static bool is_lock(const Machine *machine, const MemoryView *view, uint64_t address) {
    const Mailbox *mailbox = find_mailbox(machine, scope_of_memory(view), address);
    return mailbox && mailbox->is_lock;
}

static void learn(Machine *machine, uint32_t lanes, VectorClock *news, MemoryScope scope,
                  bool at_once) {
    LaneSignals *own = signals_of(machine->block, machine->warp);
    // Neighbouring lanes mostly know the same, and are then joined once.
    g_autoptr(VectorClock) before = NULL;
    VectorClock *after = NULL;
    FOR_EACH_ACTIVE (i, lanes) {
        VectorClock **known = at_once ? &own[i].seen : &own[i].unfenced[scope];
        if (after && *known == before) {
            vector_clock_assign(known, after);
            continue;
        }
        vector_clock_assign(&before, *known);
        vector_clock_join(known, news);
        after = *known;
    }
    machine->block->has_news = true;
}

static void acquire(Machine *machine, const MemoryView *view, uint32_t lanes, uint64_t address) {
    unsigned modifiers = machine->request.modifiers;
    // A block that polls the grid's barrier learns only of what came before that barrier, though
    // quicker blocks may by now have reached the next.
    if (address == machine->job->grid_barrier) {
        if (machine->before_grid_barrier)
            learn(machine, lanes, machine->before_grid_barrier, SCOPE_DEVICE, true);
        return;
    }
    bool swaps = modifiers & (SIGNAL_EXCHANGES | SIGNAL_COMPARES);
    bool is_relaxed = machine->request.access == SIM_LOAD && machine->request.strength == STRONG;
    bool needs_fence = is_relaxed || (swaps && is_lock(machine, view, address));
    bool at_once = modifiers & SIGNAL_ACQUIRES || !needs_fence;
    for (MemoryScope scope = 0; scope <= scope_of_access(&machine->request, view); scope++) {
        const Mailbox *mailbox = find_mailbox(machine, scope, address);
        if (mailbox && mailbox->released) learn(machine, lanes, mailbox->released, scope, at_once);
    }
}

static uint64_t old_value(const MemoryRequest *request, unsigned lane) {
    uint64_t value = 0;
    memcpy(&value, request->values + lane * request->bytes, MIN(request->bytes, sizeof value));
    return value;
}

static uint64_t new_value(const MemoryRequest *request, unsigned lane) {
    uint64_t old = old_value(request, lane);
    if (request->access == SIM_STORE) return old;
    return request->combine(old, request->b[lane], request->c[lane]) & bits_low(8 * request->bytes);
}

// A lock is a word that a swap changes from 0 or -1, and that the same thread then changes back.
static void follow_lock(Machine *machine, const MemoryView *view, unsigned index) {
    const MemoryRequest *request = &machine->request;
    uint64_t address = request->at[index], old = old_value(request, index);
    LaneSignals *lane = machine->warp->signals ? &machine->warp->signals[index] : NULL;
    if (lane && lane->taken == address) {
        if (new_value(request, index) == lane->before)
            make_mailbox(machine, scope_of_memory(view), address)->is_lock = true;
        lane->taken = 0;
        lane->in_lock = false;
        return;
    }
    bool swaps = request->modifiers & (SIGNAL_EXCHANGES | SIGNAL_COMPARES) && request->result_used;
    if (!swaps || (lane && lane->in_lock)) return;
    bool was_free = old == 0 || old == bits_low(8 * request->bytes);
    if (!was_free || new_value(request, index) == old) return;
    lane = &signals_of(machine->block, machine->warp)[index];
    lane->taken = address;
    lane->before = old;
    lane->in_lock = is_lock(machine, view, address);
    lane->used_lock |= lane->in_lock;
    machine->passed_lock |= lane->in_lock;
}

// The last block to arrive at the grid's barrier flips its top bit.
static void follow_grid_barrier(Machine *machine, unsigned lane) {
    const MemoryRequest *request = &machine->request;
    if (!((old_value(request, lane) ^ new_value(request, lane)) >> 31)) return;
    const Mailbox *mailbox = find_mailbox(machine, SCOPE_DEVICE, request->at[lane]);
    if (mailbox) vector_clock_assign(&machine->before_grid_barrier, mailbox->released);
}

// Those of `lanes` that have written. An atomic that changes nothing is most often a poll.
static uint32_t writers_among(const MemoryRequest *request, uint32_t lanes) {
    if (request->access == SIM_LOAD) return 0;
    bool polls = request->role == ROLE_SIGNAL || request->modifiers & SIGNAL_COMPARES;
    if (request->access == SIM_STORE || !polls || request->modifiers & SIGNAL_RELEASES)
        return lanes;
    FOR_EACH_ACTIVE (i, lanes)
        if (new_value(request, i) == old_value(request, i)) lanes &= ~(1u << i);
    return lanes;
}

void signal_finish(Machine *machine, const MemoryView *view, uint32_t lanes) {
    const MemoryRequest *request = &machine->request;
    bool reads = request->access != SIM_STORE && request->result_used;
    bool swaps = request->modifiers & (SIGNAL_EXCHANGES | SIGNAL_COMPARES);
    if (request->role == ROLE_PLAIN) return;
    if (reads && request->role == ROLE_SIGNAL && !swaps) {
        LaneSignals *own = signals_of(machine->block, machine->warp);
        FOR_EACH_ACTIVE (i, lanes) own[i].waited_at = request->at[i];
    }
    machine->block->listened |= reads;
    bool has_mail = machine->mailboxes || machine->block->mailboxes;
    if (!machine->warp->signals && !(reads && swaps) && !has_mail) return;
    uint32_t writers = writers_among(request, lanes);
    FOR_EACH_ACTIVE (i, writers) follow_lock(machine, view, i);
    if (!has_mail && !machine->warp->signals) return;
    while (lanes) {
        uint64_t address = request->at[first_lane(lanes)];
        LANES_WHERE(here, i, request->at[i] == address);
        here &= lanes;
        if (here & writers) release(machine, view, here & writers, address);
        if (address == machine->job->grid_barrier && request->access == SIM_ATOMIC)
            follow_grid_barrier(machine, first_lane(here));
        if (reads) acquire(machine, view, here, address);
        lanes &= ~here;
    }
}

bool signal_has_shown(const Machine *machine, uint64_t record, unsigned lane) {
    const VectorClock *seen = machine->warp->signals[lane].seen;
    uint32_t tag = record_block(record), clock = record_clock(record);
    unsigned thread = record_thread(record);
    return clock < vector_clock_get(seen, key_of(tag, WHOLE_BLOCK_KEY)) ||
           clock < vector_clock_get(seen, key_of(tag, FIRST_WARP_KEY + thread / SIM_LANES)) ||
           clock < vector_clock_get(seen, key_of(tag, thread));
}

RaceCause signal_blame(const Machine *machine, unsigned lane) {
    const LaneSignals *own = machine->warp->signals;
    if (own && own[lane].used_lock) return RACE_AT_LOCK;
    return machine->block->listened ? RACE_AFTER_SIGNAL : RACE_CAUSE_UNKNOWN;
}
