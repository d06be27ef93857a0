// A thread that ptrace has stopped at a system call: its arguments, its memory and its descriptors.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>
#include <sys/user.h>

enum { SYSCALL_ARGUMENTS = 6 };

typedef struct {
    pid_t id;
    bool has_changed_files;

    long number; // Of the call in hand.
    guint64 arguments[SYSCALL_ARGUMENTS];
    bool is_altered; // The call is to be made otherwise than the thread asked.
    bool is_answered;
    long answer;
    guint64 spare;                   // Below this, its stack is free.
    struct user_regs_struct entered; // Its registers as the call began.
} Tracee;

// The architecture whose calls these are, as seccomp names it.
guint32 tracee_architecture(void);

// Reads the call. False if the thread has gone.
bool tracee_enter(Tracee *tracee);
// Writes an altered call back, before it is made.
void tracee_alter(Tracee *tracee);
// After an altered call, puts the thread's own arguments back and gives it any answer.
void tracee_leave(Tracee *tracee);

// The call is not made, and returns this, which for a failure is minus an errno.
void tracee_answer(Tracee *tracee, long answer);
// An argument comes to point to a copy of these bytes.
void tracee_point(Tracee *tracee, int argument, const void *bytes, size_t size);

bool tracee_read(const Tracee *tracee, guint64 address, void *bytes, size_t size);
bool tracee_write(const Tracee *tracee, guint64 address, const void *bytes, size_t size);
// NULL if it cannot be read, or is too long for a path. Free with g_free.
char *tracee_read_path(const Tracee *tracee, guint64 address);
// What a descriptor is open on, or for AT_FDCWD the current folder; or NULL. Free with g_free.
char *tracee_fd_path(const Tracee *tracee, int fd);
// A number that /proc gives for a process's descriptor, such as "pos" or "mnt_id"; 0 if none.
gint64 descriptor_fact(pid_t process, int fd, const char *name);
