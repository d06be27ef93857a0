// The worker's children, which do whatever can crash or hang.
//
// Every wait here also listens to the front end, and fails with G_IO_ERROR_CANCELLED as soon as a
// newer request has come.
#pragma once

#include "base/subprocess.h"
#include "worker/measure/turn.h"
#include "worker/serve/folder.h"
#include "worker/serve/link.h"

// Each has a row in `kinds`, in child.c.
typedef enum {
    CHILD_NVRTC,
    CHILD_COUNTS_NVRTC, // These two make the simulator's PTX beside it, when somebody is watching.
    CHILD_HAZARDS_NVRTC,
    CHILD_HOST_BUILDER,
    CHILD_CPU_BUILDER,
    CHILD_MONITOR,
    CHILD_GPU,
    CHILD_COLD, // A new process for each sample that has no warm-up.
    CHILD_HOST,
    CHILD_CPU, // The kernels, built for the CPU.
    CHILD_SIMULATOR,
    CHILD_PROGRAM,          // Builds and runs a user's whole program.
    CHILD_SUBMISSION_NVRTC, // These two hand a student's code to cells.
    CHILD_MARKER,
    CHILD_COUNT
} ChildId;

typedef struct {
    Subprocess process; // Its pid is 0 when it is not running.
    char *folder;       // Its TMPDIR, which goes when it does; or NULL.
    Wire wire;
    bool owes;     // A reply is outstanding.
    char *awaited; // The key of what a builder was asked for.
    gint64 asked_ns;
    bool opened;       // A GPU runner has named its device.
    char *warmed;      // The key of the buffers and settings that it last ran.
    char *warmed_code; // The key of the cubin that it ran them with.
    GString *output;   // What it printed, up to just past the limit. This outlasts the process.
} Child;

typedef struct {
    Link *link;
    Child each[CHILD_COUNT];
    GArray *dying; // Those that were killed and have yet to be reaped.
    Folder folder;
    Turn turn; // Their place in the queue for the GPU, which every wait keeps alive.
} Children;

// The two ways in which a child fails to answer.
#define CHILD_ERROR g_quark_from_static_string("warpwatch-child")
enum { CHILD_DIED, CHILD_TIMED_OUT };

void children_init(Children *children, Link *link);
// Kills them all, and waits until they and their files have gone.
void children_clear(Children *children);
// Waits up to `ms`, or for -1 without end. It may return early.
bool children_pause(Children *children, int ms, GError **error);
// Waits until the killed children have gone, and with them their use of the GPU.
bool children_reap(Children *children, GError **error);
// child_settle for each runner, which is a child that holds a plan.
bool children_settle_runners(Children *children, GError **error);
void children_stop_runners(Children *children);

// Does nothing when it is running.
void child_start(Children *children, ChildId id);
void child_stop(Children *children, ChildId id);
// Starts the child if need be, and takes the task's reference. The child must not owe a reply.
void child_send(Children *children, ChildId id, json_t *task);
// The reply, or an error: the child's own, a CHILD_ERROR, or cancellation. The limit counts from
// the sending, or from the child's last sign. A runner that failed is stopped, unless the fault
// was the input's.
json_t *child_receive(Children *children, ChildId id, double limit_s, GError **error);
// Waits briefly for a reply that an interrupted request left outstanding, and stops the child if
// none comes.
bool child_settle(Children *children, ChildId id, GError **error);
// Settles, sends and receives.
json_t *child_ask(Children *children, ChildId id, json_t *task, double limit_s, GError **error);
