// One thing that happened in a run, and why, in plain words.
#pragma once

#include "model/run.h"

// What the user could do about it. The front end knows which key does that, if any does.
typedef enum {
    ACTION_NONE,
    ACTION_FLIP, // A toggle.
    ACTION_MEASURE_AGAIN,
    ACTION_GROW_SIZE,
    ACTION_SHOW_TIMELINE,
    ACTION_SHOW_ASSEMBLY,
    ACTION_SHOW_WARP,
} ActionKind;

typedef struct {
    ActionKind kind;
    ToggleId toggle;
    const char *purpose; // Follows "to": "keep the data on the GPU". Static.
} Advice;

// Findings are listed by tier.
typedef enum {
    TIER_RESULT,  // The answer is wrong.
    TIER_READING, // A figure is not what it seems.
    TIER_SPEED,   // Time was lost. These are ranked by how much.
    TIER_NOTE,    // How the figures were taken.
} Tier;

// What a finding's saving rests on.
typedef enum {
    SAVING_GUESSED,   // A rule of thumb, which only ranks findings and is never shown.
    SAVING_MEASURED,  // This run's own times.
    SAVING_ESTIMATED, // The card's profile.
} SavingBasis;

typedef struct Findings Findings;

typedef struct {
    const char *id;
    Tier tier;
    bool grave; // The result or a reading cannot be believed.
    void (*find)(const Run *run, Findings *findings);
    const char *background;
    bool
        untimed; // It needs no times, so it means the same with no GPU. So does all of TIER_RESULT.
} FindingKind;

typedef struct {
    const FindingKind *kind;
    char *text; // With this run's figures, and no key.
    Advice advice;
    char *file; // The file that the user edits, or NULL for a finding with no place.
    int line, other_line;
    // For TIER_SPEED: roughly what acting on it would save, and the bar that it would come off.
    // NaN where the run has no times.
    double saves_ms, bar_ms;
    SavingBasis saving;
    bool minor;   // True, but it would not move the bar, so it is shown only on request.
    bool excused; // Of a grave kind, yet it leaves the verdict alone.
} Finding;

struct Findings {
    GArray *list;
    const FindingKind *kind; // The one that is being looked for.
};

// Takes the text and the file. A kind may add several.
void findings_add(Findings *findings, Finding finding);
// Adds one at the place of an op, which may be NULL, in the run's own file.
void findings_add_at(Findings *findings, const Run *run, const Op *op, Finding finding);
// Whether its saving is known to be enough to move its bar.
bool finding_is_worthwhile(const Finding *finding);
// Gives it the saving that the estimate of a launch's kernel puts on a cure, unless that is NaN.
// Where the kernel was measured, it takes the same share of the measurement.
void finding_price(Finding *finding, const Run *run, const Op *launch, double saves_ms);
// Words that end with a cure and no full stop, then what the cure would save. Free with g_free.
char *finding_with_saving(const char *words, const Finding *finding);
// The text with its advice as a setting, for where there are no keys. Free with g_free.
char *finding_sentence(const Run *run, const Finding *finding);
