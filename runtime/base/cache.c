#include "base/cache.h"

#include "base/bounds.h"

#include <glib/gstdio.h>
#include <string.h>

// A result goes to one of a fixed number of slots for its size, and pushes out what was there. That
// bounds the cache with no tidying. A slot is one file, replaced whole, so that two workers cannot
// mix their builds.
static const struct {
    const char *name; // A format for the slot's number.
    guint slots;
    gsize most_bytes;
} sizes[] = {
    {"%03x", 1024, MIB / 4},
    {"programs/%u", 61, 32 * MIB},
};

// The key follows the result, so a file that was cut short is a miss.
#define SLOT_TYPE "(ays)"

static char *key_of(const json_t *ingredients) {
    // What one build made serves no other, not even one for another machine that shares the home
    // folder.
    GStatBuf self = {0};
    g_stat("/proc/self/exe", &self);
    g_autoptr(json_t) all =
        json_pack("[OII]", ingredients, (json_int_t)self.st_size, (json_int_t)self.st_mtime);
    return json_digest(all);
}

static char *slot_of(const char *key, size_t size) {
    g_autofree char *name = g_strdup_printf(sizes[size].name, g_str_hash(key) % sizes[size].slots);
    return g_build_filename(g_get_user_cache_dir(), "warpwatch", name, NULL);
}

static GBytes *read_slot(const char *path, const char *key) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file) return NULL;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    g_autoptr(GVariant) slot =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(SLOT_TYPE), bytes, false));
    g_autoptr(GVariant) result = NULL;
    const char *stored_key = NULL;
    g_variant_get(slot, "(@ay&s)", &result, &stored_key);
    return g_str_equal(stored_key, key) ? g_variant_get_data_as_bytes(result) : NULL;
}

GBytes *cache_find(const json_t *ingredients) {
    g_autofree char *key = key_of(ingredients);
    for (size_t size = 0; size < G_N_ELEMENTS(sizes); size++) {
        g_autofree char *path = slot_of(key, size);
        GBytes *result = read_slot(path, key);
        if (result) return result;
    }
    return NULL;
}

void cache_store(const json_t *ingredients, GBytes *result) {
    size_t size = 0;
    while (size < G_N_ELEMENTS(sizes) && g_bytes_get_size(result) > sizes[size].most_bytes) size++;
    if (size == G_N_ELEMENTS(sizes)) return;
    g_autofree char *key = key_of(ingredients);
    g_autofree char *path = slot_of(key, size);
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0700) != 0) return;
    GVariant *bytes = g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, result, true);
    g_autoptr(GVariant) slot = g_variant_ref_sink(g_variant_new("(@ays)", bytes, key));
    g_unlink(path); // GLib waits for the disk only when it replaces a file.
    g_file_set_contents_full(path, g_variant_get_data(slot), (gssize)g_variant_get_size(slot),
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                             0600, NULL);
}

json_t *cache_find_json(const json_t *ingredients) {
    g_autoptr(GBytes) text = cache_find(ingredients);
    if (!text) return NULL;
    return json_loadb(g_bytes_get_data(text, NULL), g_bytes_get_size(text), 0, NULL);
}

void cache_store_json(const json_t *ingredients, const json_t *result) {
    char *line = json_line(result);
    if (!line) return;
    g_autoptr(GBytes) text = g_bytes_new_take(line, strlen(line));
    cache_store(ingredients, text);
}
