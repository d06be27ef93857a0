// A script, read and checked: its knobs, steps and sources. Opening one runs none of its C or CUDA.
#pragma once

#include "model/code/origin.h"
#include "model/plan/knob.h"
#include "model/plan/report.h"
#include "model/plan/settings.h"
#include "script/inputs.h"
#include "script/sandbox.h"
#include "source/collect.h"
#include "source/cue.h"

typedef struct {
    int line;
    const char *text, *prompt; // The prompt stands in for the text while a question is open.
    Settings *settings;
    bool has_claim, has_answer, has_goal;
    Settings *solution; // With which the goal is met, or NULL.
    const char *edit_from,
        *edit_to;         // A change to the script that the solution also needs, or NULL.
    const char *card;     // The cards on which its claim holds, or NULL for all.
    int before;           // The step that its claim compares with, from 0; -1 for none.
    const char *result;   // The verdict that it means to show, or NULL where it does not say.
    const char *question; // NULL for a step that asks nothing.
    GStrv choices;
    const char *view, *sweep;
    Cue cue;
    GStrv focus, hide; // Names of bars and of parts of the screen. Neither is NULL.
} Step;

// Read-only outside script/.
typedef struct {
    char *path, *name; // The name is the file's, without its number and suffix.
    char *original;    // The lesson that it is a copy of, whose recording it shares; or NULL.
    char *text;        // The script itself.
    Origin *origin;    // Its title and sources.
    GPtrArray *files;  // The sources that the script names or they include.
    bool short_form, from_file;
    Knob *knobs;
    int knob_count;
    Step *steps; // A script without steps has one, with no text.
    int step_count;
    bool shown[TOGGLE_COUNT];
    Settings *defaults;
    json_t *description; // As Lua gave it. The strings of the knobs and steps point into it.
    Inputs *inputs;
    char *library_source; // With #line marks; NULL when the script has none.
    Sandbox *sandbox;
    Collection program;    // The whole program that it wraps; its recipe is NULL if there is none.
    Invocation invocation; // What the command line gave that program.
} Experiment;

// `watched`, if given, gains the path of every source that was read, even when opening fails.
Experiment *experiment_open(const char *path, GPtrArray *watched, GError **error);
// The same, with what the command line adds to a whole program. `path` may be its first .cu file.
Experiment *experiment_open_with(const char *path, const Invocation *invocation, GPtrArray *watched,
                                 GError **error);
// The same for a script that has this text in the place of its file's.
Experiment *experiment_open_text(const char *path, const char *text, GError **error);
// The same with a file, trusted as the script is, in the place of an exercise's starter.
Experiment *experiment_open_around(const char *path, const char *kernel_file, GError **error);
Experiment *experiment_ref(Experiment *experiment);
void experiment_unref(Experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Experiment, experiment_unref)

// The name for a script at `path`. Free with g_free.
char *experiment_name(const char *path);

// NULL when it has none of that name.
const Knob *experiment_knob(const Experiment *experiment, const char *name);
// The first knob with a list of values, or else the first of any kind; NULL when there is none.
const Knob *experiment_first_knob(const Experiment *experiment);
// Replaces *settings with one that has "name=value" from the command line.
bool experiment_assign(Experiment *experiment, Settings **settings, const char *assignment,
                       GError **error);
// The same for a value, if this experiment accepts it.
bool experiment_set(Experiment *experiment, Settings **settings, const char *name, Choice value,
                    GError **error);
// The script's line that sets one of its keys.
int experiment_line(const Experiment *experiment, const char *key);
// A request to script/lua/main.lua.
json_t *experiment_ask(Experiment *experiment, const char *request, const json_t *argument,
                       GError **error);
