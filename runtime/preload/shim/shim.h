// The library that is preloaded into a user's program to record its CUDA calls and clock reads.
//
// It lives inside someone else's process, so it uses the C library alone and keeps its state in
// variables of its own. A recorded call costs two clock reads, a short walk of the stack and a few
// stores; anything dearer belongs to the traced run, whose stopwatches are not the ones reported.
#pragma once

#include "model/calls/log.h"
#include "worker/measure/tracer.h"

#include <stddef.h>

#define EXPORTED __attribute__((visibility("default")))
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))
// Both give the value from before.
#define ADD_ATOMICALLY(total, amount) __atomic_fetch_add(&(total), amount, __ATOMIC_RELAXED)
// An atomic operation waits for the driver's writes to the GPU to drain, which can take as long as
// the launch did. So they are used only once a second thread has made a call. At worst, that one
// call's record is lost.
#define ADD(total, amount)                                                                         \
    (shim_has_threads ? ADD_ATOMICALLY(total, amount) : ((total) += (amount)) - (amount))

typedef uint64_t Word;

// A call's arguments. cuRAND alone passes reals by value, and at most two.
enum { MOST_WORDS = 24 };
typedef struct {
    Word words[MOST_WORDS];
    double reals[2];
} Arguments;

static inline void *word_address(Word word) {
    return (void *)(uintptr_t)word; // NOLINT(performance-no-int-to-ptr)
}

// record.c. The log is NULL where nothing is recorded, as in a child of the program.
extern Log *shim_log;
extern bool shim_has_threads;
// Set while a wrapper runs, so that what the runtime calls for itself is passed straight on.
extern PER_THREAD bool shim_is_inside;
void record_start(void);
// The first use of a page takes microseconds, which a short stopwatch would show. So the pages that
// most programs need are touched before main().
void record_touch(void *memory, size_t bytes);
int64_t record_now_ns(void);
// The definition that the program would have reached without the shim; NULL if there is none.
void *record_next(FunctionId function);
// The program's part of the stack above a wrapper's frame. Empty when a library is the caller.
void record_walk(void *frame, LogStack *stack);
// Adds a return address to a stack, unless it lies outside the program's own file.
bool record_add_frame(LogStack *stack, const void *address);
// Whether an address is among the program's static variables, or in a frame of its own above a
// wrapper's; and if so where.
bool record_find_variable(Word address, void *frame, LogHostMemory *found);
// LOG_NONE when the table is full.
int32_t record_site(FunctionId function, int32_t kernel, const LogStack *stack);
// Logs a call as begun, and returns its index; LOG_NONE if there is no room for it.
int32_t record_begin(LogCall *call);
void record_end(int32_t index, const LogCall *call);

// intercept.c
void intercept_start(void);
Word intercept_forward(FunctionId function, const Arguments *arguments);

// heap.c
void heap_start(void);
// Whether an address is in a block that the program got from malloc or new, and if so where.
bool heap_find(Word address, LogHostMemory *found);

// copies.c. The bytes from a copy's first to its last, on the side whose address is at `place`.
size_t copies_span(const char *meanings, const Word *words, size_t place, const LogCall *call);
// Logs the host's memory at a copy's ends. It comes before the call, which may crash on it.
void copies_note_ends(const char *meanings, const Word *words, const LogCall *call, int32_t index,
                      void *frame);

// kernels.c. A kernel is named by its host function or its handle, and is LOG_NONE if unknown.
void kernels_start(void);
int32_t kernels_find(Word name);
// Gives a launch the place and start of the <<< >>> that it stems from, if it does.
bool kernels_take_configuration(LogStack *stack, int64_t *start_ns);
void kernels_note_addresses(LogSite *site, void *const *values);
// Fills in every site's `host_words`, the first time that it is called.
void kernels_try_addresses(void);

// trace.c. Work that the thread queues from now on is laid at the door of this site and call.
void trace_blame(int32_t site, int32_t call);
// Starts the tracer, or says in the log why it cannot.
void trace_start(bool has_graphs);

// keep.c. A call as it can be made again, with copies of the host memory that it read.
typedef struct {
    FunctionId function;
    Arguments arguments;
} KeptCall;

// Whether a call must be left out, because it would release what a replay needs.
bool keep_withholds(FunctionId function, const LogCall *call);
void keep_call(int32_t index, FunctionId function, const Arguments *arguments, const LogCall *call);
// NULL for a call that was not kept.
const KeptCall *keep_find(int32_t index);
// Page-locks the copies of pageable memory, or lets them go again. Returns CUDA's error.
int keep_pin(bool pinned);
bool keep_is_on_host(const void *address);
bool keep_is_pinned(const void *address);

// results.c. In a run that is kept, the first two stand on either side of each call.
void results_before(FunctionId function);
void results_after(FunctionId function, const Arguments *arguments, const LogCall *call);
// Waits for the copies that are still under way, and takes them in.
void results_settle(void);

// replay.c. Carries out the log's orders each time that it is asked, until the asker has gone.
void replay_serve(void);

// One of the runtime's own functions, never a wrapper. For files that include CUDA's header.
#define RUNTIME(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
