// Splits C or CUDA text into tokens. Any bytes are accepted: judging them is the compiler's job.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_MARK,
    TOKEN_DIRECTIVE,
    TOKEN_COMMENT
} TokenKind;

typedef struct {
    TokenKind kind;
    const char *at; // Into the text that was split.
    int length;
} Token;

// An array of Token. A mark is one character, and a directive is its whole logical line.
GArray *tokens_split(const char *text, bool with_comments);

bool token_is(const Token *token, const char *text);
// Whether it is one of the words in a list that spaces separate.
bool token_among(const Token *token, const char *words);
// The rest are the caller's to g_free.
char *token_text(const Token *token);
// For "#define N 10", word 0 is "define" and word 1 is "N". Empty when there is none.
char *token_directive_word(const Token *token, int index);
// The header that an #include names, or NULL for any other token.
char *token_included(const Token *token, bool *quoted);
