// Whether a run's result is right, and so what its times may be used for.
#pragma once

#include "model/run.h"

// From best to worst, so that `<= RESULT_UNCHECKED` means that nothing is known to be wrong.
typedef enum { RESULT_OK, RESULT_UNCHECKED, RESULT_WRONG, RESULT_FAILED, RESULT_PENDING } Result;

const char *result_name(Result result);
// These take a run that has data.
Result verdict_of(const Run *run);
// Why, in a sentence. Free with g_free.
char *verdict_reason(const Run *run);
// The elements that differ or are unwritten.
gint64 verdict_mismatches(const Run *run);
// The gravest hazard that takes the tick away, or NULL.
const Hazard *verdict_hazard(const Run *run);
// The launch that was refused, or NULL.
const Op *verdict_refused(const Run *run);
// The limit that it broke. Free with g_free.
char *verdict_refusal(const Run *run);
// Whether a stopwatch measured the work, of a program that is not known to be wrong.
bool verdict_trusts(const Run *run, int watch);
// Why a time may not be used to claim a speed-up, in a word or two; NULL when it may. This asks
// more than verdict_trusts: the result must have been checked, and a host bar must be host code.
const char *verdict_bars_claim(const Run *run, int watch);
