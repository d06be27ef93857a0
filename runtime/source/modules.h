// The C++ source of the native modules that a runner loads. Each result is the caller's to
// g_free.
#pragma once

#include "model/plan/plan.h"
#include "model/plan/report.h"

// What the modules export, as text/module.h and text/cpu_threads.h declare it on their side.
typedef union {
    long long whole;
    double real;
} ModuleKnob;

typedef struct {
    unsigned grid[3], block[3];
} ModuleShape;

typedef void ModuleNote(void *listener, const char *word, int a, int b, int c);
typedef void ModuleFill(void *out, long long count, char *const *buffers,
                        const ModuleKnob *knobs);                      // fill_N, want_N
typedef void ModuleCall(void **arguments);                             // call_N
typedef void ModuleDescribe(ModuleNote *note, void *listener);         // describe_N
typedef void ModuleLaunch(const ModuleShape *shape, void **arguments); // launch_N
typedef void *ModuleConstant(void);                                    // constant_N

// The host functions or the library functions that a plan calls, each once, in the order that gives
// their N. The strings are the plan's.
GPtrArray *modules_functions(const Plan *plan, bool of_library);
// The plan's knobs, in the order in which fills and wants take them.
json_t *modules_knobs(const Plan *plan);
// Host functions, fills and wants; NULL when the plan has none. Fills and wants take their buffer's
// index as N.
char *modules_host_source(const Plan *plan);
// The functions of its gpu.library calls, for nvcc; NULL when the plan has none.
char *modules_library_source(const Plan *plan);
// What the `library` source may take for granted. Static.
const char *modules_library_prelude(const char *library);
// Whether the inputs cannot be made without that module.
bool modules_fill_needs_host(const Plan *plan);
// The kernels and constants, numbered as the build lists them, for the CPU.
char *modules_cpu_source(const Build *build);
