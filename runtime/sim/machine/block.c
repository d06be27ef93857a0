#include "sim/machine/block.h"

#include "sim/bits.h"
#include "sim/machine/barrier.h"
#include "sim/machine/count.h"
#include "sim/machine/frame.h"
#include "sim/machine/hazard.h"
#include "sim/machine/order.h"
#include "sim/machine/outside.h"
#include "sim/machine/partials.h"
#include "sim/machine/reorder.h"
#include "sim/machine/signal.h"
#include "sim/machine/spill.h"
#include "sim/machine/warp.h"
#include "sim/machine/watch.h"

#include <fenv.h>

enum {
    DEFAULT_SMS = 132,
    WARPS_ON_AN_SM = 64,
    BLOCKS_ON_AN_SM = 32,
    POLLS_BEFORE_STALL = 256,
    LONGEST_STALL = 1 << 24, // Instructions in which no thread changes anything.
};

static void fill(uint32_t vector[SIM_LANES], uint64_t value) {
    FOR_EACH_LANE (i) vector[i] = (uint32_t)value;
}

static void fill_dim(uint32_t (*vectors)[SIM_LANES], SimDim dim) {
    fill(vectors[0], dim.x);
    fill(vectors[1], dim.y);
    fill(vectors[2], dim.z);
}

static unsigned sm_count(const LaunchJob *job) {
    return job->launch->sm_count ? job->launch->sm_count : DEFAULT_SMS;
}

static void make_warp(const SimLaunch *launch, Warp *warp, unsigned index) {
    unsigned threads = launch->block.x * launch->block.y * launch->block.z;
    SimDim thread = dim_of(launch->block, (uint64_t)index * SIM_LANES);
    warp->index = index;
    warp->all = (uint32_t)bits_low(MIN(threads - index * SIM_LANES, SIM_LANES));
    fill(warp->special[WARP_ID], index);
    FOR_EACH_LANE (i) {
        warp->special[WARP_TID][i] = thread.x;
        warp->special[WARP_TID + 1][i] = thread.y;
        warp->special[WARP_TID + 2][i] = thread.z;
        if (++thread.x == launch->block.x) thread = (SimDim){0, thread.y + 1, thread.z};
        if (thread.y == launch->block.y) thread = (SimDim){0, 0, thread.z + 1};
    }
}

static void fill_arguments(const LaunchJob *job, Block *block) {
    const GArray *arguments = job->kernel->arguments;
    for (unsigned index = 0; index < arguments->len; index++) {
        const Argument *argument = &g_array_index(arguments, Argument, index);
        uint64_t value = 0, sign = (uint64_t)argument->is_signed << (8 * argument->bytes - 1);
        memcpy(&value, job->arguments + argument->offset, argument->bytes);
        void *vector = block->special[argument_slot(index) / VECTOR_BYTES];
        if (argument->bytes == 8)
            FOR_EACH_LANE (i) ((uint64_t *)vector)[i] = value;
        else
            fill(vector, (value ^ sign) - sign);
    }
}

static Block *make_block(Machine *machine) {
    const LaunchJob *job = machine->job;
    const SimLaunch *launch = job->launch;
    Block *block = g_new0(Block, 1);
    block->special =
        g_aligned_alloc0(BLOCK_VECTORS + 2 * job->kernel->arguments->len, VECTOR_BYTES, 64);
    fill_arguments(job, block);
    block->warps = g_aligned_alloc0(job->warp_count, sizeof(Warp), 64);
    block->shared = g_new0(MemoryView, job->shared_count);
    g_ptr_array_add(machine->blocks, block);
    for (unsigned i = 0; i < job->warp_count; i++) make_warp(launch, &block->warps[i], i);
    uint64_t total = 0;
    for (unsigned i = 0; i < job->shared_count; i++) {
        const SimArray *is = &job->shared[i].is;
        MemoryView *view = &block->shared[i];
        *view =
            (MemoryView){&job->shared[i], job->shared_bases[i], is->bytes, g_malloc(is->bytes + 1)};
        total += is->bytes;
        machine_hold(machine, is->bytes);
        if (!machine->hazards) continue;
        view->written = g_new(uint64_t, bits_words(is->bytes));
        records_make(machine, &view->records, is->bytes, job->shared_shifts[i]);
    }
    fill_dim(&block->special[BLOCK_NTID], launch->block);
    fill_dim(&block->special[BLOCK_NCTAID], launch->grid);
    fill(block->special[BLOCK_NSMID], sm_count(job));
    fill(block->special[BLOCK_DYNAMIC_BYTES], launch->shared_bytes);
    fill(block->special[BLOCK_TOTAL_BYTES], total);
    fill(block->special[BLOCK_GRID_HIGH], job->grid_workspace >> 32);
    fill(block->special[BLOCK_GRID_LOW], job->grid_workspace);
    return block;
}

static void block_free(const LaunchJob *job, Block *block) {
    signal_clear_block(job, block);
    for (unsigned i = 0; i < job->warp_count; i++) {
        Warp *warp = &block->warps[i];
        g_free(warp->stack);
        g_free(warp->stack_unwritten);
        g_free(warp->knows_lane);
        g_free(warp->inputs);
        if (warp->copies) g_array_unref(warp->copies);
    }
    for (unsigned i = 0; i < job->shared_count; i++) {
        g_free(block->shared[i].data);
        g_free(block->shared[i].written);
        records_clear(&block->shared[i].records);
    }
    partials_free(block->partials);
    g_free(block->shared);
    g_aligned_free(block->warps);
    g_aligned_free(block->special);
    g_free(block);
}

static void reset_warp(const Machine *machine, Warp *warp) {
    warp->live = warp->all;
    warp->started = false;
    warp->traced = -1;
    warp->cycles = warp->waited = 0;
    warp->parting_count = warp->bypass_count = 0;
    memset(warp->arrived, 0, sizeof warp->arrived);
    if (warp->copies) g_array_set_size(warp->copies, 0);
    if (!machine->hazards) return;
    warp->clock = 1;
    warp->stamped = warp->fenced = false;
    order_forget(warp);
    g_clear_pointer(&warp->inputs, g_free);
}

static void reset_shared(MemoryView *view, bool tags_repeat) {
    memset(view->data, 0, view->bytes);
    if (!view->written) return;
    memset(view->written, view->array->starts_written ? 0xff : 0, bits_words(view->bytes) * 8);
    size_t records = 3 * ((view->bytes >> view->records.shift) + 1);
    if (tags_repeat) memset(view->records.write, 0, records * 8);
}

static Block *start_block(Machine *machine, uint64_t ordinal) {
    const LaunchJob *job = machine->job;
    const SimLaunch *launch = job->launch;
    GPtrArray *spare = machine->spare_blocks;
    machine->frame = NULL;
    Block *block =
        spare->len ? g_ptr_array_steal_index(spare, spare->len - 1) : make_block(machine);
    for (unsigned i = 0; i < job->shared_count; i++)
        reset_shared(&block->shared[i], (block->ordinal ^ ordinal) >> BLOCK_BITS);
    for (unsigned i = 0; i < job->warp_count; i++) reset_warp(machine, &block->warps[i]);
    FOR_EACH_ACTIVE (i, block->open_barriers) block->barriers[i] = (Barrier){0};
    signal_clear_block(job, block);
    block->ordinal = ordinal;
    block->instructions = block->barrier_clock = block->polls = block->open_barriers = 0;
    block->out_of_clocks = block->bypasses_lost = false;
    block->bypassing_warps = block->strays = 0;
    block->waiting = (Spot){0};
    block->live_warps = block->ready_warps = (uint32_t)bits_low(job->warp_count);

    uint64_t linear = job_block_index(job, ordinal);
    SimDim index = dim_of(launch->grid, linear);
    fill_dim(&block->special[BLOCK_CTAID], index);
    fill(block->special[BLOCK_SMID], linear % sm_count(job));
    for (unsigned i = MIN(launch->trace.count, SIM_TRACED_WARPS); i-- > 0;) {
        const SimWarp *wanted = &launch->trace.warps[i];
        if (memcmp(&wanted->block, &index, sizeof index) != 0 || wanted->warp >= job->warp_count)
            continue;
        Warp *warp = &block->warps[wanted->warp];
        warp->traced = (int)i;
        warp->traced_place = warp->steps = 0;
    }
    partials_start(machine, block);
    machine->checkpoint = 0;
    machine->blocks_run++;
    machine->blocks_started = ordinal + 1;
    return block;
}

// False if the block is waiting in a loop, perhaps for another.
static bool run_block(Machine *machine, Block *block) {
    machine->block = block;
    machine->lanes.banks[SIM_BANK_BLOCK] = (char *)block->special;
    block->polls = 0;
    while (block->live_warps) {
        if (!block->ready_warps) barrier_deadlock(machine);
        uint64_t progress = machine->progress;
        bool all_waited = true;
        for (uint32_t left = block->ready_warps; left;) {
            unsigned index =
                trial_runs_backwards(machine->job) ? last_lane(left) : first_lane(left);
            left &= ~(1u << index);
            bool yielded = warp_run(machine, &block->warps[index]);
            if (!yielded) block->ready_warps &= ~(1u << index);
            all_waited &= yielded;
        }
        bool stuck = all_waited && block->waiting.code && machine->progress == progress;
        if (block->live_warps && (stuck || block->polls > POLLS_BEFORE_STALL)) return false;
    }
    if (block->partials) partials_finish(machine);
    machine->unchecked |= block->out_of_clocks;
    g_ptr_array_add(machine->spare_blocks, block);
    return true;
}

static unsigned resident_blocks(const LaunchJob *job) {
    unsigned by_threads = MIN(WARPS_ON_AN_SM / job->warp_count, BLOCKS_ON_AN_SM);
    return (job->launch->blocks_per_sm ? job->launch->blocks_per_sm : by_threads) * sm_count(job);
}

static bool has_room(const Machine *machine) {
    const LaunchJob *job = machine->job;
    return job->launch->cooperative || machine->waiting->len < resident_blocks(job);
}

static G_GNUC_NORETURN void give_up_waiting(Machine *machine, bool some_unstarted) {
    const LaunchJob *job = machine->job;
    SimDim grid = job->launch->grid;
    char message[320] = "this loop waits for a change that no running thread will make";
    if (some_unstarted && !has_room(machine)) {
        g_snprintf(message, sizeof message,
                   "this loop waits for blocks that cannot start, since the GPU holds only %u of "
                   "the grid's %" G_GUINT64_FORMAT " at once. Launch at most %u blocks, or end "
                   "the kernel here and do the rest in another",
                   resident_blocks(job), (uint64_t)grid.x * grid.y * grid.z, resident_blocks(job));
    }
    machine->block = machine->waiting->pdata[0];
    machine->stalled = true;
    machine_fault_at(machine, SIM_FAULT_ENDLESS, &machine->block->waiting, message);
}

// Gives each waiting block a turn. Says whether any waits on global memory.
static bool run_waiting(Machine *machine) {
    GPtrArray *waiting = machine->waiting;
    unsigned kept = 0;
    bool on_global = false;
    for (unsigned i = 0; i < waiting->len; i++) {
        Block *block = waiting->pdata[i];
        if (run_block(machine, block)) continue;
        waiting->pdata[kept++] = block;
        on_global |= block->polls > 0;
    }
    g_ptr_array_set_size(waiting, (int)kept);
    return on_global;
}

static void run_blocks(Machine *machine, uint64_t next, uint64_t end) {
    GPtrArray *waiting = machine->waiting;
    uint64_t progress = machine->progress, last_change = machine->instructions;
    uint64_t most = machine->job->launch->max_block_instructions;
    uint64_t longest_stall = most ? MIN(most / 4, LONGEST_STALL) : LONGEST_STALL;
    bool may_start = true;
    while (next < end || waiting->len) {
        // A block that waits may be waiting for one that the caller meant to run later.
        if (waiting->len && may_start && !machine->job->spread) end = machine->job->planned;
        if (next < end && (!waiting->len || (may_start && has_room(machine)))) {
            Block *block = start_block(machine, next++);
            machine->progress++;
            if (!run_block(machine, block)) {
                g_ptr_array_add(waiting, block);
                may_start = block->polls > 0;
            } else if (waiting->len) {
                may_start = run_waiting(machine);
            }
        } else {
            may_start = run_waiting(machine);
        }
        if (machine->progress != progress || !waiting->len) last_change = machine->instructions;
        progress = machine->progress;
        if (machine->instructions - last_change >= longest_stall)
            give_up_waiting(machine, may_start && next < end);
    }
}

void machine_run(Machine *machine, uint64_t first, uint64_t end) {
    // The caller may have asked the processor to flush denormals, or to round another way.
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    if (!setjmp(machine->escape)) run_blocks(machine, first, end);
    fesetenv(&callers);
}

Machine *machine_new(LaunchJob *job) {
    Machine *machine = g_aligned_alloc0(1, sizeof *machine, 64);
    machine->job = job;
    machine->hazards = job->launch->hazards;
    machine->counts = job->launch->counts;
    machine->width = job->program->width;
    machine->routines = g_new0(Routine *, job->program->function_count);
    machine->routine_list = g_ptr_array_new_with_free_func(routine_free);
    machine->frames = g_ptr_array_new_with_free_func(frame_free);
    machine->blocks = g_ptr_array_new();
    machine->spare_blocks = g_ptr_array_new();
    machine->waiting = g_ptr_array_new();
    machine->views = g_hash_table_new_full(NULL, NULL, NULL, watch_view_free);
    machine->arguments = (MemoryView){&job->argument_array, window_start(WINDOW_PARAMETER),
                                      job->argument_array.is.bytes, job->arguments};
    machine->follows_inputs = job->follows_inputs && !job->trial;
    machine->keeps_readers = job->keeps_readers;
    machine->more_readers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    machine->late_writes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    machine->other_values = g_array_new(false, false, sizeof(OtherValue));
    machine->origins = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    machine->spills = spill_list_new();
    machine->found = g_array_new(false, false, sizeof(Found));
    machine->lines = g_new0(SimCounts, machine->counts ? job->program->places->len : 0);
    machine->tallies = count_table_new();
    machine->steps = g_array_new(false, false, sizeof(SimStep));
    machine->output = g_string_new("");
    machine->output_marks = g_array_new(false, false, sizeof(OutputMark));
    machine->deferred = g_array_new(false, false, sizeof(Deferred));
    return machine;
}

void machine_free(Machine *machine) {
    for (unsigned i = 0; i < machine->blocks->len; i++)
        block_free(machine->job, machine->blocks->pdata[i]);
    g_ptr_array_unref(machine->blocks);
    g_ptr_array_unref(machine->spare_blocks);
    g_ptr_array_unref(machine->waiting);
    g_ptr_array_unref(machine->frames);
    g_ptr_array_unref(machine->routine_list);
    g_free(machine->routines);
    g_hash_table_unref(machine->views);
    g_clear_pointer(&machine->mailboxes, g_hash_table_unref);
    vector_clock_unref(machine->before_grid_barrier);
    g_hash_table_unref(machine->more_readers);
    g_hash_table_unref(machine->late_writes);
    g_array_unref(machine->other_values);
    g_hash_table_unref(machine->origins);
    g_array_unref(machine->spills);
    g_free(machine->sums);
    g_array_unref(machine->found);
    g_free(machine->lines);
    g_hash_table_unref(machine->tallies);
    g_array_unref(machine->steps);
    g_string_free(machine->output, true);
    g_array_unref(machine->output_marks);
    g_array_unref(machine->deferred);
    g_free((char *)machine->fault.message);
    g_aligned_free(machine);
}
