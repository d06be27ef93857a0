// Findings about a user's own program: its stopwatches, and the errors that it ignored.
#pragma once

#include "explain/findings/finding.h"

// These three add to the findings of the same names that a script's stopwatches get.
void find_program_not_waited(const Run *run, Findings *findings);
void find_program_first_use(const Run *run, Findings *findings);
void find_program_events_on_host(const Run *run, Findings *findings);
// Adds the mistakes of the kind whose id is being looked for.
void find_mistakes(const Run *run, Findings *findings);
void find_not_a_gpu(const Run *run, Findings *findings);
void find_untrusted_output(const Run *run, Findings *findings);
void find_files_not_kept(const Run *run, Findings *findings);
void find_stopwatches_cut(const Run *run, Findings *findings);
void find_as_written(const Run *run, Findings *findings);
