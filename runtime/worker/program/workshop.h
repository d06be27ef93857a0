// The program in hand, and the last build that succeeded. All zeros is an empty one.
#pragma once

#include "worker/program/binary.h"
#include "worker/program/messages.h"

typedef struct {
    Sources *sources;
    char *key; // Of the recipe that they come from, with what the program is given.
    int arch;
    char *wanted_key; // Of the build that they need.

    Binary *binary;
    char *binary_key, *host_key; // Its own, and its sources' preview_key.
} Workshop;

// Whether it already holds the very program that is asked for.
bool workshop_holds(const Workshop *workshop, const ProgramLoad *load);
// Replaces the sources, so nothing that borrows from them may be left.
bool workshop_take(Workshop *workshop, const ProgramLoad *load, GError **error);
bool workshop_is_built(const Workshop *workshop);
// Whether building will take nvcc, while the last build's host code would still serve.
bool workshop_can_preview(const Workshop *workshop);
bool workshop_build(Workshop *workshop, GError **error);
