#include "source/statements.h"

// Deeper nests are taken as plain statements, so that no text can use up the stack.
enum { DEEPEST = 64 };

typedef struct {
    Statements *statements;
    int *lines; // By token.
    int at, count;
} StatementReader;

static const Token *token_at(const Statements *statements, int index) {
    static const Token none = {TOKEN_MARK, "", 0};
    if (index < 0 || index >= (int)statements->tokens->len) return &none;
    return &g_array_index(statements->tokens, Token, index);
}

static int nesting_of(const Token *token) {
    if (token->kind != TOKEN_MARK) return 0;
    return token_among(token, "( [ {") - token_among(token, ") ] }");
}

// The first of `marks` from here on that is outside any brackets, or the bracket that closes.
static int find_end(const Statements *statements, int index, const char *marks) {
    for (int depth = 0; index < (int)statements->tokens->len; index++) {
        const Token *token = token_at(statements, index);
        depth += nesting_of(token);
        if (depth < 0 || (depth == 0 && token->kind == TOKEN_MARK && token_among(token, marks)))
            break;
    }
    return index;
}

static bool comes_next(const StatementReader *reader, const char *text) {
    return token_is(token_at(reader->statements, reader->at), text);
}

static bool take(StatementReader *reader, const char *text) {
    if (!comes_next(reader, text)) return false;
    reader->at++;
    return true;
}

static void read_head(StatementReader *reader, Statement *statement) {
    take(reader, "constexpr");
    if (!take(reader, "(")) return;
    statement->head_first = reader->at;
    reader->at = find_end(reader->statements, reader->at, "");
    statement->head_last = reader->at - 1;
    take(reader, ")");
}

static void read_plain(StatementReader *reader, Statement *statement) {
    reader->at = find_end(reader->statements, reader->at, ";");
    if (!take(reader, ";") && reader->at == statement->first) reader->at++;
    statement->head_last = reader->at - 1;
}

static void read_statement(StatementReader *reader, const Statement *parent, int depth) {
    while (token_at(reader->statements, reader->at)->kind == TOKEN_DIRECTIVE) reader->at++;
    if (reader->at >= reader->count || comes_next(reader, "}")) return;
    Statement *statement = g_new(Statement, 1);
    *statement = (Statement){STATEMENT_PLAIN, parent, reader->at, .head_first = reader->at,
                             .head_last = reader->at - 1};
    g_ptr_array_add(reader->statements->all, statement);
    bool may_nest = depth < DEEPEST;
    if (may_nest && take(reader, "{")) {
        statement->kind = STATEMENT_BLOCK;
        while (reader->at < reader->count && !take(reader, "}"))
            read_statement(reader, statement, depth + 1);
    } else if (may_nest && (take(reader, "if") || take(reader, "switch"))) {
        statement->kind = STATEMENT_BRANCH;
        read_head(reader, statement);
        read_statement(reader, statement, depth + 1);
        if (take(reader, "else")) read_statement(reader, statement, depth + 1);
    } else if (may_nest && (take(reader, "for") || take(reader, "while"))) {
        statement->kind = STATEMENT_LOOP;
        read_head(reader, statement);
        read_statement(reader, statement, depth + 1);
    } else if (may_nest && take(reader, "do")) {
        statement->kind = STATEMENT_LOOP;
        read_statement(reader, statement, depth + 1);
        take(reader, "while");
        read_head(reader, statement);
        take(reader, ";");
    } else {
        read_plain(reader, statement);
    }
    statement->last = reader->at - 1;
    statement->first_line = reader->lines[statement->first];
    statement->last_line = reader->lines[statement->last];
}

Statements *statements_new(char *text) {
    Statements *statements = g_new(Statements, 1);
    *statements =
        (Statements){text, tokens_split(text, false), g_ptr_array_new_with_free_func(g_free)};
    int count = (int)statements->tokens->len, line = 1;
    g_autofree int *lines = g_new0(int, (gsize)count + 1);
    for (int i = 0; i < count; i++) {
        for (; text < token_at(statements, i)->at; text++) line += *text == '\n';
        lines[i] = line;
    }
    for (StatementReader reader = {statements, lines, 0, count}; reader.at < count;) {
        if (comes_next(&reader, "{"))
            read_statement(&reader, NULL, 0);
        else
            reader.at++;
    }
    return statements;
}

void statements_free(Statements *statements) {
    g_ptr_array_unref(statements->all);
    g_array_unref(statements->tokens);
    g_free(statements->text);
    g_free(statements);
}

bool statement_holds(const Statement *outer, const Statement *inner) {
    return outer->first <= inner->first && inner->last <= outer->last;
}

bool statement_is_in_kernel(const Statements *statements, const Statement *statement) {
    while (statement->parent) statement = statement->parent;
    for (int i = statement->first; i >= 0 && !token_among(token_at(statements, i), "; }"); i--)
        if (token_is(token_at(statements, i), "__global__")) return true;
    return false;
}

static char *text_of(const Statements *statements, int first, int last) {
    GString *text = g_string_new(NULL);
    for (int i = first; i <= last; i++) {
        const Token *token = token_at(statements, i);
        bool follows_word = i > first && token_at(statements, i - 1)->kind != TOKEN_MARK;
        if (follows_word && token->kind != TOKEN_MARK) g_string_append_c(text, ' ');
        g_string_append_len(text, token->at, token->length);
    }
    return g_string_free(text, false);
}

char *statement_text(const Statements *statements, const Statement *statement) {
    return text_of(statements, statement->first, statement->last);
}

char *statement_head(const Statements *statements, const Statement *statement) {
    return text_of(statements, statement->head_first, statement->head_last);
}

// Where the value starts, if the word at `index` is a variable that is being assigned; or else 0.
static int find_assigned(const Statements *statements, int index) {
    if (token_is(token_at(statements, index - 1), ".")) return 0;
    int sign = index + 1;
    if (token_among(token_at(statements, sign), "+ - * / % & | ^")) sign++;
    bool assigns =
        token_is(token_at(statements, sign), "=") && !token_is(token_at(statements, sign + 1), "=");
    return assigns ? sign + 1 : 0;
}

static void add_values(const Statements *statements, const char *variable, GPtrArray *texts) {
    for (int i = 0; i < (int)statements->tokens->len; i++) {
        int start = token_is(token_at(statements, i), variable) ? find_assigned(statements, i) : 0;
        if (start)
            g_ptr_array_add(texts,
                            text_of(statements, start, find_end(statements, start, "; ,") - 1));
    }
}

char *statements_expand(const Statements *statements, const char *expression) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_add(texts, g_strdup(expression));
    for (guint i = 0; i < texts->len; i++) {
        g_autoptr(GArray) tokens = tokens_split(texts->pdata[i], false);
        for (guint k = 0; k < tokens->len; k++) {
            const Token *token = &g_array_index(tokens, Token, k);
            if (token->kind != TOKEN_WORD || (k > 0 && token_is(token - 1, "."))) continue;
            g_autofree char *variable = token_text(token);
            if (g_hash_table_add(seen, g_strdup(variable))) add_values(statements, variable, texts);
        }
    }
    g_ptr_array_add(texts, NULL);
    return g_strjoinv(";", (char **)texts->pdata);
}
