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
} ProgramBuilder;

// Whether it already holds the very program that is asked for.
bool builder_holds(const ProgramBuilder *builder, const ProgramLoad *load);
// Replaces the sources, so nothing that borrows from them may be left.
bool builder_load(ProgramBuilder *builder, const ProgramLoad *load, GError **error);
bool builder_is_built(const ProgramBuilder *builder);
// Whether building will take nvcc, while the last build's host code would still serve.
bool builder_can_preview(const ProgramBuilder *builder);
bool builder_build(ProgramBuilder *builder, GError **error);
