// Gives work to a stream, which queues it, or adds it to a graph while the stream is captured.
#pragma once

#include "preload/standin/core/queue.h"

// Takes the reference to the work, also when it fails.
cudaError_t submit(cudaStream_t handle, Work *work);
// The same for a copy or a memset, which then waits unless it went into a graph.
cudaError_t submit_transfer(cudaStream_t handle, Work *work, Transfer transfer);
// Waits for a stream, which must not be captured.
cudaError_t submit_wait(cudaStream_t handle);
// Waits for every stream. None may be captured.
cudaError_t submit_wait_all(void);

// Finds the stream, and refuses the legacy one while it would wait for a captured one.
cudaError_t submit_stream(cudaStream_t handle, Stream **stream);

cudaError_t capture_begin(Stream *stream, enum cudaStreamCaptureMode mode);
cudaError_t capture_end(Stream *stream, Graph **graph);
enum cudaStreamCaptureStatus capture_status(const Stream *stream);
// Spoils the stream's capture, if it has one, and returns the error for a call that cannot be
// captured.
cudaError_t capture_refuse(const Stream *stream);
// The same for a call such as cudaMalloc, which no stream takes, by the modes of the captures.
cudaError_t capture_refuse_unsafe(void);
// Swaps the calling thread's mode.
enum cudaStreamCaptureMode capture_exchange_mode(enum cudaStreamCaptureMode mode);

// Where a captured stream has got to, as an event holds it.
typedef struct {
    uint64_t capture; // 0 for none.
    GPtrArray *tips;  // Of the Nodes that the next work would wait for.
} CapturePoint;

// Replaces the point, which starts as zeros. With a stream that is NULL or not captured, it clears
// it.
void capture_point_set(CapturePoint *point, const Stream *stream);
// Whether the point's capture has not yet ended.
bool capture_point_is_live(const CapturePoint *point);
// Makes the stream wait for the point, and so join its capture.
cudaError_t capture_join(Stream *stream, const CapturePoint *point);
