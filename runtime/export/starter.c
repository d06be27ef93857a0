#include "export/starter.h"

#include "base/text.h"
#include "plan/type.h"
#include "source/gather.h"
#include "source/outline.h"

#include <string.h>

static char *lua_string(const char *text) {
    GString *quoted = g_string_new("\"");
    for (; *text; text++) {
        bool special = *text == '"' || *text == '\\' || *text == '@' || g_ascii_iscntrl(*text);
        g_string_append_printf(quoted, special ? "\\%03d" : "%c", *text);
    }
    return g_string_free(g_string_append_c(quoted, '"'), false);
}

// The path of `target` from the folder of `script`.
static char *relative_path(const char *target, const char *script) {
    g_autofree char *to = g_canonicalize_filename(target, NULL), *from = g_canonicalize_filename(script, NULL);
    size_t shared = 0;
    for (size_t i = 0; to[i] && to[i] == from[i]; i++) shared = to[i] == '/' ? i + 1 : shared;
    GString *path = g_string_new(NULL);
    for (const char *at = from + shared; (at = strchr(at, '/')); at++) g_string_append(path, "../");
    return g_string_free(g_string_append(path, to + shared), false);
}

// Gives each template parameter a value: float for a type. *types lists the names of the types.
static char *instance_of(const Outline *outline, const Item *kernel, bool flat, GString *types) {
    GString *name = g_string_new(kernel->name);
    const char *separator = "<";
    for (int i = kernel->first + 1;
         kernel->is_template && i < kernel->params && !token_is(outline_token(outline, i), ">"); i++) {
        if (!token_among(outline_token(outline, i), "< ,")) continue;
        const Token *kind = outline_token(outline, i + 1), *named = outline_token(outline, i + 2);
        bool is_type = token_among(kind, "typename class");
        g_string_append_printf(name, "%s%s", separator,
                               is_type                  ? "float"
                               : token_is(kind, "bool") ? "true"
                               : flat                   ? "256"
                                                        : "16");
        if (is_type) g_string_append_printf(types, " %.*s", named->length, named->at);
        separator = ", ";
    }
    return g_string_free(g_string_append(name, kernel->is_template ? ">" : ""), false);
}

static char *element_of(const char *written, const char *template_types) {
    g_autoptr(GRegex) marks =
        g_regex_new("\\b(const|volatile|struct|__restrict__|__restrict|restrict)\\b|[*&]", 0, 0, NULL);
    g_autofree char *bare = g_strstrip(g_regex_replace_literal(marks, written, -1, 0, "", 0, NULL));
    return g_strdup(text_has_word(template_types, bare) || !*bare || g_str_equal(bare, "void") ? "float" : bare);
}

static bool body_matches(const Outline *outline, const Item *kernel, const char *pattern) {
    const char *start = outline_token(outline, kernel->first)->at;
    g_autofree char *text = g_strndup(start, (gsize)(outline_token(outline, kernel->last)->at - start));
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static bool is_flat(const Outline *outline, const Item *kernel) {
    return !body_matches(outline, kernel, "(threadIdx|blockIdx)\\s*\\.\\s*y");
}

// Declares the parameter's buffer if it has one, and appends its argument. Returns false past the last parameter.
static bool add_argument(GString *program, GString *arguments, const Outline *outline, const Item *kernel, int position,
                         const char *types, const char *indent) {
    g_autofree char *name = NULL, *written = NULL;
    outline_param(outline, kernel, position, &name, &written);
    if (!*name) return false;
    g_autofree char *element = element_of(written, types), *as_array = g_strdup_printf("\\A[^{]*\\b%s\\s*\\[", name);
    Type type;
    bool known = type_from_name(element, &type),
         real = known ? field_is_real(type.fields[0]) : strcasestr(element, "real") || strcasestr(element, "float");
    if (!strchr(written, '*') && !body_matches(outline, kernel, as_array)) {
        bool small = g_regex_match_simple("offset|start|first|base|seed|^off", name, G_REGEX_CASELESS, 0);
        bool single = g_regex_match_simple("stride|step|iter|rep|loop|round", name, G_REGEX_CASELESS, 0) ||
                      g_str_equal(name, "s");
        g_string_append_printf(arguments, ", %s",
                               real                                 ? "1.0"
                               : small                              ? "0"
                               : single || (known && type.size < 4) ? "1"
                                                                    : "p.size");
        return true;
    }
    bool reads = g_regex_match_simple("\\bconst\\b.*\\*|^const\\b", written, 0, 0);
    g_string_append_printf(program, "%slocal d_%s = gpu.%s(\"%s\", \"%s\", %s, { fill = \"%s\" })\n", indent, name,
                           reads ? "input" : "inout", name, element,
                           is_flat(outline, kernel) ? "p.size" : "p.size * p.size",
                           real ? "random(0.0, 1.0)" : "i % 16");
    g_string_append_printf(arguments, ", d_%s", name);
    return true;
}

static void add_launch(GString *program, const Outline *outline, const Item *kernel, const char *indent) {
    g_autoptr(GString) types = g_string_new(NULL), arguments = g_string_new(NULL);
    bool flat = is_flat(outline, kernel);
    g_autofree char *instance = instance_of(outline, kernel, flat, types);
    for (int position = 0;
         position < 64 && add_argument(program, arguments, outline, kernel, position, types->str, indent);)
        position++;
    g_string_append_printf(program, "%slocal shape = { %s%s }\n", indent,
                           flat ? "grid = gpu.blocks(p.size, p.block), block = p.block"
                                : "grid = gpu.blocks({ p.size, p.size }, { 16, 16 }), block = { 16, 16 }",
                           body_matches(outline, kernel, "extern\\s+__shared__") ? ", shared = 16 * p.block" : "");
    g_string_append_printf(program, "%sgpu.launch(\"%s\", shape%s)\n", indent, instance, arguments->str);
}

char *starter_around(const char *source_path, const char *script_path, GError **error) {
    g_autoptr(GString) source = g_string_new(NULL), program = g_string_new(NULL), knobs = g_string_new(NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    if (!gather_file(source, source_path, files, error)) return NULL;
    g_autoptr(Outline) outline = outline_new(source->str);
    g_auto(GStrv) names = outline_names(outline, true);
    if (!names[0]) {
        error_at(error, source_path, 0, "the file has no kernel; one starts with __global__ void");
        return NULL;
    }
    bool several = names[1] != NULL, flat = true;
    for (char **name = names; *name; name++) {
        if (several)
            g_string_append_printf(knobs, "%s\"%s\"", name == names ? "\n  knobs = { variant = knob{ " : ", ", *name);
        if (several)
            g_string_append_printf(program, "    %sif p.variant == \"%s\" then\n", name == names ? "" : "else", *name);
        add_launch(program, outline, outline_function(outline, *name), several ? "      " : "    ");
        flat &= is_flat(outline, outline_function(outline, *name));
    }
    if (several) g_string_append(knobs, " } },");
    if (several) g_string_append(program, "    end\n");
    g_autofree char *base = g_filename_display_basename(source_path), *path = relative_path(source_path, script_path);
    g_autofree char *title = lua_string(base), *file = lua_string(path);
    GString *script = g_string_new(text_asset("export/text/around.lua.in"));
    g_string_replace(script, "@TITLE@", title, 1);
    g_string_replace(script, "@FILE@", file, 1);
    g_string_replace(script, "@SIZE@", flat ? "2^20" : "512", 1);
    g_string_replace(script, "@KNOBS@", knobs->str, 1);
    g_string_replace(script, "@PROGRAM@", program->str, 1);
    return g_string_free(script, false);
}
