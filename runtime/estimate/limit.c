#include "estimate/limit.h"

#include <glib.h>

static const char *const limit_names[TIME_LIMIT_COUNT] = {"dram",   "l2",      "l1",      "shared",
                                                          "issue",  "float",   "double",  "special",
                                                          "tensor", "atomics", "latency", "launch"};

static const char *const cure_names[CURE_COUNT] = {"nothing",    "uncoalesced", "bank-conflicts",
                                                   "divergence", "contention",  "doubles",
                                                   "local",      "occupancy",   "partial-wave"};

const char *limit_name(TimeLimit limit) {
    return limit_names[limit];
}

TimeLimit limit_named(const char *name) {
    TimeLimit limit = 0;
    while (limit < TIME_LIMIT_COUNT && g_strcmp0(limit_names[limit], name) != 0) limit++;
    return limit;
}

const char *cure_name(CureKind cure) {
    return cure_names[cure];
}

CureKind cure_named(const char *name) {
    CureKind cure = 0;
    while (cure < CURE_COUNT && g_strcmp0(cure_names[cure], name) != 0) cure++;
    return cure;
}
