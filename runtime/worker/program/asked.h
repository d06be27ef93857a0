// What the worker asks of the child that runs a whole program. It is a struct on both sides, and
// JSON only on the socket between them.
#pragma once

#include "model/plan/device.h"

typedef enum { WANT_MEASUREMENT, WANT_INSPECTION, WANT_ASSEMBLY } Want;

// Its pointers are into the JSON that it was read from.
typedef struct {
    Want want;
    const json_t *program;  // The recipe.
    const json_t *contents; // The path of each file that the front end sent, by its digest.
    const json_t *toggles;  // Those that are not at their defaults.
    bool checks;            // An inspection is to bring the run's result with it.
    bool on_gpu;
    Device device;
    int device_index;
    const char *bus_id;
    double timeout_s;
    int most_samples;
    gint64 run_id;    // Of the run that the user asked for, whose files are kept; 0 for none.
    bool first_look;  // Somebody is watching, and wants a quick first inspection.
    bool every_block; // The inspection is to take no sample.
} Asked;

json_t *asked_to_json(const Asked *asked);
Asked asked_from_json(const json_t *json);
