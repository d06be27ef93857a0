#include "worker/program/process.h"

#include "base/bounds.h"
#include "base/units.h"
#include "config.h"
#include "model/calls/standin.h"
#include "worker/measure/turn.h"
#include "worker/serve/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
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

// AddressSanitizer wants to be the first library, and the addresses that the driver needs. Its
// search for leaks uses ptrace, as the container does.
static GStrv allow_sanitizer(GStrv environment) {
    const char *own = g_environ_getenv(environment, "ASAN_OPTIONS");
    g_autofree char *all = g_strdup_printf(
        "protect_shadow_gap=0:%s:verify_asan_link_order=0:detect_leaks=0", own ? own : "");
    return g_environ_setenv(environment, "ASAN_OPTIONS", all, true);
}

// The libraries go by descriptors, since LD_PRELOAD cannot hold a path with a space or a colon.
static GStrv make_environment(const ProcessOptions *options) {
    g_autofree char *log = g_strdup_printf("/proc/self/fd/%d", LOG_FD);
    g_autofree char *standin = g_strdup_printf("/proc/self/fd/%d", STANDIN_FD);
    const char *next = options->standin ? standin : g_getenv("LD_PRELOAD");
    g_autofree char *preload = g_strdup_printf("/proc/self/fd/%d %s", SHIM_FD, next ? next : "");
    GStrv environment = allow_sanitizer(folder_outer_environment());
    environment = g_environ_setenv(environment, LOG_VARIABLE, log, true);
    environment = g_environ_setenv(environment, "LD_PRELOAD", preload, true);
    if (!options->standin) return choose_device(environment, options->device);
    return g_environ_setenv(environment, STANDIN_OPTIONS, options->standin, true);
}

static GStrv make_command(const Sources *sources) {
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *stem = nvcc_stem(sources->recipe->sources[0]);
    g_autofree char *name = g_strconcat("./", stem, NULL);
    g_strv_builder_add(words, name);
    for (char **argument = sources->recipe->arguments; *argument; argument++) {
        g_autofree char *moved = sources_locate_data(sources, *argument);
        g_strv_builder_add(words, g_file_test(moved, G_FILE_TEST_IS_REGULAR) ? moved : *argument);
    }
    return g_strv_builder_end(words);
}

static void share_folder(GStrvBuilder *shared, const char *parent, const char *name) {
    g_autofree char *real = parent ? realpath(parent, NULL) : NULL;
    g_autofree char *path = real ? g_build_filename(real, name, NULL) : NULL;
    if (path) g_strv_builder_add(shared, path);
}

// What belongs to CUDA and not to the program: the driver's devices, servers and cache of compiled
// PTX, and the stand-in's report.
static GStrv list_shared(const ProcessOptions *options) {
    g_autoptr(GStrvBuilder) shared = g_strv_builder_new();
    g_strv_builder_add_many(shared, "/dev/null", "/dev/zero", "/dev/nvidia*", "/dev/char",
                            "/dev/dri", "/dev/dxg", "/dev/nvgpu", "/dev/nvhost*", "/dev/nvmap",
                            "/dev/shm/cuda.*", "/proc/driver", "/run/nvidia*", "/tmp/nvidia-mps",
                            "@cuda*", "@nvidia*", NULL);
    share_folder(shared, g_get_home_dir(), ".nv");
    share_folder(shared, g_getenv("CUDA_CACHE_PATH"), NULL);
    share_folder(shared, g_getenv("CUDA_MPS_PIPE_DIRECTORY"), NULL);
    g_autofree char *reports = options->standin ? g_path_get_dirname(options->standin) : NULL;
    share_folder(shared, reports, NULL);
    return g_strv_builder_end(shared);
}

static bool start(Process *process, const Binary *binary, const Sources *sources, GError **error) {
    const ProcessOptions *options = &process->options;
    int shim = open_library("preload/shim", "libwarpwatch-shim.so", error), standin = -1;
    if (shim < 0) return false;
    if (options->standin) standin = open_library("preload/standin", STANDIN_LIBRARY, error);
    const PassedFd fds[] = {{process->log_fd, LOG_FD}, {shim, SHIM_FD}, {standin, STANDIN_FD}};
    g_auto(GStrv) command = make_command(sources), environment = make_environment(options);
    g_auto(GStrv) shared = list_shared(options);
    g_autofree char *path = g_build_filename(binary->scratch->path, NVCC_PROGRAM, NULL);
    g_autofree char *folder = sources_locate_data(sources, sources->recipe->folder);
    const SubprocessOptions how = {
        .argv = (const char *const *)command,
        .path = path,
        .environment = (const char *const *)environment,
        .folder = folder,
        .input = options->input,
        .fds = fds,
        .fd_count = options->standin ? 3 : 2,
        .channel_number = LOG_REPLAY_FD,
        .head_bytes = HEAD_BYTES,
        .tail_bytes = TAIL_BYTES,
    };
    const ContainerOptions rules = {(const char *const *)shared, options->repeat, options->after};
    if (standin >= 0 || !options->standin)
        process->container = container_start(&process->child, how, rules, error);
    close(shim);
    if (standin >= 0) close(standin);
    return process->container != NULL;
}

// The time that a run has taken. The stand-in is far slower than a GPU, and stops an endless kernel
// itself, so its share has an allowance of its own.
typedef struct {
    double own_ms, standin_ms;
} TimeTaken;

// Waits a moment for `awaited_fd`, and returns whether that has input.
static bool pause_for(Process *process, int awaited_fd, int channel_fd, TimeTaken *taken) {
    struct pollfd watched[] = {{awaited_fd, POLLIN, 0},
                               {process->child.output_fd, POLLIN, 0},
                               {channel_fd, POLLIN, 0},
                               {process->options.interrupt_fd, POLLIN, 0}};
    gint64 start = clock_ns();
    char sign = 0;
    poll(watched, G_N_ELEMENTS(watched), POLL_MS);
    if (watched[1].revents) subprocess_read_output(&process->child);
    if (watched[2].revents && read(channel_fd, &sign, 1) == 1) process->state = PROCESS_WAITING;
    if (watched[3].revents && process->state != PROCESS_WAITING)
        process->state = PROCESS_INTERRUPTED;
    bool simulating = process->options.standin && process->log->calls_running > 0;
    *(simulating ? &taken->standin_ms : &taken->own_ms) += clock_ms_since(start);
    return watched[0].revents != 0;
}

static void stop_at_limit(Process *process, TimeTaken taken) {
    int end_fd = container_end_fd(process->container);
    process->standin_timed_out = taken.standin_ms > 1000 * process->options.standin_s;
    container_signal(process->container, SIGXCPU);
    for (gint64 start = clock_ns(); clock_ms_since(start) < LAST_WORDS_MS;) {
        if (pause_for(process, end_fd, -1, &taken)) break;
    }
    process->state = PROCESS_TIMED_OUT;
}

static bool is_out_of_time(const Process *process, TimeTaken taken) {
    return taken.own_ms > 1000 * process->options.timeout_s ||
           taken.standin_ms > 1000 * process->options.standin_s;
}

// What a program starts in the background is part of its run, and has the rest of its time.
static void await_descendants(Process *process, TimeTaken taken) {
    while (!container_is_empty(process->container) && process->state != PROCESS_INTERRUPTED) {
        process->left_processes = is_out_of_time(process, taken);
        if (process->left_processes) return;
        pause_for(process, -1, -1, &taken);
    }
}

static void await(Process *process) {
    int end_fd = container_end_fd(process->container), status = 0;
    int channel_fd = process->options.keep ? process->child.channel_fd : -1;
    TimeTaken taken = {0};
    process->state = PROCESS_RUNNING;
    while (process->state == PROCESS_RUNNING) {
        pause_for(process, end_fd, channel_fd, &taken);
        process->ended_ns = clock_ns();
        if (container_has_ended(process->container, &status)) {
            process->state = WIFEXITED(status) ? PROCESS_EXITED : PROCESS_SIGNALLED;
            process->code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
            if (!process->options.repeat) await_descendants(process, taken);
        } else if (process->state == PROCESS_RUNNING && is_out_of_time(process, taken)) {
            stop_at_limit(process, taken);
        }
    }
}

static GString *output_of(Subprocess *child) {
    subprocess_read_output(child);
    GString *output = g_string_new_len(child->output->str, (gssize)child->output->len);
    g_autofree char *gap = g_strdup_printf("\n[%s left out here, to keep within the limit of %s]\n",
                                           units_bytes((double)child->bytes_dropped).text,
                                           units_bytes(LIMIT_PROGRAM_OUTPUT_BYTES).text);
    return child->bytes_dropped ? g_string_insert(output, HEAD_BYTES, gap) : output;
}

Process *process_run(const Binary *binary, const Sources *sources, ProcessOptions options,
                     GError **error) {
    g_autoptr(Process) process = g_new(Process, 1);
    *process = (Process){.options = options, .log_fd = -1, .announcement_fd = -1};
    if (options.bus_id && !options.standin)
        process->announcement_fd = turn_announce_runner(options.bus_id);
    if (!make_log(process, binary, error) || !start(process, binary, sources, error)) return NULL;
    await(process);
    if (process->state == PROCESS_INTERRUPTED) {
        error_set(error, ERROR_INPUT, "a newer request came");
        return NULL;
    }
    if (process->state != PROCESS_WAITING) process_end(process);
    process->output = output_of(&process->child);
    return g_steal_pointer(&process);
}

bool process_replay(Process *process) {
    if (process->state != PROCESS_WAITING) return false;
    // One that has gone shows as ended.
    send(process->child.channel_fd, "", 1, MSG_NOSIGNAL);
    await(process);
    return process->state == PROCESS_WAITING;
}

void process_end(Process *process) {
    if (process->container && container_stop(process->container)) process->left_writer = true;
    if (process->state == PROCESS_WAITING) process->state = PROCESS_INTERRUPTED;
    if (process->announcement_fd >= 0) close(process->announcement_fd);
    process->announcement_fd = -1;
}

void process_free(Process *process) {
    if (!process) return;
    process_end(process);
    container_free(process->container);
    subprocess_clear(&process->child);
    if (process->log) munmap(process->log, sizeof(Log));
    if (process->log_fd >= 0) close(process->log_fd);
    if (process->output) g_string_free(process->output, true);
    g_free(process);
}
