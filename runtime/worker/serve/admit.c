#include "worker/serve/admit.h"

#include "base/room.h"
#include "base/units.h"
#include "model/plan/arguments.h"

// Asking the system takes a part of every key press, so little enough is taken on trust.
enum { SURELY_FREE_BYTES = 64 * MIB };

// The runners hold at most three copies of the buffers between them.
static double bytes_needed(const Plan *plan) {
    return 3 * (double)plan_bytes(plan);
}

void admit_simulator(Children *children, const Plan *plan) {
    if (bytes_needed(plan) > SURELY_FREE_BYTES) child_stop(children, CHILD_HOST);
}

bool admit_memory(Children *children, const Plan *plan, GError **error) {
    double needed = bytes_needed(plan);
    if (needed <= SURELY_FREE_BYTES || needed <= room_bytes("/")) return true;
    // What they hold for the last plan is theirs to give back.
    if (needed < 4 * room_bytes("/")) children_stop_runners(children);
    if (!children_reap(children, error)) return false;
    double available = room_bytes("/");
    return needed <= available ||
           error_at(error, plan->script, plan->buffers[0].line,
                    "the buffers need %s of host memory, and %s is free; choose a smaller size",
                    units_bytes(needed).text, units_bytes(available).text);
}

bool admit_calls(const Plan *plan, const Report *report, GError **error) {
    FOR_EACH_OP (op, plan->program) {
        const Kernel *kernel = op->kind == OP_LAUNCH ? report_kernel(report, op->name) : NULL;
        if (op->kind == OP_LAUNCH && !kernel)
            return error_at(error, plan->script, op->line, "the build lacks the kernel %s",
                            op->name);
        if (kernel && !arguments_check(plan, op, kernel->signature, NULL, error)) return false;
    }
    FOR_EACH_OP (op, plan->setup) {
        if (op->kind == OP_CONSTANT && !arguments_check_constant(plan, op, report, error))
            return false;
    }
    return true;
}
