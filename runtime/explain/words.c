#include "explain/words.h"

#include "base/units.h"

char *words_sampling(const InspectedKernel *kernel) {
    const char *doubt = kernel->doubtful ? ", on data that a sampled kernel left unfinished" : "";
    if (kernel->cut_short) return g_strdup_printf("counted only until it was stopped%s", doubt);
    if (kernel->blocks_run < kernel->blocks) {
        return g_strdup_printf("counted in %s of %s blocks%s", units_count(kernel->blocks_run).text,
                               units_count(kernel->blocks).text, doubt);
    }
    return kernel->doubtful ? g_strconcat("counted", doubt + 1, NULL) : NULL;
}

char *words_search(const Inspection *inspection) {
    gint64 blocks = 0, searched = 0;
    for (int i = 0; i < inspection->kernel_count; i++) {
        blocks += MIN(inspection->kernels[i].blocks, G_MAXINT64 - blocks);
        searched += MIN(inspection->kernels[i].blocks_searched, G_MAXINT64 - searched);
    }
    if (!inspection_search_sampled(inspection)) return NULL;
    if (searched == 0) return g_strdup("");
    return g_strdup_printf("in %s of %s blocks", units_count(searched).text,
                           units_count(blocks).text);
}

char *words_line(Place place, Place beside) {
    if (place.line == 0) return g_strdup("a line of a header");
    if (beside.line == 0 || g_str_equal(place.file, beside.file))
        return g_strdup_printf("line %d", place.line);
    g_autofree char *file = g_path_get_basename(place.file);
    return g_strdup_printf("line %d of %s", place.line, file);
}

static char *numbered(const char *noun, Index3 index, Index3 extents) {
    if (extents.z > 1 || index.z > 0)
        return g_strdup_printf("%s (%d, %d, %d)", noun, index.x, index.y, index.z);
    if (extents.y > 1 || index.y > 0) return g_strdup_printf("%s (%d, %d)", noun, index.x, index.y);
    return g_strdup_printf("%s %s", noun, units_count(index.x).text);
}

char *words_thread(Index3 thread, Index3 extents) {
    return numbered("thread", thread, extents);
}

char *words_block(Index3 block, Index3 grid) {
    return numbered("block", block, grid);
}

char *words_array(const InspectedArray *array) {
    static const char *const kinds[] = {
        [MEMORY_GLOBAL] = "a buffer",
        [MEMORY_SHARED] = "a shared array",
        [MEMORY_LOCAL] = "a variable of its own",
        [MEMORY_CONSTANT] = "a constant array",
    };
    return g_strdup(*array->name ? array->name : kinds[array->space]);
}

static gint64 index_at(const InspectedArray *array, gint64 offset) {
    return offset / array->element_bytes - (offset % array->element_bytes < 0);
}

// The element that is `along` from the start of a row of `row_length`, which starts at `index`.
static char *subscripted(const InspectedArray *array, gint64 index, gint64 along,
                         gint64 row_length) {
    const gint64 extents[] = {array->columns, array->outer_extents[0], array->outer_extents[1]};
    GString *text = g_string_new(NULL);
    for (size_t i = 0;; i++) {
        gint64 extent = i < G_N_ELEMENTS(extents) && index >= 0 ? extents[i] : 0;
        gint64 subscript = index + along;
        if (extent) {
            gint64 own = row_length <= extent ? along : (along % extent + extent) % extent;
            subscript = index % extent + own;
            along = (along - own) / extent;
            index /= extent;
            row_length /= extent;
        }
        g_autofree char *bracket = g_strdup_printf("[%s]", units_count(subscript).text);
        g_string_prepend(text, bracket);
        if (!extent) break;
    }
    return g_string_free(g_string_prepend(text, array->name), false);
}

char *words_element(const InspectedArray *array, gint64 offset) {
    gint64 index = index_at(array, offset);
    g_autofree char *name = words_array(array);
    bool is_scalar = array->space != MEMORY_GLOBAL && array->bytes <= array->element_bytes;
    bool is_unsized = array->space == MEMORY_SHARED && array->bytes == 0;
    if (is_scalar && index == 0 && !is_unsized) return g_steal_pointer(&name);
    if (!*array->name) return g_strdup_printf("element %s of %s", units_count(index).text, name);
    return subscripted(array, index, 0, 0);
}

char *words_hazard_element(const Hazard *hazard) {
    const InspectedArray *array = &hazard->array;
    const IndexFacts *facts = &hazard->facts;
    if (facts->cause != INDEX_LEFT_ROW || !*array->name)
        return words_element(array, hazard->offset);
    InspectedArray shaped = *array;
    if (!shaped.columns) shaped.columns = (int)MIN(index_at(array, facts->row_length), G_MAXINT);
    return subscripted(&shaped, index_at(array, facts->offset),
                       index_at(array, hazard->offset - facts->offset),
                       index_at(array, facts->row_length));
}

const char *words_verb(AccessKind kind) {
    static const char *const verbs[] = {"reads", "writes", "updates"};
    return verbs[kind];
}

char *words_amount(gint64 count, const char *noun) {
    return g_strdup_printf("%s %s%s", units_count(count).text, noun, count == 1 ? "" : "s");
}

char *words_capital(char *text) {
    *text = g_ascii_toupper(*text);
    return text;
}
