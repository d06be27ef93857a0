#include "script/draft.h"

#include "base/text.h"
#include "model/plan/schedule.h"
#include "script/host_code.h"
#include "script/needs.h"
#include "script/wrap.h"

#include <string.h>

// Lua reads no file. When gpu.file meets a new one, the program is abandoned and run again with
// that file's facts.
static json_t *ask_with_files(Experiment *experiment, json_t *request, GError **error) {
    json_t *files = json_member(request, "files", json_object);
    for (;;) {
        g_autoptr(json_t) draft = experiment_ask(experiment, "draft", request, error);
        const json_t *wanted = json_object_get(draft, "wanted");
        if (!wanted) return g_steal_pointer(&draft);
        if (json_object_size(files) == LIMIT_BUFFERS) {
            error_at(error, experiment->path, json_int(wanted, "line"),
                     "gpu.file looks at more files than the limit of %d", LIMIT_BUFFERS);
            return NULL;
        }
        json_t *facts = inputs_describe(experiment->inputs, wanted, error);
        if (!facts) return NULL;
        json_object_set_new(files, json_text(wanted, "key"), facts);
    }
}

static bool has_op(const json_t *ops, const char *kind) {
    for (size_t i = 0; i < json_array_size(ops); i++) {
        if (g_strcmp0(json_text(json_array_get(ops, i), "op"), kind) == 0) return true;
    }
    return false;
}

static json_t *card_facts(const Device *device) {
    const Device *card = device_card(device);
    return json_pack("{s:i, s:i, s:I, s:i, s:I}", "arch", card->arch, "multiprocessors", card->sms,
                     "threads", (json_int_t)card->sms * card->threads_per_sm, "l2_bytes",
                     card->l2_bytes, "memory_bytes", (json_int_t)card->memory_mb * MIB);
}

static json_t *run_program(Experiment *experiment, const Settings *settings, const Device *card,
                           json_t *kernel, GError **error) {
    g_autoptr(json_t) request =
        json_pack("{s:o, s:o, s:O*}", "settings", settings_to_json(settings, NULL), "card",
                  card_facts(card), "kernel", kernel);
    json_t *draft = ask_with_files(experiment, request, error);
    if (!draft) return NULL;
    const json_t *program = json_object_get(draft, "program");
    json_object_set_new(draft, "script", json_from_bytes(experiment->path, -1));
    host_code_add(experiment->origin, draft);
    if (has_op(program, "library")) json_put_text(draft, "library", experiment->library_source);
    json_put_flag(draft, "kernel_as_host",
                  json_flag(experiment->description, "kernel_as_host") && !has_op(program, "host"));
    return draft;
}

static json_t *draft_for(Experiment *experiment, const Settings *settings, const Device *card,
                         GError **error) {
    g_autoptr(json_t) draft = run_program(experiment, settings, card, NULL, error);
    if (!draft) return NULL;
    g_autoptr(Build) build = build_new(experiment->path, experiment->origin->kernel_source);
    build->from_file = experiment->from_file;
    json_replace(&build->defines, json_incref(json_object_get(draft, "defines")));
    g_strfreev(build->flags);
    build->flags = json_to_strv(json_object_get(draft, "flags"));
    json_object_del(draft, "defines");
    json_object_del(draft, "flags");
    bool complete = experiment->short_form
                        ? needs_add_entry(experiment, build, json_text(draft, "entry"), error)
                        : needs_add(experiment, draft, build, error);
    if (!complete) return NULL;
    json_object_set_new(draft, "build", build_to_json(build));
    return g_steal_pointer(&draft);
}

json_t *draft_new(Experiment *experiment, const Settings *settings, GError **error) {
    if (experiment->program.recipe) return wrap_draft(experiment, settings, false, error);
    return draft_for(experiment, settings, NULL, error);
}

bool draft_fit_card(Experiment *experiment, json_t **draft, const Settings *settings,
                    const Device *card, GError **error) {
    if (!json_flag(*draft, "reads_card")) return true;
    json_t *fitted = draft_for(experiment, settings, card, error);
    if (!fitted) return false;
    json_object_del(fitted, "reads_card");
    json_replace(draft, fitted);
    return true;
}

// The type of a buffer for this parameter, as C names it; empty if a script cannot make one.
static char *buffer_type_for(const Param *param, const Experiment *experiment) {
    g_autoptr(GArray) tokens = tokens_split(param->written, false);
    for (guint i = 0; i < tokens->len; i++) {
        g_autofree char *word = token_text(&g_array_index(tokens, Token, i));
        if (param->type.field_count != 1 &&
            outline_declares(experiment->origin->kernel_outline, word))
            return g_steal_pointer(&word);
    }
    return g_strdup(param->pointer ? type_name(&param->type).text : "int");
}

// The host function with the kernel's name, or else the last that is not a static helper.
static const char *host_function(const Experiment *experiment, const char *kernel) {
    const Item *chosen = outline_function(experiment->origin->host_outline, kernel);
    if (chosen) return chosen->is_template ? kernel : chosen->name;
    for (guint i = 0; i < experiment->origin->host_outline->items->len; i++) {
        const Item *item = outline_item(experiment->origin->host_outline, i);
        bool defined = item->kind == ITEM_FUNCTION && item->body >= 0 && !item->member;
        if (defined && (!chosen || chosen->is_static || !item->is_static)) chosen = item;
    }
    return chosen ? chosen->name : NULL;
}

static json_t *short_form_draft(Experiment *experiment, Build *build, const Settings *settings,
                                Report *report, GError **error) {
    const Kernel *kernel = report->kernel_count ? &report->kernels[0] : NULL;
    if (!needs_check_named(experiment, "host_function", "host", error) ||
        !needs_check_named(experiment, "reference", "reference", error))
        return NULL;
    const char *host = json_text(experiment->description, "host_function");
    if (!host && kernel) host = host_function(experiment, kernel->name);
    if (!kernel || (experiment->origin->host_source && !host)) {
        error_at(error, experiment->path, experiment_line(experiment, "host"),
                 "host must define a function with the kernel's arguments");
        return NULL;
    }
    json_t *params = json_array();
    for (const Param *param = kernel->signature.params;
         param < kernel->signature.params + kernel->signature.count; param++) {
        g_autofree char *type = buffer_type_for(param, experiment);
        json_array_append_new(
            params,
            json_pack("{s:s, s:s, s:i, s:b, s:b, s:b}", "name", param->name, "type", type, "size",
                      (int)param->type.size, "pointer", param->pointer, "const", param->constant,
                      "whole",
                      param->type.field_count == 1 && !field_is_real(param->type.fields[0])));
        // The build could not ask for a struct that only the signature names, so the signature
        // describes it.
        if (param->pointer) {
            json_object_set_new(json_member(report->json, "types", json_object), type,
                                json_pack("{s:o}", "layout", type_to_json(&param->type)));
        }
    }
    g_autoptr(json_t) request =
        json_pack("{s:s, s:o, s:s*}", "name", kernel->name, "params", params, "host", host);
    json_t *draft = run_program(experiment, settings, NULL, request, error);
    if (build->finds_entry) build_add_name(build, &build->kernels, kernel->name, 0);
    json_object_set_new(draft, "build", build_to_json(build));
    json_object_del(draft, "defines");
    json_object_del(draft, "flags");
    return draft;
}

// How a file is read depends on its buffer's type, which only the compiler may know.
static Plan *schedule(Experiment *experiment, json_t *draft, const Report *report,
                      const Settings *settings, GError **error) {
    size_t index;
    json_t *buffer;
    json_array_foreach (json_object_get(draft, "buffers"), index, buffer) {
        Type type;
        // Scheduling names a type that is unknown.
        bool typed = report_type(report, json_text_or(buffer, "type", ""), &type) && type.size;
        if (json_text(buffer, "file_name") && typed &&
            !inputs_bind(experiment->inputs, buffer, &type, error))
            return NULL;
    }
    return schedule_plan(draft, report, settings, error);
}

Plan *draft_to_plan(Experiment *experiment, json_t *draft, const Settings *settings,
                    const Report *report, GError **error) {
    if (experiment->program.recipe) return plan_parse(draft, error);
    if (!experiment->short_form) return schedule(experiment, draft, report, settings, error);
    g_autoptr(json_t) copy = json_deep_copy(report->json);
    g_autoptr(Report) extended = report_parse(copy, error);
    if (!extended) return NULL;
    g_autoptr(Build) build = build_from_json(json_object_get(draft, "build"));
    g_autoptr(json_t) whole = short_form_draft(experiment, build, settings, extended, error);
    return whole ? schedule(experiment, whole, extended, settings, error) : NULL;
}
