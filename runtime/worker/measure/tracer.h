// CUPTI's activity records: when each kernel, copy and memset really ran. CUPTI is loaded only if
// it is there.
#pragma once

#include "base/error.h"

typedef struct Tracer Tracer;

typedef struct {
    int tag; // That of the call which asked for it.
    bool is_kernel;
    gint64 start_ns, end_ns; // On the steady clock.
} Activity;

bool tracer_is_installed(void);
// Never NULL: a tracer that cannot work says why.
Tracer *tracer_new(void);
// NULL when it works.
const char *tracer_problem(const Tracer *tracer);
// Returns false, and from then on has a problem, if another tool holds CUPTI.
bool tracer_start(Tracer *tracer);
// The CUDA calls between these two have `tag`, which is not negative.
void tracer_tag(Tracer *tracer, int tag);
void tracer_untag(Tracer *tracer);
// The Activity of the tagged calls since the start, in the order in which it began; NULL if any was
// lost.
GArray *tracer_stop(Tracer *tracer);
// Even with tracing off, an attached CUPTI slows every launch. The GPU must be idle.
void tracer_detach(Tracer *tracer);
// False before CUDA 12.6, where CUPTI is known to crash if it is detached and then traces a graph.
bool tracer_takes_graphs(const Tracer *tracer);
// For one that starts and then records nothing, as under WSL 2 and in some containers.
void tracer_give_up(Tracer *tracer);
