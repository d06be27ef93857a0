#include "model/inspection/source_lines.h"

#include <stdlib.h>
#include <string.h>

static guint hash_place(gconstpointer key) {
    const Place *place = key;
    return g_str_hash(place->file) + (guint)place->line;
}

static gboolean are_one_place(gconstpointer a, gconstpointer b) {
    return place_equal(*(const Place *)a, *(const Place *)b);
}

// A mark that the user wrote may name no file, and then the last one stands.
static void take_mark(SourceLines *lines, const char *at, const char *end, Place *next) {
    long line = strtol(at + strlen("#line "), NULL, 10);
    const char *open = memchr(at, '"', (size_t)(end - at));
    const char *close = memrchr(at, '"', (size_t)(end - at));
    next->line = (int)CLAMP(line, 0, G_MAXINT / 2);
    if (open == close) return;
    g_autofree char *escaped = g_strndup(open + 1, (gsize)(close - open - 1));
    g_autofree char *file = g_strcompress(escaped);
    guint index = 0;
    if (!g_ptr_array_find_with_equal_func(lines->files, file, g_str_equal, &index)) {
        index = lines->files->len;
        g_ptr_array_add(lines->files, g_steal_pointer(&file));
    }
    next->file = g_ptr_array_index(lines->files, index);
}

SourceLines *source_lines_new(const char *source) {
    SourceLines *lines = g_new(SourceLines, 1);
    *lines = (SourceLines){g_array_new(false, false, sizeof(SourceLine)),
                           g_hash_table_new(hash_place, are_one_place),
                           g_ptr_array_new_with_free_func(g_free)};
    Place next = {"", 1};
    for (const char *at = source; *at;) {
        const char *end = strchrnul(at, '\n');
        if (g_str_has_prefix(at, "#line ")) {
            take_mark(lines, at, end, &next);
        } else {
            SourceLine line = {next, at, (int)(end - at)};
            g_array_append_val(lines->lines, line);
            next.line++;
        }
        at = *end ? end + 1 : end;
    }
    for (guint number = lines->lines->len; number > 0; number--) {
        SourceLine *line = &g_array_index(lines->lines, SourceLine, number - 1);
        // The blank tail of one piece of a script may share its place with the start of the next.
        bool blank = strspn(line->at, " \t") >= (size_t)line->length;
        if (blank && g_hash_table_contains(lines->numbers, &line->place)) continue;
        g_hash_table_insert(lines->numbers, &line->place, GUINT_TO_POINTER(number));
    }
    return lines;
}

void source_lines_free(SourceLines *lines) {
    if (!lines) return;
    g_hash_table_unref(lines->numbers);
    g_array_unref(lines->lines);
    g_ptr_array_unref(lines->files);
    g_free(lines);
}

const SourceLine *source_lines_get(const SourceLines *lines, gint64 number) {
    if (number < 1 || number > lines->lines->len) return NULL;
    return &g_array_index(lines->lines, SourceLine, number - 1);
}

int source_lines_number(const SourceLines *lines, Place place) {
    int number = place.file ? GPOINTER_TO_INT(g_hash_table_lookup(lines->numbers, &place)) : 0;
    if (number > 0 || !place.file) return number;
    place.file = source_lines_file(lines, place.file);
    return place.file ? GPOINTER_TO_INT(g_hash_table_lookup(lines->numbers, &place)) : 0;
}

int source_lines_number_at(const SourceLines *lines, const char *at) {
    int low = 0, high = (int)lines->lines->len;
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (source_lines_get(lines, middle)->at <= at) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

// A compiler puts the folder that it ran in before a relative path, so only the ends are compared.
const char *source_lines_file(const SourceLines *lines, const char *path) {
    g_autofree char *whole = g_canonicalize_filename(path, "/");
    const char *best = NULL;
    size_t longest = 0;
    for (guint i = 0; i < lines->files->len; i++) {
        const char *file = g_ptr_array_index(lines->files, i);
        g_autofree char *end = g_canonicalize_filename(file, "/");
        if (strlen(end) <= longest || !g_str_has_suffix(whole, end)) continue;
        best = file;
        longest = strlen(end);
    }
    return best;
}
