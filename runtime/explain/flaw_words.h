// A whole run's flaw in sentences. Every string is the caller's to g_free.
#pragma once

#include "model/inspection/flaw.h"
#include "model/run.h"

// Where the script or the program makes a party's call; its line is 0 if that is not known.
Place flaw_call_place(const Run *run, const FlawParty *party);
// What happened, and what to change.
char *flaw_explain(const Run *run, const Flaw *flaw);
// One short sentence, for a verdict.
char *flaw_summarise(const Flaw *flaw);
// Why a launch left elements out, and the cure, with a space before each sentence. Empty for no
// plain cause.
char *flaw_cause(const Flaw *flaw);
