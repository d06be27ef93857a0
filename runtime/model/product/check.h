// What became of one plan's results: how its outputs compare with the right answer, what it
// printed, and what stopped it, if anything did. All zeros is an empty one.
#pragma once

#include "base/json.h"
#include "base/units.h"
#include "model/product/outputs.h"

enum { CHECK_MOST_EXAMPLES = 3 };

// An element that differs, with both values as they are shown.
typedef struct {
    gint64 index;
    Figure expected, got;
} Example;

typedef struct {
    bool compared;        // There was a right answer to compare it with.
    gint64 mismatches;    // Elements that differ, with those that were never written.
    gint64 unwritten;     // Elements that still held the poison.
    gint64 first, last;   // The ends of those.
    gint64 before, after; // How many elements deep each guard band was written.
    Example examples[CHECK_MOST_EXAMPLES];
    int example_count;
} BufferCheck;

typedef enum {
    FAULT_NONE,
    FAULT_REFUSED, // A launch broke a limit. The program went on without it.
    FAULT_TIMEOUT,
    FAULT_CRASH,
} FaultKind;

typedef struct {
    FaultKind kind;
    int op;     // The refused launch's place in the plan's program. Readers check its range.
    char *text; // A clause that says what happened.
} Fault;

typedef struct {
    GArray *buffers;   // A BufferCheck for each of the plan's buffers; NULL before the check.
    GArray *outputs;   // Of OutputPrint; NULL where none were taken, as in a recording.
    bool stale_passes; // A check that did not clear its outputs first would have passed.
    char *skipped;     // Why the check could not be made here, or NULL.
    Fault fault;
    char *output, *host_output; // What the kernels and the host code printed, or NULL.
} Check;

void check_clear(Check *check);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, check_clear)

// Never NULL: a buffer that has not been checked has all zeros.
const BufferCheck *check_buffer(const Check *check, int buffer);
// Adds the next buffer's.
void check_add_buffer(Check *check, const BufferCheck *buffer);
// Whether any element is wrong or unwritten, or a guard band was written.
bool check_is_damaged(const BufferCheck *buffer);
// Replaces any earlier fault. The text is copied.
void check_set_fault(Check *check, FaultKind kind, int op, const char *text);
// All that the program printed. Free with g_free.
char *check_printed(const Check *check);

// The JSON is a "measurement" of docs/formats.md, which also holds Times. Reading lets each member
// that it has replace the one in `check`.
void check_read(Check *check, const json_t *measurement);
void check_write(const Check *check, json_t *measurement);
