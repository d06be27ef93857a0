#include "worker/measure/tracer.h"

#include "config.h"

static __thread __attribute__((tls_model("initial-exec"))) uint64_t thread_tag;

void tracer_tag(uint64_t tag) {
    thread_tag = tag;
}

#if WW_HAVE_CUPTI

#include <cupti.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define FUNCTIONS(X)                                                                               \
    X(cuptiSubscribe)                                                                              \
    X(cuptiEnableDomain)                                                                           \
    X(cuptiActivityRegisterCallbacks)                                                              \
    X(cuptiActivityEnable)                                                                         \
    X(cuptiActivityFlushAll)                                                                       \
    X(cuptiActivityGetNextRecord)                                                                  \
    X(cuptiActivityGetNumDroppedRecords)                                                           \
    X(cuptiGetTimestamp)                                                                           \
    X(cuptiGetVersion)                                                                             \
    X(cuptiGetResultString)                                                                        \
    X(cuptiFinalize)

// CUPTI asks for a buffer in the middle of a traced call, and clears it there, so a large one would
// hold that call up for milliseconds.
enum { BUFFER_BYTES = 32 * 1024 };
// CUPTI numbers the calls in order, and each record carries its call's number, even for the kernels
// of a library or a graph. The records come back long before the ring of tags has gone round.
enum { RING_TAGS = 1 << 22 };

static struct {
#define DECLARE(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
    FUNCTIONS(DECLARE)
    uint64_t *tags; // The ring. It is NULL until the library has been loaded.
    bool attached, lost_records;
    char refusal[96];  // Empty unless attaching has failed.
    int64_t offset_ns; // From CUPTI's clock to the monotonic one.
    TracerSink *sink;
    void *data;
} tracer;

static void CUPTIAPI note_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                               const void *data) {
    (void)unused, (void)domain, (void)id;
    tracer.tags[((const CUpti_CallbackData *)data)->correlationId % RING_TAGS] = thread_tag;
}

static void hand_over(uint32_t call, bool is_kernel, uint64_t start, uint64_t end) {
    TracedWork work = {tracer.tags[call % RING_TAGS], is_kernel, (int64_t)start + tracer.offset_ns,
                       (int64_t)end + tracer.offset_ns};
    if (work.tag && start && end >= start) tracer.sink(&work, tracer.data);
}

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    *buffer = malloc(BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

// Later versions of these records only add to their ends.
static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used) {
    (void)context, (void)stream, (void)size;
    CUpti_Activity *record = NULL;
    while (tracer.cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) {
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
            const CUpti_ActivityKernel9 *kernel = (const void *)record;
            hand_over(kernel->correlationId, true, kernel->start, kernel->end);
        } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
            const CUpti_ActivityMemcpy5 *copy = (const void *)record;
            hand_over(copy->correlationId, false, copy->start, copy->end);
        } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
            const CUpti_ActivityMemset4 *fill = (const void *)record;
            hand_over(fill->correlationId, false, fill->start, fill->end);
        }
    }
    free(buffer);
}

bool tracer_is_installed(void) {
    if (tracer.tags) return true;
    char name[32];
    snprintf(name, sizeof name, "libcupti.so.%d", CUDA_VERSION / 1000);
    void *library = getenv("WARPWATCH_NO_CUPTI") ? NULL : dlopen(name, RTLD_NOW);
    if (!library) return false;
    bool whole = true;
#define FETCH(name) whole &= (*(void **)&tracer.name = dlsym(library, #name)) != NULL;
    FUNCTIONS(FETCH)
    if (whole) tracer.tags = calloc(RING_TAGS, sizeof *tracer.tags);
    return tracer.tags != NULL;
}

static bool succeeded(CUptiResult result) {
    if (result == CUPTI_SUCCESS) return true;
    const char *name = "an unknown error";
    tracer.cuptiGetResultString(result, &name);
    snprintf(tracer.refusal, sizeof tracer.refusal, "CUPTI is taken or refused (%s)", name);
    return false;
}

static bool attach(void) {
    CUpti_SubscriberHandle subscriber = NULL;
    tracer.attached = succeeded(tracer.cuptiSubscribe(&subscriber, note_call, NULL));
    return tracer.attached &&
           succeeded(tracer.cuptiEnableDomain(true, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API)) &&
           succeeded(tracer.cuptiEnableDomain(true, subscriber, CUPTI_CB_DOMAIN_DRIVER_API)) &&
           succeeded(tracer.cuptiActivityRegisterCallbacks(lend_buffer, take_buffer)) &&
           succeeded(tracer.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)) &&
           succeeded(tracer.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY)) &&
           succeeded(tracer.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMSET));
}

static bool match_clocks(void) {
    uint64_t cupti_ns = 0;
    struct timespec now;
    if (!succeeded(tracer.cuptiGetTimestamp(&cupti_ns))) return false;
    clock_gettime(CLOCK_MONOTONIC, &now);
    tracer.offset_ns = now.tv_sec * INT64_C(1000000000) + now.tv_nsec - (int64_t)cupti_ns;
    return true;
}

// Before CUDA 12.6, CUPTI is known to crash if it is detached and then traces a graph.
static bool takes_graphs(void) {
    enum { VERSION_OF_12_6 = 24 };
    uint32_t version = 0;
    return tracer.cuptiGetVersion(&version) == CUPTI_SUCCESS && version >= VERSION_OF_12_6;
}

const char *tracer_start(TracerSink *sink, void *data, bool has_graphs) {
    if (!tracer_is_installed()) return "CUPTI was not found";
    if (has_graphs && !takes_graphs()) return "CUPTI cannot trace graphs safely before CUDA 12.6";
    if (*tracer.refusal) return tracer.refusal;
    tracer.sink = sink;
    tracer.data = data;
    tracer.lost_records = false;
    if ((tracer.attached || attach()) && match_clocks()) return NULL;
    tracer_detach();
    return tracer.refusal;
}

bool tracer_flush(void) {
    if (!tracer.attached) return false;
    size_t dropped = 0;
    bool flushed = tracer.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) == CUPTI_SUCCESS;
    bool counted = tracer.cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped) == CUPTI_SUCCESS;
    tracer.lost_records |= !flushed || !counted || dropped > 0;
    return !tracer.lost_records;
}

void tracer_detach(void) {
    if (tracer.attached) succeeded(tracer.cuptiFinalize());
    tracer.attached = false;
}

#else

bool tracer_is_installed(void) {
    return false;
}

const char *tracer_start(TracerSink *sink, void *data, bool has_graphs) {
    (void)sink, (void)data, (void)has_graphs;
    return "this build has no CUPTI";
}

bool tracer_flush(void) {
    return false;
}

void tracer_detach(void) {}

#endif
