// Events. They read the host's clock as the simulator reaches them, which is no GPU's time.
#include "preload/standin/core/submit.h"

// One recording of an event. It is queued as work, and outlasts a later recording.
typedef struct {
    Work work;
    int64_t time_ns;
} Stamp;

typedef struct CUevent_st {
    unsigned flags;
    Stamp *stamp; // NULL until it is recorded outside a capture.
    Mark mark;
    uint64_t polled;
    CapturePoint point;
} Event;

static void event_free(void *data) {
    Event *event = data;
    work_unref((Work *)event->stamp);
    capture_point_set(&event->point, NULL);
    g_free(event);
}

static GHashTable *live(void) {
    static GHashTable *events;
    if (!events) events = g_hash_table_new_full(NULL, NULL, event_free, NULL);
    return events;
}

static cudaError_t exists(const Event *event) {
    return REQUIRE(g_hash_table_contains(live(), event), cudaErrorInvalidResourceHandle);
}

static cudaError_t is_outside_capture(const Event *event) {
    return exists(event) ?: REQUIRE(!event->point.capture, cudaErrorCapturedEvent);
}

static cudaError_t create(cudaEvent_t *handle, unsigned flags) {
    if (!handle || flags >= 8) return cudaErrorInvalidValue;
    *handle = g_memdup2(&(Event){flags}, sizeof(Event));
    g_hash_table_add(live(), *handle);
    return cudaSuccess;
}

static void run_stamp(const Work *work) {
    ((Stamp *)work)->time_ns = context_now_ns();
}

static cudaError_t record(Event *event, cudaStream_t handle) {
    static const WorkKind kind = {cudaGraphNodeTypeEmpty, run_stamp};
    Stream *stream = NULL;
    cudaError_t status = exists(event) ?: submit_stream(handle, &stream);
    if (status) return status;
    capture_point_set(&event->point, stream);
    if (event->point.capture) return cudaSuccess;
    work_unref((Work *)event->stamp);
    event->stamp = work_new(&kind, sizeof(Stamp));
    event->mark = queue_push(stream, work_ref(&event->stamp->work), (Mark){0});
    // An idle GPU takes the time at once, and a program may read it without a wait.
    queue_skip_ahead(event->mark);
    return cudaSuccess;
}

static cudaError_t await(cudaStream_t handle, const Event *event) {
    Stream *stream = NULL;
    cudaError_t status = exists(event) ?: submit_stream(handle, &stream);
    if (status) return status;
    if (event->point.capture) return capture_join(stream, &event->point);
    if (mark_is_passed(event->mark)) return cudaSuccess;
    if (capture_refuse(stream)) return cudaErrorStreamCaptureIsolation;
    queue_push(stream, work_of_nothing(), event->mark);
    return cudaSuccess;
}

static cudaError_t is_timed(const Event *event) {
    return is_outside_capture(event)
               ?: REQUIRE(event->stamp && !(event->flags & cudaEventDisableTiming),
                          cudaErrorInvalidResourceHandle);
}

static cudaError_t elapsed(float *ms, const Event *from, const Event *to) {
    return VALID(ms)
               ?: is_timed(from)
               ?: is_timed(to)
               ?: REQUIRE(mark_is_passed(from->mark) && mark_is_passed(to->mark), cudaErrorNotReady)
               ?: ANSWER(ms, (float)((double)(to->stamp->time_ns - from->stamp->time_ns) / 1e6));
}

CALL(cudaEventCreate, (cudaEvent_t * event), create(event, cudaEventDefault))
CALL(cudaEventCreateWithFlags, (cudaEvent_t * event, unsigned flags), create(event, flags))
CALL(cudaEventDestroy, (cudaEvent_t event),
     REQUIRE(g_hash_table_remove(live(), event), cudaErrorInvalidResourceHandle))
STREAM_CALL(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), record(event, stream))
STREAM_CALL(cudaEventRecordWithFlags, (cudaEvent_t event, cudaStream_t stream, unsigned flags),
            record(event, stream))
STREAM_CALL(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned flags),
            await(stream, event))
CALL(cudaEventSynchronize, (cudaEvent_t event),
     is_outside_capture(event) ?: queue_wait(event->mark))
CALL(cudaEventQuery, (cudaEvent_t event),
     is_outside_capture(event) ?: queue_poll(event->mark, &event->polled))
CALL(cudaEventElapsedTime, (float *ms, cudaEvent_t from, cudaEvent_t to), elapsed(ms, from, to))
