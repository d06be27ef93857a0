#include "explain/losses.h"

#include "model/calls/prices.h"

#include <math.h>

// With this many threads a multiprocessor is busy enough that a second kernel gains little there.
enum { BUSY_SM_THREADS = 512 };

static double product(Index3 extents) {
    return (double)extents.x * extents.y * extents.z;
}

// The mean of the kernel's launches that have this shape, or else of them all.
static double estimated_launch_ms(const Run *run, const LoopCalls *calls) {
    double sums_ms[2] = {0, 0}, counts[2] = {0, 0};
    for (int i = 0; run->inspection && i < run->inspection->estimate.launch_count; i++) {
        const LaunchEstimate *launch = &run->inspection->estimate.launches[i];
        if (!g_str_equal(launch->kernel, calls->name)) continue;
        bool has_shape = product(launch->grid) == calls->blocks;
        sums_ms[has_shape] +=
            launch->time.is_known ? launch->time.busy_ms * (double)launch->launches : NAN;
        counts[has_shape] += (double)launch->launches;
    }
    bool by_shape = counts[true] > 0;
    return counts[by_shape] > 0 ? sums_ms[by_shape] / counts[by_shape] : NAN;
}

static bool was_on_gpu(const Run *run) {
    return run->source != SOURCE_CPU;
}

static double busy_ms(const Run *run, const LoopCalls *calls) {
    if (was_on_gpu(run) && !isnan(calls->busy_ms)) return calls->busy_ms;
    if (calls->kind == OP_LAUNCH) return calls->count * estimated_launch_ms(run, calls);
    if (calls->kind == OP_LIBRARY) return NAN;
    return price_transfers_busy_ms(run->card, calls);
}

// Were nothing between them, they would go at the pace of the host or of the GPU.
static double work_ms(const Run *run, const CallLoop *loop) {
    double sum_ms = 0;
    for (guint i = 0; i < loop->work->len; i++) {
        const LoopCalls *calls = &g_array_index(loop->work, LoopCalls, i);
        double ms = busy_ms(run, calls);
        sum_ms += isnan(ms) ? NAN : fmax(ms, price_calls_ms(run->card, calls));
    }
    return sum_ms;
}

// ---- The default stream ----

// What can be in use by only one piece of work at a time.
typedef enum { ENGINE_CORES, ENGINE_IN, ENGINE_OUT, ENGINE_COUNT } Engine;

static double share_of_cores(const Run *run, const LoopCalls *calls) {
    if (calls->kind != OP_LAUNCH) return 1;
    double threads = calls->blocks * fmin(calls->block_threads, BUSY_SM_THREADS);
    return fmin(threads / BUSY_SM_THREADS / device_card(&run->device)->sms, 1);
}

// Side by side, the streams take as long as the longest, as the busiest engine, or as the host
// needs for the calls.
static Loss overlap_loss(const Run *run, const CallLoop *loop) {
    double streams_ms[LIMIT_STREAMS + 1] = {0}, engines_ms[ENGINE_COUNT] = {0};
    double in_turn_ms = 0, host_ms = 0;
    Loss loss = {loop, .is_measured = was_on_gpu(run)};
    for (guint i = 0; i < loop->work->len; i++) {
        const LoopCalls *calls = &g_array_index(loop->work, LoopCalls, i);
        double ms = busy_ms(run, calls);
        loss.is_measured &= !isnan(calls->busy_ms);
        in_turn_ms += ms;
        streams_ms[calls->stream] += ms;
        host_ms += calls->count * card_route(run->card, "launch_call_in_a_row_us", 0) / 1e3;
        if (calls->kind == OP_COPY_IN) engines_ms[ENGINE_IN] += ms;
        if (calls->kind == OP_COPY_OUT) engines_ms[ENGINE_OUT] += ms;
        if (!op_traits(calls->kind)->transfers)
            engines_ms[ENGINE_CORES] += ms * share_of_cores(run, calls);
    }
    double longest_ms = 0, streams = 0;
    for (int stream = 1; stream <= LIMIT_STREAMS; stream++) {
        longest_ms = fmax(longest_ms, streams_ms[stream]);
        streams += streams_ms[stream] > 0;
    }
    double cured_ms = fmax(longest_ms + streams_ms[0] / fmax(streams, 1), host_ms);
    for (Engine engine = 0; engine < ENGINE_COUNT; engine++)
        cured_ms = fmax(cured_ms, engines_ms[engine]);
    loss.saves_ms = in_turn_ms > cured_ms ? in_turn_ms - cured_ms : 0;
    loss.rounds_ms = in_turn_ms;
    return loss;
}

// ---- The calls that a cure spares ----

static double priced_ms(const CardProfile *card, const CallLoop *loop) {
    const LoopCalls *spared = &loop->spared;
    if (loop->kind == LOOP_WAITS) return spared->count * price_wait_ms(card);
    if (loop->kind != LOOP_REALLOCATES) return price_calls_ms(card, spared);
    LoopCalls frees = *spared;
    frees.kind = OP_FREE;
    // A free also waits for the GPU.
    return price_calls_ms(card, spared) + price_calls_ms(card, &frees) +
           spared->count * price_wait_ms(card);
}

static Loss spared_loss(const Run *run, const CallLoop *loop) {
    Loss loss = {loop, loop->own_ms, true, loop->rounds_ms};
    if (!was_on_gpu(run) || isnan(loop->own_ms) || isnan(loop->rounds_ms))
        loss = (Loss){loop, priced_ms(run->card, loop), false, work_ms(run, loop)};
    // The bytes must still cross.
    if (loop->kind == LOOP_TINY_COPIES)
        loss.saves_ms = fmax(loss.saves_ms - price_one_transfer_ms(run->card, &loop->spared), 0);
    return loss;
}

// The share of the other's rounds that lie among this loop's.
static double share_within(const CallLoop *other, const CallLoop *loop) {
    double common = (double)MIN(other->last, loop->last) - MAX(other->first, loop->first) + 1;
    return common > 0 ? common / ((double)other->last - other->first + 1) : 0;
}

static void add_neighbours(Loss *loss, const GArray *losses) {
    for (guint i = 0; i < losses->len; i++) {
        const Loss *other = &g_array_index(losses, Loss, i);
        LoopKind kind = other->loop->kind;
        double ms = other->saves_ms * share_within(other->loop, loss->loop);
        if (kind == loss->loop->kind) loss->together_ms += ms;
        // The rounds' work has counted the copies, and a measurement has counted everything.
        bool is_work = kind == LOOP_TINY_COPIES || kind == LOOP_DEFAULT_STREAM;
        if (!is_work && !loss->is_measured) loss->rounds_ms += ms;
    }
}

GArray *losses_of(const Run *run, const GArray *loops) {
    GArray *losses = g_array_new(false, false, sizeof(Loss));
    for (guint i = 0; i < loops->len; i++) {
        const CallLoop *loop = &g_array_index(loops, CallLoop, i);
        bool overlaps = loop->kind == LOOP_DEFAULT_STREAM;
        Loss loss = overlaps ? overlap_loss(run, loop) : spared_loss(run, loop);
        g_array_append_val(losses, loss);
    }
    for (guint i = 0; i < losses->len; i++) add_neighbours(&g_array_index(losses, Loss, i), losses);
    return losses;
}
