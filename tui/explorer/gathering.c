#include "explorer/gathering.h"

#include "course/study.h"

// One pass over everything that is wanted, in order of need, which notes the first thing missing.
typedef struct {
    const Tour *tour;
    const Measuring *measuring;
    Settings *missing;
    Goal goal;
} Pass;

static Run *want(Pass *pass, const Settings *settings, Goal goal) {
    Run *run = measuring_find(pass->measuring, settings, goal);
    if (!run && !pass->missing) {
        pass->missing = settings_ref(settings);
        pass->goal = goal;
    }
    return run;
}

static Run *want_measured(const Settings *settings, void *pass) {
    return want(pass, settings, GOAL_MEASURE);
}

// Toggles leave the machine code as it is, so the defaults stand in for them and one listing serves
// all.
static Run *want_assembly(Pass *pass, const Settings *settings) {
    g_autoptr(Settings) plain = settings_with_toggles(settings, pass->tour->experiment->defaults);
    return want(pass, plain, GOAL_ASSEMBLY);
}

static void forget_reading(Gathering *gathering) {
    g_free(gathering->reading.text);
    g_free(gathering->reading.draft);
    g_free(gathering->reading.why);
    g_free(gathering->reading.why_not);
    gathering->reading = (Reading){0};
}

static void forget_view(Gathering *gathering) {
    g_clear_pointer(&gathering->sweep, sweep_free);
    g_clear_pointer(&gathering->assembly, run_unref);
    g_clear_pointer(&gathering->other_assembly, run_unref);
}

void gathering_clear(Gathering *gathering) {
    forget_reading(gathering);
    forget_view(gathering);
}

// The settings to show beside the present ones: those before, if they built other code, or else a
// neighbouring variant.
static Settings *other_variant(const Pass *pass) {
    const Run *run = pass->measuring->current, *ghost = measuring_backdrop(pass->measuring);
    const Experiment *experiment = pass->tour->experiment;
    if (ghost && run->plan && ghost->origin == experiment->origin &&
        !build_equal(ghost->plan->build, run->plan->build))
        return settings_ref(ghost->settings);
    for (int i = 0; i < experiment->knob_count; i++) {
        const Knob *knob = &experiment->knobs[i];
        Choice value = settings_get(pass->tour->settings, knob->name);
        if (value.kind != CHOICE_WORD) continue;
        Choice neighbour = knob_neighbour(knob, value, -1);
        if (neighbour.kind == CHOICE_NONE) neighbour = knob_neighbour(knob, value, 1);
        if (neighbour.kind != CHOICE_NONE)
            return settings_with(pass->tour->settings, knob->name, neighbour);
    }
    return NULL;
}

static void gather_view(Gathering *gathering, Pass *pass, const Display *display) {
    const Tour *tour = pass->tour;
    forget_view(gathering);
    if (display->view == VIEW_SWEEP && tour->experiment->knob_count) {
        const Knob *knob = &tour->experiment->knobs[display->knob];
        gathering->sweep = study_sweep(knob, tour->settings, want_measured, pass);
    }
    if (display->view == VIEW_ASSEMBLY) {
        g_autoptr(Settings) other = other_variant(pass);
        gathering->assembly = run_ref(want_assembly(pass, tour->settings));
        gathering->other_assembly = other ? run_ref(want_assembly(pass, other)) : NULL;
    }
}

static bool has_times_for(const Run *run, const Tour *tour) {
    return run_is_measured(run) && run->goal == GOAL_MEASURE &&
           run->origin == tour->experiment->origin &&
           settings_equal(run->settings, tour_step(tour)->settings);
}

// The text's times do not wait for the inspection, though its claim must.
static void draft_step(Gathering *gathering, const Pass *pass) {
    const Step *step = tour_step(pass->tour);
    Experiment *experiment = pass->tour->experiment;
    // A key may have cut the step's own run off, and left it as the ghost.
    Evidence evidence = {.experiment = experiment, .step = step, .run = pass->measuring->in_hand};
    if (!has_times_for(evidence.run, pass->tour)) evidence.run = pass->measuring->ghost;
    if (gathering->reading.draft || step->sweep || !has_times_for(evidence.run, pass->tour)) return;
    if (claim_needs_before(step)) {
        const Settings *before = experiment->steps[step->before].settings;
        evidence.before = measuring_find(pass->measuring, before, GOAL_MEASURE);
        if (!run_is_complete(evidence.before)) return;
    }
    gathering->reading.draft = claim_text_so_far(&evidence);
}

static void read_step(Gathering *gathering, Pass *pass) {
    if (gathering->edition != pass->measuring->edition) forget_reading(gathering);
    gathering->edition = pass->measuring->edition;
    if (gathering->reading.text) return;
    g_autoptr(Sweep) sweep = NULL;
    Evidence evidence;
    const Tour *tour = pass->tour;
    if (!study_step(tour->experiment, tour_step(tour), want_measured, pass, &evidence, &sweep)) {
        draft_step(gathering, pass);
        return;
    }
    gathering->reading.text = claim_text(&evidence, NULL);
    gathering->reading.claim = claim_test(&evidence, &gathering->reading.why);
    gathering->reading.answer = claim_answer(&evidence, NULL);
}

// Every change of the run on screen makes a new edition, which forgets the reading and this with
// it.
static void read_goal(Gathering *gathering, Pass *pass) {
    const Step *step = tour_step(pass->tour);
    const Run *attempt = pass->measuring->current;
    if (!step->has_goal || gathering->reading.goal != CLAIM_NONE || !run_is_complete(attempt))
        return;
    Evidence evidence = {pass->tour->experiment, step, want_measured(step->settings, pass)};
    if (run_is_complete(evidence.run))
        gathering->reading.goal = claim_goal(&evidence, attempt, &gathering->reading.why_not);
}

// A class should not have to wait for the next step.
static void look_ahead(Pass *pass) {
    const Tour *tour = pass->tour;
    if (tour->step + 1 >= tour->experiment->step_count) return;
    const Step *next = tour_step(tour) + 1;
    g_autoptr(Sweep) sweep = NULL;
    Evidence evidence;
    study_step(tour->experiment, next, want_measured, pass, &evidence, &sweep);
    if (view_named(next->view) == VIEW_ASSEMBLY) want_assembly(pass, next->settings);
}

void gathering_advance(Gathering *gathering, const Tour *tour, const Display *display,
                       Measuring *measuring) {
    if (!tour->experiment) gathering_clear(gathering);
    // A recording answers at once, so there may be many rounds.
    for (bool started = tour->experiment != NULL; started;) {
        measuring_collect(measuring, tour);
        Pass pass = {tour, measuring};
        gather_view(gathering, &pass, display);
        read_step(gathering, &pass);
        read_goal(gathering, &pass);
        if (display->large) look_ahead(&pass);
        g_autoptr(Settings) missing = pass.missing;
        started = missing && measuring_fetch(measuring, tour, missing, pass.goal);
    }
}
