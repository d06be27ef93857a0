// What compilers made, kept on disk by content. The cache is bounded, and any failure in it only
// means compiling again. `ingredients` is everything that a result depends on, but for this program
// itself.
#pragma once

#include "base/json.h"

// NULL if nothing is stored for them.
GBytes *cache_find(const json_t *ingredients);
void cache_store(const json_t *ingredients, GBytes *result);
// The same for a result that is JSON.
json_t *cache_find_json(const json_t *ingredients);
void cache_store_json(const json_t *ingredients, const json_t *result);
