#include "practice/workspace.h"

#include "base/bounds.h"
#include "base/text.h"
#include "course.h"
#include "course/exercise/paths.h"

#include <errno.h>
#include <gio/gio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_users_own(const char *folder) {
    struct stat status;
    return stat(folder, &status) == 0 && status.st_uid == getuid() && access(folder, W_OK) == 0;
}

// Two courses may each have a lab1, so a shared one's folder also says where it came from.
static char *folder_of(const Exercise *exercise) {
    enum { DIGITS = 6 };
    const Experiment *experiment = exercise->experiment;
    const char *data = g_get_user_data_dir();
    if (course_is_shipped_exercise(experiment->path))
        return g_build_filename(data, "warpwatch", "exercises", experiment->name, NULL);
    g_autofree char *script = g_canonicalize_filename(experiment->path, NULL);
    g_autofree char *home = g_path_get_dirname(script);
    g_autofree char *below = g_build_filename("work", experiment->name, NULL);
    if (is_users_own(home)) return origin_beside(experiment->path, below);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, script, -1);
    g_autofree char *name = g_strdup_printf("%s-%.*s", experiment->name, DIGITS, digest);
    return g_build_filename(data, "warpwatch", "exercises", name, NULL);
}

char *workspace_file(const Exercise *exercise) {
    g_autofree char *folder = folder_of(exercise);
    return g_build_filename(folder, exercise->file_name, NULL);
}

// Fails with G_IO_ERROR_EXISTS if there is such a file, even one that came at the last moment. The
// copy may be written to, though an installed starter may not.
static bool copy_anew(const char *from, const char *to, GError **error) {
    g_autofree char *folder = g_path_get_dirname(to);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return error_at(error, folder, 0, "%s", g_strerror(errno));
    g_autoptr(GFile) source = g_file_new_for_path(from), target = g_file_new_for_path(to);
    return g_file_copy(source, target, G_FILE_COPY_TARGET_DEFAULT_PERMS, NULL, NULL, NULL, error);
}

static bool was_there(GError **error) {
    if (!g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_EXISTS)) return false;
    g_clear_error(error);
    return true;
}

bool workspace_prepare(const Exercise *exercise, GError **error) {
    g_autofree char *folder = folder_of(exercise), *home = g_path_get_dirname(exercise->starter);
    const GPtrArray *files = exercise->experiment->files;
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *name = paths_below(home, files->pdata[i]);
        g_autofree char *copy = name ? g_build_filename(folder, name, NULL) : NULL;
        if (copy && !copy_anew(files->pdata[i], copy, error) && !was_there(error)) return false;
    }
    return true;
}

static char *kept_path(const Exercise *exercise, int number) {
    g_autofree char *folder = folder_of(exercise);
    // The suffix keeps it from being graded, should the whole folder be handed in.
    return g_strdup_printf("%s/earlier/%s.%d", folder, exercise->file_name, number);
}

static int last_kept_number(const Exercise *exercise) {
    g_autofree char *first = kept_path(exercise, 1), *folder = g_path_get_dirname(first);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    gint64 last = 0, number = 0;
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        const char *dot = strrchr(name, '.');
        if (dot && g_ascii_string_to_signed(dot + 1, 10, 1, G_MAXINT / 2, &number, NULL))
            last = MAX(last, number);
    }
    return (int)last;
}

char *workspace_last_kept(const Exercise *exercise) {
    int number = last_kept_number(exercise);
    return number ? kept_path(exercise, number) : NULL;
}

static bool holds_work(const Exercise *exercise, const char *file) {
    g_autoptr(GBytes) work = text_read_bytes(file, LIMIT_SOURCE_BYTES, NULL);
    g_autoptr(GBytes) starter = text_read_bytes(exercise->starter, LIMIT_SOURCE_BYTES, NULL);
    if (work && starter) return !g_bytes_equal(work, starter);
    return g_file_test(file, G_FILE_TEST_EXISTS);
}

bool workspace_replace(const Exercise *exercise, const char *with, char **kept, GError **error) {
    g_autofree char *file = workspace_file(exercise);
    g_autoptr(GBytes) bytes = text_read_bytes(with, LIMIT_SOURCE_BYTES, error);
    if (!bytes) return false;
    if (holds_work(exercise, file)) {
        *kept = kept_path(exercise, last_kept_number(exercise) + 1);
        if (!copy_anew(file, *kept, error)) return false;
    }
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return workspace_prepare(exercise, error) &&
           g_file_set_contents(file, size ? data : "", (gssize)size, error);
}
