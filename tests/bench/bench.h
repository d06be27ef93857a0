// The benchmark. Each section prints rows of a Markdown table.
#pragma once

#include "support/screen.h"

// The GPU route's row holds a new figure, and no longer the mark of one that is awaited.
#define NEW_BARS "^ GPU route [^…\\n]*\\d (µs|ms|s)[^…\\n]*$"

typedef struct {
    double values[64];
    int count;
} Series;

void series_add(Series *series, double value);
double series_median(Series series);
// A row for a figure that should be at most `limit`. A NaN limit means that the peer which sets it
// is not installed.
void report(const char *what, double figure, double limit, const char *unit, const char *basis);
void report_peer(const char *what, double figure, const char *unit);
// Builds a program with nvcc and an optional flag, and returns its path; NULL without nvcc.
const char *build_with_nvcc(const char *source, const char *name, const char *flag);

// The sum of the peaks of the product's processes that are running.
double peak_memory_mb(void);

void bench_keys(void);
void bench_latency(void);
void bench_edit_wait(void);
void bench_accuracy(void);
void bench_export(void);
void bench_capture(void);
void bench_program_edits(void);
void bench_class(void);
void bench_grading(void);
void bench_grading_scale(void);
void bench_idle(void);
void bench_scale(void);
void bench_input(void);
void bench_recording(void);
void bench_edits_to_counts(void);
void bench_inspection(void);
void bench_simulator(void);
// Runs a part of tests/bench/peers.py, and reads a figure of its output; NaN if there is none.
const char *peers_run(const char *part);
double peers_read(const char *output, const char *name);
// The same for its "timers", which run only once.
double peer_figure(const char *name);
