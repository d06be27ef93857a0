// Compile results on disk, by content. The cache is bounded, and any failure in it only means
// compiling again.
#pragma once

#include "base/json.h"

// The result stored for `ingredients`, everything that it depends on; or NULL.
json_t *cache_find(const json_t *ingredients);
void cache_store(const json_t *ingredients, const json_t *result);
// For a result that took seconds to make, and so is worth keeping even if it is large.
void cache_store_dear(const json_t *ingredients, const json_t *result);
