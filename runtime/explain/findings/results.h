// Findings about the result.
#pragma once

#include "explain/findings/finding.h"

void find_launch_failed(const Run *run, Findings *findings);
void find_stale_result(const Run *run, Findings *findings);
void find_out_of_bounds(const Run *run, Findings *findings);
void find_unwritten_output(const Run *run, Findings *findings);
void find_mismatch(const Run *run, Findings *findings);
