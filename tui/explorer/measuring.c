#include "explorer/measuring.h"

enum { SHELF_SIZE = 600 }; // Above the longest sweep, twice over.

void measuring_init(Measuring *measuring, Dispatcher *dispatcher, Source preferred) {
    *measuring = (Measuring){
        .dispatcher = dispatcher,
        .preferred = preferred,
        .shelf = g_ptr_array_new_with_free_func((GDestroyNotify)run_unref),
    };
}

void measuring_clear(Measuring *measuring) {
    measuring_reset(measuring);
    g_ptr_array_unref(measuring->shelf);
    dispatcher_free(measuring->dispatcher);
}

static void hold(Run **slot, Run *run) {
    Run *old = *slot;
    *slot = run_ref(run);
    run_unref(old);
}

static bool answers(const Run *run, const Settings *settings, Goal goal) {
    return run && run->goal == goal && settings_equal(run->settings, settings);
}

// SOURCE_AUTO stands for any.
static Run *on_shelf(const Measuring *measuring, const Settings *settings, Goal goal,
                     Source source) {
    for (guint i = measuring->shelf->len; i-- > 0;) {
        Run *run = measuring->shelf->pdata[i];
        if (answers(run, settings, goal) && (source == SOURCE_AUTO || run->source == source))
            return run;
    }
    return NULL;
}

Run *measuring_find(const Measuring *measuring, const Settings *settings, Goal goal) {
    return on_shelf(measuring, settings, goal, measuring->source);
}

static void shelve(Measuring *measuring) {
    g_autoptr(Run) run = g_steal_pointer(&measuring->in_hand);
    if (!run || run->cancelled || !run->done || measuring->passing) return;
    Run *older = on_shelf(measuring, run->settings, run->goal, run->source);
    if (older) {
        g_ptr_array_remove(measuring->shelf, older);
        measuring->edition++;
    }
    if (measuring->shelf->len >= SHELF_SIZE) g_ptr_array_remove_index(measuring->shelf, 0);
    g_ptr_array_add(measuring->shelf, g_steal_pointer(&run));
}

static void begin_run(Measuring *measuring, const Tour *tour, const Settings *settings,
                      Source source, Goal goal, bool is_asked) {
    shelve(measuring);
    measuring->passing = false;
    measuring->in_hand =
        is_asked ? dispatcher_start(measuring->dispatcher, tour->experiment, settings, source, goal)
                 : dispatcher_start_unasked(measuring->dispatcher, tour->experiment, settings,
                                            source, goal);
}

Inspection *measuring_inspection(const Measuring *measuring) {
    return measuring->current ? measuring->current->inspection : NULL;
}

// A toggle leaves the counts as they are, and the ones before them stay worth comparing with.
static void keep_inspection(Measuring *measuring, const Tour *tour) {
    Inspection *inspection = measuring_inspection(measuring);
    if (!inspection) return;
    const Run *run = measuring->current;
    g_autoptr(Settings) knobs = settings_with_toggles(tour->settings, run->settings);
    if (run->origin == tour->experiment->origin && settings_equal(knobs, run->settings)) return;
    inspection_unref(measuring->inspection_before);
    measuring->inspection_before = inspection_ref(inspection);
}

// What went wrong once may go right now.
static void forget_failures(Measuring *measuring) {
    for (guint i = measuring->shelf->len; i-- > 0;) {
        const Run *run = measuring->shelf->pdata[i];
        if (run->error) g_ptr_array_remove_index(measuring->shelf, i);
    }
}

void measuring_start(Measuring *measuring, const Tour *tour, bool fresh) {
    if (run_has_data(measuring->current)) hold(&measuring->ghost, measuring->current);
    keep_inspection(measuring, tour);
    measuring->edition++;
    measuring->halted = false;
    measuring->arrived = !fresh;
    forget_failures(measuring);
    // With no GPU, each setting gets the recording if that has it, and the CPU if not.
    bool chooses = measuring->preferred == SOURCE_AUTO && measuring->source != SOURCE_GPU;
    Source source = chooses ? SOURCE_AUTO : measuring->source;
    Run *shelved = fresh ? NULL : on_shelf(measuring, tour->settings, GOAL_MEASURE, source);
    // The projector's layout measures the next step ahead of time, and may be in the middle of it.
    bool under_way = !fresh && !measuring->passing &&
                     answers(measuring->in_hand, tour->settings, GOAL_MEASURE) &&
                     !measuring->in_hand->error && !measuring->in_hand->cancelled;
    if (shelved) {
        dispatcher_cancel(measuring->dispatcher);
    } else if (!under_way) {
        begin_run(measuring, tour, tour->settings, source, GOAL_MEASURE, true);
    }
    hold(&measuring->current, shelved ? shelved : measuring->in_hand);
}

void measuring_repeat(Measuring *measuring, const Tour *tour) {
    g_ptr_array_set_size(measuring->shelf, 0);
    dispatcher_ask_anew(measuring->dispatcher);
    measuring_start(measuring, tour, true);
}

void measuring_collect(Measuring *measuring, const Tour *tour) {
    if (measuring->in_hand && measuring->in_hand->done) shelve(measuring);
    // The step's text goes on quoting the recording while the user's own settings run on the CPU.
    Source source = measuring->current->source;
    bool strays =
        source == SOURCE_CPU && measuring->source == SOURCE_RECORDING && tour_is_changed(tour);
    if (source != SOURCE_AUTO && !strays) measuring->source = source;
    // On arriving at a step, the ghost is the step that its text compares with.
    int before = tour_step(tour)->before;
    if (!measuring->arrived || before < 0) return;
    Run *run = measuring_find(measuring, tour->experiment->steps[before].settings, GOAL_MEASURE);
    if (run_is_complete(run) && !settings_equal(run->settings, tour->settings))
        hold(&measuring->ghost, run);
}

bool measuring_fetch(Measuring *measuring, const Tour *tour, const Settings *settings, Goal goal) {
    const Run *run = measuring->current;
    // Other runs would fail as this one did, unless all that it lacked was a recording.
    bool broken = run->error && !g_error_matches(run->error, WW_ERROR, ERROR_UNRECORDED);
    if (measuring->in_hand || measuring->halted || run->source == SOURCE_AUTO || broken)
        return false;
    begin_run(measuring, tour, settings, measuring->source, goal, false);
    return true;
}

Run *measuring_once_more(Measuring *measuring, const Tour *tour, Goal goal) {
    if (measuring->in_hand || measuring->halted) return NULL;
    begin_run(measuring, tour, tour->settings, measuring->current->source, goal, false);
    measuring->passing = true;
    return run_ref(measuring->in_hand);
}

Run *measuring_other_version(Measuring *measuring, Experiment *experiment,
                             const Settings *settings) {
    if (measuring->in_hand || measuring->halted) return NULL;
    measuring->in_hand = dispatcher_start_unasked(measuring->dispatcher, experiment, settings,
                                                  measuring->current->source, GOAL_MEASURE);
    measuring->passing = true;
    return run_ref(measuring->in_hand);
}

void measuring_adopt(Measuring *measuring, Run *run) {
    hold(&measuring->ghost, measuring->current);
    hold(&measuring->current, run);
}

static bool may_haunt(const Measuring *measuring, const Run *ghost) {
    if (run_has_data(measuring->current)) return run_comparable(ghost, measuring->current);
    return ghost && (measuring->source == SOURCE_AUTO || measuring->source == ghost->source);
}

const Run *measuring_backdrop(const Measuring *measuring) {
    if (may_haunt(measuring, measuring->baseline)) return measuring->baseline;
    return may_haunt(measuring, measuring->ghost) ? measuring->ghost : NULL;
}

void measuring_halt(Measuring *measuring) {
    measuring->halted |= measuring->in_hand != NULL;
    dispatcher_cancel(measuring->dispatcher);
}

void measuring_resume(Measuring *measuring) {
    if (measuring->current && !measuring->current->cancelled) measuring->halted = false;
}

bool measuring_pin(Measuring *measuring) {
    bool pins = measuring->baseline != measuring->current && run_is_measured(measuring->current);
    hold(&measuring->baseline, pins ? measuring->current : NULL);
    return pins;
}

void measuring_forget(Measuring *measuring) {
    dispatcher_cancel(measuring->dispatcher);
    dispatcher_ask_anew(measuring->dispatcher);
    hold(&measuring->in_hand, NULL);
    g_ptr_array_set_size(measuring->shelf, 0);
    measuring->edition++;
    measuring->source = measuring->preferred;
}

void measuring_reset(Measuring *measuring) {
    measuring_forget(measuring);
    hold(&measuring->current, NULL);
    hold(&measuring->ghost, NULL);
    hold(&measuring->baseline, NULL);
    g_clear_pointer(&measuring->inspection_before, inspection_unref);
}

bool measuring_is_lost(const Measuring *measuring) {
    const GError *error = measuring->current ? measuring->current->error : NULL;
    bool gone = g_error_matches(error, WW_ERROR, ERROR_LOST) ||
                g_error_matches(error, WW_ERROR, ERROR_UNAVAILABLE);
    return measuring->source == SOURCE_GPU &&
           (gone || dispatcher_gpu_problem(measuring->dispatcher));
}

bool measuring_next_source(Measuring *measuring) {
    static const Source after[] = {
        [SOURCE_AUTO] = SOURCE_RECORDING,
        [SOURCE_GPU] = SOURCE_RECORDING,
        [SOURCE_RECORDING] = SOURCE_CPU,
        [SOURCE_CPU] = SOURCE_AUTO,
    };
    measuring->preferred = after[measuring->source];
    measuring_forget(measuring);
    return measuring->preferred != SOURCE_RECORDING &&
           dispatcher_gpu_problem(measuring->dispatcher);
}

bool measuring_connect(Measuring *measuring, GError **error) {
    dispatcher_retry_gpu(measuring->dispatcher);
    // The wait turns the main loop, which must start no run meanwhile.
    measuring->halted = true;
    bool connected = dispatcher_connect(measuring->dispatcher, measuring->preferred, error);
    if (!connected) measuring->preferred = SOURCE_RECORDING;
    measuring->source = measuring->preferred;
    return connected;
}
