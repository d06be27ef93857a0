// How to run a program on the stand-in runtime, and what comes back.
//
// Build the program with `nvcc -cudart shared -lineinfo --no-compress` and a `code=compute_XX`
// target, so that it holds readable PTX. Then put the library last in LD_PRELOAD. It defines every
// function of the runtime and of the toolkit's libraries, and stands in for libcuda.so.1 too.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define STANDIN_LIBRARY "libwarpwatch-standin.so"

// What the name of its card begins with.
#define STANDIN_CARD_PREFIX "Stand-in for "

// The variable that names a JSON file of options. Each member may be left out.
//
//   report     The file that gets the report. Without it, notes go to standard error.
//   files      The user's source files, as the PTX names them. Places are followed out to these.
//   names      From each kernel's symbol to the name that the report is to give it.
//   registers  From each kernel's symbol to the registers that ptxas gave a thread of it.
//   debug_ptx  Files of PTX built with -G. Hazards are sought in these, by the kernels' symbols.
//   ptx        Files of optimised PTX. Their kernels replace the program's own, after an edit.
//   policy     What is simulated, by its name in survey/policy.c, and `timeout_s`, which scales it.
//   budget     Warp instructions for all results, in place of the policy's own limit.
//   threads    The most threads that the simulator may use.
//   watch_unwritten  Whether this is a run for core/unwritten.h, which seeks no hazards.
//   card       The card to pose as, by its key in model/plan/device.c, or as its facts.
//   profile    In its place, a profile's message: the card to pose as, and to estimate for.
//   cubins     Files of the optimised kernels' machine code, as estimate/cubin.h has it after PTX.
#define STANDIN_OPTIONS "WARPWATCH_STANDIN"

// The report is replaced whole, soon after each change and when the program ends or crashes.
//
//   format      1
//   ended       Whether the program reached exit().
//   launches    How many were run, and `sampled_launches`, how many of those only in part.
//   untrusted   Null, or a sentence that says why the program's output cannot be trusted.
//   inspection  The launches' counts and hazards, as runtime/survey writes them.
//   notes       Each has an `id`, a `text`, the `call` that it is about, and how many `times`:
//                 missing-function  `name` is not in the stand-in
//                 unsupported       the simulator cannot run a kernel; with `file` and `line`
//                 kernel-fault      a kernel faulted, which spoils the context; `file` and `line`
//                 host-pointer      it faulted on a host's address that the copy `call` gave it
//                 missing-wait      the host touched memory before the work of `call` had run; `pc`
//                                   is the host instruction, as an offset into the file `object`
//                 lost-printf       the program ended without waiting for what `call` printed
//                 host-use          with `watch_unwritten`: what became of what `call` copied
//                 sampled           the first launch of a kernel that was run only in part

// Gives a number to the calling thread's next CUDA calls, which notes then hold as `call`. A shim
// finds this with dlsym(RTLD_DEFAULT), and so also learns that it runs on the stand-in.
void warpwatch_standin_call(int64_t number);
