// What has to be compiled for a plan.
#pragma once

#include "base/json.h"

// It owns its members, and none of its lists is NULL. A copy of the struct with a member replaced
// serves as a variant, for as long as the build itself lasts.
typedef struct {
    char *script; // The file that it was written in, for messages.
    char *source;
    bool from_file;  // The source is a file's, and may have host code.
    json_t *defines; // The text of each macro that is set, by its name.
    GStrv flags;     // Those that nvcc and NVRTC spell alike.
    // What the compiler's report must describe.
    GStrv kernels, types, constants;
    GHashTable *lines; // The line of the script that asked for each of those.
    // The short form launches a source's only kernel. Where macros or an #if hide which that is,
    // the draft names none and the compiler finds it, or reports at `entry_line` that it cannot.
    bool finds_entry;
    int entry_line;
    bool every_kernel; // The report is to describe all that the compiler finds.
    bool confined;     // It is a stranger's. This is never stored or sent.
    // For a whole program, the key of its recipe; otherwise NULL. Such a build has no source.
    char *program;
} Build;

Build *build_new(const char *script, const char *source);
void build_free(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)

// Adds a name to `list`, which is one of the build's own, and returns whether it was new.
bool build_add_name(Build *build, GStrv *list, const char *name, int line);
// 0 if it is not known.
int build_line_of(const Build *build, const char *name);
// Whether one of its flags starts with `prefix`.
bool build_has_flag(const Build *build, const char *prefix);
// Its flags without -G. Free with g_strfreev.
GStrv build_optimised_flags(const Build *build);

// Recordings are keyed by a digest of this form, so no member may be added, renamed or given a
// default for a build that could be written before.
json_t *build_to_json(const Build *build);
// The same as its draft had it, and so without a kernel that was found.
json_t *build_as_drafted(const Build *build);
// Never fails: what is absent or malformed is empty.
Build *build_from_json(const json_t *json);
bool build_equal(const Build *one, const Build *other);
