// For each of some threads, warps and blocks, the clock below which its accesses are known.
//
// A vector clock never changes, and NULL is the empty one. It is a tree that shares its branches
// with the clocks that it was made from, so a lock that a million threads pass costs a logarithm
// for each. References are not atomic: a clock stays with one machine.
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct VectorClock VectorClock;

void vector_clock_unref(VectorClock *clock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VectorClock, vector_clock_unref)

// 0 for a key that it lacks.
uint32_t vector_clock_get(const VectorClock *clock, uint32_t key);
// Each replaces the reference in *to.
void vector_clock_assign(VectorClock **to, VectorClock *from);
void vector_clock_join(VectorClock **to, VectorClock *more);
void vector_clock_raise(VectorClock **to, uint32_t key, uint32_t value);
