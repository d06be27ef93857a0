// The scripts that `warpwatch new` writes.
#pragma once

#include "base/error.h"
#include "model/code/origin.h"

// A script around the kernels of `source_path`, to be saved as `script_path`. Free with g_free.
char *starter_around(const char *source_path, const char *script_path, GError **error);

// Its parts, for other scripts. Each string is the caller's to g_free.
// A file's source, which has at least one kernel.
Origin *starter_read(const char *path, GError **error);
// The lines of a `program` that launch a kernel, and call its reference if there is one. *flat says
// whether its threads have one dimension.
char *starter_launch(const Outline *outline, const Item *kernel, const Item *reference, bool *flat);
// As a Lua string that holds no @, which marks the places in a template.
char *starter_quote(const char *text);
// The path of `target` from the folder of `script`.
char *starter_relative_path(const char *target, const char *script);
