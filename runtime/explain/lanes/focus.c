#include "explain/lanes/focus.h"

#include "base/text.h"
#include "explain/lanes/cost.h"

#include "explain/estimates.h"
#include <string.h>

static bool is_party_to(const Focus *focus, const Hazard *hazard, const KernelLine *line) {
    if (&focus->inspection->kernels[hazard->kernel] != focus->kernel) return false;
    return place_equal(hazard->first.place, line->place) ||
           (hazard->has_second && place_equal(hazard->second.place, line->place));
}

// *count gets how many the line has.
static const Hazard *nth_hazard(const Focus *focus, const KernelLine *line, int nth, int *count) {
    const Hazard *found = NULL;
    *count = 0;
    for (int i = 0; i < focus->inspection->hazard_count; i++) {
        const Hazard *hazard = &focus->inspection->hazards[i];
        if (is_party_to(focus, hazard, line) && (*count)++ == nth) found = hazard;
    }
    return found;
}

const Hazard *focus_hazard_at(const Focus *focus, const KernelLine *line) {
    int count = 0;
    return nth_hazard(focus, line, 0, &count);
}

// The line that the cue names, or -1. Words that stand on several mean the first.
static int cued_line(const InspectedKernel *kernel, Cue cue) {
    for (int i = 0; i < kernel->line_count; i++) {
        const KernelLine *line = &kernel->lines[i];
        if (cue_names(cue, line->place.line, line->text)) return i;
    }
    return -1;
}

// *waste gets the line's.
static int costliest_line(const InspectedKernel *kernel, double *waste) {
    int best = 0;
    *waste = -1;
    for (int i = 0; i < kernel->line_count; i++) {
        double own = cost_weight(kernel, &kernel->lines[i]);
        if (own > *waste) best = i;
        *waste = MAX(*waste, own);
    }
    return best;
}

// A line that takes most of the time comes before waste that takes little of it.
static int dearest_line(const InspectedKernel *kernel) {
    const double most = 0.5, little = 0.2;
    double waste = 0;
    const KernelLine *costliest = &kernel->lines[costliest_line(kernel, &waste)];
    const KernelLine *longest = estimates_main_line(kernel);
    bool stands_out = longest && longest->share >= most && kernel->estimate.limit != LIMIT_LAUNCH;
    // A branch's waste shows in the lines of its paths.
    Cost cost = cost_of(kernel, costliest);
    bool matters =
        cost_is_wasteful(cost) && (costliest->share >= little || cost.unit == UNIT_PATHS);
    return (int)((stands_out && !matters ? longest : costliest) - kernel->lines);
}

static int telling_kernel(const Inspection *inspection, Cue cue) {
    int best = 0;
    double most = -1;
    for (int i = 0; i < inspection->kernel_count; i++) {
        if (cued_line(&inspection->kernels[i], cue) >= 0) return i;
        double waste = 0;
        costliest_line(&inspection->kernels[i], &waste);
        if (waste > most) best = i;
        most = MAX(most, waste);
    }
    bool spoilt = inspection->hazard_count && !inspection->hazards[0].allowed;
    return spoilt ? inspection->hazards[0].kernel : best;
}

static int telling_line(const Focus *focus, Cue cue) {
    const Inspection *inspection = focus->inspection;
    const InspectedKernel *kernel = focus->kernel;
    // The compiler may have folded the cued line into a later one, which then has the picture.
    for (int i = cued_line(kernel, cue); i >= 0 && i < kernel->line_count; i++) {
        if (kernel->lines[i].counts.instructions || kernel->lines[i].step_count) return i;
    }
    for (int i = 0; i < inspection->hazard_count; i++) {
        const Hazard *hazard = &inspection->hazards[i];
        const KernelLine *line = inspection_line(kernel, hazard->first.place);
        if (line && !hazard->allowed && is_party_to(focus, hazard, line))
            return (int)(line - kernel->lines);
    }
    const KernelLine *stopped = inspection_line(kernel, inspection->trouble.place);
    return stopped ? (int)(stopped - kernel->lines) : dearest_line(kernel);
}

static bool has_branch(const KernelLine *line) {
    for (int i = 0; i < line->step_count; i++) {
        if (line->steps[i].kind == STEP_BRANCH) return true;
    }
    return false;
}

static int choose(Focus *focus, Aim aim, Axis axis, int count, int otherwise) {
    focus->count[axis] = count;
    focus->at[axis] = aim.along[axis] ? MIN(aim.along[axis], count) - 1 : otherwise;
    return focus->at[axis] = MAX(focus->at[axis], 0);
}

// The access, or else the branch, that the margin's figure is about.
static int costliest_subject(const InspectedKernel *kernel, const KernelLine *line) {
    CostUnit unit = cost_of(kernel, line).unit;
    if (unit == UNIT_PATHS && has_branch(line)) return line->access_count;
    for (int i = 0; i < line->access_count; i++) {
        if (cost_unit(&line->accesses[i]) == unit) return i;
    }
    return 0;
}

static void choose_subject(Focus *focus, Aim aim) {
    const KernelLine *line = focus->line;
    int hazards = 0;
    const Hazard *first = nth_hazard(focus, line, 0, &hazards);
    int count = hazards + line->access_count + has_branch(line);
    // A hazard that the program means is seldom what its lesson is about.
    int telling = first && first->allowed && count > hazards ? hazards : 0;
    if (telling == hazards) telling += costliest_subject(focus->kernel, line);
    int subject = choose(focus, aim, AXIS_SUBJECT, count, telling);
    focus->hazard = nth_hazard(focus, line, subject, &hazards);
    if (!focus->hazard && subject - hazards < line->access_count)
        focus->access = &line->accesses[subject - hazards];
}

static bool is_of_subject(const Focus *focus, const WarpStep *step) {
    if (focus->hazard) return false;
    if (!focus->access) return step->kind != STEP_ACCESS;
    return step->kind == STEP_ACCESS && &focus->line->accesses[step->access] == focus->access;
}

// The warp's nth round, or its last if it has fewer. *count gets how many it has.
static const WarpStep *nth_round(const Focus *focus, int warp, int nth, int *count) {
    const WarpStep *found = NULL;
    *count = 0;
    for (int i = 0; i < focus->line->step_count; i++) {
        const WarpStep *step = &focus->line->steps[i];
        if (step->warp == warp && is_of_subject(focus, step) && (*count)++ <= nth) found = step;
    }
    return found;
}

const WarpStep *focus_step_of(const Focus *focus, int warp) {
    int count = 0;
    return nth_round(focus, warp, focus->at[AXIS_ROUND], &count);
}

// The first round that shows the line's waste, if it has any. An edge of the grid, where one warp
// differs from all the rest, is no reason to open there.
static void find_telling_step(const Focus *focus, int *warp, int *round) {
    bool wasteful = cost_is_wasteful(cost_of(focus->kernel, focus->line));
    int most = -1, rank = 0, last_warp = -1;
    for (int i = 0; i < focus->line->step_count; i++) {
        const WarpStep *step = &focus->line->steps[i];
        if (!is_of_subject(focus, step)) continue;
        rank = step->warp == last_warp ? rank + 1 : 0;
        last_warp = step->warp;
        int excess = step->kind == STEP_ACCESS ? step->cost - step->least : step->path_count;
        int waste = wasteful ? MAX(excess, 0) : 0;
        if (waste <= most) continue;
        most = waste;
        *warp = step->warp;
        *round = rank;
    }
}

// The last traced warp that has a lane at work is where the data ends.
static int edge_warp(const Focus *focus) {
    Focus elements = focus_on_elements(focus);
    int warp = focus->kernel->warp_count - 1;
    while (warp > 0 && !focus_step_of(&elements, warp)) warp--;
    return warp;
}

static void choose_step(Focus *focus, Aim aim, Cue cue) {
    int warp = 0, round = 0, rounds = 0;
    find_telling_step(focus, &warp, &round);
    if (cue.at_edge) warp = edge_warp(focus);
    warp = choose(focus, aim, AXIS_WARP, focus->hazard ? 0 : focus->kernel->warp_count, warp);
    nth_round(focus, warp, 0, &rounds);
    choose(focus, aim, AXIS_ROUND, rounds, MIN(round, rounds - 1));
    focus->step = focus_step_of(focus, warp);
}

Focus focus_of(const Inspection *inspection, Aim aim, Cue cue) {
    Focus focus = {.inspection = inspection};
    if (!inspection || !inspection->kernel_count) return focus;
    int kernel =
        choose(&focus, aim, AXIS_KERNEL, inspection->kernel_count, telling_kernel(inspection, cue));
    focus.kernel = &inspection->kernels[kernel];
    if (aim.kernel != g_quark_from_string(focus.kernel->name)) aim = (Aim){0};
    if (!focus.kernel->line_count) return focus;
    int line = choose(&focus, aim, AXIS_LINE, focus.kernel->line_count, telling_line(&focus, cue));
    focus.line = &focus.kernel->lines[line];
    choose_subject(&focus, aim);
    choose_step(&focus, aim, cue);
    return focus;
}

static bool is_bare(const KernelLine *line) {
    return !line->counts.instructions && !line->text[strspn(line->text, " \t{};")];
}

// Blank lines and lone braces are passed over.
static int line_after(const Focus *focus, int distance) {
    int at = focus->at[AXIS_LINE], last = focus->count[AXIS_LINE] - 1;
    int direction = distance < 0 ? -1 : 1;
    int line = CLAMP(at + distance, 0, last);
    while (line >= 0 && line <= last && is_bare(&focus->kernel->lines[line])) line += direction;
    if (line >= 0 && line <= last) return line;
    line -= direction;
    while (line != at && is_bare(&focus->kernel->lines[line])) line -= direction;
    return line;
}

Aim focus_move(const Focus *focus, Aim aim, Axis axis, int distance) {
    if (!focus->line || focus->count[axis] < 2) return aim;
    GQuark name = g_quark_from_string(focus->kernel->name);
    if (aim.kernel != name) aim = (Aim){.kernel = name};
    aim.along[AXIS_KERNEL] = focus->at[AXIS_KERNEL] + 1;
    aim.along[AXIS_LINE] = focus->at[AXIS_LINE] + 1;
    int count = focus->count[axis];
    int next = ((focus->at[axis] + distance) % count + count) % count;
    aim.along[axis] = 1 + (axis == AXIS_LINE ? line_after(focus, distance) : next);
    if (axis == AXIS_LINE) aim.along[AXIS_SUBJECT] = 0;
    return aim;
}

// What a kernel writes to global memory is what its threads are for.
static int rank_of(const Access *access) {
    bool global = access->array.space == MEMORY_GLOBAL;
    return 1 + 2 * global + (access->kind == ACCESS_STORE);
}

Focus focus_on_elements(const Focus *focus) {
    if (!focus->line || focus->access) return *focus;
    Focus best = *focus;
    best.hazard = NULL;
    best.at[AXIS_ROUND] = best.count[AXIS_ROUND] = 0;
    for (int i = 0, most = 0; i < focus->kernel->line_count; i++) {
        const KernelLine *line = &focus->kernel->lines[i];
        for (int k = 0; k < line->access_count; k++) {
            if (rank_of(&line->accesses[k]) <= most) continue;
            most = rank_of(&line->accesses[k]);
            best.line = line;
            best.access = &line->accesses[k];
        }
    }
    best.step = focus_step_of(&best, best.at[AXIS_WARP]);
    return best;
}

// The compiler moves instructions between the arms of a branch, so the line that a path meets first
// may be another's. A line that just its lanes ran is the better witness.
int focus_path_line(const Focus *focus, const Path *path) {
    const KernelLine *end = focus->kernel->lines + focus->kernel->line_count;
    for (const KernelLine *line = focus->line; focus->step->path_count > 1 && line < end; line++) {
        for (int i = 0; i < line->step_count; i++) {
            const WarpStep *step = &line->steps[i];
            bool witness = line != focus->line || step->kind == STEP_ACCESS;
            if (witness && step->warp == focus->step->warp && step->lanes == path->lanes)
                return line->place.line;
        }
    }
    return place_equal(path->next, focus->line->place) ? 0 : path->next.line;
}

bool focus_is_on_index(const Focus *focus) {
    if (!focus->line || focus->count[AXIS_SUBJECT]) return false;
    const char *text = focus->line->text;
    return text_has_word(text, "threadIdx") || text_has_word(text, "blockIdx");
}
