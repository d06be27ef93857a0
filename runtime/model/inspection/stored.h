// What the writer and the reader of an inspection's stored form must agree on.
#pragma once

#include "model/inspection/inspection.h"

#define INSPECTION_FORMAT 1
// Numbers are read within this, so that a sum of a few cannot overflow.
#define STORED_LARGEST (G_GINT64_CONSTANT(1) << 56)

// Counts are stored as one array of numbers, in the order of the struct, less any zeros at its end.
enum { COUNTS_FIELDS = sizeof(Counts) / sizeof(gint64) };

json_t *stored_counts(const Counts *counts);
Counts stored_read_counts(const json_t *json);

// The active lanes' offsets, as the first and then pairs of a difference and how often it repeats.
json_t *stored_offsets(const gint64 *offsets, guint32 lanes);
void stored_read_offsets(const json_t *json, guint32 lanes, gint64 *offsets);

json_t *stored_index(Index3 index);
// Each part is at least `lowest`, so that a damaged extent cannot be divided by.
Index3 stored_read_index(const json_t *json, int lowest);

// The nth number of an array.
gint64 stored_number(const json_t *array, size_t nth);

// The names of the enums' values. Each list ends with NULL.
extern const char *const fate_names[];
extern const char *const space_names[],
    *const access_names[], *const pattern_names[], *const hazard_names[],
                                                       *const trouble_names[],
                                                           *const race_cause_names[];
// The position of `name` in one of those, or -1.
int stored_choice(const char *const *names, const char *name);

// Members that are false or zero are left out.
void stored_flag(json_t *json, const char *key, bool value);
void stored_whole(json_t *json, const char *key, gint64 value);
