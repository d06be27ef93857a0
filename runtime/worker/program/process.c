#include "worker/program/process.h"

#include "base/bounds.h"
#include "base/units.h"
#include "config.h"
#include "preload/standin/standin.h"
#include "worker/measure/turn.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_MS = 20,
    LAST_WORDS_MS = 300, // For the shim to note where the program is, before it is killed.
    TAIL_BYTES = LIMIT_PROGRAM_OUTPUT_BYTES / 4,
    HEAD_BYTES = LIMIT_PROGRAM_OUTPUT_BYTES - TAIL_BYTES,
    SHIM_FD = LOG_REPLAY_FD + 1,
    STANDIN_FD,
    LOG_FD,
};

// A library is in its own folder of a build, and in warpwatch's once it is installed.
static int open_library(const char *folder, const char *name, GError **error) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *bin = g_path_get_dirname(self ? self : ".");
    g_autofree char *built = g_build_filename(bin, "runtime", folder, name, NULL);
    g_autofree char *installed = g_build_filename(bin, WW_LIBRARIES_FROM_BIN, name, NULL);
    int fd = open(g_file_test(built, G_FILE_TEST_EXISTS) ? built : installed, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        error_set(error, ERROR_UNAVAILABLE, "%s is missing; install warpwatch again", installed);
    return fd;
}

static void list_kernels(Log *log, const Report *report) {
    const json_t *entries = json_object_get(report->json, "kernels");
    for (int i = 0; i < MIN(report->kernel_count, LOG_KERNELS); i++) {
        LogKernel *kernel = &log->kernels[log->kernel_count++];
        const json_t *sizes = json_object_get(json_array_get(entries, (size_t)i), "param_bytes");
        // One with more parameters stays nameless, and so is never replayed without some of them.
        if (json_array_size(sizes) > LOG_PARAMS) continue;
        g_strlcpy(kernel->symbol, report->kernels[i].symbol, sizeof kernel->symbol);
        for (size_t n = 0; n < json_array_size(sizes); n++)
            kernel->param_bytes[kernel->param_count++] =
                (guint32)json_integer_value(json_array_get(sizes, n));
    }
}

static bool make_log(Process *process, const Binary *binary, GError **error) {
    process->log_fd = memfd_create("warpwatch-log", MFD_CLOEXEC);
    void *memory =
        process->log_fd >= 0 && ftruncate(process->log_fd, sizeof(Log)) == 0
            ? mmap(NULL, sizeof(Log), PROT_READ | PROT_WRITE, MAP_SHARED, process->log_fd, 0)
            : MAP_FAILED;
    if (memory == MAP_FAILED)
        return error_set(error, ERROR_UNAVAILABLE, "cannot make room to capture the program: %s",
                         g_strerror(errno));
    process->log = memory;
    process->log->trace = process->options.trace;
    process->log->keep = process->options.keep;
    process->log->repeat = process->options.repeat;
    list_kernels(process->log, binary->report);
    return true;
}

// A program takes the first GPU that it can see.
static GStrv choose_device(GStrv environment, int device) {
    const char *visible = g_environ_getenv(environment, "CUDA_VISIBLE_DEVICES");
    if (device <= 0) return environment;
    g_auto(GStrv) names = g_strsplit(visible ? visible : "", ",", -1);
    g_autofree char *number = g_strdup_printf("%d", device);
    const char *name = (guint)device < g_strv_length(names) ? names[device] : number;
    return g_environ_setenv(environment, "CUDA_VISIBLE_DEVICES", name, true);
}

// The libraries go by descriptors, since LD_PRELOAD cannot hold a path with a space or a colon.
static GStrv make_environment(const ProcessOptions *options) {
    g_autofree char *log = g_strdup_printf("/proc/self/fd/%d", LOG_FD);
    g_autofree char *standin = g_strdup_printf("/proc/self/fd/%d", STANDIN_FD);
    const char *next = options->standin ? standin : g_getenv("LD_PRELOAD");
    g_autofree char *preload = g_strdup_printf("/proc/self/fd/%d %s", SHIM_FD, next ? next : "");
    GStrv environment = g_environ_setenv(g_get_environ(), LOG_VARIABLE, log, true);
    environment = g_environ_setenv(environment, "LD_PRELOAD", preload, true);
    if (!options->standin) return choose_device(environment, options->device);
    return g_environ_setenv(environment, STANDIN_OPTIONS, options->standin, true);
}

static GStrv make_command(const Binary *binary, const Sources *sources) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *path = g_build_filename(binary->scratch->path, NVCC_PROGRAM, NULL);
    g_autofree char *stem = nvcc_stem(sources->recipe->sources[0]);
    g_autofree char *name = g_strconcat("./", stem, NULL);
    g_strv_builder_add_many(words, path, name, NULL);
    for (char **argument = sources->recipe->arguments; *argument; argument++) {
        g_autofree char *moved = sources_locate_data(sources, *argument);
        g_strv_builder_add(words, g_file_test(moved, G_FILE_TEST_IS_REGULAR) ? moved : *argument);
    }
    return g_strv_builder_end(words);
}

static void end_with_parent(G_GNUC_UNUSED void *unused) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static void close_all(const int *fds, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (fds[i] >= 0) close(fds[i]);
    }
}

static bool start(Process *process, const Binary *binary, const Sources *sources, GError **error) {
    const ProcessOptions *options = &process->options;
    int sockets[2] = {-1, -1}, pipe[2] = {-1, -1};
    int input = open(options->input ? options->input : "/dev/null", O_RDONLY | O_CLOEXEC);
    int shim = open_library("preload/shim", "libwarpwatch-shim.so", error);
    int standin = shim >= 0 && options->standin
                      ? open_library("preload/standin", STANDIN_LIBRARY, error)
                      : -1;
    bool ready = shim >= 0 && (standin >= 0 || !options->standin) &&
                 g_unix_open_pipe(pipe, FD_CLOEXEC, error);
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets);
    const int given[] = {sockets[1], process->log_fd, shim, standin};
    const int places[] = {LOG_REPLAY_FD, LOG_FD, SHIM_FD, STANDIN_FD};
    g_auto(GStrv) command = make_command(binary, sources), environment = make_environment(options);
    g_autofree char *folder = sources_locate_data(sources, sources->recipe->folder);
    bool started =
        ready && g_spawn_async_with_pipes_and_fds(
                     folder, (const char *const *)command, (const char *const *)environment,
                     G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO, end_with_parent, NULL,
                     input, pipe[1], pipe[1], given, places, options->standin ? 4 : 3,
                     &process->pid, NULL, NULL, NULL, error);
    const int theirs[] = {sockets[1], pipe[1], input, shim, standin};
    close_all(theirs, G_N_ELEMENTS(theirs));
    process->replay_fd = sockets[0];
    process->output_fd = pipe[0];
    return started && g_unix_set_fd_nonblocking(process->output_fd, true, error);
}

static void drop_middle(Process *process, gsize most) {
    GString *output = process->output;
    if (output->len <= most) return;
    gsize excess = output->len - LIMIT_PROGRAM_OUTPUT_BYTES;
    g_string_erase(output, HEAD_BYTES, (gssize)excess);
    process->bytes_dropped += (gint64)excess;
}

// Returns false at the end of the output.
static bool read_output(Process *process) {
    char block[65536];
    ssize_t count = 0;
    // Bounded, so that a program that prints without end still meets its time limit.
    for (int round = 0; round < 64 && (count = read(process->output_fd, block, sizeof block)) > 0;
         round++)
        g_string_append_len(process->output, block, count);
    drop_middle(process, 2 * LIMIT_PROGRAM_OUTPUT_BYTES);
    return count != 0;
}

static bool has_ended(Process *process, int options) {
    int status = 0;
    if (waitpid(process->pid, &status, options) == 0) return false;
    process->pid = 0;
    process->state = WIFEXITED(status) ? PROCESS_EXITED : PROCESS_SIGNALLED;
    process->code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    return true;
}

static void stop_at_limit(Process *process) {
    kill(process->pid, SIGXCPU);
    for (gint64 start = clock_ns(); !has_ended(process, WNOHANG); g_usleep(2000)) {
        read_output(process);
        if (clock_ms_since(start) > LAST_WORDS_MS) kill(process->pid, SIGKILL);
    }
    process->state = PROCESS_TIMED_OUT;
}

// The stand-in is far slower than a GPU, and stops an endless kernel itself, so the time that it
// takes has an allowance of its own.
static bool is_out_of_time(const Process *process, double *spent_ms, double lap_ms) {
    bool simulating = process->options.standin && process->log->calls_running > 0;
    spent_ms[simulating] += lap_ms;
    return spent_ms[0] > 1000 * process->options.timeout_s ||
           spent_ms[1] > 1000 * process->options.standin_s;
}

static void await(Process *process) {
    struct pollfd watched[] = {{process->output_fd, POLLIN, 0},
                               {process->replay_fd, POLLIN, 0},
                               {process->options.interrupt_fd, POLLIN, 0}};
    double spent_ms[2] = {0, 0};
    char sign = 0;
    process->state = PROCESS_RUNNING;
    while (process->state == PROCESS_RUNNING) {
        gint64 start = clock_ns();
        // Its descriptors close a moment before it can be reaped.
        poll(watched, G_N_ELEMENTS(watched), watched[1].fd < 0 ? 1 : POLL_MS);
        process->ended_ns = clock_ns();
        if (watched[0].revents && !read_output(process)) watched[0].fd = -1;
        if (watched[1].revents && read(process->replay_fd, &sign, 1) == 1) {
            process->state = PROCESS_WAITING;
        } else if (watched[2].revents) {
            process->state = PROCESS_INTERRUPTED;
        } else if (!has_ended(process, WNOHANG) &&
                   is_out_of_time(process, spent_ms, clock_ms_since(start))) {
            stop_at_limit(process);
        }
        if (watched[1].revents) watched[1].fd = -1;
    }
}

Process *process_run(const Binary *binary, const Sources *sources, ProcessOptions options,
                     GError **error) {
    g_autoptr(Process) process = g_new(Process, 1);
    *process = (Process){.options = options,
                         .output = g_string_new(NULL),
                         .log_fd = -1,
                         .output_fd = -1,
                         .replay_fd = -1,
                         .announcement_fd = options.bus_id && !options.standin
                                                ? turn_announce_runner(options.bus_id)
                                                : -1};
    if (!make_log(process, binary, error) || !start(process, binary, sources, error)) return NULL;
    await(process);
    if (process->state == PROCESS_INTERRUPTED) {
        error_set(error, ERROR_INPUT, "a newer request came");
        return NULL;
    }
    if (process->state != PROCESS_WAITING) process_end(process);
    read_output(process);
    drop_middle(process, LIMIT_PROGRAM_OUTPUT_BYTES);
    g_autofree char *gap = g_strdup_printf("\n[%s left out here, to keep within the limit of %s]\n",
                                           units_bytes((double)process->bytes_dropped).text,
                                           units_bytes(LIMIT_PROGRAM_OUTPUT_BYTES).text);
    if (process->bytes_dropped) g_string_insert(process->output, HEAD_BYTES, gap);
    return g_steal_pointer(&process);
}

bool process_replay(Process *process) {
    if (process->state != PROCESS_WAITING) return false;
    // One that has gone shows as ended.
    send(process->replay_fd, "", 1, MSG_NOSIGNAL);
    await(process);
    g_string_truncate(process->output, 0);
    return process->state == PROCESS_WAITING;
}

void process_end(Process *process) {
    if (process->pid) kill(process->pid, SIGKILL);
    if (process->pid) has_ended(process, 0);
    close_all(&process->announcement_fd, 1);
    process->announcement_fd = -1;
}

void process_free(Process *process) {
    if (!process) return;
    process_end(process);
    if (process->log) munmap(process->log, sizeof(Log));
    const int fds[] = {process->log_fd, process->output_fd, process->replay_fd};
    close_all(fds, G_N_ELEMENTS(fds));
    g_string_free(process->output, true);
    g_free(process);
}
