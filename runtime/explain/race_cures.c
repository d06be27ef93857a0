#include "explain/race_cures.h"

#include "explain/barrier_cures.h"
#include "explain/race_index.h"
#include "explain/words.h"

#include <string.h>

// Any number of subscripts, and then of members.
#define SELECTORS "(?:\\[(?:[^][]|\\[(?:[^][]|\\[[^]]*\\])*\\])*\\]|\\.\\w+|->\\w+)*"
#define ASSIGNS "\\)?(?:[-+*/|&^]?=(?!=)|\\+\\+|--)"

// ---- What a statement stores ----

// The element that a statement assigns, as "sum[k].x", or "sum" for `*sum`. The array may go by
// another name there. NULL if it assigns none.
static char *target_of(const RaceSite *site, const Statement *statement) {
    g_autofree char *text = statement_head(site->statements, statement);
    g_autofree char *name = g_regex_escape_string(site->hazard->array.name, -1);
    g_autofree char *by_name = g_strdup_printf("\\b(%s\\b" SELECTORS ")" ASSIGNS, name);
    char *target = *name ? code_capture(text, by_name) : NULL;
    if (!target) target = code_capture(text, "^(?:\\+\\+|--)\\(?\\*?(\\w+" SELECTORS ")");
    if (!target) target = code_capture(text, "^\\(?\\*?(\\w+" SELECTORS ")" ASSIGNS);
    return target;
}

static const char *subscript_of(const char *target) {
    return target + strcspn(target, "[");
}

// The text with each use of the target as `@`. NULL if it uses another element of the same array.
static char *with_target_marked(const char *text, const char *target) {
    g_autofree char *escaped = g_regex_escape_string(target, -1);
    g_autofree char *pattern = g_strdup_printf("(?<![\\w.])%s(?![\\w\\[])", escaped);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    if (!regex) return NULL;
    g_autofree char *marked = g_regex_replace_literal(regex, text, -1, 0, "@", 0, NULL);
    g_autofree char *other = g_strdup_printf("\\b%.*s\\[", (int)strcspn(target, "[.-"), target);
    return marked && !code_matches(marked, other) ? g_steal_pointer(&marked) : NULL;
}

// Where the element that a store changes was read: in the race's other statement, or in a test
// round the store, or else in the store's own statement. NULL if the other statement is a store.
static const Statement *find_read(const RaceSite *site, const char *target) {
    if (site->upper != site->lower)
        return site->upper_party->kind == ACCESS_LOAD ? site->upper : NULL;
    for (const Statement *outer = site->lower->parent; outer; outer = outer->parent) {
        g_autofree char *test = statement_head(site->statements, outer);
        g_autofree char *marked = with_target_marked(test, target);
        if (outer->kind == STATEMENT_BRANCH && marked && strchr(marked, '@')) return outer;
    }
    return site->lower;
}

// An update of one element, with that element and any copy of it as `@`. A read in a statement of
// its own comes first, on a line of its own. NULL if the two statements are no update.
static char *text_of_update(const RaceSite *site, const char *target) {
    const Statement *read = find_read(site, target);
    g_autofree char *store = statement_head(site->statements, site->lower);
    if (!read) return NULL;
    if (read == site->lower) return with_target_marked(store, target);
    g_autofree char *load = statement_head(site->statements, read);
    g_autofree char *both = g_strconcat(load, "\n", store, NULL);
    g_autofree char *marked = with_target_marked(both, target);
    if (!marked) return NULL;
    g_autofree char *copy = code_capture(marked, "(\\w+)=\\*?@;\n");
    if (copy) return with_target_marked(marked, copy);
    bool guards = statement_holds(read, site->lower) && code_matches(marked, "@.*\n");
    return guards || code_matches(marked, "=\\*?@[-+].*\n") ? g_steal_pointer(&marked) : NULL;
}

static bool holds_reals(const RaceSite *site) {
    g_autofree char *name = g_regex_escape_string(site->hazard->array.name, -1);
    g_autofree char *declared = g_strdup_printf("\\b(float|double)\\b[^,;()=]*\\b%s\\b", name);
    return code_matches(site->statements->text, declared);
}

static const char *atomic_for(const RaceSite *site, const char *update) {
    static const struct {
        const char *pattern, *atomic;
        bool takes_reals;
    } kinds[] = {
        {"@\\)?([-+]=|\\+\\+|--)|(\\+\\+|--)\\(?\\*?@", "atomicAdd", true},
        {"=\\*?@[-+]|@=[^*/(]*\\+\\*?@;", "atomicAdd", true},
        {"@\\|=", "atomicOr"},
        {"@&=", "atomicAnd"},
        {"@\\^=", "atomicXor"},
        {"@=f?maxf?\\(.*@|>=?\\*?@.*\n|@<=?[a-zA-Z_].*\n", "atomicMax"},
        {"@=f?minf?\\(.*@|<=?\\*?@.*\n|@>=?[a-zA-Z_].*\n", "atomicMin"},
    };
    const char *any = "a loop of atomicCAS";
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!code_matches(update, kinds[i].pattern)) continue;
        return kinds[i].takes_reals || !holds_reals(site) ? kinds[i].atomic : any;
    }
    return code_matches(update, "(@[*/]=|@=.*@).*$") ? any : NULL;
}

static char *cure_update(const RaceSite *site, const char *update) {
    const char *atomic = atomic_for(site, update);
    if (atomic) return g_strdup_printf("One update overwrites the other; use %s.", atomic);
    if (!code_matches(update, "@.*(?<!;)\n")) return NULL;
    return g_strdup("Both can pass the test before either writes. Claim the element with "
                    "atomicCAS, and go on only if that returns the old value.");
}

static char *cure_two_stores(const RaceSite *site, const char *target) {
    const Hazard *hazard = site->hazard;
    g_autofree char *inputs = statements_expand(site->statements, subscript_of(target));
    bool same_thread = memcmp(&hazard->first.thread, &hazard->second.thread, sizeof(Index3)) == 0;
    if (!same_thread || code_matches(inputs, "blockIdx|\\w\\[")) return NULL;
    if (strstr(inputs, "threadIdx"))
        return g_strdup("The index leaves out blockIdx, so every block writes the same elements.");
    return g_strdup("Only the last block's value stays. For a total use atomicAdd, or else give "
                    "each block an element of its own.");
}

// Whether the two threads meant the same element in the same way. The cure is then not a barrier.
static bool find_cure_of_target(const RaceSite *site, char **cure) {
    g_autofree char *target = site->lower ? target_of(site, site->lower) : NULL;
    g_autofree char *update = target ? text_of_update(site, target) : NULL;
    if (!update) return false;
    const char *subscript = subscript_of(target);
    *cure = cure_index(site, subscript);
    if (*cure || index_is_meant_as_own(site, subscript)) return true;
    *cure = cure_update(site, update);
    if (*cure || site->upper != site->lower) return *cure != NULL;
    *cure = cure_two_stores(site, target);
    return true;
}

// As in `force[i] += f; force[j] -= f`.
static bool both_accumulate(const RaceSite *site) {
    const Statement *const both[] = {site->upper, site->lower};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        g_autofree char *target = both[i] ? target_of(site, both[i]) : NULL;
        if (!target) return false;
        g_autofree char *text = statement_head(site->statements, both[i]);
        g_autofree char *marked = with_target_marked(text, target);
        if (!marked || !code_matches(marked, "^\\*?@([-+]=|\\+\\+|--)")) return false;
    }
    return true;
}

// ---- The cures ----

static char *cure_fences(const RaceSite *site) {
    const Hazard *hazard = site->hazard;
    bool far = race_is_across_blocks(hazard) || hazard->also_across_blocks;
    if (far && strstr(site->statements->text, "__threadfence_block")) {
        return g_strdup("__threadfence_block() orders nothing for other blocks; use "
                        "__threadfence().");
    }
    if (hazard->race_cause == RACE_AT_LOCK) {
        return g_strdup("A lock needs two fences: call __threadfence() after taking it, and again "
                        "before giving it back.");
    }
    if (strstr(site->statements->text, "memory_order_relaxed")) {
        return g_strdup("memory_order_relaxed orders nothing else. Write the flag with "
                        "memory_order_release, and read it with memory_order_acquire.");
    }
    return g_strdup_printf("Call __threadfence() after line %d, and before the atomic or flag "
                           "that tells the other thread to go on.",
                           hazard->first.place.line);
}

// The atomics are sound, so the cure is for the plain access beside them.
static char *cure_beside_atomics(const Hazard *hazard, const char *name) {
    if (hazard->first.kind != ACCESS_STORE && hazard->second.kind != ACCESS_STORE) {
        return g_strdup_printf("Other atomics may be still to come; read %s in a later kernel, or "
                               "use the value that the atomic returns.",
                               name);
    }
    return g_strdup_printf("Another block's atomic may come first, and be lost. Set %s before the "
                           "launch, and not in the kernel.",
                           name);
}

static char *cure_across_blocks(const Hazard *hazard, const char *name) {
    if (hazard->first.kind == ACCESS_ATOMIC || hazard->second.kind == ACCESS_ATOMIC)
        return cure_beside_atomics(hazard, name);
    if (hazard->first.kind == hazard->second.kind) return NULL;
    const char *why = race_is_across_blocks(hazard) ? "Blocks cannot wait for one another"
                                                    : "Other blocks race for it too";
    return g_strdup_printf("%s, and __syncthreads() does not reach across them. Write to another "
                           "buffer than %s, or split the kernel in two.",
                           why, name);
}

static char *cure_read_only_load(void) {
    return g_strdup("Read it without __ldg(), and not through a const __restrict__ pointer.");
}

char *cure_race(const InspectedKernel *kernel, const Hazard *hazard) {
    g_auto(RaceSite) site = race_site_of(kernel, hazard);
    g_autofree char *name = words_array(&hazard->array);
    switch (hazard->race_cause) {
    case RACE_BLOCK_ATOMIC: return g_strdup("Use the atomic without _block, for the whole GPU.");
    case RACE_READ_ONLY_LOAD: return cure_read_only_load();
    case RACE_AT_LOCK:
    case RACE_AFTER_SIGNAL: return cure_fences(&site);
    default: break;
    }
    if (hazard->array.aliased && hazard->first.kind != hazard->second.kind) {
        return g_strdup_printf("The launch passes %s twice, so the kernel reads and writes the "
                               "same buffer. Give the results a second buffer.",
                               name);
    }
    bool has_atomic = hazard->first.kind == ACCESS_ATOMIC || hazard->second.kind == ACCESS_ATOMIC;
    char *cure = NULL;
    if (!has_atomic && find_cure_of_target(&site, &cure)) return cure;
    if (both_accumulate(&site))
        return g_strdup("One update overwrites the other; use atomicAdd on both lines.");
    if (race_is_across_blocks(hazard) || hazard->also_across_blocks)
        return cure_across_blocks(hazard, name);
    return cure_missing_barrier(&site);
}

char *cure_warp_in_step(G_GNUC_UNUSED const InspectedKernel *kernel,
                        G_GNUC_UNUSED const Hazard *hazard) {
    return g_strdup("volatile does not promise that; put __syncwarp() between the two, or use "
                    "__shfl_down_sync().");
}

char *cure_benign_race(const InspectedKernel *kernel, const Hazard *hazard) {
    if (hazard->race_cause == RACE_LOADED_FIRST) return cure_read_only_load();
    if (hazard->race_cause >= RACE_FIRST_HARMLESS) return NULL;
    return cure_race(kernel, hazard);
}
