// What running a plan yields, or a part of that. All zeros is an empty one.
#pragma once

#include "model/product/capture.h"
#include "model/product/check.h"
#include "model/product/times.h"

typedef struct {
    Times times;
    Check check;
    Capture capture; // Present only for a whole program.
} Measurement;

void measurement_clear(Measurement *measurement);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Measurement, measurement_clear)

json_t *measurement_to_json(const Measurement *measurement);
// Appends the part's samples, and lets its other members replace the measurement's.
void measurement_read(Measurement *measurement, const json_t *part);
