#include "model/code/outline.h"

#include "base/text.h"

#include <string.h>

#define DEVICE_WORDS "__global__ __device__ __constant__ __shared__ __managed__"
#define ATTRIBUTE_WORDS                                                                            \
    "__align__ alignas __attribute__ __launch_bounds__ __cluster_dims__ __maxnreg__ __declspec "   \
    "decltype noexcept"
#define TYPE_WORDS                                                                                 \
    "void bool char short int long float double signed unsigned const volatile __restrict__ "      \
    "size_t"

enum { MOST_NESTING = 64 };

typedef struct {
    Outline *outline;
    GHashTable *macros; // Name to the Token of its definition.
} Scanner;

const Token *outline_token(const Outline *outline, int index) {
    static const Token none = {TOKEN_MARK, "", 0};
    return index >= 0 && (guint)index < outline->tokens->len
               ? &g_array_index(outline->tokens, Token, index)
               : &none;
}

const Item *outline_item(const Outline *outline, guint index) {
    return &g_array_index(outline->items, Item, index);
}

static bool is_at(const Outline *outline, int index, const char *words) {
    return token_among(outline_token(outline, index), words);
}

// The bracket that closes the one at `open`. Each branch of an #if starts from the same depth.
static int closing(const Outline *outline, int open, int end) {
    int depth = 0, branch_depths[MOST_NESTING] = {0}, branches = 0;
    for (int i = open; i < end; i++) {
        const Token *token = outline_token(outline, i);
        if (token->kind == TOKEN_DIRECTIVE) {
            g_autofree char *word = token_directive_word(token, 0);
            if (g_str_has_prefix(word, "if") && branches < MOST_NESTING)
                branch_depths[branches++] = depth;
            if (g_str_has_prefix(word, "el"))
                depth = branches ? branch_depths[branches - 1] : depth - 1;
            if (g_str_equal(word, "endif") && branches) branches--;
        } else if (token->kind == TOKEN_MARK && *token->at == *outline_token(outline, open)->at) {
            depth++;
        } else if (token->kind == TOKEN_MARK) {
            char opener = *outline_token(outline, open)->at;
            if (*token->at == (opener == '(' ? ')' : opener + 2) && --depth <= 0)
                return i; // [] {} <> differ by 2.
        }
    }
    return end - 1;
}

static const Token *macro_named(const Scanner *scanner, const Token *token) {
    if (token->kind != TOKEN_WORD) return NULL;
    g_autofree char *name = token_text(token);
    return g_hash_table_lookup(scanner->macros, name);
}

// The tokens from `first` to `last`, followed by the definition of each macro that they lead to.
static GArray *with_definitions(const Scanner *scanner, int first, int last) {
    GArray *tokens = g_array_new(false, false, sizeof(Token));
    g_autoptr(GPtrArray) taken = g_ptr_array_new();
    for (int i = first; i <= last; i++)
        g_array_append_vals(tokens, outline_token(scanner->outline, i), 1);
    for (guint i = 0; i < tokens->len; i++) {
        const Token *macro = macro_named(scanner, &g_array_index(tokens, Token, i));
        if (!macro || taken->len == MOST_NESTING || g_ptr_array_find(taken, macro, NULL)) continue;
        g_ptr_array_add(taken, (gpointer)macro);
        g_autofree char *text = g_strndup(macro->at + 1, (gsize)macro->length - 1);
        g_autoptr(GArray) inner = tokens_split(text, false);
        for (guint n = 0; n < inner->len; n++) {
            Token token = g_array_index(inner, Token, n);
            token.at = macro->at + 1 + (token.at - text);
            g_array_append_val(tokens, token);
        }
    }
    return tokens;
}

// Returns whether they hold a body in braces.
static bool note_marks(const Scanner *scanner, int first, int last, Item *item) {
    g_autoptr(GArray) words = with_definitions(scanner, first, last);
    bool has_body = false;
    for (guint i = 0; i < words->len; i++) {
        const Token *word = &g_array_index(words, Token, i);
        item->device |= token_among(word, DEVICE_WORDS);
        item->host |= token_is(word, "__host__");
        item->kernel |= token_is(word, "__global__");
        item->is_static |= token_is(word, "static");
        item->anywhere |= token_among(word, "constexpr default delete");
        has_body |= token_is(word, "{");
    }
    return has_body;
}

static bool takes_arguments(const Token *macro) {
    if (!macro) return false;
    g_autofree char *name = token_directive_word(macro, 1);
    const char *at = strstr(macro->at, "define") + strlen("define");
    return at[strspn(at, " \t") + strlen(name)] == '(';
}

static void add_enumerators(const Outline *outline, Item *item, int open, int close) {
    for (int i = open + 1; i < close; i++) {
        const Token *token = outline_token(outline, i);
        if (token->kind == TOKEN_WORD && is_at(outline, i + 1, ", = }"))
            g_ptr_array_add(item->names, token_text(token));
    }
}

// What is known part-way through a declaration.
typedef struct {
    bool typed, enumerates, constant, assigning, is_operator;
} PartialDeclaration;

static void read_word(const Scanner *scanner, Item *item, PartialDeclaration *reading, int index) {
    const Outline *outline = scanner->outline;
    const Token *token = outline_token(outline, index);
    if (!token_is(token, "delete") || !is_at(outline, index - 1, "operator"))
        note_marks(scanner, index, index, item);
    if (reading->assigning || item->params >= 0) return;
    reading->typed |= token_among(token, "typedef using namespace static_assert");
    reading->enumerates |= token_is(token, "enum");
    reading->constant |= token_among(token, "const constexpr");
    reading->is_operator |= token_is(token, "operator");
    bool follows_tag = is_at(outline, index - 1, "struct class union enum");
    bool qualifies = is_at(outline, index + 1, ":") && is_at(outline, index + 2, ":");
    bool declared = is_at(outline, index + 1, "; , = [ { :") && !qualifies;
    if (follows_tag && is_at(outline, index + 1, "; { : <")) reading->typed = declared = true;
    if (declared) g_ptr_array_add(item->names, token_text(token));
}

static void read_parentheses(const Scanner *scanner, Item *item, const PartialDeclaration *reading,
                             int open, int close) {
    const Outline *outline = scanner->outline;
    if (reading->assigning || item->params >= 0 || is_at(outline, open - 1, ATTRIBUTE_WORDS))
        return;
    if (is_at(outline, open + 1, "*")) { // A pointer to a function or an array.
        g_ptr_array_add(item->names, token_text(outline_token(outline, open + 2)));
        return;
    }
    int name = open - 1;
    if (is_at(outline, name, ">") && !reading->is_operator) { // An explicit specialisation.
        while (name > item->first && !is_at(outline, name + 1, "<")) name--;
    }
    const Token *token = outline_token(outline, name);
    if (macro_named(scanner, token) && outline_token(outline, close + 1)->kind == TOKEN_WORD)
        return;
    item->by_macro = takes_arguments(macro_named(scanner, token));
    g_ptr_array_add(item->names, token_text(token));
    bool constructs = outline_token(outline, open + 1)->kind == TOKEN_NUMBER || reading->typed;
    if (!constructs) item->params = open;
}

// A macro called on a line of its own is a whole declaration, with or without a semicolon.
static bool is_lone_macro(const Scanner *scanner, const Item *item, int open, int close) {
    const Outline *outline = scanner->outline;
    const Token *last = outline_token(outline, close), *next = outline_token(outline, close + 1);
    return open == item->first + 1 && macro_named(scanner, outline_token(outline, item->first)) &&
           next->kind == TOKEN_WORD && memchr(last->at, '\n', (size_t)(next->at - last->at));
}

static ItemKind kind_of(const Outline *outline, const Item *item,
                        const PartialDeclaration *reading) {
    if (item->params >= 0) return ITEM_FUNCTION;
    if (is_at(outline, item->first + 1, "namespace")) return ITEM_USING;
    if (reading->typed) return ITEM_TYPE;
    return reading->constant ? ITEM_CONSTANT : ITEM_VARIABLE;
}

// Whether the word at `index` is a macro that makes whole kernels. The item then ends with its
// call.
static bool read_kernel_macro(const Scanner *scanner, Item *item, int index, int end) {
    const Outline *outline = scanner->outline;
    const Token *macro = macro_named(scanner, outline_token(outline, index));
    if (!macro || item->params >= 0) return false;
    bool is_called = takes_arguments(macro) && is_at(outline, index + 1, "(");
    int last = is_called ? closing(outline, index + 1, end) : index;
    Item made = *item;
    if (!note_marks(scanner, index, last, &made) || !made.kernel) return false;
    if (is_at(outline, last + 1, "{ (")) return false;
    *item = made;
    item->kind = ITEM_VARIABLE;
    item->last = last;
    item->by_macro = true;
    return true;
}

static Item read_item(const Scanner *scanner, int first, int end) {
    const Outline *outline = scanner->outline;
    Item item = {
        .first = first, .params = -1, .body = -1, .names = g_ptr_array_new_with_free_func(g_free)};
    PartialDeclaration reading = {0};
    int i = first;
    for (; i < end && !is_at(outline, i, ";"); i++) {
        const Token *token = outline_token(outline, i);
        int open = i;
        if (token_is(token, "template") && is_at(outline, i + 1, "<")) {
            item.is_template = true;
            i = closing(outline, i + 1, end);
        } else if (token->kind == TOKEN_WORD) {
            if (read_kernel_macro(scanner, &item, i, end)) return item;
            read_word(scanner, &item, &reading, i);
        } else if (token_among(token, "= ,") && !reading.is_operator) {
            reading.assigning = token_is(token, "=");
        } else if (token_among(token, "( [")) {
            i = closing(outline, open, end);
            if (is_lone_macro(scanner, &item, open, i)) break;
            if (token_is(token, "(")) read_parentheses(scanner, &item, &reading, open, i);
        } else if (token_is(token, "{")) {
            i = closing(outline, open, end);
            if (!reading.assigning) item.body = open;
            if (reading.enumerates) add_enumerators(outline, &item, open, i);
            if (item.params >= 0 && !is_at(outline, i + 1, ", {")) break;
            for (int tag = first; item.params < 0 && tag < open; tag++) {
                reading.typed |=
                    !reading.assigning && is_at(outline, tag, "struct class union enum");
            }
        }
    }
    item.last = MIN(i, end - 1);
    item.kind = kind_of(outline, &item, &reading);
    return item;
}

static void scan_range(Scanner *scanner, int first, int end, const char *scope, bool members,
                       int nesting);

// Scans the inside of a namespace or of extern "C" { }, and returns its last token; -1 if none
// starts here.
static int scan_block(Scanner *scanner, int first, int end, const char *scope, int nesting) {
    const Outline *outline = scanner->outline;
    int open = first + 1;
    g_autoptr(GString) inner = g_string_new(scope);
    if (is_at(outline, first, "namespace")) {
        for (; outline_token(outline, open)->kind == TOKEN_WORD || is_at(outline, open, ":");
             open++) {
            g_string_append_len(inner, outline_token(outline, open)->at,
                                outline_token(outline, open)->length);
        }
        if (open > first + 1) g_string_append(inner, "::");
    } else if (!is_at(outline, first, "extern") ||
               outline_token(outline, open++)->kind != TOKEN_STRING) {
        return -1;
    }
    if (open >= end || !is_at(outline, open, "{")) return -1;
    int close = closing(outline, open, end);
    scan_range(scanner, open + 1, close, inner->str, false, nesting + 1);
    return close;
}

static void scan_range(Scanner *scanner, int first, int end, const char *scope, bool members,
                       int nesting) {
    Outline *outline = scanner->outline;
    for (int i = first; i < end && nesting < MOST_NESTING; i++) {
        if (outline_token(outline, i)->kind == TOKEN_DIRECTIVE ||
            is_at(outline, i, "; : } public private protected")) {
            continue;
        }
        int block_end = scan_block(scanner, i, end, scope, nesting);
        if (block_end >= 0) {
            i = block_end;
            continue;
        }
        Item item = read_item(scanner, i, end);
        item.member = members;
        outline->has_macro_kernels |= item.kernel && item.by_macro;
        if (item.kind == ITEM_FUNCTION) {
            item.name =
                g_strconcat(scope, g_ptr_array_index(item.names, item.names->len - 1), NULL);
        }
        g_array_append_val(outline->items, item);
        if (item.kind == ITEM_TYPE && item.body >= 0) {
            scan_range(scanner, item.body + 1, closing(outline, item.body, end), scope, true,
                       nesting + 1);
        }
        i = item.last;
    }
}

static void scan_macros(Scanner *scanner) {
    for (int i = 0; (guint)i < scanner->outline->tokens->len; i++) {
        const Token *token = outline_token(scanner->outline, i);
        if (token->kind != TOKEN_DIRECTIVE) continue;
        g_autofree char *directive = token_directive_word(token, 0);
        scanner->outline->has_conditions |= g_str_has_prefix(directive, "if");
        if (!g_str_equal(directive, "define")) continue;
        Item item = {ITEM_MACRO, i, i, -1, -1, .names = g_ptr_array_new_with_free_func(g_free)};
        char *name = token_directive_word(token, 1);
        g_ptr_array_add(item.names, name);
        g_array_append_val(scanner->outline->items, item);
        // Headers define a mark one way for CUDA and as nothing for other compilers; the longer one
        // counts.
        const Token *earlier = g_hash_table_lookup(scanner->macros, name);
        bool replaces_mark = g_str_has_prefix(name, "__");
        if (!replaces_mark && (!earlier || earlier->length < token->length)) {
            g_hash_table_insert(scanner->macros, name, (gpointer)token);
        }
    }
}

Outline *outline_new(const char *text) {
    Outline *outline = g_new(Outline, 1);
    *outline = (Outline){text, tokens_split(text, false), g_array_new(false, false, sizeof(Item))};
    g_autoptr(GHashTable) macros = g_hash_table_new(g_str_hash, g_str_equal);
    Scanner scanner = {outline, macros};
    scan_macros(&scanner);
    scan_range(&scanner, 0, (int)outline->tokens->len, "", false, 0);
    return outline;
}

void outline_free(Outline *outline) {
    if (!outline) return;
    for (guint i = 0; i < outline->items->len; i++) {
        g_free(outline_item(outline, i)->name);
        g_ptr_array_unref(outline_item(outline, i)->names);
    }
    g_array_unref(outline->items);
    g_array_unref(outline->tokens);
    g_free(outline);
}

static bool is_definition(const Item *item) {
    return item->kind == ITEM_FUNCTION && item->body >= 0 && !item->member &&
           !(item->kernel && item->by_macro);
}

const Item *outline_function(const Outline *outline, const char *name) {
    g_autofree char *bare = g_strchomp(g_strndup(name, strcspn(name, "<")));
    for (guint i = 0; i < outline->items->len; i++) {
        const Item *item = outline_item(outline, i);
        if (is_definition(item) && (g_str_equal(item->name, bare) || g_str_equal(item->name, name)))
            return item;
    }
    return NULL;
}

bool outline_declares(const Outline *outline, const char *name) {
    for (guint i = 0; i < outline->items->len; i++) {
        const Item *item = outline_item(outline, i);
        if (!item->member && g_ptr_array_find_with_equal_func(item->names, name, g_str_equal, NULL))
            return true;
    }
    return false;
}

char **outline_names(const Outline *outline, bool kernels) {
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < outline->items->len; i++) {
        const Item *item = outline_item(outline, i);
        if (is_definition(item) && item->kernel == kernels && g_hash_table_add(seen, item->name)) {
            g_ptr_array_add(names, g_strdup(item->name));
        }
    }
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, false);
}

char *outline_text(const Outline *outline, int first, int end) {
    GString *text = g_string_new(NULL);
    for (int i = first; i < end; i++) {
        const Token *token = outline_token(outline, i);
        if (i > first && token->at != token[-1].at + token[-1].length) g_string_append_c(text, ' ');
        g_string_append_len(text, token->at, token->length);
    }
    return g_string_free(text, false);
}

void outline_param(const Outline *outline, const Item *function, int position, char **name,
                   char **written) {
    int close = closing(outline, function->params, function->last + 1),
        first = function->params + 1, named = -1;
    bool settled = false;
    for (int i = first; i < close && position >= 0; i++) {
        const Token *token = outline_token(outline, i);
        if (token_is(token, ",") && position-- > 0) first = i + 1;
        if (position == 0 && token_among(token, "= [")) settled = true;
        if (position == 0 && !settled && token->kind == TOKEN_WORD) named = i;
        if (token_among(token, "< [") || (token_is(token, "(") && !is_at(outline, i + 1, "*"))) {
            i = closing(outline, i, close);
        }
    }
    bool has_name =
        named > first && !is_at(outline, named, TYPE_WORDS) && !is_at(outline, named + 1, "* &");
    *name = has_name ? token_text(outline_token(outline, named)) : g_strdup("");
    *written = outline_text(outline, first, has_name ? named : first);
}
