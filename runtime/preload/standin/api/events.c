// Recording events, waiting for them, and the time between two.
#include "preload/standin/core/event.h"

static cudaError_t exists(const Event *event) {
    return REQUIRE(event_is_live(event), cudaErrorInvalidResourceHandle);
}

// A recording in a capture only makes edges, so there is nothing for the host to ask about.
static cudaError_t is_outside_capture(const Event *event) {
    cudaError_t status = exists(event);
    if (status || !event->point.capture) return status;
    return capture_point_is_live(&event->point) ? cudaErrorCapturedEvent : cudaErrorInvalidValue;
}

// With the flag "external", it is a node of the graph that is being captured.
static cudaError_t submit_external(cudaStream_t handle, Event *event, Work *(*make)(Event *)) {
    return REQUIRE(capture_status(stream_find(handle)), cudaErrorIllegalState)
               ?: submit(handle, make(event));
}

static cudaError_t record(Event *event, cudaStream_t handle, unsigned flags) {
    Stream *stream = NULL;
    cudaError_t status =
        exists(event) ?: VALID(flags <= cudaEventRecordExternal) ?: submit_stream(handle, &stream);
    if (status) return status;
    if (flags) return submit_external(handle, event, event_recording);
    capture_point_set(&event->point, stream);
    // An idle GPU takes the time at once, and a program may read it without a wait.
    if (!event->point.capture) queue_run_if_first(queue_push(stream, event_recording(event)));
    return cudaSuccess;
}

static cudaError_t await(cudaStream_t handle, Event *event, unsigned flags) {
    Stream *stream = NULL;
    cudaError_t status =
        exists(event) ?: VALID(flags <= cudaEventWaitExternal) ?: submit_stream(handle, &stream);
    if (status) return status;
    if (flags) return submit_external(handle, event, event_waiting);
    if (event->point.capture) return capture_join(stream, &event->point);
    if (!event->recorded) return cudaSuccess;
    if (capture_refuse(stream)) return cudaErrorStreamCaptureIsolation;
    queue_follow(stream, event->recorded);
    return cudaSuccess;
}

static cudaError_t is_timed(const Event *event) {
    return is_outside_capture(event)
               ?: REQUIRE(event->recorded && !(event->flags & cudaEventDisableTiming),
                          cudaErrorInvalidResourceHandle);
}

// An answer tells the host that both have passed.
static cudaError_t elapsed(float *ms, const Event *from, const Event *to) {
    return VALID(ms)
               ?: is_timed(from)
               ?: is_timed(to)
               ?: REQUIRE(from->time_ns && to->time_ns, cudaErrorNotReady)
               ?: queue_wait(from->recorded)
               ?: queue_wait(to->recorded)
               ?: ANSWER(ms, (float)((double)(to->time_ns - from->time_ns) / 1e6));
}

CALL(cudaEventCreate, (cudaEvent_t * event), ANSWER(event, event_new(cudaEventDefault)))
CALL(cudaEventCreateWithFlags, (cudaEvent_t * event, unsigned flags),
     VALID(flags < 8) ?: ANSWER(event, event_new(flags)))
CALL(cudaEventDestroy, (cudaEvent_t event), exists(event) ?: DONE(event_retire(event)))
STREAM_CALL(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), record(event, stream, 0))
STREAM_CALL(cudaEventRecordWithFlags, (cudaEvent_t event, cudaStream_t stream, unsigned flags),
            record(event, stream, flags))
STREAM_CALL(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned flags),
            await(stream, event, flags))
CALL(cudaEventSynchronize, (cudaEvent_t event),
     is_outside_capture(event) ?: capture_refuse_unsafe() ?: queue_wait(event->recorded))
CALL(cudaEventQuery, (cudaEvent_t event),
     is_outside_capture(event)
         ?: capture_refuse_unsafe() ?: queue_poll(event->recorded, &event->polled))
CALL(cudaEventElapsedTime, (float *ms, cudaEvent_t from, cudaEvent_t to), elapsed(ms, from, to))
