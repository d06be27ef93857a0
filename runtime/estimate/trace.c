#include "estimate/trace.h"

#include "estimate/banks.h"

#include <math.h>

enum {
    // How many blocks are traced, unless they add up to too much: a few at the least, more if they
    // are short, and more again if they differ.
    FEW_BLOCKS = 3,
    FEW_BLOCKS_INSTRUCTIONS = 400 * 1000,
    EVEN_BLOCKS = 24,
    EVEN_INSTRUCTIONS = 100 * 1000,
    EVEN_REQUESTS = 8 * 1000,
    MOST_BLOCKS = 64,
    UNEVEN_INSTRUCTIONS = 1500 * 1000,
    UNEVEN_REQUESTS = 40 * 1000,

    KEPT_RUNS = 256,           // Of one segment, by one warp.
    KEPT_REQUESTS = 24 * 1000, // Of one block, shared among its warps and sites.
    FEWEST_KEPT = 32,
    MOST_KEPT = 1024,
    REMEMBERED_MOVES = 4,
};

// Lanes that a branch parted.
typedef struct {
    uint32_t mask, place;
} PartedLanes;

// What is needed of a warp only while it runs.
typedef struct {
    int32_t segment;
    uint32_t mask, barriers;
    PartedLanes parted[SIM_LANES];
    unsigned parted_count;
} WarpCursor;

typedef struct {
    int32_t next; // Another site on the same line, or NO_INDEX.
    uint64_t address;
    int64_t moves[REMEMBERED_MOVES];
    unsigned array; // Where its last request went.
} SiteCursor;

typedef struct {
    KernelTrace *trace;
    SimMemory *memory;
    GHashTable *first_segments; // By Code, plus one.
    const Code *code;           // The last that ran, and the number of its first segment.
    int32_t first_segment;
    GHashTable *first_sites; // By PTX line, plus one.
    GArray *sites;           // Of SiteCursor.
    BlockTrace block;
    WarpCursor *warps;
    uint32_t kept_requests;
} TraceRecorder;

// ---- The PTX's segments and loops ----

static const Note *note_of(const Code *code, const SimOp *op) {
    return &code->notes[op - code->ops];
}

// A loop's segments lie together, and an inner one starts later.
static void find_loops(const Code *code, TraceSegment *segments, int32_t first) {
    for (uint32_t from = 0; from < code->segment_count; from++) {
        for (uint32_t way = 0; way < segment_way_count(&code->segments[from]); way++) {
            uint32_t to = *segment_way(&code->segments[from], way);
            if (to <= from) segments[to].loop_end = first + (int32_t)from;
        }
    }
    for (uint32_t start = 0; start < code->segment_count; start++) {
        segments[start].outer = segments[start].loop;
        for (int32_t i = (int32_t)start; i <= segments[start].loop_end - first; i++)
            segments[i].loop = first + (int32_t)start;
    }
}

static int32_t add_function(KernelTrace *trace, const Code *code) {
    int32_t first = (int32_t)trace->segments->len;
    int first_line = G_MAXINT;
    for (uint32_t i = 0; i < code->segment_count; i++) {
        const Segment *own = &code->segments[i];
        TraceSegment segment = {.last_line = note_of(code, own->end)->ptx_line,
                                .loop = NO_INDEX,
                                .loop_end = NO_INDEX,
                                .branches = own->exit == EXIT_BRANCH || own->exit == EXIT_TABLE,
                                .meets = own->exit == EXIT_BARRIER};
        g_array_append_val(trace->segments, segment);
        for (const SimOp *op = own->ops; op <= own->end; op++) {
            const Note *note = note_of(code, op);
            TraceLine line = {note->ptx_line, first + (int32_t)i, note->place};
            g_array_append_val(trace->lines, line);
            first_line = MIN(first_line, line.ptx_line);
        }
    }
    TraceLine before = {first_line - 1, NO_INDEX};
    g_array_append_val(trace->lines, before);
    find_loops(code, &g_array_index(trace->segments, TraceSegment, first), first);
    return first;
}

static int32_t number_segment(TraceRecorder *recorder, const SimVisit *visit) {
    if (visit->code != recorder->code) {
        int32_t known = GPOINTER_TO_INT(g_hash_table_lookup(recorder->first_segments, visit->code));
        recorder->code = visit->code;
        recorder->first_segment = known ? known - 1 : add_function(recorder->trace, visit->code);
        g_hash_table_insert(recorder->first_segments, (void *)visit->code,
                            GINT_TO_POINTER(recorder->first_segment + 1));
        if (!recorder->trace->places)
            recorder->trace->places = g_array_copy(visit->program->places);
    }
    return recorder->first_segment + (int32_t)visit->segment;
}

// ---- Visits ----

// The place of the branch that leaves some of the warp's lanes out of this visit, or 0.
static uint32_t follow_partings(const TraceRecorder *recorder, WarpCursor *cursor,
                                const SimVisit *visit) {
    while (cursor->parted_count) {
        uint32_t whole = cursor->parted[cursor->parted_count - 1].mask;
        if (visit->mask != whole && !(visit->mask & ~whole)) break;
        cursor->parted_count--;
    }
    bool shrank = visit->mask != cursor->mask && !(visit->mask & ~cursor->mask);
    int32_t last = cursor->segment - recorder->first_segment;
    if (shrank && last >= 0 && (uint32_t)last < visit->code->segment_count) {
        uint32_t place = note_of(visit->code, visit->code->segments[last].end)->place;
        cursor->parted[cursor->parted_count++] =
            (PartedLanes){cursor->mask, place ? place : visit->caller_place};
    }
    return cursor->parted_count ? cursor->parted[cursor->parted_count - 1].place : 0;
}

static void keep_visit(WarpTrace *warp, SegmentTally *tally, int32_t number, bool repeats) {
    GArray *runs = warp->runs;
    // A run that is being kept is kept to its end.
    if (repeats && tally->kept_visits == tally->visits) {
        g_array_index(runs, SegmentRun, runs->len - 1).repeats++;
    } else if (tally->kept_runs < KEPT_RUNS) {
        g_array_append_val(runs, ((SegmentRun){number, 1}));
        tally->kept_runs++;
    } else {
        return;
    }
    tally->kept_visits++;
}

static void record_visit(void *data, const SimVisit *visit) {
    TraceRecorder *recorder = data;
    KernelTrace *trace = recorder->trace;
    int32_t number = number_segment(recorder, visit);
    TraceSegment *segment = &g_array_index(trace->segments, TraceSegment, number);
    WarpTrace *warp = &recorder->block.warps[visit->warp];
    WarpCursor *cursor = &recorder->warps[visit->warp];
    if (warp->segments->len <= (guint)number) g_array_set_size(warp->segments, (guint)number + 1);
    SegmentTally *tally = &g_array_index(warp->segments, SegmentTally, number);
    keep_visit(warp, tally, number, cursor->segment == number);
    tally->visits++;
    tally->lanes += (unsigned)__builtin_popcount(visit->mask);
    tally->entries += cursor->segment < number || cursor->segment > segment->loop_end;
    if (cursor->parted_count || visit->mask != cursor->mask) {
        uint32_t place = follow_partings(recorder, cursor, visit);
        if (place) tally->parted_at = place;
    }
    segment->visits++;
    segment->caller = visit->caller_place;
    if (cursor->segment != NO_INDEX)
        cursor->barriers += trace_segment(trace, cursor->segment)->meets;
    cursor->segment = number;
    cursor->mask = visit->mask;
}

// ---- Requests ----

static SimAccess access_of(const Sass *sass) {
    if (sass->kind == SASS_STORE || sass->kind == SASS_STORE_LOCAL) return SIM_STORE;
    return sass->kind == SASS_ATOMIC || sass->kind == SASS_SWAP_SHARED ? SIM_ATOMIC : SIM_LOAD;
}

// Generic, for an instruction that may reach more than one.
static SimSpace space_of(const Sass *sass) {
    if (sass->kind == SASS_LOAD_CONSTANT) return SIM_SPACE_CONSTANT;
    bool is_local = sass->kind == SASS_LOAD_LOCAL || sass->kind == SASS_STORE_LOCAL;
    return is_local ? SIM_SPACE_LOCAL : SIM_SPACE_GENERIC;
}

static SiteCursor *site_cursor(const TraceRecorder *recorder, int32_t site) {
    return &g_array_index(recorder->sites, SiteCursor, site);
}

static int32_t first_site(const TraceRecorder *recorder, int ptx_line) {
    return GPOINTER_TO_INT(g_hash_table_lookup(recorder->first_sites, GINT_TO_POINTER(ptx_line))) -
           1;
}

static int32_t find_site(const TraceRecorder *recorder, int32_t site, SimAccess access,
                         SimSpace space) {
    for (; site != NO_INDEX; site = site_cursor(recorder, site)->next) {
        const Sass *sass = &trace_site(recorder->trace, (unsigned)site)->sass;
        if (access_of(sass) == access && space_of(sass) == space) break;
    }
    return site;
}

static void add_sites(TraceRecorder *recorder) {
    KernelTrace *trace = recorder->trace;
    for (int32_t i = 0; i < trace->code->count; i++) {
        const Sass *sass = &trace->code->code[i];
        trace->site_of[i] = NO_INDEX;
        if (!sass_is_memory(sass)) continue;
        SiteCursor cursor = {first_site(recorder, sass->ptx_line)};
        trace->site_of[i] = find_site(recorder, cursor.next, access_of(sass), space_of(sass));
        if (trace->site_of[i] != NO_INDEX || trace->sites->len > UINT16_MAX) continue;
        trace->site_of[i] = (int32_t)trace->sites->len;
        g_array_append_val(trace->sites, ((AccessSite){*sass}));
        g_array_append_val(recorder->sites, cursor);
        g_hash_table_insert(recorder->first_sites, GINT_TO_POINTER(sass->ptx_line),
                            GUINT_TO_POINTER(trace->sites->len));
    }
}

static bool holds(const GArray *arrays, unsigned index, uint64_t address) {
    if (index >= arrays->len) return false;
    const TraceArray *array = &g_array_index(arrays, TraceArray, index);
    return address - array->address < array->bytes;
}

// Leaves its number in the cursor. False for an address outside every allocation.
static bool find_array(const TraceRecorder *recorder, SiteCursor *cursor, uint64_t address) {
    GArray *arrays = recorder->trace->arrays;
    if (holds(arrays, cursor->array, address)) return true;
    for (cursor->array = 0; cursor->array < arrays->len; cursor->array++) {
        if (holds(arrays, cursor->array, address)) return true;
    }
    SimAllocation found;
    if (arrays->len > UINT16_MAX || !sim_memory_find(recorder->memory, address, &found))
        return false;
    g_array_append_val(arrays, ((TraceArray){found.address, found.bytes}));
    return true;
}

// Addresses that follow from indices move by a few distances, from lane to lane and from one
// request to the next. Those that follow from data do not.
static void judge_order(AccessSite *site, SiteCursor *cursor, const SimRequest *request) {
    enum { LANES_JUDGED = 8 };
    int64_t lane_moves[2] = {0};
    uint64_t first = request->addresses[__builtin_ctz(request->mask)], last = first;
    unsigned lanes = 0, surprises = 0;
    FOR_EACH_ACTIVE (lane, request->mask) {
        int64_t move = (int64_t)(request->addresses[lane] - last);
        last = request->addresses[lane];
        if (move && move != lane_moves[0] && move != lane_moves[1])
            lane_moves[surprises++ % 2] = move;
        if (++lanes == LANES_JUDGED) break;
    }
    int64_t move = (int64_t)(first - cursor->address);
    bool is_known = false;
    for (int i = 0; i < REMEMBERED_MOVES; i++) is_known |= cursor->moves[i] == move;
    if (!is_known) cursor->moves[site->jumps % REMEMBERED_MOVES] = move;
    cursor->address = first;
    if (is_known && surprises <= 2) {
        site->steps++;
    } else {
        site->jumps++;
    }
}

static void record_global(TraceRecorder *recorder, const SimRequest *request,
                          TracedRequest *traced) {
    SiteCursor *cursor = site_cursor(recorder, traced->site);
    LineTouch touches[SIM_LANES];
    banks_global(request, traced, touches);
    if (!find_array(recorder, cursor, request->addresses[__builtin_ctz(request->mask)])) {
        traced->space = SIM_SPACE_GENERIC;
        return;
    }
    judge_order(&g_array_index(recorder->trace->sites, AccessSite, traced->site), cursor, request);
    traced->array = (uint16_t)cursor->array;
    traced->first_touch = recorder->block.touches->len;
    g_array_append_vals(recorder->block.touches, touches, traced->lines);
}

// A line whose request the assembler removed has no site.
static int32_t site_for(const TraceRecorder *recorder, const SimRequest *request, SimSpace *space) {
    unsigned window = window_of(request->addresses[__builtin_ctz(request->mask)]);
    int32_t first = first_site(recorder, request->ptx_line), site = NO_INDEX;
    *space = window == WINDOW_SHARED ? SIM_SPACE_SHARED : SIM_SPACE_GLOBAL;
    if (window == WINDOW_LOCAL) {
        *space = SIM_SPACE_LOCAL;
        site = find_site(recorder, first, request->access, SIM_SPACE_LOCAL);
    }
    if (site == NO_INDEX) site = find_site(recorder, first, request->access, SIM_SPACE_GENERIC);
    if (site != NO_INDEX || *space != SIM_SPACE_GLOBAL) return site;
    *space = SIM_SPACE_CONSTANT;
    return find_site(recorder, first, request->access, SIM_SPACE_CONSTANT);
}

static void record_request(void *data, const SimRequest *request) {
    TraceRecorder *recorder = data;
    SimSpace space = SIM_SPACE_GENERIC;
    int32_t site = request->mask ? site_for(recorder, request, &space) : NO_INDEX;
    if (site == NO_INDEX) return;
    WarpTrace *warp = &recorder->block.warps[request->warp];
    if (warp->sites[site].all++ >= recorder->kept_requests) return;
    warp->sites[site].kept++;
    TracedRequest traced = {.barriers = recorder->warps[request->warp].barriers,
                            .site = (uint16_t)site,
                            .space = (uint8_t)space,
                            .floating = request->floating};
    if (space == SIM_SPACE_GLOBAL) record_global(recorder, request, &traced);
    if (space == SIM_SPACE_LOCAL) banks_local(request, &traced);
    if (space == SIM_SPACE_CONSTANT) banks_constant(request, &traced);
    if (space == SIM_SPACE_SHARED)
        banks_shared(request, &trace_site(recorder->trace, traced.site)->sass, &traced);
    g_array_append_val(warp->requests, traced);
}

// ---- Blocks ----

static void start_block(TraceRecorder *recorder, uint64_t index) {
    const KernelTrace *trace = recorder->trace;
    recorder->block = (BlockTrace){.index = index,
                                   .warps = g_new(WarpTrace, trace->warps),
                                   .touches = g_array_new(false, false, sizeof(LineTouch))};
    for (unsigned i = 0; i < trace->warps; i++) {
        recorder->block.warps[i] =
            (WarpTrace){.runs = g_array_new(false, false, sizeof(SegmentRun)),
                        .segments = g_array_new(false, true, sizeof(SegmentTally)),
                        .requests = g_array_new(false, false, sizeof(TracedRequest)),
                        .sites = g_new0(SiteTally, trace->sites->len + 1),
                        .lanes = MIN(trace->threads - i * SIM_LANES, SIM_LANES)};
        recorder->warps[i] = (WarpCursor){.segment = NO_INDEX};
    }
}

static char *explain_fault(const SimReport *report, uint64_t most_instructions) {
    SimFaultKind kind = report->fault.kind;
    if (kind == SIM_FAULT_LIMIT)
        return g_strdup_printf("one block takes more than %" G_GUINT64_FORMAT " warp instructions",
                               most_instructions);
    if (kind == SIM_FAULT_ENDLESS) return g_strdup("a block does not end by itself");
    return g_strdup_printf("a block stopped early, since %s", report->fault.message);
}

static void trace_one_block(TraceRecorder *recorder, SimModule *module, const SimKernel *kernel,
                            SimLaunch launch, uint64_t index) {
    KernelTrace *trace = recorder->trace;
    launch.observer = &(SimObserver){index, record_visit, record_request, recorder};
    start_block(recorder, index);
    g_autoptr(SimReport) report = sim_launch(module, kernel, &launch);
    if (report->fault.kind) trace->declined = explain_fault(report, launch.max_instructions);
    recorder->block.instructions = report->instructions_run;
    trace->instructions += report->instructions_run;
    for (WarpTrace *warp = recorder->block.warps; warp < recorder->block.warps + trace->warps;
         warp++) {
        warp->first_request = trace->request_count;
        trace->request_count += warp->requests->len;
    }
    g_array_append_val(trace->sampled, recorder->block);
}

// Steps of about the golden section visit every block once, and any first few lie evenly over the
// grid.
static uint64_t sampling_step(uint64_t blocks) {
    for (uint64_t step = (uint64_t)(0.6180339887 * (double)blocks + 0.5);; step++) {
        uint64_t a = blocks, b = step;
        while (b) {
            uint64_t rest = a % b;
            a = b;
            b = rest;
        }
        if (a == 1) return step;
    }
}

double trace_sampling_error(const KernelTrace *trace) {
    double count = trace->sampled->len, sum = 0, squares = 0;
    for (guint i = 0; i < trace->sampled->len; i++) {
        double instructions = (double)trace_block(trace, i)->instructions;
        sum += instructions;
        squares += instructions * instructions;
    }
    return sqrt(MAX(squares * count / (sum * sum) - 1, 0) / count * (1 - count / trace->blocks));
}

static bool wants_more(const KernelTrace *trace) {
    const double close_enough = 0.02;
    guint count = trace->sampled->len;
    if (trace->declined || count >= MIN(trace->blocks, MOST_BLOCKS)) return false;
    uint64_t with_next = trace->instructions + trace->instructions / count;
    if (count < FEW_BLOCKS) return with_next <= FEW_BLOCKS_INSTRUCTIONS;
    if (trace_sampling_error(trace) > close_enough)
        return with_next <= UNEVEN_INSTRUCTIONS && trace->request_count < UNEVEN_REQUESTS;
    return count < EVEN_BLOCKS && with_next <= EVEN_INSTRUCTIONS &&
           trace->request_count < EVEN_REQUESTS;
}

static void trace_sample(TraceRecorder *recorder, SimModule *module, const SimKernel *kernel,
                         const SimLaunch *launch) {
    const double near_the_middle = 0.4627;
    uint64_t blocks = (uint64_t)launch->grid.x * launch->grid.y * launch->grid.z;
    uint64_t step = sampling_step(blocks), index = (uint64_t)(near_the_middle * (double)blocks);
    do {
        trace_one_block(recorder, module, kernel, *launch, index);
        index = (index + step) % blocks;
    } while (wants_more(recorder->trace));
}

static int by_index(const void *first, const void *second) {
    const BlockTrace *a = first, *b = second;
    return (a->index > b->index) - (a->index < b->index);
}

// A guarded instruction's line is first its branch's, as the machine code has it.
static int by_ptx_line(const void *first, const void *second) {
    const TraceLine *a = first, *b = second;
    if (a->ptx_line != b->ptx_line) return a->ptx_line - b->ptx_line;
    return a->segment - b->segment;
}

static KernelTrace *empty_trace(const SimLaunch *launch, const MachineCode *code) {
    KernelTrace *trace = g_new(KernelTrace, 1);
    unsigned threads = launch->block.x * launch->block.y * launch->block.z;
    *trace = (KernelTrace){.code = code,
                           .blocks = (double)launch->grid.x * launch->grid.y * launch->grid.z,
                           .warps = (threads + SIM_LANES - 1) / SIM_LANES,
                           .threads = threads,
                           .sampled = g_array_new(false, false, sizeof(BlockTrace)),
                           .segments = g_array_new(false, false, sizeof(TraceSegment)),
                           .lines = g_array_new(false, false, sizeof(TraceLine)),
                           .sites = g_array_new(false, false, sizeof(AccessSite)),
                           .site_of = g_new(int32_t, (gsize)code->count),
                           .arrays = g_array_new(false, false, sizeof(TraceArray))};
    return trace;
}

KernelTrace *kernel_trace_new(SimMemory *memory, SimModule *module, const SimKernel *kernel,
                              const SimLaunch *launch, const MachineCode *code,
                              uint64_t most_instructions) {
    KernelTrace *trace = empty_trace(launch, code);
    if (trace->blocks == 0 || !trace->warps || trace->warps > SIM_LANES) {
        trace->declined = g_strdup("no card would take its shape");
        return trace;
    }
    if (launch->cooperative) {
        trace->declined = g_strdup("its blocks may wait for each other");
        return trace;
    }
    g_autoptr(GHashTable) first_segments = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) first_sites = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) sites = g_array_new(false, false, sizeof(SiteCursor));
    g_autofree WarpCursor *warps = g_new(WarpCursor, trace->warps);
    TraceRecorder recorder = {
        trace, memory, first_segments, .first_sites = first_sites, .sites = sites, .warps = warps};
    add_sites(&recorder);
    unsigned share = KEPT_REQUESTS / (trace->warps * MAX(trace->sites->len, 1));
    recorder.kept_requests = CLAMP(share, FEWEST_KEPT, MOST_KEPT);
    SimLaunch alone = {launch->grid,
                       launch->block,
                       launch->shared_bytes,
                       launch->arguments,
                       launch->packed_arguments,
                       .dry = true,
                       .max_instructions = most_instructions,
                       .max_block_instructions = 2 * most_instructions,
                       .cancelled = launch->cancelled,
                       .data = launch->data,
                       .threads = 1,
                       .sm_count = launch->sm_count,
                       .blocks_per_sm = launch->blocks_per_sm};
    trace_sample(&recorder, module, kernel, &alone);
    g_array_sort(trace->sampled, by_index);
    g_array_sort(trace->lines, by_ptx_line);
    return trace;
}

void kernel_trace_free(KernelTrace *trace) {
    if (!trace) return;
    for (guint i = 0; i < trace->sampled->len; i++) {
        const BlockTrace *block = trace_block(trace, i);
        for (WarpTrace *warp = block->warps; warp < block->warps + trace->warps; warp++) {
            g_array_unref(warp->runs);
            g_array_unref(warp->segments);
            g_array_unref(warp->requests);
            g_free(warp->sites);
        }
        g_free(block->warps);
        g_array_unref(block->touches);
    }
    GArray *arrays[] = {trace->sampled, trace->segments, trace->lines,
                        trace->sites,   trace->arrays,   trace->places};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) g_clear_pointer(&arrays[i], g_array_unref);
    g_free(trace->site_of);
    g_free(trace->declined);
    g_free(trace);
}

const TraceLine *trace_line_of(const KernelTrace *trace, int ptx_line) {
    const TraceLine *lines = (const TraceLine *)trace->lines->data;
    guint low = 0, high = trace->lines->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (lines[middle].ptx_line < ptx_line) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < trace->lines->len && lines[low].segment != NO_INDEX ? &lines[low] : NULL;
}

SegmentTally warp_tally(const WarpTrace *warp, int32_t segment) {
    if ((guint)segment >= warp->segments->len) return (SegmentTally){0};
    return g_array_index(warp->segments, SegmentTally, segment);
}
