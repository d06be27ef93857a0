#include "explorer/navigation.h"

#include "course.h"
#include "course/exercise/exercise.h"

void navigate_answer(State *state, int choice) {
    if (!state_is_asking(state)) return;
    tour_predict(&state->tour, choice);
    if (!state_is_asking(state)) state->display.page = state->display.pages = 0;
}

void navigate_to_settings(State *state, Settings *settings) {
    tour_set_settings(&state->tour, settings);
    saves_move_on(&state->saves);
    // The Code view opens where the change shows.
    if (state->display.view == VIEW_CODE) display_show(&state->display, VIEW_CODE);
    measuring_start(&state->measuring, &state->tour, true);
}

static void navigate_to_step(State *state, int number) {
    const Experiment *experiment = state->tour.experiment;
    tour_go_to_step(&state->tour, number);
    const Step *step = tour_step(&state->tour);
    const Knob *knob =
        step->sweep ? experiment_knob(experiment, step->sweep) : experiment_first_knob(experiment);
    state->display.knob = knob ? (int)(knob - experiment->knobs) : 0;
    saves_move_on(&state->saves);
    display_arrive(&state->display, view_named(step->view));
    measuring_start(&state->measuring, &state->tour, false);
}

static void warn(State *state) {
    g_autofree char *warning = course_warning(state->tour.experiment);
    if (warning) display_notify(&state->display, "%s", warning);
}

void navigate_to_lesson(State *state, int lesson, int step) {
    Tour *tour = &state->tour;
    measuring_reset(&state->measuring);
    tour_turn_to(tour, lesson);
    if (!tour_open(tour)) return;
    saves_note_opening(&state->saves, tour);
    warn(state);
    if (experiment_is_exercise(tour->experiment))
        display_notify(&state->display,
                       "This is an exercise's starter. To solve it, run: warpwatch %s",
                       tour_path(tour));
    if (tour_has_copy(tour))
        display_notify(&state->display,
                       "You have an edited copy of this lesson. Press u to use it.");
    navigate_to_step(state, step == STEP_LATEST ? tour_latest_step(tour) : step);
}

void navigate_by(State *state, int direction) {
    const Tour *tour = &state->tour;
    int step = tour->step + direction, lesson = tour->lesson + direction;
    if (tour->experiment && step >= 0 && step < tour->experiment->step_count) {
        navigate_to_step(state, step);
    } else if (lesson >= 0 && lesson < (int)tour->paths->len) {
        navigate_to_lesson(state, lesson, direction > 0 ? 0 : STEP_LAST);
    } else if (direction > 0) {
        display_notify(&state->display, "That was the last step. Press o for a lab report.");
    } else {
        display_notify(&state->display, "This is the first step.");
    }
}

void navigate_reload(State *state) {
    Tour *tour = &state->tour;
    bool first = !tour->experiment;
    if (!tour_open(tour)) return;
    if (saves_note_opening(&state->saves, tour) && state->display.view == VIEW_HISTORY)
        display_show(&state->display, VIEW_HISTORY);
    warn(state);
    measuring_forget(&state->measuring);
    if (first || tour->step >= tour->experiment->step_count) {
        navigate_to_step(state, tour->step);
        return;
    }
    state->display.knob = CLAMP(state->display.knob, 0, MAX(tour->experiment->knob_count - 1, 0));
    tour_go_to_step(tour, tour->step);
    measuring_start(&state->measuring, tour, true);
}

void navigate_swap_copy(State *state) {
    Tour *tour = &state->tour;
    if (!tour->on_copy && !tour_has_copy(tour)) {
        display_notify(&state->display,
                       "There is no copy to switch to. On a shipped lesson, e makes one.");
        return;
    }
    tour_use_copy(tour, !tour->on_copy, NULL);
    navigate_reload(state);
    g_autofree char *copy = course_copy_path(tour_path(tour));
    if (tour->on_copy) {
        display_notify(&state->display, "This is your copy, %s", copy);
    } else {
        display_notify(&state->display, "This is the lesson as shipped. Your copy stays in %s",
                       copy);
    }
}
