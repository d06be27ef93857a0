// Tells host code that is slow from host code that is stuck, by watching the memory that it writes.
//
// A plain loop on one CPU core may need a thousand times as long as the kernel that it checks, and
// that is no fault of the kernel's.
#pragma once

#include <glib.h>

// How many time limits long host code may run, while it keeps a pace that would finish within them.
enum { PACE_MOST_LIMITS = 6 };

typedef struct {
    const char *start;
    gsize bytes;
} HostRegion;

typedef struct Pace Pace;

// Watches from a thread of its own, and takes `regions`, an array of HostRegion. While the code
// gets on, the worker's time limit is put off. When it is too slow to finish, the worker gets an
// ERROR_UNAVAILABLE that names it as `who`, and this process ends. Code that writes nothing new is
// left to the time limit.
Pace *pace_new(GArray *regions, double limit_s, const char *who);
// Takes NULL too.
void pace_free(Pace *pace);
