#include "output/starter.h"

#include "base/bounds.h"
#include "base/text.h"
#include "client/declarations.h"
#include "model/code/outline.h"
#include "model/plan/type.h"
#include "source/characters.h"
#include "source/gather.h"

#include <string.h>

char *starter_quote(const char *text) {
    GString *quoted = g_string_new("\"");
    for (; *text; text++) {
        bool special = *text == '"' || *text == '\\' || *text == '@' || g_ascii_iscntrl(*text);
        g_string_append_printf(quoted, special ? "\\%03d" : "%c", *text);
    }
    return g_string_free(g_string_append_c(quoted, '"'), false);
}

char *starter_relative_path(const char *target, const char *script) {
    g_autofree char *to = g_canonicalize_filename(target, NULL),
                    *from = g_canonicalize_filename(script, NULL);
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
         kernel->is_template && i < kernel->params && !token_is(outline_token(outline, i), ">");
         i++) {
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
    g_autoptr(GRegex) marks = g_regex_new(
        "\\b(const|volatile|struct|__restrict__|__restrict|restrict)\\b|[*&]", 0, 0, NULL);
    g_autofree char *bare = g_strstrip(g_regex_replace_literal(marks, written, -1, 0, "", 0, NULL));
    return g_strdup(text_has_word(template_types, bare) || !*bare || g_str_equal(bare, "void")
                        ? "float"
                        : bare);
}

static bool body_matches(const Outline *outline, const Item *kernel, const char *pattern) {
    g_autofree char *text = outline_text(outline, kernel->first, kernel->last);
    // The body of a kernel that a macro makes is somewhere in the source.
    bool is_hidden = outline->has_macro_kernels && kernel->last == kernel->body + 1;
    return g_regex_match_simple(pattern, is_hidden ? outline->text : text, G_REGEX_RAW, 0);
}

static bool is_flat(const Outline *outline, const Item *kernel) {
    return !body_matches(outline, kernel, "(threadIdx|blockIdx)\\s*\\.\\s*y");
}

// The launch that is being written.
typedef struct {
    const Outline *outline;
    const Item *kernel;
    GString *program, *types;
    const char *indent;
    bool flat;
} LaunchText;

// Returns the argument for a parameter or a field, and declares its buffer if it has one.
static char *guess_value(const LaunchText *launch, const char *name, const char *written,
                         bool pointer) {
    g_autofree char *element = element_of(written, launch->types->str);
    Type type;
    bool known = type_from_name(element, &type),
         real = known ? field_is_real(type.fields[0])
                      : strcasestr(element, "real") || strcasestr(element, "float");
    if (!pointer) {
        bool small = g_regex_match_simple("offset|start|first|base|seed|(^|_)off", name,
                                          G_REGEX_CASELESS, 0);
        bool single =
            g_regex_match_simple("step|iter|rep|loop|round|^s$", name, G_REGEX_CASELESS, 0) ||
            (launch->flat && strcasestr(name, "stride"));
        const char *number = real                                           ? "1.0"
                             : small                                        ? "0"
                             : single || (known && type.fields[0].size < 4) ? "1"
                                                                            : "p.size";
        if (!known || type.field_count < 2) return g_strdup(number);
        GString *list = g_string_new("{");
        for (guint i = 0; i < type.field_count; i++)
            g_string_append_printf(list, "%s %s", i ? "," : "", number);
        return g_string_free(g_string_append(list, " }"), false);
    }
    bool reads = g_regex_match_simple("\\bconst\\b.*\\*|^const\\b", written, 0, 0);
    // Small whole numbers are safe as indices. Every other type keeps the random default.
    g_string_append_printf(launch->program, "%slocal d_%s = gpu.%s(\"%s\", \"%s\", %s%s)\n",
                           launch->indent, name, reads ? "input" : "inout", name, element,
                           launch->flat ? "p.size" : "p.size * p.size",
                           known && !real ? ", { fill = \"i % 16\" }" : "");
    return g_strconcat("d_", name, NULL);
}

// The opening brace of a struct of plain fields that the source declares, or -1.
static int struct_body(const Outline *outline, const char *name) {
    for (guint i = 0; i < outline->items->len; i++) {
        const Item *item = outline_item(outline, i);
        if (item->kind != ITEM_TYPE ||
            !g_ptr_array_find_with_equal_func(item->names, name, g_str_equal, NULL))
            continue;
        int body = -1;
        for (int t = item->first; t <= item->last; t++) {
            if (token_among(outline_token(outline, t), "enum union ( [ : =")) return -1;
            if (body < 0 && token_is(outline_token(outline, t), "{")) body = t;
        }
        if (body >= 0) return body;
    }
    return -1;
}

static char *guess_fields(const LaunchText *launch, const char *name, int body) {
    const Outline *outline = launch->outline;
    GString *list = g_string_new("{");
    g_autofree char *written = NULL;
    for (int t = body + 1, first = t;
         (guint)t < outline->tokens->len && !token_is(outline_token(outline, t), "}"); t++) {
        if (t == first || !token_among(outline_token(outline, t), ", ;")) continue;
        const Token *field = outline_token(outline, t - 1);
        if (!written) written = outline_text(outline, first, t - 1);
        g_autofree char *whole = g_strdup_printf("%s_%.*s", name, field->length, field->at);
        g_autofree char *value =
            guess_value(launch, whole, written, token_is(outline_token(outline, t - 2), "*"));
        g_string_append_printf(list, "%s %s", list->len > 1 ? "," : "", value);
        if (token_is(outline_token(outline, t), ",")) continue;
        g_clear_pointer(&written, g_free);
        first = t + 1;
    }
    return g_string_free(g_string_append(list, " }"), false);
}

// NULL past the last parameter.
static char *guess_argument(const LaunchText *launch, int position) {
    g_autofree char *name = NULL, *written = NULL;
    outline_param(launch->outline, launch->kernel, position, &name, &written);
    if (!*name) return NULL;
    g_autofree char *element = element_of(written, ""),
                    *as_array = g_strdup_printf("\\A[^{]*\\b%s\\s*\\[", name);
    bool pointer =
        strpbrk(written, "*&") || body_matches(launch->outline, launch->kernel, as_array);
    int body = pointer ? -1 : struct_body(launch->outline, element);
    return body >= 0 ? guess_fields(launch, name, body)
                     : guess_value(launch, name, written, pointer);
}

static void add_launch(GString *program, const Outline *outline, const Item *kernel,
                       const Item *reference, const char *indent) {
    g_autoptr(GString) types = g_string_new(NULL), arguments = g_string_new(NULL);
    LaunchText launch = {outline, kernel, program, types, indent, is_flat(outline, kernel)};
    g_autofree char *instance = instance_of(outline, kernel, launch.flat, types);
    for (int position = 0; position < LIMIT_ARGUMENTS; position++) {
        g_autofree char *argument = guess_argument(&launch, position);
        if (!argument) break;
        g_string_append_printf(arguments, ", %s", argument);
    }
    g_string_append_printf(
        program, "%slocal shape = { %s%s }\n", indent,
        launch.flat ? "grid = gpu.blocks(p.size, p.block), block = p.block"
                    : "grid = gpu.blocks({ p.size, p.size }, { 16, 16 }), block = { 16, 16 }",
        body_matches(outline, kernel, "extern\\s+__shared__") ? ", shared = 16 * p.block" : "");
    if (reference)
        g_string_append_printf(program, "%sgpu.reference(\"%s\"%s)\n", indent, reference->name,
                               arguments->str);
    g_string_append_printf(program, "%sgpu.launch(\"%s\", shape%s)\n", indent, instance,
                           arguments->str);
}

char *starter_launch(const Outline *outline, const Item *kernel, const Item *reference,
                     bool *flat) {
    GString *program = g_string_new(NULL);
    add_launch(program, outline, kernel, reference, "    ");
    *flat = is_flat(outline, kernel);
    return g_string_free(program, false);
}

Origin *starter_read(const char *path, GError **error) {
    g_autoptr(GString) source = g_string_new(NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    if (!gather_file(source, path, files, error) || !characters_check(source->str, error))
        return NULL;
    g_autoptr(Outline) written = outline_new(source->str);
    g_autofree char *hidden = declarations_of_hidden_kernels(written, path, error);
    if (!hidden) return NULL;
    g_autofree char *whole = g_strconcat(source->str, hidden, NULL);
    g_autoptr(Origin) origin = origin_new(path, path, whole, NULL);
    g_auto(GStrv) names = outline_names(origin->kernel_outline, true);
    if (names[0]) return g_steal_pointer(&origin);
    error_at(error, path, 0, "the file has no kernel; one starts with __global__ void");
    return NULL;
}

char *starter_around(const char *source_path, const char *script_path, GError **error) {
    g_autoptr(GString) program = g_string_new(NULL), knobs = g_string_new(NULL);
    g_autoptr(Origin) origin = starter_read(source_path, error);
    if (!origin) return NULL;
    const Outline *outline = origin->kernel_outline;
    g_auto(GStrv) names = outline_names(outline, true);
    bool several = names[1] != NULL, flat = true;
    for (char **name = names; *name; name++) {
        if (several)
            g_string_append_printf(knobs, "%s\"%s\"",
                                   name == names ? "\n  knobs = { variant = knob{ " : ", ", *name);
        if (several)
            g_string_append_printf(program, "    %sif p.variant == \"%s\" then\n",
                                   name == names ? "" : "else", *name);
        add_launch(program, outline, outline_function(outline, *name), NULL,
                   several ? "      " : "    ");
        flat &= is_flat(outline, outline_function(outline, *name));
    }
    if (several) g_string_append(knobs, " } },");
    if (several) g_string_append(program, "    end\n");
    g_autofree char *base = g_filename_display_basename(source_path),
                    *path = starter_relative_path(source_path, script_path);
    g_autofree char *title = starter_quote(base), *file = starter_quote(path);
    GString *script = g_string_new(text_asset("output/text/around.lua.in"));
    g_string_replace(script, "@TITLE@", title, 1);
    g_string_replace(script, "@FILE@", file, 1);
    g_string_replace(script, "@SIZE@", flat ? "2^20" : "512", 1);
    g_string_replace(script, "@KNOBS@", knobs->str, 1);
    g_string_replace(script, "@PROGRAM@", program->str, 1);
    return g_string_free(script, false);
}
