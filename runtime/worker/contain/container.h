// Runs a process, with all that it starts, so that what it does to files is held back. Afterwards
// the changes are either committed or thrown away.
//
// A thread of ours traces the process, and a seccomp filter stops it at each system call that names
// a file (syscalls.h). The call is then made on the run's own view of the disk (overlay.h). This
// needs no namespace and no privilege. It is a guard against accidents, not against an attacker.
#pragma once

#include "base/subprocess.h"

typedef struct Container Container;

typedef struct {
    // What is used as it is: each a file, a folder with all in it, or a start of paths that ends in
    // "*". An "@" stands before the name of an abstract socket. It ends with NULL.
    const char *const *shared;
    // Its changes will not be kept, so it reaches no network, device or other process either.
    bool is_repeat;
    // A container that was committed, or NULL. The run sees the files as that one first saw them.
    const Container *after;
} ContainerOptions;

typedef enum {
    CONTAINED_FULLY,
    CONTAINED_READ_ONLY,  // The system forbids tracing, so Landlock refuses every change.
    CONTAINED_NOT_AT_ALL, // The user has set CONTAINER_OFF_VARIABLE.
} Containment;

#define CONTAINER_OFF_VARIABLE "WARPWATCH_UNCONTAINED"

// Starts `process`, which leads a group, and which the container alone may signal and reap. Fails
// where there is no way to contain it.
Container *container_start(Subprocess *process, SubprocessOptions start, ContainerOptions options,
                           GError **error);
// Ends all that is in it, and throws away what was not committed.
void container_free(Container *container);

Containment container_containment(const Container *container);
// It becomes readable when the first process has ended.
int container_end_fd(const Container *container);
// Whether the first process has ended. If so, *status is as wait(2) gives it.
bool container_has_ended(Container *container, int *status);
// Whether all that it started have, too.
bool container_is_empty(Container *container);
// Sends a signal to the first process.
void container_signal(Container *container, int number);
// Kills all that is left, and waits. Returns whether that cut short a process that changes files.
bool container_stop(Container *container);
// Whether a repeat was refused the network or another program, and so may have gone otherwise.
bool container_was_cut_off(Container *container);

// Each array gains absolute paths, of which a folder's ends in a slash. Call it before committing.
void container_list_changes(Container *container, GPtrArray *written, GPtrArray *removed);
// For one that has been stopped. SIGTERM is ignored meanwhile.
bool container_commit(Container *container, GError **error);
