// What is said about a run. A part that a step may hide has that part's name as a class.
#pragma once

#include "model/run.h"

typedef struct {
    bool has_toggles; // The page has them, so a finding may name the one to flip.
    // The findings that the page has had, which are not told again. A set of strings that it owns,
    // or NULL.
    GHashTable *told;
} NotesOptions;

// The comparison, the verdict, the findings, a program's stopwatches, and the rates.
void web_notes(GString *page, const Run *run, NotesOptions options);
// What the run printed, if anything.
void web_output(GString *page, const Run *run);
// The terms that `prose` uses, as a list. Appends nothing if it uses none.
void web_terms(GString *page, const char *prose);
