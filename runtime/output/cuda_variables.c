#include "output/cuda_variables.h"

#include <stdlib.h>
#include <string.h>

// A symbol as the source names it, with its namespaces. NULL for one that main() cannot name, such
// as a function's own or a template's.
static char *name_of(const char *symbol) {
    if (!g_str_has_prefix(symbol, "_Z")) return g_strdup(symbol);
    g_autoptr(GString) name = g_string_new(NULL);
    const char *at = symbol + strlen("_Z");
    for (at += strspn(at, "NL"); g_ascii_isdigit(*at); at += strspn(at, "L")) {
        char *word = NULL;
        size_t length = strtoul(at, &word, 10);
        if (length > strlen(word)) return NULL;
        // The compiler puts what is static into a namespace of its own.
        if (!g_str_has_prefix(word, "_INTERNAL") && !g_str_has_prefix(word, "_GLOBAL__N"))
            g_string_append_printf(name, "::%.*s", (int)length, word);
        at = word + length;
    }
    return name->len && (!*at || g_str_equal(at, "E")) ? g_strdup(name->str + strlen("::")) : NULL;
}

// NVRTC also makes variables of constants and of its headers' tables, which nvcc does not.
static bool is_users_variable(const Outline *outline, const char *name) {
    const char *last = strrchr(name, ':');
    for (guint i = 0; i < outline->items->len; i++) {
        const Item *item = outline_item(outline, i);
        if (item->kind != ITEM_VARIABLE || !item->device) continue;
        if (g_ptr_array_find_with_equal_func(item->names, last ? last + 1 : name, g_str_equal,
                                             NULL))
            return true;
    }
    return false;
}

char **variables_to_restore(const Writer *writer) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    // A cold program runs once.
    for (const char *const *symbol = writer->run->report->variables; *symbol && !writer->plan->cold;
         symbol++) {
        g_autofree char *name = name_of(*symbol);
        if (name && is_users_variable(writer->run->origin->kernel_outline, name))
            g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}
