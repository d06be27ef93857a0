#include "script/needs.h"

#include "base/text.h"
#include "script/host_code.h"
#include "source/characters.h"

#include <string.h>

static bool refuse_files_own(const Experiment *experiment, const char *name, int line,
                             GError **error) {
    const Outline *outline = experiment->origin->kernel_outline;
    if (outline_function(outline, name))
        return error_at(error, experiment->path, line,
                        "%s runs only on the GPU; name a CPU function", name);
    g_auto(GStrv) known = outline_names(outline, false);
    g_autofree char *suggestion = text_suggest(name, (const char *const *)known);
    return error_at(error, experiment->path, line,
                    "the script has no host, and the source no function called %s%s", name,
                    suggestion);
}

static bool check_library_function(const Experiment *experiment, const char *name, int line,
                                   GError **error) {
    const char *source = experiment->library_source;
    if (!source)
        return error_at(error, experiment->path, line,
                        "gpu.library needs a library = [=[ ... ]=] that defines %s", name);
    g_autofree char *bare = g_strndup(name, strcspn(name, "<:"));
    if (text_has_word(source, bare)) return true;
    g_autoptr(Outline) outline = outline_new(source);
    g_auto(GStrv) known = outline_names(outline, false);
    g_autofree char *suggestion = text_suggest(bare, (const char *const *)known);
    return error_at(error, experiment->path, line, "library has no function called %s%s", bare,
                    suggestion);
}

// Names that the outline cannot see, such as those a macro makes, are left for the compiler to
// judge.
static bool check_function(const Experiment *experiment, bool kernel, const char *name, int line,
                           GError **error) {
    const Outline *outline =
        kernel ? experiment->origin->kernel_outline : experiment->origin->host_outline;
    const Item *item = outline_function(outline, name);
    if (!kernel && host_code_is_files_own(experiment->origin, name)) return true;
    if (!kernel && !experiment->origin->host_source)
        return refuse_files_own(experiment, name, line, error);
    // A pasted space can hide a kernel from the outline.
    if (kernel && !(item && item->kernel) && !characters_check(outline->text, error)) return false;
    if (item && kernel && !item->kernel && !outline->has_macro_kernels) {
        return error_at(error, experiment->path, line, "%s is not a kernel; mark it __global__",
                        name);
    }
    if (kernel && outline->has_macro_kernels) return true;
    g_autofree char *bare = g_strndup(name, strcspn(name, "<"));
    g_auto(GStrv) known = outline_names(outline, kernel);
    g_autofree char *suggestion = text_suggest(bare, (const char *const *)known);
    bool hidden = strstr(outline->text, "##") || text_has_word(outline->text, bare);
    if (item || (hidden && !strstr(suggestion, "did you mean"))) return true;
    return error_at(error, experiment->path, line, "%s has no %s called %s%s",
                    kernel ? "the source" : "host", kernel ? "kernel" : "function", bare,
                    suggestion);
}

static bool check_declared(const Experiment *experiment, const char *name, int line, bool is_type,
                           GError **error) {
    const char *last = g_strrstr(name, " ");
    g_autofree char *bare = g_strndup(name, strcspn(name, "<:"));
    if (text_has_word(experiment->origin->kernel_source,
                      last && !strchr(name, '<') ? last + 1 : bare) &&
        (!is_type || last || strpbrk(name, "<:") ||
         outline_declares(experiment->origin->kernel_outline, name) ||
         strstr(experiment->origin->kernel_source, "#include"))) {
        return true;
    }
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    g_autofree const char **scalars = type_scalar_names();
    for (guint i = 0; i < experiment->origin->kernel_outline->items->len; i++) {
        const Item *item = outline_item(experiment->origin->kernel_outline, i);
        bool suits =
            is_type ? item->kind == ITEM_TYPE : item->device && item->kind != ITEM_FUNCTION;
        if (suits && !item->member) g_ptr_array_extend(known, item->names, NULL, NULL);
    }
    for (int i = 0; is_type && scalars[i]; i++) g_ptr_array_add(known, (gpointer)scalars[i]);
    g_ptr_array_add(known, NULL);
    g_autofree char *suggestion = text_suggest(name, (const char *const *)known->pdata);
    return error_at(error, experiment->path, line, "unknown %s \"%s\"%s",
                    is_type ? "type" : "__constant__", name, suggestion);
}

// A kernel that is the only one written out is the one to launch, whatever macros make beside it.
static bool hides_entry(const Outline *outline, guint seen) {
    if (seen == 1) return false;
    return outline->has_macro_kernels || (seen > 1 && outline->has_conditions);
}

bool needs_add_entry(const Experiment *experiment, Build *build, const char *entry,
                     GError **error) {
    int line = experiment_line(
        experiment, json_text(experiment->description, "kernel") ? "kernel" : "kernel_file");
    g_auto(GStrv) kernels = outline_names(experiment->origin->kernel_outline, true);
    if (!entry && hides_entry(experiment->origin->kernel_outline, g_strv_length(kernels))) {
        build->finds_entry = true;
        build->entry_line = line;
        return true;
    }
    if (!entry && !kernels[0]) {
        if (!characters_check(experiment->origin->kernel_source, error)) return false;
        return error_at(error, experiment->path, line,
                        "the source has no kernel; one starts with __global__ void");
    }
    if (!entry && (kernels[1] ||
                   outline_function(experiment->origin->kernel_outline, kernels[0])->is_template)) {
        g_autofree char *all = g_strjoinv(", ", kernels);
        return error_at(error, experiment->path, line,
                        "the source has %s; say which to launch, as in entry = \"%s%s\"", all,
                        kernels[0], kernels[1] ? "" : "<float>");
    }
    build_add_name(build, &build->kernels, entry ? entry : kernels[0], line);
    return !entry || check_function(experiment, true, entry, line, error);
}

// Makes sure of what an op names, and has the build report on it.
static bool add_need(const Experiment *experiment, const json_t *op, Build *build, GError **error) {
    const char *kind = json_text(op, "op"), *name = json_text(op, "name");
    int line = json_int(op, "line");
    if (!name) return true;
    if (g_str_equal(kind, "launch"))
        return !build_add_name(build, &build->kernels, name, line) ||
               check_function(experiment, true, name, line, error);
    if (g_str_equal(kind, "constant"))
        return !build_add_name(build, &build->constants, name, line) ||
               check_declared(experiment, name, line, false, error);
    if (g_str_equal(kind, "library")) return check_library_function(experiment, name, line, error);
    return check_function(experiment, false, name, line, error);
}

bool needs_add(const Experiment *experiment, const json_t *draft, Build *build, GError **error) {
    size_t index;
    json_t *item;
    for (const char *const *list = (const char *const[]){"program", "setup", "native", NULL}; *list;
         list++) {
        json_array_foreach (json_object_get(draft, *list), index, item) {
            if (!add_need(experiment, item, build, error)) return false;
        }
    }
    json_array_foreach (json_object_get(draft, "buffers"), index, item) {
        const char *name = json_text(item, "type");
        Type type;
        if (type_from_name(name, &type) ||
            !build_add_name(build, &build->types, name, json_int(item, "line")))
            continue;
        if (!check_declared(experiment, name, json_int(item, "line"), true, error)) return false;
    }
    return true;
}

bool needs_check_named(const Experiment *experiment, const char *member, const char *key,
                       GError **error) {
    const char *name = json_text(experiment->description, member);
    return !name ||
           check_function(experiment, false, name, experiment_line(experiment, key), error);
}
