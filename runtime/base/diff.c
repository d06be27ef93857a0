#include "base/diff.h"

#include <stdbool.h>
#include <string.h>

// Past this, the middle counts as replaced whole, which keeps a key press quick.
enum { MOST_CELLS = 1000000 };

static void add(GArray *lines, char change, int index) {
    g_array_append_val(lines, ((DiffLine){change, index}));
}

// The longest common subsequence of the lines from `first` on.
static void add_middle(GArray *lines, char **old, char **new, int first, int rows, int columns) {
    bool small = (gint64)rows * columns <= MOST_CELLS;
    gsize stride = (gsize)columns + 1;
    g_autofree int *common = small ? g_new0(int, ((gsize)rows + 1) * stride) : NULL;
#define COMMON(i, j) common[(gsize)(i)*stride + (gsize)(j)]
    for (int i = rows - 1; small && i >= 0; i--) {
        for (int j = columns - 1; j >= 0; j--) {
            COMMON(i, j) = g_str_equal(old[first + i], new[first + j])
                               ? COMMON(i + 1, j + 1) + 1
                               : MAX(COMMON(i + 1, j), COMMON(i, j + 1));
        }
    }
    for (int i = 0, j = 0; i < rows || j < columns;) {
        if (small && i < rows && j < columns && g_str_equal(old[first + i], new[first + j])) {
            add(lines, ' ', first + j++);
            i++;
        } else if (j == columns || (i < rows && (!small || COMMON(i + 1, j) >= COMMON(i, j + 1)))) {
            add(lines, '-', first + i++);
        } else {
            add(lines, '+', first + j++);
        }
    }
#undef COMMON
}

GArray *diff_lines(char **old, char **new) {
    GArray *lines = g_array_new(false, false, sizeof(DiffLine));
    int old_count = (int)g_strv_length(old), count = (int)g_strv_length(new), head = 0, tail = 0;
    while (head < MIN(old_count, count) && g_str_equal(old[head], new[head]))
        add(lines, ' ', head++);
    while (head + tail < MIN(old_count, count) &&
           g_str_equal(old[old_count - 1 - tail], new[count - 1 - tail]))
        tail++;
    add_middle(lines, old, new, head, old_count - head - tail, count - head - tail);
    for (int i = count - tail; i < count; i++) add(lines, ' ', i);
    return lines;
}

// The share of `a`, indents apart, that `b` has at its start and its end.
static double likeness(const char *a, const char *b) {
    a += strspn(a, " \t");
    b += strspn(b, " \t");
    size_t a_length = strlen(a), b_length = strlen(b), most = MIN(a_length, b_length);
    size_t head = 0, tail = 0;
    while (head < most && a[head] == b[head]) head++;
    while (head + tail < most && a[a_length - 1 - tail] == b[b_length - 1 - tail]) tail++;
    return (double)(head + tail) / (double)MAX(a_length, 1);
}

typedef struct {
    int index; // -1 for none.
    double likeness;
} Match;

static Match most_alike(const char *text, char **new, const DiffLine *lines, int count) {
    Match best = {-1, -1};
    for (int i = 0; i < count; i++) {
        if (lines[i].change != '+') continue;
        Match match = {lines[i].index, likeness(text, new[lines[i].index])};
        if (match.likeness > best.likeness) best = match;
    }
    return best;
}

int diff_successor(char **old, char **new, int index) {
    g_autoptr(GArray) diff = diff_lines(old, new);
    const DiffLine *lines = (const DiffLine *)(void *)diff->data;
    int count = (int)diff->len, start = 0;
    for (int passed = 0; start < count; start++) {
        if (lines[start].change != '+' && passed++ == index) break;
    }
    if (start == count) return -1;
    if (lines[start].change == ' ') return lines[start].index;
    int end = start;
    while (start > 0 && lines[start - 1].change != ' ') start--;
    while (end < count && lines[end].change != ' ') end++;
    // Where a neighbour was copied, the diff may pair the wrong copy and leave the line elsewhere.
    Match near = most_alike(old[index], new, lines + start, end - start),
          any = most_alike(old[index], new, lines, count);
    if (near.likeness < 0.5 && any.likeness >= 0.5) return any.index;
    return near.index < 0 && end < count ? lines[end].index : near.index;
}
