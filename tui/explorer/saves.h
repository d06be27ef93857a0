// Follows the user's saves: it keeps each version, gives it its runs, and runs an earlier one again
// where the settings or the source have changed since. Only saves.c writes to a Saves.
#pragma once

#include "client/versions.h"
#include "explorer/measuring.h"

typedef struct {
    GHashTable *by_path; // The Versions of each script that has been opened.
    Versions *versions;  // The present script's, or NULL.
    bool is_fresh;       // It was saved, and the step and the settings have stayed as they were.
    // An earlier version's run that is under way.
    Run *rerun;
    int rerun_number;
    bool owes_baseline; // What the latest version is to be compared with is not known yet.
} Saves;

void saves_init(Saves *saves);
void saves_clear(Saves *saves);
// Call it whenever the tour has opened its script. Returns whether that is a new version of one
// that it knew.
bool saves_note_opening(Saves *saves, const Tour *tour);
// The user has gone on to other settings, so the last save is no longer news.
void saves_move_on(Saves *saves);
// Takes in finished runs, and starts the next that is lacking. With `wants_all` every version is to
// have one, and otherwise only what a fresh save is compared with.
void saves_advance(Saves *saves, const Tour *tour, Measuring *measuring, bool wants_all);
// Whether there is a sentence to say of the last save.
bool saves_have_news(const Saves *saves, const Measuring *measuring);
