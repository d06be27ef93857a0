#include "worker/measure/simulator.h"

#include "base/text.h"
#include "base/units.h"
#include "estimate/cubin.h"
#include "model/inspection/stored.h"
#include "model/plan/device.h"
#include "model/plan/waits.h"

#include <malloc.h>
#include <signal.h>
#include <string.h>

enum { SIGN_MS = 200 };

static volatile sig_atomic_t interrupted;

static void note_interruption(G_GNUC_UNUSED int number) {
    interrupted = true;
}

// One run on its way through a plan.
typedef struct {
    Simulator *simulator;
    Survey *survey;
    const StreamOrder *order;
    SimModule *debug;
    SimulatedRun run;
    gint64 signed_ns;
} PlanWalk;

void simulated_run_clear(SimulatedRun *run) {
    measurement_clear(&run->measurement);
    if (run->output) g_string_free(run->output, true);
    json_decref(run->inspection);
}

// The policy bounds the work, so the worker's time limit need only catch a simulator that hangs.
static bool must_stop(void *data) {
    PlanWalk *walk = data;
    if (clock_ms_since(walk->signed_ns) > SIGN_MS) {
        sign_give(0);
        walk->signed_ns = clock_ns();
    }
    return interrupted;
}

static void heed_allowed(const Op *op, KernelLaunch *launch) {
    const json_t *names = json_object_get(op->json, "allow");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        int kind = stored_choice(hazard_names, name);
        if (kind >= 0) launch->allowed |= 1U << kind;
        if (stored_choice(flaw_names, name) == FLAW_STREAM_RACE) launch->allows_stream_races = true;
    }
}

// The simulator drops a store that misses its buffer. A GPU would have made it in a guard band.
static void note_stray_stores(Simulator *simulator, const SimReport *report) {
    for (unsigned i = 0; i < report->hazard_count; i++) {
        const SimHazard *hazard = &report->hazards[i];
        int buffer = plan_memory_buffer_at(simulator->memory, hazard->array.address);
        if (hazard->kind != SIM_OUT_OF_BOUNDS || hazard->at.access == SIM_LOAD || buffer < 0)
            continue;
        gint64 element = hazard->array.element_bytes, *reach = simulator->reach[buffer];
        reach[0] = MAX(reach[0], -hazard->lowest_index * element);
        reach[1] =
            MAX(reach[1], (hazard->highest_index + 1) * element - (gint64)hazard->array.bytes);
    }
}

static void keep_output(GString *output, const SimReport *report) {
    if (output->len <= LIMIT_OUTPUT_BYTES) g_string_append(output, report->output);
    if (report->output_cut && output->len <= LIMIT_OUTPUT_BYTES)
        g_string_append_printf(output, "%*s", (int)(LIMIT_OUTPUT_BYTES + 1 - output->len), "");
}

static void note_ending(SimulatedRun *run, LaunchResult result) {
    Check *check = &run->measurement.check;
    if (result.ending == ENDING_WHOLE) return;
    run->ending = result.ending;
    if (result.ending == ENDING_CRASHED) {
        check_set_fault(check, FAULT_CRASH, 0, result.trouble);
    } else if (result.ending == ENDING_ENDLESS) {
        check_set_fault(check, FAULT_TIMEOUT, 0, result.trouble);
    } else if (result.trouble) {
        text_replace(&check->skipped, result.trouble);
    } else if (!check->skipped) {
        check->skipped = g_strdup("it is too large to simulate whole; choose a smaller size, or "
                                  "raise the limit with --timeout");
    }
}

static void launch(PlanWalk *walk, const Op *op, QueuedAt queued) {
    PlanMemory *memory = walk->simulator->memory;
    const Kernel *kernel = report_kernel(memory->data->report, op->name);
    if (device_refuses(&walk->simulator->device, kernel, op)) {
        machine_note_refusal(&walk->run.measurement, memory->data->plan, op, "");
        return;
    }
    KernelLaunch launch = {
        .name = op->name,
        .symbol = kernel->symbol,
        .optimised = memory->module,
        .debug = walk->debug,
        .cubin = walk->simulator->cubin,
        .sim = plan_memory_launch(memory, op),
        .queued = queued,
    };
    heed_allowed(op, &launch);
    const Device *card = device_card(&walk->simulator->device);
    launch.sim.sm_count = (unsigned)card->sms;
    launch.sim.blocks_per_sm = (unsigned)device_occupancy(card, launch_needs(kernel, op)).blocks;
    launch.sim.cancelled = must_stop;
    launch.sim.data = walk;
    LaunchResult result = survey_launch(walk->survey, &launch);
    g_free((void *)launch.sim.arguments);
    note_ending(&walk->run, result);
    if (!result.report) return;
    keep_output(walk->run.output, result.report);
    note_stray_stores(walk->simulator, result.report);
}

static bool goes_on(PlanWalk *walk) {
    if (must_stop(walk)) note_ending(&walk->run, (LaunchResult){ENDING_CANCELLED});
    // Other kernels still have counts and hazards to give.
    return walk->run.ending <= ENDING_UNSUPPORTED && !interrupted;
}

static void walk_plan(PlanWalk *walk) {
    PlanMemory *memory = walk->simulator->memory;
    const Plan *plan = memory->data->plan;
    for (int i = 0; i < plan->buffer_count; i++) {
        if (plan->buffers[i].unchecked) survey_excuse(walk->survey, memory->buffers[i].address);
    }
    const OpList lists[] = {plan->before, plan->program, plan->after};
    gint64 call = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        FOR_EACH_OP (op, lists[i]) {
            if (!goes_on(walk)) return;
            if (!op_traits(op->kind)->works) continue;
            QueuedAt queued = {.call = call++};
            if (plan_has_in_program(plan, op))
                queued = (QueuedAt){walk->order, plan_serial(plan, op), queued.call};
            if (op->kind == OP_LAUNCH) {
                launch(walk, op, queued);
            } else if (!op_traits(op->kind)->launches) {
                SurveyCopy copy = plan_memory_copy(memory, op);
                copy.queued = queued;
                survey_copy(walk->survey, &copy);
            }
        }
    }
    if (walk->run.ending == ENDING_WHOLE) survey_finish(walk->survey);
}

// With no debug build there are still counts, and the inspection says why there is no more.
static SimModule *load_debug(const PlanWalk *walk, const char *path) {
    if (!path) {
        survey_add_trouble(walk->survey, "the kernel does not compile with -G");
        return NULL;
    }
    g_autoptr(GError) failure = NULL;
    g_autoptr(GMappedFile) ptx = g_mapped_file_new(path, false, &failure);
    SimModule *debug = NULL;
    if (ptx)
        debug = plan_memory_add_module(walk->simulator->memory, g_mapped_file_get_contents(ptx),
                                       &failure);
    if (!debug) survey_add_trouble(walk->survey, failure->message);
    return debug;
}

SimulatedRun simulator_survey(Simulator *simulator, Policy policy, const char *debug_path) {
    const char *source = simulator->machine.data->plan->build->source;
    g_autoptr(Survey) survey =
        survey_new(simulator->memory->memory, source, policy, simulator->card);
    g_autoptr(StreamOrder) order = plan_stream_order(simulator->machine.data->plan);
    PlanWalk walk = {simulator, survey, order, .run.output = g_string_new(NULL),
                     .signed_ns = clock_ns()};
    if (policy.searching > 0) walk.debug = load_debug(&walk, debug_path);
    walk_plan(&walk);
    walk.run.inspection = survey_to_json(survey);
    g_clear_pointer(&walk.debug, sim_module_free);
    return walk.run;
}

bool simulator_reset(Simulator *simulator, int start, GError **error) {
    Data *data = simulator->machine.data;
    plan_memory_free(simulator->memory);
    g_free(simulator->reach);
    simulator->reach = g_malloc0_n((gsize)data->count + 1, sizeof *simulator->reach);
    simulator->memory =
        plan_memory_new(data, g_mapped_file_get_contents(simulator->ptx), start, error);
    return simulator->memory != NULL;
}

// Only the check calls this, to repeat a run that ended well.
static bool simulator_run(Backend *machine, int start, G_GNUC_UNUSED Measurement *measurement,
                          GError **error) {
    Simulator *simulator = (Simulator *)machine;
    if (!simulator_reset(simulator, start, error)) return false;
    Policy policy = policy_of(POLICY_RESULTS, simulator->timeout_s);
    g_auto(SimulatedRun) run = simulator_survey(simulator, policy, NULL);
    if (run.ending == ENDING_WHOLE) return true;
    return error_set(error, interrupted ? ERROR_INPUT : ERROR_LOST,
                     "the kernel ends only for some contents of its unwritten memory");
}

static bool simulator_load(Backend *machine, const Load *load, GError **error) {
    Simulator *simulator = (Simulator *)machine;
    interrupted = false;
    g_clear_pointer(&simulator->memory, plan_memory_free);
    g_clear_pointer(&simulator->ptx, g_mapped_file_unref);
    simulator->timeout_s = load->host_limit_s;
    simulator->ptx = g_mapped_file_new(load->kernels.path, false, error);
    if (!simulator->ptx) return false;
    g_autoptr(GBytes) file = g_mapped_file_get_bytes(simulator->ptx);
    g_clear_pointer(&simulator->cubin, g_bytes_unref);
    simulator->cubin = cubin_behind(file);
    card_profile_unref(simulator->card);
    simulator->card = card_profile_from_message(load->card);
    simulator->device = simulator->card ? device_from_json(simulator->card->device) : device_cpu();
    return true;
}

static const char *simulator_output(Backend *machine, int buffer, G_GNUC_UNUSED GError **error) {
    return ((Simulator *)machine)->memory->buffers[buffer].host;
}

static bool simulator_guards(Backend *machine, int buffer, guint8 *bands,
                             G_GNUC_UNUSED GError **error) {
    const gint64 *reach = ((Simulator *)machine)->reach[buffer];
    gsize before = (gsize)MIN(reach[0], GUARD_BYTES), after = (gsize)MIN(reach[1], GUARD_BYTES);
    memset(bands, GUARD_BYTE, 2 * (gsize)GUARD_BYTES);
    memset(bands + GUARD_BYTES - before, 0, before + after);
    return true;
}

Simulator *simulator_new(Data *data) {
    Simulator *simulator = g_new0(Simulator, 1);
    data->makes_images = true;
#ifdef __GLIBC__
    // A large buffer's records must be fresh pages, which cost nothing until they are touched.
    // Left to itself, malloc learns to reuse blocks of up to 32 MB, and then clears them whole.
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
#endif
    simulator->machine =
        (Backend){data, simulator_load, simulator_run, simulator_output, simulator_guards};
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = note_interruption, .sa_flags = SA_RESTART},
              NULL);
    return simulator;
}
