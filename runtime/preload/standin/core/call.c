#include "preload/standin/core/call.h"

#include "model/calls/standin.h"
#include "preload/standin/core/options.h"
#include "preload/standin/core/unwritten.h"

#include <time.h>

// CUDA's interface has no argument for the runtime, so here and in this folder state is global.
static GRecMutex lock;
static bool used;
static cudaError_t spoilt;
static const Observer *observer;

static _Thread_local struct {
    int depth;
    const char *name;
    cudaError_t last_error;
    int64_t number;
} thread = {.name = "", .number = -1};

EXPORT void warpwatch_standin_observe(const Observer *given) {
    observer = given;
}

EXPORT void warpwatch_standin_call(int64_t number) {
    thread.number = number;
}

void call_lock(void) {
    g_rec_mutex_lock(&lock);
    thread.depth++;
    used = true;
}

void call_unlock(void) {
    thread.depth--;
    g_rec_mutex_unlock(&lock);
}

bool call_is_inside(void) {
    return thread.depth > 0;
}

cudaError_t call_enter(const char *name, bool needs_context) {
    call_lock();
    thread.name = name;
    cudaError_t injected = observer ? observer->call(name, needs_context) : cudaSuccess;
    return injected ?: needs_context ? spoilt : cudaSuccess;
}

cudaError_t call_leave(cudaError_t status) {
    // "Not ready" is an answer, and no failure.
    if (status != cudaSuccess && status != cudaErrorNotReady) thread.last_error = status;
    call_unlock();
    unwritten_arm();
    return status;
}

cudaError_t call_last_error(bool clear) {
    cudaError_t last = thread.last_error;
    if (clear) thread.last_error = cudaSuccess;
    return last;
}

bool call_is_per_thread(void) {
    return g_str_has_suffix(thread.name, "_ptsz") || g_str_has_suffix(thread.name, "_ptds");
}

int64_t call_number(void) {
    return thread.number;
}

bool context_is_used(void) {
    return used;
}

void context_spoil(cudaError_t error) {
    if (!spoilt) spoilt = error;
}

cudaError_t context_error(void) {
    return spoilt;
}

const Device *context_card(void) {
    return &options_get()->card;
}

int context_device_count(void) {
    return observer ? observer->devices : 1;
}

cudaError_t context_has_device(int device) {
    return REQUIRE(device >= 0 && device < context_device_count(), cudaErrorInvalidDevice);
}

int64_t context_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

void context_observe(enum cudaGraphNodeType kind, int64_t call, int64_t start_ns) {
    if (observer) observer->work(kind, call, start_ns, context_now_ns());
}
