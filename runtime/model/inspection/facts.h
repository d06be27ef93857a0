// The stored form of what is known of a hazard's index or sum.
#pragma once

#include "model/inspection/inspection.h"

// NULL where nothing is known.
json_t *facts_store_index(const IndexFacts *facts);
json_t *facts_store_sum(const SumFacts *facts);
// Each takes NULL. The names point into `json`, and are empty if they are not known.
IndexFacts facts_read_index(const json_t *json);
SumFacts facts_read_sum(const json_t *json);
