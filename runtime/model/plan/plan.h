// The plan is the program: its buffers and, in order, each copy, launch, wait and stopwatch.
//
// A plan is JSON, so that it can travel to a worker and key a recording. `Plan` is a checked, typed
// view of that JSON, and all its strings point into it. A draft is a plan as the script wrote it,
// before schedule.c applies the toggles.
#pragma once

#include "base/bounds.h"
#include "base/error.h"
#include "model/plan/build.h"
#include "model/plan/op.h"
#include "model/plan/type.h"

typedef enum { ROLE_INPUT, ROLE_OUTPUT, ROLE_INOUT, ROLE_SCRATCH } Role;

typedef enum { VALUE_WHOLE, VALUE_REAL, VALUE_BUFFER } ValueKind;

// An argument, or one member of an argument that is a list.
typedef struct {
    ValueKind kind;
    int position;
    bool listed;
    gint64 whole;
    double real;
    int buffer;
    gint64 first, count;
} Value;

// How a buffer's file was read. The worker always gets the bytes that came of it.
typedef enum { FILE_RAW, FILE_TEXT, FILE_IMAGE } FileFormat;

typedef struct {
    const char *name, *type_name;
    Role role;
    Space space; // A scratch buffer is on the device alone; the others have a copy on each side.
    Type type;
    gint64 count;
    const json_t *fill;    // A number, a C expression, or NULL.
    const char *file;      // The digest of its contents.
    const char *file_name; // As the script names it.
    FileFormat file_format;
    const json_t *table; // How a text file was split into numbers.
    gint64 file_unread;  // The bytes that the file holds beyond the buffer's.
    Value *values;       // A fill that is a list, with a value for each field; or NULL.
    int value_count;
    bool has_links; // Some of those values are other buffers, to which its pointers point.
    const char *want, *unchecked;
    double rel, abs; // Negative for the type's default.
    bool stale;
    bool written; // Some kernel or copy may change it on the device.
    int line, fill_line, want_line;
} Buffer;

typedef struct {
    OpKind kind;
    json_t *json;
    const char *name;
    int watch;  // The bar that it belongs to, or WATCH_NONE.
    int stream; // From 1; 0 is the default stream.
    gint64 grid[3], block[3], shared;
    double bytes, flops;
    bool cooperative;
    int body;
    int argument_count, value_count;
    Value *values;
    const char *file; // NULL for the plan's own script.
    bool *reaches; // For each buffer, whether a call gets at it through another; or NULL for none.
    int line;
} Op;

typedef struct {
    Op *ops;
    int count;
} OpList;

#define FOR_EACH_OP(op, list)                                                                      \
    for (const Op *op = (list).ops; op < (list).ops + (list).count; op++) // NOLINT

typedef struct {
    json_t *json;
    const char *script; // For messages.
    Build *build;
    const json_t *knobs; // Those that fill and want expressions use.
    const json_t *labels, *streams;
    Buffer *buffers;
    int buffer_count;
    OpList setup;   // Host functions that fill inputs, and constants.
    OpList native;  // The host baseline and the reference.
    OpList before;  // Untimed copies in.
    OpList program; // The timed program.
    OpList after;   // Untimed copies out.
    bool captured;  // It is what a user's own main() did, and no script wrote it.
    bool cold, pinned, events, flush, launches_off;
    bool kernel_as_host; // The script has no host code, so the host bar is the kernel built for the
                         // CPU.
} Plan;

// Takes a reference to `json`. Fails on anything out of range, so that later code may trust every
// index.
Plan *plan_parse(json_t *json, GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

// The same program with its kernels from another source, in a file called `name`. Nothing else in
// it, such as its types, follows the new source.
Plan *plan_with_source(const Plan *plan, const char *source, const char *name, GError **error);

// Identifies a plan, or its build, whatever file and lines it came from. Free with g_free.
char *plan_key(const json_t *plan_or_build);
// That key for its build.
char *plan_build_key(const Plan *plan);
// All that its kernels can see of it: their code, the data and the order of the GPU's work. A new
// reference, for plan_key.
json_t *plan_work(const Plan *plan);
// The nth op of that work, from 0, or NULL.
const Op *plan_work_op(const Plan *plan, gint64 nth);
bool plan_has_in_program(const Plan *plan, const Op *op);

// The name in JSON of a watch that is no label.
const char *watch_key(int watch);
// The name of a bar on the screen.
const char *plan_watch_title(const Plan *plan, int watch);
int plan_watch_count(const Plan *plan);
// The first op of a kind in the list, or NULL.
const Op *ops_find(OpList list, OpKind kind);
// Whether any op in the list takes this buffer, or one that points to it.
bool ops_use(OpList list, OpKind kind, int buffer);
// The kind of op that computes the right answer: the reference if there is one, otherwise the host
// baseline.
OpKind plan_judge(const Plan *plan);
// Whether the plan says what this buffer should hold afterwards.
bool plan_expects(const Plan *plan, int buffer);

gint64 buffer_bytes(const Buffer *buffer);
// Of all its buffers.
gint64 plan_bytes(const Plan *plan);
bool buffer_comes_in(const Buffer *buffer);
bool buffer_goes_out(const Buffer *buffer);
// Writes into `memory`, a copy of a buffer that has links, the places of their targets, with each
// buffer at its own index in `addresses`.
void buffer_link(const Plan *plan, int index, char *memory, char *const *addresses);
// Whether it starts with contents of its own, and so needs no poison.
bool buffer_is_filled(const Plan *plan, int buffer);
// The error that a field may have: `abs` plus `rel` times the expected value. Returns whether
// `abs` is the default, which is to be multiplied by the scale of the right answer's values.
bool buffer_tolerance(const Buffer *buffer, Field field, double *rel, double *abs);
// The bytes that a copy or a memset writes.
gint64 op_copy_bytes(const Plan *plan, const Op *op);
// Whether all earlier work on the GPU has ended when the call returns.
bool op_blocks(const Op *op);
// Whether its time counts towards a bar. Labels count towards the kernel, and all towards the
// total.
bool op_counts_towards(const Op *op, int watch);
bool op_is_timed_launch(const Op *op);
double op_threads(const Op *op);
