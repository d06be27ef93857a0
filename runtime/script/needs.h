// What a draft needs of its source: kernels, types, constants and host functions. Each name is
// checked here, so that a slip gets a suggestion at the script's line and not a compiler's error.
#pragma once

#include "model/plan/build.h"
#include "script/experiment.h"

// Lists in `build` what the compiler must report on for a program's draft.
bool needs_add(const Experiment *experiment, const json_t *draft, Build *build, GError **error);
// The same for the short form, whose kernel is `entry`, or for NULL the source's only one.
bool needs_add_entry(const Experiment *experiment, Build *build, const char *entry, GError **error);
// Checks the host function, if any, that the script's `key` has put in `member` of its description.
bool needs_check_named(const Experiment *experiment, const char *member, const char *key,
                       GError **error);
