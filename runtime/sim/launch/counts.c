#include "sim/launch/gather.h"
#include "sim/machine/count.h"

#include <stddef.h>

// What was counted beyond the edges is multiplied by `blocks` / `run`.
typedef struct {
    uint64_t blocks, run;
} SampleScale;

static uint64_t scaled(SampleScale scale, uint64_t count, uint64_t at_edges) {
    unsigned __int128 rest =
        ((unsigned __int128)(count - at_edges) * scale.blocks + scale.run / 2) / scale.run;
    return at_edges + (uint64_t)MIN(rest, INT64_MAX);
}

static void add_hits(Tally *sum, const Tally *more) {
    SimPattern *pattern = &sum->pattern;
    if (sum->array->is.space != SIM_SPACE_GLOBAL) {
        pattern->addresses = MAX(pattern->addresses, more->pattern.addresses);
        pattern->most_on_one_address =
            MAX(pattern->most_on_one_address, more->pattern.most_on_one_address);
        return;
    }
    sum->across_blocks |= more->across_blocks;
    for (uint64_t word = more->hits_start; word < more->hits_end; word++) {
        if (!more->hits[word].count) continue;
        sum->across_blocks |= sum->hits[word].count > 0;
        pattern->addresses += !sum->hits[word].count;
        sum->hits[word].count += more->hits[word].count;
        pattern->most_on_one_address = MAX(pattern->most_on_one_address, sum->hits[word].count);
    }
}

static void add_tally(Tally *sum, const Tally *more) {
    SimPattern *pattern = &sum->pattern;
    pattern->traffic.requests += more->pattern.traffic.requests;
    pattern->traffic.units += more->pattern.traffic.units;
    pattern->traffic.least += more->pattern.traffic.least;
    pattern->lanes += more->pattern.lanes;
    pattern->indexed_at_run_time |= more->pattern.indexed_at_run_time;
    if (sum->hits && more->hits) add_hits(sum, more);
    if (more->worst < sum->worst ||
        (more->worst == sum->worst && more->worst_ordinal > sum->worst_ordinal))
        return;
    sum->worst = more->worst;
    sum->worst_ordinal = more->worst_ordinal;
    pattern->access_bytes = more->pattern.access_bytes;
    pattern->stride_bytes = more->pattern.stride_bytes;
    pattern->regular = more->pattern.regular;
}

// Moves every machine's counts to the first.
static void merge(const Attempt *attempt) {
    Machine *lead = attempt->machines[0];
    count_segments(lead);
    for (unsigned m = 1; m < attempt->machine_count; m++) {
        Machine *machine = attempt->machines[m];
        count_segments(machine);
        for (unsigned place = 0; place < attempt->job->program->places->len; place++)
            sim_counts_add(&lead->lines[place], &machine->lines[place]);
        GHashTableIter each;
        g_hash_table_iter_init(&each, machine->tallies);
        for (Tally *tally; g_hash_table_iter_next(&each, (void **)&tally, NULL);) {
            Tally *known = g_hash_table_lookup(lead->tallies, tally);
            if (known) {
                add_tally(known, tally);
            } else {
                g_hash_table_iter_steal(&each);
                g_hash_table_add(lead->tallies, tally);
            }
        }
    }
}

static SimPattern pattern_of(SimReport *report, const Tally *tally, SampleScale scale,
                             bool by_edges) {
    SimPattern pattern = tally->pattern, edges = by_edges ? tally->at_edges : (SimPattern){0};
    pattern.array = tally->array->is;
    pattern.array.name = gather_text(report, pattern.array.name);
    if (!pattern.array.element_bytes) pattern.array.element_bytes = tally->element_bytes;
    pattern.access = tally->access;
    pattern.traffic = (SimTraffic){scaled(scale, pattern.traffic.requests, edges.traffic.requests),
                                   scaled(scale, pattern.traffic.units, edges.traffic.units),
                                   scaled(scale, pattern.traffic.least, edges.traffic.least)};
    pattern.lanes = scaled(scale, pattern.lanes, edges.lanes);
    // More blocks mean either longer queues at the same addresses, or more addresses.
    SampleScale whole = {report->blocks, report->blocks_run};
    if (tally->across_blocks)
        pattern.most_on_one_address = scaled(whole, pattern.most_on_one_address, 0);
    else if (pattern.array.space == SIM_SPACE_GLOBAL)
        pattern.addresses = MIN(scaled(whole, pattern.addresses, 0), pattern.array.bytes / 4 + 1);
    return pattern;
}

static void add_pattern(SimLine *line, SimPattern pattern) {
    SimCounts more = {0};
    bool load = pattern.access == SIM_LOAD;
    if (pattern.access == SIM_ATOMIC)
        more = (SimCounts){.atomic_requests = pattern.traffic.requests,
                           .atomic_lanes = pattern.lanes,
                           .most_on_one_address = pattern.most_on_one_address};
    else if (pattern.array.space == SIM_SPACE_GLOBAL)
        *(load ? &more.global_load : &more.global_store) = pattern.traffic;
    else if (pattern.array.space == SIM_SPACE_SHARED)
        *(load ? &more.shared_load : &more.shared_store) = pattern.traffic;
    else
        *(load ? &more.local_load : &more.local_store) = pattern.traffic;
    sim_counts_add(&line->counts, &more);
    line->patterns = g_renew(SimPattern, line->patterns, line->pattern_count + 1);
    line->patterns[line->pattern_count++] = pattern;
}

static int compare_patterns(const void *first, const void *second) {
    const SimPattern *a = first, *b = second;
    uint64_t keys[2][5] = {
        {a->access, a->array.space, a->array.address, a->array.bytes, a->traffic.units},
        {b->access, b->array.space, b->array.address, b->array.bytes, b->traffic.units}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys[0]); i++)
        if (keys[0][i] != keys[1][i]) return keys[0][i] < keys[1][i] ? -1 : 1;
    return strcmp(a->array.name, b->array.name);
}

static int compare_lines(const void *first, const void *second) {
    const SimPlace *a = &((const SimLine *)first)->place, *b = &((const SimLine *)second)->place;
    int by_file = g_strcmp0(a->file, b->file);
    return by_file ? by_file : (a->line > b->line) - (a->line < b->line);
}

static SimCounts scale_counts(SampleScale scale, SimCounts counts, const SimCounts *edges) {
    uint64_t *each = (uint64_t *)&counts;
    for (size_t i = 0; i < offsetof(SimCounts, most_on_one_address) / sizeof *each; i++)
        if (each[i]) each[i] = scaled(scale, each[i], edges ? ((const uint64_t *)edges)[i] : 0);
    return counts;
}

void gather_counts(SimReport *report, const Attempt *attempt) {
    const Machine *lead = attempt->machines[0];
    unsigned places = attempt->job->program->places->len;
    bool by_edges = attempt->edge_lines && report->blocks_run > attempt->edge_blocks;
    uint64_t edges = by_edges ? attempt->edge_blocks : 0;
    SampleScale scale = {report->blocks - edges, report->blocks_run - edges};
    merge(attempt);
    SimLine *lines = report->lines = g_new0(SimLine, places);
    for (unsigned place = 0; place < places; place++)
        lines[place].counts =
            scale_counts(scale, lead->lines[place], by_edges ? &attempt->edge_lines[place] : NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, lead->tallies);
    for (Tally *tally; g_hash_table_iter_next(&each, (void **)&tally, NULL);)
        add_pattern(&lines[tally->place], pattern_of(report, tally, scale, by_edges));
    for (unsigned place = 0; place < places; place++) {
        SimLine line = lines[place];
        sim_counts_add(&report->counts, &line.counts);
        if (!line.pattern_count && !(place && line.counts.instructions)) continue;
        line.place = job_place(attempt->job, place);
        line.place.file = gather_text(report, line.place.file);
        if (line.patterns)
            qsort(line.patterns, line.pattern_count, sizeof(SimPattern), compare_patterns);
        lines[report->line_count++] = line;
    }
    qsort(lines, report->line_count, sizeof(SimLine), compare_lines);
}
