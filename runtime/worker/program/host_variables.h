// The variables of a program's host code, from its debug information: where each lies, and its
// size.
#pragma once

#include "worker/program/binary.h"

typedef struct HostVariables HostVariables;

typedef struct {
    const char *name; // It lasts as long as the table.
    guint64 bytes;
    guint64 offset; // Of the address that was asked about.
    bool is_pointer, is_vector;
} HostVariable;

// It is empty if readelf cannot be run.
HostVariables *host_variables_new(const Binary *binary);
void host_variables_free(HostVariables *variables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostVariables, host_variables_free)

// `address` is an offset into the program's file as it is loaded.
bool host_variables_find_static(const HostVariables *variables, gint64 address,
                                HostVariable *found);
// `offset` is from the frame's base, in the function that holds the instruction `pc`. Variables
// that are never alive together may share a place, and the one that reaches farthest is found.
bool host_variables_find_local(const HostVariables *variables, guint64 pc, gint64 offset,
                               HostVariable *found);
