// Events, and the work that records one or waits for one.
#pragma once

#include "preload/standin/core/submit.h"

typedef struct CUevent_st {
    unsigned flags;
    Serial recorded; // Its last recording in a stream, or 0.
    // The host's clock as the simulator reached that recording, which is no GPU's time; 0 till
    // then.
    int64_t time_ns;
    Serial polled;
    CapturePoint point; // Of a last recording that went into a capture.
} Event;

Event *event_new(unsigned flags);
bool event_is_live(const Event *event);
// The handle is no longer good. Work that is queued, or in a graph, keeps the event itself.
void event_retire(Event *event);

// Each time that it is queued, it becomes the event's last recording.
Work *event_recording(Event *event);
// A graph's node that waits for what is the last recording when the graph is launched.
Work *event_waiting(Event *event);
