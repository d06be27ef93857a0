// What the files that read an inspection's stored form share.
#pragma once

#include "model/inspection/names.h"

typedef struct {
    Inspection *inspection;
    Names names;
    const json_t *arrays;
    bool damaged;
} InspectionReader;

// The inspection's own copy; empty for NULL.
const char *read_text(InspectionReader *reader, const char *text);
int read_choice(InspectionReader *reader, const json_t *json, const char *key,
                const char *const *names);
gint64 read_count(const json_t *json, const char *key);
Place read_place(InspectionReader *reader, const json_t *json);
// Whether the line has a comment such as `// warpwatch: allow race, uninitialised`. `id` is a
// pattern.
bool read_allows(const InspectionReader *reader, Place place, const char *id);

void read_flaws(InspectionReader *reader, const json_t *stored);
// Call it once the kernels have been read.
void read_estimate(InspectionReader *reader, const json_t *json);
