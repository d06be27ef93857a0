// The worker's folder in TMPDIR, which holds a folder for each child's temporary files.
#pragma once

#include <glib.h>

typedef struct {
    char *path; // NULL when TMPDIR cannot be written to. Only some work needs it.
    int lock_fd;
    GPid keeper;
    int keeper_fd;
} Folder;

// Makes the folder, and a process that removes it however the worker ends. That process also
// removes what workers left when they were killed together with theirs. It is forked, so call this
// before any thread starts.
void folder_init(Folder *folder);
// Waits until the folder has gone.
void folder_clear(Folder *folder);
// A new folder inside it, or NULL. Free with g_free.
char *folder_add(const Folder *folder);
// Our environment, with that folder as TMPDIR unless it is NULL. Free with g_strfreev.
GStrv folder_environment(const char *path);
// In a process that got one of those, the environment with the user's own TMPDIR again.
GStrv folder_outer_environment(void);
// Removes a folder and all that is in it, following no link. Does nothing for NULL.
void folder_remove(const char *path);
