#include "sim/launch/gather.h"
#include "sim/launch/orders.h"
#include "sim/machine/watch.h"
#include "sim/module.h"

// The most that any card allows. The caller holds a launch to its own card's limits.
enum {
    MOST_THREADS = 1024,
    MOST_ARGUMENT_BYTES = 32764,
    MOST_BLOCK_Z = 64,
    MOST_GRID_YZ = 65535,
    MOST_SHARED_BYTES = 228 << 10
};

// Past this many instructions thrown away, every buffer gets full records.
enum { MOST_WASTED = 1 << 22, GRID_WORKSPACE_BYTES = 64, GRID_BARRIER_OFFSET = 4 };

static const char *refusal(const SimKernel *kernel, const Reachable *reachable,
                           const SimLaunch *launch) {
    SimDim grid = launch->grid, block = launch->block;
    double threads = (double)block.x * block.y * block.z;
    if (threads == 0 || !grid.x || !grid.y || !grid.z) return "the grid or the block is empty";
    if (threads > MOST_THREADS) return "a block has more than 1,024 threads";
    if (block.z > MOST_BLOCK_Z) return "a block is more than 64 threads deep";
    if (grid.x > INT32_MAX || grid.y > MOST_GRID_YZ || grid.z > MOST_GRID_YZ)
        return "the grid is larger than 2,147,483,647 by 65,535 by 65,535";
    if (kernel->max_threads && threads > kernel->max_threads)
        return "a block has more threads than the kernel's __launch_bounds__";
    if (reachable->shared_bytes + launch->shared_bytes > MOST_SHARED_BYTES)
        return "a block needs more than 228 KiB of shared memory";
    if (kernel->parameter_bytes > MOST_ARGUMENT_BYTES)
        return "the arguments take more than 32,764 bytes";
    if (kernel->parameter_count && !launch->arguments && !launch->packed_arguments)
        return "the kernel was given no arguments";
    return NULL;
}

static void pack_arguments(LaunchJob *job, const SimKernel *kernel) {
    const SimLaunch *launch = job->launch;
    job->arguments = g_malloc0(kernel->parameter_bytes + 1);
    job->argument_array.is = (SimArray){"", SIM_SPACE_PARAMETER, .bytes = kernel->parameter_bytes};
    for (unsigned i = 0; i < kernel->parameter_count; i++) {
        const SimParameter *parameter = &kernel->parameters[i];
        const void *from = launch->arguments
                               ? launch->arguments[i]
                               : (const char *)launch->packed_arguments + parameter->offset;
        memcpy(job->arguments + parameter->offset, from, parameter->bytes);
    }
}

static void add_shared(LaunchJob *job, const GArray *reached) {
    const GPtrArray *arrays = job->program->shared;
    job->shared = g_new(Array, reached->len);
    job->shared_bases = g_new(uint64_t, reached->len);
    job->shared_shifts = g_malloc(reached->len);
    job->shared_numbers = g_new0(uint16_t, arrays->len);
    for (unsigned i = 0; i < reached->len; i++) {
        uint32_t index = g_array_index(reached, uint32_t, i);
        Array array = *(const Array *)arrays->pdata[index];
        if (shared_is_dynamic(&array)) {
            index = 0;
            array.is.bytes = job->launch->shared_bytes;
        }
        if (job->shared_numbers[index]) continue;
        job->shared[job->shared_count] = array;
        job->shared_bases[job->shared_count] = window_start(WINDOW_SHARED) | shared_address(index);
        job->shared_shifts[job->shared_count++] = WORD_SHIFT;
        job->shared_numbers[index] = (uint16_t)job->shared_count;
    }
}

static void add_grid_workspace(LaunchJob *job) {
    SimMemory *memory = job->program->memory;
    const Allocation *workspace =
        memory_allocate_small(memory, GRID_WORKSPACE_BYTES, "the grid's barrier");
    if (!workspace) return;
    job->grid_workspace = workspace->array.is.address;
    job->grid_barrier = job->grid_workspace + GRID_BARRIER_OFFSET;
    sim_memory_set(memory, job->grid_workspace, 0, GRID_WORKSPACE_BYTES);
}

static void job_init(LaunchJob *job, const Program *program, const Reachable *reachable,
                     const SimLaunch *launch) {
    unsigned threads = launch->block.x * launch->block.y * launch->block.z;
    *job = (LaunchJob){program, reachable->code, launch, (threads + SIM_LANES - 1) / SIM_LANES};
    g_mutex_init(&job->lock);
    job->watches = g_ptr_array_new_with_free_func(watch_free);
    job->heap_made = g_ptr_array_new();
    job->heap_freed = g_ptr_array_new();
    job->heap_bytes = *memory_heap_bytes(program->memory);
    job->heap_shift = WORD_SHIFT;
    job->follows_addresses = launch->follows_values;
    add_shared(job, reachable->shared);
    if (launch->cooperative) add_grid_workspace(job);
}

static void job_clear(LaunchJob *job) {
    SimMemory *memory = job->program->memory;
    g_ptr_array_unref(job->watches);
    if (job->grid_workspace) memory_forget(memory, memory_near(memory, job->grid_workspace));
    g_ptr_array_unref(job->heap_made);
    g_ptr_array_unref(job->heap_freed);
    g_mutex_clear(&job->lock);
    g_free(job->arguments);
    g_free(job->shared);
    g_free(job->shared_bases);
    g_free(job->shared_shifts);
    g_free(job->shared_numbers);
}

static void run_until_sound(Attempt *attempt, LaunchJob *job, uint64_t blocks) {
    const SimLaunch *launch = job->launch;
    job->threads = launch->cooperative || blocks < 3 ? 1 : launch->threads;
    job->threads = MIN(job->threads ? job->threads : g_get_num_processors(), MOST_MACHINES);
    bool in_order = job->threads == 1;
    for (uint64_t wasted = 0;;) {
        job->may_spread = !in_order;
        job->undoable = launch->dry || launch->hazards || job->may_spread;
        AttemptOutcome outcome = attempt_run(attempt, job, blocks);
        if (outcome == RUNNING || outcome == FAULTED) return;
        in_order |= outcome == AGAIN_IN_ORDER;
        wasted += attempt_instructions(attempt);
        job->watch_all |= outcome == AGAIN && wasted > MOST_WASTED;
        attempt_clear(attempt);
        watch_finish(job, false);
    }
}

// Whether the attempt's only fault may be to load from addresses that are made of unwritten values.
static bool rests_on_addresses(const Attempt *attempt) {
    bool followed = false;
    for (unsigned i = 0; i < attempt->machine_count; i++) {
        if (attempt->machines[i]->used_unwritten || attempt->machines[i]->fault.kind) return false;
        followed |= attempt->machines[i]->followed_address;
    }
    return followed;
}

static void run_again(Attempt *attempt, LaunchJob *job, uint8_t unwritten_byte) {
    uint64_t blocks = attempt->blocks;
    attempt_clear(attempt);
    watch_finish(job, false);
    job->unwritten_byte = unwritten_byte;
    run_until_sound(attempt, job, blocks);
}

// Those loads are safe if they stay in bounds when unwritten memory holds extremes: as a whole
// number or a real, these bytes are huge, hugely negative, and the greatest unsigned.
static void try_extremes(Attempt *attempt, LaunchJob *job) {
    static const uint8_t extremes[] = {0x7f, 0xfe, 0xff};
    if (!rests_on_addresses(attempt)) return;
    for (size_t i = 0; i < G_N_ELEMENTS(extremes) && job->follows_addresses; i++) {
        run_again(attempt, job, extremes[i]);
        if (!rests_on_addresses(attempt)) job->follows_addresses = false;
    }
    run_again(attempt, job, 0);
}

// The blocks that were left out might have written any buffer that the sample wrote, or that the
// kernel was given and the sample never touched.
static GArray *find_outputs(const LaunchJob *job) {
    GArray *outputs = g_array_new(false, false, sizeof(SimArray));
    for (unsigned i = 0; i < job->watches->len; i++) {
        const Watch *watch = job->watches->pdata[i];
        if (watch->uses & ~(1u << SIM_LOAD))
            g_array_append_val(outputs, watch->allocation->array.is);
    }
    for (uint64_t at = 0, address; at + sizeof address <= job->argument_array.is.bytes;
         at += sizeof address) {
        memcpy(&address, job->arguments + at, sizeof address);
        const Allocation *given = memory_near(job->program->memory, address);
        if (given && !given->watch) g_array_append_val(outputs, given->array.is);
    }
    return outputs;
}

static void keep_or_undo(LaunchJob *job, const SimReport *report) {
    bool sampled = report->blocks_run < report->blocks && !report->fault.kind && !job->launch->dry;
    g_autoptr(GArray) outputs = sampled ? find_outputs(job) : NULL;
    watch_finish(job, !job->launch->dry);
    for (unsigned i = 0; outputs && i < outputs->len; i++) {
        const SimArray *output = &g_array_index(outputs, SimArray, i);
        sim_memory_mark(job->program->memory, output->address, output->bytes, true);
    }
}

SimReport *sim_launch(SimModule *module, const SimKernel *kernel, const SimLaunch *launch) {
    const Reachable *reachable = module_prepare(module, kernel);
    SimReport *report = g_new(SimReport, 1);
    *report = (SimReport){.output = g_strdup(""), .strings = g_string_chunk_new(256)};
    const char *refused = refusal(kernel, reachable, launch);
    if (refused) {
        report->fault = (SimFault){SIM_FAULT_LAUNCH,
                                   refused,
                                   {gather_text(report, kernel->place.file), kernel->place.line}};
        return report;
    }
    LaunchJob job;
    Attempt attempt;
    job_init(&job, module_program(module), reachable, launch);
    pack_arguments(&job, kernel);
    report->blocks = (uint64_t)launch->grid.x * launch->grid.y * launch->grid.z;
    report->axes = reachable->axes;
    report->fences_system = reachable->fences_system;
    run_until_sound(&attempt, &job, report->blocks);
    try_extremes(&attempt, &job);

    for (unsigned i = 0; i < attempt.machine_count; i++)
        report->blocks_run += attempt.machines[i]->blocks_run;
    for (unsigned i = 0; i < attempt.machine_count; i++) rounding_finish(attempt.machines[i]);
    report->instructions_run = attempt_instructions(&attempt);
    gather_findings(report, &attempt);
    if (launch->counts && report->blocks_run) gather_counts(report, &attempt);
    if (launch->footprints) gather_footprints(report, &attempt);
    gather_spills(report, &attempt);
    orders_try(report, &attempt);
    gather_hazards(report, &attempt);
    attempt_clear(&attempt);
    keep_or_undo(&job, report);
    job_clear(&job);
    return report;
}
