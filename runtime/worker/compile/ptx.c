#include "worker/compile/ptx.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

char *ptx_function(const char *ptx, const char *symbol) {
    g_autofree char *opening = g_strconcat(" ", symbol, "(", NULL);
    for (const char *at = strstr(ptx, opening); at && *symbol; at = strstr(at + 1, opening)) {
        const char *line = at;
        while (line > ptx && line[-1] != '\n') line--;
        bool header =
            g_strstr_len(line, at - line, ".entry") || g_strstr_len(line, at - line, ".func");
        const char *end = strpbrk(at, "{;");
        if (!header || !end || *end != '{') continue;
        for (int depth = 0; *end && (depth += (*end == '{') - (*end == '}')) > 0;) {
            end = g_str_has_prefix(end, "//") ? strchrnul(end, '\n') : end + 1;
        }
        return g_strndup(line, (gsize)(end - line + 1));
    }
    return NULL;
}

static int count_matches(const char *pattern, const char *text) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int count = 0;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        count++;
    return count;
}

// The kernel's code, with that of every function that it calls and that was not inlined.
static char *with_callees(const char *ptx, const char *symbol) {
    g_autoptr(GRegex) call =
        g_regex_new("\\bcall(?:\\.uni)?\\s+(?:\\([^)]*\\),\\s*)?([\\w$]+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GPtrArray) symbols = g_ptr_array_new_with_free_func(g_free);
    GString *code = g_string_new(NULL);
    g_ptr_array_add(symbols, g_strdup(symbol));
    for (guint i = 0; i < symbols->len; i++) {
        g_autofree char *function = ptx_function(ptx, g_ptr_array_index(symbols, i));
        g_autoptr(GMatchInfo) match = NULL;
        if (!function) continue;
        g_string_append(code, function);
        for (g_regex_match(call, function, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_autofree char *callee = g_match_info_fetch(match, 1);
            if (!g_ptr_array_find_with_equal_func(symbols, callee, g_str_equal, NULL)) {
                g_ptr_array_add(symbols, g_steal_pointer(&callee));
            }
        }
    }
    return g_string_free(code, false);
}

static int number_before(const char *text, const char *words) {
    const char *at = strstr(text, words);
    if (!at) return 0;
    while (at > text && g_ascii_isdigit(at[-1])) at--;
    return (int)strtol(at, NULL, 10);
}

static int launch_bound(const char *code) {
    const char *at = strstr(code, ".maxntid");
    return at ? (int)strtol(at + strlen(".maxntid"), NULL, 10) : 0;
}

// sinf and cosf reduce a huge argument with one product by pi / 2^65, which is no slip of the
// user's.
static int count_doubles(const char *code) {
    return count_matches(
        "\\b(add|sub|mul|fma|mad|div|sqrt|rcp)(\\.\\w+)*\\.f64\\b(?!.*0d3BF921FB54442D19)", code);
}

// A call through a pointer, or of free(), counts as an effect, since its code is not to be seen.
void ptx_describe(json_t *kernel, const char *ptx, const char *log) {
    const char *symbol = json_text_or(kernel, "symbol", "");
    g_autofree char *code = with_callees(ptx, symbol),
                    *heading = g_strdup_printf("Function properties for %s\n", symbol);
    const char *from = strstr(log, heading), *used = from ? strstr(from, "Used ") : NULL;
    g_autofree char *usage =
        used ? g_strndup(from, (gsize)(strchrnul(used, '\n') - from)) : g_strdup("");
    json_object_update_new(
        kernel,
        json_pack("{s:i, s:i, s:i, s:i, s:i, s:i, s:b, s:b, s:b}", "registers",
                  number_before(usage, " registers"), "shared", number_before(usage, " bytes smem"),
                  "stack", number_before(usage, " bytes stack frame"), "spills",
                  number_before(usage, " bytes spill stores"), "most_threads", launch_bound(code),
                  "doubles", count_doubles(code), "cooperates",
                  count_matches("\\b(bar|barrier|shfl|vote|match|redux|activemask)\\.", code) > 0,
                  "effects",
                  count_matches("\\b((st|atom|red)\\.(?!(\\w+\\.)*(shared|local|param))|(sust|cp|"
                                "wmma\\.store)\\.|trap\\b|"
                                "vprintf|__assertfail|callprototype|free,)",
                                code) > 0,
                  "prints", strstr(code, "vprintf") != NULL));
}

// The compiler's own are strings and tables, which nothing writes.
static bool is_compilers_own(const char *symbol) {
    static const char *const prefixes[] = {"$", "__unnamed", "__cudart", "__nv_", "warpwatch_"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(symbol, prefixes[i])) return true;
    }
    return false;
}

json_t *ptx_variables(const char *ptx) {
    g_autoptr(GRegex) declaration =
        g_regex_new("^(?:\\.(?:visible|weak|common) )?\\.global [^=;\\n]*?\\.[bsuf]\\d+ ([\\w$]+)",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    json_t *symbols = json_array();
    for (g_regex_match(declaration, ptx, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *symbol = g_match_info_fetch(match, 1);
        int end = 0;
        g_match_info_fetch_pos(match, 1, NULL, &end);
        // NVRTC makes a variable of every file-scope constant, whose value the code holds itself.
        if (!is_compilers_own(symbol) && text_has_word(ptx + end, symbol))
            json_array_append_new(symbols, json_string(symbol));
    }
    return symbols;
}
