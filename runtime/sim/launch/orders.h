// Whether the order of a launch's threads matters, found by running it again in other orders.
#pragma once

#include "sim/launch/attempt.h"

// Settles each race that the attempt left on trial as benign or not, and adds the races that the
// order in which threads took a lock had hidden. Call it once all else has been gathered: it undoes
// what the attempt wrote, and unless the launch is dry, writes it again.
void orders_try(SimReport *report, Attempt *attempt);
