// What is said of a saved version.
#pragma once

#include "client/versions.h"
#include "screen/sheet.h"

// Adds the sentence on whether a version is faster, and whether its output is the same. It adds
// nothing for the first version, or for one that has no run.
void versions_say(Sheet *sheet, const Versions *versions, int index);
