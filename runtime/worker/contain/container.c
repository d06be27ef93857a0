#include "worker/contain/container.h"

#include "worker/contain/commit.h"
#include "worker/contain/landlock.h"
#include "worker/contain/syscalls.h"

#include <errno.h>
#include <glob.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct Container {
    GArray *undo; // Of UndoStep, once it is committed.
    GThread *tracer;
    int end_fd;

    // For the start. The new process sends its id, and hears how it is to be contained.
    int tracer_socket, child_socket;
    GArray *tracing_filter, *refusing_filter;
    int landlock_rules;

    GMutex lock; // Of all that follows, which the tracer changes.
    ContainedRun run;
    Containment containment;
    pid_t first; // 0 once it has been reaped.
    int status;
    bool has_ended, is_stopping;
    guint changes_at_end; // How many had been made when the first process ended.
};

// In the new process.

static bool install_filter(const GArray *filter) {
    const struct sock_fprog program = {(unsigned short)filter->len, (void *)filter->data};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    // Without this flag, kernels before 5.16 slow a filtered process to guard against Spectre.
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                   &program) == 0 ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

static bool confine(const Container *container, Containment containment) {
    if (containment == CONTAINED_NOT_AT_ALL) return true;
    if (containment == CONTAINED_FULLY) return install_filter(container->tracing_filter);
    return landlock_enforce(container->landlock_rules) &&
           install_filter(container->refusing_filter);
}

// GLib has by now marked the socket to be closed when the program starts.
static void enter(void *data) {
    const Container *container = data;
    int fd = container->child_socket;
    pid_t pid = getpid();
    Containment containment = CONTAINED_FULLY;
    bool is_confined = write(fd, &pid, sizeof pid) == sizeof pid &&
                       read(fd, &containment, sizeof containment) == sizeof containment &&
                       confine(container, containment);
    if (!is_confined || write(fd, "", 1) != 1) _exit(EXIT_FAILURE);
}

// In the tracer's thread.

static Tracee *tracee_of(Container *container, pid_t id) {
    Tracee *tracee = g_hash_table_lookup(container->run.tracees, GINT_TO_POINTER(id));
    if (tracee) return tracee;
    tracee = g_new(Tracee, 1);
    *tracee = (Tracee){.id = id};
    g_hash_table_insert(container->run.tracees, GINT_TO_POINTER(id), tracee);
    return tracee;
}

static void take_end(Container *container, pid_t id, int status) {
    g_hash_table_remove(container->run.tracees, GINT_TO_POINTER(id));
    if (id != container->first) return;
    container->first = 0;
    container->has_ended = true;
    container->status = status;
    container->changes_at_end = container->run.changes.list->len;
    eventfd_write(container->end_fd, 1);
}

static void take_call(Container *container, Tracee *tracee) {
    if (!tracee_enter(tracee)) return;
    syscalls_handle(&container->run, tracee);
    if (tracee->is_altered) tracee_alter(tracee);
    ptrace(tracee->is_altered ? PTRACE_SYSCALL : PTRACE_CONT, tracee->id, NULL, NULL);
}

static pid_t event_thread(const Tracee *tracee) {
    unsigned long id = 0;
    ptrace(PTRACE_GETEVENTMSG, tracee->id, NULL, &id);
    return (pid_t)id;
}

// A new thread is known before it first stops, since its parent may signal it at once. It may also
// have come and gone already.
static void take_birth(Container *container, pid_t id) {
    siginfo_t unused;
    int any_state = WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL;
    if (id && waitid(P_PID, (id_t)id, &unused, any_state) == 0) tracee_of(container, id);
}

static void take_stop(Container *container, Tracee *tracee, int status) {
    long number = WSTOPSIG(status), passed = 0;
    switch (status >> 16) {
    case PTRACE_EVENT_SECCOMP: take_call(container, tracee); return;
    case PTRACE_EVENT_STOP:
        if (number == SIGTRAP) break;
        ptrace(PTRACE_LISTEN, tracee->id, NULL, NULL); // It stays stopped, as it would untraced.
        return;
    case PTRACE_EVENT_EXEC:
        // The thread that called takes the id of its process.
        if (event_thread(tracee) != tracee->id)
            g_hash_table_remove(container->run.tracees, GINT_TO_POINTER(event_thread(tracee)));
        break;
    case 0:
        if (number == (SIGTRAP | 0x80)) tracee_leave(tracee);
        if (number != (SIGTRAP | 0x80)) passed = number;
        break;
    default: take_birth(container, event_thread(tracee)); break;
    }
    ptrace(PTRACE_CONT, tracee->id, NULL, passed);
}

// Returns the new process, or 0 if none came.
static pid_t admit(Container *container) {
    const long options = PTRACE_O_EXITKILL | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD |
                         PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                         PTRACE_O_TRACEEXEC;
    pid_t pid = 0;
    if (read(container->tracer_socket, &pid, sizeof pid) != sizeof pid) return 0;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&container->lock);
    container->first = pid;
    tracee_of(container, pid);
    if (g_getenv(CONTAINER_OFF_VARIABLE)) {
        container->containment = CONTAINED_NOT_AT_ALL;
    } else if (ptrace(PTRACE_SEIZE, pid, NULL, options) != 0) {
        container->containment = CONTAINED_READ_ONLY;
    }
    send(container->tracer_socket, &container->containment, sizeof(Containment), MSG_NOSIGNAL);
    return pid;
}

static void *trace(void *data) {
    Container *container = data;
    pid_t first = admit(container);
    if (!first) return NULL;
    // Waiting for this thread's tracees leaves the other children of our process alone.
    bool traces = container->containment == CONTAINED_FULLY;
    for (;;) {
        int status = 0;
        pid_t id = traces ? waitpid(-1, &status, __WALL | __WNOTHREAD) : waitpid(first, &status, 0);
        if (id < 0 && errno == EINTR) continue;
        G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&container->lock);
        if (id < 0) {
            g_hash_table_remove_all(container->run.tracees);
            return NULL;
        }
        if (!WIFSTOPPED(status)) {
            take_end(container, id, status);
            continue;
        }
        if (container->is_stopping) kill(id, SIGKILL);
        take_stop(container, tracee_of(container, id), status);
    }
}

// In the caller's thread.

static char *make_folder(GError **error) {
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "files-XXXXXX", NULL);
    // Places are compared with what /proc says, which has no links.
    char *real = g_mkdtemp(path) ? realpath(path, NULL) : NULL;
    if (!real)
        error_set(error, ERROR_LOST,
                  "the program's files cannot be held in %s (%s); set TMPDIR to a folder that you "
                  "can write to",
                  g_get_tmp_dir(), g_strerror(errno));
    return real;
}

static void remove_folder(const char *path) {
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *copy = g_build_filename(path, name, NULL);
        remove(copy); // A folder's copy is always empty.
    }
    remove(path);
}

static int make_landlock_rules(const char *const *shared) {
    int rules = landlock_new(LANDLOCK_WRITING);
    glob_t found = {0};
    glob("/proc", 0, NULL, &found);
    for (const char *const *each = shared; each && *each; each++)
        glob(*each, GLOB_APPEND, NULL, &found);
    for (size_t i = 0; rules >= 0 && i < found.gl_pathc; i++)
        landlock_allow(rules, found.gl_pathv[i], LANDLOCK_WRITING);
    globfree(&found);
    return rules;
}

static Container *container_new(ContainerOptions options, char *folder) {
    Container *container = g_new(Container, 1);
    *container = (Container){
        .undo = undo_steps_new(),
        .end_fd = eventfd(0, EFD_CLOEXEC),
        .tracing_filter = syscalls_filter(options.is_repeat, true),
        .refusing_filter = syscalls_filter(options.is_repeat, false),
        .landlock_rules = make_landlock_rules(options.shared),
        .run = {.tracees = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                .is_repeat = options.is_repeat,
                .listed = g_ptr_array_new_with_free_func(g_free)},
    };
    g_mutex_init(&container->lock);
    changes_init(&container->run.changes, folder, options.shared);
    if (options.after) undo_apply(options.after->undo, &container->run.changes.overlay);
    return container;
}

static bool launch(Container *container, Subprocess *process, SubprocessOptions start,
                   GError **error) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return error_set(error, ERROR_LOST, "cannot start the program: %s", g_strerror(errno));
    container->tracer_socket = sockets[0];
    container->child_socket = sockets[1];
    container->tracer = g_thread_new("tracer", trace, container);
    start.leads_group = true;
    start.prepare = enter;
    start.data = container;
    bool started = subprocess_start(process, &start, error);
    process->pid = 0; // The tracer reaps it.
    close(container->child_socket);
    char sign = 0;
    bool is_confined = started && read(container->tracer_socket, &sign, 1) == 1;
    if (!is_confined) container_stop(container);
    close(container->tracer_socket);
    if (is_confined || !started) return is_confined;
    return error_set(
        error, ERROR_INPUT,
        "the program was not run, since your files cannot be guarded from it: that "
        "takes seccomp with ptrace or Landlock, which this system forbids. Set %s=1 to "
        "let each of warpwatch's runs of it write them",
        CONTAINER_OFF_VARIABLE);
}

Container *container_start(Subprocess *process, SubprocessOptions start, ContainerOptions options,
                           GError **error) {
    char *folder = make_folder(error);
    if (!folder) return NULL;
    Container *container = container_new(options, folder);
    if (launch(container, process, start, error)) return container;
    container_free(container);
    return NULL;
}

void container_free(Container *container) {
    if (!container) return;
    container_stop(container);
    remove_folder(container->run.changes.overlay.folder);
    changes_clear(&container->run.changes);
    g_hash_table_unref(container->run.tracees);
    g_ptr_array_unref(container->run.listed);
    g_array_unref(container->undo);
    g_array_unref(container->tracing_filter);
    g_array_unref(container->refusing_filter);
    if (container->landlock_rules >= 0) close(container->landlock_rules);
    close(container->end_fd);
    g_mutex_clear(&container->lock);
    g_free(container);
}

Containment container_containment(const Container *container) {
    return container->containment;
}

int container_end_fd(const Container *container) {
    return container->end_fd;
}

bool container_has_ended(Container *container, int *status) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&container->lock);
    *status = container->status;
    return container->has_ended;
}

bool container_is_empty(Container *container) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&container->lock);
    return g_hash_table_size(container->run.tracees) == 0;
}

void container_signal(Container *container, int number) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&container->lock);
    if (container->first) kill(container->first, number);
}

static bool kill_all(Container *container) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&container->lock);
    bool is_writing = false;
    GHashTableIter each;
    void *data = NULL;
    container->is_stopping = true;
    if (container->first) kill(-container->first, SIGKILL);
    g_hash_table_iter_init(&each, container->run.tracees);
    while (g_hash_table_iter_next(&each, NULL, &data)) {
        const Tracee *tracee = data;
        kill(tracee->id, SIGKILL);
        // A shell's files are changed by its children, which come and go.
        is_writing |= tracee->has_changed_files ||
                      container->run.changes.list->len > container->changes_at_end;
    }
    return is_writing;
}

bool container_stop(Container *container) {
    if (!container->tracer) return false;
    bool is_writing = kill_all(container);
    g_thread_join(g_steal_pointer(&container->tracer));
    return is_writing;
}

bool container_was_cut_off(Container *container) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&container->lock);
    return container->run.was_cut_off;
}

void container_list_changes(Container *container, GPtrArray *written, GPtrArray *removed) {
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&container->lock);
    commit_describe(&container->run.changes, written, removed);
}

bool container_commit(Container *container, GError **error) {
    g_assert(!container->tracer && !container->run.is_repeat);
    struct sigaction usual;
    sigaction(SIGTERM, &(struct sigaction){.sa_handler = SIG_IGN}, &usual);
    bool is_whole = commit_changes(&container->run.changes, container->undo, error);
    sigaction(SIGTERM, &usual, NULL);
    return is_whole;
}
