// The code that the compiler made of one build's kernels. All zeros is an empty one.
#pragma once

#include "base/json.h"

// Lines of code, with the source line that each group came from above it as a "// " comment.
typedef struct {
    char *kernel;
    int arch;
    GStrv ptx;
    GStrv sass; // NULL where there was no nvdisasm.
} KernelCode;

typedef struct {
    KernelCode *kernels;
    int kernel_count;
} Assembly;

void assembly_clear(Assembly *assembly);
// NULL when it has no kernel of that name.
const KernelCode *assembly_kernel(const Assembly *assembly, const char *name);

// The JSON is an "assembly" of docs/formats.md. Reading needs an empty Assembly.
void assembly_read(Assembly *assembly, const json_t *json);
void assembly_write(const Assembly *assembly, json_t *json);
