// The views. Each is a pure function from a scene to a pane.
#pragma once

#include "client/versions.h"
#include "explain/lanes/focus.h"
#include "explain/sweep.h"
#include "screen/sheet.h"
#include "views/history.h"
#include "views/listing.h"

typedef enum {
    VIEW_BARS,
    VIEW_TIMELINE,
    VIEW_SWEEP,
    VIEW_CODE,
    VIEW_ASSEMBLY,
    VIEW_WARP,
    VIEW_ROOFLINE,
    VIEW_HISTORY,
    VIEW_COUNT,
} ViewId;

// All is borrowed, and any pointer may be NULL.
typedef struct {
    const Run *run;   // For the settings in force, and no others. It may have no data yet.
    const Run *ghost; // What came before it, or the pinned baseline.
    bool pinned;
    // While it is measured continuously: the newest times of `run`, and the last few.
    const Run *latest;
    const TimeHistory *history;
    const Sweep *sweep;
    const Versions *versions;
    int version; // The number of the chosen one; 0 for the latest.
    const Run *assembly, *other_assembly;
    // The run's inspection, and the last that differed. Counts hold for any source of times, so
    // that one need not be the ghost's.
    const Inspection *inspection, *inspection_before;

    GStrv focus, hide; // A step's.
    Cue cue;
    bool changed; // The user has left the step's settings, so only bars are still held back.
    bool hushed;  // A question is open, or the lecturer has blanked the figures.
    bool size_can_grow, size_is_chosen; // What the + key would do.

    bool large;     // For a projector.
    int columns;    // The screen's, for a view that is asked how many rows its words need.
    bool still;     // Printed once, so it has room for everything and no keys.
    bool paired;    // Another view is on the screen too.
    bool aside;     // It is that other view, and the keys are not its own.
    int zoom, turn; // How often z and v have been pressed.
    int scroll;     // A view brings this within range.
    Aim aim;
} Scene;

// What the up and down keys do in a view.
typedef enum { VERTICAL_KNOB, VERTICAL_SCROLL, VERTICAL_LINE, VERTICAL_VERSION } Vertical;

typedef struct {
    const char *name, *title;
    const char *keys; // For the footer.
    bool shows_figures;
    Vertical vertical;
    void (*draw)(Scene *scene, Pane pane);
    // The height below which it loses something. NULL for a view that can scroll.
    int (*least_rows)(const Scene *scene);
    bool (*applies)(const Run *run); // Whether it has a tab. NULL for one that always has.
} View;

extern const View views[VIEW_COUNT];
ViewId view_named(const char *name);
// `run` may be NULL.
bool view_applies(ViewId view, const Run *run);

void view_bars(Scene *scene, Pane pane);
int view_bars_rows(const Scene *scene);
void view_timeline(Scene *scene, Pane pane);
int view_timeline_rows(const Scene *scene);
void view_sweep(Scene *scene, Pane pane);
int view_sweep_rows(const Scene *scene);
void view_curves(const Scene *scene, Pane pane); // The Sweep view over size.
void view_code(Scene *scene, Pane pane);
void view_assembly(Scene *scene, Pane pane);
void view_warp(Scene *scene, Pane pane);
int view_warp_rows(const Scene *scene);
void view_roofline(Scene *scene, Pane pane);
int view_roofline_rows(const Scene *scene);
void view_history(Scene *scene, Pane pane);
int view_history_rows(const Scene *scene);

// Whether the step holds back this part of the screen: a bar, "busy", "findings", "comparison",
// "counts" or "result".
bool scene_hides(const Scene *scene, const char *part);
// Whether a step's list names a bar.
bool scene_lists(GStrv list, const Run *run, int watch);
// The run whose times are to be shown.
const Run *scene_timed(const Scene *scene);
Style view_ink(int watch);
// A line of explanation in the place of a view.
void view_say(Pane pane, const char *text);
