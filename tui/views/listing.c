#include "views/listing.h"

#include "base/text.h"
#include "model/code/tokens.h"
#include "screen/glyphs.h"
#include "screen/sheet.h"

#include <string.h>

enum { TAB_STOP = 4, HANG = 4, LEAST_TEXT_COLUMNS = 16 };

static Style style_of(const Token *token) {
    static const char keywords[] =
        "if else for while do switch case default break continue return const static struct "
        "template typename void char short int long unsigned float double bool auto size_t sizeof "
        "extern typedef inline volatile";
    switch (token->kind) {
    case TOKEN_COMMENT: return INK_DIM;
    case TOKEN_DIRECTIVE: return INK_COPY_OUT;
    case TOKEN_NUMBER:
    case TOKEN_STRING: return INK_HOST;
    default: break;
    }
    if (g_str_has_prefix(token->at, "__") || g_str_has_prefix(token->at, "cuda") ||
        token_among(token, "threadIdx blockIdx blockDim gridDim dim3"))
        return INK_KERNEL;
    return token_among(token, keywords) ? INK_ACCENT : INK_PLAIN;
}

// A style for each byte of the text. Free with g_free.
static Style *highlight(const char *text) {
    Style *styles = g_new0(Style, strlen(text) + 1);
    g_autoptr(GArray) tokens = tokens_split(text, true);
    for (guint i = 0; i < tokens->len; i++) {
        const Token *token = &g_array_index(tokens, Token, i);
        Style style = style_of(token);
        for (int at = 0; at < token->length; at++) styles[token->at - text + at] = style;
    }
    return styles;
}

// The pointer, the number, and the mark with a space on each side.
static int gutter_of(const Listing *listing) {
    int most = 10, digits = 0;
    for (int i = 0; i < listing->count; i++) most = MAX(most, listing->lines[i].number);
    for (; most; most /= 10) digits++;
    return digits + 4;
}

int listing_indent(const Listing *listing) {
    size_t indent = G_MAXSIZE;
    for (int i = 0; i < listing->count; i++) {
        const char *text = listing->lines[i].text;
        if (text[strspn(text, " \t")]) indent = MIN(indent, strspn(text, " "));
    }
    return indent == G_MAXSIZE ? 0 : (int)indent;
}

// The last column is the scroll bar's.
int listing_room(const Listing *listing, int width) {
    return width - 1 - gutter_of(listing);
}

typedef struct {
    int gutter, indent;
} ListingLayout;

static char *shown_text(const ListedLine *line, ListingLayout layout) {
    return g_strchomp(
        text_printable(line->text + strnlen(line->text, (size_t)layout.indent), true));
}

// Draws a line from row `y`, going on in further rows if it is long, and returns the row after it.
// With no styles it only counts.
static int draw_text(Pane pane, int y, ListingLayout layout, const ListedLine *line,
                     const char *text, const Style *styles) {
    int x = layout.gutter, lead = (int)strspn(text, " ");
    int end = MAX(pane.width - 1 - line->margin_columns, x + LEAST_TEXT_COLUMNS);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar glyph = g_utf8_get_char(at);
        int width = glyphs_char_width(glyph);
        if (glyph == '\t') width = TAB_STOP - (x - layout.gutter) % TAB_STOP;
        int word = at > text && at[-1] == ' ' ? (int)strcspn(at, " ") : 0;
        if (x + (word < pane.width / 2 ? MAX(word, width) : width) > end && glyph != ' ') {
            y++;
            if (styles && !line->is_prose) pane_put(pane, layout.gutter - 2, y, INK_DIM, U'↪');
            x = layout.gutter + MIN(lead + (line->is_prose ? 0 : HANG), pane.width / 4);
            end = pane.width - 1;
        }
        for (int half = 0; styles && half < width && glyph != '\t' && x < end; half++) {
            Style colour = line->is_prose || line->emphasis & STYLE_INK ? 0 : styles[at - text];
            pane_put(pane, x + half, y, colour | line->emphasis, half ? 0 : glyph);
        }
        x += width;
    }
    return y + 1;
}

int listing_row(const Listing *listing, int width, int line) {
    ListingLayout layout = {gutter_of(listing), listing_indent(listing)};
    int y = 0;
    for (int i = 0; i < MIN(line, listing->count); i++) {
        g_autofree char *text = shown_text(&listing->lines[i], layout);
        y = draw_text((Pane){.width = width}, y, layout, &listing->lines[i], text, NULL);
    }
    return y;
}

static void draw_gutter(const Listing *listing, int index, Pane row, ListingLayout layout) {
    const ListedLine *line = &listing->lines[index];
    int past = index - listing->chosen;
    bool chosen = listing->chosen >= 0 && past >= 0 && past <= listing->more_chosen;
    if (chosen) pane_put(row, 0, 0, INK_ACCENT | STYLE_BOLD, past ? U'│' : U'▸');
    if (line->number) {
        pane_print(row, 1, 0, chosen ? INK_ACCENT | STYLE_BOLD : INK_DIM, "%*d", layout.gutter - 4,
                   line->number);
    }
    if (line->mark) pane_put(row, layout.gutter - 2, 0, line->mark_style, line->mark);
    if (listing->margin) listing->margin(index, row, listing->data);
    if (line->key) pane_button(row, 0, row.width, 0, line->key);
}

// The chosen line stands in the middle, or at the top if it is too tall for that.
static int scroll_around(const Listing *listing, Pane pane) {
    int top = listing_row(listing, pane.width, listing->chosen);
    int rows = listing_row(listing, pane.width, listing->chosen + listing->more_chosen + 1) - top;
    return top - MAX(pane.height - rows + 1, 0) / 2;
}

void listing_draw(const Listing *listing, Pane pane, int *scroll) {
    ListingLayout layout = {gutter_of(listing), listing_indent(listing)};
    if (*scroll == SCROLL_UNSET) *scroll = scroll_around(listing, pane);
    pane_scroll_bar(pane, listing_row(listing, pane.width, listing->count), scroll);
    // A comment may span lines, so they are coloured together.
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) whole = g_string_new(NULL);
    for (int i = 0; i < listing->count; i++) {
        g_ptr_array_add(texts, shown_text(&listing->lines[i], layout));
        if (listing->lines[i].is_prose) continue;
        g_string_append_c(g_string_append(whole, texts->pdata[i]), '\n');
    }
    g_autofree Style *styles = highlight(whole->str);
    const Style *next = styles;
    for (int i = 0, y = -*scroll; i < listing->count && y < pane.height; i++) {
        if (y >= 0) draw_gutter(listing, i, pane_part(pane, 0, y, pane.width - 1, 1), layout);
        y = draw_text(pane, y, layout, &listing->lines[i], texts->pdata[i], next);
        if (!listing->lines[i].is_prose) next += strlen(texts->pdata[i]) + 1;
    }
}
