// What a user's own program did when it was run as written: its CUDA calls, its stopwatches, and
// the errors that it made. All zeros is an empty one, which is what a script's run has.
//
// Times are NaN where they were not measured. On the stand-in runtime, none of a GPU's is.
#pragma once

#include "base/json.h"
#include "model/calls/call_loop.h"
#include "model/product/stats.h"

// A call in the user's source. All zeros stands for none.
typedef struct {
    char *name; // The kernel's for a launch, and otherwise the function's.
    char *file;
    int line; // 0 when no line of the user's led to it.
} CallPlace;

// All the calls of one function from one line.
typedef struct {
    char *function; // As the source spells it; "launch" for <<< >>>.
    CallPlace place;
    gint64 count, bytes;
    char *error;     // The name of the first, or NULL.
    double first_ms; // When the first began, after the start of main().
    double call_ms;  // The time that the host spent in them,
    double busy_ms;  // and the time that the GPU spent on their work, from a traced run.
} CapturedCall;

typedef enum {
    FIRST_USE_NONE,
    FIRST_USE_START_UP, // The driver and the context.
    FIRST_USE_KERNEL,   // Loading a kernel's code,
    FIRST_USE_PRINTF,   // and setting up printf too.
    FIRST_USE_LIBRARY,
} FirstUse;

// Two readings of a clock, or two events, that the program subtracts. In a loop, all but `count`
// and `median_ms` describe the first round.
typedef struct {
    char *clock; // "std::chrono", "clock", "events" and so on.
    CallPlace start, stop;
    bool by_events;
    bool counts_cpu; // It counts the CPU's time, and not the time that passes.
    gint64 count;
    double reading_ms, median_ms;

    gint64 launches, copies, waits; // What the program called between the two.
    CallPlace work;                 // The first launch or library call among them.
    double kernel_ms, copy_ms;      // How long the GPU was busy with them, whenever that was.
    double host_ms;                 // The time between the two that lay outside CUDA calls.

    CallPlace unwaited; // Work that nothing had waited for when it stopped,
    double overrun_ms;  // how much longer that ran,
    CallPlace payer;    // and the call that then waited for it.

    CallPlace inherited; // Work that was still queued when it started,
    double inherited_ms; // and how much longer that ran.

    FirstUse first_use;
    CallPlace first_user;
    double first_use_ms;

    Stats range; // Of the reading, in a copy whose times are estimates. It is never stored.
} Stopwatch;

// Each is shown as a finding. Recordings hold their numbers.
typedef enum {
    MISTAKE_LAUNCH_FAILED,
    MISTAKE_WRONG_DIRECTION,
    MISTAKE_WRONG_SIZE,
    MISTAKE_HOST_POINTER,
    MISTAKE_USE_AFTER_FREE,
    MISTAKE_CALL_FAILED,
    MISTAKE_CRASHED,
    MISTAKE_MISSING_WAIT,
    MISTAKE_LOST_PRINTF,
    MISTAKE_OLD_CALL,
    MISTAKE_NO_INPUT,
    MISTAKE_NOT_SIMULATED, // No fault of the program's: the stand-in lacks something.
    MISTAKE_CONTAINED,     // Nor is this: it was denied something, or stopped, to guard files.
    MISTAKE_HOST_OVERRUN,  // A wrong size that the runtime cannot refuse.
    MISTAKE_MEMSET_BYTES,
    MISTAKE_FAULT_HEARD,       // A call returned a kernel's fault.
    MISTAKE_FAULT_SIMULATED,   // The stand-in saw which kernel faults,
    MISTAKE_HOST_POINTER_READ, // and that it read the host's address from the device's memory.
    MISTAKE_KIND_COUNT,
} MistakeKind;

typedef struct {
    MistakeKind kind;
    char *file;
    int line, other_line;
    char *text; // Whole sentences.
} Mistake;

// A file or folder that the program wrote, made or removed.
typedef struct {
    char *name; // From the folder that warpwatch was started in. A folder's ends in a slash.
    bool removed;
} CapturedFile;

typedef struct {
    bool present;
    bool exited; // False when a signal or the time limit ended it.
    int exit_status;
    bool on_standin;
    char *untrusted;  // Why its output cannot be believed, as a sentence; or NULL.
    bool as_written;  // The bars are this run's, and not a replay's under the toggles.
    char *unfaithful; // Why there is no replay, or how it departs from the program; or NULL.
    bool calls_cut;   // There were more places than `calls` can hold.
    GArray *calls;    // Of CapturedCall, in the order in which they first came.
    GArray *stopwatches, *mistakes;
    gint64 stopwatches_cut; // How many more there were than that holds.
    GArray *files;          // Of CapturedFile,
    gint64 files_cut;       // and how many more there were.
    char *unkept;           // Why the disk does not have those changes, as a clause; or NULL.
    bool files_elsewhere;   // They are on the far end of --via.
    GArray *loops;          // Of CallLoop.
    json_t *plan, *report;  // What it was captured into. A run takes them as its own.
    json_t *estimate;       // From the stand-in, what model/route_estimate.c reads; or NULL.
} Capture;

// Makes it present, with empty arrays, which own their elements' strings.
void capture_init(Capture *capture);
void capture_clear(Capture *capture);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Capture, capture_clear)
// Copies the strings.
CallPlace call_place_new(const char *name, const char *file, int line);
void call_place_clear(CallPlace *place);
// Takes the text. A second of one kind at one line is dropped, as is any past a screenful.
void capture_add_mistake(Capture *capture, MistakeKind kind, const char *file, int line,
                         int other_line, char *text);

// Whether the program made CUDA calls, none of which failed, and then exited, with any status.
bool capture_ran_cleanly(const Capture *capture);
// The first of a kind, or NULL.
const Mistake *capture_mistake(const Capture *capture, MistakeKind kind);

// The JSON is a "measurement" of docs/formats.md, of which this is the member "program".
void capture_read(Capture *capture, const json_t *measurement);
void capture_write(const Capture *capture, json_t *measurement);
