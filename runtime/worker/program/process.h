// One run of a user's program, with the shim inside it.
#pragma once

#include "preload/log.h"
#include "worker/program/binary.h"

typedef struct {
    bool trace, keep, repeat; // As in the log.
    const char *standin;      // The path of the stand-in's options, or NULL to run on the GPU.
    const char *input;        // The path of its standard input, or NULL.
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

    ProcessOptions options;
    GPid pid;
    int log_fd, output_fd, replay_fd;
    int announcement_fd; // Tells other users of warpwatch that it takes turns at the GPU.
    gint64 bytes_dropped;
} Process;

// Runs it until it ends or waits, or to the time limit. It fails only if it cannot be started.
Process *process_run(const Binary *binary, const Sources *sources, ProcessOptions options,
                     GError **error);
// Has a waiting process carry out the log's orders once. False if it ended instead.
bool process_replay(Process *process);
// Both kill it if need be. After the first, its log and its output can still be read.
void process_end(Process *process);
void process_free(Process *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Process, process_free)
