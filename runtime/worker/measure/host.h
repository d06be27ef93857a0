// A script's host code, on buffers of its own.
#pragma once

#include "worker/measure/data.h"

typedef struct Host Host;

// Checks each call against the function's real signature. `data` must outlive it, unchanged.
// `limit_s` is the worker's time limit, which pace.h stretches for code that is merely slow.
Host *host_new(const Data *data, double limit_s, GError **error);
void host_free(Host *host);
// Gives every buffer its first contents again, which also touches its pages.
void host_restore(Host *host);
// Runs the nth of the plan's gpu.host calls.
void host_call(Host *host, int nth);
// Restores, runs all the gpu.host calls, and returns how long they took.
gint64 host_sample(Host *host);
// Writes the right answers to the file at `path`. If the gpu.host calls gave them, sets *host_ns to
// how long those took.
bool host_write_expected(Host *host, const char *path, gint64 *host_ns, GError **error);
