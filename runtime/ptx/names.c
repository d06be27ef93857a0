// The user's own names for places and variables.
#include "ptx/source.h"

#include <stdlib.h>
#include <string.h>

uint32_t ptx_place(PtxSource *source, uint64_t file, int line) {
    const PtxFile *known = g_hash_table_lookup(source->files, GSIZE_TO_POINTER(file));
    if (!known || !known->is_users || !line) return 0;
    void *key = GSIZE_TO_POINTER(file << 32 | (unsigned)line);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(source->place_numbers, key));
    if (number) return number;
    SimPlace place = {known->path, line};
    number = source->places->len;
    g_array_append_val(source->places, place);
    g_hash_table_insert(source->place_numbers, key, GUINT_TO_POINTER(number));
    return number;
}

SimPlace ptx_function_place(PtxSource *source, const PtxFunction *function) {
    Lexer lexer;
    lexer_start(&lexer, function->body);
    while (lexer.kind != PTX_TOKEN_END && !lexer_is(&lexer, "}") && !lexer_is(&lexer, ".loc"))
        lexer_next(&lexer);
    lexer_expect(&lexer, ".loc");
    uint64_t file = lexer_count(&lexer, UINT32_MAX);
    int line = (int)lexer_count(&lexer, INT32_MAX);
    uint32_t place = lexer_finish(&lexer, NULL) ? ptx_place(source, file, line) : 0;
    return g_array_index(source->places, SimPlace, place);
}

// A variable's mangled name ends with its length and its own name. Then come an E if it is in a
// namespace, or _N if its function has several of that name. The enclosing function's signature
// can hold digits anywhere, so this looks from the end.
const char *ptx_plain_name(Arena *arena, const char *name) {
    if (!g_str_has_prefix(name, "_Z")) return name;
    const char *best = name;
    for (const char *at = name + strlen(name) - 1; at > name + 1; at--) {
        if (!g_ascii_isdigit(*at) || *at == '0') continue;
        char *start;
        size_t length = strtoul(at, &start, 10);
        if (length > strlen(start)) continue;
        const char *rest = start + length;
        bool numbered = rest[0] == '_' && !rest[strspn(rest, "_0123456789")];
        if (*rest && !numbered && strcmp(rest, "E") != 0) continue;
        best = arena_text(arena, start, length);
        if (at[-1] == 'E') break;
    }
    return best;
}
