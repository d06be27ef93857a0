// Memsets whose value was meant for whole elements, though only its lowest byte is used.
#pragma once

#include "worker/program/history.h"

void memsets_find(Capture *capture, const History *history, const Sources *sources);
