#include "sim/report.h"

#include <stddef.h>

void sim_report_free(SimReport *report) {
    if (!report) return;
    for (unsigned i = 0; i < report->line_count; i++) g_free(report->lines[i].patterns);
    g_free(report->lines);
    g_free(report->hazards);
    for (unsigned i = 0; i < report->spill_count; i++) sim_bytes_free(report->spills[i].bytes);
    g_free(report->spills);
    for (unsigned i = 0; i < report->footprint_count; i++) {
        sim_bytes_free(report->footprints[i].read.bytes);
        sim_bytes_free(report->footprints[i].written.bytes);
        sim_bytes_free(report->footprints[i].updated.bytes);
    }
    g_free(report->footprints);
    g_free(report->steps);
    g_free(report->output);
    g_string_chunk_free(report->strings);
    g_free(report);
}

void sim_counts_add(SimCounts *sum, const SimCounts *more) {
    size_t sums = offsetof(SimCounts, most_on_one_address) / sizeof(uint64_t);
    for (size_t i = 0; i < sums; i++) ((uint64_t *)sum)[i] += ((const uint64_t *)more)[i];
    sum->most_on_one_address = MAX(sum->most_on_one_address, more->most_on_one_address);
}

const char *sim_hazard_id(SimHazardKind kind) {
    static const char *const ids[] = {
        [SIM_RACE] = "race",
        [SIM_UNINITIALISED] = "uninitialised",
        [SIM_OUT_OF_BOUNDS] = "out-of-bounds",
        [SIM_DIVERGENT_BARRIER] = "divergent-barrier",
        [SIM_WARP_IN_STEP] = "warp-in-step",
        [SIM_BENIGN_RACE] = "benign-race",
        [SIM_UNUSED_RESULT] = "unused-result",
        [SIM_ROUNDING] = "rounding",
    };
    return ids[kind];
}
