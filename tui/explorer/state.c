#include "explorer/state.h"

#include "views/excerpt.h"

void state_init(State *state, Dispatcher *dispatcher, Source source, GPtrArray *paths) {
    *state = (State){0};
    tour_init(&state->tour, paths, &state->display.notice);
    measuring_init(&state->measuring, dispatcher, source);
    saves_init(&state->saves);
}

void state_clear(State *state) {
    saves_clear(&state->saves);
    live_clear(&state->live);
    gathering_clear(&state->gathering);
    measuring_clear(&state->measuring);
    display_dismiss(&state->display);
    tour_clear(&state->tour);
}

void state_advance(State *state) {
    gathering_advance(&state->gathering, &state->tour, &state->display, &state->measuring);
    saves_advance(&state->saves, &state->tour, &state->measuring,
                  state->display.view == VIEW_HISTORY);
    LiveNews news = live_advance(&state->live, &state->measuring, &state->tour);
    if (news == LIVE_UNATTENDED) {
        display_notify(&state->display,
                       "Measuring stopped after %d minutes with no key. M goes on.",
                       LIVE_UNATTENDED_MINUTES);
    } else if (news == LIVE_DISAGREED) {
        display_notify(&state->display, "Measuring stopped at this run, which went wrong.");
    }
    int answer = state->gathering.reading.answer;
    if (answer && state_choice(state) > 0) tour_mark(&state->tour, answer);
}

Scene state_scene(const State *state) {
    const Display *display = &state->display;
    const Step *step = tour_step(&state->tour);
    const Run *backdrop = measuring_backdrop(&state->measuring);
    const Experiment *experiment = state->tour.experiment;
    const Knob *size = experiment ? experiment_knob(experiment, "size") : NULL;
    Choice larger = size ? knob_neighbour(size, settings_get(state->tour.settings, "size"), 1)
                         : (Choice){CHOICE_NONE};
    const Live *live = &state->live;
    bool is_live = live->subject && live->subject == state->measuring.current;
    return (Scene){
        .run = state->measuring.current,
        .ghost = backdrop,
        .pinned = backdrop && backdrop == state->measuring.baseline,
        .latest = is_live ? live->latest : NULL,
        .history = is_live ? &live->history : NULL,
        .inspection = measuring_inspection(&state->measuring),
        .inspection_before = state->measuring.inspection_before,
        .cue = step ? excerpt_follow(state->measuring.current, step->cue, state->tour.unedited)
                    : (Cue){0},
        .hushed = state_is_hushed(state),
        .aim = display->aim,
        .focus = step ? step->focus : NULL,
        .hide = step ? step->hide : NULL,
        .changed = tour_is_changed(&state->tour),
        .size_can_grow = larger.kind != CHOICE_NONE,
        .size_is_chosen = size && size == &experiment->knobs[display->knob],
        .large = display->large,
        .sweep = state->gathering.sweep,
        .assembly = state->gathering.assembly,
        .other_assembly = state->gathering.other_assembly,
        .versions = state->saves.versions,
        .version = display->version,
        .zoom = display->zoom,
        .turn = display->turn,
        .scroll = display->scroll,
    };
}

bool state_offers(const State *state, ViewId view, const Run *run) {
    const Versions *versions = state->saves.versions;
    if (view != VIEW_HISTORY) return view_applies(view, run);
    return state->tour.experiment && versions_count(versions) > 1;
}

int state_choice(const State *state) {
    const Step *step = tour_step(&state->tour);
    return step && step->question ? tour_choice(&state->tour, state->display.large)
                                  : PREDICTION_SKIPPED;
}

bool state_is_asking(const State *state) {
    return state_choice(state) == PREDICTION_PENDING;
}

bool state_is_hushed(const State *state) {
    return state_is_asking(state) || state->display.blank;
}

Settings *state_nearest_recorded(const State *state) {
    const Measuring *measuring = &state->measuring;
    const Run *run = measuring->current;
    if (!run) return NULL;
    bool unrecorded = g_error_matches(run->error, WW_ERROR, ERROR_UNRECORDED) ||
                      (run->source == SOURCE_CPU && measuring->preferred == SOURCE_AUTO);
    if (!unrecorded) return NULL;
    return dispatcher_nearest_recorded(measuring->dispatcher, state->tour.experiment,
                                       state->tour.settings);
}

const GError *state_error(const State *state) {
    if (state->tour.trouble) return state->tour.trouble;
    return state->measuring.current ? state->measuring.current->error : NULL;
}
