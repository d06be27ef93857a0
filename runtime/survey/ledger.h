// Adds up the simulator's reports on a program's launches, and writes them as an inspection.
#pragma once

#include "model/inspection/flaw.h"
#include "sim/sim.h"

typedef struct Ledger Ledger;

// A launch, as the ledger must know it to name what a report mentions.
typedef struct {
    const char *name; // The kernel's, as the source has it.
    const SimLaunch *launch;
    // The address that each parameter holds, or 0 for one that is no pointer.
    const uint64_t *pointers;
    unsigned parameter_count;
} Entry;

// `source` is the text that was compiled, with its #line marks, and must outlive the ledger. With
// NULL, places are stored as the PTX names them.
Ledger *ledger_new(const char *source);
void ledger_free(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_free)

// Whether a launch of this kernel has been entered.
bool ledger_knows(const Ledger *ledger, const char *name);
// Has `launch` trace the warps that the ledger wants of it, if any. `edge` is the last thread along
// x that has work to do, or -1 if that is not known.
void ledger_ask_for_trace(const Ledger *ledger, const char *name, gint64 edge, SimLaunch *launch);

// Enters a launch, once. `counted` is NULL for one that was not simulated, which is then taken to
// be like the kernel's others.
void ledger_add_launch(Ledger *ledger, const Entry *entry, const SimReport *counted, bool doubtful);
// These two follow ledger_add_launch. A hazard that is already there, by its kind, lines and array,
// is not entered twice. Either way it has a number, which is -1 if there was no room for it.
void ledger_add_search(Ledger *ledger, const Entry *entry, uint64_t blocks_searched);
int ledger_add_hazard(Ledger *ledger, const Entry *entry, const SimHazard *hazard, bool allowed);
// Does nothing once the hazard's value is known to have reached a result.
void ledger_set_fate(Ledger *ledger, int hazard, ValueFate fate, SimPlace used_at);
// One like an earlier one, between the same calls, is not entered twice.
void ledger_add_flaw(Ledger *ledger, const Flaw *flaw);
// The place with the ledger's own copy of its file's name.
Place ledger_place(Ledger *ledger, SimPlace place);
// Only the first counts.
void ledger_add_trouble(Ledger *ledger, TroubleKind kind, SimPlace place, const char *text);

// Whether every block of every launch was both counted and searched.
bool ledger_is_whole(const Ledger *ledger);
// What inspection_from_json reads. It may be called at any time.
json_t *ledger_to_json(const Ledger *ledger, bool preliminary);
