// One run of a user's program, in a container and with the shim inside it.
#pragma once

#include "model/calls/log.h"
#include "worker/contain/container.h"
#include "worker/program/binary.h"

typedef struct {
    bool trace, keep;       // As in the log.
    bool repeat;            // The user did not ask for this run, so it is to have no effect.
    const Container *after; // As in ContainerOptions.
    const char *standin;    // The path of the stand-in's options, or NULL to run on the GPU.
    const char *input;      // The path of its standard input, or NULL.
    const json_t *card;     // For the stand-in, a profile's message; or NULL.
    int device;
    const char *bus_id; // Of that GPU.
    int interrupt_fd;   // Input here kills it, and is then an error; -1 for none.
    double timeout_s;
    double standin_s; // For the time inside the stand-in, which `timeout_s` leaves out.
} ProcessOptions;

typedef enum {
    PROCESS_RUNNING,
    PROCESS_EXITED,
    PROCESS_SIGNALLED,
    PROCESS_TIMED_OUT,
    PROCESS_INTERRUPTED,
    PROCESS_WAITING, // Its main() has ended, and it stays to replay the calls.
} ProcessState;

typedef struct {
    ProcessState state;
    int code; // Its exit status, or the signal.
    Log *log;
    GString *output; // Standard output and error. Past the limit, only its two ends.
    gint64 ended_ns;
    bool standin_timed_out; // The limit that it met was `standin_s`.
    bool left_processes;    // What it started was still running at the time limit, and was killed.
    bool left_writer;       // One of those was changing files.
    Container *container;   // Holds what it did to files.

    ProcessOptions options;
    Subprocess child; // Its channel is for replays.
    int log_fd;
    int announcement_fd; // Tells other users of warpwatch that it takes turns at the GPU.
} Process;

// Runs it until it ends or waits, or to the time limit. It fails only if it cannot be started.
Process *process_run(const Binary *binary, const Sources *sources, ProcessOptions options,
                     GError **error);
// Has a waiting process carry out the log's orders once. False if it ended instead.
bool process_replay(Process *process);
// Both kill it if need be, with all that it started. After the first, its log, its output and its
// container can still be used.
void process_end(Process *process);
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)
