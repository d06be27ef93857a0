#include "ptx/lexer.h"

#include <string.h>

static bool in_name(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '$';
}

static const char *past_comment(Lexer *lexer, const char *at) {
    if (at[1] == '/') return at + strcspn(at, "\n");
    for (at += 2; *at && !(at[0] == '*' && at[1] == '/'); at++) lexer->line += *at == '\n';
    return *at ? at + 2 : at;
}

static bool starts_comment(const char *at) {
    return at[0] == '/' && (at[1] == '/' || at[1] == '*');
}

static const char *past_space(Lexer *lexer, const char *at) {
    for (;;) {
        if (g_ascii_isspace(*at))
            lexer->line += *at++ == '\n';
        else if (starts_comment(at))
            at = past_comment(lexer, at);
        else
            return at;
    }
}

static const char *string_end(const char *at) {
    for (at++; *at && *at != '"' && *at != '\n'; at++)
        at += at[0] == '\\' && at[1] && at[1] != '\n';
    return at;
}

static const char *number_end(const char *at) {
    bool decimal = !(at[0] == '0' && g_ascii_isalpha(at[1]));
    for (; in_name(*at) || *at == '.'; at++)
        at += decimal && (*at | 0x20) == 'e' && (at[1] == '-' || at[1] == '+');
    return at;
}

static const char *word_end(const char *at, bool with_dots) {
    for (at++;; at++) {
        if (at[0] == ':' && at[1] == ':')
            at++;
        else if (!in_name(*at) && !(with_dots && *at == '.'))
            return at;
    }
}

void lexer_next(Lexer *lexer) {
    if (lexer->error) return;
    const char *at = past_space(lexer, lexer->next), *end = at + 1;
    lexer->kind = PTX_TOKEN_MARK;
    if (!*at) {
        lexer->kind = PTX_TOKEN_END;
        end = at;
    } else if (g_ascii_isdigit(*at)) {
        lexer->kind = PTX_TOKEN_NUMBER;
        end = number_end(at);
    } else if (in_name(*at) || *at == '%' || *at == '.') {
        lexer->kind = *at == '.' ? PTX_TOKEN_DIRECTIVE : PTX_TOKEN_WORD;
        end = word_end(at, *at != '.');
    } else if (*at == '"') {
        lexer->kind = PTX_TOKEN_STRING;
        end = string_end(at++);
    }
    lexer->text = at;
    lexer->length = (size_t)(end - at);
    lexer->next = end + (lexer->kind == PTX_TOKEN_STRING && *end == '"');
}

void lexer_start(Lexer *lexer, PtxSpan span) {
    *lexer = (Lexer){.next = span.start, .line = span.line};
    lexer_next(lexer);
}

void lexer_fail(Lexer *lexer, const char *format, ...) {
    if (lexer->error) return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    lexer->error = g_error_new(PTX_ERROR, lexer->line, "PTX line %d: %s", lexer->line, valid);
    lexer->kind = PTX_TOKEN_END;
    lexer->length = 0;
}

void lexer_unexpected(Lexer *lexer, const char *wanted) {
    if (lexer->kind == PTX_TOKEN_END)
        lexer_fail(lexer, "expected %s, but the text ends", wanted);
    else
        lexer_fail(lexer, "expected %s, not '%.*s'", wanted, (int)MIN(lexer->length, 40),
                   lexer->text);
}

bool lexer_finish(Lexer *lexer, GError **error) {
    if (!lexer->error) return true;
    g_propagate_error(error, g_steal_pointer(&lexer->error));
    return false;
}

bool lexer_is(const Lexer *lexer, const char *text) {
    return lexer->length && lexer->text[0] == text[0] && lexer->kind != PTX_TOKEN_STRING &&
           !strncmp(lexer->text, text, lexer->length) && !text[lexer->length];
}

bool lexer_accept(Lexer *lexer, const char *text) {
    if (!lexer_is(lexer, text)) return false;
    lexer_next(lexer);
    return true;
}

void lexer_expect(Lexer *lexer, const char *text) {
    if (lexer_accept(lexer, text)) return;
    g_autofree char *quoted = g_strdup_printf("'%s'", text);
    lexer_unexpected(lexer, quoted);
}

SimType lexer_type(const Lexer *lexer) {
    char name[8] = "";
    if (lexer->kind != PTX_TOKEN_DIRECTIVE || lexer->length > sizeof name) return SIM_NO_TYPE;
    memcpy(name, lexer->text + 1, lexer->length - 1);
    return sim_type_named(name);
}

static uint64_t digits(const char **at, unsigned base) {
    uint64_t value = 0;
    for (int digit; (digit = g_ascii_xdigit_value(**at)) >= 0 && (unsigned)digit < base; ++*at)
        value = value * base + (unsigned)digit;
    return value;
}

static PtxOperand unsigned_number(const char **at) {
    const char *start = *at;
    char prefix = start[0] == '0' ? g_ascii_tolower(start[1]) : '\0';
    if (prefix && strchr("xbfd", prefix)) {
        *at += 2;
        uint64_t value = digits(at, prefix == 'b' ? 2 : 16);
        if (prefix == 'x' || prefix == 'b') return (PtxOperand){PTX_INTEGER, .value = value};
        return (PtxOperand){PTX_FLOAT, prefix == 'f' ? SIM_F32 : SIM_F64, .value = value};
    }
    PtxOperand number = {PTX_INTEGER, .value = digits(at, start[0] == '0' ? 8 : 10)};
    if (**at != '.' && (**at | 0x20) != 'e') return number;
    double real = g_ascii_strtod(start, (char **)at);
    number = (PtxOperand){PTX_FLOAT, SIM_F64};
    memcpy(&number.value, &real, sizeof real);
    return number;
}

PtxOperand lexer_number(Lexer *lexer) {
    bool negative = lexer_accept(lexer, "-");
    if (lexer->kind != PTX_TOKEN_NUMBER) {
        lexer_unexpected(lexer, "a number");
        return (PtxOperand){PTX_INTEGER};
    }
    const char *at = lexer->text;
    PtxOperand number = unsigned_number(&at);
    if (at + (*at == 'U') != lexer->text + lexer->length) lexer_unexpected(lexer, "a number");
    lexer_next(lexer);
    if (negative && number.kind == PTX_INTEGER) number.value = -number.value;
    if (negative && number.kind == PTX_FLOAT)
        number.value ^= 1ull << (8 * sim_type_bytes(number.type) - 1);
    return number;
}

uint64_t lexer_count(Lexer *lexer, uint64_t most) {
    PtxOperand number = lexer_number(lexer);
    if (number.kind == PTX_INTEGER && number.value <= most) return number.value;
    lexer_fail(lexer, "expected a whole number up to %" G_GUINT64_FORMAT, most);
    return 0;
}

void lexer_skip_statement(Lexer *lexer) {
    while (lexer->kind != PTX_TOKEN_END && !lexer_is(lexer, ";")) lexer_next(lexer);
    lexer_expect(lexer, ";");
}

PtxSpan lexer_skip_braces(Lexer *lexer) {
    PtxSpan span = {lexer->text, lexer->line};
    if (!lexer_is(lexer, "{")) {
        lexer_expect(lexer, "{");
        return (PtxSpan){0};
    }
    // Most of a debug module is skipped here, so this does not stop to make tokens.
    const char *at = lexer->next;
    for (size_t depth = 1; depth;) {
        at += strcspn(at, "{}\"/\n");
        if (!*at) {
            lexer->line = span.line;
            lexer_fail(lexer, "this '{' is never closed");
            return (PtxSpan){0};
        }
        if (starts_comment(at)) {
            at = past_comment(lexer, at);
        } else if (*at == '"') {
            at = string_end(at);
            at += *at == '"';
        } else {
            lexer->line += *at == '\n';
            depth += *at == '{';
            depth -= *at++ == '}';
        }
    }
    lexer->next = at;
    lexer_next(lexer);
    return span;
}

bool ptx_constant_bits(const PtxOperand *constant, SimType type, uint64_t *bits) {
    union {
        uint64_t bits;
        double f64;
        float f32;
    } from = {constant->value}, to = {0};
    *bits = constant->value;
    if (constant->kind == PTX_INTEGER && type == SIM_PRED) *bits = constant->value ? UINT32_MAX : 0;
    if (constant->type == type) return true;
    if (type != SIM_F32 && type != SIM_F64)
        return constant->kind == PTX_INTEGER ||
               sim_type_bytes(type) == sim_type_bytes(constant->type);
    double real = constant->type == SIM_F32 ? from.f32 : from.f64;
    if (constant->kind == PTX_INTEGER) real = (double)(int64_t)constant->value;
    if (type == SIM_F32)
        to.f32 = (float)real;
    else
        to.f64 = real;
    *bits = to.bits;
    return true;
}
