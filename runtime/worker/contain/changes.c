#include "worker/contain/changes.h"

#include "worker/contain/tracee.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

static void change_free(void *data) {
    FileChange *change = data;
    g_free(change->path);
    g_free(change->from);
    g_free(change->copy);
    g_free(change);
}

void changes_init(FileChanges *changes, char *folder, const char *const *shared) {
    overlay_init(&changes->overlay, folder, shared);
    changes->list = g_ptr_array_new_with_free_func(change_free);
    changes->copies = g_hash_table_new(g_str_hash, g_str_equal);
}

void changes_clear(FileChanges *changes) {
    overlay_clear(&changes->overlay);
    g_hash_table_unref(changes->copies);
    g_ptr_array_unref(changes->list);
}

int file_write(int fd, const char *bytes, gsize size) {
    for (gsize done = 0; done < size;) {
        ssize_t count = write(fd, bytes + done, size - done);
        if (count < 0 && errno != EINTR) return errno;
        if (count > 0) done += (gsize)count;
    }
    return 0;
}

static int copy_bytes(const char *from, const char *to) {
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0) return errno;
    int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    ssize_t count = target < 0 ? -1 : 1;
    while (count > 0) count = sendfile(target, source, NULL, 1 << 30);
    int failure = count < 0 ? errno : 0;
    close(source);
    if (target >= 0) close(target);
    if (failure) unlink(to);
    return failure;
}

static int make_alike(const char *from, const struct stat *status, const char *to) {
    if (S_ISREG(status->st_mode) && status->st_size > 0) return copy_bytes(from, to);
    int result = 0;
    if (S_ISLNK(status->st_mode)) {
        g_autofree char *target = g_file_read_link(from, NULL);
        result = symlink(target ? target : "", to);
    } else if (S_ISDIR(status->st_mode)) {
        result = mkdir(to, 0700);
    } else if (S_ISREG(status->st_mode)) {
        result = close(open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
        if (result != 0) return ENOSPC;
    } else {
        result = mknod(to, status->st_mode, status->st_rdev);
    }
    return result == 0 ? 0 : errno;
}

int file_copy(const char *from, const struct stat *status, const char *to) {
    int failure = make_alike(from, status, to);
    if (failure) return failure;
    // Only root can give a file away. For others the copy stays their own.
    G_GNUC_UNUSED int ignored = lchown(to, status->st_uid, status->st_gid);
    if (!S_ISLNK(status->st_mode)) chmod(to, status->st_mode & ALLPERMS);
    const struct timespec times[] = {status->st_atim, status->st_mtim};
    utimensat(AT_FDCWD, to, times, AT_SYMLINK_NOFOLLOW);
    return 0;
}

static FileChange *note(FileChanges *changes, ChangeKind kind, const char *path) {
    FileChange *change = g_new(FileChange, 1);
    *change = (FileChange){kind, g_strdup(path)};
    g_ptr_array_add(changes->list, change);
    return change;
}

// Takes the copy's path.
static void divert(FileChanges *changes, ChangeKind kind, FoundFile *file, char *copy) {
    FileChange *change = note(changes, kind, file->path);
    change->copy = copy;
    change->only_appends = true;
    // What is made will have the folder's owner.
    lstat(kind == CHANGE_MAKE ? changes->overlay.folder : copy, &change->before);
    g_hash_table_insert(changes->copies, copy, change);
    if (kind != CHANGE_ATTRIBUTES) overlay_put(&changes->overlay, file->path, copy);
    g_free(file->place);
    file->place = g_strdup(copy);
    file->is_diverted = true;
}

static int check_access(const char *place, int wanted) {
    return access(place, wanted) == 0 ? 0 : errno;
}

static bool is_ours(const struct stat *status) {
    return geteuid() == 0 || status->st_uid == geteuid();
}

// Whether a name may be added to its folder, or taken from it.
static int check_folder(const FileChanges *changes, const FoundFile *file) {
    g_autofree char *path = g_path_get_dirname(file->path);
    g_autofree char *folder = overlay_place_of(&changes->overlay, path);
    struct stat status;
    if (!folder || stat(folder, &status) != 0) return ENOENT;
    bool is_guarded = status.st_mode & S_ISVTX && file->status.st_mode;
    if (is_guarded && !is_ours(&status) && !is_ours(&file->status)) return EPERM;
    return check_access(folder, W_OK | X_OK);
}

int changes_make(FileChanges *changes, FoundFile *file) {
    if (file->status.st_mode) return EEXIST;
    int failure = check_folder(changes, file);
    // Another thread may have been given the place already, and be about to make the file.
    if (failure || g_hash_table_contains(changes->copies, file->place ? file->place : ""))
        return failure;
    divert(changes, CHANGE_MAKE, file, overlay_new_place(&changes->overlay));
    return 0;
}

static int copy_up(FileChanges *changes, ChangeKind kind, FoundFile *file, bool empty) {
    if (overlay_owns(&changes->overlay, file->place)) return 0;
    struct stat status = file->status;
    if (empty) status.st_size = 0;
    // The attributes of anything else are set on an empty file, from which they are read later.
    if (kind == CHANGE_ATTRIBUTES) status.st_mode = S_IFREG | (status.st_mode & ALLPERMS);
    g_autofree char *copy = overlay_new_place(&changes->overlay);
    int failure = file_copy(file->place, &status, copy);
    if (!failure) divert(changes, kind, file, g_steal_pointer(&copy));
    return failure;
}

int changes_edit(FileChanges *changes, FoundFile *file, int flags) {
    int failure = file->status.st_mode ? check_access(file->place, W_OK) : 0;
    if (!failure) failure = copy_up(changes, CHANGE_EDIT, file, flags & O_TRUNC);
    FileChange *change = failure ? NULL : g_hash_table_lookup(changes->copies, file->place);
    if (change && (flags & (O_APPEND | O_TRUNC)) != O_APPEND) change->only_appends = false;
    return failure;
}

int changes_set_attributes(FileChanges *changes, FoundFile *file) {
    if (!file->status.st_mode) return ENOENT;
    if (!is_ours(&file->status) && check_access(file->place, W_OK)) return EPERM;
    bool is_regular = S_ISREG(file->status.st_mode);
    return copy_up(changes, is_regular ? CHANGE_EDIT : CHANGE_ATTRIBUTES, file, !is_regular);
}

// Of the nearest thing at or above a path that the run has neither made nor moved.
static gint64 mount_of(const FileChanges *changes, const char *path) {
    g_autofree char *place = overlay_place_of(&changes->overlay, path);
    int fd = g_strcmp0(place, path) == 0 ? open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC) : -1;
    if (fd < 0) {
        g_autofree char *folder = g_path_get_dirname(path);
        return g_str_equal(folder, path) ? 0 : mount_of(changes, folder);
    }
    gint64 mount = descriptor_fact(getpid(), fd, "mnt_id");
    close(fd);
    return mount;
}

static gint64 mount_around(const FileChanges *changes, const FoundFile *file) {
    g_autofree char *folder = g_path_get_dirname(file->path);
    return mount_of(changes, folder);
}

// Whether a file that is there may lose its name.
static int check_leaving(const FileChanges *changes, const FoundFile *file) {
    if (!file->status.st_mode) return ENOENT;
    int failure = check_folder(changes, file);
    if (failure) return failure;
    return mount_of(changes, file->path) == mount_around(changes, file) ? 0 : EBUSY;
}

static int check_removal(const FileChanges *changes, const FoundFile *file, bool as_folder) {
    int failure = check_leaving(changes, file);
    if (failure) return failure;
    if (!S_ISDIR(file->status.st_mode)) return as_folder ? ENOTDIR : 0;
    if (!as_folder) return EISDIR;
    g_autoptr(GPtrArray) names = overlay_list(&changes->overlay, file->path, true);
    return names->len ? ENOTEMPTY : 0;
}

int changes_remove(FileChanges *changes, const FoundFile *file, bool as_folder) {
    int failure = check_removal(changes, file, as_folder);
    if (failure) return failure;
    note(changes, CHANGE_REMOVE, file->path);
    overlay_put(&changes->overlay, file->path, NULL);
    return 0;
}

int changes_rename(FileChanges *changes, const FoundFile *from, const FoundFile *to) {
    if (mount_around(changes, from) != mount_around(changes, to)) return EXDEV;
    int failure = check_leaving(changes, from);
    if (failure || g_strcmp0(from->place, to->place) == 0) return failure;
    if (path_under(to->path, from->path)) return EINVAL;
    failure = to->status.st_mode ? check_removal(changes, to, S_ISDIR(from->status.st_mode))
                                 : check_folder(changes, to);
    if (failure) return failure;
    note(changes, CHANGE_RENAME, to->path)->from = g_strdup(from->path);
    overlay_move(&changes->overlay, from->path, to->path);
    return 0;
}

int changes_link(FileChanges *changes, const FoundFile *from, const FoundFile *to) {
    if (!from->status.st_mode) return ENOENT;
    if (to->status.st_mode) return EEXIST;
    if (S_ISDIR(from->status.st_mode)) return EPERM;
    if (mount_of(changes, from->path) != mount_around(changes, to)) return EXDEV;
    int failure = check_folder(changes, to);
    if (failure) return failure;
    note(changes, CHANGE_LINK, to->path)->from = g_strdup(from->path);
    overlay_put(&changes->overlay, to->path, from->place);
    return 0;
}
