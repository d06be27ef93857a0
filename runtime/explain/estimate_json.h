// A result's "estimate", which docs/formats.md describes.
#pragma once

#include "model/run.h"

// NULL for a run that has none.
json_t *estimate_of_run_json(const Run *run);
