// The life of the program: its start, its end, and where a signal found it.
#include "preload/shim/shim.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef int Main(int argc, char **argv, char **environment);

EXPORTED int __libc_start_main(Main *main, int argc, char **argv, void *init, void *fini,
                               void *loader_fini, void *stack_end);

enum { SIGNAL_STACK_BYTES = 256 * 1024, MOST_FRAMES = 128 };

static Main *program_main;

static void note_signal(int number) {
    void *frames[MOST_FRAMES];
    alarm(1); // What follows may wait for a lock that the program held.
    int count = shim_log && !shim_log->stopped_at.depth ? backtrace(frames, MOST_FRAMES) : 0;
    for (int i = 0; i < count; i++) {
        // The first of the program's frames may be the very instruction, and no return address.
        const char *address = frames[i];
        record_add_frame(&shim_log->stopped_at, address + (i == 2));
    }
    fflush(stdout); // On a terminal the user would have seen it.
    signal(number, SIG_DFL);
    raise(number);
}

// warpwatch sends SIGXCPU at the time limit. The handler has a stack of its own, since the
// program's may be what overflowed.
static void watch_signals(void) {
    static char stack[SIGNAL_STACK_BYTES];
    const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGXCPU};
    const struct sigaction action = {.sa_handler = note_signal,
                                     .sa_flags = SA_ONSTACK | SA_NODEFER};
    void *frame = NULL;
    backtrace(&frame, 1); // Its first use loads a library, which a handler must not.
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        // The stand-in runtime may have come first, and catches some faults for itself.
        struct sigaction old;
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(numbers[i], &action, NULL);
    }
}

__attribute__((constructor)) static void start(void) {
    heap_start();
    record_start();
    intercept_start();
    kernels_start();
    if (shim_log) watch_signals();
    // Whatever the program starts in its turn runs as it is.
    unsetenv(LOG_VARIABLE);
    unsetenv("LD_PRELOAD");
}

// This comes before the exit handlers, which take CUDA down.
static void end(void) {
    if (!shim_log || shim_log->main_end_ns) return;
    shim_log->main_end_ns = record_now_ns();
    if (!shim_log->trace) return;
    shim_is_inside = true;
    if (shim_log->call_count)
        shim_log->end_error =
            (int32_t)intercept_forward(FUNCTION_cudaDeviceSynchronize, &(Arguments){0});
    if (shim_log->keep) results_settle();
    shim_log->traced = tracer_flush();
    if (shim_log->keep) replay_serve();
    _exit(0); // All that is wanted of this run is in the log.
}

static int run_main(int argc, char **argv, char **environment) {
    if (shim_log && shim_log->trace) trace_start(false);
    if (shim_log) shim_log->main_start_ns = record_now_ns();
    int status = program_main(argc, argv, environment);
    end();
    return status;
}

int __libc_start_main(Main *main, int argc, char **argv, void *init, void *fini, void *loader_fini,
                      void *stack_end) {
    program_main = main;
    return RUNTIME(__libc_start_main)(run_main, argc, argv, init, fini, loader_fini, stack_end);
}

EXPORTED void exit(int status) {
    end();
    RUNTIME(exit)(status);
    __builtin_unreachable();
}
