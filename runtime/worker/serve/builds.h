// What has been compiled for this worker, kept in memory where its children can read it.
#pragma once

#include "model/plan/build.h"
#include "worker/serve/child.h"

typedef struct {
    Children *children;
    GHashTable *blobs; // By the digest of the task that made each.
} Builds;

void builds_init(Builds *builds, Children *children);
void builds_clear(Builds *builds);
// Bounds their number. Call it only between requests, since it ends every blob given out.
void builds_trim(Builds *builds);

// The result of a task, which is done only once. The reply's `member`, in base64, becomes the
// blob's bytes, and the rest its facts. A compiler's crash or hang is reported against `script`.
const Blob *builds_finish(Builds *builds, ChildId builder, const json_t *task, const char *member,
                          const char *script, GError **error);

// A build's cubin, with its "report". An `arch` of 0 is for when there is no GPU.
const Blob *builds_kernels(Builds *builds, const Build *build, int arch, GError **error);
// Has an idle compiler get ready for this build's next edit.
void builds_expect_edit(Builds *builds, const Build *build, int arch);
// Its PTX for the simulator, as a string. With `apart` each kind has a compiler of its own, which
// is quicker once it is warm.
const Blob *builds_ptx(Builds *builds, const Build *build, int arch, bool debug, bool apart,
                       GError **error);
// Starts both kinds apart, on whichever of those compilers is free.
void builds_start_ptx(Builds *builds, const Build *build, int arch);
// C++ source as a shared object, with its "flags".
bool builds_start_native(Builds *builds, ChildId builder, const char *source, const char *script,
                         GError **error);
const Blob *builds_native(Builds *builds, ChildId builder, const char *source, const char *script,
                          GError **error);
