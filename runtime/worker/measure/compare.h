// Compares a buffer with its right answer.
#pragma once

#include "model/plan/plan.h"
#include "model/product/check.h"

// Adds the elements that differ, or that still hold the poison, to `check`.
void compare_buffer(const Buffer *buffer, const char *expected, const char *got,
                    BufferCheck *check);
// Counts an element that was never written. Call it in the order of the elements.
void compare_note_unwritten(BufferCheck *check, gint64 index);
// Whether all `count` bytes, of which there is at least one, are `byte`.
bool compare_is_all(const char *bytes, gsize count, int byte);
