// The students' copy of some exercises. It is put together from a list of what they need, so that
// nothing else, such as a recording or a stray file, can come along.
#pragma once

#include "course/exercise/exercise.h"

typedef struct Handout Handout;

Handout *handout_new(const char *folder);
void handout_free(Handout *handout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Handout, handout_free)

// Notes the script without its secrets, the starter, their headers, and the inputs of the tests
// that are left. Writes nothing.
bool handout_add(Handout *handout, const Exercise *exercise, GError **error);
// Writes nothing if the folder holds any other file, or if a file to be written is a solution's.
// Returns the number of files, or 0.
guint handout_write(const Handout *handout, GError **error);
