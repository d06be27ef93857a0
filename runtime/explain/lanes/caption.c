#include "explain/lanes/caption.h"

#include "explain/lanes/shapes.h"
#include "explain/words.h"

#include <string.h>

static const char *const space_words[] = {
    [MEMORY_GLOBAL] = "global memory",
    [MEMORY_SHARED] = "shared memory",
    [MEMORY_LOCAL] = "local memory",
    [MEMORY_CONSTANT] = "constant memory",
};

static const char *name_of(const InspectedArray *array) {
    return *array->name ? array->name : space_words[array->space];
}

static const char *plural(gint64 count) {
    return count == 1 ? "" : "s";
}

static const char *verb_of(AccessKind kind) {
    static const char *const verbs[] = {
        [ACCESS_LOAD] = "loads", [ACCESS_STORE] = "stores", [ACCESS_ATOMIC] = "updates"};
    return verbs[kind];
}

// Brackets keep a pair's comma apart from the sentence's.
static char *bracketed(Index3 index, Index3 extents) {
    Figure figure = shapes_coordinates(index, extents);
    return strchr(figure.text, ',') ? g_strdup_printf("(%s)", figure.text) : g_strdup(figure.text);
}

char *caption_of_warp(const InspectedKernel *kernel, int warp) {
    g_autofree char *block = bracketed(kernel->warps[warp].block, kernel->grid);
    return g_strdup_printf("Block %s, warp %d", block, kernel->warps[warp].warp);
}

char *caption_of_path(const Focus *focus, int path) {
    int line = focus_path_line(focus, &focus->step->paths[path]);
    return line ? g_strdup_printf("→ line %d", line) : g_strdup_printf("path %d", path + 1);
}

static void add_queue(GString *text, const Focus *focus) {
    g_autoptr(GArray) towers = shapes_towers(focus->access, focus->step);
    int tallest = shapes_tallest(towers);
    g_string_append_printf(text, " at %u address%s", towers->len, towers->len == 1 ? "" : "es");
    if (focus->access->combined) {
        g_string_append(text, ". The compiler makes one atomic of them");
        return;
    }
    if (tallest > 1) g_string_append_printf(text, ". The longest queue has %d lanes", tallest);
}

static void add_access(GString *text, const Focus *focus) {
    const Access *access = focus->access;
    const WarpStep *step = focus->step;
    g_string_append_printf(text, " %s %s", verb_of(access->kind), name_of(&access->array));
    if (shapes_queues(access)) {
        add_queue(text, focus);
        return;
    }
    if (access->array.space == MEMORY_CONSTANT) {
        g_string_append(text, ". Constant memory serves one address at a time");
        return;
    }
    if (access->array.space == MEMORY_SHARED) {
        g_string_append_printf(text, " in %d %s", step->cost,
                               step->cost == 1 ? "wavefront, or pass" : "wavefronts, or passes");
    } else {
        g_string_append_printf(text, ": %d sector%s of %d bytes", step->cost, plural(step->cost),
                               SECTOR_BYTES);
    }
    if (step->cost > step->least) g_string_append_printf(text, ", where %d would do", step->least);
    if (step->cost <= step->least) g_string_append(text, ", the least possible");
}

static void add_step(GString *text, const Focus *focus) {
    const WarpStep *step = focus->step;
    g_autofree char *warp = caption_of_warp(focus->kernel, focus->at[AXIS_WARP]);
    g_string_append(text, warp);
    if (!step) {
        g_string_append(text, " never does this");
    } else if (step->kind == STEP_ACCESS) {
        add_access(text, focus);
    } else if (step->path_count > 1) {
        g_string_append_printf(text, " parts here, and runs %d%s paths in turn", step->path_count,
                               step->path_count == MOST_PATHS ? " or more" : "");
    } else if (step->kind == STEP_BRANCH) {
        g_string_append(text, " stays together here: its lanes all go one way");
    } else {
        g_string_append_printf(text, " runs this line in %d of its %d lanes",
                               __builtin_popcount(step->lanes), WARP_LANES);
    }
}

static void add_hazard(GString *text, const Hazard *hazard) {
    static const char *const titles[HAZARD_KIND_COUNT] = {
        [HAZARD_OUT_OF_BOUNDS] = "An access out of bounds",
        [HAZARD_DIVERGENT_BARRIER] = "A barrier that not all threads reach",
        [HAZARD_RACE] = "A race",
        [HAZARD_UNINITIALISED] = "A value that nothing wrote",
        [HAZARD_WARP_IN_STEP] = "Lanes that count on running in step",
        [HAZARD_BENIGN_RACE] = "A race that did no harm with this data",
        [HAZARD_UNUSED_RESULT] = "A partial result that is left out",
        [HAZARD_ROUNDING] = "A sum that rounding has spoilt",
    };
    g_string_append(text, titles[hazard->kind]);
    if (hazard->kind != HAZARD_DIVERGENT_BARRIER)
        g_string_append_printf(text, ", in %s", space_words[hazard->array.space]);
    if (hazard->allowed)
        g_string_append_printf(text, ". %s allows it",
                               hazard->commented ? "A comment" : "The script");
}

char *caption_of(const Focus *focus) {
    GString *text = g_string_new(NULL);
    if (focus->hazard) {
        add_hazard(text, focus->hazard);
    } else if (!focus->line->counts.instructions) {
        g_string_append(text, "No instruction that ran belongs to this line");
    } else if (!focus->kernel->warp_count) {
        g_string_append(text, "No warp of this kernel was traced");
    } else {
        add_step(text, focus);
    }
    return g_string_free(g_string_append_c(text, '.'), false);
}

static void add_extents(GString *text, Index3 extents, const char *noun) {
    g_string_append(text, units_count(extents.x).text);
    if (extents.y > 1 || extents.z > 1) g_string_append_printf(text, "×%d", extents.y);
    if (extents.z > 1) g_string_append_printf(text, "×%d", extents.z);
    g_string_append_printf(text, " %s%s", noun, plural(MAX(extents.x, MAX(extents.y, extents.z))));
}

char *caption_of_elements(const Focus *focus) {
    GString *text = g_string_new(NULL);
    add_extents(text, focus->kernel->grid, "block");
    g_string_append(text, " of ");
    add_extents(text, focus->kernel->block, "thread");
    g_string_append(text, ". A column is a thread");
    if (focus->access) {
        g_string_append_printf(text, ", and what line %d %s", focus->line->place.line,
                               verb_of(focus->access->kind));
    }
    return g_string_free(g_string_append_c(text, '.'), false);
}

char *caption_sample(const InspectedKernel *kernel) {
    if (kernel->cut_short) return g_strdup("part of a block");
    if (kernel->blocks_run >= kernel->blocks) return g_strdup("");
    return g_strdup_printf("%s of %s blocks", units_count(kernel->blocks_run).text,
                           units_count(kernel->blocks).text);
}

char *caption_provenance(const InspectedKernel *kernel) {
    g_autofree char *sample = caption_sample(kernel);
    const char *doubt = kernel->doubtful ? ", from unfinished data" : "";
    return g_strdup_printf("counted%s%s%s, not timed", *sample ? " in " : "", sample, doubt);
}

static Actor actor_of(const Focus *focus, const Party *party) {
    static const char *const verbs[] = {
        [ACCESS_LOAD] = "reads", [ACCESS_STORE] = "writes", [ACCESS_ATOMIC] = "updates"};
    const KernelLine *line = inspection_line(focus->kernel, party->place);
    // The hazard may be of another launch than the traced one, with another grid.
    Index3 grid = focus->kernel->grid;
    Index3 extents = {1, MAX(grid.y, party->block.y + 1), MAX(grid.z, party->block.z + 1)};
    g_autofree char *thread = bracketed(party->thread, focus->hazard->extents);
    g_autofree char *block = bracketed(party->block, extents);
    return (Actor){
        .who = g_strdup_printf("thread %s of block %s", thread, block),
        .verb = verbs[party->kind],
        .writes = party->kind != ACCESS_LOAD,
        .line = party->place.line,
        .text = line ? line->text + strspn(line->text, " \t") : "",
    };
}

static char *target_of(const Hazard *hazard) {
    const InspectedArray *array = &hazard->array;
    if (hazard->kind == HAZARD_DIVERGENT_BARRIER) return g_strdup("");
    if (!*array->name) return g_strdup("an address");
    g_autofree char *element = words_hazard_element(hazard);
    GString *plain = g_string_new(element);
    g_string_replace(plain, ",", "", 0);
    return g_string_free(plain, false);
}

static char *bounds_remark(const Hazard *hazard) {
    const InspectedArray *array = &hazard->array;
    if (hazard->freed) return g_strdup("after it was freed");
    if (!*array->name) return g_strdup("in no array");
    if (hazard->facts.cause == INDEX_LEFT_ROW) return g_strdup("outside its row");
    if (hazard->offset < 0) return g_strdup("before its start");
    return g_strdup_printf("past the last of %s",
                           units_count(array->bytes / array->element_bytes).text);
}

static char *remark_of(const Hazard *hazard) {
    switch (hazard->kind) {
    case HAZARD_OUT_OF_BOUNDS: return bounds_remark(hazard);
    case HAZARD_DIVERGENT_BARRIER:
        if (hazard->race_cause == RACE_ABSENT_LANE) return g_strdup("the second takes no part");
        return g_strdup(hazard->hangs ? "they never meet" : "they wait at different places");
    case HAZARD_BENIGN_RACE:
    case HAZARD_RACE: return g_strdup("nothing orders them");
    case HAZARD_UNINITIALISED: return g_strdup("never written");
    case HAZARD_WARP_IN_STEP: return g_strdup("no __syncwarp() between them");
    case HAZARD_UNUSED_RESULT: return g_strdup("never reaches the result");
    case HAZARD_ROUNDING: return g_strdup("too large for its terms");
    case HAZARD_KIND_COUNT: break;
    }
    g_assert_not_reached();
}

Story story_of(const Focus *focus) {
    const Hazard *hazard = focus->hazard;
    Story story = {.target = target_of(hazard), .remark = remark_of(hazard)};
    story.actors[story.actor_count++] = actor_of(focus, &hazard->first);
    bool idle_echo = hazard->kind == HAZARD_UNINITIALISED &&
                     place_equal(hazard->first.place, hazard->second.place);
    if (hazard->has_second && !idle_echo)
        story.actors[story.actor_count++] = actor_of(focus, &hazard->second);
    for (int i = 0; hazard->kind == HAZARD_DIVERGENT_BARRIER && i < story.actor_count; i++) {
        story.actors[i].verb = "is at";
        story.actors[i].writes = true;
    }
    if (hazard->kind == HAZARD_UNINITIALISED) {
        story.actors[1].verb = "uses it";
        story.actors[1].writes = false;
    }
    return story;
}

void story_clear(Story *story) {
    for (int i = 0; i < story->actor_count; i++) g_free(story->actors[i].who);
    g_free(story->target);
    g_free(story->remark);
}
