// The CUPTI client: when each kernel, copy and memset really ran, and which call asked for it.
//
// It serves both a script's runner and the shim inside a user's program, so it uses the C library
// alone. CUPTI's callbacks take no argument of ours, so a process has one tracer.
#pragma once

#include "model/product/traced_work.h"

// It may be called from a thread of CUPTI's own.
typedef void TracerSink(const TracedWork *work, void *data);

bool tracer_is_installed(void);
// Begins a traced run, whose tagged work goes to `sink`. Returns NULL, or else why it cannot, as a
// static clause. Pass `has_graphs` for graphs that may follow a tracer_detach.
const char *tracer_start(TracerSink *sink, void *data, bool has_graphs);
// The work that this thread queues from now on has this tag. Work with a tag of 0 is left out.
void tracer_tag(uint64_t tag);
// Hands over the work that has ended. False if any has been lost since the start.
bool tracer_flush(void);
// An attached CUPTI slows every launch, so this comes before the next stopwatch. The GPU must be
// idle.
void tracer_detach(void);
// For a CUPTI that starts and then records nothing, as under WSL 2 and in some containers.
#define TRACER_SILENT "CUPTI gives no times on this system"
