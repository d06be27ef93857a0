// Joins a draft to what the compiler reported.
#pragma once

#include "model/plan/plan.h"
#include "model/plan/report.h"
#include "model/plan/settings.h"

// Gives each buffer of a draft its layout and notes which get written, then checks every size and
// argument.
Plan *bind_draft(json_t *json, const Report *report, const Settings *settings, GError **error);
