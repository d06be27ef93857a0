// Streams and the work in them. Work runs only when something waits for it, as late as CUDA's rules
// allow, so a program that counts on a GPU being quick goes wrong here every time. The rules
// themselves are those of model/stream_order.h.
#pragma once

#include "preload/standin/core/graph.h"
#include "survey/launch.h"

typedef struct CUstream_st {
    unsigned flags;
    int priority;
    StreamId id;
    Serial polled; // The last work that it was found not to have finished.
} Stream;

Stream *stream_new(unsigned flags, int priority);
// What is queued still runs, but the handle is no longer good.
void stream_retire(Stream *stream);
// The stream that a handle means in this call, or NULL if it means none.
Stream *stream_find(cudaStream_t handle);
Stream *stream_legacy(void);
// Whether it and the legacy default stream wait for each other.
bool stream_is_blocking(const Stream *stream);

// Takes the reference to the work.
Serial queue_push(const Stream *stream, Work *work);
void queue_push_graph(const Stream *stream, Runnable *runnable);
// Makes the rest of the stream wait for an event.
void queue_follow(const Stream *stream, Serial event);

// The program's waits. Each runs what it must, and returns the context's error.
cudaError_t queue_wait(Serial work);
cudaError_t queue_wait_transfer(Serial work, TransferWait wait);
cudaError_t queue_wait_stream(const Stream *stream);
cudaError_t queue_wait_all(void);
// These answer "not ready" once for the same work, and wait the next time, so that a loop ends.
cudaError_t queue_poll(Serial work, Serial *polled);
cudaError_t queue_poll_stream(Stream *stream);

// These run work early for the stand-in's own sake, which does not count as a wait.
cudaError_t queue_run(Serial work);
cudaError_t queue_run_all(void);
// Only if nothing is ahead of it.
void queue_run_if_first(Serial work);

// The work that is running, or all zeros.
QueuedAt queue_running(void);

// Runs what the program left behind, for its counts and hazards, without touching the host.
void queue_finish(void);
bool queue_is_finishing(void);
