#include "worker/program/places.h"

#include <stdlib.h>
#include <string.h>

// A file goes by its index, since a binary can outlast the sources that it was looked up with.
typedef struct {
    guint file;
    int line;
} Line;

// addr2line prints each address, then "path:line" for it and for each call that it was inlined in.
static void read_answers(Binary *binary, const Sources *sources, const char *text) {
    g_auto(GStrv) answers = g_strsplit(text, "\n", -1);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    GArray *lines = NULL;
    for (char **answer = answers; *answer; answer++) {
        char *colon = strrchr(*answer, ':');
        if (g_str_has_prefix(*answer, "0x") && !colon) {
            guint frame = (guint)strtoul(*answer, NULL, 16) + 1;
            lines = g_hash_table_lookup(binary->lines, GUINT_TO_POINTER(frame));
        }
        if (!colon || !lines) continue;
        *colon = '\0';
        void *file = NULL;
        if (!g_hash_table_lookup_extended(known, *answer, NULL, &file)) {
            file = (void *)sources_find(sources, binary->root, *answer);
            g_hash_table_insert(known, *answer, file);
        }
        int number = (int)strtol(colon + 1, NULL, 10);
        if (file && number > 0)
            g_array_append_val(lines,
                               ((Line){(guint)((SourceFile *)file - sources->files), number}));
    }
}

void places_look_up(Binary *binary, const Sources *sources, const LogStack *const *stacks,
                    guint count) {
    g_autoptr(GString) addresses = g_string_new(NULL);
    for (const LogStack *const *stack = stacks; stack < stacks + count; stack++) {
        for (guint i = 0; i < MIN((*stack)->depth, LOG_FRAMES); i++) {
            guint frame = (*stack)->frames[i];
            if (g_hash_table_contains(binary->lines, GUINT_TO_POINTER(frame))) continue;
            g_hash_table_insert(binary->lines, GUINT_TO_POINTER(frame),
                                g_array_new(false, false, sizeof(Line)));
            // A return address may already belong to the line after the call.
            g_string_append_printf(addresses, "%x\n", frame - 1);
        }
    }
    g_autofree char *tool = g_find_program_in_path("addr2line"), *text = NULL;
    const char *const argv[] = {tool, "-a", "-i", "-e", NVCC_PROGRAM, "@addresses", NULL};
    if (tool && addresses->len &&
        scratch_write(binary->scratch, "addresses", addresses->str, -1, NULL) &&
        scratch_run(binary->scratch, argv, &text))
        read_answers(binary, sources, text);
}

GArray *places_along(const Binary *binary, const Sources *sources, const LogStack *stack) {
    GArray *places = g_array_new(false, false, sizeof(Place));
    for (guint i = 0; i < MIN(stack->depth, LOG_FRAMES); i++) {
        const GArray *lines =
            g_hash_table_lookup(binary->lines, GUINT_TO_POINTER(stack->frames[i]));
        for (guint n = 0; lines && n < lines->len; n++) {
            Line line = g_array_index(lines, Line, n);
            g_array_prepend_val(places, ((Place){sources->files[line.file].name, line.line}));
        }
    }
    return places;
}
