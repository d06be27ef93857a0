// Makes the kept calls again, in the order and between the stopwatches that a plan gives.
#include "preload/shim/shim.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <unistd.h>

typedef struct {
    __typeof__(cudaEventRecord) *record;
    __typeof__(cudaDeviceSynchronize) *wait;
    cudaEvent_t events[LOG_ORDERS];
    void *filler; // Twice the size of L2; writing it pushes everything else out.
    size_t filler_bytes;
} Replayer;

static cudaError_t fill(Replayer *replayer, size_t most_bytes) {
    if (!replayer->filler) {
        int device = 0, cache_bytes = 0;
        RUNTIME(cudaGetDevice)(&device);
        RUNTIME(cudaDeviceGetAttribute)(&cache_bytes, cudaDevAttrL2CacheSize, device);
        replayer->filler_bytes = 2 * (size_t)cache_bytes;
        cudaError_t error = RUNTIME(cudaMalloc)(&replayer->filler, replayer->filler_bytes);
        if (error) return error;
    }
    size_t bytes = most_bytes < replayer->filler_bytes ? most_bytes : replayer->filler_bytes;
    return RUNTIME(cudaMemset)(replayer->filler, 0, bytes);
}

static cudaError_t carry_out(Replayer *replayer, const LogReplay *replay, uint32_t index) {
    const KeptCall *call = NULL;
    switch (replay->orders[index].kind) {
    case ORDER_MARK:
        return replay->events ? replayer->record(replayer->events[index], 0) : cudaSuccess;
    case ORDER_WAIT: return replayer->wait();
    case ORDER_FLUSH: return fill(replayer, SIZE_MAX);
    case ORDER_CALL: call = keep_find(replay->orders[index].call); break;
    }
    return call ? (cudaError_t)intercept_forward(call->function, &call->arguments)
                : cudaErrorInvalidValue;
}

static cudaError_t make_events(Replayer *replayer, const LogReplay *replay) {
    cudaError_t error = cudaSuccess;
    for (uint32_t i = 0; i < replay->order_count && !error; i++) {
        if (replay->orders[i].kind == ORDER_MARK && !replayer->events[i])
            error = RUNTIME(cudaEventCreate)(&replayer->events[i]);
    }
    return error;
}

static cudaError_t read_events(const Replayer *replayer, LogReplay *replay) {
    __typeof__(cudaEventElapsedTime) *elapsed = RUNTIME(cudaEventElapsedTime);
    cudaEvent_t last = NULL;
    cudaError_t error = cudaSuccess;
    int64_t total_ns = 0;
    // Each is measured from the one before, since a float of a long time would lose microseconds.
    for (uint32_t i = 0; i < replay->order_count && !error; i++) {
        float ms = 0;
        if (replay->orders[i].kind != ORDER_MARK) continue;
        if (last) error = elapsed(&ms, last, replayer->events[i]);
        total_ns += (int64_t)((double)ms * 1e6);
        replay->orders[i].event_ns = total_ns;
        last = replayer->events[i];
    }
    return error;
}

static cudaError_t play(Replayer *replayer, LogReplay *replay) {
    cudaError_t error = (cudaError_t)keep_pin(replay->pinned);
    if (!error && replay->events) error = make_events(replayer, replay);
    // CUPTI gets a new buffer during the first work after a flush, so that work is none of the
    // plan's.
    trace_blame(LOG_NONE, LOG_NONE);
    if (!error && replay->traced) error = fill(replayer, 1);
    if (!error && replay->traced) error = replayer->wait();
    int64_t now_ns = record_now_ns();
    for (uint32_t i = 0; i < replay->order_count && !error; i++) {
        replay->orders[i].start_ns = now_ns;
        if (replay->traced) trace_blame(LOG_NONE, (int32_t)i);
        error = carry_out(replayer, replay, i);
        replay->orders[i].end_ns = now_ns = record_now_ns();
    }
    if (!error) error = replayer->wait();
    replay->drained_ns = record_now_ns();
    return !error && replay->events ? read_events(replayer, replay) : error;
}

void replay_serve(void) {
    static Replayer replayer;
    LogReplay *replay = &shim_log->replay;
    replayer.record = RUNTIME(cudaEventRecord);
    replayer.wait = RUNTIME(cudaDeviceSynchronize);
    tracer_detach();
    for (char sign = 0;
         write(LOG_REPLAY_FD, &sign, 1) == 1 && read(LOG_REPLAY_FD, &sign, 1) == 1;) {
        if (replay->traced) {
            trace_start(replay->has_graphs);
        } else {
            tracer_detach();
        }
        shim_log->work_count = 0;
        replay->error = (int32_t)play(&replayer, replay);
        if (replay->traced) shim_log->traced = tracer_flush();
    }
}
