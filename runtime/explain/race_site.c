#include "explain/race_site.h"

#include <string.h>

// A damaged recording may number its lines as it likes.
enum { LAST_LINE = 1 << 20 };

bool code_matches(const char *code, const char *pattern) {
    return g_regex_match_simple(pattern, code, G_REGEX_RAW, 0);
}

char *code_capture(const char *code, const char *pattern) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!regex || !g_regex_match(regex, code, 0, &match)) return NULL;
    return g_match_info_fetch(match, 1);
}

// The kernel's lines of one file, each at its own number.
static char *text_of_file(const InspectedKernel *kernel, const char *file) {
    GString *text = g_string_new(NULL);
    int next = 1;
    for (int i = 0; i < kernel->line_count; i++) {
        const KernelLine *line = &kernel->lines[i];
        int number = line->place.line;
        if (number < next || number > LAST_LINE || !g_str_equal(line->place.file, file)) continue;
        for (; next < number; next++) g_string_append_c(text, '\n');
        g_string_append_printf(text, "%s\n", line->text);
        next++;
    }
    return g_string_free(text, false);
}

const Statement *race_site_find(const RaceSite *site, int line, const char *pattern) {
    const Statement *other = NULL;
    for (guint i = 0; i < site->statements->all->len; i++) {
        const Statement *statement = site->statements->all->pdata[i];
        bool there = statement->first_line <= line && line <= statement->last_line;
        bool encloses = statement->kind != STATEMENT_PLAIN && statement->first_line < line;
        if (!there || encloses || statement->kind == STATEMENT_BLOCK) continue;
        g_autofree char *head = statement_head(site->statements, statement);
        if (code_matches(head, pattern)) return statement;
        if (!other || !strstr(head, "__sync")) other = statement;
    }
    return other;
}

// A line may hold both a test and the store that it guards.
static const Statement *find_access(const RaceSite *site, const Party *party) {
    g_autofree char *name = g_regex_escape_string(site->hazard->array.name, -1);
    const char *use = "";
    if (party->kind == ACCESS_STORE) use = "(\\[.*\\])?[.\\w]*\\)?([-+*/|&^]?=(?!=)|\\+\\+|--)";
    g_autofree char *pattern = g_strdup_printf("\\b%s\\b%s", name, use);
    return race_site_find(site, party->place.line, pattern);
}

RaceSite race_site_of(const InspectedKernel *kernel, const Hazard *hazard) {
    const Party *first = &hazard->first, *second = &hazard->second;
    RaceSite site = {kernel, hazard, statements_new(text_of_file(kernel, first->place.file))};
    if (!hazard->has_second || !g_str_equal(first->place.file, second->place.file)) return site;
    const Statement *one = find_access(&site, first), *other = find_access(&site, second);
    if (!one || !other) return site;
    bool in_order = one->first <= other->first;
    site.upper = in_order ? one : other;
    site.lower = in_order ? other : one;
    site.upper_party = in_order ? first : second;
    site.lower_party = in_order ? second : first;
    return site;
}

void race_site_clear(RaceSite *site) {
    statements_free(site->statements);
}

const Statement *race_site_divergence(const RaceSite *site, const Statement *statement) {
    const Statement *outermost = NULL;
    for (; statement; statement = statement->parent) {
        if (statement->kind != STATEMENT_BRANCH && statement->kind != STATEMENT_LOOP) continue;
        g_autofree char *test = statement_head(site->statements, statement);
        g_autofree char *inputs = statements_expand(site->statements, test);
        if (code_matches(inputs, "\\b(threadIdx|thread_rank|thread_index)\\b"))
            outermost = statement;
    }
    return outermost;
}

bool race_is_across_blocks(const Hazard *hazard) {
    return memcmp(&hazard->first.block, &hazard->second.block, sizeof(Index3)) != 0;
}
