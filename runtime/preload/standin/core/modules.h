// The program's device code: its modules, kernels and variables.
#pragma once

#include "preload/standin/core/memory.h"

typedef struct CUmod_st Module;

// A kernel in one build of its source.
typedef struct {
    SimModule *module;
    const SimKernel *kernel;
} KernelBuild;

typedef struct CUfunc_st {
    Module *module;
    char *symbol;
    // The rest is set by function_find.
    KernelBuild optimised;
    int arch;          // Of its PTX.
    LaunchNeeds needs; // Those of all its launches, which add their shapes.
    int carveout;
    bool large_clusters; // It has been allowed more than the portable size.
    // These four are set at its first launch.
    char *name;
    SimModule *debug; // Or NULL.
    GBytes *cubin;    // Or NULL.
    bool is_toolkits;
} Function;

// The image, which fatbin.h describes, is read when it is first needed and must last until then.
Module *module_new(const void *image);
// Reads the image now. A failure leaves a note.
cudaError_t module_load(Module *module);
// `key` is what the program will name it by, or NULL. The Function itself is a key too.
Function *module_add_function(Module *module, const char *symbol, const void *key);
void module_add_variable(Module *module, const char *symbol, const void *key);
// Moves a __managed__ variable to managed memory, and stores its address in `*pointer`.
cudaError_t module_manage_variable(Module *module, const char *symbol, void **pointer);
cudaError_t module_variable(Module *module, const char *symbol, Region *variable);
// Gives every variable its first value again.
void modules_reset(void);

cudaError_t function_find(const void *key, Function **function);
// Its `kernel` is NULL if the options give no debug build of this one.
KernelBuild function_debug_build(const Function *function);
// Watches the __managed__ variables of the function's module.
void function_watch_variables(const Function *function, Serial serial, int64_t call);
cudaError_t variable_find(const void *key, Region *variable);
