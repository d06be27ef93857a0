#include "worker/program/entries.h"

#include "worker/compile/ptx.h"

#include <stdlib.h>
#include <string.h>

// Longer names, such as Thrust's, lose their template arguments and namespaces.
enum { LONGEST_NAME = 40 };

// ".param .u32 n" or ".param .align 8 .b8 work[16]".
static json_t *param_sizes(const char *params) {
    g_autoptr(GRegex) regex = g_regex_new(
        "\\.param[^,]*?\\.[busf](\\d+)\\b[^,\\[]*(?:\\[(\\d+)\\])?", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    json_t *sizes = json_array();
    for (g_regex_match(regex, params, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        long count = parts[2] && *parts[2] ? strtol(parts[2], NULL, 10) : 1;
        json_array_append_new(sizes, json_integer(strtol(parts[1], NULL, 10) / 8 * count));
    }
    return sizes;
}

static bool has_symbol(const json_t *kernels, const char *symbol) {
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        if (g_strcmp0(json_text(json_array_get(kernels, i), "symbol"), symbol) == 0) return true;
    }
    return false;
}

void entries_read(json_t *kernels, const char *ptx, const char *log) {
    g_autoptr(GRegex) regex =
        g_regex_new("^(?:\\.visible |\\.weak )?\\.entry ([\\w$]+)\\(([^)]*)\\)",
                    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, ptx, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *symbol = g_match_info_fetch(match, 1);
        g_autofree char *params = g_match_info_fetch(match, 2);
        if (has_symbol(kernels, symbol)) continue;
        json_t *kernel =
            json_pack("{s:s, s:o}", "symbol", symbol, "param_bytes", param_sizes(params));
        ptx_describe(kernel, ptx, log);
        json_array_append_new(kernels, kernel);
    }
}

GStrv entries_files(const char *ptx) {
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    for (const char *at = ptx; (at = strstr(at, "\t.file\t")); at++) {
        const char *open = strchr(at, '"'), *close = open ? strchr(open + 1, '"') : NULL;
        g_autofree char *escaped = close ? g_strndup(open + 1, (gsize)(close - open - 1)) : NULL;
        g_autofree char *path = escaped ? g_strcompress(escaped) : NULL;
        if (path) g_strv_builder_add(files, path);
    }
    return g_strv_builder_end(files);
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

static char *short_name(const char *declaration) {
    g_autoptr(GString) name = g_string_new_len(declaration, find_params(declaration) - declaration);
    g_string_replace(name, "(anonymous namespace)::", "", 0);
    if (g_str_has_prefix(name->str, "void ")) g_string_erase(name, 0, strlen("void "));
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
