// Every finding about a run. Findings are pure functions of the run.
#pragma once

#include "explain/findings/finding.h"

// An array of Finding, which frees their texts with itself. Those that matter come first, by tier
// and then by the time that they would save; the minor ones follow.
GArray *findings_of(const Run *run);
// Walks the kinds: NULL gives the first, and the last gives NULL.
const FindingKind *findings_next_kind(const FindingKind *kind);
