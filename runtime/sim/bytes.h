// An exact set of the bytes of one buffer, by their offsets. It takes at most a bit for each byte,
// and next to nothing for long stretches that are all in it or all out of it.
//
// Wherever a set is only read, NULL is the empty set.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct SimBytes SimBytes;

// The offsets from `start` up to, but not including, `end`.
typedef struct {
    uint64_t start, end;
} SimRange;

SimBytes *sim_bytes_new(void);
SimBytes *sim_bytes_copy(const SimBytes *set);
void sim_bytes_free(SimBytes *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SimBytes, sim_bytes_free)

void sim_bytes_add_range(SimBytes *set, uint64_t offset, uint64_t bytes);
void sim_bytes_add(SimBytes *set, const SimBytes *more);
void sim_bytes_remove(SimBytes *set, const SimBytes *less);

bool sim_bytes_has(const SimBytes *set, uint64_t offset);
uint64_t sim_bytes_count(const SimBytes *set);
// How many bytes are in both, and the offset of the first of them. `first` may be NULL.
uint64_t sim_bytes_overlap(const SimBytes *a, const SimBytes *b, uint64_t *first);
// The first unbroken run of the set's bytes at or after `from`. False if there is none.
bool sim_bytes_next_run(const SimBytes *set, uint64_t from, SimRange *run);
