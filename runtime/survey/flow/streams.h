// Finds two launches or copies that touch the same bytes of an allocation in no promised order.
#pragma once

#include "survey/flow/use.h"

typedef struct {
    GQueue uses; // Of Use, the newest first, each with its own bytes.
} StreamLog;

void stream_log_clear(StreamLog *log);
// Whether the use races with an earlier one.
bool stream_log_add(StreamLog *log, const Use *use, Flaw *race);
