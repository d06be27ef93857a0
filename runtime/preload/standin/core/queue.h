// Streams and the work in them. Work runs only when something waits for it, as late as CUDA's rules
// allow, so a program that counts on a GPU being quick goes wrong here every time.
#pragma once

#include "preload/standin/core/work.h"

typedef struct CUstream_st {
    unsigned flags;
    int priority;
    uint64_t id;
    GQueue waiting;
    uint64_t last;   // The sequence number of the newest work that it was given.
    uint64_t polled; // `last`, when the program last asked whether it had finished.
} Stream;

// A point in a stream. Streams are never freed, so a mark stays good. All zeros is already passed.
typedef struct {
    Stream *stream;
    uint64_t sequence;
} Mark;

Stream *stream_new(unsigned flags, int priority);
// What is queued still runs, but the handle is no longer good.
void stream_retire(Stream *stream);
// The stream that a handle means in this call, or NULL if it means none.
Stream *stream_find(cudaStream_t handle);
Stream *stream_legacy(void);
// Whether it and the legacy default stream wait for each other.
bool stream_is_blocking(const Stream *stream);

// Takes the reference to the work, which will also wait for `after`.
Mark queue_push(Stream *stream, Work *work, Mark after);
bool mark_is_passed(Mark mark);
// Runs the work at the mark now, if there is nothing that it must wait for.
void queue_skip_ahead(Mark mark);
// Each runs what it must, and returns the context's error.
cudaError_t queue_wait(Mark mark);
cudaError_t queue_wait_stream(Stream *stream);
cudaError_t queue_wait_all(void);
// Answers "not ready" once for each mark, and waits the next time, so that a loop of queries ends.
cudaError_t queue_poll(Mark mark, uint64_t *polled);

// Runs what the program left behind, for its counts and hazards, without touching the host.
void queue_finish(void);
bool queue_is_finishing(void);
