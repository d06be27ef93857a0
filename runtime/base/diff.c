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

// How many characters two lines share at their starts and ends, indents apart.
static size_t likeness(const char *a, const char *b) {
    a += strspn(a, " \t");
    b += strspn(b, " \t");
    size_t a_length = strlen(a), b_length = strlen(b), most = MIN(a_length, b_length);
    size_t head = 0, tail = 0;
    while (head < most && a[head] == b[head]) head++;
    while (head + tail < most && a[a_length - 1 - tail] == b[b_length - 1 - tail]) tail++;
    return head + tail;
}

int diff_successor(char **old, char **new, int index) {
    g_autoptr(GArray) diff = diff_lines(old, new);
    const DiffLine *lines = (const DiffLine *)(void *)diff->data;
    int count = (int)diff->len, at = 0;
    for (int passed = 0; at < count; at++) {
        if (lines[at].change != '+' && passed++ == index) break;
    }
    if (at == count) return -1;
    if (lines[at].change == ' ') return lines[at].index;
    while (at > 0 && lines[at - 1].change != ' ') at--;
    int best = -1;
    for (; at < count && lines[at].change != ' '; at++) {
        if (lines[at].change != '+') continue;
        if (best < 0 ||
            likeness(old[index], new[lines[at].index]) > likeness(old[index], new[best]))
            best = lines[at].index;
    }
    return best < 0 && at < count ? lines[at].index : best;
}
