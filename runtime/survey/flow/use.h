// One piece of work's use of one allocation, which is all that the parts of this folder are told.
#pragma once

#include "model/inspection/flaw.h"
#include "survey/launch.h"

typedef struct {
    QueuedAt queued;
    FlawParty party; // Less its access and its line.
    const SimBytes *bytes[ACCESS_KIND_COUNT];
    Place places[ACCESS_KIND_COUNT];
    unsigned element_bytes; // 0 for a copy.
    uint64_t identity;      // A launch's, or 0.
    bool repeats;           // It is the last use over again.
    bool allows_races;
} Use;

static inline FlawParty use_party(const Use *use, AccessKind access) {
    FlawParty party = use->party;
    party.access = access;
    party.at = use->places[access];
    return party;
}

static inline bool bytes_meet(const SimBytes *a, const SimBytes *b) {
    return sim_bytes_overlap(a, b, NULL) > 0;
}

static inline bool bytes_cover(const SimBytes *set, const SimBytes *part) {
    return sim_bytes_overlap(set, part, NULL) == sim_bytes_count(part);
}

// Says which elements a flaw concerns, given their bytes.
static inline void flaw_set_bytes(Flaw *flaw, uint64_t first, uint64_t count, uint64_t total,
                                  unsigned element_bytes) {
    uint64_t each = MAX(element_bytes, 1);
    flaw->element_bytes = (int)each;
    flaw->element = (gint64)(first / each);
    flaw->count = (gint64)((count + each - 1) / each);
    flaw->total = (gint64)((total + each - 1) / each);
}
