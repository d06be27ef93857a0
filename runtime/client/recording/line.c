#include "client/recording/line.h"

#include <string.h>

enum { DEEPEST = 64 }; // Far beyond what a recording holds, and well within the stack.

// Each of these takes the start of something, and returns its end, or NULL if it is malformed.
// None passes a line feed or a zero byte.
static const char *skip_value(const char *at, int depth, LineIndex *index);

static const char *skip_space(const char *at) {
    while (*at == ' ' || *at == '\t' || *at == '\r') at++;
    return at;
}

static const char *skip_string(const char *at) {
    if (*at != '"') return NULL;
    for (at++; *at != '"'; at++) {
        if (*at == '\\') at++;
        if ((guchar)*at < ' ') return NULL;
    }
    return at + 1;
}

static const char *skip_scalar(const char *at) {
    static const char *const words[] = {"true", "false", "null"};
    if (*at == '-' || g_ascii_isdigit(*at)) {
        at++;
        while (g_ascii_isdigit(*at)) at++;
        return *at == ',' ? at : at + strspn(at, "0123456789+-.eE");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (strncmp(at, words[i], strlen(words[i])) == 0) return at + strlen(words[i]);
    }
    return NULL;
}

static void note_member(LineIndex *index, const char *key, Slice value) {
    const struct {
        const char *key;
        Slice *slot;
    } members[] = {{"\"build\"", &index->build},
                   {"\"report\"", &index->report},
                   {"\"plan\"", &index->plan},
                   {"\"measurement\"", &index->measurement},
                   {"\"settings\"", &index->settings}};
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        if (strncmp(key, members[i].key, strlen(members[i].key)) == 0) *members[i].slot = value;
    }
}

static const char *skip_member(const char *key, int depth, LineIndex *index) {
    const char *at = skip_string(key);
    if (!at || *skip_space(at) != ':') return NULL;
    const char *value = skip_space(skip_space(at) + 1);
    const char *end = skip_value(value, depth, NULL);
    if (end && index) note_member(index, key, (Slice){value, (gsize)(end - value)});
    return end;
}

static const char *skip_value(const char *at, int depth, LineIndex *index) {
    if (*at == '"') return skip_string(at);
    if (*at != '{' && *at != '[') return skip_scalar(at);
    if (depth == DEEPEST) return NULL;
    char close = *at == '{' ? '}' : ']';
    if (*skip_space(at + 1) == close) return skip_space(at + 1) + 1;
    do {
        at = skip_space(at + 1);
        at = close == '}' ? skip_member(at, depth + 1, index) : skip_value(at, depth + 1, NULL);
        if (!at) return NULL;
        at = skip_space(at);
    } while (*at == ',');
    return *at == close ? at + 1 : NULL;
}

bool line_index(Slice line, LineIndex *index) {
    *index = (LineIndex){0};
    const char *end = skip_value(skip_space(line.at), 0, index);
    return end && skip_space(end) >= line.at + line.length;
}
