#include "explain/flaws.h"

#include "model/plan/waits.h"

// A recording has one inspection for plans that differ only in their waits.
static bool plan_orders(const Plan *plan, const Flaw *race) {
    const Op *first = plan_work_op(plan, race->first.call);
    const Op *second = plan_work_op(plan, race->second.call);
    if (!plan_has_in_program(plan, first) || !plan_has_in_program(plan, second)) return true;
    g_autoptr(StreamOrder) order = plan_stream_order(plan);
    return stream_order_precedes(order, plan_serial(plan, first), plan_serial(plan, second));
}

static FlawWeight weigh_race(const Run *run, const Flaw *race) {
    if (!run->plan->captured && plan_orders(run->plan, race)) return WEIGHT_NONE;
    return race->allowed || race->same_values ? WEIGHT_SHOWN : WEIGHT_WRONG;
}

// A script's check sees every element that comes back, and has the last word where it can compare.
static FlawWeight weigh_in_script(const Run *run, const Flaw *flaw) {
    if (flaw->cause == GAP_UNEXPLAINED || flaw->allowed) return WEIGHT_NONE;
    bool compared = false;
    for (int i = 0; i < run->plan->buffer_count; i++) {
        const BufferCheck *check = check_buffer(&run->check, i);
        if (check_is_damaged(check)) return WEIGHT_SHOWN;
        compared |= check->compared;
    }
    if (compared || run_awaits(run, PRODUCT_CHECK)) return WEIGHT_NONE;
    return flaw->kind == FLAW_UNWRITTEN ? WEIGHT_WRONG : WEIGHT_SHOWN;
}

static FlawWeight weigh_in_program(const Flaw *flaw) {
    if (flaw->allowed) return WEIGHT_MINOR;
    if (flaw->kind != FLAW_UNWRITTEN) return WEIGHT_SHOWN;
    if (flaw->cause != GAP_UNEXPLAINED || flaw->host_use == HOST_USE_SEEN) return WEIGHT_WRONG;
    return flaw->host_use == HOST_USE_NONE ? WEIGHT_MINOR : WEIGHT_SHOWN;
}

// A launch that leaves out some of its output leaves out some of its input for the same cause,
// and a copy that does not wait finds nothing written.
static bool is_told_by_another(const Inspection *inspection, const Flaw *flaw) {
    for (int i = 0; i < inspection->flaw_count; i++) {
        const Flaw *other = &inspection->flaws[i];
        bool copy_races =
            other->kind == FLAW_STREAM_RACE && other->second.call == flaw->second.call;
        if (copy_races && flaw->kind == FLAW_UNWRITTEN && flaw->cause == GAP_UNEXPLAINED)
            return true;
        if (flaw->kind == FLAW_UNREAD && other < flaw && other->cause == flaw->cause &&
            g_str_equal(other->first.kernel, flaw->first.kernel))
            return true;
    }
    return false;
}

FlawWeight flaw_weight(const Run *run, const Flaw *flaw) {
    if (flaw->kind == FLAW_STREAM_RACE) return weigh_race(run, flaw);
    // Work that failed or was refused explains whatever it left undone.
    bool failed = run->check.fault.kind != FAULT_NONE && !capture_ran_cleanly(&run->capture);
    if (failed && flaw->cause == GAP_UNEXPLAINED) return WEIGHT_NONE;
    if (is_told_by_another(run->inspection, flaw)) return WEIGHT_NONE;
    return run->plan->captured ? weigh_in_program(flaw) : weigh_in_script(run, flaw);
}

const Flaw *flaws_find(const Run *run, FlawWeight least) {
    for (int i = 0; run->inspection && i < run->inspection->flaw_count; i++) {
        const Flaw *flaw = &run->inspection->flaws[i];
        if (flaw_weight(run, flaw) >= least) return flaw;
    }
    return NULL;
}
