#include "model/calls/host_calls.h"

#include "model/plan/waits.h"

#include <math.h>

HostCalls *host_calls_new(void) {
    HostCalls *calls = g_new0(HostCalls, 1);
    calls->calls = g_array_new(false, false, sizeof(HostCall));
    calls->ranges = g_array_new(false, false, sizeof(DeviceRange));
    return calls;
}

void host_calls_free(HostCalls *calls) {
    g_array_unref(calls->calls);
    g_array_unref(calls->ranges);
    g_free(calls);
}

// The GPU is taken to do one thing at a time. Where it does more, `own_ms` comes out too short.
void host_calls_add(HostCalls *calls, HostCall call) {
    double free_ms = fmax(calls->work_ends_ms, call.start_ms);
    call.own_ms = call.end_ms - fmin(free_ms, call.end_ms);
    if (!isnan(call.start_ms)) calls->work_ends_ms = free_ms + fmax(call.busy_ms, 0);
    if (call.blocks) calls->work_ends_ms = fmin(calls->work_ends_ms, call.end_ms);
    call.first_range = calls->ranges->len;
    calls->site_count = MAX(calls->site_count, call.site + 1);
    g_array_append_val(calls->calls, call);
}

void host_calls_add_range(HostCalls *calls, DeviceRange range) {
    g_array_append_val(calls->ranges, range);
    g_array_index(calls->calls, HostCall, calls->calls->len - 1).range_count++;
}

bool host_calls_overlap(const HostCalls *calls, const HostCall *a, const HostCall *b,
                        bool by_writing) {
    for (guint i = 0; i < a->range_count; i++) {
        DeviceRange own = g_array_index(calls->ranges, DeviceRange, a->first_range + i);
        for (guint k = 0; k < b->range_count; k++) {
            DeviceRange other = g_array_index(calls->ranges, DeviceRange, b->first_range + k);
            if (by_writing && !own.writes && !other.writes) continue;
            if (own.address < other.address + other.bytes &&
                other.address < own.address + own.bytes)
                return true;
        }
    }
    return false;
}

// ---- A script's ----

// A plan has no addresses, so its buffers are laid out far apart.
static DeviceRange range_of(const Plan *plan, const Value *value) {
    enum { BUFFER_SHIFT = 48 };
    guint64 size = plan->buffers[value->buffer].type.size;
    guint64 start = (guint64)(value->buffer + 1) << BUFFER_SHIFT;
    return (DeviceRange){start + (guint64)value->first * size, (guint64)value->count * size};
}

static bool may_write(const Op *op, const Kernel *kernel, const Value *value) {
    if (op->kind == OP_COPY_OUT) return false;
    if (op->kind == OP_COPY_DEVICE) return value == op->values;
    if (!kernel || value->position >= kernel->signature.count) return true;
    return !kernel->signature.params[value->position].constant;
}

static void add_ranges(HostCalls *calls, const Plan *plan, const Op *op, const Kernel *kernel) {
    for (const Value *value = op->values; value < op->values + op->value_count; value++) {
        if (value->kind != VALUE_BUFFER) continue;
        DeviceRange range = range_of(plan, value);
        range.writes = may_write(op, kernel, value);
        host_calls_add_range(calls, range);
    }
}

static HostCall call_of(const Plan *plan, const Op *op, const Kernel *kernel) {
    const OpTraits *traits = op_traits(op->kind);
    HostCall call = {
        .kind = op->kind,
        .name = op->name,
        .file = op->file,
        .line = op->line,
        .weight = 1,
        .stream = op->stream,
        .blocks = op->kind == OP_WAIT,
        // A wait keeps untimed work out of the next stopwatch, and brings out what a kernel prints.
        .needs_wait = traits->works && (op->watch == WATCH_NONE || (kernel && kernel->prints)),
        .is_timed = true,
        .async = op->stream != 0,
        .pinned = plan->pinned,
        .freed_by = -1,
    };
    if (traits->transfers) call.blocks = op_transfer_wait(plan, op) != TRANSFER_RETURNS_AT_ONCE;
    if (traits->buffers) {
        call.bytes = (guint64)op_copy_bytes(plan, op);
        call.device_address = range_of(plan, &op->values[0]).address;
        call.host_address = range_of(plan, &op->values[traits->buffers - 1]).address;
    }
    if (op->kind == OP_LAUNCH) {
        call.block_threads = (double)op->block[0] * (double)op->block[1] * (double)op->block[2];
        call.blocks_launched = op_threads(op) / call.block_threads;
    }
    return call;
}

// By op. Those that the trace lacks have an `op` of 0, and the others of 1.
static Interval *intervals_by_op(const GArray *intervals, int op_count) {
    Interval *by_op = g_new0(Interval, (gsize)op_count + 1);
    for (guint i = 0; intervals && i < intervals->len; i++) {
        Interval interval = g_array_index(intervals, Interval, i);
        if (interval.op >= op_count) continue;
        Interval *known = &by_op[interval.op];
        if (!known->op) known->start_ns = interval.start_ns;
        known->end_ns = MAX(known->end_ns, interval.end_ns);
        known->op = 1;
    }
    return by_op;
}

static int site_of(GHashTable *sites, const Op *op) {
    void *key = GSIZE_TO_POINTER((gsize)op->line * OP_KIND_COUNT + op->kind); // NOLINT
    if (!g_hash_table_contains(sites, key))
        g_hash_table_insert(sites, key, GUINT_TO_POINTER(g_hash_table_size(sites))); // NOLINT
    return GPOINTER_TO_INT(g_hash_table_lookup(sites, key));
}

HostCalls *host_calls_of_plan(const Plan *plan, const Report *report, const Trace *trace) {
    HostCalls *calls = host_calls_new();
    g_autoptr(GHashTable) sites = g_hash_table_new(NULL, NULL);
    g_autofree Interval *made = intervals_by_op(trace->calls, plan->program.count);
    g_autofree Interval *done = intervals_by_op(trace->work, plan->program.count);
    FOR_EACH_OP (op, plan->program) {
        const Kernel *kernel = op->kind == OP_LAUNCH ? report_kernel(report, op->name) : NULL;
        Interval on_host = made[op - plan->program.ops], on_gpu = done[op - plan->program.ops];
        HostCall call = call_of(plan, op, kernel);
        call.site = site_of(sites, op);
        call.start_ms = on_host.op ? (double)on_host.start_ns / 1e6 : NAN;
        call.end_ms = on_host.op ? (double)on_host.end_ns / 1e6 : NAN;
        if (op_traits(op->kind)->works)
            call.busy_ms = on_gpu.op ? (double)(on_gpu.end_ns - on_gpu.start_ns) / 1e6 : NAN;
        host_calls_add(calls, call);
        if (op_traits(op->kind)->works) add_ranges(calls, plan, op, kernel);
    }
    return calls;
}
