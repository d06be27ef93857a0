// What a runner has loaded: the plan, its native module, and the first contents of its buffers.
#pragma once

#include "model/plan/plan.h"
#include "model/plan/report.h"
#include "worker/measure/module.h"

// The bytes that mark memory as never written. Each makes an absurd number of every type.
enum {
    POISON = 0xFD,
    SECOND_POISON = 0xFB,
    HOST_POISON = 0xFE,
    GUARD_BYTE = 0xA7,
    GUARD_BYTES = 64 * 1024
};

typedef struct {
    Plan *plan;
    Report *report;
    HostModule host;
    char *key;         // Identifies the buffers and their contents.
    guint generation;  // Changes whenever the key does.
    char **initial;    // For each buffer; NULL for one that has no contents of its own.
    gsize *mapped;     // For each buffer, its size if `initial` is a mapping; otherwise 0.
    int *file_fds;     // For each buffer, its input file; or 0 for one that has none.
    bool makes_images; // Large contents are made in files in memory, for images.h.
    int *image_fds;    // For each buffer, that file; otherwise 0.
    int count;
    GMappedFile *expected_file;
} Data;

// Takes in a plan, and keeps the contents if they are the same as before.
bool data_load(Data *data, const Load *load, GError **error);
// Points the pointers in the first contents at a machine's own buffers. Every machine calls this
// once it has placed them.
void data_link(Data *data, char *const *addresses);
// Maps the right answers, which the host runner wrote to `path`.
bool data_map_expected(Data *data, const char *path, GError **error);
// Where a buffer's right answer lies in that file. For `buffer_count`, the file's size.
gsize data_expected_offset(const Plan *plan, int buffer);
// NULL when the plan does not say what the buffer should hold.
const char *data_expected(const Data *data, int buffer);
// Evaluates a buffer's "fill" or "want" expression into `out`.
void data_evaluate(const Data *data, const char *kind, int buffer, char *out);
// Gives a buffer's memory `contents`, or for NULL the poison.
void data_restore(char *memory, const char *contents, int poison, const Buffer *buffer);
// Memory for a buffer, or an error that names it.
char *data_allocate(const Plan *plan, int index, GError **error);
