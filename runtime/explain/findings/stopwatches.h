// Findings about stopwatches that did not measure what they seem to.
#pragma once

#include "explain/findings/finding.h"

void find_events_on_host(const Run *run, Findings *findings);
void find_queue_full(const Run *run, Findings *findings);
void find_not_waited(const Run *run, Findings *findings);
void find_copy_blocked(const Run *run, Findings *findings);
void find_first_use(const Run *run, Findings *findings);
void find_after_copy(const Run *run, Findings *findings);
