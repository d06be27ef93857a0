#include "survey/survey.h"

#include "survey/allowance.h"
#include "survey/doubt.h"
#include "survey/estimator.h"
#include "survey/flow/flow.h"
#include "survey/hazards.h"
#include "survey/spoilt.h"

#include <string.h>

enum {
    LAUNCH_INSTRUCTIONS = 400, // What starting a launch costs.
    // One block may take this many times an allowance before it is cut short, since a part of a
    // block says little.
    BLOCK_OVERDRAFT = 2,
    // Launches that repeat an earlier one's arguments have this part of the search's allowance.
    REPEATS_SHARE = 4,
    // Debug code takes up to this many times the instructions of optimised code. After a run that
    // met its limit, a short search is enough to draw the loop.
    DEBUG_FACTOR = 10,
    AFTER_LIMIT_INSTRUCTIONS = 200 * 1000,
};

// The reports on one launch. Any may be NULL. The first two may be one, and so may the last two.
typedef struct {
    SimReport *searched, *followed, *counted, *run;
} LaunchRuns;

struct Survey {
    SimMemory *memory;
    Policy policy;
    Ledger *ledger;
    Doubts *doubts;
    ValueFlow *flow;
    SpoiltMemory *spoilt;
    Estimator *estimator;
    GHashTable *excused;    // Of allocations' addresses.
    GHashTable *identities; // Of the launches so far.
    GHashTable *costs; // From each SimKernel to the instructions that a thread of it last took.
    Allowance searching, searching_repeats, counting;
    gint64 results_left;
    bool has_all_results;

    LaunchRuns last;
    char *last_trouble;
    uint64_t repeatable; // The last launch's identity, while running it again would change nothing.
};

// The launch in hand.
typedef struct {
    const KernelLaunch *launch;
    const SimKernel *kernel;
    SimLaunch sim; // With the policy's limits, and the warps that the ledger wants traced.
    uint64_t identity;
    bool is_new; // No earlier launch had its shape and arguments.
} Pending;

Survey *survey_new(SimMemory *memory, const char *source, Policy policy, CardProfile *card) {
    Survey *survey = g_new(Survey, 1);
    *survey = (Survey){
        .memory = memory,
        .policy = policy,
        .ledger = ledger_new(source),
        .doubts = doubts_new(memory),
        .excused = g_hash_table_new(NULL, NULL),
        .identities = g_hash_table_new(NULL, NULL),
        .costs = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .searching = {policy.searching},
        .searching_repeats = {policy.searching / REPEATS_SHARE},
        .counting = {policy.counting},
        .results_left = policy.results,
        .has_all_results = true,
    };
    survey->flow = flow_new(memory, survey->ledger, survey->excused);
    survey->spoilt = spoilt_new(memory, survey->ledger);
    survey->estimator = estimator_new(memory, survey->ledger, card, &policy);
    return survey;
}

static void forget_last(Survey *survey) {
    if (survey->last.followed != survey->last.searched) sim_report_free(survey->last.followed);
    sim_report_free(survey->last.searched);
    if (survey->last.counted != survey->last.run) sim_report_free(survey->last.counted);
    sim_report_free(survey->last.run);
    survey->last = (LaunchRuns){0};
    g_clear_pointer(&survey->last_trouble, g_free);
    survey->repeatable = 0;
}

void survey_free(Survey *survey) {
    if (!survey) return;
    forget_last(survey);
    flow_free(survey->flow);
    estimator_free(survey->estimator);
    ledger_free(survey->ledger);
    doubts_free(survey->doubts);
    spoilt_free(survey->spoilt);
    g_hash_table_unref(survey->excused);
    g_hash_table_unref(survey->identities);
    g_hash_table_unref(survey->costs);
    g_free(survey);
}

// ---- The three runs ----

static double threads_in(double blocks, SimDim block) {
    return blocks * block.x * block.y * block.z;
}

static SimLaunch plain_launch(const Survey *survey, const KernelLaunch *launch,
                              const SimKernel *kernel) {
    SimLaunch sim = launch->sim;
    sim.footprints = true;
    sim.threads = survey->policy.threads;
    sim.max_block_instructions = (uint64_t)survey->policy.block_instructions;
    ledger_ask_for_trace(survey->ledger, launch->name, launch_last_wanted_thread(&sim, kernel),
                         &sim);
    return sim;
}

// The two builds are given the same bytes, and a submission's macros could make them differ.
static bool take_same_arguments(const SimKernel *a, const SimKernel *b) {
    return a->parameter_count == b->parameter_count &&
           (!a->parameter_count ||
            memcmp(a->parameters, b->parameters, a->parameter_count * sizeof *a->parameters) == 0);
}

static void keep_within(SimLaunch *sim, const Survey *survey, const Allowance *allowance) {
    sim->max_blocks = (uint64_t)survey->policy.blocks;
    sim->sample_instructions = (uint64_t)MAX(allowance->left, 1);
    sim->max_instructions = (uint64_t)(BLOCK_OVERDRAFT * allowance->full);
    if (survey->policy.never_samples)
        sim->max_instructions = (uint64_t)MAX(survey->results_left, 1);
}

static gint64 cost_of(const SimReport *report) {
    return (gint64)report->instructions_run + LAUNCH_INSTRUCTIONS;
}

static Allowance *search_allowance(Survey *survey, const Pending *pending) {
    return pending->is_new ? &survey->searching : &survey->searching_repeats;
}

// Doubted data and spoilt data both pass for unwritten, so one run can tell of only one of them.
static SimReport *run_debug(Survey *survey, const Pending *pending, bool follows_values) {
    const KernelLaunch *launch = pending->launch;
    const Allowance *allowance = search_allowance(survey, pending);
    if (!launch->debug || launch->is_toolkits || allowance->left <= 0) return NULL;
    const SimKernel *kernel = launch_find_kernel(launch->debug, launch->symbol);
    if (!kernel || !take_same_arguments(kernel, pending->kernel)) return NULL;
    SimLaunch sim = pending->sim;
    sim.hazards = sim.dry = true;
    sim.trace.count = 0;
    sim.follows_values = follows_values;
    sim.footprints = doubts_exist(survey->doubts) || spoilt_exists(survey->spoilt);
    keep_within(&sim, survey, allowance);
    if (survey->policy.never_samples) {
        bool met_limit = ending_of(survey->last.counted, &survey->policy) == ENDING_ENDLESS;
        sim.max_instructions = DEBUG_FACTOR * (uint64_t)survey->policy.results;
        if (met_limit) sim.max_instructions = AFTER_LIMIT_INSTRUCTIONS;
        sim.max_block_instructions = sim.max_instructions;
    }
    if (follows_values) {
        spoilt_mark(survey->spoilt, false);
    } else {
        doubts_mark(survey->doubts, false);
    }
    SimReport *report = sim_launch(launch->debug, kernel, &sim);
    spoilt_mark(survey->spoilt, true);
    doubts_mark(survey->doubts, true);
    return report;
}

static bool has_unwritten_reads(const SimReport *report) {
    for (unsigned i = 0; i < report->hazard_count; i++) {
        if (report->hazards[i].kind == SIM_UNINITIALISED) return true;
    }
    return false;
}

static void search(Survey *survey, const Pending *pending) {
    LaunchRuns *runs = &survey->last;
    bool has_doubts = doubts_exist(survey->doubts);
    runs->searched = run_debug(survey, pending, !has_doubts);
    if (!runs->searched) return;
    bool reads_doubt = doubts_were_read(survey->doubts, runs->searched);
    if (!has_doubts) {
        runs->followed = runs->searched;
    } else if (spoilt_is_read(survey->spoilt, runs->searched) ||
               (!reads_doubt && has_unwritten_reads(runs->searched))) {
        runs->followed = run_debug(survey, pending, true);
    }
    search_allowance(survey, pending)->left -= cost_of(runs->searched);
}

static SimReport *run_optimised(Survey *survey, const Pending *pending, SimLaunch sim) {
    const KernelLaunch *launch = pending->launch;
    bool is_charged = sim.counts;
    sim.counts &= !launch->is_toolkits;
    sim.rounding = !sim.dry && !launch->is_toolkits;
    if (!sim.counts) sim.trace.count = 0;
    SimReport *report = sim_launch(launch->optimised, pending->kernel, &sim);
    if (is_charged) survey->counting.left -= cost_of(report);
    double threads = threads_in((double)MAX(report->blocks_run, 1), sim.block);
    double each = (double)report->instructions_run / threads;
    g_hash_table_insert(survey->costs, (void *)pending->kernel, g_memdup2(&each, sizeof each));
    return report;
}

static SimReport *count_sample(Survey *survey, const Pending *pending, bool dry) {
    SimLaunch sim = pending->sim;
    sim.counts = true;
    sim.dry = dry;
    keep_within(&sim, survey, &survey->counting);
    return run_optimised(survey, pending, sim);
}

// To go by the kernel's last run; or -1 before its first.
static double expected_instructions(const Survey *survey, const Pending *pending) {
    const double *each = g_hash_table_lookup(survey->costs, pending->kernel);
    const SimLaunch *sim = &pending->launch->sim;
    return each ? *each * threads_in(launch_blocks(sim), sim->block) : -1;
}

static bool is_affordable(const Survey *survey, double instructions) {
    return instructions < (double)MIN(survey->results_left, survey->policy.launch_results);
}

// One that is too large still runs a sample, whose first block shows whether it would ever end.
static SimReport *run_for_results(Survey *survey, const Pending *pending, bool counts) {
    const Policy *policy = &survey->policy;
    SimLaunch sim = pending->sim;
    sim.counts = counts;
    sim.max_instructions = (uint64_t)MAX(survey->results_left, 1);
    if (!policy->never_samples && !is_affordable(survey, expected_instructions(survey, pending)))
        sim.sample_instructions = (uint64_t)MIN(policy->counting, policy->launch_results / 8) + 1;
    SimReport *report = run_optimised(survey, pending, sim);
    survey->results_left -=
        policy->never_samples ? (gint64)report->instructions_run : cost_of(report);
    return report;
}

static void run_with_results(Survey *survey, const Pending *pending) {
    LaunchRuns *runs = &survey->last;
    const Policy *policy = &survey->policy;
    double expected = expected_instructions(survey, pending);
    bool is_small = expected >= 0 && expected < (double)survey->counting.left;
    bool counts_all = !policy->never_samples && (is_small || policy->counting == POLICY_UNLIMITED);
    // Other arguments may make it far shorter, so it is not given up without a try.
    bool needs_trial = pending->is_new && !is_affordable(survey, expected);
    if (!counts_all && (survey->counting.left > 0 || needs_trial))
        runs->counted = count_sample(survey, pending, true);
    search(survey, pending);
    runs->run = run_for_results(survey, pending, counts_all);
    if (counts_all) runs->counted = runs->run;
}

static void run_sample_only(Survey *survey, const Pending *pending) {
    LaunchRuns *runs = &survey->last;
    search(survey, pending);
    // What the search found is judged beside the counted run, so neither goes without the other.
    if (runs->searched || survey->counting.left > 0)
        runs->run = runs->counted = count_sample(survey, pending, false);
}

static void allow_for(Survey *survey, const Pending *pending) {
    if (!pending->is_new) {
        allowance_add_launch(&survey->searching_repeats);
        return;
    }
    allowance_add_launch(&survey->searching);
    allowance_add_launch(&survey->counting);
    if (expected_instructions(survey, pending) >= 0) return;
    allowance_add_kernel(&survey->searching);
    allowance_add_kernel(&survey->counting);
}

// ---- What they showed ----

// It read only what it did not write, and only memory that the host cannot change unseen.
static bool is_repeatable(const Survey *survey) {
    const SimReport *run = survey->last.run;
    if (!run || *run->output || run->hazard_count) return false;
    for (unsigned i = 0; i < run->footprint_count; i++) {
        const SimFootprint *footprint = &run->footprints[i];
        SimAllocation found;
        if (footprint->updated.bytes || (footprint->read.bytes && footprint->written.bytes))
            return false;
        if (!sim_memory_find(survey->memory, footprint->array.address, &found) || found.mapped)
            return false;
    }
    return sim_memory_is_all_in_footprints(survey->memory);
}

static void add_trouble(Survey *survey, const char *name, const SimReport *report, Ending ending) {
    g_autofree char *text = g_strdup_printf("%s: %s", name, report->fault.message);
    ledger_add_trouble(survey->ledger, ending_trouble(ending), report->fault.place, text);
}

static void enter(Survey *survey, const Pending *pending, bool reads_doubt, bool doubtful) {
    const KernelLaunch *launch = pending->launch;
    const LaunchRuns *runs = &survey->last;
    g_autofree uint64_t *pointers = launch_pointers(&launch->sim, pending->kernel);
    Entry entry = {launch->name, &pending->sim, pointers, pending->kernel->parameter_count};
    HazardFilter filter = {launch->allowed, survey->excused, reads_doubt};
    if (!launch->is_toolkits) ledger_add_launch(survey->ledger, &entry, runs->counted, doubtful);
    if (runs->counted) runs->counted->step_count = 0; // A repeat has no new trace to give.
    if (!runs->run) return;
    if (!launch->is_toolkits && !doubtful)
        hazards_enter(survey->ledger, &entry, filter, runs->searched, runs->run);
    spoilt_add_launch(survey->spoilt,
                      &(SpoiltLaunch){&entry, filter, runs->followed, runs->run, pending->is_new});
}

static LaunchResult judge(Survey *survey, const Pending *pending) {
    const LaunchRuns *runs = &survey->last;
    const char *name = pending->launch->name;
    // The runs may have sampled different blocks, so each is asked.
    bool reads_doubt = doubts_were_read(survey->doubts, runs->searched) ||
                       doubts_were_read(survey->doubts, runs->run);
    bool doubtful = reads_doubt && (!runs->searched || runs->searched->steered);
    enter(survey, pending, reads_doubt, doubtful);

    Ending ending = ending_of(runs->run, &survey->policy);
    bool is_trouble = ending_trouble(ending) != TROUBLE_NONE;
    if (is_trouble && doubtful && ending != ENDING_UNSUPPORTED) {
        ending = ENDING_IN_PART;
    } else if (is_trouble) {
        add_trouble(survey, name, runs->run, ending);
        survey->last_trouble = ending_describe(ending, name, runs->run, &survey->policy);
    }
    // Debug code needs more stack and more instructions, so its other faults prove nothing.
    if (ending_of(runs->searched, &survey->policy) == ENDING_UNSUPPORTED)
        add_trouble(survey, name, runs->searched, ENDING_UNSUPPORTED);

    FlowLaunch followed = {
        .launch = pending->launch,
        .kernel = pending->kernel,
        .report = doubtful ? NULL : runs->run,
        .identity = pending->identity,
        .is_whole = ending == ENDING_WHOLE,
        .is_new = pending->is_new,
        .repeats = pending->identity == survey->repeatable,
    };
    flow_add_launch(survey->flow, &followed);
    if (reads_doubt || ending != ENDING_WHOLE)
        doubts_add_launch(survey->doubts, pending->launch, pending->kernel, runs->run);
    survey->has_all_results &= ending == ENDING_WHOLE;
    return (LaunchResult){ending, survey->last_trouble, runs->run};
}

LaunchResult survey_launch(Survey *survey, const KernelLaunch *launch) {
    Pending pending = {launch, launch_find_kernel(launch->optimised, launch->symbol)};
    if (!pending.kernel) {
        forget_last(survey);
        survey->last_trouble = g_strdup_printf("the PTX of %s is missing", launch->name);
        survey_add_trouble(survey, survey->last_trouble);
        survey->has_all_results = false;
        return (LaunchResult){ENDING_UNSUPPORTED, survey->last_trouble};
    }
    pending.sim = plain_launch(survey, launch, pending.kernel);
    uint64_t identity = pending.identity = launch_identity(&launch->sim, pending.kernel);
    flow_settle(survey->flow);
    estimator_add_launch(survey->estimator, launch, pending.kernel, identity, survey->doubts);
    // The simulator is deterministic, so the last launch's reports are this one's too.
    if (identity == survey->repeatable) return judge(survey, &pending);

    forget_last(survey);
    pending.is_new = g_hash_table_add(survey->identities, address_key(identity));
    allow_for(survey, &pending);
    bool has_room = survey->results_left > 0 || survey->policy.never_samples;
    if (survey->has_all_results && has_room) {
        run_with_results(survey, &pending);
    } else {
        run_sample_only(survey, &pending);
    }
    LaunchResult result = judge(survey, &pending);
    // A mark's limit is for all that the GPU would do.
    if (result.ending == ENDING_WHOLE && !survey->policy.never_samples && is_repeatable(survey))
        survey->repeatable = identity;
    return result;
}

// ---- Other work ----

// Doubt follows the data, and ends when all of an allocation is replaced.
void survey_copy(Survey *survey, const SurveyCopy *copy) {
    SimAllocation to, from;
    flow_add_copy(survey->flow, copy);
    spoilt_add_copy(survey->spoilt, copy->to, copy->from, copy->bytes);
    estimator_add_copy(survey->estimator, copy);
    if (!sim_memory_find(survey->memory, copy->to, &to)) return;
    survey->repeatable = 0;
    bool doubtful = copy->is_unfinished || (sim_memory_find(survey->memory, copy->from, &from) &&
                                            doubts_hold(survey->doubts, from.address));
    bool replaces_all = copy->bytes == to.bytes && !copy->may_come_back;
    if (doubtful || replaces_all) doubts_set(survey->doubts, to.address, doubtful);
}

void survey_release(Survey *survey, uint64_t address) {
    survey->repeatable = 0;
    flow_release(survey->flow, address);
    doubts_set(survey->doubts, address, false);
    spoilt_release(survey->spoilt, address);
}

void survey_excuse(Survey *survey, uint64_t address) {
    g_hash_table_add(survey->excused, address_key(address));
}

bool survey_afford(Survey *survey, double instructions) {
    survey->has_all_results &= is_affordable(survey, instructions);
    if (survey->has_all_results) survey->results_left -= (gint64)instructions;
    return survey->has_all_results;
}

bool survey_has_all_results(const Survey *survey) {
    return survey->has_all_results;
}

void survey_add_trouble(Survey *survey, const char *text) {
    ledger_add_trouble(survey->ledger, TROUBLE_UNSUPPORTED, (SimPlace){0}, text);
}

void survey_finish(Survey *survey) {
    flow_finish(survey->flow);
}

json_t *survey_to_json(Survey *survey) {
    flow_settle(survey->flow);
    // A first look that missed nothing is the whole answer.
    bool is_whole = ledger_is_whole(survey->ledger) && estimator_is_whole(survey->estimator);
    spoilt_settle(survey->spoilt);
    json_t *json = ledger_to_json(survey->ledger, survey->policy.preliminary && !is_whole);
    json_object_set_new(json, "estimate", estimator_to_json(survey->estimator));
    return json;
}
