#include "estimate/flow.h"

enum { STARTS = 1, IS_REACHED = 2, HAS_SOURCE = 4, LONGEST_SUBROUTINE = 2000 };

typedef struct {
    const KernelTrace *trace;
    const Sass *code;
    int32_t count;
    uint8_t *marks; // For each instruction, and one past the last.
} FlowGraph;

static bool ends_block(const Sass *sass) {
    return sass->kind >= SASS_BARRIER && sass->kind <= SASS_LEAVE;
}

static bool can_go_on(const Sass *sass) {
    bool turns = sass->kind == SASS_BRANCH || sass->kind == SASS_LEAVE;
    return !turns || sass->branch != BRANCH_ALWAYS;
}

static int32_t block_end(const FlowGraph *graph, int32_t start) {
    int32_t end = start + 1;
    while (!(graph->marks[end] & STARTS)) end++;
    return end;
}

// The assembler's own subroutines, such as a long division, come from no line of the PTX.
static bool calls_subroutine(const FlowGraph *graph, const Sass *call) {
    if (call->kind != SASS_CALL || call->target < 0) return false;
    const Sass *first = &graph->code[call->target], *last = first;
    while (last + 1 < graph->code + graph->count && last->kind != SASS_LEAVE) last++;
    return first->ptx_line == last->ptx_line;
}

// A division or a root branches round a call that only denormals and infinities need.
static bool is_slow_path(const FlowGraph *graph, const Sass *branch, int32_t start) {
    const Sass *last = &graph->code[block_end(graph, start) - 1];
    if (branch->kind != SASS_BRANCH || branch->branch != BRANCH_MAYBE) return false;
    if (!calls_subroutine(graph, last)) return false;
    const TraceLine *line = trace_line_of(graph->trace, branch->ptx_line);
    if (!line || last->ptx_line == branch->ptx_line) return true;
    const TraceSegment *segment = trace_segment(graph->trace, line->segment);
    return !segment->branches || segment->last_line != branch->ptx_line;
}

static void mark_starts(FlowGraph *graph) {
    graph->marks[0] = graph->marks[graph->count] = STARTS;
    for (int32_t i = 0; i < graph->count; i++) {
        const Sass *sass = &graph->code[i];
        if (ends_block(sass)) graph->marks[i + 1] |= STARTS;
        if (can_go_on(sass)) graph->marks[i + 1] |= HAS_SOURCE;
        if (sass->target < 0) continue;
        graph->marks[sass->target] |= STARTS;
        if (sass->kind == SASS_BRANCH || calls_subroutine(graph, sass))
            graph->marks[sass->target] |= HAS_SOURCE;
    }
}

static void reach_from(FlowGraph *graph, int32_t root) {
    g_autoptr(GArray) left = g_array_new(false, false, sizeof(int32_t));
    g_array_append_val(left, root);
    while (left->len) {
        int32_t start = g_array_index(left, int32_t, left->len - 1);
        g_array_set_size(left, left->len - 1);
        if (graph->marks[start] & IS_REACHED) continue;
        graph->marks[start] |= IS_REACHED;
        int32_t end = block_end(graph, start);
        const Sass *last = &graph->code[end - 1];
        bool can_jump = last->kind == SASS_BRANCH && last->branch != BRANCH_NEVER;
        if (can_jump && last->target >= 0 && !is_slow_path(graph, last, last->target))
            g_array_append_val(left, last->target);
        if (can_go_on(last) && end < graph->count && !is_slow_path(graph, last, end))
            g_array_append_val(left, end);
    }
}

static uint32_t place_of(const KernelTrace *trace, int ptx_line, uint32_t otherwise) {
    const TraceLine *line = trace_line_of(trace, ptx_line);
    if (!line) return otherwise;
    if (line->place) return line->place;
    uint32_t caller = trace_segment(trace, line->segment)->caller;
    return caller ? caller : otherwise;
}

// It is taken to go straight through.
static void append_subroutine(const FlowGraph *graph, GArray *ops) {
    MachineOp call = g_array_index(ops, MachineOp, ops->len - 1);
    int32_t at = call.sass.target;
    for (int steps = 0; at >= 0 && at < graph->count && steps < LONGEST_SUBROUTINE; steps++) {
        MachineOp op = {graph->code[at], NO_INDEX, call.place};
        op.sass.ptx_line = call.sass.ptx_line;
        g_array_append_val(ops, op);
        at = can_go_on(&op.sass) ? at + 1 : op.sass.target;
    }
}

static BasicBlock make_block(const FlowGraph *graph, int32_t start) {
    BasicBlock block = {start, block_end(graph, start), .copies = 1};
    GArray *ops = g_array_new(false, false, sizeof(MachineOp));
    const Sass *last = &graph->code[block.end - 1];
    uint32_t place = place_of(graph->trace, last->ptx_line, 0);
    for (int32_t i = start; i < block.end; i++) {
        const Sass *sass = &graph->code[i];
        place = place_of(graph->trace, sass->ptx_line, place);
        g_array_append_val(ops, ((MachineOp){*sass, graph->trace->site_of[i], place}));
        block.retries |= sass->kind == SASS_SWAP_SHARED && last->target == start &&
                         last->ptx_line == sass->ptx_line;
    }
    if (calls_subroutine(graph, last)) append_subroutine(graph, ops);
    block.op_count = ops->len;
    block.ops = (MachineOp *)g_array_free(ops, false);
    return block;
}

GArray *flow_basic_blocks(const KernelTrace *trace) {
    g_autofree uint8_t *marks = g_new0(uint8_t, (gsize)trace->code->count + 1);
    FlowGraph graph = {trace, trace->code->code, trace->code->count, marks};
    mark_starts(&graph);
    // What nothing is seen to lead to starts a function, or is reached by a table.
    for (int32_t i = 0; i < graph.count; i++) {
        if (i == 0 || (marks[i] & STARTS && !(marks[i] & HAS_SOURCE))) reach_from(&graph, i);
    }
    GArray *blocks = g_array_new(false, false, sizeof(BasicBlock));
    for (int32_t i = 0; i < graph.count; i++) {
        if (!(marks[i] & IS_REACHED)) continue;
        BasicBlock block = make_block(&graph, i);
        g_array_append_val(blocks, block);
    }
    return blocks;
}
