// What happened in a run, and why, in plain words. Findings are pure functions of the run.
#pragma once

#include "analysis/run.h"

typedef struct {
    const char *id;
    bool grave; // The result or a reading cannot be believed.
    // This run's figures and the key to press, or NULL when it does not apply. Free with g_free.
    char *(*find)(const Run *run);
    const char *background;
} FindingKind;

typedef struct {
    const FindingKind *kind;
    char *text;
} Finding;

// An array of Finding, the most important first, which frees their texts with itself.
GArray *findings_of(const Run *run);

// findings_result.c
char *find_launch_failed(const Run *run);
char *find_stale_result(const Run *run);
char *find_out_of_bounds(const Run *run);
char *find_unwritten_output(const Run *run);
char *find_mismatch(const Run *run);
// findings_timing.c
char *find_gpu_shared(const Run *run);
char *find_events_on_host(const Run *run);
char *find_not_waited(const Run *run);
char *find_first_use(const Run *run);
char *find_near_floor(const Run *run);
char *find_noisy(const Run *run);
char *find_untraced(const Run *run);
char *find_no_host_bar(const Run *run);
char *find_compiled_by_nvcc(const Run *run);
// findings_speed.c
char *find_no_stores(const Run *run);
char *find_double_math(const Run *run);
char *find_register_spill(const Run *run);
char *find_copies_dominate(const Run *run);
char *find_pageable_copy(const Run *run);
char *find_gpu_underfilled(const Run *run);
char *find_fits_in_cache(const Run *run);
