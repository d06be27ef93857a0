#include "survey/policy.h"

#define THOUSAND G_GINT64_CONSTANT(1000)
#define MILLION (THOUSAND * THOUSAND)
#define BILLION (THOUSAND * MILLION)
#define ALL POLICY_UNLIMITED

// Debug code with every check is several times as slow as counting.
#define SEARCHING (12 * MILLION)
#define COUNTING (16 * MILLION)
#define ESTIMATING .tracing = 50 * MILLION, .estimates = 48
#define FIRST_LOOK .blocks = 64, .tracing = 3 * MILLION, .estimates = 6, .preliminary = true

enum {
    BLOCK_INSTRUCTIONS_A_SECOND = 40 * MILLION,
    MOST_THREADS = 8, // A class may share the machine, and a sample has few blocks to share out.
};

static const Policy policies[POLICY_COUNT] = {
    [POLICY_ESTIMATES] = {"estimates", ESTIMATING},
    [POLICY_FIRST_LOOK] = {"first-look", 100 * THOUSAND, 200 * THOUSAND, FIRST_LOOK},
    [POLICY_USUAL] = {"usual", SEARCHING, COUNTING, ESTIMATING},
    [POLICY_SCRIPT] = {"script", SEARCHING, COUNTING, 10 * BILLION, 10 * BILLION, ESTIMATING},
    [POLICY_EVERY_BLOCK] = {"every-block", ALL, ALL, ALL, ALL, ESTIMATING},
    [POLICY_RESULTS] = {"results", 0, 0, ALL, ALL},
    // A program seldom asks for its work only once.
    [POLICY_PROGRAM] = {"program", SEARCHING, COUNTING, BILLION, BILLION / 2, ESTIMATING},
    [POLICY_PROGRAM_FIRST_LOOK] = {"program-first-look", 100 * THOUSAND, 200 * THOUSAND,
                                   3 * MILLION, 3 * MILLION / 2, FIRST_LOOK},
    [POLICY_GRADING] = {"grading", ALL, ALL, 10 * MILLION, 10 * MILLION, .threads = 1,
                        .never_samples = true},
};

static gint64 scaled(gint64 limit, double factor) {
    return (gint64)MIN((double)limit * factor, (double)ALL);
}

Policy policy_of(PolicyId id, double timeout_s) {
    Policy policy = policies[id];
    double factor = policy.preliminary ? 1 : MAX(timeout_s / POLICY_USUAL_TIMEOUT_S, 1);
    policy.timeout_s = timeout_s;
    policy.results = scaled(policy.results, factor);
    policy.launch_results = scaled(policy.launch_results, factor);
    policy.block_instructions = scaled(BLOCK_INSTRUCTIONS_A_SECOND, timeout_s);
    if (!policy.threads) policy.threads = MIN(g_get_num_processors(), MOST_THREADS);
    return policy;
}

Policy policy_with_limit(PolicyId id, gint64 results) {
    Policy policy = policy_of(id, POLICY_USUAL_TIMEOUT_S);
    double share = (double)policy.launch_results / (double)MAX(policy.results, 1);
    policy.results = CLAMP(results, 1, ALL);
    policy.launch_results = scaled(policy.results, share);
    if (policy.never_samples) {
        policy.block_instructions = policy.results;
    } else {
        policy.counting = MIN(policy.counting, policy.launch_results);
    }
    return policy;
}

PolicyId policy_named(const char *name) {
    PolicyId id = 0;
    while (id < POLICY_COUNT && g_strcmp0(policies[id].name, name) != 0) id++;
    return id;
}

const char *policy_name(PolicyId id) {
    return policies[id].name;
}
