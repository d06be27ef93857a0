#include "model/inspection/stored.h"

#include <string.h>

const char *const space_names[] = {"global", "shared", "local", "constant", NULL};
const char *const access_names[] = {"load", "store", "atomic", NULL};
const char *const pattern_names[] = {"unknown", "same", "stride", "scattered", NULL};
const char *const hazard_names[] = {"out-of-bounds", "divergent-barrier", "race",
                                    "uninitialised", "warp-in-step",      "benign-race",
                                    "unused-result", "rounding",          NULL};
const char *const fate_names[] = {"used", "used-later", "copied-out", "left", "unused", NULL};
const char *const race_cause_names[] = {
    "unknown",      "block-atomic", "read-only-load", "at-lock",      "after-signal",
    "absent-lane",  "outside-mask", "same-result",    "equal-values", "unchanged",
    "loaded-first", "guards-store", "guards-atomic",  "same-value",   NULL};
const char *const trouble_names[] = {"none", "unsupported", "fault", "endless", NULL};

int stored_choice(const char *const *names, const char *name) {
    for (int i = 0; name && names[i]; i++) {
        if (g_str_equal(names[i], name)) return i;
    }
    return -1;
}

gint64 stored_number(const json_t *array, size_t nth) {
    gint64 number = json_integer_value(json_array_get(array, nth));
    return CLAMP(number, -STORED_LARGEST, STORED_LARGEST);
}

json_t *stored_counts(const Counts *counts) {
    gint64 fields[COUNTS_FIELDS];
    memcpy(fields, counts, sizeof fields);
    size_t used = COUNTS_FIELDS;
    while (used > 0 && fields[used - 1] == 0) used--;
    json_t *json = json_array();
    for (size_t i = 0; i < used; i++) json_array_append_new(json, json_integer(fields[i]));
    return json;
}

Counts stored_read_counts(const json_t *json) {
    gint64 fields[COUNTS_FIELDS];
    for (size_t i = 0; i < COUNTS_FIELDS; i++) fields[i] = MAX(stored_number(json, i), 0);
    Counts counts;
    memcpy(&counts, fields, sizeof counts);
    return counts;
}

json_t *stored_offsets(const gint64 *offsets, guint32 lanes) {
    gint64 active[WARP_LANES];
    int count = 0;
    for (int lane = 0; lane < WARP_LANES; lane++) {
        if (lanes >> lane & 1) active[count++] = offsets[lane];
    }
    json_t *json = json_array();
    if (count > 0) json_array_append_new(json, json_integer(active[0]));
    for (int from = 1, to = 1; from < count; from = to) {
        gint64 difference = active[from] - active[from - 1];
        while (to < count && active[to] - active[to - 1] == difference) to++;
        json_array_append_new(json, json_integer(difference));
        json_array_append_new(json, json_integer(to - from));
    }
    return json;
}

void stored_read_offsets(const json_t *json, guint32 lanes, gint64 *offsets) {
    gint64 offset = stored_number(json, 0), difference = 0, repeats = 0;
    size_t next = 1;
    for (int lane = 0; lane < WARP_LANES; lane++) {
        if (!(lanes >> lane & 1)) continue;
        offsets[lane] = offset;
        if (repeats <= 0) {
            difference = stored_number(json, next++);
            repeats = stored_number(json, next++);
        }
        offset += difference;
        repeats--;
    }
}

json_t *stored_index(Index3 index) {
    return json_pack("[iii]", index.x, index.y, index.z);
}

Index3 stored_read_index(const json_t *json, int lowest) {
    int parts[3];
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        gint64 part = stored_number(json, i);
        parts[i] = (int)CLAMP(part, lowest, G_MAXINT);
    }
    return (Index3){parts[0], parts[1], parts[2]};
}

void stored_flag(json_t *json, const char *key, bool value) {
    if (value) json_object_set_new(json, key, json_true());
}

void stored_whole(json_t *json, const char *key, gint64 value) {
    if (value) json_object_set_new(json, key, json_integer(value));
}
