// Findings about the conditions under which the figures were taken.
#pragma once

#include "explain/findings/finding.h"

void find_gpu_shared(const Run *run, Findings *findings);
void find_noisy(const Run *run, Findings *findings);
void find_untraced(const Run *run, Findings *findings);
void find_no_host_bar(const Run *run, Findings *findings);
void find_kernel_as_host(const Run *run, Findings *findings);
void find_compiled_by_nvcc(const Run *run, Findings *findings);
