#include "worker/serve/blob.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

Blob *blob_new(const char *key, const void *data, gsize size, GError **error) {
    Blob *blob = g_new0(Blob, 1);
    blob->fd = memfd_create("warpwatch", MFD_CLOEXEC);
    if (blob->fd < 0 || !blob_append(blob, data, size)) {
        error_set(error, ERROR_UNAVAILABLE, "cannot keep a file in memory: %s", g_strerror(errno));
        blob_free(blob);
        return NULL;
    }
    blob->key = g_strdup(key);
    blob->path = g_strdup_printf("/proc/%d/fd/%d", (int)getpid(), blob->fd);
    return blob;
}

void blob_free(Blob *blob) {
    if (!blob) return;
    if (blob->fd >= 0) close(blob->fd);
    g_free(blob->key);
    g_free(blob->path);
    json_decref(blob->facts);
    g_free(blob);
}

bool blob_append(Blob *blob, const void *data, gsize size) {
    return size == 0 || write(blob->fd, data, size) == (ssize_t)size;
}

FileRef blob_ref(const Blob *blob) {
    return blob ? (FileRef){blob->key, blob->path} : (FileRef){NULL, NULL};
}

GHashTable *blob_table_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)blob_free);
}
