#include "explain/flaw_words.h"

#include "base/units.h"
#include "explain/words.h"

Place flaw_call_place(const Run *run, const FlawParty *party) {
    const Op *op = run->plan->captured ? NULL : plan_work_op(run->plan, party->call);
    if (!op) return party->called_at;
    return (Place){op->file ? op->file : run->plan->script, op->line};
}

static const char *array_of(const Flaw *flaw) {
    return *flaw->array ? flaw->array : "an array";
}

static const char *work_name(const FlawParty *party) {
    static const char *const names[] = {
        [WORK_NONE] = "nothing",          [WORK_COPY_IN] = "the copy in",
        [WORK_COPY_OUT] = "the copy out", [WORK_COPY] = "the copy",
        [WORK_MEMSET] = "the memset",     [WORK_LIBRARY] = "the library call",
    };
    return party->work == WORK_LAUNCH ? party->kernel : names[party->work];
}

// "twice, launched on line 12," or "the copy out on line 14".
static char *work_and_line(const Run *run, const FlawParty *party, Place beside) {
    Place place = flaw_call_place(run, party);
    if (!place.line) return g_strdup(work_name(party));
    g_autofree char *line = words_line(place, beside.line ? beside : place);
    if (party->work == WORK_LAUNCH)
        return g_strdup_printf("%s, launched on %s,", party->kernel, line);
    return g_strdup_printf("%s on %s", work_name(party), line);
}

// "232 of the 1,000 elements of y, starting at y[768],". Only a kernel tells how large an element
// is.
static char *which_elements(const Flaw *flaw) {
    g_autofree char *all = words_amount(flaw->total, flaw->first.work ? "element" : "byte");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s of the %s", units_count(flaw->count).text, all);
    if (!*flaw->array) return g_string_free(text, false);
    g_string_append_printf(text, " of %s", flaw->array);
    if (flaw->count < flaw->total) {
        g_string_append_printf(text, flaw->count == 1 ? ", %s[%s]," : ", starting at %s[%s],",
                               flaw->array, units_count(flaw->element).text);
    }
    return g_string_free(text, false);
}

static const char *race_cure(const Run *run, const Flaw *flaw) {
    if (flaw->same_values) return "Both store the same values, so the result stands.";
    if (flaw->allowed) return "It is allowed, so the result stands.";
    if (!run->plan->captured) return "Put both on one stream, or call gpu.wait() between them.";
    if (flaw->in_graph) {
        return "Make the second node depend on the first. In a capture, cudaEventRecord and "
               "cudaStreamWaitEvent do that.";
    }
    return "Put both in one stream, or record an event after the first and give it to "
           "cudaStreamWaitEvent before the second.";
}

static char *explain_race(const Run *run, const Flaw *flaw) {
    Place beside = flaw_call_place(run, &flaw->second);
    g_autofree char *first = work_and_line(run, &flaw->first, beside);
    g_autofree char *second = work_and_line(run, &flaw->second, beside);
    return g_strdup_printf("Nothing orders two uses of %s, so either may come first: %s %s it, and "
                           "%s %s it%s. %s",
                           array_of(flaw), first, words_verb(flaw->first.access), second,
                           words_verb(flaw->second.access),
                           flaw->in_graph ? "" : " in another stream", race_cure(run, flaw));
}

static int extent_of(Index3 extents, int axis) {
    const int each[] = {extents.x, extents.y, extents.z};
    return each[axis];
}

char *flaw_cause(const Flaw *flaw) {
    char axis = (char)('x' + flaw->axis);
    gint64 blocks = extent_of(flaw->grid, flaw->axis), threads = extent_of(flaw->block, flaw->axis);
    switch (flaw->cause) {
    case GAP_ROUNDS_DOWN:
        return g_strdup_printf(" The grid rounded down to %s threads along %c, and one more block "
                               "has work to do. Round it up, as (n + block - 1) / block does.",
                               units_count(blocks * threads).text, axis);
    case GAP_NO_BLOCK_INDEX:
        return g_strdup_printf(" The kernel never reads blockIdx.%c, so its %s blocks along %c all "
                               "do the same work. Add blockIdx.%c * blockDim.%c to the index.",
                               axis, units_count(blocks).text, axis, axis, axis);
    case GAP_NO_THREAD_INDEX:
        return g_strdup_printf(
            " The kernel never reads threadIdx.%c, so a block's %s threads along "
            "%c all do the same work. Index by blockIdx.%c * blockDim.%c + "
            "threadIdx.%c.",
            axis, units_count(threads).text, axis, axis, axis, axis);
    case GAP_AXES_SWAPPED:
        return g_strdup_printf(
            " The axes are swapped: the grid has %s threads along x and %s along "
            "y, and the kernel needs them the other way round. Swap the two "
            "sizes that the grid is worked out from.",
            units_count((gint64)flaw->grid.x * flaw->block.x).text,
            units_count((gint64)flaw->grid.y * flaw->block.y).text);
    case GAP_UNEXPLAINED: break;
    }
    return g_strdup("");
}

static char *host_use(const Flaw *flaw, Place beside) {
    if (flaw->cause != GAP_UNEXPLAINED) return flaw_cause(flaw);
    if (flaw->host_use == HOST_USE_NONE) return g_strdup(" The host was not seen to read them.");
    if (flaw->host_use != HOST_USE_SEEN)
        return g_strdup(" They hold whatever was there before, so the host must not use them.");
    if (!flaw->used_at.line) return g_strdup(" The host then reads them.");
    g_autofree char *line = words_line(flaw->used_at, beside.line ? beside : flaw->used_at);
    return g_strdup_printf(" The host then reads them, on %s.", line);
}

static char *explain_unwritten(const Run *run, const Flaw *flaw) {
    g_autofree char *which = which_elements(flaw);
    g_autofree char *then = host_use(flaw, flaw_call_place(run, &flaw->second));
    bool one = flaw->count == 1;
    if (flaw->cause == GAP_UNEXPLAINED) {
        return g_strdup_printf("%s %s copied back, though nothing wrote %s.%s", which,
                               one ? "is" : "are", one ? "it" : "them", then);
    }
    return g_strdup_printf("%s %s never written by %s.%s", which, one ? "is" : "are",
                           flaw->first.kernel, then);
}

static char *explain_unread(const Flaw *flaw) {
    g_autofree char *which = which_elements(flaw), *cause = flaw_cause(flaw);
    return g_strdup_printf("%s %s never read by %s.%s", which, flaw->count == 1 ? "is" : "are",
                           flaw->first.kernel, cause);
}

static char *explain_unused(const Run *run, const Flaw *flaw) {
    if (flaw->second.work == WORK_NONE) {
        return g_strdup_printf(
            "What %s writes to %s goes nowhere: after that, nothing copies it to "
            "the host and no other kernel reads it. To use it, copy it back "
            "with cudaMemcpyDeviceToHost.",
            flaw->first.kernel, array_of(flaw));
    }
    g_autofree char *taker = work_and_line(run, &flaw->second, flaw->first.at);
    return g_strdup_printf(
        "Each of the %s blocks of %s leaves a result in %s, and %s takes only %s "
        "of them. The other %s go nowhere.",
        units_count(flaw->total).text, flaw->first.kernel, array_of(flaw), taker,
        units_count(flaw->total - flaw->count).text, units_count(flaw->count).text);
}

char *flaw_explain(const Run *run, const Flaw *flaw) {
    switch (flaw->kind) {
    case FLAW_STREAM_RACE: return explain_race(run, flaw);
    case FLAW_UNWRITTEN: return explain_unwritten(run, flaw);
    case FLAW_UNREAD: return explain_unread(flaw);
    case FLAW_UNUSED: break;
    }
    return explain_unused(run, flaw);
}

char *flaw_summarise(const Flaw *flaw) {
    if (flaw->kind == FLAW_STREAM_RACE) {
        return g_strdup_printf("%s race for %s.",
                               flaw->in_graph ? "A graph's nodes" : "Two streams", array_of(flaw));
    }
    g_autofree char *count = words_amount(flaw->count, flaw->first.work ? "element" : "byte");
    return g_strdup_printf("The host is given %s of %s that no kernel wrote.", count,
                           array_of(flaw));
}
