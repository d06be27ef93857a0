// Threads that meet at one element because its index is wrong. An atomic would hide that.
#pragma once

#include "explain/race_site.h"

// Both threads reached the element by `subscript`, as in "[y*width+x]". The sentence is the
// caller's to g_free, and NULL if no mistake is plain.
char *cure_index(const RaceSite *site, const char *subscript);
// Whether the subscript looks meant to give each of the two threads an element of its own.
bool index_is_meant_as_own(const RaceSite *site, const char *subscript);
