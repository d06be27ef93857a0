// Scripts and programs whose first line says what `warpwatch run --json` must give.
//
//   exit, result, mismatches  Exactly this
//   says, never               A pattern that is, or is not, in the error, the reason or a finding
//   finding, line             A finding with one of these ids, on one of these lines
//   none                      No finding with any of these ids
//   prints                    A pattern in the output
#pragma once

#include "support/support.h"

// Fails the test, and lets it go on, unless the outcome is what the file expects.
void check_case(const char *path, Outcome outcome);
// Runs each case of a folder under tests/cases, in a copy of it. `source` is "cpu" or "gpu", and
// `more` a further check, or NULL.
void check_cases(const char *folder, const char *source, void (*more)(const char *name, Outcome));
