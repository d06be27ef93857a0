// From a draft to the plan that runs. The transfers, sync and launch toggles decide here which
// operations there are. Warm-up, pinned, timer and cache become flags of the plan, which the runner
// obeys.
#pragma once

#include "model/plan/plan.h"
#include "model/plan/report.h"
#include "model/plan/settings.h"

// Checks the draft's types, sizes and arguments against the report, then schedules it under
// `settings`. The draft is completed in place and must not be used again.
Plan *schedule_plan(json_t *json, const Report *report, const Settings *settings, GError **error);
// The second half alone, for a draft that needs no checks, as a captured program's does not.
Plan *schedule_checked(const Plan *draft, const Settings *settings, GError **error);
