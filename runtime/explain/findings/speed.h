// Findings about where time went, from the times and the card's limits.
#pragma once

#include "explain/findings/finding.h"

void find_copies_dominate(const Run *run, Findings *findings);
void find_pageable_copy(const Run *run, Findings *findings);
void find_near_floor(const Run *run, Findings *findings);
