// The statements in which a hazard's two threads were, from which its cure is worked out.
#pragma once

#include "model/inspection/inspection.h"
#include "source/statements.h"

typedef struct {
    const InspectedKernel *kernel;
    const Hazard *hazard;
    Statements *statements; // Of the first party's file.
    // In the order of the source. Both are NULL unless both were found in that file.
    const Statement *upper, *lower;
    const Party *upper_party, *lower_party;
} RaceSite;

RaceSite race_site_of(const InspectedKernel *kernel, const Hazard *hazard);
void race_site_clear(RaceSite *site);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaceSite, race_site_clear)

// The statement on a line that best fits a pattern. NULL if the line has none.
const Statement *race_site_find(const RaceSite *site, int line, const char *pattern);
// The outermost branch or loop round a statement, or the statement itself, whose test depends on
// the thread. NULL if all of a block's threads get there together.
const Statement *race_site_divergence(const RaceSite *site, const Statement *statement);
bool race_is_across_blocks(const Hazard *hazard);

// Whether a regular expression matches, in text that need not be UTF-8.
bool code_matches(const char *code, const char *pattern);
// The text of its first group, or NULL. Free it with g_free.
char *code_capture(const char *code, const char *pattern);
