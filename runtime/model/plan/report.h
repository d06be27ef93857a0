// What the compiler found out about a build: a typed view of the report's JSON, as `Plan` is of a
// plan's.
#pragma once

#include "base/error.h"
#include "model/plan/type.h"

typedef struct {
    const char *name;    // Empty when the source gives none.
    const char *written; // Its type as the source spells it, or empty.
    bool pointer, constant;
    Type type; // What a pointer points to.
} Param;

typedef struct {
    Param *params;
    int count;
} Signature;

typedef struct {
    const char *name, *symbol;
    Signature signature;
    int registers, shared_bytes, stack_bytes, spill_bytes;
    int most_threads; // From __launch_bounds__, or 0.
    int double_ops;   // PTX instructions that compute in double precision.
    bool cooperates;  // Uses barriers, shuffles or votes.
    bool has_effects; // Stores to global memory, or calls out.
    bool prints;
} Kernel;

typedef struct {
    json_t *json;
    bool by_nvcc;
    Kernel *kernels;
    int kernel_count;
    const char **variables; // The symbols of its __device__ variables, ending with NULL.
} Report;

// Takes a reference to `json`.
Report *report_parse(json_t *json, GError **error);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

// NULL when the build did not ask for it.
const Kernel *report_kernel(const Report *report, const char *name);
// One of CUDA's types, or a type of the source.
bool report_type(const Report *report, const char *name, Type *type);
// A __constant__: the type of its elements, and how many it has.
bool report_constant(const Report *report, const char *name, Type *type, gint64 *count);

// The strings point into `params`. Release with g_free(signature->params), even after a failure.
bool signature_parse(const json_t *params, Signature *signature);
