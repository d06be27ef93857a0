#include "worker/serve/tasks.h"

#include "base/wire.h"
#include "worker/compile/kernels.h"
#include "worker/compile/library.h"
#include "worker/compile/native.h"
#include "worker/grade/grading.h"
#include "worker/measure/neighbours.h"
#include "worker/measure/runner.h"
#include "worker/program/program_runner.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

// Its reply shows that the process has loaded.
static json_t *task_nothing(G_GNUC_UNUSED Runner *runner, G_GNUC_UNUSED const json_t *task,
                            G_GNUC_UNUSED GError **error) {
    return json_object();
}

static json_t *task_kernels(Runner *runner, const json_t *task, GError **error) {
    g_autoptr(Build) build = build_from_json(json_object_get(task, "build"));
    return kernels_compile(build, json_int(task, "arch"), runner->probed, &runner->head_start,
                           error);
}

static json_t *task_ready(Runner *runner, const json_t *task, G_GNUC_UNUSED GError **error) {
    g_autoptr(Build) build = build_from_json(json_object_get(task, "build"));
    kernels_get_ready(build, json_int(task, "arch"), &runner->head_start);
    return json_object();
}

static json_t *task_ptx(Runner *runner, const json_t *task, GError **error) {
    compiler_cancel(&runner->head_start);
    g_autoptr(Build) build = build_from_json(json_object_get(task, "build"));
    return kernels_ptx(build, json_int(task, "arch"), json_flag(task, "debug"), error);
}

static json_t *task_assembly(Runner *runner, const json_t *task, GError **error) {
    compiler_cancel(&runner->head_start);
    g_autoptr(Build) build = build_from_json(json_object_get(task, "build"));
    json_t *listings = kernels_assembly(build, json_int(task, "arch"), error);
    return listings ? json_pack("{s:o}", "assembly", listings) : NULL;
}

static json_t *task_native(G_GNUC_UNUSED Runner *runner, const json_t *task, GError **error) {
    const char *source = json_text_or(task, "source", "");
    return native_compile(source, json_text_or(task, "script", ""), error);
}

static json_t *task_library(G_GNUC_UNUSED Runner *runner, const json_t *task, GError **error) {
    const char *source = json_text_or(task, "source", "");
    return library_compile(source, json_text_or(task, "script", ""), json_int(task, "arch"), error);
}

static json_t *task_neighbours(G_GNUC_UNUSED Runner *runner, const json_t *task,
                               G_GNUC_UNUSED GError **error) {
    const char *bus_id = json_text_or(task, "bus_id", "");
    const char *throttled = neighbours_throttle(bus_id); // First, while the work is still recent.
    int own = json_int(task, "own"), others = neighbours_foreign(bus_id, own);
    // NVML still lists a runner for a moment after it has gone.
    for (int tries = 0; others && tries < 3 && json_flag(task, "confirm"); tries++) {
        g_usleep(100000);
        others = neighbours_foreign(bus_id, own);
    }
    return json_pack("{s:i, s:s*}", "others", others, "throttled", throttled);
}

static json_t *task_program(Runner *runner, const json_t *task, GError **error) {
    if (!runner->program) {
        runner->program = program_runner_new(RUNNER_FD);
        runner->executor = program_runner_executor(runner->program);
    }
    return program_runner_step(runner->program, task, error);
}

static const struct {
    const char *op;
    Task *run;
} tasks[] = {
    {"nothing", task_nothing},     //
    {"open", task_open},           //
    {"load", task_load},           //
    {"sample", task_sample},       //
    {"verify", task_verify},       //
    {"reference", task_reference}, //
    {"bus", task_bus},             //
    {"calibrate", task_calibrate}, //
    {"kernels", task_kernels},     //
    {"ready", task_ready},         //
    {"ptx", task_ptx},             //
    {"survey", task_survey},       //
    {"assembly", task_assembly},   //
    {"library", task_library},     //
    {"native", task_native},       //
    {"program", task_program},     //
    {"confined", task_confined},   //
    {"mark", task_mark},           //
    {"neighbours", task_neighbours},
};

static json_t *answer(Runner *runner, const json_t *task) {
    const char *op = json_text_or(task, "op", "");
    g_autoptr(GError) error = NULL;
    size_t row = 0;
    while (row < G_N_ELEMENTS(tasks) && !g_str_equal(tasks[row].op, op)) row++;
    g_assert(row < G_N_ELEMENTS(tasks)); // The worker is this same program.
    json_t *reply = tasks[row].run(runner, task, &error);
    fflush(stdout); // What the task printed must reach the worker before its reply does.
    return reply ? reply : wire_error(error);
}

static void isolate(void) {
    prctl(PR_SET_NAME, "warpwatch-child");
    fcntl(RUNNER_FD, F_SETFD, FD_CLOEXEC);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setvbuf(stdout, NULL, _IOLBF, 0);
    // A crash must end the process by its signal, whatever a sanitizer or the parent had arranged.
    const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) signal(signals[i], SIG_DFL);
}

int tasks_serve(const char *role) {
    Runner runner;
    Wire wire;
    isolate();
    wire_init(&wire);
    runner_init(&runner, role);
    if (g_str_equal(role, "nvrtc")) kernels_warm_up();
    while (!wire.ended) {
        g_autoptr(json_t) task = wire_next(&wire);
        if (!task) {
            wire_read(&wire, RUNNER_FD);
            continue;
        }
        g_autoptr(json_t) reply = answer(&runner, task);
        if (!wire_write(RUNNER_FD, reply)) break;
        runner_catch_up(&runner);
    }
    _exit(0); // The system reclaims the GPU's memory faster than CUDA's exit handlers do.
}
