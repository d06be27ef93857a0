// The system calls by which a process reaches beyond itself, and what a container makes of each.
// A seccomp filter stops a thread at these alone, so the GPU's driver runs at its full speed.
#pragma once

#include "worker/contain/changes.h"
#include "worker/contain/tracee.h"

#include <linux/filter.h>

// What the threads in one container share.
typedef struct {
    FileChanges changes;
    GHashTable *tracees; // The Tracee of each thread, by its id.
    bool is_repeat;      // As in ContainerOptions.
    bool was_cut_off;    // A repeat was refused a way to reach another program.
    GPtrArray *listed;   // The paths in the listings that were made, each ending with NULL.
} ContainedRun;

// An array of struct sock_filter. With no tracer it only refuses, and leaves files to Landlock.
GArray *syscalls_filter(bool is_repeat, bool has_tracer);
// Decides the call at which the filter has stopped a thread.
void syscalls_handle(ContainedRun *run, Tracee *tracee);
