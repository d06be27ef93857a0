// The times that were measured for one plan. Runners fill one in, and the front end reads one.
// All zeros is an empty one.
#pragma once

#include "base/json.h"
#include "model/plan/op.h"
#include "model/product/stats.h"

// What a timer in the program reads, and what the hardware did. They come from different samples.
typedef enum { COLUMN_STOPWATCH, COLUMN_BUSY, COLUMN_COUNT } Column;

typedef struct {
    int op; // Its place in the plan's program. A recording may be damaged, so readers check it.
    gint64 start_ns, end_ns;
} Interval;

// Launches that did not return at once, because the GPU's queue was full. All zeros if none was.
typedef struct {
    int op;          // The first of them, as a place in the plan's program.
    int launches;    // How many came before it with no wait.
    gint64 usual_ns; // The median call before it.
    gint64 held_ns;  // The mean call from it on.
} FullQueue;

// One traced sample. Both arrays hold Interval, and are NULL when there is none.
typedef struct {
    GArray *calls;   // On the CPU.
    GArray *work;    // On the GPU.
    bool partial;    // It holds only the start of a long program.
    FullQueue queue; // From the whole program, even so.
} Trace;

typedef struct {
    GArray *samples_ns[COLUMN_COUNT][WATCH_COUNT]; // Of gint64; NULL where there are none.
    Trace trace;
    char *untraced;      // Why the busy column comes from events and not CUPTI, or NULL.
    char *no_host;       // Why there is no host bar, or NULL.
    char *host_flags;    // How the host bar's code was compiled, or NULL.
    bool host_by_kernel; // The host bar is only the kernel's source, built for the CPU.
    bool queued;         // It had to wait for another warpwatch user's turn at the GPU.
    int others;          // Other programs that were using the GPU.
    char *throttled;     // What was holding the card's clocks down, such as "heat"; or NULL.
    gint64 optimised_ns; // For a build with -G, the kernels' busy time without it; or 0.
    double bus_mbs;      // What a large pinned copy reached, or 0.
} Times;

void times_clear(Times *times);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Times, times_clear)

void times_add(Times *times, Column column, int watch, gint64 ns);
int times_count(const Times *times, Column column, int watch);
Stats times_stats(const Times *times, Column column, int watch);
// Adds to one of a trace's arrays, which it makes if need be.
void trace_add(GArray **intervals, Interval interval);
void trace_clear(Trace *trace);

// The JSON is a "measurement" of docs/formats.md, which also holds a Check. Reading appends its
// samples, and lets each other member that it has replace the one in `times`.
void times_read(Times *times, const json_t *measurement);
void times_write(const Times *times, json_t *measurement);
