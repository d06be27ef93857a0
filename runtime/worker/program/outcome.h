// How a run of a program ended, and whether that makes it a failure.
#pragma once

#include "model/product/check.h"
#include "worker/program/history.h"

// Fills in the output, the exit status and any fault, and adds a crash to the mistakes.
void outcome_judge(Check *check, Capture *capture, const Process *process, const History *history);
// Why a run on the stand-in left no report, as a clause. Free with g_free.
char *outcome_why_uninspected(const Process *process, const History *history);
