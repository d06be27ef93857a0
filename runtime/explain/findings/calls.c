#include "explain/findings/calls.h"

#include "explain/losses.h"
#include "explain/verdict.h"
#include "model/calls/find_loops.h"
#include "model/route_estimate.h"

#include <math.h>

enum { MOST_OF_A_KIND = 3 };
// A loss under this time, or this share of its own rounds, is not worth a word.
static const double LEAST_MS = 0.05, LEAST_SHARE = 0.1;

static Figure count_of(const CallLoop *loop, int more) {
    return units_count((gint64)loop->spared.count + more);
}

static Figure bytes_each(const CallLoop *loop) {
    return units_bytes(loop->spared.bytes / loop->spared.count);
}

static char *tell_reallocations(G_GNUC_UNUSED const Run *run, const CallLoop *loop) {
    if (loop->by_library)
        return g_strdup_printf(
            "Thrust allocates and frees %s here, %s times. Declare a vector before the loop, and "
            "give an algorithm an allocator that keeps its memory, by thrust::cuda::par(allocator)",
            bytes_each(loop).text, count_of(loop, 1).text);
    return g_strdup_printf("%s allocations of %s are each freed again, which also waits for the "
                           "GPU. Allocate once before the loop, and free after it",
                           count_of(loop, 1).text, bytes_each(loop).text);
}

static char *tell_kept(G_GNUC_UNUSED const Run *run, const CallLoop *loop) {
    return g_strdup_printf("%s allocations of %s each pay for a call. Allocate one block before "
                           "the loop, and give each round a part of it",
                           count_of(loop, 1).text, bytes_each(loop).text);
}

static char *tell_tiny_copies(const Run *run, const CallLoop *loop) {
    const char *when = loop->spared.kind == OP_COPY_OUT ? "after" : "before";
    g_autofree char *cure =
        run->plan->captured
            ? g_strdup_printf("Keep the pieces in one array, and copy it whole %s the loop", when)
            : g_strdup_printf("Copy them as one slice, %s the loop", when);
    return g_strdup_printf("%s copies move only %s each, so their time is the cost of a call. %s",
                           count_of(loop, 1).text, bytes_each(loop).text, cure);
}

static char *tell_waits(const Run *run, const CallLoop *loop) {
    return g_strdup_printf("after %s waits the host only queues more work, which its stream keeps "
                           "in order anyway. Wait once, after the loop%s",
                           count_of(loop, 0).text,
                           run->plan->captured ? ", and check launches by cudaGetLastError()" : "");
}

static const char *default_stream_cure(const Run *run, const LoopCalls *calls) {
    if (!run->plan->captured) return "Give it its own job's stream, by the option stream";
    if (calls->kind == OP_LAUNCH) return "Give its own job's stream as the fourth value in <<< >>>";
    if (calls->kind == OP_LIBRARY || calls->kind == OP_EVENT || calls->async)
        return "Give it its own job's stream";
    if (calls->kind == OP_MEMSET) return "Use cudaMemsetAsync in its own job's stream";
    if (calls->pinned || calls->kind == OP_COPY_DEVICE)
        return "Use cudaMemcpyAsync in its own job's stream, and wait after the loop";
    return "Use cudaMemcpyAsync in its own job's stream, with memory from cudaMallocHost, and wait "
           "after the loop";
}

static char *tell_default_stream(const Run *run, const CallLoop *loop) {
    const LoopCalls *calls = &loop->spared;
    GString *text = g_string_new(calls->name);
    if (!text->len) g_string_printf(text, "this %s", op_traits(calls->kind)->title);
    g_string_append_printf(text,
                           " is in the default stream, which waits for the others and holds them "
                           "up, so they take turns. %s",
                           default_stream_cure(run, calls));
    if (loop->other_line)
        g_string_append_printf(text, ", and do the same on line %d", loop->other_line);
    return g_string_free(text, false);
}

static const struct {
    const char *id;
    char *(*tell)(const Run *run, const CallLoop *loop); // It ends with the cure, and no full stop.
} loop_kinds[LOOP_KIND_COUNT] = {
    [LOOP_REALLOCATES] = {"alloc-in-loop", tell_reallocations},
    [LOOP_KEEPS] = {"alloc-in-loop", tell_kept},
    [LOOP_TINY_COPIES] = {"tiny-copies", tell_tiny_copies},
    [LOOP_WAITS] = {"needless-wait", tell_waits},
    [LOOP_DEFAULT_STREAM] = {"default-stream", tell_default_stream},
};

// A program's stopwatch says which time its author cares about.
static double bar_of(const Run *run, const Loss *loss) {
    const CallLoop *loop = loss->loop;
    if (run->plan->captured && loop->is_timed) return loss->rounds_ms;
    int watch = WATCH_TOTAL;
    const Op *op = &run->plan->program.ops[loop->first];
    if (!run->plan->captured && loop->kind == LOOP_WAITS && op->watch != WATCH_NONE)
        watch = op->watch;
    return fmax(loss->rounds_ms, run_shown_ms(run, COLUMN_STOPWATCH, watch));
}

// Beside work whose time is not known, a wait may well cost nothing.
static bool is_worth_a_word(const Loss *loss) {
    if (isnan(loss->rounds_ms) && loss->loop->kind == LOOP_WAITS) return false;
    return loss->together_ms >= LEAST_MS && !(loss->together_ms < LEAST_SHARE * loss->rounds_ms) &&
           loss->saves_ms >= LEAST_SHARE * loss->together_ms;
}

static GArray *loops_of(const Run *run) {
    if (run->capture.present) return g_array_ref(run->capture.loops);
    GArray *loops = call_loops_new();
    if (run->plan->captured) return loops;
    g_autoptr(HostCalls) calls = host_calls_of_plan(run->plan, run->report, &run->times.trace);
    call_loops_find(loops, calls);
    return loops;
}

void find_lost_calls(const Run *run, Findings *findings) {
    if (!run->card || verdict_of(run) == RESULT_FAILED) return;
    g_autoptr(GArray) loops = loops_of(run);
    g_autoptr(GArray) losses = losses_of(run, loops);
    for (guint i = 0, shown = 0; i < losses->len; i++) {
        const Loss *loss = &g_array_index(losses, Loss, i);
        const CallLoop *loop = loss->loop;
        if (!g_str_equal(loop_kinds[loop->kind].id, findings->kind->id) || !is_worth_a_word(loss))
            continue;
        g_autofree char *story = loop_kinds[loop->kind].tell(run, loop);
        g_autofree char *words = g_strdup_printf("Line %d: %s", loop->line, story);
        Finding finding = {
            .file = g_strdup(loop->file ? loop->file : run->plan->script),
            .line = loop->line,
            .other_line = loop->other_line,
            .saves_ms = loss->saves_ms,
            .saving = loss->is_measured ? SAVING_MEASURED : SAVING_ESTIMATED,
            // Lines that share a habit share its bar, since nobody would mend only one.
            .bar_ms = bar_of(run, loss) * loss->saves_ms / loss->together_ms,
            .minor = isnan(loss->rounds_ms) || shown++ >= MOST_OF_A_KIND,
        };
        finding.text = finding_with_saving(words, &finding);
        findings_add(findings, finding);
    }
}
