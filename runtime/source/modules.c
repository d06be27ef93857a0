#include "source/modules.h"

#include "base/text.h"
#include "source/expression.h"
#include "source/extract.h"

#include <string.h>

static bool calls(const Op *op, bool of_library) {
    bool of_host = op->kind == OP_SETUP || op->kind == OP_HOST || op->kind == OP_REFERENCE;
    return of_library ? op->kind == OP_LIBRARY : of_host;
}

// The first call of each function.
static GPtrArray *first_calls(const Plan *plan, bool of_library) {
    GPtrArray *first = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const OpList lists[] = {plan->setup, of_library ? plan->program : plan->native};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        FOR_EACH_OP (op, lists[i]) {
            if (calls(op, of_library) && g_hash_table_add(seen, (void *)op->name))
                g_ptr_array_add(first, (void *)op);
        }
    }
    return first;
}

GPtrArray *modules_functions(const Plan *plan, bool of_library) {
    GPtrArray *list = first_calls(plan, of_library);
    for (guint i = 0; i < list->len; i++)
        list->pdata[i] = (void *)((const Op *)list->pdata[i])->name;
    return list;
}

bool modules_fill_needs_host(const Plan *plan) {
    for (int i = 0; i < plan->buffer_count; i++) {
        if (json_is_string(plan->buffers[i].fill)) return true;
    }
    return ops_find(plan->setup, OP_SETUP) != NULL;
}

json_t *modules_knobs(const Plan *plan) {
    g_autofree char *sorted = json_line(plan->knobs);
    return json_loads(sorted ? sorted : "{}", 0, NULL);
}

static void append_mark(GString *text, const Plan *plan, int line) {
    g_autofree char *mark = extract_line_mark(plan->script, line);
    g_string_append(text, mark);
}

static void append_expression(GString *text, const Plan *plan, int index, const char *kind,
                              const char *expression, int line) {
    const Buffer *buffer = &plan->buffers[index];
    const char *name;
    json_t *value;
    append_mark(text, plan, line);
    g_string_append_printf(
        text,
        "WW_EXPORT void warpwatch_%s_%d(void *ww_out, long long ww_count, char *const *ww_buffers, "
        "const warpwatch::Knob *ww_knobs) { ",
        kind, index);
    int position = 0;
    g_autoptr(json_t) knobs = modules_knobs(plan);
    json_object_foreach (knobs, name, value) {
        bool whole = json_is_integer(value);
        bool is_macro = json_object_get(plan->build->defines, name);
        if (!is_macro)
            g_string_append_printf(text, "const auto %s = ww_knobs[%d].%s; ", name, position,
                                   whole ? "ww_whole" : "ww_real");
        position++;
    }
    for (int other = 0; other < plan->buffer_count; other++) {
        if (!expression_uses(plan, expression, other)) continue;
        g_string_append_printf(text, "const auto *%s = (const %s *)ww_buffers[%d]; ",
                               plan->buffers[other].name, plan->buffers[other].type_name, other);
    }
    g_autofree char *typed = expression_value(buffer, expression);
    g_string_append_printf(
        text,
        "random_seed = %d; for (long long i = 0; i < ww_count; i++) ((%s *)ww_out)[i] = %s; }\n",
        index + 1, buffer->type_name, typed);
}

static GString *function_entries(const Plan *plan, bool of_library) {
    GString *text = g_string_new(NULL);
    g_autoptr(GPtrArray) first = first_calls(plan, of_library);
    for (guint i = 0; i < first->len; i++) {
        const Op *op = g_ptr_array_index(first, i);
        append_mark(text, plan, op->line);
        g_string_append_printf(text, "WW_HOST_FUNCTION(%u, %s)\n", i, op->name);
    }
    return text;
}

static char *host_entries(const Plan *plan) {
    GString *text = function_entries(plan, false);
    for (int i = 0; i < plan->buffer_count; i++) {
        const Buffer *buffer = &plan->buffers[i];
        if (json_is_string(buffer->fill))
            append_expression(text, plan, i, "fill", json_string_value(buffer->fill),
                              buffer->fill_line);
        if (buffer->want) append_expression(text, plan, i, "want", buffer->want, buffer->want_line);
    }
    return g_string_free(text, false);
}

// The script's code, after what it uses of the kernel source, with the defines set.
static char *with_shared(const Plan *plan, const char *written, const char *entries) {
    g_autofree char *user = g_strconcat(written, "\n", entries, NULL);
    g_autofree char *shared = extract_shared_with(plan->build, user);
    // A macro that the code never mentions would only make it compile again.
    g_autoptr(json_t) mentioned = json_object();
    const char *name;
    json_t *value;
    json_object_foreach (plan->build->defines, name, value) {
        if (text_has_word(user, name)) json_object_set(mentioned, name, value);
    }
    g_autofree char *own = g_strconcat(shared, "\n", written, NULL);
    g_autofree char *defined = extract_with_defines(own, mentioned);
    return g_strconcat(defined, "\n", entries, NULL);
}

static char *replaced(char *text, const char *pattern, const char *replacement) {
    g_autofree char *old = text;
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, old, -1, 0, replacement, 0, NULL);
}

char *modules_host_source(const Plan *plan) {
    g_autofree char *entries = host_entries(plan);
    if (!*entries) return NULL;
    g_autofree char *code = with_shared(plan, json_text_or(plan->json, "host", ""), entries);
    // A macro for this would spoil the standard headers, which have an attribute of the same name.
    code = replaced(code, "(?<!\\()\\b__noinline__\\b", "__attribute__((noinline))");
    return g_strconcat(text_asset("source/text/module.h"), expression_headers(plan, code),
                       text_asset("source/text/random.h"), text_asset("source/text/fill.h"),
                       text_asset("source/text/probe.cuh"), text_asset("source/text/host_entry.h"),
                       code, NULL);
}

const char *modules_library_prelude(const char *library) {
    return text_has_word(library, "cublas") ? text_asset("source/text/library.cuh") : "";
}

char *modules_library_source(const Plan *plan) {
    if (plan->captured || !ops_find(plan->program, OP_LIBRARY)) return NULL;
    const char *written = json_text_or(plan->json, "library", "");
    g_autoptr(GString) entries = function_entries(plan, true);
    g_autofree char *code = with_shared(plan, written, entries->str);
    return g_strconcat("#line 1 \"<warpwatch>\"\n", text_asset("source/text/module.h"),
                       expression_headers(plan, code), modules_library_prelude(written),
                       text_asset("source/text/probe.cuh"), text_asset("source/text/host_entry.h"),
                       code, NULL);
}

char *modules_cpu_source(const Build *build) {
    g_autofree char *device = extract_device_code(build, false);
    bool groups = strstr(device, "<cooperative_groups") || strstr(device, "\"cooperative_groups");
    device = replaced(device, "#\\s*include\\s*[<\"]cooperative_groups.*", "");
    device = replaced(device,
                      "\\b(?:extern(\\s+(?:volatile\\s+)?)__shared__|__shared__\\s+extern)\\b([^;"
                      "\\[]*?)(\\w+)\\s*\\[\\s*\\]([^;]*);",
                      "\\1\\2(*\\3)\\4 = (decltype(\\3))warpwatch::dynamic_shared;");
    device = replaced(device,
                      "\\bstatic(\\s+(?:volatile\\s+)?__shared__)\\b|\\b(__shared__\\s+)static\\b",
                      "\\1\\2");
    device = replaced(device, "\\b__noinline__\\b|\\b(?:inline|__inline__)(?=\\s+__global__)", "");
    GString *text = g_string_new(text_asset("source/text/module.h"));
    // CUDA's own headers must come before the marks are given new meanings.
    if (strstr(device, "cuda_fp16.h")) g_string_append(text, "#include <cuda_fp16.h>\n");
    if (strstr(device, "cuda_bf16.h")) g_string_append(text, "#include <cuda_bf16.h>\n");
    g_string_append(text, text_asset("source/text/cpu_threads.h"));
    g_string_append(text, text_asset("source/text/cpu_intrinsics.h"));
    if (groups) g_string_append(text, text_asset("source/text/cpu_groups.h"));
    g_string_append_printf(text, "%s\n#line 1 \"<warpwatch>\"\n", device);
    for (size_t i = 0; build->kernels[i]; i++)
        g_string_append_printf(text, "WW_KERNEL(%zu, %s)\n", i, build->kernels[i]);
    for (size_t i = 0; build->constants[i]; i++)
        g_string_append_printf(text, "WW_CONSTANT(%zu, %s)\n", i, build->constants[i]);
    return g_string_free(text, false);
}
