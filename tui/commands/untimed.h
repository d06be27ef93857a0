// The products of a recording that hold no time: assembly and inspections. They cost far more than
// the samples do, so several workers make them at once, before any timing starts.
#pragma once

#include "commands/recording_target.h"

// Stops early, without an error, once the steady clock passes `deadline_ns`.
bool untimed_record(const Options *options, GArray *targets, Cover cover, gint64 deadline_ns,
                    GError **error);
