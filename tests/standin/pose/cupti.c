// CUPTI's activity records, for the work that the stand-in runs.
#include "config.h"
#include "pose.h"

#if WW_HAVE_CUPTI

#include <cupti.h>
#include <string.h>

typedef union {
    CUpti_Activity any;
    CUpti_ActivityKernel9 kernel;
    CUpti_ActivityMemcpy5 copy;
    CUpti_ActivityMemset4 fill;
} Record;

// CUPTI's clock starts elsewhere than the host's.
#define EPOCH_NS INT64_C(1700000000000000000)

static struct {
    CUpti_BuffersCallbackRequestFunc request;
    CUpti_BuffersCallbackCompleteFunc complete;
    bool enabled[CUPTI_ACTIVITY_KIND_COUNT];
    uint8_t *buffer;
    size_t bytes, used;
    CUpti_CallbackFunc on_call;
} state;

static bool is_like(const char *behaviour) {
    return g_strcmp0(g_getenv("POSE_CUPTI"), behaviour) == 0;
}

CUptiResult cuptiActivityFlushAll(G_GNUC_UNUSED uint32_t flag) {
    if (state.buffer)
        state.complete(NULL, 0, g_steal_pointer(&state.buffer), state.bytes, state.used);
    state.used = 0;
    return CUPTI_SUCCESS;
}

static void add(const Record *record) {
    if (!state.request || !state.enabled[record->any.kind] || is_like("silent")) return;
    if (state.used + sizeof *record > state.bytes) cuptiActivityFlushAll(0);
    if (!state.buffer) state.request(&state.buffer, &state.bytes, &(size_t){0});
    memcpy(state.buffer + state.used, record, sizeof *record);
    state.used += sizeof *record;
}

void pose_trace_call(int64_t call) {
    CUpti_CallbackData data = {.correlationId = (uint32_t)call};
    if (state.on_call) state.on_call(NULL, CUPTI_CB_DOMAIN_RUNTIME_API, 0, &data);
}

void pose_trace_work(enum cudaGraphNodeType kind, int64_t call, int64_t start_ns, int64_t end_ns) {
    uint64_t start = is_like("timeless") ? 0 : (uint64_t)(EPOCH_NS + start_ns);
    uint64_t end = is_like("timeless") ? 0 : (uint64_t)(EPOCH_NS + end_ns);
#define SPAN(name)                                                                                 \
    {                                                                                              \
        .kind = CUPTI_ACTIVITY_KIND_##name, .start = start, .end = end,                            \
        .correlationId = (uint32_t)call                                                            \
    }
    if (kind == cudaGraphNodeTypeKernel) add(&(Record){.kernel = SPAN(CONCURRENT_KERNEL)});
    if (kind == cudaGraphNodeTypeMemcpy) add(&(Record){.copy = SPAN(MEMCPY)});
    if (kind == cudaGraphNodeTypeMemset) add(&(Record){.fill = SPAN(MEMSET)});
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted) {
    state.request = funcBufferRequested;
    state.complete = funcBufferCompleted;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    state.enabled[kind] = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record) {
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(Record) : buffer;
    if (next >= buffer + validBufferSizeBytes) return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (CUpti_Activity *)next;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(G_GNUC_UNUSED CUcontext context,
                                              G_GNUC_UNUSED uint32_t streamId, size_t *dropped) {
    *dropped = 0;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(G_GNUC_UNUSED CUpti_SubscriberHandle *subscriber,
                           CUpti_CallbackFunc callback, G_GNUC_UNUSED void *userdata) {
    if (is_like("refused") || state.on_call) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    state.on_call = callback;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(G_GNUC_UNUSED uint32_t enable,
                              G_GNUC_UNUSED CUpti_SubscriberHandle subscriber,
                              G_GNUC_UNUSED CUpti_CallbackDomain domain) {
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *timestamp = (uint64_t)(EPOCH_NS + now.tv_sec * INT64_C(1000000000) + now.tv_nsec);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(G_GNUC_UNUSED CUptiResult result, const char **str) {
    *str = "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetVersion(uint32_t *version) {
    *version = is_like("old") ? 18 : 26;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize(void) {
    state.request = NULL;
    state.on_call = NULL;
    return CUPTI_SUCCESS;
}

#else

void pose_trace_call(G_GNUC_UNUSED int64_t call) {}

void pose_trace_work(G_GNUC_UNUSED enum cudaGraphNodeType kind, G_GNUC_UNUSED int64_t call,
                     G_GNUC_UNUSED int64_t start_ns, G_GNUC_UNUSED int64_t end_ns) {}

#endif
