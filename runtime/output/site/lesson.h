// All that a lesson's page shows, from its recording: its controls, its steps and each recorded
// run.
#pragma once

#include "client/dispatcher.h"

// Where the recording lacks one of the steps, all of it is run on the CPU and estimated instead.
// Fails if the recording is damaged, or a step cannot be run.
json_t *lesson_json(Dispatcher *dispatcher, Experiment *experiment, GError **error);
