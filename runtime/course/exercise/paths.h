// Questions about paths that a link, a `..` or a second name must not fool.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Whether both exist and are one file, even by a hard link.
bool paths_same_file(const char *a, const char *b);
// Whether one of `paths` is that file.
bool paths_hold(const GPtrArray *paths, const char *path);
// The path from `folder` down to `path`, by their spelling alone; NULL if it lies elsewhere. Free
// with g_free.
char *paths_below(const char *folder, const char *path);
// Whether `relative`, as paths_below gives it, leads from `folder` to a regular file by no link.
bool paths_is_plain_file(const char *folder, const char *relative);
