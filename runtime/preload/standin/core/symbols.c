#include "preload/standin/core/symbols.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

// From the C++ library, whose header C cannot read.
char *__cxa_demangle(const char *symbol, char *buffer, size_t *bytes, int *status);

char *symbol_source_name(const char *symbol) {
    // An extern "C" name such as "f" would be read as a type.
    g_autofree char *whole =
        g_str_has_prefix(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    if (!whole) return g_strdup(symbol);
    GString *name = g_string_new(whole + (g_str_has_prefix(whole, "void ") ? strlen("void ") : 0));
    g_string_replace(name, "(anonymous namespace)::", "", 0);
    size_t end = name->len;
    for (int depth = 0; end > 0 && (depth > 0 || end == name->len); end--)
        depth += (name->str[end - 1] == ')') - (name->str[end - 1] == '(');
    return g_string_free(g_string_truncate(name, end), false);
}

bool symbol_is_toolkits(const char *symbol) {
    return g_str_has_prefix(symbol, "_ZN3cub") || g_str_has_prefix(symbol, "_ZN6thrust");
}

// The name of an anonymous namespace holds a hash that differs from one build to the next.
static char *without_hashes(const char *symbol) {
    GString *plain = g_string_new(NULL);
    while (*symbol) {
        char *name = NULL;
        size_t length = g_ascii_isdigit(*symbol) ? strtoul(symbol, &name, 10) : 0;
        const char *next = length ? name + MIN(length, strlen(name)) : symbol + 1;
        if (!length || !g_str_has_prefix(name, "_GLOBAL__N_"))
            g_string_append_len(plain, symbol, next - symbol);
        symbol = next;
    }
    return g_string_free(plain, false);
}

bool symbol_equal(const char *one, const char *other) {
    g_autofree char *plain_one = without_hashes(one), *plain_other = without_hashes(other);
    return g_str_equal(plain_one, plain_other);
}
