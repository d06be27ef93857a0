#include "preload/standin/core/queue.h"

#include "preload/standin/core/watch.h"
#include "preload/standin/standin.h"

// A real queue is about this deep, and a launch into a full one blocks.
enum { MOST_WAITING = 1024, HOST_FUNCTION_DELAY_MS = 100 };

typedef struct {
    Work *work;
    uint64_t sequence;
    int64_t call;
    int after_count;
    Mark after[];
} Entry;

static struct {
    Stream legacy;
    GHashTable *handles; // Of the streams that the program may use.
    GSList *busy;        // Of the streams with work waiting.
    uint64_t sequence, ids;
    unsigned waiting;
    bool finishing;
    GSList *owed; // Of the streams that hold a host function, which a thread will soon see to.
} state = {.legacy.id = 1, .ids = 1};

static void run_for_polling(void) {
    queue_wait_all();
}

static GHashTable *handles(void) {
    if (!state.handles) state.handles = g_hash_table_new(NULL, NULL);
    return state.handles;
}

Stream *stream_new(unsigned flags, int priority) {
    Stream *stream = g_new(Stream, 1);
    *stream = (Stream){flags, priority, ++state.ids};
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

static uint64_t next_of(const Stream *stream) {
    return stream->waiting.head ? ((const Entry *)stream->waiting.head->data)->sequence
                                : UINT64_MAX;
}

bool mark_is_passed(Mark mark) {
    return !mark.stream || next_of(mark.stream) > mark.sequence;
}

static void perform(const Entry *entry) {
    const Work *work = entry->work;
    bool too_late = state.finishing && work->kind->reaches_host && work->kind->reaches_host(work);
    watch_before_work();
    if (!context_error() && !too_late) {
        int64_t start_ns = context_now_ns();
        work->kind->run(work);
        context_observe(work->kind->node_type, entry->call, start_ns);
    }
    watch_after_work(entry->sequence, entry->call);
}

// Work only ever waits for older work, so this goes no deeper than there are streams.
static void run_until(Mark mark) {
    while (!mark_is_passed(mark)) {
        Entry *entry = g_queue_pop_head(&mark.stream->waiting);
        state.waiting--;
        if (!mark.stream->waiting.length) state.busy = g_slist_remove(state.busy, mark.stream);
        for (int i = 0; i < entry->after_count; i++) run_until(entry->after[i]);
        perform(entry);
        work_unref(entry->work);
        g_free(entry);
    }
}

static void run_oldest(unsigned left) {
    while (state.waiting > left && state.busy) {
        Stream *oldest = state.busy->data;
        for (const GSList *item = state.busy->next; item; item = item->next) {
            if (next_of(item->data) < next_of(oldest)) oldest = item->data;
        }
        run_until((Mark){oldest, next_of(oldest)});
    }
}

static bool waits_for(const Stream *stream, const Stream *other) {
    return stream != other && (stream == &state.legacy || other == &state.legacy) &&
           stream_is_blocking(stream) && stream_is_blocking(other);
}

// The sequence number of the last host function that waits in the stream, or 0.
static uint64_t last_host_function(const Stream *stream) {
    for (const GList *link = stream->waiting.tail; link; link = link->prev) {
        const Entry *entry = link->data;
        if (entry->work->kind->node_type == cudaGraphNodeTypeHost) return entry->sequence;
    }
    return 0;
}

static void *run_owed(G_GNUC_UNUSED void *unused) {
    g_usleep((gulong)HOST_FUNCTION_DELAY_MS * 1000);
    call_lock();
    g_autoptr(GSList) streams = g_steal_pointer(&state.owed);
    for (const GSList *item = streams; item; item = item->next)
        queue_wait((Mark){item->data, last_host_function(item->data)});
    call_unlock();
    return NULL;
}

// A program may wait for a host function by its own means, and make no call until it has run.
static void owe(Stream *stream) {
    if (!state.owed) g_thread_unref(g_thread_new("stream", run_owed, NULL));
    if (!g_slist_find(state.owed, stream)) state.owed = g_slist_prepend(state.owed, stream);
}

Mark queue_push(Stream *stream, Work *work, Mark after) {
    if (state.waiting >= MOST_WAITING) run_oldest(MOST_WAITING / 2);
    Entry *entry = g_malloc(sizeof *entry + (g_slist_length(state.busy) + 1) * sizeof(Mark));
    *entry = (Entry){work, ++state.sequence, call_number()};
    entry->after[entry->after_count++] = after;
    for (const GSList *item = state.busy; item; item = item->next) {
        Stream *other = item->data;
        if (waits_for(stream, other))
            entry->after[entry->after_count++] = (Mark){other, other->last};
    }
    if (!stream->waiting.length) state.busy = g_slist_prepend(state.busy, stream);
    g_queue_push_tail(&stream->waiting, entry);
    state.waiting++;
    stream->last = entry->sequence;
    if (work->kind->node_type == cudaGraphNodeTypeHost) owe(stream);
    watch_on_polling(run_for_polling);
    if (work->kind->watch) work->kind->watch(work, entry->sequence);
    watch_arm();
    return (Mark){stream, entry->sequence};
}

cudaError_t queue_wait(Mark mark) {
    run_until(mark);
    watch_arm();
    return context_error();
}

void queue_skip_ahead(Mark mark) {
    const Entry *entry = g_queue_peek_head(&mark.stream->waiting);
    bool is_free = entry->sequence == mark.sequence;
    for (int i = 0; i < entry->after_count; i++) is_free &= mark_is_passed(entry->after[i]);
    if (is_free) queue_wait(mark);
}

cudaError_t queue_wait_stream(Stream *stream) {
    // Waiting for the legacy stream also waits for the streams that it would wait for.
    if (stream == &state.legacy && state.busy) queue_push(stream, work_of_nothing(), (Mark){0});
    return queue_wait((Mark){stream, stream->last});
}

cudaError_t queue_wait_all(void) {
    run_oldest(0);
    return context_error();
}

cudaError_t queue_poll(Mark mark, uint64_t *polled) {
    if (mark_is_passed(mark) || *polled == mark.sequence) return queue_wait(mark);
    *polled = mark.sequence;
    return cudaErrorNotReady;
}

void queue_finish(void) {
    state.finishing = true;
    run_oldest(0);
}

bool queue_is_finishing(void) {
    return state.finishing;
}
