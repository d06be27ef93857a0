// PTX's tokens. The first error is kept, and every token after it is PTX_TOKEN_END, so that a
// parser need check only in its loops and at its end.
#pragma once

#include "ptx/ptx.h"

#define PTX_ERROR g_quark_from_static_string("warpwatch-ptx")

typedef enum {
    PTX_TOKEN_END,
    PTX_TOKEN_WORD,      // ld.global.f32, %tid.x, $L__BB0_1
    PTX_TOKEN_DIRECTIVE, // .reg
    PTX_TOKEN_NUMBER,
    PTX_TOKEN_STRING, // Without its quotes.
    PTX_TOKEN_MARK,   // One character.
} PtxTokenKind;

// A stretch of the text that is read later, or never.
typedef struct {
    const char *start;
    int line;
} PtxSpan;

typedef struct {
    PtxTokenKind kind;
    const char *text; // Of the current token.
    size_t length;
    int line;
    const char *next;
    GError *error;
} Lexer;

// The text ends with a NUL.
void lexer_start(Lexer *lexer, PtxSpan span);
void lexer_next(Lexer *lexer);
void lexer_fail(Lexer *lexer, const char *format, ...) G_GNUC_PRINTF(2, 3);
void lexer_unexpected(Lexer *lexer, const char *wanted);
// Hands over the error, and says whether there was none.
bool lexer_finish(Lexer *lexer, GError **error);

bool lexer_is(const Lexer *lexer, const char *text);
bool lexer_accept(Lexer *lexer, const char *text);
void lexer_expect(Lexer *lexer, const char *text);
// The current directive as a type, or SIM_NO_TYPE.
SimType lexer_type(const Lexer *lexer);
// A signed integer or float, as a PTX_INTEGER or PTX_FLOAT.
PtxOperand lexer_number(Lexer *lexer);
// An integer from 0 to `most`.
uint64_t lexer_count(Lexer *lexer, uint64_t most);
void lexer_skip_statement(Lexer *lexer);
// From a {, past its }. The span starts at the {.
PtxSpan lexer_skip_braces(Lexer *lexer);

// A constant's bits as `type`. False if it cannot be one.
bool ptx_constant_bits(const PtxOperand *constant, SimType type, uint64_t *bits);
