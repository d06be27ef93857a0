#include "course/exercise/handout.h"

#include "base/bounds.h"
#include "base/text.h"
#include "course/exercise/paths.h"
#include "course/exercise/redact.h"

#include <errno.h>
#include <string.h>

struct Handout {
    char *folder;
    GHashTable *files;    // The GBytes of each, by its path from the folder.
    GPtrArray *originals; // The paths of the scripts and of all that was copied.
    GPtrArray *solutions;
};

Handout *handout_new(const char *folder) {
    Handout *handout = g_new(Handout, 1);
    *handout = (Handout){
        g_strdup(folder),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref),
        g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)};
    return handout;
}

void handout_free(Handout *handout) {
    if (!handout) return;
    g_hash_table_unref(handout->files);
    g_ptr_array_unref(handout->originals);
    g_ptr_array_unref(handout->solutions);
    g_free(handout->folder);
    g_free(handout);
}

// Takes the contents, which are NULL if they could not be read.
static bool add_file(Handout *handout, const char *script, const char *path, GBytes *contents,
                     GError **error) {
    g_autoptr(GBytes) bytes = contents;
    g_autofree char *home = g_path_get_dirname(script);
    g_autofree char *name = paths_below(home, path);
    if (!bytes) return false;
    if (!name) {
        return error_at(error, script, 0,
                        "students need %s, which lies outside the script's folder; move it in",
                        path);
    }
    GBytes *other = g_hash_table_lookup(handout->files, name);
    if (other && !g_bytes_equal(other, bytes))
        return error_at(error, script, 0, "another exercise has a different file called %s", name);
    g_hash_table_replace(handout->files, g_steal_pointer(&name), g_steal_pointer(&bytes));
    g_ptr_array_add(handout->originals, g_strdup(path));
    return true;
}

bool handout_add(Handout *handout, const Exercise *exercise, GError **error) {
    const char *script = exercise->experiment->path;
    g_autofree char *text = redact_script(exercise, error);
    // Opened afresh, it knows nothing of the files that only hidden tests read.
    g_autoptr(Experiment) experiment = text ? experiment_open_text(script, text, error) : NULL;
    g_autoptr(Exercise) copy = experiment ? exercise_of(experiment, error) : NULL;
    g_autoptr(GPtrArray) needed = copy ? exercise_input_files(copy, error) : NULL;
    if (!needed || !add_file(handout, script, script, g_bytes_new(text, strlen(text)), error))
        return false;
    g_ptr_array_extend(needed, experiment->files, (GCopyFunc)(void (*)(void))g_strdup, NULL);
    for (guint i = 0; i < needed->len; i++) {
        GBytes *bytes = text_read_bytes(needed->pdata[i], LIMIT_INPUT_FILE_BYTES, error);
        if (!add_file(handout, script, needed->pdata[i], bytes, error)) return false;
    }
    g_ptr_array_extend_and_steal(handout->solutions, exercise_solution_files(exercise));
    return true;
}

// The whole folder will go to the students, so it may hold only what is about to be replaced.
static bool check_folder(const Handout *handout, const char *below, GError **error) {
    g_autofree char *folder = g_build_filename(handout->folder, below, NULL);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *entry; dir && (entry = g_dir_read_name(dir));) {
        g_autofree char *name = g_build_filename(below, entry, NULL);
        g_autofree char *path = g_build_filename(folder, entry, NULL);
        bool is_link = g_file_test(path, G_FILE_TEST_IS_SYMLINK);
        if (!is_link && g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (!check_folder(handout, name, error)) return false;
        } else if (is_link || !g_hash_table_contains(handout->files, name) ||
                   paths_hold(handout->originals, path) || paths_hold(handout->solutions, path)) {
            return error_at(error, handout->folder, 0,
                            "this folder holds %s, which is no part of a handout; name an empty "
                            "folder or a new one",
                            name);
        }
    }
    return true;
}

static bool write_file(const char *path, GBytes *bytes, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return error_at(error, folder, 0, "%s", g_strerror(errno));
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return g_file_set_contents(path, size ? data : "", (gssize)size, error);
}

guint handout_write(const Handout *handout, GError **error) {
    for (guint i = 0; i < handout->solutions->len; i++) {
        if (!paths_hold(handout->originals, handout->solutions->pdata[i])) continue;
        error_at(error, handout->solutions->pdata[i], 0,
                 "this belongs to a solution, but a starter or a script needs it too");
        return 0;
    }
    if (!check_folder(handout, "", error)) return 0;
    GHashTableIter iterator;
    gpointer name, bytes;
    g_hash_table_iter_init(&iterator, handout->files);
    while (g_hash_table_iter_next(&iterator, &name, &bytes)) {
        g_autofree char *path = g_build_filename(handout->folder, name, NULL);
        if (!write_file(path, bytes, error)) return 0;
    }
    return g_hash_table_size(handout->files);
}
