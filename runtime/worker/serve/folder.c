#include "worker/serve/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib-unix.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define PREFIX "warpwatch-worker-"
// A folder is a worker's only if it holds this file, and is in use for as long as that is locked.
#define LOCK_NAME "worker.lock"
// The user's TMPDIR, or empty for none.
#define OUTER_VARIABLE "WARPWATCH_OUTER_TMPDIR"

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place) {
    remove(path);
    return 0;
}

void folder_remove(const char *path) {
    // A compiler that has yet to die may make another file meanwhile.
    for (int tries = 0; path && tries < 3 && access(path, F_OK) == 0; tries++)
        nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

// The file gets its name once it is locked, so that no other worker finds it free in between.
static int lock(const char *path) {
    g_autofree char *early = g_build_filename(path, "new.lock", NULL);
    g_autofree char *name = g_build_filename(path, LOCK_NAME, NULL);
    int fd = open(early, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0) rename(early, name);
    return fd;
}

static bool is_abandoned(const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != getuid())
        return false;
    g_autofree char *name = g_build_filename(path, LOCK_NAME, NULL);
    int fd = open(name, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    bool abandoned = fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0;
    if (fd >= 0) close(fd);
    return abandoned;
}

static void remove_abandoned(void) {
    g_autoptr(GDir) parent = g_dir_open(g_get_tmp_dir(), 0, NULL);
    for (const char *name; parent && (name = g_dir_read_name(parent));) {
        if (!g_str_has_prefix(name, PREFIX)) continue;
        g_autofree char *path = g_build_filename(g_get_tmp_dir(), name, NULL);
        if (is_abandoned(path)) folder_remove(path);
    }
}

// The pipe ends when the worker does.
static G_GNUC_NORETURN void keep(const Folder *folder, int pipe_fd) {
    prctl(PR_SET_NAME, "warpwatch-tidy");
    setsid(); // A signal to the worker's whole group must not end this too.
    // The front end learns of the worker's death from the end of its output.
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) close(fd);
    remove_abandoned();
    char byte = 0;
    while (read(pipe_fd, &byte, 1) < 0 && errno == EINTR) continue;
    close(folder->lock_fd); // NFS keeps a file that is open, and with it the folder.
    folder_remove(folder->path);
    _exit(0);
}

void folder_init(Folder *folder) {
    *folder = (Folder){.path = g_dir_make_tmp(PREFIX "XXXXXX", NULL), .keeper_fd = -1};
    int ends[2];
    if (!folder->path) return;
    folder->lock_fd = lock(folder->path);
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, NULL)) return;
    folder->keeper = fork();
    if (folder->keeper == 0) {
        close(ends[1]);
        keep(folder, ends[0]);
    }
    close(ends[0]);
    folder->keeper_fd = ends[1];
}

void folder_clear(Folder *folder) {
    if (!folder->path) return;
    close(folder->lock_fd);
    close(folder->keeper_fd);
    if (folder->keeper > 0) waitpid(folder->keeper, NULL, 0);
    folder_remove(folder->path); // In case it had no keeper.
    g_clear_pointer(&folder->path, g_free);
}

char *folder_add(const Folder *folder) {
    if (!folder->path) return NULL;
    g_autofree char *path = g_build_filename(folder->path, "XXXXXX", NULL);
    return g_mkdtemp(path) ? g_steal_pointer(&path) : NULL;
}

GStrv folder_environment(const char *path) {
    const char *outer = g_getenv("TMPDIR");
    if (!path) return g_get_environ();
    GStrv environment = g_environ_setenv(g_get_environ(), OUTER_VARIABLE, outer ? outer : "", true);
    return g_environ_setenv(environment, "TMPDIR", path, true);
}

GStrv folder_outer_environment(void) {
    const char *outer = g_getenv(OUTER_VARIABLE);
    GStrv environment = g_environ_unsetenv(g_get_environ(), OUTER_VARIABLE);
    if (!outer) return environment;
    if (!*outer) return g_environ_unsetenv(environment, "TMPDIR");
    return g_environ_setenv(environment, "TMPDIR", outer, true);
}
