// Streams, the host's functions in them, and their capture.
#include "preload/standin/core/submit.h"

enum { GREATEST_PRIORITY = -5 };

static cudaError_t create(cudaStream_t *handle, unsigned flags, int priority) {
    return VALID(flags <= cudaStreamNonBlocking)
               ?: ANSWER(handle, stream_new(flags, CLAMP(priority, GREATEST_PRIORITY, 0)));
}

static cudaError_t exists(cudaStream_t handle) {
    return REQUIRE(stream_find(handle), cudaErrorInvalidResourceHandle);
}

static cudaError_t destroy(cudaStream_t handle) {
    if (!handle || stream_find(handle) != handle) return cudaErrorInvalidResourceHandle;
    stream_retire(handle);
    return cudaSuccess;
}

static cudaError_t query(cudaStream_t handle) {
    Stream *stream = NULL;
    return submit_stream(handle, &stream) ?: capture_refuse(stream) ?: queue_poll_stream(stream);
}

CALL(cudaStreamCreate, (cudaStream_t * stream), create(stream, cudaStreamDefault, 0))
CALL(cudaStreamCreateWithFlags, (cudaStream_t * stream, unsigned flags), create(stream, flags, 0))
CALL(cudaStreamCreateWithPriority, (cudaStream_t * stream, unsigned flags, int priority),
     create(stream, flags, priority))
CALL(cudaStreamDestroy, (cudaStream_t stream), destroy(stream))
STREAM_CALL(cudaStreamSynchronize, (cudaStream_t stream), submit_wait(stream))
STREAM_CALL(cudaStreamQuery, (cudaStream_t stream), query(stream))
STREAM_CALL(cudaStreamGetFlags, (cudaStream_t stream, unsigned *flags),
            exists(stream) ?: ANSWER(flags, stream_find(stream)->flags))
STREAM_CALL(cudaStreamGetPriority, (cudaStream_t stream, int *priority),
            exists(stream) ?: ANSWER(priority, stream_find(stream)->priority))
STREAM_CALL(cudaStreamGetId, (cudaStream_t stream, unsigned long long *id),
            exists(stream) ?: ANSWER(id, stream_find(stream)->id + 1ULL))
STREAM_CALL(cudaStreamGetDevice, (cudaStream_t stream, int *device),
            exists(stream) ?: ANSWER(device, 0))
// The attributes are hints for the cache and the scheduler.
STREAM_CALL(cudaStreamSetAttribute,
            (cudaStream_t stream, cudaStreamAttrID which, const cudaStreamAttrValue *value),
            exists(stream) ?: VALID(value))
CALL(cudaDeviceGetStreamPriorityRange, (int *least, int *greatest),
     ANSWER(least ?: &(int){0}, 0) ?: ANSWER(greatest ?: &(int){0}, GREATEST_PRIORITY))

// ---- The host's functions ----

typedef struct {
    cudaStreamCallback_t function;
    cudaStream_t stream;
    void *data;
} Callback;

static void call_back(void *data) {
    g_autofree Callback *callback = data;
    callback->function(callback->stream, cudaSuccess, callback->data);
}

static cudaError_t add_callback(Callback callback) {
    return VALID(callback.function)
               ?: capture_refuse(stream_find(callback.stream))
               ?: submit(callback.stream,
                         work_of_function(call_back, g_memdup2(&callback, sizeof callback)));
}

STREAM_CALL(cudaLaunchHostFunc, (cudaStream_t stream, cudaHostFn_t function, void *data),
            VALID(function) ?: submit(stream, work_of_function(function, data)))
STREAM_CALL(cudaStreamAddCallback,
            (cudaStream_t stream, cudaStreamCallback_t function, void *data, unsigned flags),
            VALID(!flags) ?: add_callback((Callback){function, stream, data}))

// ---- Capture ----

STREAM_CALL(cudaStreamBeginCapture, (cudaStream_t stream, enum cudaStreamCaptureMode mode),
            exists(stream) ?: capture_begin(stream_find(stream), mode))
STREAM_CALL(cudaStreamEndCapture, (cudaStream_t stream, cudaGraph_t *graph),
            exists(stream) ?: capture_end(stream_find(stream), graph))
STREAM_CALL(cudaStreamIsCapturing, (cudaStream_t stream, enum cudaStreamCaptureStatus *status),
            exists(stream) ?: ANSWER(status, capture_status(stream_find(stream))))
CALL(cudaThreadExchangeStreamCaptureMode, (enum cudaStreamCaptureMode * mode),
     ANSWER(mode, capture_exchange_mode(*mode)))
