#include "sim/launch/gather.h"
#include "sim/machine/hazard.h"
#include "sim/machine/outside.h"

enum { MOST_HAZARDS = 100 };

static void own_place(SimReport *report, SimPlace *place) {
    place->file = gather_text(report, place->file);
}

static int compare_numbers(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int by_block(const void *a, const void *b) {
    return compare_numbers(((const Found *)a)->ordinal, ((const Found *)b)->ordinal);
}

static int benign_last(const void *a, const void *b) {
    return compare_numbers(((const Found *)a)->hazard.kind == SIM_BENIGN_RACE,
                           ((const Found *)b)->hazard.kind == SIM_BENIGN_RACE);
}

// A benign race says nothing beside a real one for the same array, or a graver one of its lines.
static bool is_outweighed(const GArray *all, const Found *found) {
    for (unsigned i = 0; found->hazard.kind == SIM_BENIGN_RACE && i < all->len; i++) {
        const Found *other = &g_array_index(all, Found, i);
        SimHazardKind kind = other->hazard.kind;
        if ((kind == SIM_RACE || kind == SIM_WARP_IN_STEP) && other->array == found->array)
            return true;
        if (kind != SIM_BENIGN_RACE || !hazard_same_lines(other, found)) continue;
        RaceCause own = found->hazard.race_cause, theirs = other->hazard.race_cause;
        if (theirs < own || (theirs == own && other < found)) return true;
    }
    return false;
}

// A read that races with a write may come first, and find nothing there. The race is the cause.
static bool follows_from_race(const GArray *all, const Found *found) {
    for (unsigned i = 0; found->hazard.kind == SIM_UNINITIALISED && i < all->len; i++) {
        const Found *race = &g_array_index(all, Found, i);
        bool same_line = race->place == found->place || race->other_place == found->place;
        if (race->hazard.kind == SIM_RACE && race->array == found->array && same_line) return true;
    }
    return false;
}

static GArray *merge_hazards(const Attempt *attempt) {
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(Found));
    for (unsigned i = 0; i < attempt->machine_count; i++)
        g_array_append_vals(all, attempt->machines[i]->found->data,
                            attempt->machines[i]->found->len);
    g_array_sort(all, by_block);
    GArray *merged = g_array_new(false, false, sizeof(Found));
    for (unsigned i = 0; i < all->len; i++) {
        const Found *found = &g_array_index(all, Found, i);
        unsigned known = 0;
        while (known < merged->len && !hazard_same(&g_array_index(merged, Found, known), found))
            known++;
        if (known < merged->len)
            hazard_merge(&g_array_index(merged, Found, known), found);
        else
            g_array_append_vals(merged, found, 1);
    }
    return merged;
}

void gather_hazards(SimReport *report, const Attempt *attempt) {
    g_autoptr(GArray) merged = merge_hazards(attempt);
    g_array_sort(merged, benign_last);
    report->hazards = g_new(SimHazard, merged->len);
    for (unsigned i = 0; i < merged->len && report->hazard_count < MOST_HAZARDS; i++) {
        const Found *found = &g_array_index(merged, Found, i);
        if (follows_from_race(merged, found) || is_outweighed(merged, found)) continue;
        // It read another row of the same array, and threw the value away.
        if (found->hazard.kind == SIM_OUT_OF_BOUNDS && found->hazard.fate == FATE_UNUSED) continue;
        SimHazard *hazard = &report->hazards[report->hazard_count++];
        *hazard = found->hazard;
        hazard->array.name = gather_text(report, hazard->array.name);
        hazard->facts.row_name = gather_text(report, hazard->facts.row_name);
        hazard->facts.column_name = gather_text(report, hazard->facts.column_name);
        hazard->facts.length_name = gather_text(report, hazard->facts.length_name);
        own_place(report, &hazard->at.place);
        own_place(report, &hazard->other.place);
    }
}

static void gather_steps(SimReport *report, const Attempt *attempt) {
    unsigned total = 0;
    for (unsigned i = 0; i < attempt->machine_count; i++) total += attempt->machines[i]->steps->len;
    report->steps = g_new(SimStep, total);
    for (unsigned traced = 0; traced < SIM_TRACED_WARPS; traced++) {
        for (unsigned m = 0; m < attempt->machine_count; m++) {
            const GArray *steps = attempt->machines[m]->steps;
            for (unsigned i = 0; i < steps->len; i++) {
                if (g_array_index(steps, SimStep, i).traced != traced) continue;
                SimStep *step = &report->steps[report->step_count++];
                *step = g_array_index(steps, SimStep, i);
                step->array.name = gather_text(report, step->array.name);
                own_place(report, &step->place);
                own_place(report, &step->taken_place);
                own_place(report, &step->other_place);
            }
        }
    }
}

typedef struct {
    uint64_t ordinal;
    const char *text;
    size_t length;
} Printed;

static int by_printer(const void *a, const void *b) {
    return compare_numbers(((const Printed *)a)->ordinal, ((const Printed *)b)->ordinal);
}

static void gather_output(SimReport *report, const Attempt *attempt) {
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(Printed));
    for (unsigned m = 0; m < attempt->machine_count; m++) {
        const Machine *machine = attempt->machines[m];
        const OutputMark *marks = (const OutputMark *)machine->output_marks->data;
        for (unsigned i = 0; i < machine->output_marks->len; i++) {
            size_t end =
                i + 1 < machine->output_marks->len ? marks[i + 1].start : machine->output->len;
            Printed piece = {marks[i].ordinal, machine->output->str + marks[i].start,
                             end - marks[i].start};
            g_array_append_val(pieces, piece);
        }
    }
    // Blocks that waited for each other ran on one thread, and keep the order in which they spoke.
    if (attempt->machine_count > 1) g_array_sort(pieces, by_printer);
    GString *output = g_string_new("");
    uint64_t limit = outside_output_limit(attempt->job);
    for (unsigned i = 0; i < pieces->len; i++) {
        const Printed *piece = &g_array_index(pieces, Printed, i);
        report->output_cut |= piece->length > limit - output->len;
        g_string_append_len(output, piece->text, (gssize)MIN(piece->length, limit - output->len));
    }
    g_free(report->output);
    report->output = g_string_free(output, false);
}

void gather_findings(SimReport *report, const Attempt *attempt) {
    report->fault = attempt->machines[0]->fault;
    if (report->fault.kind == SIM_FAULT_TRAP && attempt->job->program->syncs_grid &&
        !attempt->job->launch->cooperative)
        report->fault.message = "a thread ran a trap instruction, as a grid-wide sync does unless "
                                "the launch is cooperative";
    report->fault.message = gather_text(report, report->fault.message);
    own_place(report, &report->fault.place);
    for (unsigned i = 0; i < attempt->machine_count; i++) {
        report->steered |= attempt->machines[i]->steered;
        report->races_unchecked |= attempt->machines[i]->unchecked;
    }
    gather_steps(report, attempt);
    gather_output(report, attempt);
}
