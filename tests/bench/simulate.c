// Runs one kernel of simulator.cu in the simulator, and prints what that took. It is a program of
// its own so that its peak memory is the launch's.
//
//   warpwatch-simulate KERNEL INTS hazards|counts|plain THREADS [BLOCKS]
#include "rig.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double read_ms(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double status_mb(const char *field) {
    g_autofree char *status = NULL;
    g_file_get_contents("/proc/self/status", &status, NULL, NULL);
    return g_ascii_strtod(strstr(status, field) + strlen(field), NULL) / 1024;
}

int main(int argc, char **argv) {
    if (argc < 5) return 2;
    unsigned count = (unsigned)atoi(argv[2]), side = (unsigned)sqrt(count);
    SimLaunch launch = {{count / 256, 1, 1},
                        {256, 1, 1},
                        .hazards = g_str_equal(argv[3], "hazards"),
                        .follows_values = g_str_equal(argv[3], "hazards"),
                        .counts = g_str_equal(argv[3], "counts"),
                        .threads = (unsigned)atoi(argv[4]),
                        .max_blocks = argc > 5 ? (unsigned)atoi(argv[5]) : 0};
    if (g_str_equal(argv[1], "product")) {
        launch.grid = (SimDim){side / 32, side / 32, 1};
        launch.block = (SimDim){32, 32, 1};
    }
    g_autofree char *source = rig_read("bench/simulator.cu");
    double start_ms = read_ms(CLOCK_MONOTONIC);
    g_autofree char *ptx = rig_compile(source, "simulator.cu", launch.hazards);
    double compiled_ms = read_ms(CLOCK_MONOTONIC), before_mb = status_mb("VmRSS:");
    g_autoptr(Rig) rig = rig_new(ptx, (int)count, NULL);
    double filled_ms = read_ms(CLOCK_MONOTONIC), cpu_ms = read_ms(CLOCK_PROCESS_CPUTIME_ID);
    g_autoptr(SimReport) report = rig_launch(rig, argv[1], launch);
    const SimCounts *counts = &report->counts;
    uint64_t requests = counts->global_load.requests + counts->global_store.requests +
                        counts->shared_load.requests + counts->shared_store.requests;
    printf("launch_ms %.2f\ncpu_ms %.2f\n", read_ms(CLOCK_MONOTONIC) - filled_ms,
           read_ms(CLOCK_PROCESS_CPUTIME_ID) - cpu_ms);
    printf("compile_ms %.2f\nfill_ms %.2f\n", compiled_ms - start_ms, filled_ms - compiled_ms);
    printf("instructions %.0f\nrequests %.0f\n", (double)report->instructions_run,
           (double)requests);
    printf("peak_mb %.1f\n", status_mb("VmHWM:") - before_mb);
    return report->fault.kind || report->hazard_count;
}
