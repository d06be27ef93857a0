// The Code view: the program that `export` would write, with what the last change did to it marked.
#include "base/diff.h"
#include "output/cuda.h"
#include "views/excerpt.h"
#include "views/program.h"

#include <string.h>

// Lines of the listing that are worth opening at, or -1.
typedef struct {
    int kernel, timed, changed, cued;
} Landmarks;

static GStrv program_of(const Run *run) {
    g_autofree char *program = g_strchomp(export_cuda(run));
    return g_strsplit(program, "\n", -1);
}

static const char *uncommented(const char *line) {
    return line + strspn(line, " /");
}

// A line that was only commented out, or brought back, needs no second copy to show it.
static bool was_only_commented(const char *old, GStrv lines, const GArray *diff, guint place) {
    enum { MOST_APART = 40 };
    for (guint i = place; i < diff->len && i < place + MOST_APART; i++) {
        const DiffLine *line = &g_array_index(diff, DiffLine, i);
        if (line->change != '+') continue;
        const char *text = uncommented(lines[line->index]);
        if (g_str_has_prefix(text, uncommented(old)) || g_str_has_prefix(uncommented(old), text))
            return true;
    }
    return false;
}

// An array of ListedLine, which borrows the texts.
static GArray *list_changes(GStrv old_lines, GStrv lines) {
    g_autoptr(GArray) diff = diff_lines(old_lines, lines);
    GArray *listed = g_array_new(false, false, sizeof(ListedLine));
    for (guint i = 0; i < diff->len; i++) {
        const DiffLine *change = &g_array_index(diff, DiffLine, i);
        ListedLine line;
        if (change->change == '-') {
            line = (ListedLine){0, old_lines[change->index], '-', INK_BAD | STYLE_REVERSE, INK_DIM};
            if (was_only_commented(line.text, lines, diff, i)) continue;
        } else if (change->change == '+') {
            line = (ListedLine){change->index + 1, lines[change->index], '+',
                                INK_WARN | STYLE_REVERSE, STYLE_BOLD};
        } else {
            line = (ListedLine){change->index + 1, lines[change->index]};
        }
        g_array_append_val(listed, line);
    }
    return listed;
}

// The cue's words may also be of the timed program, which no script holds.
static Landmarks find_landmarks(const Scene *scene, const Listing *listing) {
    g_autofree char *cued = excerpt_line(scene->run, scene->cue);
    const char *words = cued ? cued : scene->cue.words;
    Landmarks marks = {-1, -1, -1, -1};
    for (int i = 0; i < listing->count; i++) {
        const ListedLine *line = &listing->lines[i];
        if (line->number && strstr(line->text, EXPORT_KERNEL_MARK)) marks.kernel = i;
        if (line->number && strstr(line->text, EXPORT_TIMED_MARK)) marks.timed = i;
        if (marks.kernel < 0) continue;
        // A place in the timed program matters more than any above it.
        if (line->mark && (marks.changed < 0 || marks.changed < marks.timed)) marks.changed = i;
        bool sooner = marks.cued < 0 || (!cued && marks.cued < marks.timed);
        if (words && *words && line->number && sooner && strstr(line->text, words)) marks.cued = i;
    }
    return marks;
}

// z jumps round the step's line, the last change, the kernel and the timed program.
static int opening_row(const Scene *scene, const Listing *listing, Landmarks marks, Pane pane) {
    enum { LEAD_ROWS = 3 };
    int rows[4], count = 0;
    if (marks.cued >= 0 && !scene->changed)
        rows[count++] = listing_row(listing, pane.width, marks.cued) -
                        MAX(pane.height - scene->cue.lines, 0) / 2;
    if (marks.changed >= 0)
        rows[count++] = listing_row(listing, pane.width, marks.changed) - LEAD_ROWS;
    rows[count++] = listing_row(listing, pane.width, marks.kernel + 1);
    rows[count++] = listing_row(listing, pane.width, marks.timed);
    return rows[scene->zoom % count];
}

void view_code(Scene *scene, Pane pane) {
    if (!scene->run || !scene->run->plan) return;
    if (scene->run->plan->captured) {
        view_program(scene, pane);
        return;
    }
    g_auto(GStrv) lines = program_of(scene->run);
    g_auto(GStrv) old_lines = scene->ghost ? program_of(scene->ghost) : NULL;
    g_autoptr(GArray) listed = list_changes(old_lines ? old_lines : lines, lines);
    Listing listing = {(const ListedLine *)(void *)listed->data, (int)listed->len};
    Landmarks marks = find_landmarks(scene, &listing);
    listing.chosen = marks.cued;
    listing.more_chosen = MAX(scene->cue.lines - 1, 0);
    pane_right(pane_take_top(&pane, 1), pane.width, 0, INK_DIM,
               marks.changed >= 0 ? "+ and - mark the last change"
                                  : "as `warpwatch export` writes it");
    if (scene->scroll == SCROLL_UNSET) scene->scroll = opening_row(scene, &listing, marks, pane);
    listing_draw(&listing, pane, &scene->scroll);
}
