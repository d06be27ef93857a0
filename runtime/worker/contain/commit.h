// Makes a run's changes on the disk, in the order in which it made them, and keeps what they
// replace. Files are written in place, so they keep their owners, other names and access lists.
#pragma once

#include "base/error.h"
#include "worker/contain/changes.h"

// One step back: a rename from `path` to `moved_from`, or else what was at `path`.
typedef struct {
    char *path;
    char *moved_from;
    char *saved; // NULL if nothing was there.
} UndoStep;

GArray *undo_steps_new(void);
// Has an overlay show the files as they were before the commit that made these steps.
void undo_apply(const GArray *steps, FileOverlay *overlay);

// It stops at the first change that fails, since a later one may count on it.
bool commit_changes(FileChanges *changes, GArray *undo, GError **error);

// What the changes come to, before they are committed. Each array gains paths, in order.
void commit_describe(const FileChanges *changes, GPtrArray *written, GPtrArray *removed);
