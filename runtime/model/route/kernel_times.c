#include "model/route/kernel_times.h"

#include <math.h>
#include <string.h>

KernelTimes kernel_times_new(const Inspection *inspection, const CardProfile *card) {
    if (!inspection) return (KernelTimes){.card = card};
    const RunEstimate *estimate = &inspection->estimate;
    return (KernelTimes){estimate, card,
                         .claimed = g_new0(gint64, (gsize)estimate->launch_count + 1)};
}

void kernel_times_clear(KernelTimes *times) {
    g_clear_pointer(&times->claimed, g_free);
}

static bool is_of(const LaunchEstimate *launch, const char *kernel, Index3 grid, Index3 block) {
    return g_str_equal(launch->kernel, kernel) && memcmp(&launch->grid, &grid, sizeof grid) == 0 &&
           memcmp(&launch->block, &block, sizeof block) == 0;
}

// The simulator may have run streams in another order, or a graph's kernels in between.
static int find_index(KernelTimes *times, const char *kernel, Index3 grid, Index3 block) {
    const RunEstimate *estimate = times->estimate;
    if (times->run < estimate->order_count) {
        LaunchRun next = estimate->order[times->run];
        if (is_of(&estimate->launches[next.index], kernel, grid, block)) {
            if (++times->taken < next.count) return next.index;
            times->run++;
            times->taken = 0;
            return next.index;
        }
    }
    int found = -1;
    for (int i = 0; i < estimate->launch_count; i++) {
        if (!is_of(&estimate->launches[i], kernel, grid, block)) continue;
        found = i;
        if (times->claimed[i] < estimate->launches[i].launches) break;
    }
    return found;
}

// A kernel that waits, and keeps no unit busy, takes only its blocks' room from others.
static double card_share(const KernelTimes *times, const LaunchEstimate *launch) {
    double blocks = (double)launch->grid.x * launch->grid.y * launch->grid.z;
    bool waits = launch->time.limit == LIMIT_LATENCY || launch->time.limit == LIMIT_LAUNCH;
    return fmin(waits ? launch->time.waves : blocks / times->card->sms, 1);
}

KernelTime kernel_times_take(KernelTimes *times, const char *kernel, Index3 grid, Index3 block,
                             double cold_share) {
    int index = times->estimate ? find_index(times, kernel, grid, block) : -1;
    if (index < 0) return (KernelTime){0};
    times->claimed[index]++;
    const LaunchEstimate *launch = &times->estimate->launches[index];
    const TimeEstimate *time = &launch->time;
    if (!time->is_known || time->busy_ms <= 0) return (KernelTime){0};
    double longer = 1 + cold_share * fmax(time->cold_ms / time->busy_ms - 1, 0);
    return (KernelTime){true, longer * time->busy_ms, longer * time->low_ms, longer * time->high_ms,
                        card_share(times, launch)};
}

KernelTime kernel_times_of_graph(const KernelTimes *times, gint64 graph_launches, int *nodes) {
    KernelTime sum = {.card_share = 1};
    double count = 0;
    for (int i = 0; times->estimate && i < times->estimate->launch_count; i++) {
        const LaunchEstimate *launch = &times->estimate->launches[i];
        double each = (double)(launch->launches - times->claimed[i]) / (double)graph_launches;
        if (each <= 0) continue;
        if (!launch->time.is_known) return (KernelTime){0};
        sum.busy_ms += each * launch->time.busy_ms;
        sum.low_ms += each * launch->time.low_ms;
        sum.high_ms += each * launch->time.high_ms;
        count += each;
    }
    *nodes = (int)fmin(round(count), G_MAXINT);
    sum.is_known = count > 0;
    return sum;
}
