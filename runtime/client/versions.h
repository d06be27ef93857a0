// The saved versions of one script or program, each with its files and its runs. They are kept in
// memory, for as long as the explorer is open.
#pragma once

#include "model/run.h"
#include "script/experiment.h"

typedef struct {
    char *path; // Absolute.
    GBytes *bytes;
    GStrv lines; // As valid UTF-8. A binary file has none.
} VersionFile;

typedef struct {
    int number;         // From 1.
    char *saved_at;     // "14:05".
    GPtrArray *files;   // Of VersionFile, with the one that the user opened first.
    int added, removed; // Lines, since the version before.
    // With which it can be run again. NULL for an old version, and for a program, which is built
    // from its files as they lie on the disk.
    Experiment *experiment;
    GHashTable *runs; // Finished ones, by their conditions.
} SavedVersion;

typedef struct {
    GPtrArray *all; // Of SavedVersion, the oldest first.
    // Names the settings and the source in force. Only runs made under them are given out.
    char *conditions;
} Versions;

Versions *versions_new(void);
void versions_free(Versions *versions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Versions, versions_free)
SavedVersion *versions_at(const Versions *versions, int index);
int versions_count(const Versions *versions);
// The index of the version with this number, or else of the latest.
int versions_index(const Versions *versions, int number);

// Reads `paths`, which the experiment was just opened from. Returns whether they differ from the
// latest version's, and so made a new one.
bool versions_add(Versions *versions, Experiment *experiment, const GPtrArray *paths);
void version_keep_run(SavedVersion *version, const char *conditions, Run *run);
// Under the conditions in force, or NULL. It may have an error, and no data.
const Run *versions_run(const Versions *versions, int index);
// The index of the version that this one is compared with, or -1. That is the last before it which
// is not known to be wrong, unless only an earlier one has the same output.
int versions_baseline(const Versions *versions, int index);

// The file of `version` that has the path of another version's, or NULL.
const VersionFile *version_file_like(const SavedVersion *version, const VersionFile *other);
// Writes a version beside the file that the user opened, under a name that nothing has yet:
// "blur-v2.cu", or for several files a folder "blur-v2". Returns that path; free it with g_free.
char *version_write(const SavedVersion *version, GError **error);
