#include "worker/compile/cache.h"

#include "base/bounds.h"
#include "base/text.h"
#include "worker/compile/tools.h"

#include <glib/gstdio.h>

// Results go to one of a fixed number of slots, and push out what was there. That bounds the cache
// with no tidying.
enum { SLOT_DIGITS = 3, LARGEST_BYTES = 256 * 1024, LARGEST_DEAR_BYTES = 4 * MIB };

static char *key_of(const json_t *ingredients) {
    // What one build made serves no other, not even one for another machine that shares the home
    // folder.
    g_autofree char *build = tools_identity("/proc/self/exe");
    g_autoptr(json_t) all = json_pack("[Os]", ingredients, build);
    return json_digest(all);
}

static char *slot_of(const char *key) {
    char name[SLOT_DIGITS + 1];
    g_strlcpy(name, key, sizeof name);
    name[0] = (char)('0' + g_ascii_xdigit_value(name[0]) % 4);
    return g_build_filename(g_get_user_cache_dir(), "warpwatch", name, NULL);
}

json_t *cache_find(const json_t *ingredients) {
    g_autofree char *key = key_of(ingredients), *path = slot_of(key);
    g_autoptr(json_t) entry = json_load_file(path, 0, NULL);
    return json_incref(json_object_get(entry, key));
}

static void store(const json_t *ingredients, const json_t *result, size_t most_bytes) {
    g_autofree char *key = key_of(ingredients), *path = slot_of(key),
                    *folder = g_path_get_dirname(path);
    g_autoptr(json_t) entry = json_pack("{s:O}", key, result);
    g_autofree char *text = json_line(entry);
    // A torn write leaves text that does not parse, which reads as a miss.
    if (text && strlen(text) <= most_bytes && g_mkdir_with_parents(folder, 0700) == 0)
        text_overwrite(path, text);
}

void cache_store(const json_t *ingredients, const json_t *result) {
    store(ingredients, result, LARGEST_BYTES);
}

void cache_store_dear(const json_t *ingredients, const json_t *result) {
    store(ingredients, result, LARGEST_DEAR_BYTES);
}
