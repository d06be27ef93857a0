// From an experiment and its settings to a build, and with that build's report to a plan.
#pragma once

#include "model/plan/device.h"
#include "script/experiment.h"

// Runs the script's program. The draft's "build" is what must be compiled.
json_t *draft_new(Experiment *experiment, const Settings *settings, GError **error);
// A draft is made before the card is known, so that a mistake in the script shows at once. This
// makes it again for the card, if the script looked at gpu.card.
bool draft_fit_card(Experiment *experiment, json_t **draft, const Settings *settings,
                    const Device *card, GError **error);
// Completes the draft, which must not be used again.
Plan *draft_to_plan(Experiment *experiment, json_t *draft, const Settings *settings,
                    const Report *report, GError **error);
