#include "explain/bounds_cures.h"

#include "base/text.h"
#include "base/units.h"
#include "explain/words.h"

#include <string.h>

static gint64 threads_of(const Hazard *hazard) {
    Index3 extents = hazard->extents;
    return index3_rank((Index3){0, 0, extents.z}, extents);
}

static gint64 farthest_index(const Hazard *hazard) {
    return hazard->farthest / hazard->array.element_bytes;
}

static gint64 length_of(const InspectedArray *array) {
    return array->bytes / array->element_bytes;
}

static bool has_loose_test(const InspectedKernel *kernel, Place above) {
    for (int i = 0; i < kernel->line_count; i++) {
        const KernelLine *line = &kernel->lines[i];
        bool tests = text_has_word(line->text, "if") || text_has_word(line->text, "for");
        if (tests && line->place.line <= above.line && strstr(line->text, "<=")) return true;
    }
    return false;
}

static char *cure_loose_test(void) {
    return g_strdup("A test with <= lets one index too many through; use <.");
}

// Whether the subscripts on the line add to an index or take from it, as a neighbour's do.
static bool reaches_aside(const InspectedKernel *kernel, const Hazard *hazard, const char *sign) {
    const KernelLine *line = inspection_line(kernel, hazard->first.place);
    g_autofree char *name = g_regex_escape_string(hazard->array.name, -1);
    g_autofree char *pattern = g_strdup_printf("\\b%s *(\\[[^]]*\\] *)*\\[[^]]*%s", name, sign);
    return line && g_regex_match_simple(pattern, line->text, G_REGEX_RAW, 0);
}

// ---- row * length + column ----

static const char *name_or(const char *name, const char *otherwise) {
    return *name ? name : otherwise;
}

static char *length_words(const IndexFacts *facts) {
    if (!*facts->length_name) return g_strdup(units_count(facts->row_length).text);
    return g_strdup_printf("%s (%s)", facts->length_name, units_count(facts->row_length).text);
}

// The row goes as far as a column should, and the column as far as a row should.
static bool has_swapped_axes(const Hazard *hazard) {
    const IndexFacts *facts = &hazard->facts;
    gint64 spare = MAX(hazard->extents.x, hazard->extents.y);
    gint64 rows = facts->highest_row + 1, columns = facts->highest_column + 1;
    return columns < facts->row_length && rows >= facts->row_length &&
           rows < facts->row_length + spare && columns >= facts->rows &&
           columns < facts->rows + spare;
}

static char *cure_swapped_axes(const IndexFacts *facts) {
    const char *row = name_or(facts->row_name, "the row");
    const char *column = name_or(facts->column_name, "the column");
    g_autofree char *length = length_words(facts);
    return g_strdup_printf("The index multiplies %s by %s, which makes %s rows, but %s reaches %s "
                           "and %s only %s. The axes are swapped: either exchange the two, or "
                           "multiply by %s.",
                           row, length, units_count(facts->rows).text, row,
                           units_count(facts->highest_row).text, column,
                           units_count(facts->highest_column).text, units_count(facts->rows).text);
}

// NULL unless the threads go past the matrix by less than a block, as a grid or a halo does.
static char *cure_unguarded_axes(const Hazard *hazard) {
    const IndexFacts *facts = &hazard->facts;
    const char *row = name_or(facts->row_name, "the row");
    const char *column = name_or(facts->column_name, "the column");
    gint64 spare = MAX(hazard->extents.x, hazard->extents.y);
    gint64 beyond =
        MAX(facts->highest_row - facts->rows, facts->highest_column - facts->row_length);
    gint64 before = -MIN(facts->lowest_row, facts->lowest_column);
    if (MAX(beyond, before) >= spare) return NULL;
    g_autoptr(GString) seen = g_string_new(NULL);
    if (facts->lowest_column < 0 || facts->highest_column >= facts->row_length) {
        gint64 reach = facts->lowest_column < 0 ? facts->lowest_column : facts->highest_column;
        g_string_printf(seen, "%s reaches %s", column, units_count(reach).text);
    }
    if (facts->lowest_row < 0 || facts->highest_row >= facts->rows) {
        gint64 reach = facts->lowest_row < 0 ? facts->lowest_row : facts->highest_row;
        g_string_append_printf(seen, "%s%s reaches %s", seen->len ? " and " : "", row,
                               units_count(reach).text);
    }
    g_autofree char *length = length_words(facts);
    return g_strdup_printf("It has %s rows of %s, and %s. Test each axis against its own size%s: a "
                           "test of the whole index lets a column run into the next row.",
                           units_count(facts->rows).text, length, seen->str,
                           before > 0 ? ", and against 0" : "");
}

static char *cure_matrix(const Hazard *hazard) {
    const IndexFacts *facts = &hazard->facts;
    if (has_swapped_axes(hazard)) return cure_swapped_axes(facts);
    char *guard = cure_unguarded_axes(hazard);
    if (guard) return guard;
    g_autofree char *length = length_words(facts);
    gint64 row = facts->lowest_row < 0 ? facts->lowest_row : facts->highest_row;
    return g_strdup_printf("That is %s rows of %s, and the index reaches row %s, column %s.",
                           units_count(facts->rows).text, length, units_count(row).text,
                           units_count(facts->highest_column).text);
}

// ---- The rest ----

static char *cure_left_row(const InspectedKernel *kernel, const Hazard *hazard) {
    bool before = hazard->offset < hazard->facts.offset;
    if (reaches_aside(kernel, hazard, before ? "-" : "\\+")) {
        return g_strdup("Test that subscript by itself, or give the rows a halo and fill it.");
    }
    bool just_past = hazard->offset == hazard->facts.offset + hazard->facts.row_length;
    return just_past && has_loose_test(kernel, hazard->first.place) ? cure_loose_test() : NULL;
}

static char *cure_short_shared(const Hazard *hazard) {
    const InspectedArray *array = &hazard->array;
    gint64 needed = farthest_index(hazard) + 1;
    if (array->bytes == 0)
        return g_strdup("Give the launch the bytes of shared memory that it needs.");
    if (needed > threads_of(hazard) || array->columns) return NULL;
    g_autofree char *name = words_array(array);
    return g_strdup_printf("Make %s hold %s, which is %s bytes, or launch a smaller block.", name,
                           units_count(needed).text,
                           units_count(needed * array->element_bytes).text);
}

static char *cure_past_the_end(const InspectedKernel *kernel, const Hazard *hazard) {
    const InspectedArray *array = &hazard->array;
    char *longer = array->space == MEMORY_SHARED ? cure_short_shared(hazard) : NULL;
    if (longer) return longer;
    gint64 beyond = farthest_index(hazard) - length_of(array);
    if (beyond == 0 && has_loose_test(kernel, hazard->first.place)) return cure_loose_test();
    if (array->space != MEMORY_GLOBAL) return NULL;
    gint64 used = farthest_index(hazard) + 1;
    if (array->element_bytes > 1 && used == array->bytes) {
        return g_strdup_printf("It was given %s bytes, for as many elements; multiply by sizeof.",
                               units_count(used).text);
    }
    gint64 thread = (gint64)hazard->first.block.x * hazard->extents.x + hazard->first.thread.x;
    gint64 ahead = hazard->offset / array->element_bytes - thread;
    if (hazard->extents.y > 1 || kernel->grid.y > 1) return NULL;
    if (ahead == 0) {
        return g_strdup_printf("Guard the %s with if (i < n).",
                               hazard->first.kind == ACCESS_LOAD ? "load" : "store");
    }
    if (ahead > 0 && ahead < threads_of(hazard) && reaches_aside(kernel, hazard, "\\+"))
        return g_strdup("The last threads have no such neighbour; test its index, and not theirs.");
    return NULL;
}

static char *cure_before_the_start(const InspectedKernel *kernel, const Hazard *hazard) {
    if (-farthest_index(hazard) > threads_of(hazard) || !reaches_aside(kernel, hazard, "-"))
        return NULL;
    return g_strdup(
        "The first threads have no such neighbour; test that its index is not negative.");
}

char *cure_out_of_bounds(const InspectedKernel *kernel, const Hazard *hazard) {
    const InspectedArray *array = &hazard->array;
    if (hazard->freed) return g_strdup("Free it only after the kernel has run.");
    if (!*array->name && array->bytes == 0)
        return g_strdup("Check the index, and that the pointer is to the GPU's memory.");
    switch (hazard->facts.cause) {
    case INDEX_OVERFLOWED:
        return g_strdup("Work it out in 64 bits: cast to size_t before multiplying, and keep it in "
                        "a size_t.");
    case INDEX_WRAPPED:
        return g_strdup("Test before subtracting, since an unsigned index is never negative.");
    case INDEX_LEFT_ROW: return cure_left_row(kernel, hazard);
    case INDEX_OF_MATRIX: return cure_matrix(hazard);
    case INDEX_CAUSE_UNKNOWN: break;
    }
    if (hazard->offset < 0) return cure_before_the_start(kernel, hazard);
    return cure_past_the_end(kernel, hazard);
}
