#include "worker/measure/tracer.h"

#include "base/units.h"
#include "config.h"

#if WW_HAVE_CUPTI

#include <cupti.h>
#include <dlfcn.h>

#define FUNCTIONS(X)                                                                               \
    X(cuptiActivityRegisterCallbacks)                                                              \
    X(cuptiActivityEnable)                                                                         \
    X(cuptiActivityDisable)                                                                        \
    X(cuptiActivityFlushAll)                                                                       \
    X(cuptiActivityGetNextRecord)                                                                  \
    X(cuptiActivityGetNumDroppedRecords)                                                           \
    X(cuptiActivityPushExternalCorrelationId)                                                      \
    X(cuptiActivityPopExternalCorrelationId)                                                       \
    X(cuptiGetTimestamp) X(cuptiGetVersion) X(cuptiGetResultString) X(cuptiFinalize)

struct Tracer {
    char *problem;
    bool attached;
#define DECLARE(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
    FUNCTIONS(DECLARE)
};

enum { BUFFER_BYTES = 1024 * 1024 };
// CUPTI numbers each call, and its work's records carry that correlation id. It pairs the id with
// our tag only for calls that it also records.
static const CUpti_ActivityKind kinds[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
    CUPTI_ACTIVITY_KIND_MEMCPY,
    CUPTI_ACTIVITY_KIND_MEMSET,
    CUPTI_ACTIVITY_KIND_DRIVER,
    CUPTI_ACTIVITY_KIND_RUNTIME,
    CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION,
};
#define TAG_KIND CUPTI_EXTERNAL_CORRELATION_KIND_CUSTOM0

// CUPTI's callbacks take no argument of ours, and may come from a thread of its own.
static GAsyncQueue *filled_buffers(void) {
    static GAsyncQueue *queue;
    if (!queue) queue = g_async_queue_new();
    return queue;
}

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    *buffer = g_malloc0(BUFFER_BYTES);
    *size = BUFFER_BYTES;
    *most_records = 0;
}

static void CUPTIAPI take_buffer(G_GNUC_UNUSED CUcontext context, G_GNUC_UNUSED uint32_t stream,
                                 uint8_t *buffer, G_GNUC_UNUSED size_t size, size_t used) {
    g_async_queue_push(filled_buffers(), g_bytes_new_take(buffer, used));
}

static bool succeeded(Tracer *tracer, CUptiResult result) {
    const char *name = "an unknown error";
    if (result == CUPTI_SUCCESS) return true;
    tracer->cuptiGetResultString(result, &name);
    if (!tracer->problem) tracer->problem = g_strdup_printf("CUPTI is taken or refused (%s)", name);
    return false;
}

static void *open_library(void) {
    g_autofree char *name = g_strdup_printf("libcupti.so.%d", CUDA_VERSION / 1000);
    return g_getenv("WARPWATCH_NO_CUPTI") ? NULL : dlopen(name, RTLD_NOW);
}

bool tracer_is_installed(void) {
    return open_library() != NULL;
}

Tracer *tracer_new(void) {
    Tracer *tracer = g_new0(Tracer, 1);
    void *library = open_library();
#define FETCH(name)                                                                                \
    library = library && (*(void **)&tracer->name = dlsym(library, #name)) ? library : NULL;
    FUNCTIONS(FETCH)
    if (!library) tracer->problem = g_strdup("CUPTI was not found");
    filled_buffers();
    return tracer;
}

void tracer_detach(Tracer *tracer) {
    if (tracer->attached) succeeded(tracer, tracer->cuptiFinalize());
    tracer->attached = false;
}

bool tracer_start(Tracer *tracer) {
    if (!tracer->problem && !tracer->attached) {
        tracer->attached =
            succeeded(tracer, tracer->cuptiActivityRegisterCallbacks(lend_buffer, take_buffer));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(kinds) && !tracer->problem; i++)
        succeeded(tracer, tracer->cuptiActivityEnable(kinds[i]));
    return !tracer->problem;
}

bool tracer_takes_graphs(const Tracer *tracer) {
    enum { VERSION_OF_12_6 = 24 };
    uint32_t version = 0;
    return tracer->problem ||
           (tracer->cuptiGetVersion(&version) == CUPTI_SUCCESS && version >= VERSION_OF_12_6);
}

void tracer_give_up(Tracer *tracer) {
    if (!tracer->problem) tracer->problem = g_strdup("CUPTI gives no times on this system");
}

void tracer_tag(Tracer *tracer, int tag) {
    succeeded(tracer, tracer->cuptiActivityPushExternalCorrelationId(TAG_KIND, (uint64_t)tag));
}

void tracer_untag(Tracer *tracer) {
    uint64_t tag = 0;
    succeeded(tracer, tracer->cuptiActivityPopExternalCorrelationId(TAG_KIND, &tag));
}

typedef struct {
    guint32 correlation;
    bool is_kernel;
    guint64 start, end; // On CUPTI's clock.
} Work;

// Later versions of these records only add to their ends.
static void read_record(const CUpti_Activity *record, GArray *work, GHashTable *tags) {
    Work done = {0};
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        const CUpti_ActivityKernel9 *kernel = (const void *)record;
        done = (Work){kernel->correlationId, true, kernel->start, kernel->end};
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
        const CUpti_ActivityMemcpy5 *copy = (const void *)record;
        done = (Work){copy->correlationId, false, copy->start, copy->end};
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
        const CUpti_ActivityMemset4 *set = (const void *)record;
        done = (Work){set->correlationId, false, set->start, set->end};
    } else if (record->kind == CUPTI_ACTIVITY_KIND_EXTERNAL_CORRELATION) {
        const CUpti_ActivityExternalCorrelation *pair = (const void *)record;
        g_hash_table_insert(tags, GUINT_TO_POINTER(pair->correlationId),
                            GSIZE_TO_POINTER(pair->externalId));
    }
    if (done.start && done.end >= done.start) g_array_append_val(work, done);
}

static void read_buffers(Tracer *tracer, GArray *work, GHashTable *tags) {
    for (GBytes *buffer; (buffer = g_async_queue_try_pop(filled_buffers()));) {
        gsize used = 0;
        uint8_t *bytes = (uint8_t *)g_bytes_get_data(buffer, &used);
        CUpti_Activity *record = NULL;
        while (used && tracer->cuptiActivityGetNextRecord(bytes, used, &record) == CUPTI_SUCCESS)
            read_record(record, work, tags);
        g_bytes_unref(buffer);
    }
}

static int by_start(const void *first, const void *second) {
    const Work *a = first, *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

static GArray *take_activities(Tracer *tracer, gint64 offset_ns) {
    g_autoptr(GArray) work = g_array_new(false, false, sizeof(Work));
    g_autoptr(GHashTable) tags = g_hash_table_new(NULL, NULL);
    read_buffers(tracer, work, tags);
    g_array_sort(work, by_start);
    GArray *activities = g_array_new(false, false, sizeof(Activity));
    for (guint i = 0; i < work->len; i++) {
        Work done = g_array_index(work, Work, i);
        void *tag = NULL;
        if (!g_hash_table_lookup_extended(tags, GUINT_TO_POINTER(done.correlation), NULL, &tag))
            continue;
        Activity activity = {GPOINTER_TO_INT(tag), done.is_kernel, (gint64)done.start + offset_ns,
                             (gint64)done.end + offset_ns};
        g_array_append_val(activities, activity);
    }
    return activities;
}

GArray *tracer_stop(Tracer *tracer) {
    uint64_t now = 0;
    size_t dropped = 0;
    bool whole = succeeded(tracer, tracer->cuptiGetTimestamp(&now));
    gint64 offset_ns = clock_ns() - (gint64)now;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        whole &= succeeded(tracer, tracer->cuptiActivityDisable(kinds[i]));
    whole &= succeeded(tracer, tracer->cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    whole &= succeeded(tracer, tracer->cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped));
    g_autoptr(GArray) activities = take_activities(tracer, offset_ns);
    return whole && !dropped ? g_steal_pointer(&activities) : NULL;
}

#else

struct Tracer {
    const char *problem;
};

bool tracer_is_installed(void) {
    return false;
}

Tracer *tracer_new(void) {
    return g_memdup2(&(Tracer){"this build has no CUPTI"}, sizeof(Tracer));
}

void tracer_detach(G_GNUC_UNUSED Tracer *tracer) {}

bool tracer_start(G_GNUC_UNUSED Tracer *tracer) {
    return false;
}

bool tracer_takes_graphs(G_GNUC_UNUSED const Tracer *tracer) {
    return true;
}

void tracer_give_up(G_GNUC_UNUSED Tracer *tracer) {}

void tracer_tag(G_GNUC_UNUSED Tracer *tracer, G_GNUC_UNUSED int tag) {}

void tracer_untag(G_GNUC_UNUSED Tracer *tracer) {}

GArray *tracer_stop(G_GNUC_UNUSED Tracer *tracer) {
    return NULL;
}

#endif

const char *tracer_problem(const Tracer *tracer) {
    return tracer->problem;
}
