#include "client/versions.h"

#include "base/diff.h"
#include "base/text.h"
#include "explain/agreement.h"
#include "explain/verdict.h"

#include <gio/gio.h>
#include <string.h>

// An experiment holds its input files, so few are kept.
enum { MOST_VERSIONS = 100, MOST_EXPERIMENTS = 12, MOST_RUNS = 16 };

static void file_free(void *data) {
    VersionFile *file = data;
    g_free(file->path);
    g_bytes_unref(file->bytes);
    g_strfreev(file->lines);
    g_free(file);
}

static void version_free(void *data) {
    SavedVersion *version = data;
    g_free(version->saved_at);
    g_ptr_array_unref(version->files);
    experiment_unref(version->experiment);
    g_hash_table_unref(version->runs);
    g_free(version);
}

Versions *versions_new(void) {
    Versions *versions = g_new(Versions, 1);
    *versions = (Versions){g_ptr_array_new_with_free_func(version_free), g_strdup("")};
    return versions;
}

void versions_free(Versions *versions) {
    g_ptr_array_unref(versions->all);
    g_free(versions->conditions);
    g_free(versions);
}

SavedVersion *versions_at(const Versions *versions, int index) {
    return versions->all->pdata[index];
}

int versions_count(const Versions *versions) {
    return (int)versions->all->len;
}

int versions_index(const Versions *versions, int number) {
    for (int i = 0; i < versions_count(versions); i++) {
        if (versions_at(versions, i)->number == number) return i;
    }
    return versions_count(versions) - 1;
}

// ---- Files ----

static GStrv lines_of(GBytes *bytes) {
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (!size || memchr(data, '\0', size)) return g_new0(char *, 1);
    g_autofree char *valid = g_utf8_make_valid(data, (gssize)size - (data[size - 1] == '\n'));
    GStrv lines = g_strsplit(valid, "\n", -1);
    for (char **line = lines; *line; line++) {
        if (g_str_has_suffix(*line, "\r")) (*line)[strlen(*line) - 1] = '\0';
    }
    return lines;
}

static const VersionFile *file_at(const GPtrArray *files, const char *path) {
    for (guint i = 0; i < files->len; i++) {
        const VersionFile *file = files->pdata[i];
        if (g_str_equal(file->path, path)) return file;
    }
    return NULL;
}

const VersionFile *version_file_like(const SavedVersion *version, const VersionFile *other) {
    return file_at(version->files, other->path);
}

static GPtrArray *read_files(const GPtrArray *paths) {
    GPtrArray *files = g_ptr_array_new_with_free_func(file_free);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *path = g_canonicalize_filename(paths->pdata[i], NULL);
        if (file_at(files, path)) continue;
        GBytes *bytes = text_read_bytes(path, LIMIT_PROGRAM_BYTES, NULL);
        if (!bytes) continue;
        VersionFile *file = g_new(VersionFile, 1);
        *file = (VersionFile){g_steal_pointer(&path), bytes, lines_of(bytes)};
        g_ptr_array_add(files, file);
    }
    return files;
}

static bool has_files(const SavedVersion *version, const GPtrArray *files) {
    for (guint i = 0; i < files->len; i++) {
        const VersionFile *file = files->pdata[i], *own = version_file_like(version, file);
        if (!own || !g_bytes_equal(own->bytes, file->bytes)) return false;
    }
    return version->files->len == files->len;
}

static void count_changes(SavedVersion *version, const SavedVersion *before) {
    for (guint i = 0; i < version->files->len; i++) {
        const VersionFile *file = version->files->pdata[i], *old = version_file_like(before, file);
        g_autoptr(GArray) diff = diff_lines(old ? old->lines : (char *[]){NULL}, file->lines);
        for (guint k = 0; k < diff->len; k++) {
            version->added += g_array_index(diff, DiffLine, k).change == '+';
            version->removed += g_array_index(diff, DiffLine, k).change == '-';
        }
    }
}

// The first version stays, since it is what all the others set out from.
static void make_room(Versions *versions) {
    if (versions_count(versions) == MOST_VERSIONS) g_ptr_array_remove_index(versions->all, 1);
    int old = versions_count(versions) - MOST_EXPERIMENTS + 1;
    if (old > 0) g_clear_pointer(&versions_at(versions, old)->experiment, experiment_unref);
}

bool versions_add(Versions *versions, Experiment *experiment, const GPtrArray *paths) {
    g_autoptr(GPtrArray) files = read_files(paths);
    int count = versions_count(versions);
    const SavedVersion *latest = count ? versions_at(versions, count - 1) : NULL;
    if (latest && (!files->len || has_files(latest, files))) return false;
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    SavedVersion *version = g_new(SavedVersion, 1);
    *version = (SavedVersion){
        .number = latest ? latest->number + 1 : 1,
        .saved_at = g_date_time_format(now, "%H:%M"),
        .files = g_steal_pointer(&files),
        .experiment = experiment->program.recipe ? NULL : experiment_ref(experiment),
        .runs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)run_unref),
    };
    if (latest) count_changes(version, latest);
    make_room(versions);
    g_ptr_array_add(versions->all, version);
    return true;
}

// ---- Runs ----

void version_keep_run(SavedVersion *version, const char *conditions, Run *run) {
    bool is_new = !g_hash_table_contains(version->runs, conditions);
    if (is_new && g_hash_table_size(version->runs) == MOST_RUNS)
        g_hash_table_remove_all(version->runs);
    g_hash_table_insert(version->runs, g_strdup(conditions), run_ref(run));
}

const Run *versions_run(const Versions *versions, int index) {
    return g_hash_table_lookup(versions_at(versions, index)->runs, versions->conditions);
}

int versions_baseline(const Versions *versions, int index) {
    const Run *run = versions_run(versions, index);
    int sound = -1, spoilt = -1;
    for (int i = index - 1; i >= 0 && run_is_measured(run); i--) {
        const Run *earlier = versions_run(versions, i);
        if (!run_is_measured(earlier)) continue;
        if (verdict_of(earlier) > RESULT_UNCHECKED) {
            spoilt = MAX(spoilt, i);
            continue;
        }
        bool both_right = verdict_of(earlier) == RESULT_OK && verdict_of(run) == RESULT_OK;
        if ((both_right && sound < 0) || agreement_is_same(agreement_of(earlier, run))) return i;
        sound = MAX(sound, i);
    }
    return sound >= 0 ? sound : spoilt;
}

// ---- Writing ----

static bool write_new(GFile *target, GBytes *bytes, GError **error) {
    g_autoptr(GFileOutputStream) stream = g_file_create(target, G_FILE_CREATE_NONE, NULL, error);
    if (!stream) return false;
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (g_output_stream_write_all(G_OUTPUT_STREAM(stream), size ? data : "", size, NULL, NULL,
                                  error) &&
        g_output_stream_close(G_OUTPUT_STREAM(stream), NULL, error))
        return true;
    g_file_delete(target, NULL, NULL);
    return false;
}

// The deepest folder that holds them all, so that they keep their places beside one another.
static GFile *common_folder(const SavedVersion *version) {
    const VersionFile *first = version->files->pdata[0];
    g_autofree char *path = g_path_get_dirname(first->path);
    GFile *folder = g_file_new_for_path(path);
    for (guint i = 1; i < version->files->len; i++) {
        const VersionFile *other = version->files->pdata[i];
        g_autoptr(GFile) file = g_file_new_for_path(other->path);
        while (!g_file_has_prefix(file, folder)) {
            g_autoptr(GFile) deeper = folder;
            folder = g_file_get_parent(deeper);
        }
    }
    return folder;
}

static bool write_folder(const SavedVersion *version, GFile *folder, GError **error) {
    if (!g_file_make_directory(folder, NULL, error)) return false;
    g_autoptr(GFile) common = common_folder(version);
    for (guint i = 0; i < version->files->len; i++) {
        const VersionFile *file = version->files->pdata[i];
        g_autoptr(GFile) source = g_file_new_for_path(file->path);
        g_autofree char *relative = g_file_get_relative_path(common, source);
        g_autoptr(GFile) target = g_file_resolve_relative_path(folder, relative);
        g_autoptr(GFile) parent = g_file_get_parent(target);
        // It may be there already. If it cannot be made, the write says why.
        g_file_make_directory_with_parents(parent, NULL, NULL);
        if (!write_new(target, file->bytes, error)) return false;
    }
    return true;
}

static char *name_for(const SavedVersion *version, int attempt) {
    const char *path = ((const VersionFile *)version->files->pdata[0])->path;
    const char *suffix = strrchr(strrchr(path, '/'), '.');
    if (!suffix) suffix = path + strlen(path);
    GString *name = g_string_new_len(path, suffix - path);
    g_string_append_printf(name, "-v%d", version->number);
    if (attempt > 1) g_string_append_printf(name, "-%d", attempt);
    if (version->files->len == 1) g_string_append(name, suffix);
    return g_string_free(name, false);
}

char *version_write(const SavedVersion *version, GError **error) {
    enum { MOST_ATTEMPTS = 1000 };
    if (!version->files->len) {
        error_set(error, ERROR_INPUT, "its files could not be read when it was saved");
        return NULL;
    }
    const VersionFile *first = version->files->pdata[0];
    for (int attempt = 1;; attempt++) {
        g_autofree char *name = name_for(version, attempt);
        g_autoptr(GFile) target = g_file_new_for_path(name);
        g_autoptr(GError) failure = NULL;
        bool written = version->files->len == 1 ? write_new(target, first->bytes, &failure)
                                                : write_folder(version, target, &failure);
        if (written) return g_steal_pointer(&name);
        if (g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_EXISTS) && attempt < MOST_ATTEMPTS)
            continue;
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
}
