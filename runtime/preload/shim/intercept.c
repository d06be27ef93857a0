// The wrapper that stands in front of each function of functions.h.
#include "preload/shim/shim.h"

#include <dlfcn.h>
#include <string.h>

#define EACH_WORD(X)                                                                               \
    X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9), X(10), X(11), X(12), X(13), X(14), \
        X(15), X(16), X(17), X(18), X(19), X(20), X(21), X(22), X(23)
#define PARAMETER(i) Word word##i
#define RECEIVED(i) word##i
#define PASSED(i) arguments->words[i]

typedef Word AnyFunction(EACH_WORD(PARAMETER), double real0, double real1);

enum { ILLEGAL_ADDRESS = 700 }; // CUDA's header would declare the wrappers with other types.

// The start of a cudaLaunchConfig_t.
typedef struct {
    uint32_t grid[3], block[3];
    uint64_t shared, stream;
} LaunchShape;

// The start of a cudaMemcpy3DParms. An end that is an array has no pointer.
typedef struct {
    struct {
        Word array, position[3], pointer, pitch, width, height;
    } from, to;
    Word extent[3];
} CopyBox;

// Present only on the stand-in runtime, whose notes then name the site that they are about.
static void (*tell_standin)(int64_t site);
static bool is_per_thread[FUNCTION_COUNT];
static PER_THREAD bool is_capturing;

void intercept_start(void) {
    *(void **)&tell_standin = dlsym(RTLD_DEFAULT, "warpwatch_standin_call");
    for (FunctionId function = 0; function < FUNCTION_COUNT; function++)
        is_per_thread[function] = strstr(functions[function].symbol, "_pt");
}

Word intercept_forward(FunctionId function, const Arguments *arguments) {
    AnyFunction *next = (AnyFunction *)record_next(function);
    return next(EACH_WORD(PASSED), arguments->reals[0], arguments->reals[1]);
}

static void read_shape(const LaunchShape *shape, LogCall *call) {
    if (!shape) return;
    memcpy(call->grid, shape->grid, sizeof call->grid);
    memcpy(call->block, shape->block, sizeof call->block);
    call->bytes = shape->shared;
    call->stream = shape->stream;
}

static void read_box(const CopyBox *box, LogCall *call) {
    if (!box) return;
    call->source = box->from.pointer;
    call->target = box->to.pointer;
    call->bytes = box->extent[0] * box->extent[1] * box->extent[2];
}

static void read_words(const char *meanings, const Word *words, LogCall *call) {
    for (const Word *word = words; *meanings; meanings++, word++) {
        switch (*meanings) {
        case 't':
        case 'K': call->target = *word; break;
        case 's':
        case 'A': call->source = *word; break;
        case 'n': call->bytes = *word; break;
        case 'h': call->bytes *= *word; break;
        case 'c': call->bytes = (word == words ? 1 : call->bytes) * (uint32_t)*word; break;
        case 'k': call->direction = (uint8_t)*word; break;
        case 'f':
        case 'v': call->value = (int32_t)*word; break;
        case 'q': call->stream = *word; break;
        case 'e': call->event = *word; break;
        case 'E': call->other_event = *word; break;
        case 'H': call->handle = *word; break;
        case 'g': memcpy(call->grid, word, sizeof call->grid); break;
        case 'b': memcpy(call->block, word, sizeof call->block); break;
        case 'C': read_shape(word_address(*word), call); break;
        case 'B': read_box(word_address(*word), call); break;
        default: break;
        }
    }
}

static void read_results(const char *meanings, const Word *words, LogCall *call) {
    for (const Word *word = words; *meanings; meanings++, word++) {
        const void *result = word_address(*word);
        if (*meanings == 'p') call->target = *(const Word *)result;
        if (*meanings == 'Q') call->stream = *(const Word *)result;
        if (*meanings == 'P') call->bytes = *(const Word *)result * word[2]; // Pitch by rows.
        if (*meanings == 'r') call->reading_ns = (int64_t)((double)*(const float *)result * 1e6);
    }
}

static void find_site(FunctionId function, void *frame, LogCall *call) {
    bool is_launch = functions[function].kind == CALL_LAUNCH;
    LogStack stack;
    // Any other call between a <<< >>> and its launch belongs to the launch's arguments.
    if (!is_launch || !kernels_take_configuration(&stack, &call->start_ns))
        record_walk(frame, &stack);
    call->site = record_site(function, is_launch ? kernels_find(call->target) : LOG_NONE, &stack);
    if (is_launch && call->site != LOG_NONE && !shim_log->sites[call->site].count)
        kernels_note_addresses(&shim_log->sites[call->site], word_address(call->source));
}

static Word intercept(FunctionId function, const Arguments *arguments, void *frame) {
    if (!shim_log || shim_is_inside) return intercept_forward(function, arguments);
    const ApiFunction *row = &functions[function];
    LogCall call = {.capturing = is_capturing};
    shim_is_inside = true;
    read_words(row->words, arguments->words, &call);
    if (!call.stream && is_per_thread[function]) call.stream = LOG_STREAM_PER_THREAD;
    find_site(function, frame, &call);
    if (!call.start_ns) call.start_ns = record_now_ns();
    int32_t index = record_begin(&call);
    if (row->kind == CALL_COPY) copies_note_ends(row->words, arguments->words, &call, index, frame);
    if (shim_log->keep) results_before(function);
    if (tell_standin) tell_standin(call.site);
    if (shim_log->trace) trace_blame(call.site, index);

    (void)ADD(shim_log->calls_running, 1);
    bool withheld = shim_log->trace && keep_withholds(function, &call);
    Word result = withheld ? 0 : intercept_forward(function, arguments);
    (void)ADD(shim_log->calls_running, -1);

    call.end_ns = record_now_ns();
    call.error = (int32_t)result;
    if (shim_log->trace) trace_blame(LOG_NONE, LOG_NONE);
    if (!call.error) read_results(row->words, arguments->words, &call);
    if (call.error == ILLEGAL_ADDRESS) kernels_try_addresses();
    if (row->kind == CALL_BEGIN_CAPTURE) is_capturing = !call.error;
    if (row->kind == CALL_END_CAPTURE) is_capturing = false;
    bool launched = row->kind == CALL_LAUNCH && !call.error && !call.capturing;
    if (launched) (void)ADD(shim_log->launches, 1);
    record_end(index, &call);
    if (shim_log->keep && index != LOG_NONE) keep_call(index, function, arguments, &call);
    if (shim_log->keep) results_after(function, arguments, &call);
    shim_is_inside = false;
    return result;
}

#define WRAPPER(name, kind, meanings)                                                              \
    EXPORTED AnyFunction name;                                                                     \
    Word name(EACH_WORD(PARAMETER), double real0, double real1) {                                  \
        const Arguments arguments = {{EACH_WORD(RECEIVED)}, {real0, real1}};                       \
        return intercept(FUNCTION_##name, &arguments, __builtin_frame_address(0));                 \
    }

CAPTURED_FUNCTIONS(WRAPPER)
