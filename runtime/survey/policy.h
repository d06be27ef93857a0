// How much of a run is simulated. Every limit is in warp instructions and none is in time, so a
// busy machine gives the same answer as an idle one.
#pragma once

#include <glib.h>
#include <stdbool.h>

// The first five are in order of thoroughness: what one finds holds all that those before it do.
typedef enum {
    POLICY_ESTIMATES,   // The estimates alone, to test a profile.
    POLICY_FIRST_LOOK,  // What fits between a save and the next look at the screen.
    POLICY_USUAL,       // Counts and hazards beside a GPU, which gives the results.
    POLICY_SCRIPT,      // The same with no GPU, so with every block's results.
    POLICY_EVERY_BLOCK, // Every block of every launch.
    POLICY_RESULTS,     // The results alone, of work that has been inspected before.
    POLICY_PROGRAM,     // A program's host code needs results, and may ask for any number.
    POLICY_PROGRAM_FIRST_LOOK,
    POLICY_GRADING,
    POLICY_COUNT,
} PolicyId;

#define POLICY_UNLIMITED (G_MAXINT64 / 4)
enum { POLICY_USUAL_TIMEOUT_S = 10 }; // The table's limits are for this.

typedef struct {
    const char *name;
    // For the first launch's hazards and counts. Later ones get less, as allowance.h says.
    gint64 searching, counting;
    // For the results of all launches, and of one. Once a launch does not fit, results are lost,
    // and only the blocks that are counted run.
    gint64 results, launch_results;
    gint64 block_instructions; // A block that takes more is taken never to end.
    gint64 blocks;             // Of one sample, or 0 for any. Each costs the pages that it touches.
    gint64 tracing;            // For the blocks of one estimate. With 0 there are no estimates.
    int estimates;             // How many of a kernel's later launches may have their own.
    unsigned threads;          // Of the host's.
    bool never_samples;        // Passing `results` ends the run, as an endless loop does.
    bool preliminary;          // A fuller survey will follow.
    double timeout_s;          // What the limits were worked out from.
} Policy;

// A time limit above the usual one raises the limits on results and on a block in proportion.
Policy policy_of(PolicyId id, double timeout_s);
// The same with another limit on the results, such as an exercise's own.
Policy policy_with_limit(PolicyId id, gint64 results);
// POLICY_COUNT for a name that none has.
PolicyId policy_named(const char *name);
const char *policy_name(PolicyId id);
