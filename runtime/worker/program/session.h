// Everything that is done with a user's program, a step at a time, in a child of the worker. It
// keeps the build and the runs between requests, so that a toggle costs only a replay.
//
// A task with "asked" begins on that, one with "rest" gives back the GPU and keeps only the build,
// and any other takes the next step. The reply has the products that the step made, and either
// "done" or the next step's "progress", its "limit_s" and whether it "needs_gpu".
#pragma once

#include "base/error.h"
#include "base/json.h"

typedef struct Session Session;

// Input on `interrupt_fd` ends a run on the stand-in that only inspects.
Session *session_new(int interrupt_fd);
json_t *session_step(Session *session, const json_t *task, GError **error);
