#include "explorer/explorer.h"

#include "commands/print.h"
#include "explorer/actions.h"
#include "explorer/editing.h"
#include "explorer/frame.h"
#include "explorer/navigation.h"
#include "explorer/reporter.h"
#include "explorer/watcher.h"

enum { TICK_MS = 100, SAVE_DELAY_MS = 300 };

typedef struct {
    State state;
    Terminal *terminal;
    Watcher *watcher;
    Reporter *reporter;
    guint drawer, ticker, saver;
    unsigned saved_edition; // Of the progress, when a save was last arranged.
    bool quitting;
} Explorer;

static void refresh(Explorer *explorer);

static gboolean on_draw(void *data) {
    Explorer *explorer = data;
    State *state = &explorer->state;
    explorer->drawer = 0;
    frame_draw(state, canvas_pane(terminal_canvas(explorer->terminal)));
    terminal_show(explorer->terminal, state->display.large);
    if (state->display.overlay == OVERLAY_LESSONS && tour_read_titles(&state->tour))
        refresh(explorer);
    return G_SOURCE_REMOVE;
}

static gboolean on_tick(void *data) {
    refresh(data);
    return G_SOURCE_CONTINUE;
}

static gboolean on_save(void *data) {
    Explorer *explorer = data;
    g_autoptr(GError) error = NULL;
    explorer->saver = 0;
    if (progress_save(explorer->state.tour.progress, &error)) return G_SOURCE_REMOVE;
    display_notify(&explorer->state.display, "Progress was not saved. %s", error->message);
    refresh(explorer);
    return G_SOURCE_REMOVE;
}

// Starts whatever is now wanted, and has the screen drawn.
static void refresh(Explorer *explorer) {
    State *state = &explorer->state;
    state_advance(state);
    // Drawing waits for the keys and replies that have already come, so that a burst of them costs
    // one frame.
    if (!explorer->drawer)
        explorer->drawer = g_idle_add_full(G_PRIORITY_DEFAULT, on_draw, explorer, NULL);
    bool busy = state->measuring.in_hand || state->live.subject;
    if (!busy) g_clear_handle_id(&explorer->ticker, g_source_remove);
    if (busy && !explorer->ticker) explorer->ticker = g_timeout_add(TICK_MS, on_tick, explorer);
    // A write waits for the disk, and a key must not.
    if (state->tour.edition != explorer->saved_edition && !explorer->saver)
        explorer->saver = g_timeout_add(SAVE_DELAY_MS, on_save, explorer);
    explorer->saved_edition = state->tour.edition;
}

// After anything that may have opened a script.
static void follow(Explorer *explorer) {
    watcher_follow(explorer->watcher, explorer->state.tour.files);
    refresh(explorer);
}

static void on_news(void *data) {
    refresh(data);
}

static void on_saved_source(void *data) {
    Explorer *explorer = data;
    navigate_reload(&explorer->state);
    follow(explorer);
}

static void on_report(const char *outcome, void *data) {
    Explorer *explorer = data;
    display_notify(&explorer->state.display, "%s", outcome);
    refresh(explorer);
}

static void suspend(Explorer *explorer) {
    State *state = &explorer->state;
    bool interrupted = state->measuring.current && !state->measuring.current->done;
    dispatcher_cancel(state->measuring.dispatcher);
    progress_save(state->tour.progress, NULL);
    terminal_suspend(explorer->terminal);
    if (interrupted) measuring_start(&state->measuring, &state->tour, true);
}

static void edit(Explorer *explorer) {
    editing_edit(&explorer->state, explorer->terminal);
    // The save's own events may follow, and then restart the wait.
    watcher_nudge(explorer->watcher);
}

static void report(Explorer *explorer) {
    State *state = &explorer->state;
    g_autoptr(GError) error = NULL;
    if (progress_save(state->tour.progress, &error) &&
        reporter_start(explorer->reporter, state->measuring.preferred, &error)) {
        display_notify(&state->display,
                       "Writing a report of the steps that you have visited, to %s…",
                       reporter_path(explorer->reporter));
    } else {
        display_notify(&state->display, "No report was written. %s", error->message);
    }
}

static void connect_again(Explorer *explorer) {
    State *state = &explorer->state;
    g_autoptr(GError) error = NULL;
    // A new connection may ask for a password.
    bool remote = dispatcher_is_remote(state->measuring.dispatcher);
    if (remote) terminal_leave(explorer->terminal);
    if (!measuring_connect(&state->measuring, &error))
        display_notify(&state->display, "%s", error->message);
    if (remote) terminal_return(explorer->terminal);
    measuring_start(&state->measuring, &state->tour, true);
}

static void on_key(int key, void *data) {
    Explorer *explorer = data;
    if (explorer->quitting) return;
    switch (actions_press(&explorer->state, key)) {
    case NEXT_DRAW: break;
    case NEXT_REPAINT: terminal_return(explorer->terminal); break;
    case NEXT_SUSPEND: suspend(explorer); break;
    case NEXT_EDIT: edit(explorer); break;
    case NEXT_REPORT: report(explorer); break;
    case NEXT_CONNECT: connect_again(explorer); break;
    case NEXT_QUIT: explorer->quitting = true; break;
    }
    follow(explorer);
}

// Goes to the lesson, step and settings that the command line names.
static bool begin(State *state, const Options *options, int lesson, GError **error) {
    // A lecturer who has rehearsed still starts at the beginning.
    bool afresh = options->present || options->step || options->sets;
    if (lesson < 0) lesson = afresh ? 0 : tour_latest_lesson(&state->tour);
    int step = options->present ? 0 : STEP_LATEST;
    state->display.large = options->present;
    state->display.ascii = options->ascii;
    navigate_to_lesson(state, lesson, options->step ? options->step - 1 : step);
    if (!state->tour.experiment) return true;
    Options at_step = *options;
    at_step.step = MAX(options->step, state->tour.step + 1);
    g_autoptr(Settings) settings = options_settings(&at_step, state->tour.experiment, error);
    if (!settings) return false;
    if (options->sets) navigate_to_settings(state, g_steal_pointer(&settings));
    return true;
}

static void take_leave(Explorer *explorer) {
    g_autoptr(GError) error = NULL;
    terminal_close(explorer->terminal);
    g_clear_handle_id(&explorer->drawer, g_source_remove);
    g_clear_handle_id(&explorer->ticker, g_source_remove);
    g_clear_handle_id(&explorer->saver, g_source_remove);
    if (!progress_save(explorer->state.tour.progress, &error))
        print_line(stderr, "Progress was not saved. %s", error->message);
    if (reporter_path(explorer->reporter))
        print_line(stderr, "The report is still being written, to %s.",
                   reporter_path(explorer->reporter));
}

int explorer_run(const Options *options, GPtrArray *paths, int lesson, GError **error) {
    Dispatcher *dispatcher = options_dispatcher(options, 0, error);
    if (!dispatcher) return EXIT_TROUBLE;
    Explorer explorer = {0};
    state_init(&explorer.state, dispatcher, options->source, paths);
    explorer.state.tour.invocation = options->invocation;
    explorer.watcher = watcher_new(on_saved_source, &explorer);
    explorer.reporter = reporter_new(options, on_report, &explorer);
    if (begin(&explorer.state, options, lesson, error))
        explorer.terminal = terminal_open(options->theme, options->ascii, on_key, &explorer, error);
    bool begun = explorer.terminal != NULL;
    if (begun) {
        dispatcher_listen(dispatcher, on_news, &explorer);
        follow(&explorer);
        while (!explorer.quitting) g_main_context_iteration(NULL, true);
        take_leave(&explorer);
    }
    reporter_free(explorer.reporter);
    watcher_free(explorer.watcher);
    state_clear(&explorer.state);
    return begun ? EXIT_FINE : EXIT_TROUBLE;
}
