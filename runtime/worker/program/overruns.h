// Copies that run past the end of the host's own memory, which the runtime cannot know.
#pragma once

#include "worker/program/history.h"

void overruns_find(Capture *capture, const History *history, const Sources *sources);
