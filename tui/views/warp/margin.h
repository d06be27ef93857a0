// A kernel's source, with what each line costs in the margin.
#pragma once

#include "explain/lanes/focus.h"
#include "views/listing.h"

typedef struct {
    const Focus *focus;       // With a line.
    const Inspection *before; // Gives the column "was"; may be NULL.
    bool bare;                // The source alone, since the costs would give an answer away.
    Cue cue;
    bool has_shares; // Each line's share of the estimated time may be shown.
} Sourced;

// The rows that the whole source takes, less the heading's.
int margin_rows(Sourced sourced, int width);
int margin_titles_width(Sourced sourced, int width);
// Draws the columns' titles at the right of `heading`, and returns the column where they start.
int margin_draw(Sourced sourced, Pane heading, Pane pane);
