// Shares instructions among launches whose number is not known in advance.
//
// The nth launch adds an nth of the full amount, and may use what earlier ones have left. So no
// launch is too late to be looked at, and yet a thousand large ones cost only seven times one.
#pragma once

#include "survey/policy.h"

typedef struct {
    gint64 full;
    gint64 left; // Below 0 after a block that overran, until later launches have made that up.
    gint64 launches;
} Allowance;

static inline void allowance_add_launch(Allowance *allowance) {
    allowance->launches++;
    gint64 earned = allowance->full / allowance->launches;
    allowance->left = MIN(allowance->left + earned, allowance->full);
}

// For a kernel's first launch, which earlier kernels must not have crowded out.
static inline void allowance_add_kernel(Allowance *allowance) {
    allowance->left = MAX(allowance->left, allowance->full / 8);
}
