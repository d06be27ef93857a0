// An exported program's copies, launches, waits and stopwatches.
#include "output/writer.h"

#include <string.h>

enum { LONGEST_LOOP_BODY = 8, FEWEST_ROUNDS = 3 };

char *writer_stopwatch(int watch) {
    return watch < WATCH_LABEL ? g_strconcat("t_", watch_key(watch), NULL)
                               : g_strdup_printf("t_label%d", watch - WATCH_LABEL + 1);
}

static char *extent(const gint64 sizes[3]) {
    long long x = sizes[0], y = sizes[1], z = sizes[2];
    if (z != 1) return g_strdup_printf("dim3(%lld, %lld, %lld)", x, y, z);
    return y != 1 ? g_strdup_printf("dim3(%lld, %lld)", x, y) : g_strdup_printf("%lld", x);
}

static void write_launch(Writer *writer, const Op *op, const char *stream) {
    g_autofree char *grid = extent(op->grid), *block = extent(op->block),
                    *arguments = writer_arguments(writer, op, "d_");
    long long shared = op->shared;
    if (shared + report_kernel(writer->run->report, op->name)->shared_bytes > PLAIN_SHARED_BYTES) {
        writer_line(writer,
                    "cudaFuncSetAttribute(%s, cudaFuncAttributeMaxDynamicSharedMemorySize, %lld);",
                    op->name, shared);
    }
    if (op->cooperative) {
        writer_line(writer, "ww::launch_cooperative(%s, %s, %s, %lld, %s%s%s);", op->name, grid,
                    block, shared, stream ? stream : "0", *arguments ? ", " : "", arguments);
        return;
    }
    g_autofree char *rest = stream   ? g_strdup_printf(", %lld, %s", shared, stream)
                            : shared ? g_strdup_printf(", %lld", shared)
                                     : g_strdup("");
    writer_line(writer, "%s<<<%s, %s%s>>>(%s);", op->name, grid, block, rest, arguments);
}

static void write_copy(Writer *writer, const Op *op, const char *stream) {
    const Value *view = &op->values[0];
    const char *name = writer_name(writer, view->buffer);
    bool in = op->kind == OP_COPY_IN,
         whole = view->count == writer->plan->buffers[view->buffer].count;
    g_autofree char *offset =
        view->first ? g_strdup_printf(" + %" G_GINT64_FORMAT, view->first) : g_strdup("");
    g_autofree char *bytes =
        whole ? g_strconcat("bytes_", name, NULL)
              : g_strdup_printf("%" G_GINT64_FORMAT, op_copy_bytes(writer->plan, op));
    writer_line(writer, "ww::check(cudaMemcpy%s(%c_%s%s, %c_%s%s, %s, cudaMemcpy%s%s%s));",
                stream ? "Async" : "", in ? 'd' : 'h', name, offset, in ? 'h' : 'd', name, offset,
                bytes, in ? "HostToDevice" : "DeviceToHost", stream ? ", " : "",
                stream ? stream : "");
}

// A memset, or a copy within the device.
static void write_device_work(Writer *writer, const Op *op, const char *stream) {
    bool copies = op->kind == OP_COPY_DEVICE;
    g_autofree char *target = writer_address(writer, &op->values[0], "d_");
    g_autofree char *source =
        copies ? writer_address(writer, &op->values[1], "d_") : writer_number(&op->values[1]);
    writer_line(writer, "ww::check(cudaMem%s%s(%s, %s, %" G_GINT64_FORMAT "%s%s%s));",
                copies ? "cpy" : "set", stream ? "Async" : "", target, source,
                op_copy_bytes(writer->plan, op), copies ? ", cudaMemcpyDeviceToDevice" : "",
                stream ? ", " : "", stream ? stream : "");
}

static void write_call(Writer *writer, const Op *op, const char *space, const char *prefix) {
    g_autofree char *arguments = writer_arguments(writer, op, prefix);
    writer_line(writer, "%s::%s(%s);", space, op->name, arguments);
}

static void write_sequence(Writer *writer, OpList ops, bool timed, const char *capturing);

static void write_graph(Writer *writer, const Op *op, const char *stream) {
    int number = 1;
    for (const Op *earlier = writer->plan->program.ops; earlier < op; earlier++)
        number += earlier->kind == OP_GRAPH;
    writer_line(writer, "static cudaGraphExec_t graph%d;", number);
    writer_line(writer, "if (!graph%d) {", number);
    writer_line(writer, "cudaGraph_t captured; // The first run records the launches, and later "
                        "runs only replay them.");
    writer_line(writer,
                "ww::check(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeThreadLocal));");
    write_sequence(writer, (OpList){(Op *)op + 1, op->body}, false, "streams[0]");
    writer_line(writer, "ww::check(cudaStreamEndCapture(streams[0], &captured));");
    writer_line(writer, "ww::check(cudaGraphInstantiate(&graph%d, captured, 0));", number);
    writer_line(writer, "}");
    writer_line(writer, "ww::check(cudaGraphLaunch(graph%d, %s));", number, stream ? stream : "0");
}

static void write_mark(Writer *writer, const Op *op) {
    g_autofree char *stopwatch = writer_stopwatch(op->watch);
    // With sync off, the wait stays in view as a learner would leave it.
    bool waits = op->kind == OP_STOP && op->watch != WATCH_HOST &&
                 !settings_on(writer->run->settings, TOGGLE_SYNC) && op[-1].kind != OP_STOP;
    if (waits && !writer->plan->events)
        writer_line(writer, "// ww::check(cudaDeviceSynchronize());");
    writer_line(writer, "%s.%s();", stopwatch, op->kind == OP_START ? "start" : "stop");
    if (waits && writer->plan->events)
        writer_line(writer, "// ww::check(cudaDeviceSynchronize());");
}

static void write_op(Writer *writer, const Op *op, bool timed, const char *capturing) {
    g_autofree char *stream = capturing    ? g_strdup(capturing)
                              : op->stream ? g_strdup_printf("streams[%d]", op->stream - 1)
                                           : NULL;
    const Plan *plan = writer->plan;
    if (!plan->events && (op->kind == OP_HOST || op->watch == WATCH_HOST))
        return; // The clock times it in a loop of its own.
    if (timed && plan->cold &&
        (op == ops_find(plan->program, OP_GRAPH) ? op + 1 : op) ==
            ops_find(plan->program, OP_LAUNCH))
        write_constants(writer);
    switch (op->kind) {
    case OP_WAIT: writer_line(writer, "ww::check(cudaDeviceSynchronize());"); break;
    case OP_COPY_IN:
    case OP_COPY_OUT: write_copy(writer, op, stream); break;
    case OP_LAUNCH: write_launch(writer, op, stream); break;
    case OP_GRAPH: write_graph(writer, op, stream); break;
    case OP_MEMSET:
    case OP_COPY_DEVICE: write_device_work(writer, op, stream); break;
    case OP_HOST: write_call(writer, op, "host", "cpu_"); break;
    case OP_LIBRARY: write_call(writer, op, "library", "d_"); break;
    case OP_START:
    case OP_STOP: write_mark(writer, op); break;
    // The first three stand outside the timed program, and a script has none of the rest.
    case OP_REFERENCE:
    case OP_SETUP:
    case OP_CONSTANT:
    case OP_ALLOCATE:
    case OP_FREE:
    case OP_EVENT:
    case OP_CALL:
    case OP_CLOCK: break;
    }
}

static bool same_op(const Op *a, const Op *b) {
    return a->kind != OP_GRAPH && json_equal(a->json, b->json);
}

// How many times the `period` ops at `first` come in a row.
static int rounds_of(OpList ops, int first, int period) {
    int matched = 0;
    while (first + period + matched < ops.count &&
           same_op(&ops.ops[first + matched], &ops.ops[first + period + matched]))
        matched++;
    return 1 + matched / period;
}

static void write_sequence(Writer *writer, OpList ops, bool timed, const char *capturing) {
    for (int i = 0; i < ops.count;) {
        int period = 1;
        while (period <= LONGEST_LOOP_BODY && rounds_of(ops, i, period) < FEWEST_ROUNDS) period++;
        bool sets_constants = timed && writer->plan->cold &&
                              ops_find(writer->plan->setup, OP_CONSTANT) &&
                              &ops.ops[i] <= ops_find(writer->plan->program, OP_LAUNCH);
        if (period > LONGEST_LOOP_BODY || sets_constants) {
            write_op(writer, &ops.ops[i], timed, capturing);
            i += 1 + ops.ops[i].body;
            continue;
        }
        int rounds = rounds_of(ops, i, period);
        writer_line(writer, "for (int round = 0; round < %d; round++) {", rounds);
        for (int j = 0; j < period; j++) write_op(writer, &ops.ops[i + j], timed, capturing);
        writer_line(writer, "}");
        i += rounds * period;
    }
}

void write_ops(Writer *writer, OpList ops, bool timed) {
    write_sequence(writer, ops, timed, NULL);
}
