// What a change did to a run's time and its output: the answer to "did that make it faster?", for
// the explorer's saves and `warpwatch compare` alike.
#pragma once

#include "explain/agreement.h"

typedef enum {
    CHANGE_FASTER,
    CHANGE_SLOWER,
    CHANGE_TOO_CLOSE, // Within the noise, or the estimates' doubt.
    // In these, no ratio may be given.
    CHANGE_SPOILT,     // The later run is wrong, or failed.
    CHANGE_WAS_SPOILT, // The earlier one is.
    CHANGE_APART,      // Their times are of different sources or cards.
    CHANGE_OTHER_JOB,  // They work on different amounts of data.
    CHANGE_UNPROVEN,   // Their outputs are not known to be the same, or both right.
    CHANGE_UNWAITED,   // A stopwatch did not measure the work.
    CHANGE_UNTIMED,
} ChangeOutcome;

// It borrows from the runs.
typedef struct {
    const Run *before, *after;
    ChangeOutcome kind;
    Agreement agreement;
    int watch;      // The bar of `after` that it speaks of.
    Stats was, now; // That bar's times; with a count of 0 where there are none to set side by side.
    double speed_up; // The earlier time over the later; NaN unless it is faster or slower.
} Change;

// Both runs must have data.
Change change_of(const Run *before, const Run *after);
// One sentence, whose subject is `who`, such as "Your edit". Free with g_free.
char *change_sentence(const Change *change, const char *who);
// A few words: "2.1× as fast", "wrong". Free with g_free.
char *change_brief(const Change *change);
// "faster" and the like, for JSON.
const char *change_name(ChangeOutcome kind);

// The time by which a bar is compared: its stopwatch, or its busy time where it has none.
Stats change_stats(const Run *run, int watch);
// The bar of `run` that has the title of this one of `other`, or WATCH_NONE.
int change_same_bar(const Run *run, const Run *other, int watch);
// "≈ 150 µs" for an estimate.
Figure change_time(Stats stats);
