// Why a card refuses a launch, in the same words for a script, a program and a submission.
#pragma once

#include "model/plan/device.h"

// The limit that it breaks, its value and what would work, to follow a colon. NULL if it breaks
// none. Free with g_free.
char *refusal_words(const Device *device, LaunchNeeds needs);
