// A program's own stopwatches, in words. Each string is the caller's to g_free.
#pragma once

#include "model/product/capture.h"

// "Lines 15 to 17 (std::chrono) read 4.1 µs, and held 1 launch of climb (busy 2.1 ms)."
char *interval_summary(const Stopwatch *watch);
// That, and each way in which the reading misleads.
char *interval_explanation(const Stopwatch *watch);

// Each is one such way, or NULL where it does not apply.
char *interval_unwaited(const Stopwatch *watch);
char *interval_inherited(const Stopwatch *watch);
char *interval_first_use(const Stopwatch *watch);
char *interval_events_on_host(const Stopwatch *watch);
