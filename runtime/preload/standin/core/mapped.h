// Managed and pinned memory, which the host changes without any call.
#pragma once

#include "preload/standin/core/memory.h"

void mapped_add(Region region);
void mapped_remove(Region region);

// Call these around a launch. Between them, the pages that nothing has touched since they were
// allocated count as unwritten.
void mapped_mark_untouched(void);
void mapped_mark_written(void);
// Watches all managed memory for a launch, which may reach it through any struct.
void mapped_watch_managed(Serial serial, int64_t call);
