#include "worker/measure/inspector.h"

#include "base/units.h"
#include "model/inspection/stored.h"
#include "model/plan/device.h"
#include "survey/survey.h"

enum { SIGN_MS = 200 };

typedef struct {
    const Inspect *inspect;
    Simulation *simulation;
    SimModule *debug;
    Survey *survey;
    gint64 launches_left, signed_ns;
} Inspector;

// Its budgets bound the work, so the worker's time limit need only catch a simulator that hangs.
static bool must_stop(void *data) {
    Inspector *inspector = data;
    if (clock_ms_since(inspector->signed_ns) > SIGN_MS) {
        sign_give(0);
        inspector->signed_ns = clock_ns();
    }
    return simulator_is_interrupted(NULL);
}

static unsigned allowed_by(const Op *op) {
    const json_t *names = json_object_get(op->json, "allow");
    unsigned allowed = 0;
    for (size_t i = 0; i < json_array_size(names); i++) {
        int kind = stored_choice(hazard_names, json_string_value(json_array_get(names, i)));
        if (kind >= 0) allowed |= 1U << kind;
    }
    return allowed;
}

static void launch(Inspector *inspector, const Op *op) {
    const Kernel *kernel = report_kernel(inspector->simulation->data->report, op->name);
    inspector->launches_left--;
    if (device_refuses(NULL, kernel, op)) return;
    Visit visit = {
        .name = op->name,
        .symbol = kernel->symbol,
        .optimised = inspector->simulation->module,
        .debug = inspector->debug,
        .launch = simulation_launch(inspector->simulation, op),
        .allowed = allowed_by(op),
        .launches_after = inspector->launches_left,
    };
    visit.launch.max_instructions = (uint64_t)inspector->inspect->most_instructions;
    visit.launch.max_block_instructions = visit.launch.max_instructions;
    if (inspector->inspect->threads) visit.launch.threads = inspector->inspect->threads;
    visit.launch.cancelled = must_stop;
    visit.launch.data = inspector;
    sim_report_free(survey_launch(inspector->survey, &visit));
    g_free((void *)visit.launch.arguments);
}

// Doubt follows a copy within the GPU, and ends when the whole buffer is replaced.
static void follow_doubt(Inspector *inspector, const Op *op) {
    const SimulatedBuffer *buffers = inspector->simulation->buffers;
    const SimulatedBuffer *target = &buffers[op->values[0].buffer];
    bool whole = (gsize)op_copy_bytes(inspector->simulation->data->plan, op) == target->bytes;
    bool comes_back = op->kind == OP_COPY_IN && target->host;
    if (op->kind == OP_COPY_OUT || comes_back) return;
    bool doubted = op->kind == OP_COPY_DEVICE &&
                   survey_doubts(inspector->survey, buffers[op->values[1].buffer].address);
    if (doubted || whole) survey_set_doubt(inspector->survey, target->address, doubted);
}

static void visit_all(Inspector *inspector) {
    const Plan *plan = inspector->simulation->data->plan;
    g_autoptr(GPtrArray) ops = simulation_ops(plan);
    for (int i = 0; i < plan->buffer_count; i++) {
        if (plan->buffers[i].unchecked)
            survey_excuse(inspector->survey, inspector->simulation->buffers[i].address);
    }
    for (guint i = 0; i < ops->len; i++)
        inspector->launches_left += ((const Op *)g_ptr_array_index(ops, i))->kind == OP_LAUNCH;
    for (guint i = 0; inspector->launches_left > 0; i++) {
        const Op *op = g_ptr_array_index(ops, i);
        if (must_stop(inspector) || survey_has_ended(inspector->survey)) return;
        if (op->kind == OP_LAUNCH) {
            launch(inspector, op);
        } else {
            simulation_perform(inspector->simulation, op);
            follow_doubt(inspector, op);
        }
    }
}

// With no debug build there are still counts, and the ledger says why there is no more.
static SimModule *load_debug(const Simulation *simulation, const Inspect *inspect, Ledger *ledger) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(GMappedFile) ptx =
        inspect->debug_path ? g_mapped_file_new(inspect->debug_path, false, &failure) : NULL;
    SimModule *debug =
        ptx ? simulation_add_module(simulation, g_mapped_file_get_contents(ptx), &failure) : NULL;
    if (!debug) {
        ledger_add_trouble(ledger, TROUBLE_UNSUPPORTED, (SimPlace){0},
                           failure ? failure->message : "the kernel does not compile with -G");
    }
    return debug;
}

json_t *inspector_run(Simulator *simulator, const Inspect *inspect, GError **error) {
    Data *data = simulator->machine.data;
    g_clear_pointer(&simulator->last, simulation_free);
    g_autoptr(Simulation) simulation =
        simulation_new(data, g_mapped_file_get_contents(simulator->ptx), START_UNTOUCHED, error);
    if (!simulation) return NULL;
    g_autoptr(Ledger) ledger = ledger_new(json_text_or(data->plan->build, "source", ""));
    g_autoptr(Survey) survey = survey_new(simulation->memory, ledger, inspect->budget);
    Inspector inspector = {.inspect = inspect,
                           .simulation = simulation,
                           .debug = load_debug(simulation, inspect, ledger),
                           .survey = survey,
                           .signed_ns = clock_ns()};
    visit_all(&inspector);
    g_clear_pointer(&inspector.debug, sim_module_free);
    // A quick look that missed nothing is the whole answer.
    return ledger_to_json(ledger, inspect->is_glance && !ledger_is_whole(ledger));
}
