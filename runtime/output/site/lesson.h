// All that a lesson's page shows, from its recording: its controls, its steps and each recorded
// run.
#pragma once

#include "client/lab.h"

// Fails if the recording is damaged, or lacks one of the steps.
json_t *lesson_json(Lab *lab, Experiment *experiment, GError **error);
