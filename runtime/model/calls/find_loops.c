#include "model/calls/find_loops.h"

#include "model/calls/rounds.h"

#include <math.h>

enum { MOST_OF_A_KIND = 8 };

// With fewer, it is a program's set-up or a few tests, and no habit.
static const int fewest_rounds[LOOP_KIND_COUNT] = {[LOOP_REALLOCATES] = 7,
                                                   [LOOP_KEEPS] = 63,
                                                   [LOOP_TINY_COPIES] = 31,
                                                   [LOOP_WAITS] = 15,
                                                   [LOOP_DEFAULT_STREAM] = 1};

// A trace may hold only the first rounds, and those then stand for the rest.
typedef struct {
    double sum_ms, count;
} MeanTime;

static void mean_add(MeanTime *mean, double ms) {
    if (isnan(ms)) return;
    mean->sum_ms += ms;
    mean->count++;
}

static double mean_times(MeanTime mean, double count) {
    return mean.count > 0 ? mean.sum_ms / mean.count * count : NAN;
}

typedef struct {
    const HostCall *first;
    double count, bytes, blocks;
    MeanTime busy;
} CallTally;

static void tally_add(CallTally *tally, const HostCall *call) {
    if (!tally->first) tally->first = call;
    tally->count++;
    tally->bytes += (double)call->bytes;
    tally->blocks += call->blocks_launched;
    mean_add(&tally->busy, call->busy_ms);
}

static LoopCalls tally_end(const CallTally *tally, double weight) {
    const HostCall *call = tally->first;
    return (LoopCalls){.kind = call->kind,
                       .name = g_strdup(call->name),
                       .stream = call->stream,
                       .async = call->async,
                       .pinned = call->pinned,
                       .has_neighbour = call->has_neighbour,
                       .count = round(weight * tally->count),
                       .bytes = weight * tally->bytes,
                       .blocks = tally->blocks / tally->count,
                       .block_threads = call->block_threads,
                       .busy_ms = mean_times(tally->busy, weight * tally->count)};
}

// Calls, by their site and their stream.
typedef struct {
    GArray *work;       // Of CallTally.
    GHashTable *places; // In `work`, counted from 1.
} WorkTally;

static WorkTally work_begin(void) {
    return (WorkTally){g_array_new(false, true, sizeof(CallTally)), g_hash_table_new(NULL, NULL)};
}

static void work_add(WorkTally *tally, const HostCall *call) {
    // A script may launch several kernels from one line.
    gsize name = call->kind == OP_LAUNCH ? g_str_hash(call->name) : 0;
    gsize where = (gsize)call->site * (LIMIT_STREAMS + 1) + (gsize)call->stream;
    void *key = GSIZE_TO_POINTER(name << 32 | where); // NOLINT(performance-no-int-to-ptr)
    if (!g_hash_table_contains(tally->places, key)) {
        g_array_set_size(tally->work, tally->work->len + 1);
        g_hash_table_insert(tally->places, key, GUINT_TO_POINTER(tally->work->len)); // NOLINT
    }
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(tally->places, key));
    tally_add(&g_array_index(tally->work, CallTally, place - 1), call);
}

static void work_end(WorkTally *tally, double weight, GArray *work) {
    for (guint i = 0; i < tally->work->len; i++) {
        const CallTally *calls = &g_array_index(tally->work, CallTally, i);
        LoopCalls alike = tally_end(calls, weight);
        g_array_append_val(work, alike);
    }
    g_array_unref(tally->work);
    g_hash_table_unref(tally->places);
}

typedef struct {
    const HostCalls *calls;
    WorkTally work;
    CallTally spared;
    MeanTime own, rounds;
    int end; // Rounds may overlap, and the calls before this have been counted.
} LoopTally;

static double own_ms_of(const HostCalls *calls, Round round) {
    const HostCall *call = host_call(calls, round.call);
    // A copy that is only queued may take the GPU longer than it takes the host.
    double own_ms = call->busy_ms > call->own_ms ? call->busy_ms : call->own_ms;
    return round.other < 0 ? own_ms : own_ms + host_call(calls, round.other)->own_ms;
}

// Without the GPU's times, a call's own cannot be told from its wait for the GPU.
static void add_round(LoopTally *tally, Round round) {
    const HostCalls *calls = tally->calls;
    int first = MAX(round.first, tally->end);
    // The first round may hold CUDA's start-up and the loading of kernels, and so is not timed.
    bool is_traced = tally->spared.count > 0;
    tally_add(&tally->spared, host_call(calls, round.call));
    for (int i = first; i < round.end; i++) {
        const HostCall *call = host_call(calls, i);
        if (op_traits(call->kind)->works) work_add(&tally->work, call);
        is_traced &= !isnan(call->busy_ms);
    }
    tally->end = round.end;
    if (!is_traced) return;
    mean_add(&tally->own, own_ms_of(calls, round));
    mean_add(&tally->rounds,
             host_call(calls, round.end - 1)->end_ms - host_call(calls, first)->start_ms);
}

static int other_line_of(const HostCalls *calls, Round round) {
    if (round.other < 0) return 0;
    const HostCall *call = host_call(calls, round.call), *other = host_call(calls, round.other);
    return other->line != call->line && !g_strcmp0(other->file, call->file) ? other->line : 0;
}

static CallLoop gather_loop(const HostCalls *calls, LoopKind kind, const GArray *rounds, int site) {
    LoopTally tally = {calls, work_begin()};
    Round first = {0};
    for (guint i = 0; i < rounds->len; i++) {
        Round round = g_array_index(rounds, Round, i);
        if (host_call(calls, round.call)->site != site) continue;
        if (!tally.spared.first) first = round;
        add_round(&tally, round);
    }
    const HostCall *call = host_call(calls, first.call);
    CallLoop loop = {.kind = kind,
                     .file = g_strdup(call->file),
                     .line = call->line,
                     .other_line = other_line_of(calls, first),
                     .first = first.first,
                     .last = tally.end - 1,
                     .is_timed = call->is_timed,
                     .by_library = call->by_library,
                     .spared = tally_end(&tally.spared, call->weight),
                     .work = loop_work_new()};
    loop.own_ms = mean_times(tally.own, loop.spared.count);
    loop.rounds_ms = mean_times(tally.rounds, loop.spared.count);
    work_end(&tally.work, call->weight, loop.work);
    return loop;
}

static void find_kind(GArray *loops, const HostCalls *calls, LoopKind kind) {
    g_autoptr(GArray) rounds = g_array_new(false, false, sizeof(Round));
    g_autofree int *counts = g_new0(int, (gsize)calls->site_count + 1);
    rounds_find(calls, kind, rounds);
    for (guint i = 0; i < rounds->len; i++) {
        const HostCall *call = host_call(calls, g_array_index(rounds, Round, i).call);
        counts[call->site] += call->line > 0;
    }
    for (int taken = 0; taken < MOST_OF_A_KIND; taken++) {
        int most = 0;
        for (int site = 1; site < calls->site_count; site++) {
            if (counts[site] > counts[most]) most = site;
        }
        if (counts[most] < fewest_rounds[kind]) return;
        CallLoop loop = gather_loop(calls, kind, rounds, most);
        g_array_append_val(loops, loop);
        counts[most] = 0;
    }
}

void call_loops_find(GArray *loops, const HostCalls *calls) {
    for (LoopKind kind = 0; kind < LOOP_KIND_COUNT; kind++) find_kind(loops, calls, kind);
}
