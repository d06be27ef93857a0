// Inspects a program's launches one at a time, within a budget, and enters them in a ledger.
//
// Each launch runs twice: built with -G, for hazards and with no effect on memory, and then
// optimised, for counts and for its results. A launch that would overrun the budget is sampled.
// What it wrote is then in doubt, and a later launch that such data steers raises no alarm.
#pragma once

#include "survey/ledger.h"

// In warp instructions, so that a busy machine gives the same answer. 0 is no limit.
typedef struct {
    gint64 searching, counting;
    gint64 blocks; // Of one launch. Each costs the pages that it touches, however short it is.
} Budget;

typedef struct Survey Survey;

typedef struct {
    const char *name, *symbol; // The kernel's, in the source and in the PTX.
    SimModule *optimised;
    SimModule *debug; // With the variables of `optimised`. For NULL, no hazards are sought.
    // Its shape, arguments, threads and limits on one block. The survey sets the rest.
    SimLaunch launch;
    unsigned allowed;      // 1 << HazardKind for each kind that the program means to have.
    gint64 launches_after; // How many are still to come, which share the budget; a guess will do.
    // The caller needs its results: it runs even once the budget is spent, and is sampled only if
    // it takes more than this many instructions. 0 leaves it to the budget.
    gint64 needed_instructions;
} Visit;

// Both must outlive it.
Survey *survey_new(SimMemory *memory, Ledger *ledger, Budget budget);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

// Returns the report of the optimised run, for its output and its fault; the caller frees it. NULL
// when the launch was only noted, since the budget was spent or the module lacks the kernel.
SimReport *survey_launch(Survey *survey, const Visit *visit);
// The kernel of a symbol that another compile of the same source gave, or NULL.
const SimKernel *survey_find_kernel(const SimModule *module, const char *symbol);
// Whether a launch has faulted in a way that would end the program on a GPU.
bool survey_has_ended(const Survey *survey);

// These take the address at which an allocation starts.
// Hazards in it are shown, and leave the verdict alone.
void survey_excuse(Survey *survey, uint64_t address);
bool survey_doubts(const Survey *survey, uint64_t address);
// For the caller's own copies: doubt follows the data, and ends when all of it is replaced.
void survey_set_doubt(Survey *survey, uint64_t address, bool doubtful);
