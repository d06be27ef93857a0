// What the worker says to the runner of a whole program. Each message is a struct on both sides,
// and JSON only on the socket between them.
#pragma once

#include "model/plan/device.h"

// A reply holds the products that are named here. A step whose work has been done for this program
// only replies.
typedef enum {
    PROGRAM_LOAD,        // Begins a request, and replies with a ProgramState.
    PROGRAM_PREVIEW,     // An "inspection" of the edited kernels, with the last build's host code.
    PROGRAM_BUILD,       // All that follow need this.
    PROGRAM_DISASSEMBLE, // The "assembly" and the "report".
    PROGRAM_RUN,         // As written: a "measurement", and on the stand-in its "inspection".
    // If its calls can be replayed, a "measurement" for "sample" tasks to add to if it is "timed".
    // One of those that fails with ERROR_INPUT ends the replay.
    PROGRAM_REPLAY,
    PROGRAM_TRACE, // The "measurement" as written, with the busy column if that can be had.
    // An "inspection". On a GPU the last "measurement" comes too if there are mistakes to add to
    // it, and on the stand-in the one of PROGRAM_RUN does.
    PROGRAM_INSPECT,
    PROGRAM_REST, // Gives back the GPU, and keeps only the build.
} ProgramStep;

json_t *program_task(ProgramStep step);
ProgramStep program_step_from_json(const json_t *json);

// Its pointers are into the JSON that it was read from.
typedef struct {
    const json_t *recipe;
    const json_t *contents; // The path of each file that the front end sent, by its digest.
    const json_t *toggles;  // Those that are not at their defaults.
    bool on_gpu;
    Device device;
    const json_t *card; // A profile's message, or NULL.
    int device_index;
    const char *bus_id;
    double timeout_s, standin_s; // As in ProcessOptions.
    gint64 run_id;    // Of the run that the user asked for, whose files are kept; 0 for none.
    bool runs_anew;   // The runs that have been made of it are to be forgotten.
    bool checks;      // An inspection is to bring the run's result with it.
    bool first_look;  // Somebody is watching, and wants a quick first inspection.
    bool every_block; // The inspection is to take no sample.
} ProgramLoad;

json_t *program_load_task(const ProgramLoad *load);
ProgramLoad program_load_from_json(const json_t *json);

typedef struct {
    bool can_preview, is_built, has_run;
} ProgramState;

void program_state_write(ProgramState state, json_t *reply);
ProgramState program_state_from_json(const json_t *json);
