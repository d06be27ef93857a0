// The top-level declarations of a C or CUDA source, found without preprocessing or parsing it.
#pragma once

#include "model/code/tokens.h"

typedef enum {
    ITEM_FUNCTION,
    ITEM_TYPE,
    ITEM_CONSTANT,
    ITEM_VARIABLE,
    ITEM_MACRO,
    ITEM_USING
} ItemKind;

typedef struct {
    ItemKind kind;
    int first, last;  // Token indices.
    int params, body; // The opening parenthesis and brace, or -1.
    char *name;       // A function's, with its namespaces; otherwise NULL.
    GPtrArray *names; // Every name that it declares.
    bool device;      // Marked for the GPU, directly or by a macro.
    bool host;        // Marked __host__.
    bool kernel, is_template, is_static;
    bool anywhere; // A constexpr or defaulted function, which needs no mark.
    bool by_macro; // A macro gives its name, or all of it.
    bool member;   // Stands inside the type that precedes it.
} Item;

typedef struct {
    const char *text; // Borrowed.
    GArray *tokens;   // Of Token, without comments.
    GArray *items;    // Of Item.
    // With either, only the compiler knows which kernels there are.
    bool has_macro_kernels, has_conditions;
} Outline;

Outline *outline_new(const char *text);
void outline_free(Outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_free)

// An empty mark for any index out of range.
const Token *outline_token(const Outline *outline, int index);
const Item *outline_item(const Outline *outline, guint index);
// The definition of a function, given with or without template arguments; or NULL.
const Item *outline_function(const Outline *outline, const char *name);
bool outline_declares(const Outline *outline, const char *name);
// The names of the kernels, or of the other functions. Free with g_strfreev.
char **outline_names(const Outline *outline, bool kernels);
// A parameter's name and the type written before it. Both are the caller's to g_free, and empty
// when absent.
void outline_param(const Outline *outline, const Item *function, int position, char **name,
                   char **written);
// The tokens from `first` up to `end`, with one space for whatever blanks and comments stand
// between two.
char *outline_text(const Outline *outline, int first, int end);
