#include "sim/launch/gather.h"
#include "sim/machine/watch.h"

static SimTouch join_machines(SimReport *report, const Attempt *attempt,
                              const Allocation *allocation, SimAccess access) {
    SimTouch touch = {0};
    uint64_t earliest = UINT64_MAX;
    for (unsigned i = 0; i < attempt->machine_count; i++) {
        MemoryView *view = g_hash_table_lookup(attempt->machines[i]->views, allocation);
        if (!view || !view->touched[access].bytes) continue;
        Touched *touched = &view->touched[access];
        if (touch.bytes)
            sim_bytes_add(touch.bytes, touched->bytes);
        else
            touch.bytes = g_steal_pointer(&touched->bytes);
        if (touched->ordinal >= earliest) continue;
        earliest = touched->ordinal;
        touch.place = job_place(attempt->job, touched->place);
        touch.access_bytes = touched->access_bytes;
    }
    touch.place.file = gather_text(report, touch.place.file);
    return touch;
}

static int by_address(const void *first, const void *second) {
    const SimFootprint *a = first, *b = second;
    return (a->array.address > b->array.address) - (a->array.address < b->array.address);
}

void gather_footprints(SimReport *report, const Attempt *attempt) {
    const LaunchJob *job = attempt->job;
    report->footprints = g_new(SimFootprint, job->watches->len + 1);
    for (unsigned i = 0; i < job->watches->len; i++) {
        const Watch *watch = job->watches->pdata[i];
        const Allocation *allocation = watch->allocation;
        SimArray array = allocation->array.is;
        if (!watch->uses || allocation->on_heap || array.address == job->grid_workspace) continue;
        array.name = gather_text(report, array.name);
        report->footprints[report->footprint_count++] =
            (SimFootprint){array, join_machines(report, attempt, allocation, SIM_LOAD),
                           join_machines(report, attempt, allocation, SIM_STORE),
                           join_machines(report, attempt, allocation, SIM_ATOMIC)};
    }
    qsort(report->footprints, report->footprint_count, sizeof(SimFootprint), by_address);
}
