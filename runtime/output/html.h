// A lab report: one page that needs no other file.
#pragma once

#include "course/claim.h"

typedef struct Html Html;

Html *html_new(void);
// Returns the page, and frees the rest. Free it with g_free.
char *html_finish(Html *html);

// Starts an experiment. Steps and runs are added to the latest.
void html_add_title(Html *html, const Experiment *experiment);
// A step, from evidence that is complete. `choice` is the student's prediction from 1, or 0.
void html_add_step(Html *html, const Evidence *evidence, int choice);
// A run under settings of the student's own.
void html_add_run(Html *html, const Run *run, const char *heading);
void html_add_gap(Html *html, const char *heading, const char *why);

// One run as markup to put inside another page, such as a notebook. Free with g_free.
char *html_embed(const Run *run);
