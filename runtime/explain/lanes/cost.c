#include "explain/lanes/cost.h"

#include "explain/lanes/shapes.h"

#include <math.h>
#include <string.h>

// A misaligned warp takes 5 sectors for 4, which is no fault to point at.
static const double WASTEFUL_RATIO = 1.5;

static double ratio_of(Cost cost) {
    return cost.unit && cost.least > 0 ? cost.paid / cost.least : 0;
}

bool cost_is_wasteful(Cost cost) {
    return ratio_of(cost) >= WASTEFUL_RATIO;
}

CostUnit cost_unit(const Access *access) {
    if (shapes_queues(access)) return UNIT_QUEUED;
    if (access->array.space == MEMORY_CONSTANT) return UNIT_NONE;
    return access->array.space == MEMORY_SHARED ? UNIT_WAVEFRONTS : UNIT_SECTORS;
}

// Among the lanes of one traced warp. Where the compiler makes one atomic of theirs, none waits.
static int longest_queue(const KernelLine *line, int access) {
    int longest = 1;
    for (int i = 0; i < line->step_count && !line->accesses[access].combined; i++) {
        const WarpStep *step = &line->steps[i];
        if (step->kind != STEP_ACCESS || step->access != access) continue;
        g_autoptr(GArray) towers = shapes_towers(&line->accesses[access], step);
        longest = MAX(longest, shapes_tallest(towers));
    }
    return longest;
}

static Cost traffic_cost(const KernelLine *line, CostUnit unit) {
    Cost cost = {UNIT_NONE};
    for (int i = 0; i < line->access_count; i++) {
        const Access *access = &line->accesses[i];
        double requests = (double)access->traffic.requests;
        if (cost_unit(access) != unit || requests == 0) continue;
        bool queues = unit == UNIT_QUEUED;
        cost.paid += queues ? longest_queue(line, i) : (double)access->traffic.cost / requests;
        cost.least += queues ? 1 : (double)access->traffic.least / requests;
        if (cost.paid > 0) cost.unit = unit;
    }
    return cost;
}

// The guard of a ragged last block parts one warp of a launch, and is left out.
static Cost branch_cost(const InspectedKernel *kernel, const KernelLine *line) {
    const Counts *counts = &line->counts;
    bool often = 4 * (double)counts->divergent_branches >= (double)counts->branches;
    bool dear = 10 * (double)counts->idle_lanes >= WARP_LANES * (double)kernel->counts.instructions;
    bool at_edge = counts->divergent_branches <= kernel->launches &&
                   counts->divergent_branches < counts->branches;
    if (!counts->divergent_branches || at_edge || (!often && !dear)) return (Cost){UNIT_NONE};
    int paths = 2;
    for (int i = 0; i < line->step_count; i++) paths = MAX(paths, line->steps[i].path_count);
    return (Cost){UNIT_PATHS, paths, 1};
}

Cost cost_of(const InspectedKernel *kernel, const KernelLine *line) {
    Cost worst = {UNIT_NONE};
    for (CostUnit unit = UNIT_SECTORS; unit <= UNIT_PATHS; unit++) {
        Cost cost = unit == UNIT_PATHS ? branch_cost(kernel, line) : traffic_cost(line, unit);
        if (ratio_of(cost) > ratio_of(worst)) worst = cost;
    }
    return worst;
}

double cost_weight(const InspectedKernel *kernel, const KernelLine *line) {
    Cost cost = cost_of(kernel, line);
    double requests = 0;
    for (int i = 0; i < line->access_count; i++)
        requests = MAX(requests, (double)line->accesses[i].traffic.requests);
    if (!cost_is_wasteful(cost)) {
        double work = requests * cost.paid + (line->counts.instructions > 0);
        return work / (work + 1);
    }
    if (cost.unit == UNIT_PATHS) return 1 + (double)line->counts.idle_lanes / WARP_LANES;
    return 1 + requests * (cost.paid - cost.least);
}

static bool has_same_text(const KernelLine *a, const KernelLine *b) {
    return g_str_equal(a->text + strspn(a->text, " \t"), b->text + strspn(b->text, " \t"));
}

static bool has_same_accesses(const KernelLine *a, const KernelLine *b) {
    int matched = 0;
    for (int i = 0; i < a->access_count; i++) {
        bool found = false;
        for (int k = 0; k < b->access_count; k++) {
            found |= a->accesses[i].kind == b->accesses[k].kind &&
                     g_str_equal(a->accesses[i].array.name, b->accesses[k].array.name);
        }
        matched += found;
    }
    return matched && matched == a->access_count && matched == b->access_count;
}

// An edit or another variant may move a line, reword it or put it in another kernel. It is the same
// line if it reads the same, or failing that does the same to the same arrays.
static int likeness(const KernelLine *a, const KernelLine *b) {
    int alike = 4 * has_same_text(a, b) + 2 * has_same_accesses(a, b);
    return alike ? alike + place_equal(a->place, b->place) : 0;
}

Cost cost_before(const Inspection *before, const InspectedKernel *kernel, const KernelLine *line) {
    Cost now = cost_of(kernel, line), was = {UNIT_NONE};
    const InspectedKernel *namesake = inspection_kernel(before, kernel->name);
    for (int k = 0, best = 0; before && now.unit && k < before->kernel_count; k++) {
        const InspectedKernel *other = &before->kernels[k];
        for (int i = 0; (!namesake || other == namesake) && i < other->line_count; i++) {
            const KernelLine *old = &other->lines[i];
            if (likeness(line, old) <= best) continue;
            best = likeness(line, old);
            was = now.unit == UNIT_PATHS ? branch_cost(other, old) : traffic_cost(old, now.unit);
            if (now.unit == UNIT_PATHS && old->counts.branches && !old->counts.divergent_branches)
                was = (Cost){UNIT_PATHS, 1, 1};
        }
    }
    return was;
}

Figure cost_number(double value) {
    Figure figure;
    bool whole = value >= 10 || fabs(value - round(value)) < 0.05;
    g_snprintf(figure.text, sizeof figure.text, "%.*f", whole ? 0 : 1, value);
    return figure;
}

Figure cost_text(Cost cost) {
    static const char *const names[][2] = {
        [UNIT_SECTORS] = {"sector", "sectors"},
        [UNIT_WAVEFRONTS] = {"wavefront", "wavefronts"},
        [UNIT_QUEUED] = {"queued", "queued"},
        [UNIT_PATHS] = {"path", "paths"},
    };
    Figure number = cost_number(cost.paid), figure = {""};
    if (cost.unit) {
        g_snprintf(figure.text, sizeof figure.text, "%.20s %s", number.text,
                   names[cost.unit][!g_str_equal(number.text, "1")]);
    }
    return figure;
}
