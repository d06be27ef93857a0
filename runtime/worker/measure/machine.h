// Something that runs a plan's kernels: the GPU, or the CPU. A failure that spoils the process is
// an ERROR_LOST.
#pragma once

#include "worker/measure/data.h"
#include "worker/measure/measurement.h"

// What the outputs hold when a run starts: a poison byte, or this for the script's own choice
// (POISON, or stale).
enum { START_AS_PLANNED = -1 };

typedef struct Backend Backend;
struct Backend {
    Data *data;
    // Gets ready for the plan that `data` now holds.
    bool (*load)(Backend *machine, const Load *load, GError **error);
    // One sample. It adds its times and any refused launch to `measurement`, unless that is NULL.
    bool (*run)(Backend *machine, int start, Measurement *measurement, GError **error);
    // The CPU only gives a time, and so has neither of the next two.
    // An output as the last run left it on the host. Borrowed until the next run.
    const char *(*output)(Backend *machine, int buffer, GError **error);
    // Copies the GUARD_BYTES on either side of a buffer to `bands`, and mends them.
    bool (*guards)(Backend *machine, int buffer, guint8 *bands, GError **error);
    bool calls_libraries; // Otherwise gpu.library calls are left out, and their outputs unchecked.
};

// What a buffer holds at the start of a run: contents, or NULL for the byte in *poison.
const char *machine_start_of(const Data *data, int buffer, int start, int *poison);
// Gives the host's side of a buffer what it holds at the start of a run.
void machine_restore_host(const Data *data, int index, int start, char *host);
// Notes in a measurement that a launch of the plan's program was refused; the first such launch
// counts.
void machine_note_refusal(Measurement *measurement, const Plan *plan, const Op *op,
                          const char *text);
