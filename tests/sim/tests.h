// Each file of the simulator's tests adds its own.
#pragma once

#include "rig.h"

// kernels/costs.cu, compiled once.
const char *costs_ptx(bool debug);

void add_kernel_tests(void);
void add_count_tests(void);
void add_launch_tests(void);
void add_footprint_tests(void);
void add_fuzz_tests(void);
void add_thread_tests(void);
