// Findings about launches that leave much of the GPU idle.
#pragma once

#include "explain/findings/finding.h"

void find_gpu_underfilled(const Run *run, Findings *findings);
void find_partial_wave(const Run *run, Findings *findings);
