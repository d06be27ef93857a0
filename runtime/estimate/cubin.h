// A kernel's machine code, read from a cubin that was assembled with line information.
#pragma once

#include "base/error.h"
#include "estimate/sass.h"

typedef struct {
    int arch, registers;
    int stack_bytes; // For each thread, with its spills.
    Sass *code;      // With the functions that it calls. Each has its line in the PTX.
    int32_t count;
} MachineCode;

// The error's message is a clause that says why there can be no estimate.
MachineCode *machine_code_read(GBytes *bytes, const char *symbol, GError **error);
void machine_code_free(MachineCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MachineCode, machine_code_free)

bool cubin_has_kernel(GBytes *cubin, const char *symbol);

// PTX and the cubin that was made of it travel as one file: the text, its zero byte, and the cubin.
// Either function takes NULL for a cubin that is not there, and the second gives that.
GBytes *cubin_after_ptx(const char *ptx, GBytes *cubin);
GBytes *cubin_behind(GBytes *file);
