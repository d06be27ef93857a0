#include "sim/launch/orders.h"

#include "sim/launch/gather.h"
#include "sim/machine/hazard.h"
#include "sim/machine/reorder.h"
#include "sim/machine/watch.h"

// A read that is kept from a write may wait for it for ever.
enum { TRIAL_OVERDRAFT = 4, TRIAL_ALLOWANCE = 1 << 18, MOST_LINES_TRIED_ALONE = 6 };

typedef struct {
    Attempt *first;
    Machine *machine; // The first attempt's. Anything to be tried keeps a launch on one.
    uint64_t result;
    bool *lines;   // By place: those to try next,
    bool *harmful; // and those whose other order gave another result.
    bool has_run;
} Trials;

static Found *found_at(const Machine *machine, unsigned index) {
    return &g_array_index(machine->found, Found, index);
}

// All that a launch leaves behind, as one number.
static uint64_t result_of(const Attempt *attempt) {
    const Machine *machine = attempt->machines[0];
    uint64_t result = watch_hash_changes(attempt->job) + g_string_hash(machine->output);
    for (unsigned i = 0; i < machine->found->len; i++)
        result += found_at(machine, i)->hazard.kind == SIM_OUT_OF_BOUNDS;
    return result + ((uint64_t)machine->fault.kind << 32);
}

static void run_trial(Trials *trials, TrialKind kind, bool fenced, Attempt *attempt) {
    LaunchJob *job = trials->first->job;
    const SimLaunch *own = job->launch;
    Trial trial = {kind, fenced, trials->lines, trials->machine};
    SimLaunch launch = *own;
    launch.counts = launch.footprints = false;
    launch.trace.count = 0;
    launch.max_instructions = TRIAL_OVERDRAFT * trials->machine->instructions + TRIAL_ALLOWANCE;
    job->launch = &launch;
    job->trial = &trial;
    trials->has_run = true;
    attempt_repeat(attempt, trials->first);
    job->launch = own;
    job->trial = NULL;
}

static bool any_line_has(const Trials *trials, unsigned mark) {
    for (unsigned place = 0; place < MOST_PLACES; place++)
        if (trials->lines[place] && trials->machine->line_marks[place] & mark) return true;
    return false;
}

static bool order_changes_result(Trials *trials, TrialKind kind) {
    if (!any_line_has(trials, kind == TRIAL_READS_FIRST ? LINE_READ_LATE : LINE_READ_EARLY))
        return false;
    Attempt attempt;
    run_trial(trials, kind, false, &attempt);
    const Machine *machine = attempt.machines[0];
    bool cancelled = machine->fault.kind == SIM_FAULT_CANCELLED;
    bool changes = !cancelled && result_of(&attempt) != trials->result;
    for (unsigned place = 0; place < MOST_PLACES; place++) {
        unsigned seen = machine->line_marks[place] & (LINE_SAW_OTHER | LINE_SAW_UNWRITTEN);
        trials->machine->line_marks[place] |= (uint8_t)seen;
    }
    attempt_clear(&attempt);
    return changes;
}

static bool any_order_changes_result(Trials *trials) {
    return order_changes_result(trials, TRIAL_READS_FIRST) ||
           order_changes_result(trials, TRIAL_WRITES_FIRST);
}

// All the lines are tried together. If that matters, each is tried alone, to find which to blame.
static void try_lines(Trials *trials, const GArray *places) {
    const uint32_t *all = (const uint32_t *)places->data;
    if (!any_order_changes_result(trials)) return;
    bool blamed = false;
    for (unsigned i = 0;
         places->len > 1 && places->len <= MOST_LINES_TRIED_ALONE && i < places->len; i++) {
        for (unsigned k = 0; k < places->len; k++) trials->lines[all[k]] = k == i;
        trials->harmful[all[i]] = any_order_changes_result(trials);
        blamed |= trials->harmful[all[i]];
    }
    for (unsigned i = 0; !blamed && i < places->len; i++) trials->harmful[all[i]] = true;
}

static bool has_mark(const Machine *machine, const Found *found, unsigned mark) {
    return machine->line_marks[found->trial.read_place] & mark;
}

// A compare-and-swap goes round again if the read was stale, whatever that does to a sum's
// rounding.
static bool starts_a_swap(const Machine *machine, const Found *found) {
    return found->trial.by_atomic && has_mark(machine, found, LINE_RETRIES);
}

static bool is_known_to_race(const Machine *machine, const Found *found) {
    for (unsigned i = 0; i < machine->found->len; i++) {
        const Found *race = found_at(machine, i);
        if (race->hazard.kind == SIM_RACE && hazard_same_lines(race, found)) return true;
    }
    return false;
}

static GArray *choose_lines(Trials *trials) {
    const Machine *machine = trials->machine;
    GArray *places = g_array_new(false, false, sizeof(uint32_t));
    for (unsigned i = 0; i < machine->found->len; i++) {
        const Found *found = found_at(machine, i);
        uint32_t place = found->trial.read_place;
        if (!found->trial.is_due || trials->lines[place]) continue;
        if (starts_a_swap(machine, found) || is_known_to_race(machine, found)) continue;
        trials->lines[place] = true;
        g_array_append_val(places, place);
    }
    return places;
}

static bool is_harmful(const Trials *trials, const Found *found) {
    const Machine *machine = trials->machine;
    if (starts_a_swap(machine, found)) return false;
    if (trials->harmful[found->trial.read_place] || has_mark(machine, found, LINE_SAW_UNWRITTEN))
        return true;
    if (found->trial.only_tests) return false;
    // Data that was equal in both orders proves nothing.
    return found->hazard.array.space == SIM_SPACE_SHARED ||
           !has_mark(machine, found, LINE_SAW_OTHER);
}

static void settle(const Trials *trials, Found *found) {
    const Machine *machine = trials->machine;
    bool peeks =
        found->trial.by_atomic && found->trial.only_tests && has_mark(machine, found, LINE_PEEKS);
    if (is_harmful(trials, found)) {
        found->hazard.kind = SIM_RACE;
        found->hazard.race_cause = found->trial.cause_if_harmful;
    } else if (peeks || starts_a_swap(machine, found)) {
        found->hazard.race_cause = RACE_GUARDS_ATOMIC;
    }
}

static bool blames_fences(const Found *found) {
    RaceCause cause = found->hazard.race_cause;
    return found->hazard.kind == SIM_RACE && (cause == RACE_AT_LOCK || cause == RACE_AFTER_SIGNAL);
}

static bool any_blames_fences(const Machine *machine, unsigned first) {
    for (unsigned i = first; i < machine->found->len; i++)
        if (blames_fences(found_at(machine, i))) return true;
    return false;
}

static bool has_race_of_lines(const Machine *machine, const Found *found) {
    for (unsigned i = 0; i < machine->found->len; i++)
        if (hazard_same_lines(found_at(machine, i), found)) return true;
    return false;
}

// Fences are the cause only of the races, from `first` on, that a run with fences does not have.
static void try_fences(Trials *trials, TrialKind kind, unsigned first) {
    if (!any_blames_fences(trials->machine, first)) return;
    Attempt attempt;
    run_trial(trials, kind, true, &attempt);
    const Machine *fenced = attempt.machines[0];
    for (unsigned i = first; i < trials->machine->found->len; i++) {
        Found *found = found_at(trials->machine, i);
        if (blames_fences(found) &&
            (fenced->outcome != RUNNING || has_race_of_lines(fenced, found)))
            found->hazard.race_cause = RACE_CAUSE_UNKNOWN;
    }
    attempt_clear(&attempt);
}

// A lock orders its holders, which hides whatever its last holder does without due care.
static void try_backwards(SimReport *report, Trials *trials) {
    Machine *machine = trials->machine;
    unsigned first = machine->found->len;
    Attempt attempt;
    run_trial(trials, TRIAL_BACKWARDS, false, &attempt);
    for (unsigned i = 0; i < attempt.machines[0]->found->len; i++) {
        Found found = *found_at(attempt.machines[0], i);
        if (found.hazard.kind != SIM_RACE || is_known_to_race(machine, &found)) continue;
        found.hazard.array.name = gather_text(report, found.hazard.array.name);
        g_array_append_val(machine->found, found);
    }
    attempt_clear(&attempt);
    try_fences(trials, TRIAL_BACKWARDS, first);
}

static bool has_trial_due(const Machine *machine) {
    for (unsigned i = 0; i < machine->found->len; i++)
        if (found_at(machine, i)->trial.is_due) return true;
    return false;
}

static void settle_all(const Trials *trials) {
    for (unsigned i = 0; i < trials->machine->found->len; i++) {
        Found *found = found_at(trials->machine, i);
        if (found->trial.is_due) settle(trials, found);
    }
}

static void run_trials(SimReport *report, Trials *trials) {
    Machine *machine = trials->machine;
    // Undoing a launch frees what it allocated, names and all.
    for (unsigned i = 0; i < machine->found->len; i++) {
        SimArray *array = &found_at(machine, i)->hazard.array;
        array->name = gather_text(report, array->name);
    }
    g_autoptr(GArray) places = choose_lines(trials);
    if (places->len) {
        trials->result = result_of(trials->first);
        try_lines(trials, places);
    }
    settle_all(trials);
    try_fences(trials, TRIAL_FORWARDS, 0);
    if (machine->passed_lock) try_backwards(report, trials);
}

// A trial that moves no line's reads is the first run again, without the cost of seeking races.
static void restore_results(SimReport *report, Trials *trials) {
    Attempt again;
    memset(trials->lines, 0, MOST_PLACES * sizeof *trials->lines);
    run_trial(trials, TRIAL_WRITES_FIRST, false, &again);
    if (again.machines[0]->fault.kind == SIM_FAULT_CANCELLED)
        report->fault = (SimFault){SIM_FAULT_CANCELLED, "the launch was cancelled"};
    attempt_clear(&again);
}

void orders_try(SimReport *report, Attempt *attempt) {
    Machine *machine = attempt->machines[0];
    if (!machine->passed_lock && !has_trial_due(machine) && !any_blames_fences(machine, 0)) return;
    g_assert(attempt->machine_count == 1);
    g_autofree bool *lines = g_new0(bool, MOST_PLACES);
    g_autofree bool *harmful = g_new0(bool, MOST_PLACES);
    Trials trials = {attempt, machine, .lines = lines, .harmful = harmful};
    // A launch that did not end has no result to compare.
    if (machine->outcome == RUNNING)
        run_trials(report, &trials);
    else
        settle_all(&trials);
    if (trials.has_run && !attempt->job->launch->dry) restore_results(report, &trials);
}
