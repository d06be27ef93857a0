#include "worker/program/binary.h"

#include "base/cache.h"
#include "estimate/cubin.h"
#include "worker/compile/entries.h"
#include "worker/compile/toolchain.h"

#include <glib/gstdio.h>
#include <string.h>

// A build is cached as its files, by their escaped names.
#define FILES_TYPE "a{say}"
#define FACTS "facts.json"
#define LINED_CUBIN ".lined"
#define DEBUG_PTX ".debug.ptx"

static json_t *ingredients_of(const Sources *sources, int arch) {
    const Recipe *recipe = sources->recipe;
    g_autofree char *contents = recipe_key(recipe, false), *compilers = toolchain_identity();
    g_autoptr(json_t) where = recipe_to_json(recipe);
    // The names matter too, since the program holds them as __FILE__.
    return json_pack("[sosOOOi]", contents, json_from_bytes(compilers, -1),
                     *sources->root ? "there" : "here", json_object_get(where, "base"),
                     json_object_get(where, "files"), json_object_get(where, "flags"), arch);
}

char *binary_key(const Sources *sources, int arch) {
    g_autoptr(json_t) ingredients = ingredients_of(sources, arch);
    return json_digest(ingredients);
}

static bool unpack(GBytes *packed, const Scratch *scratch) {
    g_autoptr(GVariant) files =
        g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(FILES_TYPE), packed, false));
    for (gsize i = 0; i < g_variant_n_children(files); i++) {
        const char *name = NULL;
        g_autoptr(GVariant) bytes = NULL;
        g_variant_get_child(files, i, "{&s@ay}", &name, &bytes);
        g_autofree char *file = g_uri_unescape_string(name, "/");
        gsize size = g_variant_get_size(bytes);
        if (!file || !scratch_write(scratch, file, g_variant_get_data(bytes), (gssize)size, NULL))
            return false;
    }
    g_autofree char *program = g_build_filename(scratch->path, NVCC_PROGRAM, NULL);
    return g_chmod(program, 0700) == 0;
}

static bool is_wanted(const char *name) {
    return g_str_equal(name, NVCC_PROGRAM) || g_str_equal(name, FACTS) ||
           g_str_has_suffix(name, ".ptx");
}

static GBytes *pack(const Scratch *scratch) {
    g_auto(GVariantBuilder) files = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(FILES_TYPE));
    g_autoptr(GDir) folder = g_dir_open(scratch->path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autoptr(GBytes) bytes = is_wanted(name) ? scratch_read(scratch, name) : NULL;
        g_autofree char *plain = g_uri_escape_string(name, NULL, false);
        if (bytes)
            g_variant_builder_add(&files, "{s@ay}", plain,
                                  g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bytes, true));
    }
    g_autoptr(GVariant) all = g_variant_ref_sink(g_variant_builder_end(&files));
    return g_variant_get_data_as_bytes(all);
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

static GBytes *assemble(const Binary *binary, const Sources *sources, const char *ptx_path) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(ptx_path, false, NULL);
    if (!file) return NULL;
    g_autoptr(GBytes) ptx = g_mapped_file_get_bytes(file);
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, ptx);
    g_autoptr(json_t) ingredients =
        json_pack("[sso]", LINED_CUBIN, digest, ingredients_of(sources, binary->arch));
    GBytes *both = cache_find(ingredients);
    if (both) return both;
    g_autoptr(GBytes) cubin = nvcc_assemble(sources, binary->arch, ptx_path);
    both = cubin_after_ptx("", cubin);
    if (cubin) cache_store(ingredients, both);
    return both;
}

GStrv binary_cubin_files(const Binary *binary, const Sources *sources) {
    g_auto(GStrv) files = binary_ptx_files(binary);
    for (char **path = files; *path; path++) {
        g_autofree char *wanted = g_strconcat(*path, LINED_CUBIN, NULL);
        if (g_file_test(wanted, G_FILE_TEST_EXISTS)) continue;
        g_autofree char *name = g_path_get_basename(wanted);
        g_autoptr(GBytes) both = assemble(binary, sources, *path);
        if (both)
            scratch_write(binary->scratch, name, g_bytes_get_data(both, NULL),
                          (gssize)g_bytes_get_size(both), NULL);
    }
    return binary_files(binary, LINED_CUBIN);
}

static bool holds_runtime(const char *path) {
    // Only the runtime itself has both: the way to the driver, and the words for its errors.
    static const char *const marks[] = {"cuGetExportTable", "CUDA driver version is insufficient"};
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    const char *bytes = file ? g_mapped_file_get_contents(file) : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        if (!bytes || !memmem(bytes, g_mapped_file_get_length(file), marks[i], strlen(marks[i])))
            return false;
    }
    return true;
}

// nvcc puts a copy of the runtime in each shared library that it builds, unless it is told not to.
static const char *find_own_runtime(const Binary *binary, const Sources *sources) {
    g_autofree char *program = g_build_filename(binary->scratch->path, NVCC_PROGRAM, NULL);
    if (holds_runtime(program)) return sources->recipe->sources[0];
    for (guint i = 0; i < sources->count; i++) {
        const SourceFile *file = &sources->files[i];
        if (!g_regex_match_simple("(?<!libcudart)\\.so(\\.\\d+)*$", file->name, G_REGEX_RAW, 0))
            continue;
        g_autofree char *path = sources_locate(sources, file->path);
        if (holds_runtime(path)) return file->name;
    }
    return NULL;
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
    g_auto(GStrv) debug_files = binary_files(binary, DEBUG_PTX);
    for (char **path = debug_files; *path; path++) {
        g_autofree char *ptx = NULL;
        if (g_file_get_contents(*path, &ptx, NULL, NULL)) entries_name_params(kernels, ptx);
    }
    g_autoptr(json_t) facts =
        json_pack("{s:o, s:O, s:O}", "root", json_from_bytes(sources->root, -1), "notes", notes,
                  "kernels", kernels);
    const char *own_runtime = find_own_runtime(binary, sources);
    if (own_runtime) json_object_set_new(facts, "own_runtime", json_from_bytes(own_runtime, -1));
    g_autofree char *text = json_line(facts);
    return scratch_write(binary->scratch, FACTS, text, -1, error);
}

static bool read_facts(Binary *binary, GError **error) {
    g_autofree char *path = g_build_filename(binary->scratch->path, FACTS, NULL);
    g_autoptr(json_t) facts = json_load_file(path, 0, NULL);
    if (!facts) return error_set(error, ERROR_UNAVAILABLE, "cannot read %s", path);
    binary->root = g_strdup(json_text_or(facts, "root", ""));
    json_take_text(facts, "own_runtime", &binary->own_runtime);
    binary->notes = json_incref(json_object_get(facts, "notes"));
    binary->report = report_parse(facts, error);
    return binary->report != NULL;
}

bool binary_is_cached(const Sources *sources, int arch) {
    g_autoptr(json_t) ingredients = ingredients_of(sources, arch);
    g_autoptr(GBytes) packed = cache_find(ingredients);
    return packed != NULL;
}

Binary *binary_new(const Sources *sources, int arch, GError **error) {
    g_autoptr(Binary) binary = g_new0(Binary, 1);
    binary->arch = arch;
    binary->lines = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    binary->scratch = scratch_new(error);
    if (!binary->scratch) return NULL;
    g_autoptr(json_t) ingredients = ingredients_of(sources, arch);
    g_autoptr(GBytes) stored = cache_find(ingredients);
    if (stored && unpack(stored, binary->scratch) && read_facts(binary, NULL))
        return g_steal_pointer(&binary);
    if (!compile(binary, sources, error) || !read_facts(binary, error)) return NULL;
    // A file that was saved again meanwhile must not be stored under the older text's key.
    g_autoptr(GBytes) packed = sources_are_unchanged(sources) ? pack(binary->scratch) : NULL;
    if (packed) cache_store(ingredients, packed);
    return g_steal_pointer(&binary);
}

void binary_free(Binary *binary) {
    if (!binary) return;
    scratch_free(binary->scratch);
    g_free(binary->root);
    g_free(binary->own_runtime);
    report_free(binary->report);
    json_decref(binary->notes);
    g_hash_table_unref(binary->lines);
    g_free(binary);
}
