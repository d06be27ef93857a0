#include "worker/grade/marker.h"

#include "base/units.h"
#include "worker/measure/compare.h"

json_t *marker_stop(const char *cause, const char *why) {
    return json_pack("{s:s, s:o}", "stop", cause, "why", json_from_bytes(why, -1));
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

static const Op *find_unsuited_launch(const PlanMemory *memory) {
    FOR_EACH_OP (op, memory->data->plan->program) {
        if (op->kind != OP_LAUNCH) continue;
        const Kernel *reported = report_kernel(memory->data->report, op->name);
        const SimKernel *kernel = sim_module_kernel(memory->module, reported->symbol);
        if (!takes_these_arguments(kernel, reported->signature)) return op;
    }
    return NULL;
}

static void compare_outputs(const PlanMemory *memory, Check *check) {
    const Data *data = memory->data;
    for (int i = 0; i < data->plan->buffer_count; i++) {
        const Buffer *buffer = &data->plan->buffers[i];
        const char *expected = data_expected(data, i), *got = memory->buffers[i].host;
        BufferCheck result = {.compared = expected && got};
        if (result.compared) compare_buffer(buffer, expected, got, &result);
        check_add_buffer(check, &result);
    }
}

static const char *cause_of(const SimulatedRun *run) {
    if (run->output->len > LIMIT_OUTPUT_BYTES) return "output";
    if (run->ending == ENDING_WHOLE) return NULL;
    if (run->ending == ENDING_ENDLESS) return "limit";
    return run->ending == ENDING_UNSUPPORTED ? "unsupported" : "crash";
}

static char *why_stopped(const SimulatedRun *run) {
    const Check *check = &run->measurement.check;
    if (run->output->len > LIMIT_OUTPUT_BYTES) {
        return g_strdup_printf("It printed more than the limit of %s. Take out the printf, or let "
                               "only a few threads call it.",
                               units_bytes(LIMIT_OUTPUT_BYTES).text);
    }
    char *why = g_strconcat(check->skipped ? check->skipped : check->fault.text, ".", NULL);
    *why = g_ascii_toupper(*why);
    return why;
}

json_t *marker_run(Simulator *simulator, const char *debug_path, gint64 limit) {
    g_autoptr(GError) error = NULL;
    g_autofree char *why = NULL;
    // Outputs start as poison even where the script asks for stale ones, which are the answer.
    if (!simulator_reset(simulator, POISON, &error)) {
        why = g_strdup_printf("It could not be run: %s.", error->message);
        return marker_stop("unsupported", why);
    }
    const Op *unsuited = find_unsuited_launch(simulator->memory);
    if (unsuited) {
        why = g_strdup_printf("%s must be a kernel with the starter's parameters.", unsuited->name);
        return marker_stop("signature", why);
    }
    g_auto(SimulatedRun) run =
        simulator_survey(simulator, policy_with_limit(POLICY_GRADING, limit), debug_path);
    Check *check = &run.measurement.check;
    const char *cause = cause_of(&run);
    json_t *reply = NULL;
    if (cause) {
        why = why_stopped(&run);
        check_set_fault(check, FAULT_CRASH, 0, why);
        reply = marker_stop(cause, why);
    } else {
        compare_outputs(simulator->memory, check);
        reply = json_object();
    }
    gssize printed = MIN((gssize)run.output->len, LIMIT_OUTPUT_BYTES);
    if (printed) check->output = g_utf8_make_valid(run.output->str, printed);
    json_object_set(reply, "inspection", run.inspection);
    json_object_set_new(reply, "measurement", measurement_to_json(&run.measurement));
    return reply;
}
