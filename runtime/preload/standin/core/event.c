#include "preload/standin/core/event.h"

typedef struct {
    Work work;
    Event *event;
} EventWork;

static void event_clear(void *event) {
    capture_point_set(&((Event *)event)->point, NULL);
}

static void event_unref(void *event) {
    g_rc_box_release_full(event, event_clear);
}

static GHashTable *live(void) {
    static GHashTable *events;
    if (!events) events = g_hash_table_new_full(NULL, NULL, event_unref, NULL);
    return events;
}

Event *event_new(unsigned flags) {
    Event *event = g_rc_box_new0(Event);
    event->flags = flags;
    g_hash_table_add(live(), event);
    return event;
}

bool event_is_live(const Event *event) {
    return g_hash_table_contains(live(), event);
}

void event_retire(Event *event) {
    g_hash_table_remove(live(), event);
}

static Event *event_of(const Work *work) {
    return ((const EventWork *)work)->event;
}

static void clear_work(Work *work) {
    event_unref(event_of(work));
}

static Work *work_for(const WorkKind *kind, Event *event) {
    EventWork *made = work_new(kind, sizeof *made);
    made->event = g_rc_box_acquire(event);
    return &made->work;
}

static void become_last(const Work *work, Serial serial) {
    Event *event = event_of(work);
    capture_point_set(&event->point, NULL);
    event->recorded = serial;
    event->time_ns = 0;
}

static void take_time(const Work *work) {
    Event *event = event_of(work);
    if (event->recorded == queue_running().serial) event->time_ns = context_now_ns();
}

Work *event_recording(Event *event) {
    static const WorkKind kind = {cudaGraphNodeTypeEventRecord, take_time, become_last, clear_work};
    return work_for(&kind, event);
}

static Serial last_recording(const Work *work) {
    return event_of(work)->recorded;
}

Work *event_waiting(Event *event) {
    static const WorkKind kind = {cudaGraphNodeTypeWaitEvent, .clear = clear_work,
                                  .awaits = last_recording};
    return work_for(&kind, event);
}
