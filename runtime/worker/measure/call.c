#include "worker/measure/call.h"

#include "model/plan/arguments.h"
#include "source/probe.h"

static int function_number(const Plan *plan, const Op *op) {
    g_autoptr(GPtrArray) names = modules_functions(plan, op->kind == OP_LIBRARY);
    guint number = 0;
    g_ptr_array_find_with_equal_func(names, op->name, g_str_equal, &number);
    return (int)number;
}

ModuleCall *call_function(const HostModule *module, const Plan *plan, const Op *op) {
    return (ModuleCall *)module_function(module, "call", function_number(plan, op));
}

static void take_note(void *notes, const char *word, int a, int b, int c) {
    g_string_append_printf(notes, "// ww %s %d %d %d\n", word, a, b, c);
}

void **call_arguments(const HostModule *module, const Plan *plan, const Op *op,
                      char *const *buffers, bool *written, GError **error) {
    g_autoptr(GString) notes = g_string_new(NULL);
    ((ModuleDescribe *)module_function(module, "describe", function_number(plan, op)))(take_note,
                                                                                       notes);
    const char *cursor = notes->str;
    g_autoptr(json_t) params = probe_read_params(&cursor);
    const char *owner = op->kind == OP_LIBRARY ? "library" : "host";
    probe_name_params(params, json_text_or(plan->json, owner, ""), op->name);
    Signature signature;
    signature_parse(params, &signature);
    g_autofree Param *owned = signature.params;
    g_autofree char *name = g_strdup_printf("the %s's %s", owner, op->name);
    Op named = *op;
    named.name = name;
    if (!arguments_check(plan, &named, signature, NULL, error)) return NULL;
    for (const Value *value = op->values; written && value < op->values + op->value_count;
         value++) {
        if (value->kind == VALUE_BUFFER && !owned[value->position].constant)
            written[value->buffer] = true;
    }
    // Its own copy of a struct must point to its own copies of the rest.
    for (int i = 0; written && op->reaches && i < plan->buffer_count; i++)
        written[i] |= op->reaches[i];
    return arguments_pack(plan, op, signature, buffers);
}
