#include "explain/race_cures.h"

#include "explain/words.h"
#include "source/tokens.h"

#include <string.h>

static const char *text_at(const InspectedKernel *kernel, Place place) {
    const KernelLine *line = inspection_line(kernel, place);
    return line ? line->text : "";
}

char *cure_divergent_barrier(G_GNUC_UNUSED const InspectedKernel *kernel, const Hazard *hazard) {
    if (hazard->mask) {
        return g_strdup("Move the call out of the branch, or name only the lanes that get there, "
                        "with a mask from __ballot_sync().");
    }
    return g_strdup("Move __syncthreads() out of the branch or loop, to where every thread of the "
                    "block reaches it.");
}

// The text of the brackets that follow the token at *index, which moves past them.
static char *subscript_after(const GArray *tokens, guint *index) {
    GString *text = g_string_new(NULL);
    for (int depth = 0; *index + 1 < tokens->len; (*index)++) {
        const Token *token = &g_array_index(tokens, Token, *index + 1);
        if (depth == 0 && !token_is(token, "[")) break;
        depth += token_is(token, "[") - token_is(token, "]");
        g_string_append_len(text, token->at, token->length);
    }
    return g_string_free(text, false);
}

// Whether the text names the array, and always at one index, as `sum[k] += x` does.
static bool indexes_one_way(const char *text, const char *name) {
    g_autoptr(GArray) tokens = tokens_split(text, false);
    g_autofree char *first = NULL;
    for (guint i = 0; i < tokens->len; i++) {
        if (!token_is(&g_array_index(tokens, Token, i), name)) continue;
        g_autofree char *subscript = subscript_after(tokens, &i);
        if (first && !g_str_equal(first, subscript)) return false;
        if (!first) first = g_steal_pointer(&subscript);
    }
    return first != NULL;
}

static bool has_barrier_between(const InspectedKernel *kernel, Place from, Place to) {
    for (int i = 0; i < kernel->line_count; i++) {
        const KernelLine *line = &kernel->lines[i];
        bool between = from.line <= line->place.line && line->place.line <= to.line;
        if (between && line->counts.barriers > 0) return true;
    }
    return false;
}

// The text of an update: one line, or a line that reads and a later one that writes. NULL if the
// race is of another kind.
static char *update_of(const InspectedKernel *kernel, const Hazard *hazard) {
    bool in_order = hazard->first.place.line <= hazard->second.place.line;
    const Party *upper = in_order ? &hazard->first : &hazard->second;
    const Party *lower = in_order ? &hazard->second : &hazard->first;
    const KernelLine *line = inspection_line(kernel, upper->place);
    if (place_equal(upper->place, lower->place)) {
        bool reads = upper->kind == ACCESS_LOAD || lower->kind == ACCESS_LOAD ||
                     line_does(line, &hazard->array, ACCESS_LOAD);
        return line && reads ? g_strdup(line->text) : NULL;
    }
    if (upper->kind != ACCESS_LOAD || has_barrier_between(kernel, upper->place, lower->place))
        return NULL;
    // Where one chosen thread writes, a barrier is all that is missing.
    const char *writes = text_at(kernel, lower->place);
    const char *guard = text_at(kernel, (Place){lower->place.file, lower->place.line - 1});
    if (strstr(writes, "== 0") || strstr(guard, "== 0")) return NULL;
    return g_strjoin("\n", text_at(kernel, upper->place), writes, NULL);
}

static bool is_across_blocks(const Hazard *hazard) {
    return memcmp(&hazard->first.block, &hazard->second.block, sizeof(Index3)) != 0;
}

// The atomics are sound, so the cure is for the plain access beside them.
static char *cure_beside_atomics(const Hazard *hazard, const char *name) {
    bool writes = hazard->first.kind == ACCESS_STORE || hazard->second.kind == ACCESS_STORE;
    if (hazard->array.space == MEMORY_SHARED) {
        return g_strdup_printf("Put __syncthreads() between the %s, where every thread reaches it.",
                               writes ? "write and the atomics" : "atomics and the read");
    }
    if (!writes)
        return g_strdup_printf("Other atomics may be still to come; read %s in a later kernel, or "
                               "use the value that the atomic returns.",
                               name);
    return g_strdup_printf("Another block's atomic may come first, and be lost. Set %s before the "
                           "launch (fill = 0 in a script, cudaMemset in a program).",
                           name);
}

static char *cure_race_of_blocks(const Hazard *hazard, const char *name) {
    bool both_write = hazard->first.kind == ACCESS_STORE && hazard->second.kind == ACCESS_STORE;
    bool same_thread = memcmp(&hazard->first.thread, &hazard->second.thread, sizeof(Index3)) == 0;
    if (both_write && same_thread)
        return g_strdup("Each block needs elements of its own; does the index leave out blockIdx?");
    if (both_write) return g_strdup("Give each thread an element of its own, or use an atomic.");
    return g_strdup_printf("Blocks cannot wait for one another, and __syncthreads() does not reach "
                           "across them. Write to another buffer than %s, or split the kernel in "
                           "two.",
                           name);
}

static char *cure_race_in_block(const InspectedKernel *kernel, const Hazard *hazard) {
    const Party *first = &hazard->first, *second = &hazard->second;
    if (place_equal(first->place, second->place)) {
        if (first->kind == second->kind)
            return g_strdup("Give each thread an element of its own, or let only one write.");
        if (hazard->array.space == MEMORY_GLOBAL)
            return g_strdup("Write the results to a second buffer.");
        return g_strdup("A loop needs __syncthreads() between its rounds. Within a round, read "
                        "into a variable, call __syncthreads(), and only then write.");
    }
    bool in_order = first->place.line < second->place.line;
    Place upper = in_order ? first->place : second->place;
    Place lower = in_order ? second->place : first->place;
    if (has_barrier_between(kernel, upper, lower)) {
        return g_strdup_printf("The barrier between them does not hold back a loop's next round; "
                               "put another __syncthreads() after line %d.",
                               lower.line);
    }
    return g_strdup_printf("Put __syncthreads() between lines %d and %d, where every thread "
                           "reaches it.",
                           upper.line, lower.line);
}

char *cure_race(const InspectedKernel *kernel, const Hazard *hazard) {
    g_autofree char *name = words_array(&hazard->array);
    if (hazard->first.kind == ACCESS_ATOMIC || hazard->second.kind == ACCESS_ATOMIC)
        return cure_beside_atomics(hazard, name);
    g_autofree char *update = update_of(kernel, hazard);
    if (update && indexes_one_way(update, hazard->array.name)) {
        g_autofree char *escaped = g_regex_escape_string(hazard->array.name, -1);
        g_autofree char *test = g_strdup_printf("max|min|if.*[<>]=? *\\*?%s\\b", escaped);
        bool compares = g_regex_match_simple(test, update, 0, 0);
        return g_strdup_printf("One update overwrites the other; use %s, or another atomic.",
                               compares ? "atomicMax, atomicMin" : "atomicAdd");
    }
    if (hazard->array.aliased) {
        return g_strdup_printf(
            "The launch passes %s twice; give the results a buffer of their own.", name);
    }
    if (is_across_blocks(hazard)) return cure_race_of_blocks(hazard, name);
    g_autofree char *cure = cure_race_in_block(kernel, hazard);
    bool may_cross = hazard->array.space == MEMORY_GLOBAL && kernel->blocks > kernel->launches &&
                     strstr(cure, "__syncthreads");
    return g_strconcat(
        cure, may_cross ? " If other blocks use it too, split the kernel in two." : "", NULL);
}

char *cure_warp_in_step(G_GNUC_UNUSED const InspectedKernel *kernel,
                        G_GNUC_UNUSED const Hazard *hazard) {
    return g_strdup("volatile does not promise that; put __syncwarp() between the two, or use "
                    "__shfl_down_sync().");
}

char *cure_benign_race(G_GNUC_UNUSED const InspectedKernel *kernel,
                       G_GNUC_UNUSED const Hazard *hazard) {
    return NULL;
}
