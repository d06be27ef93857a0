#include "worker/contain/commit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    FileChanges *changes;
    GArray *undo;
    GHashTable *named; // The copies that still have a name.
} Commit;

static void undo_step_clear(void *data) {
    UndoStep *step = data;
    g_free(step->path);
    g_free(step->moved_from);
    g_free(step->saved);
}

GArray *undo_steps_new(void) {
    GArray *steps = g_array_new(false, false, sizeof(UndoStep));
    g_array_set_clear_func(steps, undo_step_clear);
    return steps;
}

void undo_apply(const GArray *steps, FileOverlay *overlay) {
    for (guint i = steps->len; i-- > 0;) {
        const UndoStep *step = &g_array_index(steps, UndoStep, i);
        if (step->moved_from) {
            overlay_move(overlay, step->path, step->moved_from);
        } else {
            overlay_put(overlay, step->path, step->saved);
        }
    }
}

// With no room to save a file, later runs see the new one. That is no reason to lose the new one.
static void save(const Commit *commit, const char *path) {
    struct stat status;
    g_autofree char *saved = NULL;
    if (lstat(path, &status) == 0) {
        saved = overlay_new_place(&commit->changes->overlay);
        if (file_copy(path, &status, saved)) return;
    }
    UndoStep step = {g_strdup(path), .saved = g_steal_pointer(&saved)};
    g_array_append_val(commit->undo, step);
}

static int errno_of(int result) {
    return result == 0 ? 0 : errno;
}

static bool is_same_time(const struct stat *a, const struct stat *b) {
    return a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static bool is_same_owner(const struct stat *a, const struct stat *b) {
    return a->st_uid == b->st_uid && a->st_gid == b->st_gid;
}

static bool start_alike(const char *a, const char *b, gsize size) {
    g_autoptr(GMappedFile) first = g_mapped_file_new(a, false, NULL);
    g_autoptr(GMappedFile) second = g_mapped_file_new(b, false, NULL);
    if (size == 0) return true;
    if (!first || !second) return false;
    return MIN(g_mapped_file_get_length(first), g_mapped_file_get_length(second)) >= size &&
           memcmp(g_mapped_file_get_contents(first), g_mapped_file_get_contents(second), size) == 0;
}

// A file that was only opened for writing is left alone, even if somebody has edited it meanwhile.
// Writing through mmap need not set the time, so a file that nobody has edited is compared too.
static bool has_new_contents(const FileChange *change, const struct stat *copy) {
    struct stat disk;
    if (change->kind != CHANGE_EDIT) return change->kind == CHANGE_MAKE;
    if (!is_same_time(copy, &change->before) || copy->st_size != change->before.st_size)
        return true;
    if (lstat(change->path, &disk) != 0 || !is_same_time(&disk, &change->before)) return false;
    return disk.st_size != copy->st_size ||
           !start_alike(change->path, change->copy, (gsize)copy->st_size);
}

static bool has_new_attributes(const FileChange *change, const struct stat *copy) {
    return copy->st_mode != change->before.st_mode || !is_same_owner(copy, &change->before) ||
           !is_same_time(copy, &change->before);
}

// The run was allowed to write when it opened the file, whatever mode it has given it since.
static int open_for_writing(const char *path, int flags, mode_t mode) {
    int fd = open(path, flags, mode);
    if (fd >= 0 || errno != EACCES) return fd;
    if (chmod(path, mode | S_IWUSR) != 0) errno = EACCES;
    return open(path, flags, mode);
}

// Room is claimed first, so that a full disk leaves the old contents whole.
static int overwrite(int fd, const char *bytes, gsize size) {
    bool is_full = size && fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, (off_t)size) != 0 &&
                   (errno == ENOSPC || errno == EDQUOT);
    if (is_full) return errno;
    int failure = file_write(fd, bytes, size);
    return failure ? failure : errno_of(ftruncate(fd, (off_t)size));
}

// What was appended is appended again, after whatever other programs have added meanwhile.
static int write_contents(const Commit *commit, const FileChange *change, const struct stat *copy) {
    chmod(change->copy, S_IRUSR);
    g_autoptr(GMappedFile) file = g_mapped_file_new(change->copy, false, NULL);
    if (!file) return EIO;
    const char *bytes = g_mapped_file_get_contents(file);
    gsize size = g_hash_table_contains(commit->named, change->copy) ? (gsize)copy->st_size : 0;
    gsize old = change->kind == CHANGE_EDIT ? (gsize)change->before.st_size : 0;
    bool appends =
        change->only_appends && size > old && start_alike(change->path, change->copy, old);
    int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (appends ? O_APPEND : 0);
    int fd = open_for_writing(change->path, flags, copy->st_mode & ALLPERMS);
    if (fd < 0) return errno;
    int failure = appends ? file_write(fd, bytes + old, size - old) : overwrite(fd, bytes, size);
    int closing = errno_of(close(fd)); // NFS may report a full disk only now.
    return failure ? failure : closing;
}

static int write_file(const Commit *commit, const FileChange *change, const struct stat *copy) {
    // A file that was there keeps its contents if the run went on to remove it.
    bool is_gone = !g_hash_table_contains(commit->named, change->copy);
    if (change->kind == CHANGE_EDIT && is_gone) return 0;
    save(commit, change->path);
    if (S_ISREG(copy->st_mode)) return write_contents(commit, change, copy);
    if (S_ISDIR(copy->st_mode)) {
        bool made = mkdir(change->path, (copy->st_mode & ALLPERMS) | S_IRWXU) == 0;
        return made || errno == EEXIST ? 0 : errno;
    }
    if (!S_ISLNK(copy->st_mode)) return errno_of(mknod(change->path, copy->st_mode, copy->st_rdev));
    g_autofree char *target = g_file_read_link(change->copy, NULL);
    return target ? errno_of(symlink(target, change->path)) : EIO;
}

// Where these fail, the file is somebody else's, and a plain run could not have set them either.
static void set_attributes(const char *path, const FileChange *change, const struct stat *copy) {
    struct stat disk;
    if (lstat(path, &disk) != 0) return;
    if (!is_same_owner(copy, &change->before)) {
        G_GNUC_UNUSED int ignored = lchown(path, copy->st_uid, copy->st_gid);
    }
    bool is_made = change->kind == CHANGE_MAKE;
    // A new folder has the set-group-ID bit of the one that it is in.
    mode_t mode = (copy->st_mode & ALLPERMS) | (is_made ? disk.st_mode & S_ISGID : 0);
    if (!S_ISLNK(disk.st_mode) && mode != (disk.st_mode & ALLPERMS)) chmod(path, mode);
    const struct timespec times[] = {copy->st_atim, copy->st_mtim};
    if (!is_same_time(copy, &change->before)) utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW);
}

static bool is_locked_folder(const struct stat *status) {
    return S_ISDIR(status->st_mode) && (status->st_mode & S_IRWXU) != S_IRWXU;
}

static int apply_copy(const Commit *commit, const FileChange *change) {
    struct stat copy;
    if (lstat(change->copy, &copy) != 0) return 0; // The call that was to make it failed.
    bool is_written = has_new_contents(change, &copy);
    int failure = is_written ? write_file(commit, change, &copy) : 0;
    if (failure || is_locked_folder(&copy)) return failure;
    if (is_written || has_new_attributes(change, &copy))
        set_attributes(change->path, change, &copy);
    return 0;
}

static int apply(const Commit *commit, const FileChange *change) {
    if (change->copy) return apply_copy(commit, change);
    save(commit, change->path);
    if (change->kind == CHANGE_LINK) return errno_of(link(change->from, change->path));
    if (change->kind == CHANGE_REMOVE)
        return remove(change->path) == 0 || errno == ENOENT ? 0 : errno;
    if (rename(change->from, change->path) != 0) return errno;
    UndoStep step = {g_strdup(change->path), .moved_from = g_strdup(change->from)};
    g_array_append_val(commit->undo, step);
    return 0;
}

// These had to stay open until all was in them.
static void lock_folders(const FileChanges *changes) {
    for (guint i = changes->list->len; i-- > 0;) {
        const FileChange *change = changes->list->pdata[i];
        struct stat copy;
        if (!change->copy || lstat(change->copy, &copy) != 0 || !is_locked_folder(&copy)) continue;
        g_autofree char *path = overlay_path_of(&changes->overlay, change->copy);
        set_attributes(path, change, &copy);
    }
}

static GHashTable *list_named(const FileOverlay *overlay) {
    GHashTable *named = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter each;
    void *place = NULL;
    g_hash_table_iter_init(&each, overlay->places);
    while (g_hash_table_iter_next(&each, NULL, &place)) g_hash_table_add(named, place);
    return named;
}

bool commit_changes(FileChanges *changes, GArray *undo, GError **error) {
    g_autoptr(GHashTable) named = list_named(&changes->overlay);
    const Commit commit = {changes, undo, named};
    for (guint i = 0; i < changes->list->len; i++) {
        const FileChange *change = changes->list->pdata[i];
        int failure = apply(&commit, change);
        if (failure)
            return error_set(error, ERROR_INPUT, "%s: %s", change->path, g_strerror(failure));
    }
    lock_folders(changes);
    return true;
}

static bool does_nothing(const FileChange *change) {
    struct stat copy;
    if (!change->copy) return false;
    if (lstat(change->copy, &copy) != 0) return true;
    return !has_new_contents(change, &copy) && !has_new_attributes(change, &copy);
}

static void sort_path(const FileOverlay *overlay, const char *path, GPtrArray *written,
                      GPtrArray *removed) {
    g_autofree char *place = overlay_place_of(overlay, path);
    struct stat status;
    bool is_there = place && lstat(place, &status) == 0;
    if (!is_there && lstat(path, &status) != 0) return;
    g_ptr_array_add(is_there ? written : removed,
                    g_strconcat(path, S_ISDIR(status.st_mode) ? "/" : "", NULL));
}

void commit_describe(const FileChanges *changes, GPtrArray *written, GPtrArray *removed) {
    const FileOverlay *overlay = &changes->overlay;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < changes->list->len; i++) {
        const FileChange *change = changes->list->pdata[i];
        if (does_nothing(change)) continue;
        const char *latest =
            change->copy ? g_hash_table_lookup(overlay->paths, change->copy) : NULL;
        const char *const paths[] = {change->kind == CHANGE_RENAME ? change->from : NULL,
                                     change->path, latest};
        for (size_t n = 0; n < G_N_ELEMENTS(paths); n++) {
            if (paths[n] && g_hash_table_add(seen, g_strdup(paths[n])))
                sort_path(overlay, paths[n], written, removed);
        }
    }
}
