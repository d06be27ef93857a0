// The command that starts a worker, here or through a command such as ssh.
#pragma once

#include "base/error.h"

// `via` is a command line or NULL, and `worker` a path or NULL. Free with g_strfreev.
GStrv worker_command(const char *via, const char *worker, GError **error);
