// Inspects the plan that a simulator has loaded.
#pragma once

#include "worker/measure/simulator.h"

// The inspection's stored form.
json_t *inspector_run(Simulator *simulator, const Inspect *inspect, GError **error);
