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
