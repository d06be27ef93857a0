#include "worker/compile/entries.h"

#include "ptx/debug.h"
#include "ptx/facts.h"

#include <stdlib.h>
#include <string.h>

// Longer names, such as Thrust's, lose their template arguments and namespaces.
enum { LONGEST_NAME = 40 };

static int number_before(const char *text, const char *words) {
    const char *at = strstr(text, words);
    if (!at) return 0;
    while (at > text && g_ascii_isdigit(at[-1])) at--;
    return (int)strtol(at, NULL, 10);
}

static json_t *resources_of(const char *symbol, const char *log) {
    g_autofree char *heading = g_strdup_printf("Function properties for %s\n", symbol);
    const char *from = strstr(log, heading);
    const char *used = from ? strstr(from, "Used ") : NULL;
    g_autofree char *usage =
        used ? g_strndup(from, (gsize)(strchrnul(used, '\n') - from)) : g_strdup("");
    return json_pack("{s:i, s:i, s:i, s:i}", "registers", number_before(usage, " registers"),
                     "shared", number_before(usage, " bytes smem"), "stack",
                     number_before(usage, " bytes stack frame"), "spills",
                     number_before(usage, " bytes spill stores"));
}

void entries_describe(json_t *kernel, PtxSource *ptx, const char *log) {
    const char *symbol = json_text_or(kernel, "symbol", "");
    const PtxFunction *function = ptx_function_named(ptx, symbol);
    PtxFacts facts = ptx_facts_of(ptx, function);
    json_int_t most_threads = function ? function->max_threads : 0;
    json_object_update_new(kernel, resources_of(symbol, log));
    json_object_update_new(kernel, json_pack("{s:I, s:i, s:b, s:b, s:b}", "most_threads",
                                             most_threads, "doubles", facts.double_operations,
                                             "cooperates", facts.cooperates, "effects",
                                             facts.has_effects, "prints", facts.prints));
}

static bool has_symbol(const json_t *kernels, const char *symbol) {
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        if (g_strcmp0(json_text(json_array_get(kernels, i), "symbol"), symbol) == 0) return true;
    }
    return false;
}

void entries_read(json_t *kernels, const char *text, const char *log) {
    g_autoptr(PtxSource) ptx = ptx_source_new(text);
    for (guint i = 0; i < ptx->functions->len; i++) {
        const PtxFunction *function = ptx->functions->pdata[i];
        const char *symbol = function->symbol.name;
        if (!function->is_kernel || !function->body.start || has_symbol(kernels, symbol)) continue;
        json_t *sizes = json_array();
        for (unsigned p = 0; p < function->parameter_count; p++)
            json_array_append_new(sizes, json_integer((json_int_t)function->parameters[p].bytes));
        json_t *kernel = json_pack("{s:s, s:o}", "symbol", symbol, "param_bytes", sizes);
        entries_describe(kernel, ptx, log);
        json_array_append_new(kernels, kernel);
    }
}

// The compiler's own are strings and tables, which nothing writes.
static bool is_compilers_own(const char *symbol) {
    static const char *const prefixes[] = {"$", "__unnamed", "__cudart", "__nv_", "warpwatch_"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(symbol, prefixes[i])) return true;
    }
    return false;
}

// NVRTC makes a variable of every file-scope constant, whose value the code holds itself.
json_t *entries_variables(PtxSource *ptx) {
    g_autoptr(GPtrArray) used = ptx_used_variables(ptx);
    json_t *symbols = json_array();
    for (guint i = 0; i < used->len; i++) {
        const char *symbol = ((const PtxVariable *)used->pdata[i])->symbol.name;
        if (!is_compilers_own(symbol)) json_array_append_new(symbols, json_string(symbol));
    }
    return symbols;
}

GStrv entries_files(const char *text) {
    g_autoptr(PtxSource) ptx = ptx_source_new(text);
    g_autoptr(GList) files = g_hash_table_get_values(ptx->files);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (const GList *file = files; file; file = file->next)
        g_strv_builder_add(paths, ((const PtxFile *)file->data)->path);
    return g_strv_builder_end(paths);
}

// Splits at each `mark` that stands outside all brackets.
static GStrv split_outside(const char *text, char mark) {
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    int depth = 0;
    for (const char *start = text, *at = text;; at++) {
        if (!*at || (*at == mark && depth == 0)) {
            g_autofree char *part = g_strndup(start, (gsize)(at - start));
            g_strv_builder_add(parts, g_strstrip(part));
            start = at + 1;
        }
        if (!*at) return g_strv_builder_end(parts);
        depth += (strchr("<([{", *at) != NULL) - (strchr(">)]}", *at) != NULL);
    }
}

// The opening of the parentheses that end a declaration, or its end if there are none.
static const char *find_params(const char *declaration) {
    const char *end = strchr(declaration, '\0');
    int depth = 0;
    for (const char *at = end; g_str_has_suffix(declaration, ")") && at-- > declaration;) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) return at;
    }
    return end;
}

static GString *full_name(const char *declaration) {
    GString *name = g_string_new_len(declaration, find_params(declaration) - declaration);
    g_string_replace(name, "(anonymous namespace)::", "", 0);
    if (g_str_has_prefix(name->str, "void ")) g_string_erase(name, 0, strlen("void "));
    return name;
}

static char *short_name(const char *declaration) {
    g_autoptr(GString) name = full_name(declaration);
    if (name->len <= LONGEST_NAME) return g_strdup(name->str);
    g_string_truncate(name, strcspn(name->str, "<"));
    const char *last = strrchr(name->str, ':');
    if (!last) return g_strdup(name->str);
    return g_strdup_printf("%.*s:%s", (int)strcspn(name->str, ":"), name->str, last);
}

// Returns whether every parameter's type is one of CUDA's own.
static bool add_params(json_t *kernel, const char *declaration) {
    const char *open = find_params(declaration);
    g_autofree char *inside = *open ? g_strndup(open + 1, strlen(open) - 2) : g_strdup("");
    g_auto(GStrv) written = split_outside(inside, ',');
    json_t *params = json_member(kernel, "params", json_array);
    bool all_known = *open != '\0';
    for (char **each = written; *inside && *each; each++) {
        g_autoptr(GString) bare = g_string_new(*each);
        bool pointer = g_string_replace(bare, "*", "", 0) > 0;
        bool constant = g_string_replace(bare, " const", "", 0) > 0;
        Type type = {0};
        all_known &= type_from_name(bare->str, &type);
        json_array_append_new(params,
                              json_pack("{s:s, s:b, s:b, s:o}", "written", *each, "pointer",
                                        pointer, "const", constant, "layout", type_to_json(&type)));
    }
    return all_known;
}

static GStrv demangle(const json_t *kernels, const Scratch *scratch) {
    g_autoptr(GString) symbols = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const char *symbol = json_text(json_array_get(kernels, i), "symbol");
        // With -rdc, a static kernel's symbol follows a prefix that names its file.
        const char *mangled = g_str_has_prefix(symbol, "__nv_static") ? strstr(symbol, "_Z") : NULL;
        g_string_append_printf(symbols, "%s\n", mangled ? mangled : symbol);
    }
    g_autofree char *tool = g_find_program_in_path("c++filt"), *text = NULL;
    const char *const argv[] = {tool, "--no-recurse-limit", "@symbols", NULL};
    bool done = tool && symbols->len && scratch_write(scratch, "symbols", symbols->str, -1, NULL) &&
                scratch_run(scratch, argv, &text);
    return g_strsplit(done ? text : symbols->str, "\n", -1);
}

void entries_name(json_t *kernels, const Scratch *scratch) {
    g_auto(GStrv) declarations = demangle(kernels, scratch);
    g_autoptr(json_t) uses = json_object();
    guint count = g_strv_length(declarations);
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        json_t *kernel = json_array_get(kernels, i);
        const char *declaration = i < count ? declarations[i] : json_text(kernel, "symbol");
        g_autofree char *name = short_name(declaration);
        int use = json_int(uses, name) + 1;
        json_object_set_new(uses, name, json_integer(use));
        json_object_set_new(kernel, "name",
                            use > 1 ? json_sprintf("%s #%d", name, use) : json_string(name));
        // A struct may hold doubles, so double instructions are then no sign of a stray literal.
        if (!add_params(kernel, declaration)) json_object_del(kernel, "doubles");
    }
}

GStrv entries_list(const char *text, const Scratch *scratch) {
    g_autoptr(json_t) kernels = json_array();
    entries_read(kernels, text, "");
    g_auto(GStrv) declarations = demangle(kernels, scratch);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(kernels) && declarations[i]; i++) {
        g_autoptr(GString) name = full_name(declarations[i]);
        // CUB's headers bring an empty kernel of their own.
        if (!g_str_has_prefix(name->str, "cub::")) g_strv_builder_add(names, name->str);
    }
    return g_strv_builder_end(names);
}

static bool lacks_name(const json_t *kernel) {
    const json_t *params = json_object_get(kernel, "params");
    for (size_t i = 0; i < json_array_size(params); i++) {
        if (!*json_text_or(json_array_get(params, i), "name", "")) return true;
    }
    return false;
}

bool entries_lack_names(const json_t *kernels) {
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        if (lacks_name(json_array_get(kernels, i))) return true;
    }
    return false;
}

void entries_name_params(json_t *kernels, const char *debug_text) {
    g_autoptr(PtxSource) ptx = ptx_source_new(debug_text);
    DebugInfo info;
    debug_info_read(&info, ptx);
    size_t index;
    json_t *kernel;
    json_array_foreach (kernels, index, kernel) {
        const GArray *described = debug_parameters_of(&info, json_text_or(kernel, "symbol", ""));
        json_t *params = json_object_get(kernel, "params");
        if (!lacks_name(kernel) || !described || described->len != json_array_size(params))
            continue;
        for (guint i = 0; i < described->len; i++) {
            const DebugParameter *each = &g_array_index(described, DebugParameter, i);
            json_t *param = json_array_get(params, i);
            json_object_set_new(param, "name", json_from_bytes(each->name, -1));
            json_object_set_new(param, "written", json_from_bytes(each->type, -1));
        }
    }
    debug_info_clear(&info);
}
