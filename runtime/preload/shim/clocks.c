// The clocks that programs time themselves with. Only reads by the program's own code are logged.
#include "preload/shim/shim.h"

#include <sys/time.h>
#include <time.h>

#define NEXT(name) ((__typeof__(name) *)record_next(FUNCTION_##name))
#define NOTE(name, clock, reading_ns)                                                              \
    note(FUNCTION_##name, clock, reading_ns, __builtin_frame_address(0))

// A std::chrono::time_point is returned as the count of nanoseconds that it holds. libstdc++ has no
// frame pointers, so its own call of clock_gettime could not be followed back to the program.
EXPORTED int64_t _ZNSt6chrono3_V212steady_clock3nowEv(void);
EXPORTED int64_t _ZNSt6chrono3_V212system_clock3nowEv(void);
EXPORTED double omp_get_wtime(void);

static void note(FunctionId function, clockid_t clock, int64_t reading_ns, void *frame) {
    if (!shim_log || shim_is_inside) return;
    LogStack stack;
    record_walk(frame, &stack);
    if (!stack.depth) return;
    shim_is_inside = true; // A signal's handler may read a clock too.
    int64_t now_ns = clock == CLOCK_MONOTONIC ? reading_ns : record_now_ns();
    LogCall call = {.site = record_site(function, LOG_NONE, &stack),
                    .start_ns = now_ns,
                    .end_ns = now_ns,
                    .handle = (uint64_t)clock,
                    .reading_ns = reading_ns};
    record_end(record_begin(&call), &call);
    shim_is_inside = false;
}

static int64_t nanoseconds(const struct timespec *time) {
    return time->tv_sec * 1000000000 + time->tv_nsec;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
EXPORTED int clock_gettime(clockid_t clock, struct timespec *time) {
    int result = NEXT(clock_gettime)(clock, time);
    if (result == 0) NOTE(clock_gettime, clock, nanoseconds(time));
    return result;
}

EXPORTED int timespec_get(struct timespec *time, int base) {
    int result = NEXT(timespec_get)(time, base);
    if (result) NOTE(timespec_get, CLOCK_REALTIME, nanoseconds(time));
    return result;
}

EXPORTED int gettimeofday(struct timeval *time, void *zone) {
    int result = NEXT(gettimeofday)(time, zone);
    if (result == 0)
        NOTE(gettimeofday, CLOCK_REALTIME, time->tv_sec * 1000000000 + time->tv_usec * 1000);
    return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

EXPORTED clock_t clock(void) {
    clock_t ticks = NEXT(clock)();
    NOTE(clock, CLOCK_PROCESS_CPUTIME_ID, ticks * (1000000000 / CLOCKS_PER_SEC));
    return ticks;
}

double omp_get_wtime(void) {
    double seconds = NEXT(omp_get_wtime)();
    // OpenMP does not say where its clock starts.
    NOTE(omp_get_wtime, CLOCK_BOOTTIME, (int64_t)(seconds * 1e9));
    return seconds;
}

int64_t _ZNSt6chrono3_V212steady_clock3nowEv(void) {
    int64_t ns = NEXT(_ZNSt6chrono3_V212steady_clock3nowEv)();
    NOTE(_ZNSt6chrono3_V212steady_clock3nowEv, CLOCK_MONOTONIC, ns);
    return ns;
}

int64_t _ZNSt6chrono3_V212system_clock3nowEv(void) {
    int64_t ns = NEXT(_ZNSt6chrono3_V212system_clock3nowEv)();
    NOTE(_ZNSt6chrono3_V212system_clock3nowEv, CLOCK_REALTIME, ns);
    return ns;
}
