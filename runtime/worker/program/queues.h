// Works out, from the calls alone, by when each piece of work was sure to have ended. It needs no
// GPU, and so finds a missing wait on the stand-in too.
#pragma once

#include "worker/program/history.h"

// Fills in the `order`, and each call's `lane`, `non_blocking`, `staged` and `waited_by`. It needs
// memory_follow to have run.
void queues_follow(History *history);
