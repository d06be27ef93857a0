// The ledger's own records, which ledger.c and trace.c fill and write.c stores.
#pragma once

#include "model/inspection/source_lines.h"
#include "survey/launch.h"
#include "survey/ledger.h"

typedef struct {
    Access access; // Less its array.
    int array;     // An index into the ledger's `arrays`.
    GArray *steps; // Of WarpStep.
} AccessRecord;

typedef struct {
    Place place;
    Counts counts;
    GPtrArray *accesses;     // Of AccessRecord.
    GArray *branches, *runs; // Of WarpStep.
} LineRecord;

typedef struct {
    InspectedKernel kernel; // Less its counts, lines and warps.
    gint64 blocks_counted;  // Of the launches that gave counts, which stand for the rest.
    GPtrArray *lines;       // Of LineRecord.
    GArray *warps;          // Of TracedWarp.
    int rank;               // Among the ledger's kernels.
} KernelRecord;

struct Ledger {
    SourceLines *source; // NULL if it was not given.
    GStringChunk *strings;
    GPtrArray *kernels;  // Of KernelRecord.
    GHashTable *by_name; // The same.
    json_t *arrays, *hazards, *flaws, *trouble;
    GHashTable *hazards_seen; // From a key to the hazard's number, plus 1.
};

json_t *records_place_json(const Ledger *ledger, Place place);
// The array's index in the ledger's `arrays`. Arrays that the source calls by one name are one,
// whichever buffer each launch gave for it, unless `exact`.
int records_array(Ledger *ledger, const Entry *entry, const SimArray *array, bool exact);

// Each is made if it is not there yet.
KernelRecord *records_kernel(Ledger *ledger, const char *name);
LineRecord *records_line(KernelRecord *kernel, Place place);
AccessRecord *records_access(LineRecord *line, int array, SimAccess kind, unsigned bytes);

// trace.c. Replaces the kernel's steps with those of a report.
void records_take_trace(Ledger *ledger, const Entry *entry, const SimReport *report);
