// The words that go with a picture of a focus. Free each with g_free.
#pragma once

#include "explain/lanes/focus.h"

// What the picture shows, in a sentence or two.
char *caption_of(const Focus *focus);
// The same for the table of threads and elements. `focus` is from focus_on_elements.
char *caption_of_elements(const Focus *focus);
// "Block 0, warp 1", for one of the kernel's traced warps.
char *caption_of_warp(const InspectedKernel *kernel, int warp);
// "→ line 9", or "path 2" where the line is not known. `focus` is on a branch.
char *caption_of_path(const Focus *focus, int path);
// "counted, not timed", with any sampling.
char *caption_provenance(const InspectedKernel *kernel);
// "8 of 4,096 blocks" where the kernel's counts come from a sample, or what else limits them;
// otherwise empty.
char *caption_sample(const InspectedKernel *kernel);

// One thread's row in the picture of a hazard.
typedef struct {
    char *who;        // "thread 3 of block 0"
    const char *verb; // "writes"
    bool writes;
    int line;
    const char *text; // The line's source with no indent; empty if it is not at hand.
} Actor;

// A hazard as its threads, and what stands between them.
typedef struct {
    Actor actors[2];
    int actor_count;
    char *target; // "tile[3]"; empty for a barrier.
    char *remark; // "nothing orders them"
} Story;

// `focus` is on a hazard.
Story story_of(const Focus *focus);
void story_clear(Story *story);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Story, story_clear)
