#include "worker/grade/cell.h"

#include "base/bounds.h"
#include "base/units.h"
#include "base/wire.h"
#include "worker/compile/tools.h"
#include <fcntl.h>
#include <glib-unix.h>
#include <linux/landlock.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGN_MS = 500 };

static void allow_reading(int rules, const char *folder) {
    struct landlock_path_beneath_attr rule = {.allowed_access = LANDLOCK_ACCESS_FS_READ_FILE |
                                                                LANDLOCK_ACCESS_FS_READ_DIR,
                                              .parent_fd = open(folder, O_PATH | O_CLOEXEC)};
    syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
}

// Some toolkits are a tree of links, and Landlock goes by where a file really is.
static void allow_toolkit(int rules) {
    static const char *const landmarks[] = {"cuda_fp16.h", "crt/mma.h", "curand_kernel.h",
                                            "cuda/version", "cccl/cuda/version"};
    g_autofree char *headers = tools_cuda_include();
    allow_reading(rules, headers);
    for (size_t i = 0; i < G_N_ELEMENTS(landmarks); i++) {
        g_autofree char *path = g_build_filename(headers, landmarks[i], NULL);
        g_autofree char *real = realpath(path, NULL);
        if (!real || !g_str_has_suffix(real, landmarks[i])) continue;
        real[strlen(real) - strlen(landmarks[i])] = '\0';
        allow_reading(rules, real);
    }
    // NVRTC loads its built-in functions from a library beside its own.
    g_autofree char *libraries = tools_cuda_libraries();
    if (!g_str_equal(libraries, "/")) allow_reading(rules, libraries);
}

// This is the second line of defence, after worker/compile/confine.h, so a kernel without it is no
// error.
static void raise_walls(void) {
    // Every right of Landlock's first version.
    struct landlock_ruleset_attr all = {.handled_access_fs = 2 * LANDLOCK_ACCESS_FS_MAKE_SYM - 1};
    int rules = (int)syscall(SYS_landlock_create_ruleset, &all, sizeof all, 0);
    if (rules < 0) return;
    allow_toolkit(rules);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    syscall(SYS_landlock_restrict_self, rules, 0);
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

static G_GNUC_NORETURN void serve(Task *run, Runner *runner, const json_t *task, int cpu_seconds,
                                  int reply_fd) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // Its signs and its reply go to the cell's own pipe, and never to the worker.
    dup2(reply_fd, RUNNER_FD);
    set_limits(cpu_seconds);
    // The compiler reads the file that a #line names, to quote it. This folder has none of
    // anyone's.
    if (chdir("/proc/self/fdinfo") != 0) raise(SIGKILL);
    raise_walls();
    g_autoptr(GError) error = NULL;
    json_t *reply = run(runner, task, &error);
    _exit(wire_write(RUNNER_FD, reply ? reply : wire_error(error)) ? EXIT_SUCCESS : EXIT_FAILURE);
}

// The worker's limit is by the clock, so it is held off for as long as the cell lives.
static json_t *await_reply(int fd) {
    Wire wire;
    wire_init(&wire);
    json_t *reply = NULL;
    for (double unused; !reply && !wire.ended;) {
        if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, SIGN_MS) > 0) wire_read(&wire, fd);
        while ((reply = wire_next(&wire)) && sign_read(reply, &unused)) json_decref(reply);
        sign_give(0);
    }
    wire_clear(&wire);
    return reply;
}

static void explain_end(int status, const struct rusage *usage, const char *what, int cpu_seconds,
                        GError **error) {
    bool too_long = WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU;
    if (too_long || usage->ru_utime.tv_sec + usage->ru_stime.tv_sec >= cpu_seconds) {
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
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, error)) return NULL;
    pid_t pid = fork();
    if (pid == 0) serve(run, runner, task, cpu_seconds, ends[1]);
    close(ends[1]);
    g_autoptr(json_t) reply = pid > 0 ? await_reply(ends[0]) : NULL;
    close(ends[0]);
    int status = 0;
    struct rusage usage = {0};
    if (pid < 0 || wait4(pid, &status, 0, &usage) < 0) {
        error_set(error, ERROR_LOST, "no process could be started for %s", what);
    } else if (!reply) {
        explain_end(status, &usage, what, cpu_seconds, error);
    } else if (!wire_failed(reply, error)) {
        return g_steal_pointer(&reply);
    }
    return NULL;
}
