// Findings about what the compiler made of a kernel.
#pragma once

#include "explain/findings/finding.h"

void find_no_stores(const Run *run, Findings *findings);
void find_debug_build(const Run *run, Findings *findings);
void find_double_math(const Run *run, Findings *findings);
void find_register_spill(const Run *run, Findings *findings);
