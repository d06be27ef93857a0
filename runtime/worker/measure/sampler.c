#include "worker/measure/sampler.h"

#include "base/units.h"

// Traces come in one batch, so it holds enough for a median unless they are slow.
enum { LEAST_TRACES = 3, SLOW_TRACES_MS = 500 };
// The time limit is for one run, so a warm-up that takes longer than this has it start afresh.
enum { NOTABLE_WARM_UP_MS = 5 };

static bool wants_more(Batch batch, int done, double elapsed_ms) {
    if (done == 0) return true;
    if (done >= batch.most) return false;
    if (batch.traced && done < LEAST_TRACES && elapsed_ms < SLOW_TRACES_MS) return true;
    return elapsed_ms < batch.most_ms;
}

bool sampler_take_batch(Executor executor, Batch batch, Measurement *part, GError **error) {
    gint64 start = clock_ns();
    if (batch.warm_up && !executor.run(executor.self, NULL, error)) return false;
    if (batch.warm_up && clock_ms_since(start) > NOTABLE_WARM_UP_MS) sign_give(0);
    start = clock_ns();
    for (int done = 0; wants_more(batch, done, clock_ms_since(start)); done++) {
        bool taken = batch.traced ? executor.trace(executor.self, &part->times, error)
                                  : executor.run(executor.self, part, error);
        if (!taken) return false;
    }
    return true;
}

bool sampler_has_settled(const Times *times, int first_watch, double elapsed_ms) {
    Stats stopwatches[WATCH_COUNT];
    int count = 0;
    for (int watch = first_watch; watch < WATCH_COUNT; watch++)
        stopwatches[count++] = times_stats(times, COLUMN_STOPWATCH, watch);
    return stats_suffice(stopwatches, count, elapsed_ms);
}

// One run does not warm everything: a pageable copy's source takes ten or more to settle in the
// CPU's caches.
bool sampler_shed_warm_up(Times *times, int first_watch, double elapsed_ms) {
    GArray **samples = times->samples_ns[COLUMN_STOPWATCH];
    guint count = stats_count_warm_up(samples[WATCH_TOTAL], elapsed_ms);
    for (int watch = first_watch; watch < WATCH_COUNT; watch++) {
        if (samples[watch])
            g_array_remove_range(samples[watch], 0, MIN(count, samples[watch]->len));
    }
    return count > 0;
}
