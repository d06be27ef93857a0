// Bytes that the worker keeps in memory, and that its children read through a path under /proc.
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "worker/measure/messages.h"

typedef struct {
    int fd;
    char *key, *path;
    json_t *facts; // Whatever the compiler said besides, such as "report"; or NULL.
} Blob;

// `data` may be NULL for a blob that is written later, through its descriptor or its path.
Blob *blob_new(const char *key, const void *data, gsize size, GError **error);
void blob_free(Blob *blob);
// Adds to its end. False when there is no memory for that.
bool blob_append(Blob *blob, const void *data, gsize size);
// How a child is told of it. Both strings are NULL for a NULL blob.
FileRef blob_ref(const Blob *blob);
// A table from keys to blobs, which owns them. Insert a blob under its own `key`.
GHashTable *blob_table_new(void);
