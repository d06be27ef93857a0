#include "worker/grade/cell.h"

#include "base/bounds.h"
#include "base/units.h"
#include "base/wire.h"
#include "worker/compile/tools.h"
#include "worker/contain/landlock.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGN_MS = 500 };

typedef struct {
    Task *run;
    Runner *runner;
    const json_t *task;
    int cpu_seconds;
} CellTask;

// Some toolkits are a tree of links, and Landlock goes by where a file really is.
static void allow_toolkit(int rules) {
    static const char *const landmarks[] = {"cuda_fp16.h", "crt/mma.h", "curand_kernel.h",
                                            "cuda/version", "cccl/cuda/version"};
    g_autofree char *headers = tools_cuda_include();
    landlock_allow(rules, headers, LANDLOCK_READING);
    for (size_t i = 0; i < G_N_ELEMENTS(landmarks); i++) {
        g_autofree char *path = g_build_filename(headers, landmarks[i], NULL);
        g_autofree char *real = realpath(path, NULL);
        if (!real || !g_str_has_suffix(real, landmarks[i])) continue;
        real[strlen(real) - strlen(landmarks[i])] = '\0';
        landlock_allow(rules, real, LANDLOCK_READING);
    }
    // NVRTC loads its built-in functions from a library beside its own.
    g_autofree char *libraries = tools_cuda_libraries();
    if (!g_str_equal(libraries, "/")) landlock_allow(rules, libraries, LANDLOCK_READING);
}

// This is the second line of defence, after source/confine.h, so a kernel without it is no
// error.
static void raise_walls(void) {
    int rules = landlock_new(LANDLOCK_READING | LANDLOCK_WRITING);
    if (rules < 0) return;
    allow_toolkit(rules);
    landlock_enforce(rules);
    close(rules);
}

static void lower_limit(unsigned resource, rlim_t soft, rlim_t hard) {
    struct rlimit limit;
    getrlimit(resource, &limit);
    setrlimit(resource, &(struct rlimit){MIN(soft, limit.rlim_cur), MIN(hard, limit.rlim_max)});
}

// Processor time, unlike the clock's, is the same on a busy machine. Memory counts from what is
// mapped already, which under a sanitizer is terabytes.
static void set_limits(int cpu_seconds) {
    g_autofree char *pages = NULL;
    g_file_get_contents("/proc/self/statm", &pages, NULL, NULL);
    rlim_t mapped = pages ? g_ascii_strtoull(pages, NULL, 10) * (rlim_t)getpagesize() : 0;
    lower_limit(RLIMIT_AS, mapped + LIMIT_CELL_BYTES, mapped + LIMIT_CELL_BYTES);
    lower_limit(RLIMIT_CPU, (rlim_t)cpu_seconds, (rlim_t)cpu_seconds + 1);
    lower_limit(RLIMIT_FSIZE, 0, 0);
}

// Its signs and its reply go to the cell's own socket, and never to the worker.
static void serve(void *data) {
    const CellTask *cell = data;
    set_limits(cell->cpu_seconds);
    // The compiler reads the file that a #line names, to quote it. This folder has none of
    // anyone's.
    if (chdir("/proc/self/fdinfo") != 0) raise(SIGKILL);
    raise_walls();
    g_autoptr(GError) error = NULL;
    json_t *reply = cell->run(cell->runner, cell->task, &error);
    _exit(wire_write(RUNNER_FD, reply ? reply : wire_error(error)) ? EXIT_SUCCESS : EXIT_FAILURE);
}

// The worker's limit is by the clock, so it is held off for as long as the cell lives.
static json_t *await_reply(Subprocess *process) {
    int fd = process->channel_fd;
    Wire wire;
    wire_init(&wire);
    json_t *reply = NULL;
    for (double unused; !reply && !wire.ended;) {
        struct pollfd watched[] = {{fd, POLLIN, 0}, {process->output_fd, POLLIN, 0}};
        poll(watched, G_N_ELEMENTS(watched), SIGN_MS);
        if (watched[0].revents) wire_read(&wire, fd);
        if (watched[1].revents) subprocess_read_output(process);
        while ((reply = wire_next(&wire)) && sign_read(reply, &unused)) json_decref(reply);
        sign_give(0);
    }
    wire_clear(&wire);
    return reply;
}

static void explain_end(const Subprocess *process, const char *what, int cpu_seconds,
                        GError **error) {
    int status = process->status;
    bool too_long = WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU;
    if (too_long || process->cpu_s >= cpu_seconds) {
        error_set(error, ERROR_INPUT, "%s took more than the limit of %d s of processor time", what,
                  cpu_seconds);
    } else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
        // The machine ran short, or someone stopped it. That must not cost a student points.
        error_set(error, ERROR_LOST, "%s was killed by the system or another program", what);
    } else {
        error_set(error, ERROR_INPUT, "%s crashed, or needed more than the limit of %s of memory",
                  what, units_bytes((double)LIMIT_CELL_BYTES).text);
    }
}

json_t *cell_run(Task *run, Runner *runner, const json_t *task, const char *what, int cpu_seconds,
                 GError **error) {
    CellTask cell = {run, runner, task, cpu_seconds};
    const SubprocessOptions options = {.channel_number = RUNNER_FD,
                                       .head_bytes = LIMIT_OUTPUT_BYTES + 1,
                                       .prepare = serve,
                                       .data = &cell};
    g_auto(Subprocess) process = {0};
    if (!subprocess_start(&process, &options, NULL)) {
        error_set(error, ERROR_LOST, "no process could be started for %s", what);
        return NULL;
    }
    g_autoptr(json_t) reply = await_reply(&process);
    subprocess_wait(&process);
    fwrite(process.output->str, 1, process.output->len, stdout); // For the worker, as ours.
    if (!reply) explain_end(&process, what, cpu_seconds, error);
    return reply && !wire_failed(reply, error) ? g_steal_pointer(&reply) : NULL;
}
