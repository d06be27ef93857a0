// Where a program came from, whether a script describes it or a user's own main() does: what the
// views and the exporter need to name it and to show its code. It is shared by reference.
#pragma once

#include "model/code/outline.h"

typedef struct {
    char *path; // The file that the user opened.
    char *title;
    char *kernel_source, *host_source; // With #line marks; the host's may be NULL.
    Outline *kernel_outline, *host_outline;
    GRegex *expected_output; // What a whole program prints when it is right, or NULL.
    bool is_exercise;        // Its reader writes the kernels, and cannot change the script.
} Origin;

// Copies its arguments.
Origin *origin_new(const char *path, const char *title, const char *kernel_source,
                   const char *host_source);
// Both take NULL.
Origin *origin_ref(const Origin *origin);
void origin_unref(Origin *origin);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Origin, origin_unref)

// The path of a file that the one at `path` names. Free with g_free.
char *origin_beside(const char *path, const char *file);
// The file and line that the byte at `offset` of a gathered source came from. Free the file with
// g_free.
char *origin_of_byte(const char *source, gsize offset, int *line);
// The user's file and line where a kernel starts. For NULL, or a name that the outline cannot see,
// it is the first kernel. Free the file with g_free.
char *origin_kernel_place(const Origin *origin, const char *kernel, int *line);
