#include "explain/findings/findings.h"

#include "explain/findings/calls.h"
#include "explain/findings/compiler.h"
#include "explain/findings/costs.h"
#include "explain/findings/hazards.h"
#include "explain/findings/inputs.h"
#include "explain/findings/method.h"
#include "explain/findings/occupancy.h"
#include "explain/findings/program.h"
#include "explain/findings/rates.h"
#include "explain/findings/results.h"
#include "explain/findings/speed.h"
#include "explain/findings/stopwatches.h"
#include "explain/findings/whole_run.h"

#include <math.h>

// They are looked for in this order, which also settles ties within a tier.
static const FindingKind kinds[] = {
    {"stale-result", TIER_RESULT, true, find_stale_result,
     "GPU memory is not cleared between runs, and a new allocation often reuses an old one. A "
     "check can then pass on an answer that an earlier kernel left. Fill outputs with a value that "
     "cannot be right before each run."},
    {"launch-failed", TIER_RESULT, true, find_launch_failed,
     "A launch that breaks a limit is refused at once, and <<< >>> has no way to say so. Even the "
     "next wait reports success. Call cudaGetLastError() after every launch."},
    {"wrong-direction", TIER_RESULT, true, find_mistakes,
     "cudaMemcpy takes the target first, as memcpy does, and its last argument must agree with the "
     "two addresses. When they disagree it returns an error and copies nothing. cudaMemcpyDefault "
     "goes by the addresses."},
    {"wrong-size", TIER_RESULT, true, find_mistakes,
     "cudaMalloc, cudaMemcpy and cudaMemset all count bytes, never elements. A copy that runs past "
     "the device's memory is refused whole, and one that is too short leaves the rest as it was. "
     "Nothing stops one that runs past the host's memory, into whatever lies next."},
    {"memset-bytes", TIER_RESULT, false, find_mistakes,
     "cudaMemset takes an int, keeps its lowest byte, and stores that in every byte. So it can "
     "give "
     "an int or a float 0, and few other values. An int set to 1 in this way holds 16,843,009."},
    {"host-pointer", TIER_RESULT, true, find_mistakes,
     "The host and the GPU each have memory of their own, and a pointer does not say which it "
     "belongs to. A kernel can use only what cudaMalloc, cudaMallocHost or cudaMallocManaged "
     "gave."},
    {"use-after-free", TIER_RESULT, true, find_mistakes,
     "cudaFree leaves the pointer as it was. A kernel that uses it may seem to work, since the "
     "memory often stays mapped, until another allocation is put there."},
    {"call-failed", TIER_RESULT, true, find_mistakes,
     "Every CUDA call returns an error code, and a program that does not look goes on with "
     "whatever its memory held. A kernel's fault is returned by a later call, since the launch "
     "has long returned."},
    {"did-not-finish", TIER_RESULT, true, find_mistakes,
     "The bars and calls are those up to that moment. The line is the last of your own that the "
     "program had reached."},
    {"missing-wait", TIER_RESULT, true, find_mistakes,
     "A launch or an asynchronous copy returns before its work is done. The host must wait before "
     "it uses managed or pinned memory that the work touches. Without the wait it gets the old "
     "values or the new, by luck."},
    {"lost-printf", TIER_RESULT, true, find_mistakes,
     "A kernel prints into a buffer on the GPU, which the host empties only when it waits. Call "
     "cudaDeviceSynchronize() before main() returns."},
    {"not-simulated", TIER_READING, true, find_mistakes,
     "With no GPU, a program runs on a stand-in for CUDA's runtime, which has what courses use and "
     "not everything. The program may well run on a GPU."},
    {"untrusted-output", TIER_READING, true, find_untrusted_output,
     "The simulator is thousands of times slower than a GPU, so it runs only a sample of a large "
     "launch's blocks. The counts are scaled up from those. Give the program a smaller size to get "
     "its real output."},
    {"out-of-bounds", TIER_RESULT, true, find_out_of_bounds,
     "A grid is rounded up to whole blocks, so the last block has threads with no element. The GPU "
     "faults only on memory that is not mapped at all; a near miss silently changes a neighbour. "
     "warpwatch keeps guard bands around every buffer.",
     .untimed = true},
    {"divergent-barrier", TIER_RESULT, true, find_hazards,
     "__syncthreads() waits for every thread of the block that has not yet returned, and is "
     "defined only if they all reach the same call. A shuffle, a vote or __syncwarp() waits in the "
     "same way for the lanes of its mask. Anything else may hang, or let threads through early.",
     .untimed = true},
    {"race", TIER_RESULT, true, find_hazards,
     "Warps run in no fixed order, and blocks need not even run together. When one thread writes "
     "what another touches, only a barrier, an atomic or the end of the kernel decides which comes "
     "first. A race can give the right answer for years, and then fail on another card.",
     .untimed = true},
    {"stream-race", TIER_RESULT, true, find_flaws,
     "Work in one stream runs in order, and work in two streams in any order, or at once. Only an "
     "event, a wait by the host or the default stream puts one before the other. Small work often "
     "happens to run as it was queued, so the mistake shows only at full size.",
     .untimed = true},
    {"uninitialised", TIER_RESULT, true, find_hazards,
     "Nothing clears shared memory, a thread's variables or what cudaMalloc returns. They hold "
     "whatever was there before, which in a test is often zero, so the mistake shows only later.",
     .untimed = true},
    {"unwritten-output", TIER_RESULT, true, find_unwritten_output,
     "A copy brings back every element, whether or not a kernel wrote it. "
     "Integer division rounds down, so n / block loses the last, partial block; (n + block - "
     "1) / block keeps it. An output that kernels only add to must first be set to 0."},
    {"mismatch", TIER_RESULT, true, find_mismatch,
     "Whole numbers must match exactly. Reals may differ by the buffer's tolerance, since the GPU "
     "adds in another order and fuses multiplies with adds. A result that changes from run to run "
     "points to a race."},
    {"file-unread", TIER_READING, false, find_file_unread,
     "A raw file is only bytes, so numbers of the wrong width or behind a header are read as other "
     "numbers, and the reference agrees with the kernel about them. If only the start of the file "
     "is wanted, say so with format = \"raw\"."},
    {"warp-in-step", TIER_RESULT, true, find_hazards,
     "Before Volta a warp's lanes always moved together, and older reductions leave out the last "
     "barriers and use volatile. Lanes can now run apart. Such code mostly still works, but "
     "nothing promises it.",
     .untimed = true},
    {"benign-race", TIER_RESULT, false, find_mild_hazards,
     "The memory model forbids any two accesses that nothing orders, if one writes. Some give the "
     "same result in either order, as when many threads raise one flag. Where only this data made "
     "it so, try data whose elements all differ.",
     .untimed = true},
    {"unused-result", TIER_RESULT, false, find_unused_results,
     "The GPU has memory of its own, so the host sees a result only once it is copied back. Work "
     "whose result nothing takes is harmless in a benchmark, and elsewhere means that a copy is "
     "missing, goes the wrong way or is too short, or that a reduction leaves some values out.",
     .untimed = true},
    {"files-not-kept", TIER_READING, false, find_files_not_kept,
     "What a program writes is held back while it runs. It reaches the disk only if you asked for "
     "that run, and the program came to its own end on complete data. Otherwise your files stay as "
     "they were.",
     .untimed = true},
    {"contained", TIER_READING, false, find_mistakes,
     "warpwatch may run a program several times and stop it at any moment, so it runs it in a "
     "container that guards your files. Nothing in the container outlives the run.",
     .untimed = true},
    {"rounding", TIER_RESULT, false, find_mild_hazards,
     "A float keeps about seven digits, so each addition is rounded, and 1 added to 16,777,216 "
     "changes nothing. Atomics arrive in any order, and another order rounds another way. Adding "
     "in a tree keeps the terms of a like size.",
     .untimed = true},
    {"gpu-shared", TIER_READING, true, find_gpu_shared,
     "A GPU runs one process's kernels at a time, in slices of milliseconds. A launch of "
     "microseconds that waits for another's slice reads a hundred times too long. nvidia-smi lists "
     "the processes."},
    {"events-on-host", TIER_READING, true, find_events_on_host,
     "An event is stamped when the GPU reaches it in its queue, not when the CPU records it. On an "
     "idle queue the two nearly agree. Behind other work, both events are stamped together, "
     "however long the CPU took between them."},
    {"queue-full", TIER_READING, true, find_queue_full,
     "A launch returns at once only while the driver's queue has room, which is about a thousand "
     "launches. After that each waits for an earlier kernel to end, so the same launch seems to "
     "grow slower as a loop goes on. Wait before the stopwatch stops."},
    {"not-waited", TIER_READING, true, find_not_waited,
     "A launch only queues the kernel, and returns while the GPU works. A stopwatch that stops "
     "then has timed the queueing. The next call that must wait, such as a copy back, gets the "
     "blame. Call cudaDeviceSynchronize() first."},
    {"copy-blocked", TIER_READING, false, find_copy_blocked,
     "cudaMemcpyAsync can return early only for page-locked memory. With ordinary memory the CPU "
     "moves the bytes through a buffer of the driver's, and a copy out first waits for everything "
     "ahead of it in its stream. Use cudaMallocHost."},
    {"after-copy", TIER_READING, false, find_after_copy,
     "A launch is some microseconds of the driver's code on the CPU. Moving megabytes through the "
     "CPU pushes that code out of its caches, so the next launch takes longer to make, in your own "
     "program too. The kernel itself is no slower. To compare kernels, time them on data that is "
     "already there."},
    {"first-use", TIER_READING, false, find_first_use,
     "CUDA starts lazily. A process's first call starts the driver and makes a context, a kernel's "
     "first launch loads its code, and the first printf sets up a buffer. Run the work once "
     "untimed, unless start-up is what you want to know."},
    {"debug-build", TIER_READING, false, find_debug_build,
     "-G keeps every variable in memory and every call a call, so that a debugger can stop at any "
     "line. Times from such a build say little about the real one. -lineinfo gives profilers and "
     "sanitizers the lines, and leaves the code as it is.",
     .untimed = true},
    {"no-stores", TIER_READING, false, find_no_stores,
     "The compiler removes work whose result nothing can see. A kernel that stores nothing to "
     "global memory shrinks to an empty one, however long its source. Write the result out when "
     "you time a computation.",
     .untimed = true},
    {"uncoalesced", TIER_SPEED, false, find_uncoalesced,
     "Global memory comes in sectors of 32 bytes, fetched for a whole warp at once. Floats side by "
     "side need 4 sectors; scattered, they need up to 32, and most of each goes unused. What "
     "counts is what the 32 lanes touch at one moment.",
     .untimed = true},
    {"bank-conflicts", TIER_SPEED, false, find_bank_conflicts,
     "Shared memory has 32 banks, and its word k lives in bank k % 32. In one pass, or wavefront, "
     "each bank serves one word, to as many lanes as want it. Lanes that want different words of "
     "one bank take turns.",
     .untimed = true},
    {"divergence", TIER_SPEED, false, find_divergence,
     "A warp takes one instruction at a time. Where its lanes disagree it runs each path in turn, "
     "with the other lanes idle. A branch on which whole warps agree costs almost nothing.",
     .untimed = true},
    {"atomic-contention", TIER_SPEED, false, find_atomic_contention,
     "Atomics at one address happen one after another, however many threads wait. Atomics at "
     "different addresses go side by side. So combine within a warp or a block first, and make few "
     "atomics.",
     .untimed = true},
    {"local-memory", TIER_SPEED, false, find_local_memory,
     "Registers cannot be indexed. An array stays in them only if the compiler knows every index. "
     "Otherwise it goes to local memory, which is each thread's own part of global memory.",
     .untimed = true},
    {"double-math", TIER_SPEED, false, find_double_math,
     "In C, 0.5 is a double and 0.5f is a float. One double literal turns a whole expression to "
     "double precision, with conversions both ways. Most GeForce cards run doubles 64 times as "
     "slowly as floats.",
     .untimed = true},
    {"register-spill", TIER_SPEED, false, find_register_spill,
     "A thread has at most 255 registers, and fewer under __launch_bounds__. Values that do not "
     "fit go to local memory, which is as far away as global memory.",
     .untimed = true},
    {"alloc-in-loop", TIER_SPEED, false, find_lost_calls,
     "cudaMalloc and cudaFree change the GPU's page tables, which takes as long as many launches, "
     "and cudaFree first waits for all queued work. Pinned memory costs more still. Where the size "
     "varies, allocate the largest, or use cudaMallocAsync, which keeps a pool."},
    {"tiny-copies", TIER_SPEED, false, find_lost_calls,
     "A copy costs some microseconds however little it moves, in which the bus could have carried "
     "a hundred kilobytes. Gather the pieces on the host and copy them once. cudaMemcpy2D takes "
     "evenly spaced rows in one call."},
    {"needless-wait", TIER_SPEED, false, find_lost_calls,
     "Work in one stream runs in order, with no wait. After a wait the GPU stands idle until the "
     "host has heard of the end and has queued the next launch. Wait only where the host needs a "
     "result, or a stopwatch does. A kernel's fault is still reported, by the last wait."},
    {"default-stream", TIER_SPEED, false, find_lost_calls,
     "A call that names no stream goes to the default one. Its work starts only when all earlier "
     "work in other streams has ended, and their later work waits for it. Only streams made with "
     "cudaStreamNonBlocking are exempt."},
    {"partial-wave", TIER_SPEED, false, find_partial_wave,
     "A GPU runs as many blocks as it has room for, and starts the rest as those end. With blocks "
     "of equal length that makes waves, and a wave of a few blocks can take as long as a full one. "
     "cudaOccupancyMaxActiveBlocksPerMultiprocessor, times the multiprocessors, gives a wave."},
    {"copies-dominate", TIER_SPEED, false, find_copies_dominate,
     "The bus to the GPU is tens of times slower than the GPU's own memory. A kernel that does "
     "little with each byte cannot repay the trip. Do more work for each byte, make the data on "
     "the GPU, or keep it there between kernels."},
    {"gpu-underfilled", TIER_SPEED, false, find_gpu_underfilled,
     "A GPU hides the wait for memory by switching between many warps, so it needs far more "
     "threads than it has cores. Occupancy is the share of a multiprocessor's thread slots that a "
     "kernel can use."},
    {"pageable-copy", TIER_SPEED, false, find_pageable_copy,
     "The GPU can fetch only from page-locked memory. From ordinary memory the driver first copies "
     "each piece to a locked buffer of its own, at the CPU's speed. cudaMallocHost gives locked "
     "memory, and only that can overlap with kernels."},
    {"near-floor", TIER_SPEED, false, find_near_floor,
     "Queueing a launch and hearing that it has ended take some microseconds, whatever the kernel "
     "does. For a short kernel the stopwatch shows mostly that. Fewer and larger launches, or a "
     "graph, pay it less often."},
    {"fits-in-cache", TIER_SPEED, false, find_fits_in_cache,
     "A benchmark that repeats a kernel on the same data finds it in the L2 cache from the run "
     "before. A program that reads fresh data gets the memory's speed instead."},
    // This speaks only where fits-in-cache has not.
    {"above-rating", TIER_READING, false, find_above_rating,
     "A rate is the bytes or sums that the script gives for a launch, over its busy time. The "
     "ratings are those of the card's memory and of its float arithmetic, and caches and tensor "
     "cores are faster than both."},
    {"not-a-gpu", TIER_NOTE, false, find_not_a_gpu,
     "A clock in the program measures how long the simulation took, which says nothing of a GPU. "
     "What it would read on one is estimated apart from that, and marked with ≈."},
    {"as-written", TIER_NOTE, false, find_as_written,
     "The toggles work by making the program's CUDA calls again after its main() has ended, with "
     "the same data. Where that would not do what the program did, the bars are its one real run."},
    {"stopwatches-cut", TIER_NOTE, false, find_stopwatches_cut,
     "Each pair of lines that reads a clock is a stopwatch of its own. The rounds of a loop count "
     "as one.",
     .untimed = true},
    {"no-input", TIER_NOTE, false, find_mistakes,
     "The terminal belongs to the explorer, and on a GPU the program is run more than once with "
     "the "
     "same input. So its input comes from a file, and is otherwise empty."},
    {"old-call", TIER_NOTE, false, find_mistakes,
     "Course files outlive toolkits. warpwatch builds such a file with a header that stands in for "
     "what CUDA has dropped, and leaves the file itself alone."},
    {"noisy", TIER_NOTE, false, find_noisy,
     "The spread is half the distance between the quartiles. Other programs, changing clock speeds "
     "and page faults all widen it. A difference smaller than the spread shows nothing."},
    {"untraced", TIER_NOTE, false, find_untraced,
     "CUPTI records when each kernel and copy ran. Without it, events around each one stand in, "
     "with the stream held until all three are queued. They read some microseconds long, and "
     "cannot show overlap."},
    {"uninspected", TIER_NOTE, false, find_uninspected,
     "Counts and hazards come from running the kernel's PTX in a simulator, on the CPU. It stops "
     "at an instruction that it lacks, and where a GPU would fault or hang.",
     .untimed = true},
    {"no-host-bar", TIER_NOTE, false, find_no_host_bar,
     "Without host code, the host bar is the kernel source built for the CPU. Give the script a "
     "host function to get a fair baseline and a checked result."},
    {"kernel-as-host", TIER_NOTE, false, find_kernel_as_host,
     "Built for the CPU, a kernel still runs its grid's loops and index sums, and can be many "
     "times slower than the loop that a programmer would write. A speed-up over it would flatter "
     "the GPU."},
    {"compiled-by-nvcc", TIER_NOTE, false, find_compiled_by_nvcc,
     "NVRTC compiles in tens of milliseconds but reads no host headers. When device code needs "
     "one, nvcc builds the whole file instead. The machine code is of the same kind."},
};

static void finding_clear(void *data) {
    Finding *finding = data;
    g_free(finding->text);
    g_free(finding->file);
}

static int by_importance(const void *first, const void *second) {
    const Finding *a = first, *b = second;
    if (a->minor != b->minor) return a->minor - b->minor;
    if (a->kind->tier != b->kind->tier) return (int)a->kind->tier - (int)b->kind->tier;
    if (a->kind->tier != TIER_SPEED) return 0;
    double a_ms = fmax(a->saves_ms, 0), b_ms = fmax(b->saves_ms, 0);
    return (a_ms < b_ms) - (a_ms > b_ms);
}

GArray *findings_of(const Run *run) {
    Findings findings = {.list = g_array_new(false, false, sizeof(Finding))};
    g_array_set_clear_func(findings.list, finding_clear);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds) && run_has_data(run); i++) {
        findings.kind = &kinds[i];
        kinds[i].find(run, &findings);
    }
    // GLib's sort is stable.
    g_array_sort(findings.list, by_importance);
    return findings.list;
}

const FindingKind *findings_next_kind(const FindingKind *kind) {
    const FindingKind *next = kind ? kind + 1 : kinds;
    return next < kinds + G_N_ELEMENTS(kinds) ? next : NULL;
}
