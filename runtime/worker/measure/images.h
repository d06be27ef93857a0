// A simulated run maps the first contents of a large buffer copy-on-write, so it pays only for the
// pages that its sample of blocks touches.
#pragma once

#include "worker/measure/data.h"

// Gives a part of `memory`, a private mapping as large as the buffer, its first contents.
void images_restore(const Data *data, int buffer, char *memory, gsize offset, gsize bytes);
