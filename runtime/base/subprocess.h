// Starts, hears and ends a child process. As a rule, none outlives the thread that started it.
#pragma once

#include "base/error.h"

#include <sys/types.h>

// A descriptor of ours, and the number by which the child knows it.
typedef struct {
    int fd, number;
} PassedFd;

typedef struct {
    const char *const *argv;        // NULL for a fork of this process, which only calls `prepare`.
    const char *path;               // NULL for argv[0]. A bare name is looked for on the PATH.
    const char *const *environment; // NULL for ours.
    const char *folder;             // NULL for ours.
    const char *input;              // The path of its standard input; NULL for none.
    const PassedFd *fds;            // One of these may take the place of its input or output.
    size_t fd_count;
    int channel_number;           // Its end of a socket to us gets this number; 0 for no socket.
    gsize head_bytes, tail_bytes; // How much of the start and the end of its output is kept.
    bool leads_group;             // Otherwise a signal to our process group reaches it too.
    bool outlives_us;             // If we die, it is left to notice that and to tidy up.
    int end_signal;               // What ends it; 0 for SIGKILL.
    void (*prepare)(void *data);  // Called in the child, last before its program starts.
    void *data;
} SubprocessOptions;

// All zeros is one that has not been started.
typedef struct {
    pid_t pid;    // 0 once it has been reaped.
    int status;   // Then, as wait(2) gives it,
    double cpu_s; // and the processor time that it took.
    int channel_fd;
    int output_fd;   // Standard output and error together; -1 once they have ended.
    GString *output; // All that has been read, less `bytes_dropped` after the first `head_bytes`.
    gint64 bytes_dropped;
    gsize head_bytes, tail_bytes;
    int end_signal;
} Subprocess;

// For a fork, the caller must have no other thread. After a failure there is nothing to clear.
bool subprocess_start(Subprocess *process, const SubprocessOptions *options, GError **error);
// Takes what has come, without waiting.
void subprocess_read_output(Subprocess *process);
// Reaps it if it has ended.
bool subprocess_has_ended(Subprocess *process);
// Reads its output to the end, and reaps it. Returns whether it exited with status 0.
bool subprocess_wait(Subprocess *process);
// Ends it with its process group, and closes the socket. It does not wait.
void subprocess_kill(Subprocess *process);
// The same, and first all that descends from it, in whatever group. That takes some milliseconds.
void subprocess_kill_tree(Subprocess *process);
// Kills and reaps it if need be.
void subprocess_clear(Subprocess *process);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Subprocess, subprocess_clear)

// What a signal usually means when it ends a program, as a phrase. Static.
const char *subprocess_signal_meaning(int number);
