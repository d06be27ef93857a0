#include "preload/standin/core/queue.h"

#include "preload/standin/core/watch.h"

// A real queue is about this deep, and a launch into a full one blocks.
enum { MOST_WAITING = 1024, HOST_FUNCTION_DELAY_MS = 100 };

typedef struct {
    Work *work;
    Serial serial;
    int64_t call;
} QueuedWork;

static struct {
    Stream legacy;
    GHashTable *handles; // Of the streams that the program may use.
    StreamOrder *order;
    GQueue waiting; // Of QueuedWork, by serial.
    QueuedAt running;
    bool finishing;
    bool owes; // A host function is waiting, and a thread will soon see to it.
} state = {.legacy.id = STREAM_LEGACY};

static StreamOrder *order(void) {
    if (!state.order) state.order = stream_order_new();
    return state.order;
}

QueuedAt queue_running(void) {
    return state.running;
}

// ---- Streams ----

static GHashTable *handles(void) {
    if (!state.handles) state.handles = g_hash_table_new(NULL, NULL);
    return state.handles;
}

Stream *stream_new(unsigned flags, int priority) {
    Stream *stream = g_new(Stream, 1);
    *stream = (Stream){flags, priority};
    stream->id = stream_order_add_stream(order(), stream_is_blocking(stream));
    g_hash_table_add(handles(), stream);
    return stream;
}

void stream_retire(Stream *stream) {
    g_hash_table_remove(handles(), stream);
}

Stream *stream_legacy(void) {
    return &state.legacy;
}

Stream *stream_find(cudaStream_t handle) {
    static _Thread_local Stream *own;
    // NOLINTBEGIN(performance-no-int-to-ptr)
    bool is_own = handle == cudaStreamPerThread || (!handle && call_is_per_thread());
    bool is_legacy = !handle || handle == cudaStreamLegacy;
    // NOLINTEND(performance-no-int-to-ptr)
    if (is_own && !own) own = stream_new(cudaStreamDefault, 0);
    if (is_own) return own;
    return is_legacy ? &state.legacy : g_hash_table_lookup(handles(), handle);
}

bool stream_is_blocking(const Stream *stream) {
    return !(stream->flags & cudaStreamNonBlocking);
}

// ---- Running ----

static void perform(QueuedWork *queued) {
    const Work *work = queued->work;
    bool too_late = state.finishing && work->kind->reaches_host && work->kind->reaches_host(work);
    watch_before_work();
    if (work->kind->run && !context_error() && !too_late) {
        int64_t start_ns = context_now_ns();
        state.running = (QueuedAt){order(), queued->serial, work->call};
        work->kind->run(work);
        state.running = (QueuedAt){0};
        context_observe(work->kind->node_type, queued->call, start_ns);
    }
    watch_after_work(queued->serial, queued->call);
    work_unref(queued->work);
    g_free(queued);
}

static bool is_needed_for(const QueuedWork *queued, Serial work) {
    return queued->serial == work || stream_order_precedes(order(), queued->serial, work);
}

// Runs what the host has waited for, and what `work` needs. The oldest first is an order that every
// stream allows. The queue is settled beforehand, since a host function may make calls of its own.
cudaError_t queue_run(Serial work) {
    GQueue due = G_QUEUE_INIT;
    for (GList *link = state.waiting.head, *next = NULL; link; link = next) {
        const QueuedWork *queued = link->data;
        next = link->next;
        if (!stream_order_is_waited_for(order(), queued->serial) && !is_needed_for(queued, work))
            continue;
        g_queue_unlink(&state.waiting, link);
        g_queue_push_tail_link(&due, link);
    }
    while (due.length) perform(g_queue_pop_head(&due));
    watch_arm();
    return context_error();
}

static void run_oldest(unsigned left) {
    while (state.waiting.length > left) perform(g_queue_pop_head(&state.waiting));
}

cudaError_t queue_run_all(void) {
    run_oldest(0);
    return context_error();
}

// The newest waiting work that is `work` or precedes it; 0 if there is none.
static Serial last_needed_for(Serial work, Serial left_out) {
    for (const GList *link = state.waiting.tail; link; link = link->prev) {
        const QueuedWork *queued = link->data;
        if (queued->serial != left_out && is_needed_for(queued, work)) return queued->serial;
    }
    return 0;
}

void queue_run_if_first(Serial work) {
    if (!last_needed_for(work, work)) queue_run(work);
}

void queue_finish(void) {
    state.finishing = true;
    run_oldest(0);
}

bool queue_is_finishing(void) {
    return state.finishing;
}

// ---- Queueing ----

static bool is_host_function(const Work *work) {
    return work->kind->node_type == cudaGraphNodeTypeHost;
}

// A program may wait for a host function by its own means, and make no call until it has run.
static void *run_host_functions(G_GNUC_UNUSED void *unused) {
    g_usleep((gulong)HOST_FUNCTION_DELAY_MS * 1000);
    call_lock();
    state.owes = false;
    for (const GList *link = state.waiting.head; link; link = link->next) {
        const QueuedWork *queued = link->data;
        if (is_host_function(queued->work)) stream_order_wait(order(), queued->serial);
    }
    queue_run(0);
    call_unlock();
    return NULL;
}

static void wait_for_spinning_host(void) {
    queue_wait_all();
}

static void enqueue(Work *work, Serial serial) {
    if (state.waiting.length >= MOST_WAITING) run_oldest(MOST_WAITING / 2);
    QueuedWork queued = {work, serial, call_number()};
    g_queue_push_tail(&state.waiting, g_memdup2(&queued, sizeof queued));
    if (is_host_function(work) && !state.owes) {
        state.owes = true;
        g_thread_unref(g_thread_new("stream", run_host_functions, NULL));
    }
    watch_on_polling(wait_for_spinning_host);
    if (work->kind->queued) work->kind->queued(work, serial);
    watch_arm();
}

Serial queue_push(const Stream *stream, Work *work) {
    Serial serial = stream_order_add(order(), stream->id);
    enqueue(work, serial);
    return serial;
}

void queue_follow(const Stream *stream, Serial event) {
    stream_order_add_after(order(), stream->id, event);
}

// The whole graph waits for the events that its nodes wait for, and for its own last launch.
void queue_push_graph(const Stream *stream, Runnable *runnable) {
    const GraphStep *steps = (const GraphStep *)runnable->steps->data;
    queue_follow(stream, runnable->last_run);
    for (guint i = 0; i < runnable->steps->len; i++) {
        const Work *work = steps[i].work;
        if (work->kind->awaits) queue_follow(stream, work->kind->awaits(work));
    }
    Serial base = stream_order_add_graph(order(), stream->id, runnable->order);
    runnable->last_run = base + runnable->steps->len;
    for (guint i = 0; i < runnable->steps->len; i++) {
        if (!steps[i].disabled) enqueue(work_ref(steps[i].work), base + i + 1);
    }
}

// ---- The program's waits ----

cudaError_t queue_wait(Serial work) {
    stream_order_wait(order(), work);
    return queue_run(0);
}

cudaError_t queue_wait_transfer(Serial work, TransferWait wait) {
    if (wait == TRANSFER_RETURNS_AT_ONCE) return cudaSuccess;
    stream_order_wait_transfer(order(), work, wait);
    return queue_run(work);
}

cudaError_t queue_wait_stream(const Stream *stream) {
    return queue_wait(stream_order_add(order(), stream->id));
}

cudaError_t queue_wait_all(void) {
    stream_order_wait_all(order());
    return queue_run_all();
}

cudaError_t queue_poll(Serial work, Serial *polled) {
    Serial unfinished = last_needed_for(work, 0);
    if (!unfinished || unfinished == *polled) return queue_wait(work);
    *polled = unfinished;
    return cudaErrorNotReady;
}

cudaError_t queue_poll_stream(Stream *stream) {
    return queue_poll(stream_order_add(order(), stream->id), &stream->polled);
}
