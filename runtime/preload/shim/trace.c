// The device's side of each call, from CUPTI. A callback notes which call each correlation id
// belongs to, which also works for the kernels that a library or a graph launches.
#include "config.h"
#include "preload/shim/shim.h"

#if WW_HAVE_CUPTI

#include <cupti.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define FUNCTIONS(X)                                                                               \
    X(cuptiSubscribe)                                                                              \
    X(cuptiEnableDomain)                                                                           \
    X(cuptiActivityRegisterCallbacks)                                                              \
    X(cuptiActivityEnable)                                                                         \
    X(cuptiActivityFlushAll)                                                                       \
    X(cuptiActivityGetNextRecord)                                                                  \
    X(cuptiActivityGetNumDroppedRecords)                                                           \
    X(cuptiGetTimestamp)                                                                           \
    X(cuptiFinalize)

// Ids are handed out in order, and their records come back long before the ring has gone round.
// CUPTI asks for a buffer in the middle of one of the program's calls, and clears it there, so a
// large one would hold that call up for milliseconds.
enum { BUFFER_BYTES = 32 * 1024, RING = 1 << 22 };

typedef struct {
    int32_t site, call; // Both counted from 1, so that untouched memory means none.
} Blame;

static struct {
#define DECLARE(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
    FUNCTIONS(DECLARE)
    bool attached;
    int64_t offset_ns;
} cupti;

static Blame ring[RING];
static PER_THREAD Blame blamed;

void trace_blame(int32_t site, int32_t call) {
    blamed = (Blame){site + 1, call + 1};
}

static void CUPTIAPI note_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                               const void *data) {
    (void)unused, (void)domain, (void)id;
    ring[((const CUpti_CallbackData *)data)->correlationId % RING] = blamed;
}

static void add_work(uint32_t correlation, uint64_t start, uint64_t end) {
    Blame blame = ring[correlation % RING];
    if (!start || end < start) return;
    if (blame.site) ADD_ATOMICALLY(shim_log->sites[blame.site - 1].busy_ns, (int64_t)(end - start));
    if (blame.site && !blame.call) return; // The call itself was not logged.
    uint32_t index =
        shim_log->work_count < LOG_WORKS ? ADD_ATOMICALLY(shim_log->work_count, 1) : LOG_WORKS;
    shim_log->works_dropped |= index >= LOG_WORKS;
    if (index >= LOG_WORKS) return;
    shim_log->works[index] =
        (LogWork){blame.site - 1, blame.call - 1, (int64_t)start + cupti.offset_ns,
                  (int64_t)end + cupti.offset_ns};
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
    while (shim_log && cupti.cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) {
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
            const CUpti_ActivityKernel9 *kernel = (const void *)record;
            add_work(kernel->correlationId, kernel->start, kernel->end);
        } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
            const CUpti_ActivityMemcpy5 *copy = (const void *)record;
            add_work(copy->correlationId, copy->start, copy->end);
        } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
            const CUpti_ActivityMemset4 *fill = (const void *)record;
            add_work(fill->correlationId, fill->start, fill->end);
        }
    }
    free(buffer);
}

static bool load(void) {
    char name[32];
    snprintf(name, sizeof name, "libcupti.so.%d", CUDA_VERSION / 1000);
    void *library = getenv("WARPWATCH_NO_CUPTI") ? NULL : dlopen(name, RTLD_NOW);
#define FETCH(name)                                                                                \
    library = library && (*(void **)&cupti.name = dlsym(library, #name)) ? library : NULL;
    FUNCTIONS(FETCH)
    return library != NULL;
}

bool trace_start(void) {
    CUpti_SubscriberHandle subscriber = NULL;
    uint64_t now = 0;
    // Each of these returns 0 for success.
    cupti.attached = load() && !cupti.cuptiSubscribe(&subscriber, note_call, NULL) &&
                     !cupti.cuptiEnableDomain(true, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API) &&
                     !cupti.cuptiEnableDomain(true, subscriber, CUPTI_CB_DOMAIN_DRIVER_API) &&
                     !cupti.cuptiActivityRegisterCallbacks(lend_buffer, take_buffer) &&
                     !cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) &&
                     !cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY) &&
                     !cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMSET) &&
                     !cupti.cuptiGetTimestamp(&now);
    cupti.offset_ns = record_now_ns() - (int64_t)now;
    return cupti.attached;
}

bool trace_flush(void) {
    return cupti.attached && !cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

bool trace_stop(void) {
    size_t dropped = 0;
    bool whole = trace_flush() && !cupti.cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped);
    if (cupti.attached && shim_log->keep) cupti.cuptiFinalize();
    cupti.attached = false;
    return whole && !dropped;
}

#else

void trace_blame(int32_t site, int32_t call) {
    (void)site, (void)call;
}

bool trace_start(void) {
    return false;
}

bool trace_flush(void) {
    return false;
}

bool trace_stop(void) {
    return false;
}

#endif
