#include "preload/standin/core/submit.h"

typedef struct {
    uint64_t id;
    Graph *graph;
    const Stream *origin;
    GHashTable *tips; // From each of its streams to the Nodes that the next work would wait for.
    enum cudaStreamCaptureMode mode;
    GThread *thread;
    bool spoilt;
} StreamCapture;

static GSList *captures;
static _Thread_local enum cudaStreamCaptureMode thread_mode = cudaStreamCaptureModeGlobal;

static StreamCapture *capture_of(const Stream *stream) {
    for (const GSList *item = captures; item; item = item->next) {
        StreamCapture *capture = item->data;
        if (g_hash_table_contains(capture->tips, stream)) return capture;
    }
    return NULL;
}

static bool holds_blocking_stream(const StreamCapture *capture) {
    GHashTableIter streams;
    void *stream = NULL;
    g_hash_table_iter_init(&streams, capture->tips);
    while (g_hash_table_iter_next(&streams, &stream, NULL)) {
        if (stream_is_blocking(stream)) return true;
    }
    return false;
}

static bool forbids_unsafe_calls(const StreamCapture *capture) {
    if (thread_mode == cudaStreamCaptureModeRelaxed) return false;
    if (capture->thread == g_thread_self()) return capture->mode != cudaStreamCaptureModeRelaxed;
    return capture->mode == cudaStreamCaptureModeGlobal && thread_mode == capture->mode;
}

// Spoils each capture that `minds`, or all for NULL, and returns whether there was one.
static bool spoil(bool (*minds)(const StreamCapture *)) {
    bool any = false;
    for (const GSList *item = captures; item; item = item->next) {
        StreamCapture *capture = item->data;
        if (!minds || minds(capture)) any = capture->spoilt = true;
    }
    return any;
}

cudaError_t submit_stream(cudaStream_t handle, Stream **stream) {
    *stream = stream_find(handle);
    if (!*stream) return cudaErrorInvalidResourceHandle;
    return REQUIRE(*stream != stream_legacy() || !spoil(holds_blocking_stream),
                   cudaErrorStreamCaptureImplicit);
}

cudaError_t submit(cudaStream_t handle, Work *work) {
    g_autoptr(Work) owned = work;
    Stream *stream = NULL;
    cudaError_t status = submit_stream(handle, &stream);
    if (status) return status;
    StreamCapture *capture = capture_of(stream);
    if (!capture) {
        queue_push(stream, g_steal_pointer(&owned));
        return cudaSuccess;
    }
    if (capture->spoilt) return cudaErrorStreamCaptureInvalidated;
    GPtrArray *tips = g_hash_table_lookup(capture->tips, stream);
    Node *node =
        graph_add(capture->graph, g_steal_pointer(&owned), NULL, (Node **)tips->pdata, tips->len);
    g_ptr_array_set_size(tips, 0);
    g_ptr_array_add(tips, node);
    return cudaSuccess;
}

cudaError_t submit_transfer(cudaStream_t handle, Work *work, Transfer transfer) {
    g_autoptr(Work) owned = work;
    Stream *stream = NULL;
    TransferWait wait = transfer_wait(transfer);
    cudaError_t status = submit_stream(handle, &stream);
    if (!status && !transfer.async && wait == TRANSFER_WAITS_TO_END)
        status = capture_refuse(stream);
    if (status) return status;
    if (capture_of(stream)) return submit(handle, g_steal_pointer(&owned));
    return queue_wait_transfer(queue_push(stream, g_steal_pointer(&owned)), wait);
}

cudaError_t submit_wait(cudaStream_t handle) {
    Stream *stream = NULL;
    return submit_stream(handle, &stream) ?: capture_refuse(stream) ?: queue_wait_stream(stream);
}

cudaError_t submit_wait_all(void) {
    return spoil(NULL) ? cudaErrorStreamCaptureUnsupported : queue_wait_all();
}

cudaError_t capture_refuse(const Stream *stream) {
    StreamCapture *capture = capture_of(stream);
    if (capture) capture->spoilt = true;
    return REQUIRE(!capture, cudaErrorStreamCaptureUnsupported);
}

cudaError_t capture_refuse_unsafe(void) {
    return REQUIRE(!spoil(forbids_unsafe_calls), cudaErrorStreamCaptureUnsupported);
}

enum cudaStreamCaptureMode capture_exchange_mode(enum cudaStreamCaptureMode mode) {
    enum cudaStreamCaptureMode old = thread_mode;
    thread_mode = mode;
    return old;
}

cudaError_t capture_begin(Stream *stream, enum cudaStreamCaptureMode mode) {
    static uint64_t ids;
    if (stream == stream_legacy()) return cudaErrorStreamCaptureUnsupported;
    if (capture_of(stream)) return cudaErrorIllegalState;
    StreamCapture *capture = g_new(StreamCapture, 1);
    GHashTable *tips = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    *capture = (StreamCapture){++ids, graph_new(), stream, tips, mode, g_thread_self()};
    g_hash_table_insert(tips, stream, g_ptr_array_new());
    captures = g_slist_prepend(captures, capture);
    return cudaSuccess;
}

// Whether the first stream waits, however indirectly, for all the work of the others.
static bool is_joined(const StreamCapture *capture) {
    g_autoptr(GHashTable) awaited = g_hash_table_new(NULL, NULL);
    const GPtrArray *tips = g_hash_table_lookup(capture->tips, capture->origin);
    for (guint i = 0; i < tips->len; i++) g_hash_table_add(awaited, tips->pdata[i]);
    for (guint i = capture->graph->nodes->len; i-- > 0;) {
        const Node *node = capture->graph->nodes->pdata[i];
        if (!g_hash_table_contains(awaited, node)) return false;
        for (guint k = 0; k < node->after->len; k++)
            g_hash_table_add(awaited, node->after->pdata[k]);
    }
    return true;
}

cudaError_t capture_end(Stream *stream, Graph **graph) {
    StreamCapture *capture = capture_of(stream);
    if (!capture) return cudaErrorIllegalState;
    if (capture->origin != stream) return cudaErrorStreamCaptureUnmatched;
    cudaError_t status = REQUIRE(!capture->spoilt, cudaErrorStreamCaptureInvalidated)
                             ?: REQUIRE(is_joined(capture), cudaErrorStreamCaptureUnjoined);
    if (graph) *graph = status ? NULL : capture->graph;
    if (status || !graph) graph_free(capture->graph);
    captures = g_slist_remove(captures, capture);
    g_hash_table_unref(capture->tips);
    g_free(capture);
    return status;
}

enum cudaStreamCaptureStatus capture_status(const Stream *stream) {
    const StreamCapture *capture = capture_of(stream);
    if (!capture) return cudaStreamCaptureStatusNone;
    return capture->spoilt ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
}

void capture_point_set(CapturePoint *point, const Stream *stream) {
    const StreamCapture *capture = capture_of(stream);
    g_clear_pointer(&point->tips, g_ptr_array_unref);
    point->capture = capture ? capture->id : 0;
    if (capture)
        point->tips = g_ptr_array_copy(g_hash_table_lookup(capture->tips, stream), NULL, NULL);
}

static StreamCapture *capture_at(const CapturePoint *point) {
    for (const GSList *item = captures; item; item = item->next) {
        StreamCapture *capture = item->data;
        if (capture->id == point->capture) return capture;
    }
    return NULL;
}

bool capture_point_is_live(const CapturePoint *point) {
    return capture_at(point) != NULL;
}

cudaError_t capture_join(Stream *stream, const CapturePoint *point) {
    StreamCapture *capture = capture_at(point), *own = capture_of(stream);
    if (!capture) return cudaErrorInvalidValue;
    if (stream == stream_legacy() || (own && own != capture)) {
        capture->spoilt = true;
        return own ? cudaErrorStreamCaptureMerge : cudaErrorStreamCaptureImplicit;
    }
    if (!own) g_hash_table_insert(capture->tips, stream, g_ptr_array_new());
    GPtrArray *tips = g_hash_table_lookup(capture->tips, stream);
    for (guint i = 0; i < point->tips->len; i++) {
        if (!g_ptr_array_find(tips, point->tips->pdata[i], NULL))
            g_ptr_array_add(tips, point->tips->pdata[i]);
    }
    return cudaSuccess;
}
