// Everything that the screen shows, in parts that each have an owner. Keys change it (actions.c),
// and frame.c draws it. None of it touches the terminal.
#pragma once

#include "explorer/gathering.h"
#include "explorer/live.h"
#include "explorer/saves.h"

typedef struct {
    Tour tour;
    Display display;
    Measuring measuring;
    Gathering gathering;
    Live live;
    Saves saves;
} State;

// Takes over the dispatcher, and borrows the paths.
void state_init(State *state, Dispatcher *dispatcher, Source source, GPtrArray *paths);
void state_clear(State *state);
// Takes in what has been measured, and starts whatever is wanted next.
void state_advance(State *state);

// What the views draw. It borrows from the state, until the state next changes.
Scene state_scene(const State *state);
// Whether a view has a tab beside this run, which may be NULL.
bool state_offers(const State *state, ViewId view, const Run *run);
// The prediction: from 1, PREDICTION_SKIPPED or PREDICTION_PENDING. A step with no question counts
// as skipped.
int state_choice(const State *state);
bool state_is_asking(const State *state);
// Whether the figures are held back, by a question or by the lecturer.
bool state_is_hushed(const State *state);
// The recorded settings nearest to the present ones, if those are not recorded; otherwise NULL.
Settings *state_nearest_recorded(const State *state);
// What is wrong with the script or its run, or NULL.
const GError *state_error(const State *state);
