// A kernel, copy or memset as the card ran it. The shim includes this, so it needs only C's
// library.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t tag; // That of the call which asked for it.
    bool is_kernel;
    int64_t start_ns, end_ns; // On the monotonic clock.
} TracedWork;
