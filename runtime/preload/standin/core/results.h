// A fingerprint of all that the program copies from the device to the host, in the order in which
// it asked for the copies.
#pragma once

#include "model/stream_order.h"
#include "preload/standin/core/copy.h"

// Each takes any copy, and passes over those that bring no results. The first is called when it is
// queued, and the second when it runs.
void results_expect(const Copy *copy, Serial serial);
void results_take(const Copy *copy, Serial serial);
// Adds `outputs` to a report, if there are any.
void results_describe(json_t *report);
