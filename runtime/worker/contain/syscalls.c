#include "worker/contain/syscalls.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/ipc.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

typedef struct SyscallRow SyscallRow;

typedef struct {
    ContainedRun *run;
    Tracee *tracee;
    const SyscallRow *row;
    int flags;
} Syscall;

// Returns an errno to fail the call with. Otherwise it goes ahead, as the handler has left it.
typedef int SyscallHandler(const Syscall *call);

typedef enum {
    STOP_ALWAYS,
    STOP_IN_REPEATS,
    STOP_OR_REFUSE, // Landlock cannot see it, so with no tracer it is refused.
} SyscallStop;

struct SyscallRow {
    long number;
    SyscallHandler *handle;
    // A letter for each argument: p a path, l one whose last link is not followed, d the folder
    // that it starts from, L and D a second path, f flags, a a socket's address, - any other.
    const char *arguments;
    SyscallStop stop;
};

static int index_of(const Syscall *call, const char *letters) {
    const char *at = strpbrk(call->row->arguments, letters);
    return at ? (int)(at - call->row->arguments) : -1;
}

static FileChanges *changes_of(const Syscall *call) {
    return &call->run->changes;
}

static FileOverlay *overlay_of(const Syscall *call) {
    return &call->run->changes.overlay;
}

static int find_path(const Syscall *call, int fd, const char *path, bool follows, FoundFile *file) {
    g_autofree char *start = *path == '/' ? NULL : tracee_fd_path(call->tracee, fd);
    return overlay_find(overlay_of(call), call->tracee->id, start, path, follows, file);
}

static int find_descriptor(const Syscall *call, int fd, FoundFile *file) {
    g_autofree char *link =
        fd == AT_FDCWD ? g_strdup("/proc/self/cwd") : g_strdup_printf("/proc/self/fd/%d", fd);
    return find_path(call, AT_FDCWD, link, true, file);
}

static int descriptor_in(const Syscall *call, const char *letter) {
    int index = index_of(call, letter);
    return index < 0 ? AT_FDCWD : (int)call->tracee->arguments[index];
}

static char *read_path(const Syscall *call, const char *letters) {
    return tracee_read_path(call->tracee, call->tracee->arguments[index_of(call, letters)]);
}

static int find_first(const Syscall *call, bool follows, FoundFile *file) {
    g_autofree char *path = read_path(call, "pl");
    return path ? find_path(call, descriptor_in(call, "d"), path, follows, file) : EFAULT;
}

static int find_second(const Syscall *call, FoundFile *file) {
    g_autofree char *path = read_path(call, "L");
    return path ? find_path(call, descriptor_in(call, "D"), path, false, file) : EFAULT;
}

static bool follows_link(const Syscall *call) {
    return index_of(call, "p") >= 0 && !(call->flags & AT_SYMLINK_NOFOLLOW);
}

// Some calls take an empty path, or none, to mean the descriptor itself.
static bool means_descriptor(const Syscall *call) {
    int index = index_of(call, "pl");
    char first = 0;
    if (index < 0 || !call->tracee->arguments[index]) return index_of(call, "d") >= 0;
    return call->flags & AT_EMPTY_PATH &&
           tracee_read(call->tracee, call->tracee->arguments[index], &first, 1) && !first;
}

static int point_to(const Syscall *call, const char *letters, const char *place) {
    tracee_point(call->tracee, index_of(call, letters), place, strlen(place) + 1);
    return 0;
}

// Has the call made on what was found. It passes on any failure to find that.
static int go_to(const Syscall *call, const char *letters, const FoundFile *file, int failure) {
    if (failure || !file->is_diverted) return failure;
    return file->place ? point_to(call, letters, file->place) : ENOENT;
}

// For a call that the overlay has carried out, or has refused.
static int finish(const Syscall *call, int failure) {
    if (!failure) tracee_answer(call->tracee, 0);
    return failure;
}

// Files.

static int look_up(const Syscall *call, bool follows) {
    if (overlay_is_empty(overlay_of(call))) return 0;
    g_auto(FoundFile) file = {0};
    int failure = find_first(call, follows, &file);
    return file.is_diverted ? go_to(call, "pl", &file, failure) : 0;
}

static int on_look(const Syscall *call) {
    return means_descriptor(call) ? 0 : look_up(call, follows_link(call));
}

// What is written to these is gone at once, and cannot be held back.
static bool is_device(const Syscall *call, const FoundFile *file) {
    mode_t mode = file->status.st_mode;
    if (!mode || S_ISDIR(mode) || S_ISLNK(mode) || overlay_owns(overlay_of(call), file->place))
        return false;
    return !S_ISREG(mode) || path_under(file->path, "/proc") || path_under(file->path, "/sys");
}

static int open_to_write(const Syscall *call, FoundFile *file, int flags) {
    bool is_there = file->status.st_mode != 0;
    if ((flags & O_TMPFILE) == O_TMPFILE)
        return is_there ? point_to(call, "p", overlay_of(call)->folder) : ENOENT;
    if (is_there && flags & O_CREAT && flags & O_EXCL) return EEXIST;
    if (!is_there && !(flags & O_CREAT)) return ENOENT;
    if (is_there && !S_ISREG(file->status.st_mode)) return go_to(call, "p", file, 0);
    if (flags & O_DIRECTORY) return ENOTDIR;
    int failure = is_there ? 0 : changes_make(changes_of(call), file);
    if (!failure && flags & (O_ACCMODE | O_TRUNC))
        failure = changes_edit(changes_of(call), file, flags);
    return go_to(call, "p", file, failure);
}

static int open_with(const Syscall *call, int flags) {
    bool is_exclusive = flags & O_CREAT && flags & O_EXCL;
    bool follows = !(flags & O_NOFOLLOW) && !is_exclusive;
    bool writes = flags & (O_ACCMODE | O_CREAT | O_TRUNC) && !(flags & O_PATH);
    if (!writes && !call->run->is_repeat) return look_up(call, follows);
    g_auto(FoundFile) file = {0};
    int failure = find_first(call, follows, &file);
    if (failure) return writes || file.is_diverted ? failure : 0;
    if (file.is_shared) return go_to(call, "p", &file, 0);
    if (is_device(call, &file)) {
        // Reading from a pipe takes something away, too.
        bool has_effect = writes || S_ISFIFO(file.status.st_mode);
        if (has_effect && call->run->is_repeat) return point_to(call, "p", "/dev/null");
        return go_to(call, "p", &file, 0);
    }
    return writes ? open_to_write(call, &file, flags) : go_to(call, "p", &file, 0);
}

static int on_open(const Syscall *call) {
    return open_with(call, call->flags);
}

G_GNUC_UNUSED static int on_creat(const Syscall *call) {
    return open_with(call, O_WRONLY | O_CREAT | O_TRUNC);
}

static int on_truncate(const Syscall *call) {
    return open_with(call, O_WRONLY);
}

static int on_make(const Syscall *call) {
    g_auto(FoundFile) file = {0};
    int failure = find_first(call, false, &file);
    if (!failure && !file.is_shared) failure = changes_make(changes_of(call), &file);
    return go_to(call, "l", &file, failure);
}

static int remove_as(const Syscall *call, bool as_folder) {
    g_auto(FoundFile) file = {0};
    int failure = find_first(call, false, &file);
    if (failure || file.is_shared) return go_to(call, "l", &file, failure);
    return finish(call, changes_remove(changes_of(call), &file, as_folder));
}

static int on_unlink(const Syscall *call) {
    return remove_as(call, call->flags & AT_REMOVEDIR);
}

G_GNUC_UNUSED static int on_rmdir(const Syscall *call) {
    return remove_as(call, true);
}

static int on_rename(const Syscall *call) {
    g_auto(FoundFile) from = {0}, to = {0};
    int failure = find_first(call, false, &from);
    if (!failure) failure = find_second(call, &to);
    if (failure) return failure;
    if (from.is_shared != to.is_shared) return EXDEV;
    if (from.is_shared) return go_to(call, "L", &to, go_to(call, "l", &from, 0));
    if (call->flags & ~RENAME_NOREPLACE) return EINVAL; // As on many file systems.
    if (call->flags && from.status.st_mode && to.status.st_mode) return EEXIST;
    return finish(call, changes_rename(changes_of(call), &from, &to));
}

static int on_link(const Syscall *call) {
    g_auto(FoundFile) from = {0}, to = {0};
    int failure = means_descriptor(call) ? find_descriptor(call, descriptor_in(call, "d"), &from)
                                         : find_first(call, call->flags & AT_SYMLINK_FOLLOW, &from);
    if (!failure) failure = find_second(call, &to);
    if (failure) return failure;
    if (!from.is_shared)
        return to.is_shared ? EXDEV : finish(call, changes_link(changes_of(call), &from, &to));
    // This is how a file from O_TMPFILE gets its first name.
    if (!to.is_shared) failure = changes_make(changes_of(call), &to);
    return go_to(call, "L", &to, failure);
}

static int find_for_attributes(const Syscall *call, FoundFile *file) {
    int failure = means_descriptor(call) ? find_descriptor(call, descriptor_in(call, "d"), file)
                                         : find_first(call, follows_link(call), file);
    if (failure || file->is_shared) return failure;
    return changes_set_attributes(changes_of(call), file);
}

static int on_attributes(const Syscall *call) {
    g_auto(FoundFile) file = {0};
    return go_to(call, "pl", &file, find_for_attributes(call, &file));
}

// These two have no room for a path, so they are made from here.
static int on_descriptor_attributes(const Syscall *call) {
    const guint64 *arguments = call->tracee->arguments;
    g_auto(FoundFile) file = {0};
    int failure = find_for_attributes(call, &file);
    if (failure || file.is_shared) return failure;
    int result = call->row->number == SYS_fchmod
                     ? chmod(file.place, (mode_t)arguments[1])
                     : chown(file.place, (uid_t)arguments[1], (gid_t)arguments[2]);
    return finish(call, result == 0 ? 0 : errno);
}

// Folders.

static int on_getcwd(const Syscall *call) {
    Tracee *tracee = call->tracee;
    g_autofree char *place = tracee_fd_path(tracee, AT_FDCWD);
    g_autofree char *path = place ? overlay_path_of(overlay_of(call), place) : NULL;
    if (!path || g_str_equal(path, place)) return 0;
    size_t size = strlen(path) + 1;
    if (size > tracee->arguments[1]) return ERANGE;
    if (!tracee_write(tracee, tracee->arguments[0], path, size)) return EFAULT;
    tracee_answer(tracee, (long)size);
    return 0;
}

// The descriptor's own position says how far a listing has come: this, and an index into `listed`.
enum { LISTING_BASE = 0x60000000 };

// Returns its position, or 0 if the kernel's own listing will do.
static gint64 begin_listing(const Syscall *call, int fd) {
    GPtrArray *listed = call->run->listed;
    g_autofree char *place = tracee_fd_path(call->tracee, fd);
    g_autofree char *path = place ? overlay_path_of(overlay_of(call), place) : NULL;
    g_autoptr(GPtrArray) names = path ? overlay_list(overlay_of(call), path, false) : NULL;
    if (!names) return 0;
    gint64 position = LISTING_BASE + (gint64)listed->len;
    g_ptr_array_insert(names, 0, g_strdup(".."));
    g_ptr_array_insert(names, 0, g_strdup("."));
    for (guint i = 0; i < names->len; i++)
        g_ptr_array_add(listed, g_build_filename(path, names->pdata[i], NULL));
    g_ptr_array_add(listed, NULL);
    return position;
}

// False if there is no room for it.
static bool add_entry(const Syscall *call, GByteArray *entries, const char *path, gint64 next) {
    g_autofree char *place = overlay_place_of(overlay_of(call), path);
    struct stat status;
    if (!place || lstat(place, &status) != 0) return true;
    struct dirent64 entry = {status.st_ino, next, .d_type = (unsigned char)IFTODT(status.st_mode)};
    size_t length = g_strlcpy(entry.d_name, strrchr(path, '/') + 1, sizeof entry.d_name);
    entry.d_reclen = (unsigned short)((offsetof(struct dirent64, d_name) + length + 8) / 8 * 8);
    if (entries->len + entry.d_reclen > (guint)call->tracee->arguments[2]) return false;
    g_byte_array_append(entries, (const guint8 *)&entry, entry.d_reclen);
    return true;
}

static int on_getdents(const Syscall *call) {
    if (overlay_is_empty(overlay_of(call))) return 0;
    Tracee *tracee = call->tracee;
    const GPtrArray *listed = call->run->listed;
    int fd = (int)tracee->arguments[0];
    gint64 position = descriptor_fact(tracee->id, fd, "pos");
    if (position == 0) position = begin_listing(call, fd);
    if (position < LISTING_BASE || position >= LISTING_BASE + (gint64)listed->len) return 0;
    g_autoptr(GByteArray) entries = g_byte_array_new();
    const char *path = NULL;
    while ((path = listed->pdata[position - LISTING_BASE]) &&
           add_entry(call, entries, path, position + 1))
        position++;
    if (path && !entries->len) return EINVAL;
    if (!tracee_write(tracee, tracee->arguments[1], entries->data, entries->len)) return EFAULT;
    tracee_answer(tracee, entries->len);
    tracee->number = SYS_lseek;
    tracee->arguments[1] = (guint64)position;
    tracee->arguments[2] = SEEK_SET;
    return 0;
}

// Other programs.

static int cut_off(const Syscall *call, int failure) {
    call->run->was_cut_off = true;
    return failure;
}

static int on_socket(const Syscall *call) {
    int family = (int)call->tracee->arguments[0];
    return family == AF_UNIX || family == AF_NETLINK ? 0 : cut_off(call, ENETDOWN);
}

// The path of a local socket, with @ before an abstract name; or NULL. Free with g_free.
static char *read_address(const Syscall *call) {
    const guint64 *arguments = call->tracee->arguments + index_of(call, "a");
    struct sockaddr_un address = {0};
    size_t size = MIN((socklen_t)arguments[1], sizeof address);
    bool is_read = size > offsetof(struct sockaddr_un, sun_path) &&
                   tracee_read(call->tracee, arguments[0], &address, size);
    if (!is_read || address.sun_family != AF_UNIX) return NULL;
    if (!*address.sun_path) *address.sun_path = '@';
    return g_strndup(address.sun_path, sizeof address.sun_path);
}

static int go_to_address(const Syscall *call, const FoundFile *file, int failure) {
    if (failure || !file->is_diverted) return failure;
    struct sockaddr_un address = {AF_UNIX};
    if (!file->place) return ENOENT;
    if (g_strlcpy(address.sun_path, file->place, sizeof address.sun_path) >=
        sizeof address.sun_path)
        return ENAMETOOLONG;
    call->tracee->arguments[index_of(call, "a") + 1] = sizeof address;
    tracee_point(call->tracee, index_of(call, "a"), &address, sizeof address);
    return 0;
}

static int on_bind(const Syscall *call) {
    g_autofree char *path = read_address(call);
    if (!path || *path == '@') return 0;
    g_auto(FoundFile) file = {0};
    int failure = find_path(call, AT_FDCWD, path, false, &file);
    if (!failure && !file.is_shared) failure = changes_make(changes_of(call), &file);
    return go_to_address(call, &file, failure == EEXIST ? EADDRINUSE : failure);
}

static int on_connect(const Syscall *call) {
    g_autofree char *path = read_address(call);
    bool is_repeat = call->run->is_repeat;
    if (!path) return 0;
    if (*path == '@')
        return is_repeat && !overlay_shares(overlay_of(call), path) ? cut_off(call, ECONNREFUSED)
                                                                    : 0;
    g_auto(FoundFile) file = {0};
    int failure = find_path(call, AT_FDCWD, path, true, &file);
    if (!failure && is_repeat && !file.is_shared && is_device(call, &file))
        return cut_off(call, ECONNREFUSED);
    return go_to_address(call, &file, failure);
}

// A signal to any process or group but the run's own seems to have been sent.
static int on_signal(const Syscall *call) {
    int target = (int)call->tracee->arguments[0];
    bool is_own =
        target == 0 || g_hash_table_contains(call->run->tracees, GINT_TO_POINTER(ABS(target)));
    bool only_asks = call->row->number == SYS_kill && (int)call->tracee->arguments[1] == 0;
    return is_own || only_asks ? 0 : finish(call, 0);
}

static int on_ipc_key(const Syscall *call) {
    return (key_t)call->tracee->arguments[0] == IPC_PRIVATE ? 0 : cut_off(call, EACCES);
}

static int on_message_queue(const Syscall *call) {
    return cut_off(call, EACCES);
}

static int refuse(G_GNUC_UNUSED const Syscall *call) {
    return ENOTSUP;
}

static const SyscallRow rows[] = {
    {SYS_openat, on_open, "dpf"},
    {SYS_truncate, on_truncate, "p", STOP_OR_REFUSE},
    {SYS_newfstatat, on_look, "dp-f"},
    {SYS_statx, on_look, "dpf"},
    {SYS_statfs, on_look, "p"},
    {SYS_faccessat, on_look, "dp"},
    {SYS_readlinkat, on_look, "dl"},
    {SYS_chdir, on_look, "p"},
    {SYS_execve, on_look, "p"},
    {SYS_execveat, on_look, "dp--f"},
    {SYS_getxattr, on_look, "p"},
    {SYS_lgetxattr, on_look, "l"},
    {SYS_listxattr, on_look, "p"},
    {SYS_llistxattr, on_look, "l"},
    {SYS_inotify_add_watch, on_look, "-p"},
    {SYS_mkdirat, on_make, "dl"},
    {SYS_mknodat, on_make, "dl"},
    {SYS_symlinkat, on_make, "-dl"},
    {SYS_unlinkat, on_unlink, "dlf"},
    {SYS_renameat, on_rename, "dlDL"},
    {SYS_renameat2, on_rename, "dlDLf"},
    {SYS_linkat, on_link, "dlDLf"},
    {SYS_fchmodat, on_attributes, "dp", STOP_OR_REFUSE},
    {SYS_fchownat, on_attributes, "dp--f", STOP_OR_REFUSE},
    {SYS_utimensat, on_attributes, "dp-f", STOP_OR_REFUSE},
    {SYS_fchmod, on_descriptor_attributes, "d", STOP_OR_REFUSE},
    {SYS_fchown, on_descriptor_attributes, "d", STOP_OR_REFUSE},
    {SYS_getcwd, on_getcwd, ""},
    {SYS_getdents64, on_getdents, ""},
#ifdef SYS_open // Arm has only the newer spellings.
    {SYS_open, on_open, "pf"},
    {SYS_creat, on_creat, "p"},
    {SYS_stat, on_look, "p"},
    {SYS_lstat, on_look, "l"},
    {SYS_access, on_look, "p"},
    {SYS_readlink, on_look, "l"},
    {SYS_mkdir, on_make, "l"},
    {SYS_mknod, on_make, "l"},
    {SYS_symlink, on_make, "-l"},
    {SYS_unlink, on_unlink, "l"},
    {SYS_rmdir, on_rmdir, "l"},
    {SYS_rename, on_rename, "lL"},
    {SYS_link, on_link, "lL"},
    {SYS_chmod, on_attributes, "p", STOP_OR_REFUSE},
    {SYS_chown, on_attributes, "p", STOP_OR_REFUSE},
    {SYS_lchown, on_attributes, "l", STOP_OR_REFUSE},
    {SYS_utime, on_attributes, "p", STOP_OR_REFUSE},
    {SYS_utimes, on_attributes, "p", STOP_OR_REFUSE},
    {SYS_futimesat, on_attributes, "dp", STOP_OR_REFUSE},
#endif
    {SYS_bind, on_bind, "-a"},
    {SYS_connect, on_connect, "-a"},
    {SYS_sendto, on_connect, "----a"},
    {SYS_socket, on_socket, "", STOP_IN_REPEATS},
    {SYS_kill, on_signal, "", STOP_IN_REPEATS},
    {SYS_tkill, on_signal, "", STOP_IN_REPEATS},
    {SYS_tgkill, on_signal, "", STOP_IN_REPEATS},
    {SYS_rt_sigqueueinfo, on_signal, "", STOP_IN_REPEATS},
    {SYS_rt_tgsigqueueinfo, on_signal, "", STOP_IN_REPEATS},
    {SYS_shmget, on_ipc_key, "", STOP_IN_REPEATS},
    {SYS_msgget, on_ipc_key, "", STOP_IN_REPEATS},
    {SYS_mq_open, on_message_queue, "", STOP_IN_REPEATS},
    {SYS_mq_unlink, on_message_queue, "", STOP_IN_REPEATS},
    // These would change what the overlay does not hold, or what its paths mean.
    {SYS_setxattr, refuse, "", STOP_OR_REFUSE},
    {SYS_lsetxattr, refuse, "", STOP_OR_REFUSE},
    {SYS_fsetxattr, refuse, "", STOP_OR_REFUSE},
    {SYS_removexattr, refuse, "", STOP_OR_REFUSE},
    {SYS_lremovexattr, refuse, "", STOP_OR_REFUSE},
    {SYS_fremovexattr, refuse, "", STOP_OR_REFUSE},
    {SYS_open_by_handle_at, refuse, "", STOP_OR_REFUSE},
    {SYS_mount, refuse, "", STOP_OR_REFUSE},
    {SYS_umount2, refuse, "", STOP_OR_REFUSE},
    {SYS_chroot, refuse, "", STOP_OR_REFUSE},
    {SYS_pivot_root, refuse, "", STOP_OR_REFUSE},
    {SYS_setns, refuse, "", STOP_OR_REFUSE},
};

void syscalls_handle(ContainedRun *run, Tracee *tracee) {
    for (const SyscallRow *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
        if (row->number != tracee->number) continue;
        Syscall call = {run, tracee, row};
        if (index_of(&call, "f") >= 0) call.flags = (int)tracee->arguments[index_of(&call, "f")];
        guint known = run->changes.list->len;
        int failure = row->handle(&call);
        if (failure) tracee_answer(tracee, -failure);
        tracee->has_changed_files |= run->changes.list->len > known;
        return;
    }
}

// The filter.

// Calls from Linux 5.1 on have the same numbers everywhere. They fail as on an older kernel, so
// that no new way to a file, such as io_uring, goes round the table. These few reach no file:
// pidfd_open, clone3, close_range, epoll_pwait2, and the newer futexes.
enum { FIRST_NEW_CALL = 424 };
static const guint32 harmless_new_calls[] = {434, 435, 436, 441, 449, 454, 455, 456};

static void add_step(GArray *filter, int code, guint32 operand, guint8 skip_if_false) {
    struct sock_filter step = {(guint16)code, 0, skip_if_false, operand};
    g_array_append_val(filter, step);
}

static void add_rule(GArray *filter, int test, guint32 number, guint32 action) {
    add_step(filter, BPF_JMP | test | BPF_K, number, 1);
    add_step(filter, BPF_RET | BPF_K, action, 0);
}

static void add_architecture(GArray *filter) {
    add_step(filter, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch), 0);
    struct sock_filter is_ours = BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, tracee_architecture(), 1, 0);
    g_array_append_val(filter, is_ours);
    add_step(filter, BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS, 0);
}

static guint32 action_for(const SyscallRow *row, bool is_repeat, bool has_tracer) {
    if (row->stop == STOP_IN_REPEATS && !is_repeat) return SECCOMP_RET_ALLOW;
    if (has_tracer) return SECCOMP_RET_TRACE;
    // With no tracer to tell whose a thread is, this one stays, since abort() needs it.
    if (row->stop == STOP_ALWAYS || row->number == SYS_tgkill) return SECCOMP_RET_ALLOW;
    return SECCOMP_RET_ERRNO | EACCES;
}

GArray *syscalls_filter(bool is_repeat, bool has_tracer) {
    GArray *filter = g_array_new(false, false, sizeof(struct sock_filter));
    add_architecture(filter);
    add_step(filter, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr), 0);
    add_rule(filter, BPF_JEQ, SYS_ioctl, SECCOMP_RET_ALLOW); // The driver's, so it comes first.
    for (const SyscallRow *row = rows; row < rows + G_N_ELEMENTS(rows); row++) {
        if (row->number != SYS_socket || has_tracer)
            add_rule(filter, BPF_JEQ, (guint32)row->number, action_for(row, is_repeat, has_tracer));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(harmless_new_calls); i++)
        add_rule(filter, BPF_JEQ, harmless_new_calls[i], SECCOMP_RET_ALLOW);
    add_rule(filter, BPF_JGE, FIRST_NEW_CALL, SECCOMP_RET_ERRNO | ENOSYS);
    if (is_repeat && !has_tracer) {
        add_step(filter, BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 4);
        add_step(filter, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args), 0);
        add_rule(filter, BPF_JEQ, AF_UNIX, SECCOMP_RET_ALLOW);
        add_step(filter, BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENETDOWN, 0);
    }
    add_step(filter, BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0);
    return filter;
}
