// The student's own copy of an exercise's starter. Nothing here ever writes over their work without
// first keeping it.
#pragma once

#include "course/exercise/exercise.h"

// Where it is: in work/ beside a script of the user's own, and otherwise in their data folder. Free
// with g_free.
char *workspace_file(const Exercise *exercise);
// Copies the starter and its headers there, but for any that are there already.
bool workspace_prepare(const Exercise *exercise, GError **error);
// Puts a copy of the file `with` in its place. *kept is where what it held has gone, or NULL if
// that was only the starter; free it with g_free.
bool workspace_replace(const Exercise *exercise, const char *with, char **kept, GError **error);
// The last that was kept, or NULL. Free with g_free.
char *workspace_last_kept(const Exercise *exercise);
