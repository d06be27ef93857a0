// What every call into the stand-in shares: one lock, the last error, and a spoilt context.
#pragma once

#include "model/plan/device.h"
#include "preload/standin/core/observer.h"

#include <cuda_runtime_api.h>
#include <glib.h>

#define EXPORT __attribute__((visibility("default")))

// Each defines a function of the runtime by an expression for its outcome, which is evaluated under
// the lock. `first ?: second` reads "first, and if that succeeds, second".
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_CALL(name, needs_context, parameters, outcome)                                      \
    EXPORT cudaError_t name parameters;                                                            \
    cudaError_t name parameters {                                                                  \
        return call_leave(call_enter(__func__, needs_context) ?: (outcome));                       \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define CALL(name, parameters, outcome) DEFINE_CALL(name, true, parameters, outcome)
// One that still answers after a kernel has faulted.
#define QUERY(name, parameters, outcome) DEFINE_CALL(name, false, parameters, outcome)
// Programs built with `--default-stream per-thread` call twins with these suffixes.
#define STREAM_CALL(name, parameters, outcome)                                                     \
    CALL(name, parameters, outcome) CALL(name##_ptsz, parameters, outcome)
#define BLOCKING_CALL(name, parameters, outcome)                                                   \
    CALL(name, parameters, outcome) CALL(name##_ptds, parameters, outcome)

#define REQUIRE(condition, error) ((cudaError_t)((condition) ? cudaSuccess : (error)))
#define VALID(condition) REQUIRE(condition, cudaErrorInvalidValue)
// For something that cannot fail, and for nothing at all.
#define DONE(action) ((action), SUCCEED)
#define SUCCEED ((cudaError_t)cudaSuccess)
// Stores a result where the caller asked for it.
#define ANSWER(place, value) VALID((place) != NULL && (*(place) = (value), true))

// Takes the lock, which call_leave gives back, and returns the error that stops this call, if any.
cudaError_t call_enter(const char *name, bool needs_context);
// Keeps a failure as the thread's last error, and passes it on.
cudaError_t call_leave(cudaError_t status);
// The same lock, for work that is no call of the program's.
void call_lock(void);
void call_unlock(void);
// Whether this thread holds the lock.
bool call_is_inside(void);

cudaError_t call_last_error(bool clear);
// Whether stream 0 means the thread's own stream in this call.
bool call_is_per_thread(void);
// What warpwatch_standin_call last gave for this thread, or -1.
int64_t call_number(void);

// Whether anything has called the stand-in or registered code with it.
bool context_is_used(void);
// After a kernel's fault, every call that needs the context gives this error. The first one stays.
void context_spoil(cudaError_t error);
cudaError_t context_error(void);

const Device *context_card(void);
int context_device_count(void);
cudaError_t context_has_device(int device);
int64_t context_now_ns(void);
// Tells a test's observer of work that began at `start_ns` and has just ended.
void context_observe(enum cudaGraphNodeType kind, int64_t call, int64_t start_ns);

// Device addresses are numbers here, and pointers in CUDA's interface.
static inline void *host_pointer(uint64_t address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

static inline uint64_t address_of(const void *pointer) {
    return (uintptr_t)pointer;
}
