#include "model/plan/report.h"

bool signature_parse(const json_t *params, Signature *signature) {
    signature->count = (int)json_array_size(params);
    signature->params = g_new0(Param, (gsize)signature->count + 1);
    for (int i = 0; i < signature->count; i++) {
        const json_t *json = json_array_get(params, (size_t)i);
        Param *param = &signature->params[i];
        param->name = json_text_or(json, "name", "");
        param->written = json_text_or(json, "written", "");
        param->pointer = json_flag(json, "pointer");
        param->constant = json_flag(json, "const");
        if (!type_from_json(json_object_get(json, "layout"), &param->type)) return false;
    }
    return true;
}

static const char **parse_names(const json_t *array) {
    const char **names = g_new0(const char *, json_array_size(array) + 1);
    for (size_t i = 0; i < json_array_size(array); i++)
        names[i] = json_string_value(json_array_get(array, i));
    return names;
}

Report *report_parse(json_t *json, GError **error) {
    const json_t *kernels = json_object_get(json, "kernels");
    g_autoptr(Report) report = g_new0(Report, 1);
    report->json = json_incref(json);
    report->by_nvcc = json_flag(json, "by_nvcc");
    report->variables = parse_names(json_object_get(json, "variables"));
    report->kernel_count = (int)json_array_size(kernels);
    report->kernels = g_new0(Kernel, (gsize)report->kernel_count + 1);
    for (int i = 0; i < report->kernel_count; i++) {
        const json_t *entry = json_array_get(kernels, (size_t)i);
        Kernel *kernel = &report->kernels[i];
        *kernel = (Kernel){
            .name = json_text(entry, "name"),
            .symbol = json_text(entry, "symbol"),
            .registers = json_int(entry, "registers"),
            .shared_bytes = json_int(entry, "shared"),
            .stack_bytes = json_int(entry, "stack"),
            .spill_bytes = json_int(entry, "spills"),
            .most_threads = json_int(entry, "most_threads"),
            .double_ops = json_int(entry, "doubles"),
            .cooperates = json_flag(entry, "cooperates"),
            .has_effects = json_flag(entry, "effects"),
            .prints = json_flag(entry, "prints"),
        };
        if (!signature_parse(json_object_get(entry, "params"), &kernel->signature) ||
            !kernel->name || !kernel->symbol) {
            error_set(error, ERROR_INPUT, "the compile report is malformed");
            return NULL;
        }
    }
    return g_steal_pointer(&report);
}

void report_free(Report *report) {
    if (!report) return;
    for (int i = 0; i < report->kernel_count; i++) g_free(report->kernels[i].signature.params);
    g_free(report->kernels);
    g_free(report->variables);
    json_decref(report->json);
    g_free(report);
}

const Kernel *report_kernel(const Report *report, const char *name) {
    for (int i = 0; i < report->kernel_count; i++) {
        if (g_str_equal(report->kernels[i].name, name)) return &report->kernels[i];
    }
    return NULL;
}

bool report_type(const Report *report, const char *name, Type *type) {
    const json_t *entry = json_object_get(json_object_get(report->json, "types"), name);
    return type_from_name(name, type) || type_from_json(json_object_get(entry, "layout"), type);
}

bool report_constant(const Report *report, const char *name, Type *type, gint64 *count) {
    const json_t *entry = json_object_get(json_object_get(report->json, "constants"), name);
    *count = json_whole(entry, "count");
    return type_from_json(json_object_get(entry, "layout"), type) && *count > 0 &&
           *count <= G_MAXINT;
}
