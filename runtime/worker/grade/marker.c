#include "worker/grade/marker.h"

#include "base/units.h"
#include "model/plan/device.h"
#include "worker/measure/compare.h"
#include "worker/measure/inspector.h"

#include <string.h>

// Debug code takes several times the instructions of optimised code. After a run that met its
// limit, a short search is enough to draw the loop.
enum { DEBUG_ALLOWANCE = 10, AFTER_LIMIT_INSTRUCTIONS = 200 * 1000 };

typedef struct {
    Simulation *simulation;
    Measurement measurement;
    GString *output;
    gint64 limit, spent;
    const char *stop;
    char *why;
} Marking;

json_t *marker_stop(const char *cause, const char *why) {
    return json_pack("{s:s, s:o}", "stop", cause, "why", json_from_bytes(why, -1));
}

// Takes the text, and returns false.
static bool stop(Marking *marking, const char *cause, char *why) {
    marking->stop = cause;
    marking->why = why;
    return false;
}

// The report's signatures come from the submission's own compile, which its macros could have
// falsified. The simulator would then read arguments from beyond their memory.
static bool takes_these_arguments(const SimKernel *kernel, Signature signature) {
    if (!kernel || kernel->parameter_count != (unsigned)signature.count) return false;
    for (int i = 0; i < signature.count; i++) {
        const Param *param = &signature.params[i];
        if (kernel->parameters[i].bytes != (param->pointer ? sizeof(void *) : param->type.size))
            return false;
    }
    return true;
}

static bool stop_at_fault(Marking *marking, const Op *op, const SimFault *fault) {
    g_autofree char *place =
        fault->place.line ? g_strdup_printf(" on line %d", fault->place.line) : g_strdup("");
    if (fault->kind == SIM_FAULT_LIMIT || fault->kind == SIM_FAULT_ENDLESS) {
        return stop(marking, "limit",
                    g_strdup_printf("%s had not ended%s within the limit of %s warp instructions. "
                                    "Look for an endless loop.",
                                    op->name, place, units_count(marking->limit).text));
    }
    const char *cause = fault->kind == SIM_FAULT_UNSUPPORTED ? "unsupported" : "crash";
    const char *message = fault->message ? fault->message : "";
    return stop(marking, cause,
                g_strdup_printf("%s stopped%s. %c%s%s", op->name, place, g_ascii_toupper(*message),
                                message + (*message != '\0'),
                                g_str_has_suffix(message, ".") ? "" : "."));
}

// Returns whether the program goes on.
static bool launch(Marking *marking, const Op *op) {
    const Data *data = marking->simulation->data;
    const Kernel *reported = report_kernel(data->report, op->name);
    const SimKernel *kernel = sim_module_kernel(marking->simulation->module, reported->symbol);
    if (!takes_these_arguments(kernel, reported->signature)) {
        return stop(
            marking, "signature",
            g_strdup_printf("%s must be a kernel with the starter's parameters.", op->name));
    }
    if (device_refuses(NULL, reported, op)) {
        machine_note_refusal(&marking->measurement, data->plan, op, "");
        return true;
    }
    SimLaunch launch = simulation_launch(marking->simulation, op);
    G_GNUC_UNUSED g_autofree void *arguments = (void *)launch.arguments;
    launch.threads = 1;
    launch.max_instructions = (uint64_t)MAX(marking->limit - marking->spent, 1);
    launch.max_block_instructions = launch.max_instructions;
    g_autoptr(SimReport) report = sim_launch(marking->simulation->module, kernel, &launch);
    marking->spent += (gint64)report->instructions_run;
    g_string_append(marking->output, report->output);
    if (report->fault.kind != SIM_FAULT_NONE) return stop_at_fault(marking, op, &report->fault);
    if (!report->output_cut && marking->output->len <= LIMIT_OUTPUT_BYTES) return true;
    return stop(marking, "output",
                g_strdup_printf("%s printed more than the limit of %s. Take out the printf, or "
                                "let only a few threads call it.",
                                op->name, units_bytes(LIMIT_OUTPUT_BYTES).text));
}

static void compare_outputs(Marking *marking) {
    const Data *data = marking->simulation->data;
    Check *check = &marking->measurement.check;
    for (int i = 0; i < data->plan->buffer_count; i++) {
        const Buffer *buffer = &data->plan->buffers[i];
        const char *expected = data_expected(data, i), *got = marking->simulation->buffers[i].host;
        BufferCheck result = {.compared = expected && got};
        if (result.compared) compare_buffer(buffer, expected, got, &result);
        check_add_buffer(check, &result);
    }
}

// Outputs start as poison even where the script asks for stale ones, which hold the right answer.
static void run_and_compare(Marking *marking, Simulator *simulator) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Simulation) simulation = simulation_new(
        simulator->machine.data, g_mapped_file_get_contents(simulator->ptx), POISON, &error);
    if (!simulation) {
        stop(marking, "unsupported", g_strdup_printf("It could not be run: %s.", error->message));
        return;
    }
    marking->simulation = simulation;
    g_autoptr(GPtrArray) ops = simulation_ops(simulation->data->plan);
    for (guint i = 0; i < ops->len && !marking->stop; i++) {
        const Op *op = g_ptr_array_index(ops, i);
        if (op->kind == OP_LAUNCH) {
            launch(marking, op);
        } else {
            simulation_perform(simulation, op);
        }
    }
    if (!marking->stop) compare_outputs(marking);
    marking->simulation = NULL;
}

json_t *marker_run(Simulator *simulator, const char *debug_path, gint64 limit) {
    g_autoptr(GString) output = g_string_new(NULL);
    Marking marking = {.output = output, .limit = limit};
    Check *check = &marking.measurement.check;
    run_and_compare(&marking, simulator);
    g_autofree char *why = marking.why;
    json_t *reply = marking.stop ? marker_stop(marking.stop, why) : json_object();
    if (marking.stop) check_set_fault(check, FAULT_CRASH, 0, why);
    if (output->len)
        check->output =
            g_utf8_make_valid(output->str, MIN((gssize)output->len, LIMIT_OUTPUT_BYTES));
    if (g_strcmp0(marking.stop, "signature") != 0) {
        bool endless = g_strcmp0(marking.stop, "limit") == 0;
        Inspect inspect = {.debug_path = debug_path,
                           .most_instructions =
                               endless ? AFTER_LIMIT_INSTRUCTIONS : DEBUG_ALLOWANCE * limit,
                           .threads = 1};
        json_object_set_new(reply, "inspection", inspector_run(simulator, &inspect, NULL));
        json_object_set_new(reply, "measurement", measurement_to_json(&marking.measurement));
    }
    measurement_clear(&marking.measurement);
    return reply;
}
