// Libraries that make the stand-in runtime look like a whole machine with a GPU, so that the
// product's own GPU code can be tested without one. They are never installed.
//
// The environment describes the machine:
//
//   POSE_FOLDER      Where its processes share their state. Required.
//   POSE_DEVICES     How many cards it has; 1 by default.
//   POSE_DRIVER      The CUDA version of its driver, such as 12020; the toolkit's by default.
//   POSE_EXCLUSIVE   Only one process at a time may hold a context.
//   POSE_CUPTI       "silent" gives no records, "timeless" zero times, and "refused" an error;
//                    "old" is that of CUDA 12.1.
//   POSE_NEIGHBOURS  How many other programs hold a context on the first card,
//   POSE_BUSY        and what percentage of the time they keep it busy.
//   POSE_CONTAINER   NVML gives pids other than those that the processes see.
//   POSE_NO_LOCKS    Locks on /dev/null are not seen by other processes, as under gVisor.
//   POSE_FREE_MIB    The free memory that the card reports.
//   POSE_CORES       How many processors it has.
//   POSE_THROTTLE    NVML's reasons for a slow clock, as a number.
//   POSE_FAIL_AT     Which call fails, counted from 1 over all processes,
//   POSE_FAIL_CALL   among those with this name, or among all,
//   POSE_FAIL_WITH   and with which error.
//   POSE_FAIL_STAYS  Every later call of that process fails too; of every process, with "always".
#pragma once

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// The function that one of ours stands in front of.
#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

int pose_number(const char *variable, int usual);
// The processes that hold a context, as an array of pid_t.
GArray *pose_contexts(void);

// machine.c tells cupti.c of each call and of each piece of work.
void pose_trace_call(int64_t call);
void pose_trace_work(enum cudaGraphNodeType kind, int64_t call, int64_t start_ns, int64_t end_ns);
