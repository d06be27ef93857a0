// The steps of a job that run its plan in the simulator.
#pragma once

#include "worker/serve/job.h"

typedef enum {
    DEPTH_GLANCE,       // What fits between a save and the next look at the screen.
    DEPTH_USUAL,        // A second's work or so.
    DEPTH_EVERY_RESULT, // The usual search, and every block counted and bounds-checked.
    DEPTH_EVERY_BLOCK,
} Depth;

// Starts the simulator's compiles beside the build's own, where that is worth while.
void inspecting_compile_early(Worker *worker, const Request *request, const json_t *build);
// Has the simulator's child load the plan.
bool inspecting_load(Job *job);
// As job_ask. A newer request stops the task and spares the child, which holds the data.
json_t *inspecting_ask(Job *job, json_t *task);

// The stored form of the plan's inspection, which the worker keeps until the request ends. It is
// NULL with the job's error or its fault set.
json_t *inspecting_run(Job *job, Depth depth);
// Sends it in a reply of its own, if it can be had. False only when a newer request has come.
bool inspecting_publish(Job *job, Depth depth);
// The same for a quick first one, if the request wants that.
bool inspecting_glance(Job *job);
// Whether that would be quick, and of new code: the plan was edited, and its data is at hand.
bool inspecting_follows_edit(const Job *job);
