// Takes a fingerprint of what the program copies back to the host. That takes time, so it is done
// only in the run that is kept for a replay.
#include "base/bounds.h"
#include "preload/shim/shim.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <string.h>

enum { MOST_PENDING = 4096 };

typedef struct {
    const char *target;
    size_t width, pitch, rows;
    Word stream;
    uint64_t position;
} CopyBack;

// Copies into pinned memory, which cannot be read before the program has waited for something.
static CopyBack pending[MOST_PENDING];
static size_t pending_count;
static uint64_t next_position;

static void take(const CopyBack *copy) {
    uint64_t position = copy->position;
    for (size_t row = 0; row < copy->rows; row++) {
        fingerprint_add_untyped(&shim_log->results, position, copy->target + row * copy->pitch,
                                copy->width);
        position = fingerprint_advance(position, copy->width);
    }
}

void results_settle(void) {
    for (size_t i = 0; i < pending_count && !shim_has_threads && !shim_log->results_lost; i++) {
        shim_log->results_lost = RUNTIME(cudaStreamSynchronize)(word_address(pending[i].stream));
        if (!shim_log->results_lost) take(&pending[i]);
    }
    pending_count = 0;
}

void results_before(FunctionId function) {
    CallKind kind = functions[function].kind;
    bool releases = kind == CALL_FREE || kind == CALL_UNPIN || kind == CALL_DESTROY;
    if (releases || kind == CALL_BEGIN_CAPTURE) results_settle();
}

static bool brings_results(const char *meanings, const LogCall *call) {
    if (!call->target || !call->bytes || !keep_is_on_host(word_address(call->target))) return false;
    if (strchr(meanings, 'Y')) return true;
    return !call->source || !keep_is_on_host(word_address(call->source));
}

// False for a copy whose layout is not followed here.
static bool describe(const char *meanings, const Word *words, const LogCall *call, CopyBack *copy) {
    *copy = (CopyBack){word_address(call->target), call->bytes, 0, 1, call->stream, next_position};
    const char *rows = strchr(meanings, 'h');
    if (rows) {
        copy->rows = words[rows - meanings];
        copy->width = words[rows - meanings - 1];
        copy->pitch = words[1];
    }
    if (*meanings != 'c') return *meanings == 't';
    // In cuBLAS the word after the address is a vector's stride, or the step between columns.
    uint32_t step = (uint32_t)words[strchr(meanings, 't') - meanings + 1];
    return step == (meanings[2] == 'c' ? (uint32_t)words[0] : 1);
}

static void note_copy(const char *meanings, const Word *words, const LogCall *call) {
    CopyBack copy;
    bool is_followed = describe(meanings, words, call, &copy) && !call->capturing;
    next_position += fingerprint_advance(0, copy.width) * copy.rows;
    if (!is_followed || next_position > LIMIT_FINGERPRINT_BYTES) {
        shim_log->results_lost = true;
        return;
    }
    if (!strchr(meanings, 'q')) {
        take(&copy);
        return;
    }
    pending[pending_count++] = copy;
    // A copy into pageable memory has ended by now, and the program may count on that.
    if (pending_count == MOST_PENDING || !keep_is_pinned(copy.target)) results_settle();
}

void results_after(FunctionId function, const Arguments *arguments, const LogCall *call) {
    const ApiFunction *row = &functions[function];
    // Threads would give the copies no fixed order.
    shim_log->results_lost |= shim_has_threads;
    if (shim_log->results_lost || call->error) return;
    bool blocks = row->kind == CALL_COPY && !strchr(row->words, 'q');
    if (blocks || row->kind == CALL_WAIT || row->kind == CALL_QUERY) results_settle();
    if (row->kind == CALL_COPY && brings_results(row->words, call))
        note_copy(row->words, arguments->words, call);
}
