#include "worker/program/binary.h"

#include "worker/program/entries.h"

#include <glib/gstdio.h>
#include <string.h>

// Builds go to one of a fixed number of slots and push out what was there, which bounds the cache
// with no tidying. A slot is one file, replaced whole, so that two workers cannot mix their
// builds.
enum { SLOTS = 61, LARGEST_BYTES = 32 << 20 };
#define SLOT_TYPE "a{say}"
#define FACTS "facts.json"
#define DEBUG_PTX ".debug.ptx"

char *binary_key(const Sources *sources, int arch) {
    const Recipe *recipe = sources->recipe;
    g_autofree char *contents = recipe_key(recipe, false), *compilers = nvcc_identity();
    g_autofree char *self = tools_identity("/proc/self/exe");
    g_autoptr(json_t) where = recipe_to_json(recipe);
    // The names matter too, since the program holds them as __FILE__.
    g_autoptr(json_t) all =
        json_pack("[sossOOOi]", contents, json_from_bytes(compilers, -1), self,
                  *sources->root ? "there" : "here", json_object_get(where, "base"),
                  json_object_get(where, "files"), json_object_get(where, "flags"), arch);
    return json_digest(all);
}

static char *slot_of(const char *key) {
    return g_strdup_printf("%s/warpwatch/programs/%u", g_get_user_cache_dir(),
                           g_str_hash(key) % SLOTS);
}

// The files of a build by their names, if its slot holds it. The key is there as an empty file.
static GVariant *find_stored(const char *key) {
    g_autofree char *path = slot_of(key);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
    if (!bytes) return NULL;
    g_autoptr(GVariant) slot =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(SLOT_TYPE), bytes, false));
    g_autoptr(GVariant) mark = g_variant_lookup_value(slot, key, NULL);
    return mark ? g_steal_pointer(&slot) : NULL;
}

static bool unpack(GVariant *slot, const Scratch *scratch) {
    for (gsize i = 0; i < g_variant_n_children(slot); i++) {
        const char *name = NULL;
        g_autoptr(GVariant) bytes = NULL;
        g_variant_get_child(slot, i, "{&s@ay}", &name, &bytes);
        g_autofree char *file = g_uri_unescape_string(name, "/");
        gsize size = g_variant_get_size(bytes);
        if (size &&
            (!file || !scratch_write(scratch, file, g_variant_get_data(bytes), (gssize)size, NULL)))
            return false;
    }
    g_autofree char *program = g_build_filename(scratch->path, NVCC_PROGRAM, NULL);
    return g_chmod(program, 0700) == 0;
}

static bool is_wanted(const char *name) {
    return g_str_equal(name, NVCC_PROGRAM) || g_str_equal(name, FACTS) ||
           g_str_has_suffix(name, ".ptx");
}

static void store(const char *key, const Scratch *scratch) {
    g_auto(GVariantBuilder) files = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(SLOT_TYPE));
    g_autoptr(GDir) folder = g_dir_open(scratch->path, 0, NULL);
    g_variant_builder_add(&files, "{s@ay}", key, g_variant_new_array(G_VARIANT_TYPE_BYTE, NULL, 0));
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autoptr(GBytes) bytes = is_wanted(name) ? scratch_read(scratch, name) : NULL;
        g_autofree char *plain = g_uri_escape_string(name, NULL, false);
        if (bytes)
            g_variant_builder_add(&files, "{s@ay}", plain,
                                  g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bytes, true));
    }
    g_autoptr(GVariant) slot = g_variant_ref_sink(g_variant_builder_end(&files));
    g_autofree char *path = slot_of(key), *parent = g_path_get_dirname(path);
    if (g_variant_get_size(slot) > LARGEST_BYTES || g_mkdir_with_parents(parent, 0700) != 0) return;
    g_file_set_contents_full(path, g_variant_get_data(slot), (gssize)g_variant_get_size(slot),
                             G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

static GStrv list_files(const Binary *binary, const char *suffix, const char *unwanted) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GDir) folder = g_dir_open(binary->scratch->path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        if (g_str_has_suffix(name, suffix) && !(unwanted && g_str_has_suffix(name, unwanted)))
            g_ptr_array_add(paths, g_build_filename(binary->scratch->path, name, NULL));
    }
    g_ptr_array_add(paths, NULL);
    return (GStrv)g_ptr_array_steal(paths, NULL);
}

GStrv binary_files(const Binary *binary, const char *suffix) {
    return list_files(binary, suffix, NULL);
}

GStrv binary_ptx_files(const Binary *binary) {
    return list_files(binary, ".ptx", DEBUG_PTX);
}

static bool compile(Binary *binary, const Sources *sources, GError **error) {
    g_autofree char *log = NULL;
    g_autoptr(json_t) notes = json_array(), kernels = json_array();
    if (!nvcc_build(sources, binary->arch, binary->scratch, &log, notes, error)) return false;
    g_auto(GStrv) files = binary_ptx_files(binary);
    for (char **path = files; *path; path++) {
        g_autofree char *ptx = NULL;
        if (g_file_get_contents(*path, &ptx, NULL, NULL)) entries_read(kernels, ptx, log);
    }
    entries_name(kernels, binary->scratch);
    g_autoptr(json_t) facts =
        json_pack("{s:o, s:O, s:O}", "root", json_from_bytes(sources->root, -1), "notes", notes,
                  "kernels", kernels);
    g_autofree char *text = json_line(facts);
    return scratch_write(binary->scratch, FACTS, text, -1, error);
}

static bool read_facts(Binary *binary, GError **error) {
    g_autofree char *path = g_build_filename(binary->scratch->path, FACTS, NULL);
    g_autoptr(json_t) facts = json_load_file(path, 0, NULL);
    if (!facts) return error_set(error, ERROR_UNAVAILABLE, "cannot read %s", path);
    binary->root = g_strdup(json_text_or(facts, "root", ""));
    binary->notes = json_incref(json_object_get(facts, "notes"));
    binary->report = report_parse(facts, error);
    return binary->report != NULL;
}

bool binary_is_cached(const Sources *sources, int arch) {
    g_autofree char *key = binary_key(sources, arch);
    g_autoptr(GVariant) slot = find_stored(key);
    return slot != NULL;
}

Binary *binary_new(const Sources *sources, int arch, GError **error) {
    g_autoptr(Binary) binary = g_new0(Binary, 1);
    binary->arch = arch;
    binary->lines = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    binary->scratch = scratch_new(error);
    if (!binary->scratch) return NULL;
    g_autofree char *key = binary_key(sources, arch);
    g_autoptr(GVariant) slot = find_stored(key);
    if (slot && unpack(slot, binary->scratch) && read_facts(binary, NULL))
        return g_steal_pointer(&binary);
    if (!compile(binary, sources, error) || !read_facts(binary, error)) return NULL;
    // A file that was saved again meanwhile must not be stored under the older text's key.
    if (sources_are_unchanged(sources)) store(key, binary->scratch);
    return g_steal_pointer(&binary);
}

void binary_free(Binary *binary) {
    if (!binary) return;
    scratch_free(binary->scratch);
    g_free(binary->root);
    report_free(binary->report);
    json_decref(binary->notes);
    g_hash_table_unref(binary->lines);
    g_free(binary);
}
