#include "views/excerpt.h"

#include "base/diff.h"
#include "model/inspection/source_lines.h"
#include "output/cuda.h"
#include "views/listing.h"

#include <string.h>

enum { REACH = 3, MOST_CUED = 12, MOST_LINES = 2 * REACH + MOST_CUED };

// The cued lines start at REACH, and a text is NULL where the excerpt has ended.
typedef struct {
    char *texts[MOST_LINES];
    ListedLine lines[MOST_LINES];
    int cued;
} Excerpt;

static void excerpt_clear(Excerpt *excerpt) {
    for (int i = 0; i < MOST_LINES; i++) g_free(excerpt->texts[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Excerpt, excerpt_clear)

static char *text_of(const SourceLine *line) {
    return g_strndup(line->at, (gsize)line->length);
}

// Variants often share a line word for word, so the search starts at the kernel that is launched.
static int find_line(const SourceLines *lines, const Origin *origin, const Run *run, Cue cue) {
    const Op *launch = run->plan ? ops_find(run->plan->program, OP_LAUNCH) : NULL;
    Place place = {0};
    g_autofree char *file = origin_kernel_place(origin, launch ? launch->name : NULL, &place.line);
    place.file = file ? file : "";
    int count = (int)lines->lines->len, start = MAX(source_lines_number(lines, place), 1);
    for (int i = 0; i < count; i++) {
        int number = (start - 1 + i) % count + 1;
        const SourceLine *line = source_lines_get(lines, number);
        g_autofree char *text = text_of(line);
        if (cue_names(cue, line->place.line, text)) return number;
    }
    return 0;
}

static GStrv texts_of(const SourceLines *lines) {
    GStrv texts = g_new0(char *, lines->lines->len + 1);
    for (guint i = 0; i < lines->lines->len; i++)
        texts[i] = text_of(source_lines_get(lines, i + 1));
    return texts;
}

static int count_holding(GStrv texts, const char *words) {
    int count = 0;
    for (; *texts; texts++) count += strstr(*texts, words) != NULL;
    return count;
}

// 0 if the cue names no line of `then`, or if its words still serve.
static int follow_line(const Run *run, Cue cue, const Origin *earlier, const char *then,
                       const char *now) {
    if (!then || !now || g_str_equal(then, now)) return 0;
    g_autoptr(SourceLines) old_lines = source_lines_new(then), lines = source_lines_new(now);
    g_auto(GStrv) old_texts = texts_of(old_lines), texts = texts_of(lines);
    int number = find_line(old_lines, earlier, run, cue);
    // With as many lines to hold the words as before, the line has at most been moved.
    if (!number || count_holding(texts, cue.words) >= count_holding(old_texts, cue.words)) return 0;
    const SourceLine *line =
        source_lines_get(lines, diff_successor(old_texts, texts, number - 1) + 1);
    return line ? line->place.line : 0;
}

Cue excerpt_follow(const Run *run, Cue cue, const Origin *earlier) {
    if (!run || !cue.words) return cue;
    const Origin *now = run->origin;
    int line = follow_line(run, cue, earlier, earlier->kernel_source, now->kernel_source);
    if (!line && !strstr(earlier->kernel_source, cue.words))
        line = follow_line(run, cue, earlier, earlier->host_source, now->host_source);
    return line ? (Cue){.line = line, .lines = cue.lines, .at_edge = cue.at_edge} : cue;
}

// It reaches as far as a blank line each way.
static void take_lines(Excerpt *excerpt, const SourceLines *lines, int number, int direction) {
    for (int offset = direction > 0 ? 0 : -1; offset >= -REACH && offset < excerpt->cued + REACH;
         offset += direction) {
        bool cued = offset >= 0 && offset < excerpt->cued;
        const SourceLine *line = source_lines_get(lines, number + offset);
        if (!line || (!cued && (int)strspn(line->at, " \t") >= line->length)) return;
        excerpt->texts[REACH + offset] = text_of(line);
        excerpt->lines[REACH + offset] = (ListedLine){
            line->place.line, excerpt->texts[REACH + offset], .emphasis = cued ? STYLE_BOLD : 0};
    }
}

// A launch or a copy stands in no file of the user's, only in the program that the plan exports.
// Its timed part is searched first, since the warm-up has the same lines.
static void take_exported(Excerpt *excerpt, const Run *run, Cue cue) {
    if (!cue.words || !run->plan || run->plan->captured) return;
    g_autofree char *program = export_cuda(run);
    const char *const starts[] = {strstr(program, EXPORT_TIMED_MARK), strstr(program, "int main(")};
    const char *found = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(starts) && !found; i++)
        found = starts[i] ? strstr(starts[i], cue.words) : NULL;
    if (!found) return;
    while (found[-1] != '\n') found--;
    g_auto(GStrv) lines = g_strsplit(found, "\n", excerpt->cued + 1);
    for (int i = 0; i < excerpt->cued && lines[i]; i++) {
        excerpt->texts[REACH + i] = g_strdup(lines[i]);
        excerpt->lines[REACH + i] =
            (ListedLine){0, excerpt->texts[REACH + i], .emphasis = STYLE_BOLD};
    }
}

static Excerpt excerpt_of(const Run *run, Cue cue) {
    Excerpt excerpt = {.cued = CLAMP(cue.lines, 1, MOST_CUED)};
    if (!run || !cue_is_set(cue)) return excerpt;
    const char *const sources[] = {run->origin->kernel_source, run->origin->host_source};
    for (size_t i = 0; i < G_N_ELEMENTS(sources) && !excerpt.texts[REACH]; i++) {
        g_autoptr(SourceLines) lines = sources[i] ? source_lines_new(sources[i]) : NULL;
        int number = lines ? find_line(lines, run->origin, run, cue) : 0;
        if (number) take_lines(&excerpt, lines, number, 1);
        if (number) take_lines(&excerpt, lines, number, -1);
    }
    if (!excerpt.texts[REACH]) take_exported(&excerpt, run, cue);
    return excerpt;
}

char *excerpt_line(const Run *run, Cue cue) {
    g_auto(Excerpt) excerpt = excerpt_of(run, cue);
    return excerpt.texts[REACH] ? g_strstrip(g_strdup(excerpt.texts[REACH])) : NULL;
}

static Listing listing_of(const Excerpt *excerpt, int first, int last) {
    return (Listing){&excerpt->lines[first], last - first + 1, REACH - first,
                     .more_chosen = excerpt->cued - 1};
}

static int rows_of(const Excerpt *excerpt, int first, int last, int width) {
    Listing listing = listing_of(excerpt, first, last);
    return listing_row(&listing, width, listing.count);
}

// The last of the cued lines that fit in so many rows.
static int last_cued(const Excerpt *excerpt, int width, int rows) {
    int last = REACH;
    while (last + 1 < REACH + excerpt->cued && excerpt->texts[last + 1] &&
           rows_of(excerpt, REACH, last + 1, width) <= rows)
        last++;
    return last;
}

int excerpt_rows(const Run *run, Cue cue, int width) {
    g_auto(Excerpt) excerpt = excerpt_of(run, cue);
    return excerpt.texts[REACH]
               ? rows_of(&excerpt, REACH, last_cued(&excerpt, width, G_MAXINT), width)
               : 0;
}

int excerpt_draw(const Run *run, Cue cue, Pane pane) {
    g_auto(Excerpt) excerpt = excerpt_of(run, cue);
    if (!excerpt.texts[REACH]) return 0;
    int first = REACH, last = last_cued(&excerpt, pane.width, pane.height);
    for (int round = 0; round < REACH; round++) {
        if (excerpt.texts[first - 1] &&
            rows_of(&excerpt, first - 1, last, pane.width) <= pane.height)
            first--;
        if (excerpt.texts[last + 1] &&
            rows_of(&excerpt, first, last + 1, pane.width) <= pane.height)
            last++;
    }
    Listing listing = listing_of(&excerpt, first, last);
    int rows = MIN(rows_of(&excerpt, first, last, pane.width), pane.height);
    listing_draw(&listing, pane_part(pane, 0, 0, pane.width, rows), &(int){0});
    return rows;
}
