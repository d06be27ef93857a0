#include "base/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const SubprocessOptions *options;
    int end_signal;
    pid_t parent;
    int input_fd, output_fd, channel_fd; // The child's ends.
} ChildSetup;

static void close_fd(int *fd) {
    if (*fd >= 0) close(*fd);
    *fd = -1;
}

static void prepare_child(void *data) {
    const ChildSetup *setup = data;
    if (setup->options->leads_group) setpgid(0, 0);
    // Ignoring a signal is inherited, even by another program.
    const int signals[] = {SIGPIPE, SIGTERM};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) signal(signals[i], SIG_DFL);
    if (!setup->options->outlives_us) prctl(PR_SET_PDEATHSIG, setup->end_signal);
    if (getppid() != setup->parent) _exit(EXIT_FAILURE);
    if (setup->options->prepare) setup->options->prepare(setup->options->data);
}

static bool fork_child(ChildSetup *setup, pid_t *pid, GError **error) {
    *pid = fork();
    if (*pid > 0) return true;
    if (*pid < 0) return error_set(error, ERROR_LOST, "cannot fork: %s", g_strerror(errno));
    dup2(setup->input_fd, STDIN_FILENO);
    dup2(setup->output_fd, STDOUT_FILENO);
    dup2(setup->output_fd, STDERR_FILENO);
    if (setup->channel_fd >= 0) dup2(setup->channel_fd, setup->options->channel_number);
    prepare_child(setup);
    _exit(EXIT_SUCCESS);
}

static bool spawn_child(ChildSetup *setup, pid_t *pid, GError **error) {
    const SubprocessOptions *options = setup->options;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, options->path ? options->path : options->argv[0]);
    g_strv_builder_addv(words, (const char **)options->argv);
    g_auto(GStrv) command = g_strv_builder_end(words);
    size_t count = options->fd_count;
    g_autofree int *fds = g_new(int, count + 1), *numbers = g_new(int, count + 1);
    for (size_t i = 0; i < count; i++) {
        fds[i] = options->fds[i].fd;
        numbers[i] = options->fds[i].number;
    }
    fds[count] = setup->channel_fd;
    numbers[count] = options->channel_number;
    if (setup->channel_fd >= 0) count++;
    return g_spawn_async_with_pipes_and_fds(
        options->folder, (const char *const *)command, options->environment,
        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO, prepare_child,
        setup, setup->input_fd, setup->output_fd, setup->output_fd, count ? fds : NULL,
        count ? numbers : NULL, count, pid, NULL, NULL, NULL, error);
}

static bool connect_ends(Subprocess *process, ChildSetup *setup, GError **error) {
    const SubprocessOptions *options = setup->options;
    int output[2] = {-1, -1}, channel[2] = {-1, -1};
    setup->input_fd = open(options->input ? options->input : "/dev/null", O_RDONLY | O_CLOEXEC);
    bool made = setup->input_fd >= 0 && pipe2(output, O_CLOEXEC) == 0;
    if (made && options->channel_number)
        made = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) == 0;
    process->output_fd = output[0];
    setup->output_fd = output[1];
    process->channel_fd = channel[0];
    setup->channel_fd = channel[1];
    if (!made) return error_set(error, ERROR_LOST, "cannot start a process: %s", g_strerror(errno));
    return g_unix_set_fd_nonblocking(process->output_fd, true, error);
}

bool subprocess_start(Subprocess *process, const SubprocessOptions *options, GError **error) {
    *process = (Subprocess){.output = g_string_new(NULL),
                            .head_bytes = options->head_bytes,
                            .tail_bytes = options->tail_bytes,
                            .end_signal = options->end_signal ? options->end_signal : SIGKILL};
    ChildSetup setup = {options, process->end_signal, getpid()};
    pid_t pid = 0;
    bool started = connect_ends(process, &setup, error);
    if (started)
        started =
            options->argv ? spawn_child(&setup, &pid, error) : fork_child(&setup, &pid, error);
    close_fd(&setup.input_fd);
    close_fd(&setup.output_fd);
    close_fd(&setup.channel_fd);
    if (started) process->pid = pid;
    if (!started) subprocess_clear(process);
    return started;
}

void subprocess_read_output(Subprocess *process) {
    GString *output = process->output;
    char block[65536];
    // Bounded, so that a child that prints without end still meets its time limit.
    for (int round = 0; round < 64 && process->output_fd >= 0; round++) {
        ssize_t count = read(process->output_fd, block, sizeof block);
        if (count == 0) close_fd(&process->output_fd);
        if (count <= 0) break;
        g_string_append_len(output, block, count);
    }
    if (output->len <= process->head_bytes + process->tail_bytes) return;
    gsize excess = output->len - process->head_bytes - process->tail_bytes;
    g_string_erase(output, (gssize)process->head_bytes, (gssize)excess);
    process->bytes_dropped += (gint64)excess;
}

static double in_seconds(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void reap(Subprocess *process, int options) {
    while (process->pid) {
        struct rusage usage = {0};
        pid_t reaped = wait4(process->pid, &process->status, options, &usage);
        if (reaped == 0) return;
        if (reaped < 0 && errno == EINTR) continue;
        process->cpu_s = in_seconds(usage.ru_utime) + in_seconds(usage.ru_stime);
        process->pid = 0;
    }
}

bool subprocess_has_ended(Subprocess *process) {
    reap(process, WNOHANG);
    return process->pid == 0;
}

bool subprocess_wait(Subprocess *process) {
    enum { LOOK_MS = 100 };
    // A server that it left running, as some compilers' wrappers do, may never close the pipe.
    while (process->output_fd >= 0 && !subprocess_has_ended(process)) {
        poll(&(struct pollfd){process->output_fd, POLLIN, 0}, 1, LOOK_MS);
        subprocess_read_output(process);
    }
    subprocess_read_output(process);
    reap(process, 0);
    return process->status == 0;
}

void subprocess_kill(Subprocess *process) {
    if (process->output) close_fd(&process->channel_fd);
    if (!process->pid) return;
    kill(-process->pid, process->end_signal);
    kill(process->pid, process->end_signal);
    kill(process->pid, SIGCONT); // One that is stopped acts on no other signal than SIGKILL.
}

static pid_t parent_of(pid_t pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", (int)pid), *text = NULL;
    // Its name stands in brackets and may hold anything. Then come its state and its parent.
    const char *rest = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
    return rest && strlen(rest) > 4 ? (pid_t)g_ascii_strtoll(rest + 4, NULL, 10) : 0;
}

// Returns whether it found any.
static bool stop_children(GHashTable *family) {
    g_autoptr(GDir) all = g_dir_open("/proc", 0, NULL);
    guint known = g_hash_table_size(family);
    for (const char *name; all && (name = g_dir_read_name(all));) {
        pid_t pid = (pid_t)g_ascii_strtoll(name, NULL, 10);
        if (pid <= 0 || !g_hash_table_contains(family, GINT_TO_POINTER(parent_of(pid)))) continue;
        if (g_hash_table_add(family, GINT_TO_POINTER(pid))) kill(pid, SIGSTOP);
    }
    return g_hash_table_size(family) > known;
}

// All are stopped before any is killed, since an orphan no longer shows whom it came from.
void subprocess_kill_tree(Subprocess *process) {
    if (!process->pid) return;
    g_autoptr(GHashTable) family = g_hash_table_new(NULL, NULL);
    g_hash_table_add(family, GINT_TO_POINTER(process->pid));
    kill(process->pid, SIGSTOP);
    while (stop_children(family)) continue;
    g_hash_table_remove(family, GINT_TO_POINTER(process->pid));
    GHashTableIter each;
    void *pid = NULL;
    for (g_hash_table_iter_init(&each, family); g_hash_table_iter_next(&each, &pid, NULL);)
        kill(GPOINTER_TO_INT(pid), SIGKILL);
    subprocess_kill(process);
}

void subprocess_clear(Subprocess *process) {
    if (!process->output) return;
    subprocess_kill(process);
    close_fd(&process->output_fd);
    reap(process, 0);
    g_string_free(process->output, true);
    *process = (Subprocess){0};
}

const char *subprocess_signal_meaning(int number) {
    switch (number) {
    case SIGSEGV:
    case SIGBUS: return "a bad pointer, or an index far out of bounds";
    case SIGFPE: return "a division by zero";
    case SIGABRT: return "a failed assert, an exception that nothing caught, or a damaged heap";
    case SIGKILL: return "by the system, perhaps for want of memory, or by another program";
    default: return "an unexpected signal";
    }
}
