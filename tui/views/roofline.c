// The Roofline view: each label's rate under the card's two measured limits, on log axes.
#include "explain/roofline.h"

#include "screen/glyphs.h"
#include "views/view.h"

#include <math.h>

enum { LABEL_COLUMNS = 8, LEGEND_COLUMNS = 24, LEAST_PLOT_ROWS = 7, BRAILLE = 0x2800 };

// Both are in cells, from the middle of the first to the middle of the last.
static double plot_x(const Roofline *roofline, Pane plot, double flops_per_byte) {
    return 0.5 + (plot.width - 1) * roofline_x(roofline, flops_per_byte);
}

static double plot_y(const Roofline *roofline, Pane plot, double gflop_per_s) {
    return 0.5 + (plot.height - 1) * (1 - roofline_y(roofline, gflop_per_s));
}

static void draw_roof(const Roofline *roofline, Pane plot) {
    // A cell has two columns of four dots.
    static const gunichar dots[2][4] = {{0x01, 0x02, 0x04, 0x40}, {0x08, 0x10, 0x20, 0x80}};
    double span = roofline->most_per_byte / roofline->least_per_byte;
    for (int x = 0; x < plot.width; x++) {
        gunichar glyph = BRAILLE;
        int row = -1;
        for (int half = 0; half < 2; half++) {
            double place = (x + 0.5 * half - 0.25) / MAX(plot.width - 1, 1);
            double roof = roofline_roof(roofline, roofline->least_per_byte * pow(span, place));
            double y = plot_y(roofline, plot, roof);
            if (half == 0) row = (int)y;
            if (y >= 0 && (int)y == row) glyph |= dots[half][(int)(y * 4) % 4];
        }
        pane_put(plot, x, row, INK_ACCENT | STYLE_BOLD, glyph);
    }
}

static void draw_axes(const Roofline *roofline, Pane pane, Pane plot) {
    pane_fill(pane_part(pane, LABEL_COLUMNS, 0, 1, plot.height), INK_DIM, U'│');
    for (int power = 0; roofline->least_gflops * pow(10, power) <= roofline->most_gflops * 1.01;
         power++) {
        double rate = roofline->least_gflops * pow(10, power);
        int y = (int)plot_y(roofline, plot, rate);
        pane_fill(pane_part(pane, 0, y, LABEL_COLUMNS, 1), INK_DIM, ' ');
        pane_right(pane, LABEL_COLUMNS - 1, y, INK_DIM, units_brief(rate).text);
        pane_put(pane, LABEL_COLUMNS, y, INK_DIM, U'┤');
    }
    int free_from = 0;
    for (int power = 0; roofline->least_per_byte * pow(10, power) <= roofline->most_per_byte * 1.01;
         power++) {
        double intensity = roofline->least_per_byte * pow(10, power);
        g_autofree char *label = g_strdup_printf("%g", intensity);
        int x =
            LABEL_COLUMNS + 1 + (int)plot_x(roofline, plot, intensity) - glyphs_width(label) / 2;
        if (x >= free_from) free_from = pane_text(pane, x, plot.height, INK_DIM, label) + 1;
    }
}

static gunichar mark_of(int index) {
    return (gunichar)(index < 26 ? 'A' + index : 'a' + index - 26);
}

// Points that fall in one cell stand side by side, so that none is lost.
static void draw_points(const Roofline *roofline, Pane plot) {
    for (int i = 0; i < roofline->point_count; i++) {
        const RoofPoint *point = &roofline->points[i];
        int x = (int)plot_x(roofline, plot, point->flops_per_byte);
        int y = (int)plot_y(roofline, plot, point->gflop_per_s);
        if (x < 0 || x >= plot.width || y < 0 || y >= plot.height) continue;
        while (x > 0 && g_unichar_isalpha(pane_cell(plot, x, y)->glyph)) x--;
        pane_put(plot, x, y, INK_KERNEL | STYLE_BOLD | STYLE_REVERSE, mark_of(i));
    }
}

static void draw_legend(const Roofline *roofline, Pane pane) {
    pane_right(pane, pane.width, 0, INK_DIM, "of its roof");
    for (int i = 0; i < roofline->point_count; i++) {
        const RoofPoint *point = &roofline->points[i];
        g_autofree char *share = g_strdup_printf("%.0f%%", 100 * point->share);
        int end = pane_right(pane, pane.width, i + 1, STYLE_BOLD, share);
        pane_put(pane, 0, i + 1, INK_KERNEL | STYLE_BOLD | STYLE_REVERSE, mark_of(i));
        pane_text(pane_part(pane, 2, i + 1, end - 3, 1), 0, 0, INK_PLAIN, point->title);
    }
}

int view_roofline_rows(G_GNUC_UNUSED const Scene *scene) {
    return LEAST_PLOT_ROWS + 3;
}

void view_roofline(Scene *scene, Pane pane) {
    Roofline roofline;
    if (!roofline_of(scene->run, &roofline)) {
        if (scene->run && scene->run->done)
            view_say(pane,
                     "A roofline needs times for all its kernels, and a result that is right.");
        return;
    }
    g_autofree char *words = roofline_caption(&roofline);
    g_auto(Sheet) caption = sheet_new(pane.width);
    sheet_say(&caption, STYLE_BOLD, "%s", words);
    sheet_draw(&caption, pane_take_foot(&pane, sheet_height(&caption)));
    int legend = MIN(LEGEND_COLUMNS, pane.width / 3);
    draw_legend(&roofline, pane_part(pane, pane.width - legend, 0, legend, pane.height));
    pane_text(pane_take_top(&pane, 1), 0, 0, INK_DIM, "busy GFLOP/s, by flops for each byte");
    Pane plot = pane_part(pane, LABEL_COLUMNS + 1, 0, pane.width - legend - LABEL_COLUMNS - 5,
                          pane.height - 1);
    draw_axes(&roofline, pane, plot);
    draw_roof(&roofline, plot);
    draw_points(&roofline, plot);
}
