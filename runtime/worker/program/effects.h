// Which run of a program may change the user's files: one that they asked for, and that came to its
// own end on complete data.
#pragma once

#include "model/product/capture.h"
#include "worker/program/process.h"

// What is remembered of the last run that was asked for. All zeros is none.
typedef struct {
    gint64 id;            // As the request gave it.
    char *program;        // Identifies the program, with what it was given.
    Container *committed; // NULL if its changes were not kept.
} Effects;

// Whether a request with this id, which may be 0, still waits for its run.
bool effects_are_due(const Effects *effects, gint64 id);
// For ProcessOptions, so that a repeat finds the files as that run did. Borrowed, or NULL.
const Container *effects_committed(const Effects *effects, const char *program);
// Remembers a run that is about to be made.
void effects_expect(Effects *effects, gint64 id, const char *program);
// Commits an ended run's changes if they are to be kept, and takes its container if so. The
// capture, which must say already whether the run can be trusted, gains what became of them.
void effects_settle(Effects *effects, Process *process, const Sources *sources, Capture *capture);
