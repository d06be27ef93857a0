// Finds the submissions in what a course site exports.
#pragma once

#include "course/exercise/submission.h"

// Adds a Handin for a file, or one for each file and each folder in a folder, in the order of their
// names. A folder whose only CUDA file has the starter's name is one student's. Fails only if
// `path` is missing, cannot be listed or holds nothing.
bool class_find(const Exercise *exercise, const char *path, GPtrArray *handins, GError **error);
// The submission in one student's folder. Never NULL.
Handin *class_student(const Exercise *exercise, const char *folder);
