#include "explorer/status.h"

#include "explorer/heading.h"
#include "screen/glyphs.h"

#include <string.h>

enum {
    QUIET_MS = 150,
    QUIET_IN_CLASS_MS = 1000,
    SPIN_MS = 100,
    MOST_NOTICE_ROWS = 3,
    MARGIN_COLUMNS = 2
};

static char *work_of(const Run *run, Style *style) {
    static const char *const spinner[] = {"⠋", "⠙", "⠸", "⠴", "⠦", "⠇"};
    double elapsed_ms = clock_ms_since(run->started_ns);
    if (elapsed_ms <= QUIET_MS) {
        *style = INK_DIM;
        return g_strdup(run->progress);
    }
    return g_strdup_printf("%s %s, %.1f s; x cancels",
                           spinner[(size_t)(elapsed_ms / SPIN_MS) % G_N_ELEMENTS(spinner)],
                           run->progress, elapsed_ms / 1000);
}

// What the user must see now, or NULL.
static char *news_of(const State *state, Style *style) {
    const Measuring *measuring = &state->measuring;
    const Run *run = measuring->in_hand;
    *style = measuring_is_lost(measuring) ? INK_BAD : INK_WARN;
    if (state->display.notice) return g_strdup(state->display.notice);
    if (measuring_is_lost(measuring) && !measuring->current->error)
        return g_strdup_printf("Press g to carry on from the recording: %s",
                               dispatcher_gpu_problem(measuring->dispatcher));
    if (measuring->halted) return g_strdup("Cancelled. Press m to measure again.");
    if (state->live.subject && (!run || measuring->passing)) {
        if (state->live.giving_way)
            return g_strdup("Measuring now and then, since the card is shared; M stops");
        *style = INK_GOOD;
        return g_strdup("Measuring continuously; M stops");
    }
    if (!run || !run->progress) return NULL;
    bool quiet = state->display.large && clock_ms_since(run->started_ns) < QUIET_IN_CLASS_MS;
    return quiet ? NULL : work_of(run, style);
}

static char *why_not_live(const State *state) {
    const Measuring *measuring = &state->measuring;
    const char *problem = dispatcher_gpu_problem(measuring->dispatcher);
    if (measuring->source <= SOURCE_GPU || !measuring->current) return NULL;
    g_autoptr(Settings) nearest =
        measuring->current->source != measuring->source ? state_nearest_recorded(state) : NULL;
    if (nearest) {
        g_autofree char *changes = settings_describe(nearest, state->tour.settings);
        return g_strdup_printf("Not recorded, so on the CPU; n goes to the nearest: %s", changes);
    }
    if (state->display.large) return NULL;
    if (measuring->preferred) return g_strdup("Not live, by your choice; g tries the next source");
    bool on_cpu = measuring->source == SOURCE_CPU;
    return g_strdup_printf("%s: %s", on_cpu ? "Not recorded, so on the CPU" : "Not live",
                           problem ? problem : "");
}

// Drops clauses from the end until it fits. The key that asks why has the whole.
static void shorten(char *text, int width) {
    while (glyphs_width(text) > width) {
        char *semicolon = strrchr(text, ';'), *colon = g_strrstr(text, ": ");
        char *end = semicolon && (!colon || semicolon > colon) ? semicolon : colon;
        if (!end) return;
        *end = '\0';
    }
}

// The card gives way to news, and the reason why the times are not live gives way to the card.
static void draw_rule(Pane rule, char *status, Style style, bool is_news, const char *card) {
    pane_fill(rule, INK_DIM, U'─');
    int end = rule.width, card_columns = card ? glyphs_width(card) + MARGIN_COLUMNS + 1 : 0;
    if (card && (!is_news || glyphs_width(status) + MARGIN_COLUMNS + card_columns < end)) {
        end -= card_columns;
        pane_print(rule, end, 0, INK_WARN, " %s ", card);
    }
    if (!status) return;
    shorten(status, end - MARGIN_COLUMNS);
    int spare = end - MARGIN_COLUMNS - glyphs_width(status);
    if (spare >= 0 || end == rule.width) pane_print(rule, spare > 1, 0, style, " %s ", status);
}

void status_draw(const State *state, Pane *pane) {
    Style style = INK_DIM;
    g_autofree char *news = news_of(state, &style);
    g_autofree char *reason = news ? NULL : why_not_live(state);
    g_autofree char *card = heading_overflow(state, pane->width);
    // A class is better served by one more row of bars than by a rule that says nothing.
    if (state->display.large && !news && !reason && !card) return;
    // Only a notice, which the next key clears, may take further rows from the view.
    g_auto(Sheet) sheet = sheet_new(pane->width - MARGIN_COLUMNS);
    if (state->display.notice) sheet_say(&sheet, style, "%s", news);
    Pane rows = pane_take_foot(pane, CLAMP(sheet_height(&sheet), 1, MOST_NOTICE_ROWS));
    if (rows.height > 1) {
        sheet_draw(&sheet, pane_part(rows, 1, 0, rows.width, rows.height));
    } else {
        draw_rule(rows, news ? news : reason, news ? style : INK_DIM, news != NULL, card);
    }
}
