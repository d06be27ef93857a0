#include "survey/ending.h"

#include "base/units.h"

#include <string.h>

// A loop that reaches a new byte at least this often is working through its data.
enum { INSTRUCTIONS_FOR_A_BYTE = 64 };

uint64_t ending_blocks_finished(const SimReport *report) {
    bool stopped = report->fault.kind != SIM_FAULT_NONE && report->blocks_run > 0;
    return report->blocks_run - stopped;
}

static bool met_block_limit(const SimReport *report, const Policy *policy) {
    return report->instructions_run >= (uint64_t)policy->block_instructions;
}

// One thread that walks a large array costs a whole warp's work, and is slow but not endless.
static bool was_getting_on(const SimReport *report, const Policy *policy) {
    uint64_t bytes = 0;
    for (unsigned i = 0; i < report->footprint_count; i++) {
        const SimFootprint *footprint = &report->footprints[i];
        bytes += sim_bytes_count(footprint->read.bytes) + sim_bytes_count(footprint->written.bytes);
    }
    bool ran_alone = report->blocks_run == 1 && report->hazard_count == 0;
    return ran_alone && met_block_limit(report, policy) &&
           bytes * INSTRUCTIONS_FOR_A_BYTE > report->instructions_run;
}

Ending ending_of(const SimReport *report, const Policy *policy) {
    if (!report) return ENDING_IN_PART;
    switch (report->fault.kind) {
    case SIM_FAULT_NONE: return report->blocks_run < report->blocks ? ENDING_IN_PART : ENDING_WHOLE;
    case SIM_FAULT_LIMIT: return policy->never_samples ? ENDING_ENDLESS : ENDING_IN_PART;
    case SIM_FAULT_ENDLESS:
        if (!policy->never_samples && was_getting_on(report, policy)) return ENDING_IN_PART;
        return ENDING_ENDLESS;
    case SIM_FAULT_DEADLOCK: return ENDING_DEADLOCKED;
    case SIM_FAULT_CANCELLED: return ENDING_CANCELLED;
    case SIM_FAULT_LAUNCH:
    case SIM_FAULT_UNSUPPORTED:
    case SIM_FAULT_MEMORY: return ENDING_UNSUPPORTED;
    case SIM_FAULT_ADDRESS:
    case SIM_FAULT_MISALIGNED:
    case SIM_FAULT_ASSERT:
    case SIM_FAULT_TRAP:
    case SIM_FAULT_STACK: break;
    }
    return ENDING_CRASHED;
}

TroubleKind ending_trouble(Ending ending) {
    if (ending == ENDING_UNSUPPORTED) return TROUBLE_UNSUPPORTED;
    if (ending == ENDING_CRASHED) return TROUBLE_FAULT;
    if (ending == ENDING_DEADLOCKED || ending == ENDING_ENDLESS) return TROUBLE_ENDLESS;
    return TROUBLE_NONE;
}

static char *as_clause(const char *message) {
    char *clause = g_strdup(message ? message : "");
    if (g_str_has_suffix(clause, ".")) clause[strlen(clause) - 1] = '\0';
    if (*clause && !g_ascii_isupper(clause[1])) *clause = g_ascii_tolower(*clause);
    return clause;
}

char *ending_describe(Ending ending, const char *kernel, const SimReport *report,
                      const Policy *policy) {
    const SimFault *fault = &report->fault;
    g_autofree char *line = g_strdup_printf(" on line %d", fault->place.line);
    const char *place = fault->place.line ? line : "";
    g_autofree char *cause = as_clause(fault->message);
    if (ending == ENDING_UNSUPPORTED)
        return g_strdup_printf("the simulator stopped in %s%s: %s", kernel, place, cause);
    if (ending == ENDING_CRASHED) {
        const char *how = fault->kind == SIM_FAULT_ADDRESS ? " with a bad pointer" : "";
        return g_strdup_printf("the kernel %s crashed%s%s: %s", kernel, how, place, cause);
    }
    if (ending == ENDING_DEADLOCKED)
        return g_strdup_printf("the threads of %s wait for ever%s", kernel, place);
    g_assert(ending == ENDING_ENDLESS);
    if (fault->kind == SIM_FAULT_ENDLESS && !met_block_limit(report, policy)) {
        return g_strdup_printf("the kernel %s would not end within any time limit%s: %s", kernel,
                               place, cause);
    }
    Figure limit = units_count(policy->block_instructions);
    if (policy->never_samples) {
        return g_strdup_printf("the kernel %s had not ended%s within the limit of %s warp "
                               "instructions; look for an endless loop",
                               kernel, place, limit.text);
    }
    return g_strdup_printf(
        "the kernel %s had not ended%s after %s warp instructions, which is what the time limit of "
        "%g s allows; look for an endless loop, or raise the limit with --timeout",
        kernel, place, limit.text, policy->timeout_s);
}
