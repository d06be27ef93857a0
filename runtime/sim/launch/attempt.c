#include "sim/launch/attempt.h"

#include "sim/launch/sample.h"
#include "sim/machine/block.h"
#include "sim/machine/count.h"
#include "sim/machine/watch.h"
#include "sim/observer.h"

#include <stdatomic.h>

enum {
    INSTRUCTIONS_FOR_A_THREAD = 100 * 1000, // Less is done before a thread would have started.
    SHARES_OF_WHAT_IS_LEFT = 4,
    MOST_SAMPLED = 1 << 22,
};

typedef struct {
    _Atomic uint64_t next;
    uint64_t end;
    unsigned threads;
    GAsyncQueue *finished;
} BlockQueue;

typedef struct {
    BlockQueue *work;
    Machine *machine;
} BlockRunner;

// Long runs of blocks keep threads out of each other's pages, and short ones at the end keep them
// all busy.
static void *take_work(void *pointer) {
    const BlockRunner *worker = pointer;
    BlockQueue *work = worker->work;
    Machine *machine = worker->machine;
    for (uint64_t first = work->next; first < work->end && machine->outcome == RUNNING;) {
        uint64_t end = first + (work->end - first) / (SHARES_OF_WHAT_IS_LEFT * work->threads) + 1;
        if (!atomic_compare_exchange_weak(&work->next, &first, end)) continue;
        machine_run(machine, first, end);
        first = work->next;
    }
    if (machine->outcome != RUNNING) machine->job->stop = true;
    g_async_queue_push(work->finished, machine);
    return NULL;
}

static const Deferred *next_deferred(const Machine *machine, unsigned done) {
    return done < machine->deferred->len ? &g_array_index(machine->deferred, Deferred, done) : NULL;
}

static void apply_deferred(const Attempt *attempt) {
    unsigned done[MOST_MACHINES] = {0};
    for (;;) {
        const Deferred *earliest = NULL;
        unsigned owner = 0;
        for (unsigned i = 0; i < attempt->machine_count; i++) {
            const Deferred *next = next_deferred(attempt->machines[i], done[i]);
            if (!next || (earliest && earliest->addition.ordinal < next->addition.ordinal))
                continue;
            earliest = next;
            owner = i;
        }
        if (!earliest) return;
        uint64_t old = 0;
        memcpy(&old, earliest->at, earliest->bytes);
        uint64_t value = earliest->combine(old, earliest->b, earliest->c);
        if (earliest->addition.type)
            rounding_note(attempt->machines[0], &earliest->addition, old, earliest->b, value);
        memcpy(earliest->at, &value, earliest->bytes);
        done[owner]++;
    }
}

static void wait_for_threads(Attempt *attempt, const BlockQueue *work, unsigned count) {
    const SimLaunch *launch = attempt->job->launch;
    Machine *lead = attempt->machines[0];
    while (count) {
        if (g_async_queue_timeout_pop(work->finished, 2 * G_TIME_SPAN_MILLISECOND)) {
            count--;
        } else if (lead->outcome == RUNNING && launch->cancelled &&
                   launch->cancelled(launch->data)) {
            lead->outcome = FAULTED;
            lead->fault = (SimFault){SIM_FAULT_CANCELLED, g_strdup("the launch was cancelled")};
            attempt->job->stop = true;
        }
    }
}

// Which fault comes first, and what memory holds by then, only a run in order can say.
static AttemptOutcome judge_threads(const Attempt *attempt) {
    AttemptOutcome outcome = RUNNING;
    if (attempt->machines[0]->fault.kind == SIM_FAULT_CANCELLED) return FAULTED;
    for (unsigned i = 0; i < attempt->machine_count; i++) {
        AttemptOutcome own = attempt->machines[i]->outcome;
        if (own == FAULTED || own == AGAIN_IN_ORDER) return AGAIN_IN_ORDER;
        if (own == AGAIN) outcome = AGAIN;
    }
    if (outcome == AGAIN) return AGAIN;
    uint64_t limit = attempt->job->launch->max_instructions;
    if (limit && attempt_instructions(attempt) > limit) return AGAIN_IN_ORDER;
    if (watch_machines_met(attempt->job, attempt->machines, attempt->machine_count))
        return AGAIN_IN_ORDER;
    apply_deferred(attempt);
    return RUNNING;
}

static AttemptOutcome spread(Attempt *attempt, uint64_t first, unsigned count) {
    LaunchJob *job = attempt->job;
    g_autoptr(GAsyncQueue) finished = g_async_queue_new();
    BlockQueue work = {first, job->planned, count, finished};
    BlockRunner workers[MOST_MACHINES] = {{&work, attempt->machines[0]}};
    GThread *threads[MOST_MACHINES] = {0};
    unsigned started = 1;
    job->spread = true;
    for (unsigned i = 1; i < count; i++) {
        workers[i] =
            (BlockRunner){&work, attempt->machines[attempt->machine_count++] = machine_new(job)};
        threads[i] = g_thread_try_new("simulator", take_work, &workers[i], NULL);
        started += threads[i] != NULL;
    }
    take_work(&workers[0]);
    wait_for_threads(attempt, &work, started);
    for (unsigned i = 1; i < count; i++)
        if (threads[i]) g_thread_join(threads[i]);
    return judge_threads(attempt);
}

// Runs the blocks that are planned and have not run, on as many threads as they are worth.
static AttemptOutcome run_rest(Attempt *attempt) {
    LaunchJob *job = attempt->job;
    Machine *lead = attempt->machines[0];
    uint64_t first = lead->blocks_started, left = job->planned - first;
    double repeats = (double)left / (double)lead->blocks_run;
    double worth = (double)lead->instructions * repeats / INSTRUCTIONS_FOR_A_THREAD;
    unsigned threads = (unsigned)MIN(MIN(job->threads, (double)left), worth);
    bool few_atomics = (double)lead->global_atomics * repeats < MOST_DEFERRED;
    if (!job->sample) watch_expect_all(job);
    if (job->may_spread && threads > 1 && few_atomics) return spread(attempt, first, threads);
    job->may_spread = false;
    machine_run(lead, first, job->planned);
    return lead->outcome;
}

// How many blocks in all the launch can afford, to judge by those that have run.
static uint64_t affordable(const Attempt *attempt) {
    const SimLaunch *launch = attempt->job->launch;
    const Machine *lead = attempt->machines[0];
    uint64_t most = launch->max_blocks ? launch->max_blocks : UINT64_MAX;
    uint64_t each = MAX(lead->instructions / lead->blocks_run, 1);
    if (launch->sample_instructions) most = MIN(most, launch->sample_instructions / each);
    return launch->cooperative ? UINT64_MAX : most;
}

static void use_sample(Attempt *attempt) {
    attempt->job->sample = (const uint64_t *)attempt->sample->data;
    attempt->job->planned = attempt->sample->len;
}

static void note_edges(Attempt *attempt) {
    Machine *lead = attempt->machines[0];
    attempt->edge_blocks = lead->blocks_run;
    if (!lead->counts) return;
    count_segments(lead);
    attempt->edge_lines =
        g_memdup2(lead->lines, attempt->job->program->places->len * sizeof(SimCounts));
    GHashTableIter each;
    g_hash_table_iter_init(&each, lead->tallies);
    for (Tally *tally; g_hash_table_iter_next(&each, (void **)&tally, NULL);)
        tally->at_edges = tally->pattern;
}

static AttemptOutcome run_sample(Attempt *attempt) {
    const SimLaunch *launch = attempt->job->launch;
    Machine *lead = attempt->machines[0];
    // Half of a small sample is left for blocks from the middle.
    uint64_t most = affordable(attempt);
    attempt->sample = sample_edges(launch, most < 4 ? most : most / 2 + 1);
    use_sample(attempt);
    machine_run(lead, 1, attempt->sample->len);
    most = MIN(MIN(affordable(attempt), attempt->blocks), MOST_SAMPLED);
    if (lead->outcome != RUNNING || most <= attempt->sample->len) return lead->outcome;
    sample_add_seeded(attempt->sample, attempt->blocks, most - attempt->sample->len, launch->seed);
    if (attempt->sample->len == lead->blocks_run) return RUNNING;
    note_edges(attempt);
    use_sample(attempt);
    return run_rest(attempt);
}

AttemptOutcome attempt_run(Attempt *attempt, LaunchJob *job, uint64_t blocks) {
    const SimObserver *observer = job->launch->observer;
    job->sample = observer ? &observer->block : NULL;
    job->planned = observer ? 1 : blocks;
    job->spread = false;
    job->stop = false;
    job->instructions = 0;
    Machine *lead = machine_new(job);
    lead->leads = true;
    *attempt = (Attempt){job, blocks, {lead}, 1};
    // The first block shows what a block costs, and how each buffer is used.
    machine_run(lead, 0, 1);
    if (lead->outcome != RUNNING || lead->blocks_started == job->planned) return lead->outcome;
    if (affordable(attempt) >= blocks) return run_rest(attempt);
    AttemptOutcome outcome = run_sample(attempt);
    // A sampled block may wait for one that was left out, which is no fault of the kernel's.
    if (!lead->stalled || outcome != FAULTED) return outcome;
    g_free((char *)lead->fault.message);
    lead->fault = (SimFault){0};
    return RUNNING;
}

void attempt_repeat(Attempt *attempt, const Attempt *first) {
    LaunchJob *job = first->job;
    g_assert(job->undoable && !job->may_spread);
    for (;;) {
        watch_finish(job, false);
        job->instructions = 0;
        Machine *machine = machine_new(job);
        machine->leads = true;
        *attempt = (Attempt){job, first->blocks, {machine}, 1};
        machine_run(machine, 0, job->planned);
        if (machine->outcome != AGAIN) return;
        attempt_clear(attempt);
    }
}

uint64_t attempt_instructions(const Attempt *attempt) {
    uint64_t sum = 0;
    for (unsigned i = 0; i < attempt->machine_count; i++) sum += attempt->machines[i]->instructions;
    return sum;
}

void attempt_clear(Attempt *attempt) {
    for (unsigned i = 0; i < attempt->machine_count; i++) machine_free(attempt->machines[i]);
    if (attempt->sample) g_array_unref(attempt->sample);
    g_free(attempt->edge_lines);
}
