// A program's recording names its files as they were spelt from the folder where it was made. It
// may be played from any other.
#pragma once

#include "base/json.h"
#include "model/code/origin.h"

// Gives each place in a recording's line the name that its file has in `origin`.
void places_rename(json_t *line, const Origin *origin);
