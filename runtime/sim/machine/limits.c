#include "sim/machine/limits.h"

enum {
    CHECK_EVERY = 1 << 15,
    // Lanes that leave a loop wait for the rest, as on a GPU, but not for ever.
    LONGEST_TURN = 1 << 22,
    OVERTIME = 1 << 18,
};

static void ask_caller(Machine *machine) {
    LaunchJob *job = machine->job;
    const SimLaunch *launch = job->launch;
    if (job->stop) machine_leave(machine, STOPPED);
    if (machine->instructions - machine->reported < CHECK_EVERY) return;
    job->instructions += machine->instructions - machine->reported;
    machine->reported = machine->instructions;
    if (machine->leads && launch->cancelled && launch->cancelled(launch->data))
        machine_fault(machine, SIM_FAULT_CANCELLED, 0, "the launch was cancelled");
}

// The loop that is running when the limit comes may be a harmless one inside the endless one. So
// the block runs on a little, and the outermost loop that goes round is named.
static void run_overtime(Machine *machine, bool looping, uint32_t target) {
    unsigned lane = first_lane(machine->strand->mask);
    uint64_t rank = looping ? (uint64_t)machine->frame->depth << 32 | target : UINT64_MAX;
    if (!machine->overtime || rank < machine->outermost_rank) {
        machine->outermost = machine_spot(machine, lane);
        machine->outermost_rank = rank;
    }
    if (!machine->overtime) machine->overtime = machine->instructions + OVERTIME;
    machine->checkpoint = 0;
    if (machine->instructions > machine->overtime)
        machine_fault_at(machine, SIM_FAULT_ENDLESS, &machine->outermost,
                         "this loop was still running when its block reached the limit on "
                         "instructions, so it may never end");
}

bool limits_check(Machine *machine, bool looping, uint32_t target) {
    const LaunchJob *job = machine->job;
    const SimLaunch *launch = job->launch;
    ask_caller(machine);
    machine->checkpoint = machine->instructions + CHECK_EVERY;
    uint64_t all = job->instructions + (machine->instructions - machine->reported);
    if (launch->max_instructions && all > launch->max_instructions && !machine->overtime)
        machine_fault(machine, SIM_FAULT_LIMIT, first_lane(machine->strand->mask),
                      "the kernel passed the limit of %" G_GUINT64_FORMAT " warp instructions",
                      launch->max_instructions);
    uint64_t turn = machine->instructions - machine->turn_start;
    uint64_t most = launch->max_block_instructions;
    if (machine->block->instructions + turn > (most ? most : SIM_BLOCK_INSTRUCTIONS))
        run_overtime(machine, looping, target);
    if (!looping || machine->instructions - machine->strand_start < LONGEST_TURN) return false;
    machine->strand_start = machine->instructions;
    machine->progress++; // It is working, even if nothing shows in memory yet.
    return true;
}
