// A run of a program on the stand-in runtime, and what the simulator saw in it.
#pragma once

#include "survey/policy.h"
#include "worker/program/history.h"

typedef struct {
    GStrv ptx, debug_ptx; // Paths of PTX that replaces the program's own; NULL for none.
    PolicyId policy;
    bool watches_unwritten;
} StandinOptions;

// *report gets the stand-in's report, with the user's own names for files; it is never NULL.
Process *standin_run(const Binary *binary, const Sources *sources, ProcessOptions options,
                     const StandinOptions *standin, json_t **report, GError **error);
// The line of the host's instruction that a note of the report names.
Place standin_host_place(const json_t *note, Binary *binary, const Sources *sources);
// Adds to a capture the waits that the report found missing, which a GPU would miss too.
void standin_add_hazards(Capture *capture, const json_t *report, const History *history,
                         Binary *binary, const Sources *sources);
// Adds what the stand-in could not do, and whether the output can be trusted.
void standin_add_limits(Capture *capture, const json_t *report, const History *history);
