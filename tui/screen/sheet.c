#include "screen/sheet.h"

#include "base/text.h"
#include "screen/glyphs.h"

#include <string.h>

typedef struct {
    char *mark, *text;
    Style mark_style, style;
    int indent;
} SheetRow;

static void row_clear(void *row) {
    g_free(((SheetRow *)row)->mark);
    g_free(((SheetRow *)row)->text);
}

Sheet sheet_new(int width) {
    Sheet sheet = {MAX(width, 8), g_array_new(false, false, sizeof(SheetRow))};
    g_array_set_clear_func(sheet.rows, row_clear);
    return sheet;
}

void sheet_clear(Sheet *sheet) {
    g_clear_pointer(&sheet->rows, g_array_unref);
}

int sheet_height(const Sheet *sheet) {
    return (int)sheet->rows->len;
}

int sheet_last_width(const Sheet *sheet) {
    if (!sheet->rows->len) return 0;
    const SheetRow *row = &g_array_index(sheet->rows, SheetRow, sheet->rows->len - 1);
    return row->indent + glyphs_width(row->text);
}

// No space in "≈ 13 µs" may end a row.
static bool joins_unit(const char *start, const char *space) {
    static const char *const units[] = {"ns", "µs", "ms", "s", "KB", "MB", "GB", "GFLOP"};
    if (space > start && g_utf8_get_char(g_utf8_prev_char(space)) == U'≈') return true;
    for (size_t i = 0; space > start && g_ascii_isdigit(space[-1]) && i < G_N_ELEMENTS(units);
         i++) {
        if (g_str_has_prefix(space + 1, units[i]) && !g_ascii_isalpha(space[1 + strlen(units[i])]))
            return true;
    }
    return false;
}

static const char *row_end(const char *text, int room) {
    const char *at = text, *space = NULL;
    for (int used = 0; *at && *at != '\n'; at = g_utf8_next_char(at)) {
        if (*at == ' ' && at > text && !joins_unit(text, at)) space = at;
        used += glyphs_char_width(g_utf8_get_char(at));
        if (used > room && at > text) return space ? space : at;
    }
    return at;
}

void sheet_add(Sheet *sheet, Style mark_style, const char *mark, Style style, const char *text) {
    g_autofree char *safe = g_strchomp(text_printable(text, true)),
                    *safe_mark = text_printable(mark, false);
    int indent = MIN(glyphs_width(safe_mark), sheet->width / 2);
    for (const char *at = safe; *at;) {
        const char *end = row_end(at, sheet->width - indent);
        SheetRow row = {g_strdup(at == safe ? safe_mark : ""), g_strndup(at, (gsize)(end - at)),
                        mark_style, style, indent};
        g_array_append_val(sheet->rows, row);
        at = *end == '\n' ? end + 1 : end + strspn(end, " ");
    }
}

void sheet_say(Sheet *sheet, Style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    sheet_add(sheet, style, "", style, text);
}

const char *sheet_fit(Sheet *sheet, int rows, Style mark_style, const char *mark, Style style,
                      const char *text) {
    guint height = sheet->rows->len;
    const char *kept = text;
    while (*kept) {
        const char *end = text_next_sentence(kept);
        g_autofree char *part = g_strndup(text, (gsize)(end - text));
        sheet_add(sheet, mark_style, mark, style, part);
        bool fits = sheet_height(sheet) <= rows;
        g_array_set_size(sheet->rows, height);
        if (!fits) break;
        kept = end;
    }
    g_autofree char *part = g_strndup(text, (gsize)(kept - text));
    sheet_add(sheet, mark_style, mark, style, part);
    return kept;
}

void sheet_gap(Sheet *sheet) {
    SheetRow row = {.mark = g_strdup(""), .text = g_strdup("")};
    g_array_append_val(sheet->rows, row);
}

static int draw_rows(const Sheet *sheet, Pane pane, int first) {
    int end = 0;
    for (int y = 0; y < pane.height && first + y < sheet_height(sheet); y++) {
        const SheetRow *row = &g_array_index(sheet->rows, SheetRow, first + y);
        pane_text(pane, 0, y, row->mark_style, row->mark);
        end = pane_text(pane, row->indent, y, row->style, row->text);
    }
    return end;
}

void sheet_draw(const Sheet *sheet, Pane pane) {
    int end = draw_rows(sheet, pane, 0);
    if (sheet_height(sheet) <= pane.height) return;
    pane_put(pane, MIN(end, pane.width - 1), pane.height - 1, INK_DIM, U'…');
    pane.canvas->cuts++;
}

void sheet_scroll(const Sheet *sheet, Pane pane, int *scroll) {
    pane_scroll_bar(pane, sheet_height(sheet), scroll);
    draw_rows(sheet, pane, *scroll);
}

void pane_scroll_bar(Pane pane, int rows, int *scroll) {
    int most = MAX(rows - pane.height, 0);
    *scroll = CLAMP(*scroll, 0, most);
    if (!most) return;
    int thumb = MAX(pane.height * pane.height / rows, 1),
        top = (int)((gint64)*scroll * (pane.height - thumb) / most);
    for (int y = 0; y < pane.height; y++) {
        bool held = y >= top && y < top + thumb;
        pane_put(pane, pane.width - 1, y, held ? INK_ACCENT : INK_DIM, held ? U'┃' : U'┆');
    }
}
