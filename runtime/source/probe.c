#include "source/probe.h"

#include "model/code/outline.h"
#include "model/plan/type.h"
#include "source/extract.h"

#include <stdlib.h>
#include <string.h>

static void append_questions(GString *text, const Build *build, char *const *names,
                             const char *before, const char *after) {
    for (char *const *name = names; *name; name++) {
        g_autofree char *mark = extract_line_mark(build->script, build_line_of(build, *name));
        g_string_append_printf(text, "%swarpwatch_probe::%s%s %s::describe();\n", mark, before,
                               *name, after);
    }
}

char *probe_text(const Build *build, bool name_symbols) {
    GString *text = g_string_new("\n#line 1 \"<warpwatch>\"\n");
    // Nothing calls it, so it stands in the PTX and is left out of the machine code.
    g_string_append(text,
                    "extern \"C\" __device__ __attribute__((__used__)) void warpwatch_types() {\n");
    append_questions(text, build, build->kernels, "kernel<decltype(&", ")>");
    append_questions(text, build, build->types, "of<", ", 1>");
    append_questions(text, build, build->constants, "of<decltype(", "), 1>");
    g_string_append(text, "}\n");
    g_autofree char *symbols = name_symbols ? probe_symbols(build) : g_strdup("");
    return g_string_free(g_string_append(text, symbols), false);
}

char *probe_symbols(const Build *build) {
    GString *text = g_string_new("\n");
    for (size_t index = 0; build->kernels[index]; index++) {
        g_string_append_printf(text, "__device__ void *warpwatch_symbol_%zu = (void *)&%s;\n",
                               index, build->kernels[index]);
    }
    return g_string_free(text, false);
}

static const PtxVariable *symbol_holder(const PtxSource *ptx, size_t index) {
    g_autofree char *name = g_strdup_printf("warpwatch_symbol_%zu", index);
    return ptx_variable_named(ptx, name);
}

const char *probe_read_symbol(const PtxSource *ptx, size_t index) {
    const PtxVariable *holder = symbol_holder(ptx, index);
    return holder && holder->pointers ? holder->pointers->target->name : "";
}

char *probe_without_symbols(const PtxSource *ptx) {
    char *text = g_strdup(ptx->text);
    const PtxVariable *holder;
    for (size_t i = 0; (holder = symbol_holder(ptx, i)); i++)
        memset(text + holder->start, ' ', holder->end - holder->start);
    return text;
}

typedef enum {
    NOTE_KERNEL,
    NOTE_SCALAR,
    NOTE_POINTER,
    NOTE_ARRAY,
    NOTE_STRUCT,
    NOTE_NONE
} NoteWord;

typedef struct {
    NoteWord word;
    long a, b, c;
} ProbeNote;

static ProbeNote next_note(const char **cursor) {
    static const char *const words[] = {"kernel", "scalar", "pointer", "array", "struct"};
    const char *at = strstr(*cursor, "// ww ");
    if (!at) return (ProbeNote){NOTE_NONE, 0, 0, 0};
    at += strlen("// ww ");
    ProbeNote note = {0};
    while (note.word < NOTE_NONE && !g_str_has_prefix(at, words[note.word])) note.word++;
    char *end = (char *)strchrnul(at, ' ');
    note.a = strtol(end, &end, 10);
    note.b = strtol(end, &end, 10);
    note.c = strtol(end, &end, 10);
    *cursor = end;
    return note;
}

typedef struct {
    Type type;
    guint align;
    gint64 count; // Of a top-level array's elements; `type` is one element.
} TypeLayout;

static bool append_fields(Type *whole, const TypeLayout *part, guint offset) {
    for (gint64 n = 0; n < part->count; n++) {
        for (guint i = 0; i < part->type.field_count; i++) {
            Field field = part->type.fields[i];
            gint64 at = offset + n * part->type.size + field.offset;
            if (whole->field_count == TYPE_MOST_FIELDS || at > G_MAXUINT16) return false;
            whole->fields[whole->field_count++] = (Field){field.kind, field.size, (guint16)at};
        }
    }
    return part->type.field_count > 0;
}

static TypeLayout read_layout(const char **cursor, ProbeNote note) {
    TypeLayout layout = {.align = 1, .count = 1};
    if (note.word == NOTE_ARRAY) {
        layout = read_layout(cursor, next_note(cursor));
        layout.count *= note.a;
    } else if (note.word == NOTE_POINTER) {
        read_layout(cursor, next_note(cursor));
        layout = (TypeLayout){{8, 1, {{SCALAR_POINTER, 8, 0}}}, 8, 1};
    } else if (note.word == NOTE_SCALAR) {
        layout = (TypeLayout){{(guint)note.b, note.b <= 8, {{(guint8)note.a, (guint8)note.b, 0}}},
                              (guint)MAX(note.b, 1),
                              1};
    } else if (note.word == NOTE_STRUCT) {
        guint end = 0;
        bool known = true;
        layout.type.size = (guint)note.a;
        layout.align = (guint)MAX(note.b, 1);
        for (long i = 0; i < note.c; i++) {
            TypeLayout part = read_layout(cursor, next_note(cursor));
            end = (end + part.align - 1) / part.align * part.align;
            known &= append_fields(&layout.type, &part, end);
            end += part.type.size * (guint)part.count;
        }
        // Bit-fields and packing give another size than the natural layout does.
        if (!known || (end + layout.align - 1) / layout.align * layout.align != layout.type.size)
            layout.type.field_count = 0;
    }
    return layout;
}

json_t *probe_read_params(const char **cursor) {
    json_t *params = json_array();
    ProbeNote function = next_note(cursor);
    for (long i = 0; function.word == NOTE_KERNEL && i < function.a; i++) {
        ProbeNote note = next_note(cursor);
        bool pointer = note.word == NOTE_POINTER;
        TypeLayout layout = read_layout(cursor, pointer ? next_note(cursor) : note);
        json_array_append_new(params,
                              json_pack("{s:b, s:b, s:o}", "pointer", pointer, "const",
                                        pointer && note.a, "layout", type_to_json(&layout.type)));
    }
    return params;
}

void probe_name_params(json_t *params, const char *source, const char *function_name) {
    g_autoptr(Outline) outline = outline_new(source);
    const Item *function = outline_function(outline, function_name);
    for (size_t i = 0; function && i < json_array_size(params); i++) {
        g_autofree char *name = NULL, *written = NULL;
        outline_param(outline, function, (int)i, &name, &written);
        json_object_set_new(json_array_get(params, i), "name", json_string(name));
        json_object_set_new(json_array_get(params, i), "written", json_from_bytes(written, -1));
    }
}

static void read_layouts(json_t *report, const char *key, char *const *names, const char **cursor) {
    for (char *const *name = names; *name; name++) {
        TypeLayout layout = read_layout(cursor, next_note(cursor));
        json_object_set_new(json_member(report, key, json_object), *name,
                            json_pack("{s:o, s:I}", "layout", type_to_json(&layout.type), "count",
                                      (json_int_t)layout.count));
    }
}

json_t *probe_read_report(const Build *build, const PtxSource *ptx) {
    const PtxFunction *notes = ptx_function_named(ptx, "warpwatch_types");
    const char *cursor = notes && notes->body.start ? notes->body.start : "";
    json_t *report = json_pack("{s:[]}", "kernels");
    for (char **name = build->kernels; *name; name++) {
        json_t *params = probe_read_params(&cursor);
        probe_name_params(params, build->source, *name);
        json_array_append_new(json_object_get(report, "kernels"),
                              json_pack("{s:s, s:o}", "name", *name, "params", params));
    }
    read_layouts(report, "types", build->types, &cursor);
    read_layouts(report, "constants", build->constants, &cursor);
    return report;
}

char *probe_key(const Build *build) {
    g_autoptr(Outline) outline = outline_new(build->source);
    g_autofree bool *inside = g_new0(bool, outline->tokens->len + 1);
    g_autoptr(GString) rest = g_string_new(NULL);
    for (guint i = 0; i < outline->items->len; i++) {
        const Item *item = outline_item(outline, i);
        for (int t = item->body; item->kernel && item->body >= 0 && t <= item->last; t++)
            inside[t] = true;
    }
    for (guint t = 0; t < outline->tokens->len; t++) {
        const Token *token = outline_token(outline, (int)t);
        if (!inside[t] || token->kind == TOKEN_DIRECTIVE)
            g_string_append_printf(rest, "%.*s\n", token->length, token->at);
    }
    Build outside = *build;
    outside.source = rest->str;
    g_autoptr(json_t) parts = build_to_json(&outside);
    return json_digest(parts);
}
