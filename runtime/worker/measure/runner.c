#include "worker/measure/runner.h"

#include "base/units.h"
#include "worker/measure/cpu.h"
#include "worker/measure/gpu.h"
#include "worker/measure/gpu_busy.h"
#include "worker/measure/gpu_device.h"
#include "worker/measure/gpu_program.h"
#include "worker/measure/tracer.h"
#include "worker/measure/verify.h"

#include <fcntl.h>
#include <unistd.h>

// Beside a run this long, the cost of being the first is lost.
enum { LONG_RUN_MS = 1000 };

void runner_catch_up(Runner *runner) {
    // The worker compiles for the device while its context is being made.
    if (runner->owes_context) gpu_create_context(runner->gpu);
    if (runner->owes_detach) tracer_detach();
    runner->owes_context = runner->owes_detach = false;
}

// Every sample would print the same, so only a plan's first is heard.
static void set_printing(Runner *runner, bool on) {
    if (runner->is_muted == !on) return;
    runner->is_muted = !on;
    fflush(stdout);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(on ? STDERR_FILENO : nowhere, STDOUT_FILENO);
    close(nowhere);
}

json_t *task_open(Runner *runner, const json_t *task, GError **error) {
    if (!gpu_open(runner->gpu, json_int(task, "device"), error)) return NULL;
    runner->owes_context = true;
    return gpu_facts_to_json(&runner->gpu->facts);
}

// The user's time limit is for the script's own code, and not for the wait before it or the
// allocations after.
static bool load_data(Runner *runner, const Load *load, GError **error) {
    if (load->fill_limit_s > 0) sign_give(load->fill_limit_s);
    bool loaded = data_load(&runner->data, load, error);
    if (load->fill_limit_s > 0) sign_give(0);
    return loaded && data_map_expected(&runner->data, load->expected_path, error);
}

json_t *task_load(Runner *runner, const json_t *task, GError **error) {
    Load load = load_from_json(task);
    g_clear_pointer(&runner->host, host_free);
    set_printing(runner, true);
    if (!load_data(runner, &load, error)) return NULL;
    if (runner->machine)
        return runner->machine->load(runner->machine, &load, error) ? json_object() : NULL;
    runner->host = host_new(&runner->data, load.host_limit_s, error);
    return runner->host ? json_object() : NULL;
}

static bool run_once(void *self, Measurement *part, GError **error) {
    Runner *runner = self;
    if (!runner->machine) {
        g_assert(runner->host && part);
        times_add(&part->times, COLUMN_STOPWATCH, WATCH_HOST, host_sample(runner->host));
    } else if (!runner->machine->run(runner->machine, START_AS_PLANNED, part, error)) {
        return false;
    }
    set_printing(runner, false);
    return true;
}

static bool trace_once(void *self, Times *times, GError **error) {
    Runner *runner = self;
    runner->owes_detach = true;
    if (!gpu_trace(runner->gpu, times, error)) return false;
    set_printing(runner, false);
    return true;
}

void runner_init(Runner *runner, const char *role) {
    *runner = (Runner){.probed = json_object(), .executor = {run_once, trace_once, runner}};
    if (g_str_equal(role, "cpu")) runner->machine = cpu_machine_new(&runner->data);
    if (g_str_equal(role, "simulator")) {
        runner->simulator = simulator_new(&runner->data);
        runner->machine = &runner->simulator->machine;
    }
    if (!g_str_equal(role, "gpu")) return;
    runner->gpu = gpu_new(&runner->data);
    runner->machine = &runner->gpu->machine;
}

json_t *task_sample(Runner *runner, const json_t *task, GError **error) {
    Batch batch = batch_from_json(task);
    g_auto(Measurement) part = {0};
    if (!sampler_take_batch(runner->executor, batch, &part, error)) return NULL;
    return measurement_to_json(&part);
}

json_t *task_survey(Runner *runner, const json_t *task, GError **error) {
    SurveyTask wanted = survey_task_from_json(task);
    Simulator *simulator = runner->simulator;
    if (!simulator_reset(simulator, wanted.checks ? START_AS_PLANNED : START_UNTOUCHED, error))
        return NULL;
    Policy policy = policy_of(wanted.policy, simulator->timeout_s);
    g_auto(SimulatedRun) run = simulator_survey(simulator, policy, wanted.debug_path);
    if (wanted.checks) fputs(run.output->str, stdout);
    json_t *reply = measurement_to_json(&run.measurement);
    json_object_set(reply, "inspection", run.inspection);
    json_put_flag(reply, "complete", run.ending == ENDING_WHOLE || run.ending == ENDING_CRASHED);
    return reply;
}

json_t *task_verify(Runner *runner, const json_t *task, GError **error) {
    g_auto(Measurement) part = {0};
    if (!data_map_expected(&runner->data, json_text(task, "expected"), error) ||
        !verify_outputs(runner->machine, &part.check, error))
        return NULL;
    return measurement_to_json(&part);
}

json_t *task_reference(Runner *runner, const json_t *task, GError **error) {
    g_auto(Measurement) part = {0};
    gint64 host_ns = 0;
    if (!host_write_expected(runner->host, json_text_or(task, "expected", ""), &host_ns, error))
        return NULL;
    if (runner->data.plan->native.count) set_printing(runner, false);
    // Slow host code that gave the answers need not run again to be timed.
    if (host_ns >= LONG_RUN_MS * 1000000LL)
        times_add(&part.times, COLUMN_STOPWATCH, WATCH_HOST, host_ns);
    return measurement_to_json(&part);
}

json_t *task_bus(G_GNUC_UNUSED Runner *runner, G_GNUC_UNUSED const json_t *task, GError **error) {
    g_auto(Measurement) part = {0};
    return gpu_measure_bus(&part.times.bus_mbs, error) ? measurement_to_json(&part) : NULL;
}
