// The few lines of code that a step speaks of, for a screen with no room for the whole kernel.
#pragma once

#include "model/run.h"
#include "screen/canvas.h"
#include "source/cue.h"

// A cue that was written for `earlier`, for a run of the same script after edits. Where they took
// the cue's words off its line, it names what that line became.
Cue excerpt_follow(const Run *run, Cue cue, const Origin *earlier);
// The line that a cue names in the run's device code, or failing that its host code or its exported
// program, with no indent. NULL if there is none. Free with g_free.
char *excerpt_line(const Run *run, Cue cue);
// The rows that the cued lines take by themselves; 0 if there are none.
int excerpt_rows(const Run *run, Cue cue, int width);
// Draws the cued lines and as many of their neighbours as fit whole. Returns the rows used.
int excerpt_draw(const Run *run, Cue cue, Pane pane);
