// Everything that the exercises' screen shows. Keys change it (keys.c), and draw.c draws it. None
// of it touches the terminal.
#pragma once

#include "course/exercise/grader.h"
#include "explain/lanes/focus.h"
#include "options.h"
#include "practice/timing.h"
#include "progress.h"

typedef enum { PAGE_TASK, PAGE_WARP, PAGE_DETAILS, PAGE_SOLUTION, PAGE_LIST, PAGE_HELP } Page;

typedef struct {
    GPtrArray *paths;  // The exercises that the arrow keys go through. Borrowed.
    GPtrArray *titles; // Theirs, once the list has been asked for.
    int at;
    Exercise *exercise; // NULL if the script does not open.
    GError *trouble;    // Why it does not, or why the starter could not be copied.
    char *file;         // The student's.
    GPtrArray *watched; // A save of any of these calls for desk_reload.

    Grader *grader;
    Marks *marks;   // The last that were finished, or NULL.
    Marks *running; // Those that will replace them, or NULL.
    Run *before;    // What the chosen test ran before the last save, for the "was" column.
    Timing timing;
    Progress *progress;

    Page page;
    int chosen; // The test that is drawn.
    Aim aim;
    int zoom, scroll, listed;
    char *notice; // Stands until the next key.
} Desk;

// The listener hears of news from the worker, and should then call desk_advance. No exercise is
// open yet. Call desk_clear even if it fails.
bool desk_init(Desk *desk, const Options *options, GPtrArray *paths, DispatcherListener *listener,
               void *data, GError **error);
void desk_clear(Desk *desk);
// The first that is not done; after that, the last.
int desk_first_undone(const Desk *desk);
// Opens an exercise, copies its starter if the student has none, and runs the tests.
void desk_turn_to(Desk *desk, int index);
// Reads the script and the student's file again, and runs the tests.
void desk_reload(Desk *desk);
// Takes in what has finished, and starts whatever is wanted next.
void desk_advance(Desk *desk);
void desk_notify(Desk *desk, const char *format, ...) G_GNUC_PRINTF(2, 3);

// NULL until the tests have run.
const Mark *desk_mark(const Desk *desk);
// The run behind it. NULL for a hidden test, whose inputs the pictures would give away.
Run *desk_run(const Desk *desk);
// Whether the file as it now stands passes every test.
bool desk_passes(const Desk *desk);
// Whether that exercise has ever been passed.
bool desk_is_done(const Desk *desk, int index);
int desk_hints_shown(const Desk *desk);
void desk_show_hint(Desk *desk);
