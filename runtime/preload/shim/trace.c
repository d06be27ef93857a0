// Puts the device's side of each call in the log. A tag holds the call's site and its index, both
// counted from 1.
#include "preload/shim/shim.h"

#include <stdio.h>

void trace_blame(int32_t site, int32_t call) {
    tracer_tag((uint64_t)(site + 1) << 32 | (uint32_t)(call + 1));
}

static void log_work(const TracedWork *work, void *unused) {
    (void)unused;
    if (!shim_log) return;
    int32_t site = (int32_t)(work->tag >> 32) - 1;
    int32_t call = (int32_t)(uint32_t)work->tag - 1;
    if (site != LOG_NONE)
        ADD_ATOMICALLY(shim_log->sites[site].busy_ns, work->end_ns - work->start_ns);
    if (call == LOG_NONE) return; // The call itself was not logged.
    uint32_t index =
        shim_log->work_count < LOG_WORKS ? ADD_ATOMICALLY(shim_log->work_count, 1) : LOG_WORKS;
    shim_log->works_dropped |= index >= LOG_WORKS;
    if (index < LOG_WORKS)
        shim_log->works[index] = (LogWork){site, call, work->start_ns, work->end_ns};
}

void trace_start(bool has_graphs) {
    const char *problem = tracer_start(log_work, NULL, has_graphs);
    snprintf(shim_log->untraced, sizeof shim_log->untraced, "%s", problem ? problem : "");
}
