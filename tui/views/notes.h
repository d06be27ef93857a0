// What is said of a run in words. Whatever the room, a note is never cut in mid-sentence.
#pragma once

#include "views/view.h"

// The lines under the bars: the comparison, the verdict, and as many findings and rates as fit.
void notes_draw(const Scene *scene, Pane pane);
// The rows that those must have: two, or more for the news that the result is wrong.
int notes_least_rows(const Scene *scene, int width);
// The lines under the Warp view's picture: the findings about one line, and the verdict.
void notes_draw_at(const Scene *scene, Place place, Pane pane);
// The rows that those would take of `pane`.
int notes_rows_at(const Scene *scene, Place place, Pane pane);
// The verdict, every finding and what the program printed.
void notes_list(Sheet *sheet, const Scene *scene);
// Everything: each finding with its background, how the times were taken, and what the program
// printed.
void notes_explain(Sheet *sheet, const Scene *scene);
// What stands above a run's output. Static.
const char *notes_output_title(const Run *run);
