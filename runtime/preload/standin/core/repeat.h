// Spots a launch that repeats the last to no effect, as those of a timing loop do.
#pragma once

#include "preload/standin/core/modules.h"

// Call it after every launch that is run. One that was not counted is never taken as repeatable.
void repeat_remember(const Function *function, const SimLaunch *launch, const SimReport *report);
bool repeat_is_needless(const Function *function, const SimLaunch *launch);
