#include "worker/compile/listing.h"

#include "ptx/statements.h"
#include "worker/compile/tools.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LINES = 20000 };

typedef struct {
    json_t *lines;
    GStrv source;
    guint source_count;
    long shown, pending;
} AssemblyListing;

static AssemblyListing listing_start(const char *source) {
    GStrv lines = g_strsplit(source, "\n", -1);
    return (AssemblyListing){
        .lines = json_array(), .source = lines, .source_count = g_strv_length(lines)};
}

static json_t *listing_finish(AssemblyListing *listing) {
    g_strfreev(listing->source);
    return listing->lines;
}

static void add_instruction(AssemblyListing *listing, const char *text, size_t length) {
    if (json_array_size(listing->lines) >= MOST_LINES) return;
    if (listing->pending != listing->shown && listing->pending > 0 &&
        listing->pending <= listing->source_count) {
        json_array_append_new(
            listing->lines,
            json_sprintf("// %s", g_strstrip(listing->source[listing->pending - 1])));
        listing->shown = listing->pending;
    }
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < length; i++) {
        bool space = g_ascii_isspace(text[i]);
        if (!space || (line->len && line->str[line->len - 1] != ' '))
            g_string_append_c(line, space ? ' ' : text[i]);
    }
    json_array_append_new(listing->lines, json_from_bytes(g_strchomp(line->str), -1));
}

static bool is_our_file(const char *text, const char *path) {
    if (path) return strstr(text, path) != NULL;
    return strstr(text, "<kernels>") || strstr(text, "kernels.cu");
}

json_t *listing_ptx(const PtxSource *ptx, const char *symbol, const char *source,
                    const char *path) {
    const PtxFunction *function = ptx_function_named(ptx, symbol);
    if (!function) return json_array();
    g_autoptr(GArray) statements = ptx_statements(ptx, function);
    AssemblyListing listing = listing_start(source);
    for (guint i = 0; i < statements->len; i++) {
        const PtxStatement *statement = &g_array_index(statements, PtxStatement, i);
        const char *file = statement->place.file;
        if (file && is_our_file(file, path)) listing.pending = statement->place.line;
        add_instruction(&listing, statement->text, statement->length);
    }
    return listing_finish(&listing);
}

json_t *listing_sass(const char *disassembly, const char *symbol, const char *source,
                     const char *path) {
    g_autofree char *label = g_strdup_printf("\n.text.%s:\n", symbol);
    const char *start = strstr(disassembly, label),
               *stop = start ? strstr(start, "\n//-----") : NULL;
    g_autofree char *section =
        start ? g_strndup(start + strlen(label),
                          stop ? (gsize)(stop - start) - strlen(label) : strlen(start))
              : g_strdup("");
    g_auto(GStrv) lines = g_strsplit(section, "\n", -1);
    AssemblyListing listing = listing_start(source);
    for (char **each = lines; *each; each++) {
        const char *line = g_strstrip(*each), *number = strstr(line, "\", line "),
                   *code = strstr(line, "*/");
        if (g_str_has_prefix(line, "//## File") && number && is_our_file(line, path)) {
            listing.pending = strtol(number + strlen("\", line "), NULL, 10);
        } else if (g_str_has_prefix(line, "/*") && code && strchr(code, ';') &&
                   !strstr(code, " NOP")) { // NOPs are padding.
            add_instruction(&listing, code + 2, strcspn(code + 2, ";"));
        } else if (g_str_has_prefix(line, ".L_") && each[1] && *each[1]) {
            add_instruction(&listing, line, strlen(line));
        }
    }
    return listing_finish(&listing);
}

char *listing_disassemble(GBytes *cubin) {
    g_autofree char *nvdisasm = tools_cuda_program("nvdisasm"), *text = NULL;
    g_autoptr(Scratch) scratch = nvdisasm ? scratch_new(NULL) : NULL;
    const char *const argv[] = {nvdisasm, "--print-code", "--print-line-info", "kernels.cubin",
                                NULL};
    bool done = scratch &&
                scratch_write(scratch, "kernels.cubin", g_bytes_get_data(cubin, NULL),
                              (gssize)g_bytes_get_size(cubin), NULL) &&
                scratch_run(scratch, argv, &text);
    return done ? g_steal_pointer(&text) : NULL;
}
