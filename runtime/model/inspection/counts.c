// Counts, places and thread indices: the small values that an inspection is made of.
#include "model/inspection/stored.h"

#include <math.h>
#include <string.h>

bool place_equal(Place a, Place b) {
    return a.line == b.line && g_strcmp0(a.file, b.file) == 0;
}

Index3 index3_of(gint64 nth, Index3 extents) {
    gint64 row = nth / extents.x;
    return (Index3){(int)(nth % extents.x), (int)(row % extents.y), (int)(row / extents.y)};
}

gint64 index3_rank(Index3 index, Index3 extents) {
    // Unsigned, so that the figures of a damaged recording wrap and do no harm.
    guint64 row = (guint64)index.y + (guint64)extents.y * (guint64)index.z;
    return (gint64)(((guint64)index.x + (guint64)extents.x * row) & G_MAXINT64);
}

void counts_add(Counts *sum, const Counts *part) {
    gint64 most = MAX(sum->most_on_one_address, part->most_on_one_address);
    gint64 sums[COUNTS_FIELDS], parts[COUNTS_FIELDS];
    memcpy(sums, sum, sizeof sums);
    memcpy(parts, part, sizeof parts);
    for (size_t i = 0; i < COUNTS_FIELDS; i++) {
        if (__builtin_add_overflow(sums[i], parts[i], &sums[i])) sums[i] = G_MAXINT64;
    }
    memcpy(sum, sums, sizeof sums);
    sum->most_on_one_address = most;
}

double counts_active_lanes(const Counts *counts) {
    if (counts->instructions == 0) return NAN;
    return (double)counts->lane_instructions / (double)counts->instructions;
}

static json_t *traffic_to_json(Traffic traffic, const char *unit) {
    return json_pack("{s:I, s:I, s:I}", "requests", (json_int_t)traffic.requests, unit,
                     (json_int_t)traffic.cost, "least", (json_int_t)traffic.least);
}

json_t *counts_to_json(const Counts *counts) {
    const struct {
        const char *key, *unit;
        Traffic traffic;
    } kinds[] = {
        {"global_load", "sectors", counts->global_load},
        {"global_store", "sectors", counts->global_store},
        {"shared_load", "wavefronts", counts->shared_load},
        {"shared_store", "wavefronts", counts->shared_store},
        {"local_load", "sectors", counts->local_load},
        {"local_store", "sectors", counts->local_store},
    };
    json_t *json =
        json_pack("{s:I, s:o}", "instructions", (json_int_t)counts->instructions, "active_lanes",
                  counts->instructions ? json_real(counts_active_lanes(counts)) : json_null());
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        json_object_set_new(json, kinds[i].key, traffic_to_json(kinds[i].traffic, kinds[i].unit));
    json_object_set_new(json, "atomic",
                        json_pack("{s:I, s:I}", "requests", (json_int_t)counts->atomics,
                                  "most_on_one_address", (json_int_t)counts->most_on_one_address));
    json_object_set_new(json, "branches",
                        json_pack("{s:I, s:I}", "taken", (json_int_t)counts->branches, "divergent",
                                  (json_int_t)counts->divergent_branches));
    json_object_set_new(json, "barriers", json_integer(counts->barriers));
    json_object_set_new(json, "flops", json_integer(counts->flops));
    return json;
}
