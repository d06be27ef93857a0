#include "views/warp/margin.h"

#include "explain/lanes/cost.h"
#include "screen/glyphs.h"
#include "screen/keys.h"
#include "views/chart.h"

#include <math.h>
#include <string.h>

enum {
    LANES_COLUMNS = 7,
    LEAST_COLUMNS = 6,
    WAS_COLUMNS = 5,
    SHARE_COLUMNS = 6,
    NARROWEST_BAR = 4,
    WIDEST_BAR = 12
};

// The widths of the columns from left to right, each with the gap before it; 0 for one left out.
// The lanes and the share come last, so that a line with no cost can run on as far as them.
typedef struct {
    Sourced sourced;
    int bar, cost, least, was, lanes, share;
    double most_paid; // What a whole bar stands for.
    ListedLine *lines;
    Listing listing;
} Margin;

static void draw_bar(const Margin *margin, Cost cost, Pane pane) {
    chart_bar(pane, cost.paid / margin->most_paid, cost_is_wasteful(cost) ? INK_BAD : INK_KERNEL);
    // What even the best access would pay stays green.
    int fair = (int)lround(MIN(cost.least, cost.paid) / margin->most_paid * pane.width);
    for (int x = 0; x < fair; x++) pane_cell(pane, x, 0)->style = INK_KERNEL;
}

static void draw_costs(int index, Pane row, const void *data) {
    const Margin *margin = data;
    const InspectedKernel *kernel = margin->sourced.focus->kernel;
    const KernelLine *line = &kernel->lines[index];
    if (margin->share && line->share >= 0.005) {
        Style style = line->share >= 0.3 ? INK_KERNEL | STYLE_BOLD : INK_DIM;
        pane_print(row, row.width - margin->share + 1, 0, style, "%3.0f%%", 100 * line->share);
    }
    row.width -= margin->share;
    double lanes = counts_active_lanes(&line->counts);
    if (!isnan(lanes)) {
        Style style = lanes < 0.75 * WARP_LANES ? INK_WARN : INK_DIM;
        pane_right(row, row.width - 1, 0, style, cost_number(lanes).text);
    }
    Cost cost = cost_of(kernel, line);
    if (!cost.unit) return;
    int end = row.width - margin->lanes;
    Cost was = cost_before(margin->sourced.before, kernel, line);
    if (margin->was && was.unit) pane_right(row, end, 0, INK_DIM, cost_number(was.paid).text);
    end -= margin->was;
    pane_right(row, end, 0, INK_DIM, cost_number(cost.least).text);
    end -= margin->least;
    Style style = cost_is_wasteful(cost) ? INK_BAD | STYLE_BOLD : INK_PLAIN;
    pane_right(row, end, 0, style, cost_text(cost).text);
    end -= margin->cost;
    if (margin->bar)
        draw_bar(margin, cost, pane_part(row, end - margin->bar + 1, 0, margin->bar - 1, 1));
}

static void list_line(Margin *margin, int index) {
    const Focus *focus = margin->sourced.focus;
    const KernelLine *line = &focus->kernel->lines[index];
    ListedLine *listed = &margin->lines[index];
    *listed = (ListedLine){line->place.line, line->text, .key = PRESS_LINE + index};
    if (index >= PRESS_LESSON - PRESS_LINE) listed->key = 0;
    if (line == focus->line) listed->emphasis = STYLE_BOLD;
    if (margin->sourced.bare) return;
    const Hazard *hazard = focus_hazard_at(focus, line);
    Cost cost = cost_of(focus->kernel, line);
    bool grave = hazard && hazard_spoils(hazard);
    if (hazard || cost_is_wasteful(cost)) listed->mark = grave ? U'✗' : '!';
    listed->mark_style = (grave ? INK_BAD : INK_WARN) | STYLE_BOLD;
    if (!cost.unit) return;
    margin->cost = MAX(margin->cost, (int)strlen(cost_text(cost).text) + 1);
    margin->least = LEAST_COLUMNS;
    margin->most_paid = MAX(margin->most_paid, cost.paid);
    if (cost_before(margin->sourced.before, focus->kernel, line).unit) margin->was = WAS_COLUMNS;
}

// The bar gets what the longest line with a cost leaves free.
static void fit_columns(Margin *margin, int width) {
    const InspectedKernel *kernel = margin->sourced.focus->kernel;
    int figures = margin->cost + margin->least + margin->was + margin->lanes + margin->share;
    int free = listing_room(&margin->listing, width) + listing_indent(&margin->listing) - figures;
    int bar = margin->cost ? WIDEST_BAR + 1 : 0;
    for (int i = 0; i < kernel->line_count; i++) {
        if (cost_of(kernel, &kernel->lines[i]).unit)
            bar = MIN(bar, free - (int)g_utf8_strlen(kernel->lines[i].text, -1));
    }
    margin->bar = bar > NARROWEST_BAR ? bar : 0;
    for (int i = 0; i < kernel->line_count; i++) {
        const KernelLine *line = &kernel->lines[i];
        // The title is wider than the figures under it, which leaves the source a little more room.
        int lanes = line->counts.instructions ? LANES_COLUMNS - 2 + margin->share : 0;
        margin->lines[i].margin_columns =
            cost_of(kernel, line).unit ? margin->bar + figures : lanes;
    }
}

static void margin_init(Margin *margin, Sourced sourced, int width) {
    const Focus *focus = sourced.focus;
    int count = focus->kernel->line_count;
    *margin = (Margin){
        .sourced = sourced, .most_paid = WARP_LANES, .lines = g_new(ListedLine, (gsize)count)};
    margin->listing = (Listing){margin->lines, count, focus->at[AXIS_LINE], NULL, margin};
    if (cue_names(sourced.cue, focus->line->place.line, focus->line->text))
        margin->listing.more_chosen = MAX(sourced.cue.lines - 1, 0);
    for (int i = 0; i < count; i++) list_line(margin, i);
    if (sourced.bare) return;
    margin->listing.margin = draw_costs;
    margin->lanes = LANES_COLUMNS;
    margin->share = sourced.has_shares ? SHARE_COLUMNS : 0;
    fit_columns(margin, width);
}

static void margin_clear(Margin *margin) {
    g_free(margin->lines);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Margin, margin_clear)

int margin_rows(Sourced sourced, int width) {
    g_auto(Margin) margin;
    margin_init(&margin, sourced, width);
    return listing_row(&margin.listing, width, margin.listing.count);
}

int margin_titles_width(Sourced sourced, int width) {
    g_auto(Margin) margin;
    margin_init(&margin, sourced, width);
    return (margin.cost ? (int)sizeof "cost" : 0) + margin.least + margin.was + margin.lanes +
           margin.share + 1;
}

int margin_draw(Sourced sourced, Pane heading, Pane pane) {
    g_auto(Margin) margin;
    margin_init(&margin, sourced, pane.width);
    listing_draw(&margin.listing, pane, &(int){SCROLL_UNSET});
    const struct {
        int width;
        const char *title;
    } columns[] = {{margin.share, "≈time"},
                   {margin.lanes, "lanes"},
                   {margin.was, "was"},
                   {margin.least, "least"},
                   {margin.cost, "cost"}};
    int end = heading.width - 1, start = end;
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        if (columns[i].width)
            start = pane_right(heading, end - (i <= 1), 0, INK_DIM, columns[i].title);
        end -= columns[i].width;
    }
    return start;
}
