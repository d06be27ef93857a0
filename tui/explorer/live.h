// Measuring the present settings over and over, so that the bars keep moving. Only live.c writes to
// a Live.
#pragma once

#include "explorer/measuring.h"
#include "views/history.h"

typedef struct {
    bool on;
    Run *subject; // The current run, as of the history.
    Run *latest;  // Its newest times, or NULL.
    Run *next;    // Those that are being measured.
    TimeHistory history;
    bool giving_way; // Others are using the card.
    gint64 due_ns;
    gint64 touched_ns; // When the user last pressed a key.
} Live;

typedef enum {
    LIVE_GOES_ON,
    LIVE_UNATTENDED, // It has stopped, since nobody has pressed a key for long.
    LIVE_DISAGREED,  // It has stopped on a run that went wrong, which is now the current one.
} LiveNews;

enum { LIVE_UNATTENDED_MINUTES = 10 };

void live_clear(Live *live);
void live_switch(Live *live, bool on);
void live_touch(Live *live);
// Takes in the measurement that has ended, and starts the next if it is due and the lab is free.
LiveNews live_advance(Live *live, Measuring *measuring, const Tour *tour);
// How long to leave the card alone after a measurement that took so long.
double live_pause_ms(double took_ms, bool shared);
