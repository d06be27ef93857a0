#include "ptx/statements.h"

// A .loc ends with its line, and has no semicolon.
static SimPlace read_location(Lexer *lexer, const PtxSource *source) {
    int own_line = lexer->line;
    lexer_next(lexer);
    uint64_t number = lexer_count(lexer, UINT32_MAX);
    const PtxFile *file = g_hash_table_lookup(source->files, GSIZE_TO_POINTER(number));
    SimPlace place = {file ? file->path : NULL, (int)lexer_count(lexer, INT32_MAX)};
    while (lexer->kind != PTX_TOKEN_END && lexer->line == own_line) lexer_next(lexer);
    return place;
}

static PtxStatement read_statement(Lexer *lexer, SimPlace place) {
    PtxStatement statement = {lexer->text, .place = place};
    bool is_label = false;
    while (lexer->kind != PTX_TOKEN_END && !is_label && !lexer_accept(lexer, ";")) {
        is_label = lexer_is(lexer, ":");
        statement.length = (size_t)(lexer->text + lexer->length - statement.text);
        lexer_next(lexer);
    }
    return statement;
}

GArray *ptx_statements(const PtxSource *source, const PtxFunction *function) {
    GArray *statements = g_array_new(false, false, sizeof(PtxStatement));
    if (!function->body.start) return statements;
    Lexer lexer;
    lexer_start(&lexer, function->body);
    SimPlace place = {0};
    int depth = 0;
    do {
        if (lexer_accept(&lexer, "{")) {
            depth++;
        } else if (lexer_accept(&lexer, "}")) {
            depth--;
        } else if (lexer_is(&lexer, ".loc")) {
            place = read_location(&lexer, source);
        } else if (lexer.kind == PTX_TOKEN_DIRECTIVE || lexer_is(&lexer, ";")) {
            lexer_skip_statement(&lexer);
        } else {
            PtxStatement statement = read_statement(&lexer, place);
            g_array_append_val(statements, statement);
        }
    } while (depth > 0 && lexer.kind != PTX_TOKEN_END);
    lexer_finish(&lexer, NULL);
    return statements;
}
