// Where the user is in the course: the lesson, the step, its settings and their prediction.
// Nothing here measures or draws. Only tour.c writes to a Tour.
#pragma once

#include "progress.h"
#include "script/experiment.h"

typedef struct {
    GPtrArray *paths;      // The scripts that the arrow keys go through. Borrowed.
    GPtrArray *titles;     // Theirs, as far as they have been read.
    Invocation invocation; // What the command line gave a whole program. Borrowed.
    int lesson, step;
    bool on_copy;           // The user's own copy of a shipped lesson stands in for it.
    Experiment *experiment; // The last that opened, or NULL.
    Origin *unedited;       // Its sources as they were when the user turned to it.
    GError *trouble;        // Why the script does not open now.
    GPtrArray *files;       // The sources that the last attempt to open it read.
    Settings *settings;
    json_t *memory; // By lesson and step: "changes" and "choice" since the explorer started.
    Progress *progress;
    unsigned edition; // Counts the changes to the progress, so that a caller knows when to save.
} Tour;

enum { PREDICTION_PENDING = -1, PREDICTION_SKIPPED = 0 };

// *notice is set if the progress file cannot be used. No lesson is open yet.
void tour_init(Tour *tour, GPtrArray *paths, char **notice);
void tour_clear(Tour *tour);

const char *tour_path(const Tour *tour);
// The lesson's path, or its copy's. Free with g_free.
char *tour_script(const Tour *tour);
// Whether the lesson is a shipped one of which the user has a copy.
bool tour_has_copy(const Tour *tour);
// NULL with no experiment.
const Step *tour_step(const Tour *tour);
// Whether the settings differ from the step's.
bool tour_is_changed(const Tour *tour);
// The lesson that was visited last, and the step where the user stopped in the present one.
int tour_latest_lesson(const Tour *tour);
int tour_latest_step(const Tour *tour);
// The prediction, from 1. A class has not seen what its lecturer answered in rehearsal, so
// `for_class` leaves out the answers of earlier sittings.
int tour_choice(const Tour *tour, bool for_class);

// Closes the script and turns to another, which tour_open then opens.
void tour_turn_to(Tour *tour, int lesson);
// Reads the script again. If that fails, it sets `trouble` and keeps the experiment that it had.
bool tour_open(Tour *tour);
// Uses the user's copy from the next tour_open, making it if need be, or the lesson itself.
bool tour_use_copy(Tour *tour, bool on_copy, GError **error);
// Takes the step's settings under the user's changes, less any that the script no longer accepts.
void tour_go_to_step(Tour *tour, int step);
// Takes the reference.
void tour_set_settings(Tour *tour, Settings *settings);
void tour_predict(Tour *tour, int choice);
// Notes in the progress which choice the measurement bore out.
void tour_mark(Tour *tour, int answer);
// Reads a few more titles, since all at once would hold up a key. False if it had them all.
bool tour_read_titles(Tour *tour);
