// How the statements of some functions nest, found without preprocessing them. Any text is
// accepted, and what cannot be made out counts as a plain statement.
#pragma once

#include "model/code/tokens.h"

typedef enum { STATEMENT_PLAIN, STATEMENT_BLOCK, STATEMENT_BRANCH, STATEMENT_LOOP } StatementKind;

typedef struct Statement {
    StatementKind kind;
    const struct Statement *parent; // NULL for a function's body.
    int first, last;                // Token indices.
    int head_first, head_last;      // Its own tokens: for a branch or a loop, those in parentheses.
    int first_line, last_line;
} Statement;

typedef struct {
    char *text;
    GArray *tokens; // Of Token, without comments.
    GPtrArray *all; // Of Statement. Each comes before those inside it.
} Statements;

// Takes the text.
Statements *statements_new(char *text);
void statements_free(Statements *statements);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Statements, statements_free)

bool statement_holds(const Statement *outer, const Statement *inner);
// Whether its function is marked __global__.
bool statement_is_in_kernel(const Statements *statements, const Statement *statement);
// The strings are the caller's to g_free. In them a space stands only between two words.
char *statement_text(const Statements *statements, const Statement *statement);
char *statement_head(const Statements *statements, const Statement *statement);
// The expression, followed by all that is ever assigned to the variables that it depends on.
char *statements_expand(const Statements *statements, const char *expression);
