#include "model/calls/rounds.h"

enum {
    TINY_BYTES = 64 * 1024, // Up to here a copy's fixed cost is about as much as its bytes'.
    FLAG_BYTES = 16,
    NEAREST_CALLS = 16, // On each side of a call in the default stream, that are searched.
};

// What is remembered of the calls from one site.
typedef struct {
    int last;          // The latest, or -1.
    int spare;         // Allocations that it has freed, and not yet made again.
    GHashTable *known; // Of sizes, or of addresses.
    bool is_needed;    // None of its calls can be spared.
} SiteMemory;

typedef struct {
    const HostCalls *calls;
    int count;
    SiteMemory *sites;
    GArray *rounds;
} RoundSearch;

static void add_round(const RoundSearch *search, Round round) {
    g_array_append_val(search->rounds, round);
}

static bool works(const HostCall *call) {
    return op_traits(call->kind)->works;
}

// Returns whether it is new.
static bool remember(SiteMemory *site, guint64 value) {
    if (!site->known) site->known = g_hash_table_new(NULL, NULL);
    return g_hash_table_add(site->known, GSIZE_TO_POINTER(value)); // NOLINT
}

// ---- Allocations ----

// A benchmark sets each round up outside its stopwatch, and a sweep needs another size each time.
// Sizes that vary within one stopwatch are no sweep.
static bool is_set_up(const HostCall *call, bool after_reading, bool is_new_size) {
    if (is_new_size) return after_reading || !call->is_timed;
    return after_reading && !call->is_timed;
}

static void find_allocations(const RoundSearch *search, LoopKind kind) {
    g_autofree SiteMemory **owners = g_new0(SiteMemory *, (gsize)search->count + 1);
    int last_reading = -1, last_work = -1;
    for (int i = 0; i < search->count; i++) {
        const HostCall *call = host_call(search->calls, i);
        if (call->kind == OP_CLOCK) last_reading = i;
        if (works(call)) last_work = i;
        if (owners[i]) owners[i]->spare++;
        if (call->kind != OP_ALLOCATE) continue;
        SiteMemory *site = &search->sites[call->site];
        bool is_new_size = remember(site, call->bytes), after_reading = last_reading > site->last;
        bool reuses = site->spare > 0;
        Round round = {i, call->freed_by, site->last, i};
        if (kind == LOOP_KEEPS && !reuses && site->last >= 0 && !after_reading)
            add_round(search, round);
        // With no work in it, a loop is there to time the allocation.
        if (kind == LOOP_REALLOCATES && reuses && last_work > site->last &&
            !is_set_up(call, after_reading, is_new_size))
            add_round(search, round);
        if (call->freed_by > i) owners[call->freed_by] = site;
        site->spare -= reuses;
        site->last = i;
    }
}

// ---- Copies ----

// Across a kernel, only a new piece of the host's data could have gone with the others. One small
// value that comes out may be deciding whether the loop goes on.
static bool could_join(const HostCall *call, const HostCall *previous, bool after_kernel,
                       bool is_new_piece) {
    if (!after_kernel) return is_new_piece || call->device_address != previous->device_address;
    if (call->kind == OP_COPY_DEVICE) return false;
    return is_new_piece && (call->kind == OP_COPY_IN || call->bytes > FLAG_BYTES);
}

static void find_tiny_copies(const RoundSearch *search) {
    int last_reading = -1, last_kernel = -1;
    for (int i = 0; i < search->count; i++) {
        const HostCall *call = host_call(search->calls, i);
        if (call->kind == OP_CLOCK) last_reading = i;
        if (op_traits(call->kind)->launches) last_kernel = i;
        bool copies = op_traits(call->kind)->transfers || call->kind == OP_COPY_DEVICE;
        if (!copies || call->bytes > TINY_BYTES) continue;
        SiteMemory *site = &search->sites[call->site];
        bool is_new_piece = remember(site, call->host_address);
        if (site->last > last_reading && could_join(call, host_call(search->calls, site->last),
                                                    last_kernel > site->last, is_new_piece))
            add_round(search, (Round){i, -1, site->last + 1, i + 1});
        site->last = i;
    }
}

// ---- Waits ----

static bool reads_time(const HostCall *call) {
    return call->kind == OP_CLOCK || call->kind == OP_EVENT || op_traits(call->kind)->marks;
}

// Whether, until the host next waits, it only queues more work in this stream. A wait before a call
// that would itself have waited costs nothing.
static bool only_queues_more(const RoundSearch *search, int wait, int stream) {
    bool queues = false;
    for (int i = wait + 1; i < search->count; i++) {
        const HostCall *call = host_call(search->calls, i);
        if (reads_time(call) || (works(call) && call->stream != stream)) return false;
        if (call->blocks) break;
        queues |= works(call);
    }
    return queues;
}

// The calls since the host last waited.
typedef struct {
    int first;
    int stream; // Of their work, or -1 if there is none.
    bool needs_wait;
} Unwaited;

static void find_waits(const RoundSearch *search) {
    Unwaited queued = {.stream = -1};
    for (int i = 0; i < search->count; i++) {
        const HostCall *call = host_call(search->calls, i);
        if (works(call)) {
            queued.needs_wait |= queued.stream >= 0 && queued.stream != call->stream;
            queued.stream = call->stream;
        }
        queued.needs_wait |= call->needs_wait || call->kind == OP_EVENT;
        if (!call->blocks || (call->stream && call->stream != queued.stream)) continue;
        bool is_spare = call->kind == OP_WAIT && !call->by_library && !queued.needs_wait;
        if (is_spare && queued.stream >= 0 && only_queues_more(search, i, queued.stream))
            add_round(search, (Round){i, -1, queued.first, i + 1});
        queued = (Unwaited){i + 1, -1};
    }
}

// ---- The default stream ----

// Neighbouring calls that are all in the default stream, or all in others that wait for it.
typedef struct {
    int first, last;
    guint64 streams; // A bit for each, and none for the default stream.
} StreamRun;

static bool in_default_stream(const HostCall *call) {
    return !call->stream && (works(call) || call->kind == OP_EVENT);
}

static bool in_blocking_stream(const HostCall *call) {
    return call->stream && works(call) && !call->non_blocking;
}

static bool follows_through(const HostCalls *calls, const HostCall *earlier, StreamRun between,
                            const HostCall *later) {
    if (host_calls_overlap(calls, earlier, later, true)) return true;
    for (int i = between.first; i <= MIN(between.last, between.first + NEAREST_CALLS); i++) {
        const HostCall *link = host_call(calls, i);
        if (host_calls_overlap(calls, earlier, link, true) &&
            host_calls_overlap(calls, link, later, true))
            return true;
    }
    return false;
}

// Whether data goes from one stream to another, with only the default stream to keep them in order.
static bool carries_data(const HostCalls *calls, const StreamRun runs[3]) {
    for (int i = MAX(runs[0].first, runs[0].last - NEAREST_CALLS); i <= runs[0].last; i++) {
        for (int k = runs[2].first; k <= MIN(runs[2].last, runs[2].first + NEAREST_CALLS); k++) {
            const HostCall *earlier = host_call(calls, i), *later = host_call(calls, k);
            if (earlier->stream != later->stream && follows_through(calls, earlier, runs[1], later))
                return true;
        }
    }
    return false;
}

// Streams that all go on after it are being joined on purpose. A call that was left out of its own
// stream has that stream on both sides, and the next job's after it.
static bool parts_streams(const HostCalls *calls, const StreamRun runs[3]) {
    if (!(runs[0].streams & runs[2].streams)) return true;
    bool has_several = runs[2].streams & (runs[2].streams - 1);
    return has_several &&
           host_call(calls, runs[0].last)->stream == host_call(calls, runs[2].first)->stream;
}

static void judge_between(const RoundSearch *search, const StreamRun runs[3]) {
    const HostCalls *calls = search->calls;
    if (!runs[0].streams || !runs[2].streams || !parts_streams(calls, runs)) return;
    const HostCall *call = host_call(calls, runs[1].first);
    SiteMemory *site = &search->sites[call->site];
    // Jobs that share one buffer must take turns.
    site->is_needed |=
        site->last >= 0 && host_calls_overlap(calls, host_call(calls, site->last), call, false);
    site->is_needed |= carries_data(calls, runs);
    site->last = runs[1].first;
    int other = runs[1].last > runs[1].first ? runs[1].last : -1;
    add_round(search, (Round){runs[1].first, other, runs[0].first, runs[2].last + 1});
}

static void find_default_stream(const RoundSearch *search) {
    const StreamRun none = {-1, -1};
    StreamRun runs[3] = {none, none, none}; // The latest three.
    for (int i = 0; i < search->count; i++) {
        const HostCall *call = host_call(search->calls, i);
        bool is_default = in_default_stream(call), is_other = in_blocking_stream(call);
        bool turns = runs[2].first < 0 || is_other != (runs[2].streams != 0);
        if ((is_default || is_other) && turns) {
            judge_between(search, runs);
            runs[0] = runs[1];
            runs[1] = runs[2];
            runs[2] = (StreamRun){i};
        }
        if (is_default || is_other) runs[2].last = i;
        if (is_other) runs[2].streams |= 1ULL << (call->stream - 1) % LIMIT_STREAMS;
        if (!call->blocks || is_default) continue;
        judge_between(search, runs);
        runs[0] = runs[1] = runs[2] = none;
    }
    judge_between(search, runs);
}

static void drop_needed(const RoundSearch *search) {
    guint kept = 0;
    for (guint i = 0; i < search->rounds->len; i++) {
        Round round = g_array_index(search->rounds, Round, i);
        if (!search->sites[host_call(search->calls, round.call)->site].is_needed)
            g_array_index(search->rounds, Round, kept++) = round;
    }
    g_array_set_size(search->rounds, kept);
}

void rounds_find(const HostCalls *calls, LoopKind kind, GArray *rounds) {
    g_autofree SiteMemory *sites = g_new0(SiteMemory, (gsize)calls->site_count + 1);
    for (int i = 0; i < calls->site_count; i++) sites[i].last = -1;
    RoundSearch search = {calls, (int)calls->calls->len, sites, rounds};
    if (kind == LOOP_REALLOCATES || kind == LOOP_KEEPS) find_allocations(&search, kind);
    if (kind == LOOP_TINY_COPIES) find_tiny_copies(&search);
    if (kind == LOOP_WAITS) find_waits(&search);
    if (kind == LOOP_DEFAULT_STREAM) find_default_stream(&search);
    drop_needed(&search);
    for (int i = 0; i < calls->site_count; i++)
        g_clear_pointer(&sites[i].known, g_hash_table_unref);
}
