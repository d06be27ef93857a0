// The values that a page holds once and names by number. Runs that differ in a toggle share most of
// what they show.
#pragma once

#include "base/json.h"

typedef struct {
    json_t *values;
    GHashTable *numbers; // By a value's JSON.
} Pool;

Pool pool_new(void);
void pool_clear(Pool *pool);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pool, pool_clear)
// Takes the reference, and returns the value's number as a new one.
json_t *pool_add(Pool *pool, json_t *value);
// Takes what output/web/ has written into `markup`, which it empties. Each line is pooled, and then
// the list of their numbers. Returns that list's number, or null for no markup.
json_t *pool_markup(Pool *pool, GString *markup);

// A user's text with its control characters made visible. The second also frees it.
json_t *pool_text(const char *text);
json_t *pool_taken_text(char *text);
