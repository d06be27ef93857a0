// What CUDA promises about the order of queued work, and what the host is sure has ended. A
// script's plan, a program's log and the stand-in runtime all tell their calls to one of these.
//
// Each piece of work takes the next serial number, from 1. So does an event's recording, which is
// work that does nothing: an event is the serial of its last recording, or 0. Where CUDA's rules
// leave room for doubt, work is taken to be ordered, since a false alarm is the worse mistake.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct StreamOrder StreamOrder;
typedef guint32 Serial;
typedef guint32 StreamId;

enum {
    STREAM_LEGACY, // The default stream, which waits for all blocking streams, and they for it.
    STREAM_HOST,   // For a call that queues nothing. It has ended as soon as it is added.
};

StreamOrder *stream_order_new(void);
void stream_order_unref(StreamOrder *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StreamOrder, stream_order_unref)

// ---- Queueing ----

// All streams block but those made with cudaStreamNonBlocking. A thread's own stream does too.
StreamId stream_order_add_stream(StreamOrder *order, bool blocking);
Serial stream_order_add(StreamOrder *order, StreamId stream);
// cudaStreamWaitEvent: work that also follows `event`, as the rest of its stream then does.
Serial stream_order_add_after(StreamOrder *order, StreamId stream, Serial event);

// A graph is an order of its own, made by this call alone. A node follows only the nodes given.
Serial stream_order_add_node(StreamOrder *graph, const Serial *after, size_t count);
// Launches a graph, of which it keeps a reference. Node n's serial is n more than the result.
Serial stream_order_add_graph(StreamOrder *order, StreamId stream, StreamOrder *graph);

// ---- The host's waits ----

// For one piece of work, or none for 0, and so for all that it follows. To wait for a stream, add
// to it and wait for that.
void stream_order_wait(StreamOrder *order, Serial work);
// cudaDeviceSynchronize, and the calls that free memory.
void stream_order_wait_all(StreamOrder *order);

typedef enum { MEMORY_DEVICE, MEMORY_MANAGED, MEMORY_PINNED, MEMORY_PAGEABLE } MemoryKind;

// A call that copies or sets memory. A memset counts as a copy from the device.
typedef struct {
    MemoryKind to, from;
    guint64 bytes;
    bool async; // Its name ends in Async.
} Transfer;

typedef enum {
    TRANSFER_RETURNS_AT_ONCE,
    TRANSFER_WAITS_ITS_TURN, // All that it follows has ended, but its last bytes may be under way.
    TRANSFER_WAITS_TO_END,
} TransferWait;

TransferWait transfer_wait(Transfer transfer);
// Waits as the call that has just added `work` does.
void stream_order_wait_transfer(StreamOrder *order, Serial work, TransferWait wait);

// ---- Questions ----

// Whether `earlier` is sure to end before `later` starts: by a stream, an event, a graph's edges or
// a wait between the two calls. It takes at most a step for each stream that events have joined.
bool stream_order_precedes(const StreamOrder *order, Serial earlier, Serial later);
// Whether the host is sure by now that the work has ended.
bool stream_order_is_waited_for(const StreamOrder *order, Serial work);
// What the newest serial was when the host became sure of that; 0 if it is not.
Serial stream_order_waited_at(const StreamOrder *order, Serial work);
StreamId stream_order_stream(const StreamOrder *order, Serial work);
