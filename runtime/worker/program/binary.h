// A user's program, built. Builds are kept on disk, since nvcc takes seconds.
#pragma once

#include "model/plan/report.h"
#include "worker/program/nvcc.h"

typedef struct {
    Scratch *scratch;  // Holds what nvcc made.
    char *root;        // The sources' root when it was built, which its debug information holds.
    Report *report;    // Of every kernel, a library's too.
    json_t *notes;     // As nvcc_build gives them.
    char *own_runtime; // A file whose calls go to its own copy of the CUDA runtime, or NULL.
    int arch;
    GHashTable *lines; // What places.c has looked up.
} Binary;

// Identifies a build. Free with g_free.
char *binary_key(const Sources *sources, int arch);
// Whether binary_new will be quick.
bool binary_is_cached(const Sources *sources, int arch);
Binary *binary_new(const Sources *sources, int arch, GError **error);
void binary_free(Binary *binary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Binary, binary_free)

// The path of each of its files whose name ends so. Free with g_strfreev.
GStrv binary_files(const Binary *binary, const char *suffix);
// The same for its optimised PTX.
GStrv binary_ptx_files(const Binary *binary);
// Files that hold the machine code of that, with its lines, as cubin_after_ptx has it. The
// program's own has none, so the first call assembles them.
GStrv binary_cubin_files(const Binary *binary, const Sources *sources);
