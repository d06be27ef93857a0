#include "model/inspection/stored.h"

Inspection *inspection_ref(Inspection *inspection) {
    return inspection ? g_rc_box_acquire(inspection) : NULL;
}

static void kernel_clear(InspectedKernel *kernel) {
    for (int i = 0; i < kernel->line_count; i++) {
        g_free(kernel->lines[i].accesses);
        g_free(kernel->lines[i].steps);
    }
    g_free(kernel->lines);
    g_free(kernel->warps);
    g_free(kernel->savings);
}

static void inspection_clear(void *data) {
    Inspection *inspection = data;
    for (int i = 0; i < inspection->kernel_count; i++) kernel_clear(&inspection->kernels[i]);
    g_free(inspection->kernels);
    g_free(inspection->hazards);
    g_free(inspection->flaws);
    g_free(inspection->estimate.launches);
    g_free(inspection->estimate.order);
    json_decref(inspection->json);
    g_clear_pointer(&inspection->strings, g_string_chunk_free);
}

void inspection_unref(Inspection *inspection) {
    if (inspection) g_rc_box_release_full(inspection, inspection_clear);
}

const InspectedKernel *inspection_kernel(const Inspection *inspection, const char *name) {
    for (int i = 0; inspection && i < inspection->kernel_count; i++) {
        if (g_str_equal(inspection->kernels[i].name, name)) return &inspection->kernels[i];
    }
    return NULL;
}

const KernelLine *inspection_line(const InspectedKernel *kernel, Place place) {
    for (int i = 0; i < kernel->line_count; i++) {
        if (place_equal(kernel->lines[i].place, place)) return &kernel->lines[i];
    }
    return NULL;
}

Counts inspection_counts(const Inspection *inspection) {
    Counts sum = {0};
    for (int i = 0; i < inspection->kernel_count; i++)
        counts_add(&sum, &inspection->kernels[i].counts);
    return sum;
}

bool inspection_counts_sampled(const Inspection *inspection) {
    for (int i = 0; i < inspection->kernel_count; i++) {
        const InspectedKernel *kernel = &inspection->kernels[i];
        if (kernel->blocks_run < kernel->blocks || kernel->cut_short) return true;
    }
    return false;
}

bool inspection_search_sampled(const Inspection *inspection) {
    for (int i = 0; i < inspection->kernel_count; i++) {
        if (inspection->kernels[i].blocks_searched < inspection->kernels[i].blocks) return true;
    }
    return false;
}

const char *hazard_id(HazardKind kind) {
    return hazard_names[kind];
}

bool hazard_spoils(const Hazard *hazard) {
    return !hazard->allowed && hazard->fate != FATE_UNUSED && hazard->kind < HAZARD_WARP_IN_STEP;
}
