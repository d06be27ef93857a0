#include "worker/measure/pace.h"

#include "base/wire.h"
#include "worker/measure/messages.h"

#include <string.h>
#include <unistd.h>

enum { LOOKS_PER_LIMIT = 4, BLOCKS_PER_REGION = 4096, LEAST_BLOCK_BYTES = 8 };

typedef struct {
    HostRegion region;
    guint64 sum;
    bool has_changed;
} WatchedBlock;

struct Pace {
    GArray *regions;
    double limit_s;
    const char *who;
    GThread *thread;
    GMutex mutex; // Held while the thread writes to the worker, which the code's caller also does.
    GCond ending;
    bool ended;
};

static guint64 sum_of(HostRegion region) {
    guint64 sum = 0;
    for (gsize at = 0; at < region.bytes; at += sizeof sum) {
        guint64 word = 0;
        memcpy(&word, region.start + at, MIN(sizeof word, region.bytes - at));
        sum = sum * 31 + word;
    }
    return sum;
}

static GArray *split_into_blocks(const GArray *regions) {
    GArray *blocks = g_array_new(false, false, sizeof(WatchedBlock));
    for (guint i = 0; i < regions->len; i++) {
        HostRegion whole = g_array_index(regions, HostRegion, i);
        gsize step = MAX(whole.bytes / BLOCKS_PER_REGION, LEAST_BLOCK_BYTES);
        for (gsize at = 0; at < whole.bytes; at += step) {
            HostRegion part = {whole.start + at, MIN(step, whole.bytes - at)};
            g_array_append_val(blocks, ((WatchedBlock){part, sum_of(part), false}));
        }
    }
    return blocks;
}

// Whether the code has got on since the last look. A loop that is stuck may well keep changing one
// place. *reached counts the blocks that have ever changed.
static bool look(GArray *blocks, guint *reached) {
    guint changed = 0, reached_before = *reached;
    for (guint i = 0; i < blocks->len; i++) {
        WatchedBlock *block = &g_array_index(blocks, WatchedBlock, i);
        guint64 sum = sum_of(block->region);
        if (sum == block->sum) continue;
        changed++;
        *reached += !block->has_changed;
        *block = (WatchedBlock){block->region, sum, true};
    }
    return changed > 1 || *reached > reached_before;
}

static G_GNUC_NORETURN void give_up(const Pace *pace) {
    g_autoptr(GError) error = NULL;
    error_set(
        &error, ERROR_UNAVAILABLE,
        "%s is too slow for the time limit of %g s; choose a smaller size, or raise --timeout",
        pace->who, pace->limit_s);
    g_autoptr(json_t) reply = wire_error(error);
    wire_write(RUNNER_FD, reply);
    _exit(0);
}

// False once the code has ended.
static bool wait_for_next_look(Pace *pace) {
    gint64 until = g_get_monotonic_time() + (gint64)(pace->limit_s * 1e6 / LOOKS_PER_LIMIT);
    while (!pace->ended && g_cond_wait_until(&pace->ending, &pace->mutex, until)) continue;
    return !pace->ended;
}

static void watch_until_ended(Pace *pace) {
    // Nothing is read before the first look, so code of any usual length is timed undisturbed.
    if (!wait_for_next_look(pace)) return;
    g_autoptr(GArray) blocks = split_into_blocks(pace->regions);
    const int most_looks = PACE_MOST_LIMITS * LOOKS_PER_LIMIT;
    guint reached = 0;
    for (int looks = 2; wait_for_next_look(pace); looks++) {
        if (!look(blocks, &reached)) continue;
        bool behind = (double)reached / blocks->len < (looks - 1.0) / most_looks;
        if (looks >= most_looks || (behind && looks > LOOKS_PER_LIMIT)) give_up(pace);
        sign_give(0);
    }
}

static void *watch(void *data) {
    Pace *pace = data;
    g_mutex_lock(&pace->mutex);
    watch_until_ended(pace);
    g_mutex_unlock(&pace->mutex);
    return NULL;
}

Pace *pace_new(GArray *regions, double limit_s, const char *who) {
    Pace *pace = g_new(Pace, 1);
    *pace = (Pace){.regions = regions, .limit_s = limit_s, .who = who};
    g_mutex_init(&pace->mutex);
    g_cond_init(&pace->ending);
    pace->thread = g_thread_new("pace", watch, pace);
    return pace;
}

void pace_free(Pace *pace) {
    if (!pace) return;
    g_mutex_lock(&pace->mutex);
    pace->ended = true;
    g_cond_signal(&pace->ending);
    g_mutex_unlock(&pace->mutex);
    g_thread_join(pace->thread);
    g_mutex_clear(&pace->mutex);
    g_cond_clear(&pace->ending);
    g_array_unref(pace->regions);
    g_free(pace);
}
