// Follows a program's allocations, to tell what each address that it used pointed into.
#pragma once

#include "model/stream_order.h"
#include "worker/program/history.h"

// Fills in a history's allocations, and each call's `target`, `source`, `works` and `op`.
void memory_follow(History *history);
// Whether an allocation, which may be NOWHERE, is of device memory; and had been freed by a call.
bool memory_is_device(const History *history, int allocation);
bool memory_is_freed(const History *history, int allocation, const Call *call);
// The kinds of memory at the two ends of a copy or a memset.
Transfer memory_transfer_of(const History *history, const Call *call);
// The variable that the source gave an allocation to, or else its line. Free with g_free.
char *memory_name(const History *history, const Sources *sources, int allocation);
