#include "worker/program/between.h"

#include "model/calls/find_loops.h"
#include "worker/program/memory.h"
#include "worker/program/pairs.h"

#include <math.h>

// The driver hands allocations up to this size out of a block that it already has.
enum { SMALL_ALLOCATION_BYTES = 1024 * 1024 };
enum { NOTABLE_NS = 20000 }; // Calls that take less in all get no bar.

// What is true of all the calls from one site.
typedef struct {
    int group; // An unrolled loop has several sites for one line, and they share this.
    int logged;
    double busy_ms; // The mean, or NaN.
    bool by_library;
} SiteFacts;

typedef struct {
    const History *history;
    SiteFacts *sites;
    bool *is_timed; // For each call.
    bool has_managed, has_pinned, has_streams;
    int small_allocations; // That are live.
} CallReader;

static int group_of(GHashTable *groups, const Site *site) {
    GString *key = g_string_new(site->name);
    for (guint i = 0; i < site->path->len; i++) {
        Place place = g_array_index(site->path, Place, i);
        g_string_append_printf(key, " %s:%d", place.file, place.line);
    }
    void *group = GUINT_TO_POINTER(g_hash_table_size(groups)); // NOLINT(performance-no-int-to-ptr)
    if (g_hash_table_contains(groups, key->str)) group = g_hash_table_lookup(groups, key->str);
    g_hash_table_insert(groups, g_string_free(key, false), group);
    return GPOINTER_TO_INT(group);
}

static double mean_busy_ms(const History *traced, const Site *site) {
    for (int i = 0; traced && i < traced->site_count; i++) {
        const LogSite *log = &traced->sites[i].log;
        if (log->count && log->kernel == site->log.kernel && site_equals(&traced->sites[i], site))
            return (double)log->busy_ns / 1e6 / (double)log->count;
    }
    return NAN;
}

static bool names_cuda_call(const Sources *sources, Place place) {
    g_autofree char *text = phrase_text(sources_statement(sources, place));
    return g_regex_match_simple("\\bcuda[A-Z]", text, G_REGEX_RAW, 0);
}

static SiteFacts *learn_sites(const History *plain, const History *traced, const Sources *sources) {
    g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    SiteFacts *all = g_new0(SiteFacts, (gsize)plain->site_count + 1);
    bool has_thrust = sources_mention(sources, "thrust");
    for (int i = 0; i <= plain->site_count; i++) {
        const Site *site = &plain->sites[i];
        all[i].group = group_of(groups, site);
        all[i].busy_ms = mean_busy_ms(traced, site);
        all[i].by_library = has_thrust && !names_cuda_call(sources, site->place);
    }
    FOR_EACH_CALL(call, plain) all[call->site - plain->sites].logged++;
    return all;
}

static bool *find_timed(const History *history, const Sources *sources) {
    g_autoptr(GArray) pairs = pairs_find(history, sources);
    g_autofree int *opened = g_new0(int, (gsize)history->call_count + 1);
    for (guint i = 0; i < pairs->len; i++) {
        const Pair *pair = &g_array_index(pairs, Pair, i);
        opened[pair->start - history->calls + 1]++;
        opened[pair->stop - history->calls]--;
    }
    bool *is_timed = g_new0(bool, (gsize)history->call_count + 1);
    for (int i = 0, running = 0; i < history->call_count; i++) {
        running += opened[i];
        is_timed[i] = running > 0;
    }
    return is_timed;
}

// An allocation in a stream comes from a pool, and costs no more than any other call.
static OpKind kind_of(const Call *call) {
    if (call->log.error) return OP_CALL;
    if (call->works) return call->op;
    if (call->log.capturing) return OP_CALL;
    switch (call->kind) {
    case CALL_CLOCK:
    case CALL_ELAPSED: return OP_CLOCK;
    case CALL_RECORD: return OP_EVENT;
    case CALL_WAIT: return OP_WAIT;
    case CALL_ALLOCATE:
    case CALL_PIN:
    case CALL_MANAGE: return call_takes(call, 'q') ? OP_CALL : OP_ALLOCATE;
    case CALL_FREE:
    case CALL_UNPIN: return call_takes(call, 'q') || call->target == NOWHERE ? OP_CALL : OP_FREE;
    default: return OP_CALL;
    }
}

// The host may read managed memory at any time, and pinned memory that work is given. Only a
// launch's own arguments are known, and a graph may hold any copy.
static bool needs_wait(const CallReader *reader, const Call *call, bool pinned) {
    if (!call->works) return false;
    if (reader->has_managed || pinned || call->kind == CALL_OPAQUE) return true;
    if (call->kind == CALL_GRAPH) return reader->has_pinned;
    if (call->site->kernel && call->site->kernel->prints) return true;
    for (guint i = 0; i < call->site->log.word_count; i++) {
        const ProgramAllocation *given =
            history_allocation(reader->history, call->site->word_allocations[i]);
        if (given && given->kind == CALL_PIN) return true;
    }
    return false;
}

static void describe_allocation(CallReader *reader, const Call *call, HostCall *host) {
    const ProgramAllocation *allocation = history_allocation(reader->history, call->target);
    if (!allocation) return;
    host->bytes = allocation->bytes;
    host->pinned = allocation->kind == CALL_PIN;
    if (host->kind == OP_ALLOCATE) host->freed_by = allocation->freed_by;
    if (host->pinned || allocation->bytes > SMALL_ALLOCATION_BYTES) return;
    reader->small_allocations -= host->kind == OP_FREE;
    host->has_neighbour = reader->small_allocations > 0;
    reader->small_allocations += host->kind == OP_ALLOCATE;
}

static void describe_transfer(const History *history, const Call *call, HostCall *host) {
    Transfer transfer = memory_transfer_of(history, call);
    bool goes_out = call->op == OP_COPY_OUT;
    host->bytes = call->log.bytes;
    host->async = transfer.async;
    host->pinned = transfer.to == MEMORY_PINNED || transfer.from == MEMORY_PINNED;
    host->host_address = goes_out ? call->log.target : call->log.source;
    host->device_address = goes_out ? call->log.source : call->log.target;
    host->blocks = transfer_wait(transfer) != TRANSFER_RETURNS_AT_ONCE;
}

static double product(const guint32 *extents) {
    return (double)extents[0] * extents[1] * extents[2];
}

static HostCall host_call_of(CallReader *reader, const Call *call) {
    const History *history = reader->history;
    const SiteFacts *site = &reader->sites[call->site - history->sites];
    int index = (int)(call - history->calls);
    HostCall host = {
        .kind = kind_of(call),
        .site = site->group,
        .name = call->site->name,
        .file = call->site->place.file,
        .line = call->site->place.line,
        .weight = fmax((double)call->site->log.count / site->logged, 1),
        .stream = call->lane,
        .non_blocking = call->non_blocking,
        .blocks = call_is_wait(call) || call->waited_by == index,
        .is_timed = reader->is_timed[index],
        .by_library = site->by_library,
        .freed_by = -1,
        .blocks_launched = product(call->log.grid),
        .block_threads = product(call->log.block),
        .start_ms = (double)(call->log.start_ns - history->start_ns) / 1e6,
        .end_ms = (double)(call->log.end_ns - history->start_ns) / 1e6,
        .busy_ms = call->works ? site->busy_ms : 0,
    };
    host.blocks |= host.kind == OP_FREE;
    if (host.kind == OP_ALLOCATE || host.kind == OP_FREE) describe_allocation(reader, call, &host);
    if (op_traits(host.kind)->buffers && call->works) describe_transfer(history, call, &host);
    host.needs_wait = needs_wait(reader, call, host.pinned);
    return host;
}

// The log has the arguments of a site's first launch alone, and not how far they reach.
static void add_arguments(HostCalls *calls, const Site *site) {
    for (guint i = 0; i < site->log.word_count; i++) {
        int param = site->log.word_params[i];
        bool is_constant = site->kernel && param < site->kernel->signature.count &&
                           site->kernel->signature.params[param].constant;
        if (site->word_allocations[i] != NOWHERE)
            host_calls_add_range(calls, (DeviceRange){site->log.words[i], 1, !is_constant});
    }
}

static void add_ranges(HostCalls *calls, const History *history, const Call *call) {
    const LogCall *log = &call->log;
    if (call->to_device || call->kind == CALL_MEMSET)
        host_calls_add_range(calls, (DeviceRange){log->target, log->bytes, true});
    if (call->from_device) host_calls_add_range(calls, (DeviceRange){log->source, log->bytes});
    if (call->site->first_call == call - history->calls) add_arguments(calls, call->site);
}

static void learn_habits(CallReader *reader, const Sources *sources) {
    int first_lane = NOWHERE;
    reader->has_managed = sources_mention(sources, "__managed__");
    FOR_EACH_CALL(call, reader->history) {
        bool maps = call->site->log.function == FUNCTION_cudaHostGetDevicePointer;
        reader->has_managed |= call->kind == CALL_MANAGE || maps;
        reader->has_pinned |= call->kind == CALL_PIN;
        if (call->works && first_lane == NOWHERE) first_lane = call->lane;
        reader->has_streams |= call->works && call->lane != first_lane;
    }
}

// Several threads' calls have no one order.
static bool has_one_thread(const History *history) {
    int thread = NOWHERE;
    FOR_EACH_CALL(call, history) {
        if (call->works && thread != NOWHERE && call->log.thread != thread) return false;
        if (call->works) thread = call->log.thread;
    }
    return true;
}

// ---- The bars ----

// A query stands for a wait, and a wait is in the bar of the work that it follows.
static bool lies_between(const Call *call, const HostCall *host) {
    bool waits = call->kind == CALL_WAIT || call->kind == CALL_QUERY;
    return !call->works && !waits && !call->starts_up && host->kind != OP_CLOCK;
}

static gint64 *part_for(TimeBetween *between, const HostCall *host) {
    bool allocates = host->kind == OP_ALLOCATE || host->kind == OP_FREE;
    return allocates ? &between->allocation_ns : &between->other_ns;
}

// Outside its stopwatches, what a program does once, or before and after all its work, is set-up.
static CallCosts add_up(const CallReader *reader, const HostCalls *calls) {
    const History *history = reader->history;
    int first_work = history->call_count, last_work = NOWHERE;
    for (int i = 0; i < history->call_count; i++) {
        if (history->calls[i].works) first_work = MIN(first_work, i);
        if (history->calls[i].works) last_work = i;
    }
    CallCosts costs = {0};
    for (int i = 0; i < history->call_count && last_work != NOWHERE; i++) {
        const Call *call = &history->calls[i];
        const HostCall *host = host_call(calls, i);
        bool recurs = call->site->log.count > 1 && i > first_work && i < last_work;
        if (!lies_between(call, host) || !(host->is_timed || recurs)) continue;
        double whole_ns = host->weight * (double)call_ns(call);
        *part_for(&costs.as_written, host) += (gint64)whole_ns;
        bool orders = call->kind == CALL_ORDER || call->kind == CALL_RECORD;
        if (orders && reader->has_streams) continue; // A replay makes these again.
        double own_ns = host->blocks ? 1e6 * host->weight * host->own_ms : whole_ns;
        *part_for(&costs.beside_replay, host) += (gint64)own_ns;
    }
    return costs;
}

CallCosts between_explain(Capture *capture, const History *plain, const History *traced,
                          const Sources *sources) {
    g_autofree SiteFacts *sites = learn_sites(plain, traced, sources);
    g_autofree bool *is_timed = find_timed(plain, sources);
    g_autoptr(HostCalls) calls = host_calls_new();
    CallReader reader = {plain, sites, is_timed};
    learn_habits(&reader, sources);
    FOR_EACH_CALL(call, plain) {
        host_calls_add(calls, host_call_of(&reader, call));
        if (call->works) add_ranges(calls, plain, call);
    }
    g_array_set_size(capture->loops, 0);
    if (has_one_thread(plain)) call_loops_find(capture->loops, calls);
    return add_up(&reader, calls);
}

static gint64 if_notable(gint64 ns) {
    return ns >= NOTABLE_NS ? ns : 0;
}

void between_add_bars(Times *times, TimeBetween between) {
    if (if_notable(between.allocation_ns))
        times_add(times, COLUMN_STOPWATCH, WATCH_ALLOCATION, between.allocation_ns);
    if (if_notable(between.other_ns))
        times_add(times, COLUMN_STOPWATCH, WATCH_OTHER_CALLS, between.other_ns);
}

void between_lengthen_route(Times *times, TimeBetween between) {
    GArray *route = times->samples_ns[COLUMN_STOPWATCH][WATCH_TOTAL];
    if (!route || !route->len) return;
    g_array_index(route, gint64, route->len - 1) +=
        if_notable(between.allocation_ns) + if_notable(between.other_ns);
}
