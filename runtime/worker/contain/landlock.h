// Landlock, by which a process gives up rights to files for good.
#pragma once

#include <stdbool.h>

typedef enum { LANDLOCK_READING = 1, LANDLOCK_WRITING = 2 } LandlockRights;

// Rules that take these rights away everywhere, as a descriptor; -1 if the kernel has no Landlock.
int landlock_new(LandlockRights denied);
// Gives one kind back, at and under a path.
void landlock_allow(int rules, const char *path, LandlockRights allowed);
// Binds the calling thread and all that it starts. It may be called between fork and exec.
bool landlock_enforce(int rules);
